"""Networks from essays, and essays in a class comparison. The essays are model-written."""

import json
import math
import zipfile
from itertools import combinations

import docx
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import knownet as kn
from knownet.errors import InputError, KnownetWarning, LimitError
from knownet.io.documents.key_terms import read_key_terms
from knownet.io.graphs.prose import is_prose
from knownet.studies.text_network import compute_distances
from knownet.text.key_terms import TermMatcher

TERMS = """Sun
Ocean, sea
Evaporation, evaporate
Water vapour
Plants
Transpiration
Condensation, condense
Clouds
Precipitation, rain
Runoff
Infiltration
Rivers
Groundwater
"""
GOOD = """The sun warms the oceans, and so some of the surface evaporates. Evaporation fills the air
with water vapour. Plants add to it through transpiration, which also gives off water vapour.

Higher up, the water vapour cools and condenses into clouds. When a cloud grows heavy, rain falls.
Some of the rain becomes runoff and ends up in rivers. The rest of the precipitation sinks by
infiltration into the groundwater, where plants can reach it. The rivers return to the sea.
"""
POOR = """Water is very important, and we all need it. Clouds are made by plants, I think. The sun
shines on the rivers, which is nice. There is also runoff and condensation. Groundwater comes from
the sea. We learned about infiltration, evaporation and other things.
"""
REFERENCE = """Heat from the sun reaches the ocean and causes evaporation. Evaporation yields water
vapour. Water vapour also comes from transpiration by plants. Water vapour undergoes condensation,
forming clouds that release precipitation. Precipitation leaves as runoff to rivers, and rivers feed
the ocean. Precipitation also undergoes infiltration, recharging the groundwater that plants use.
"""


def write_word_file(path, text):
    document = docx.Document()
    for paragraph in text.split("\n\n"):
        document.add_paragraph(" ".join(paragraph.split()))
    document.save(path)
    return path


def write_pdf_file(path, text):
    import matplotlib
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11, 8))
    for index, line in enumerate(text.split("\n")):
        figure.text(0.05, 0.9 - 0.022 * index, line)
    with matplotlib.rc_context({"pdf.fonttype": 42}):
        figure.savefig(path)


@pytest.fixture
def essays(tmp_path):
    directory = tmp_path / "essays"
    directory.mkdir()
    (directory / "good.txt").write_text(GOOD)
    (directory / "poor.txt").write_text(POOR)
    (tmp_path / "terms.txt").write_text(TERMS)
    (tmp_path / "reference.txt").write_text(REFERENCE)
    return directory


@given(st.lists(st.lists(st.integers(0, 5), max_size=8), min_size=1, max_size=8))
def test_distances_match_a_loop_over_mention_pairs(sentences):
    mentions = [(number, term) for number, terms in enumerate(sentences) for term in terms]
    distances = compute_distances(sentences, 6)
    assert np.array_equal(distances, distances.T)
    for pair in combinations(range(6), 2):
        proximity, expected = 0, math.inf
        for (i, (first, u)), (j, (second, v)) in combinations(enumerate(mentions), 2):
            if {u, v} == set(pair) and first == second and j - i <= 5:
                proximity += 1 / (j - i)
            elif {u, v} == set(pair) and j == i + 1 and second - first <= 2:
                expected = min(expected, 5 + second - first)
        assert distances[pair] == pytest.approx(1 / proximity if proximity else expected)


def test_a_map_written_as_sentences_is_recovered():
    reference = kn.read_graph(kn.sample("water_reference.txt"))
    text = " ".join(f"{u} {phrase} {v}." for u, v, phrase in reference.edges(data="label"))
    graph = kn.build_text_network(text, terms=list(reference))
    assert set(map(frozenset, graph.edges)) == set(map(frozenset, reference.edges))


