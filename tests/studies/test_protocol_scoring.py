"""Input, corrections, output and the command of the scoring of written recalls."""

import json
from importlib.util import find_spec

import docx
import numpy as np
import pandas as pd
import pytest

import knownet as kn
from conftest import missing
from knownet.studies.protocols import page, scoring
from knownet.studies.protocols.corrections import (
    calibrate_threshold,
    compute_kappa,
    find_best_threshold,
)

STORY, RECALLS = kn.sample("lighthouse.txt"), kn.sample("lighthouse_recalls.csv")
TEXT = kn.Text.from_cycles(["A wolf attacked the flock.", "The shepherd rang a bell."])
WOLF, BELL = "A wolf attacked the whole flock", "Later, the shepherd rang his bell"


@pytest.fixture(scope="module")
def result():
    return kn.score_protocols(STORY, RECALLS)


def list_recalled(result):
    return result.scores.query("recalled")[["participant", "unit"]].to_numpy().tolist()


def test_tables_have_their_columns_and_order(result):
    assert list(result.scores) == ["participant", "unit", "probability", "recalled", "evidence"]
    expected = kn.predict_recall(STORY)
    assert result.scores["unit"].tolist() == expected["unit"].tolist() * 8
    assert result.recall["text"].tolist() == expected["text"].tolist()
    by_unit = result.scores.groupby("unit")["recalled"].mean()
    assert result.recall["recall"].tolist() == by_unit.tolist()
    by_participant = result.scores.groupby("participant")["recalled"].sum()
    assert result.participants["recalled"].tolist() == by_participant.tolist()


@pytest.mark.parametrize(
    "content",
    [
        f'participant,transcript\n007,{WOLF}\nB,"{BELL}"\n',
        f"\ufeffStudy 2\r\n\r\nSubject ID;Age;Free recall\r\n007;20;{WOLF}\r\nB;31;{BELL}\r\n",
        f"id\tresponse\tWhat do you remember?\n007\t1\t{WOLF}\nB\t2\t{BELL}\n",
        f"ResponseId\tQ2\nResponse ID\tWrite down all that you recall\n007\t{WOLF}\nB\t{BELL}",
        f"Respondent ID\tWhat happened?\n\tOpen-Ended Response\n007\t{WOLF}\nB\t{BELL}",
        f"id\trecall\tcomment\n007\twolf attacked flock\t{BELL}\nB\tshepherd rang bell\t{WOLF}",
        "StartDate,ResponseId,Q1,Q2\nStart Date,Response ID,How old are you in years?,Write it\n"
        '"{""ImportId"":""a""}","{""ImportId"":""b""}","{""ImportId"":""c""}",'
        f'"{{""ImportId"":""d""}}"\n2026-01-02 10:00,007,20,{WOLF}\n2026-01-02 10:05,B,31,"{BELL}"',
    ],
)
def test_survey_exports_give_the_same_scores(file, content):
    result = kn.score_protocols(TEXT, file("survey.csv", content))
    assert list_recalled(result) == [["007", 1], ["B", 2]]


def test_ids_in_memory_keep_their_type():
    frame = pd.DataFrame({"participant": [7, 3, 5], "transcript": [WOLF, np.nan, BELL]})
    indexed = frame.set_index("participant")
    for protocols in (frame, indexed, indexed["transcript"], indexed["transcript"].to_dict()):
        result = kn.score_protocols(TEXT, protocols)
        assert list_recalled(result) == [[7, 1], [5, 2]]
        assert result.notes == ("Empty, and counted as recalling nothing: '3'.",)


def test_ambiguous_columns_need_an_option(file):
    path = file("survey.csv", f'Person,Q1,Q2\nA,{WOLF},"{BELL}"\n')
    with pytest.raises(kn.InputError, match="--participant-column, one of 'Person'"):
        kn.score_protocols(TEXT, path)
    with pytest.raises(kn.InputError, match=r"'q1', 'q2' may each be.*--transcript-column"):
        kn.score_protocols(TEXT, path, participant_column="Person")
    result = kn.score_protocols(TEXT, path, participant_column="Person", transcript_column="Q2")
    assert list_recalled(result) == [["A", 2]]


