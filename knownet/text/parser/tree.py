"""Dependency trees as plain Python objects, and their construction from spaCy documents."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from knownet.errors import InputError
from knownet.io.files import PathLike
from knownet.text.parser.pipeline import load_pipeline

if TYPE_CHECKING:
    from spacy.tokens import Doc

MAX_CHUNK_CHARACTERS = 4_000  # parsed at once; with the batch size, it bounds spaCy's memory

_BATCH_SIZE = 32
_CHUNK_END = re.compile(r""".*[a-zß-ÿ\d)]{3}[.!?]["'”’)]* (?=\W?[^\W\da-z])|.* |.+""", re.S)
_SENTENCE_END = re.compile(r"""[.!?…]["'”’“»«)\]]*(?:\[\d+\])*\s+""")
# The tokenizer's time grows with the square of the length of a run of punctuation.
_PUNCTUATION_RUN = re.compile(r"(?:[^\w\s]|_){21,}")
_STRING_ATTRIBUTES = ("ORTH", "LEMMA", "POS", "TAG", "DEP", "MORPH")


@dataclass(slots=True, eq=False, repr=False)
class Token:
    """A token in a dependency tree.

    Attributes
    ----------
    index, start, end
        Its index among the tokens of its sentence, and its character offsets there.
    pos, tag, dep, morphology
        The pipeline's universal part of speech, fine tag, dependency label and features.
    concept, span
        The node key of a content word, and the character offsets of the expression that it
        heads, which may be a name, a hyphenated word or a listed phrase.
    is_merged
        Whether it is part of an expression that another token heads.
    referents
        The nouns that a personal pronoun refers to.
    """

    index: int
    start: int
    end: int
    form: str
    lemma: str
    pos: str
    tag: str
    dep: str
    morphology: str
    lower: str
    span: tuple[int, int]
    head: Token | None = None
    children: list[Token] = field(default_factory=list)
    concept: str | None = None
    is_name: bool = False
    is_merged: bool = False
    referents: tuple[Token, ...] = ()

    def __repr__(self) -> str:
        return f"<Token {self.form!r} {self.tag} {self.dep}>"

    def get_children(self, *labels: str) -> list[Token]:
        """Return the children whose dependency label is one of `labels`."""
        return [child for child in self.children if child.dep in labels]

    def has_child(self, *labels: str) -> bool:
        """Return whether a child's dependency label is one of `labels`."""
        for child in self.children:  # noqa: SIM110 (a generator is three times as slow)
            if child.dep in labels:
                return True
        return False

    def get_conjuncts(self) -> list[Token]:
        """Return this token and the tokens that are coordinated with it and follow it."""
        conjuncts = [self]
        for token in conjuncts:
            conjuncts += token.get_children("conj")
        return conjuncts

    def get_subtree(self) -> list[Token]:
        """Return this token and its descendants, each after its head."""
        tokens = [self]
        for token in tokens:
            tokens += token.children
        return tokens


@dataclass(slots=True, eq=False)
class Sentence:
    """A parsed sentence, which starts at `offset` in the input with the index `paragraph`."""

    text: str
    tokens: list[Token]
    paragraph: int
    offset: int
    language: str


def iter_sentences(paragraphs: Iterable[str], parser: PathLike) -> Iterator[Sentence]:
    """Parse `paragraphs` in batches, and yield their sentences.

    The pipeline chooses the sentence boundaries among the positions after final punctuation.
    """
    pipeline = load_pipeline(parser)
    inputs = (
        (
            _restrict_sentence_starts(pipeline.make_doc(_prepare_chunk(chunk)), chunk),
            (index, offset, chunk),
        )
        for index, paragraph in enumerate(paragraphs)
        for offset, chunk in _iter_chunks(re.sub(r"\s", " ", paragraph))
    )
    lemmatizer = dict(pipeline.pipeline).get("lemmatizer")
    is_rule_based = getattr(lemmatizer, "mode", None) == "rule"  # then it is faster by word type
    disabled = ["lemmatizer"] if is_rule_based else []
    documents = pipeline.pipe(inputs, as_tuples=True, batch_size=_BATCH_SIZE, disable=disabled)
    word_types: dict[tuple[int, ...], list[str]] = {}
    for document, context in documents:
        if not document.has_annotation("DEP") or not document.has_annotation("POS"):
            raise InputError(
                f"the spaCy pipeline {parser} has no dependency parser or no tagger; "
                "use one that has both, such as en_core_web_sm"
            )
        strings = _get_strings(document, lemmatizer if is_rule_based else None, word_types)
        yield from _convert_document(document, strings, *context)


def _get_strings(
    document: Doc, lemmatizer: Any, word_types: dict[tuple[int, ...], list[str]]
) -> list[list[str]]:
    """Return each token's string attributes, which `word_types` caches by their hashes.

    A `lemmatizer` supplies the missing lemmas.
    """
    strings = []
    for i, hashes in enumerate(map(tuple, document.to_array(list(_STRING_ATTRIBUTES)).tolist())):
        if (values := word_types.get(hashes)) is None:
            values = word_types[hashes] = list(map(document.vocab.strings.as_string, hashes))
            if lemmatizer is not None and not values[1]:
                values[1] = lemmatizer.lemmatize(document[i])[0]
        strings.append(values)
    return strings


def _iter_chunks(paragraph: str) -> Iterator[tuple[int, str]]:
    """Yield the offset and text of parts of `paragraph`, cut after a sentence where possible."""
    start = 0
    while len(paragraph) - start > MAX_CHUNK_CHARACTERS:
        match = _CHUNK_END.match(paragraph, start, start + MAX_CHUNK_CHARACTERS)
        assert match is not None
        yield start, match[0]
        start = match.end()
    if paragraph[start:].strip():
        yield start, paragraph[start:]


def _prepare_chunk(chunk: str) -> str:
    """Return `chunk` at equal length, with plain apostrophes and no long run of punctuation."""
    return _PUNCTUATION_RUN.sub(lambda run: run[0][:3].ljust(len(run[0])), chunk.replace("’", "'"))


def _restrict_sentence_starts(document: Doc, text: str) -> Doc:
    """Forbid a sentence start at each token that does not follow final punctuation."""
    candidates = [match.end() for match in _SENTENCE_END.finditer(text)]
    flags = np.where(np.isin(document.to_array("IDX"), candidates), 0, -1)
    flags[0] = 1
    return document.from_array(["SENT_START"], cast("Any", flags.astype(np.uint64)))


def _convert_document(
    document: Doc, strings: list[list[str]], paragraph: int, offset: int, text: str
) -> Iterator[Sentence]:
    numbers = document.to_array(["IDX", "HEAD", "SENT_START"]).astype(np.int64)
    starts, head_offsets, flags = numbers.T.tolist()
    first_indices = [i for i, flag in enumerate(flags) if flag == 1 or i == 0]
    for first, last in pairwise([*first_indices, len(strings)]):
        tokens = []
        for i in range(first, last):
            form, lemma, pos, tag, dep, morphology = strings[i]
            start = starts[i] - starts[first]
            span = (start, start + len(form))
            lower = form.lower()
            tokens.append(
                Token(i - first, *span, form, lemma, pos, tag, dep, morphology, lower, span)
            )
        for token, head_offset in zip(tokens, head_offsets[first:last], strict=True):
            if head_offset and 0 <= token.index + head_offset < len(tokens):
                token.head = tokens[token.index + head_offset]
                token.head.children.append(token)
        sentence_text = text[starts[first] : starts[first] + tokens[-1].end].rstrip()
        yield Sentence(sentence_text, tokens, paragraph, offset + starts[first], document.lang_)
