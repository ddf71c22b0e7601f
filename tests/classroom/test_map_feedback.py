"""Linking phrases, inflections, coverage, ties and gains in a class comparison."""

import json
import random
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest
from lxml import html

import knownet as kn
from knownet.classroom.map_grading.gains import pair_names
from knownet.classroom.map_grading.phrases import compare_phrases


def build_map(*propositions):
    graph = nx.DiGraph()
    for source, phrase, target in (text.split("|") for text in propositions):
        graph.add_edge(source, target, label=phrase)
    return graph


def read_page_text(path):
    return " ".join(html.parse(path).find("body").text_content().split())


REFERENCE = build_map(
    "smoking|causes|cancer", "exercise|prevents|obesity", "sugar|increases|weight"
)
OPPOSITE = build_map(
    "smoking|does not cause|cancer", "exercise|causes|obesity", "sugar|decreases|weight"
)
PASSIVE = build_map(
    "cancer|is caused by|smoking",
    "obesity|is prevented by|exercise",
    "weight|is increased by|sugar",
)


def test_opposite_phrases_score_zero_and_passives_score_one(tmp_path):
    result = kn.compare_maps({"opposite": OPPOSITE, "passive": PASSIVE}, REFERENCE)
    columns = ["score", "score_any_direction", "matched", "contradicted", "reversed", "missing"]
    assert result.gradebook[columns].values.tolist() == [[0, 0, 0, 3, 0, 0], [1, 1, 3, 0, 0, 0]]
    assert result.scores["score"].tolist() == [0, 1]
    assert (
        result.missed[["missed_by", "matched_by", "contradicted_by"]].values.tolist()
        == [[0, 1, 1]] * 3
    )
    assert result.links[["phrase", "students"]].values.tolist() == [
        ["causes", 1],
        ["prevents", 1],
        ["increases", 1],
    ]
    assert result.contradicted["student"].tolist() == ["opposite"] * 3
    text = read_page_text(result.save(tmp_path / "out") / "report.html")
    assert "smoking does not cause → cancer" in text.partition("Possible misconceptions")[2]


@pytest.mark.parametrize(
    ("phrase", "reference_phrase", "is_same_direction", "expected"),
    [
        ("doesn’t cause", "leads to", True, "contradicted"),
        ("can't cause", "causes", None, "contradicted"),
        ("has no effect on", "causes", True, "contradicted"),
        ("is not caused by", "causes", False, "contradicted"),
        ("is reduced by", "raises", False, "contradicted"),
        ("leads to a decrease in", "increases", True, "contradicted"),
        ("causes less", "causes", True, "contradicted"),
        ("decreases with", "increases with", True, "contradicted"),
        ("cools", "heats", True, "contradicted"),
        ("lacks", "has", True, "contradicted"),
        ("is caused by", "causes", True, "reversed"),
        ("causes", "causes", False, "reversed"),
        ("results from", "causes", False, "matched"),
        ("eats", "is eaten by", False, "matched"),
        ("are made by", "forms", False, "matched"),
        ("lowers the risk of", "prevents", True, "matched"),
        ("never causes", "does not cause", True, "matched"),
        ("does not have", "lacks", True, "matched"),
        ("not only causes", "causes", True, "matched"),
        # The direction alone decides where the phrases are not comparable.
        ("does not help", "prevents", True, "matched"),
        ("has different", "has", True, "matched"),
        ("does not prevent", "causes", True, "matched"),
        ("increases resistance to", "prevents", True, "matched"),
        ("is reduced to", "produces", True, "matched"),
        ("is followed by", "leads to", True, "matched"),
        ("loses water by", "feeds", False, "reversed"),
        ("verursacht", "verhindert", True, "matched"),
    ],
)
def test_phrase_verdicts_are_symmetric(phrase, reference_phrase, is_same_direction, expected):
    assert compare_phrases([phrase], [reference_phrase], is_same_direction) == expected
    assert compare_phrases([reference_phrase], [phrase], is_same_direction) == expected


