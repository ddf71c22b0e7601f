"""Conversion of Python objects to the corpus from which a memory or a space is trained."""

import os
from collections.abc import Iterable, Mapping
from itertools import groupby
from operator import attrgetter
from typing import Any

from knownet.errors import InputError
from knownet.io.documents.corpus import Corpus, Document, read_corpus
from knownet.io.tables.reader import TABLE_SUFFIXES

_DOCUMENT_SUFFIXES = (
    ".txt",
    ".md",
    ".json",
    ".jsonl",
    ".docx",
    ".pdf",
    ".gz",
    ".xz",
    ".bz2",
    *TABLE_SUFFIXES,
)


def load_corpus(documents: Any, encoding: str | None = None) -> Corpus:
    """Return a corpus from a path, a `Text`, a DataFrame, or a list or mapping of documents.

    A single string is a path. Strings in a list are document texts, unless all of them are paths.
    """
    if isinstance(documents, Corpus):
        return documents.require_documents()
    if isinstance(documents, str) and "\n" in documents:
        raise InputError("a string is taken as a path; give text as a list of strings")
    if isinstance(documents, str | os.PathLike):
        return read_corpus(documents, encoding)
    if isinstance(documents, Mapping):
        return Corpus.from_documents(documents)
    if isinstance(documents, Document) or hasattr(documents, "passages"):
        return _build_corpus([documents])
    if hasattr(documents, "columns"):  # a DataFrame
        return Corpus.from_documents(
            documents.dropna(axis=1, how="all").fillna("").to_dict("records")
        )
    if not isinstance(documents, Iterable):
        raise InputError(f"documents must be a path or a list, not a {type(documents).__name__}")
    items = list(documents)
    if items and all(map(_is_path_like, items)):
        return read_corpus(items, encoding)
    return _build_corpus(items)


def get_text_language(documents: Any) -> str | None:
    """Return the language of `documents` if it is a `Text` or a list that starts with one."""
    first = documents[0] if isinstance(documents, list | tuple) and documents else documents
    return str(first.language) if hasattr(first, "passages") else None


def is_path(name: Any) -> bool:
    """Return whether `name` is a string that names an existing file or directory."""
    return isinstance(name, str) and bool(name) and os.path.exists(name)  # noqa: PTH110


def _is_path_like(item: Any) -> bool:
    """Return whether `item` looks like a path, so that a missing file is not learned as text."""
    has_suffix = (
        isinstance(item, str) and item.lower().endswith(_DOCUMENT_SUFFIXES) and "\n" not in item
    )
    return has_suffix or isinstance(item, os.PathLike) or is_path(item)


def _build_corpus(items: list[Any]) -> Corpus:
    corpus = Corpus()
    for number, item in enumerate(items, 1):
        if hasattr(item, "passages"):  # a Text
            paragraph_groups = groupby(item.passages, attrgetter("paragraph"))
            text = tuple(
                " ".join(passage.text for passage in passages) for _, passages in paragraph_groups
            )
            corpus.sources += item.sources
            item = Document(item.title, text)
        corpus.add(item, f"document {number}")
    if len(corpus.documents) == 1:
        corpus.title = corpus.documents[0].name
    return corpus.require_documents()
