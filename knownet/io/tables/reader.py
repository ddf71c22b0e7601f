"""The reader for CSV, TSV and workbook tables, as rows of text cells."""

import csv
import io
import math
import re
import unicodedata
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from knownet.errors import InputError, KnownetWarning, LimitError
from knownet.io.files import PathLike, Source, decode_text, read_bytes
from knownet.io.tables.columnar import ColumnarRows
from knownet.io.tables.columnar import Row as Row
from knownet.io.tables.csv_writer import unescape_formula
from knownet.io.tables.numbers import (
    find_decimal_marks,
    find_thousands_marks,
    get_ambiguous_mark,
    parse_number,
    parse_plain_numbers,
)
from knownet.io.tables.workbooks import read_workbook

MAX_ROWS = 5_000_000

WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods"}
TABLE_SUFFIXES = {".csv", ".tsv", ".tab", *WORKBOOKS}
MISSING_VALUE_TOKENS = {"", "-", "–", "—", ".", "na", "n/a", "#n/a", "nan"}  # in numeric columns
SPREADSHEET_ERRORS = {"#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"}
#: The label of a row that summarises the rows above it.
SUMMARY_LABEL = re.compile(
    r"(?:grand |overall )?(?:total|sum|mean|average|sd)s?(?: recall| importance| rating)?:?",
    re.IGNORECASE,
)
HEADER_SEARCH_ROWS = 20  # titles and notes may precede the header

_SNIFFED_LINES = 60
_WIDE_ROW = 1000  # characters
_SNIFFED_CHARACTERS = 100_000
_LONG_WORD = re.compile(r'[^\s,;|"]{40,}')  # the sniffer's time grows with the square of its length
_QUOTED_CELL = re.compile(r'(?<![^,;|\t\n])"(?:[^"]|"")*+(?:"(?![^,;|\t\n])|\Z)')
_ESCAPED_FORMULA = re.compile(r"'[=+\-@\t\r]")
_SEPARATOR_LINE = re.compile(r'\A"?sep=(.)"?\n')


class Record(NamedTuple):
    """A data row, with its cells by column name."""

    number: int
    cells: dict[str, str]


