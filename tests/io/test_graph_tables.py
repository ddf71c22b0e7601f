"""Edge lists, proposition text and matrices, as people and programs save them."""

import networkx as nx
import openpyxl
import pytest

import knownet as kn
from knownet.errors import KnownetWarning
from knownet.io.graphs.files import list_input_files


def create_workbook(path, **sheets):
    book = openpyxl.Workbook(write_only=True)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize(
    "text",
    [
        "from,to,weight\na,b,0.5\nb,c,2",
        " Source, Target, Weight\na, b, 0.5\nb, c, 2",
        "a,b,0.5\nb,c,2",
        "Source;Target;Weight\na;b;0,5\nb;c;2",
        "a;b;0,5\nb;c;2",
        "a\tb\t0,5\n\nb\tc\t2\n",
        "My links\n\nWeight,Target,Source\n0.5,b,a\n,,\n2,c,b",
        "# made by a script\na,b,0.5\nb,c,2",
        "0,1,2\na,b,0.5\nb,c,2",
        "Unnamed: 0,source,target,weight\n0,a,b,0.5\n1,b,c,2",
        '"","from","to","weight"\n"1","a","b",0.5\n"2","b","c",2',
        '"from" "to" "weight"\n"1" "a" "b" 0.5\n"2" "b" "c" 2',
        '"","V1","V2","V3"\n"1","a","b",0.5\n"2","b","c",2',
        ",0,1,2\n0,a,b,0.5\n1,b,c,2",
        "word 1,word 2,cosine\na,b,0.5\nb,c,2",
        "von,nach,Gewicht\na,b,0.5\nb,c,2",
        "# made by a script, today\na b 0.5\nb  c 2",
        "a b {'weight': 0.5, 'x': 1}\nb c {'weight': 2}",
        "Source,Target,Type,Id,Label,timeset,Weight\na,b,Directed,0,,,0.5\nb,c,Directed,1,,,2",
        ",a,b,c\na,0,0.5,0\nb,0,0,2\nc,0,0,0",
        "Title\nmap,a,b,c\nc,,,\nb,,,2\na,,0.5,",
        "a,b,c\n0,0.5,0\n0,0,2\n0,0,0",
        "Sum of w,Labels\nLabels,a,b,c,Grand Total\na,,.5,,.5\nb,,,2,2\nc\nGrand Total,,.5,2,2.5",
        "Pair,,Score\nterm1,term2,rating\na,b,0.5\nb,c,2",
        ",a,b,c\n0,0,0.5,0\n1,0,0,2\n2,0,0,0",
        "a,0,0.5,0\nb,0,0,2\nc,0,0,0",
        '"a" "b" "c"\n"a" NA 0.5 0\n"b" 0 NA 2\n"c" 0 0 NA',
        '"","V1","V2","V3"\n"a",0,0.5,0\n"b",0,0,2\n"c",0,0,0',
    ],
)
def test_equivalent_tables_give_the_same_graph(file, text):
    graph = kn.read_graph(file("g.csv", text))
    assert sorted(graph) == ["a", "b", "c"]
    assert sorted(graph.edges(data="weight")) == [("a", "b", 0.5), ("b", "c", 2)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("from,to,weight\na,b,0.5", [("a", "b")]),
        ("a,b", [("a", "b")]),
        (",from,to\n0,5,6\n1,6,7", [("5", "6"), ("6", "7")]),
        ("a,b\nb,c", [("a", "b"), ("b", "c")]),
        ("a,b\nb,a", [("a", "b"), ("b", "a")]),
        ("1,2\n2,3", [("1", "2"), ("2", "3")]),
        ("0,1\n1,2\n2,0", [("0", "1"), ("1", "2"), ("2", "0")]),
        ("1,2,1\n2,3,1\n3,1,1", [("1", "2"), ("2", "3"), ("3", "1")]),
        ("a,1\nb,2\n3,c", [("a", "1"), ("b", "2"), ("3", "c")]),
        ("a,b\n1,a", [("a", "b"), ("1", "a")]),
        ("# Nodes: 3, edges: 2\n# FromNodeId\tToNodeId\n1\t2\n1\t3", [("1", "2"), ("1", "3")]),
        ("NA,null\nNone,nan\n007,NA", [("NA", "null"), ("None", "nan"), ("007", "NA")]),
        ("Cause,Effect\nrain,effect", [("rain", "effect")]),
        ("Cause,Effect\nrain,flood", [("rain", "flood")]),
        ("red fox,small hen\nsmall hen,corn", [("red fox", "small hen"), ("small hen", "corn")]),
        ("0 1 0 0\n0 0 0 0\n0 0 0 1\n0 0 0 0", [("1", "2"), ("3", "4")]),
        (",1,2\n1,0,1\n2,0,0", [("1", "2")]),
    ],
)
def test_short_tables_are_classified_correctly(file, text, expected):
    assert sorted(kn.read_graph(file("g.csv", text)).edges) == sorted(expected)


