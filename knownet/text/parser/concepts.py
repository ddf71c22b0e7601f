"""Assignment of node keys to tokens: lemmas by part of speech, names and phrases."""

import re
from collections.abc import Iterable, Sequence

from knownet.text import english
from knownet.text.parser import lexicon
from knownet.text.parser.tree import Sentence, Token
from knownet.text.words import is_stop_word, lemmatize_word, split_words

_CONTENT_POS = frozenset({"NOUN", "PROPN", "VERB", "ADJ", "ADV"})
_FUNCTION_POS = frozenset({"ADP", "AUX", "CCONJ", "DET", "PART", "PRON", "PUNCT", "SCONJ"})
_NAME_LABELS = frozenset({"compound", "flat", "flat:name", "pnc"})
_WORD = re.compile(r"[^\W\d_]+")
_CAPITALIZED_WORD = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+")
_LETTER_LABEL = re.compile(r"[A-HJ-Z](?:\.|\d*)")


class ConceptAssigner:
    """The node keys of one text.

    Parameters
    ----------
    paragraphs : sequence of str
        The whole text. A capitalised word that it also has in lower case is not a name at the
        start of a sentence or in a heading, where taggers often take it for one.
    language : str
        The language code.
    phrases : iterable of str
        Expressions that count as one word in any inflection.
    """

    def __init__(self, paragraphs: Sequence[str], language: str, phrases: Iterable[str]) -> None:
        self._language = language
        self._lower_case_words = {
            word for paragraph in paragraphs for word in _WORD.findall(paragraph) if word.islower()
        }
        self._capitalized_words = {w for p in paragraphs for w in _CAPITALIZED_WORD.findall(p)}
        self._phrases = {
            tuple(lemmatize_word(part, language) for part in parts): " ".join(phrase.split())
            for phrase in phrases
            if (parts := [p for w in split_words(phrase, language) for p in w.form.split("-")])
        }
        self._phrase_lengths = sorted(set(map(len, self._phrases)), reverse=True)
        self._keys: dict[tuple[str | bool, ...], str | None] = {}
        self._full_names: dict[str, str] = {}

    def assign_concepts(self, sentence: Sentence) -> None:
        """Set `concept`, `span`, `is_name` and `is_merged` on the tokens of `sentence`."""
        tokens = sentence.tokens
        words = [token for token in tokens if token.form[0].isalpha()]
        is_title = not any(t.form.islower() and t.pos in _CONTENT_POS for t in words) and (
            sentence.text.isupper() or not sentence.text.endswith((".", "!", "?", '"', "”"))
        )
        for token in tokens:
            if token.pos == "PROPN" and not token.form.islower():
                is_ambiguous = is_title or (bool(words) and token is words[0])
                token.is_name = not (is_ambiguous and self._is_common_word(token))
            word_type = (token.form, token.lemma, token.tag, token.pos, token.is_name)
            if word_type not in self._keys or token.lower == "lay":
                self._keys[word_type] = self._get_key(token)
            token.concept = self._keys[word_type]
        if self._phrases:
            self._merge_phrases(tokens)
        self._merge_hyphenated_words(sentence)
        self._merge_names(sentence)

    def _is_common_word(self, token: Token) -> bool:
        """Return whether a word that has its capital by position is not a name."""
        forms = (token.lower, f"{token.lower}s", lemmatize_word(token.form, self._language))
        if not self._lower_case_words.isdisjoint(forms):
            return True
        is_plural = token.tag == "NNPS" and token.dep not in _NAME_LABELS
        return is_plural and token.form not in self._capitalized_words

    def _get_key(self, token: Token) -> str | None:
        """Return the node key of a content word, or None for any other token."""
        language, form = self._language, token.form.replace("\u00ad", "")
        if token.is_name and (token.lower in english.ALSO_NAMES or form in english.ALSO_ACRONYMS):
            return form
        if token.pos in _FUNCTION_POS or not form or is_stop_word(form, language):
            is_homograph = (
                language == "en"
                and token.pos == "NOUN"
                and token.lemma in ("can", "will", "mine", "well")
            )
            return token.lemma if is_homograph else None
        if token.is_name or (form.isupper() and token.tag == "NN" and len(form) <= 4):
            return token.lemma if language == "de" and token.lemma else form
        lemma = token.lemma.replace("\u00ad", "")
        if token.lower == "lay" and token.has_child("dobj"):  # and not the past tense of "lie"
            return "lay"
        if language == "en" and token.pos == "NOUN" and token.lower in english.ALSO_NOUNS:
            return english.ALSO_NOUNS[token.lower]
        is_unreduced_plural = token.tag in ("NNS", "NNPS") and lemma.lower() == token.lower
        if is_unreduced_plural or token.pos == "PROPN" or not any(map(str.isalpha, lemma)):
            lemma = lemmatize_word(form, language)
        if language == "de" and token.pos == "NOUN":
            return lemma
        return token.lower if is_stop_word(lemma, language) else lemma.lower()

    def _merge_phrases(self, tokens: Sequence[Token]) -> None:
        words = [token for token in tokens if token.form != "-"]
        lemmas = [lemmatize_word(token.form, self._language) for token in words]
        for i, word in enumerate(words):
            for length in self._phrase_lengths if not word.is_merged else ():
                phrase = self._phrases.get(tuple(lemmas[i : i + length]))
                last = words[i : i + length][-1]
                if phrase and _merge_tokens(tokens[word.index : last.index + 1], phrase):
                    break

    def _merge_hyphenated_words(self, sentence: Sentence) -> None:
        tokens, first = sentence.tokens, 0
        while "-" in sentence.text and first < len(tokens):
            last = first
            while (
                last + 2 < len(tokens)
                and tokens[last + 1].form == "-"
                and tokens[last].end + 1 == tokens[last + 2].start
                and tokens[last].form.isalnum()
                and tokens[last + 2].form.isalnum()
            ):
                last += 2
            if last > first and any(token.form.isalpha() for token in tokens[first : last + 1]):
                final = tokens[last]
                prefix = sentence.text[tokens[first].start : final.start]
                suffix = final.concept if final.pos == "NOUN" and final.concept else final.form
                is_name = tokens[first].is_name or final.is_name
                key = prefix + suffix if is_name else (prefix + suffix).lower()
                _merge_tokens(tokens[first : last + 1], key)
            first = last + 1

    def _merge_names(self, sentence: Sentence) -> None:
        """Join multi-word names, and map a later first name or surname to the full name."""
        tokens = sentence.tokens
        for token in reversed(tokens):
            if token.form.islower() or token.is_merged or token.span != (token.start, token.end):
                continue
            if token.index and _is_letter_label(previous := tokens[token.index - 1], token):
                noun = previous.lower if previous.index == 0 else previous.concept
                _merge_tokens([previous, token], f"{noun} {token.form.rstrip('.')}")
                continue
            if not token.is_name or not token.concept:
                continue
            first = token.index
            while first and _continues_name(tokens[first - 1], tokens[first : token.index + 1]):
                first -= 1
            parts = [
                t
                for t in tokens[first : token.index + 1]
                if t.lower.rstrip(".") not in english.TITLES
            ]
            if len(parts) > 1:
                name = " ".join(part.form for part in parts)
                _merge_tokens(parts, name)
                has_article = any(child.lower == "the" for child in token.children)
                if not has_article and lexicon.GEOGRAPHIC_WORDS.isdisjoint(t.lower for t in parts):
                    self._full_names |= {parts[0].form: name, parts[-1].form: name}
            elif first == token.index:
                token.concept = self._full_names.get(token.concept, token.concept)


