"""The documents of a memory, encoded as word IDs and identified by content."""

import difflib
import hashlib
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from knownet.errors import InputError, LimitError
from knownet.io.documents.corpus import MAX_DOCUMENTS, Corpus, Document
from knownet.text.languages import (
    LANGUAGES,
    check_language,
    detect_other_language,
    may_be_other_language,
)
from knownet.text.vocabulary import PARAGRAPH_END, Ids, Vocabulary
from knownet.utils.immutable import Immutable
from knownet.utils.progress import track_progress

MAX_PARAGRAPH_WORDS = 10_000  # distinct words; the running time is quadratic in this
MAX_TOKENS, MAX_WORDS = 20_000_000, 2_000_000
#: In content words: the longest document that is read whole, and the mean size of a section.
#: The paper reads 100 news stories as one document, which stays below the first.
DEFAULT_SPLIT_THRESHOLD, SECTION_SIZE = 15_000, 50

_EXCERPT_CHARACTERS, _MAX_EXCERPT_COUNT = 1_000, 60  # for the language check


class Verdict(IntEnum):
    """The feedback on a document, with the values that the memory file stores."""

    REJECTED = -1
    NONE = 0
    ACCEPTED = 1


class EncodedDocument(NamedTuple):
    """A document as word IDs.

    Parameters
    ----------
    name : str
        The name from the corpus.
    digest : bytes
        The SHA-256 of the text without spaces, tabs and line breaks.
    tokens : numpy.ndarray
        The word IDs in reading order, with -1 after each paragraph.
    """

    name: str
    digest: bytes
    tokens: Ids


class Section(NamedTuple):
    """The part of a document that grows one working memory: `position` of `total`, from 1."""

    document: EncodedDocument
    tokens: Ids
    position: int = 1
    total: int = 1

    @property
    def name(self) -> str:
        """The document's name, with the position if it has several sections."""
        suffix = f" ({self.position} of {self.total})" if self.total > 1 else ""
        return self.document.name + suffix