@pytest.mark.parametrize(
    ("terms", "sentence", "expected"),
    [
        (["leaf", "bacterium"], "Leaves host BACTERIA, a leaflet none", ["leaf", "bacterium"]),
        (["cell", "cell wall"], "A cell's cell-walls", ["cell", "cell wall"]),
        (["water vapour", "ice"], "Ice, water, vapour", ["ice"]),
        (["learn", "learning"], "Learning is to learn", ["learning", "learn"]),
        (["WHO", "AIDS", "virus"], "Who aids the WHO on AIDS?", ["WHO", "AIDS"]),
        (["C", "C++", "CO2"], "C++ emits CO₂", ["C++", "CO2"]),
        (["mars", "Sun", "sun"], "Mars orbits the sun", ["mars", "Sun"]),
    ],
)
def test_terms_match_phrases_and_inflections(terms, sentence, expected):
    matcher = TermMatcher([[term] for term in terms])
    assert [term for term, _ in matcher.iter_mentions(sentence)] == expected


def test_language_selects_the_inflections():
    graph = kn.build_text_network("Hunde jagen Katzen.", ["Hund", "Katze"], language="German")
    assert list(graph.edges) == [("Hund", "Katze")]


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("a.txt", "sun\r\nocean = sea; mér\r\n\r\nwater vapour\r\n", "utf-16"),
        ("a.txt", "Key terms:\n1. sun\n2. ocean | sea | mér\n3. water vapour", "cp1252"),
        ("a.md", "# Unit 3\n\n- **sun**\n- ocean, sea, mér\n- water vapour\n", "utf-8"),
        ("a.csv", "sun,,\nocean,sea,mér\nwater vapour,,\n", "utf-8-sig"),
        ("a.csv", "term,synonyms\nsun\nocean,sea,mér\nwater vapour\n", "utf-8"),
        (
            "a.csv",
            "No;Key term;Definition;Synonyms\n1;sun;a star;\n2;ocean;;sea, mér\n3;water vapour;;",
            "cp1252",
        ),
    ],
)
def test_term_files_give_the_same_entries(tmp_path, name, text, encoding):
    (tmp_path / name).write_bytes(text.encode(encoding))
    expected = [["sun"], ["ocean", "sea", "mér"], ["water vapour"]]
    assert read_key_terms(tmp_path / name)[0] == expected


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
def test_one_row_is_a_list_of_terms_and_wrapped_rows_are_ambiguous(tmp_path, name):
    path = tmp_path / name
    path.write_text("sun, ocean, water vapour\n")
    assert read_key_terms(path)[0] == [["sun"], ["ocean"], ["water vapour"]]
    path.write_text("sun, ocean, water vapour,\ncloud, rain\n")
    with pytest.raises(InputError, match="term,synonyms"):
        read_key_terms(path)


def test_missing_terms_are_reported_and_omitted():
    terms = {"sun": [], "ocean": "sea", "glacier": ["ice"]}
    with pytest.warns(KnownetWarning, match="never occur in the text: glacier"):
        graph = kn.build_text_network("The sun heats the sea and the oceans.", terms)
    assert dict(graph.nodes(data="count")) == {"sun": 1, "ocean": 2}
    assert graph.graph["missing_terms"] == "glacier"


@pytest.mark.parametrize(
    ("text", "terms", "error", "message"),
    [
        ("Nothing here.", ["sun", "sea"], InputError, "none of the key terms"),
        ("absent.docx", ["sun", "sea"], InputError, "check the path"),
        (GOOD, ["sun"], InputError, "at least 2"),
        (GOOD, ["sun", 3], InputError, "must be a string"),
        (GOOD, [("ocean", "sea"), "sea"], InputError, "for both"),
        (GOOD, ["sun", GOOD], LimitError, "20 words"),
        (GOOD, [f"t{i}" for i in range(2001)], LimitError, "2,000"),
        ("sun sea " * 700_000, ["sun", "sea"], LimitError, "5,000,000"),
    ],
    ids=range(8),
)
def test_invalid_input_is_refused(text, terms, error, message):
    with pytest.raises(error, match=message):
        kn.build_text_network(text, terms)


