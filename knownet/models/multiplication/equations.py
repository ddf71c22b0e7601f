"""The equations of associative multiplication (Christianson and Becker 1998), in plain NumPy.

The paper describes the model in words and numbers no equations. An operand's coarse code x
becomes the precise code V x, a look-up network maps both precise codes to the coarse code y of the
answer, and V reads y out as digits. A digit's coarse code is a run of ones in a bit vector (see
`CODES`). Its precise code is the ten activities of the winner-take-all network, one for each
digit. The weights V of that network are trained before the first step, and then stay constant.

An activity matrix has a row for each unit and a column for each trial. A layer's input ends in a
row of ones, so the last column of its weights holds the biases. A `Pupil` calls these functions
directly, except `propagate_forward` and `backpropagate`, which ``kernels.py`` replaces.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knownet.graphs.arrays import Ints

type Float32Array = NDArray[np.float32]

DIGIT_COUNT = 10
DIGIT_EPOCHS = 10
SAMPLES_PER_DIGIT = 5  # in each epoch
PAPER_HIDDEN_UNITS = 32


class LookupWeights(NamedTuple):
    """The weights into the `hidden` and the `output` layer, or a gradient of the same shapes."""

    hidden: Float32Array
    output: Float32Array


class TrainingBatch(NamedTuple):
    """The look-up network's `inputs` and `targets` t, and the weight f of each trial."""

    inputs: Float32Array
    targets: Float32Array
    trial_weights: Float32Array


def build_coarse_code(widths: Sequence[int], starts: Sequence[int]) -> Float32Array:
    """Return a coarse code whose row d has ``widths[d]`` ones from index ``starts[d]`` (Figure 1).

    Examples
    --------
    >>> build_coarse_code([2, 2], [0, 1]).astype(int).tolist()
    [[1, 1, 0], [0, 1, 1]]
    """
    start = np.array(starts)[:, None]
    stop = start + np.array(widths)[:, None]
    index = np.arange(stop.max())
    return np.array((start <= index) & (index < stop), dtype=np.float32)


# In Figure 1 the runs of ones narrow and overlap more as digits grow. The widths are read from
# it; the starts are calibrated to the error counts of Table 1.
CODES = {
    "magnitude": build_coarse_code(
        [8, 8, 8, 8, 7, 7, 6, 6, 6, 6], [0, 8, 16, 23, 30, 35, 40, 43, 46, 48]
    ),
    "even": build_coarse_code([9] * 10, range(0, 50, 5)),
    "separate": build_coarse_code([6] * 10, range(0, 60, 6)),
}


def add_noise(bits: Float32Array, noise: float, rng: np.random.Generator) -> Float32Array:
    """Return `bits` with each flipped independently with probability `noise`."""
    return np.where(rng.random(bits.shape, dtype=np.float32) < noise, 1 - bits, bits)


def train_digit_network(
    code: Float32Array, noise: float, rng: np.random.Generator, learning_rate: float = 0.1
) -> Float32Array:
    """Return the weights V of the winner-take-all network, with a row for each digit.

    For each noisy sample x of `code`, and with η as `learning_rate`::

        k = argmax(V x)
        V_k ← V_k + η (x − V_k)

    Notes
    -----
    The paper gives the number of epochs, but neither the rule nor the initial weights. Row d
    starts as one noisy sample of digit d, so that unit d comes to represent that digit.
    """
    weights = add_noise(code, noise, rng)
    for _ in range(DIGIT_EPOCHS):
        digits = rng.permutation(np.repeat(np.arange(len(code)), SAMPLES_PER_DIGIT))
        for sample in add_noise(code[digits], noise, rng):
            winner = weights[(weights @ sample).argmax()]
            winner += learning_rate * (sample - winner)
    return weights


def append_bias_row(activity: Float32Array) -> Float32Array:
    """Return `activity` with a final row of ones, the input of the biases."""
    return np.vstack([activity, np.ones((1, activity.shape[1]))], dtype=np.float32)


def encode_operands(digit_weights: Float32Array, operands: NDArray[np.uint8]) -> Float32Array:
    """Return the look-up network's input: the precise codes ``V x`` of both operands.

    V is `digit_weights`, and x is `operands`, indexed by operand, bit and trial.

    Notes
    -----
    All activities are passed on, not only the winner's. That is calibrated to Table 1: with the
    winner alone there are far too few errors.
    """
    activity = digit_weights @ operands.astype(np.float32)
    return append_bias_row(activity.reshape(2 * DIGIT_COUNT, -1))


