"""Ensembles of maps, which are grown and measured without building their graphs."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from knownet.graphs.arrays import Floats
from knownet.models.concept_map.equations import GrowthPlan, compute_cdf
from knownet.models.concept_map.kernels import MapBatch, PoolTable, grow_batch
from knownet.models.concept_map.parameters import GrowthParameters
from knownet.utils.progress import track_progress
from knownet.utils.validation import validate_integer

METRICS = ("degree", "clustering", "flux_into", "flux_around")

_CONCEPTS_PER_BATCH = 200_000


@dataclass(frozen=True)
class Ensemble:
    """`maps` has a row for each map; ``by_node[map, metric, concept]`` covers the first batch."""

    maps: pd.DataFrame
    by_node: Floats


def grow_maps(
    count: int, *, rng: int | np.random.Generator | None = None, **parameters: Any
) -> pd.DataFrame:
    """Grow and measure many maps, without building a graph of any.

    Parameters
    ----------
    count : int
        The number of maps.
    rng : int or numpy.random.Generator, optional
        The seed, or the generator to draw from.
    **parameters
        The parameters of `ConceptMapGrowth`, such as ``preset``.

    Returns
    -------
    pandas.DataFrame
        A row a map: ``links``, the means over its concepts of ``degree``, ``clustering``,
        ``flux_into`` and ``flux_around``, and ``cross_share``, the share of its links that join
        two modules. The last three are NaN for a map with no link.

    Examples
    --------
    >>> round(float(grow_maps(5000, preset="m-G2", rng=1)["degree"].mean()), 1)
    4.5
    """
    params = GrowthParameters.from_values(parameters | {"ensemble": count})
    if not isinstance(rng, np.random.Generator | None):
        rng = validate_integer("the seed", rng, minimum=0)
    return grow_ensemble(params, np.random.default_rng(rng)).maps


def grow_ensemble(params: GrowthParameters, rng: np.random.Generator) -> Ensemble:
    """Grow ``params.ensemble`` maps, with the random draws that successive students would make."""
    pools, map_count = _tabulate_pools(GrowthPlan.from_parameters(params)), params.ensemble
    concept_count = len(pools.cdf)
    means = np.empty((map_count, len(METRICS)))
    link_counts, cross_link_counts = np.zeros((2, map_count), dtype=np.int64)
    batch_size = _CONCEPTS_PER_BATCH // concept_count
    for start in track_progress(range(0, map_count, batch_size), "Growing maps"):
        rows = slice(start, min(start + batch_size, map_count))
        node_metrics = np.zeros((rows.stop - start, len(METRICS), concept_count))
        grow_batch(pools, rng, MapBatch(node_metrics, link_counts[rows], cross_link_counts[rows]))
        means[rows] = node_metrics.mean(axis=2)
        if start == 0:
            by_node = node_metrics
    cross_share = np.full(map_count, np.nan)
    np.divide(cross_link_counts, link_counts, out=cross_share, where=link_counts > 0)
    metrics = dict(zip(METRICS, means.T, strict=True))
    columns = {"links": link_counts, **metrics, "cross_share": cross_share}
    return Ensemble(pd.DataFrame(columns, copy=False), by_node)


def _tabulate_pools(plan: GrowthPlan) -> PoolTable:
    """Return the ancestor pools of all concepts as arrays for the kernel."""
    concept_count = len(plan.modules)
    cdf = np.zeros((concept_count, concept_count))
    for concept in range(concept_count):
        for candidates, alpha, decay, _ in plan.iter_pools(concept):
            cdf[concept, candidates] = compute_cdf(concept - candidates, alpha, decay)
    mean_attempts = np.column_stack([plan.cross_parameters[:, 2], plan.within_parameters[:, 2]])
    return PoolTable(plan.module_starts, cdf, mean_attempts, plan.is_fixed)
