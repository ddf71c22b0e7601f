"""Segmentation of prose and of table cells into cycles, with the statements of each."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from knownet.core.display import Mention
from knownet.io.documents.reader import Block
from knownet.io.files import PathLike
from knownet.text.parser.analysis import (
    StatementCollector,
    analyze_paragraphs,
    build_fallback,
    find_mentions,
)
from knownet.text.parser.clauses import find_clause_spans
from knownet.text.parser.statements import Statement


class Segment(NamedTuple):
    """The text of one cycle, with its content words and the offsets of its clauses."""

    paragraph: int
    text: str
    mentions: list[Mention]
    clause_spans: list[tuple[int, int]]


def segment_paragraphs(
    blocks: Sequence[Block], parser: PathLike, *, units: str, cycles: str, phrases: Iterable[str]
) -> tuple[list[Segment], list[Statement]]:
    """Return the segments of prose, and statements of which each segment has at least one."""
    segments: list[Segment] = []
    collector = StatementCollector()
    statements = collector.statements
    for sentence in analyze_paragraphs([block.text for block in blocks], parser, phrases):
        mentions = find_mentions(sentence, forms=units == "forms")
        whole_span = [(0, len(sentence.text))]
        clause_spans = find_clause_spans(sentence) if "clauses" in (units, cycles) else whole_span
        spans = clause_spans if cycles == "clauses" else whole_span
        starts, cycles_with_statements = [start for start, _ in spans], set()
        for i in collector.add_sentence(sentence, blocks[sentence.paragraph].heading):
            cycle = len(segments) + bisect_right(starts, statements[i].offset) - 1
            statements[i] = statements[i]._replace(cycle=cycle)
            cycles_with_statements.add(cycle)
        for start, end in spans:
            text = sentence.text[start:end]
            own_mentions = [
                Mention(m.start - start, min(m.end, end) - start, m.node)
                for m in mentions
                if start <= m.start < end
            ]
            if len(segments) not in cycles_with_statements:
                statements.append(build_fallback(text, own_mentions)._replace(cycle=len(segments)))
            own_spans = [(0, len(text))] if cycles == "clauses" else clause_spans
            segments.append(Segment(sentence.paragraph, text, own_mentions, own_spans))
    return segments, statements


def parse_units(cycles: Sequence[Sequence[str]], parser: PathLike) -> list[Statement]:
    """Return the statements of a table's units, of which each unit has at least one."""
    units = [(cycle, text) for cycle, texts in enumerate(cycles) for text in texts]
    collector = StatementCollector()
    statements = collector.statements
    groups = groupby(analyze_paragraphs([text for _, text in units], parser), lambda s: s.paragraph)
    next_unit, sentences = next(groups, (None, iter(())))
    for unit, (cycle, text) in enumerate(units):
        first_index = len(statements)
        if unit == next_unit:
            for sentence in sentences:
                collector.add_sentence(sentence)
            next_unit, sentences = next(groups, (None, iter(())))
        else:
            statements.append(build_fallback(text, []))
        statements[first_index:] = [
            statement._replace(cycle=cycle, unit=unit) for statement in statements[first_index:]
        ]
    return statements
