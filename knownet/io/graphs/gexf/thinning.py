"""Thinning of a large timeline, by merging consecutive values that differ little."""

from dataclasses import replace

import numpy as np

from knownet.graphs.arrays import Floats
from knownet.graphs.timeline import Timeline
from knownet.io.graphs.gexf.intervals import round_values

MAX_VALUES = 180_000  # `attvalue` elements, of about 65 bytes each
TOLERANCES = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1)


def thin_timeline(timeline: Timeline, max_values: int) -> tuple[Timeline, float]:
    """Return `timeline` with at most `max_values` runs of equal values, and the tolerance used.

    The tolerance is 0 if `timeline` fits unchanged. Otherwise it is the first of `TOLERANCES`
    that fits, or the last one if none does.
    """
    matrices = [timeline.weights, *timeline.series.values()]
    if sum(_count_runs(round_values(matrix)) for matrix in matrices) <= max_values:
        return timeline, 0
    for tolerance in TOLERANCES:
        merged = [_merge_similar_values(matrix, tolerance) for matrix in matrices]
        if sum(map(_count_runs, merged)) <= max_values:
            break
    series = dict(zip(timeline.series, merged[1:], strict=True))
    return replace(timeline, weights=merged[0], series=series), tolerance


def _merge_similar_values(values: Floats, tolerance: float) -> Floats:
    """Extend each value to earlier frames while within `tolerance` of its row's largest magnitude.

    Iterating backwards keeps the last frame exact. Non-finite values and signs are unchanged.
    """
    max_error = tolerance * np.abs(values).max(axis=1, where=np.isfinite(values), initial=0)
    frames = values.T.copy()
    with np.errstate(invalid="ignore"):  # inf - inf
        for index in range(len(frames) - 2, -1, -1):
            current, following = frames[index], frames[index + 1]
            is_similar = np.abs(current - following) <= max_error
            np.copyto(current, following, where=is_similar & (current * following > 0))
    return frames.T


def _count_runs(values: Floats) -> int:
    """Return the number of runs of equal finite values in the rows of `values`."""
    is_run_end = np.isfinite(values)
    is_run_end[:, :-1] &= values[:, :-1] != values[:, 1:]
    return int(np.count_nonzero(is_run_end))
