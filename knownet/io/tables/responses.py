"""The columns and cells that tables of fluency lists and of associations have in common."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self
from unicodedata import normalize

from knownet.io.list_items import LIST_MARKER
from knownet.io.tables.numbers import is_number
from knownet.io.tables.reader import (
    HEADER_SEARCH_ROWS,
    SUMMARY_LABEL,
    Row,
    Table,
    normalize_column_name,
)
from knownet.io.tables.surveys import (
    PARTICIPANT_HEADINGS,
    is_survey_header,
    list_question_columns,
    normalize_heading,
    quote_question_headings,
)
from knownet.utils.names import normalize_name

#: The headings of each role in order of preference, without separators.
HEADINGS = {
    "participant": [
        *PARTICIPANT_HEADINGS,
        "subj",
        "sub",
        "ppt",
        "respondent",
        "respondentid",
        "person",
        "id",
        "responseid",
        "name",
    ],
    "item": [
        "item",
        "response",
        "word",
        "answer",
        "entry",
        "exemplar",
        "items",
        "responses",
        "words",
        "answers",
    ],
    "response": [
        "response",
        "association",
        "associate",
        "answer",
        "target",
        "responses",
        "associations",
    ],
    "position": [
        "position",
        "serialposition",
        "outputposition",
        "order",
        "rank",
        "itemnum",
        "itemnumber",
        "responsenumber",
        "pos",
    ],
    "list": ["list", "listnum", "listnumber", "listid", "trial", "session"],
    "category": ["category"],
    "group": ["group", "condition"],
    "cue": ["cue", "stimulus", "cueword", "prompt"],
    "count": ["count", "counts", "frequency", "freq"],
}

_SAMPLE_ROW_COUNT = 200
# Qualtrics appends _TEXT to a field, and LimeSurvey puts a field's code in brackets.
_FIELD_NUMBER = re.compile(r"(?<!\d)(\d{1,4})(?:_text|[\])])?$")
_LOOP_HEADING = re.compile(r"^(\d{1,4})_(q\w+)$")  # Qualtrics' loop and merge
_QUESTION_ID = re.compile(r"q(?:id)?\d+")
_QUESTION_STEM = re.compile(r"(?:g\d+)?q(?:id)?")  # of Q1, Q2 and LimeSurvey's G01Q01
_TIME_OF_DAY = re.compile(r"\d:\d\d")
_TIME_STEM = re.compile(r"^(?:\w{0,12}_)?(?:i?rt|time|onset|latency)(?:_\w{0,12})?$")
_SEPARATOR = re.compile(r"[,;|\t\n，、；]| / ")
_CONJUNCTION = re.compile(r"^(?:and|&) ")


@dataclass(frozen=True)
class ResponseTable:
    """A table with its header, the column index of each role, and its data rows."""

    table: Table
    header: Row
    columns: dict[str, int]
    rows: list[Row]

    @classmethod
    def from_table(cls, table: Table, names: Mapping[str, str | None]) -> Self | None:
        """Find the header, or return None if no row has a known heading.

        `names` has the roles to look for, each with the heading that the user gave or None.
        """
        explicit_names = {role: name for role, name in names.items() if name is not None}
        candidates = table.rows[:HEADER_SEARCH_ROWS]
        roles = [_find_roles(row, names) for row in candidates]
        scores = [
            (
                len(explicit_names.keys() & columns.keys()),
                len(columns) + 2 * bool(find_numbered_series(row)) + is_survey_header(row),
                len(row.cells) > 1,
            )
            for row, columns in zip(candidates, roles, strict=True)
        ]
        index = scores.index(max(scores))
        header, columns = candidates[index], roles[index]
        for role in explicit_names.keys() - columns.keys():
            raise table.build_error(
                f"{role}_column={explicit_names[role]!r} is not among the columns "
                f"{quote_question_headings(header)}"
            )
        # Below a row of the same width, a lone match such as "name" is a response.
        follows_data = any(len(row.cells) >= len(header.cells) for row in candidates[:index])
        if not scores[index][1] or (follows_data and scores[index][1] < 2 and not explicit_names):
            return None
        rows = [row for row in table.rows[index + 1 :] if row.cells != header.cells]
        if not rows:
            raise table.build_error("there are no rows below the header")
        if "cue" not in columns and _has_total_row(rows):
            rows.pop()
        return cls(table, header, columns, rows)

    def get_cells(self, role: str) -> list[str]:
        """Return the cell of `role` in each row; empty cells if no column has that role."""
        index = self.columns.get(role)
        if index is None:
            return [""] * len(self.rows)
        return [cells[index] if index < len(cells) else "" for _, cells in self.rows]

    def get_labels(self, role: str) -> list[str]:
        """Return `get_cells`, with the first spelling of each label in place of its variants."""
        cells, spellings = self.get_cells(role), dict[str, str]()
        labels = {
            cell: spellings.setdefault(normalize_name(normalize("NFKC", cell)).rstrip("."), cell)
            for cell in dict.fromkeys(cells)
        }
        return list(map(labels.__getitem__, cells))

    def list_text_columns(self) -> list[int]:
        """Return the columns without a role whose responses mostly start with a letter."""
        votes: Counter[int] = Counter()
        for _, cells in self.rows[:_SAMPLE_ROW_COUNT]:
            for index, cell in enumerate(cells):
                if cell:
                    votes[index] += 1 if _starts_with_word(cell) else -1
        excluded = set(range(len(self.header.cells))).difference(list_question_columns(self.header))
        excluded.update(self.columns.values())
        return sorted((+votes).keys() - excluded)

    def list_role_columns(self, role: str) -> list[int]:
        """Return the column of `role`, and the columns of text that continue it.

        Those repeat its heading, with or without a number, or lie under its merged heading.
        """
        first, text_columns = self.columns[role], set(self.list_text_columns())
        headings = list(map(normalize_heading, self.header.cells))
        indices = [first]
        for index in range(first + 1, len(headings)):
            is_repeated = headings[index].rstrip("0123456789") == headings[first]
            is_merged = not headings[index] and index == indices[-1] + 1
            if is_merged and len(indices) == 1:  # a sparse column without a heading holds notes
                filled_count = sum(any(cells[index : index + 1]) for _, cells in self.rows)
                is_merged = 2 * filled_count > len(self.rows)
            if index in text_columns and (is_repeated or is_merged):
                indices.append(index)
        return indices

    def check_not_json(self, index: int) -> None:
        """Raise `InputError` if the column `index` holds JSON objects, as jsPsych writes them."""
        for number, cells in self.rows[:_SAMPLE_ROW_COUNT]:
            if index < len(cells) and cells[index].startswith('{"'):
                raise self.table.build_error(
                    f"the response {cells[index][:30]!r} is a JSON object; put its words in a "
                    "column of their own",
                    number,
                )

    def check_row_widths(self) -> None:
        """Raise `InputError` if a row has more cells than the header."""
        self.table.get_columns(
            [row for row in self.rows if len(row.cells) > len(self.header.cells)][:1],
            len(self.header.cells),
        )


def find_numbered_series(header: Row) -> dict[str, list[int]]:
    """Return the indices of columns such as ``R1, R2, R3`` in numeric order, by their stem.

    Columns of response times are omitted.
    """
    fields: dict[str, list[tuple[int, int]]] = {}
    for index, cell in enumerate(header.cells):
        heading = _LOOP_HEADING.sub(r"\2_\1", normalize_column_name(cell))
        if (match := _FIELD_NUMBER.search(heading)) and not _TIME_OF_DAY.search(heading):
            stem = heading[: match.start()].rstrip("_.:#/[(")
            fields.setdefault(stem, []).append((int(match[1]), index))
    series, is_survey = {}, is_survey_header(header)
    for stem, columns in fields.items():
        if len(columns) < 2 or len(dict(columns)) < len(columns) or _TIME_STEM.search(stem):
            continue
        if is_survey and _QUESTION_ID.fullmatch(stem):  # numbers are ids, in order of creation
            series[stem] = [index for _, index in columns]
        elif min(columns)[0] <= 1 and not (is_survey and _QUESTION_STEM.fullmatch(stem)):
            is_data_row = not stem and (len(columns) < 3 or max(columns)[0] > len(columns))
            if not is_data_row:
                series[stem] = [index for _, index in sorted(columns)]
    return series


def split_cell(cell: str) -> list[str]:
    r"""Return the responses of a cell that may hold several, without list markers.

    >>> split_cell("1. dog\n2. polar bear, and cat")
    ['dog', 'polar bear', 'cat']
    """
    if cell.isalpha():
        return [cell]
    if cell.startswith(("['", '["')) and cell.endswith("]"):  # a list, as pandas writes it
        return [part.strip(" '\"") for part in cell[1:-1].split(",")]
    parts = (LIST_MARKER.sub("", part).strip() for part in _SEPARATOR.split(cell))
    responses = list(filter(None, parts))
    if len(responses) > 1:
        responses[-1] = _CONJUNCTION.sub("", responses[-1])
    return responses


def _starts_with_word(cell: str) -> bool:
    return cell[:1].isalpha() or "".join(split_cell(cell)[:1])[:1].isalpha()


def _has_total_row(rows: list[Row]) -> bool:
    """Return whether the last of `rows` has only numbers, labelled as totals or below words."""
    label, *cells = rows[-1].cells
    if len(rows) < 2 or not any(cells) or not all(is_number(cell) for cell in cells if cell):
        return False
    if SUMMARY_LABEL.fullmatch(label):
        return True
    return is_number(label) and not any(is_number(c) for row in rows[:-1] for c in row.cells)


def _find_roles(header: Row, names: Mapping[str, str | None]) -> dict[str, int]:
    """Return the column index of each role that `header` has. A given name takes precedence."""
    headings = list(map(normalize_heading, header.cells))
    columns = {
        role: headings.index(normalize_heading(name))
        for role, name in names.items()
        if name is not None and normalize_heading(name) in headings
    }
    for role in (role for role, name in names.items() if name is None):
        indices = (headings.index(name) for name in HEADINGS[role] if name in headings)
        if (index := next((i for i in indices if i not in columns.values()), None)) is not None:
            columns[role] = index
    return columns
