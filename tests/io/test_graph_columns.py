"""A table is read only on positive evidence; ambiguity is an error that names the option."""

import lzma
import random

import networkx as nx
import pytest

import knownet as kn
from knownet.errors import KnownetWarning
from knownet.io.graphs import tabular
from knownet.io.graphs.map_sets import read_maps

WEIGHT_OPTION = r"weight_column=.*--weight-column"
ENDPOINT_OPTIONS = r"source_column=.*--source-column"


@pytest.fixture
def read_text(file):
    return lambda text, **options: kn.read_graph(file("g.csv", text), **options)


def list_links(graph):
    return list(graph.edges(data="weight"))


@pytest.mark.parametrize(
    ("header", "first", "second"),
    [
        ("cue,response,R123,N,R123.Strength", "150,300,0.5", "3,300,0.01"),
        ("cue,response,R1,N,R1.Strength", "50,100,0.5", "1,100,0.01"),
        ("CUE, TARGET, NORMED?, #G, #P, FSG, BSG", "YES,150,75,.5,.6", "NO,150,2,.01,¥"),
        ("word1,word2,similarity,sd", "0.5,1.2", "0.01,0.3"),
        ("Word A,Word B,sd_rating,mean_rating", "1.2,0.5", "0.3,0.01"),
        ("cue,response,cue_rating,cue_frequency,strength", "5,80,0.5", "5,80,0.01"),
        ("from,to,distance,weight", "2,0.5", "100,0.01"),
        ("from,to,participant,n", "7,0.5", "9,0.01"),
        ("from,to,wieght,sd", "0.5,2", "0.01,3"),
        ("Source,Target,Type,similarity", "Directed,0.5", "Directed,0.01"),
    ],
)
def test_weight_is_selected_by_name(read_text, header, first, second):
    graph = read_text(f"{header}\ndog,cat,{first}\ndog,quark,{second}")
    assert list_links(graph) == [("dog", "cat", 0.5), ("dog", "quark", 0.01)]


@pytest.mark.parametrize(
    "name", ["distance", "dist_km", "Dissimilarity score", "RT", "cost", "rank"]
)
def test_distance_column_requires_weight_column(read_text, name):
    text = f"from,to,{name}\ndog,cat,1\ndog,quark,100"
    with pytest.raises(kn.InputError, match=f"'{name}' looks like a distance.*{WEIGHT_OPTION}"):
        read_text(text)
    assert read_text(text, weight_column=name)["dog"]["quark"] == {"weight": 100}
    assert read_text(text, weight_column="none")["dog"]["quark"] == {name: 100}


@pytest.mark.parametrize(
    ("text", "candidates"),
    [
        ("cue,response,R123,N\na,b,1,9\nb,c,2,9", "'R123', 'N'"),
        ("from,to,count,score\na,b,1,9\nb,c,2,9", "'count', 'score'"),
        ("vp,cue,response\n101,a,b\n102,b,c", "'vp'"),
        ("from,to,kind,age\na,b,x,31\nb,c,y,45", "'age'"),
        ("1 2 1082040961\n2 3 1082155839", "'3'"),
        ("from,to,who\na,b,007\nb,c,012", "'who'"),
    ],
)
def test_ambiguous_weight_error_names_candidates(read_text, text, candidates):
    with pytest.raises(kn.InputError, match=f"{candidates}.*{WEIGHT_OPTION}"):
        read_text(text)
    assert not nx.is_weighted(read_text(text, weight_column="none"))


@pytest.mark.parametrize(
    "name", ["participant", "participantID", "Subject", "rater_id", "subjnum", "person"]
)
@pytest.mark.parametrize("template", ["{id},{pair}", "{pair},{id}"])
def test_id_column_is_never_the_weight(read_text, name, template):
    rows = {name: "cue,response", 101: "dog,cat", 102: "dog,cat", 900: "dog,bone"}
    graph = read_text("\n".join(template.format(id=id_, pair=pair) for id_, pair in rows.items()))
    assert list_links(graph) == [("dog", "cat", None)] * 2 + [("dog", "bone", None)]


@pytest.mark.parametrize(
    "text",
    [
        "cue,response,strength\ndog,cat,0.5\nanswer,response,0.3",
        "cue\ttarget\ndog\tcat\ncue\tpool",
        "parent,child,weight\ndog,puppy,1\nperson,child,2",
        "word1,word2\ndog,cat\nword,letter",
        "cue,response\nsource,target\ndog,cat",
    ],
)
def test_header_word_may_occur_in_data(read_text, text):
    graph = read_text(text)
    assert (len(graph), graph.number_of_edges()) == (4, 2)