def _is_letter_label(noun: Token, token: Token) -> bool:
    """Return whether `token` is a letter that labels `noun`, as in "vitamin C", and no initial."""
    if not _LETTER_LABEL.fullmatch(token.form) or token.pos == "DET":
        return False
    is_initial = token.head is not None and token.head.is_name and token.head.index > token.index
    return noun.pos in ("NOUN", "PROPN") and noun.concept is not None and not is_initial


def _continues_name(token: Token, following: Sequence[Token]) -> bool:
    """Return whether `token` belongs to the name that consists of the tokens `following`."""
    is_attached = (token.dep in _NAME_LABELS and token.head in following) or (
        following[0].dep in _NAME_LABELS and following[0].head is token
    )
    return (
        is_attached
        and token.is_name
        and token.span == (token.start, token.end)
        and not token.is_merged
    )


def _merge_tokens(tokens: Sequence[Token], concept: str) -> bool:
    """Make `tokens` one expression unless one is already in another; return whether they are."""
    if any(token.is_merged or token.span != (token.start, token.end) for token in tokens):
        return False
    head = next(token for token in reversed(tokens) if token.head not in tokens)
    for token in tokens:
        token.concept, token.is_merged = None, token is not head
    head.concept, head.span = concept, (tokens[0].start, tokens[-1].end)
    return True
