"""Finding and reading the answer sheets that students return."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from knownet.classroom.lessons.keys import Key
from knownet.errors import InputError, LimitError
from knownet.io.manifest import read_manifest_files
from knownet.io.tables.reader import TABLE_SUFFIXES, Row, Table, read_tables
from knownet.utils.names import normalize_name

MAX_SHEET_BYTES = 10_000_000
MAX_FILES = 200_000

_COLUMN_ALIASES = {"questions": "question", "answers": "answer", "your_answer": "answer"}
_QUESTION_ID = re.compile(r"(?:q|question)?\s*0*([0-9]{1,3})[.):]?")
_DECIMAL_COMMA = re.compile(r"[^.,]*[0-9],[0-9][^.,]*")
_IGNORED_SUFFIXES = (".gexf", ".html", ".json", ".memory", ".png")


def iter_candidate_files(root: Path, key: Key) -> Iterator[Path]:
    """Yield the files under `root`, except hidden files, lesson data and command output."""
    lesson_filenames = {Path(name).name for name in key.files} - {"answers.csv"}
    entry_count = 0
    for directory, subdirectories, filenames in os.walk(root):
        subdirectories[:] = sorted(name for name in subdirectories if not name.startswith("."))
        if (entry_count := entry_count + len(filenames) + 1) > MAX_FILES:
            raise LimitError(
                f"{root} has more than the limit of {MAX_FILES:,} files; "
                "pass the directory that holds the answer sheets"
            )
        output_filenames = set(read_manifest_files(Path(directory)))
        for filename in sorted(set(filenames) - lesson_filenames - output_filenames):
            path = Path(directory, filename)
            is_hidden = filename.startswith((".", "~$"))
            if not is_hidden and path.suffix.lower() not in _IGNORED_SUFFIXES and path.is_file():
                yield path


def read_answer_table(path: Path, encoding: str | None, *, required: bool) -> Table | None:
    """Return the table of answers in `path`, or None if there is none and it is not `required`."""
    if path.suffix.lower() not in {*TABLE_SUFFIXES, ".txt"}:
        if required:
            raise InputError(f"{path.name} is not a table; save it as CSV, XLSX or ODS")
        return None
    if path.stat().st_size > MAX_SHEET_BYTES:
        raise LimitError(
            f"{path.name} is larger than an answer sheet's limit of {MAX_SHEET_BYTES / 1e6:g} MB; "
            "save only the answers as CSV"
        )
    tables = read_tables(path, encoding)
    matches = [t for t in tables if t.has_columns("question", "answer", aliases=_COLUMN_ALIASES)]
    if len(matches) > 1:
        raise InputError(f"{path.name} has answers on {len(matches)} sheets; keep one")
    if matches:
        return matches[0]
    return tables[0] if required else None  # parse_responses then names the missing column


def parse_responses(table: Table) -> dict[str, str]:
    """Return the non-empty answers of `table`, keyed by ``name``, ``sheet``, ``q1`` and so on."""
    header = next(
        (row.cells for row in table.rows if normalize_name(row.cells[-1]) == "answer"), None
    )
    if header:
        index, is_text_file = len(header) - 1, table.sheet is None
        rows = [
            Row(number, [*cells[:index], _extract_answer(cells, index, is_text_file)])
            for number, cells in table.rows
        ]
        table = replace(table, rows=rows)
    responses: dict[str, str] = {}
    for row_number, cells in table.read_records(["question", "answer"], aliases=_COLUMN_ALIASES):
        name, answer = normalize_name(cells["question"]), cells["answer"]
        name = f"q{match[1]}" if (match := _QUESTION_ID.fullmatch(name)) else name
        if name and answer and responses.setdefault(name, answer) != answer:
            message = f"{cells['question']} has two different answers; keep one"
            raise table.build_error(message, row_number)
    return responses


def is_blank_sheet(path: Path) -> bool:
    """Return whether `path` is a readable answer sheet with neither a name nor an answer."""
    try:
        table = read_answer_table(path, None, required=True)
        return table is not None and set(parse_responses(table)) <= {"sheet"}
    except InputError:
        return False


def _extract_answer(cells: list[str], answer_index: int, is_text_file: bool) -> str:
    """Return the answer in a row that may have cells after `answer_index`.

    An unquoted comma in a text file splits "0,33" or "Doe, Jane" in two cells, which are
    rejoined. Other additional cells are remarks, and are ignored.
    """
    values = list(filter(None, cells[answer_index:]))
    if normalize_name(cells[0]) == "name":
        return ", ".join(values)
    number = ",".join(values[:2])
    return number if is_text_file and _DECIMAL_COMMA.fullmatch(number) else next(iter(values), "")
