"""Teaching orders, against exhaustive search, and the command that reports them."""

import json
from itertools import permutations

import networkx as nx
import pandas as pd
import pytest

import knownet as kn
from knownet.graphs.ordering import plan_order


def compute_span(graph, order):
    position = {node: index for index, node in enumerate(order)}
    return sum(abs(position[u] - position[v]) for u, v in nx.Graph(graph).edges)


def find_backward_links(graph, order):
    return {(u, v) for u, v in graph.edges if order.index(u) > order.index(v)}


@pytest.mark.parametrize("seed", range(12))
def test_span_equals_the_minimum_over_all_valid_orders(seed):
    undirected = nx.gnp_random_graph(7, 0.35, seed=seed)
    assert compute_span(undirected, kn.suggest_order(undirected)) == min(
        compute_span(undirected, order) for order in permutations(undirected)
    )
    graph = nx.DiGraph(sorted(link, key=lambda node: node * 3 % 7) for link in undirected.edges)
    order = kn.suggest_order(graph)
    assert not find_backward_links(graph, order)
    assert compute_span(graph, order) == min(
        compute_span(graph, order) for order in nx.all_topological_sorts(graph)
    )


@pytest.mark.parametrize("seed", range(8))
def test_every_backward_link_closes_a_reported_cycle(seed):
    graph = nx.gnp_random_graph(15, 0.2, seed=seed, directed=True)
    order, cycles = plan_order(graph)
    assert sorted(order) == sorted(graph)
    assert find_backward_links(graph, order) == {(cycle[-1], cycle[0]) for cycle in cycles} != set()
    assert all(nx.is_path(graph, [*cycle, cycle[0]]) for cycle in cycles)


def test_cycle_is_named_in_a_warning():
    with pytest.warns(kn.KnownetWarning, match="1 cycle.*(hen → egg → hen|egg → hen → egg)"):
        kn.suggest_order(nx.DiGraph([("hen", "egg"), ("egg", "hen"), ("egg", "egg")]))


def test_result_does_not_depend_on_the_order_of_links():
    links = [(f"c{u}", f"c{v}") for u, v in nx.gnp_random_graph(30, 0.1, seed=1).edges]
    assert kn.suggest_order(nx.DiGraph(links)) == kn.suggest_order(nx.DiGraph(links[::-1]))


def test_empty_and_oversized_graphs():
    assert kn.suggest_order(nx.DiGraph()) == []
    with pytest.raises(kn.LimitError, match="2,001 nodes"):
        kn.suggest_order(nx.path_graph(2001))


def test_real_prerequisites_need_far_less_span_than_a_topological_sort(data):
    lines = (data / "graphs/data_mining.preqs").read_text(encoding="utf-8").split()
    graph = nx.DiGraph(line.split(",")[::-1] for line in lines)
    order = kn.suggest_order(graph)
    assert not find_backward_links(graph, order)
    assert compute_span(graph, order) < 0.7 * compute_span(graph, nx.topological_sort(graph))


def test_command_compares_with_the_own_order(cli, file, open_page):
    graph = file("course.csv", "Source,Target\n<b>sum,count\nproduct,<b>sum\npower,product\n")
    own_order = file("own.txt", "Product\ncount\npower\n<b>sum\n")
    arguments = ["maps", "order", graph, "--reverse", "--own-order", own_order, "--json"]
    status, out, _ = cli(*arguments, "--out", "out")
    summary = json.loads(out)
    assert (status, summary["order"]) == (0, ["count", "<b>sum", "product", "power"])
    assert (summary["mean_span"], summary["own_mean_span"]) == (1, pytest.approx(7 / 3))
    assert (summary["late_prerequisites"], summary["own_late_prerequisites"]) == (0, 1)
    flux = pd.read_csv("out/flux.csv")
    assert flux["open_links"].tolist() == [1, 1, 1, 0]
    assert flux["own_open_links"].tolist() == [2, 3, 2, 0]
    assert "<b>sum" in open_page("out/report.html").inner_text(".data")

    own_order.write_text("count\nsums\n", encoding="utf-8")
    status, _, error = cli(*arguments)
    assert (status, "'sums'" in error) == (2, True)
