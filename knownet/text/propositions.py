"""A text as propositions, with the reader's prior knowledge and inferences among them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import pandas as pd

from knownet.core.display import Mention, Passage
from knownet.errors import InputError
from knownet.io.files import Source
from knownet.io.tables.reader import Row, Table
from knownet.text.clause_propositions import APPROXIMATION_NOTE, build_clause_rows
from knownet.text.languages import LANGUAGES
from knownet.text.notation import FALLBACK_PREDICATE
from knownet.text.parser.analysis import FULL_PROPOSITION_LANGUAGES
from knownet.text.parser.statements import Statement
from knownet.text.proposition_table import COLUMNS, Proposition, PropositionTable
from knownet.text.statement_rows import build_statement_rows
from knownet.text.units import Text
from knownet.utils.immutable import Immutable
from knownet.utils.notebook import NotebookDisplay


@dataclass(frozen=True, eq=False, repr=False)
class Propositions(Immutable, NotebookDisplay):
    """Propositions and the cycles in which they are read. `read_text` parses them from a table.

    Parameters
    ----------
    units : tuple of Proposition
        The propositions, in the order of their rows. Indices refer to this order.
    cycles : tuple of tuple of int
        The new propositions of each cycle.
    word_counts : tuple of collections.Counter
        How often each cycle presents each word.
    contradictions : tuple of tuple of int
        The contradictory pairs, with the earlier row first.
    title : str
        The name of the text.
    settings : mapping
        The segmentation options.
    sources : tuple of Source
        The files that were read.
    notes : tuple of str
        Remarks on the input, which results repeat.
    paragraphs : tuple of tuple
        For prose: each cycle's paragraph index, and whether that paragraph is a heading.
    """

    units: tuple[Proposition, ...]
    cycles: tuple[tuple[int, ...], ...]
    word_counts: tuple[Counter[str], ...]
    contradictions: tuple[tuple[int, int], ...]
    title: str = "Text"
    settings: Mapping[str, Any] = field(default_factory=dict)
    sources: tuple[Source, ...] = ()
    notes: tuple[str, ...] = ()
    paragraphs: tuple[tuple[int, bool], ...] = ()

    def __repr__(self) -> str:
        return f"<Propositions {self.title!r}: {len(self.units)} in {len(self.cycles)} cycles>"

    @classmethod
    def from_rows(
        cls, rows: pd.DataFrame | Iterable[Mapping[str, Any] | Sequence[Any]], title: str = "Text"
    ) -> Propositions:
        """Build propositions from the rows of a table.

        Parameters
        ----------
        rows : pandas.DataFrame or iterable
            Dictionaries by column name, or tuples of ``(id, cycle, proposition)``.
        title : str
            The name of the text in reports and error messages.

        Returns
        -------
        Propositions
            The validated propositions.

        Examples
        --------
        >>> text = Propositions.from_rows(
        ...     [("T1", 1, "IS-A(heat, T2)"), ("T2", 1, "IN(energy, transference)")]
        ... )
        >>> text.units[0].concepts
        ('heat', 'energy', 'transference')
        """
        row_list = rows.to_dict("records") if isinstance(rows, pd.DataFrame) else rows
        records = [_convert_row(row, f"{title}, row {n}") for n, row in enumerate(row_list, 1)]
        if not records:
            raise InputError(f"{title} has no propositions")
        header = list(dict.fromkeys(name for record in records for name in record))
        cells = [[_format_cell(record.get(name)) for name in header] for record in records]
        table = Table.from_rows(enumerate([header, *cells]), Source(title, ""))
        return replace(parse_proposition_table(table), sources=())

    @classmethod
    def from_text(cls, text: Text) -> Propositions:
        """Return the propositions of prose or of a table of units.

        Parameters
        ----------
        text : Text
            The segmented prose.

        Returns
        -------
        Propositions
            The parser's propositions if `text` was read with one. Otherwise one proposition per
            clause or unit, with its content lemmas as arguments.
        """
        if text.statements:
            return build_parsed_propositions(text, text.statements, {})
        rows, passages = build_clause_rows(text)
        return replace(
            cls.from_rows(rows, text.title),
            paragraphs=tuple((passage.paragraph, passage.heading) for passage in passages),
            settings={**text.settings, "units": "clauses as propositions"},
            sources=text.sources,
            notes=(*text.notes, APPROXIMATION_NOTE),
        )

    def table(self) -> pd.DataFrame:
        """Return the propositions as a table.

        Returns
        -------
        pandas.DataFrame
            One row per proposition, in the format that `from_rows` and `read_text` accept.
        """
        return pd.DataFrame([unit.cells for unit in self.units], columns=list(COLUMNS))

    @cached_property
    def fallback_count(self) -> int:
        """The number of ``FRAGMENT`` rows, which stand for text that yields no proposition."""
        prefix = f"{FALLBACK_PREDICATE}("
        return sum(unit.cells["proposition"].startswith(prefix) for unit in self.units)

    @cached_property
    def ids(self) -> list[str]:
        """Each proposition's id."""
        return [unit.id for unit in self.units]

    @cached_property
    def index(self) -> dict[str, int]:
        """The index in `units` of each id."""
        return {name: i for i, name in enumerate(self.ids)}

    @cached_property
    def rivals(self) -> dict[int, list[int]]:
        """For each contradicted proposition, the indices of those that contradict it."""
        rivals: dict[int, list[int]] = {}
        for i, j in self.contradictions:
            rivals.setdefault(i, []).append(j)
            rivals.setdefault(j, []).append(i)
        return rivals

    @cached_property
    def cycle_indices(self) -> list[int]:
        """For each proposition, the index of the cycle that introduces it."""
        indices = {i: index for index, cycle in enumerate(self.cycles) for i in cycle}
        return [indices[i] for i in range(len(self.units))]

    @cached_property
    def passages(self) -> list[Passage]:
        """Each cycle's sentence if the table has one, and otherwise its propositions' labels."""
        passages = []
        for cycle_index, cycle in enumerate(self.cycles):
            units = [self.units[i] for i in cycle]
            sentence = " ".join(dict.fromkeys(filter(None, (u.cells["sentence"] for u in units))))
            text = sentence or " · ".join(unit.label for unit in units)
            mentions, end = [], 0
            for unit in units:
                if (start := text.find(unit.label, end)) >= 0:
                    end = start + len(unit.label)
                    mentions.append(Mention(start, end, unit.id))
            paragraph = (
                self.paragraphs[cycle_index]
                if self.paragraphs
                else (0 if sentence else cycle_index, False)
            )
            passages.append(Passage(text, tuple(mentions), *paragraph))
        return passages


