"""`parse_propositions`: the propositions of prose, with a reader's beliefs and inferences."""

import os
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby

from knownet.errors import InputError, KnownetWarning
from knownet.io.documents.reader import Block
from knownet.io.files import PathLike
from knownet.text.beliefs import Belief, BeliefInput, read_beliefs
from knownet.text.languages import LANGUAGES, detect_other_language
from knownet.text.notation import UNSPECIFIED_ARGUMENT
from knownet.text.parser.analysis import (
    FULL_PROPOSITION_LANGUAGES,
    StatementCollector,
    analyze_paragraphs,
)
from knownet.text.parser.disambiguation import CUE_ADVERB, insert_verb_cues
from knownet.text.parser.pipeline import get_default_pipeline, resolve_pipeline_language
from knownet.text.parser.statements import Statement
from knownet.text.propositions import Propositions, build_parsed_propositions
from knownet.text.reading import load_text
from knownet.text.units import Text
from knownet.text.words import lemmatize_word
from knownet.utils.formatting import format_count, format_names


def parse_propositions(
    text: Text | PathLike,
    *,
    parser: PathLike | None = None,
    knowledge: BeliefInput | None = None,
    encoding: str | None = None,
) -> Propositions:
    """Parse a text into propositions, and add a reader's beliefs and inferences.

    Parameters
    ----------
    text : Text or path
        Prose, or a table of units.
    parser : str or path, optional
        An installed spaCy pipeline, or its directory. By default, the one that `text` was read
        with, or else the small pipeline of its language, such as ``"en_core_web_sm"``.
    knowledge : Text, path or iterable of str, optional
        Beliefs in plain words: one per line or list item, or a table's column ``belief`` with an
        optional ``prior``. Each enters in the first cycle that mentions one of its concepts.
    encoding : str, optional
        The encoding of files that are neither Unicode nor in the language's Windows code page.

    Returns
    -------
    Propositions
        The T, K and INF propositions and their contradictions, for CI or CECI. Its ``table()``
        has each row's source words in the column ``label``.

    Warns
    -----
    KnownetWarning
        If a belief does not parse, or shares no concept with the text or another belief.
    """
    if parser is None and isinstance(text, Text):
        parser = text.settings.get("parser") or get_default_pipeline(text.language)
    parser = parser or get_default_pipeline("en")
    language = resolve_pipeline_language(parser, text.language if isinstance(text, Text) else None)
    beliefs, sources = (
        ([], ()) if knowledge is None else read_beliefs(knowledge, language, encoding)
    )
    if other_language := beliefs and detect_other_language([b.text for b in beliefs], language):
        name = LANGUAGES[other_language].name if other_language in LANGUAGES else "another language"
        raise InputError(
            f"the beliefs are in {name}, but the parser is for {LANGUAGES[language].name}"
        )
    parsed = _load_parsed_text(text, parser, encoding)
    statements, priors = list(parsed.statements), {}
    notes = []
    if beliefs:
        groups = _parse_beliefs(beliefs, parser, parsed)
        cycles = _find_belief_cycles(parsed.statements, [group for _, group in groups])
        for (belief, group), cycle in zip(groups, cycles, strict=True):
            for statement in group:
                priors[len(statements)] = belief.prior
                last_cycle = len(parsed.passages) - 1
                statements.append(statement._replace(cycle=last_cycle if cycle is None else cycle))
        unparsed = [g[0].label for _, g in groups if any(s.is_fallback for s in g)]
        unrelated = [
            g[0].label for (_, g), cycle in zip(groups, cycles, strict=True) if cycle is None
        ]
        notes += _warn_about_beliefs(unparsed, "did not parse, and got a FRAGMENT row")
        notes += _warn_about_beliefs(
            unrelated, "had no concept of the text, and went in its last cycle"
        )
    propositions = build_parsed_propositions(parsed, statements, priors)
    return replace(
        propositions,
        sources=(*propositions.sources, *sources),
        notes=(*propositions.notes, *notes),
    )


