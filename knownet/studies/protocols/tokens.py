"""Conversion of units and protocols to arrays of words over a shared vocabulary."""

import re
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knownet.graphs.arrays import Ints
from knownet.studies.protocols.negation import mark_polarity
from knownet.text.words import is_stop_word, lemmatize_word, split_words

NO_BOUNDARY, CLAUSE_BOUNDARY, SENTENCE_BOUNDARY = range(3)

_SENTENCE_MARK = re.compile(r"[.!?;…•]|\n\s*[\n*-]")
_CLAUSE_MARK = re.compile(r"[,:()—–]|\s-")


class Tokens(NamedTuple):
    """The words of one text, with one array element per word.

    Attributes
    ----------
    form
        The index in the `Vocabulary`.
    start, end
        The character offsets.
    boundary
        The kind of boundary that precedes the word.
    polarity
        A value of `Polarity`.
    """

    form: Ints
    start: Ints
    end: Ints
    boundary: Ints
    polarity: Ints


class Vocabulary:
    """The distinct lower-case word forms of all the texts that `tokenize` has received."""

    def __init__(self, language: str) -> None:
        self.language = language
        self.forms: list[str] = []
        self.lemmas: list[str] = []
        self._is_content: list[bool] = []
        self._indices: dict[str, int] = {}

    @property
    def is_content(self) -> NDArray[np.bool_]:
        """Whether each form is a content word or a number."""
        return np.array(self._is_content, dtype=bool)

    def tokenize(self, text: str) -> Tokens:
        """Return the words of `text`, and add its new forms to the vocabulary."""
        words = split_words(text, self.language)
        indices = [self._index_form(word.form) for word in words]
        boundaries = [
            _classify_boundary(text[previous.end : word.start], word.form, self.language)
            for previous, word in pairwise(words)
        ]
        boundaries = [SENTENCE_BOUNDARY, *boundaries][: len(words)]
        forms = [word.form.lower() for word in words]
        is_content = [self._is_content[index] for index in indices]
        polarities = mark_polarity(forms, boundaries, is_content, self.language)
        starts, ends = [word.start for word in words], [word.end for word in words]
        return Tokens(*np.array([indices, starts, ends, boundaries, polarities], dtype=np.int64))

    def _index_form(self, form: str) -> int:
        if self.language != "de":  # German lemmas depend on the capital
            form = form.lower()
        if (index := self._indices.setdefault(form, len(self.forms))) == len(self.forms):
            self.forms.append(form)
            self.lemmas.append(lemmatize_word(form, self.language))
            self._is_content.append(form.isdigit() or not is_stop_word(form, self.language))
        return index


def _classify_boundary(separator: str, form: str, language: str) -> int:
    """Return the kind of boundary before the word `form`, which `separator` precedes."""
    # Writers omit full stops, but a capital on a function word still starts a sentence.
    if form.istitle() and ("\n" in separator or (form != "I" and is_stop_word(form, language))):
        return SENTENCE_BOUNDARY
    if separator == " ":
        return NO_BOUNDARY
    if _SENTENCE_MARK.search(separator):
        return SENTENCE_BOUNDARY
    return CLAUSE_BOUNDARY if _CLAUSE_MARK.search(separator) else NO_BOUNDARY
