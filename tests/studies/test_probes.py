import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import knownet as kn
from knownet.models.landscape.equations import simulate_reading
from knownet.studies.contrasts import compute_interaction_test, compute_paired_test
from knownet.text.spaces.loading import WordLlama

HEADER = "item,condition,text,probe\n"
PAIRS = (
    "1,inference,The vase hit the wall.,break\n1,control,The vase stood by the wall.,break\n"
    "2,inference,The wasp landed on her arm.,sting\n2,control,The leaf landed on her arm.,sting\n"
)


@pytest.fixture(scope="module")
def items():
    return pd.read_csv(kn.sample("probes.csv"))


@pytest.fixture(scope="module")
def result(items):
    return kn.probe(items)


def embed_normalized(words):
    vectors = WordLlama().embed(list(words))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@pytest.mark.parametrize(
    ("units", "parameters"),
    [("words", {}), ("forms", {"capacity": 3, "decay": 0.3, "semantic_strength": 1.5})],
)
def test_activations_equal_the_reference_equations(items, units, parameters):
    table = items.head(12).assign(probe="Does heat melt chocolate?")
    trials = kn.probe(table, units=units, **parameters).trials
    probes = embed_normalized(["heat", "melt", "chocolate"])
    for passage, trial in zip(table["text"], trials.itertuples(), strict=True):
        text = kn.Text.from_prose(passage, units=units)
        vectors = embed_normalized(text.labels)
        a = simulate_reading(
            vectors @ vectors.T, text.cycles, kn.LandscapeParameters(**parameters)
        )[0][-1]
        total = 0
        for p in probes:
            for vector, active in zip(vectors, a, strict=True):
                link = parameters.get("semantic_strength", 1) * max(p @ vector, 0)
                total += parameters.get("decay", 0.1) * (np.tanh(3 * (link - 1)) + 1) * active
        assert trial.activation == pytest.approx(total / 3, rel=1e-5)
        assert trial.cosine == pytest.approx((probes @ vectors.T).mean())


def test_the_t_test_equals_scipys(result):
    assert len(result.tests) == 6
    for test in result.tests.itertuples():
        rows = result.trials[result.trials["level"] == test.level]
        a, b = (rows.loc[rows["condition"] == c, test.measure] for c in ("inference", "control"))
        expected = stats.ttest_rel(a, b)
        assert (test.t, test.p, test.df) == pytest.approx((*expected, 11))
        assert (test.low, test.high) == pytest.approx(tuple(expected.confidence_interval()))
        assert test.d == pytest.approx(test.t / 12**0.5)


def test_the_interaction_equals_that_of_a_two_way_anova():
    y = np.random.default_rng(0).normal(size=(9, 3, 2))  # item, level, condition
    residual = (
        y - y.mean(1, keepdims=True) - y.mean(2, keepdims=True) + y.mean((1, 2), keepdims=True)
    )
    effect, error = (
        9 * np.square(residual.mean(0)).sum(),
        np.square(residual - residual.mean(0)).sum(),
    )
    differences = list((y[..., 0] - y[..., 1]).T)
    test = compute_interaction_test(differences, within_items=True)
    assert (test["F"], test["df"], test["df_error"]) == pytest.approx((effect / error * 8, 2, 16))
    assert test["partial_eta_squared"] == pytest.approx(effect / (effect + error))
    uneven = [differences[0][:5], *differences[1:]]
    between = compute_interaction_test(uneven, within_items=False)
    assert (between["F"], between["p"]) == pytest.approx(tuple(stats.f_oneway(*uneven)))


def test_identical_passages_give_no_test():
    test = compute_paired_test(np.array([0.1, 0.2]), np.array([0.1, 0.2]))
    assert np.isnan(test["p"]) and test["higher_in"] == 0


