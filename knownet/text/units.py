"""A text as units and the cycles in which they are read."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

from knownet.core.display import Mention, Passage
from knownet.errors import InputError, LimitError, ParameterError
from knownet.io.documents.reader import Block, split_blocks
from knownet.io.files import PathLike, Source
from knownet.text.clauses import find_clause_spans
from knownet.text.languages import check_language, resolve_language_code
from knownet.text.parser.pipeline import (
    get_pipeline_settings,
    resolve_pipeline_language,
    resolve_text_language,
)
from knownet.text.parser.segmentation import Segment, parse_units, segment_paragraphs
from knownet.text.parser.statements import Statement
from knownet.text.sentences import iter_paragraphs, split_sentences
from knownet.text.words import Lemmatizer
from knownet.utils.formatting import format_names
from knownet.utils.immutable import Immutable
from knownet.utils.notebook import NotebookDisplay
from knownet.utils.progress import track_progress

Units = Literal["words", "forms", "clauses"]
Cycles = Literal["sentences", "clauses"]

MAX_CHARACTERS = 5_000_000  # of prose: about 850,000 words

SPACE_REMEDY = ", and for the Landscape model a --space in it (knownet space train makes one)"


@dataclass(frozen=True, eq=False, repr=False)
class Text(Immutable, NotebookDisplay):
    """A text that is segmented into units and cycles. `read_text` creates one from a file.

    Parameters
    ----------
    units : tuple of str
        The node keys, in order of first mention. Duplicate clauses or rows get a numeric suffix.
    labels : tuple of str
        The text of each unit.
    passages : tuple of Passage
        The text of each cycle, with the offsets of its units.
    title : str
        The name of the text.
    settings : mapping
        The segmentation options.
    sources : tuple of Source
        The files that were read.
    notes : tuple of str
        Remarks on the input, which results repeat.
    language : str
        The language code.
    names : tuple of str
        Each unit's value in the table's ``unit`` column, if there is one.
    levels : tuple of tuple of float
        For a concept-by-cycle table: the input activation of each unit in `cycles`, up to 1.
    statements : tuple of Statement
        With a parser: the propositions that it extracted, for `Propositions.from_text`.
    """

    units: tuple[str, ...]
    labels: tuple[str, ...]
    passages: tuple[Passage, ...]
    title: str = "Text"
    settings: Mapping[str, Any] = field(default_factory=dict)
    sources: tuple[Source, ...] = ()
    notes: tuple[str, ...] = ()
    language: str = "en"
    names: tuple[str, ...] = ()
    levels: tuple[tuple[float, ...], ...] = ()
    statements: tuple[Statement, ...] = ()

    def __repr__(self) -> str:
        return f"<Text {self.title!r}: {len(self.units)} units in {len(self.passages)} cycles>"

    @cached_property
    def cycles(self) -> list[list[int]]:
        """For each cycle, the indices in `units` of the units that it mentions."""
        index: dict[Any, int] = {unit: i for i, unit in enumerate(self.units)}
        return [list(dict.fromkeys(index[m.node] for m in p.mentions)) for p in self.passages]

    @property
    def has_word_units(self) -> bool:
        """Whether the units are the words of prose."""
        return self.settings.get("units") in ("words", "forms")

    @property
    def wording(self) -> Sequence[str]:
        """The original text: the sentences or clauses of prose, or the cells of a table."""
        return [passage.text for passage in self.passages] if self.has_word_units else self.labels

    @classmethod
    def from_prose(
        cls,
        prose: str | Sequence[Block],
        *,
        units: Units = "words",
        cycles: Cycles = "sentences",
        phrases: Iterable[str] = (),
        title: str = "Text",
        language: str | None = None,
        parser: PathLike | None = None,
    ) -> Text:
        """Segment prose into units and cycles.

        Parameters
        ----------
        prose : str or sequence of Block
            The text. It is rejected if it is clearly not in `language`.
        units : {"words", "forms", "clauses"}
            What a node is: a content lemma, an inflected content word, or a clause.
        cycles : {"sentences", "clauses"}
            What is read in one step.
        phrases : iterable of str
            Expressions that count as one word in any inflection, such as ``"pass out"``.
        title : str
            The name of the text, unless it starts with a heading.
        language : str, optional
            A code such as ``"de"``, or a name. By default, the parser's, or else English.
        parser : str or path, optional
            An installed spaCy pipeline or its directory, which then supplies the sentences,
            lemmas, names, clauses and propositions. By default, built-in rules are used.

        Returns
        -------
        Text
            The segmented text.

        Examples
        --------
        >>> text = Text.from_prose("The wolves howled. A wolf ran.")
        >>> text.units, text.cycles
        (('wolf', 'howl', 'run'), [[0, 1], [0, 2]])
        """
        _validate_choice("units", units, ("words", "forms", "clauses"))
        _validate_choice("cycles", cycles, ("sentences", "clauses"))
        phrases = [phrases] if isinstance(phrases, str) else list(phrases)
        if phrases and units == "clauses":
            raise ParameterError("phrases join words, so they cannot be used with clause units")
        language = resolve_text_language(language, parser)
        blocks = split_blocks(prose) if isinstance(prose, str) else prose
        if (character_count := sum(len(block.text) for block in blocks)) > MAX_CHARACTERS:
            raise LimitError(
                f"{title} has {character_count:,} characters, and the limit for reading is "
                f"{MAX_CHARACTERS:,}; split it into parts"
            )
        check_language([block.text for block in blocks], language, title, SPACE_REMEDY)
        blocks = list(iter_paragraphs(blocks, language))
        settings: dict[str, Any] = {"units": units, "cycles": cycles, "phrases": phrases}
        statements: list[Statement] = []
        if parser is None:
            segments = _segment_by_rules(blocks, language, units, cycles, phrases)
        else:
            settings |= get_pipeline_settings(parser)
            segments, statements = segment_paragraphs(
                blocks, parser, units=units, cycles=cycles, phrases=phrases
            )
        if not any(segment.mentions for segment in segments):
            raise InputError(
                f"{title} has no content words, only function words, numbers or punctuation"
            )

        keys, passages = _KeyRegistry(), []
        for i, segment, mentions, clause_spans in segments:
            if units == "clauses":
                mentions = [
                    Mention(start, end, keys.add_label(segment[start:end]))
                    for start, end in clause_spans
                ]
            else:
                keys.labels.update((str(m.node), str(m.node)) for m in mentions)
            passages.append(Passage(segment, tuple(mentions), i, blocks[i].heading))
        listed_phrases = Lemmatizer((), phrases, language).phrases.values()
        unused_phrases = [phrase for phrase in listed_phrases if phrase not in keys.labels]
        return cls(
            tuple(keys.labels),
            tuple(keys.labels.values()),
            tuple(passages),
            title=blocks[0].text if blocks[0].heading else title,
            settings=settings,
            statements=tuple(statements),
            language=language,
            notes=(f"Phrases not found in the text: {format_names(unused_phrases)}.",)
            if unused_phrases
            else (),
        )

    @classmethod
    def from_cycles(
        cls, cycles: Iterable[Iterable[str]], *, title: str = "Text", language: str = "en"
    ) -> Text:
        """Build a text from units that are already segmented.

        Parameters
        ----------
        cycles : iterable of iterable of str
            The units of each cycle. Every entry becomes a separate node.
        title : str
            The name of the text.
        language : str
            A code such as ``"de"``, or a name.

        Returns
        -------
        Text
            The text with these units and cycles.

        Examples
        --------
        >>> Text.from_cycles([["It rained", "all day"], ["It rained"]]).units
        ('It rained', 'all day', 'It rained (2)')
        """
        keys = _KeyRegistry()
        passages = []
        for cycle_index, cycle in enumerate(cycles):
            mentions, start = [], 0
            labels = [cycle] if isinstance(cycle, str) else list(cycle)
            for label in labels:
                if not isinstance(label, str) or not label.strip():
                    raise InputError(f"cycle {cycle_index + 1}: a unit must be text, not {label!r}")
                mentions.append(Mention(start, start + len(label), keys.add_label(label)))
                start += len(label) + 1
            passages.append(Passage(" ".join(labels), tuple(mentions), cycle_index))
        if not keys.labels:
            raise InputError(f"{title} has no units")
        return cls(
            tuple(keys.labels),
            tuple(keys.labels.values()),
            tuple(passages),
            title,
            {"units": "table"},
            language=resolve_language_code(language),
        )

    def parse_units(self, parser: PathLike) -> Text:
        """Parse each unit of a table into propositions. The units and cycles do not change.

        Parameters
        ----------
        parser : str or path
            An installed spaCy pipeline, or its directory.

        Returns
        -------
        Text
            A copy with `statements`.
        """
        if self.settings.get("units") != "table" or self.levels:
            raise ParameterError(
                f"parser applies to prose and to a table with cycle and text, not to {self.title}"
            )
        resolve_pipeline_language(parser, self.language)
        check_language(self.labels, self.language, self.title)
        cycles = [[self.labels[i] for i in cycle] for cycle in self.cycles]
        return replace(
            self,
            settings={**self.settings, **get_pipeline_settings(parser)},
            statements=tuple(parse_units(cycles, parser)),
        )


def _segment_by_rules(
    blocks: Sequence[Block], language: str, units: Units, cycles: Cycles, phrases: Sequence[str]
) -> list[Segment]:
    """Segment paragraphs with the built-in sentence, clause and lemma rules."""
    parts = [
        (i, sentence)
        for i, block in enumerate(blocks)
        for sentence in split_sentences(block.text, language)
    ]
    lemmatizer = Lemmatizer((text for _, text in parts), phrases, language, units == "forms")
    if cycles == "clauses":
        parts = [
            (i, sentence[start:end])
            for i, sentence in parts
            for start, end in find_clause_spans(sentence, language)
        ]
    has_several_clauses = units == "clauses" and cycles != "clauses"
    return [
        Segment(
            i,
            text,
            lemmatizer.find_mentions(text),
            find_clause_spans(text, language) if has_several_clauses else [(0, len(text))],
        )
        for i, text in track_progress(parts, "Splitting")
    ]


class _KeyRegistry:
    """Unique node keys with their labels. A duplicate label gets a numeric suffix."""

    def __init__(self) -> None:
        self.labels: dict[str, str] = {}
        self._duplicate_counts: dict[str, int] = {}

    def add_label(self, label: str) -> str:
        key = line = " ".join(label.split())
        while key in self.labels:
            self._duplicate_counts[line] = self._duplicate_counts.get(line, 1) + 1
            key = f"{line} ({self._duplicate_counts[line]})"
        self.labels[key] = label
        return key


def _validate_choice(name: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise ParameterError(f"{name} must be {' or '.join(choices)}, not {value}")
