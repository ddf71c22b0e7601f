"""Grounding: whether a text introduces things before it refers to them.

This is the part of cohesion that tells an order from its reverse. It does not depend on the
reader, and each of its terms has a mean of 0 over all orders of the cycles.
"""

import re
from collections.abc import Sequence

import numpy as np

from knownet.graphs.arrays import Floats
from knownet.text.words import is_stop_word

WEIGHTS = {"antecedents": 0.6, "introductions": 0.06, "opening": 0.15}

_MIN_DIVISOR = 20  # cycles; keeps a single cue from dominating a short text
_OPENING_SPAN = 2  # cycles
_WORD = re.compile(r"[^\W\d_]+")
_DEPENDENT_CUES = (re.compile(r'[“”"]'), re.compile(r"\b(?:he|she|his|her|him)\b", re.IGNORECASE))
_DETERMINER_CUES = {"a": 0.5, "an": 0.5, "the": -0.5, "this": -0.5, "these": -0.5}


def compute_grounding(passages: Sequence[str], similarities: Floats, language: str) -> float:
    """Return the weighted sum of the terms, per cycle. Outside English, only antecedents count."""
    terms = {"antecedents": score_antecedents(similarities)}
    if language == "en":
        terms["introductions"] = score_introductions(passages)
        terms["opening"] = score_opening(passages)
    total = sum(WEIGHTS[name] * value for name, value in terms.items())
    return total / max(len(passages), _MIN_DIVISOR)


def score_antecedents(similarities: Floats) -> float:
    """Return the sum of each cycle's highest similarity to an earlier one, less its expectation.

    In a random order, a cycle's k-th best match is its best antecedent with probability
    1 / (k (k + 1)).
    """
    ranks = np.arange(1, len(similarities))
    probabilities = 1 / (ranks * (ranks + 1))
    score = 0.0
    for index, row in enumerate(similarities):
        score += row[:index].max() if index else 0
        score -= np.sort(np.delete(row, index))[::-1] @ probabilities
    return float(score)


def score_introductions(passages: Sequence[str]) -> float:
    """Return how much first mentions, compared with all mentions, have the form of one.

    A name has that form after another capitalised word, as in *Ada Byron*. Any other word has it
    after an indefinite article, and lacks it after a definite one.
    """
    cues_by_word: dict[str, list[float]] = {}
    for passage in passages:
        words = ["", "", *_WORD.findall(passage)]
        cues: dict[str, float] = {}
        for second_previous, previous, word in zip(words, words[1:], words[2:], strict=False):
            if word[0].isupper():
                cue = float(previous[:1].isupper() and not is_stop_word(previous, "en"))
            else:
                cue = _DETERMINER_CUES.get(previous.lower()) or _DETERMINER_CUES.get(
                    second_previous.lower(), 0
                )
            cues.setdefault(word.lower(), cue)
        for word, cue in cues.items():
            cues_by_word.setdefault(word, []).append(cue)
    return sum(
        values[0] - sum(values) / len(values)
        for word, values in cues_by_word.items()
        if not is_stop_word(word, "en")
    )


def score_opening(passages: Sequence[str]) -> float:
    """Return how much less the first cycles than the rest have quotations, *he* or *she*."""
    counts = np.array([sum(bool(cue.search(p)) for cue in _DEPENDENT_CUES) for p in passages])
    return float((counts.mean() - counts) @ np.exp(-np.arange(len(passages)) / _OPENING_SPAN))
