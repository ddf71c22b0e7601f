"""Tokenisation, stop words and lemmas: the conversion of a sentence to content words."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from knownet.core.display import Mention
from knownet.text import english
from knownet.text.dictionaries import look_up_lemma
from knownet.text.languages import load_stop_words

_LETTERS = r"[^\W_]++(?:[\u0300-\u036f\u00ad][^\W_]*+)*+"
_WORD = re.compile(rf"(?:[^\W\d_]\.){{2,}}|{_LETTERS}(?:['’-]{_LETTERS})*")
_CLITIC = re.compile(r"(?:'(?:s|d|m|ll|re|ve)){1,3}$", re.IGNORECASE)
_ELISION = re.compile(r"^(?:[cdjlmnst]|\w*qu|\w*ll|un|quest)['’](?=\w)", re.IGNORECASE)
_HOMOGRAPH = re.compile(rf"\b(\w+) ({'|'.join(english.ALSO_NOUNS)})\b(?!-)")
_LETTER_LABEL = re.compile(r"[A-Z]\d{0,2}|[b-hj-rt-z]\d{0,2}")  # as in vitamin C or B12
_LIST_SEPARATOR = re.compile(r",? (?:and|or) |, |/")
_MAX_ACRONYM_LENGTH = 5
_ELISION_LANGUAGES = ("ca", "fr", "it")
_CAPITALIZING_MARKS = tuple("\"'“‘«([:.!?…—")


class Word(NamedTuple):
    """A word's offsets in its text, and its form without clitics such as 's."""

    start: int
    end: int
    form: str


def split_words(text: str, language: str = "en") -> list[Word]:
    """Return the words and numbers in `text`."""
    return [
        Word(
            *match.span(), form if (form := match[0]).isalpha() else _strip_clitics(form, language)
        )
        for match in _WORD.finditer(text)
    ]


@lru_cache(maxsize=200_000)
def _strip_clitics(form: str, language: str) -> str:
    form = form.replace("’", "'").replace("\u00ad", "")
    if language in _ELISION_LANGUAGES:
        return _ELISION.sub("", form)
    return _CLITIC.sub("", form) if language == "en" else form


@lru_cache(maxsize=200_000)
def lemmatize_word(form: str, language: str = "en") -> str:
    """Return the lemma of `form`, in lower case except for German nouns.

    Examples
    --------
    >>> lemmatize_word("Buried"), lemmatize_word("children")
    ('bury', 'child')
    """
    if language == "de":  # the capital tells a noun from a verb
        return look_up_lemma(form, language)
    lower = form.lower()
    correction = english.LEMMAS.get(lower) if language == "en" else None
    lemma = correction or look_up_lemma(lower, language).lower()
    # The dictionary expands some abbreviations and takes the hyphen out of some compounds.
    return lemma if lemma.count("-") == lower.count("-") and " " not in lemma else lower


def is_stop_word(form: str, language: str = "en") -> bool:
    """Return whether `form` is a function word, number, initial or abbreviation such as A.D."""
    lower = form.lower()
    return (
        lower in load_stop_words(language)
        or lower.endswith(("n't", "."))
        or (len(lower) < 2 and lower.isascii())
        or not any(map(str.isalpha, lower))
    )


class Lemmatizer:
    """A mapping from the words of one text to units.

    Names keep their capitalisation and inflection. A name is a word that the text capitalises
    inside a sentence and never writes in lower case, so the constructor needs all `sentences`.
    An acronym is a name in any position, and a letter is kept, as in *vitamin C* and *T cell*.
    A homograph such as *leaves* is a noun if more of its preceding words indicate a noun than a
    verb. With `forms`, all words keep their inflection.
    """

    def __init__(
        self,
        sentences: Iterable[str],
        phrases: Iterable[str] = (),
        language: str = "en",
        forms: bool = False,
    ) -> None:
        self._language, self._keep_forms = language, forms
        lower_case_forms: set[str] = set()
        capitalized: dict[str, str] = {}
        acronyms: dict[str, str] = {}
        noun_evidence: Counter[str] = Counter()
        for sentence in sentences if language != "de" else ():  # German capitalises every noun
            words = split_words(sentence, language)
            lower_case_forms.update(word.form for word in words if word.form.islower())
            for word in _find_capitalized_words(sentence, words):
                capitalized.setdefault(word.form.lower(), word.form)
            if words and _is_acronym(words[0].form) and not sentence.isupper():
                acronyms[words[0].form.lower()] = words[0].form
            for previous, form in _HOMOGRAPH.findall(sentence.lower()) if language == "en" else ():
                is_plural = form.endswith("s") and previous in english.BEFORE_PLURALS
                noun_evidence[form] += is_plural or previous in english.BEFORE_NOUNS
                noun_evidence[form] -= previous in english.BEFORE_VERBS
        self._nouns = {form: english.ALSO_NOUNS[form] for form in +noun_evidence}
        self._names = {
            key: form
            for key, form in (acronyms | capitalized).items()
            if key not in lower_case_forms
        }
        self._unit_cache: dict[str, str | None] = {}
        self.phrases = {
            tuple(lemmatize_word(word.form, language) for word in words): " ".join(phrase.split())
            for phrase in phrases
            if (words := split_words(phrase, language))
        }
        self._phrase_lengths = sorted({len(key) for key in self.phrases}, reverse=True)

    def find_mentions(self, text: str) -> list[Mention]:
        """Return the content words and listed phrases in a sentence or clause."""
        words = split_words(text, self._language)
        capitalized_words = set(
            _find_capitalized_words(text, words) if self._language == "en" else ()
        )
        lettered_terms = _find_lettered_terms(text, words) if self._language == "en" else {}
        mentions, i = [], 0
        while i < len(words):
            word = words[i]
            length, unit = (
                self._match_phrase(text, words, i)
                or lettered_terms.get(i)
                or (1, self._resolve_unit(word, word in capitalized_words))
            )
            if unit:
                mentions.append(Mention(word.start, words[i + length - 1].end, unit))
            i += length
        return mentions

    def _match_phrase(self, text: str, words: Sequence[Word], i: int) -> tuple[int, str] | None:
        for length in self._phrase_lengths:
            span = words[i : i + length]
            key = tuple(lemmatize_word(word.form, self._language) for word in span)
            is_phrase = len(span) == length and key in self.phrases
            if is_phrase and not re.search(r"[,;:!?]", text[span[0].start : span[-1].end]):
                return length, self.phrases[key]
        return None

    def _resolve_unit(self, word: Word, is_capitalized: bool) -> str | None:
        form = word.form
        lower = form.lower()
        if is_capitalized and (lower in english.ALSO_NAMES or form in english.ALSO_ACRONYMS):
            return form
        if form in english.INFLECTION_LIKE_NAMES and self._language == "en":
            return form
        if form not in self._unit_cache:
            if is_stop_word(form, self._language):
                self._unit_cache[form] = None
            elif lower in self._names:
                self._unit_cache[form] = self._names[lower]
            else:
                lemma = (
                    lower
                    if self._keep_forms
                    else self._nouns.get(lower) or lemmatize_word(form, self._language)
                )
                self._unit_cache[form] = lower if is_stop_word(lemma, self._language) else lemma
        return self._unit_cache[form]


def _is_acronym(form: str) -> bool:
    return form.isupper() and 1 < len(form) <= _MAX_ACRONYM_LENGTH


def _find_lettered_terms(text: str, words: Sequence[Word]) -> dict[int, tuple[int, str]]:
    """Return the word count and unit of each term with a letter, by the index of its first word.

    A letter joins a preceding noun such as *vitamin*, also across a list. Any other capital letter
    is a unit, unless it is an initial, a word or a unit of measurement.
    """
    terms: dict[int, tuple[int, str]] = {}
    noun, term_end = "", 0
    for i, word in enumerate(words):
        if len(word.form) > 3 or not _LETTER_LABEL.fullmatch(word.form) or text.isupper():
            continue
        previous = words[i - 1] if i else Word(0, 0, "")
        gap, rest = text[previous.end : word.start], text[word.end : word.end + 3]
        lemma = lemmatize_word(previous.form) if gap == " " and i else ""
        if word.form == "I" and not (lemma in ("type", "phase", "stage") and rest[:1] != "'"):
            continue
        if lemma in english.LETTERED_NOUNS and (word.form.isupper() or lemma == "vitamin"):
            noun, term_end = lemma, word.end
            terms[i - 1] = 2, f"{noun} {word.form.upper()}"
        elif noun and _LIST_SEPARATOR.fullmatch(text, term_end, word.start):
            term_end = word.end
            terms[i] = 1, f"{noun} {word.form.upper()}"
        elif word.form.isupper() and len(word.form) == 1 and word.form not in "AO":
            is_initial = rest.startswith((":", ")")) or re.match(r"\. ?\w", rest)
            if not (is_initial or previous.form[-1:].isdigit() or gap.endswith(("°", "&"))):
                terms[i] = 1, word.form
    return terms


def _find_capitalized_words(sentence: str, words: Sequence[Word]) -> list[Word]:
    """Return the capitalised words that neither start a sentence nor belong to a heading."""
    is_title_case = not any(word.form.islower() and not is_stop_word(word.form) for word in words)
    is_terminated = sentence.rstrip("\"'”’)").endswith((".", "!", "?"))
    if sentence.isupper() or (is_title_case and not is_terminated):
        return []
    return [
        word
        for previous, word in itertools.pairwise(words)
        if not word.form.islower()
        and (
            not sentence[previous.end : word.start].rstrip().endswith(_CAPITALIZING_MARKS)
            or previous.form.lower() in english.TITLES
            or (len(previous.form) == 1 and sentence[previous.end : word.start] == ". ")
        )
    ]