@pytest.mark.parametrize(
    "text",
    [
        ";A;B;C\nA;0;1;0\nB;1;0;0\nC;0;0;0",
        ",A,B,C\nA,,,\nB,1,,\nC,0,0,",
        "Source,Target,Type\nA,B,Undirected\nC,,",
    ],
)
def test_undirected_tables_with_an_unlinked_node(file, text):
    graph = kn.read_graph(file("g.csv", text))
    assert (type(graph), list(graph), list(graph.edges)) == (nx.Graph, [*"ABC"], [("A", "B")])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "tide\t????\tmoon\nMoon\torbits\tearth",
            [("tide", "moon", None), ("moon", "earth", "orbits")],
        ),
        ("a\tcauses\tb\na\tprevents\tb", [("a", "b", "causes"), ("a", "b", "prevents")]),
        ('a, b, c\tis "so"\t"d" e', [("a, b, c", '"d" e', 'is "so"')]),
        (
            "ice\tis\twater\nwater\tboils at\t100",
            [("ice", "water", "is"), ("water", "100", "boils at")],
        ),
        ("a\t\tb\nb\tleads to\t", [("a", "b", None)]),
        ("1\tis before\t2\n2\tis before\t3", [("1", "2", "is before"), ("2", "3", "is before")]),
        ("1\t????\t2", [("1", "2", None)]),
        ("cause\tleads to\teffect", [("cause", "effect", "leads to")]),
        ("Concept 1,Linking phrase,Concept 2\na,has,b", [("a", "b", "has")]),
    ],
)
def test_propositions_keep_linking_phrases(file, text, expected):
    graph = kn.read_graph(file("m.csv", text))
    assert list(graph.edges(data="label")) == expected
    assert set(graph) == {node for link in expected for node in link[:2]}


def test_directed_false_merges_reciprocal_links(file):
    graph = kn.read_graph(file("g.csv", "a,b,1\nb,a,1\nb,c,1\nc,b,2"), directed=False)
    assert list(graph.edges(data="weight")) == [("a", "b", 1), ("b", "c", 1), ("b", "c", 2)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("source,target,weight\na,b,1\nb,c,high", "row 3: the weight must be a number"),
        ("source,target,weight\na,b,1\nb,c,", "row 3: .*empty cell"),
        ("a,b,1\nb,c,2\nc,d,x", "row 3: the weight"),
        ("source,target\na,b,c", "row 2: 3 cells under 2"),
        (",a,b\na,0,1\nc,1,0", "column 'b' has no row"),
        (",a,b\na,0,x\nb,1,0", "row 2: each value"),
        ("The tide came in.\nThe ferry left at dawn.", "no link"),
        ("The tide came in.", "no link"),
        ("a\nb\nc", "no links"),
        ("c,b,a,\n0,1,0,a\n1,0,1,b\n0,1,0,c", "square|4 cells"),
        (",a,b,c\n,m,m,m\na,0,1,0\nb,1,0,1\nc,0,1,0", "square"),
        ("0,1,0,0\n1,0,1,0\n0,1,0,1", "square"),
        ("a,b\nb,c\nParis,_Texas,c", "row 3: 3 cells where a link has 2"),
    ],
)
def test_invalid_table_error_names_row_and_cause(file, text, message):
    with pytest.raises(kn.InputError, match=message):
        kn.read_graph(file("g.csv", text))


