"""Networks of key terms from an essay or summary, by proximity in the text and Pathfinder."""

import os
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd

from knownet.errors import InputError, KnownetWarning, LimitError
from knownet.graphs.arrays import Floats
from knownet.graphs.pathfinding import pathfinder
from knownet.io.documents.key_terms import KeyTerms, read_key_terms
from knownet.io.documents.reader import DOCUMENT_SUFFIXES, Block, read_document, split_blocks
from knownet.io.files import PathLike, Source
from knownet.studies.response_network import ResponseNetwork
from knownet.text.key_terms import TermMatcher
from knownet.text.languages import LANGUAGES, resolve_language_code
from knownet.text.sentences import iter_paragraphs, split_sentences
from knownet.utils.formatting import format_list
from knownet.utils.names import normalize_label
from knownet.utils.progress import track_progress

MAX_CHARACTERS = 5_000_000

_MAX_MENTION_GAP = 5
_MAX_SENTENCE_GAP = 2

type Mentions = list[list[tuple[str, str]]]  # for each sentence, its terms and their forms


def build_text_network(
    text: PathLike, terms: KeyTerms, *, language: str = "en", encoding: str | None = None
) -> nx.Graph:
    """Build a network of key terms from their proximity in an essay or summary.

    Two mentions in one sentence, `gap` mentions apart (at most 5), add ``1 / gap`` to the
    proximity of their terms, and distance is the reciprocal of proximity. Other pairs get a
    larger distance if one ends a sentence's mentions and the other begins those of the next
    sentence or the one after it. PFnet(n - 1, ∞) selects the links.

    Parameters
    ----------
    text : path or str
        A .txt, .md, .docx or .pdf file, or the prose itself.
    terms : path, list or dict
        The key terms, which may be phrases and match in any case and inflection. A file has one
        per row, followed by its synonyms. In a list, a tuple is a term and its synonyms. A dict
        maps each term to its synonyms.
    language : str, default "en"
        The language of the text, as a code or a name.
    encoding : str, optional
        The encoding of the files, if it is neither Unicode nor the language's Windows code page.

    Returns
    -------
    networkx.Graph
        A node for each term that occurs, with its ``count``. A link has its ``distance`` and a
        ``weight`` that falls with it. ``graph.graph["missing_terms"]`` names the other terms.

    Raises
    ------
    InputError
        If no term occurs, or a synonym belongs to two terms.

    Warns
    -----
    KnownetWarning
        If some terms never occur.

    Examples
    --------
    >>> essay = "The sun heats the sea. Oceans feed clouds."
    >>> list(build_text_network(essay, terms=["sun", ("ocean", "sea"), "cloud"]).edges)
    [('sun', 'ocean'), ('ocean', 'cloud')]
    """
    network = estimate_text_network(text, terms, language, encoding)
    for note in network.summary["notes"]:
        warnings.warn(note, KnownetWarning, stacklevel=2)
    return network.graph


def estimate_text_network(
    text: PathLike, terms: KeyTerms, language: str, encoding: str | None
) -> ResponseNetwork:
    """Return the graph of `build_text_network` with its reports."""
    language = resolve_language_code(language)
    code_page = LANGUAGES[language].code_page
    entries, term_sources = read_key_terms(terms, encoding, code_page)
    matcher = TermMatcher(entries, language)
    blocks, text_sources = _load_blocks(text, encoding, code_page)
    name = text_sources[0].name if text_sources else "the text"
    mentions = find_mentions(blocks, matcher, name)
    graph = build_term_graph(mentions, matcher.terms)
    if not graph:
        raise InputError(f"none of the key terms occurs in {name}: {format_list(matcher.terms, 5)}")
    sources = [*text_sources, *term_sources]
    notes = [note for source in sources for note in source.notes]
    if missing_terms := [term for term in matcher.terms if term not in graph]:
        notes.append(f"Key terms that never occur in {name}: {format_list(missing_terms, 20)}.")
    graph.graph["missing_terms"] = "; ".join(missing_terms)
    summary = {
        "language": language,
        "sentences": len(mentions),
        "terms": len(matcher.terms),
        "mentions": sum(map(len, mentions)),
        "nodes": len(graph),
        "edges": graph.number_of_edges(),
        "missing_terms": missing_terms,
        "notes": notes,
    }
    tables = {"terms": _build_term_table(mentions, matcher.terms)}
    return ResponseNetwork(graph, summary, tables, sources)


