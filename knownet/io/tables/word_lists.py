"""The reader for a list of words or phrases."""

import os
import re
from collections.abc import Iterable
from itertools import zip_longest
from pathlib import Path

from knownet.io.files import PathLike, Source, decode_text, read_bytes
from knownet.io.tables.numbers import is_number
from knownet.io.tables.reader import TABLE_SUFFIXES, Table, normalize_column_name, read_table

MAX_LIST_BYTES = 5_000_000

type WordList = PathLike | Iterable[str]

_HEADING = re.compile(r"(?:stop_?)?words?|(?:phrase|term|token|lemma|expression)s?")
_COMPANION_HEADING = re.compile(
    r"(?:note|comment|remark|tag)s?|type|category|pos|part_of_speech|id|"
)
_COMMENT = re.compile(r"^#+ .*", re.MULTILINE)


def read_word_list(
    words: WordList | None, encoding: str | None = None, code_page: str = "cp1252"
) -> tuple[list[str], list[Source]]:
    """Return the entries of an iterable, table or text file, without header or counts."""
    if not isinstance(words, str | os.PathLike):
        return list(words or ()), []
    if Path(words).suffix.lower() in TABLE_SUFFIXES:
        table = read_table(words, encoding, code_page)
    else:
        text, source = decode_text(*read_bytes(words, MAX_LIST_BYTES), encoding, code_page)
        lines = _COMMENT.sub("", text).split("\n")
        table = Table.from_rows(enumerate((re.split(r"[,;\t]", line) for line in lines), 1), source)
    if not (location := _find_entry_column(table)):
        entries = [c for _, row in table.rows for c in row if len(row) == 1 or not is_number(c)]
        return list(filter(None, entries)), [table.source]
    start, i = location
    entries = [cells[i] for _, cells in table.rows[start:] if any(cells[i : i + 1])]
    note = f"{table.location}: the list is in column {i + 1}, from row {table.rows[start].number}."
    return entries, [table.source.with_notes(note)]


def _find_entry_column(table: Table) -> tuple[int, int] | None:
    """Return the first row index and the column index of the entries, or None if not evident."""
    rows = table.rows
    multi_cell_indices = [row_index for row_index, row in enumerate(rows) if len(row.cells) > 1]
    has_title = len(rows) > 2 and rows[1].number > rows[0].number + 1  # an empty row follows
    for row_index in (
        multi_cell_indices[:1]
        if 2 * len(multi_cell_indices) >= len(rows) - 1 and multi_cell_indices
        else range(1 + has_title)
    ):
        if not (body := [row.cells for row in rows[row_index + 1 :]]):
            break
        header = rows[row_index].cells
        columns = zip_longest(*(cells[: len(header)] for cells in body[:100]), fillvalue="")
        is_numeric = [2 * sum(map(is_number, cells)) > len(cells) for cells in columns]
        names = list(map(normalize_column_name, header))
        heading_indices = [i for i, name in enumerate(names) if _HEADING.fullmatch(name)]
        # Among entries between commas, "term" or "expression" is just one more entry.
        if heading_indices and (
            any(is_numeric)
            or heading_indices == [0]
            or any(map(_COMPANION_HEADING.fullmatch, names))
        ):
            return row_index + 1, heading_indices[0]
        if any(is_numeric) and not all(is_numeric) and body[1:]:
            return row_index + (not is_number(header[is_numeric.index(True)])), is_numeric.index(
                False
            )
    return None
