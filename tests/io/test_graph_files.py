"""Graph files of every format: real ones, other programs' dialects, and knownet's own."""

import csv
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import knownet as kn
from knownet.errors import KnownetWarning
from knownet.graphs.arrays import GraphArrays
from knownet.io.graphs.files import WRITABLE_SUFFIXES

SPECIAL_LABELS = [
    "NA", "null", "None", "nan", "007", "=1+1", "</script><b>", "$x^$", 'say "hi"', "a, b; c|d",
    "Gram +", "Gram -", "café 水", "R&amp;D", "C:\\new\\", "% yield", "#N/A", "# of", "*star", "-1",
    "_x000D_", "_x005F_x0041_",
]  # fmt: skip


def count_links(graph, *names):
    pair = tuple if graph.is_directed() else frozenset
    return Counter((pair((u, v)), *map(d.get, names)) for u, v, d in graph.edges(data=True))


@pytest.mark.filterwarnings("ignore:.*(changes over time|links are undirected)")
def test_real_files_have_expected_counts(data):
    with (data / "expected_counts.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) > 40
    for row in rows:
        # A bare list of pairs cannot say that it is undirected.
        is_headerless = row["directed"] == "no" and "no header" in row["quirks"]
        graph = kn.read_graph(data / row["file"], directed=False if is_headerless else None)
        assert len(graph) == int(row["nodes_after_label_merge"] or row["nodes"]), row
        assert graph.number_of_edges() == int(row["edges"]), row
        assert graph.is_directed() == (row["directed"] != "no"), row
        if pairs := row["distinct_pairs_after_label_merge"]:
            assert len(set(graph.edges())) == int(pairs), row


def test_gephi_samples_keep_labels_weights_and_appearance(data):
    graph = kn.read_graph(data / "graphs/les_miserables.gexf")
    assert graph["Valjean"]["Cosette"]["weight"] == 31
    assert graph["Myriel"]["Napoleon"]["weight"] == 1
    assert graph.nodes["Myriel"].keys() == {"Modularity Class", "x", "y", "size", "color"}
    with pytest.warns(KnownetWarning, match="last values"):
        dynamic = kn.read_graph(data / "graphs/dynamic_edge_weight.gexf")
    assert dynamic["Hello"]["Word"]["weight"] == 2


@pytest.mark.parametrize("suffix", WRITABLE_SUFFIXES)
def test_special_labels_parallel_links_and_isolates_round_trip(tmp_path, suffix):
    graph = nx.MultiDiGraph()
    nx.add_path(graph, SPECIAL_LABELS, label='=is "near"', weight=-1e-7)
    graph.add_edges_from(
        [("a", "b", {"label": x, "weight": 0.1 + 0.2}) for x in ("causes", "stops")]
    )
    graph.add_edge("a", "a", weight=2)
    graph.add_node("alone")
    kn.write_graph(graph, tmp_path / f"g{suffix}")
    read = kn.read_graph(tmp_path / f"g{suffix}")
    assert set(read) == set(graph)
    assert count_links(read, "label") == count_links(graph, "label")
    if suffix not in (".cxl", ".txt"):
        weights = [sorted(w for *_, w in g.edges(data="weight")) for g in (read, graph)]
        assert weights[0] == pytest.approx(weights[1], rel=1e-15)


@pytest.mark.parametrize("suffix", [".gexf", ".graphml", ".gml", ".xlsx"])
def test_keys_labels_and_attributes_round_trip(tmp_path, suffix):
    graph = nx.Graph()
    graph.add_node("1", label="same", order=2, share=0.5, kind="two\nlines", x=1.5, y=-2.0)
    graph.add_node("2", label="same", order=1, seen=True)
    graph.add_edge("1", "2", weight=-0.5, since=1999, type="causal")
    kn.write_graph(graph, tmp_path / f"g{suffix}")
    assert nx.utils.graphs_equal(kn.read_graph(tmp_path / f"g{suffix}"), graph)


_label = (
    st.text(st.sampled_from("ab1 ,;|\"'#%&<\\=.é"), min_size=1, max_size=4)
    .map(str.strip)
    .filter(bool)
)
_links = st.dictionaries(st.tuples(_label, _label), st.sampled_from([1, -2.5, 1e-9]), min_size=1)


@pytest.mark.parametrize(
    "name",
    [
        *(f"g{suffix}" for suffix in WRITABLE_SUFFIXES if suffix not in (".cxl", ".txt")),
        "m.csv",
        "m.xlsx",
    ],
)
@given(weights=_links, directed=st.booleans())
def test_arbitrary_graph_round_trips(tmp_path_factory, name, weights, directed):
    graph = nx.DiGraph() if directed else nx.Graph()
    graph.add_weighted_edges_from((*pair, weight) for pair, weight in weights.items())
    path, matrix = tmp_path_factory.getbasetemp() / name, name[0] == "m"
    kn.write_graph(graph, path, matrix=matrix)
    read = kn.read_graph(path, directed=directed if matrix else None)
    assert count_links(read, "weight") == count_links(graph, "weight")


@pytest.mark.parametrize("suffix", [suffix for suffix in WRITABLE_SUFFIXES if suffix != ".txt"])
@pytest.mark.parametrize("nodes", ["", "a", "abc"])
def test_graph_without_links_round_trips(tmp_path, suffix, nodes):
    kn.write_graph(nx.empty_graph(list(nodes)), tmp_path / f"g{suffix}")
    read = kn.read_graph(tmp_path / f"g{suffix}")
    assert (list(read), read.number_of_edges()) == (list(nodes), 0)


@pytest.mark.parametrize(
    ("suffix", "write", "read"),
    [
        (".gexf", nx.write_gexf, nx.read_gexf),
        (".graphml", nx.write_graphml, nx.read_graphml),
        (".gml", nx.write_gml, nx.read_gml),
        (".net", nx.write_pajek, nx.read_pajek),
        (".edgelist", nx.write_edgelist, None),
        (".ncol", nx.write_weighted_edgelist, None),
    ],
)
def test_files_are_interoperable_with_networkx(tmp_path, suffix, write, read):
    graph, path = nx.DiGraph(nx.les_miserables_graph()), tmp_path / f"g{suffix}"
    write(graph, path)
    assert count_links(kn.read_graph(path), "weight") == count_links(graph, "weight")
    if read:
        kn.write_graph(graph, path)
        assert count_links(read(path), "weight") == count_links(graph, "weight")


def test_result_directory_round_trips(tmp_path):
    result = kn.Landscape(rng=1).run()
    kn.save(result, tmp_path / "run")
    for name in ("graph.gexf", "edges.csv"):
        read = kn.read_graph(tmp_path / "run" / name)
        assert list(read) == list(result.graph)
        assert np.allclose(nx.to_numpy_array(read), nx.to_numpy_array(result.graph))
    with pytest.warns(KnownetWarning, match="last values"):
        timeline = kn.read_graph(tmp_path / "run/timeline.gexf")
    for u, v, weight in result.graph.edges(data="weight"):
        assert timeline[u][v]["weight"] == pytest.approx(weight, rel=1e-4)


def build_cxl(concepts, phrases="", connections=""):
    lines = "".join(f'<connection from-id="{c[0]}" to-id="{c[1]}"/>' for c in connections.split())
    return (
        '<cmap xmlns="http://cmap.ihmc.us/xml/cmap/"><res-meta><creator>Secret</creator></res-meta>'
        "<map>"
        + "".join(f'<concept id="{id_}" label="{label}"/>' for id_, label in concepts.items())
        + "".join(f'<linking-phrase id="{id_}" label="{id_}"/>' for id_ in phrases)
        + f"{lines}</map></cmap>"
    )


def test_cxl_fan_out_chained_and_dangling_phrases(file):
    concepts = {id_: id_ for id_ in "abcde"}
    fan_out = kn.read_graph(file("m.cxl", build_cxl(concepts, "P", "aP bP Pc Pd Pe Pe")))
    assert set(fan_out.edges(data="label")) == {(u, v, "P") for u in "ab" for v in "cde"}
    chained = kn.read_graph(file("m.cxl", build_cxl(concepts, "PQR", "aP PQ QP Qb cd eR")))
    assert list(chained.edges(data="label")) == [("a", "b", "P Q"), ("c", "d", None)]
    assert "'R'" in chained.graph["notes"]


def test_only_concept_maps_merge_labels(file, tmp_path):
    forms = {"a": "Électric&#xa;field", "b": "E\u0301LECTRIC  field ", "c": "US", "d": "us"}
    graph = kn.read_graph(file("m.xml", build_cxl(forms)))
    assert list(graph) == ["Électric field", "US"]
    kn.write_graph(graph, tmp_path / "m.gexf")
    assert "Secret" not in (tmp_path / "m.gexf").read_text()
    pairs = file("g.csv", "source,target\nUS,us\n e\u0301,é")
    assert list(kn.read_graph(pairs)) == ["US", "us", "é"]
    assert list(kn.read_graph(pairs, concept_map=True)) == ["US", "é"]


YED = """<?xml version="1.0" encoding="ISO-8859-1"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="http://www.yworks.com/xml/graphml">
<key for="node" id="d6" yfiles.type="nodegraphics"/>
<key for="edge" id="d9" yfiles.type="edgegraphics"/>
<graph edgedefault="directed">
<node id="n0"><data key="d6"><y:ShapeNode><y:Geometry x="0" y="10" width="30" height="20"/>
<y:NodeLabel>é<y:LabelModel/></y:NodeLabel></y:ShapeNode></data></node>
<node id="n1"><data key="d6"><y:GroupNode><y:NodeLabel>group</y:NodeLabel></y:GroupNode></data>
<graph edgedefault="directed"><node id="n1::n0">
<data key="d6"><y:NodeLabel>b</y:NodeLabel></data></node>
</graph></node>
<edge source="n0" target="n1::n0"><data key="d9"><y:EdgeLabel>has</y:EdgeLabel></data></edge>
</graph></graphml>"""
IGRAPH = """<graphml><key id="v_name" for="node" attr.name="name" attr.type="string"/>
<key id="w" for="edge" attr.name="weight" attr.type="double"><default>3</default></key>
<graph edgedefault="directed"><edge source="n0" target="n1"/>
<node id="n0"><data key="v_name">é</data></node><node id="n1"><data key="v_name">b</data></node>
</graph></graphml>"""


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("yed.graphml", YED, {"label": "has"}),
        ("igraph.graphml", IGRAPH, {"weight": 3}),
        ("g.gml", 'Creator "x"\ngraph [ directed 1 # c\nnode [ id 7 name "&eacute;" ] node [ id 8 '
         'LabelGraphics [ text "b" ] ] edge [ id 1 source 7 target 8 value 2 ] ]', {"weight": 2}),
        ("g.net", '% c\n*Network n\n*Vertices 2\n1 "é" 0.1 0.2 ic Red\n2 b\n*Arcs\n1 2 0.5 c Blue '
         'l "has part"\n*Edges\n', {"weight": 0.5, "label": "has part"}),
        ("g.txt", '*vertices 2\n1 é\n2 b\n*arcs :1 "likes"\n1 2 [1-5]', {"label": "likes"}),
        ("nx.net", '*vertices 2\n1 é\n2 b\n*arcs\n1 2 1.0 label "is a"',
         {"weight": 1, "label": "is a"}),
        ("g.gml", 'graph [ directed 1 node [ id 1 label "é" ] node [ id 2 label "b" ] '
         'edge [ source 1 target 2 label "a \\"b\\" c" ] ]', {"label": 'a "b" c'}),
        ("g.net", "*Vertices 2\n1 é\n2 b\n*Arcslist\n1 2\n2", {}),
        ("g.paj", "*Network n\n*Vertices 2\n1 é\n2 b\n*Matrix\n0 4\n0 0\n*Partition p\n*Vertices 2"
         "\n1\n1", {"weight": 4}),
        ("g.gexf", '<gexf xmlns="http://www.gexf.net/1.1draft"><graph><nodes>'
         '<node id="0.0" label="é"><nodes><node id="1.0" label="b"/></nodes></node></nodes>'
         '<edges><edge source="0.0" '
         'target="1.0" type="directed" weight="2"/></edges></graph></gexf>', {"weight": 2}),
    ],
)  # fmt: skip
def test_dialects_of_other_programs_are_parsed(file, name, text, expected):
    graph = kn.read_graph(file(name, text, "latin-1"))
    assert graph.is_directed()
    assert list(graph.edges(data=True)) == [("é", "b", expected)]


