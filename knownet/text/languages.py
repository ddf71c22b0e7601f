"""The supported languages, and detection of text that is in a different language."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from knownet.errors import InputError, ParameterError
from knownet.text import english
from knownet.text.dictionaries import is_known_word


class Language(NamedTuple):
    """A language's English name, its Windows code page, and its Unicode script name."""

    name: str
    code_page: str = "cp1252"
    script: str = "LATIN"


#: The languages that have both a dictionary of lemmas and a list of stop words.
LANGUAGES = {
    "en": Language("English"),
    "de": Language("German"),
    "fr": Language("French"),
    "es": Language("Spanish"),
    "it": Language("Italian"),
    "nl": Language("Dutch"),
    "pt": Language("Portuguese"),
    "bg": Language("Bulgarian", "cp1251", "CYRILLIC"),
    "ca": Language("Catalan"),
    "cs": Language("Czech", "cp1250"),
    "da": Language("Danish"),
    "el": Language("Greek", "cp1253", "GREEK"),
    "fi": Language("Finnish"),
    "he": Language("Hebrew", "cp1255", "HEBREW"),
    "hu": Language("Hungarian", "cp1250"),
    "id": Language("Indonesian"),
    "nb": Language("Norwegian"),
    "pl": Language("Polish", "cp1250"),
    "ro": Language("Romanian", "cp1250"),
    "ru": Language("Russian", "cp1251", "CYRILLIC"),
    "sk": Language("Slovak", "cp1250"),
    "sv": Language("Swedish"),
    "tr": Language("Turkish", "cp1254"),
    "uk": Language("Ukrainian", "cp1251", "CYRILLIC"),
}
UNKNOWN_LANGUAGE = "?"

_WORD = re.compile(r"\b[^\W\d_]{2,}\b")
# As in Leonardo da Vinci and van den Broek: part of a name, and no sign of the text's language.
_PARTICLES = re.compile(
    r"\b(?:(?i:v[ao]n de[nr]|v[ao]n|d[aeiou]s?|del|della|l[aeo]s?|[ae]l) ){1,2}(?=[A-ZÀ-Þ][^\WA-Z])"
)
_MAX_SHORT_TEXT_WORDS = 8  # such a text is foreign only if another dictionary has every word
_SAMPLE_COUNT = 60  # excerpts of 200 characters
_FALLBACK_LANGUAGES = ("de", "fr", "es")  # tried on word lists; each is slow to load


def resolve_language_code(language: str) -> str:
    """Return the two-letter code for a code, a locale or an English language name.

    Examples
    --------
    >>> resolve_language_code("German"), resolve_language_code("pt_BR")
    ('de', 'pt')
    """
    key = re.split(r"[-_]", str(language).strip().lower())[0]
    codes_by_name = {entry.name.lower(): code for code, entry in LANGUAGES.items()} | {"no": "nb"}
    if (code := codes_by_name.get(key, key)) not in LANGUAGES:
        valid_codes = ", ".join(sorted(LANGUAGES))
        raise ParameterError(f"language must be one of {valid_codes}, not {language}")
    return code


@cache
def load_stop_words(language: str) -> frozenset[str]:
    """Return the function words of `language`, in lower case."""
    if language == "en":
        return english.STOP_WORDS
    from stop_words import get_stop_words

    return frozenset(word.lower() for word in get_stop_words(language))


