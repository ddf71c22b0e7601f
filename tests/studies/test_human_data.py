import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

import knownet as kn
from knownet.studies.human_data import read_studies

LABELS = ["A wolf came.", "It howled.", "The sheep fled.", "It howled.", "Dawn broke."]
VALUES = {"Ana": [1, 0, 1, 0, 1], "Ben": [1, 1, 0, 0, 1]}


@pytest.fixture
def long_table():
    return pd.concat(
        pd.DataFrame({"participant": name, "unit": range(1, 6), "text": LABELS, "recall": values})
        for name, values in VALUES.items()
    ).reset_index(drop=True)


def assert_expected_study(data):
    (study,) = read_studies(data)
    assert list(study.text.labels) == LABELS
    assert study.human["recall"].tolist() == [1, 0.5, 0.5, 0, 1]
    assert {name: row["recall"].tolist() for name, row in study.individual.items()} == VALUES


def test_every_form_of_participant_data_gives_the_same_study(long_table, file, tmp_path):
    scores = long_table.drop(columns="text").rename(columns={"recall": "recalled"})
    long_table.to_excel(tmp_path / "a.xlsx", index=False)
    for data in (
        long_table,
        [long_table],
        {"wolf": tmp_path / "a.xlsx"},
        long_table.drop(columns="unit"),
        long_table.sort_values("unit", kind="stable"),
        long_table.astype({"recall": bool}).rename(columns={"participant": "Participant ID"}),
        file("b.csv", long_table.to_csv(sep=";"), "utf-16"),
        (kn.Text.from_cycles(LABELS), scores[::-1]),
        (file("wolf.txt", " ".join(LABELS)), scores),
    ):
        assert_expected_study(data)


def test_story_column_separates_texts(long_table):
    table = pd.concat([long_table.assign(story="one"), long_table.assign(story="two")])
    assert [study.name for study in read_studies(table)] == ["one", "two"]
    with pytest.raises(kn.InputError, match="unit '1' of participant 'Ana' is already in row 2"):
        read_studies(table.drop(columns="story"))


def test_missing_row_is_unscored_only_if_units_have_ids(long_table):
    (study,) = read_studies(long_table.drop(index=2))
    assert np.isnan(study.individual["Ana"]["recall"][2])
    assert study.human["recall"][2] == 0
    with pytest.raises(kn.InputError, match=r"'Ben' and 'Ana' differ in the units 'The sheep"):
        read_studies(long_table.drop(index=2, columns="unit"))


def test_mismatched_units_are_named(long_table):
    with pytest.raises(kn.InputError, match="the units '5' are not among the 4"):
        read_studies((kn.Text.from_cycles(LABELS[:4]), long_table))
    with pytest.raises(kn.InputError, match="the units '6' of Text have no row"):
        read_studies((kn.Text.from_cycles([*LABELS, "The end."]), long_table))
    with pytest.raises(kn.InputError, match=r"the pair \(text, scores\)"):
        read_studies(long_table.drop(columns="text"))
    long_table.loc[9, "text"] = "Night fell."
    with pytest.raises(kn.InputError, match=r"row 11: .* differ in the units 'Night fell"):
        read_studies(long_table)


def test_scored_protocols_are_accepted_as_a_result_a_pair_and_a_directory(tmp_path):
    text = kn.sample("lighthouse.txt")
    scored = kn.score_protocols(text, kn.sample("lighthouse_recalls.csv"))
    scored.save(tmp_path / "lighthouse")
    for data in (scored, (text, scored.scores), tmp_path / "lighthouse", tmp_path):
        (study,) = read_studies(data)
        assert len(study.individual) == scored.scores["participant"].nunique()
        assert list(study.text.labels) == scored.recall["text"].tolist()
        np.testing.assert_allclose(study.human["recall"], scored.recall["recall"], atol=1e-3)


@pytest.mark.parametrize(
    ("model", "predictor"),
    [(kn.ConstructionIntegration, "memory_strength"), (kn.CECI, "cued_recall")],
)
def test_evaluate_scores_propositional_models(model, predictor, cli):
    table = pd.read_csv(kn.sample("heat.csv"))
    table["recall"] = np.random.default_rng(0).random(len(table))
    expected = spearmanr(model(knowledge=0.5).run().learner.recalled, table["recall"]).statistic
    result = kn.evaluate(table, model=model, knowledge=0.5)
    assert result.overall.set_index("predictor").loc[predictor, "rho"] == pytest.approx(expected)
    assert result.units["recall"].tolist() == table["recall"].tolist()
    pd.DataFrame({"text": LABELS, "recall": VALUES["Ana"]}).to_csv("units.csv")
    status, output, _ = cli("evaluate", "units.csv", "--model", model.name, "--buffer-size", 1)
    assert (status, predictor in output) == (0, True)
