"""Queries that diffuse from a cue: associations, word senses and neighbourhoods."""

import difflib
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from knownet.errors import InputError, ParameterError
from knownet.graphs.arrays import Floats, GraphArrays, Ints, to_object_array
from knownet.models.memory.equations import (
    MAX_DIFFUSION_ITERATIONS,
    diffuse_activation,
    score_associations,
)
from knownet.models.memory.long_term import find_top_indices
from knownet.models.memory.network import MemoryState
from knownet.models.memory.parameters import MemoryParameters
from knownet.text.vocabulary import normalize_word
from knownet.text.words import lemmatize_word

type Words = str | Iterable[str]

# Query results are not learned, so they need a smaller hub discount than retrieval in reading.
RESTART, HUB_DISCOUNT = 0.5, 0.25
_BACKGROUND_WEIGHT = 0.05  # of a word's overall frequency in the evidence for a sense
_MAX_UNKNOWN_NOTES = 3


def resolve_cue(state: MemoryState, cue: Words, *, required: bool = True) -> tuple[Ints, list[str]]:
    """Return the IDs of the known words of `cue`, and notes on the unknown ones.

    Raises `InputError` if `required` is true and no word is known.
    """
    word_ids = {word: find_word_id(state, word) for word in split_cue(state, cue)}
    unknown = [word for word, word_id in word_ids.items() if word_id is None]
    notes = [describe_unknown_word(state, word) for word in unknown[:_MAX_UNKNOWN_NOTES]]
    if len(unknown) > len(notes):
        notes.append(f"{len(unknown) - len(notes):,} more words are not in the memory")
    if required and len(unknown) == len(word_ids):
        raise InputError(
            "; ".join(notes)
            or "the cue has no word that a memory keeps; stop words, numbers "
            "and words of one or two letters count only if they are listed as phrases"
        )
    return np.array([i for i in word_ids.values() if i is not None], dtype=np.int64), notes


def split_cue(state: MemoryState, cue: Words) -> list[str]:
    """Return the words of `cue`. Text that is the name of a node is not split."""
    words = []
    for text in cue if isinstance(cue, Iterable) and not isinstance(cue, str) else [cue]:
        if not isinstance(text, str):
            raise InputError(f"a cue must be text, not {text!r}")
        is_node = find_word_id(state, text) is not None
        words += [normalize_word(text)] if is_node else state.vocabulary.split(text)
    word_ids = [find_word_id(state, word) for word in words]
    names = state.vocabulary.words
    return [word if i is None else names[i] for word, i in zip(words, word_ids, strict=True)]


def find_word_id(state: MemoryState, word: str) -> int | None:
    """Return the ID of `word`, or None if it is not a node.

    The nodes from a parser are lemmas, so there any inflection of a word finds it.
    """
    long_term, vocabulary, name = state.long_term, state.vocabulary, normalize_word(word)
    if vocabulary.parser and name not in vocabulary.numbers:
        name = normalize_word(lemmatize_word(name, vocabulary.language)) if name else name
    word_id = vocabulary.numbers.get(name, long_term.word_count)
    return word_id if word_id < long_term.word_count and long_term.is_node[word_id] else None


def describe_unknown_word(state: MemoryState, word: str) -> str:
    """Return a message that `word` is not a node, with its near matches."""
    nodes = [state.vocabulary.words[i] for i in np.flatnonzero(state.long_term.is_node).tolist()]
    matches = difflib.get_close_matches(word, nodes, n=5, cutoff=0.7)
    matches = matches or difflib.get_close_matches(word, nodes, n=3, cutoff=0.5)
    hint = f" (near matches: {', '.join(matches)})" if matches else ""
    return f"{word[:60]!r} is not in the memory{hint}"


