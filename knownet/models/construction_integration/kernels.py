"""`equations.integrate_activation` in Numba, since NumPy's call overhead dominates a cycle."""

import numpy as np

from knownet.graphs.arrays import Floats
from knownet.models.construction_integration.equations import (
    MAX_PERIOD,
    PERIOD_TOLERANCE,
    Integration,
)
from knownet.utils.jit import compile_kernel

_BUFFER_ROWS = MAX_PERIOD + 1


def integrate_activation(
    connectivity: Floats, activation: Floats, tolerance: float, max_iterations: int
) -> Integration:
    """Iterate eqs. 1 to 3 from `activation`, as `equations.integrate_activation` does."""
    states = np.empty((_BUFFER_ROWS, len(activation)))
    states[0] = activation
    iterations, period = _iterate_states(connectivity, states, tolerance, max_iterations)
    final = states[iterations % _BUFFER_ROWS].copy()
    if not np.count_nonzero(final):
        return Integration(final, iterations, "dead")
    if period > 1:
        rows = (iterations - np.arange(1, period + 1)) % _BUFFER_ROWS
        return Integration(states[rows].mean(axis=0), iterations, "oscillating")
    return Integration(final, iterations, "settled" if period else "max_iterations")


@compile_kernel
def _iterate_states(
    connectivity: Floats, states: Floats, tolerance: float, max_iterations: int
) -> tuple[int, int]:
    """Write each iteration to the ring buffer `states`, and return the count and the period.

    The period is 1 for a settled or all-zero state, and 0 if no state has repeated.
    """
    size = len(connectivity)
    for iteration in range(1, max_iterations + 1):
        row, previous_row = iteration % _BUFFER_ROWS, (iteration - 1) % _BUFFER_ROWS
        maximum = 0.0
        for i in range(size):
            total = 0.0
            for j in range(size):
                total += connectivity[i, j] * states[previous_row, j]
            states[row, i] = total if total > 0 else 0.0
            maximum = total if total > maximum else maximum
        if maximum == 0:
            return iteration, 1
        for i in range(size):
            states[row, i] /= maximum
        for period in range(1, min(iteration, MAX_PERIOD) + 1):
            limit = tolerance if period == 1 else PERIOD_TOLERANCE
            earlier_row, i = (iteration - period) % _BUFFER_ROWS, 0
            while i < size and abs(states[row, i] - states[earlier_row, i]) < limit:
                i += 1
            if i == size:
                return iteration, period
    return max_iterations, 0
