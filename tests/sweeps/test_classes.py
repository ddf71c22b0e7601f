"""Runs that a sweep simulates together, as the learners of one model."""

import pandas as pd
import pytest

import knownet as kn
from knownet.sweeps import worker

CASES = [
    ("landscape", {"decay": [0.05, 0.1, 0.3, 0.5], "capacity": [2, 5, 9]}, {"learning_rate": 0.5}),
    ("construction_integration", {"knowledge": [0, 1, 3], "readings": [1, 2]}, {}),
    ("ceci", {"prior_K1": [0.1, 0.4], "readings": [2, 1], "inhibition": [-0.2, -1]}, {}),
    ("ceci", {}, {"buffer_size": 1}),
]


@pytest.fixture
def class_sizes(monkeypatch):
    """Record the number of learners of each model that is run."""
    sizes, run = [], kn.Simulation.run

    def record_run(model):
        sizes.append(len(model.learners))
        return run(model)

    monkeypatch.setattr(kn.Simulation, "run", record_run)
    monkeypatch.setattr(worker, "BATCH_SECONDS", 1e4)
    return sizes


@pytest.mark.parametrize(("model", "grid", "options"), CASES)
def test_table_equals_that_of_separate_runs(model, grid, options, class_sizes, monkeypatch):
    settings = {"options": options, "replicates": 4, "metrics": True, "rng": 1, "jobs": 1}
    batched = kn.sweep(model, grid, **settings)
    assert max(class_sizes) > 1
    class_sizes.clear()
    monkeypatch.setattr(worker, "MAX_CLASS_SIZE", 1)
    separate = kn.sweep(model, grid, **settings)
    assert max(class_sizes) == 1
    pd.testing.assert_frame_equal(batched.runs, separate.runs, check_exact=True)
    assert batched.notes == separate.notes


def test_invalid_combination_fails_only_its_own_runs(class_sizes):
    grid = {"excitation": [0.2, 0.4, 0.6, 0.8], "decay": [0.1, 0.3]}
    runs = kn.sweep("ceci", grid, jobs=1).runs
    assert runs["error"].fillna("").astype(bool).tolist() == [False] * 7 + [True]


def test_stochastic_model_runs_separately(class_sizes):
    kn.sweep("concept_map", replicates=5, jobs=1)
    assert class_sizes == [1] * 5
