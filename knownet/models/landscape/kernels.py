"""`equations.update_strengths` and `equations.compute_net_input`, fused into one Numba pass.

Every strength changes in every cycle, so this pass is the cost of a run. In place of the
strengths S it stores, for the upper triangle and in single precision,

    G = exp(−6 (S − 1))

Eq. 2 is then σ(S) = 2 / (1 + G), with no tanh, and eq. 3 is G ← G exp(−6 λ a_i a_j), where a
cubic polynomial replaces the exponential for small exponents.
"""

import math
from collections.abc import Callable
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knownet.graphs.arrays import Floats
from knownet.text.spaces.similarity import BLOCK_ROWS
from knownet.utils.jit import compile_kernel
from knownet.utils.threads import MAX_THREADS, map_in_threads

type Float32Array = NDArray[np.float32]

_MAX_SINGLE_THREAD_UNITS = 3_000  # up to this size, starting threads costs what they gain
_MAX_CUBIC_EXPONENT = 0.02  # up to this x, the cubic for 1 − exp(−x) has an error below 1e-8
# Both lower bounds avoid slow denormal arithmetic; σ saturates at 2 long before G reaches its own.
_MIN_G = 1e-20
_MIN_ACTIVATION = 1e-15


class RowRange(NamedTuple):
    """Rows `start` to `stop` of `triangle`, the upper triangle of G packed in row order."""

    triangle: Float32Array
    start: int
    stop: int


class StrengthKernel:
    """The strengths S between `unit_count` units, stored as G.

    Parameters
    ----------
    unit_count : int
        The number of rows of S.
    compute_rows : callable
        ``compute_rows(start, stop)`` returns these rows of the initial S.
    """

    def __init__(self, unit_count: int, compute_rows: Callable[[int, int], Floats]) -> None:
        triangle = np.empty(unit_count * (unit_count + 1) // 2, dtype=np.float32)
        offset = 0
        for start in range(0, unit_count, BLOCK_ROWS):
            stop = min(start + BLOCK_ROWS, unit_count)
            block = compute_rows(start, stop)[:, start:].astype(np.float32)
            block = np.exp(np.maximum(6 - 6 * block, math.log(_MIN_G)))
            for i, row in enumerate(block):
                triangle[offset : offset + len(row) - i] = row[i:]
                offset += len(row) - i
        # Each thread gets a range of rows with the same number of entries.
        thread_count = MAX_THREADS if unit_count > _MAX_SINGLE_THREAD_UNITS else 1
        remaining_rows = unit_count * np.sqrt(np.linspace(1, 0, thread_count + 1))
        bounds = np.rint(unit_count - remaining_rows).astype(int).tolist()
        self._row_ranges = [RowRange(triangle, start, stop) for start, stop in pairwise(bounds)]

    def learn_and_compute_net_input(self, activation: Floats, learning_rate: float) -> Floats:
        """Add λ a aᵀ to S (eq. 3), and return the next cycle's net input σ(S) a (eqs. 1, 2)."""
        activation32 = activation.astype(np.float32)
        activation32[activation32 < _MIN_ACTIVATION] = 0
        max_from_index = np.maximum.accumulate(activation32[::-1])[::-1].copy()
        rate = np.float32(6 * learning_rate)

        def process_rows(rows: RowRange) -> Float32Array:
            half_input = np.zeros(len(activation), dtype=np.float32)
            _update_rows(rows, activation32, max_from_index, rate, half_input)
            return half_input

        return 2 * reduce(np.add, map_in_threads(process_rows, self._row_ranges)).astype(np.float64)


@compile_kernel
def _update_rows(
    rows: RowRange,
    activation: Float32Array,
    max_from_index: Float32Array,
    rate: np.float32,
    half_input: Float32Array,
) -> None:
    """Multiply `rows` of G by exp(−`rate` a_i a_j), and add a_j / (1 + G_ij) to `half_input`.

    ``max_from_index[i]`` is the largest of ``activation[i:]``. On a long text, memory bandwidth
    limits this pass, so it reads the triangle in address order.
    """
    triangle, start, stop = rows
    n = len(activation)
    one, half, sixth = np.float32(1), np.float32(1 / 2), np.float32(1 / 6)
    min_g = np.float32(_MIN_G)
    offset = len(triangle) - (n - start) * (n - start + 1) // 2
    for i in range(start, stop):
        row = triangle[offset : offset + n - i]
        column_activation, column_input = activation[i:], half_input[i:]
        offset += n - i
        a_i = activation[i]
        row_rate = rate * a_i
        if row_rate * max_from_index[i] > _MAX_CUBIC_EXPONENT:
            # This row needs the exact exponential, so it learns here and not in the loop below.
            for j in range(len(row)):
                x = row_rate * column_activation[j]
                if x > _MAX_CUBIC_EXPONENT:
                    row[j] = max(row[j] * np.exp(-x), min_g)
                else:
                    row[j] -= row[j] * x * (one - x * (half - x * sixth))
            row_rate = np.float32(0)
        row_total, earlier_input = np.float32(0), column_input[0]
        for j in range(len(row)):
            x = row_rate * column_activation[j]
            g = row[j] - row[j] * x * (one - x * (half - x * sixth))
            g = g if g > min_g else min_g
            row[j] = g
            half_sigmoid = one / (one + g)
            row_total += half_sigmoid * column_activation[j]
            column_input[j] += half_sigmoid * a_i
        column_input[0] = earlier_input + row_total  # The loop added the diagonal to both.
