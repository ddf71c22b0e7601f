import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

import knownet as kn
from knownet.studies.recall import compute_spearman


@pytest.fixture(scope="module")
def table():
    units = kn.predict_recall(kn.sample("lighthouse.txt"))[["text"]]
    recall = np.random.default_rng(0).random(len(units)).round(2)
    return units.assign(cycle=np.arange(len(units)) // 2, recall=recall)


@pytest.fixture(scope="module")
def human_evaluation(data):
    return kn.evaluate(data / "recall")


def get_rho(result, name, predictor):
    return result.scores.set_index(["name", "predictor"]).loc[(name, predictor), "rho"]


def test_strength_correlations_match_documented_values(human_evaluation):
    assert get_rho(human_evaluation, "cutler", "strength") == pytest.approx(0.16, abs=0.02)
    assert get_rho(human_evaluation, "cyoa", "strength") == pytest.approx(0.35, abs=0.02)
    assert get_rho(human_evaluation, "all", "length") == pytest.approx(0.39, abs=0.01)


def test_the_prediction_beats_every_baseline_in_both_data_sets(human_evaluation):
    for name in ("cutler", "cyoa"):
        others = [
            get_rho(human_evaluation, name, p)
            for p in ("strength", "length", "position", "summed_cosines")
        ]
        assert get_rho(human_evaluation, name, "predicted_recall") > max(others)


def test_scores_equal_scipys(human_evaluation):
    for row in human_evaluation.scores[human_evaluation.scores["level"] == "text"].itertuples():
        units = human_evaluation.units[human_evaluation.units["name"] == row.name]
        assert row.rho == pytest.approx(spearmanr(units[row.predictor], units["recall"])[0])
        assert row.low < row.rho < row.high


def test_intervals_distinguish_a_true_predictor_from_noise(table, file):
    path = file("t.csv", table.assign(prediction=table["recall"] * 7).to_csv(index=False))
    scores = kn.evaluate(path).overall.set_index("predictor")
    assert scores.loc["prediction", "low"] == pytest.approx(1)
    assert scores.loc["prediction", "gain_low"] > 0
    assert scores.loc["predicted_recall", "low"] < 0 < scores.loc["predicted_recall", "high"]


def test_equivalent_table_formats_give_equal_scores(table, file):
    expected = kn.evaluate(file("t.csv", table.to_csv(index=False))).overall["rho"].tolist()
    backwards = table.sort_values("cycle", ascending=False, kind="stable")
    for text in (
        "Study 1\n\n" + backwards.to_csv(index=False, sep=";", decimal=","),
        table.assign(recall=[f"{100 * r:g}%" for r in table["recall"]]).to_csv(index=False),
        table.assign(Centrality=1 + 4 * table["recall"]).drop(columns="recall").to_csv(),
    ):
        assert kn.evaluate(file("t.csv", text)).overall["rho"].tolist() == pytest.approx(expected)


def test_unscored_units_are_read_but_not_scored(table, file):
    result = kn.evaluate(file("t.csv", table.assign(recall=table["recall"][2:]).to_csv()))
    assert len(result.units) == len(table) and "2 units without recall" in result.notes[0]
    expected = spearmanr(result.units["strength"][2:], table["recall"][2:])[0]
    assert get_rho(result, "all", "strength") == pytest.approx(expected)


@pytest.mark.parametrize("value", ["1.2", "-0.1", "120%", "many"])
def test_recall_out_of_range_names_the_row(table, file, cli, value):
    invalid = table.astype({"recall": str})
    invalid.loc[3, "recall"] = value
    status, _, error = cli("evaluate", file("t.csv", invalid.to_csv(index=False)))
    assert status == 2 and "t.csv, row 5: recall" in error and value in error
    assert [path.name for path in Path().iterdir()] == ["t.csv"]


def test_command_skips_result_directories_in_its_input(table, file, cli):
    file("a.csv", table.to_csv(index=False))
    file("b.csv", table.drop(columns="cycle").to_csv(index=False))
    status, out, _ = cli("evaluate", ".", "--out", "first")
    assert status == 0 and out.count("(baseline)") == 3
    summary = json.loads(cli("evaluate", ".", "--json", "--out", "second")[1])
    assert summary["texts"] == 2
    assert Path("first/scores.csv").read_text() == Path("second/scores.csv").read_text()
    assert pd.read_csv("first/units.csv")["name"].unique().tolist() == ["a", "b"]


def test_resampling_by_counts_equals_ranking_each_resample():
    rng = np.random.default_rng(0)
    values, drawn = rng.integers(6, size=(4, 30)).astype(float), rng.integers(30, size=(20, 30))
    counts = np.array([np.bincount(row, minlength=30) for row in drawn])
    expected = [
        [spearmanr(values[0, indices], row[indices])[0] for indices in drawn] for row in values[1:]
    ]
    assert np.allclose(compute_spearman(values, counts), expected)