def test_duplicate_labels_with_distinct_ids_stay_distinct(file):
    graph = kn.read_graph(file("g.net", '*Vertices 4\n1 "a"\n2 "a"\n3 "a#2"\n*Edges\n1 2\n2 1'))
    assert list(graph.nodes(data="label")) == [
        ("a", None),
        ("a#3", "a"),
        ("a#2", None),
        ("4", None),
    ]
    assert graph.number_of_edges() == 2


@pytest.mark.parametrize("suffix", [".gexf", ".graphml", ".gml", ".net", ".csv"])
def test_mixed_direction_round_trips(file, tmp_path, suffix):
    path = file("in.net", "*Vertices 3\n*Arcs\n1 2\n*Edges\n2 3")
    with pytest.warns(KnownetWarning, match="1 of 2 links are undirected"):
        kn.write_graph(kn.read_graph(path), tmp_path / f"g{suffix}")
    directed = kn.read_graph(tmp_path / f"g{suffix}", directed=True)
    assert set(directed.edges) == {("1", "2"), ("2", "3"), ("3", "2")}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("root", ["cmap", "gexf", "graphml"])
def test_entities_are_refused(file, root, encoding):
    secret = file("secret.txt", "hidden")
    for entity in (f'SYSTEM "{secret.as_uri()}"', '"aaaa"'):
        text = f'<!DOCTYPE {root} [<!ENTITY e {entity}>]><{root}><node id="&e;">&e;</node></{root}>'
        with pytest.raises(kn.InputError, match="entities"):
            kn.read_graph(file("g.xml", text, encoding))


