"""Fast versions of `equations.propagate_forward` and `equations.backpropagate`.

The matrix products stay in NumPy, and the element-wise operations are fused with Numba. NumPy
makes a pass over memory for each of those, which together take as long as the products.
"""

import math

import numpy as np

from knownet.models.multiplication.equations import Float32Array, LookupWeights, TrainingBatch
from knownet.utils.jit import compile_kernel

_ONE = np.float32(1)
_MAX_NET_INPUT = np.float32(30)  # the logistic function is saturated beyond this
_TAYLOR_COEFFICIENTS = tuple(
    np.float32((-1 / 64) ** k / math.factorial(k)) for k in range(6, -1, -1)
)


def propagate_forward(
    weights: LookupWeights, inputs: Float32Array
) -> tuple[Float32Array, Float32Array]:
    """Return the hidden activities, with their bias row, and the output activities."""
    hidden = _compute_hidden(weights, inputs)
    output = weights.output @ hidden
    _apply_logistic_in_place(output)
    return hidden, output


def backpropagate(weights: LookupWeights, batch: TrainingBatch) -> tuple[LookupWeights, float]:
    """Return the gradient of the squared error E with respect to `weights`, and E."""
    hidden = _compute_hidden(weights, batch.inputs)
    output_delta = weights.output @ hidden
    squared_error = _compute_output_deltas(output_delta, batch.targets, batch.trial_weights)
    hidden_delta = weights.output[:, :-1].T @ output_delta
    _multiply_by_derivative(hidden_delta, hidden)
    return LookupWeights(hidden_delta @ batch.inputs.T, output_delta @ hidden.T), squared_error


def _compute_hidden(weights: LookupWeights, inputs: Float32Array) -> Float32Array:
    """Return the hidden activities, with their bias row."""
    hidden = np.empty((len(weights.hidden) + 1, inputs.shape[1]), dtype=np.float32)
    _apply_logistic_in_place(np.matmul(weights.hidden, inputs, out=hidden[:-1]))
    hidden[-1] = 1
    return hidden


@compile_kernel
def _compute_logistic(z: np.float32) -> np.float32:
    """Return 1 / (1 + exp(−z)), to five significant digits.

    A call to exp would prevent vectorisation, so this sums the Taylor series of exp(−z / 64) and
    squares it six times.
    """
    z = min(max(z, -_MAX_NET_INPUT), _MAX_NET_INPUT)
    power = np.float32(0)
    for coefficient in _TAYLOR_COEFFICIENTS:
        power = power * z + coefficient
    for _ in range(6):
        power *= power
    return _ONE / (_ONE + power)


@compile_kernel
def _apply_logistic_in_place(values: Float32Array) -> None:
    """Replace the net inputs in `values` by activities."""
    for unit in range(values.shape[0]):
        for trial in range(values.shape[1]):
            values[unit, trial] = _compute_logistic(values[unit, trial])


@compile_kernel
def _compute_output_deltas(
    values: Float32Array, targets: Float32Array, trial_weights: Float32Array
) -> float:
    """Replace the output layer's net inputs in `values` by ``f (y − t) y (1 − y)``; return E."""
    total = np.float32(0)
    for unit in range(values.shape[0]):
        for trial in range(values.shape[1]):
            y = _compute_logistic(values[unit, trial])
            residual = y - targets[unit, trial]
            total += trial_weights[trial] * residual * residual
            values[unit, trial] = trial_weights[trial] * residual * y * (_ONE - y)
    return float(total) / 2


@compile_kernel
def _multiply_by_derivative(deltas: Float32Array, hidden: Float32Array) -> None:
    """Multiply `deltas` in place by the logistic function's derivative, ``h (1 − h)``."""
    for unit in range(deltas.shape[0]):
        for trial in range(deltas.shape[1]):
            deltas[unit, trial] *= hidden[unit, trial] * (_ONE - hidden[unit, trial])
