import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

import knownet as kn
from knownet.studies.fitting.problem import draw_counts
from knownet.studies.fitting.ranges import build_ranges
from knownet.studies.fitting.reading import RankCriterion, compute_standard_ranks

DECAY = {"decay": (0.05, 0.9)}


class PointParameters(kn.Parameters):
    x: float = kn.parameter(0.9, "The first coordinate.", ge=0, le=1)
    y: float = kn.parameter(0.9, "The second coordinate.", ge=0, le=1)
    count: int = kn.parameter(1, "An integer.", ge=0, le=9)
    unbounded: float = kn.parameter(0.0, "A parameter without bounds.")


class PointLearner(kn.Learner):
    def setup(self):
        self.network = nx.Graph()

    def step(self):
        pass


class PointModel(kn.Simulation):
    learner_class, parameter_class = PointLearner, PointParameters

    def __init__(self, target=None, **options):
        self.target = target
        super().__init__(1, **options)


def fit_point(function, bounds, **options):
    return kn.fit_parameters(
        PointModel, None, bounds, loss=lambda result: function(result.learner.params), **options
    )


def get_column(fit, column):
    return fit.estimates.set_index("parameter")[column].to_dict()


@pytest.fixture(scope="module")
def unit_tables():
    """Four texts: the clauses of the sample story in different orders, two in each cycle."""
    units = kn.predict_recall(kn.sample("lighthouse.txt"))[["text"]]
    cycles = np.arange(len(units)) // 2
    return {
        name: units.sample(frac=1, random_state=seed, ignore_index=True).assign(cycle=cycles)
        for seed, name in enumerate("abcd")
    }


def simulate_recall(table, model=kn.Landscape, output="strength", **parameters):
    """Return `table` with recall that rises with the `output` of a Mesa model."""
    text = kn.Text.from_cycles(rows["text"] for _, rows in table.groupby("cycle"))
    values = getattr(model(text, rng=0, **parameters).run().learner, output).to_numpy()
    return table.assign(recall=(values / values.max()) ** 2)


def simulate_study(tables, **options):
    return {name: simulate_recall(table, **options) for name, table in tables.items()}


@pytest.fixture(scope="module")
def random_study(unit_tables):
    rng = np.random.default_rng(0)
    return {name: t.assign(recall=rng.random(len(t))) for name, t in unit_tables.items()}


@pytest.fixture(scope="module")
def random_fit(random_study):
    return kn.fit_parameters("landscape", random_study, DECAY, evaluations=64)


def test_landscape_parameters_are_recovered(unit_tables):
    expected = {"decay": 0.3, "capacity": 3.0, "learning_rate": 0.4}
    bounds = {**DECAY, "capacity": (1, 10), "learning_rate": (0.05, 2)}
    fit = kn.fit_parameters(kn.Landscape, simulate_study(unit_tables, **expected), bounds)
    assert fit.best_parameters == pytest.approx(expected, rel=0.15)
    for row in fit.estimates.itertuples():
        assert row.identified
        assert row.low <= expected[row.parameter] <= row.high
    assert fit.scores["fitted"].min() > 0.99 > fit.scores["default"].max()
    assert "That is better than the default parameters" in fit.findings[1]


def test_random_recall_identifies_nothing_and_shows_no_gain(random_fit):
    assert get_column(random_fit, "identified") == {"decay": False}
    overall = random_fit.overall.set_index("predictor")
    assert list(overall.index) == ["fitted", "default", "length", "position", "summed_cosines"]
    assert overall.loc["default", "low"] < 0 < overall.loc["default", "high"]
    assert random_fit.scores["fitted"].mean() < random_fit.in_sample["fitted"].mean()


def test_chance_fit_with_wide_interval_is_reported_as_chance(random_fit):
    (row,) = random_fit.estimates.itertuples()
    assert row.high - row.low > (row.upper_bound - row.lower_bound) / 2
    assert row.status == "no fit"
    assert "No setting fits better than chance" in random_fit.findings[-1]


def test_held_out_text_does_not_affect_its_parameters(random_study, random_fit):
    changed = random_study | {"a": simulate_recall(random_study["a"], decay=0.12)}
    fit = kn.fit_parameters("landscape", changed, DECAY, evaluations=64)
    is_equal = fit.scores["decay"] == random_fit.scores["decay"]
    assert is_equal[0]
    assert not is_equal[1:].all()


