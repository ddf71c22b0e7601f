import numpy as np
import pytest

import knownet as kn
from knownet.models.landscape.batch import (
    CHUNK_SIZE,
    MAX_BATCH_UNITS,
    BatchSimulator,
    ParameterBatch,
)
from knownet.models.landscape.equations import (
    compute_net_input,
    initialize_strengths,
    simulate_reading,
)


def draw_text(rng):
    """Return cosines of both signs, and cycles that repeat units, use levels or are empty."""
    unit_count = int(rng.integers(1, 45))
    vectors = rng.normal(0.2, 1, (unit_count, 12))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    cycles = [rng.integers(unit_count, size=rng.integers(6)).tolist() for _ in range(12)]
    cycles[3::4] = [{unit: rng.random() for unit in cycle} for cycle in cycles[3::4]]
    return vectors @ vectors.T, cycles


def draw_parameters(rng, count):
    return [
        kn.LandscapeParameters(
            decay=rng.choice([0, 0.1, rng.random(), 1]),
            capacity=rng.choice([0.01, rng.uniform(1, 10), 1e6]),
            learning_rate=rng.choice([0, rng.uniform(0, 2), 1000]),
            semantic_strength=rng.choice([0, rng.uniform(0, 3), 1000]),
            max_activation=rng.choice([1, rng.uniform(0.1, 5), 1000]),
        )
        for _ in range(count)
    ]


@pytest.mark.parametrize("seed", range(8))
def test_batch_matches_the_equations(seed):
    rng = np.random.default_rng(seed)
    cosines, cycles = draw_text(rng)
    parameter_sets = draw_parameters(rng, CHUNK_SIZE + 3)
    batch = ParameterBatch.from_parameters(parameter_sets)
    result = BatchSimulator(cosines, cycles).run(batch, keep_history=True)
    for index, params in enumerate(parameter_sets):
        history, strengths = simulate_reading(cosines, cycles, params)
        earlier = history[:-1]
        previous_strengths = initialize_strengths(cosines, params.semantic_strength)
        previous_strengths += params.learning_rate * earlier.T @ earlier
        for actual, expected in (
            (result.history, history),
            (result.summed_activation, history.sum(axis=0)),
            (result.strength, (strengths - np.diag(strengths.diagonal())).sum(axis=1)),
            (result.net_input[:, -1], compute_net_input(previous_strengths, history[-2])),
        ):
            np.testing.assert_allclose(actual[index], expected, rtol=1e-4, atol=1e-9)


def test_batch_matches_a_reader_of_prose():
    model = kn.Landscape(decay=0.3, rng=0)
    reader = model.run().learner
    simulator = BatchSimulator(
        model.cosines.compute_rows(0, len(model.cosines)), model.input_levels
    )
    result = simulator.run(ParameterBatch.from_parameters([reader.params]))
    np.testing.assert_allclose(result.strength[0], reader.strength, rtol=1e-4)
    assert result.history.shape == (1, 0, len(model.cosines))


def test_result_does_not_depend_on_the_other_parameter_sets():
    rng = np.random.default_rng(0)
    simulator, parameter_sets = BatchSimulator(*draw_text(rng)), draw_parameters(rng, 40)
    together = simulator.run(ParameterBatch.from_parameters(parameter_sets))
    for index in (0, 13, 39):
        alone = simulator.run(ParameterBatch.from_parameters([parameter_sets[index]]))
        np.testing.assert_array_equal(alone.strength[0], together.strength[index])


def test_invalid_texts_are_rejected():
    with pytest.raises(kn.LimitError, match="1,001"):
        BatchSimulator(np.eye(MAX_BATCH_UNITS + 1), [[0]])
    with pytest.raises(IndexError, match="0 to 1"):
        BatchSimulator(np.eye(2), [[2]])
