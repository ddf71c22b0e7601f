import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import knownet as kn


def get_curve(graph, strategy, **options):
    table = kn.metrics.compute_robustness(graph, **options)
    return table.loc[table["strategy"] == strategy, "largest_component"].tolist()


def get_largest_size(graph):
    return max(map(len, nx.connected_components(graph)), default=0)


def test_weak_link_curve_equals_networkx():
    graph, rng = nx.gnm_random_graph(30, 60, seed=1), np.random.default_rng(1)
    nx.set_edge_attributes(graph, {link: rng.normal() for link in graph.edges}, "weight")
    links = sorted(graph.edges, key=lambda link: abs(graph.edges[link]["weight"]))
    expected = [get_largest_size(nx.restricted_view(graph, [], links[:k])) for k in range(61)]
    assert get_curve(graph, "weak_links") == expected


def test_hubs_are_removed_in_order_of_degree():
    graph = nx.star_graph(6)
    graph.add_edges_from([(1, "a"), (1, "b"), (1, "c"), (1, 1)])
    assert get_curve(nx.MultiDiGraph(graph), "hubs") == [10, 4, *[1] * 8, 0]


def test_random_curve_equals_its_expectation():
    # Of a path's three nodes, only the middle one splits it.
    assert get_curve(nx.path_graph(3), "random", samples=2000) == pytest.approx(
        [3, 5 / 3, 1, 0], abs=0.04
    )


def test_empty_and_large_graphs():
    assert get_curve(nx.Graph(), "hubs") == get_curve(nx.Graph(), "weak_links") == [0]
    assert get_curve(nx.empty_graph(2), "weak_links") == [1]
    assert len(get_curve(nx.path_graph(3000), "random", samples=1)) == 1001


def test_command_writes_the_curves(cli, tmp_path):
    kn.write_graph(nx.barabasi_albert_graph(80, 2, seed=1), tmp_path / "graph.gexf")
    arguments = ["metrics", "graph.gexf", "--robustness", "--random", 0, "--seed", 1]
    summary = json.loads(cli(*arguments, "--json", "--out", "out")[1])["robustness"]
    assert summary["hubs"]["area"] < 0.6 * summary["random"]["area"]
    assert set(pd.read_csv("out/robustness.csv")["strategy"]) == set(summary)
    assert (tmp_path / "out/robustness.png").is_file()
    assert "Hubs first" in cli(*arguments)[1]
