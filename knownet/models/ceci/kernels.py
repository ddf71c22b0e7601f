"""Numba versions of `equations.run_iteration` and `equations.compute_recall`.

A cycle takes hundreds of iterations on about ten propositions, so NumPy's call overhead dominates
the plain version. Numba's cache does not track other modules; pass their constants as arguments.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knownet.graphs.arrays import Floats, Ints
from knownet.utils.jit import compile_kernel

#: The learning rule of a link between two propositions.
FIXED, DELTA, HEBB, ANTI_HEBB = range(4)


class CycleState(NamedTuple):
    """The variables of a cycle.

    Attributes
    ----------
    weights
        In this order: p_ij row by row, p_ijk of each Y-connection, and w_iα of each word link.
    """

    activation: Floats
    weights: Floats

    def copy(self) -> CycleState:
        """Return a state that shares no array with this one."""
        return CycleState(self.activation.copy(), self.weights.copy())


class CycleInputs(NamedTuple):
    """The constants of a cycle.

    Attributes
    ----------
    word_rows, word_input
        For each word link: its proposition, and the word's input t.
    prior
        in(0) of each proposition.
    rules
        The learning rule of each link, indexed ``[target, source]``.
    inferences
        A row for each Y-connection: the inference and its two premises.
    """

    word_rows: Ints
    word_input: Floats
    prior: Floats
    rules: NDArray[np.uint8]
    inferences: Ints


class Rates(NamedTuple):
    """The fields of `CECIParameters` that the kernels use."""

    excitation: float
    decay: float
    delta_rate: float
    hebb_rate: float
    anti_hebb_rate: float
    inference_rate: float
    word_rate: float
    max_word_weight: float
    internal_decay: float
    power_rates: bool


class RecallNetwork(NamedTuple):
    """The input e + in(0), the links between propositions as an edge list, and Y-connections."""

    constant_input: Floats
    source: Ints
    target: Ints
    weights: Floats
    inference_weights: Floats
    inferences: Ints


class StopRule(NamedTuple):
    """Stop after `last_iteration`, or once the Euclidean norm of Δa is below `tolerance`."""

    last_iteration: int
    tolerance: float = 0.0


@compile_kernel
def update_activation(activation: float, net: float, excitation: float, decay: float) -> float:
    """Return one proposition's next activation (eqs. 8 and 9, with the limit on eq. 7)."""
    drive = min(max(excitation * net, decay - 1), 1 - decay)
    headroom = 1 - activation if drive > 0 else activation
    return abs(activation + drive * headroom - decay * activation)  # rounding can give −0


@compile_kernel
def add_inference_input(
    internal: Floats, activation: Floats, inference_weights: Floats, inferences: Ints
) -> None:
    """Add the input through Y-connections to `internal` (eq. 6b)."""
    for row in range(len(inference_weights)):
        i, j, k = inferences[row, 0], inferences[row, 1], inferences[row, 2]
        internal[i] += 2 * math.sqrt(activation[j] * activation[k]) * inference_weights[row]


@compile_kernel
def run_iterations(
    state: CycleState, inputs: CycleInputs, rates: Rates, completed_count: int, stop: StopRule
) -> tuple[int, bool]:
    """Update `state` in place, starting after `completed_count` iterations (eqs. 5 to 14).

    Return the number of the last iteration, and whether the tolerance was reached.

    Eq. 10 shrinks w_max − w by the same factor for all of a proposition's words. The iterations
    therefore track only that `remaining_fraction`, and the weights w are updated at the end.
    """
    a, weights = state
    word_rows, word_input, prior, rules, inferences = inputs
    size, retention = len(a), 1 - rates.internal_decay
    word_offset = size * size + len(inferences)
    y, w = weights[size * size : word_offset], weights[word_offset:]  # y is the paper's p_ijk
    max_external, external_deficit = np.zeros(size), np.zeros(size)
    for link in range(len(w)):
        max_external[word_rows[link]] += word_input[link] * rates.max_word_weight
        external_deficit[word_rows[link]] += word_input[link] * (rates.max_word_weight - w[link])
    remaining_fraction = np.zeros(size)
    remaining_fraction[:] = 1
    internal, next_activation, factor_by_rule = np.zeros(size), np.zeros(size), np.zeros(4)
    iteration, is_settled = completed_count, False
    while iteration < stop.last_iteration and not is_settled:
        iteration += 1
        gamma, eta, beta = rates.hebb_rate, rates.anti_hebb_rate, rates.inference_rate
        if rates.power_rates:
            gamma, eta, beta = gamma**iteration, eta**iteration, beta**iteration
        for i in range(size):
            total = prior[i]
            for j in range(size):
                total += weights[np.uint64(i * size + j)] * a[j]  # eq. 6a
            internal[i] = total
        add_inference_input(internal, a, y, inferences)
        for row in range(len(y)):
            i, j, k = inferences[row, 0], inferences[row, 1], inferences[row, 2]
            y[row] = min(y[row] + retention * beta * a[i] * (a[j] + a[k]) / 2, 1.0)  # eq. 14
        squared_change = 0.0
        for i in range(size):
            external = max_external[i] - external_deficit[i] * remaining_fraction[i]  # eq. 5
            net = external + internal[i]  # eq. 7
            next_activation[i] = update_activation(a[i], net, rates.excitation, rates.decay)
            squared_change += (next_activation[i] - a[i]) ** 2
            remaining_fraction[i] *= 1 - rates.word_rate * a[i]  # eq. 10
            error = external - internal[i]  # eq. 11
            factor_by_rule[DELTA] = retention * rates.delta_rate * error  # eq. 12a
            factor_by_rule[HEBB] = retention * gamma * a[i]  # eq. 12b
            factor_by_rule[ANTI_HEBB] = -retention * eta * a[i]  # eq. 13
            for j in range(size):
                ij = np.uint64(i * size + j)  # An unsigned index needs no check for wrap-around.
                weights[ij] = min(max(weights[ij] + factor_by_rule[rules[i, j]] * a[j], -1.0), 1.0)
        for i in range(size):
            a[i] = next_activation[i]
        is_settled = math.sqrt(squared_change) < stop.tolerance
    for link in range(len(w)):
        w[link] += (rates.max_word_weight - w[link]) * (1 - remaining_fraction[word_rows[link]])
    return iteration, is_settled


@compile_kernel
def compute_recall(
    network: RecallNetwork, rates: Rates, stop: StopRule, averaged_count: int
) -> tuple[Floats, bool]:
    """Return the activations reached from 0 with constant weights, and whether they settled.

    Activations that do not settle are averaged over the last `averaged_count` iterations.
    """
    constant_input, source, target, weights, inference_weights, inferences = network
    size = len(constant_input)
    activation, mean, net = np.zeros(size), np.zeros(size), np.zeros(size)
    for iteration in range(stop.last_iteration):
        for i in range(size):
            net[i] = constant_input[i]
        for link in range(len(weights)):
            net[target[link]] += weights[link] * activation[source[link]]  # eq. 6a
        add_inference_input(net, activation, inference_weights, inferences)
        squared_change = 0.0
        for i in range(size):
            updated = update_activation(activation[i], net[i], rates.excitation, rates.decay)
            squared_change += (updated - activation[i]) ** 2
            activation[i] = updated
        if math.sqrt(squared_change) < stop.tolerance:
            return activation, True
        if iteration >= stop.last_iteration - averaged_count:
            for i in range(size):
                mean[i] += activation[i] / averaged_count
    return mean, False