def test_duplicate_ids_are_named(file, tmp_path):
    table = file("survey.csv", f"participant,transcript\nAna,{WOLF}\nBen,{WOLF}\nana,{WOLF}\n")
    with pytest.raises(kn.InputError, match=r"'Ana' \(first in row 2 and row 4\)"):
        kn.score_protocols(TEXT, table)
    file("Ben.txt", WOLF), file("Ben.md", BELL)
    with pytest.raises(kn.InputError, match=r"'Ben' \(first in Ben.md and Ben.txt\)"):
        kn.score_protocols(TEXT, tmp_path)
    with pytest.raises(kn.InputError, match="more than one row has the unit '1'"):
        kn.score_protocols(file("units.csv", f"unit,text\n1,{WOLF}\n1,{WOLF}\n"), {"A": WOLF})


def test_unreadable_files_are_named_and_the_others_scored(cli, file, tmp_path):
    story = file("story.txt", " ".join(TEXT.labels))
    file("p2.txt", WOLF), file("p3.txt", b""), file("p4.docx", "damaged"), file("p5.jpg", "x")
    document = docx.Document()
    document.add_paragraph(BELL)
    document.save(tmp_path / "p10.docx")
    with pytest.warns(kn.KnownetWarning, match=r"Not scored: p[45]"):
        result = kn.score_protocols(story, tmp_path)
    assert list(result.transcripts) == ["p2", "p3", "p10"]
    assert list_recalled(result) == [["p2", 1], ["p10", 2]]
    for _ in range(2):  # the second run finds the first one's output among the protocols
        status, out, err = cli("score", story, tmp_path, "--json")
        summary = json.loads(out)
        assert (status, summary["participants"], len(summary["skipped"])) == (1, 3, 2)
        assert "p4.docx" in err and "p5.jpg" in err


@pytest.mark.parametrize(
    ("protocols", "options", "message"),
    [
        ({}, {}, "no protocol to score"),
        ("missing", {}, "no such file or directory"),
        ({"A": 3}, {}, "protocol of A must be a string"),
        ({"A": "word " * 20_000}, {}, "limit is 60,000"),
        ({"A": WOLF}, {"threshold": 0}, "threshold must be above 0"),
        ({"A": WOLF}, {"calibrate": True}, "calibrate needs corrections"),
    ],
)
def test_invalid_arguments_are_refused(protocols, options, message):
    with pytest.raises(kn.InputError, match=message):
        kn.score_protocols(TEXT, protocols, **options)


def test_size_limits_are_refused(monkeypatch):
    with pytest.raises(kn.LimitError, match="2,001 units"):
        kn.score_protocols(kn.Text.from_cycles(["wolf"] * 2001), {"A": WOLF})
    monkeypatch.setattr(scoring, "MAX_SCORES", 3)
    with pytest.raises(kn.LimitError, match="4 scores"):
        kn.score_protocols(TEXT, {"A": WOLF, "B": BELL})


def test_threshold_has_the_highest_kappa():
    rng = np.random.default_rng(0)
    probabilities = rng.random(200).round(2)
    human = probabilities + rng.normal(0, 0.15, 200) > 0.25
    best = max(compute_kappa(probabilities >= value, human) for value in probabilities)
    threshold = find_best_threshold(probabilities, human)
    assert compute_kappa(probabilities >= threshold, human) == pytest.approx(best)


