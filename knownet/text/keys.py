"""Node keys: the one normalisation through which words of different sources match."""

import re
import unicodedata
from collections.abc import Hashable, Iterable
from functools import cached_property, lru_cache

from knownet.text import english
from knownet.text.words import lemmatize_word
from knownet.utils.names import normalize_name

_WORD = re.compile(r"[^\W\d_]{3,}")


@lru_cache(maxsize=200_000)
def normalize_key(label: str, language: str = "en") -> str:
    """Return `label` regardless of case, spacing, Unicode form and inflection.

    Degrees of comparison stay distinct, since *higher* and *highest* are different concepts.

    Examples
    --------
    >>> normalize_key("Green  Leaves"), normalize_key("bacteria"), normalize_key("hunde", "de")
    ('green leaf', 'bacterium', 'hund')
    """

    def normalize_inflection(match: re.Match[str]) -> str:
        word = match[0].lower()
        if language != "en":
            return lemmatize_word(word, language)
        if word.endswith(("er", "est")) or match[0] in english.INFLECTION_LIKE_NAMES:
            return word
        lemma = english.ALSO_NOUNS.get(word) or lemmatize_word(word)
        return lemma if lemma[0] == word[0] else word

    return normalize_name(_WORD.sub(normalize_inflection, unicodedata.normalize("NFKC", label)))


class KeyIndex:
    """A lookup of nodes by label: exact, else regardless of case, else by `normalize_key`.

    Of several nodes that match equally well, the first is returned.

    Examples
    --------
    >>> index = KeyIndex(["bacterium", "Mars"])
    >>> index.find_node("Bacteria"), index.find_node("mars"), index.find_node("virus")
    ('bacterium', 'Mars', None)
    """

    def __init__(self, nodes: Iterable[str], language: str = "en") -> None:
        self._language = language
        self._nodes: dict[Hashable, str] = {node: node for node in nodes}
        self._by_name = {normalize_name(node): node for node in reversed(self._nodes.values())}

    @cached_property
    def _by_key(self) -> dict[str, str]:
        nodes = reversed(self._nodes.values())
        return {normalize_key(node, self._language): node for node in nodes}

    def find_node(self, label: Hashable) -> str | None:
        """Return the node that `label` denotes, or None."""
        name = normalize_name(label)
        if (node := self._nodes.get(label) or self._by_name.get(name)) or not name:
            return node
        if node := self._by_key.get(normalize_key(str(label), self._language)):
            return node
        if label in english.INFLECTION_LIKE_NAMES or " " in name:
            return None
        # A text's units also merge what the key keeps apart, such as "higher" with "high".
        return self._by_name.get(normalize_name(lemmatize_word(name, self._language)))
