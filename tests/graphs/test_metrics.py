import math

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components, shortest_path

import knownet as kn
from knownet.graphs import distance_sums, flux
from knownet.graphs.arrays import GraphArrays
from knownet.graphs.layout import compute_layout
from knownet.graphs.pruning import find_row_maxima, prune_links
from knownet.graphs.traversal import Adjacency, label_components

metrics = kn.metrics


@st.composite
def draw_graphs(draw, kinds=(nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph)):
    graph = draw(st.sampled_from(kinds))()
    n = draw(st.integers(1, 12))
    for node, order in enumerate(draw(st.permutations(range(n)))):
        graph.add_node(node, order=order)
    node = st.integers(0, n - 1)
    graph.add_weighted_edges_from(draw(st.lists(st.tuples(node, node, st.floats(0.1, 9)))))
    return graph


def to_simple_graph(graph):
    simple = nx.Graph(graph)
    simple.remove_edges_from(list(nx.selfloop_edges(simple)))
    return simple


@given(draw_graphs())
def test_degree_and_strength_equal_networkx(graph):
    assert metrics.degree(graph) == dict(graph.degree)
    assert metrics.strength(graph) == pytest.approx(dict(graph.degree(weight="weight")))
    histogram = nx.degree_histogram(graph)
    assert metrics.degree_distribution(graph) == {k: n for k, n in enumerate(histogram) if n}
    if graph.is_directed():
        assert metrics.in_degree(graph) == dict(graph.in_degree)
        assert metrics.out_degree(graph) == dict(graph.out_degree)


@given(draw_graphs())
def test_clustering_components_and_paths_equal_networkx(graph):
    simple = to_simple_graph(graph)
    assert metrics.clustering(graph) == pytest.approx(nx.clustering(simple))
    assert metrics.average_clustering(graph) == pytest.approx(nx.average_clustering(simple))
    parts = list(nx.connected_components(simple))
    assert sorted(map(sorted, metrics.components(graph))) == sorted(map(sorted, parts))
    largest = [simple.subgraph(part) for part in parts if len(part) == max(map(len, parts))]
    expected = np.mean([nx.average_shortest_path_length(part) for part in largest])
    assert metrics.average_path_length(graph) == pytest.approx(expected)


@given(draw_graphs())
def test_component_labels_equal_scipy(graph):
    matrix = nx.to_numpy_array(graph)
    expected = connected_components(matrix, directed=False)[1].tolist()
    assert label_components(matrix).tolist() == expected
    assert label_components(GraphArrays.from_networkx(graph)).tolist() == expected


@given(draw_graphs(kinds=[nx.Graph]))
def test_weighted_clustering_equals_networkx(graph):
    expected = nx.clustering(graph, weight="weight")
    assert metrics.clustering(graph, weighted=True) == pytest.approx(expected)


@pytest.mark.parametrize("graph", [nx.path_graph(150), nx.barabasi_albert_graph(300, 2, seed=1)])
def test_path_length_over_several_batches_of_sources(graph):
    assert metrics.average_path_length(graph) == pytest.approx(
        nx.average_shortest_path_length(graph)
    )


@given(draw_graphs())
def test_flux_equals_counting_links(graph):
    order = dict(graph.nodes(data="order"))
    spans = [sorted((order[u], order[v])) for u, v in graph.edges() if u != v]
    summary = metrics.summary(graph)
    if not spans:
        assert math.isnan(summary["flux_into"])
        return
    degree = 2 * len(spans) / len(graph)
    into = {n: sum(a < i <= b for a, b in spans) / degree for n, i in order.items()}
    around = {n: sum(a < i < b for a, b in spans) / degree for n, i in order.items()}
    assert metrics.flux_into(graph) == pytest.approx(into)
    assert metrics.flux_around(graph) == pytest.approx(around)
    assert summary["flux_into"] - summary["flux_around"] == pytest.approx(0.5)
    assert summary["self_loops"] == nx.number_of_selfloops(graph)


@given(draw_graphs(), st.randoms())
def test_relabelling_and_reordering_nodes_changes_no_metric(graph, rng):
    nodes = list(graph.nodes(data=True))
    rng.shuffle(nodes)
    other = type(graph)()
    other.add_nodes_from((f"n{node}", data) for node, data in nodes)
    other.add_edges_from((f"n{u}", f"n{v}", data) for u, v, data in graph.edges(data=True))
    assert metrics.summary(other) == pytest.approx(metrics.summary(graph), nan_ok=True)


def test_order_comes_from_attribute_then_labels_then_links():
    numbered = metrics.summary(nx.DiGraph([("10. heat", "2. work"), ("2. work", "3 force")]))
    assert (numbered["order"], numbered["backward_links"]) == ("labels", 1)
    dag = nx.DiGraph([("d", "e"), ("c", "d"), ("a", "c"), ("b", "a"), ("b", "e")])
    assert (metrics.summary(dag)["order"], metrics.summary(dag)["backward_links"]) == ("derived", 0)
    dag.add_edge("e", "a")
    assert metrics.summary(dag)["backward_links"] == 1


