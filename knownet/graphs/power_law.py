"""The power-law exponent of a degree distribution, and its goodness of fit."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
from numpy.typing import ArrayLike

from knownet.errors import InputError
from knownet.graphs.arrays import AnyGraph, Floats, GraphArrays, Ints, Seed, to_graph_arrays

MIN_TAIL = 10  # nodes; a smaller tail cannot constrain the fit
_MAX_CUTOFFS = 200
_MAX_EXPONENT = 40.0
_BOUND_QUANTILE_COUNTS = (6, 48)  # the distance at a few quantiles is a lower bound on KS
_MAX_UNBOUNDED_PAIRS = 1000  # of a cutoff and a degree
_MAX_NEWTON_STEPS = 100
_DIFFERENCE_STEP = 1e-4


class _Fit(NamedTuple):
    """The exponent, the cutoff, the number of nodes from the cutoff up, and the KS distance."""

    exponent: float
    k_min: float
    tail: int
    ks: float


def degree_exponent(
    graph: AnyGraph | ArrayLike, *, samples: int = 0, rng: Seed = None
) -> dict[str, Any]:
    """Fit ``P(k) = k^-γ / ζ(γ, k_min)`` to the degrees from ``k_min`` up.

    γ is the discrete maximum-likelihood estimate, and ``k_min`` the cutoff at which the fit has the
    smallest Kolmogorov-Smirnov distance from the data.

    Parameters
    ----------
    graph : networkx.Graph, GraphArrays or array_like
        A graph, or its degrees.
    samples : int
        The number of synthetic degree sequences for the goodness-of-fit test; 0 skips it.
    rng : int or numpy.random.Generator, optional
        The seed or generator for those sequences.

    Returns
    -------
    dict
        ``exponent``; ``k_min``, ``k_max`` and the ``tail``'s number of nodes; the ``ks`` distance;
        ``p_value``, the share of synthetic sets that fit their own power law no better (below
        0.1, a power law is ruled out); and the negated least-squares slope of the log-log
        histogram, as ``log_log`` over all degrees and ``log_log_from_mode``. What cannot be
        estimated, as with fewer than ten linked nodes or only one degree, is NaN.

    References
    ----------
    Clauset, Shalizi and Newman (2009). Power-law distributions in empirical data. SIAM Review 51.
    """
    degrees = _get_positive_degrees(graph)
    fit, p_value = _fit_power_law(degrees), math.nan
    if samples and fit.tail:
        generator = np.random.default_rng(rng)
        synthetic_ks = [
            _fit_power_law(sample).ks
            for sample in _sample_degrees(degrees, fit, samples, generator)
        ]
        p_value = float(np.mean(np.array(synthetic_ks) >= fit.ks))
    values, counts = np.unique(degrees, return_counts=True)
    return fit._asdict() | {
        "k_max": int(degrees.max(initial=0)),
        "p_value": p_value,
        "log_log": log_log_exponent(degrees),
        "log_log_from_mode": log_log_exponent(
            degrees, values[counts.argmax()] if len(values) else 1
        ),
    }


def log_log_exponent(graph: AnyGraph | ArrayLike, k_min: float = 1) -> float:
    """Estimate the degree exponent by least squares on the unbinned log-log histogram.

    Older papers report this estimate. It is biased, so prefer `degree_exponent`.

    Parameters
    ----------
    graph : networkx.Graph, GraphArrays or array_like
        A graph, or its degrees.
    k_min : float
        The lowest degree to include.

    Returns
    -------
    float
        The negated slope; NaN with fewer than two distinct degrees.

    Examples
    --------
    >>> round(log_log_exponent([1] * 16 + [2] * 4 + [4]), 6)
    2.0
    """
    degrees = _get_positive_degrees(graph)
    values, counts = np.unique(degrees[degrees >= k_min], return_counts=True)
    return -float(np.polyfit(np.log(values), np.log(counts), 1)[0]) if len(values) > 1 else math.nan


def _get_positive_degrees(graph: AnyGraph | ArrayLike) -> Ints:
    """Return the nonzero degrees of a graph or of a degree sequence."""
    if isinstance(graph, nx.Graph | GraphArrays):
        arrays = to_graph_arrays(graph)
        degrees = np.bincount(np.concatenate([arrays.source, arrays.target]))
    else:
        degrees = np.asarray(graph)
        if (
            degrees.dtype.kind not in "iuf"
            or (degrees < 0).any()
            or (degrees != degrees.round()).any()
        ):
            raise InputError("expected a graph, or degrees as whole numbers from 0 up")
    return np.asarray(degrees[degrees > 0], dtype=np.int64)


def _fit_power_law(degrees: Ints) -> _Fit:
    """Fit every candidate cutoff, and return the fit with the smallest KS distance."""
    from scipy.special import zeta

    values, counts = np.unique(degrees, return_counts=True)
    survival = np.cumsum(counts[::-1])[::-1]
    cutoffs = np.flatnonzero(survival[:-1] >= MIN_TAIL)[:_MAX_CUTOFFS]
    if not len(cutoffs):
        return _Fit(math.nan, math.nan, 0, math.nan)
    k_min, tail = values[cutoffs], survival[cutoffs]
    mean_log = np.cumsum((counts * np.log(values))[::-1])[::-1][cutoffs] / tail
    exponent = _maximize_likelihood(k_min, mean_log)
    scale = zeta(exponent, k_min)

    def compute_ks(rows: Ints, columns: Ints) -> Floats:
        """Return the KS distance of the cutoffs `rows` over the degrees ``values[columns]``."""
        rows = rows[:, None]
        columns = np.maximum(columns, cutoffs[rows])
        # The two distribution functions differ most at an observed degree or just above one.
        zeta_above = zeta(exponent[rows], values[columns] + 1)
        zeta_from = zeta_above + values[columns] ** -exponent[rows]
        distances = np.maximum(
            np.abs(zeta_from / scale[rows] - survival[columns] / tail[rows]),
            np.abs(zeta_above / scale[rows] - (survival - counts)[columns] / tail[rows]),
        )
        return np.asarray(distances.max(axis=1))

    # Branch and bound: only a cutoff whose lower bound is within a known distance can be the best.
    ks, candidates, all_columns = (
        np.zeros(len(cutoffs)),
        np.arange(len(cutoffs)),
        np.arange(len(values)),
    )
    for quantile_count in _BOUND_QUANTILE_COUNTS:
        counts_above = np.outer(tail[candidates], 1 - np.arange(quantile_count) / quantile_count)
        ks[candidates] = compute_ks(
            candidates, np.searchsorted(-survival, -counts_above, side="right") - 1
        )
        known_ks = compute_ks(candidates[ks[candidates].argmin(keepdims=True)], all_columns)
        candidates = candidates[ks[candidates] <= known_ks]
        if len(candidates) * len(values) < _MAX_UNBOUNDED_PAIRS:
            break
    ks[candidates] = compute_ks(candidates, all_columns[cutoffs[candidates[0]] :])
    best = int(candidates[ks[candidates].argmin()])
    return _Fit(float(exponent[best]), int(k_min[best]), int(tail[best]), float(ks[best]))


def _maximize_likelihood(k_min: Ints, mean_log: Floats) -> Floats:
    """Minimise the convex ``γ mean(log k) + log ζ(γ, k_min)`` by Newton's method."""
    from scipy.special import zeta

    # Past the second bound, k_min^-γ would underflow.
    low, high = 1.001, np.minimum(_MAX_EXPONENT, 600 / np.log(k_min + 1))
    exponent = np.clip(1 + 1 / (mean_log - np.log(k_min - 0.5)), low, high)  # Clauset's Eq. 3.7
    active, step = np.arange(len(k_min)), _DIFFERENCE_STEP
    for _ in range(_MAX_NEWTON_STEPS):
        current = exponent[active]
        below, middle, above = zeta(current + np.array([[-step], [0], [step]]), k_min[active])
        slope = mean_log[active] + np.log(above / below) / (2 * step)
        curvature = np.log(above / middle * (below / middle)) / step**2
        exponent[active] = np.clip(current - slope / np.maximum(curvature, 1e-9), low, high[active])
        # Convergence is quadratic, so the error after a step this small is near its square.
        if not len(active := active[np.abs(exponent[active] - current) > step]):
            break
    return np.asarray(exponent)


def _sample_degrees(
    degrees: Ints, fit: _Fit, sample_count: int, rng: np.random.Generator
) -> Iterator[Ints]:
    """Yield degree sequences: from the fitted law from ``k_min`` up, and from `degrees` below."""
    from scipy.special import zeta

    # Invert the exact distribution over its first thousand values, and the continuous one after.
    table = fit.k_min + np.arange(1000)
    survival = zeta(fit.exponent, table) / zeta(fit.exponent, fit.k_min)
    below_cutoff = degrees[degrees < fit.k_min]
    for _ in range(sample_count):
        tail_size = rng.binomial(len(degrees), fit.tail / len(degrees))
        body = rng.choice(below_cutoff, len(degrees) - tail_size)
        uniforms = np.sort(1 - rng.random(tail_size))  # sorted keys are faster to search for
        tail = table[np.searchsorted(-survival, -uniforms, side="right") - 1].astype(float)
        is_beyond = uniforms < survival[-1]
        log_ratio = np.log(survival[-1] / uniforms[is_beyond]) / (fit.exponent - 1)
        tail[is_beyond] = np.floor((table[-1] - 0.5) * np.exp(np.minimum(log_ratio, 20)) + 0.5)
        yield np.concatenate([body, tail.astype(np.int64)])
