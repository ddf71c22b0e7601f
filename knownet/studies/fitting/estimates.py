"""The best parameters for all data, their bootstrap intervals, and which are identified."""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from knownet.graphs.arrays import Ints
from knownet.studies.fitting.problem import Criterion
from knownet.studies.fitting.search import Search
from knownet.utils.progress import track_progress

#: A loss counts as tied with the lowest if it exceeds it by at most this share of the distance
#: from the lowest loss to the design's median. It absorbs the imprecision of the searches.
TIE_SHARE = 0.005

_BOUND_MARGIN = 0.01  # as a share of the search range
_MAX_RESAMPLED_TRIALS = 3000


class FullFit(NamedTuple):
    """The trials that were chosen with all blocks, the `best` one, and the `inert_axes`."""

    candidates: Ints
    best: int
    inert_axes: Collection[int]


def fit_all_blocks(search: Search) -> FullFit:
    """Find the best trial, and explore each parameter's whole range for equally good ones."""
    trials, candidates = search.trials, search.minimize()
    axes = range(len(trials.ranges))
    for axis in track_progress(axes, "Profiling parameters"):
        explored = [
            search.profile_parameter(candidates, axis),
            search.slice_parameter(trials.find_best(candidates), axis),
        ]
        candidates = np.union1d(candidates, np.concatenate(explored))
    if len(axes) > 1:
        candidates = np.union1d(candidates, search.refine(candidates))
    best, inert_axes = trials.find_best(candidates), []
    for axis, search_range in enumerate(trials.ranges):
        sliced = search.slice_parameter(best, axis)
        candidates = np.union1d(candidates, sliced)
        losses = trials.compute_mean_losses(np.append(sliced, best))
        if np.ptp(losses[np.isfinite(losses)]) == 0 and np.isfinite(losses).sum() > 2:
            inert_axes.append(axis)
        best = trials.find_best(np.append(best, sliced))
        if search_range.low <= search_range.default <= search_range.high:  # It wins a tie.
            values = trials.values[[best]]
            values[0, axis] = search_range.default
            best = trials.find_best(np.append(trials.evaluate_values(values), best))
    return FullFit(np.union1d(candidates, best), best, inert_axes)


def build_estimates(
    search: Search, fit: FullFit, criterion: Criterion, rng: np.random.Generator
) -> list[dict[str, Any]]:
    """Return a row for each parameter. Each resample selects among the trials of `fit`."""
    trials = search.trials
    candidates = _select_resampled_trials(search, fit)
    predictions = trials.predictions[candidates]
    losses = criterion.compute_losses(predictions).mean(axis=1)
    tolerance = TIE_SHARE * (np.median(losses[np.isin(candidates, search.design)]) - losses.min())
    resampled = criterion.resample_losses(predictions, rng)
    losses_by_resample = losses[None] if resampled is None else resampled
    resamples, tied = np.nonzero(
        losses_by_resample <= losses_by_resample.min(axis=1, keepdims=True) + tolerance
    )
    starts = np.flatnonzero(np.diff(resamples, prepend=-1))
    is_above_chance, rows = criterion.is_above_chance(predictions, rng), []
    for axis, search_range in enumerate(trials.ranges):
        estimate, values = trials.values[fit.best, axis], trials.values[candidates[tied], axis]
        low = min(np.quantile(np.minimum.reduceat(values, starts), 0.025, method="lower"), estimate)
        high = max(
            np.quantile(np.maximum.reduceat(values, starts), 0.975, method="higher"), estimate
        )
        points = np.array([search_range.low, estimate, search_range.high])
        start, position, stop = search_range.to_positions(points)
        status = "identified"
        if axis in fit.inert_axes:
            status, low, high = "no effect", search_range.low, search_range.high
        elif not is_above_chance:  # The interval of a chance optimum can be narrow or wide.
            status = "no fit"
        elif search_range.is_wide_interval(low, high):
            status = "not identified"
        rows.append(
            {
                "parameter": search_range.name,
                "estimate": estimate,
                "low": np.nan if resampled is None else low,
                "high": np.nan if resampled is None else high,
                "identified": status == "identified",
                "status": status,
                "on_bound": bool(min(position - start, stop - position) < _BOUND_MARGIN),
                "default": search_range.default,
                "lower_bound": search_range.low,
                "upper_bound": search_range.high,
            }
        )
    return rows


def _select_resampled_trials(search: Search, fit: FullFit) -> Ints:
    """Return the valid trials of `fit`, without the near repeats that converging searches leave."""
    trials = search.trials
    losses = trials.compute_mean_losses(fit.candidates)
    ordered = fit.candidates[np.argsort(losses, kind="stable")][: np.isfinite(losses).sum()]
    selected, cell_count = ordered, 128
    while len(selected) > _MAX_RESAMPLED_TRIALS and cell_count:
        cells = np.rint(trials.get_positions(ordered) * cell_count).astype(np.int64)
        keys = np.ravel_multi_index(tuple(cells.T), (cell_count + 1,) * cells.shape[1])
        selected = ordered[np.unique(keys, return_index=True)[1]]  # the best trial of each cell
        cell_count //= 2
    return np.union1d(selected, np.append(np.intersect1d(search.design, ordered), fit.best))
