"""Removal of citation numbers, which text copied from an article has attached to its words."""

import re

_NUMBERS = r"\d{1,3}(?:[,–-]\d{1,3})*"
_SUPERSCRIPTS = r"[⁰¹²³⁴-⁹]+(?:[,˒⁻–-][⁰¹²³⁴-⁹]+)*"
_CLOSER = r"[\"'”’»)\]]"
# The pattern starts at the punctuation, which is rare, and looks behind for the end of a word.
_AFTER_SENTENCE = re.compile(
    rf"([.!?](?:(?<=[^\W\d_]{{2}}.)|(?<={_CLOSER}.)){_CLOSER}?)"
    rf"(?:{_NUMBERS}|(?:\[{_NUMBERS}\])+)(?=\s+[\"'“‘«(]?([^\W\d_])|\s*$)"
)
_ABBREVIATION = re.compile(
    r"\b(?:figs?|tab|vol|nos?|nr|pp|ch|chap|sec|sect|art|eqs?|refs?|exp|ver|ca|approx|rs|abb|kap"
    r"|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)$",
    re.IGNORECASE,
)
# After a number, a variable, a unit or a function such as sin, a raised number is an exponent.
_AFTER_WORD = re.compile(
    rf"(?=[⁰¹²³⁴-⁹])(?:(?<=[^\W\d_⁰¹²³⁴-⁹]{{3}})(?<!\b(?:sin|cos|tan|log|chi|sec))|(?<=[.,;:!?”]))"
    rf"{_SUPERSCRIPTS}(?!\w)"
)


def remove_citation_numbers(text: str) -> str:
    """Return `text` without numbers attached to the end of a sentence, or raised after a word.

    Examples
    --------
    >>> remove_citation_numbers("Bees fly.3,4 Ants dig silt² in 2.5 m², as in Fig.2 Left.")
    'Bees fly. Ants dig silt in 2.5 m², as in Fig.2 Left.'
    """

    def remove_numbers(match: re.Match[str]) -> str:
        is_abbreviation = _ABBREVIATION.search(text, max(match.start() - 8, 0), match.start())
        return match[0] if is_abbreviation or (match[2] or "").islower() else match[1]

    return remove_raised_citations(_AFTER_SENTENCE.sub(remove_numbers, text))


def remove_raised_citations(text: str) -> str:
    """Return `text` without the superscript digits that follow a word or punctuation."""
    return text if text.isascii() else _AFTER_WORD.sub("", text)
