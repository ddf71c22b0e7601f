import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import knownet as kn
from knownet.io.tables.fluency import FluencyFormat, read_fluency

LISTS = [["dog", "cat", "polar bear"], ["cat", "dog", "lion", "emu"], ["lion", "cat"]]
ROWS = ["dog,cat,polar bear", "cat,dog,lion,emu", "lion,cat"]
LONG = [(number, i, item) for number, x in enumerate(LISTS, 1) for i, item in enumerate(x, 1)]
COLUMNS = "dog,cat,lion\ncat,dog,cat\npolar bear,lion,\n,emu,\n"


def format_long(header, template, rows=LONG):
    return "\n".join([header, *(template.format(*row) for row in rows)])


def format_wide(header, template="p{0},{1}"):
    return format_long(header, template, enumerate(ROWS, 1))


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (format_long("participant,item", "{0},{2}"), {}),
        (format_long("Study 1\n\nSubject ID;Position;Word", "{0};{1};{2}"), {}),
        (format_long("id,listnum,category,item,rt", "A,{0},animals,{2},12{1}"), {}),
        (
            format_long(
                "participant,position,item", "{0},{1},{2}", sorted(LONG, key=lambda r: r[2])
            ),
            {},
        ),
        (format_long("participant,trial,response", "{0},{1},{2}"), {}),
        (format_long("id,category,item", "{0},pets,{2}").replace("pets", "Pets.", 1), {}),
        (format_long("participant,rt,animal", "{0},{1}.5,{2}"), {}),
        (format_long("Person-Nr,Tier", "{0},{2}"), {"participant_column": "person nr"}),
        (format_long("id,day,item", "A,{0},{2}"), {"list_column": "day"}),
        (format_wide("participant,item1,item2,item3,item4"), {}),
        (format_wide("Name,Age,Animal 1,Animal 2", "n{0},2{0},{1}"), {}),
        (format_wide("id,rt1,rt2,w1,w2,w3,w4", "{0},3,4,{1}"), {}),
        (format_wide("id,1,2,3,4"), {}),
        (format_wide("participant,responses"), {}),
        (format_wide("Timestamp,Name,List animals", '1/2/2026 10:0{0},n{0},"{1}"'), {}),
        (
            format_wide(
                'ResponseId,Q1_1,Q1_2,Q1_3,Q1_4\nResponse ID,a,b,c,d\n"{""ImportId"":1}",x,x'
            ),
            {},
        ),
        (format_wide("id,first,second,third,fourth"), {"layout": "wide"}),
        (format_wide("V1,V2,V3,V4", "{1}"), {"layout": "wide"}),
        ("\n".join(ROWS), {}),
        ("\n".join(f'"{row}"' for row in ROWS), {}),
        ("P1,P2,P3\n" + COLUMNS, {}),
        (COLUMNS, {"layout": "columns"}),
    ],
)
def test_every_layout_gives_the_same_lists(file, text, options):
    records, _ = read_fluency(file("lists.csv", text), FluencyFormat(**options))
    assert sorted(record.responses for record in records) == sorted(LISTS)


def test_data_frames_are_read_long_and_wide():
    expected = kn.build_fluency_network(LISTS, "pathfinder").adj
    long = pd.DataFrame(LONG, columns=["participant", "position", "item"])
    wide = long.pivot(index="participant", columns="position", values="item")
    for table in (
        long,
        wide.reset_index(),
        wide,
        pd.DataFrame(dict(enumerate(map(pd.Series, LISTS)))).T,
    ):
        layout = None if "participant" in table else "wide"
        assert kn.build_fluency_network(table, "pathfinder", layout=layout).adj == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (format_wide("V1,V2,V3,V4", "{1}"), "'V1', 'V2'.*--layout wide"),
        (COLUMNS, "'dog', 'cat', 'lion'.*--layout columns"),
        ("id,animal,mood\n1,dog,calm\n1,cat,calm", "'animal', 'mood'.*--item-column"),
        ("who,item\na,dog\na,cat", "'who', 'item'.*--participant-column"),
        ("id,category,item\n1,pets,dog\n1,tools,saw", "'pets', 'tools'.*--category"),
        ("id,dog_1,dog_2,saw_1,saw_2\n1,a,b,c,d", "'dog', 'saw'.*--category"),
        ("id,day,position,item\n1,a,1,dog\n1,b,1,cat", "row 3.*'day'.*--list-column"),
        ("id,item\n1,dog\n,cat", "row 3: the participant is empty"),
        ("id,position,item\n1,first,dog", "the position must be a number"),
        ("cue,R1,R2\ndog,cat,bone\ncat,dog,milk", "network associations"),
        ("dog\ncat\nlion", "only one column"),
        ("participant,item\n", "no rows below the header"),
    ],
)
def test_ambiguous_table_names_its_columns_and_the_option(file, text, message):
    with pytest.raises(kn.InputError, match=message):
        kn.build_fluency_network(file("lists.csv", text))


