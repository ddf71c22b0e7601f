"""The synonym sheet. A row takes effect only once the teacher has accepted it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from knownet.errors import InputError
from knownet.io.files import PathLike
from knownet.io.tables.reader import Record, Table, read_table
from knownet.utils.names import normalize_name

COLUMNS = ["term", "same_as", "accept", "why", "other_candidates", "maps", "note"]

_ACCEPT_VALUES = {
    "yes",
    "y",
    "x",
    "1",
    "true",
    "ok",
    "accept",
    "accepted",
    "✓",
    "✔",
    "ja",
    "oui",
    "si",
    "sí",
}
_REJECT_VALUES = {"no", "n", "0", "false", "-", "reject", "rejected", "nein", "non"}
_ALIASES = {"accepted": "accept", "accept?": "accept", "notes": "note"}


@dataclass(frozen=True)
class SynonymSheet:
    """The rows of a synonym sheet, and the concept that each accepted term maps to."""

    rows: list[dict[str, str]] = field(default_factory=list)
    synonyms: dict[str, str] = field(default_factory=dict)
    encoding: str | None = None

    @classmethod
    def from_input(
        cls, source: PathLike | Mapping[str, str] | None, encoding: str | None = None
    ) -> SynonymSheet:
        """Read a sheet from a file or from a mapping, all of whose pairs are accepted.

        Examples
        --------
        >>> SynonymSheet.from_input({"Rainfall": "rain", "Rain": "precipitation"}).synonyms
        {'rainfall': 'precipitation', 'rain': 'precipitation'}
        """
        if source is None:
            return cls()
        if isinstance(source, Mapping):
            rows = [{"term": str(k), "same_as": str(v), "accept": "yes"} for k, v in source.items()]
            locations = ["synonyms"] * len(rows)
        else:
            table = read_table(source, encoding)
            if len(table.rows) == 1 and table.has_columns(*COLUMNS[:3]):
                return cls()
            records = table.read_records(COLUMNS[:3], COLUMNS[3:], _ALIASES)
            rows = [record.cells for record in records]
            rows = [
                row | extra
                for row, extra in zip(rows, _read_extra_cells(table, records), strict=True)
            ]
            locations = [f"{Path(source).name}, row {record.number}" for record in records]
        accepted: dict[str, str] = {}
        for row, location in zip(rows, locations, strict=True):
            term, same_as, answer = (normalize_name(row[name]) for name in COLUMNS[:3])
            if answer and answer not in _ACCEPT_VALUES | _REJECT_VALUES:
                raise InputError(
                    f"{location}: accept must be yes, no or empty, not {row['accept']!r}"
                )
            if answer in _ACCEPT_VALUES and not (term and same_as):
                raise InputError(f"{location}: it is accepted, so fill in both term and same_as")
            if answer in _ACCEPT_VALUES and accepted.setdefault(term, same_as) != same_as:
                raise InputError(
                    f"{location}: {row['term']!r} is already accepted as {accepted[term]!r}; keep "
                    "one"
                )
        return cls(rows, resolve_chains(accepted), encoding)

    @property
    def columns(self) -> list[str]:
        """The standard columns, followed by those that the teacher added."""
        return list(dict.fromkeys([*COLUMNS, *(name for row in self.rows for name in row)]))

    @property
    def rejected_pairs(self) -> list[tuple[str, str]]:
        """The normalized ``term`` and ``same_as`` of each rejected row."""
        return [
            (normalize_name(row["term"]), normalize_name(row["same_as"]))
            for row in self.rows
            if normalize_name(row["accept"]) in _REJECT_VALUES
        ]

    @property
    def decisions(self) -> set[tuple[str, ...]]:
        """The rows in which the teacher has entered a decision or a comment."""
        return {
            (
                normalize_name(row["term"]),
                normalize_name(row["same_as"]),
                normalize_name(row["accept"]),
                *get_comments(row),
            )
            for row in self.rows
            if row["accept"] or get_comments(row)
        }


def select_open_suggestions(table: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of a sheet that propose a synonym and are not decided."""
    return table[(table["accept"] == "") & (table["same_as"] != "")]


def get_comments(row: Mapping[str, str]) -> list[str]:
    """Return the non-empty cells of ``note`` and of the columns that the teacher added."""
    return [cell for name, cell in row.items() if cell and (name == "note" or name not in COLUMNS)]


def _read_extra_cells(table: Table, records: list[Record]) -> list[dict[str, str]]:
    """Return for each record its cells in named columns other than the standard ones."""
    header = next(row.cells for row in table.rows if "term" in map(normalize_name, row.cells))
    names = {
        index: name
        for index, name in enumerate(header)
        if name and normalize_name(name).replace(" ", "_") not in {*COLUMNS, *_ALIASES}
    }
    cells_by_number = {number: dict(enumerate(cells)) for number, cells in table.rows}
    return [
        {name: cells_by_number[record.number].get(index, "") for index, name in names.items()}
        for record in records
    ]


def resolve_chains(accepted: dict[str, str]) -> dict[str, str]:
    """Map each term to the end of its chain; a cycle resolves to its alphabetical minimum."""
    resolved: dict[str, str] = {}
    for start in accepted:
        term, chain = start, dict[str, None]()
        while term in accepted and term not in chain and term not in resolved:
            chain[term], term = None, accepted[term]
        cycle = (
            list(chain)[list(chain).index(term) :] if term in chain else [resolved.get(term, term)]
        )
        resolved |= dict.fromkeys(chain, min(cycle))
    return resolved
