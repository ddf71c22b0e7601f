"""Number parsing with decimal points or commas, thousands separators and percent signs."""

import math
import re
from collections.abc import Iterable, Sequence

_PLAIN = r"(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?"
_GROUPED = (
    r"[1-9][0-9]{0,2}(?P<thousands>[.,'’ \xa0\u202f])[0-9]{3}(?:(?P=thousands)[0-9]{3})*"
    r"(?:(?!(?P=thousands))[.,][0-9]+)?"
)
_NUMBER = re.compile(rf"[-+−]?(?:{_PLAIN}|{_GROUPED})(?:\s?%)?")
_AMBIGUOUS = re.compile(r"[-+−]?[1-9][0-9]{0,2}([.,])[0-9]{3}")
_OTHER_MARK = {".": ",", ",": "."}


def is_number(cell: str) -> bool:
    """Return whether `cell` is a number in any supported notation."""
    return _NUMBER.fullmatch(cell) is not None


def get_ambiguous_mark(cell: str) -> str:
    """Return the mark in a number such as ``1,234``, which may be decimal or grouping; else ""."""
    return match[1] if (match := _AMBIGUOUS.fullmatch(cell)) else ""


def parse_plain_numbers(cells: Sequence[str], mark: str = ".") -> list[float] | None:
    """Parse `cells` in bulk, or return None unless all are finite and use only `mark`."""
    text = "".join(cells)
    if not text.isascii() or "_" in text or _OTHER_MARK[mark] in text:
        return None
    try:
        values = list(map(float, cells if mark == "." else (c.replace(",", ".") for c in cells)))
    except ValueError:
        return None
    return values if math.isfinite(sum(values)) else None


def find_decimal_marks(cells: Iterable[str]) -> set[str]:
    """Return the marks that `cells` prove to be decimal: the comma for ``0,5`` or ``1.234.567``."""
    marks = set()
    for cell in cells:
        if (match := _NUMBER.fullmatch(cell)) and not get_ambiguous_mark(cell):
            grouping = match["thousands"]
            marks |= (
                {_OTHER_MARK[grouping]}
                if grouping in _OTHER_MARK
                else _OTHER_MARK.keys() & set(cell)
            )
    return marks


def find_thousands_marks(cells: Iterable[str]) -> set[str]:
    """Return the thousands separators in `cells`: the point for ``1.234,5``."""
    return {match["thousands"] for match in map(_NUMBER.fullmatch, cells) if match} - {None}


def parse_number(cell: str) -> float:
    """Parse `cell`, treating a single point or comma as decimal; return NaN for non-numbers.

    Examples
    --------
    >>> [parse_number(cell) for cell in ("0,5", "1.234,5", "1 234", "25%", "1.2.3")]
    [0.5, 1234.5, 1234.0, 0.25, nan]
    """
    if not (match := _NUMBER.fullmatch(cell)):
        return math.nan
    digits = cell.removesuffix("%").replace(match["thousands"] or " ", "")
    value = float(digits.replace(",", ".").replace("−", "-"))
    return value / 100 if cell.endswith("%") else value