@pytest.mark.parametrize(("yes", "no"), [("1", "0"), ("TRUE", "FALSE")])
def test_indicator_column_selects_linked_pairs(read_text, yes, no):
    pairs = {"owl,hawk": yes, "owl,eel": no, "owl,cod": no, "hawk,eel": no, "eel,cod": yes}
    rows = [f"GROUP,{pair},{flag}," for pair, flag in pairs.items()]
    graph = read_text("\n".join(["subj,item1,item2,edge,", *rows]))
    assert (len(graph), list_links(graph)) == (4, [("owl", "hawk", 1), ("eel", "cod", 1)])


@pytest.mark.parametrize("header", ['"","V1","V2","V3","V4"', "Unnamed: 0,V1,V2,V3,V4", ",1,2,3,4"])
def test_unnamed_r_matrix_is_a_matrix(read_text, header):
    graph = read_text(f'{header}\n"1",0,1,0,1\n"2",1,0,1,0\n"3",0,1,0,0\n"4",1,0,0,0')
    assert (type(graph), list(graph.edges)) == (nx.Graph, [("1", "2"), ("1", "4"), ("2", "3")])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"V1" "V2" "V3"\n"1" 0 1 0\n"2" 0 0 1\n"3" 0 0 0', [("1", "2"), ("2", "3")]),
        ('"","V1","V2"\n"1",1,2\n"2",2,3\n"3",3,4', [("1", "2"), ("2", "3"), ("3", "4")]),
    ],
)
def test_r_tables_with_default_names_keep_every_link(read_text, text, expected):
    assert list(read_text(text).edges) == expected


@pytest.mark.parametrize(
    "text",
    [
        "participantID,age,cue,R1,R2,R3\n1,30,dog,cat,bone,pet\n2,41,cat,dog,fur,pet",
        "id,listnum,category,item\nA1,0,animals,dog\nA1,0,animals,cat",
        "name,city,age\nAnn,Oslo,31\nBo,Oslo,45\nCy,Rome,28",
        "participant,score1,score2\nAnn,3,4\nBo,4,5\nCy,5,3",
        "word,count\ndog,3\ncat,5\nowl,1",
        "dog,3\ncat,5\nowl,1",
        "x,y\n0.5,1.5\n2.5,3.1\n1.5,0.2",
        "0.5,1.5\n2.5,3.1\n1.5,0.2",
        "101,dog,cat\n102,dog,cat\n900,dog,bone",
        "P1,dog,cat\nP1,cat,owl\nP2,dog,bone",
        "Smith,Ann\nDoe,Bo\nKhan,Cy\nLi,Di",
        ",x,y\n1,a,b\n2,c,d",
        "a,b,1,2001\nb,c,2,2002",
        "from_id,to_id,from_name,to_name\n1,2,a,b",
        "a,3,70,12,9\nb,5,61,8,2\nc,1,55,20,4\nd,2,80,7,6",
    ],
)
def test_table_without_endpoint_evidence_is_rejected(read_text, text):
    with pytest.raises(kn.InputError, match=ENDPOINT_OPTIONS):
        read_text(text)


@pytest.mark.parametrize(
    "text",
    [
        "Hello, Grandma\nToday we went to the zoo.",
        "The tide came in, and the ferry left.\nIt was cold, so we stayed.",
        "Birds fly.\nBirds sing.\nFish swim.",
        "Roses are red, violets are blue\nSugar is sweet, and so are you",
        "1\tThe knight rode through the forest.\n2\tThe forest was dark.",
        "The ferry crossed\nthe strait at dawn\nand then\nit sank",
    ],
)
def test_prose_is_rejected(read_text, text):
    with pytest.raises(kn.InputError, match=ENDPOINT_OPTIONS):
        read_text(text)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Survey\nage,cue,R1,R2\n2,a,b,x\n3,b,c,y", ("cue", "r1", "age")),
        ("x,b,a,2\ny,c,b,3", ("3", "2", "4")),
        ("hero,comic,sales,pages\na,b,2,9\nb,c,3,9", ("1", "2", "sales")),
        ("to,from,weight,other\na,b,9,2\nb,c,9,3", ("to", None, "other")),
    ],
)
def test_column_options_select_by_name_or_position(file, text, options):
    keywords = dict(zip(("source_column", "target_column", "weight_column"), options, strict=True))
    path = file("g.csv", text)
    for graph in (kn.read_graph(path, **keywords), read_maps(path, **keywords)[0].graph):
        assert list_links(graph) == [("a", "b", 2), ("b", "c", 3)]