def test_effect_disappears_with_shuffled_probes(items):
    subset = items[items["introduction"] == "none"]
    assert kn.probe(subset).tests["p"][0] < 0.05
    assert kn.probe(subset.assign(probe=np.roll(subset["probe"], 6))).tests["p"][0] > 0.05


def test_row_order_case_and_capitals_change_nothing(items, result):
    typed = items.sample(frac=1, random_state=1).assign(
        probe=items["probe"].str.upper(), rt=range(72)
    )
    typed.loc[typed.index[-5:], "condition"] = typed["condition"].str.title()
    other = kn.probe(typed.rename(columns=str.title))
    assert sorted(other.tests["t"]) == pytest.approx(sorted(result.tests["t"]))
    assert other.interactions["F"].tolist() == pytest.approx(result.interactions["F"].tolist())


def test_between_item_factor_and_third_condition_are_tested(items):
    subset = items[items["introduction"] == "none"].assign(half=lambda t: t["item"] > 6)
    test = kn.probe(subset, factor="half").interactions.iloc[0]
    assert (test["within_items"], test["df_error"]) == (False, 10)
    third = subset[subset["condition"] == "inference"].assign(condition="again")
    tests = kn.probe(pd.concat([subset, third])).tests
    assert set(tests["control"]) == {"control"} and tests["t"][0] == tests["t"][1]


def test_items_with_unknown_probes_are_left_out_and_named(file):
    space = file("v.txt", "vase 1 0\nwall 0 1\nbreak 1 1\nsting 1 2\nwasp 1 3\n")
    unknown_pair = "3,inference,The vase fell.,zonk\n3,control,The vase stood.,zonk\n"
    result = kn.probe(file("p.csv", HEADER + PAIRS + unknown_pair), space=space)
    assert set(result.trials["item"]) == {"1", "2"}
    assert "'zonk'" in result.notes[0] and "left out" in result.notes[1]
    with pytest.raises(kn.InputError, match=r"row 2: .* know the probe 'zonk'"):
        kn.probe(file("p.csv", HEADER + PAIRS.replace("break", "zonk")), space=space)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("3,inference,The dog growled.,bite\n", "row 6: item 3 is unpaired: it has no 'control'"),
        ("3,inference,A dog ran.,bite\n3,contrl,A dog sat.,bite\n", "row 7: item 3 is unpaired"),
        ("2,control,The dog growled.,bite\n", "row 6: item 2 has a second 'control'"),
        ("3,inference,A dog ran.,\n", "row 6: the probe is empty"),
        ("3,inference,It was.,bite\n3,control,A dog sat.,bite\n", "row 6: .* no content words"),
        ("3,inference,A dog ran.,Is it?\n3,control,A dog sat.,bite\n", "row 6: the probe"),
        (
            "3,inference,Der Hund lief in den Wald.,bite\n3,control,Dogs sat.,bite\n",
            "row 6.*German",
        ),
    ],
)
def test_errors_name_the_row(file, rows, message):
    with pytest.raises(kn.InputError, match=message):
        kn.probe(file("p.csv", HEADER + PAIRS + rows))


def test_a_missing_level_is_named(items):
    with pytest.raises(kn.InputError, match="row 2: item 1 is unpaired: it has no 'neutral'"):
        kn.probe(items.drop([2, 3]))


def test_command_reports_tests_and_replaces_its_files(cli, result, file):
    status, out, _ = cli("probe", kn.sample("probes.csv"), "--json")
    summary = json.loads(out)
    assert status == 0
    assert [test["t"] for test in summary["tests"]] == pytest.approx(result.tests["t"].tolist())
    directory = Path(summary["out"])
    assert len(pd.read_csv(directory / "interactions.csv")) == 2
    status, out, _ = cli("probe", file("p.csv", HEADER + PAIRS), "--out", directory, "--force")
    assert "t(1) =" in out and "Plain cosine" in out
    assert {f.name for f in directory.iterdir()} == {
        "trials.csv",
        "tests.csv",
        "probes.png",
        "run.json",
    }