def detect_other_language(texts: Sequence[str], language: str) -> str | None:
    """Return the language of `texts` if it is clearly not `language`, and None otherwise.

    Unknown words alone are not evidence, because names, jargon and codes are unknown too.
    Evidence is another script, another language's words, or sentences without English function
    words. The result is `UNKNOWN_LANGUAGE` if the language cannot be identified.

    Examples
    --------
    >>> detect_other_language(["Der Hund lief durch den Wald und fand einen Knochen."], "en")
    'de'
    """
    forms = _sample_words(" ".join(texts), language)
    words = [word.lower() for word in forms]
    function_words = load_stop_words(language)
    function_word_count = sum(word in function_words for word in words)
    unknown_words = [w for w in words if w not in function_words and not is_known_word(w, language)]
    has_many_unknown = len(unknown_words) > 0.25 * len(words)
    if not has_many_unknown and (not unknown_words or function_word_count >= 0.3 * len(words)):
        return None
    stop_words_by_code = {
        code: [w for w in words if w in load_stop_words(code)] for code in LANGUAGES
    }
    ranked_codes = sorted(
        filter(stop_words_by_code.get, stop_words_by_code),
        key=lambda code: -len(stop_words_by_code[code]),
    )
    best_code = ranked_codes[0] if ranked_codes else language
    is_decisive = len(stop_words_by_code[best_code]) >= max(
        0.2 * len(words), 1.3 * function_word_count
    )
    is_prose = sum(text.count(" ") for text in texts) >= len(texts)
    # Upper-case codes resemble short function words, so they need more evidence.
    is_upper_case = sum(map(str.isupper, forms)) > len(forms) / 2
    is_decisive = (
        is_decisive
        and is_prose
        and len(set(stop_words_by_code[best_code]) - function_words) >= 2 + is_upper_case
    )
    if is_decisive and (has_many_unknown or all(is_known_word(word, best_code) for word in words)):
        return best_code
    script = LANGUAGES[language].script
    other_script_words = [
        word for word in words if not unicodedata.name(word[0], "").startswith(script)
    ]
    if sum(map(len, other_script_words)) > 0.6 * sum(map(len, words)):
        return UNKNOWN_LANGUAGE
    lower_case_forms = {word for word in forms if word.islower()}
    # Capitalised unknown words may be names.
    unknown_lower_case = [word for word in unknown_words if word in lower_case_forms]
    candidates = [*(ranked_codes[:4] if unknown_lower_case else ()), *_FALLBACK_LANGUAGES]
    if len(unknown_words) < 0.6 * len(words) or len(set(unknown_words)) < 3:
        is_short = (
            is_prose
            and unknown_lower_case
            and not function_word_count
            and 1 < len(words) <= _MAX_SHORT_TEXT_WORDS
        )
        return _find_covering_language(words, candidates, 1) if is_short else None
    if not unknown_lower_case and (lower_case_forms or any(map(_PARTICLES.search, texts))):
        return None
    if detected := _find_covering_language(words, candidates, 0.8):
        return detected
    accented_count = sum(not word.isascii() for word in unknown_lower_case)
    lacks_function_words = is_prose and len(words) >= 15 and function_word_count < 0.08 * len(words)
    lacks_function_words = lacks_function_words and len(unknown_lower_case) >= 0.4 * len(words)
    is_foreign = lacks_function_words or accented_count >= max(3, 0.25 * len(words))
    return UNKNOWN_LANGUAGE if language == "en" and is_foreign else None


def _find_covering_language(words: list[str], codes: list[str], min_share: float) -> str | None:
    """Return the first of `codes` whose dictionary contains `min_share` of `words`, or None."""
    min_count = min_share * len(words)
    return next(
        (code for code in codes if sum(is_known_word(w, code) for w in words) >= min_count), None
    )


def check_language(texts: Sequence[str], language: str, title: str, remedy: str = "") -> None:
    """Raise `InputError` if `texts` are clearly not in `language`, with `remedy` appended."""
    detected = detect_other_language(texts, language)
    if detected is None:
        return
    name = LANGUAGES[language].name
    if detected == UNKNOWN_LANGUAGE:
        problem = f"is not in {name}; give its --language ({', '.join(sorted(LANGUAGES))})"
    else:
        problem = f"looks like {LANGUAGES[detected].name}, not {name}; give --language {detected}"
    raise InputError(f"{title} {problem}{remedy if detected != 'en' else ''}")


def may_be_other_language(text: str, language: str) -> bool:
    """Return whether `text` needs `detect_other_language`. This test loads no dictionary."""
    words = _WORD.findall(text.lower())
    function_word_count = sum(map(load_stop_words(language).__contains__, words))
    return function_word_count < 0.25 * len(words) and (
        not text.isascii() or len(_load_other_stop_words(language).intersection(words)) >= 2
    )


@cache
def _load_other_stop_words(language: str) -> frozenset[str]:
    return frozenset().union(*map(load_stop_words, LANGUAGES)) - load_stop_words(language)


def _sample_words(text: str, language: str) -> list[str]:
    """Return words from evenly spaced excerpts of `text`, in their original case."""

    def find_words(excerpt: str) -> list[str]:
        return _WORD.findall(_PARTICLES.sub("", excerpt) if language == "en" else excerpt)

    if len(text) <= 200 * _SAMPLE_COUNT:
        return find_words(text)
    starts = range(0, len(text), len(text) // _SAMPLE_COUNT)
    return [word for start in starts for word in find_words(text[start : start + 200])[1:-1]]