def test_workbook_gives_one_graph_per_sheet(tmp_path):
    path = create_workbook(
        tmp_path / "class.xlsx",
        one=[["a", "b"]],
        blank=[],
        two=[[None, 1, 2], [1, 0, -1], [2, 0, 0]],
        remarks=[["Collected in spring"]],
    )
    failed = {}
    graphs = kn.read_graphs("class.xlsx", data=path.read_bytes(), failed=failed)
    assert (list(graphs), list(failed)) == (["one", "two"], ["remarks"])
    assert list(kn.read_graph(f"{path}#Two").edges(data="weight")) == [("1", "2", -1)]
    with pytest.raises(kn.InputError, match="has no sheet 'x'"):
        kn.read_graph(path, sheet="x")
    with pytest.raises(kn.InputError, match=r"2 graphs .*#one"):
        kn.read_graph(create_workbook(path, one=[["a", "b"]], two=[["a", "c"]]))


def test_oversized_sheet_range_is_rejected(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "x"
    book.save(tmp_path / "g.xlsx")
    with pytest.raises(kn.LimitError, match="XFD1048576"):
        kn.read_graph(tmp_path / "g.xlsx")


def test_workbook_label_is_stored_as_text(tmp_path):
    kn.write_graph(nx.Graph([("=1+1", "b")]), tmp_path / "g.xlsx")
    assert openpyxl.load_workbook(tmp_path / "g.xlsx")["Edges"]["A2"].data_type == "s"


def test_node_table_is_used_only_if_it_lists_all_endpoints(file):
    edges = file("g [Edges].csv", "Source,Target\n1,2")
    file("g [Nodes].csv", "Id,Label,code\n1,a,007\n2,b,8\n3,c,")
    assert dict(kn.read_graph(edges).nodes(data="code")) == {"1": "007", "2": "8", "3": None}
    nodes = file("g [Nodes].csv", "Id,Label\n1,a\n7,b")
    assert list_input_files(edges) == [edges, nodes]
    with pytest.warns(KnownetWarning, match="was not read"):
        assert list(kn.read_graph(edges)) == ["1", "2"]


@pytest.mark.parametrize(
    ("separator", "cells", "expected"),
    [
        (";", ["1.234,5", "2.000", "12"], [1234.5, 2000, 12]),
        (",", ['"1,234.5"', '"2,000"', '"1,234,567"'], [1234.5, 2000, 1234567]),
        (";", ["1 234,5", "1'234", "50 %"], [1234.5, 1234, 0.5]),
        (";", ["4,676", "4,118"], [4.676, 4.118]),
        (";", ["4.676", "4.118"], [4.676, 4.118]),
        (",", ["4.676", '"0,5"'], [4.676, 0.5]),
        ("\t", ["4,676", "0,5"], [4.676, 0.5]),
        (",", ['"1,234"', "12"], None),
        ("\t", ["1,234", "0.5"], None),
        (";", ["1.234", "0,5"], None),
    ],
)
def test_thousands_separators_are_parsed_or_rejected_as_ambiguous(file, separator, cells, expected):
    rows = [separator.join([f"a{i}", f"a{i + 1}", cell]) for i, cell in enumerate(cells)]
    path = file("g.csv", "\n".join(rows))
    if expected is None:
        with pytest.raises(kn.InputError, match=r"row 1: .* may be 1\.234 or 1234"):
            kn.read_graph(path)
    else:
        assert [weight for *_, weight in kn.read_graph(path).edges(data="weight")] == expected


@pytest.mark.parametrize(
    "text",
    [
        "character1,character2\na b,c\nc,d",
        "sender,receiver,date\na b,c,May\nc,d,June",
        "head,relation,tail\na b,is,c\nc,has,d",
        "Concept,Linking phrase,Concept\na b,is,c\nc,has,d",
        "actor_a,actor_b,weight,year\na b,c,1,1999\nc,d,2,2001",
        "```csv\nSource,Target\na\xa0b,c\nc,d\n```",
    ],
)
def test_header_synonyms_are_recognised(file, text):
    graph = kn.read_graph(file("g.csv", text))
    assert (list(graph), list(graph.edges)) == (["a b", "c", "d"], [("a b", "c"), ("c", "d")])
    assert nx.is_weighted(graph) == ("weight" in text)


@pytest.mark.parametrize(
    "text",
    [
        "hero,comic\na,b\nc,b",
        "Heroes\n\nhero;comic\na;b\nc;b\nd;e",
        "hero,comic,role\na,b,lead\nc,b,side",
        "hero,hero\na,b\nb,c",
        "cause,effect\neffect,law",
        "Begriff;Verbindung;Gegenstand\nIce;is;water\nice;melts in;sun",
    ],
)
def test_ambiguous_first_row_is_rejected(file, text):
    with pytest.raises(kn.InputError, match=r"may be a header or a link; name the two ends"):
        kn.read_graph(file("g.csv", text))


def test_disconnected_first_row_is_a_link_without_header_evidence(file):
    with pytest.warns(KnownetWarning):
        graph = kn.read_graph(file("g.csv", "gene1,gene2\ngene3,gene4"))
    assert len(graph) == 4 and "If they are a header" in graph.graph["notes"]
    for text in ("Source,Target\nx,y\na,b\nb,c", "x y\na b\nb c", "x\tis\ty\na\tis\tb\nb\tis\tc"):
        assert list(kn.read_graph(file("g.csv", text))) == [*"xyabc"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (",a,,c\na,0,1,0\n,1,0,1\nc,0,1,0", "row 1: column 3 of the matrix has no label"),
        (",1,2,\n1,0,1,0\n2,1,0,1\n3,0,1,0", "row 1: column 4 of the matrix has no label"),
        ("a,,c\n0,1,0\n1,0,1\n0,1,0", "row 1: column 2 of the matrix has no label"),
        (",a,b,c\na,0,1,0\n,1,0,1\nc,0,1,0", "row 3: this row of the matrix has no label"),
        (",a,b\na,0,1\nb,1,0\nTotal,1,1", "the row 'Total' has no column"),
        ("Ratings,May\n0,2,3,4\n2,0,5,6\n3,5,0,7\n4,6,7,0", "square"),
    ],
)
def test_matrix_with_invalid_labels_is_rejected(file, text, message):
    with pytest.raises(kn.InputError, match=message):
        kn.read_graph(file("g.csv", text))


