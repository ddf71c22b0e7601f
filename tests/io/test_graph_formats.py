"""Format detection, and rules that hold across all graph formats."""

import networkx as nx
import pytest

import knownet as kn
from knownet.errors import KnownetWarning
from knownet.io.graphs.files import WRITABLE_SUFFIXES

PRUNING_NOTE = (
    "Graphs, pictures and graph metrics use each node's 3 strongest links. "
    "The model and a node's strength use all links."
)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('<mxfile host="app" agent="B/1.0 (E, like O)"><diagram>A</diagram></mxfile>', "draw.io"),
        ('<?xml version="1.0"?>\n<mxGraphModel dx="1"><root/></mxGraphModel>', "draw.io"),
        ('<map version="1.0.1">\n<node TEXT="a, b"/>\n</map>', "XML"),
        ("<opml>\n<body>a, b</body>\n</opml>", "XML"),
        ("dl n=3\nformat=edgelist1\ndata:\n1 2\n2 3", "UCINET"),
        ("DL\nN=2\nFORMAT = FULLMATRIX\nDATA:\n0 1\n1 0", "UCINET"),
        ("dl nr = 2, nc = 2\ndata:\n0 1\n1 0", "UCINET"),
        ("*node data\nID\n1\n*tie data\nfrom to\n1 2", "VNA"),
        ("nodedef>name,label\na,b\nedgedef>node1,node2\na,a", "GDF"),
        ("digraph G {\na -> b;\nb -> c;\n}", "Graphviz"),
        ("graph TD\nA-->B", "Mermaid"),
        ("1 a\n2 b\n#\n1 2", "Trivial Graph"),
        ("# a\nb 2\nc 1\n# b\nc 3\n", "LGL"),
        ('{"nodes": [1, 2],\n"links": [3, 4]}', "JSON"),
    ],
)
def test_unsupported_format_is_named_regardless_of_suffix(file, text, message):
    with pytest.raises(kn.InputError, match=message):
        kn.read_graph(file("g.txt", text))


@pytest.mark.parametrize("label", ["dl", "graph", "<s>", "{a}"])
def test_label_resembling_a_signature_is_a_node(file, label):
    assert list(kn.read_graph(file("g.csv", f"{label},b\nb,c"))) == [label, "b", "c"]


@pytest.mark.parametrize(("creator", "is_downward"), [("yFiles", True), ("Gephi", False)])
def test_gml_y_axis_follows_creator(file, creator, is_downward):
    nodes = (
        'node [ id 0 label "a" graphics [ x 0 y 0 ] ] node [ id 1 label "b" graphics [ x 0 y 9 ] ]'
    )
    graph = kn.read_graph(file("g.gml", f'Creator "{creator}"\ngraph [ {nodes} ]'))
    assert (graph.nodes["a"]["y"] > graph.nodes["b"]["y"]) == is_downward


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("g.csv", "Source,Target,Weight\na,b,1\na,c,0"),
        ("g.csv", "a,b,1\na,c,0.0\na,b,0"),
        ("g.net", "*Vertices 3\n1 a\n2 b\n3 c\n*Arcs\n1 2 1\n1 3 0"),
        ("g.gexf", '<gexf><edge source="a" target="b"/>'
         '<edge source="a" target="c" weight="0"/></gexf>'),
        ("g.gml", 'graph [ node [ id "a" ] node [ id "b" ] node [ id "c" ] '
         'edge [ source "a" target "b" value 1 ] edge [ source "a" target "c" value 0 ] ]'),
    ],
)  # fmt: skip
def test_zero_weight_is_not_read_as_link(file, name, text):
    graph = kn.read_graph(file(name, text))
    assert (list(graph), list(graph.edges)) == ([*"abc"], [("a", "b")])


@pytest.mark.parametrize("suffix", WRITABLE_SUFFIXES)
def test_zero_weight_is_not_written_as_link(tmp_path, suffix):
    graph = nx.DiGraph([("a", "b", {"weight": 1}), ("a", "c", {"weight": 0})])
    kn.write_graph(graph, tmp_path / f"g{suffix}")
    actual = kn.read_graph(tmp_path / f"g{suffix}")
    assert (list(actual), list(actual.edges)) == ([*"abc"], [("a", "b")])
    assert "weight 0" not in actual.graph.get("notes", "")


@pytest.mark.parametrize(("suffix", "read"), [(".gml", nx.read_gml), (".graphml", nx.read_graphml)])
@pytest.mark.parametrize(
    ("values", "expected"), [((1, 2.5), float), ((1, "x"), str), ((True, 2), int)]
)
def test_attribute_column_has_one_type(tmp_path, suffix, read, values, expected):
    graph = nx.path_graph("ab")
    nx.set_node_attributes(graph, dict(zip("ab", values, strict=True)), "score")
    kn.write_graph(graph, tmp_path / f"g{suffix}")
    assert {type(value) for _, value in read(tmp_path / f"g{suffix}").nodes("score")} == {expected}


def test_graphml_parallel_links_have_unique_ids(tmp_path):
    kn.write_graph(nx.MultiGraph(["ab", "ab", "bc"]), tmp_path / "g.graphml")
    assert len({key for *_, key in nx.read_graphml(tmp_path / "g.graphml").edges(keys=True)}) == 3


def test_pajek_adds_no_weights_or_positions(tmp_path):
    kn.write_graph(graph := nx.path_graph("abc"), tmp_path / "g.net")
    assert nx.utils.graphs_equal(kn.read_graph(tmp_path / "g.net"), graph)


@pytest.mark.parametrize("suffix", [".gexf", ".graphml", ".gml", ".net"])
def test_pruning_note_of_released_export_survives_conversion(file, tmp_path, suffix):
    metadata = (
        f"<creator>knownet</creator><description>Landscape, seed 1. {PRUNING_NOTE}</description>"
    )
    path = file("in.gexf", f'<gexf><meta>{metadata}</meta><edge source="a" target="b"/></gexf>')
    kn.write_graph(kn.read_graph(path), tmp_path / f"g{suffix}")
    assert kn.read_graph(tmp_path / f"g{suffix}").graph["links"] == PRUNING_NOTE


@pytest.mark.parametrize("links", [3, "all"])
def test_exported_run_restores_pruning_note(tmp_path, links):
    result = kn.Landscape(rng=1, links=links).run()
    kn.save(result, tmp_path / "run")
    graphs = [kn.read_graph(tmp_path / "run" / name) for name in ("graph.gexf", "edges.csv")]
    with pytest.warns(KnownetWarning, match="last values"):
        graphs.append(kn.read_graph(tmp_path / "run/timeline.gexf"))
    assert [graph.graph.get("links", "") for graph in graphs] == [result.graph.graph["links"]] * 3
    assert ("links" in graphs[0].graph) == (links != "all")


@pytest.mark.parametrize("graph_type", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
def test_graph_equals_one_built_with_add_edges_from(file, graph_type):
    expected = graph_type()
    pairs = ["ab", "bc", "cc", "ca", *["ab"] * expected.is_multigraph()]
    expected.add_weighted_edges_from((u, v, i) for i, (u, v) in enumerate(pairs, 1))
    text = "\n".join(f"{u},{v},{i}" for i, (u, v) in enumerate(pairs, 1))
    actual = kn.read_graph(file("g.csv", text), directed=expected.is_directed())
    assert type(actual) is graph_type
    assert nx.utils.graphs_equal(actual, expected)
    assert dict(actual.degree(weight="weight")) == dict(expected.degree(weight="weight"))
    actual.remove_node("a")
    assert set(actual.edges()) == {("b", "c"), ("c", "c")}
