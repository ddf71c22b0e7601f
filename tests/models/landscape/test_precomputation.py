"""Precomputed cycles against cycles that are computed one by one."""

import numpy as np
import pandas as pd
import pytest

import knownet as kn
from knownet.models.landscape import precomputation
from knownet.models.landscape.batch import CHUNK_SIZE
from knownet.models.landscape.learner import Reader


def build_model(model_class=kn.Landscape, unit_count=43, **options):
    rng = np.random.default_rng(0)
    vectors = rng.normal(0.3, 1, (unit_count, 8))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    cycles = np.array_split(np.arange(unit_count), 12)
    text = kn.Text.from_cycles([[f"u{i}" for i in units] for units in cycles])
    return model_class(text, similarity=vectors @ vectors.T, rng=1, **options)


def leave_unchanged(model):
    assert model.steps == 4


def remove_node(model):
    with model.learner.edit() as graph:
        graph.remove_node("u2")


def replace_parameters(model):
    model.learner.params = kn.LandscapeParameters(decay=0.6)


def remove_learner(model):
    model.learner.remove()


@pytest.mark.parametrize(
    "change", [leave_unchanged, remove_node, replace_parameters, remove_learner]
)
def test_results_equal_those_of_stepwise_computation(change, monkeypatch):
    def run_with_change():
        model = build_model(vary={"capacity": [2, 5, 50]})
        model.run_for(4)
        partial_result = model.result()
        change(model)
        result = model.run()
        tables = [partial_result.learners, partial_result.tables["activation"]]
        return result, [*tables, result.learners, result.records, result.tables["activation"]]

    result, tables = run_with_change()
    assert result.model.learners[-1]._trajectory
    monkeypatch.setattr(precomputation, "MAX_PRECOMPUTED_UNITS", 0)
    result, expected_tables = run_with_change()
    assert not result.model.learners[-1]._trajectory
    for table, expected in zip(tables, expected_tables, strict=True):
        pd.testing.assert_frame_equal(table, expected, rtol=1e-5, atol=1e-9)


def test_reader_is_identical_alone_and_in_a_class():
    decays = np.linspace(0, 1, CHUNK_SIZE + 2).tolist()
    class_result = build_model(vary={"decay": decays}).run()
    for index in (0, 5, CHUNK_SIZE - 1, CHUNK_SIZE + 1):
        result, expected = class_result.of(index + 1), build_model(decay=decays[index]).run()
        assert result.summary == expected.summary
        assert result.records.equals(expected.records)
        assert result.tables["activation"].equals(expected.tables["activation"])


def test_overridden_cycle_is_called_at_every_step():
    cycles = []

    class LoggingReader(Reader):
        def _read_cycle(self, cycle):
            cycles.append(cycle)
            super()._read_cycle(cycle)

    class LoggingLandscape(kn.Landscape):
        learner_class = LoggingReader

    build_model(LoggingLandscape).run()
    assert cycles == list(range(12))
