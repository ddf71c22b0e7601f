"""Automatically marked questions, and the parsing of typed answers."""

import re
from dataclasses import dataclass

from knownet.utils.names import normalize_name

_NUMBER = r"[-+]?(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)(?:e[-+]?[0-9]+)?"
# Matches "0,25", "about 12 links", "2/6", "6 out of 22" and "45 %", but not "3 or 4".
_QUANTITY = re.compile(
    rf"(?:[^\W\d]|[ ~:(])*(?P<numerator>{_NUMBER})"
    rf"(?:(?: ?/ ?|(?P<out_of>(?: [^\W\d]+)? (?:out of|of|in)(?: the)? ))"
    rf"(?P<denominator>{_NUMBER}))?"
    r" ?(?P<percent>%|per ?cent)?(?:[^\W\d]|[ .,?!)])*"
)
# A standard deviation after a mean, a parenthetical remark, and quotation marks.
_IGNORED_TEXT = re.compile(r"±.*|\+/?-.*|(?<=.)\([^()]*\)|[\"'‘’“”„]")
_MONTH = r"(?:janv?|feb|févr|m[aä]r|mrz|a[bpv]r|ma[iy]|ju[nl]|aug|sept?|o[ck]t|nov|d[eéi][cz])\.?"
# The whole cell, in a format to which spreadsheets convert an entry such as 4.5 or 6/22.
_DATE = re.compile(
    rf"\d\d?[-./ ]{{1,2}}{_MONTH}(?:[-/ ]\d{{2,4}})?|{_MONTH}[-/ ]\d{{1,4}}(?:,? \d{{4}})?"
    r"|\d{4}-\d\d-\d\d.*|\d\d?([./])\d\d?\1\d\d(?:\d\d)?"
)
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve"
_DIGITS_BY_WORD = {word: str(n) for n, word in enumerate(_NUMBER_WORDS.split())} | {"none": "0"}


@dataclass(frozen=True)
class Question:
    """One row of the answer sheet, with either a `value` or `words`.

    The field names are those of ``key.json``.

    Attributes
    ----------
    id : str
        The label on the worksheet, such as ``"Q1"``.
    topic : str
        A short description for the answer sheet.
    hint : str
        Advice after a wrong answer. It never contains the correct one.
    value : float or None
        The correct number.
    decimals : int
        The number of decimals that the worksheet asks for.
    tolerance : float
        An answer is correct if it differs from `value` by less than this.
    percent : bool
        Whether `value` is a percentage.
    words : tuple of str
        The correct words; more than one if they tie.
    """

    id: str
    topic: str
    hint: str
    value: float | None = None
    decimals: int = 0
    tolerance: float = 0.0
    percent: bool = False
    words: tuple[str, ...] = ()

    @property
    def answer(self) -> str:
        """The correct answer, formatted for the key."""
        return " or ".join(self.words) if self.value is None else f"{self.value:.{self.decimals}f}"

    def check_answer(self, response: str) -> str | None:
        """Return None if `response` is correct, and otherwise a hint.

        Examples
        --------
        >>> question = Question("Q1", "Clustering", "Count again.", 1 / 3, 2, 0.01)
        >>> [question.check_answer(text) for text in ("0,33", "2 out of 6", "0.5")]
        [None, None, 'Count again.']
        """
        text = normalize_name(response).replace("−", "-").replace("–", "-")
        if self.value is None:
            return None if _normalize_word(text) in map(_normalize_word, self.words) else self.hint
        text = re.split("[=≈]", _IGNORED_TEXT.sub("", text))[-1].strip()  # skip any calculation
        if _DATE.fullmatch(text):
            return "Your spreadsheet made a date of this. Format the cell as text, and retype it."
        if not (match := _QUANTITY.fullmatch(_DIGITS_BY_WORD.get(text.rstrip("."), text))):
            return f"Give one number. {self.hint}"
        numerator = float(match["numerator"].replace(",", "."))
        denominator = float((match["denominator"] or "1").replace(",", "."))
        if match["out_of"] and not (self.decimals or self.percent):
            denominator = 1  # in answer to "how many", "6 out of 22" is 6
        if not denominator:
            return self.hint
        number = numerator / denominator / (100 if match["percent"] and not self.percent else 1)
        # A workbook stores 45% as 0.45.
        is_proportion = self.percent and not match["percent"] and abs(number) <= 1
        if self._is_close(number) or (is_proportion and self._is_close(100 * number)):
            return None
        if self._is_close(-number):
            return f"Check the sign. {self.hint}"
        if self.decimals > 1 and self.value > self.tolerance and self._is_close(number / 100):
            return f"If that is a percentage, write it with %, or as a decimal. {self.hint}"
        return self.hint

    def _is_close(self, number: float) -> bool:
        return abs(number - (self.value or 0)) < max(self.tolerance - 1e-9, 1e-9)


def _normalize_word(text: str) -> str:
    """Return the main word of an answer such as "the Shepherd", "milk 9.12" or "table errors"."""
    return re.sub(r"^\W*(an?|the) |(?<=.)errors?\W*$|[\W\d_]+", "", normalize_name(text))
