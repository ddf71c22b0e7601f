"""The degree exponent, communities, and the comparison with random graphs."""

import math
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize_scalar
from scipy.special import zeta
from scipy.stats import ttest_ind

from knownet.graphs import metrics, rewiring
from knownet.graphs.arrays import to_graph_arrays
from knownet.graphs.rewiring import rewire_links, to_simple_graph

_graphs = st.lists(st.tuples(st.integers(0, 11), st.integers(0, 11))).map(nx.MultiDiGraph)


def fit_by_exhaustive_search(degrees):
    fits = []
    for k_min in np.unique(degrees)[:-1]:
        if len(tail := degrees[degrees >= k_min]) >= 10:
            exponent = minimize_scalar(
                lambda g, k=k_min, tail=tail: g * np.log(tail).mean() + np.log(zeta(g, k)),
                bounds=(1.001, 40),
            ).x
            ks = max(
                abs((tail >= k).mean() - zeta(exponent, k) / zeta(exponent, k_min))
                for k in range(k_min, tail.max() + 2)
            )
            fits.append((ks, k_min, exponent))
    return min(fits)


@pytest.mark.parametrize("seed", range(3))
def test_exponent_matches_exhaustive_search(seed):
    graph = nx.barabasi_albert_graph(400, 2, seed=seed)
    fit = metrics.degree_exponent(graph)
    expected = fit_by_exhaustive_search(np.array([k for _, k in graph.degree]))
    assert (fit["ks"], fit["k_min"], fit["exponent"]) == pytest.approx(expected, rel=1e-3)


def test_exponent_matches_exhaustive_search_with_many_cutoffs():
    degrees = np.random.default_rng(0).lognormal(3, 0.7, 3000).astype(int) + 1
    fit, expected = metrics.degree_exponent(degrees), fit_by_exhaustive_search(degrees)
    assert (fit["ks"], fit["k_min"], fit["exponent"]) == pytest.approx(expected, rel=1e-3)


def test_power_law_is_recovered_and_uniform_is_rejected():
    rng = np.random.default_rng(0)
    fits = [metrics.degree_exponent(rng.zipf(2.5, 3000), samples=40, rng=1) for _ in range(8)]
    assert np.mean([fit["exponent"] for fit in fits]) == pytest.approx(2.5, abs=0.05)
    assert sum(fit["p_value"] >= 0.1 for fit in fits) >= 6
    assert metrics.degree_exponent(rng.integers(1, 60, 3000), samples=40, rng=1)["p_value"] < 0.1


@pytest.mark.parametrize(
    "graph", [nx.Graph(), nx.empty_graph(3), nx.cycle_graph(30), nx.path_graph(4)]
)
def test_degenerate_graphs_have_nan_exponent(graph):
    assert math.isnan(metrics.degree_exponent(graph, samples=5)["exponent"])
    assert set(metrics.against_random(graph, 2)) == {"clustering", "path_length", "modularity"}


@given(_graphs)
def test_communities_are_connected_and_modularity_matches_networkx(graph):
    simple, groups = (
        to_simple_graph(to_graph_arrays(graph)).to_networkx(),
        metrics.communities(graph),
    )
    assert nx.community.is_partition(simple, groups)
    assert all(nx.is_connected(simple.subgraph(group)) for group in groups)
    assert sorted(groups, key=len, reverse=True) == groups
    if simple.edges:
        assert metrics.modularity(graph) == pytest.approx(nx.community.modularity(simple, groups))


def test_modularity_is_at_least_that_of_networkx_louvain():
    planted = nx.planted_partition_graph(4, 25, 0.5, 0.02, seed=1)
    assert sorted(metrics.communities(planted), key=min) == planted.graph["partition"]
    for graph in (nx.les_miserables_graph(), nx.powerlaw_cluster_graph(500, 3, 0.3, seed=1)):
        expected = nx.community.modularity(graph, nx.community.louvain_communities(graph, seed=1))
        assert metrics.modularity(graph) > expected - 0.01