@dataclass(frozen=True)
class Table:
    """Trimmed text cells, without empty rows or empty leading columns.

    Cells are converted to numbers or missing values only on request, so the labels ``NA`` and
    ``007`` are preserved.
    """

    rows: list[Row]
    source: Source
    sheet: str | None = None
    separator: str = ""

    @classmethod
    def from_rows(
        cls, rows: Iterable[tuple[int, Iterable[Any]]], source: Source, sheet: str | None = None
    ) -> Table:
        """Build a table from (row number, cells) pairs with cells of any type."""
        return cls._from_text_rows(
            ((n, list(map(_format_cell, values))) for n, values in rows), source, sheet
        )

    @classmethod
    def _from_text_rows(
        cls, rows: Iterable[tuple[int, list[str]]], source: Source, sheet: str | None = None
    ) -> Table:
        nonempty_rows = []
        for row in rows:
            cells = row[1]
            while cells and not cells[-1]:
                cells.pop()
            if len(cells) > 1 or (cells and not cells[0].startswith("```")):  # a Markdown fence
                nonempty_rows.append(tuple.__new__(Row, row))  # avoids a Python-level call
        while nonempty_rows and not any(row.cells[0] for row in nonempty_rows):
            nonempty_rows = [Row(row.number, row.cells[1:]) for row in nonempty_rows]
        return cls(nonempty_rows, source, sheet)

    @property
    def location(self) -> str:
        """The file name and sheet, for messages."""
        return self.source.name + (f", sheet {self.sheet!r}" if self.sheet else "")

    def build_error(self, problem: str, row: int | None = None) -> InputError:
        """Return an error that names the file, the sheet and `row`."""
        return InputError(f"{self.location}{f', row {row}' if row else ''}: {problem}")

    def has_columns(self, *names: str, aliases: Mapping[str, str] | None = None) -> bool:
        """Return whether one of the first rows contains all of the column `names`."""
        return any(set(names) <= set(header) for header in self._list_header_candidates(aliases))

    def read_records(
        self,
        required: Sequence[str],
        optional: Sequence[str] = (),
        aliases: Mapping[str, str] | None = None,
    ) -> list[Record]:
        """Return the rows below the header, with the `required` and `optional` columns.

        Names match case-insensitively, and `aliases` maps other spellings to them. An absent
        optional column has empty cells. Other columns are ignored, unless their name resembles
        a known one: that raises InputError or a KnownetWarning.
        """
        headers = self._list_header_candidates(aliases)
        required_names = set(required)
        header_index = max(range(len(headers)), key=lambda i: len(required_names & set(headers[i])))
        header, header_row = headers[header_index], self.rows[header_index]
        if missing := [name for name in required if name not in header]:
            actual = quote_cells(header_row.cells)
            raise self.build_error(
                f"no column {missing[0]!r}; the header needs {', '.join(required)} "
                f"but has {actual}",
                header_row.number,
            )
        names = [*required, *optional]
        if duplicates := [name for name in names if header.count(name) > 1]:
            raise self.build_error(
                f"two columns are named {duplicates[0]!r}; rename one", header_row.number
            )
        self._check_misspellings(header_row, header, names, aliases or {})
        records = []
        for number, cells in self.rows[header_index + 1 :]:
            self._check_width(Row(number, cells), len(header))
            if cells != header_row.cells:  # tables pasted together repeat their header
                row = dict(zip(header, cells, strict=False))
                records.append(Record(number, {name: row.get(name, "") for name in names}))
        if not records:
            raise self.build_error("there are no rows below the header")
        return records

    def get_columns(self, rows: Sequence[Row], width: int) -> list[Sequence[str]]:
        """Transpose `rows` into `width` columns, padding short rows with empty cells."""
        if isinstance(rows, ColumnarRows) and len(rows[0].cells) == width:
            return rows.get_columns()
        cells = [row.cells for row in rows]
        if set(map(len, cells)) - {width}:
            for row in rows:
                self._check_width(row, width)
            cells = [row + [""] * (width - len(row)) for row in cells]
        return [list(map(itemgetter(index), cells)) for index in range(width)]

    def parse_number(self, cell: str, row: int, description: str) -> float:
        """Parse `cell` as a finite number, resolving ``1,234`` from the table's other cells."""
        value = parse_number(cell)
        if (mark := get_ambiguous_mark(cell)) and not self._is_decimal(mark):
            if self._thousands_marks != {mark}:
                raise self.build_error(
                    f"{description} {cell!r} may be {value:g} or {value * 1000:.0f}; "
                    f"write {cell.replace(mark, '')}, or {cell}0 if the mark is decimal",
                    row,
                )
            value = float(round(value * 1000))
        if not math.isfinite(value):
            actual = repr(cell[:30]) if cell else "an empty cell"
            raise self.build_error(f"{description} must be a number, not {actual}", row)
        return value

    def parse_plain_numbers(self, cells: Sequence[str]) -> list[float] | None:
        """Parse `cells` in bulk, or return None if any cell needs `parse_number`."""
        for mark in ".,":
            if (values := parse_plain_numbers(cells, mark)) is not None:
                is_unambiguous = mark == "." and self.separator not in (";", "\t")
                is_unambiguous = (
                    is_unambiguous
                    or not any(map(get_ambiguous_mark, cells))
                    or self._is_decimal(mark)
                )
                return values if is_unambiguous else None
        return None

    @cached_property
    def _decimal_marks(self) -> set[str]:
        return find_decimal_marks({cell for row in self.rows for cell in row.cells})

    @cached_property
    def _thousands_marks(self) -> set[str]:
        return find_thousands_marks({cell for row in self.rows for cell in row.cells})

    def _is_decimal(self, mark: str) -> bool:
        """Return whether `mark` is decimal, judging by other numbers and then by the separator."""
        if mark == "." and self.separator not in (";", "\t"):
            return True
        if self._decimal_marks:
            return mark in self._decimal_marks and mark not in self._thousands_marks
        return mark == "." or self.separator in (";", " ")

    def _check_misspellings(
        self, row: Row, header: list[str], names: list[str], aliases: Mapping[str, str]
    ) -> None:
        """Report each unread column whose name resembles one of `names` or its aliases.

        If the known column is absent, its data would be lost, so a misspelling is an error.
        """
        spellings = {name: name for name in names}
        spellings |= {alias: name for alias, name in aliases.items() if name in spellings}
        absent = {spelling: name for spelling, name in spellings.items() if name not in header}
        for heading, cell in dict(zip(header, row.cells, strict=True)).items():
            if heading in spellings or heading in aliases:
                continue
            for spelling, name in absent.items():
                if is_misspelling(heading, spelling):
                    raise self.build_error(
                        f"the column {cell[:30]!r} is unknown but resembles {name!r}; rename it to "
                        f"{name} to have it read, or to an unrelated name to have it ignored",
                        row.number,
                    )
            first_word = re.split(r"[\W_\d]", heading)[0]
            for name in names:
                if heading == f"{name}s" or (name == first_word and name in absent):
                    message = f"{self.location}: the column {cell!r} is not read; only {name!r} is."
                    warnings.warn(message, KnownetWarning, stacklevel=3)

    def _check_width(self, row: Row, width: int) -> None:
        if len(row.cells) > width:
            advice = (
                "give each column a heading"
                if self.sheet
                else "put a cell that contains the separator in double quotes"
            )
            raise self.build_error(
                f"{len(row.cells)} cells under {width} headings; {advice}", row.number
            )

    def _list_header_candidates(self, aliases: Mapping[str, str] | None) -> list[list[str]]:
        names = [
            list(map(normalize_column_name, row.cells)) for row in self.rows[:HEADER_SEARCH_ROWS]
        ]
        alias_map = aliases or {}
        return [
            [
                alias_map[name] if name in alias_map and alias_map[name] not in row else name
                for name in row
            ]
            for row in names
        ]


