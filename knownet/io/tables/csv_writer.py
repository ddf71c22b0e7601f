"""CSV output in which users' text is never interpreted as a formula."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

# Spreadsheets evaluate cells with these prefixes. A leading apostrophe marks the cell as text,
# and the table reader strips it.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
# Spreadsheets may also split at semicolons, bars and tabs, which `DataFrame.to_csv` leaves
# unquoted; the text after one could then become a formula.
_NEEDS_QUOTES = re.compile(r'[",;|\t\r\n]')
_CHUNK_ROW_COUNT = 20_000


def unescape_formula(cell: str) -> str:
    """Strip the apostrophe that `write_csv` prepends to a cell that looks like a formula."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Write `table` as UTF-8 CSV, with 12 significant digits and NaN as an empty cell."""
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(",".join(map(format_text_cell, table.columns)) + "\n")
        for start in range(0, 0 if table.empty else len(table), _CHUNK_ROW_COUNT):
            chunk = table.iloc[start : start + _CHUNK_ROW_COUNT]
            columns = [_format_column(column) for _, column in chunk.items()]
            file.write("\n".join(map(",".join, zip(*columns, strict=True))) + "\n")


def _format_column(column: pd.Series) -> list[str]:
    """Format each distinct value of `column` once, and return the cells."""
    codes, values = column.factorize()
    format_value = "{:.12g}".format if column.dtype == "float64" else format_text_cell
    cells = [*map(format_value, values.tolist()), ""]  # missing values have the code -1
    return list(map(cells.__getitem__, codes.tolist()))


def format_text_cell(value: object) -> str:
    """Format `value` as one cell, escaping formulas and quoting separators."""
    text = str(value)
    if isinstance(value, str) and _FORMULA.match(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
