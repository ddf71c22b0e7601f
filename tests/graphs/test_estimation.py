import json
from collections import Counter
from itertools import combinations, pairwise

import networkx as nx
import numpy as np
import pytest

import knownet as kn
from analysis import plain_fluency
from knownet.graphs.estimation import tmfg, uinvite
from knownet.graphs.estimation.lists import encode_lists
from knownet.graphs.estimation.methods import ESTIMATORS

GRAPH = nx.connected_watts_strogatz_graph(30, 4, 0.2, seed=1)


def get_links(graph):
    return set(map(frozenset, graph.edges))


def simulate_ragged_lists(seed, list_count=25):
    lists = kn.simulate_fluency(GRAPH, list_count, 14, rng=seed)
    return [items[: 5 + index % 10] for index, items in enumerate(lists)]


@pytest.fixture(scope="module")
def golden(data):
    return json.loads((data / "golden/snafu.json").read_text())


@pytest.mark.parametrize("method", ["first_edge", "naive_random_walk", "conceptual", "pathfinder"])
def test_links_equal_snafu(golden, method):
    graph = kn.build_fluency_network(golden["lists"], method)
    assert get_links(graph) == set(map(frozenset, golden["edges"][method]))


def test_uinvite_reaches_the_likelihood_of_snafu(golden):
    lists = golden["lists"][: golden["uinvite"]["list_count"]]
    graph = kn.build_fluency_network(lists, "uinvite")
    assert plain_fluency.compute_log_likelihood(graph, lists) >= golden["uinvite"]["log_likelihood"]


@pytest.mark.parametrize("seed", range(3))
def test_estimators_equal_their_plain_versions(seed):
    lists = simulate_ragged_lists(seed)
    expected = {
        "first_edge": {frozenset(items[:2]) for items in lists},
        "naive_random_walk": {frozenset(pair) for items in lists for pair in pairwise(items)},
        "conceptual": plain_fluency.estimate_conceptual(lists),
        "pathfinder": plain_fluency.estimate_pathfinder(lists),
    }
    assert {m: get_links(kn.build_fluency_network(lists, m)) for m in expected} == expected


@pytest.mark.parametrize("node_count", [3, 4, 5, 30])
def test_tmfg_is_planar_with_3n_minus_6_links(node_count):
    lists = kn.simulate_fluency(nx.complete_graph(node_count), 40, 3, rng=1)
    graph = kn.build_fluency_network(lists, "tmfg")
    assert (nx.is_planar(graph), graph.number_of_edges()) == (True, 3 * len(graph) - 6)


def test_triangulation_equals_an_exhaustive_greedy_search():
    similarity = np.random.default_rng(1).random((25, 25))
    similarity += similarity.T
    expected, faces = nx.complete_graph(4), list(combinations(range(4), 3))
    while remaining := set(range(25)) - set(expected):
        _, face, node = max((similarity[v, f].sum(), f, v) for f in faces for v in remaining)
        expected.add_edges_from((corner, node) for corner in face)
        faces.remove(face)
        faces += [(*pair, node) for pair in combinations(face, 2)]
    links = tmfg._triangulate(similarity, np.arange(25))
    assert set(map(frozenset, links.tolist())) == get_links(expected)


def test_tmfg_similarity_is_the_cosine_over_lists():
    encoded, _ = encode_lists([["a", "b"], ["a", "c"], ["b", "a"]])
    cosines = tmfg._compute_cosines(encoded.items, encoded.start, encoded.count_lists_by_node())
    assert cosines[0] / tmfg._SCALE == pytest.approx([0, 2 / 6**0.5, 1 / 3**0.5])


