"""Numba versions of ``equations.py``, for large ensembles and for the likelihood."""

from typing import NamedTuple

import numpy as np

from knownet.graphs.arrays import Floats, Ints
from knownet.utils.jit import compile_kernel


class PoolTable(NamedTuple):
    """The ancestor pools of all concepts. Pool 0 is the earlier modules, pool 1 the concept's own.

    Attributes
    ----------
    module_starts
        For each concept, the index at which pool 0 ends and pool 1 starts.
    cdf
        ``cdf[concept, ancestor]`` is F (eq. 3) within the ancestor's pool.
    mean_attempts
        ``mean_attempts[concept, pool]`` is N.
    is_fixed
        Whether the number of attempts follows the fixed rule, not the Poisson rule.
    """

    module_starts: Ints
    cdf: Floats
    mean_attempts: Floats
    is_fixed: bool


class MapBatch(NamedTuple):
    """The output arrays of `grow_batch`, initially 0: ``node_metrics[map, metric, concept]``."""

    node_metrics: Floats
    link_counts: Ints
    cross_link_counts: Ints


class LinkCounts(NamedTuple):
    """The arrays of a likelihood sample; see `likelihood.Evidence`."""

    links: Ints
    counts: Ints
    concept_count: int


@compile_kernel
def grow_batch(pools: PoolTable, rng: np.random.Generator, batch: MapBatch) -> None:
    """Fill `batch` with the result of `equations.simulate_maps`, using the same random draws."""
    module_starts, cdf, mean_attempts, is_fixed = pools
    node_metrics, link_counts, cross_link_counts = batch
    n = len(cdf)
    ancestors = np.empty((n, n), np.int64)  # row v starts with the k_in[v] ancestors of v
    k_in, k_out = np.zeros(n, np.int64), np.zeros(n, np.int64)
    triangles, is_ancestor = np.zeros(n, np.int64), np.zeros(n, np.int64)
    for m in range(len(node_metrics)):
        k_out[:] = 0
        triangles[:] = 0
        for v in range(n):
            # Draw the distinct ancestors of concept v.
            module_start, count = module_starts[v], 0
            for pool, start, stop in ((0, 0, module_start), (1, module_start, v)):
                if start == stop:
                    continue
                mean = mean_attempts[v, pool]
                for _ in range(int(mean + rng.random()) if is_fixed else rng.poisson(mean)):
                    r = rng.random() * cdf[v, stop - 1]
                    u, span = start, stop - start
                    while span > 1:  # branchless bisection: random draws defeat branch prediction
                        half = span // 2
                        u += half * (cdf[v, u + half - 1] <= r)
                        span -= half
                    ancestors[v, count] = u
                    count += 1 - is_ancestor[u]
                    is_ancestor[u] = 1
            k_in[v] = count
            link_counts[m] += count
            # Count each triangle when its newest concept is added.
            for a in range(count):
                u = ancestors[v, a]
                k_out[u] += 1
                cross_link_counts[m] += u < module_start
                for b in range(k_in[u]):
                    is_triangle = is_ancestor[ancestors[u, b]]
                    triangles[ancestors[u, b]] += is_triangle
                    triangles[u] += is_triangle
                    triangles[v] += is_triangle
            for a in range(count):
                is_ancestor[ancestors[v, a]] = 0
        # Compute the metrics of Table 1.
        inverse_degree = n / (2 * link_counts[m]) if link_counts[m] else np.nan
        open_links = 0
        for v in range(n):
            k = k_in[v] + k_out[v]
            node_metrics[m, 0, v] = k
            node_metrics[m, 1, v] = 2 * triangles[v] / max(k * (k - 1), 1)
            node_metrics[m, 2, v] = open_links * inverse_degree
            node_metrics[m, 3, v] = (open_links - k_in[v]) * inverse_degree
            open_links += k_out[v] - k_in[v]


@compile_kernel
def compute_negative_log_likelihood(
    sample: LinkCounts, log_weights: Floats, mean_attempts: float
) -> tuple[float, Floats]:
    """Return −log L under `equations.compute_link_probabilities`, and its gradient in α, λ, N.

    ``log_weights[j − 1]`` is log w(j), and N is `mean_attempts`.
    """
    links, counts, concept_count = sample
    value, gradient = concept_count * mean_attempts, np.array([0.0, 0.0, float(concept_count)])
    log_j = np.log(np.arange(1.0, len(log_weights) + 1))
    min_j = max_j = 0
    log_scale = total = total_log_j = total_j = 0.0
    for row in range(len(links)):
        if links[row, 0] != min_j:
            min_j, max_j = links[row, 0], links[row, 0] - 1
            log_scale, total, total_log_j, total_j = log_weights[min_j - 1], 0.0, 0.0, 0.0
        # Z = exp(log_scale) × total. The rows are sorted, so each extends the previous row's sum.
        while max_j < links[row, 1]:
            if log_weights[max_j] > log_scale:
                factor, log_scale = np.exp(log_scale - log_weights[max_j]), log_weights[max_j]
                total, total_log_j, total_j = total * factor, total_log_j * factor, total_j * factor
            weight = np.exp(log_weights[max_j] - log_scale)
            total += weight
            total_log_j += weight * log_j[max_j]
            max_j += 1
            total_j += weight * max_j
        j = links[row, 2]
        log_mu = np.log(mean_attempts / total) + log_weights[j - 1] - log_scale
        mu = max(np.exp(log_mu), 1e-300)
        # A link replaces the term −μ by log(1 − exp(−μ)), which adds log(exp(μ) − 1).
        value -= counts[row] * (log_mu + np.log(np.expm1(mu) / mu))
        derivative = counts[row] * (mu / -np.expm1(-mu))  # of that term, with respect to log μ
        gradient[0] -= derivative * (log_j[j - 1] - total_log_j / total)
        gradient[1] += derivative * (j - total_j / total)
        gradient[2] -= derivative / mean_attempts
    return value, gradient
