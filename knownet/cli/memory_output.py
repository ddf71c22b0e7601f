"""The options, messages and output checks that the ``knownet memory`` commands share."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from knownet.cli.output import print_summary, resolve_output_directory
from knownet.errors import OutputError
from knownet.io.atomic import check_output_file

if TYPE_CHECKING:
    import pandas as pd

    from knownet.models.memory.memory import Memory

DEFAULT_FILE = Path("knownet.memory")
SKIPPED_EXIT_STATUS = 1

MemoryFile = Annotated[Path, typer.Option("--memory", metavar="FILE", help="The memory's file.")]


def load_memory(path: Path) -> Memory:
    """Load the memory file at `path` for reading."""
    from knownet.models.memory.memory import Memory

    return Memory.load(path)


def format_memory_size(path: Path, info: dict[str, Any]) -> str:
    """Return one line with the document, word and link counts of `Memory.info`."""
    return "{}: documents {documents:,}, words {nodes:,}, links {edges:,}.".format(path, **info)


def print_table(table: pd.DataFrame, name: str, summary: dict[str, Any], as_json: bool) -> None:
    """Print `table` in aligned columns, or as JSON records under the key `name`."""
    columns = []
    for heading, column in table.items():
        cells = [heading, *map(_format_cell, column)]
        align = str.rjust if column.dtype.kind in "if" else str.ljust
        width = max(map(len, cells))
        columns.append([align(cell, width) for cell in cells])
    lines = ["  ".join(row).rstrip() for row in zip(*columns, strict=True)]
    notes = [f"{note}." for note in table.attrs["notes"]]
    summary = {**summary, name: table.to_dict("records"), "notes": notes}
    print_summary(lines if len(table) else [f"No {name}."], summary, as_json, notes)


def exit_if_skipped(problems: Sequence[str]) -> None:
    """Print each unreadable document, and exit with `SKIPPED_EXIT_STATUS` if there is one."""
    for problem in problems:
        print(f"knownet: skipped: {_format_cell(problem)}", file=sys.stderr)
    if problems:
        raise typer.Exit(SKIPPED_EXIT_STATUS)


def resolve_graph_output(out: Path | None, stem: str, force: bool, memory_file: Path) -> Path:
    """Return the file or directory for an exported graph, checked before the computation."""
    from knownet.report.memory_export import is_graph_file

    if out and out.suffix.lower() in (".png", ".svg", ".pdf", ".html") and not out.is_dir():
        raise OutputError(f"{out} would be a directory; give one without {out.suffix}, or a .gexf")
    if out and is_graph_file(out):
        check_output_file(out, force=force, inputs=[memory_file])
        return out
    filenames = ["graph.gexf", "nodes.csv", "edges.csv"]
    return resolve_output_directory(out, stem, force, inputs=[memory_file], filenames=filenames)


def _format_cell(value: object) -> str:
    """Return `value` as text without control characters, which a terminal would interpret."""
    if isinstance(value, float):
        return f"{value:.3g}"
    return "".join(character if character.isprintable() else "?" for character in str(value))
