"""Encoding of documents as word indices: lower case and without stop words."""

import copy
import re
import string
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, islice, pairwise

import numpy as np
from numpy.typing import NDArray

from knownet.io.documents.reader import Block
from knownet.io.tables.word_lists import WordList, read_word_list
from knownet.text import english
from knownet.text.citations import remove_citation_numbers, remove_raised_citations
from knownet.text.languages import load_stop_words
from knownet.text.sentences import iter_paragraphs

type Ids = NDArray[np.int32]

PARAGRAPH_END = -1
STOP_WORDS = english.STOP_WORDS | {"said", "say", "says", "two", "three"}

_SKIP = -2
_BATCH_BYTES = 1_000_000
_MIN_WORD_LENGTH = 3
_MAX_WRAP_WIDTH = 160  # characters; a longer line is a whole paragraph
_PUNCTUATION, _PARAGRAPH = "|", "\x01"
_NEGATION = re.compile(r"n['’]t\b")
_SENTENCE_END = r"[.!?…:][\"'”’»)\]]*"
_INDENTED = re.compile(rf"({_SENTENCE_END}) *\n(?=\t|  )")


class _TranslationTable(dict[int, str]):
    """A ``str.translate`` table that replaces all but letters, marks and digits by line breaks."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        self[code] = character if unicodedata.category(character)[0] in "LMN" else "\n"
        return self[code]


_WORD_TABLE = _TranslationTable({0xAD: "", ord(_PARAGRAPH): _PARAGRAPH})
_PUNCTUATION_TABLE = _TranslationTable(
    _WORD_TABLE | dict.fromkeys(map(ord, ".,;:!?()"), f"\n{_PUNCTUATION}\n")
)


class Vocabulary:
    """A mapping from words to indices, assigned in order of first appearance.

    A word is a run of at least three letters and digits that starts with a letter and is not a
    stop word. A listed phrase is one word, regardless of its length and content. Words are not
    stemmed, unless `parser` names a spaCy pipeline, which then supplies their lemmas.

    Examples
    --------
    >>> vocabulary = Vocabulary(phrases=["interest rate"])
    >>> vocabulary.encode(["The interest rate rose.", "Banks rose."]).tolist(), vocabulary.words
    ([0, 1, -1, 2, 1, -1], ['interest rate', 'rose', 'banks'])
    """

    def __init__(
        self,
        stop_words: Iterable[str] = STOP_WORDS,
        phrases: Iterable[str] = (),
        words: Iterable[str] = (),
        language: str = "en",
        parser: str | None = None,
    ) -> None:
        self.language, self.parser = language, parser
        self.words = list(words)
        self.numbers = {word: number for number, word in enumerate(self.words)}
        self.stop_words = _tokenize_entries(stop_words)
        self._phrases: dict[tuple[str, ...], str] = {}
        for phrase in sorted(map(normalize_word, phrases)):
            if key := " ".join(_tokenize_to_lines(phrase, _PUNCTUATION_TABLE).split()).strip(
                f" {_PUNCTUATION}"
            ):
                self._phrases.setdefault(tuple(key.split()), phrase)
        self.phrases = frozenset(self._phrases.values())
        self._phrase_lengths: dict[str, list[int]] = {}  # by first word, descending
        for first, length in sorted({(key[0], len(key)) for key in self._phrases}, reverse=True):
            self._phrase_lengths.setdefault(first, []).append(length)
        self._codes = {_PARAGRAPH: PARAGRAPH_END}  # for every token seen, including stop words

    def __deepcopy__(self, memo: object) -> Vocabulary:
        vocabulary_copy = copy.copy(self)  # the lists of stop words and phrases never change
        vocabulary_copy.words, vocabulary_copy.numbers, vocabulary_copy._codes = (
            list(self.words),
            {**self.numbers},
            {**self._codes},
        )
        return vocabulary_copy

    def add(self, word: str) -> int:
        """Return the index of `word`, assigning the next one if the word is new."""
        if word not in self.numbers:
            self.numbers[word] = len(self.words)
            self.words.append(word)
        return self.numbers[word]

    def truncate_words(self, size: int) -> None:
        """Remove all but the first `size` words."""
        for word in self.words[size:]:
            del self.numbers[word]
        del self.words[size:]
        self._codes = {_PARAGRAPH: PARAGRAPH_END}

    def with_word_lists(
        self, stop_words: WordList | None, extra: WordList | None, phrases: WordList | None
    ) -> Vocabulary:
        """Return the same words with other lists: `stop_words` replaces, the others extend."""
        if stop_words is None and extra is None and phrases is None:
            return self
        base_stop_words = self.stop_words if stop_words is None else read_word_list(stop_words)[0]
        return Vocabulary(
            [*base_stop_words, *read_word_list(extra)[0]],
            [*self.phrases, *read_word_list(phrases)[0]],
            self.words,
            self.language,
            self.parser,
        )

    def with_language(self, language: str, parser: str | None) -> Vocabulary:
        """Return the same words for `language` and `parser`, with that language's stop list."""
        if (language, parser) == (self.language, self.parser):
            return self
        stop_words = self.stop_words
        if self.has_built_in_stop_words:
            stop_words -= load_built_in_stop_words(self.language)
            stop_words |= load_built_in_stop_words(language)
        return Vocabulary(stop_words, self.phrases, self.words, language, parser)

    @property
    def has_built_in_stop_words(self) -> bool:
        """Whether the stop list is the language's own, with or without additions."""
        return self.stop_words >= load_built_in_stop_words(self.language)

    def encode(self, paragraphs: Sequence[str]) -> Ids:
        """Return the word indices in reading order, with `PARAGRAPH_END` after each paragraph."""
        return next(self.encode_documents([paragraphs]))

    def encode_documents(self, documents: Iterable[Sequence[str]]) -> Iterator[Ids]:
        """Yield `encode` of each document, processing the documents in batches."""
        if self.parser:
            yield from self._encode_with_parser(documents, self.parser)
            return
        batch, size = [], 0
        for paragraphs in documents:
            text = f" {_PARAGRAPH} ".join([*paragraphs, ""])
            if "\n" in text:
                text = f" {_PARAGRAPH} ".join([*_iter_unwrapped_paragraphs(paragraphs), ""])
            batch.append(self._tokenize_text(text).encode())
            size += len(batch[-1])
            if size > _BATCH_BYTES:
                yield from self._encode_batch(batch)
                batch, size = [], 0
        if batch:
            yield from self._encode_batch(batch)

    def split(self, text: str) -> list[str]:
        """Return the words of `text` without adding them to the vocabulary."""
        return list(filter(self._is_word, self._tokenize_text(normalize_word(text)).split("\n")))

    def _encode_with_parser(self, documents: Iterable[Sequence[str]], parser: str) -> Iterator[Ids]:
        from knownet.text.parser.mentions import iter_content_words

        unwrapped = [list(_iter_unwrapped_paragraphs(paragraphs)) for paragraphs in documents]
        texts = map(remove_citation_numbers, chain.from_iterable(unwrapped))
        words_by_paragraph = iter_content_words(texts, parser, sorted(self.phrases))
        for paragraphs in unwrapped:
            ids = []
            for words in islice(words_by_paragraph, len(paragraphs)):
                for word in map(normalize_word, words):
                    if word not in self.stop_words or word in self.phrases:
                        ids.append(self.add(word))
                ids.append(PARAGRAPH_END)
            yield np.array(ids or [PARAGRAPH_END], np.int32)

    def _encode_batch(self, texts: list[bytes]) -> list[Ids]:
        from knownet.text.tokens import factorize_tokens

        token_indices, tokens, ends = factorize_tokens(texts)
        codes = self._codes
        for token in tokens:
            if token not in codes:
                codes[token] = self.add(token) if self._is_word(token) else _SKIP
        numbers = np.fromiter(map(codes.__getitem__, tokens), np.int32, len(tokens)).take(
            token_indices
        )
        word_positions = np.flatnonzero(numbers != _SKIP)
        numbers, boundaries = (
            numbers.take(word_positions),
            np.searchsorted(word_positions, ends).tolist(),
        )
        return [numbers[first:end] for first, end in pairwise([0, *boundaries])]

    def _is_word(self, token: str) -> bool:
        is_content_word = (
            len(token) >= _MIN_WORD_LENGTH and token[0].isalpha() and token not in self.stop_words
        )
        return is_content_word or token in self.phrases

    def _tokenize_text(self, text: str) -> str:
        """Return the tokens and phrases of `text`, one per line."""
        if not self._phrases:
            return _tokenize_to_lines(text, _WORD_TABLE)
        tokens, joined, i = _tokenize_to_lines(text, _PUNCTUATION_TABLE).split(), [], 0
        while i < len(tokens):
            token, step = tokens[i], 1
            for length in self._phrase_lengths.get(token, ()):
                if phrase := self._phrases.get(tuple(tokens[i : i + length])):
                    token, step = phrase, length
                    break
            joined.append(token)
            i += step
        return "\n".join([*joined, ""])


