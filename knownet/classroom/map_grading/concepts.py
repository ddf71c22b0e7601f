"""Concept maps whose labels are resolved to keys, so that equal keys denote one concept."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Self

import networkx as nx

from knownet.classroom.map_grading.synonyms import SynonymSheet, resolve_chains
from knownet.graphs.comparison import Link, LinkSet
from knownet.text.keys import normalize_key
from knownet.utils.names import normalize_label, normalize_name

_ACRONYM = re.compile(r"\b[A-Z]{3,5}\b")


class Vocabulary:
    """Resolves a term to its concept key, by inflection and by accepted synonyms.

    Inflections stay distinct if a reference has both or has one as an acronym, or if `sheet`
    rejects them as synonyms. No student's map affects the key of a term.
    """

    def __init__(self, references: Iterable[nx.Graph], sheet: SynonymSheet) -> None:
        self._ambiguous_lemmas: set[str] = set()
        for graph in references:
            labels = [label for _, label in _iter_labels(graph)]
            counts = Counter(map(normalize_key, set(map(normalize_name, labels))))
            self._ambiguous_lemmas |= {lemma for lemma, count in counts.items() if count > 1}
            if not all(map(str.isupper, labels)):
                self._ambiguous_lemmas |= {
                    normalize_key(normalize_name(label))
                    for label in labels
                    if any(normalize_key(w) != w for w in map(str.lower, _ACRONYM.findall(label)))
                }
        for term, other in sheet.rejected_pairs:
            if normalize_key(term) == normalize_key(other):
                self._ambiguous_lemmas.add(normalize_key(term))
        targets: dict[str, str] = {}
        for term, target in sheet.synonyms.items():
            if targets.setdefault(lemma := normalize_key(term), target) != target:
                self._ambiguous_lemmas.add(lemma)
        self._synonyms = resolve_chains(
            {self.get_base_form(term): self.get_base_form(t) for term, t in sheet.synonyms.items()}
        )

    def get_base_form(self, term: str) -> str:
        """Return the lemma of the normalized label `term`, or `term` if that is ambiguous."""
        lemma = normalize_key(term)
        return term if lemma in self._ambiguous_lemmas else lemma

    def get_key(self, label: str) -> str:
        """Return the key of the concept that `label` denotes."""
        base_form = self.get_base_form(normalize_name(label))
        return self._synonyms.get(base_form, base_form)


@dataclass(frozen=True)
class ConceptMap:
    """A map whose concepts are keys of a `Vocabulary`.

    Attributes
    ----------
    terms
        Each label as it is written, by its normalized form.
    concepts
        The first label of each concept, by its key.
    phrases
        The linking phrases of each link.
    """

    name: str
    terms: dict[str, str]
    concepts: dict[str, str]
    links: LinkSet
    phrases: dict[Link, list[str]]

    @classmethod
    def from_graph(cls, name: str, graph: nx.Graph, vocabulary: Vocabulary) -> Self:
        """Return the map of `graph`, without self-loops and with parallel links merged."""
        terms: dict[str, str] = {}
        concepts: dict[str, str] = {}
        keys = {}
        for node, label in _iter_labels(graph):
            keys[node] = vocabulary.get_key(label)
            terms.setdefault(normalize_name(label), label)
            concepts.setdefault(keys[node], label)
        phrases: dict[Link, list[str]] = {}
        for u, v, phrase in graph.edges(data="label"):
            if keys[u] != keys[v]:
                link_phrases = phrases.setdefault((keys[u], keys[v]), [])
                if phrase and (phrase := normalize_label(phrase, True)) not in link_phrases:
                    link_phrases.append(phrase)
        links = LinkSet(frozenset(concepts), tuple(phrases))
        return cls(
            name, terms, concepts, links if graph.is_directed() else links.undirected, phrases
        )

    def to_undirected(self) -> Self:
        """Return the same map without directions."""
        return replace(self, links=self.links.undirected)

    def get_phrases(self, link: Link) -> list[str]:
        """Return the phrases of `link`, in both directions if the map is undirected."""
        reverse_phrases = [] if self.links.directed else self.phrases.get(link[::-1], [])
        return list(dict.fromkeys([*self.phrases.get(link, []), *reverse_phrases]))

    def get_proposition(self, link: Link) -> tuple[str, str, str]:
        """Return the source, phrase and target of `link`, in this map's spelling."""
        source, target = (self.concepts[str(key)] for key in link)
        return source, " / ".join(self.get_phrases(link)), target


def _iter_labels(graph: nx.Graph) -> Iterator[tuple[object, str]]:
    for node, label in graph.nodes(data="label"):
        yield node, normalize_label(node if label in (None, "") else label, True)