def encode_answers(code: Float32Array, answers: Ints) -> Float32Array:
    """Return the targets t: for each of `answers`, the `code` of its tens and then of its units."""
    return np.ascontiguousarray(np.hstack([code[answers // 10], code[answers % 10]]).T)


def initialize_layer(input_count: int, unit_count: int, rng: np.random.Generator) -> Float32Array:
    """Return Nguyen–Widrow weights for inputs from 0 to 1, with the biases as the last column.

    With ``g = 2.8 unit_count^(1 / input_count)``, a unit's weights w have a random direction and
    length 2g, and its bias is ``g U(−1, 1) − Σw / 2``.

    Notes
    -----
    The paper gives no initial weights. This choice is calibrated to Table 1.
    """
    g = 2.8 * unit_count ** (1 / input_count)
    weights = rng.uniform(-1, 1, (unit_count, input_count))
    weights *= 2 * g / np.linalg.norm(weights, axis=1, keepdims=True)
    bias = g * rng.uniform(-1, 1, unit_count) - weights.sum(axis=1) / 2
    return np.column_stack([weights, bias]).astype(np.float32)


def initialize_lookup(
    hidden_count: int, output_count: int, rng: np.random.Generator
) -> LookupWeights:
    """Return the initial weights of the look-up network.

    Notes
    -----
    `initialize_layer` saturates many units. With fewer than the paper's 32 hidden units, too few
    would remain to learn, so the weights are scaled down with `hidden_count`.
    """
    hidden = initialize_layer(2 * DIGIT_COUNT, hidden_count, rng)
    output = initialize_layer(hidden_count, output_count, rng)
    if hidden_count < PAPER_HIDDEN_UNITS:
        scale = hidden_count / PAPER_HIDDEN_UNITS
        hidden *= scale
        output *= scale * output_count ** (1 / PAPER_HIDDEN_UNITS - 1 / hidden_count)
    return LookupWeights(hidden, output)


def apply_logistic(net_input: Float32Array) -> Float32Array:
    """Return ``s(z) = 1 / (1 + exp(−z))`` for each `net_input` z, without overflow."""
    activity: Float32Array = np.exp(-np.logaddexp(0, -net_input))
    return activity


def propagate_forward(
    weights: LookupWeights, inputs: Float32Array
) -> tuple[Float32Array, Float32Array]:
    """Return the hidden activities ``h = s(W₁ p)``, with their bias row, and ``y = s(W₂ h)``.

    p is `inputs`, and W₁ and W₂ are the hidden and output `weights` (Figure 2).
    """
    hidden = append_bias_row(apply_logistic(weights.hidden @ inputs))
    return hidden, apply_logistic(weights.output @ hidden)


def compute_squared_error(output: Float32Array, batch: TrainingBatch) -> float:
    """Return ``E = ½ Σ f (t − y)²``, summed over the units of `output` y and over the trials.

    Notes
    -----
    The paper does not name its error function. The trial weights f are an addition; they are all
    1 for the paper's problems.
    """
    return float((batch.trial_weights * (batch.targets - output) ** 2).sum() / 2)


def backpropagate(weights: LookupWeights, batch: TrainingBatch) -> tuple[LookupWeights, float]:
    """Return the gradient of E with respect to `weights`, and E.

    With the symbols of `propagate_forward` and `compute_squared_error`::

        δ₂ = f (y − t) y (1 − y)      ∂E/∂W₂ = δ₂ hᵀ
        δ₁ = (W₂ᵀ δ₂) h (1 − h)       ∂E/∂W₁ = δ₁ pᵀ
    """
    hidden, output = propagate_forward(weights, batch.inputs)
    output_delta = batch.trial_weights * (output - batch.targets) * output * (1 - output)
    hidden_delta = (weights.output.T @ output_delta * hidden * (1 - hidden))[:-1]
    gradient = LookupWeights(hidden_delta @ batch.inputs.T, output_delta @ hidden.T)
    return gradient, compute_squared_error(output, batch)


def update_weights(
    weights: LookupWeights, gradient: LookupWeights, learning_rate: float
) -> LookupWeights:
    """Return the `weights` after one iteration, ``W − η ∂E/∂W``, where η is `learning_rate`.

    Notes
    -----
    The paper gives η = 0.01. An iteration is taken to be one full-batch step without momentum.
    """
    return LookupWeights(
        weights.hidden - learning_rate * gradient.hidden,
        weights.output - learning_rate * gradient.output,
    )


def compute_answer_activity(digit_weights: Float32Array, output: Float32Array) -> Float32Array:
    """Return ``V y`` for each half y of `output`, indexed by half (tens, units), digit, trial."""
    return digit_weights @ output.reshape(2, -1, output.shape[1])


def decode_answers(answer_activity: Float32Array) -> Ints:
    """Return each trial's answer, ``10 argmax(V y_tens) + argmax(V y_units)``."""
    tens, units = answer_activity.argmax(axis=1)
    answers: Ints = 10 * tens + units
    return answers
