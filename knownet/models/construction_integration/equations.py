"""The equations of Kintsch's Construction-Integration model (CI), which the learner calls.

Equation numbers are those of Sanjosé, Vidal-Abarca and Padilla. Vectors and matrices cover the
propositions of one cycle: those in working memory during one step. W is built anew in every
cycle. M accumulates the outcomes and predicts recall, but never affects W or the activations.
"""

from collections import deque
from collections.abc import Iterator, Sequence, Set
from itertools import islice
from typing import NamedTuple

import numpy as np

from knownet.graphs.arrays import Floats, Mask

MAX_PERIOD = 8  # the longest oscillation that is detected, in iterations
PERIOD_TOLERANCE = 1e-9


class Integration(NamedTuple):
    """An outcome whose `status` is ``settled``, ``dead``, ``oscillating`` or ``max_iterations``."""

    activation: Floats
    iterations: int
    status: str


def build_connectivity(concepts: Sequence[Set[str]], contradictory: Mask) -> Floats:
    """Return the connectivity matrix W of the construction phase (no equation number).

    ::

        w_ij = −1  if propositions i and j contradict each other
               1   if they share a concept, which includes i = j
               0   otherwise

    The `concepts` of a proposition are its arguments, including those of embedded propositions,
    but not its predicate.
    """
    size = len(concepts)
    overlap = [not first.isdisjoint(second) for first in concepts for second in concepts]
    connectivity: Floats = np.array(overlap, float).reshape(size, size)
    connectivity[contradictory] = -1
    return connectivity


def scale_knowledge_links(connectivity: Floats, has_knowledge: Mask, knowledge: float) -> Floats:
    """Return W with the factor `knowledge` on every link of a prior-knowledge proposition.

    Notes
    -----
    This factor is an addition to the paper. Its default of 1 gives the paper's W.
    """
    return np.where(has_knowledge, knowledge * connectivity, connectivity)


def spread_activation(connectivity: Floats, activation: Floats) -> Floats:
    """Return the unnormalised activations A′ (eqs. 1 and 2).

    ::

        A′ = W A

    W is `connectivity`, and A the `activation` of the previous iteration.
    """
    return connectivity @ activation


def normalize_activation(raw_activation: Floats) -> Floats:
    """Return the activations A from the unnormalised activations A′ (eq. 3).

    ::

        a_j = a′_j / max(A′)  if a′_j > 0, and 0 otherwise

    Notes
    -----
    The paper does not cover an A′ without a positive entry. The result is then all zeros.
    """
    positive: Floats = np.maximum(raw_activation, 0)
    return positive / float(positive.max(initial=0) or 1)


def compute_memory_change(connectivity: Floats, activation: Floats, is_textbase: Mask) -> Floats:
    """Return one cycle's contribution to the long-term memory matrix M (eq. 4).

    ::

        Δm_ij = w_ij (a_i a_j + b_ij)

    w is `connectivity`, a the final `activation`, and b is `is_textbase`: 1 if i and j are both
    text propositions that share a cycle for the first time, and 0 otherwise.

    Notes
    -----
    Eq. 4 has no b. The paper's printed M exceeds eq. 4 by w_ij for every pair of text
    propositions, and this function follows the printed matrix.
    """
    change: Floats = connectivity * (activation[:, None] * activation + is_textbase)
    return change


def iter_activations(connectivity: Floats, activation: Floats) -> Iterator[Floats]:
    """Yield the activations after each iteration of eqs. 1 to 3, indefinitely."""
    while True:
        activation = normalize_activation(spread_activation(connectivity, activation))
        yield activation


def integrate_activation(
    connectivity: Floats, activation: Floats, tolerance: float, max_iterations: int
) -> Integration:
    """Iterate eqs. 1 to 3 from `activation` until max |Δa| < `tolerance`.

    Notes
    -----
    The paper gives no stopping criterion, and does not cover oscillation. A state that repeats
    within `MAX_PERIOD` iterations gives the mean over one period.

    Examples
    --------
    >>> integrate_activation(np.array([[0.0, 1], [1, 0]]), np.array([1.0, 0]), 0.001, 1000)
    Integration(activation=array([0.5, 0.5]), iterations=2, status='oscillating')
    """
    history = deque([activation], maxlen=MAX_PERIOD)  # most recent first
    states = islice(iter_activations(connectivity, activation), max_iterations)
    for iteration, current in enumerate(states, 1):
        if not current.any():
            return Integration(current, iteration, "dead")
        distances = np.abs(current - np.array(history)).max(axis=1)
        if distances[0] < tolerance:
            return Integration(current, iteration, "settled")
        if distances[1:].min(initial=1) < PERIOD_TOLERANCE:
            period = 2 + int(np.argmax(distances[1:] < PERIOD_TOLERANCE))
            return Integration(np.mean(list(history)[:period], axis=0), iteration, "oscillating")
        history.appendleft(current)
    return Integration(history[0], max_iterations, "max_iterations")