def test_assumptions_about_lists_are_warnings(file):
    with pytest.warns(kn.KnownetWarning, match="not consecutive"):
        kn.build_fluency_network(file("a.csv", "id,item\n1,a\n2,b\n1,c"), "first_edge")
    with pytest.warns(kn.KnownetWarning, match="assumed in the first column"):
        graph = kn.build_fluency_network(file("b.csv", format_wide("")), "first_edge")
    assert "p1" not in graph
    with pytest.warns(kn.KnownetWarning, match="are repeats"):
        kn.build_fluency_network([list("abcdefghijkl") * 3], "first_edge")
    with pytest.warns(kn.KnownetWarning, match="finds no link in 1 list"):
        kn.build_fluency_network([["a", "b"]])


def test_command_cleans_the_lists_and_reports_each_change(cli, file):
    file(
        "lists.csv",
        "id,w1,w2,w3,w4\n1,Dog.,polar bear,dog,NA\n2,dgo,polar-bear,chair,cat\n3,99,cat",
    )
    file("spelling.csv", "Misspelling,Correct\ndgo,doggy\ndoggy,dog\nchair,")
    arguments = "network fluency lists.csv --method naive-random-walk --spelling spelling.csv"
    summary = json.loads(cli(*arguments.split(), "--out", "out", "--json")[1])
    assert pd.read_csv("out/cleaning.csv", keep_default_na=False).to_numpy().tolist() == [
        ["normalized", "Dog.", "dog", 1],
        ["normalized", "polar-bear", "polar bear", 1],
        ["corrected", "dgo", "dog", 1],
        ["excluded", "chair", "", 1],
        ["missing", "99", "", 1],
        ["missing", "NA", "", 1],
        ["repeat", "dog", "dog", 1],
    ]
    assert (summary["lists"], summary["nodes"], summary["edges"]) == (3, 3, 2)
    reread = kn.build_fluency_network("out/lists.csv", "naive_random_walk")
    for name in ("graph.gexf", "edges.csv"):
        assert kn.pathfinding.similarity(kn.read_graph(f"out/{name}"), reread)["similarity"] == 1


def test_suggestions_are_a_valid_spelling_table(cli, tmp_path):
    path = kn.sample("animal_fluency.csv")
    assert "3 words may be misspelled" in cli("network", "fluency", path, "--out", "out")[1]
    graph = kn.build_fluency_network(path, spelling=tmp_path / "out/spelling_suggestions.csv")
    assert set(kn.build_fluency_network(path)) - set(graph) == {"cows", "chiken", "girafe"}


def test_min_count_removes_rare_items_before_estimation():
    graph = kn.build_fluency_network(
        [["a", "x", "b"], ["b", "a"]], "naive_random_walk", min_count=2
    )
    assert dict(graph.nodes(data="list_count")) == {"a": 2, "b": 2}
    assert graph.graph["cleaning"] == "1 response removed as too rare"


@pytest.mark.parametrize(
    ("spelling", "message"),
    [
        ({"a": "b", "b": "a"}, "cycle"),
        ({"a": "b", "A": "c"}, "to both 'b' and 'c'"),
        (pd.DataFrame({"x": ["a"], "y": ["b"]}), "needs response, correction"),
    ],
)
def test_inconsistent_spelling_table_is_refused(spelling, message):
    with pytest.raises(kn.InputError, match=message):
        kn.build_fluency_network(LISTS, spelling=spelling)