def test_matrix_label_sum_is_kept(file):
    assert "sum" in kn.read_graph(file("g.csv", ",a,b,sum\na,0,1,1\nb,1,0,0\nsum,1,0,0"))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.csv", "Source,Type,Weight\na,Directed,1", "no column Target"),
        ("nodes.csv", "Id,Label\n1,a\n2,b", "table of nodes"),
        ("g.edges", "%%MatrixMarket matrix coordinate\n5 5 2\n2 1 1\n3 1 1", "no format"),
        ("g.adjlist", "0 1 2\n1 2 3", "no format"),
    ],
)
def test_other_table_types_are_rejected(file, name, text, message):
    with pytest.raises(kn.InputError, match=message):
        kn.read_graph(file(name, text))


def test_case_variants_add_a_note(file):
    graph = kn.read_graph(file("a.csv", "source,target\nCoffee,cup\ncoffee,milk\n"))
    assert len(graph) == 4
    assert "'Coffee' and 'coffee' differ only in case" in graph.graph["notes"]


@pytest.mark.parametrize(
    ("text", "link_count"),
    [
        ("Source,Target\nmean,total\nmean,count\ntotal,3", 3),
        ("Source,Target\nmean,1\nmode,1\nsum,3", 3),
    ],
)
def test_link_from_node_named_total_is_kept(file, text, link_count):
    assert kn.read_graph(file("links.csv", text)).number_of_edges() == link_count
