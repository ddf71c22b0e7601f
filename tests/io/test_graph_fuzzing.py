"""Damaged graph and proximity files give a result or a `KnownetError`, and nothing else."""

import random
import re
from contextlib import suppress

import networkx as nx
import pytest

import knownet as kn
from knownet.io.graphs.files import WRITABLE_SUFFIXES

LEGACY_HEADER = "data\nsimilarity\n3 terms\nnote\n1 min\n9 max\n"
TEXT_SAMPLES = {
    "m.csv": ";a;b;c\na;0;1,5;0\nb;1;0;2\nc;0;2;0\n",
    "s.txt": "# links\n1 2 0.5\n2 3 {'weight': 2}\n3 1 1\n",
    "h.csv": 'Title\nactor1,actor2,weight,rater\na,b,"1,234.5",x\nb,c,2,y\n',
    "p.paj": '*Network n\n*Vertices 3 1\n1 "a"\n*Matrix\n0 1\n*Edgeslist :1 "r"\n1 2 3\n',
    "l.prx": LEGACY_HEADER + "lower\n1\n2 3\n",
    "i.prx": LEGACY_HEADER + "list\n2 pairs\nasymmetric\n1 2 3\n2 3 4\n",
    "c.prx": LEGACY_HEADER + "coord\n2\ncosine standardized\n1 2\n0 0\n3 1\n",
}
EXPECTED_WEIGHTS = {
    "m.csv": [1, 1.5, 2, 2],
    "s.txt": [0.5, 1, 2],
    "h.csv": [2, 1234.5],
    "p.paj": [1, 1, 1],
    "g.cxl": [1, 1, 1],
    "g.txt": [1, 1, 1],
}
# The index of a term, and its distance from the first term.
EXPECTED_DISTANCES = {"l.prx": (1, 9), "i.prx": (1, 7), "c.prx": (2, 1 - 0.5**0.5)}
MUTATION_TOKENS = [
    *"\n\t ,;|\"'[]<>&#%*\\-0²٣é",
    *["", "nan", "inf", "1e999", "-1", "9" * 25, "9" * 5000, "????", "1,234", "&#xD800;", "&#0;"],
    *["weight", "label", "id", "Source", "node", "edge", "graph", "*Arcs", "color", "size", "x"],
]


def build_samples(directory):
    graph = nx.MultiDiGraph()
    for i, node in enumerate("abc"):
        graph.add_node(node, label=node.upper(), x=i, y=i * i, size=2.0, color="#ff0000", n=i)
    graph.add_edges_from(["ab", "ab", "bc"], weight=-1.5, label="has")
    for suffix in WRITABLE_SUFFIXES:
        kn.write_graph(graph, directory / f"g{suffix}")
    written = {
        f"g{suffix}": (directory / f"g{suffix}").read_bytes() for suffix in WRITABLE_SUFFIXES
    }
    return written | {name: text.encode() for name, text in TEXT_SAMPLES.items()}


def mutate(data, rng):
    parts = re.findall(rb"\w+|\W", data)
    for _ in range(rng.choice([1, 1, 2, 5])):
        index, token = rng.randrange(len(parts) + 1), rng.choice(MUTATION_TOKENS).encode()
        excerpt = parts[(start := rng.randrange(len(parts) + 1)) : start + rng.randrange(1, 12)]
        parts[index : index + rng.choice([0, 1, 1, 1, 6])] = rng.choice([[token], [token], excerpt])
    return b"".join(parts)


def read_with_all_readers(path):
    with suppress(kn.KnownetError):
        for graph in kn.read_graphs(path).values():
            kn.metrics.degree(graph)
    with suppress(kn.KnownetError):
        kn.read_raters(path, similarities=True)