def normalize_word(word: object) -> str:
    """Return a word or phrase as a vocabulary stores it: NFKC, lower case, single spaces."""
    return " ".join(unicodedata.normalize("NFKC", str(word)).lower().split())


@cache
def load_built_in_stop_words(language: str) -> frozenset[str]:
    """Return the default stop list of a vocabulary in `language`."""
    return STOP_WORDS if language == "en" else _tokenize_entries(load_stop_words(language))


def _tokenize_entries(entries: Iterable[str]) -> frozenset[str]:
    return frozenset(
        word
        for entry in entries
        for word in _tokenize_to_lines(normalize_word(entry), _WORD_TABLE).split()
    )


def _tokenize_to_lines(text: str, table: _TranslationTable) -> str:
    if not unicodedata.is_normalized("NFKC", text):  # it may have ligatures or superscripts
        text = unicodedata.normalize("NFKC", remove_raised_citations(text))
    text = text.lower()
    if "'" in text or "’" in text:
        *negated, rest = _NEGATION.split(text)  # "don't" would leave "don"
        text = " ".join([*(part.rstrip(string.ascii_lowercase) for part in negated), rest])
    return text.translate(table)


def _iter_unwrapped_paragraphs(blocks: Sequence[str]) -> Iterator[str]:
    """Yield the paragraphs of `blocks`, which may be hard-wrapped, indented or one per line."""
    for block in blocks:
        lines = block.split("\n")
        sentence_end_count = sum(
            bool(re.search(rf"{_SENTENCE_END}\s*$", line)) for line in lines[:-1]
        )
        if (
            len(lines) == 1
            or max(map(len, lines)) > _MAX_WRAP_WIDTH
            or sentence_end_count > 0.6 * (len(lines) - 1)
        ):
            yield from lines
        else:
            indented_count = sum(line.startswith(("\t", "  ")) for line in lines[1:])
            parts = _INDENTED.sub("\\1\f", block) if indented_count < len(lines) - 1 else block
            yield from (
                p.text for p in iter_paragraphs([Block(part) for part in parts.split("\f")])
            )
