"""Essays in a class comparison, which are read as networks of key terms."""

from collections.abc import Iterable, Sequence

import networkx as nx

from knownet.errors import InputError
from knownet.io.documents.key_terms import KeyTerms, read_key_terms
from knownet.io.documents.reader import parse_document
from knownet.io.files import Source
from knownet.io.graphs.map_sets import MapFile
from knownet.studies.text_network import build_term_graph, find_mentions
from knownet.text.key_terms import TermMatcher
from knownet.utils.formatting import format_list


class EssayReader:
    """Converts prose to a map of `terms`, or rejects it if `terms` is None.

    Attributes
    ----------
    sources : list of Source
        The file of terms, if any.
    """

    def __init__(self, terms: KeyTerms | None, encoding: str | None) -> None:
        self.sources: list[Source] = []
        self._encoding = encoding
        self._matcher: TermMatcher | None = None
        self._reference_labels: dict[str, str] = {}
        if terms is not None:
            entries, self.sources = read_key_terms(terms, encoding)
            self._matcher = TermMatcher(entries)

    def read_essay(self, name: str, data: bytes) -> nx.Graph:
        """Return the network of the document `name`, whose content is `data`."""
        if self._matcher is None:
            raise InputError(
                f"{name} is prose, not a map; to score it as an essay, give its key terms with "
                "--terms FILE (terms= in Python)"
            )
        blocks, source = parse_document(data, Source(name, ""), self._encoding)
        graph = build_term_graph(find_mentions(blocks, self._matcher, name), self._matcher.terms)
        nx.set_node_attributes(graph, self._reference_labels, "label")
        graph.graph["notes"] = "\n".join(source.notes)
        return graph

    def set_reference_labels(self, references: Sequence[MapFile]) -> None:
        """Label each term in later essays as `references` do, which may use a synonym of it."""
        if self._matcher:
            for label in _list_labels(references):
                if term := self._matcher.find_term(label):
                    self._reference_labels.setdefault(term, label)

    def collect_notes(self, references: Sequence[MapFile]) -> list[str]:
        """Return notes on the file of terms, and on how the terms differ from `references`."""
        if not (matcher := self._matcher):
            return []
        notes = [note for source in self.sources for note in source.notes]
        if terms := [term for term in matcher.terms if term not in self._reference_labels]:
            notes.append(f"Key terms that occur in no reference: {format_list(terms, 10)}.")
        if labels := [label for label in _list_labels(references) if not matcher.find_term(label)]:
            notes.append(
                "Concepts of a reference that are not key terms, so that no essay can match them: "
                f"{format_list(labels, 10)}."
            )
        return notes


def _list_labels(files: Iterable[MapFile]) -> list[str]:
    graphs = [file.graph for file in files if file.graph is not None]
    labels = (str(label or node) for graph in graphs for node, label in graph.nodes(data="label"))
    return list(dict.fromkeys(labels))
