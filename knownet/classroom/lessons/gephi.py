"""Instructions for desktop Gephi 0.11 that several lessons share, as Markdown.

Buttons without a caption are identified by their tooltip, never by their position.
"""


def describe_open(filename: str, *, show_labels: bool = True) -> str:
    """Return the instruction to open `filename` and, optionally, to show node labels."""
    instruction = (
        f"Choose **File → Open**, pick `{filename}`, and press **OK** in the import report."
    )
    if show_labels:
        instruction += " In **Overview**, press the icon whose tooltip is **Show Node Labels**."
    return instruction


def describe_statistic(name: str) -> str:
    """Return the instruction to compute the statistic `name`."""
    return (
        f"In the **Statistics** panel (**Window → Statistics**), press **Run** beside **{name}**, "
        "confirm with **OK** if asked, and close the report."
    )


def describe_sort(table: str, column: str) -> str:
    """Return the instruction to sort the table of nodes or edges by `column`."""
    return f"In **Data Laboratory → {table}**, click the heading *{column}* to sort by it."


def describe_appearance(
    element: str, tooltip: str, mode: str, column: str, extra_step: str = ""
) -> str:
    """Return the instruction to set the color or size of nodes or edges from `column`."""
    return (
        f"In the **Appearance** panel, choose **{element}**, the icon whose tooltip is "
        f"**{tooltip}**, **{mode}** and *{column}*{extra_step}, and press **Apply**."
    )


def describe_timeline(filename: str) -> str:
    """Return the instruction to play the dynamic graph in `filename`."""
    # Gephi limits the selection to a minimum width, hence "as far as it goes".
    return (
        f"Open `{filename}`. In **Overview**, press **Enable Timeline** (**Window → Timeline**). "
        "Drag the selection's right edge to the left as far as it goes, and press play."
    )
