"""Ranking of documents by a query or by feedback."""

import copy
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from knownet.errors import InputError, ParameterError
from knownet.graphs.arrays import Floats
from knownet.io.documents.corpus import Corpus
from knownet.models.memory import queries
from knownet.models.memory.documents import DocumentBatch, DocumentStore, EncodedDocument, Verdict
from knownet.models.memory.long_term import find_top_indices
from knownet.models.memory.network import MemoryState
from knownet.text.vocabulary import Vocabulary
from knownet.utils.progress import track_progress

RANKINGS = ("memory", "tfidf", "links")
# A larger weight does not improve topic search, and demotes documents with the query's own words.
EXPANSION_SIZE, EXPANSION_WEIGHT = 10, 0.05
REJECTED_WEIGHT = 0.5


def rank_documents(
    state: MemoryState,
    corpus: Corpus | None,
    query: queries.Words | None,
    ranking: str,
    top: int | None,
) -> pd.DataFrame:
    """Return the table of `Memory.search` for `corpus`, or for the stored documents if it is None.

    - With a query: the tf-idf cosine to the query and its associations, scaled by feedback.
    - Without: the cosine to the accepted documents, minus half of that to the rejected ones.
    - ``"tfidf"``, the baseline: the cosine to the query alone, or to the accepted documents.
    - ``"links"``: the mean of log(1 + w) over the links of the document's working memory.
    """
    store, vocabulary = state.documents, state.vocabulary
    batch, collection = DocumentBatch(store.entries), store.entries
    if corpus is not None:
        vocabulary = copy.deepcopy(vocabulary)
        batch = DocumentStore().encode_corpus(corpus, vocabulary)
        collection = store.entries + batch.entries
    if not (documents := batch.entries):
        raise InputError("the memory has no documents; learn some first")
    if ranking not in RANKINGS:
        raise ParameterError(f"ranking must be {' or '.join(RANKINGS)}, not {ranking}")
    if ranking == "links" and query is not None:
        raise ParameterError("ranking by links compares whole documents, so it takes no query")

    all_vectors, idf = _compute_tf_idf(collection, len(vocabulary.words))
    vectors, verdicts = all_vectors[len(collection) - len(documents) :], np.array(store.verdicts)
    accepted, rejected = (
        _normalize_vector(all_vectors[np.flatnonzero(verdicts == verdict)].sum(axis=0))
        for verdict in (Verdict.ACCEPTED, Verdict.REJECTED)
    )
    notes: list[str] = []
    if query is not None:
        baseline_target, target, notes = _build_query_vectors(state, vocabulary, query, idf)
        scores = (vectors @ target) * (1 + vectors @ (accepted - rejected))
    elif verdicts.any() or ranking == "links":
        baseline_target, target = accepted, accepted - REJECTED_WEIGHT * rejected
        scores = _score_by_links(state, documents) if ranking == "links" else vectors @ target
    else:
        raise InputError("give a query, or first accept some documents as feedback")
    baseline_scores = vectors @ baseline_target
    if ranking == "tfidf":
        target, scores = baseline_target, baseline_scores
    order = np.argsort(-scores, kind="stable")
    order = (order if query is None else order[scores[order] > 1e-12])[:top]
    table = pd.DataFrame(
        {
            "number": order + 1,
            "document": [documents[i].name for i in order],
            "score": scores[order],
            "tfidf": baseline_scores[order],
            "words": [_format_top_words(vectors, i, target, vocabulary) for i in order],
        }
    )
    table.attrs.update(notes=notes, skipped=batch.skipped)
    return table


def _compute_tf_idf(
    documents: Sequence[EncodedDocument], word_count: int
) -> tuple[sparse.csr_array, Floats]:
    """Return rows of (1 + log tf) · idf at unit length, and idf = 1 + log((1 + n) / (1 + df)).

    A word that occurs in no document has an idf of 0.
    """
    tokens = np.concatenate([np.zeros(0, np.int32), *(document.tokens for document in documents)])
    rows = np.repeat(np.arange(len(documents)), [len(document.tokens) for document in documents])
    rows, tokens = rows[tokens >= 0], tokens[tokens >= 0]
    matrix = sparse.csr_array((np.ones(len(rows)), (rows, tokens)), (len(documents), word_count))
    document_frequency = np.bincount(matrix.indices, minlength=word_count)
    idf = (1 + np.log((1 + len(documents)) / (1 + document_frequency))) * (document_frequency > 0)
    matrix.data = (1 + np.log(matrix.data)) * idf[matrix.indices]
    matrix.data /= np.repeat(np.sqrt(matrix.power(2).sum(axis=1)), np.diff(matrix.indptr))
    return matrix, idf


def _build_query_vectors(
    state: MemoryState, vocabulary: Vocabulary, query: queries.Words, idf: Floats
) -> tuple[Floats, Floats, list[str]]:
    """Return the unit vectors of `query` without and with its associations, and notes."""
    words = queries.split_cue(state, query)
    literal = np.zeros(len(idf))
    literal[[vocabulary.numbers[word] for word in words if word in vocabulary.numbers]] = 1
    cue, notes = queries.resolve_cue(state, words, required=not literal @ idf)
    expanded = literal.copy()
    if len(cue):
        expansion = queries.find_associations(state, cue, EXPANSION_SIZE)["word"].tolist()
        expanded[[vocabulary.numbers[word] for word in expansion]] = EXPANSION_WEIGHT
        if expansion:
            notes.append(f"also looked for {', '.join(expansion)}")
    return _normalize_vector(literal * idf), _normalize_vector(expanded * idf), notes


def _score_by_links(state: MemoryState, documents: Sequence[EncodedDocument]) -> Floats:
    """Return the mean of log(1 + w) over the working memory of each document."""
    scores = []
    for document in track_progress(documents, "Ranking"):
        # A generator per document makes its score independent of the other documents.
        rng = np.random.default_rng([state.seed, *document.digest[:8]])
        parts = []
        for section in state.split_sections(document):
            words, source, target = state.grow_working_memory(section, section.tokens, rng).links
            parts.append(state.long_term.lookup_weights(words[source], words[target]))
        weights = np.concatenate(parts)
        scores.append(np.log1p(weights).sum() / max(len(weights), 1))
    return np.array(scores)


def _normalize_vector(vector: Floats) -> Floats:
    """Return `vector` at unit length; a zero vector is unchanged."""
    return vector / (np.linalg.norm(vector) or 1.0)


def _format_top_words(
    vectors: sparse.csr_array, row: int, target: Floats, vocabulary: Vocabulary
) -> str:
    """Return the four words that contribute most to the score of document `row`."""
    entries = slice(vectors.indptr[row], vectors.indptr[row + 1])
    word_ids = vectors.indices[entries]
    top_indices = find_top_indices(vectors.data[entries] * target[word_ids], 4)
    return ", ".join(vocabulary.words[i] for i in word_ids[top_indices])