def test_external_dtd_is_not_loaded(file):
    dtd = file("a.dtd", '<!ATTLIST concept label CDATA "hidden">')
    text = f'<!DOCTYPE cmap SYSTEM "{dtd.as_uri()}"><cmap><concept id="a"/></cmap>'
    assert list(kn.read_graph(file("m.cxl", text))) == ["????"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("m.cmap", b"\xac\xed\0\5", "Export Cmap As"),
        ("m.cxl", "<cmap><map>", "not well-formed"),
        ("m.cxl", "<html></html>", "not CXL"),
        ("g.gexf", "<gexf><graph>\n<edge source='a'/></graph></gexf>", "line 2.*no target"),
        ("g.gexf", "<gexf><edge source='a' target='b' weight='NaN'/></gexf>", "'a' - 'b'"),
        ("g.gml", "graph [ node [ id 1 ]", "ends before"),
        ("g.gml", "graph [ node [ id 1 ] edge [ source 1 target 2 ] ]", "ends at '2'"),
        ("g.net", "*Vertices 2\n*Arcs\n1 3", "line 3: '3' is not a vertex"),
        ("g.net", "*Vertices 99999999999", "limit"),
        ("g.xlsx", "not a workbook", "cannot be opened"),
    ],
)  # fmt: skip
def test_invalid_file_error_names_cause(file, name, text, message):
    with pytest.raises(kn.InputError, match=message) as caught:
        kn.read_graph(file(name, text))
    assert name in str(caught.value)


