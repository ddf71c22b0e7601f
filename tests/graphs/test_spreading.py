import json
import math

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import knownet as kn
from tests.gexf_reading import graph_at


def get_activation(table, step):
    rows = table[table["step"] == step]
    return dict(zip(rows["node"], rows["activation"], strict=True))


def compute_expected_step(graph, activation, retention, decay, suppress):
    updated = dict.fromkeys(graph, 0.0)
    for node in graph:
        links = list(graph.edges(node, data="weight", default=1))
        total = sum(weight for *_, weight in links)
        sent = (1 - retention[node]) * activation[node] if total else 0
        updated[node] += activation[node] - sent
        for _, other, weight in links:
            updated[other] += sent * weight / (total or 1)
    return {k: v * (1 - decay) if v * (1 - decay) >= suppress else 0 for k, v in updated.items()}


def test_activation_matches_spreadr(data):
    cases = json.loads((data / "golden/spreadr.json").read_text())["cases"]
    assert len(cases) == 6
    for case in cases:
        matrix, inject = np.array(case["matrix"]), {}
        for node, amount, step in case["inject"]:
            inject.setdefault(step, {})[node] = amount
        settings = {name: case[name] for name in ("retention", "decay", "suppress")}
        graph = nx.from_numpy_array(matrix, create_using=nx.DiGraph)
        for form in (graph, matrix, sparse.coo_array(matrix), pd.DataFrame(matrix).iloc[:, ::-1]):
            table = kn.spread(form, steps=3, inject=inject, **settings)
            np.testing.assert_allclose(
                table["activation"], np.ravel(case["activation"]), atol=1e-12
            )


@given(
    st.sampled_from([nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph]),
    st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5), st.integers(0, 9)), max_size=15),
    st.permutations(range(6)),
    st.lists(st.floats(0, 1), min_size=6, max_size=6),
    st.sampled_from([0, 0.2]),
    st.sampled_from([0, math.e]),
)
def test_activation_matches_reference_loop(kind, links, order, shares, decay, suppress):
    graph = nx.empty_graph(order, kind)
    graph.add_weighted_edges_from(links)
    retention, activation = dict(enumerate(shares)), dict.fromkeys(graph, 0) | {0: 100, 3: 7}
    table = kn.spread(graph, activation, 4, retention=retention, decay=decay, suppress=suppress)
    for step in range(5):
        assert get_activation(table, step) == pytest.approx(activation, abs=1e-9)
        activation = compute_expected_step(graph, activation, retention, decay, suppress)
    if not decay and not suppress:
        assert table.groupby("step")["activation"].sum().tolist() == pytest.approx([107] * 5)


def test_sinks_and_self_loops_conserve_activation():
    assert get_activation(kn.spread(nx.DiGraph(["ab"]), {"a": 8}, 3), 3) == {"a": 1, "b": 7}
    assert get_activation(kn.spread(nx.Graph(["aa", "ab"]), {"a": 100}, 1), 1) == {"a": 75, "b": 25}


def test_clamped_node_keeps_its_activation():
    table = kn.spread(nx.DiGraph(["ab"]), steps=3, clamp={"a": 8}, decay=0.5)
    assert table["activation"].tolist() == [8, 0, 8, 2, 8, 3, 8, 3.5]


def test_the_threshold_stops_the_run_but_waits_for_injections():
    pair = nx.Graph(["ab"])
    settings = {"decay": 0.5, "retention": 1, "threshold": 1}
    assert kn.spread(pair, {"a": 4096}, **settings)["step"].max() == 13
    assert kn.spread(pair, {"a": 4096}, 5, **settings)["step"].max() == 5
    assert kn.spread(pair, {"a": 1}, inject={6: {"b": 2}}, **settings)["step"].max() == 8
    with pytest.raises(kn.LimitError, match="give a decay"):
        kn.spread(pair, {"a": 10}, threshold=1)


def test_node_lookup_by_label_and_weight_attribute_selection():
    grid = nx.grid_2d_graph(1, 3)
    grid.nodes[0, 1]["label"] = "middle"
    grid.edges[(0, 0), (0, 1)].update(weight=9, count=3)
    for weight, left in [("weight", 9), ("count", 7.5), (None, 5)]:
        table = kn.spread(kn.SpreadingNetwork(grid, weight), {"middle": 10}, 1, retention=0)
        assert get_activation(table, 1) == {(0, 0): left, (0, 1): 0, (0, 2): 10 - left}
    grid.nodes[0, 2]["label"] = "middle"
    with pytest.raises(kn.InputError, match="several nodes"):
        kn.spread(grid, {"middle": 1})


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"graph": nx.Graph([("cat", "b", {"weight": -1})])}, "'cat' - 'b' has weight -1"),
        ({"graph": nx.Graph([("cat", "b", {"weight": math.nan})])}, "'cat' - 'b'"),
        ({"graph": nx.Graph()}, "no nodes"),
        ({"graph": "graph.csv"}, "expected a NetworkX graph"),
        ({"start": {"Cats": 1}}, "did you mean 'cat'"),
        ({"start": {"cat": -1}}, "start of 'cat'"),
        ({"start": "cat"}, "must look like"),
        ({"start": {}}, "nothing is active"),
        ({"retention": 1.5}, "retention"),
        ({"retention": [0.5]}, "1 values for 2 nodes"),
        ({"decay": math.nan}, "decay"),
        ({"steps": 2.5}, "whole number"),
        ({"steps": 10**9}, "at most"),
        ({"inject": {11: {"dog": 1}}}, "after the last step"),
        ({"clamp": {"cat": 1}}, "is clamped"),
    ],
)
def test_invalid_input_error_names_cause(settings, message):
    with pytest.raises(kn.InputError, match=message):
        kn.spread(**{"graph": nx.Graph([("cat", "dog")]), "start": {"cat": 1}} | settings)