def test_cross_validation_removes_the_optimism_of_calibration():
    rng, in_sample, held_out = np.random.default_rng(0), [], []
    for _ in range(50):
        probabilities, human = rng.random(40), rng.random(40) < 0.5
        threshold, verdicts = calibrate_threshold(probabilities, human, np.arange(40) // 10)
        in_sample.append(compute_kappa(probabilities >= threshold, human))
        held_out.append(compute_kappa(verdicts, human))
    assert np.mean(in_sample) > 0.1 > 0.05 > np.mean(held_out)


def test_edited_table_is_applied_and_calibrates(cli, tmp_path):
    cli("score", STORY, RECALLS, "--out", "first")
    table = pd.read_csv(tmp_path / "first/scores.csv")
    checked = table["participant"].isin(["P02", "P03", "P04"])
    table.loc[checked, "checked"] = 1
    table.loc[checked, "recalled"] = (table["probability"] >= 0.25).astype(int)  # a lenient scorer
    table.loc[1, "recalled"] = 0  # changed, but not marked
    table.sort_values("probability").to_csv(tmp_path / "first/scores.csv", sep=";", decimal=",")
    arguments = ("score", STORY, RECALLS, "--corrections", "first/scores.csv", "--calibrate")
    status, out, err = cli(*arguments, "--out", "second", "--json")
    summary = json.loads(out)
    assert (status, summary["agreement"]["rows"]) == (0, checked.sum())
    assert summary["threshold"] == pytest.approx(0.25, abs=0.05)
    assert summary["agreement"]["kappa"] > summary["agreement"]["uncalibrated_kappa"]
    assert "Applied 1 changed row" in err
    second = pd.read_csv(tmp_path / "second/scores.csv")
    expected = (table["probability"] >= summary["threshold"]) & (table.index != 1)
    assert second["recalled"].tolist() == expected.tolist()

    # Neither the input nor any other edited table is replaced.
    for command in (arguments, ("score", STORY, RECALLS)):
        status, _, err = cli(*command, "--out", "first", "--force")
        assert (status, "scores.csv" in err) == (2, True)


def test_plain_table_of_verdicts_gives_kappa():
    verdicts = {"participant": list("AABB"), "unit": [1, 2, 1, 2], "recalled": [1, 1, 0, 1]}
    result = kn.score_protocols(TEXT, {"A": WOLF, "B": BELL}, corrections=pd.DataFrame(verdicts))
    assert (result.agreement["accuracy"], result.agreement["kappa"]) == (0.75, 0.5)
    assert result.recall["recall"].tolist() == [0.5, 1]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("A,9,1,1,", "the unit '9' is not in the text"),
        ("Z,1,1,1,", "the participant 'Z' is not in the protocols"),
        ("A,1,1,1,A fox hid", "row 2: unit 1 is 'A fox hid' here"),
        ("A,1,1,1,\nA,1,0,1,", "row 3: row 2 also has participant A"),
        ("A,1,maybe,1,", "row 2: recalled must be 1"),
        ("A,1,1,0,", "no row is changed or checked"),
        ("A,1,1,1,", "calibration needs 20 checked rows"),
    ],
)
def test_mismatched_corrections_are_named(file, rows, message):
    corrections = file("edited.csv", f"participant,unit,recalled,checked,unit_text\n{rows}\n")
    with pytest.raises(kn.InputError, match=message):
        kn.score_protocols(TEXT, {"A": WOLF}, corrections=corrections, calibrate=True)


def test_rates_are_accepted_by_evaluate(result, tmp_path):
    evaluation = kn.evaluate(result.save(tmp_path / "out") / "recall.csv")
    assert evaluation.units["recall"].tolist() == result.recall["recall"].tolist()


HEAT = {"A": "Heat is energy in transference.", "B": "The unit of heat is the calorie."}
# The second unit has no content word, and the names differ from the propositions' ids.
UNITS = "unit,cycle,text\n0,1,A wolf attacked the flock\n1,1,and it did\n2,2,A bell rang\n"