def test_command_writes_a_graph_that_serves_as_a_prior(cli, essays, tmp_path):
    status, output, _ = cli(
        "network", "text", essays / "poor.txt", "--terms", "terms.txt", "--out", "out", "--json"
    )
    assert status == 0
    assert json.loads(output)["missing_terms"] == ["Water vapour", "Transpiration", "Precipitation"]
    table = pd.read_csv(tmp_path / "out/terms.csv", index_col="term")
    assert tuple(table.loc["Ocean"]) == (1, "sea")
    graph = kn.read_graph(tmp_path / "out/graph.gexf")
    assert graph.has_edge("Clouds", "Plants")
    text = kn.Text.from_prose("Clouds drift.")
    assert len(kn.Landscape(text, prior=graph).run().graph) > len(kn.Landscape(text).run().graph)


@pytest.mark.parametrize("is_text", [True, False])
def test_good_essay_outscores_poor_essay(essays, tmp_path, is_text):
    reference = tmp_path / "reference.txt" if is_text else kn.sample("water_reference.txt")
    result = kn.compare_maps(essays, reference, terms=tmp_path / "terms.txt")
    good, poor = result.gradebook.itertuples()
    assert good.score > 0.7 > 0.3 > poor.score
    assert (good.concept_coverage, poor.concept_coverage) == (1, 10 / 13)


def test_every_format_in_a_zip_gets_the_same_score(cli, essays, tmp_path):
    (essays / "markdown.md").write_text(GOOD.replace("sun", "**sun**"))
    write_word_file(essays / "word.docx", GOOD)
    write_pdf_file(essays / "portable.pdf", GOOD)
    (essays / "unrelated.txt").write_text("I did not have time to write this.")
    (essays / "map.txt").write_text("Sun\theats\tOcean\n")
    with zipfile.ZipFile(tmp_path / "class.zip", "w") as archive:
        for path in essays.iterdir():
            archive.write(path, path.name)
    reference = write_word_file(tmp_path / "model.docx", REFERENCE)
    options = ["--reference", reference, "--terms", "terms.txt", "--out", "out"]
    assert cli("maps", "compare", "class.zip", *options)[0] == 0
    gradebook = pd.read_csv(tmp_path / "out/gradebook.csv", index_col="student")
    scores = gradebook["score"]
    assert set(scores[["markdown", "word", "portable"]]) == {scores["good"]}
    assert (scores["unrelated"], gradebook.loc["map", "matched"]) == (0, 1)
    assert "terms.txt" in (tmp_path / "out/run.json").read_text()


def test_reference_may_use_a_synonym_and_unmatchable_concepts_are_noted(essays):
    reference = nx.DiGraph([("Sun", "Sea"), ("Sea", "Salt")])
    (essays / "terms.txt").write_text("sun\nocean, sea\nglacier\n")
    result = kn.compare_maps(essays, reference, terms=essays / "terms.txt")
    assert list(result.gradebook["student"]) == ["good", "poor"]
    assert result.gradebook["matched"][0] == 1
    assert "no reference: glacier." in result.notes[-2]
    assert "match them: Salt." in result.notes[-1]


def test_prose_without_terms_names_the_option(essays, tmp_path):
    write_word_file(essays / "word.docx", GOOD)
    gradebook = kn.compare_maps(essays, kn.sample("water_reference.txt")).gradebook
    assert gradebook["note"].str.contains("is prose.*--terms").tolist() == [True] * 3
    with pytest.raises(InputError, match=r"reference\.txt is prose.*--terms"):
        kn.compare_maps(kn.sample("water_class"), tmp_path / "reference.txt")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The sun heats the sea, and water rises.\nThen it cools, and clouds form.", True),
        ("•\tthe sun heats the sea\n•\tclouds bring rain\n", True),
        (f"Name:\tAnn\n\n\t{GOOD}", True),
        ("The sun is hot.\tso\tThe sea gets warm.\n", False),
        ("Source,Target\nThe sun is hot.,The sea gets warm.\n", False),
        ("the hot sun,slowly warms up,the open sea\nthe open sea,gives off some,vapour", False),
        ("# Links of my map.\nsun sea 0.5\nsea cloud 1\n", False),
        ('*Vertices 2\n1 "It is hot."\n2 "It is wet."\n*Edges\n1 2\n', False),
    ],
)
def test_plain_text_is_classified_as_prose_or_graph(text, expected):
    assert is_prose("a.txt", text.encode()) is expected
