"""LS-R for many parameter sets on one short text, with all cycles in one Numba call.

On a text of the papers' size, a `Reader` spends most of its time outside the arithmetic. Here the
parameter sets are the innermost axis of every array, so one vector instruction serves several.
`equations.simulate_reading` is the reference for the tests and the benchmark.

In place of the strengths S, the kernel stores the upper triangle of

    y = −6 (S − 1) / 32

in single precision. Eq. 2 is then σ(S) = 2 / (1 + exp(y)³²), where a polynomial gives exp(y).
"""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from knownet.errors import LimitError
from knownet.graphs.arrays import Floats, Ints
from knownet.models.landscape.kernels import Float32Array
from knownet.models.landscape.parameters import LandscapeParameters
from knownet.utils.jit import compile_kernel

MAX_BATCH_UNITS = 1_000
#: The parameter sets of one kernel call. The result of a set does not depend on the others.
CHUNK_SIZE = 32

_MIN_CHUNK_SETS = 12  # fewer sets are faster one at a time than padded to a chunk
_EXPONENT_SCALE = 6 / 32
_MIN_EXPONENT = -0.6  # exp(y)³² is 5e-9 here, so σ is 2 in single precision
# The coefficients of y² to y⁵ in exp(y), fitted to minimise the largest relative error of σ.
_C2, _C3, _C4, _C5 = np.array([0.49999905, 0.16666605, 0.041771898, 0.0081885436], dtype=np.float32)
_MIN_ACTIVATION = 1e-15  # smaller values count as 0, which avoids slow denormal arithmetic


class ParameterBatch(NamedTuple):
    """The five parameters of LS-R, each with one value per parameter set. Not validated."""

    decay: Floats
    capacity: Floats
    learning_rate: Floats
    semantic_strength: Floats
    max_activation: Floats

    @classmethod
    def from_parameters(cls, parameter_sets: Sequence[LandscapeParameters]) -> Self:
        """Collect the values of `parameter_sets`; ``window`` is ignored."""
        rows = [[getattr(params, name) for params in parameter_sets] for name in cls._fields]
        return cls(*np.array(rows, dtype=float))


class BatchResult(NamedTuple):
    """The outcome of `BatchSimulator.run`. The first axis of each array is the parameter set.

    Attributes
    ----------
    strength
        By unit: the sum of its final connection strengths to all other units.
    summed_activation
        By unit: its activation, summed over the cycles.
    history
        By cycle and unit: the activations H, from which ``S = κ cos⁺ + λ HᵀH``.
    net_input
        By cycle and unit: ``Σ_j σ(S_ij) a_j`` at the start of the cycle. Both this and `history`
        have no cycles unless they were requested.
    """

    strength: Floats
    summed_activation: Floats
    history: Floats
    net_input: Floats


class _Cycles(NamedTuple):
    """The input of all cycles: cycle c has the entries ``offsets[c]`` to ``offsets[c + 1]``."""

    offsets: Ints
    units: Ints
    levels: Floats


class _SingleSet(NamedTuple):
    """Views of the kernel's arrays without the axis of the sets, for a width of 1."""

    exponents: Float32Array
    activation: Float32Array
    factor: Float32Array
    half_input: Float32Array


