"""The equations of CECI in plain NumPy: the reference for the compiled loops in `kernels`.

CECI is the connectionist extension of the Construction-Integration model. A proposition i has an
activation a_i and three kinds of incoming link::

    w_iα   from a word α of the proposition: the external input
    p_ij   from another proposition j, stored as ``weights[i, j]``
    p_ijk  a Y-connection, if i is an inference: one joint link from its premises j and k

Equation numbers are those of Sanjosé, Vidal-Abarca and Padilla. Vectors and matrices cover the
propositions of one cycle, and `run_iteration` composes the equations. Iterations are synchronous:
every right-hand side has the values of the previous iteration.
"""

from typing import NamedTuple

import numpy as np

from knownet.graphs.arrays import Floats, Ints, Mask
from knownet.models.ceci.parameters import CECIParameters

RECALL_TOLERANCE = 1e-6
RECALL_MAX_ITERATIONS = 2_000
RECALL_AVERAGED_ITERATIONS = 500


class Variables(NamedTuple):
    """The quantities that change in a cycle: a_i, w_iα, p_ij, and p_ijk per Y-connection."""

    activation: Floats
    word_weights: Floats
    weights: Floats
    inference_weights: Floats


class Inputs(NamedTuple):
    """The constant inputs t and in(0), and a row (i, j, k) for each Y-connection."""

    word_input: Floats
    prior: Floats
    inferences: Ints


class LearningMasks(NamedTuple):
    """The entries of w that eq. 10 trains, and those of p that eqs. 12a, 12b and 13 train.

    `word` selects the links from the words that the cycle presents. The other three masks are
    disjoint, and follow `network.Topology._select_learning_rules`.
    """

    word: Mask
    delta: Mask
    hebb: Mask
    anti_hebb: Mask


def compute_external_input(word_weights: Floats, word_input: Floats) -> Floats:
    """Return the input e from the text (eq. 5).

    ::

        e_i = Σ_α t_α w_iα

    t_α is word α's share of the cycle's words, and w_iα its weight to proposition i.
    """
    return word_weights @ word_input


def compute_binary_input(weights: Floats, activation: Floats, prior: Floats) -> Floats:
    """Return the internal input through links between two propositions (eq. 6a).

    ::

        in_i = Σ_j a_j p_ij + in_i(0)

    a_j is the activation of j, and in_i(0) the `prior` input from other background knowledge,
    which only prior-knowledge (K) propositions receive.

    Notes
    -----
    The paper introduces in(0) outside eq. 6a. Here it is a constant term in every iteration.
    """
    return weights @ activation + prior


def compute_inference_input(
    inference_weights: Floats, activation: Floats, inferences: Ints
) -> Floats:
    """Return the internal input through Y-connections; 0 for other propositions (eq. 6b).

    ::

        in_i = 2 √(a_j a_k) p_ijk

    Inference i has the premises j and k, and p_ijk is the weight of its Y-connection.
    """
    i, j, k = inferences.T
    inference_input = np.zeros(len(activation))
    inference_input[i] = 2 * np.sqrt(activation[j] * activation[k]) * inference_weights
    return inference_input


def compute_net_input(
    external: Floats, internal: Floats, excitation: float, decay: float
) -> Floats:
    """Return the net input (eq. 7).

    ::

        net_i = e_i + in_i

    Notes
    -----
    Eq. 7b gives inferences no external input. Here they receive it, because the paper lists
    the external input of INF1 and its results depend on it. The limit of ±(1 − D) / E, for
    `excitation` E and `decay` D, is an addition that keeps activation between 0 and 1.
    """
    limit = (1 - decay) / excitation
    return np.minimum(np.maximum(external + internal, -limit), limit)


def update_activation(activation: Floats, net: Floats, excitation: float, decay: float) -> Floats:
    """Return the activations of the next iteration (eqs. 8 and 9).

    ::

        Δa_i = E net_i (1 − a_i) − D a_i  if net_i > 0    (8a)
        Δa_i = E net_i a_i − D a_i        otherwise       (8b)
        a′_i = a_i + Δa_i                                 (9)

    E is `excitation` and D is `decay`.
    """
    change = excitation * net * np.where(net > 0, 1 - activation, activation) - decay * activation
    return np.maximum(activation + change, 0)  # rounding can give a value just below 0


def compute_word_weight_change(
    word_weights: Floats, activation: Floats, rate: float, max_weight: float
) -> Floats:
    """Return the change in the weights from words (eq. 10).

    ::

        Δw_iα = λ a_i (w_max − w_iα)

    λ is `rate`, whose symbol is missing from the manuscript, and w_max is `max_weight`.
    """
    return rate * activation[:, None] * (max_weight - word_weights)


def compute_input_error(external: Floats, internal: Floats) -> Floats:
    """Return the difference between external and internal input (eq. 11).

    ::

        dta_i = e_i − in_i

    Notes
    -----
    in_i includes in(0) and inhibition, which gives the paper's small negative weights into K1.
    """
    return external - internal