def _load_parsed_text(source: Text | PathLike, parser: PathLike, encoding: str | None) -> Text:
    """Return `source` with the statements of `parser`, parsing it again only if necessary."""
    text = load_text(source, encoding=encoding, parser=parser)
    if isinstance(text, Propositions):
        raise InputError(f"{text.title} is a table of propositions already; add K rows to it")
    if text.settings.get("parser") == os.fspath(parser):
        return text
    if "cycles" not in text.settings:
        return text.parse_units(parser)
    blocks = [
        Block(" ".join(passage.text for passage in passages), is_heading)
        for (_, is_heading), passages in groupby(text.passages, lambda p: (p.paragraph, p.heading))
    ]
    options = {name: text.settings[name] for name in ("units", "cycles", "phrases")}
    parsed = Text.from_prose(blocks, parser=parser, **options)
    return replace(parsed, title=text.title, sources=text.sources)


def _parse_beliefs(
    beliefs: Sequence[Belief], parser: PathLike, text: Text
) -> list[tuple[Belief, list[Statement]]]:
    """Return the statements of each sentence of `beliefs`, with the text's spelling of concepts."""
    spellings: dict[str, str] = {}
    for concept in dict.fromkeys(c for s in text.statements for c in _get_concepts([s])):
        spellings.setdefault(lemmatize_word(concept, text.language).casefold(), concept)

    def convert_argument(argument: str | int) -> str | int:
        if isinstance(argument, int):
            return argument + len(text.statements)
        return spellings.setdefault(lemmatize_word(argument, text.language).casefold(), argument)

    collector, groups = StatementCollector(), []
    phrases = text.settings.get("phrases", ())
    texts = [belief.text for belief in beliefs]
    if text.language in FULL_PROPOSITION_LANGUAGES:
        texts = insert_verb_cues(texts, parser)
    for sentence in analyze_paragraphs(texts, parser, phrases):
        statements = [collector.statements[i] for i in collector.add_sentence(sentence)]
        if texts[sentence.paragraph] != beliefs[sentence.paragraph].text:
            statements = [
                s._replace(label=s.label.replace(f" {CUE_ADVERB}", "", 1)) for s in statements
            ]
        group = [
            s._replace(arguments=tuple(map(convert_argument, s.arguments)), kind="K")
            for s in statements
        ]
        groups.append((beliefs[sentence.paragraph], group))
    return groups


def _find_belief_cycles(
    text_statements: Sequence[Statement], groups: Sequence[Sequence[Statement]]
) -> list[int | None]:
    """Return the first cycle that mentions a concept of each group, or else of a related group."""
    first_cycles: dict[str, int] = {}
    for statement in sorted(text_statements, key=lambda statement: statement.cycle):
        for concept in _get_concepts([statement]):
            first_cycles.setdefault(concept.casefold(), statement.cycle)
    concepts = [[concept.casefold() for concept in _get_concepts(group)] for group in groups]

    def find_first_cycle(names: Iterable[str]) -> int | None:
        return min((first_cycles[name] for name in names if name in first_cycles), default=None)

    cycles = list(map(find_first_cycle, concepts))
    for names, cycle in zip(concepts, cycles, strict=True):
        if cycle is not None:
            first_cycles |= {name: min(cycle, first_cycles.get(name, cycle)) for name in names}
    return [
        find_first_cycle(names) if cycle is None else cycle
        for names, cycle in zip(concepts, cycles, strict=True)
    ]


def _get_concepts(statements: Iterable[Statement]) -> list[str]:
    arguments = (argument for statement in statements for argument in statement.arguments)
    return [a for a in arguments if isinstance(a, str) and a != UNSPECIFIED_ARGUMENT]


def _warn_about_beliefs(labels: Sequence[str], problem: str) -> list[str]:
    """Warn that the beliefs with `labels` have `problem`, and return the warning as a note."""
    if not labels:
        return []
    quoted_labels = format_names([label[:60] for label in labels])
    message = f"{format_count(len(labels), 'belief')} {problem}: {quoted_labels}."
    warnings.warn(message, KnownetWarning, stacklevel=3)
    return [message]