def test_network_serves_as_prior_and_for_spreading():
    graph = kn.build_fluency_network([["lamp", "storm", "whale"]], "uinvite")
    assert (
        "whale"
        in kn.Landscape(kn.read_text(kn.sample("lighthouse.txt")), prior=graph)
        .run()
        .nodes.to_string()
    )
    assert kn.spread(graph, {"lamp": 1}, steps=2).query("node == 'whale'")["activation"].max() > 0


STRENGTHS = {("dog", "cat"): 0.5, ("dog", "bone"): 0.25, ("dog", "bark"): 0.25, ("cat", "dog"): 1}


@pytest.mark.parametrize(
    "text",
    [
        "cue,R1,R2,R3\ndog,cat,bone,NA\nDog,bark,Cat,cat\ncat,dog,cat,No more responses",
        ",participantID,age,cue,R1Raw,R2Raw,R1,R2\n1,7,20,dog,x,x,cat,bone\n2,8,21,dog,x,x,bark,cat\n3,7,20,cat,x,x,dog,",
        "participant,cue,response\n1,dog,cat\n1,dog,bone\n2,dog,bark\n2,dog,cat\n1,cat,dog",
        "Stimulus;Association\ndog;cat\ndog;bone\ndog;bark\ndog;cat\ncat;dog",
        'cue,answer\ndog,"cat, bone"\ndog,"bark, cat"\ncat,dog',
        "cue,response,count\ndog,cat,20\ndog,bone,10\ndog,bark,10\ncat,dog,3\ncat,milk,0",
    ],
)
def test_every_association_layout_gives_the_forward_strengths(file, text):
    graph = kn.build_association_network(file("trials.csv", text))
    assert {(u, v): weight for u, v, weight in graph.edges(data="weight")} == STRENGTHS


def test_association_filters(cli, file):
    file("trials.csv", "id,cue,rank,response\n1,dog,2,bone\n1,dog,1,cat\n2,dog,1,cat\n2,cat,1,milk")

    def get_strengths(*options):
        assert cli("network", "associations", "trials.csv", *options, "--out=o", "--force")[0] == 0
        return {(u, v): w for u, v, w in kn.read_graph("o/graph.gexf").edges(data="weight")}

    assert get_strengths("--first-only") == {("dog", "cat"): 1, ("cat", "milk"): 1}
    for option in ("--cues-only", "--min-count=2"):
        assert get_strengths(option) == {("dog", "cat"): pytest.approx(2 / 3, abs=1e-5)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cue,response,R123,N,R123.Strength\ndog,cat,150,300,0.5", "norms, not trials"),
        ("a,b\ndog,cat", "'a', 'b'.*--cue-column"),
        ("cue,said,mood\ndog,cat,calm", "'said', 'mood'.*--response-column"),
        ("cue,response,count\ndog,cat,0.5", "whole number"),
        ("cue,R1,R2\n,cat,bone", "row 2: the cue is empty"),
    ],
)
def test_ambiguous_association_table_is_refused(file, text, message):
    with pytest.raises(kn.InputError, match=message):
        kn.build_association_network(file("trials.csv", text))


CELLS = st.sampled_from(
    [
        "",
        "id",
        "item",
        "cue",
        "list",
        "position",
        "count",
        "R1",
        "R2",
        "P1",
        "P2",
        "1",
        "2",
        "dog",
        "a;b",
    ]
)


@pytest.mark.filterwarnings("ignore::knownet.errors.KnownetWarning")
@given(
    st.lists(st.lists(CELLS, max_size=4), max_size=5), st.sampled_from([None, "wide", "columns"])
)
def test_arbitrary_table_gives_a_graph_or_an_input_error(tmp_path_factory, rows, layout):
    path = tmp_path_factory.getbasetemp() / "arbitrary.csv"
    path.write_text("\n".join(map(",".join, rows)))
    for build in (
        lambda p: kn.build_fluency_network(p, layout=layout),
        kn.build_association_network,
    ):
        try:
            assert all(build(path))
        except kn.InputError as error:
            assert "\n" not in str(error)
