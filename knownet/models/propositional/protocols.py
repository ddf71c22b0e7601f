"""Recall protocols: which propositions each person recalled."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd

from knownet.errors import InputError
from knownet.io.files import PathLike, Source
from knownet.io.tables.frames import load_table
from knownet.io.tables.reader import MISSING_VALUE_TOKENS, Table, normalize_column_name
from knownet.text.proposition_table import COLUMNS
from knownet.text.propositions import Propositions
from knownet.utils.names import normalize_name

type ProtocolInput = PathLike | pd.DataFrame | Iterable[str] | Mapping[str, Iterable[str]]
type Protocols = dict[str, list[str]]

#: In a table of recall rates, a proposition counts as recalled by the group from this rate.
GROUP_RECALL_RATE = 0.5

_READER_ALIASES = dict.fromkeys(
    ["participant", "student", "subject", "learner", "protocol"], "reader"
)
_ALIASES = {"ids": "id", "unit": "id", **_READER_ALIASES}
_NON_PARTICIPANT_COLUMNS = {*COLUMNS, "text", "note", "notes", "comment", "comments", "remarks", ""}
_BOOLEAN_TOKENS = {
    **dict.fromkeys(["1", "1.0", "x", "y", "yes", "true"], True),
    **dict.fromkeys(["0", "0.0", "", "-", "n", "no", "false"], False),
}


def load_protocols(
    protocol: ProtocolInput, encoding: str | None = None, text: Propositions | None = None
) -> tuple[Protocols, list[Source]]:
    """Return the recalled ids by participant, and the file they came from, if any.

    `protocol` is a path, a DataFrame, a list of ids, or a dictionary of such lists. A table from
    `score_protocols` must have been scored against `text`, if that is given.
    """
    if isinstance(protocol, str | os.PathLike | pd.DataFrame):
        table = load_table(protocol, "protocol", encoding)
        if text is not None:
            _check_scored_units(table, text)
        return _parse_protocol_table(table), [table.source]
    if isinstance(protocol, Mapping):
        if not protocol:
            raise InputError("there are no protocols to score against")
        return {str(name): _parse_ids(ids) for name, ids in protocol.items()}, []
    return {"protocol": _parse_ids(protocol)}, []


def _check_scored_units(table: Table, text: Propositions) -> None:
    """Raise `InputError` if an id in a table from `score_protocols` has another text in `text`."""
    aliases = {"unit_text": "text"}
    if not table.has_columns("id", "unit", "text", aliases=aliases):
        return
    labels = {unit.id: unit.cells["label"] or unit.cells["proposition"] for unit in text.units}
    for row_number, cells in table.read_records(["id", "text"], aliases=aliases):
        label = labels.get(cells["id"])
        if label is not None and normalize_name(label) != normalize_name(cells["text"]):
            raise table.build_error(
                f"{cells['id']} is {cells['text'][:40]!r} here, but {label[:40]!r} in "
                f"{text.title}; score the recalls against the propositions.csv of this reading",
                row_number,
            )


def _parse_ids(recalled_ids: Iterable[str]) -> list[str]:
    if not isinstance(recalled_ids, Iterable):
        raise InputError(f"a protocol is a list of the recalled ids, not {recalled_ids!r}")
    names = (
        re.split(r"[\s,;]+", recalled_ids)
        if isinstance(recalled_ids, str)
        else map(str, recalled_ids)
    )
    return list(dict.fromkeys(filter(None, names)))


def _parse_protocol_table(table: Table) -> Protocols:
    """Parse a list of ids, rows of ``reader,id``, recall rates, or a column per participant."""
    stem = Path(table.source.name).stem
    if not table.has_columns("id", aliases=_ALIASES):
        return {stem: _parse_ids(" ".join(cell for row in table.rows for cell in row.cells))}
    if table.has_columns("id", "reader", aliases=_ALIASES):
        has_recalled_column = table.has_columns("id", "recalled", aliases=_ALIASES)
        protocols: Protocols = {}
        spellings: dict[str, str] = {}
        for row_number, cells in table.read_records(["reader", "id"], ["recalled"], _ALIASES):
            if not cells["reader"]:
                raise table.build_error("the reader is empty; name one in every row", row_number)
            reader = spellings.setdefault(normalize_name(cells["reader"]), cells["reader"])
            ids = protocols.setdefault(reader, [])
            if not has_recalled_column or parse_boolean(
                table, cells["recalled"], row_number, "recalled"
            ):
                ids += _parse_ids(cells["id"])
        return protocols
    if table.has_columns("id", "text", "recall", aliases=_ALIASES):
        return {"group": _parse_recall_rates(table)}
    header = next(
        row.cells for row in table.rows if {"id", "ids", "unit"} & set(map(str.casefold, row.cells))
    )
    participants = {normalize_column_name(cell): cell for cell in header}
    participants = {
        key: name
        for key, name in participants.items()
        if key not in {*_NON_PARTICIPANT_COLUMNS, "ids", "unit"}
    }
    rows = table.read_records(["id"], list(participants), {"ids": "id", "unit": "id"})
    if not participants:
        return {stem: _parse_ids(" ".join(cells["id"] for _, cells in rows))}
    return {
        stem if key == "recalled" else name: [
            cells["id"]
            for row_number, cells in rows
            if parse_boolean(table, cells[key], row_number, name)
        ]
        for key, name in participants.items()
    }


def _parse_recall_rates(table: Table) -> list[str]:
    """Return the ids whose ``recall`` is at least `GROUP_RECALL_RATE`."""
    ids = []
    for row_number, cells in table.read_records(["id", "recall"], aliases=_ALIASES):
        if cells["recall"].casefold() in MISSING_VALUE_TOKENS:
            continue
        rate = table.parse_number(cells["recall"], row_number, "recall")
        if not 0 <= rate <= 1:
            problem = f"recall must be from 0 to 1, not {cells['recall']}"
            raise table.build_error(problem, row_number)
        if rate >= GROUP_RECALL_RATE:
            ids.append(cells["id"])
    return ids


def parse_boolean(table: Table, cell: str, row: int, column: str) -> bool:
    """Parse a mark such as ``1``, ``x`` or ``no``. An empty cell is False."""
    if cell.casefold() not in _BOOLEAN_TOKENS:
        raise table.build_error(f"{column} must be 1 (recalled) or 0, not {cell[:30]!r}", row)
    return _BOOLEAN_TOKENS[cell.casefold()]
