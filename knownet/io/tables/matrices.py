"""Square tables, labelled on both axes, on one axis, or not at all."""

import math
import re
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from knownet.errors import InputError
from knownet.graphs.arrays import Floats
from knownet.io.tables.numbers import is_number
from knownet.io.tables.reader import HEADER_SEARCH_ROWS, MISSING_VALUE_TOKENS, Row, Table
from knownet.utils.names import normalize_name

TOTAL_LABEL = re.compile(
    r"(?:(?:grand )?total[es]?|total g[eé]n[eé]ral|sum(?:me)?|gesamt(?:ergebnis)?|all):?",
    re.IGNORECASE,
)
_KEYWORD_VALUES = dict.fromkeys(MISSING_VALUE_TOKENS, math.nan) | {"true": 1.0, "false": 0.0}
_INFINITE_VALUES = dict.fromkeys(("inf", "+inf", "infinity", "∞"), math.inf)


class Square(NamedTuple):
    """A square table's labels and its rows of cells, in the same order.

    `labelled` is False if the labels are generated. `axes_match` is True if the row and column
    labels are the same, which proves that the table is a matrix.
    """

    labels: list[str]
    rows: list[Row]
    labelled: bool = True
    axes_match: bool = False

    def parse_values(self, table: Table, *, infinite: bool = False) -> Floats:
        """Return the cells as numbers, with NaN for missing values."""
        values = np.full((len(self.rows), len(self.labels)), np.nan)
        for output, row in zip(values, self.rows, strict=True):
            if len(row.cells) > len(output):
                raise table.build_error(
                    f"{len(row.cells)} values for {len(output)} columns", row.number
                )
            output[: len(row.cells)] = parse_row_values(table, row, infinite=infinite)
        return values


def drop_totals(table: Table, square: Square) -> Square:
    """Return `square` without a pivot table's last row and column of sums."""
    if len(square.labels) < 3 or not TOTAL_LABEL.fullmatch(square.labels[-1]):
        return square
    values = np.nan_to_num(square.parse_values(table, infinite=True), posinf=0)
    sums_match = (np.allclose(v[:-1].sum(axis=0), v[-1], rtol=0.01) for v in (values, values.T))
    if not (values[-1, -1] and all(sums_match)):
        return square
    size = len(values) - 1
    rows = [Row(number, cells[:size]) for number, cells in square.rows[:size]]
    return square._replace(labels=square.labels[:size], rows=rows)


def parse_row_values(table: Table, row: Row, *, infinite: bool = False) -> list[float]:
    """Parse the cells of `row`. Missing values are NaN; ``inf`` is valid only if `infinite`."""
    if (numbers := table.parse_plain_numbers(row.cells)) is not None:
        return numbers
    keywords = _KEYWORD_VALUES | _INFINITE_VALUES if infinite else _KEYWORD_VALUES
    values = {
        cell: value
        if (value := keywords.get(cell.lower())) is not None
        else table.parse_number(cell, row.number, "each value")
        for cell in dict.fromkeys(row.cells)
    }
    return list(map(values.__getitem__, row.cells))


def read_matrix(table: Table) -> tuple[list[str], Floats]:
    """Return the labels and values of a table with the same labels on both axes."""
    if not (square := _find_labelled_square(table.rows)):
        raise build_not_square_error(table)
    return square.labels, square.parse_values(table)


def _find_labelled_square(rows: list[Row]) -> Square | None:
    """Return the matrix whose first row and column have the same labels, in any order."""
    for index, (_, header) in enumerate(rows[:HEADER_SEARCH_ROWS]):
        size = len(rows) - index - 1
        # R writes no corner cell, so the labels are the last `size` cells.
        if not (size and len(header) - size in (0, 1) and all(header[-size:])):
            continue
        if index and len(header) > size and all(map(is_number, header)):
            continue  # any symmetric matrix has the same values in its first row and column
        labels, body = header[-size:], rows[index + 1 :]
        if sorted(map(normalize_name, labels)) == sorted(normalize_name(r.cells[0]) for r in body):
            # Sorting both lists by the same key pairs rows with columns even if labels repeat.
            columns = sorted(range(size), key=lambda i: (normalize_name(labels[i]), labels[i]))
            body.sort(key=lambda row: (normalize_name(row.cells[0]), row.cells[0]))
            row_by_column = dict(zip(columns, body, strict=True))
            body = drop_first_column([row_by_column[i] for i in range(size)])
            return Square(labels, body, axes_match=True)
    return None


