"""The units of a text against which protocols are scored."""

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from knownet.errors import InputError, LimitError, ParameterError
from knownet.io.documents.reader import read_document
from knownet.io.files import PathLike, Source
from knownet.io.tables.frames import load_table
from knownet.io.tables.reader import TABLE_SUFFIXES, Record, Table
from knownet.models.landscape.recall import split_recall_units
from knownet.text.languages import LANGUAGES
from knownet.text.proposition_table import Proposition, is_proposition_table
from knownet.text.propositions import Propositions, parse_proposition_table
from knownet.text.reading import load_text, parse_unit_table, read_text
from knownet.text.units import Text
from knownet.utils.formatting import format_names

type TextInput = Text | Propositions | pd.DataFrame | PathLike

MAX_UNITS = 2000
MAX_TEXT_CHARACTERS = 200_000

#: Predicates that name a relation, and that no protocol would use as a word.
_FORMAL_PREDICATES = frozenset(
    ["clause", "fragment", "ref", "mod", "att", "attr", "loc", "poss", "num", "qual", "quant"]
)
_PREDICATE = re.compile(r"[(\[]?\s*([^\s(\[,]+)")
_INTEGER = re.compile(r"0|[1-9][0-9]{0,17}")
_TRAILING_INDEX = re.compile(r"(?<=[^\W\d_])\d+\b")  # as in body1


@dataclass(frozen=True)
class ScoringUnits:
    """The units of a text in reading order.

    Attributes
    ----------
    table
        ``unit``, ``cycle``, ``text`` and the ``id`` that CI and CECI give the unit. A table of
        propositions keeps its other columns.
    wording
        The words to match for each unit.
    """

    table: pd.DataFrame = field(repr=False)
    wording: Sequence[str]
    title: str
    language: str
    sources: tuple[Source, ...]
    notes: tuple[str, ...]
    settings: Mapping[str, Any]


def load_units(
    text: TextInput, language: str, encoding: str | None, parser: PathLike | None = None
) -> ScoringUnits:
    """Return the clauses of prose, the rows of a table of units, or the propositions."""
    path = Path(text) if isinstance(text, str | os.PathLike) else None
    is_table_file = path is not None and path.suffix.lower() in TABLE_SUFFIXES
    if path is not None and not is_table_file:
        _check_prose_size(path, language, encoding)
    if parser is not None:
        if path is None or is_table_file:
            raise ParameterError("parser finds the clauses in a file of prose; text has its units")
        text = read_text(path, units="clauses", language=language, encoding=encoding, parser=parser)
    elif is_table_file or isinstance(text, pd.DataFrame):
        table = load_table(text, "text", encoding, LANGUAGES[language].code_page)
        is_propositional = is_proposition_table(table)
        text = parse_proposition_table(table) if is_propositional else _parse_units(table, language)
    parsed = load_text(text, language, encoding)
    if isinstance(parsed, Propositions):
        frame, wording = _tabulate_propositions(parsed)
    else:
        frame, language = _tabulate_clauses(parsed), parsed.language
        wording = frame["text"].tolist()
    character_count = sum(map(len, wording))
    if len(wording) > MAX_UNITS or character_count > MAX_TEXT_CHARACTERS:
        raise LimitError(
            f"{parsed.title} has {len(wording):,} units and {character_count:,} characters, and "
            f"the limits for scoring are {MAX_UNITS:,} and {MAX_TEXT_CHARACTERS:,}; split it"
        )
    if not any(character.isalnum() for unit in wording for character in unit):
        raise InputError(f"{parsed.title} has no words to match")
    return ScoringUnits(
        frame, wording, parsed.title, language, parsed.sources, parsed.notes, parsed.settings
    )


def _check_prose_size(path: Path, language: str, encoding: str | None) -> None:
    """Raise `LimitError` for a long document, before the slow search for its clauses."""
    if not path.is_file() or path.stat().st_size <= MAX_TEXT_CHARACTERS:
        return
    blocks, source = read_document(path, encoding, LANGUAGES[language].code_page)
    # Twice the limit leaves room for white space and list markers, which the units lack.
    if (count := sum(len(block.text) for block in blocks)) > 2 * MAX_TEXT_CHARACTERS:
        raise LimitError(
            f"{source.name} has {count:,} characters, and the limit for scoring is "
            f"{MAX_TEXT_CHARACTERS:,}; split it"
        )


def _parse_units(table: Table, language: str) -> Text:
    """Parse a table of units. Without a ``cycle`` column, each row is a cycle."""
    aliases = {"cycles": "cycle"}
    records = table.read_records(["text"], ["cycle", "unit"], aliases)
    if not table.has_columns("text", "cycle", aliases=aliases):
        records = [Record(number, cells | {"cycle": str(number)}) for number, cells in records]
    counts = Counter(cells["unit"] for _, cells in records)
    if "" in counts and len(counts) > 1:
        row_number = next(number for number, cells in records if not cells["unit"])
        raise table.build_error("the unit is empty; name every unit, or none", row_number)
    if duplicates := [name for name, count in counts.items() if name and count > 1]:
        raise table.build_error(
            f"more than one row has the unit {format_names(duplicates)}; "
            "give the units of one text, each with its own name"
        )
    return parse_unit_table(table, records, language)[0]


def _tabulate_clauses(text: Text) -> pd.DataFrame:
    if text.levels:
        raise InputError(f"{text.title} is a table of activations; give prose or a table of units")
    units = split_recall_units(text)
    numbers = range(1, len(units) + 1)
    names: Sequence[int | str] = text.names or numbers
    if text.names and all(map(_INTEGER.fullmatch, text.names)):
        names = list(map(int, text.names))
    return pd.DataFrame(
        {
            "unit": names,
            "cycle": [unit.step for unit in units],
            "text": [unit.text for unit in units],
            "id": [f"T{number}" for number in numbers],
        }
    )


def _tabulate_propositions(text: Propositions) -> tuple[pd.DataFrame, list[str]]:
    order = [index for cycle in text.cycles for index in cycle]
    units = [text.units[index] for index in order]
    frame = text.table().iloc[order].reset_index(drop=True)
    frame = frame.loc[:, (frame != "").any()].drop(columns="cycle")
    frame.insert(0, "unit", frame["id"])
    frame.insert(1, "cycle", [text.cycle_indices[index] + 1 for index in order])
    frame.insert(2, "text", [unit.cells["label"] or unit.cells["proposition"] for unit in units])
    return frame, [unit.cells["label"] or _verbalize_proposition(unit) for unit in units]


def _verbalize_proposition(proposition: Proposition) -> str:
    """Return the predicate between the first concept and the others, with ``NEG-`` as "not"."""
    match = _PREDICATE.match(proposition.cells["proposition"])
    parts = re.split(r"[-_]", match[1].lower()) if match else []
    predicate = ["not" if part == "neg" else part for part in parts]
    words = [
        *proposition.concepts[:1],
        *(word for word in predicate if word not in _FORMAL_PREDICATES),
        *proposition.concepts[1:],
    ]
    return _TRAILING_INDEX.sub("", " ".join(words))