def find_associations(
    state: MemoryState, cue: Ints, top: int, mode: str = "cued", hub_discount: float | None = None
) -> pd.DataFrame:
    """Return the table of `Memory.associate` for the word IDs in `cue`."""
    if mode not in ("cued", "paper"):
        raise ParameterError(f"mode must be cued or paper, not {mode}")
    restart, discount = (RESTART, HUB_DISCOUNT) if mode == "cued" else (0.0, 0.0)
    if hub_discount is not None:
        discount = MemoryParameters.from_values({"hub_discount": hub_discount}).hub_discount
    upper, strength = state.long_term.to_upper_triangle(), state.long_term.strength
    activation, converged = diffuse_activation(cue, upper, strength, restart)
    scores = score_associations(activation, strength, discount)
    scores[cue] = 0
    word_ids = find_top_indices(scores, top)
    in_cue = np.bincount(cue, minlength=len(strength)).astype(float)
    table = pd.DataFrame(
        {
            "word": [state.vocabulary.words[i] for i in word_ids],
            "score": scores[word_ids],
            "activation": activation[word_ids],
            "weight": np.atleast_1d(upper @ in_cue + upper.T @ in_cue)[word_ids],
        }
    )
    note = f"activation did not converge in {MAX_DIFFUSION_ITERATIONS:,} iterations"
    table.attrs["notes"] = [] if converged else [f"{note}; the last is shown"]
    return table


def rank_senses(
    state: MemoryState, word: str, context: Words, senses: Sequence[str]
) -> pd.DataFrame:
    """Return the table of `Memory.disambiguate`.

    A sense scores Σ_x log(a_x + 0.05 s_x / Σs), where a is diffused from the words of the sense,
    and x runs over `context` without `word`.
    """
    senses = [] if isinstance(senses, str) or senses is None else list(dict.fromkeys(senses))
    if len(senses) < 2:
        raise ParameterError("give at least two senses, each as a word that stands for it")
    cues = [resolve_cue(state, sense) for sense in senses]
    upper, strength = state.long_term.to_upper_triangle(), state.long_term.strength
    context_ids, notes = resolve_cue(state, context)
    ambiguous_ids = resolve_cue(state, word, required=False)[0]
    context_ids = np.setdiff1d(context_ids[strength[context_ids] > 0], ambiguous_ids)
    activation = np.array(
        [diffuse_activation(cue, upper, strength, RESTART)[0][context_ids] for cue, _ in cues]
    )
    if not activation.any():
        raise InputError(
            f"the context has no word but {word!r} that the memory links to a sense; "
            "give a longer context, or learn more documents"
        )
    support = np.log(activation + _BACKGROUND_WEIGHT * strength[context_ids] / strength.sum())
    scores, evidence = support.sum(axis=1), []
    for index in range(len(senses)):
        margin = support[index] - np.delete(support, index, axis=0).max(axis=0)
        word_ids = context_ids[find_top_indices(margin, 4)]
        evidence.append(", ".join(state.vocabulary.words[i] for i in word_ids))
    table = pd.DataFrame({"sense": senses, "score": scores - scores.max(), "evidence": evidence})
    table = table.sort_values("score", ascending=False, kind="stable", ignore_index=True)
    table.attrs["notes"] = [*(note for _, cue_notes in cues for note in cue_notes), *notes]
    return table


def find_nearest_words(state: MemoryState, cue: Ints, top: int) -> tuple[Ints, Floats]:
    """Return the sorted IDs of `cue` and its `top` associations, and their scores.

    Scores are divided by that of the best association; the words of the cue score 1.
    """
    table = find_associations(state, cue, top)
    word_ids = np.array([*cue, *map(state.vocabulary.numbers.get, table["word"])])
    scores = np.array([*np.ones(len(cue)), *table["score"] / table["score"].max()])
    return np.sort(word_ids), scores[word_ids.argsort()]


def build_neighbourhood(state: MemoryState, cue: Ints, top: int) -> GraphArrays:
    """Return the subgraph induced by `cue` and its `top` associations."""
    word_ids, scores = find_nearest_words(state, cue, top)
    keep = np.isin(np.flatnonzero(state.long_term.is_node), word_ids)
    subgraph = state.long_term.to_graph(state.vocabulary.words).with_nodes(keep)
    kind = to_object_array("cue" if word_id in cue else "association" for word_id in word_ids)
    return replace(subgraph, node_data={**subgraph.node_data, "kind": kind, "score": scores})