def split_sections(document: EncodedDocument, threshold: int) -> list[Section]:
    """Return `document` as one section or, past `threshold` words, as several small ones.

    A link gains at most 1 from a working memory, so a book that is read whole has equal weights.
    A section ends with a paragraph, unless none ends within half a section of its even share.
    """
    tokens = document.tokens
    if len(tokens) <= threshold:
        return [Section(document, tokens)]
    is_word = tokens != PARAGRAPH_END
    word_counts = np.cumsum(is_word)
    if (word_count := int(word_counts[-1])) <= max(threshold, SECTION_SIZE):
        return [Section(document, tokens)]
    targets = np.linspace(0, word_count, word_count // SECTION_SIZE + 1).astype(int)[1:-1]
    ends = np.concatenate([[0], word_counts[~is_word]])
    following = ends.searchsorted(targets)
    before, after = ends[following - 1], ends[following]
    nearest = np.where(targets - before < after - targets, before, after)
    cuts = np.where(np.abs(nearest - targets) < SECTION_SIZE // 2, nearest, targets)
    # Cutting before a word leaves each paragraph's end marker with its paragraph.
    bounds = [0, *np.flatnonzero(is_word)[cuts].tolist(), len(tokens)]
    parts = [tokens[start:end] for start, end in pairwise(bounds)]
    parts = [p if p[-1] == PARAGRAPH_END else np.append(p, tokens[-1]) for p in parts]
    return [Section(document, part, i, len(parts)) for i, part in enumerate(parts, 1)]


@dataclass
class DocumentBatch(Immutable):
    """The outcome of encoding a corpus.

    Parameters
    ----------
    entries : list of EncodedDocument
        The documents to read.
    documents : list of Document
        Their text.
    repeats : list of str
        The names of the documents that had been read before.
    skipped : list of str
        A message for each document that cannot be read.
    """

    entries: list[EncodedDocument] = field(default_factory=list)
    documents: list[Document] = field(default_factory=list)
    repeats: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)

    def __repr__(self) -> str:
        counts = len(self.entries), len(self.repeats), len(self.skipped)
        return "<{} documents taken, {} repeats, {} skipped>".format(*counts)


@dataclass
class DocumentStore:
    """Each distinct document, with its read count and its `Verdict`."""

    entries: list[EncodedDocument] = field(default_factory=list)
    read_counts: list[int] = field(default_factory=list)
    verdicts: list[int] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._index_by_digest = {entry.digest: index for index, entry in enumerate(self.entries)}
        self._token_count = sum(len(entry.tokens) for entry in self.entries)

    def __deepcopy__(self, memo: object) -> DocumentStore:
        return DocumentStore(list(self.entries), list(self.read_counts), list(self.verdicts))

    def encode_corpus(
        self, corpus: Corpus, vocabulary: Vocabulary, again: bool = True
    ) -> DocumentBatch:
        """Encode the documents of `corpus`, leaving out repeats unless `again` is true.

        Raises `LimitError`, with `vocabulary` unchanged, if the documents would exceed a limit.
        """
        batch, pending, digests = DocumentBatch(skipped=list(corpus.skipped)), [], set()
        for document in _select_by_language(corpus, vocabulary, batch.skipped):
            text = "".join(document.paragraphs).encode().translate(None, b" \t\r\n")
            digest = hashlib.sha256(text).digest()
            index = self._index_by_digest.get(digest)
            if not again and (digest in digests or (index is not None and self.read_counts[index])):
                batch.repeats.append(document.name)
            else:
                pending.append((document, digest))
                digests.add(digest)
        new_count = sum(digest not in self._index_by_digest for digest in digests)
        if len(self.entries) + new_count > MAX_DOCUMENTS:
            raise build_limit_error(MAX_DOCUMENTS, "documents")

        initial_word_count, token_count = len(vocabulary.words), self._token_count
        encoded = vocabulary.encode_documents(document.paragraphs for document, _ in pending)
        tracked = track_progress(pending, "Splitting")
        for (document, digest), tokens in zip(tracked, encoded, strict=True):
            token_count += 0 if digest in self._index_by_digest else len(tokens)
            if token_count > MAX_TOKENS or len(vocabulary.words) > MAX_WORDS:
                vocabulary.truncate_words(initial_word_count)
                if token_count > MAX_TOKENS:
                    raise build_limit_error(MAX_TOKENS, "content words of text")
                raise build_limit_error(MAX_WORDS, "different words")
            if reason := _find_skip_reason(tokens):
                batch.skipped.append(f"{document.name} {reason}")
            else:
                batch.entries.append(EncodedDocument(document.name, digest, tokens))
                batch.documents.append(document)
        if not batch.entries and not batch.repeats:
            raise InputError(batch.skipped[-1])
        return batch

    def add_document(self, document: EncodedDocument) -> int:
        """Return the index of `document`, appending it if its digest is new."""
        index = self._index_by_digest.setdefault(document.digest, len(self.entries))
        if index == len(self.entries):
            self.entries.append(document)
            self.read_counts.append(0)
            self.verdicts.append(Verdict.NONE)
            self._token_count += len(document.tokens)
        else:  # the phrases or stop words may have changed since it was encoded
            self.entries[index] = self.entries[index]._replace(tokens=document.tokens)
        return index

    def find_document(self, name: object) -> EncodedDocument:
        """Return the document with this name, or else with this 1-based number."""
        matches = [number for number, entry in enumerate(self.entries, 1) if entry.name == name]
        if len(matches) > 1:
            raise InputError(f"several documents are named {name!r}; give a number: {matches[:9]}")
        digits = str(name).removeprefix("#")
        if not matches and digits.isdecimal() and 1 <= int(digits) <= len(self.entries):
            matches = [int(digits)]
        if not matches:
            similar = difflib.get_close_matches(str(name), {e.name for e in self.entries}, n=1)
            hint = f"did you mean {similar[0]!r}?" if similar else "search lists names and numbers"
            raise InputError(
                f"{str(name)[:60]!r} is no file, and no document of the memory; {hint}"
            )
        return self.entries[matches[0] - 1]


def build_limit_error(limit: int, quantity: str) -> LimitError:
    """Return the error for a memory that would have more than `limit` of `quantity`."""
    return LimitError(
        f"a memory holds at most {limit:,} {quantity}, and this one would have more; "
        "divide the documents among several memories"
    )


def _select_by_language(
    corpus: Corpus, vocabulary: Vocabulary, skipped: list[str]
) -> list[Document]:
    """Return the documents in the vocabulary's language, and add the others to `skipped`.

    Raises `InputError` if the corpus as a whole is in another language. A stop list that replaces
    the built-in one may be for any language, so it disables the check.
    """
    if not vocabulary.has_built_in_stop_words:
        return corpus.documents
    language, selected = vocabulary.language, []
    excerpts = [_select_excerpt(document) for document in corpus.documents]
    sample = excerpts[:: len(excerpts) // _MAX_EXCERPT_COUNT + 1]
    if may_be_other_language(" ".join(sample), language):
        check_language(sample, language, corpus.title, ", or its own --stop-words")
    for document, excerpt in zip(corpus.documents, excerpts, strict=True):
        is_suspect = len(excerpts) > 1 and may_be_other_language(excerpt, language)
        if is_suspect and (code := detect_other_language([excerpt], language)) in LANGUAGES:
            skipped.append(
                f"{document.name} looks like {LANGUAGES[code].name}, not "
                f"{LANGUAGES[language].name}; learn it separately, with --language {code}"
            )
        else:
            selected.append(document)
    return selected


def _select_excerpt(document: Document) -> str:
    """Return text from the middle of `document`, away from any title page or licence."""
    text = " ".join(document.paragraphs)
    start = max(len(text) - _EXCERPT_CHARACTERS, 0) // 2
    return text[start : start + _EXCERPT_CHARACTERS]


def _find_skip_reason(tokens: Ids) -> str:
    """Return why a document with these tokens cannot be read, or an empty string if it can."""
    if tokens[0] == PARAGRAPH_END and tokens.max() == PARAGRAPH_END:
        return "has no content words, only stop words, numbers or punctuation"
    if len(tokens) > MAX_PARAGRAPH_WORDS:
        for part in np.split(tokens, np.flatnonzero(tokens == PARAGRAPH_END)):
            if len(part) > MAX_PARAGRAPH_WORDS and len(np.unique(part)) > MAX_PARAGRAPH_WORDS + 1:
                return (
                    f"has a paragraph of more than {MAX_PARAGRAPH_WORDS:,} different words; "
                    "put blank lines between its paragraphs"
                )
    return ""