def test_scores_equal_those_of_evaluate(random_study, random_fit):
    for row in random_fit.scores.itertuples():
        for column, options in (("fitted", {"decay": row.decay}), ("default", {})):
            rho = kn.evaluate(random_study[row.text], **options).overall.set_index("predictor")[
                "rho"
            ]
            assert getattr(row, column) == pytest.approx(rho["strength"])
        assert row.length == pytest.approx(rho["length"])


def test_same_seed_repeats_the_fit(random_study, random_fit):
    fit = kn.fit_parameters("landscape", random_study, DECAY, evaluations=64)
    pd.testing.assert_frame_equal(fit.estimates, random_fit.estimates)
    pd.testing.assert_frame_equal(fit.trials, random_fit.trials)


def test_one_text_has_no_headline_score(random_study, cli, tmp_path):
    random_study["a"].to_csv("a.csv")
    arguments = ["fit", "landscape", "a.csv", "--free", "decay", "--evaluations", 32]
    status, output, _ = cli(*arguments, "--out", "out")
    assert status == 0
    assert output.startswith("With only one text, no cross-validation by text is possible")
    assert "ρ" not in output
    page = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert "held-out Spearman" not in page
    assert "In-sample scores" in page
    assert pd.read_csv("out/scores.csv").empty


def test_measure_selects_the_column_and_the_output(unit_tables):
    study = simulate_study(unit_tables, output="summed_activation", decay=0.25)
    study = {
        n: t.assign(importance=7 * t["recall"], recall=t["recall"][::-1].to_numpy())
        for n, t in study.items()
    }
    fit = kn.fit_parameters("landscape", study, DECAY, measure=("importance", "summed_activation"))
    assert fit.best_parameters["decay"] == pytest.approx(0.25, abs=0.02)


def test_fit_without_a_space_recovers_decay(unit_tables):
    study = simulate_study(unit_tables, space="none", decay=0.3)
    fit = kn.fit_parameters("landscape", study, DECAY, space="none", evaluations=128)
    assert fit.best_parameters["decay"] == pytest.approx(0.3, abs=0.02)


def test_participants_are_recovered_separately(unit_tables):
    expected = {"Ana": 0.12, "Ben": 0.3, "Cy": 0.2}
    rows = [
        simulate_recall(table, decay=decay).assign(story=name, participant=participant)
        for participant, decay in expected.items()
        for name, table in unit_tables.items()
    ]
    rows[0].loc[:2, "recall"] = np.nan
    rows.append(rows[1].assign(participant="Nil", recall=0))
    fit = kn.fit_parameters("landscape", pd.concat(rows), DECAY, by_participant=True)
    estimates = fit.participants.set_index("participant")["estimate"].to_dict()
    assert estimates == pytest.approx(expected, abs=0.02)
    means = fit.participant_scores[["fitted", "group"]].mean()
    assert means["fitted"] > 0.99 > means["group"]
    assert any("'Nil in b'" in note for note in fit.notes)


def test_ci_integer_parameter_is_recovered_and_an_inert_one_is_reported(unit_tables):
    tables = {name: unit_tables[name] for name in "ab"}
    study = simulate_study(
        tables, model=kn.ConstructionIntegration, output="recalled", buffer_size=4
    )
    fit = kn.fit_parameters(
        "ci", study, {"buffer_size": (0, 6), "knowledge": (0, 2)}, evaluations=16
    )
    assert fit.best_parameters == {"buffer_size": 4, "knowledge": 1}
    assert type(fit.best_parameters["buffer_size"]) is int
    assert get_column(fit, "status")["knowledge"] == "no effect"


def test_ceci_prior_is_fitted_to_a_table_of_propositions():
    table = pd.read_csv(kn.sample("heat.csv"))
    rows = [
        table.assign(
            participant=name, recall=kn.CECI(prior_K1=prior).run().learner.recalled.to_numpy()
        )
        for name, prior in (("novice", 0.6), ("expert", 0.02))
    ]
    fit = kn.fit_parameters(
        "ceci", pd.concat(rows), {"prior_K1": (0, 1)}, by_participant=True, evaluations=32
    )
    estimates = fit.participants.set_index("participant")["estimate"]
    assert estimates["expert"] < 0.15 < estimates["novice"]
    assert "not validated" in fit.findings[-1]