@pytest.mark.parametrize("suffix", WRITABLE_SUFFIXES)
def test_failed_write_preserves_existing_file(file, suffix):
    path = file(f"g{suffix}", "old")
    with pytest.raises(kn.InputError, match="'a' - 'b'"):
        kn.write_graph(nx.Graph([("a", "b", {"weight": np.nan})]), path)
    assert path.read_text() == "old"


@pytest.mark.parametrize("suffix", [".cxl", ".txt"])
@given(triples=st.lists(st.tuples(_label, _label, _label), min_size=1, max_size=6))
def test_arbitrary_concept_map_round_trips(tmp_path_factory, suffix, triples):
    normalized = [tuple(" ".join(text.split()) for text in triple) for triple in triples]
    graph = nx.MultiDiGraph([(u, v, {"label": f"is {phrase}"}) for u, v, phrase in normalized])
    kn.write_graph(graph, path := tmp_path_factory.getbasetemp() / f"map{suffix}")
    assert count_links(kn.read_graph(path), "label") == count_links(graph, "label")


@pytest.mark.parametrize("suffix", [".gexf", ".csv"])
def test_graph_arrays_round_trip(tmp_path, suffix):
    graph = nx.Graph([("a", "b", {"weight": 0.5})])
    kn.write_graph(GraphArrays.from_networkx(graph), tmp_path / f"g{suffix}")
    assert count_links(kn.read_graph(tmp_path / f"g{suffix}"), "weight") == count_links(
        graph, "weight"
    )