def assert_control_is_read(path):
    """Check the undamaged file, so that a reader that rejects everything fails the test."""
    if path.suffix == ".prx":
        distance = kn.read_proximities(path).iloc[0].tolist()[EXPECTED_DISTANCES[path.name][0]]
        assert distance == pytest.approx(EXPECTED_DISTANCES[path.name][1])
        return
    graph = kn.read_graph(path)
    weights = sorted(weight for *_, weight in graph.edges(data="weight", default=1))
    assert (len(graph), weights) == (3, EXPECTED_WEIGHTS.get(path.name, [-1.5] * 3))


@pytest.mark.filterwarnings("ignore::knownet.errors.KnownetWarning")
@pytest.mark.parametrize("name", [*(f"g{suffix}" for suffix in WRITABLE_SUFFIXES), *TEXT_SAMPLES])
def test_damaged_files_raise_only_knownet_errors(tmp_path, name):
    data, rng = build_samples(tmp_path)[name], random.Random(name)
    (tmp_path / name).write_bytes(data)
    assert_control_is_read(tmp_path / name)
    for _ in range(40):
        (tmp_path / name).write_bytes(mutate(data, rng))
        read_with_all_readers(tmp_path / name)


def test_long_numeric_label_does_not_backtrack(file):
    label = "9" * 60 + "x"  # a pattern that backtracks would never end on this
    assert list(kn.read_graph(file("g.csv", f"{label},b"))) == [label, "b"]


def test_extreme_position_is_clipped_in_cxl(file, tmp_path):
    graph = kn.read_graph(file("g.net", "*Vertices 2\n1 a 0 0\n2 b 1e25 0"))
    kn.write_graph(graph, tmp_path / "g.cxl")
    assert kn.read_graph(tmp_path / "g.cxl").nodes["b"]["x"] == 1e9


def test_integer_weight_beyond_float_range_is_rejected(file):
    text = f"graph [ node [ id 1 ] edge [ source 1 target 1 weight {'9' * 400} ] ]"
    with pytest.raises(kn.InputError, match="finite number"):
        kn.read_graph(file("g.gml", text))


def test_long_label_does_not_stall_separator_detection(file):
    label = "a9" * 49_000  # time once grew with the square of its length
    assert label in kn.read_graph(file("g.csv", f"source;target\n{label};b\nb;c;\nc,d"))


@pytest.mark.parametrize(
    "text", [LEGACY_HEADER + "coord\n1\ncosine standard\n1\n1e308\n3", "a,b,1e308\nb,c,-1e308"]
)
def test_overflowing_proximities_are_rejected(file, text):
    with pytest.raises(kn.InputError, match="1e100"):
        kn.read_proximities(file("p.txt", text), similarities=None if "data" in text else True)


@pytest.mark.parametrize("suffix", [".gexf", ".graphml", ".gml", ".xlsx"])
def test_node_weight_may_be_text(tmp_path, suffix):
    graph = nx.Graph([("a", "b", {"weight": "2"})])
    graph.nodes["a"]["weight"] = "heavy"
    kn.write_graph(graph, tmp_path / f"g{suffix}")
    read = kn.read_graph(tmp_path / f"g{suffix}")
    assert (read.nodes["a"]["weight"], read["a"]["b"]["weight"]) == ("heavy", 2)


def test_oversized_gml_entity_stays_text(file):
    label = f"&#{'9' * 5000};"
    assert list(kn.read_graph(file("g.gml", f'graph [ node [ id 1 label "{label}" ] ]'))) == [label]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.csv", ",".join(f"c{i}" for i in range(30_000)) + "\na,b", "Source"),
        ("g.txt", "a b" + " {x" * 30_000 + "\nc d", "Source"),
        ("g.net", "*Vertices 1\n" * 30_000 + "x", "not a vertex"),
    ],
    ids=["wide header", "open braces", "many networks"],
)
def test_repetitive_file_is_refused_in_linear_time(file, name, text, message):
    with pytest.raises(kn.InputError, match=message):  # each would take minutes in quadratic time
        kn.read_graph(file(name, text))