def test_disconnected_and_empty_graphs():
    summary = metrics.summary(nx.disjoint_union(nx.complete_graph(3), nx.complete_graph(3)))
    assert (summary["path_length"], summary["largest_component_share"]) == (1, 0.5)
    empty = metrics.summary(nx.Graph())
    assert (empty["nodes"], empty["components"]) == (0, 0)
    assert math.isnan(empty["clustering"])


def test_non_numeric_weight_error_names_link():
    with pytest.raises(kn.InputError, match="'a' - 'b' has weight 'heavy'"):
        metrics.summary(nx.Graph([("a", "b", {"weight": "heavy"})]))


@pytest.mark.parametrize("links", [1, 3, 30, 50])
def test_pruning_and_row_maxima_equal_sorting(links):
    matrix = np.triu(np.random.default_rng(0).integers(0, 6, (40, 40)), 1).astype(float)
    matrix += matrix.T
    expected = {
        frozenset((i, j))
        for i in range(40)
        for j in sorted(range(40), key=lambda j, i=i: -matrix[i, j])[:links]
        if matrix[i, j]
    }
    pruned = prune_links(GraphArrays.from_networkx(nx.from_numpy_array(matrix)), links)
    assert set(map(frozenset, zip(pruned.source, pruned.target, strict=True))) == expected
    rows, columns = find_row_maxima(matrix.astype(np.float32), links, 0)
    assert set(map(frozenset, zip(rows, columns, strict=True))) == expected


def test_layout_keeps_neighbours_near_and_nodes_apart():
    graph = GraphArrays.from_networkx(nx.connected_caveman_graph(12, 6))
    positions = compute_layout(graph)
    distance = np.linalg.norm(positions[:, None] - positions, axis=2)
    assert distance[graph.source, graph.target].mean() < distance.mean() / 3
    assert distance[np.triu_indices(len(positions), 1)].min() > 0.5
    assert np.array_equal(positions, compute_layout(graph))


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("seed", range(10))
def test_derived_order_is_invariant_to_labels_and_input_order(directed, seed):
    graph = nx.gnm_random_graph(30, 50, seed=seed, directed=directed)
    rng, summaries = np.random.default_rng(seed), []
    for _ in range(3):
        names = [f"n{i}" for i in rng.permutation(30)]
        other = type(graph)()
        other.add_nodes_from(rng.permutation(names).tolist())
        other.add_edges_from((names[u], names[v]) for u, v in rng.permutation(graph.edges))
        summaries.append(metrics.summary(other))
    assert summaries[0]["order"] == "derived"
    assert summaries[1:] == [pytest.approx(summaries[0])] * 2


def test_sampled_path_length_is_within_one_percent():
    graph = nx.barabasi_albert_graph(2000, 2, seed=1)
    exact = metrics.average_path_length(graph)
    assert 0 < abs(metrics.summary(graph, sources=200)["path_length"] - exact) < 0.01 * exact


@pytest.mark.parametrize(
    "graph",
    [
        nx.barabasi_albert_graph(1100, 2, seed=1),
        nx.connected_watts_strogatz_graph(700, 4, 0.02, seed=1),
        nx.gnm_random_graph(900, 800, seed=1),
        nx.path_graph(600),
        nx.complete_graph(3),
    ],
)
@pytest.mark.parametrize("kernel", ["_sum_distances_narrow", "_sum_distances_wide"])
def test_distance_sums_equal_scipy(graph, kernel):
    start, neighbours, _ = Adjacency.from_graph(GraphArrays.from_networkx(graph))
    order = np.random.default_rng(0).permutation(len(graph))
    distances = shortest_path(nx.to_scipy_sparse_array(graph), unweighted=True, indices=order)
    for source_count in (1, 65, len(graph)):
        arguments = start, neighbours.astype(np.uint32), order[:source_count]
        expected = np.nan_to_num(distances[:source_count], posinf=0).sum()
        assert getattr(distance_sums, kernel)(*arguments) == expected


def test_path_length_of_large_star_is_exact():
    assert metrics.average_path_length(nx.star_graph(17_000)) == pytest.approx(2 - 2 / 17_001)


def test_compiled_node_order_equals_interpreted(monkeypatch):
    graph = GraphArrays.from_networkx(nx.gnm_random_graph(300, 900, seed=1, directed=True))
    expected = flux.derive_order(graph).tolist()
    monkeypatch.setattr(flux, "_COMPILED_NODE_COUNTS", range(1000))
    assert flux.derive_order(graph).tolist() == expected


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9))), st.booleans(), st.booleans())
def test_conversion_keeps_the_links_and_order_of_networkx(pairs, is_directed, is_view):
    graph = nx.DiGraph() if is_directed else nx.Graph()
    graph.add_weighted_edges_from((u, v, index + 1.0) for index, (u, v) in enumerate(pairs))
    graph = graph.subgraph([9, 2, 5]) if is_view else graph
    assert list(GraphArrays.from_networkx(graph).edges()) == list(graph.edges(data=True))