@pytest.mark.parametrize("role", ["source", "target", "weight"])
def test_unknown_column_error_lists_columns(read_text, role):
    with pytest.raises(kn.InputError, match=f"{role}_column='x'.*--{role}-column.*'from', 'to'"):
        read_text("from,to\na,b", **{f"{role}_column": "x"})


def test_weight_column_selects_attribute_of_graph_file(tmp_path):
    kn.write_graph(nx.Graph([("a", "b", {"weight": 1, "count": 7})]), path := tmp_path / "g.gexf")
    assert kn.read_graph(path, weight_column="count")["a"]["b"] == {"weight": 7}
    assert kn.read_graph(path, weight_column="none")["a"]["b"] == {"count": 7}
    with pytest.raises(kn.InputError, match=r"weight_column='x'.*'count'"):
        kn.read_graph(path, weight_column="x")


def test_qualtrics_description_rows_are_skipped(read_text):
    graph = read_text(
        "StartDate,EndDate,cue,response\nStart Date,End Date,Word shown,Your answer\n"
        + ",".join(['"{""ImportId"":""x""}"'] * 4)
        + "\n2026-01-05,2026-01-05,dog,cat"
    )
    assert list(graph.edges) == [("dog", "cat")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("word1,word2,Human (mean)\na,b,1\nb,c,2", "taken as the weight"),
        ("hero,villain,year\na,b,1999\nb,c,2001", "from the column 'hero' to 'villain'"),
        ("My links\na,b,0.5\nb,c,2", "taken as a title"),
        ("a,b,has\nb,c,is", "linking phrase"),
        ("a,b\nb,c\nTotal,2", "row 3 was taken for a total"),
        ("Source,Target,Weight\na,b,1\nb,c,2\nGrand total,,3", "row 4 was taken for a total"),
        ("from,to\na,b\nb,c\nCollected in May", "read as nodes"),
    ],
)
def test_assumption_is_both_warning_and_note(read_text, text, message):
    with pytest.warns(KnownetWarning, match=message) as record:
        graph = read_text(text)
    assert list(graph.edges) == [("a", "b"), ("b", "c")]
    assert str(record[0].message) in graph.graph["notes"]
    assert record[0].filename == __file__


@pytest.mark.parametrize("seed", range(20))
def test_column_order_does_not_change_the_graph(read_text, seed):
    rng = random.Random(seed)
    links = sorted((f"a{i // 3}", f"a{i + 1}", rng.randint(1, 99) / 8) for i in range(9))
    rows = [("cue", "response", "strength", "participant", "sd")]
    rows += [(*link, rng.randrange(999), rng.random()) for link in links]
    order, separator = rng.sample(range(5), 5), rng.choice(",;\t")
    text = "\n".join(separator.join(str(row[i]) for i in order) for row in rows)
    assert sorted(list_links(read_text(text))) == links


def test_usf_norms_need_and_accept_weight_column(data, tmp_path):
    path = tmp_path / "usf.tsv"
    path.write_bytes(lzma.decompress((data / "corpora/usf_norms.tsv.xz").read_bytes()))
    with pytest.raises(kn.InputError, match=f"'producers'.*{WEIGHT_OPTION}"):
        kn.read_graph(path)
    graph = kn.read_graph(path, weight_column="producers")
    assert graph.number_of_edges() == 72_176
    assert ("a", "b", 69) in list_links(graph)


@pytest.mark.parametrize("separator", ",;\t ")
@pytest.mark.parametrize(
    ("header", "template"),
    [
        ("", "w{u} w{v} {weight}"),
        ("", "{u} {v}"),
        ("", "é{u} é{v}"),
        ("to id from n", "w{v} {u} w{u} {weight}"),
    ],
)
def test_columnar_fast_path_equals_row_parser(read_text, monkeypatch, separator, header, template):
    rng = random.Random(0)
    lines = [template.format(u=i // 2, v=i + 1, weight=rng.randrange(9) / 4) for i in range(1100)]
    text = "\n".join([header, *lines]).strip().replace(" ", separator)
    assert tabular.split_regular_text(text)
    actual = read_text(text)
    monkeypatch.setattr(tabular, "split_regular_text", lambda text: None)
    expected = read_text(text)
    assert nx.utils.graphs_equal(actual, expected)
    assert list(actual) == list(expected)


def test_columnar_fast_path_reports_row_number(read_text):
    lines = [f"w{i},w{i + 1},{'high' if i == 1049 else 1}" for i in range(1100)]
    with pytest.raises(kn.InputError, match="row 1050: the weight"):
        read_text("\n".join(lines))
