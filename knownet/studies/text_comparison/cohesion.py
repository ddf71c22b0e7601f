"""Cohesion: how similar each cycle of a text is to the cycles that a reader still has active.

A text's score is the mean over its cycles plus its grounding. ``analysis/cohesion_accuracy.py``
measures how often that ranks an article above its own shuffled sentences.
"""

import re
from collections.abc import Iterable, Sequence

import numpy as np
from scipy import sparse

from knownet.graphs.arrays import Floats
from knownet.text.spaces.loading import Space
from knownet.text.spaces.similarity import Similarity

#: The weight of each component in the similarity of two cycles.
WEIGHTS = {"meaning": 0.35, "wording": 0.6, "perspective": 0.05}

_TOKEN = re.compile(r'\w+|[“”„«»"?]')
_MARKERS = (r'[“”„«»"]', r"\d")
_ENGLISH_MARKERS = (
    r"\b(?:he|him|his)\b",
    r"\b(?:she|her)\b",
    r"\b(?:they|them|their)\b",
    r"\b(?:i|my|we|our)\b",
    r"\b(?:you|your)\b",
    r"\b(?:was|were|had|\w\w+ed)\b",  # past tense
)
_MIN_CENTRED_CYCLES = 4  # with fewer, centring makes all pairs equal


def compute_meaning_cosines(passages: Sequence[str], space: Space | None) -> Floats:
    """Return the cosines between all `passages` in `space`, or NaN without a space."""
    if space is None:
        return np.full((len(passages), len(passages)), np.nan)
    vectors = Similarity.from_space(passages, space).data
    return vectors @ vectors.T


def compute_content_similarities(passages: Sequence[str], meaning: Floats) -> Floats:
    """Return the weighted sum of the cosines `meaning` and of the overlap in wording."""
    wording = _compute_wording_cosines([passage.casefold() for passage in passages])
    similarities: Floats = (
        WEIGHTS["meaning"] * np.nan_to_num(meaning) + WEIGHTS["wording"] * wording
    )
    return similarities


def compute_cycle_similarities(passages: Sequence[str], content: Floats, language: str) -> Floats:
    """Return the similarity of every pair of `passages`, with a zero diagonal.

    It adds the agreement in person, tense, quotation and figures to the similarities `content`.
    The result is corrected for hubs, which are similar to every passage, and does not depend on
    the order of `passages`.
    """
    agreement = _compute_marker_agreement([passage.casefold() for passage in passages], language)
    similarities = content + WEIGHTS["perspective"] * agreement
    np.fill_diagonal(similarities, 0)
    return equalize_row_means(similarities)


def equalize_row_means(matrix: Floats) -> Floats:
    """Return the symmetric `matrix` with every off-diagonal row mean equal to the overall mean.

    This is U-centring (Székely and Rizzo, 2014) with the overall mean added back.

    Examples
    --------
    >>> hub = np.array([[0, 4, 4, 4], [4, 0, 0, 0], [4, 0, 0, 0], [4, 0, 0, 0.0]])
    >>> equalize_row_means(hub)[0].tolist()
    [0.0, 2.0, 2.0, 2.0]
    """
    if len(matrix) < _MIN_CENTRED_CYCLES:
        return matrix
    row_sums = matrix.sum(axis=1)
    offsets = (row_sums - row_sums.mean()) / (len(matrix) - 2)
    result: Floats = matrix - offsets - offsets[:, None]
    np.fill_diagonal(result, 0)
    return result


def compute_step_cohesion(
    similarities: Floats, cycles: Sequence[Sequence[int]], activations: Iterable[Floats]
) -> Floats:
    """Return each cycle's weighted mean similarity to the earlier cycles.

    The previous cycle, whose wording a reader retains in any case, has half of the weight. The
    other half is distributed in proportion to the activation of each cycle's units.

    Parameters
    ----------
    similarities
        The result of `compute_cycle_similarities`.
    cycles
        The indices of the units that each cycle mentions.
    activations
        The activation of all units after each cycle. A unit's activation counts towards the
        latest cycle that mentioned it.

    Returns
    -------
    numpy.ndarray
        One value per cycle; NaN for the first.
    """
    cohesion = np.full(len(cycles), np.nan)
    latest_cycles = np.full(1 + max(max(units, default=0) for units in cycles), -1)
    for index, activation in zip(range(len(cycles) - 1), activations, strict=False):
        latest_cycles[list(cycles[index])] = index
        read_units = np.flatnonzero(latest_cycles >= 0)
        weights = np.maximum(activation[read_units], 0)
        row = similarities[index + 1]
        active_mean = row[index]
        if weights.any():
            active_mean = np.average(row[latest_cycles[read_units]], weights=weights)
        cohesion[index + 1] = (row[index] + active_mean) / 2
    return cohesion


def _compute_wording_cosines(texts: Sequence[str]) -> Floats:
    """Return the cosines between the idf-weighted sets of word forms, function words included."""
    columns: dict[str, int] = {}
    pairs = [
        (row, columns.setdefault(token, len(columns)))
        for row, text in enumerate(texts)
        for token in dict.fromkeys(_TOKEN.findall(text))
    ]
    row, column = np.array(pairs, dtype=np.int64).reshape(-1, 2).T
    weights = np.log((len(texts) + 1) / np.bincount(column))[column]
    weights /= np.sqrt(np.bincount(row, weights**2))[row]
    vectors = sparse.csr_array((weights, (row, column)), (len(texts), len(columns)))
    cosines: Floats = (vectors @ vectors.T).toarray()
    return cosines


def _compute_marker_agreement(texts: Sequence[str], language: str) -> Floats:
    """Return the dot products of the texts' centred indicators of person, tense and so on."""
    patterns = _MARKERS + (_ENGLISH_MARKERS if language == "en" else ())
    flags = np.array([[bool(re.search(pattern, text)) for pattern in patterns] for text in texts])
    centred: Floats = flags - flags.mean(axis=0)
    return centred @ centred.T
