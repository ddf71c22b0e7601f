"""Pseudonyms for file names, and masking of the same names inside maps."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from hashlib import sha256
from itertools import pairwise
from pathlib import PurePosixPath

from knownet.io.graphs.map_sets import MapFile
from knownet.text.words import is_stop_word
from knownet.utils.names import normalize_name

MASK = "[name]"

_WORD = re.compile(r"[^\W\d_]+|\d{5,}")  # a long number may be a student id
_INNER_CAPITAL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
_QUOTED = re.compile(r"""(?<!\w)(?:'[^']*'|"[^"]*")""")
_XML_DETAIL = re.compile(r"(?<=well-formed XML): .*(?=; export)")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_MIN_PART_LENGTH = 3  # of a name that is concatenated with another
_GENERIC_WORDS = """
    assignment assignsubmission class cmap concept copy draft expert file final group homework
    late map maps reference sheet student submission test version
"""


def assign_pseudonyms(files: Sequence[MapFile], role: str) -> list[tuple[str, MapFile]]:
    """Return each real name and its renamed file, numbered in the order of a content hash."""

    def get_sort_key(file: MapFile) -> bytes:
        content = file.sha256 or (file.graph is not None and list(file.graph.edges()))
        return sha256(f"{content} {file.name}".encode(errors="replace")).digest()

    digit_count = len(str(len(files)))
    return [
        (file.name, replace(file, name=f"{role} {number:0{digit_count}}"))
        for number, file in enumerate(sorted(files, key=get_sort_key), 1)
    ]


class NameMask:
    """Masks e-mail addresses, and the words that distinguish one file name from the others.

    Parameters
    ----------
    names : sequence of str
        The real names of the maps.
    subject_texts : iterable of str
        Texts whose words belong to the subject matter, and are never masked.
    """

    def __init__(self, names: Sequence[str], subject_texts: Iterable[str]) -> None:
        counts = Counter(word for name in names for word in _extract_name_words(name))
        subject_words = {
            _strip_accents(word)
            for text in [*subject_texts, _GENERIC_WORDS]
            for word in _WORD.findall(text)
        }
        self.words = {
            word
            for word, count in counts.items()
            if count <= max(len(names) / 2, 3) and word not in subject_words and len(word) > 1
        }
        # Course platforms concatenate the family name and the given name.
        self.parts = {
            part
            for word in filter(str.isalpha, self.words)
            for split_index in range(_MIN_PART_LENGTH, len(word) - _MIN_PART_LENGTH + 1)
            for part in (word[:split_index], word[split_index:])
        } - subject_words
        # Chinese, Japanese and Korean put no space after a name.
        self.unspaced_names = sorted(
            (word for word in self.words if unicodedata.east_asian_width(word[0]) == "W"),
            key=lambda word: (-len(word), word),
        )

    def __call__(self, text: str) -> str:
        """Return `text` with each name replaced by `MASK`.

        Examples
        --------
        >>> mask = NameMask(["leeanna_4711", "Will Ode"], ["rain"])
        >>> mask("Rain will fall, by Anna Lee and Will")
        'Rain will fall, by [name] [name] and [name]'
        """
        if "@" in text:
            text = _EMAIL.sub(MASK, text)
        for name in () if text.isascii() else self.unspaced_names:
            text = text.replace(name, MASK)
        words = list(map(_strip_accents, _WORD.findall(text)))
        pairs = pairwise(words)
        concatenated_parts = {w for a, b in pairs if {a + b, b + a} & self.words for w in (a, b)}

        def mask_word(match: re.Match[str]) -> str:
            word, is_lowercase = _strip_accents(match[0]), match[0].islower()
            is_name = word in self.words and not (is_lowercase and is_stop_word(word))
            is_part = word in self.parts and not is_lowercase and not is_stop_word(word)
            return MASK if is_name or is_part or word in concatenated_parts else match[0]

        return _WORD.sub(mask_word, text)

    def mask_message(self, text: str, file: MapFile, real_name: str) -> str:
        """Return a reader's message without the file name or any text quoted from the file."""
        text = _QUOTED.sub("…", text.replace(PurePosixPath(file.file).name or MASK, "the file"))
        text = _XML_DETAIL.sub("", text)
        return self(re.sub(rf"^{re.escape(real_name)}(?= has )", "the map", text))


def _extract_name_words(name: str) -> set[str]:
    """Return the words of `name`, and their forms without accents, apostrophes or hyphens."""
    forms = [name, _INNER_CAPITAL.sub(" ", name), re.sub(r"['’-]", "", name)]
    forms.append(normalize_name(name).translate(_UMLAUTS))
    return set(map(_strip_accents, _WORD.findall(" ".join(forms))))


def _strip_accents(word: str) -> str:
    letters = unicodedata.normalize("NFD", normalize_name(word))
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", letters))