def test_cxl_metadata_is_absent_from_outputs(cli, file, tmp_path):
    file("m.cxl", build_cxl({id_: id_ for id_ in "abcde"}, "P", "aP bP Pc cd de"))
    file("other.cxl", build_cxl({id_: id_ for id_ in "abc"}, "P", "aP Pc cb"))
    for command in (
        "convert m.cxl --to cxl",
        "metrics m.cxl --out measured",
        "spread m.cxl --start a",
        "maps compare m.cxl --reference other.cxl",
    ):
        status, *printed = cli(*command.split())
        assert status == 0 and "Secret" not in str(printed)
    written = [path for path in tmp_path.glob("*/**/*") if path.is_file()]
    assert len(written) > 10 and not any(b"Secret" in path.read_bytes() for path in written)


def test_graphml_weight_is_written_as_number(tmp_path):
    kn.write_graph(nx.Graph([("a", "b", {"weight": "2.5"})]), tmp_path / "g.graphml")
    assert nx.read_graphml(tmp_path / "g.graphml")["a"]["b"]["weight"] == 2.5


def test_explicit_encoding_applies_to_ascii_bytes(file):
    path = file("g.csv", "Source,Target\n日本,b\n", "iso-2022-jp")
    assert list(kn.read_graph(path, encoding="iso-2022-jp")) == ["日本", "b"]


@pytest.mark.parametrize("suffix", [".gexf", ".graphml", ".gml", ".xlsx"])
def test_large_integers_keep_their_digits(tmp_path, suffix):
    hashes = {"a": 2**63 + 1, "b": -1, "c": 2**53 + 1}
    graph = nx.path_graph(hashes)
    nx.set_node_attributes(graph, hashes, "hash")
    kn.write_graph(graph, tmp_path / f"g{suffix}")
    assert dict(kn.read_graph(tmp_path / f"g{suffix}").nodes(data="hash")) == hashes


def test_gml_attribute_names_are_consistent_across_nodes(tmp_path):
    graph = nx.Graph()
    graph.add_nodes_from([("a", {"in use": 1, "in_use": 2}), ("b", {"in_use": 3})])
    kn.write_graph(graph, tmp_path / "g.gml")
    expected = {"a": {"in_use": 1, "in_use_": 2}, "b": {"in_use_": 3}}
    assert dict(nx.read_gml(tmp_path / "g.gml").nodes(data=True)) == expected


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".gml", ".net"])
def test_boolean_weight_round_trips_as_number(tmp_path, suffix):
    graph = nx.DiGraph([("a", "b", {"weight": True}), ("b", "c", {"weight": 1e-7})])
    kn.write_graph(graph, tmp_path / f"g{suffix}")
    assert count_links(kn.read_graph(tmp_path / f"g{suffix}"), "weight") == count_links(
        graph, "weight"
    )


@pytest.mark.parametrize("label", ["1\tintro", "one\n\ttwo\n\tthree"])
def test_tabs_in_quoted_cells_do_not_separate(tmp_path, label):
    graph = nx.DiGraph([(label, "b"), (label, "c"), ("d", label)])
    kn.write_graph(graph, tmp_path / "g.csv")
    assert count_links(kn.read_graph(tmp_path / "g.csv")) == count_links(graph)


def test_blank_concept_keeps_its_propositions(tmp_path):
    kn.write_graph(nx.DiGraph([("a", " "), (" ", "b")]), tmp_path / "g.txt")
    assert list(kn.read_graph(tmp_path / "g.txt").edges) == [("a", "????"), ("????", "b")]


@pytest.mark.parametrize("suffix", [".cxl", ".net", ".txt", ".csv", ".gml"])
def test_integer_label_has_no_decimal_point(tmp_path, suffix):
    graph = nx.DiGraph([("a", "b", {"label": 1}), ("b", "c", {"label": 2.5})])
    kn.write_graph(graph, tmp_path / f"g{suffix}")
    assert kn.read_graph(tmp_path / f"g{suffix}")["a"]["b"]["label"] == "1"