def test_maps_without_phrases_score_as_their_link_overlap():
    rng = random.Random(1)
    reference = nx.gnm_random_graph(6, 12, seed=0, directed=True)
    maps = [
        nx.gnm_random_graph(6, rng.randint(1, 14), seed=i, directed=i % 4 > 0) for i in range(40)
    ]
    for graph, row in zip(
        maps, kn.compare_maps(maps, reference).gradebook.itertuples(), strict=True
    ):
        pairs, reference_pairs = (set(map(frozenset, g.edges)) for g in (graph, reference))
        links, expected = (
            (set(graph.edges), set(reference.edges))
            if graph.is_directed()
            else (pairs, reference_pairs)
        )
        reversed_count = sum(tuple(link)[::-1] in expected - links for link in links - expected)
        assert (row.matched, row.reversed) == (len(links & expected), reversed_count)
        assert row.missing == len(expected - links) - reversed_count
        assert row.extra == len(links - expected) - reversed_count
        assert row.score == 2 * len(links & expected) / (len(links) + len(expected))
        assert row.score_any_direction == 2 * len(pairs & reference_pairs) / (
            len(pairs) + len(reference_pairs)
        )


@pytest.mark.parametrize(
    ("label", "reference_labels", "expected_count"),
    [
        ("Red blood cells", ["red blood cell"], 1),
        ("leaves", ["Leaf"], 1),
        ("bacterium", ["bacteria"], 1),
        ("CLOUD", ["CLOUDS"], 1),
        ("aid", ["AIDS", "virus"], 0),
        ("highest dose", ["higher dose"], 0),
        ("glass", ["glasses", "lens"], 1),
    ],
)
def test_inflections_match_without_approval(label, reference_labels, expected_count):
    result = kn.compare_maps(nx.path_graph([label, "Y"]), nx.path_graph([*reference_labels, "X"]))
    assert result.gradebook["shared_concepts"].item() == expected_count


def test_inflections_stay_distinct_if_a_reference_has_both_or_the_sheet_rejects_them(file):
    reference = build_map("glass|is in|glasses", "glass|is made of|sand")
    assert kn.compare_maps(build_map("glasses||sand"), reference).gradebook["matched"].item() == 0
    student, reference = build_map("seas||glasses"), build_map("ocean||glass")
    for row, expected in (("", 1), ("glasses,glass,no", 0)):
        sheet = file("sheet.csv", f"term,same_as,accept\nsea,oceans,yes\n{row}")
        result = kn.compare_maps(student, reference, synonyms=sheet)
        assert result.gradebook["matched"].item() == expected and not result.notes


def test_unscored_map_has_coverage_and_structure_and_the_counts_are_empty(tmp_path):
    student = nx.DiGraph(["ax", "xy", "ya", "pq"])
    result = kn.compare_maps({"own": student}, nx.DiGraph(["ab", "bc", "cd"]))
    columns = ["concept_coverage", "components", "cross_links", "mean_degree", "clustering"]
    assert result.gradebook["status"].item() == "other words"
    assert result.gradebook[columns].values.tolist() == [[0.25, 2, 1, 1.6, 0.6]]
    assert result.missed_concepts.values.tolist() == [
        ["b", 1, 1],
        ["c", 1, 1],
        ["d", 1, 1],
        ["a", 0, 1],
    ]
    directory = result.save(tmp_path / "out")
    assert pd.read_csv(directory / "missed.csv").filter(like="_by").isna().all(axis=None)


def test_advice_states_what_the_synonym_sheet_can_achieve():
    reference = build_map("water vapour||condensation", "condensation||precipitation")
    assert (
        "up to 1 more link"
        in kn.compare_maps(build_map("water vapor||condensation"), reference).advice
    )
    student = build_map("water vapor||tax")
    assert "no further link" in kn.compare_maps(student, reference).advice
    assert "no suggestions" in kn.compare_maps(build_map("invoice||tax"), reference).advice
    assert kn.compare_maps(reference, reference).advice == ""


def test_student_page_has_the_student_spelling_and_no_teacher_file(tmp_path):
    maps = {
        "al": build_map("SMOKING||Cancers", "TAR||ash"),
        "bo": build_map("Smoking||cancer", "tar||ash"),
    }
    maps["cy"] = build_map("x||y")
    directory = kn.compare_maps(maps, {"secret_key": REFERENCE}).save(tmp_path / "out")
    al, bo, cy = (read_page_text(directory / f"students/{name}.html") for name in maps)
    assert "SMOKING → Cancers" in al and "Cancers = cancer" in al
    assert "tar → ash" in bo and "TAR" not in bo
    assert "secret_key" not in al + bo + cy and ".csv" not in al + bo + cy


