"""simplemma's lemma dictionaries, as tries that it keeps in the user's cache directory.

Decoding a bundled dictionary takes up to several seconds in every process, and its trie loads in
a millisecond.
"""

import logging
import unicodedata
from functools import cache
from typing import Any, NamedTuple


class _Lookups(NamedTuple):
    lemmatizer: Any
    dictionary: Any


def look_up_lemma(form: str, language: str) -> str:
    """Return simplemma's lemma of `form`."""
    return str(_build_lookups().lemmatizer.lemmatize(form, language))


def is_known_word(form: str, language: str = "en") -> bool:
    """Return whether the lemma dictionary of `language` contains `form`."""
    normalized = unicodedata.normalize("NFC", form)
    return _build_lookups().dictionary.get_lemma(normalized, language) is not None


@cache
def _build_lookups() -> _Lookups:
    from simplemma import Lemmatizer
    from simplemma.strategies import DefaultStrategy, DictionaryLookupStrategy
    from simplemma.strategies.dictionaries import TrieDictionaryFactory

    # An unwritable cache only costs time, so its log message should not reach the console.
    logging.getLogger("simplemma").addHandler(logging.NullHandler())
    factory = TrieDictionaryFactory()
    strategy = DefaultStrategy(dictionary_factory=factory)
    return _Lookups(Lemmatizer(lemmatization_strategy=strategy), DictionaryLookupStrategy(factory))