def find_mentions(blocks: Sequence[Block], matcher: TermMatcher, name: str) -> Mentions:
    """Return the mentions in each sentence of the document `name`."""
    if sum(len(block.text) for block in blocks) > MAX_CHARACTERS:
        raise LimitError(
            f"{name} has more than the limit of {MAX_CHARACTERS:,} characters; split it"
        )
    paragraphs = list(iter_paragraphs(blocks, matcher.language))
    return [
        list(matcher.iter_mentions(sentence))
        for paragraph in track_progress(paragraphs, "Paragraphs")
        for sentence in split_sentences(paragraph.text, matcher.language)
    ]


def build_term_graph(mentions: Mentions, terms: Iterable[str]) -> nx.Graph:
    """Return the Pathfinder network of the mentioned terms, in the order of `terms`."""
    counts = Counter(term for sentence in mentions for term, _ in sentence)
    nodes = [term for term in terms if term in counts]
    indices = {term: index for index, term in enumerate(nodes)}
    sentences = [[indices[term] for term, _ in sentence] for sentence in mentions]
    graph = nx.Graph()
    if len(nodes) > 1:
        graph = pathfinder(compute_distances(sentences, len(nodes)), labels=nodes)
    graph.add_nodes_from((term, {"count": counts[term]}) for term in nodes)
    return graph


def compute_distances(sentences: Sequence[Sequence[int]], term_count: int) -> Floats:
    """Return the distance matrix of the term indices in `sentences`; infinite for distant pairs."""
    terms = np.array([term for sentence in sentences for term in sentence], dtype=np.intp)
    sentence_indices = np.repeat(np.arange(len(sentences)), list(map(len, sentences)))
    proximities = np.zeros((term_count, term_count))
    for gap in range(1, _MAX_MENTION_GAP + 1):
        is_within = sentence_indices[:-gap] == sentence_indices[gap:]
        np.add.at(proximities, (terms[:-gap][is_within], terms[gap:][is_within]), 1 / gap)
    with np.errstate(divide="ignore"):
        distances: Floats = 1 / (proximities + proximities.T)
    # These distances exceed all others, so such a pair is linked only to join separate parts.
    nonempty = ((index, sentence) for index, sentence in enumerate(sentences) if sentence)
    for (index, sentence), (next_index, next_sentence) in pairwise(nonempty):
        if (gap := next_index - index) <= _MAX_SENTENCE_GAP:
            u, v = sentence[-1], next_sentence[0]
            distances[u, v] = distances[v, u] = min(distances[u, v], _MAX_MENTION_GAP + gap)
    np.fill_diagonal(distances, 0)
    return distances


def _load_blocks(
    text: PathLike, encoding: str | None, code_page: str
) -> tuple[list[Block], list[Source]]:
    if not isinstance(text, str | os.PathLike):
        raise InputError(f"text must be a path or a string, not {type(text).__name__}")
    # Path.exists would raise for prose that is longer than a file name may be.
    if isinstance(text, str) and not os.path.exists(text):  # noqa: PTH110
        has_suffix = Path(text).suffix.lower() in {".txt", *DOCUMENT_SUFFIXES}
        if "\n" in text or not has_suffix:
            return split_blocks(normalize_label(text)), []
    blocks, source = read_document(text, encoding, code_page)
    return blocks, [source]


def _build_term_table(mentions: Mentions, terms: Iterable[str]) -> pd.DataFrame:
    """Return each term's mention count and the forms that matched it."""
    forms = {term: Counter[str]() for term in terms}
    for sentence in mentions:
        for term, form in sentence:
            forms[term][form] += 1
    rows = [(term, counts.total(), "; ".join(counts)) for term, counts in forms.items()]
    return pd.DataFrame(rows, columns=["term", "count", "forms"])