class BatchSimulator:
    """One text, prepared for any number of runs of the exact model without edits.

    Parameters
    ----------
    cosines : array_like
        The symmetric matrix of cosines between units.
    cycles : sequence
        For each cycle, the indices of its units, or a mapping from index to input level.

    Examples
    --------
    >>> simulator = BatchSimulator([[1, 0.5], [0.5, 1]], [[0], [1]])
    >>> parameter_sets = [LandscapeParameters(), LandscapeParameters(decay=0)]
    >>> simulator.run(ParameterBatch.from_parameters(parameter_sets)).strength.round(3).tolist()
    [[0.679, 0.679], [0.5, 0.5]]
    """

    def __init__(
        self, cosines: ArrayLike, cycles: Sequence[Sequence[int] | Mapping[int, float]]
    ) -> None:
        rectified = np.maximum(np.asarray(cosines, dtype=float), 0)
        self.unit_count, self.cycle_count = len(rectified), len(cycles)
        if self.unit_count > MAX_BATCH_UNITS:
            raise LimitError(
                f"a batch of LS-R runs takes at most {MAX_BATCH_UNITS:,} units, "
                f"not {self.unit_count:,}"
            )
        self._matrix: Floats = rectified
        self._cosine_sums = rectified.sum(axis=1) - rectified.diagonal()
        inputs = [c if isinstance(c, Mapping) else dict.fromkeys(c, 1.0) for c in cycles]
        self._cycles = _Cycles(
            np.cumsum([0, *map(len, inputs)], dtype=np.int64),
            np.array([unit for levels in inputs for unit in levels], dtype=np.int64),
            np.array([level for levels in inputs for level in levels.values()], dtype=float),
        )
        if not all(0 <= unit < self.unit_count for unit in self._cycles.units.tolist()):
            raise IndexError(f"cycles must have unit indices from 0 to {self.unit_count - 1}")

    def run(self, parameters: ParameterBatch, *, keep_history: bool = False) -> BatchResult:
        """Read the text once with each parameter set.

        Parameters
        ----------
        parameters : ParameterBatch
            The parameter sets.
        keep_history : bool, default False
            Also return the activations and net inputs of every cycle.
        """
        values = np.array(parameters, dtype=float)
        set_count, unit_count = values.shape[1], self.unit_count
        history_shape = (self.cycle_count if keep_history else 0, unit_count)
        shapes = [(unit_count,), (unit_count,), history_shape, history_shape]
        result = BatchResult(*(np.empty((set_count, *shape)) for shape in shapes))
        start = 0
        while start < set_count:
            width = CHUNK_SIZE if set_count - start >= _MIN_CHUNK_SETS else 1
            size = min(width, set_count - start)
            chunk = ParameterBatch(*values.take(start + np.arange(width) % size, axis=1))
            cosines = self._matrix.ravel() if width == 1 else self._triangle
            output = BatchResult(*(np.zeros((*shape, width)) for shape in shapes))
            output.strength[:] = self._cosine_sums[:, None] * chunk.semantic_strength
            exponents = np.empty((len(cosines), width), dtype=np.float32)
            workspace = np.zeros((4, unit_count, width), dtype=np.float32)
            activation = np.zeros((unit_count + 3, width))
            single_set = None
            if width == 1:
                single_set = _SingleSet(exponents.reshape(self._matrix.shape), *workspace[:3, :, 0])
            _read_cycles(
                cosines, self._cycles, chunk, exponents, workspace, activation, output, single_set
            )
            for target, source in zip(result, output, strict=True):
                target[start : start + size] = source.transpose(-1, *range(source.ndim - 1))[:size]
            start += size
        return result

    @cached_property
    def _triangle(self) -> Floats:
        """The upper triangle of the rectified cosines, in row order."""
        return self._matrix[np.triu_indices(self.unit_count)]


