"""The record of an extracted proposition, before it gets an id and a row in a table."""

from typing import NamedTuple

from knownet.text.notation import FALLBACK_PREDICATE

#: The argument index of a qualifier that restricts the predicate and not an argument.
PREDICATE_INDEX = -1


class Wording(NamedTuple):
    """The parts of a clause from which the label of an inference is assembled."""

    subject: str
    is_plural: bool
    verb: str
    complement: str


class Statement(NamedTuple):
    """A proposition as the parser extracts it.

    Attributes
    ----------
    predicate
        The upper-case predicate, without the prefix for negation.
    arguments
        Concepts as strings, and embedded statements as indices into the text's statements.
    label
        The source words.
    offset
        The character offset of the predicate in its sentence.
    is_asserted
        Whether the text claims it. A question, condition, report or modifier is not claimed.
    is_generic
        Whether it is in the present tense and about a whole kind, as in "mammals breathe air".
    is_past
        Whether it is in a past tense.
    qualifiers
        The words that restrict it, each with the index of the argument that it modifies.
    wording
        The parts of an asserted clause.
    cycle
        The index of the cycle in which it is read.
    unit
        For a table of units: the index of its unit.
    kind
        ``"T"`` from the text, ``"K"`` from a belief, or ``"INF"`` for an inference.
    """

    predicate: str
    arguments: tuple[str | int, ...]
    label: str = ""
    offset: int = 0
    is_negated: bool = False
    is_asserted: bool = False
    is_generic: bool = False
    is_past: bool = False
    qualifiers: frozenset[tuple[int, str]] = frozenset()
    wording: Wording | None = None
    cycle: int = 0
    unit: int | None = None
    kind: str = "T"

    @property
    def is_fallback(self) -> bool:
        """Whether it stands for text that yields no proposition."""
        return self.predicate == FALLBACK_PREDICATE and not self.is_asserted
