"""The tables, plots and command of a sweep that runs in the calling process."""

import gc
import itertools
import json
import sys
import weakref

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import model_validator
from scipy import stats

import knownet as kn
from knownet.models.registry import MODELS, get_model_class
from knownet.sweeps.grid import Plan
from knownet.sweeps.inputs import resolve_model


class RangeParameters(kn.Parameters):
    low: int = kn.parameter(0, "From.")
    high: int = kn.parameter(9, "To.")

    @model_validator(mode="after")
    def _check_order(self):
        if self.low > self.high:
            raise ValueError("low is above high")
        return self


class PathLearner(kn.Learner):
    def step(self):
        self.network.link(self.model.steps, self.model.steps + 1)


class PathModel(kn.Simulation):
    """A model without a summary."""

    learner_class, parameter_class = PathLearner, RangeParameters

    def __init__(self, notes=None, **options):
        if notes is not None:
            notes.append("changed")
        super().__init__(len(notes or "abc"), **options)


def test_each_row_equals_a_direct_run_with_its_seed(toy_model):
    study = kn.sweep(
        toy_model, {"mean": np.linspace(0, 0.9, 4), "length": [1, 2]}, replicates=3, jobs=1
    )
    model = resolve_model(toy_model)
    assert len(study.runs) == 24
    assert study.runs["mean"].unique().tolist() == [0, 0.3, 0.6, 0.9]
    for row in study.runs.itertuples():
        assert (
            model(rng=row.seed, mean=row.mean, length=row.length).run().summary["draw"] == row.draw
        )
    assert study.rerun(17).summary["draw"] == study.runs["draw"][16]
    assert study.runs["ending"].unique().tolist() == ["normal"]


@pytest.mark.parametrize("name", MODELS)
def test_bundled_model_rows_equal_direct_run_summaries(name):
    study = kn.sweep(name, replicates=2, rng=1, jobs=1)
    assert study.measures
    for row in study.runs.to_dict("records"):
        assert row["error"] == ""
        summary = get_model_class(name)(rng=row["seed"]).run().summary
        numbers = {key: value for key, value in summary.items() if isinstance(value, int | float)}
        np.testing.assert_equal({key: row[key] for key in numbers}, numbers)


def test_replicates_are_distinct_and_reproducible(toy_model):
    first = kn.sweep(toy_model, replicates=3)
    assert first.runs["draw"].nunique() == first.runs["seed"].nunique() == 3
    pd.testing.assert_frame_equal(
        kn.sweep(toy_model, replicates=3, rng=first.seed).runs, first.runs
    )
    assert not set(kn.sweep(toy_model, replicates=3, rng=first.seed + 1).runs["seed"]) & set(
        first.runs["seed"]
    )
    assert not first.notes
    assert "same results" in kn.sweep(PathModel, replicates=2).notes[0]


@given(st.integers(0, 2**70), st.integers(1, 50), st.integers(1, 400))
def test_no_two_runs_share_a_seed_and_more_replicates_keep_the_first(seed, points, replicates):
    def get_seeds(count):
        plan = Plan({"x": list(range(points))}, count, seed)
        seeds = plan.get_seed(np.arange(1, len(plan) + 1))
        assert seeds[-1] == plan.get_seed(len(plan))
        return seeds.reshape(points, count)

    assert len(np.unique(get_seeds(replicates))) == points * replicates
    assert (get_seeds(replicates + 1)[:, :-1] == get_seeds(replicates)).all()


def test_the_summary_has_students_interval(toy_model):
    study = kn.sweep(toy_model, {"mean": [0, 5], "cap": [None, 2]}, replicates=6, rng=1)
    rows = study.summary.query("measure == 'draw'")
    assert rows["mean_parameter"].tolist() == [0, 0, 5, 5]
    for row, draws in zip(
        rows.itertuples(), study.runs["draw"].to_numpy().reshape(4, 6), strict=True
    ):
        interval = stats.t.interval(0.95, 5, draws.mean(), stats.sem(draws))
        assert (row.n, row.sd, row.low, row.high) == pytest.approx(
            (6, draws.std(ddof=1), *interval)
        )
    assert kn.sweep(toy_model).summary[["sd", "low", "high"]].isna().all(axis=None)


def test_failed_runs_are_recorded_and_the_sweep_continues(toy_model):
    study = kn.sweep(toy_model, {"ending": ["raise", "normal", "exit"]}, replicates=2)
    errors = ["ZeroDivisionError: =1+1 <b>no luck</b>", "", "SystemExit: 3"]
    assert study.runs["error"].tolist()[::2] == errors
    assert study.failed == 4
    assert study.summary.query("measure == 'draw'")["n"].tolist() == [0, 2, 0]
    with pytest.raises(ZeroDivisionError):
        study.rerun(1)
    conflicting = kn.sweep(PathModel, {"low": [5, 1], "high": [3, 7]})
    assert conflicting.runs["error"].tolist() == ["low is above high", "", "", ""]


