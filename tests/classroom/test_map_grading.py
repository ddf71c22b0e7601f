"""A class against its references."""

from pathlib import Path

import networkx as nx
import pandas as pd
import pytest

import knownet as kn
from knownet.io.tables.workbooks import write_workbook

COUNTS = ["matched", "reversed", "missing", "extra"]
REFERENCE = nx.DiGraph(["ab", "bc", "cd", "de"])


def compare_water_class(**options):
    return kn.compare_maps(kn.sample("water_class"), kn.sample("water_reference.txt"), **options)


def get_gradebook(result):
    return result.gradebook.set_index("student")


def test_scores_and_tables_match_a_manual_calculation():
    maps = {"one": nx.DiGraph(["AB", "cb", "ad"]), "two": nx.DiGraph(["ab", "bc", "ad", "dz"])}
    result = kn.compare_maps(maps, REFERENCE)
    assert get_gradebook(result)[COUNTS].to_numpy().tolist() == [[1, 1, 2, 1], [2, 0, 2, 2]]
    row = get_gradebook(result).loc["one"]
    assert (row["score"], row["score_any_direction"]) == pytest.approx((2 / 7, 4 / 7))
    # Three links on 12 ordered pairs, of which the key has 3; or on 6 unordered pairs.
    assert (row["chance"], row["chance_any_direction"]) == pytest.approx((1.5 / 7, 3 / 7))
    assert result.missed.drop(columns=["phrase", "contradicted_by"]).to_numpy().tolist() == [
        ["c", "d", 2, 0, 0, 1],
        ["d", "e", 2, 0, 0, 1],
        ["b", "c", 0, 1, 1, 1],
        ["a", "b", 0, 0, 2, 1],
    ]
    assert result.master["a"]["d"] == {"students": 2, "references": 0}


def test_student_is_scored_against_the_closest_reference():
    references = {"first": REFERENCE, "second": nx.DiGraph(["ab", "ba", "ce"])}
    result = kn.compare_maps({"own": nx.DiGraph(["ba", "ce"])}, references)
    assert list(get_gradebook(result).loc["own", ["reference", "score"]]) == ["second", 0.8]
    assert list(result.scores["score"]) == [0, 0.8]
    assert list(result.agreement["score"]) == pytest.approx([2 / 7])
    assert list(result.references["closest"]) == ["second", "first"]
    assert result.agreement["chance"].item() == pytest.approx(2 * 4 * 3 / 20 / 7)


@pytest.mark.parametrize(
    ("graph", "status", "score"),
    [
        (nx.DiGraph(["ab", "bc", "ca", "aa"]), "scored", 4 / 7),  # cyclic, with no root
        (nx.DiGraph(["ab", "de"]), "scored", 4 / 6),
        (nx.MultiDiGraph(["ab", "ab"]), "scored", 2 / 5),
        (nx.Graph(["ba", "cb"]), "scored", 4 / 6),
        (nx.DiGraph(["ac", "bd"]), "scored", 0),  # the right words, wrongly linked
        (nx.DiGraph(), "no links", 0),
        (nx.empty_graph("abc", nx.DiGraph), "no links", 0),
        (nx.DiGraph(["ab", "xy", "yz"]), "few shared words", 2 / 7),
        (nx.DiGraph(["ax", "xy"]), "other words", float("nan")),
    ],
)
def test_every_kind_of_map_has_a_result_and_a_page(graph, status, score, tmp_path):
    result = kn.compare_maps({"own": graph}, REFERENCE)
    assert get_gradebook(result).loc["own", "status"] == status
    assert get_gradebook(result).loc["own", "score"] == pytest.approx(score, nan_ok=True)
    assert (result.save(tmp_path / "out") / "students/own.html").is_file()


def test_undirected_reference_ignores_direction_and_empty_one_raises():
    result = kn.compare_maps([nx.DiGraph(["ba"]), nx.DiGraph(["ab", "ba"])], nx.Graph(["ab"]))
    assert list(result.gradebook["score"]) == [1, 1]
    assert list(result.links["students"]) == [2]
    with pytest.raises(kn.InputError, match="has no links"):
        kn.compare_maps(REFERENCE, nx.empty_graph(3))


def test_suggestions_count_only_once_accepted(tmp_path):
    first = compare_water_class()
    path = first.save(tmp_path / "first") / "synonyms.csv"
    assert compare_water_class(synonyms=path).gradebook.equals(first.gradebook)
    sheet = pd.read_csv(path, dtype=str, keep_default_na=False).set_index("term")
    assert list(sheet.loc[["Sea", "Wind"], "same_as"]) == ["Ocean", ""]
    sheet.loc[["Sea", "Rain"], "accept"] = ["Yes", "no"]
    sheet.to_csv(path, sep=";", encoding="cp1252")  # as a European Excel saves it
    second = compare_water_class(synonyms=path)
    gained = get_gradebook(second)["matched"] - get_gradebook(first)["matched"]
    assert gained[gained > 0].to_dict() == {"map_03": 3}
    assert second.synonyms.set_index("term")["accept"][["Sea", "Rain"]].tolist() == ["Yes", "no"]
    assert second.synonyms["term"].is_unique
    with pytest.raises(kn.OutputError, match="would be lost"):
        first.save(path.parent, force=True)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("Sea,Ocean,maybe", "row 2: accept must be"),
        ("Sea,,yes", "row 2: it is accepted"),
        ("Sea,Ocean,yes\nsea,Rivers,x", "row 3: 'sea' is already"),
    ],
)
def test_invalid_synonym_sheet_raises(file, rows, message):
    with pytest.raises(kn.InputError, match=message):
        compare_water_class(synonyms=file("sheet.csv", f"term,same_as,accept\n{rows}\n"))


