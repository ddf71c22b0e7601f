"""Comparison of a memory with human ratings of the same terms, through Pathfinder."""

import os
from typing import Any

import numpy as np
import pandas as pd

from knownet.errors import InputError, LimitError, ParameterError
from knownet.graphs import pathfinding
from knownet.io.proximities.reader import read_raters
from knownet.models.memory import queries
from knownet.models.memory.network import MemoryState
from knownet.text.vocabulary import normalize_word
from knownet.utils.formatting import format_list

_MIN_TERMS = 4  # required by coherence


def build_weight_table(state: MemoryState, words: list[str]) -> pd.DataFrame:
    """Implement `Memory.get_weights`."""
    if len(words) > pathfinding.MAX_TERMS:
        raise LimitError(f"{len(words):,} words are more than {pathfinding.MAX_TERMS:,}")
    word_ids = [queries.find_word_id(state, word) for word in words]
    if None in word_ids:
        word = normalize_word(words[word_ids.index(None)])
        raise InputError(queries.describe_unknown_word(state, word))
    upper = state.long_term.to_upper_triangle().tocsr()[word_ids][:, word_ids].toarray()
    return pd.DataFrame(upper + upper.T, index=words, columns=words)


def compare_with_ratings(
    state: MemoryState, ratings: Any, similarities: bool | None, q: int | None, r: float
) -> dict[str, Any]:
    """Implement `Memory.compare`."""
    rated, notes = _load_ratings(ratings, similarities)
    terms = [term for term in rated if queries.find_word_id(state, term) is not None]
    missing = [term for term in rated if queries.find_word_id(state, term) is None]
    if missing:
        has_phrase = any(" " in term for term in missing)
        notes.append(
            f"left out, as they are not in the memory: {format_list(missing, 10)}"
            + ("; a term of several words has to be learned as a phrase" if has_phrase else "")
        )
    if len(terms) < _MIN_TERMS:
        raise InputError(
            f"the memory knows {len(terms)} of the {len(rated)} rated terms, and a comparison "
            f"needs {_MIN_TERMS}; " + (notes[-1] if missing else "rate more terms")
        )
    rated, weights = rated.loc[terms, terms], build_weight_table(state, terms)
    distances = weights.max(axis=None) - weights
    # Pairs without a link all tie at the largest distance, and Pathfinder would keep every one.
    linked_distances = distances.where(weights > 0)
    rated_network, memory_network = (
        pathfinding.pathfinder(rated, q, r),
        pathfinding.pathfinder(linked_distances, q, r),
    )
    return {
        "terms": terms,
        "missing": missing,
        **pathfinding.similarity(memory_network, rated_network),
        "correlation": pathfinding.correlation(distances, rated),
        "memory_coherence": pathfinding.coherence(distances),
        "people_coherence": pathfinding.coherence(rated),
        "memory_network": memory_network,
        "people_network": rated_network,
        "notes": notes,
    }


def _load_ratings(ratings: Any, similarities: bool | None) -> tuple[pd.DataFrame, list[str]]:
    """Return the raters' mean distances, and notes on the assumptions made."""
    if isinstance(ratings, str | os.PathLike | list | tuple):
        raters = read_raters(ratings, similarities=similarities).values()
        notes = dict.fromkeys(note for rater in raters for note in rater.attrs["notes"])
        return pathfinding.average(raters), list(notes)
    if not isinstance(ratings, pd.DataFrame):
        raise InputError(f"ratings must be a path or a DataFrame, not a {type(ratings).__name__}")
    if similarities is None:
        raise ParameterError("give similarities=True if large ratings mean close, or else False")
    table = ratings.rename(index=str, columns=str)
    if similarities:
        table = table.replace([np.inf, -np.inf], np.nan)
        table = table.max(axis=None) - table
    return pathfinding.average([table]), []
