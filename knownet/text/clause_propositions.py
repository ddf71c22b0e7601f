"""Approximate propositions from prose: one per clause, with its content lemmas as arguments."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import Any

from knownet.core.display import Passage
from knownet.errors import InputError
from knownet.text.clauses import find_clause_spans
from knownet.text.languages import check_language
from knownet.text.negation import is_negated
from knownet.text.notation import NEGATION_PREFIX, format_concept, format_fallback
from knownet.text.units import Text
from knownet.text.words import Lemmatizer

APPROXIMATION_NOTE = (
    "The propositions are an approximation: each clause stands for one, and its content lemmas "
    "for the arguments. Correct propositions.csv, add prior knowledge, inferences and "
    "contradictions to it, and read that file."
)


def build_clause_rows(text: Text) -> tuple[list[dict[str, Any]], list[Passage]]:
    """Return the rows of a table of propositions, one per clause or unit, and their passages."""
    rows: list[dict[str, Any]] = []
    passages: list[Passage] = []
    has_lemmas = False
    for passage, cycle_clauses in zip(text.passages, _iter_clause_lemmas(text), strict=True):
        has_lemmas = has_lemmas or any(lemmas for _, lemmas in cycle_clauses)
        passages += [passage] if cycle_clauses else []
        rows += [
            {
                "id": f"T{number}",
                "cycle": len(passages),
                "proposition": _format_proposition(clause, lemmas, text.language),
                "label": clause,
                "sentence": passage.text if number == len(rows) + 1 else "",
            }
            for number, (clause, lemmas) in enumerate(cycle_clauses, len(rows) + 1)
        ]
    if not has_lemmas:
        raise InputError(f"{text.title} has no content words to serve as arguments")
    return rows, passages


def _iter_clause_lemmas(text: Text) -> Iterator[list[tuple[str, list[str]]]]:
    """Yield each cycle's clauses, each with its content lemmas."""
    if text.has_word_units:
        for passage in text.passages:
            starts, nodes = (
                [mention.start for mention in passage.mentions],
                [str(mention.node) for mention in passage.mentions],
            )
            yield [
                (
                    passage.text[start:end],
                    nodes[bisect_left(starts, start) : bisect_left(starts, end)],
                )
                for start, end in find_clause_spans(passage.text, text.language)
            ]
        return
    check_language(text.wording, text.language, text.title)
    lemmatizer = Lemmatizer((passage.text for passage in text.passages), language=text.language)
    for passage in text.passages:
        units = [passage.text[mention.start : mention.end] for mention in passage.mentions]
        yield [
            (unit, [str(mention.node) for mention in lemmatizer.find_mentions(unit)])
            for unit in units
        ]


def _format_proposition(clause: str, lemmas: list[str], language: str) -> str:
    """Return ``CLAUSE(lemmas)`` with the polarity of `clause`, or a fallback without `lemmas`."""
    if not lemmas:
        return format_fallback(clause)
    prefix = NEGATION_PREFIX if is_negated(clause, language) else ""
    return f"{prefix}CLAUSE({', '.join(map(format_concept, lemmas))})"
