"""All cycles of a short text, computed for a whole class before its first step.

Without edits, LS-R is determined by its parameters. A step then only advances a reader through
the precomputed cycles, and an edit makes that reader compute its remaining cycles one by one.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import batched
from typing import NamedTuple

import numpy as np

from knownet.graphs.arrays import Floats
from knownet.models.landscape.batch import CHUNK_SIZE, BatchSimulator, ParameterBatch
from knownet.models.landscape.parameters import LandscapeParameters
from knownet.models.landscape.reporting import UnitMeans
from knownet.text.spaces.similarity import Similarity

# On a longer text the arithmetic dominates, and `kernels.StrengthKernel` does less of it.
MAX_PRECOMPUTED_UNITS = 250
MAX_PRECOMPUTED_CYCLES = 500


class CycleMeasures(NamedTuple):
    """The values of `Reader.record`, each with one entry per cycle."""

    total_activation: list[float]
    current_share: list[float]
    connection: list[float]


class Trajectory(NamedTuple):
    """One reader's activations by cycle, the measures of these cycles, and the final means."""

    history: Floats
    measures: CycleMeasures
    final_means: UnitMeans


def iter_trajectories(
    cosines: Similarity,
    input_levels: Sequence[Mapping[int, float]],
    text_cycles: Sequence[Sequence[int]],
    parameter_sets: Sequence[LandscapeParameters],
) -> Iterator[Trajectory]:
    """Yield the trajectory of each of `parameter_sets`.

    The measures are those of `reporting.compute_current_share` and `reporting.compute_connection`
    for the units in `text_cycles`.
    """
    unit_count = len(cosines)
    simulator = BatchSimulator(cosines.compute_rows(0, unit_count), input_levels)
    # A row per cycle with the flat indices of its units, padded to the longest cycle.
    lengths = np.array([len(units) for units in text_cycles])
    is_unit = np.arange(lengths.max()) < lengths[:, None]
    indices = np.zeros(is_unit.shape, dtype=np.int64)
    indices[is_unit] = [c * unit_count + i for c, units in enumerate(text_cycles) for i in units]
    for chunk in batched(parameter_sets, CHUNK_SIZE, strict=False):
        result = simulator.run(ParameterBatch.from_parameters(chunk), keep_history=True)
        activation = result.history.reshape(len(chunk), -1).take(indices, axis=1)
        net_input = result.net_input.reshape(len(chunk), -1).take(indices, axis=1)
        totals = result.history.sum(axis=2)
        divisors = np.where(totals > 0, totals, np.nan)
        shares = (activation * is_unit).sum(axis=2) / divisors
        connections = (net_input * is_unit).max(axis=2, initial=0)
        connections[:, 1:] /= divisors[:, :-1]
        connections[:, 0] = connections[:, lengths == 0] = np.nan
        measures = map(
            CycleMeasures, totals.tolist(), shares.tolist(), connections.tolist(), strict=True
        )
        final_sums = result.strength.sum(axis=1), result.summed_activation.sum(axis=1)
        means = map(UnitMeans, *((sums / unit_count).tolist() for sums in final_sums), strict=True)
        yield from map(Trajectory, result.history, measures, means, strict=True)
