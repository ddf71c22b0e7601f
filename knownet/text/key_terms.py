"""Matching of key terms in a sentence, by phrase, inflection and synonym."""

import re
from collections.abc import Iterator, Sequence

from knownet.errors import InputError, LimitError
from knownet.text.keys import normalize_key
from knownet.text.words import is_stop_word, split_words

MAX_TERMS = 2_000
MAX_TERM_TOKENS = 20

type Tokens = tuple[str, ...]

# These marks are tokens, so that "water, vapour" is no phrase and "C++" is not "C".
_MARK = re.compile(r"[,;:()—+#]")


class TermMatcher:
    """Finds key terms. The longest phrase wins, and then an exact form over an inflection.

    Parameters
    ----------
    entries : sequence of sequence of str
        Each term, followed by its synonyms. Entries for the same term are merged.
    language : str
        The language of the inflections.

    Examples
    --------
    >>> matcher = TermMatcher([["water"], ["water vapour", "steam"], ["Cloud"]])
    >>> [term for term, _ in matcher.iter_mentions("Steam, or water vapour, forms clouds.")]
    ['water vapour', 'water vapour', 'Cloud']
    """

    def __init__(self, entries: Sequence[Sequence[str]], language: str = "en") -> None:
        if len(entries) > MAX_TERMS:
            raise LimitError(
                f"terms has {len(entries):,} entries, more than the limit of {MAX_TERMS:,}"
            )
        self.language = language
        self._by_acronym: dict[Tokens, str] = {}
        self._by_form: dict[Tokens, str] = {}
        self._by_key: dict[Tokens, str] = {}
        self._has_lower_case = not all(form.isupper() for forms in entries for form in forms)
        terms = [self._add_form(forms[0], forms[0]) for forms in entries]
        for term, forms in zip(terms, entries, strict=True):
            for synonym in forms[1:]:
                if (other := self._add_form(synonym, term)) != term:
                    raise InputError(
                        f"terms has {synonym!r} for both {other!r} and {term!r}; keep one"
                    )
        self.terms = list(dict.fromkeys(terms))
        if len(self.terms) < 2:
            raise InputError(f"terms must have at least 2 key terms, not {len(self.terms)}")
        phrases = [*self._by_acronym, *self._by_form, *self._by_key]
        self._lengths = sorted(set(map(len, phrases)), reverse=True)
        self._first_tokens = {phrase[0].casefold() for phrase in phrases}

    def iter_mentions(self, sentence: str) -> Iterator[tuple[str, str]]:
        """Yield each term in `sentence` and its form there, in order and without overlaps."""
        tokens = self._split_tokens(sentence)
        end = 0
        for start, token in enumerate(tokens):
            if start < end or self._first_tokens.isdisjoint(
                (token.casefold(), normalize_key(token, self.language))
            ):
                continue
            for length in self._lengths:
                if term := self._match_tokens(phrase := tokens[start : start + length]):
                    yield term, " ".join(phrase).lower()
                    end = start + len(phrase)
                    break

    def find_term(self, label: str) -> str | None:
        """Return the term that the whole of `label` denotes, or None."""
        return self._match_tokens(self._split_tokens(label))

    def _match_tokens(self, tokens: Tokens) -> str | None:
        return (
            self._by_acronym.get(tokens)
            or self._by_form.get(tuple(map(str.casefold, tokens)))
            or self._by_key.get(self._normalize_tokens(tokens))
        )

    def _add_form(self, form: str, term: str) -> str:
        """Register `form` for `term` unless it is registered, and return the term it denotes."""
        if not any(map(str.isalnum, form)):
            raise InputError(f"the key term {form!r:.40} has no letter or digit")
        if len(tokens := self._split_tokens(form)) > MAX_TERM_TOKENS:
            raise LimitError(
                f"the key term {form[:40]!r}... has more than the limit of {MAX_TERM_TOKENS} "
                "words; give a list of terms, one per line"
            )
        if self._is_ambiguous_acronym(form):
            return self._by_acronym.setdefault(tokens, term)
        term = self._by_form.setdefault(tuple(map(str.casefold, tokens)), term)
        self._by_key.setdefault(self._normalize_tokens(tokens), term)
        return term

    def _is_ambiguous_acronym(self, form: str) -> bool:
        """Return whether `form`, like WHO or AIDS, is another word in lower case."""
        if not (self._has_lower_case and form.isupper() and form.isalpha()):
            return False
        word = form.lower()
        return is_stop_word(word, self.language) or normalize_key(word, self.language) != word

    def _normalize_tokens(self, tokens: Tokens) -> Tokens:
        return tuple(normalize_key(token, self.language) for token in tokens)

    def _split_tokens(self, text: str) -> Tokens:
        tokens: list[str] = []
        offset = 0
        for start, end, form in split_words(text, self.language):
            tokens += _MARK.findall(text, offset, start)
            tokens += form.split("-")
            offset = end
        return (*tokens, *_MARK.findall(text, offset))
