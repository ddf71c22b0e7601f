"""The equations of the revised Landscape model, LS-R (Yeari and van den Broek 2016), in NumPy.

A unit is a node of the network, such as a word or a clause, and a cycle is the group of units
that one step reads, usually a sentence. The state is an activation vector a, initially 0, and a
symmetric matrix S of connection strengths. Both include the units that have not been read yet.

`simulate_reading` composes the equations into the whole model. A `Reader` calls the same
functions, except that ``kernels.py`` fuses `update_strengths` and `compute_net_input`. For a short
text without edits, ``batch.py`` computes all cycles in advance.
"""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from knownet.graphs.arrays import Floats
from knownet.models.landscape.parameters import LandscapeParameters


def initialize_strengths(cosines: ArrayLike, semantic_strength: float) -> Floats:
    """Return the initial strengths, ``S_ij = κ max(cos_ij, 0)``.

    κ is `semantic_strength`, and cos_ij is the cosine between units i and j.

    Notes
    -----
    The paper does not specify negative cosines, which count as 0, nor the diagonal, which
    starts at κ because a unit's cosine with itself is 1.
    """
    strengths: Floats = semantic_strength * np.maximum(np.asarray(cosines, dtype=float), 0)
    return strengths


def apply_sigmoid(strengths: Floats) -> Floats:
    """Return ``σ(x) = tanh(3 (x − 1)) + 1`` for each strength x (eq. 2).

    Examples
    --------
    >>> apply_sigmoid(np.array([0, 1, 3])).round(3).tolist()
    [0.005, 1.0, 2.0]
    """
    return np.tanh(3 * (strengths - 1)) + 1


def compute_net_input(strengths: Floats, activation: Floats) -> Floats:
    """Return the net input of each unit i, ``Σ_j σ(S_ij) a_j`` (the sum in eq. 1).

    S is `strengths` and a is `activation`, both as the previous cycle left them.
    """
    return apply_sigmoid(strengths) @ activation


def spread_activation(net_input: Floats, decay: float, max_activation: float) -> Floats:
    """Return the activation after spreading, ``a_i = min(δ Σ_j σ(S_ij) a_j, a_max)`` (eq. 1).

    The sum is `net_input`, δ is `decay` (the share that is kept), and a_max is `max_activation`.

    Notes
    -----
    All units update at once. The paper states the upper bound a_max in its text, not in eq. 1.
    """
    return np.minimum(decay * net_input, max_activation)


def activate_input_units(
    activation: Floats, input_levels: Mapping[int, float], max_activation: float
) -> Floats:
    """Return `activation` with ``a_i = max(a_i, l_i a_max)`` for each input unit i of the cycle.

    `input_levels` maps i to l_i, and a_max is `max_activation`.

    Notes
    -----
    In LS-R, the input units are those being read, and l_i is 1. Levels below 1 come from the
    typed connections of the original Landscape model; the paper gives their values but no rule.
    """
    activation = activation.copy()
    for unit, level in input_levels.items():
        activation[unit] = max(activation[unit], level * max_activation)
    return activation


def limit_total_activation(activation: Floats, capacity: float) -> Floats:
    """Return ``a min(1, C / Σa)``, where a is `activation` and C is working memory's `capacity`.

    Notes
    -----
    The paper gives this rule in words. It is applied last, so it scales the input units too.
    """
    total = float(activation.sum())
    return activation * (capacity / total) if total > capacity else activation


def update_strengths(strengths: Floats, activation: Floats, learning_rate: float) -> Floats:
    """Return the strengths after Hebbian learning, ``S_ij + λ a_i a_j`` (eq. 3).

    S is `strengths`, a is the current cycle's `activation`, and λ is `learning_rate`.

    Notes
    -----
    The diagonal learns too. It carries a unit's own activation into the next cycle.
    """
    return strengths + np.outer(learning_rate * activation, activation)


def compute_probe_activation(
    cosines: Floats, activation: Floats, params: LandscapeParameters
) -> Floats:
    """Return the activation of each probe word p, ``min(δ Σ_j σ(κ cos⁺_pj) a_j, a_max)``.

    `cosines` has a row for each probe word and a column for each unit j of the text.

    Notes
    -----
    This is one further application of eq. 1, which changes no state. Without it a probe would
    have no activation after a single sentence, whereas the paper reports 0.045.
    """
    strengths = initialize_strengths(cosines, params.semantic_strength)
    net_input = compute_net_input(strengths, activation)
    return spread_activation(net_input, params.decay, params.max_activation)


def simulate_reading(
    cosines: ArrayLike,
    cycles: Iterable[Sequence[int] | Mapping[int, float]],
    params: LandscapeParameters,
) -> tuple[Floats, Floats]:
    """Apply the equations to each cycle: the reference for the kernel's tests and benchmark.

    Parameters
    ----------
    cosines : array_like
        The square matrix of cosines between units.
    cycles : iterable
        For each cycle, the indices of its units, or a mapping from index to input level.
    params : LandscapeParameters
        The parameters; ``window`` is ignored.

    Returns
    -------
    history : numpy.ndarray
        The activations, with a row for each cycle.
    strengths : numpy.ndarray
        The final matrix S.
    """
    strengths = initialize_strengths(cosines, params.semantic_strength)
    activation, history = np.zeros(len(strengths)), []
    for units in cycles:
        input_levels = units if isinstance(units, Mapping) else dict.fromkeys(units, 1.0)
        net_input = compute_net_input(strengths, activation)
        activation = spread_activation(net_input, params.decay, params.max_activation)
        activation = activate_input_units(activation, input_levels, params.max_activation)
        activation = limit_total_activation(activation, params.capacity)
        strengths = update_strengths(strengths, activation, params.learning_rate)
        history.append(activation)
    return np.array(history), strengths