@given(_graphs)
def test_rewiring_preserves_degrees_and_simplicity(graph):
    simple = to_simple_graph(to_graph_arrays(graph))
    other = rewire_links(simple, np.random.default_rng(0)).to_networkx()
    assert dict(other.degree) == metrics.degree(simple)
    assert not nx.number_of_selfloops(other)


def test_rewiring_samples_uniformly():
    ring, rng = to_simple_graph(to_graph_arrays(nx.cycle_graph(5))), np.random.default_rng(0)
    samples = (rewire_links(ring, rng).edges() for _ in range(2400))
    counts = Counter(frozenset(frozenset(link[:2]) for link in links) for links in samples)
    assert len(counts) == 12  # the rings on five labelled nodes
    assert all(150 < count < 250 for count in counts.values())


def test_z_scores_are_high_for_small_world_and_low_for_random_graph():
    clustered = metrics.against_random(nx.watts_strogatz_graph(200, 6, 0.05, seed=1))
    assert all(values["z"] > 10 for values in clustered.values())
    control = metrics.against_random(nx.gnm_random_graph(200, 600, seed=1))
    assert all(abs(values["z"]) < 3 for values in control.values())


def swap_endpoints_with_set(endpoints, partners):
    nodes = endpoints.tolist()
    links = set(map(frozenset, endpoints.reshape(-1, 2).tolist()))
    for row in partners.tolist():
        for link, q in enumerate(row):
            p = 2 * link + 1
            a, b, c, d = nodes[p ^ 1], nodes[p], nodes[q ^ 1], nodes[q]
            added = {frozenset((a, d)), frozenset((c, b))}
            if a != d and c != b and not added & links:
                links -= {frozenset((a, b)), frozenset((c, d))}
                links |= added
                nodes[p], nodes[q] = d, b
    return nodes


@pytest.mark.parametrize("node_count", [30, 3000])
def test_swaps_match_set_implementation(node_count):
    graph = nx.barabasi_albert_graph(node_count, 6, seed=1)
    rng = np.random.default_rng(0)
    # The permutation puts some hubs outside the bit matrix, so that the row scan rejects swaps.
    endpoints = rng.permutation(node_count)[np.ravel(graph.edges)].astype(np.uint32)
    partners = rng.integers(len(endpoints), size=(3, len(endpoints) // 2), dtype=np.uint32)
    actual = rewiring._swap_endpoints(endpoints, node_count, partners)
    assert actual.tolist() == swap_endpoints_with_set(endpoints, partners)


@pytest.mark.parametrize(
    ("degrees", "expected"),
    [([6] * 50_000, 2), ([6] * 100, 10), ([900] * 1000, 10), ([49_999] + [1] * 49_999, 10)],
    ids=["sparse", "small", "dense", "star"],
)
def test_round_count_is_low_only_for_large_sparse_graphs(degrees, expected):
    assert rewiring._choose_round_count(np.array(degrees)) == expected


def test_chosen_round_count_mixes_as_well_as_the_maximum(monkeypatch):
    simple = to_simple_graph(to_graph_arrays(nx.powerlaw_cluster_graph(12_000, 3, 0.8, seed=1)))
    log_degree = np.log(list(metrics.degree(simple).values()))

    def sample_statistics():
        graphs = (rewire_links(simple, np.random.default_rng(seed)) for seed in range(12))
        return [
            (metrics.average_clustering(g), log_degree[g.source] @ log_degree[g.target])
            for g in graphs
        ]

    chosen = sample_statistics()
    assert rewiring._choose_round_count(np.sort(list(metrics.degree(simple).values()))[::-1]) < 10
    monkeypatch.setattr(rewiring, "_choose_round_count", lambda _: 30)
    expected = sample_statistics()
    assert ttest_ind(chosen, expected).pvalue.min() > 0.01
    monkeypatch.setattr(rewiring, "_choose_round_count", lambda _: 1)
    monkeypatch.setattr(rewiring, "_MAX_ROUNDS", 1)  # the control: one round, without flips
    assert ttest_ind(sample_statistics(), expected).pvalue.min() < 0.001