def test_synonym_chains_and_cycles_resolve_and_typos_are_noted():
    synonyms = {"x": "y", "y": "a", "z": "b", "b": "z", "q": "typo"}
    result = kn.compare_maps(nx.DiGraph(["xz"]), REFERENCE, synonyms=synonyms)
    assert result.gradebook["matched"].item() == 1
    assert "typo" in result.notes[0]


def test_labels_that_look_alike_are_neither_merged_nor_suggested():
    student_map = nx.path_graph(
        ["Gram +", "independent variable", "type 1 diabetes", "2. Cell"], nx.DiGraph
    )
    reference = nx.path_graph(
        ["Gram -", "dependent variable", "type 2 diabetes", "cell"], nx.DiGraph
    )
    result = kn.compare_maps(student_map, reference)
    assert result.gradebook["shared_concepts"].item() == 0
    assert list(result.synonyms.query("same_as != ''")["term"]) == ["2. Cell"]


def test_real_students_use_other_words_than_the_experts(data):
    maps, experts = data / "maps", data / "maps/expert_*.cxl"
    result = kn.compare_maps(maps, experts)
    assert list(result.gradebook["status"]) == ["other words"] * 6
    assert result.gradebook[["score", *COUNTS]].isna().all(axis=None)
    assert result.summary["reference_score"] > 2 * result.summary["reference_chance"] > 0
    suggested = result.synonyms.query("same_as != ''").set_index("term")["same_as"].to_dict()
    assert suggested["Team Work"] == "Teamwork"
    assert suggested["ROI"] == "Return on investment"
    assert kn.compare_maps(maps, experts, synonyms=suggested).summary["scored"] > 0


def test_anonymise_masks_spelling_variants_of_names(tmp_path, file):
    signatures = {
        "Zoë Müller": "Zoe Mueller\tdrew\tMULLER",
        "Pat O'Brien": "OBrien\tdrew\tSun",
        "kowalskianna_88123": "Anna\tis\tKowalski",
        "王小明": "王小明的概念图\tis\tSun",
    }
    paths = [file(f"{name}.txt", f"Sun\theats\tSea\n{text}") for name, text in signatures.items()]
    paths += [file("x.cxl", "<cmap><Dmitri></cmap>"), tmp_path / "s17.xlsx"]
    rows = [["Sun", "heats", "Sea"], ["Lena Vogt", "drew", "Sun"]]
    write_workbook({"Lena Vogt": iter(rows)}, paths[-1])
    names = "zoe mueller muller brien anna kowalski 王小明 dmitri lena vogt".split()  # noqa: SIM905
    for anonymise, expected in ((False, names), (True, [])):
        result = kn.compare_maps(paths, nx.DiGraph([("Sun", "Sea")]), anonymise=anonymise)
        directory = result.save(tmp_path / str(anonymise))
        text = "".join(path.read_text("utf-8") for path in directory.rglob("*.*")).lower()
        assert [name for name in names if name in text] == expected


def test_rerun_in_place_keeps_columns_that_the_teacher_added(tmp_path):
    path = compare_water_class().save(tmp_path / "out") / "synonyms.csv"
    sheet = pd.read_csv(path, dtype=str, keep_default_na=False).set_index("term")
    sheet.loc["Wind", "Ask in class"] = "on Monday"
    sheet.to_csv(path)
    with pytest.raises(kn.OutputError, match="would be lost"):
        compare_water_class().save(path.parent, force=True)
    compare_water_class(synonyms=path).save(path.parent, force=True)
    assert pd.read_csv(path, index_col="term").at["Wind", "Ask in class"] == "on Monday"


def test_inputs_are_never_replaced(cli):
    Path("in").mkdir()
    Path("in/al.csv").write_text(content := "from here,to there,source\nSun,Ocean,book\n")
    command = ("maps", "compare", "in", "--reference", "in/al.csv", "--force")
    command += ("--source-column", "from here", "--target-column", "to there")
    assert cli(*command, "--out", "o")[0] == 0
    assert pd.read_csv("o/links.csv")[["source", "target"]].values.tolist() == [["Sun", "Ocean"]]
    status, _, err = cli(*command, "--anonymise", "--key", "in/al.csv")
    assert status == 2 and "is an input" in err
    assert Path("in/al.csv").read_text() == content
    with pytest.raises(kn.OutputError, match=r"master\.gexf"):
        kn.compare_maps(REFERENCE, "o/master.gexf").save("o", force=True)