def test_invalid_parameter_combinations_are_skipped():
    table = pd.read_csv(kn.sample("heat.csv")).assign(recall=np.linspace(0, 1, 10))
    fit = kn.fit_parameters("ceci", table, ["decay"], evaluations=16)
    assert (fit.trials["loss"].isna() == (fit.trials["decay"] > 0.5)).all()
    assert "excitation and decay" in fit.notes[-1]
    with pytest.raises(kn.InputError, match="no setting within the bounds is valid: excitation"):
        kn.fit_parameters("ceci", table, {"decay": (0.6, 1)}, evaluations=16)


def test_multiplication_noise_is_recovered():
    options = {"iterations": 150, "learning_rate": 0.02, "learners": 4}
    pairs = [(a, b) for a in (2, 4, 7) for b in (3, 5, 8, 9)]
    problems = kn.Multiplication(pairs, test_noise=0.15, rng=0, **options).run().tables["problems"]
    table = problems.groupby(["a", "b"], as_index=False)[["errors", "trials"]].sum()
    fit = kn.fit_parameters("multiplication", table, ["test_noise"], evaluations=32, **options)
    assert fit.best_parameters["test_noise"] == pytest.approx(0.15, abs=0.03)
    scores = fit.overall.set_index("predictor")["score"]
    assert list(scores.index) == ["fitted", "default", "product", "mean"]
    assert scores["fitted"] < scores["default"]
    assert get_column(fit, "status") == {"test_noise": "identified"}
    table["errors"] = table["errors"].max() - table["errors"]  # a control that the model cannot fit
    control = kn.fit_parameters("multiplication", table, ["test_noise"], **options)
    assert not control.estimates["identified"].any()


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("2,3,0.1\n2,3,0.2", "row 3: 2 × 3 is already in row 2"),
        ("2,3,12", "row 2: an error rate is a share"),
        ("2,3,0.1", "at least 8 problems, not 1"),
    ],
)
def test_invalid_error_rates_are_rejected(file, rows, message):
    with pytest.raises(kn.InputError, match=message):
        kn.fit_parameters(
            "multiplication", file("a.csv", f"a,b,error_rate\n{rows}"), ["test_noise"]
        )


def test_custom_loss_finds_the_minimum():
    fit = fit_point(
        lambda p: (p.x - 0.3) ** 2 + (p.y - 0.6) ** 2 + abs(p.count - 7) / 50, ["x", "y", "count"]
    )
    assert fit.best_parameters == pytest.approx({"x": 0.3, "y": 0.6, "count": 7}, abs=0.02)
    assert fit.estimates["identified"].all()
    assert fit.estimates["low"].isna().all()


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (lambda p: (p.x + p.y - 1) ** 2, ["not identified", "not identified"]),
        (lambda p: (p.x + p.y - 1) ** 2 + (p.x - p.y) ** 2, ["identified", "identified"]),
        (lambda p: (p.x - 0.5) ** 2, ["identified", "no effect"]),
        (lambda p: (p.x - 0.5) ** 2 + max(0.3 - p.y, 0), ["identified", "not identified"]),
    ],
    ids=["ridge", "control", "inert", "plateau"],
)
def test_identifiability_status(function, expected):
    assert fit_point(function, ["x", "y"]).estimates["status"].tolist() == expected


def test_estimate_on_a_bound_is_noted():
    fit = fit_point(lambda p: p.x, {"x": (0.2, None)})
    assert fit.best_parameters == {"x": 0.2}
    assert "On a bound" in fit.notes[0]


def test_custom_loss_is_cross_validated_by_input():
    targets = dict(zip("abcde", (0.2, 0.25, 0.3, 0.35, 0.5), strict=True))
    fit = kn.fit_parameters(
        PointModel,
        targets,
        ["x"],
        loss=lambda run, name: (run.learner.params.x - targets[name]) ** 2,
    )
    expected = [(sum(targets.values()) - target) / 4 for target in targets.values()]
    assert fit.scores["x"].tolist() == pytest.approx(expected, abs=0.005)
    assert get_column(fit, "low")["x"] < 0.27 < 0.38 < get_column(fit, "high")["x"] < 0.5


def test_standard_ranks_match_scipy():
    values = np.random.default_rng(0).integers(-3, 4, (20, 15)).astype(float)
    ranks = compute_standard_ranks(values)
    np.testing.assert_allclose(ranks @ ranks.T, spearmanr(values, axis=1).statistic, atol=1e-12)


