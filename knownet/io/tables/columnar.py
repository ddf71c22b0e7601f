"""A fast path for long, regular text tables, which are stored by column instead of by row."""

from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import Any, NamedTuple

_MIN_ROW_COUNT = 1000  # shorter slices are plain lists
_MAX_WIDTH = 20
_SPECIAL_CHARACTERS = "\"'`#%{\xa0"  # quoting, escapes, comments and NetworkX's attribute dicts


class Row(NamedTuple):
    """A row's cells, with its 1-based number as an editor or spreadsheet shows it."""

    number: int
    cells: list[str]


class ColumnarRows(Sequence[Row]):
    """A read-only sequence that creates each `Row` on access."""

    def __init__(self, columns: list[list[str]], indices: range) -> None:
        self._columns, self._indices = columns, indices

    def __len__(self) -> int:
        return len(self._indices)

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, slice):
            index = self._indices[key]
            return Row(index + 1, [column[index] for column in self._columns])
        rows = ColumnarRows(self._columns, self._indices[key])
        return rows if len(rows) >= _MIN_ROW_COUNT else list(rows)

    def __iter__(self) -> Iterator[Row]:
        return (Row(i + 1, [column[i] for column in self._columns]) for i in self._indices)

    def get_columns(self) -> list[Sequence[str]]:
        """Return the cells of these rows, one list per column."""
        start, stop, step = self._indices.start, self._indices.stop, self._indices.step
        return [column[start:stop:step] for column in self._columns]


def split_regular_text(text: str) -> tuple[ColumnarRows, str] | None:
    """Return the rows and separator if `text` is long, rectangular and has no empty cell."""
    separators = [separator for separator in ",;\t|" if separator in text] or [" "]
    if len(separators) > 1 or any(character in text for character in _SPECIAL_CHARACTERS):
        return None
    separator, lines = separators[0], text.rstrip("\n").split("\n")
    width = lines[0].count(separator) + 1
    if len(lines) < _MIN_ROW_COUNT or not 1 < width <= _MAX_WIDTH:
        return None
    if set(map(str.count, lines, repeat(separator))) != {width - 1}:
        return None
    cells = list(map(str.strip, separator.join(lines).split(separator)))
    if not all(cells):
        return None
    return ColumnarRows([cells[i::width] for i in range(width)], range(len(lines))), separator