def find_square(table: Table) -> Square | None:
    """Return the square block of values below any title, or None if there is none."""
    rows = _drop_titles(table)
    row_count, header, body = len(rows), rows[0].cells, rows[1:]
    if _is_narrow(rows) or _get_width(rows) < row_count - 1:
        return _find_labelled_square(rows)
    numbers = [str(i) for i in range(row_count + 1)]
    enumerations = (numbers[1:row_count], numbers[: row_count - 1])
    is_enumerated = len(header) > 3 and header[1:] in enumerations
    if header[0] and not is_enumerated and _is_value_block(rows, 0, row_count):
        return Square(numbers[1:], rows, labelled=False)
    if square := _find_labelled_square(rows):
        return square
    if len(header) == row_count - 1 and all(header) and _is_value_block(body, 0, row_count - 1):
        return Square(header, body)
    labels = [row.cells[0] for row in body]
    has_row_labels = len({header[0], *labels} - {""}) == row_count
    if has_row_labels and _is_value_block(rows, 1, row_count + 1):
        return Square([header[0], *labels], drop_first_column(rows))
    # R's write.table omits the corner cell.
    columns = header[1:] if header[0] in ("", "Unnamed: 0", "X") else header
    if len(columns) == len(body) and all(columns + labels) and _is_value_block(body, 1, row_count):
        if _strip_r_escapes(columns) == _strip_r_escapes(labels):
            return Square(labels, drop_first_column(body), axes_match=True)
        if columns == [f"V{i}" for i in numbers[1:row_count]]:  # R's default column names
            return Square(labels, drop_first_column(body))
        if labels in enumerations:  # row numbers from R or pandas
            return Square(columns, drop_first_column(body))
    return None


def build_missing_label_error(table: Table) -> InputError | None:
    """Return an error if the table would be a matrix except for an empty label."""
    if _is_narrow(table.rows):
        return None
    header, *body = _drop_titles(table)
    width = _get_width(body)
    label_width = width - len(body)  # 1 if the rows have labels
    if width < 3 or label_width not in (0, 1) or not _is_value_block(body, label_width, width):
        return None
    labels = [*header.cells, ""][:width]
    is_enumerated = all(row.cells[0] in (str(i), str(i + 1)) for i, row in enumerate(body))
    start = 1 if label_width or is_enumerated else 0  # skip the corner cell
    if len(labels) == width and "" in labels[start:]:
        problem = f"column {labels.index('', start) + 1} of the matrix has no label; give it one"
        return table.build_error(problem, header.number)
    for number, cells in body:
        if label_width and not cells[0]:
            return table.build_error("this row of the matrix has no label; give it one", number)
    return None


def build_not_square_error(table: Table, advice: str = "") -> InputError:
    """Return the error for a table that is not a labelled matrix, ending with `advice`."""
    header = max(table.rows[:HEADER_SEARCH_ROWS], key=lambda row: len(row.cells))
    row_labels = {normalize_name(row.cells[0]) for row in table.rows}
    column_labels = set(map(normalize_name, header.cells))
    details = [
        f", but the column {cell[:30]!r} has no row"
        for cell in header.cells[1:]
        if normalize_name(cell) not in row_labels
    ] or [
        f", but the row {cells[0][:30]!r} has no column"
        for number, cells in table.rows
        if number > header.number and normalize_name(cells[0]) not in column_labels
    ]
    return build_missing_label_error(table) or table.build_error(
        "expected a square table with the same labels in its first row and first column"
        + "".join(details[:1])
        + advice
    )


def is_value(cell: str) -> bool:
    """Return whether `cell` is a number, a missing value, a boolean or infinity."""
    return is_number(cell) or cell.lower() in _KEYWORD_VALUES or cell.lower() in _INFINITE_VALUES


def drop_first_column(rows: list[Row]) -> list[Row]:
    """Return `rows` without their first cell."""
    return [Row(number, cells[1:]) for number, cells in rows]


def _drop_titles(table: Table) -> list[Row]:
    is_title = (len(cells) == 1 and not is_value(cells[0]) for _, cells in table.rows[:-2])
    return table.rows[sum(takewhile(bool, is_title)) :]


def _is_narrow(rows: list[Row]) -> bool:
    """Return whether there are too many `rows` for a matrix, whose first or last rows are full."""
    return _get_width(rows[:HEADER_SEARCH_ROWS] + rows[-1:]) < len(rows) - HEADER_SEARCH_ROWS


def _get_width(rows: list[Row]) -> int:
    return max([len(row.cells) for row in rows], default=0)


def _is_value_block(rows: list[Row], start: int, width: int) -> bool:
    cells = (cell for row in rows for cell in set(row.cells[start:]))
    return _get_width(rows) == width and all(map(is_value, cells))


def _strip_r_escapes(labels: list[str]) -> list[str]:
    """Remove what R's ``make.names`` alters: punctuation, and an X before a digit."""
    return ["".join(filter(str.isalnum, label)).removeprefix("X") for label in labels]