@pytest.mark.parametrize(
    "content",
    ["a,b,1\na,c,9", "Source;Target;Weight\na;c;4,5\na;b;0,5", ",c,b,a\nc,0,0,9\nb,0,0,1\na,9,1,0"],
)
def test_cli_uses_weights_in_each_format(cli, file, tmp_path, content):
    options = "--start", "a=10", "--retention", 0, "--steps", 1
    status, out, _ = cli("spread", file("g.csv", content), *options, "--json")
    assert (status, json.loads(out)["total"]) == (0, 10)
    assert get_activation(pd.read_csv(tmp_path / "g-spread/activation.csv"), 1) == {
        "a": 0,
        "b": 1,
        "c": 9,
    }
    out = cli("spread", "g.csv", *options, "--unweighted", "--json")[1]
    assert [node["activation"] for node in json.loads(out)["most_active"]] == [5, 5]


def test_cli_options_match_api_and_timeline_is_valid(cli, file, tmp_path, gephi_accepts, open_page):
    graph = nx.path_graph(["NA", "=1+1", "</script><b>", "E=mc2"])
    kn.write_graph(graph, tmp_path / "g.gexf")
    status, _, err = cli(
        "spread", "g.gexf", "--start", "E=mc2", "--start", "=1+1=5@2", "--clamp", "NA=3",
        "--start-table", file("s.csv", "Node;Activation;Time\nE=mc2;0,5;2"), "--retention", 0.25,
        "--retention-table", file("r.csv", "node,retention\nE=mc2,0.9"), "--decay", 0.1,
        "--suppress", 0.5, "--steps", 4, "--out", "out",
    )  # fmt: skip
    assert (status, err) == (0, "")
    table = kn.spread(
        graph, {"E=mc2": 100}, 4, inject={2: {"=1+1": 5, "E=mc2": 0.5}}, clamp={"NA": 3},
        retention=[0.25, 0.25, 0.25, 0.9], decay=0.1, suppress=0.5,
    )  # fmt: skip
    for step in range(5):
        nodes, links = graph_at(tmp_path / "out/timeline.gexf", step)
        exported = {node: values["activation"] for node, values in nodes.items()}
        assert (exported, len(links)) == (pytest.approx(get_activation(table, step), rel=1e-4), 3)
    assert gephi_accepts(tmp_path / "out/timeline.gexf")
    assert "Step" in open_page(tmp_path / "out/report.html").inner_text("#position")


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("a,b,-1\nb,c,1", ["--start", "a"], "g.csv: the link 'a' - 'b' has weight -1"),
        ("a,b,1\nb,c,1", [], "--start cat=100"),
        ("a,b,1\nb,c,1", ["--start", "a=0,5"], "NODE=0.5@3"),
        ("a,b,1\nb,c,1", ["--start", "a=5", "--start", "a=-3"], "from 0, not a=-3"),
        ("a,b,1\nb,c,1", ["--start-table", "s.csv"], "s.csv, row 3: the graph has no node 'x'"),
    ],
)
def test_cli_errors_are_one_line(cli, file, tmp_path, content, options, message):
    file("s.csv", "node,activation\na,1\nx,2")
    status, _, err = cli("spread", file("g.csv", content), *options)
    assert (status, err.count("\n")) == (2, 1)
    assert message in err
    assert not (tmp_path / "g-spread").exists()


@pytest.mark.parametrize("content", ["a,30\nc,10", "Id,Label,Activation\na,x,30\nc,x,10"])
def test_start_table_accepts_headerless_and_gephi_formats(cli, file, content):
    graph, start = file("g.csv", "a,b,1\nb,c,1"), file("s.csv", content)
    out = cli("spread", graph, "--start-table", start, "--steps", 0, "--json")[1]
    assert [node["activation"] for node in json.loads(out)["most_active"]] == [30, 10]


def test_large_timeline_is_limited_to_most_active_nodes(tmp_path, monkeypatch, open_page):
    monkeypatch.setattr("knownet.report.spreading.MAX_NODES", 3)
    graph = nx.path_graph("abcdefg")
    table = kn.spread(graph, {"d": 100}, 4)
    out = kn.save_spreading(graph, table, tmp_path / "out")
    nodes, links = graph_at(out / "timeline.gexf", 1)
    assert {node: data["activation"] for node, data in nodes.items()} == {"c": 25, "d": 50, "e": 25}
    assert (len(links), len(kn.read_graph(out / "graph.gexf"))) == (2, 7)
    assert "3 of 7 nodes" in open_page(out / "report.html").inner_text("body")
