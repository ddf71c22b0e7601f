"""Approximate recognition of English verbs from a word's form and its neighbours."""

from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from knownet.text import english
from knownet.text.dictionaries import is_known_word
from knownet.text.words import is_stop_word, lemmatize_word, split_words

SUBJECT_PRONOUNS = frozenset({"i", "he", "she", "we", "they"})
_OBJECT_OPENERS = english.DETERMINERS - {"that"} | {"me", "him", "us", "them", "it", "some"}
_ARTICLES = english.DETERMINERS - {"that", "this"}  # these two may also be subjects
_NOUN_PREPOSITIONS = english.PREPOSITIONS - {"to"}
_PREDICATE_OPENERS = english.COORDINATORS | {"that", "this", ""}
_LINKING_ADVERBS = frozenset({"also", "not", "so", "still", "then", "therefore", "thus", "just"})
_DIRECTIONS = frozenset({"up", "down", "out", "into", "through", "away"})
_PLURALS = frozenset({"people", "children", "men", "women", "bacteria"})


class Tag(Enum):
    """The approximate class of a word."""

    AUXILIARY = auto()
    PRESENT = auto()
    PAST = auto()
    GERUND = auto()
    ADVERB = auto()
    FUNCTION_WORD = auto()
    NOMINAL = auto()  # any other content word


class Token(NamedTuple):
    """A word in lower case, with its offsets, the characters before it, and its `Tag`."""

    form: str
    start: int
    end: int
    separator: str
    tag: Tag

    @property
    def is_finite(self) -> bool:
        """Whether the word can be the main verb of a clause."""
        return self.tag in (Tag.AUXILIARY, Tag.PRESENT, Tag.PAST)

    @property
    def is_verb(self) -> bool:
        """Whether the word is any form of a verb."""
        return self.is_finite or self.tag is Tag.GERUND


_NO_TOKEN = Token("", 0, 0, "", Tag.FUNCTION_WORD)


def tag_words(sentence: str) -> list[Token]:
    """Return the words of `sentence` with their tags.

    Examples
    --------
    >>> [token.form for token in tag_words("The heart pumps blood.") if token.is_verb]
    ['pumps']
    """
    words, tokens, previous = split_words(sentence), [], _NO_TOKEN
    for i, word in enumerate(words):
        form, separator = word.form.lower(), sentence[previous.end : word.start]
        following = words[i + 1] if i + 1 < len(words) else None
        is_adjacent = following and sentence[word.end : following.start] == " "
        next_form = following.form.lower() if following and is_adjacent else ""
        if form in english.PRONOUNS and word.end - word.start > len(form):  # as in "she's"
            tag = Tag.AUXILIARY
        elif i and word.form.istitle() and not is_stop_word(form):
            tag = Tag.NOMINAL
        else:
            tag = _select_tag(form, previous if separator == " " else _NO_TOKEN, next_form)
        tokens.append(previous := Token(form, word.start, word.end, separator, tag))
    return tokens


@lru_cache(maxsize=100_000)
def is_base_verb(form: str) -> bool:
    """Return whether `form` is an infinitive, as the dictionary's -ing forms indicate."""
    if form in ("be", "have", "do"):
        return True
    if is_stop_word(form) or lemmatize_word(form) != form:
        return False
    stems = (form, form.removesuffix("e"), form + form[-1])
    return any(is_known_word(g := f"{stem}ing") and lemmatize_word(g) == form for stem in stems)


def opens_object(form: str) -> bool:
    """Return whether `form` is a determiner or pronoun, such as follows a transitive verb."""
    return form in _OBJECT_OPENERS


def _select_tag(form: str, previous: Token, next_form: str) -> Tag:
    """Return the tag of `form` between `previous` and `next_form`, which punctuation blanks."""
    if form in ("being", "having", "doing"):
        return Tag.GERUND
    if form in english.AUXILIARIES or form.endswith("n't"):
        return Tag.AUXILIARY
    if form in _LINKING_ADVERBS or (form.endswith("ly") and not is_base_verb(form)):
        return Tag.ADVERB
    if is_stop_word(form):
        return Tag.FUNCTION_WORD
    if previous.form in _ARTICLES or form in english.NOT_PARTICIPLES:
        return Tag.NOMINAL
    is_inflected = lemmatize_word(form) != form
    if is_inflected and form.endswith("ing"):
        is_noun = next_form == "of" or next_form in english.AUXILIARIES
        return Tag.NOMINAL if is_noun else Tag.GERUND
    if form in english.PLAIN_PASTS or (
        is_inflected and not form.endswith(("s", "er", "est", "men", "ren", "a", "i", "ae"))
    ):
        return Tag.NOMINAL if previous.form in _NOUN_PREPOSITIONS else Tag.PAST
    return Tag.PRESENT if _is_present_verb(form, previous, next_form) else Tag.NOMINAL


def _is_present_verb(form: str, previous: Token, next_form: str) -> bool:
    """Return whether `form` is a verb that agrees in number with the subject `previous`."""
    if previous.form in english.PRONOUNS and previous.tag is not Tag.AUXILIARY:
        return True
    if not is_base_verb(lemma := lemmatize_word(form)):
        return False
    if previous.form in ("who", "which") or (previous.tag is Tag.ADVERB and form != lemma):
        return True
    if previous.tag is not Tag.NOMINAL:
        follows_connective = previous.form in _PREDICATE_OPENERS
        return (follows_connective or previous.tag is Tag.ADVERB) and opens_object(next_form)
    is_plural = previous.form in _PLURALS or (
        previous.form.endswith("s") and lemmatize_word(previous.form) != previous.form
    )
    if form == lemma:
        return is_plural
    if is_plural or not form.endswith("s") or not next_form:
        return False
    # A plural noun is followed by its verb, and a verb by its object.
    is_next_nominal = not is_stop_word(next_form) and not next_form.endswith(("ed", "ing"))
    return opens_object(next_form) or is_next_nominal or next_form in _DIRECTIONS