def build_parsed_propositions(
    text: Text, statements: Sequence[Statement], priors: Mapping[int, float]
) -> Propositions:
    """Return the propositions of the `statements` of `text` and of beliefs with `priors`."""
    notes = list(text.notes)
    if text.language not in FULL_PROPOSITION_LANGUAGES:
        notes.append(
            f"In {LANGUAGES[text.language].name}, each clause stands for one proposition with its "
            "content lemmas as arguments, and no inferences are derived."
        )
    rows = build_statement_rows(statements, text.passages, priors)
    table = Table([Row(n, cells) for n, cells in enumerate(rows)], Source(text.title, ""))
    return replace(
        parse_proposition_table(table),
        paragraphs=tuple((passage.paragraph, passage.heading) for passage in text.passages),
        settings={**text.settings, "units": "parsed propositions"},
        sources=text.sources,
        notes=tuple(notes),
    )


def parse_proposition_table(table: Table) -> Propositions:
    """Read a table with the columns ``id``, ``cycle`` and ``proposition``.

    Raises
    ------
    InputError
        Naming the row, for an unknown or repeated id, circular embedding, an unbalanced bracket,
        a proposition that contradicts itself, or an inference without two premises.
    """
    parsed = PropositionTable(table)
    return Propositions(
        parsed.units,
        parsed.cycles,
        tuple(map(parsed.count_words, parsed.cycles)),
        parsed.find_contradictions(),
        title=table.source.name,
        settings={"units": "propositions"},
        sources=(table.source,),
    )


def _convert_row(row: Any, location: str) -> Mapping[str, Any]:
    if isinstance(row, Mapping):
        return row
    if isinstance(row, tuple | list) and len(row) == 3:
        return dict(zip(("id", "cycle", "proposition"), row, strict=True))
    raise InputError(f"{location}: expected a dictionary or (id, cycle, proposition), not {row!r}")


def _format_cell(value: Any) -> Any:
    if isinstance(value, str):
        return value
    if isinstance(value, list | tuple):
        return ", ".join(map(str, value))
    return "" if pd.isna(value) else value
