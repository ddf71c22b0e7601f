"""The chance level of shared links."""

from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pytest

from knownet.graphs.comparison import LinkSet, estimate_chance_score


def parse_links(text, kind=nx.DiGraph):
    graph = kind(text.split())
    return LinkSet(frozenset(graph), tuple(graph.edges), graph.is_directed())


def compute_dice(links, reference):
    return 2 * sum(link in reference for link in links) / (len(links) + len(reference.links))


@pytest.mark.parametrize("kind", [nx.DiGraph, nx.Graph])
@pytest.mark.parametrize("count", [1, 3])
def test_chance_score_matches_exhaustive_enumeration(kind, count):
    candidate = parse_links("ab bc cd", kind)
    references = [parse_links(text, kind) for text in ("ab bc dz", "ab ca da zy", "db")[:count]]
    pairs = (permutations if candidate.directed else combinations)("abcd", 2)
    best = [
        max(compute_dice(sampled_links, key) for key in references)
        for sampled_links in combinations(pairs, 3)
    ]
    error = 1e-12 if count == 1 else 4 * np.std(best) / np.sqrt(4000)
    assert estimate_chance_score(candidate, references) == pytest.approx(np.mean(best), abs=error)
    assert (
        count == 1
        or max(estimate_chance_score(candidate, [key]) for key in references)
        < np.mean(best) - error
    )


def test_complete_graph_scores_at_chance():
    complete, key = (
        LinkSet(frozenset("abcd"), tuple(permutations("abcd", 2))),
        parse_links("ab bc cd"),
    )
    assert compute_dice(complete.links, key) == pytest.approx(
        estimate_chance_score(complete, [key])
    )
