import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import knownet as kn
from tests.gexf_reading import graph_at


@pytest.fixture
def parse_with_gephi(tmp_path, gephi_accepts):
    def convert(graph):
        kn.write_graph(graph, tmp_path / "g.gexf")
        parsed = gephi_accepts(tmp_path / "g.gexf")
        nodes = {node["key"]: node["attributes"] for node in parsed["nodes"]}
        return nodes, [edge.get("attributes", {}) for edge in parsed["edges"]]

    return convert


def test_zero_and_negative_weights(parse_with_gephi):
    graph = nx.Graph()
    graph.add_weighted_edges_from([("a", "b", 0), ("b", "c", -0.5), ("c", "d", 2)])
    _, (negative, positive) = parse_with_gephi(graph)
    assert (negative["weight"], negative["signed_weight"]) == (0.5, -0.5)
    assert (positive["weight"], positive["signed_weight"]) == (2, 2)
    assert negative["color"] != positive.get("color")


@pytest.mark.parametrize("data", [{"weight": np.nan}, {"weight": np.inf}, {"weight": None}, {}])
def test_invalid_weight_error_names_link_and_preserves_file(file, data):
    path = file("g.gexf", "old")
    with pytest.raises(kn.InputError, match="'b' - 'c'"):
        kn.write_graph(nx.Graph([("a", "b", {"weight": 1}), ("b", "c", data)]), path)
    assert path.read_text() == "old"


def test_columns_are_typed_from_all_values_and_converted(parse_with_gephi):
    graph = nx.Graph()
    graph.add_node("a", score=0, flag=np.True_, pair=(1, 2), gap=None, count=np.int32(3))
    graph.add_node("b", score=0.75, flag=False, pair=[3], gap=1.5, count=2**40)
    nodes, _ = parse_with_gephi(graph)
    assert nodes["a"] == {"label": "a", "score": 0, "flag": True, "pair": "(1, 2)", "count": 3}
    assert (nodes["b"]["score"], nodes["b"]["count"], nodes["b"]["gap"]) == (0.75, 2**40, 1.5)


def test_labels_stay_text_and_reserved_names_stay_columns(parse_with_gephi):
    graph = nx.DiGraph()
    graph.add_node('</script><b> & "x"', id="own", start=3, end=4)
    graph.add_edge("bell\x07", "=1+1", type="causal")
    nodes, edges = parse_with_gephi(graph)
    assert list(nodes) == ['</script><b> & "x"', "bell\ufffd", "=1+1"]
    assert {"id": "own", "start": 3, "end": 4}.items() <= nodes['</script><b> & "x"'].items()
    assert edges == [{"type": "causal"}]


def test_parallel_links_and_nodes_with_equal_strings_stay_distinct(parse_with_gephi):
    graph = nx.MultiGraph()
    graph.add_edges_from([(1, "1", {"label": x}) for x in ("causes", "prevents", "causes")])
    graph.add_edges_from([("1#2", 1), ("1#2", 1)])
    nodes, edges = parse_with_gephi(graph)
    assert [node["label"] for node in nodes.values()] == ["1", "1", "1#2"]
    assert [edge.get("kind") for edge in edges] == ["causes", "prevents", "causes#2", None, "#2"]


@pytest.mark.parametrize("color", ["#ff0000", "red", (1.0, 0, 0), (255, 0, 0), np.array([1, 0, 0])])
def test_appearance_is_written_as_viz_elements(parse_with_gephi, color):
    graph = nx.Graph()
    graph.add_node("a", x=np.float32(1.5), y=-2, size=9, color=color)
    nodes, _ = parse_with_gephi(graph)
    assert nodes["a"] == {
        "label": "a",
        "x": 1.5,
        "y": -2,
        "z": 0,
        "size": 9,
        "color": "rgb(255,0,0)",
    }


def test_networkx_reads_a_graph_of_several_chunks_and_no_date_is_written(tmp_path):
    graph = nx.relabel_nodes(nx.gnm_random_graph(2500, 4500, seed=1), str)
    for i, (_, _, data) in enumerate(graph.edges(data=True)):
        data.update(weight=(i + 1) / 7, rank=i)
    kn.write_graph(graph, tmp_path / "g.gexf")
    parsed = nx.read_gexf(tmp_path / "g.gexf")
    assert all(data.items() <= parsed[u][v].items() for u, v, data in graph.edges(data=True))
    assert parsed.number_of_edges() == 4500
    assert "date" not in (tmp_path / "g.gexf").read_text()


_link = st.tuples(st.sampled_from("abc"), st.sampled_from("def"), st.sampled_from(["x", "y"]))
_frames = st.lists(st.dictionaries(_link, st.sampled_from([-0.5, 0.25, 1.0, 1e-7])), min_size=1)


def _build_graph(links, step):
    graph = nx.MultiGraph()
    graph.add_edges_from((u, v, {"weight": w, "kind": kind}) for (u, v, kind), w in links.items())
    nx.set_node_attributes(graph, step / 4, "activation")
    return graph


@given(_frames)
def test_timeline_holds_each_frame_until_the_next(tmp_path_factory, frames):
    path = tmp_path_factory.mktemp("timeline") / "t.gexf"
    steps = range(0, 3 * len(frames), 3)
    kn.write_timeline(map(_build_graph, frames, steps, strict=False), path, steps)
    for step, links in zip(steps, frames, strict=True):
        for time in (step, step + 0.5):
            nodes, edges = graph_at(path, time)
            assert edges == {frozenset(link): weight for link, weight in links.items()}
            assert set(nodes) == {node for link in links for node in link[:2]}
            assert all(v.get("activation", step / 4) == step / 4 for v in nodes.values())


def test_timeline_matches_golden_file_structure(tmp_path, gephi_accepts, data):
    frames = [{("a", "b", "x"): w} for w in (0.2, 0.5, 0.5, -0.9)]
    kn.write_timeline(
        map(_build_graph, frames, range(4), strict=False), tmp_path / "t.gexf", range(4)
    )
    assert len(gephi_accepts(tmp_path / "t.gexf")["edges"]) == 1
    actual, golden = (tmp_path / "t.gexf").read_text(), (data / "golden/timeline.gexf").read_text()
    for part in (
        '<attribute id="weight" title="Weight" type="double"/>',
        'timeformat="double" timerepresentation="interval"',
        '<attvalue for="weight" value="0.5" start="1" end="2.999"/>',
        '<spells><spell start="0" end="3.999"/></spells>',
    ):
        assert part in actual
        assert part in golden