def compute_delta_change(error: Floats, activation: Floats, rate: float) -> Floats:
    """Return the change in new links by the delta rule (eq. 12a).

    ::

        Δp_ij = α dta_i a_j

    α is `rate`, and dta the `error` of eq. 11.
    """
    return (rate * error)[:, None] * activation


def compute_hebb_change(activation: Floats, rate: float) -> Floats:
    """Return the change in links that existed before the cycle, by Hebb's rule (eq. 12b).

    ::

        Δp_ij = γ a_i a_j

    γ is `rate`.
    """
    return (rate * activation)[:, None] * activation


def compute_anti_hebb_change(activation: Floats, rate: float) -> Floats:
    """Return the change in links between contradictory propositions (eq. 13).

    ::

        Δp_ij = −η a_i a_j

    η is `rate`.
    """
    return (-rate * activation)[:, None] * activation


def compute_inference_change(activation: Floats, inferences: Ints, rate: float) -> Floats:
    """Return the change in the weights of Y-connections (eq. 14).

    ::

        Δp_ijk = β a_i (a_j + a_k) / 2

    β is `rate`, and inference i has the premises j and k.
    """
    i, j, k = inferences.T
    change: Floats = rate * activation[i] * (activation[j] + activation[k]) / 2
    return change


def compute_internal_input(variables: Variables, inputs: Inputs) -> Floats:
    """Return the sum of eqs. 6a and 6b."""
    activation, _, weights, inference_weights = variables
    internal = compute_binary_input(weights, activation, inputs.prior)
    if len(inference_weights):
        internal += compute_inference_input(inference_weights, activation, inputs.inferences)
    return internal


def run_iteration(
    variables: Variables,
    inputs: Inputs,
    masks: LearningMasks,
    params: CECIParameters,
    iteration: int,
) -> Variables:
    """Return `variables` after one more iteration of eqs. 5 to 14; `iteration` counts from 1.

    Notes
    -----
    The paper's decay of internal weights multiplies every iteration's Δp_ij and Δp_ijk by
    1 − `internal_decay`, which fits the printed weights best. The limit of ±1 on weights is an
    addition.
    """
    activation, word_weights, weights, inference_weights = variables
    exponent = iteration if params.power_rates else 1
    retention = 1 - params.internal_decay

    external = compute_external_input(word_weights, inputs.word_input)
    internal = compute_internal_input(variables, inputs)
    net = compute_net_input(external, internal, params.excitation, params.decay)
    error = compute_input_error(external, internal)

    word_change = masks.word * compute_word_weight_change(
        word_weights, activation, params.word_rate, params.max_word_weight
    )
    weight_change = (
        masks.delta * compute_delta_change(error, activation, params.delta_rate)
        + masks.hebb * compute_hebb_change(activation, params.hebb_rate**exponent)
        + masks.anti_hebb * compute_anti_hebb_change(activation, params.anti_hebb_rate**exponent)
    )
    if len(inference_weights):
        rate = params.inference_rate**exponent
        inference_change = compute_inference_change(activation, inputs.inferences, rate)
        inference_weights = np.minimum(inference_weights + retention * inference_change, 1)
    return Variables(
        update_activation(activation, net, params.excitation, params.decay),
        word_weights + word_change,
        np.minimum(np.maximum(weights + retention * weight_change, -1), 1),
        inference_weights,
    )


def apply_external_decay(initial: Floats, gain: Floats, decay: float) -> Floats:
    """Return the weights from words that are stored when a cycle ends (no equation number).

    ::

        w = w_initial + (1 − decay) gain

    `gain` is the sum of eq. 10 over the cycle's iterations.

    Notes
    -----
    The paper gives this decay, of 50%, only for its long text. Here it applies to every text.
    """
    return initial + (1 - decay) * gain


def compute_recall(variables: Variables, inputs: Inputs, params: CECIParameters) -> Floats:
    """Return the activations that eqs. 5 to 9 reach from 0 with all weights constant.

    Notes
    -----
    An inference that inhibits its own premise can oscillate indefinitely, which the paper does
    not cover. The result is then the mean of the last `RECALL_AVERAGED_ITERATIONS`.
    """
    external = compute_external_input(variables.word_weights, inputs.word_input)
    history = [np.zeros(len(external))]
    for _ in range(RECALL_MAX_ITERATIONS):
        internal = compute_internal_input(variables._replace(activation=history[-1]), inputs)
        net = compute_net_input(external, internal, params.excitation, params.decay)
        history.append(update_activation(history[-1], net, params.excitation, params.decay))
        if np.linalg.norm(history[-1] - history[-2]) < RECALL_TOLERANCE:
            return history[-1]
    mean: Floats = np.mean(history[-RECALL_AVERAGED_ITERATIONS:], axis=0)
    return mean
