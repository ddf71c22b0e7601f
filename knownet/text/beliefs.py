"""The reader for a list of beliefs in plain words: lines, list items or a table column."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from knownet.errors import InputError, LimitError, ParameterError
from knownet.io.documents.reader import MAX_PROSE_BYTES, read_document, split_blocks
from knownet.io.files import PathLike, Source, decode_text, read_bytes
from knownet.io.tables.frames import is_table_file, load_table
from knownet.io.tables.reader import (
    HEADER_SEARCH_ROWS,
    MISSING_VALUE_TOKENS,
    Table,
    normalize_column_name,
)
from knownet.text.languages import LANGUAGES
from knownet.text.units import Text

#: in(0) of a belief for which the file gives none: that of the CECI paper's misconception.
DEFAULT_PRIOR = 0.35
MAX_BELIEFS = 5_000
MAX_BELIEF_CHARACTERS = 1_000_000  # of all beliefs together

type BeliefInput = Text | PathLike | Iterable[str]

_COLUMN_NAMES = ("belief", "knowledge", "misconception", "statement", "sentence", "text")
_ALIASES = {
    **{name + suffix: "belief" for name in _COLUMN_NAMES for suffix in ("", "s")},
    **{"prior_knowledge": "belief", "strength": "prior"},
}
_LIST_MARKER = re.compile(
    r"""(?:
        [•◦▪‣●○■·–—\uf0b7\uf0a7*+>-]+ \s* (?:\[[ xX]\]\s*)?  # a bullet, with any checkbox
        | o\t  # the second level of a list pasted from Word
        | (?![A-Z]\.[ ][a-z])  # not the genus in E. coli
          \(? (?:[Kk]?\d{1,4}|[a-zA-Z]|[ivx]{2,4}) (?:\)|[.:](?=\s)|\t|[ ][-–][ ]) \s*
        | \d{1,4}\.(?=[A-Z])
    )+""",
    re.VERBOSE,
)
_VERDICT_HEADINGS = (
    *("confidence", "certainty", "probability", "rating", "weight"),
    *("believed", "believes", "held", "agree", "answer", "response"),
)
_PREAMBLE = re.compile(r"^I (?:think|believe|know|guess)(?: that)?,? (?=\w+ \w)", re.IGNORECASE)
_TITLE = re.compile(
    r"#.*|.*:|wh(?:at|ich) (?:\w+ ){1,3}you\b.*\?"
    r"|(?:[\w'’]+ ){0,2}(?:beliefs?|knowledge|misconceptions?)(?: (?:about|on|of) .*)?",
    re.IGNORECASE,
)
_FINAL_MARK = re.compile(r"[.!?][\"'”’)]*$")
_MIN_WRAPPED_LENGTH = 40  # characters of a line that continues on the next


class Belief(NamedTuple):
    """The sentences of one belief, and its constant input in(0)."""

    text: str
    prior: float = DEFAULT_PRIOR


def read_beliefs(
    source: BeliefInput, language: str = "en", encoding: str | None = None
) -> tuple[list[Belief], tuple[Source, ...]]:
    """Return the beliefs in `source` as sentences without list markers, and the files read."""
    sources: tuple[Source, ...] = ()
    code_page = LANGUAGES[language].code_page
    if isinstance(source, Text):
        lines = [passage.text for passage in source.passages]
        beliefs, sources = list(map(Belief, _iter_items(lines))), source.sources
    elif not isinstance(source, str | os.PathLike):
        lines = list(source) if isinstance(source, Iterable) else [source]
        if not all(isinstance(line, str) for line in lines):
            raise ParameterError(f"knowledge must be a path, a Text or strings, not {source!r:.40}")
        beliefs = list(map(Belief, lines))
    elif is_table_file(source, _ALIASES, encoding, code_page):
        table = load_table(source, "knowledge", encoding, code_page)
        sources = (table.source,)
        beliefs = [
            Belief(item, prior)
            for cell, prior in _parse_belief_table(table)
            for item in (_iter_items(cell.split("\n")) if "\n" in cell else [cell])
        ]
    else:
        if Path(source).suffix.lower() in (".md", ".markdown"):  # Markdown joins adjacent lines
            text, file = decode_text(*read_bytes(source, MAX_PROSE_BYTES), encoding, code_page)
            blocks = split_blocks(text)
        else:
            blocks, file = read_document(source, encoding, code_page)
        if any(block.text.casefold() == "prior" for block in blocks):
            raise InputError(
                f"{file.name} has a table with priors, which is not read from a document; "
                "paste it into a spreadsheet"
            )
        items = (_iter_items(block.text.split("\n")) for block in blocks if not block.heading)
        beliefs, sources = [Belief(item) for block_items in items for item in block_items], (file,)
    beliefs = [Belief(text, prior) for raw, prior in beliefs if (text := _normalize_sentence(raw))]
    name = sources[0].name if sources else "knowledge"
    if not beliefs:
        raise InputError(f"{name} has no beliefs; write one per line, such as: A whale is a fish")
    if len(beliefs) > MAX_BELIEFS or sum(len(b.text) for b in beliefs) > MAX_BELIEF_CHARACTERS:
        raise LimitError(
            f"{name} exceeds the limit of {MAX_BELIEFS:,} beliefs or {MAX_BELIEF_CHARACTERS:,} "
            "characters; keep the beliefs that concern the text"
        )
    return list({belief.text: belief for belief in beliefs}.values()), sources


def _iter_items(lines: Iterable[str]) -> Iterator[str]:
    """Yield the lines that are not titles, with hard-wrapped lines joined."""
    parts = [""]
    for line in lines:
        text, first = line.strip(), parts[0]
        is_open = bool(first) and not _FINAL_MARK.search(parts[-1]) and not _LIST_MARKER.match(text)
        is_indented = line[:1].isspace() and bool(_LIST_MARKER.match(first))
        is_long = sum(len(part) + 1 for part in parts[:_MIN_WRAPPED_LENGTH]) > _MIN_WRAPPED_LENGTH
        is_wrapped = is_long and text[:1].islower() and not first[0].islower()
        if is_open and (is_indented or is_wrapped):
            parts.append(text)
        else:
            yield " ".join(parts)
            parts = ["" if _TITLE.fullmatch(text) else text]
    yield " ".join(parts)


def _normalize_sentence(text: str) -> str:
    """Return `text` without a list marker, and with the capital and stop that parsers expect."""
    text = re.sub(r"\*\*|__|`", "", text).strip()
    if marker := _LIST_MARKER.match(text):
        text = text[marker.end() :]
    text = " ".join(text.split()).rstrip(",;")
    if quoted := re.fullmatch(r"[\"“„]([^\"“”]*)[\"”“]\.?", text):
        text = quoted[1]
    if " " not in text or not any(map(str.isalpha, text)):  # a title, a total or a missing value
        return ""
    text = re.sub(r"(?<!\b[Ll]et)['’]s (?=(?:not )?an? )", " is ", _PREAMBLE.sub("", text))
    text = text.capitalize() if text.isupper() else text[0].upper() + text[1:]
    return text if _FINAL_MARK.search(text) else f"{text}."


def _parse_belief_table(table: Table) -> list[Belief]:
    """Return the column ``belief`` with any ``prior``, or else the only column of sentences."""
    if table.has_columns("proposition"):
        raise table.build_error(
            "knowledge takes beliefs in plain words; put propositions in the text's table as K rows"
        )
    rows = [row.cells for row in table.rows]
    header_indices = [
        i for i, cells in enumerate(rows[:HEADER_SEARCH_ROWS]) if _is_belief_header(cells)
    ]
    body = rows[header_indices[0] + 1 :] if header_indices else rows
    is_one_column = all(
        len(cells) == 1 or (table.separator and cells[1][:1].islower()) for cells in body
    )
    if body and is_one_column and (header_indices or len(body[0]) == 1):
        lines = [f"{table.separator.strip()} ".join(cells) for cells in body]  # unquoted commas
        return [Belief(line) for line in lines if not _TITLE.fullmatch(line)]
    if table.has_columns("belief", aliases=_ALIASES):
        _reject_unread_verdicts(table)
        beliefs = []
        for number, cells in table.read_records(["belief"], ["prior"], _ALIASES):
            prior = DEFAULT_PRIOR
            if cells["prior"].casefold() not in MISSING_VALUE_TOKENS:
                prior = table.parse_number(cells["prior"], number, "the prior")
            if not 0 <= prior <= 1:
                raise table.build_error(f"the prior must be from 0 to 1, not {prior:g}", number)
            beliefs.append(Belief(cells["belief"], prior))
        return beliefs
    sentences = [(i, cell) for cells in rows for i, cell in enumerate(cells) if " " in cell]
    has_numbers = any(re.fullmatch(r"0?[.,]\d+", cell) for cells in rows for cell in cells)
    if len({i for i, _ in sentences}) != 1 or has_numbers:
        raise table.build_error(
            "name the column of sentences 'belief', and any column of strengths 'prior'"
        )
    return [Belief(cell) for _, cell in sentences if not _TITLE.fullmatch(cell)]


def _reject_unread_verdicts(table: Table) -> None:
    """Raise `InputError` if a column such as ``confidence`` may say how far a belief is held."""
    if table.has_columns("belief", "prior", aliases=_ALIASES):
        return
    for name in _VERDICT_HEADINGS:
        if table.has_columns("belief", name, aliases=_ALIASES):
            raise table.build_error(
                f"the column {name!r} may say how far each belief is held; give that as a column "
                "prior, from 0 to 1, or rename it to an unrelated name to have it ignored"
            )


def _is_belief_header(cells: Sequence[str]) -> bool:
    return len(cells) == 1 and _ALIASES.get(normalize_column_name(cells[0])) == "belief"
