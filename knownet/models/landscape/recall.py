"""The prediction of which units of a text readers recall.

It is a weighted sum of three terms, or four with a semantic space, and is independent of LS-R.
``analysis/fit_recall.py`` fits the weights on human recall, and scores them with each data set
held out in turn. The cost is linear in the length of the text.
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit

from knownet.errors import InputError
from knownet.graphs.arrays import Floats
from knownet.io.files import PathLike
from knownet.text.clauses import find_clause_spans
from knownet.text.languages import UNKNOWN_LANGUAGE, check_language
from knownet.text.propositions import Propositions
from knownet.text.reading import load_text
from knownet.text.spaces.loading import (
    Space,
    check_space_language,
    find_unknown_words,
    load_space,
    resolve_language,
)
from knownet.text.spaces.similarity import Similarity
from knownet.text.spaces.wordllama_files import load_token_vectors, load_tokenizer
from knownet.text.units import Text
from knownet.text.words import Lemmatizer
from knownet.utils.threads import apply_blas_limit

#: The change in the log odds of recall when a term increases by 1.
WEIGHTS = {"information": 0.68, "recurrence": 0.31, "primacy": 1.22}
#: Outside English, the word count replaces ``information``, which needs English token vectors.
WEIGHTS_OUTSIDE_ENGLISH = {"length": 0.61, "recurrence": 0.36, "primacy": 1.26}
#: The standard deviation of the term ``gist``, relative to that of the other terms' sum.
GIST_WEIGHT = 0.5

_PRIMACY_SPAN = 3  # units
_CLAUSE_WORD_COUNT = 10
_CHUNK_WORD_COUNT = 180  # fits the token limit of small sentence encoders
_MIN_DEVIATION = 1e-6  # cosines that differ by less are equal up to rounding


class RecallUnit(NamedTuple):
    """A unit of recall: ``text`` starts at ``start`` in the passage of ``step``."""

    step: int
    start: int
    text: str
    heading: bool = False


def predict_recall(
    text: Text | Propositions | PathLike, *, space: Space | PathLike | None = None
) -> pd.DataFrame:
    """Predict how well each clause of prose, or each row of a table of units, is recalled.

    Parameters
    ----------
    text : Text or path
        The result of `read_text`, or the path of a file.
    space : Space, str or path, optional
        A semantic space, as for `Landscape`. It adds a term for the cosine between each unit and
        the whole text. ``"hf:sentence-transformers/all-MiniLM-L6-v2"`` improves the prediction
        for clauses; word vectors add little.

    Returns
    -------
    pandas.DataFrame
        ``unit`` (the table's own column of that name, or else a count from 1), ``text`` and
        ``predicted_recall``, in reading order. The prediction is a share of readers, for a text
        of which about half is recalled. Studies differ widely in that, so use it as a ranking.

    Raises
    ------
    InputError
        If `text` is a table of propositions or a concept-by-cycle table, or if `space` does not
        cover its language.

    Notes
    -----
    With each of four data sets held out of the fit, the mean Spearman's ρ with human recall is
    .48, against .39 for a unit's word count.

    Examples
    --------
    >>> text = Text.from_prose("A wolf attacked the flock. Well, it did. The wolf fled.")
    >>> predict_recall(text).sort_values("predicted_recall")["text"].tolist()
    ['Well, it did.', 'The wolf fled.', 'A wolf attacked the flock.']
    """
    gist_space = None if space is None else load_space(space)
    text = load_text(text, resolve_language(gist_space, None))
    if not isinstance(text, Text) or text.levels:
        raise InputError("recall is predicted for prose, or for a table with cycle and text")
    if gist_space is not None:
        check_space_language(gist_space, text.wording, text.language, text.title)
        find_unknown_words(gist_space, text.labels, text.title)  # raises if none is known
    check_language(text.wording, text.language, text.title)
    return build_recall_table(text, split_recall_units(text), text.language, gist_space)


def split_recall_units(text: Text) -> list[RecallUnit]:
    """Return the units of recall: a table's rows, or the clauses of prose."""
    units = []
    for step, passage in enumerate(text.passages, 1):
        if not text.has_word_units:
            spans = [(mention.start, mention.end) for mention in passage.mentions]
        elif text.settings["cycles"] == "clauses":
            spans = [(0, len(passage.text))]
        else:
            spans = find_clause_spans(passage.text, text.language)
        units += [
            RecallUnit(step, start, passage.text[start:end], passage.heading)
            for start, end in spans
        ]
    return units


def build_recall_table(
    text: Text, units: Sequence[RecallUnit], language: str, space: Space | None = None
) -> pd.DataFrame:
    """Return the table of `predict_recall` for `units`, without checking their `language`."""
    weights = WEIGHTS if language == "en" else WEIGHTS_OUTSIDE_ENGLISH
    names: Sequence[int | str] = text.names or range(1, len(units) + 1)
    if text.names and all(name.isdecimal() and name == str(int(name)) for name in text.names):
        names = list(map(int, text.names))
    log_odds = compute_log_odds(compute_terms(units, language, space), weights)
    texts = [unit.text for unit in units]
    return pd.DataFrame({"unit": names, "text": texts, "predicted_recall": expit(log_odds)})


def compute_log_odds(
    terms: Mapping[str, Floats], weights: Mapping[str, float], gist_weight: float = GIST_WEIGHT
) -> Floats:
    """Return the weighted sum of the centred `terms`, plus ``gist`` if it is among them."""
    log_odds: Floats = np.sum(
        [weight * (terms[name] - terms[name].mean()) for name, weight in weights.items()], axis=0
    )
    if "gist" in terms:
        log_odds += gist_weight * log_odds.std() * terms["gist"]
    return log_odds


@apply_blas_limit()
def compute_terms(
    units: Sequence[RecallUnit], language: str = "en", space: Space | None = None
) -> dict[str, Floats]:
    """Return the value of each term for each of `units`.

    length
        The log of its number of words.
    information
        The log of the summed squared norms of its token vectors, to which vague words add little.
        English only.
    recurrence
        log(1 + Σ log f) over its content words, where f is the number of units with that word.
    primacy
        g · exp(−preceding units / 3), which is near 0 beyond the opening of a text.
    gist
        g · the standardised cosine between the unit and the whole text. Only with a `space`.

    g = min(1, 10 / the median number of words in a unit)² is 1 for clauses and near 0 for whole
    scenes, whose recall depends on how much they contain.
    """
    # Upper-case words split into many tokens, which would inflate the information term.
    texts = [unit.text.capitalize() if unit.text.isupper() else unit.text for unit in units]
    word_counts = count_words(texts)
    granularity = min(1, _CLAUSE_WORD_COUNT / float(np.median(word_counts))) ** 2
    _, incidence = index_content_words(texts, language)
    is_body = np.array([not unit.heading for unit in units])
    terms = {
        "length": np.log(word_counts),
        "recurrence": np.log1p(incidence @ np.log(incidence.sum(axis=0))),
        "primacy": granularity * np.exp(-(np.cumsum(is_body) - is_body) / _PRIMACY_SPAN),
    }
    if language == "en":
        terms["information"] = _compute_information(texts)
    if space is not None:
        terms["gist"] = granularity * _compute_gist(texts, space)
    return terms


def _compute_information(texts: Sequence[str]) -> Floats:
    """Return the log of the summed squared norms of each text's WordLlama token vectors."""
    tokenizer, vectors = load_tokenizer(), load_token_vectors()
    tokens = [
        tokenizer.encode(" ".join(text.split()), add_special_tokens=False).ids for text in texts
    ]
    token_ids, column = np.unique(np.concatenate(tokens), return_inverse=True)
    squared_norms = np.square(vectors[token_ids], dtype=float).sum(axis=1)
    row = np.repeat(np.arange(len(texts)), [len(ids) for ids in tokens])
    return np.log(np.bincount(row, squared_norms[column]))


def _compute_gist(texts: Sequence[str], space: Space) -> Floats:
    """Return the standardised cosine of each of `texts` with the mean of the text's chunks."""
    words = " ".join(texts).split()
    chunk_count = math.ceil(len(words) / _CHUNK_WORD_COUNT)
    chunks = [" ".join(chunk) for chunk in np.array_split(np.array(words, object), chunk_count)]
    vectors = Similarity.from_space([*texts, *chunks], space).data
    cosines: Floats = vectors[: len(texts)] @ vectors[len(texts) :].mean(axis=0)
    return (cosines - cosines.mean()) / max(float(cosines.std()), _MIN_DEVIATION)


def count_words(texts: Sequence[str]) -> Floats:
    """Return the number of words in each text."""
    return np.array([len(text.split()) for text in texts], dtype=float)


def index_content_words(texts: Sequence[str], language: str) -> tuple[list[str], sparse.csr_array]:
    """Return the content lemmas of `texts`, and the binary text-by-lemma incidence matrix."""
    is_supported = language != UNKNOWN_LANGUAGE
    lemmatiser = Lemmatizer(
        texts, language=language if is_supported else "en", forms=not is_supported
    )
    index: dict[str, int] = {}
    rows = [
        sorted({index.setdefault(str(m.node), len(index)) for m in lemmatiser.find_mentions(text)})
        for text in texts
    ]
    columns = np.array([i for row in rows for i in row], dtype=np.int64)
    row_offsets = np.cumsum([0, *map(len, rows)])
    incidence = sparse.csr_array(
        (np.ones(len(columns)), columns, row_offsets), (len(texts), len(index))
    )
    return list(index), incidence
