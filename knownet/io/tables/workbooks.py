"""Reading and writing of spreadsheet workbooks."""

import errno
import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from knownet.errors import InputError, LimitError
from knownet.io.tables.csv_writer import unescape_formula

MAX_UNPACKED_BYTES = 1_000_000_000
MAX_CELLS = 50_000_000  # from A1 to a sheet's last filled row and column

_CORRUPT_FILE_ERRORS = (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError)
_SHEET_ROWS = 1_048_576
_OOXML_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")  # readers decode _x000D_ as a character
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})(\d{1,9})"[^<>/]*>')


def read_workbook(data: bytes, name: str) -> dict[str, list[list[Any]]]:
    """Return the rows of every sheet by title, starting at cell A1."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if data.startswith(b"PK"):
            _check_size(data, name)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        return {
            title: workbook.get_sheet_by_name(title, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            for title in workbook.sheet_names
        }
    except LimitError:
        raise
    except (CalamineError, *_CORRUPT_FILE_ERRORS) as error:
        raise InputError(
            f"{name} cannot be opened as a workbook ({error}); save it again as .xlsx"
        ) from error


def _check_size(data: bytes, name: str) -> None:
    """Raise LimitError if the archive, or the bounding rectangle of a sheet, is too large."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            limit = f"{MAX_UNPACKED_BYTES / 1e9:g} GB"
            raise LimitError(f"{name} unpacks to more than the limit of {limit}; split it")
        for part in archive.infolist():
            if "worksheets/" not in part.filename:
                continue
            letters, rows = set(), 0
            for cell in _FILLED_CELL.finditer(archive.read(part)):
                letters.add(cell[1])
                rows = max(rows, int(cell[2]))
            last_column = max(letters, key=lambda column: (len(column), column), default=b"")
            if rows * sum((c - 64) * 26**i for i, c in enumerate(last_column[::-1])) > MAX_CELLS:
                raise LimitError(
                    f"{name} has a sheet that reaches {last_column.decode()}{rows}, "
                    f"past the limit of {MAX_CELLS:,} cells; delete stray cells, or save it as CSV"
                )


def write_workbook(sheets: dict[str, Iterator[Sequence[Any]]], path: Path) -> None:
    """Write rows to sheets. Strings are stored as text, so no label becomes a formula."""
    from lxml.etree import SerialisationError
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    def convert_cell(sheet: Any, value: Any) -> Any:
        value = value.item() if isinstance(value, np.generic) else value
        if isinstance(value, int) and abs(value) >= 10**15:  # a spreadsheet keeps 15 digits
            return str(value)
        if value is None or isinstance(value, int | float):
            return value if value == value else None
        value = ILLEGAL_CHARACTERS_RE.sub("\ufffd", str(value))
        value = _OOXML_ESCAPE.sub("_x005F_", value)
        if unescape_formula(value) != value:  # the table reader strips one apostrophe
            return f"'{value}"
        if not value.startswith(("=", "#")):  # other text is never a formula or error
            return value
        text = WriteOnlyCell(sheet, value)
        text.data_type = "s"
        return text

    tables = {title: list(rows) for title, rows in sheets.items()}
    if max(map(len, tables.values())) > _SHEET_ROWS:
        raise LimitError(f"a sheet holds {_SHEET_ROWS:,} rows; write this graph as CSV")
    workbook = Workbook(write_only=True)
    try:
        for title, rows in tables.items():
            sheet = workbook.create_sheet(title)
            for row in rows:
                sheet.append([convert_cell(sheet, value) for value in row])
            sheet.close()
        workbook.save(path)
    except (SerialisationError, OSError) as error:  # each sheet goes through a temporary file
        for sheet in workbook:
            with suppress(Exception):  # if left open, it would fail again as Python exits
                sheet.close()
        raise OSError(errno.EIO, f"{error}; the disk may be full") from error
