"""Alignment of a protocol's words to the units of a text, by a hidden Markov model.

The hidden state of a word is the unit that it reports. The next word stays on that unit with a
probability that depends on the punctuation between them, and otherwise jumps. Jumps to the
following units are the most probable, but every jump is possible, so recall may be in any order.
"""

import numpy as np

from knownet.graphs.arrays import Floats
from knownet.utils.jit import compile_kernel

#: The probability of staying on a unit: within a clause, between clauses, between sentences.
STAY_PROBABILITIES = np.array([0.85, 0.6, 0.3])
#: The factor by which each further unit of distance reduces the weight of a jump.
JUMP_DECAY = 0.4
#: The weight of a backward jump, relative to a jump to the next unit.
BACKWARD_WEIGHT = 0.15
#: The share of jumps that ignore the order of the units.
UNIFORM_SHARE = 0.15


@compile_kernel
def compute_posteriors(emission: Floats, stay: Floats) -> Floats:
    """Return the probability that each word reports each unit, by the forward-backward algorithm.

    ``emission[word, unit]`` is a positive likelihood, and ``stay[word]`` the probability that the
    word keeps the unit of its predecessor. The time is linear in the size of `emission`.
    """
    word_count, unit_count = emission.shape
    row_sums = _apply_jumps(np.ones(unit_count), True)
    posterior = np.empty((word_count, unit_count))
    state = np.zeros(unit_count)
    state[0] = 1.0
    for word in range(word_count):
        jumped = _apply_jumps(state / row_sums, False)
        total = 0.0
        for unit in range(unit_count):
            prior = stay[word] * state[unit] + (1 - stay[word]) * jumped[unit]
            state[unit] = prior * emission[word, unit]
            total += state[unit]
        for unit in range(unit_count):
            state[unit] /= total
            posterior[word, unit] = state[unit]
    state = np.ones(unit_count)
    for word in range(word_count - 1, 0, -1):
        for unit in range(unit_count):
            state[unit] *= emission[word, unit]
        jumped = _apply_jumps(state, True)
        total = 0.0
        for unit in range(unit_count):
            jump = jumped[unit] / row_sums[unit]
            state[unit] = stay[word] * state[unit] + (1 - stay[word]) * jump
            total += state[unit] * posterior[word - 1, unit]
        for unit in range(unit_count):
            state[unit] /= total
            posterior[word - 1, unit] *= state[unit]
    return posterior


@compile_kernel
def _apply_jumps(values: Floats, transpose: bool) -> Floats:
    """Return ``values @ J`` or, with `transpose`, ``J @ values``, by two geometric recursions.

    With d = j − i, ``J[i, j]`` is ``UNIFORM_SHARE / n + (1 − UNIFORM_SHARE) (1 − JUMP_DECAY) w``,
    where w is ``JUMP_DECAY ** (d − 1)`` if d > 0 and ``BACKWARD_WEIGHT * JUMP_DECAY ** −d`` if not.
    """
    count = len(values)
    scale = (1 - UNIFORM_SHARE) * (1 - JUMP_DECAY)
    result = np.empty(count)
    total, carried = 0.0, 0.0
    for step in range(count):
        unit = count - 1 - step if transpose else step
        result[unit] = scale * carried
        carried = JUMP_DECAY * carried + values[unit]
        total += values[unit]
    carried = 0.0
    for step in range(count):
        unit = step if transpose else count - 1 - step
        carried = JUMP_DECAY * carried + values[unit]
        result[unit] += scale * BACKWARD_WEIGHT * carried + UNIFORM_SHARE * total / count
    return result
