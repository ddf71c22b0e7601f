"""Conversion of files and in-memory tables to `Table`, so that both are validated alike."""

import hashlib
import os
from collections.abc import Container
from pathlib import Path
from typing import Any

import pandas as pd

from knownet.errors import InputError
from knownet.io.files import PathLike, Source, decode_text, read_bytes
from knownet.io.tables.reader import TABLE_SUFFIXES, Table, read_table
from knownet.io.tables.surveys import drop_survey_rows, normalize_heading


def load_table(
    table: Any, name: str, encoding: str | None = None, code_page: str = "cp1252"
) -> Table:
    """Convert a path, DataFrame or list of dicts to a `Table`; `name` labels it in messages."""
    if isinstance(table, Table):
        return table
    if isinstance(table, str | os.PathLike):
        return drop_survey_rows(read_table(table, encoding, code_page))
    try:
        frame = pd.DataFrame(table)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be a path or a table: {error}") from error
    if frame.empty:
        raise InputError(f"{name} is an empty table")
    rows = [list(frame.columns), *frame.astype(object).where(frame.notna(), "").to_numpy().tolist()]
    digest = hashlib.sha256(repr(rows).encode()).hexdigest()
    parsed = Table.from_rows(enumerate(rows, 1), Source(name, digest))
    if not parsed.rows:
        raise InputError(f"{name} is an empty table")
    return drop_survey_rows(parsed)


def is_table_file(
    path: PathLike, headings: Container[str], encoding: str | None, code_page: str
) -> bool:
    """Return whether `path` has a table's suffix, or is a spreadsheet's tab-separated .txt.

    The latter starts with a row that has one of the normalised `headings`.
    """
    suffix = Path(path).suffix.lower()
    if suffix != ".txt":
        return suffix in TABLE_SUFFIXES
    try:
        text = decode_text(*read_bytes(path), encoding, code_page)[0]
    except InputError:  # the reader for prose reports it
        return False
    cells = text.lstrip().partition("\n")[0].rstrip().split("\t")
    return len(cells) > 1 and any(normalize_heading(cell) in headings for cell in cells)
