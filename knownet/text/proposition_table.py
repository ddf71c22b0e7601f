"""Validation of a table of propositions, and resolution of the ids in it."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter

from knownet.errors import InputError, LimitError
from knownet.io.tables.reader import MISSING_VALUE_TOKENS, Row, Table
from knownet.text.notation import count_open_brackets, parse_arguments

COLUMNS = (
    *("id", "cycle", "proposition", "kind", "premises", "contradicts", "prior"),
    *("extra_words", "words", "label", "sentence"),
)
KINDS = {"T": "text", "K": "prior knowledge", "INF": "inference"}
MAX_PROPOSITIONS = 100_000
MAX_WORD_LINKS = 2_000_000  # summed over all propositions, including inherited words

_ALIASES = {
    **{"ids": "id", "cycles": "cycle", "propositions": "proposition", "type": "kind"},
    **{"premise": "premises", "contradict": "contradicts", "contradiction": "contradicts"},
    **{"in0": "prior", "extra_word": "extra_words"},
}
_KIND_NAMES = {
    **{name.casefold(): kind for kind, meaning in KINDS.items() for name in (kind, meaning)},
    **{"knowledge": "K", "i": "INF"},
}
_NUMBERED_ID = re.compile(r"(\D*)\d[\d.]*")


@dataclass(frozen=True)
class Proposition:
    """One proposition.

    Attributes
    ----------
    kind
        ``"T"`` from the text, ``"K"`` from prior knowledge, or ``"INF"`` for an inference.
    concepts
        Its arguments, with each embedded proposition replaced by its own concepts.
    words
        The concepts and the extra words, which are inherited through embedding too.
    premises
        The indices of an inference's two premises.
    prior
        in(0): the constant input from the rest of the reader's knowledge.
    cells
        The cells of its row, by column name.
    """

    id: str
    label: str
    kind: str
    concepts: tuple[str, ...]
    words: tuple[str, ...]
    premises: tuple[int, ...]
    prior: float
    cells: Mapping[str, str]


def is_proposition_table(table: Table) -> bool:
    """Return whether `table` has a ``proposition`` column, or other columns that imply one."""
    marker_columns = ("id", "premises", "contradicts")
    return table.has_columns("proposition", aliases=_ALIASES) or (
        not table.has_columns("text")
        and not table.has_columns("concept")
        and any(table.has_columns(name, aliases=_ALIASES) for name in marker_columns)
    )


class PropositionTable:
    """A parser from a table's rows to `units` and `cycles`. Every error names its row."""

    def __init__(self, table: Table) -> None:
        self._table = table = replace(table, rows=list(map(_rejoin_split_proposition, table.rows)))
        self._rows = table.read_records(COLUMNS[:3], COLUMNS[3:], _ALIASES)
        if len(self._rows) > MAX_PROPOSITIONS:
            raise LimitError(
                f"{table.source.name} has {len(self._rows):,} propositions, and the limit is "
                f"{MAX_PROPOSITIONS:,}; split it into parts"
            )
        self._cells = [row.cells for row in self._rows]
        indices = range(len(self._rows))
        self._index_ids()
        self._spellings: dict[str, str] = {}
        self._arguments = [self._parse_arguments(i) for i in indices]
        self._clear_missing_values()
        self._phrase_lengths = sorted({key.count(" ") + 1 for key in self._spellings} | {1})[::-1]
        self._extra_words = [list(self._iter_words(cells["extra_words"])) for cells in self._cells]
        self._kinds = [self._infer_kind(i) for i in indices]
        self._expand_embeddings()
        self.units = tuple(map(self._build_proposition, indices))
        cycles: dict[float, list[int]] = {}
        numbers: dict[str, float] = {}
        for i, (row_number, cells) in enumerate(self._rows):
            if (cell := cells["cycle"]) not in numbers:
                numbers[cell] = table.parse_number(cell, row_number, "the cycle")
            cycles.setdefault(numbers[cell], []).append(i)
        self.cycles = tuple(tuple(cycles[cycle]) for cycle in sorted(cycles))

    def find_contradictions(self) -> tuple[tuple[int, int], ...]:
        """Return each contradictory pair once, regardless of which row declares it."""
        pairs = set()
        for i, unit in enumerate(self.units):
            for j in self._resolve_id_list(i, "contradicts"):
                if i == j:
                    raise self._build_error(
                        i, f"{unit.id} contradicts itself; name another proposition"
                    )
                pairs.add((min(i, j), max(i, j)))
        return tuple(sorted(pairs))

    def count_words(self, cycle: Sequence[int]) -> Counter[str]:
        """Count the cycle's ``words``, or by default the arguments of its text propositions."""
        if cells := [self._cells[i]["words"] for i in cycle if self._cells[i]["words"]]:
            if cells == cells[:1] * len(cycle):  # the same list in every row of the cycle
                cells = cells[:1]
            return Counter(word for cell in cells for word in self._iter_words(cell))
        text_indices = dict.fromkeys(i for i in cycle if self._kinds[i] == "T")
        counts: Counter[str] = Counter()
        for i in text_indices:
            counts.update(self._extra_words[i])
            for argument in self._arguments[i]:
                if isinstance(argument, str):
                    counts[argument] += 1
                elif argument not in text_indices:
                    counts.update(self.units[argument].words)
        return counts

    def _build_error(self, i: int, problem: str) -> InputError:
        return self._table.build_error(problem, self._rows[i].number)

    def _index_ids(self) -> None:
        self._index: dict[str, int] = {}
        for i, cells in enumerate(self._cells):
            if not cells["id"]:
                raise self._build_error(i, "the id is empty; give the proposition one, such as T1")
            if (first := self._index.setdefault(cells["id"], i)) != i:
                problem = f"row {self._rows[first].number} has the id {cells['id']!r} too"
                raise self._build_error(i, f"{problem}; give each proposition its own")
        self._casefolded_index = {name.casefold(): i for name, i in self._index.items()}
        numbered = filter(None, map(_NUMBERED_ID.fullmatch, self._casefolded_index))
        self._prefixes = {match[1] for match in numbered}

    def _parse_arguments(self, i: int) -> list[str | int]:
        """Return the arguments of row `i`: concepts as names, embedded propositions as indices."""
        if not self._cells[i]["proposition"]:
            raise self._build_error(i, "the proposition is empty; fill it in or delete the row")
        try:
            arguments = parse_arguments(self._cells[i]["proposition"])
        except InputError as error:
            raise self._build_error(i, str(error)) from None
        parsed: list[str | int] = []
        for name, literal in arguments:
            numbered = _NUMBERED_ID.fullmatch(name)
            is_id_like = numbered and (
                numbered[1].casefold() in self._prefixes or numbered[1] in KINDS
            )
            if literal or not (is_id_like or name in self._index):
                parsed.append(self._normalize_spelling(name))
            else:
                remedy = f"add its row, or write '{name}' in quotes if it is a concept"
                parsed.append(self._resolve_id(i, name, "the proposition", remedy))
        return parsed

    def _clear_missing_values(self) -> None:
        """Empty optional cells that hold NA or a dash, unless that is an id or a concept."""
        missing_tokens = (
            MISSING_VALUE_TOKENS - self._spellings.keys() - self._casefolded_index.keys()
        )
        for cells in self._cells:
            cells.update(
                {n: "" for n in COLUMNS[3:] if cells[n] and cells[n].casefold() in missing_tokens}
            )

    def _resolve_id(self, i: int, name: str, column: str, remedy: str) -> int:
        index = self._index.get(name, self._casefolded_index.get(name.casefold()))
        if index is None:
            raise self._build_error(i, f"unknown id {name[:40]!r} in {column}; {remedy}")
        return index

    def _resolve_id_list(self, i: int, column: str) -> list[int]:
        if not (cell := self._cells[i][column]):
            return []
        parts = [part.strip() for part in re.split(r"[,;|+&]", cell)]
        names = [n for part in parts for n in ([part] if part in self._index else part.split())]
        return [self._resolve_id(i, name, column, "use the id of a row") for name in names]

    def _normalize_spelling(self, word: str) -> str:
        """Return the first spelling of `word` in the table, matching regardless of case."""
        return self._spellings.setdefault(word.casefold(), word)

    def _iter_words(self, cell: str) -> Iterator[str]:
        """Yield the words listed in `cell`, keeping multi-word concepts intact."""
        for part in re.split(r"[,;|]", cell) if cell else ():
            tokens, start = part.split(), 0
            while start < len(tokens):
                for length in self._phrase_lengths:
                    word = " ".join(tokens[start : start + length])
                    if word.casefold() not in self._spellings:
                        word = word.strip(".:!?\"'()“”")
                    if word.casefold() in self._spellings:
                        break
                start += length
                if word:
                    yield self._normalize_spelling(word)

    def _infer_kind(self, i: int) -> str:
        cells = self._cells[i]
        if cells["kind"]:
            if cells["kind"].casefold() not in _KIND_NAMES:
                raise self._build_error(
                    i, f"the kind must be T, K or INF, not {cells['kind'][:30]!r}"
                )
            return _KIND_NAMES[cells["kind"].casefold()]
        prefix = cells["id"].rstrip("0123456789").upper()
        if cells["premises"] or prefix == "INF":
            return "INF"
        return "K" if prefix == "K" or self._parse_prior(i) else "T"

    def _parse_prior(self, i: int) -> float:
        row_number, cells = self._rows[i]
        if not cells["prior"]:
            return 0.0
        prior = self._table.parse_number(cells["prior"], row_number, "the prior")
        if not 0 <= prior <= 1:
            raise self._build_error(i, f"the prior must be from 0 to 1, not {cells['prior']}")
        return prior

    def _expand_embeddings(self) -> None:
        """Compute each proposition's concepts and words, in topological order of embedding."""
        embedded = [[a for a in arguments if isinstance(a, int)] for arguments in self._arguments]
        order = [i for i, indices in enumerate(embedded) if not indices]
        graph = {i: [j for j in row if embedded[j]] for i, row in enumerate(embedded) if row}
        try:
            order += TopologicalSorter(graph).static_order()
        except CycleError as error:
            cycle_path = error.args[1][::-1]
            path = " embeds ".join(self._cells[i]["id"] for i in cycle_path[:6])
            suffix = " and so on" if len(cycle_path) > 6 else ""
            problem = f"circular embedding: {path}{suffix}; remove one of these arguments"
            raise self._build_error(cycle_path[0], problem) from None
        self._concepts: dict[int, tuple[str, ...]] = {}
        self._linked_words: dict[int, tuple[str, ...]] = {}
        link_count = 0
        for i in order:
            parts = [self._concepts[a] if isinstance(a, int) else (a,) for a in self._arguments[i]]
            self._concepts[i] = tuple(dict.fromkeys(name for part in parts for name in part))
            inherited = [word for j in embedded[i] for word in self._linked_words[j]]
            self._linked_words[i] = tuple(
                dict.fromkeys([*self._concepts[i], *inherited, *self._extra_words[i]])
            )
            if (link_count := link_count + len(self._linked_words[i])) > MAX_WORD_LINKS:
                problem = f"embedding has given the propositions over {MAX_WORD_LINKS:,} arguments"
                raise LimitError(str(self._build_error(i, f"{problem}; embed less deeply")))

    def _build_proposition(self, i: int) -> Proposition:
        cells, kind, prior = self._cells[i], self._kinds[i], self._parse_prior(i)
        name, premises = cells["id"], tuple(dict.fromkeys(self._resolve_id_list(i, "premises")))
        if kind == "INF" and len(premises) != 2:
            problem = f"the inference {name} needs two premises, and has {len(premises)}"
            raise self._build_error(i, f"{problem}; put two ids under premises, such as T1 K2")
        if kind != "INF" and premises:
            raise self._build_error(i, f"{name} has premises, so its kind must be INF, not {kind}")
        if inferred := [self._cells[j]["id"] for j in premises if self._kinds[j] == "INF"]:
            problem = f"the premise {inferred[0]} is an inference"
            raise self._build_error(i, f"{problem}; give {name} two premises of kind T or K")
        if prior and kind != "K":
            raise self._build_error(i, f"{name} has a prior, so its kind must be K, not {kind}")
        label = cells["label"] or f"{name} {' '.join(cells['proposition'].split())}"
        concepts, words = self._concepts[i], self._linked_words[i]
        cells = cells | {"kind": kind, "prior": cells["prior"].replace(",", ".")}
        return Proposition(name, label, kind, concepts, words, premises, prior, cells)


def _rejoin_split_proposition(row: Row) -> Row:
    """Join the cells of an unquoted proposition that the CSV parser split at its commas."""
    cells = row.cells
    for first, cell in enumerate(cells):
        if ("(" in cell or "[" in cell) and (depth := count_open_brackets(cell)) > 0:
            for end, next_cell in enumerate(cells[first + 1 :], first + 2):
                depth += count_open_brackets(next_cell)
                if not next_cell or depth < 0:
                    break
                if depth == 0 and next_cell.endswith((")", "]")):
                    proposition = ", ".join(cells[first:end])
                    return Row(row.number, [*cells[:first], proposition, *cells[end:]])
            break
    return row