@pytest.mark.parametrize(
    ("grid", "arguments", "message"),
    [
        ({"maen": [1]}, {}, "unknown parameter 'maen'; valid ones: mean, ending, pause, cap"),
        ({"mean": [1, 11]}, {}, "mean must be at least -10 and at most 10, not 11"),
        ({"mean": [0, 1], "ending": ["normal", "odd"]}, {}, "ending must be"),
        ({"mean": ["1", "1.0"]}, {}, "twice"),
        ({"mean": []}, {}, "no values"),
        ({"seed": [1, 2]}, {}, "own seed"),
        ({"mean": [1]}, {"options": {"mean": 2}}, "both"),
        ({}, {"options": {"mean": 20}}, "at most 10"),
        ({}, {"replicates": 0}, "replicates"),
        ({}, {"jobs": 0}, "jobs"),
        ({"length": itertools.count()}, {}, "limit"),
        ({"mean": [11, 1], "cap": range(1, 500), "pause": range(1000)}, {}, "at most 10"),
        ({"length": range(2000)}, {"replicates": 1000}, "limit"),
    ],
)
def test_bad_settings_are_refused_before_any_run(
    toy_model, get_started_runs, tmp_path, grid, arguments, message
):
    with pytest.raises(kn.InputError, match=message):
        kn.sweep(toy_model, grid, out=tmp_path / "out", **arguments)
    assert not get_started_runs()
    assert not (tmp_path / "out").exists()


def test_invalid_input_raises_once_and_creates_no_directory(file, tmp_path):
    with pytest.raises(kn.InputError, match="is empty"):
        kn.sweep("landscape", {"capacity": [3, 5]}, input=file("a.txt", ""), out=tmp_path / "out")
    assert not (tmp_path / "out").exists()
    with pytest.raises(kn.InputError, match="takes no input"):
        kn.sweep("concept_map", input=tmp_path / "a.txt")


def test_graph_metrics_and_custom_measures_become_columns(toy_model):
    assert kn.sweep(PathModel).runs["path_length"].item() == pytest.approx(5 / 3)
    assert kn.sweep(toy_model, {"learners": 2}, metrics=True).runs["nodes"].item() == 2

    def measure(result):
        return {"frames": len(result.frames), "low": nx.diameter(result.graph), "high": 9}

    row = kn.sweep(PathModel, {"low": 1}, measure=measure).runs.iloc[0]
    assert row[["frames", "low", "low_result", "high"]].tolist() == [3, 1, 3, 9]


def test_metrics_of_a_pruned_graph_are_marked_in_every_output(cli, tmp_path):
    command = "sweep", "landscape", "--set", "links=2,all", "--metrics", "--out", "out"
    note = "each node's 2 strongest links"
    _, out, err = cli(*command)
    assert note in out + err
    assert note in " ".join(json.loads(cli(*command, "--json")[1])["notes"])
    for name in ("run.json", "report.html"):
        assert "2 strongest links" in (tmp_path / "out" / name).read_text("utf-8")
    assert pd.read_csv(tmp_path / "out/runs.csv")["strongest_links"].fillna(0).tolist() == [2, 0]
    summary = pd.read_csv(tmp_path / "out/summary.csv", index_col="measure")
    assert summary.loc["clustering", "strongest_links"].fillna(0).tolist() == [2, 0]
    assert summary.loc["current_share", "strongest_links"].isna().all()


def test_pruning_is_marked_only_where_a_graph_was_measured():
    study = kn.sweep("landscape", metrics=True)
    assert study.runs["strongest_links"].tolist() == [3]
    titles = [kn.plot.sweep.lines(study, name).get_title("left") for name in ("degree", "units")]
    plt.close("all")
    assert titles == ["degree (strongest links)", "units"]
    assert "strongest" in kn.sweep("landscape", measure=lambda r: {"n": r.graph.size()}).notes[0]
    unmeasured = kn.sweep("landscape")
    assert not unmeasured.notes
    assert "strongest_links" not in [*unmeasured.runs, *unmeasured.summary]


def test_a_run_cannot_change_the_input_of_the_next():
    notes = []
    assert kn.sweep(PathModel, input=notes, replicates=3).runs["edges"].tolist() == [1, 1, 1]
    assert not notes


def test_finished_models_are_freed_during_the_sweep(toy_model):
    alive = weakref.WeakSet()

    def count_alive(result):
        alive.add(result.model)
        return {"alive": len(alive)}

    gc.disable()
    try:
        study = kn.sweep(toy_model, {"pause": 0.01}, replicates=40, measure=count_alive, jobs=1)
    finally:
        gc.enable()
    assert study.runs["alive"].max() <= 7