@pytest.mark.parametrize("kind", ["prose", "units", "propositions"])
def test_tables_are_accepted_as_a_protocol(kind, file, tmp_path):
    text, protocols = {
        "prose": (STORY, RECALLS),
        "units": (file("units.csv", UNITS), {"A": "A bell rang.", "B": ""}),
        "propositions": (kn.sample("heat.csv"), HEAT),
    }[kind]
    result = kn.score_protocols(text, protocols)
    directory = result.save(tmp_path / "out")
    model = kn.CECI(text, protocol=directory / "recall.csv")
    labels = {
        unit.id: unit.cells["label"] or unit.cells["proposition"] for unit in model.text.units
    }
    expected = result.recall.query("recall >= 0.5")["text"].tolist()
    assert [labels[name] for name in model.protocols["group"]] == expected != []
    by_participant = kn.CECI(text, protocol=directory / "scores.csv").protocols
    assert list(map(len, by_participant.values())) == result.participants["recalled"].tolist()
    assert kn.CECI(text, protocol=result.recall).protocols == model.protocols


def test_protocol_scored_against_other_units_is_refused(result, tmp_path):
    directory = result.save(tmp_path / "out")
    for name in ("recall.csv", "scores.csv"):
        with pytest.raises(kn.InputError, match=r"row 2: T1 is .*Lamp.* here, but 'A wolf"):
            kn.CECI(TEXT, protocol=directory / name)


def test_parser_finds_the_clauses(file):
    if find_spec("en_core_web_sm") is None:
        missing("install spaCy and its pipeline en_core_web_sm")
    story = file("story.txt", "The shepherd thinks that a wolf attacks the flock.")
    result = kn.score_protocols(story, {"A": WOLF}, parser="en_core_web_sm")
    assert result.recall.query("recall == 1")["text"].tolist() == ["that a wolf attacks the flock."]
    assert result.settings["parser"] == "en_core_web_sm"


def test_command_output_feeds_the_read_command(cli, file):
    recalls = file("heat_recalls.csv", pd.Series(HEAT).to_csv(header=["recall"], index_label="id"))
    assert cli("score", kn.sample("heat.csv"), recalls, "--out", "scored")[0] == 0
    # The table of rates is also the table of propositions.
    status, out, _ = cli(
        "read", "scored/recall.csv", "--model", "ceci", "--protocol", "scored/recall.csv"
    )
    assert (status, "Against group" in out) == (0, True)


def test_page_lists_least_certain_units_first_and_marks_evidence(result, open_page, tmp_path):
    view = open_page(result.save(tmp_path / "out") / "report.html")
    participant = result.participants.loc[result.participants["uncertain"].idxmax(), "participant"]
    scores = result.scores[result.scores["participant"] == participant]
    order = (scores["probability"] - 0.5).abs().sort_values(kind="stable").index
    assert view.locator("#units .name").all_inner_texts() == [*map(str, scores["unit"][order])]
    assert view.locator("mark.selected").inner_text() == scores["evidence"][order[0]]
    view.select_option("#order", "reading")
    assert view.locator("#units .text").all_inner_texts() == result.recall["text"].tolist()
    view.click("#next")
    assert participant not in view.locator("#protocol-title").inner_text()


def test_markup_and_formulas_stay_text(open_page, tmp_path):
    name = "=1+1</script><img src=x onerror=alert(1)>"
    result = kn.score_protocols(TEXT, {name: f"😀😀 {name}. {WOLF}"})
    directory = result.save(tmp_path / "out")
    view = open_page(directory / "report.html")
    assert name in view.locator("#transcript").inner_text()
    assert view.locator("mark").all_inner_texts() == ["wolf attacked the whole flock"]
    assert f"\n'{name},1," in (directory / "scores.csv").read_text(encoding="utf-8")


def test_page_says_when_it_omits_protocols(result, monkeypatch, tmp_path):
    monkeypatch.setattr(page, "MAX_PROTOCOL_BYTES", 3000)
    html = (result.save(tmp_path / "out") / "report.html").read_text(encoding="utf-8")
    assert "protocols with the most uncertain verdicts" in html