def test_ties_between_references_and_in_rankings_are_shown(tmp_path):
    references = {
        "one": nx.path_graph("abcdefghijklmnop"),
        "two": nx.path_graph("abcdefghijklmnoq"),
    }
    result = kn.compare_maps(nx.path_graph("ab"), references)
    assert result.gradebook[["reference", "tied_with"]].values.tolist() == [["one", "two"]]
    text = read_page_text(result.save(tmp_path / "out") / "report.html")
    assert "one tied with two" in text and "Tied with the last: 1 more" in text


def test_gains_list_the_links_gained_and_lost(tmp_path):
    before = {
        "Al_pre": build_map("smoking|causes|cancer", "exercise|causes|obesity"),
        "di": PASSIVE,
    }
    after = {
        "al-post": build_map("obesity|is prevented by|exercise", "sugar||weight"),
        "bo": PASSIVE,
    }
    result = kn.compare_maps(after, REFERENCE, before=before)
    al, bo = result.gains.drop(columns="student").astype(float).values
    assert al == pytest.approx([0.4, 0.8, 0.4, 4 / 6, 4 / 6, 2, 1])
    assert pd.isna(bo).tolist() == [True, False, True, True, False, True, True]
    assert result.link_changes[["change", "source"]].values.tolist() == [
        ["gained", "obesity"],
        ["gained", "sugar"],
        ["lost", "smoking"],
    ]
    assert result.notes == [
        "No earlier map has the same name as: bo.",
        "No later map has the same name as: di.",
    ]
    text = read_page_text(result.save(tmp_path / "out") / "students/al-post.html")
    assert "from 0.40 to 0.80" in text and "2 gained, 1 lost" in text


def test_ambiguous_names_are_not_paired():
    assert pair_names(["al post", "bo"], ["al_pre", "al-before"]) == {}
    assert pair_names(["al", "Al"], ["Al", "al"]) == {"al": "al", "Al": "Al"}


def test_before_with_anonymise_and_exit_status_for_unreadable_maps(cli):
    for name, text in {
        "key.txt": "Sun\theats\tSea\nSea\tgives\tRain",
        "pre/Quillon.txt": "Sun\tby Quillon\tSea",
        "pre/Thrupnik.txt": "Sun\theats\tSea",
        "post/Quillon.txt": "Sea\tgives\tRain",
        "post/Vexley.txt": "Sea\tgives\tRain",
    }.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    command = (
        "maps",
        "compare",
        "post",
        "--reference",
        "key.txt",
        "--before",
        *Path("pre").iterdir(),
    )
    status, out, err = cli(*command, "--anonymise", "--out", "o", "--json")
    assert (status, json.loads(out)["paired"], json.loads(out)["mean_gain"]) == (0, 1, 0)
    text = out + err + "".join(path.read_text("utf-8") for path in Path("o").rglob("*.*"))
    assert not [name for name in ("Quillon", "Thrupnik", "Vexley") if name in text]
    for path in map(Path, ("pre/Quillon.txt", "post/Vexley.txt")):
        content = path.read_bytes()
        path.write_bytes(b"")
        status, _, err = cli(*command)
        assert status == 1 and f"{path.stem} was not read" in err
        path.write_bytes(content)


def test_anonymise_masks_names_in_warnings(file):
    path = file("Quillon.csv", "Source,Target,Type\na,b,Directed\nb,c,Undirected\n")
    for anonymise in (False, True):
        with pytest.warns(kn.KnownetWarning) as caught:
            result = kn.compare_maps(path, nx.DiGraph(["ab"]), anonymise=anonymise)
        assert str(caught[0].message) in result.notes
        assert ("Quillon" in str(caught[0].message)) != anonymise


def test_class_of_unreadable_maps_has_a_report(cli, file):
    arguments = (file("a.cxl", "<cmap>"), "--reference", kn.sample("water_reference.txt"))
    assert cli("maps", "compare", *arguments, "--out", "o")[0] == 1
    assert pd.read_csv("o/missed_concepts.csv")["missed_by"].isna().all()