def test_plots_show_the_summary(toy_model):
    study = kn.sweep(
        toy_model, {"length": [1, 2], "mean": [4, 0, 2], "cap": [1, 2]}, replicates=2, rng=1
    )
    means = study.runs.pivot_table("draw", "cap", "mean")
    ax = kn.plot.sweep.heat_map(study, "draw", y="cap")
    np.testing.assert_allclose(ax.images[0].get_array(), means)
    assert "mean over length" in ax.get_title("left")
    ax = kn.plot.sweep.lines(study, "draw", by="cap")
    np.testing.assert_allclose([line.get_ydata() for line in ax.lines], means)
    plt.close("all")
    with pytest.raises(kn.ParameterError, match="there are draw"):
        kn.plot.sweep.lines(study, "drew")


@pytest.mark.parametrize("means", [[0, 4], list(range(9))])
def test_reused_figure_keeps_no_state_from_the_previous_measure(toy_model, means):
    study = kn.sweep(toy_model, {"length": [1, 2], "mean": means}, replicates=2, rng=1)

    def describe_last_figure(measures):
        *_, figure = kn.plot.sweep.iter_figures(study, measures)
        limits = [(*ax.get_xlim(), *ax.get_ylim(), len(ax.get_children())) for ax in figure.axes]
        return limits, figure.axes[1].images[0].get_clim()

    assert (
        describe_last_figure(["draw", "positive"])
        == describe_last_figure(["positive"])
        != describe_last_figure(["draw"])
    )


def test_command_writes_tables_plots_and_report(cli, toy_model, tmp_path, open_page):
    grid = "--set", "mean=0..1:3", "--set", "ending=normal, raise", "--set", "cap=none"
    status, out, err = cli("sweep", toy_model, *grid, "--replicates", 2, "--seed", 5, "--json")
    summary = json.loads(out)
    assert (status, summary["runs"], summary["failed"]) == (1, 12, 6)
    assert "6 of 12 runs failed" in err
    directory = tmp_path / summary["out"]
    same = kn.sweep(
        toy_model, {"mean": [0, 0.5, 1], "ending": ["normal", "raise"]}, replicates=2, rng=5
    )
    np.testing.assert_allclose(pd.read_csv(directory / "runs.csv")["draw"], same.runs["draw"])
    assert json.loads((directory / "run.json").read_text())["seed"] == 5
    assert (directory / "plot_draw.png").exists()
    assert "<b>no luck</b>" in open_page(directory / "report.html").inner_text("main")


def test_command_applies_reading_options(cli, file, tmp_path, monkeypatch):
    monkeypatch.setattr("knownet.sweeps.saving.write_report", lambda *_: None)
    path = file("a.txt", "Rain fell on Łódź, and the river rose. People left.", "cp1250")
    command = "sweep", "landscape", path, "--encoding", "cp1250", "--out", "out", "--units"
    assert cli(*command, "clauses")[0] == 0
    assert pd.read_csv(tmp_path / "out/runs.csv")["units"].item() == 3
    assert "another input" in cli(*command, "words")[2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nothing"], "valid ones: landscape"),
        (["landscape", "--set", "x=1"], "valid ones: decay"),
        (["landscape", "--set", "decay"], "--set takes"),
        (["landscape", "--set", "decay=0.1..0.5"], "how many"),
        (["landscape", "--set", "decay=0", "--set", "decay=1"], "twice"),
        (["landscape", "none.txt"], "check the path"),
        (["broken.py:Model"], "broken.py, line 2: NameError"),
        (["json.py:Model"], "no subclass of Simulation"),
    ],
)
def test_command_errors_are_one_line(cli, file, monkeypatch, arguments, message):
    monkeypatch.setattr("sys.path", list(sys.path))
    directory = file("broken.py", "\nnothing").parent
    file("json.py", "x = 1")
    status, _, err = cli("sweep", *arguments)
    assert (status, err.count("\n")) == (2, 1)
    assert message in err
    assert len(list(directory.iterdir())) == 2


def test_a_single_prior_of_ceci_can_be_swept():
    runs = kn.sweep("ceci", {"prior_K1": ["0", "1"]}, rng=1).runs
    expected = [kn.CECI(prior_K1=prior).run().summary["recall_K1"] for prior in (0, 1)]
    assert runs["recall_K1"].tolist() == expected != expected[::-1]
    with pytest.raises(kn.ParameterError, match="prior_K1 must be a number from 0 to 1"):
        kn.sweep("ceci", {"prior_K1": [0.5, 7]})
    with pytest.raises(kn.InputError, match="K9"):
        kn.sweep("ceci", {"prior_K9": [0.5, 1]})


@pytest.mark.parametrize("values", ["0.1 0.5", "0.1;0.5", "0,1; 0,5", "0.1, 0.5"])
def test_set_accepts_common_list_separators(cli, monkeypatch, values):
    monkeypatch.setattr("knownet.sweeps.saving.write_report", lambda *_: None)
    out = cli("sweep", "concept_map", "--set", f"decay={values}", "--json")[1]
    assert json.loads(out)["grid"] == {"decay": [0.1, 0.5]}


def test_invalid_learner_count_is_rejected_before_any_run():
    with pytest.raises(kn.ParameterError, match="learners must be"):
        kn.sweep("concept_map", {"learners": [1, 0]})
