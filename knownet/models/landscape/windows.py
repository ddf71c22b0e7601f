"""The division of a long text into windows that are read separately. The exact model has one.

Each window starts from the initial strengths and zero activation, so earlier text affects its
activations only through the replayed cycles. The reported S sums the learning of all windows.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from knownet.graphs.arrays import Ints

_REPLAY_DIVISOR = 5  # the replay has at most a fifth of a window's units


class Window(NamedTuple):
    """The cycles `start` to `stop`, read after an unrecorded replay from cycle `replay_start`.

    `units` has the sorted indices of the units in all of these cycles. Other units have no
    activation in the window.
    """

    replay_start: int
    start: int
    stop: int
    units: Ints


def plan_windows(
    cycles: Sequence[Collection[int]], unit_count: int, window_size: int | None
) -> list[Window]:
    """Divide `cycles` into windows of at most `window_size` units, without splitting a cycle."""
    if window_size is None or unit_count <= window_size:
        return [Window(0, 0, len(cycles), np.arange(unit_count))]
    windows: list[Window] = []
    start = 0
    while start < len(cycles):
        cycle_count, units = _collect_units(cycles, range(start, len(cycles)), window_size)
        # The replay stays within the previous window, so no cycle is read more than twice.
        previous_start = windows[-1].start if windows else 0
        replay_count, replay_units = _collect_units(
            cycles, range(start - 1, previous_start - 1, -1), window_size // _REPLAY_DIVISOR
        )
        all_units = np.array(sorted(units | replay_units), dtype=np.int64)
        windows.append(Window(start - replay_count, start, start + cycle_count, all_units))
        start += cycle_count
    return windows


def _collect_units(
    cycles: Sequence[Collection[int]], cycle_indices: range, max_units: int
) -> tuple[int, set[int]]:
    """Return how many of `cycle_indices` fit in `max_units` units (at least one), and the units."""
    units: set[int] = set()
    for cycle_count, cycle in enumerate(cycle_indices):
        new_units = set(cycles[cycle]) - units
        if units and new_units and len(units) + len(new_units) > max_units:
            return cycle_count, units
        units |= new_units
    return len(cycle_indices), units