@pytest.mark.parametrize("list_length", [5, 9])  # at 9, a list covers the graph
def test_toggle_gain_equals_the_change_in_the_plain_likelihood(list_length):
    lists = kn.simulate_fluency(nx.wheel_graph(9), 4, list_length, rng=2)
    encoded, nodes = encode_lists(lists)
    state = uinvite._build_state(encoded, ESTIMATORS["first_edge"](encoded))
    pairs = np.array(list(combinations(range(len(nodes)), 2)))
    uinvite._toggle_links(state, pairs, np.full(len(pairs), -0.7))  # exercises the cache
    graph = nx.from_numpy_array(state.adjacency, edge_attr=None, nodelist=nodes)
    before = plain_fluency.compute_log_likelihood(graph, lists)
    assert uinvite._compute_log_likelihood(state) == pytest.approx(before)
    for i, j in pairs:
        toggled = graph.copy()
        (toggled.remove_edge if state.adjacency[i, j] else toggled.add_edge)(nodes[i], nodes[j])
        expected = plain_fluency.compute_log_likelihood(toggled, lists) - before
        actual = uinvite._compute_toggle_gain(state, i, j, state.degree.sum())
        assert actual == pytest.approx(expected, abs=1e-9)


def test_uinvite_recovers_a_known_graph_but_not_from_shuffled_lists():
    lists, rng = kn.simulate_fluency(GRAPH, 40, 18, rng=1), np.random.default_rng(1)

    def measure_recovery(lists, method):
        graph = kn.build_fluency_network(lists, method)
        return kn.pathfinding.similarity(graph, GRAPH)["similarity"]

    assert measure_recovery(lists, "uinvite") > 0.9 > measure_recovery(lists, "naive_random_walk")
    shuffled = [rng.permutation(items).tolist() for items in lists[:15]]
    assert measure_recovery(shuffled, "uinvite") < 0.3


@pytest.mark.filterwarnings("ignore:The method")
@pytest.mark.parametrize("method", ESTIMATORS)
@pytest.mark.parametrize("lists", [[["a"]], [["a", "b"]], [["a", "b"], ["c"], [], ["d", "e"]]])
def test_degenerate_lists_keep_every_node(method, lists):
    graph = kn.build_fluency_network(lists, method)
    assert set(graph) == {item for items in lists for item in items}
    assert not nx.number_of_selfloops(graph)


def test_simulated_frequencies_equal_the_plain_likelihood():
    graph = nx.lollipop_graph(3, 2)
    counts = Counter(map(tuple, kn.simulate_fluency(graph, 20_000, 3, rng=1)))
    for items, count in counts.items():
        probability = np.exp(plain_fluency.compute_log_likelihood(graph, [items]))
        assert count / 20_000 == pytest.approx(probability, abs=0.01)


def test_simulation_follows_weights_and_direction():
    graph = nx.DiGraph()
    graph.add_weighted_edges_from([("a", "b", 9), ("a", "c", 1), ("a", "d", -5), ("a", "a", 50)])
    counts = Counter(map(tuple, kn.simulate_fluency(graph, 2000, 2, rng=1)))
    assert set(counts) == {("a", "b"), ("a", "c")}
    assert counts["a", "b"] / 2000 == pytest.approx(0.9, abs=0.03)


def test_simulation_stops_with_a_warning_when_a_component_is_exhausted():
    with pytest.warns(kn.KnownetWarning, match="3 of 3 lists are shorter"):
        lists = kn.simulate_fluency(nx.Graph(["ab", "cd"]), 3, 3, rng=1)
    assert list(map(len, lists)) == [2, 2, 2]


def test_simulation_accepts_a_learned_memory():
    memory = kn.Memory()
    memory.learn(kn.sample("almanac.jsonl"))
    lists = kn.simulate_fluency(memory, 5, 8, rng=1)
    assert lists == kn.simulate_fluency(memory.export(), 5, 8, rng=1)
    assert set(kn.build_fluency_network(lists, "uinvite")) <= set(memory.export())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: kn.simulate_fluency(nx.empty_graph(3), 1, 2), "no link"),
        (lambda: kn.simulate_fluency(GRAPH, 10**7, 2), "limit"),
        (lambda: kn.simulate_fluency(GRAPH, 0, 2), "list_count"),
        (lambda: kn.build_fluency_network([["a"]], "best"), "method must be one of"),
        (lambda: kn.build_fluency_network([range(1001)]), "1,001 items"),
        (lambda: kn.build_fluency_network([range(100)] * 301, "uinvite"), "30,100 responses"),
        (lambda: kn.build_fluency_network([[i] for i in range(10_001)], "tmfg"), "10,001 distinct"),
    ],
)
def test_invalid_or_oversized_input_is_refused(call, message):
    with pytest.raises(kn.InputError, match=message):
        call()
