"""Parsing and formatting of proposition notation, such as ``IS-A(heat, T2)``."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from knownet.errors import InputError

NEGATION_PREFIX = "NEG-"
#: The predicate of a row for a heading, formula or other text that yields no proposition.
FALLBACK_PREDICATE = "FRAGMENT"
#: An argument that the text leaves out, such as the agent of a passive. It is not a concept.
UNSPECIFIED_ARGUMENT = "_"

_MAX_FALLBACK_LENGTH = 60  # characters
_CLOSING_BRACKETS = {"(": ")", "[": "]"}
_TOKEN = re.compile(r"""\s*(?:(['"])([^,;]+?)\1(?=\s*(?:[,;)\]]|$))|([^()\[\],;]+)|(.))""", re.S)
# The most frequent form, which needs no tokenisation: one-word arguments and no nesting.
_PLAIN_NOTATION = re.compile(r"[\w-]+\(([^\W_][\w-]*(?:, [^\W_][\w-]*)*)\)")
_FORMAT_HINT = "write it like IS-A(heat, energy)"


class Argument(NamedTuple):
    """A concept or an id. A quoted argument is `literal`: always a concept, never an id."""

    name: str
    literal: bool = False


def parse_arguments(notation: str) -> list[Argument]:
    """Return the arguments of a proposition, including those of nested propositions.

    Brackets may be round or square, and the predicate may precede or follow the opening one.

    Examples
    --------
    >>> [a.name for a in parse_arguments("BECAUSE(IS-A[heat, kinetic energy], T4)")]
    ['heat', 'kinetic energy', 'T4']
    >>> [a.name for a in parse_arguments("(IS-A heat T2)")]
    ['heat', 'T2']
    """
    if plain := _PLAIN_NOTATION.fullmatch(notation):
        return list(map(Argument, plain[1].split(", ")))
    notation = notation.strip().rstrip(" .;,")
    _check_brackets(notation)
    if notation[0] in _CLOSING_BRACKETS and not re.search("[,;]", notation):
        notation = re.sub(r"(?<=[^\s(\[])\s+(?=[^\s)\]])", ",", notation)
    arguments: list[Argument] = []
    follows_name = False  # a bracket after a name makes that name a predicate
    expects_predicate = False  # as after the bracket in (IS-A, heat, T2)
    for _, quoted, unquoted, delimiter in _TOKEN.findall(notation):
        if name := " ".join((quoted or unquoted).split()):
            if not expects_predicate:
                arguments.append(Argument(name, bool(quoted)))
            follows_name, expects_predicate = not expects_predicate, False
            continue
        if delimiter in _CLOSING_BRACKETS:
            expects_predicate = not follows_name
            if follows_name:
                arguments.pop()
        follows_name = False
    arguments = [a for a in arguments if a != Argument(UNSPECIFIED_ARGUMENT)] or arguments
    if not arguments:
        raise InputError(f"{notation[:60]!r} has no arguments; {_FORMAT_HINT}")
    return arguments


@lru_cache(maxsize=50_000)
def format_concept(name: str) -> str:
    """Return `name` as an argument that `parse_arguments` reads as one concept, never as an id."""
    name = " ".join(re.sub(r"""[()\[\],;"]""", " ", name).split()).strip("' ") or "?"
    return f"'{name}'" if name.rstrip(".")[-1:].isdigit() else name


def format_fallback(wording: str, concepts: Sequence[str] = ()) -> str:
    """Return the fallback proposition of `wording`, whose content words are `concepts`.

    Examples
    --------
    >>> format_fallback("So it was."), format_fallback("Whale songs", ["whale", "song"])
    ('FRAGMENT(so it was)', 'FRAGMENT(whale, song)')
    """
    names = select_fallback_arguments(wording, concepts)
    return f"{FALLBACK_PREDICATE}({', '.join(map(format_concept, names))})"


def select_fallback_arguments(wording: str, concepts: Sequence[str]) -> tuple[str, ...]:
    """Return the distinct `concepts`, or the start of `wording` if there are none."""
    return tuple(dict.fromkeys(concepts)) or (
        wording[:_MAX_FALLBACK_LENGTH].lower().strip(" .!?:"),
    )


def count_open_brackets(text: str) -> int:
    """Return the number of opening brackets in `text` minus the number of closing ones."""
    return text.count("(") + text.count("[") - text.count(")") - text.count("]")


def _check_brackets(notation: str) -> None:
    """Raise `InputError` unless `notation` ends with its one balanced top-level bracket pair."""
    excerpt = repr(notation[:60])
    expected: list[str] = []
    ends = []
    for match in re.finditer(r"[()\[\]]", notation):
        if match[0] in _CLOSING_BRACKETS:
            expected.append(_CLOSING_BRACKETS[match[0]])
        elif not expected or expected.pop() != match[0]:
            raise InputError(f"unbalanced bracket in {excerpt}; open or remove its {match[0]!r}")
        elif not expected:
            ends.append(match.end())
    if expected:
        raise InputError(f"unbalanced bracket in {excerpt}; add the missing {expected[-1]!r}")
    if not ends:
        raise InputError(f"{excerpt} is not a proposition; {_FORMAT_HINT}")
    if notation[ends[0] :]:
        raise InputError(f"{excerpt} goes on after its last bracket; give each proposition a row")