def test_resampled_losses_match_correlations_of_repeated_ranks():
    values = np.random.default_rng(0).random((4, 20))
    ranks = compute_standard_ranks(values)
    criterion = RankCriterion({"a": (0, values[0])})
    losses = criterion.resample_losses(ranks[1:], np.random.default_rng(1))
    rng = np.random.default_rng(1)
    draw_counts(1, rng)
    expected = [1 - np.corrcoef(ranks.repeat(c, axis=1))[0, 1:] for c in draw_counts(20, rng)]
    np.testing.assert_allclose(losses, expected, atol=1e-4)


def test_declared_ranges_hold_only_valid_values():
    names = ["decay", "capacity", "learning_rate", "max_activation"]
    for search_range in build_ranges(kn.LandscapeParameters, names, {}):
        values = search_range.to_values(np.linspace(0, 1, 11))
        for value in values:
            kn.LandscapeParameters.from_values({search_range.name: value})
        is_logarithmic = values[5] < search_range.high / 10
        assert is_logarithmic == (search_range.name != "decay")
        np.testing.assert_allclose(
            search_range.to_positions(values), np.linspace(0, 1, 11), atol=1e-5
        )


@pytest.mark.parametrize(
    ("model", "bounds", "options", "message"),
    [
        ("landscape", {}, {}, "names no parameter"),
        ("landscape", ["decy"], {}, "unknown parameter 'decy'"),
        ("landscape", {"decay": (0, 2)}, {}, "at most 1, not 0 to 2"),
        ("landscape", {"decay": (0.9, 0.1)}, {}, "lower bound of decay"),
        ("landscape", {"decay": 0.3}, {}, r"must be \(low, high\)"),
        ("landscape", {"decay": (0, np.nan)}, {}, "finite bounds"),
        ("landscape", ["decay"], {"decay": 0.2}, "both set and free"),
        ("landscape", ["window"], {}, "exact model"),
        ("landscape", ["decay"], {"measure": "speed"}, "not 'speed'"),
        ("landscape", ["decay"], {"measure": "importance"}, "no column 'importance' in 'a'"),
        ("landscape", ["decay"], {"by_participant": True}, "needs the column participant in a"),
        ("landscape", ["decay"], {"evaluations": 10**6}, "limit is 100,000"),
        ("landscape", ["decay"], {"learners": 3}, "learners does not apply"),
        ("ci", ["reinstate"], {}, "not numeric"),
        ("ceci", {"prior_K1": (0, 2)}, {}, "from 0 to 1"),
        ("concept_map", ["alpha"], {}, "no built-in loss"),
        (PointModel, ["unbounded"], {}, "finite bounds"),
        (PointModel, ["x"], {"loss": lambda run, name: "low"}, "must return a number"),
    ],
)
def test_invalid_arguments_are_rejected(random_study, model, bounds, options, message):
    with pytest.raises(kn.InputError, match=message):
        kn.fit_parameters(model, random_study, bounds, **options)


def test_oversized_text_is_rejected():
    table = pd.DataFrame({"text": "A wolf ran.", "recall": np.linspace(0, 1, 1001)})
    with pytest.raises(kn.LimitError, match="1,001 units"):
        kn.fit_parameters("landscape", table, DECAY)


def test_command_writes_tables_and_a_page(random_study, cli, tmp_path, open_page):
    name = "<b>$x$</b>"
    rows = [
        table.assign(
            story=story + name, participant=participant, recall=table["recall"] > threshold
        )
        for story, table in random_study.items()
        for participant, threshold in (("=1+1", 0.3), (name, 0.6))
    ]
    pd.concat(rows).to_csv("study.csv", index=False)
    arguments = ["fit", "landscape", "study.csv", "--free", "decay=0.05..0.9", "--capacity", 3]
    status, output, _ = cli(*arguments, "--by-participant", "--evaluations", 32, "--json")
    summary = json.loads(output)
    assert (status, summary["cross_validated"], len(summary["scores"])) == (0, True, 4)
    record = json.loads((tmp_path / "study-fit/run.json").read_text())
    assert record["parameters"]["capacity"] == 3
    assert [entry["name"] for entry in record["inputs"]] == ["study.csv"]
    assert {"loss.png", "participants.csv", "trials.csv"} <= set(record["files"])
    page = open_page(tmp_path / "study-fit/report.html", width=390)
    assert page.locator("main").inner_text().count(name) == 5
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert cli(*arguments, "--out", "study-fit")[0] == 2
    assert "--free takes NAME" in cli(*arguments[:4], "decay=0.1")[2]