def _compile_ordered_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile `function` without reordering, so that a set has one result at any batch size."""
    return compile_kernel(function, reorder_sums=False)


@_compile_ordered_kernel
def _read_cycles(
    cosines: Floats,
    cycles: _Cycles,
    params: ParameterBatch,
    exponents: Float32Array,
    workspace: Float32Array,
    activation: Floats,
    output: BatchResult,
    single_set: _SingleSet | None,
) -> None:
    """Apply eqs. 1 to 3 to all `cycles`, adding to `output`, whose last axis is the set k.

    `cosines` and `exponents` are upper triangles in row order, or full matrices for a single set.
    The last three rows of `activation` are for values of each set. The caller allocates all
    arrays, which shortens compilation.
    """
    a32, factor, half_input = workspace[0], workspace[1], workspace[2]
    unit_count, width = len(a32), CHUNK_SIZE if single_set is None else 1
    total, scale, root_rate = activation[-3], activation[-2], activation[-1]
    for k in range(width):
        root_rate[k] = math.sqrt(_EXPONENT_SCALE * params.learning_rate[k])
    for pair in range(len(cosines)):
        for k in range(width):
            exponents[pair, k] = _EXPONENT_SCALE * (1 - params.semantic_strength[k] * cosines[pair])
    for cycle in range(len(cycles.offsets) - 1):
        # The previous cycle's learning and this cycle's net input share one pass.
        if cycle:
            if single_set is None:  # Numba compiles only the branch for this argument's type.
                _learn_and_add_input(exponents, workspace)
            else:
                _learn_and_add_single_input(single_set)
        for i in range(unit_count):
            for k in range(width):
                spread = 2 * params.decay[k] * half_input[i, k]
                activation[i, k] = min(spread, params.max_activation[k])
        for entry in range(cycles.offsets[cycle], cycles.offsets[cycle + 1]):
            i = cycles.units[entry]
            for k in range(width):
                level = cycles.levels[entry] * params.max_activation[k]
                activation[i, k] = max(activation[i, k], level)
        for k in range(width):
            total[k] = 0
        for i in range(unit_count):
            for k in range(width):
                total[k] += activation[i, k]
        for k in range(width):
            scale[k] = params.capacity[k] / max(total[k], params.capacity[k])
            total[k] *= scale[k]
        for i in range(unit_count):
            for k in range(width):
                a = activation[i, k] = scale[k] * activation[i, k]
                output.summed_activation[i, k] += a
                output.strength[i, k] += params.learning_rate[k] * a * (total[k] - a)
            if len(output.history):
                for k in range(width):
                    output.history[cycle, i, k] = activation[i, k]
                    output.net_input[cycle, i, k] = 2 * half_input[i, k]
            for k in range(width):
                a = activation[i, k] if activation[i, k] > _MIN_ACTIVATION else 0.0
                a32[i, k] = a
                factor[i, k] = root_rate[k] * a
                half_input[i, k] = 0


@_compile_ordered_kernel
def _learn_and_add_input(exponents: Float32Array, workspace: Float32Array) -> None:
    """Subtract ``factor_i factor_j`` from y_ij (eq. 3), and add σ(S) a / 2 to `half_input`."""
    activation, factor, half_input, powers = workspace[0], workspace[1], workspace[2], workspace[3]
    unit_count = len(activation)
    row_total = np.empty(CHUNK_SIZE, dtype=np.float32)
    pair = 0
    for i in range(unit_count):
        # The processor overlaps two short chains of operations better than one long chain.
        for j in range(i, unit_count):
            for k in range(CHUNK_SIZE):
                y, powers[j, k] = _learn_pair(exponents[pair, k], factor[i, k], factor[j, k])
                exponents[pair, k] = y
            pair += 1
        for k in range(CHUNK_SIZE):
            row_total[k] = half_input[i, k]
        for j in range(i, unit_count):
            for k in range(CHUNK_SIZE):
                half_sigmoid = _compute_half_sigmoid(powers[j, k])
                row_total[k] += half_sigmoid * activation[j, k]
                half_input[j, k] += half_sigmoid * activation[i, k]
        for k in range(CHUNK_SIZE):
            half_input[i, k] = row_total[k]  # The loop added the diagonal to both.


@_compile_ordered_kernel
def _learn_and_add_single_input(single_set: _SingleSet) -> None:
    """Do `_learn_and_add_input` for one set on the full matrix, vectorised over the units.

    Each sum has its terms in the same order, so the results are identical.
    """
    matrix, activation, factors, sums = single_set
    unit_count = len(activation)
    for i in range(unit_count):
        factor_i, a_i = factors[i], activation[i]
        for j in range(unit_count):
            matrix[i, j], power = _learn_pair(matrix[i, j], factor_i, factors[j])
            sums[j] += _compute_half_sigmoid(power) * a_i


@_compile_ordered_kernel
def _learn_pair(
    y: np.float32, factor_i: np.float32, factor_j: np.float32
) -> tuple[np.float32, np.float32]:
    """Return y after learning (eq. 3), and exp(y)² − 1 for it."""
    y -= factor_i * factor_j
    y = y if y > np.float32(_MIN_EXPONENT) else np.float32(_MIN_EXPONENT)
    u = y * (np.float32(1) + y * (_C2 + y * (_C3 + y * (_C4 + y * _C5))))
    # Squaring doubles a relative error, so the first two squarings work on u = exp(y) − 1.
    return y, u * (u + np.float32(2))


@_compile_ordered_kernel
def _compute_half_sigmoid(power: np.float32) -> np.float32:
    """Return σ(S) / 2 (eq. 2) from `power`, which is exp(y)² − 1."""
    one = np.float32(1)
    g = power * (power + np.float32(2)) + one
    for _ in range(3):
        g *= g
    return one / (one + g)
