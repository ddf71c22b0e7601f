"""Latent semantic analysis: a semantic space from word co-occurrence in a corpus."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse

from knownet.errors import InputError, ParameterError
from knownet.graphs.arrays import Floats
from knownet.text.corpora import load_corpus
from knownet.text.languages import check_language, resolve_language_code
from knownet.text.spaces.vectors import WordSpace
from knownet.text.words import is_stop_word, lemmatize_word, split_words
from knownet.utils.progress import track_progress
from knownet.utils.threads import limit_blas_threads
from knownet.utils.validation import validate_integer

type Singles = NDArray[np.float32]

MAX_DIMENSIONS = 2000

_MAX_EXACT_SIZE = 1500  # words or contexts, whichever are fewer
_BLOCK_SIZE = 16  # directions that each Lanczos step adds
_TIE_TOLERANCE = 1e-3
_RANK_TOLERANCE = 1e-6  # relative to the largest eigenvalue
_SEPARATORS = b'!"#$%&()*+,/:;<=>?@[\\]^_`{|}~'  # never part of a word


def train_space(
    corpus: Any,
    *,
    dimensions: int = 300,
    language: str = "en",
    contexts: str | None = None,
    encoding: str | None = None,
) -> WordSpace:
    """Build an LSA space: log-entropy weights, then a truncated SVD, all on sparse counts.

    Terms are the lemmas of content words that occur in at least two contexts. With X ≈ U Σ Vᵀ,
    a term's vector is its row of U Σ times its entropy weight. The same corpus always gives
    the same space.

    Parameters
    ----------
    corpus : path, iterable or pandas.DataFrame
        A directory, a JSON Lines file or another input of `read_corpus`; or a list of texts.
    dimensions : int
        The number of dimensions. A corpus of lower rank gets fewer, with a note.
    language : str
        The language of the corpus, as a code or a name.
    contexts : {"documents", "paragraphs"}, optional
        The unit of co-occurrence. By default documents, unless there are fewer than twice
        `dimensions`.
    encoding : str, optional
        The encoding of corpus files that are not Unicode.

    Returns
    -------
    WordSpace
        The space, with one vector per term.

    Examples
    --------
    >>> texts = ["Cats purr.", "Cats and kittens purr.", "Kittens purr.", "Ships sail."] * 2
    >>> list(train_space(texts, dimensions=2).nearest("ships", 1))
    ['sail']

    References
    ----------
    Landauer and Dumais (1997), Psychological Review, 104, 211–240.
    """
    dimensions, language = (
        validate_integer("dimensions", dimensions, 2),
        resolve_language_code(language),
    )
    if dimensions > MAX_DIMENSIONS:
        raise ParameterError(f"dimensions must be at most {MAX_DIMENSIONS:,}, not {dimensions}")
    if contexts not in (None, "documents", "paragraphs"):
        raise ParameterError(f"contexts must be documents or paragraphs, not {contexts}")
    corpus = load_corpus(corpus, encoding)
    notes = [note for source in corpus.sources for note in source.notes][:3]
    if corpus.skipped:
        notes.append(f"Skipped {len(corpus.skipped):,}, such as: {corpus.skipped[0]}.")

    texts = [" ".join(document.paragraphs) for document in corpus.documents]
    check_language(texts, language, corpus.title)
    if contexts == "paragraphs" or (contexts is None and len(texts) < 2 * dimensions):
        texts = [paragraph for document in corpus.documents for paragraph in document.paragraphs]
        if contexts is None and len(texts) > len(corpus.documents):
            notes.append(f"Documents are few, so their {len(texts):,} paragraphs are the contexts.")
    words, counts = count_terms(texts, language)
    weighted, weights = apply_log_entropy(counts)
    if len(words) < 3 or not weights.any():
        raise InputError(
            f"{corpus.title} is too small for a space: it needs many documents or paragraphs "
            "that share some of their words"
        )
    with limit_blas_threads():
        vectors = compute_truncated_svd(weighted, dimensions) * weights[:, None]
    if vectors.shape[1] < dimensions:
        notes.append(
            f"The corpus supports only {vectors.shape[1]} of {dimensions} dimensions, so nothing "
            "was generalised; give more text, or fewer dimensions."
        )
    name = f"LSA of {corpus.title}"
    metadata = {"language": language, "sources": tuple(corpus.sources), "notes": tuple(notes)}
    return WordSpace.from_vectors(words, vectors.astype(np.float32), name, **metadata)


def count_terms(texts: Sequence[str], language: str) -> tuple[list[str], sparse.csr_array]:
    """Return the terms that occur in at least two texts, and their term-by-text counts."""
    # Splitting bytes at spaces is fast; the slower word rules run once per distinct chunk.
    translation = bytes.maketrans(_SEPARATORS, b" " * len(_SEPARATORS))
    # German lemmas depend on capitalisation.
    translation = translation if language == "de" else translation.lower()
    chunks: dict[bytes, int] = defaultdict(count().__next__)
    chunk_indices = [
        np.fromiter(map(chunks.__getitem__, text.encode().translate(translation).split()), np.int32)
        for text in track_progress(texts, "Counting words")
    ]
    ends = np.cumsum([0, *map(len, chunk_indices)])
    ones = np.ones(ends[-1], dtype=np.float32)
    text_chunk_counts = sparse.csr_array(
        (ones, np.concatenate(chunk_indices), ends), (len(texts), len(chunks))
    )

    terms: dict[str, int] = defaultdict(count().__next__)
    rows, columns = [], []
    for row, chunk in enumerate(track_progress(chunks, "Finding lemmas")):
        for form in _split_chunk(chunk.decode(), language):
            if not is_stop_word(form, language):
                rows.append(row)
                columns.append(terms[lemmatize_word(form, language).lower()])
    shape = len(chunks), len(terms)
    chunk_term_counts = sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape)
    counts = (text_chunk_counts @ chunk_term_counts).T.tocsr()
    term_indices = np.flatnonzero(np.diff(counts.indptr) >= 2)
    names = list(terms)
    return [names[i] for i in term_indices], counts[term_indices]


def _split_chunk(chunk: str, language: str) -> list[str]:
    """Return the forms of `split_words`, with fast paths for a single word and a number."""
    stripped = chunk.strip(".-0123456789")
    if not stripped or (stripped == chunk.removesuffix(".") and stripped.isalpha()):
        return [stripped] * bool(stripped)
    return [word.form for word in split_words(chunk, language)]


def apply_log_entropy(counts: sparse.csr_array) -> tuple[sparse.csr_array, Floats]:
    """Return the weighted counts g_i log(1 + f_ij), and the weights g.

    g_i = 1 + Σ_j p_ij log p_ij / log n, where p_ij is the share of term i's occurrences that
    fall in context j of n. It is 0 for a term that is distributed evenly over all contexts.
    """
    terms, contexts = counts.shape
    row = np.repeat(np.arange(terms), np.diff(counts.indptr))
    share = counts.data / np.bincount(row, counts.data, terms)[row]
    entropy = -np.bincount(row, share * np.log(share), terms)
    weights = np.round(1 - entropy / np.log(max(contexts, 2)), 12)
    weighted = counts.copy()
    weighted.data = (np.log1p(counts.data) * weights[row]).astype(np.float32)
    return weighted, weights


def compute_truncated_svd(
    matrix: sparse.csr_array, dimensions: int, block_size: int = _BLOCK_SIZE
) -> Floats:
    """Return U Σ for the `dimensions` largest singular values, omitting any that are 0.

    The Gram matrix of the shorter side is decomposed: exactly if it is small, and otherwise
    within the subspace that `_run_block_lanczos` finds.
    """
    is_tall = matrix.shape[0] >= matrix.shape[1]
    x = matrix if is_tall else matrix.T.tocsr()
    # The basis is oversampled so that the smallest requested singular values converge too.
    basis_size = int(2.2 * dimensions) + max(100, 6 * block_size)
    if x.shape[1] <= max(_MAX_EXACT_SIZE, 1.2 * basis_size):
        x = x.astype(float)
        basis, projection = None, (x.T @ x).toarray()
    else:
        basis, projection = _run_block_lanczos(x, basis_size, block_size)
    eigenvalues, eigenvectors = linalg.eigh(projection, lower=False, driver="evd")
    top = np.flatnonzero(eigenvalues > _RANK_TOLERANCE * eigenvalues[-1])[::-1][:dimensions]
    # Lanczos finds at most block_size copies of a repeated value, as duplicate passages produce.
    is_tied = (
        eigenvalues[top[block_size - 1 :]]
        > (1 - _TIE_TOLERANCE) * eigenvalues[top[: 1 - block_size]]
    )
    if basis is not None and block_size < dimensions and is_tied.any():
        return compute_truncated_svd(matrix, dimensions, 4 * block_size)
    directions = eigenvectors[:, top] if basis is None else basis.T @ eigenvectors[:, top]
    reduced: Floats = x @ directions if is_tall else directions * np.sqrt(eigenvalues[top])
    return reduced


def _run_block_lanczos(
    x: sparse.csr_array, basis_size: int, block_size: int
) -> tuple[Singles, Singles]:
    """Return orthonormal rows Q that span the leading eigenvectors of XᵀX, and triu(Q XᵀX Qᵀ).

    This is the block Lanczos method (Golub and Underwood 1977) in single precision: each block
    is XᵀX times the previous one, orthogonalised against all earlier blocks.
    """
    transposed, rng = x.T.tocsr(), np.random.default_rng(0)
    starts, shape = range(0, basis_size, block_size), (x.shape[1], block_size)
    basis = np.empty((len(starts) * block_size, x.shape[1]), np.float32)
    projection = np.zeros((len(basis), len(basis)), np.float32)
    block: Singles = rng.standard_normal(shape, dtype=np.float32)
    for start in track_progress(starts, "Reducing"):
        end, band = start + block_size, slice(max(start - block_size, 0), start + block_size)
        # Noise keeps the block at full rank when the range of X is exhausted.
        noise_scale = 10 * _RANK_TOLERANCE * projection.diagonal().max() / len(block) ** 0.5
        block += noise_scale * (rng.random(shape, dtype=np.float32) - 0.5)
        block = _orthonormalize(block)
        block -= basis[:start].T @ (basis[:start] @ block)
        block = _orthonormalize(block)
        basis[start:end] = block.T
        block = transposed @ (transposed.T @ block)
        projection[band, start:end] = basis[band] @ block
        block -= basis[band].T @ projection[band, start:end]
    return basis, projection


def _orthonormalize(block: Singles) -> Singles:
    """Return Q of the QR decomposition by Cholesky QR, which is faster for few columns."""
    double_block = block.astype(float)
    inverse: Singles = linalg.inv(linalg.cholesky(double_block.T @ double_block)).astype(np.float32)
    return block @ inverse
