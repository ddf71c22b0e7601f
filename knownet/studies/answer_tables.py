"""Read pupils' answers from a table with a row per answer, or a row or column per pupil."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from knownet.errors import LimitError
from knownet.io.tables.numbers import parse_number
from knownet.io.tables.reader import HEADER_SEARCH_ROWS, Record, Row, Table, normalize_column_name
from knownet.models.multiplication.problems import (
    OPERAND_NAMES,
    parse_operands,
    read_problem_records,
)

MAX_ANSWERS = 1_000_000

# Column names in order of preference: beside "response", "answer" holds the correct answer.
_PUPIL_NOUNS = ("pupil", "student", "learner", "child", "participant")
_NAME_COLUMNS = [
    *((noun + suffix,) for suffix in ("", "_id", "_name") for noun in _PUPIL_NOUNS),
    *((first, last) for first in ("first_name", "name") for last in ("last_name", "surname")),
    *((name,) for name in ("name", "full_name", "first_name", "surname", "id", "subject")),
]
_ANSWER_COLUMNS = [
    *("response", "given", "reply", "given_answer", "answer_given"),
    *(noun + suffix for noun in _PUPIL_NOUNS for suffix in ("_answer", "'s_answer", "_response")),
    "answer",
]
_SUMMARY_LABEL = re.compile(
    r"(?:(?:class|grand|number|no\.|%|percent) ?)?"
    r"(?:totals?|sum|mean|median|average|(?:answer )?key|answers?|correct(?: answers?)?):?",
    re.IGNORECASE,
)


def iter_answer_records(table: Table, notes: list[str]) -> Iterator[Record]:
    """Yield a record for each answer, with ``a``, ``b``, ``answer`` and ``pupil``.

    Assumptions and skipped rows are appended to `notes`.
    """
    skipped: dict[str, None] = {}
    for record in _read_records(table, notes):
        if _SUMMARY_LABEL.fullmatch(pupil := record.cells["pupil"]):
            skipped[pupil] = None
        else:
            yield record
    if skipped:
        notes.append(f"Not counted as pupils: {', '.join(skipped)}.")


def _read_records(table: Table, notes: list[str]) -> Iterator[Record]:
    """Detect the layout of `table`, and return its records."""
    name_columns = next((names for names in _NAME_COLUMNS if table.has_columns(*names)), ())
    answer = next((name for name in _ANSWER_COLUMNS if table.has_columns(name)), "answer")
    first_rows = table.rows[:HEADER_SEARCH_ROWS]
    operands = [[parse_operands(cell) for cell in row.cells] for row in first_rows]
    header_index = next((i for i, problems in enumerate(operands) if any(problems)), None)
    has_problem_column = any(
        table.has_columns(*n, aliases=OPERAND_NAMES) for n in (["problem"], ["a", "b"])
    )
    if (
        header_index
        and not name_columns
        and answer == "answer"
        and _has_pupil_columns(table.rows[header_index - 1 :])
    ):
        return _read_pupil_columns(table, header_index - 1, notes)
    if header_index is not None and not has_problem_column:
        return _read_pupil_rows(table, header_index, name_columns, notes)
    return _read_long_layout(table, answer, name_columns, notes)


def _read_long_layout(
    table: Table, answer: str, name_columns: Sequence[str], notes: list[str]
) -> Iterator[Record]:
    """Yield the records of a table with a row for each answer."""
    _check_answer_count(table, len(table.rows) - HEADER_SEARCH_ROWS)
    name, filled_count = "", 0
    for number, cells in read_problem_records(table, [answer], list(name_columns), OPERAND_NAMES):
        row_name = " ".join(cells[column] for column in name_columns).strip()
        name, filled_count = (
            row_name or name,
            filled_count + bool(name and not row_name),
        )  # as under a merged cell
        yield Record(number, {**cells, "answer": cells[answer], "pupil": name})
    if filled_count:
        notes.append(f"Rows without a name, counted for the pupil above them: {filled_count:,}.")
    if not name:
        notes.append("No column names the pupils, so all answers count as one pupil's.")


def _read_pupil_rows(
    table: Table, header_index: int, name_columns: Sequence[str], notes: list[str]
) -> Iterator[Record]:
    """Yield the records of a table with a row for each pupil and a column for each problem."""
    header = table.rows[header_index].cells
    rows = [row for row in table.rows[header_index + 1 :] if row.cells != header]
    problems = {i: pair for i, cell in enumerate(header) if (pair := parse_operands(cell))}
    _check_answer_count(table, len(rows) * len(problems))
    columns = table.get_columns(rows, len(header))
    normalized = list(map(normalize_column_name, header))
    name_indices = [normalized.index(name) for name in name_columns if name in normalized]
    if not name_indices and (leading := range(min(problems))):  # use the most distinct column
        name_indices = [max(leading, key=lambda i: len(set(columns[i])))]
    names = [" ".join(columns[i][k] for i in name_indices).strip() for k in range(len(rows))]
    names = _disambiguate_names(names, [f"row {row.number}" for row in rows], notes)
    for k, (row, name) in enumerate(zip(rows, names, strict=True)):
        for i, (a, b) in problems.items():
            yield Record(row.number, {"a": a, "b": b, "answer": columns[i][k], "pupil": name})


def _has_pupil_columns(rows: list[Row]) -> bool:
    """Return whether the first column has problems, and several others have correct products."""
    correct_columns = set()
    for _, (problem, *cells) in rows[1:]:
        if pair := parse_operands(problem):
            product = int(pair[0]) * int(pair[1])
            correct_columns |= {i for i, cell in enumerate(cells) if parse_number(cell) == product}
    key_columns = {i for i, name in enumerate(rows[0].cells[1:]) if _SUMMARY_LABEL.fullmatch(name)}
    return len(correct_columns - key_columns) > 1


def _read_pupil_columns(table: Table, header_index: int, notes: list[str]) -> Iterator[Record]:
    """Yield the records of a table with a row for each problem and a column for each pupil."""
    header = table.rows[header_index].cells
    rows = [row for row in table.rows[header_index + 1 :] if row.cells != header]
    rows = [row for row in rows if not _SUMMARY_LABEL.fullmatch(row.cells[0])]
    _check_answer_count(table, len(rows) * (len(header) - 1))
    problems, *columns = table.get_columns(rows, len(header))
    names = _disambiguate_names(header[1:], [f"column {i + 2}" for i in range(len(columns))], notes)
    notes.append(f"Each column after the first was taken as a pupil, starting with {names[0]!r}.")
    for name, column in zip(names, columns, strict=True):
        for row, problem, answer in zip(rows, problems, column, strict=True):
            if not (pair := parse_operands(problem)):
                raise table.build_error(
                    f"write the problem like 3 x 4, not {problem[:30]!r}", row.number
                )
            yield Record(row.number, {"a": pair[0], "b": pair[1], "answer": answer, "pupil": name})


def _check_answer_count(table: Table, answer_count: int) -> None:
    """Raise if `answer_count` exceeds `MAX_ANSWERS`."""
    if answer_count > MAX_ANSWERS:
        raise LimitError(f"{table.source.name} has over {MAX_ANSWERS:,} answers; split it")


def _disambiguate_names(names: list[str], locations: list[str], notes: list[str]) -> list[str]:
    """Return `names`, with the location added to each duplicate and in place of each blank."""
    duplicates = {name for name, n in Counter(names).items() if n > 1 and name}
    duplicates = {name for name in duplicates if not _SUMMARY_LABEL.fullmatch(name)}
    if duplicates:
        notes.append(f"Pupils who share a name, such as {min(duplicates)!r}, are counted apart.")
    return [
        f"{name} ({location})" if name in duplicates else name or location
        for name, location in zip(names, locations, strict=True)
    ]
