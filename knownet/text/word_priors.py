"""Matching of a prior to the nodes of a model whose units are words or clauses."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import combinations

import networkx as nx
import numpy as np

from knownet.core.priors import PriorKnowledge
from knownet.graphs.arrays import to_floats, to_graph_arrays
from knownet.text.keys import KeyIndex
from knownet.text.proposition_content import get_notations, list_concepts


def match_words(prior: PriorKnowledge, nodes: Iterable[str], language: str) -> PriorKnowledge:
    """Return `prior` with each node renamed to the one of `nodes` that it denotes, if any."""
    if get_notations(prior.graph):
        prior = _project_to_concepts(prior)
    graph, index = prior.graph, KeyIndex(nodes, language)
    matches = [
        index.find_node(node) or index.find_node(label)
        for node, label in zip(graph.nodes, graph.labels, strict=True)
    ]
    keys = [match or node for match, node in zip(matches, graph.nodes, strict=True)]
    match_count = sum(match is not None for match in matches)
    note = f"{match_count:,} of the prior's {len(keys):,} nodes are in the text."
    return prior.rename_nodes(keys).with_note(note)


def _project_to_concepts(prior: PriorKnowledge) -> PriorKnowledge:
    """Return a network of propositions as links between the concepts that share a proposition.

    Each proposition adds its ``memory_strength`` (CI) or else its ``strength`` (CECI).
    """
    graph = prior.graph
    column = graph.node_data.get("memory_strength", graph.node_data.get("strength"))
    values = np.ones(len(graph.nodes)) if column is None else to_floats(column)
    strengths = dict(zip(map(str, graph.nodes), values.tolist(), strict=True))
    weights = Counter[tuple[str, str]]()
    for name, concepts in list_concepts(get_notations(graph)).items():
        if strengths[name] > 0:
            weights.update(dict.fromkeys(combinations(sorted(concepts), 2), strengths[name]))
    concept_graph = nx.Graph((u, v, {"weight": weight}) for (u, v), weight in weights.items())
    return replace(prior, graph=to_graph_arrays(concept_graph))