def read_tables(
    path: PathLike, encoding: str | None = None, code_page: str = "cp1252"
) -> list[Table]:
    """Read every non-empty sheet of a workbook, or the single table of a text file."""
    data, source = read_bytes(path)
    if Path(path).suffix.lower() in WORKBOOKS:
        tables = parse_workbook(data, source)
    else:
        tables = [parse_table(*decode_text(data, source, encoding, code_page))]
    if not (tables := [table for table in tables if table.rows]):
        raise InputError(f"{source.name} is empty")
    return tables


def read_table(path: PathLike, encoding: str | None = None, code_page: str = "cp1252") -> Table:
    """Read the single table of a file; raise InputError if it has several non-empty sheets."""
    first, *others = read_tables(path, encoding, code_page)
    if others:
        names = ", ".join(repr(table.sheet) for table in (first, *others))
        raise InputError(
            f"{first.source.name} has several sheets ({names}); save the one to read on its own"
        )
    return first


def parse_table(
    text: str, source: Source, *, separator: str | None = None, quoted: bool = True
) -> Table:
    """Split `text` at `separator`; by default, detect commas, semicolons, tabs or bars."""
    check_row_count(text, source)
    lines, skipped_line_count = io.StringIO(text.replace("\xa0", " ")), 0
    if declared := _SEPARATOR_LINE.match(text):  # Excel's separator declaration
        separator, quoted, skipped_line_count = declared[1], True, 1
        next(lines)
    elif separator is None:
        separator, quoted = _detect_dialect(text)
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))  # a cell may hold a chapter
    reader = csv.reader(
        lines,
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    # decode_text has normalized the text, so only an escaped formula needs more than trimming.
    clean_cell = _format_cell if _ESCAPED_FORMULA.search(text) else str.strip
    rows, number = [], skipped_line_count + 1
    try:
        for cells in reader:
            rows.append((number, list(map(clean_cell, cells))))
            number = skipped_line_count + reader.line_num + 1
    except csv.Error as error:
        raise Table([], source).build_error(
            f'{error}; put the whole cell in double quotes, and write a quote inside it as ""',
            number,
        ) from error
    return replace(Table._from_text_rows(rows, source), separator=separator)


def _detect_dialect(text: str) -> tuple[str, bool]:
    """Return the separator of `text`, and whether its cells may be quoted."""
    # Prose in a quoted cell has separators and line breaks that say nothing about the table.
    lines = _QUOTED_CELL.sub('"x"', text[:_SNIFFED_CHARACTERS]).split("\n")
    if len(text) > _SNIFFED_CHARACTERS and lines[1:]:
        lines.pop()  # it is cut short
    lines = [line for line in lines if line.strip()]
    # Sniffing time is proportional to the cell count, so wide tables use fewer rows.
    is_wide = max(map(len, lines), default=0) > _WIDE_ROW
    sample = _LONG_WORD.sub("x", "\n".join(lines[: 6 if is_wide else _SNIFFED_LINES]))
    if not re.search(r"[;\t|]", sample):
        return ",", True
    import clevercsv

    # The sniffer favours many cells, and so the punctuation of unquoted prose.
    counts = {mark: {line.count(mark) for line in lines[:_SNIFFED_LINES]} for mark in ",;\t|"}
    regular = [mark for mark, values in counts.items() if len(values) == 1 and values != {0}]
    dialect = clevercsv.Sniffer().sniff(sample, delimiters=regular or list(counts))
    separator = (dialect and dialect.delimiter) or ","
    # Tab-separated text is often written without quoting, so its quotes may be dialogue.
    return separator, separator != "\t" or dialect.quotechar == '"'


def check_row_count(text: str, source: Source) -> None:
    """Raise LimitError if `text` has more than `MAX_ROWS` lines."""
    if text.count("\n") > MAX_ROWS:
        raise LimitError(f"{source.name} has more than the limit of {MAX_ROWS:,} rows; split it")


def parse_workbook(data: bytes, source: Source) -> list[Table]:
    """Parse every sheet of a workbook, including empty sheets."""
    sheets = read_workbook(data, source.name)
    return [Table.from_rows(enumerate(rows, 1), source, name) for name, rows in sheets.items()]


def _format_cell(value: Any) -> str:
    if type(value) is not str:
        value = str(int(value) if isinstance(value, float) and value.is_integer() else value)
    text = unicodedata.normalize("NFC", value).strip().replace("\xa0", " ")
    return unescape_formula(text).lstrip() if "'" in text else text


def quote_cells(cells: Sequence[str]) -> str:
    """Return the first few of `cells`, quoted and truncated, for an error message."""
    return ", ".join(repr(cell[:30]) for cell in cells[:8]) + (", ..." if cells[8:] else "")


def is_misspelling(actual: str, expected: str) -> bool:
    """Return whether `actual` is a plural, a transposition or a near match of `expected`.

    >>> [is_misspelling(name, "step") for name in ("steps", "setp", "stop", "pets")]
    [True, True, False, False]
    """
    if len(expected) < 4 or not len(expected) <= 2 * len(actual) <= 4 * len(expected):
        return actual == f"{expected}s"
    threshold = 0.75 if sorted(actual) == sorted(expected) else 0.8
    shared_count = sum(map(expected.__contains__, actual))  # bounds the ratio, and is far cheaper
    if 2 * shared_count < threshold * (len(actual) + len(expected)):
        return False
    return SequenceMatcher(None, actual, expected).ratio() >= threshold


def normalize_column_name(heading: str) -> str:
    """Return the key under which `heading` matches: ``Extra words`` gives ``extra_words``."""
    return re.sub(r"[\s-]+", "_", heading.strip().casefold())
