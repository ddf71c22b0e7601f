"""Reading of participants' transcripts from documents, a table or a dictionary."""

import os
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from knownet.errors import InputError, LimitError
from knownet.io.directories import list_files
from knownet.io.documents.reader import read_document
from knownet.io.files import PathLike, Source
from knownet.io.manifest import read_manifest
from knownet.io.tables.frames import is_table_file, load_table
from knownet.io.tables.reader import (
    HEADER_SEARCH_ROWS,
    MISSING_VALUE_TOKENS,
    SPREADSHEET_ERRORS,
    Row,
    Table,
    normalize_column_name,
    quote_cells,
)
from knownet.io.tables.surveys import (
    PARTICIPANT_HEADINGS,
    is_survey_header,
    list_question_columns,
    normalize_heading,
    quote_question_headings,
)
from knownet.utils.formatting import format_names
from knownet.utils.names import normalize_label, normalize_name
from knownet.utils.progress import track_progress

type TranscriptInput = PathLike | pd.DataFrame | pd.Series | Mapping[Hashable, str]

MAX_TRANSCRIPT_CHARACTERS = 60_000

#: In order of preference: a survey tool's own id counts only if the researcher collected none.
_ID_HEADINGS = (
    *(*PARTICIPANT_HEADINGS, "reader", "id", "code", "name"),
    *("responseid", "respondentid", "respondent", "recordid"),
)
_TRANSCRIPT_HEADINGS = (
    *("transcript", "protocol", "recall", "freerecall", "recalltext"),
    *("response", "answer", "text"),
)
_MISSING_TRANSCRIPTS = {*MISSING_VALUE_TOKENS, "-99", "null"}
_DOCUMENT_SUFFIXES = {"", ".txt", ".text", ".md", ".markdown", ".docx", ".pdf"}
_MIN_PROSE_WORDS = 5  # a column is prose if the median non-empty cell has this many


@dataclass
class Transcripts:
    """Each participant's transcript, and the cause for each file that could not be read."""

    texts: dict[Hashable, str] = field(default_factory=dict)
    sources: list[Source] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)


def load_transcripts(
    protocols: TranscriptInput,
    participant_column: str | None = None,
    transcript_column: str | None = None,
    encoding: str | None = None,
    code_page: str = "cp1252",
    ignore: Sequence[Source] = (),
) -> Transcripts:
    """Return the transcripts in `protocols`. The files of `ignore` are left out of a directory."""
    path = Path(protocols) if isinstance(protocols, str | os.PathLike) else None
    table_headings = _list_headings(participant_column, _ID_HEADINGS)
    is_table = isinstance(protocols, pd.DataFrame | list) or (
        path is not None and is_table_file(path, table_headings, encoding, code_page)
    )
    if is_table:
        transcripts = _read_table(
            protocols, participant_column, transcript_column, encoding, code_page
        )
    elif participant_column or transcript_column:
        raise InputError("participant_column and transcript_column apply only to a table")
    elif path is not None:
        ignored_paths = {source.path.resolve() for source in ignore if source.path}
        transcripts = _read_documents(path, encoding, code_page, ignored_paths)
    elif isinstance(protocols, Mapping | pd.Series):
        transcripts = _convert_mapping(protocols)
    else:
        raise InputError(
            "protocols must be a path, a DataFrame or a dict of participant to transcript, "
            f"not {type(protocols).__name__}"
        )
    if not transcripts.texts:
        raise InputError("; ".join(["there is no protocol to score", *transcripts.skipped[:5]]))
    for participant, text in transcripts.texts.items():
        _check_length(text, f"the protocol of {participant}")
    return transcripts


def _check_length(text: str, name: str) -> None:
    if len(text) > MAX_TRANSCRIPT_CHARACTERS:
        raise LimitError(
            f"{name} has {len(text):,} characters, and the limit is {MAX_TRANSCRIPT_CHARACTERS:,}"
        )


def _check_unique(participants: Sequence[Hashable], locations: Sequence[str], title: str) -> None:
    """Raise `InputError` if two `participants` differ at most in case or spacing."""
    groups: dict[str, list[int]] = {}
    for index, participant in enumerate(participants):
        groups.setdefault(normalize_name(participant), []).append(index)
    if duplicates := [indices for indices in groups.values() if len(indices) > 1]:
        names = format_names([participants[indices[0]] for indices in duplicates], 10)
        first, second = (locations[index] for index in duplicates[0][:2])
        raise InputError(
            f"{title}: duplicate participant id {names} (first in {first} and {second}); "
            "give each participant one protocol"
        )


def _convert_mapping(protocols: Mapping[Hashable, str] | pd.Series) -> Transcripts:
    participants = list(protocols.keys())
    _check_unique(participants, [f"item {i + 1}" for i in range(len(participants))], "protocols")
    texts = {}
    for participant, text in protocols.items():
        if not isinstance(text, str) and pd.isna(text) is not True:
            raise InputError(
                f"the protocol of {participant} must be a string, not {type(text).__name__}"
            )
        texts[participant] = normalize_label(text) if isinstance(text, str) else ""
    return Transcripts(texts)


def _read_documents(
    path: Path, encoding: str | None, code_page: str, ignore: set[Path]
) -> Transcripts:
    """Read one document per participant, who is named by its relative path without the suffix."""
    if not path.exists():
        raise InputError(f"{path}: no such file or directory; check the path of the protocols")
    transcripts = Transcripts()
    files = [
        (file, name)
        for file, name in list_files(path, ignore, transcripts.skipped)
        if not read_manifest(file.parent)  # an earlier result
    ]
    participants, names, texts = [], [], []
    for file, name in track_progress(files, "Reading"):
        try:
            if file.suffix.lower() not in _DOCUMENT_SUFFIXES:
                raise InputError(f"{name} is not a document; save it as .txt, .docx or .pdf")
            text, source = _read_transcript(file, encoding, code_page)
            _check_length(text, name)
        except InputError as error:
            transcripts.skipped.append(str(error).replace(file.name, name, name not in str(error)))
            continue
        participants.append(Path(name).with_suffix("").as_posix())
        names.append(name)
        texts.append(text)
        transcripts.sources += [source] if source else []
    _check_unique(participants, names, path.name)
    transcripts.texts = dict(zip(participants, texts, strict=True))
    return transcripts


def _read_transcript(file: Path, encoding: str | None, code_page: str) -> tuple[str, Source | None]:
    """Return the text of a document. An empty file is an empty protocol, and has no source."""
    try:
        blocks, source = read_document(file, encoding, code_page)
    except InputError as error:
        if str(error) == f"{file.name} is empty":
            return "", None
        raise
    return "\n\n".join(block.text for block in blocks), source


def _read_table(
    protocols: TranscriptInput,
    participant_column: str | None,
    transcript_column: str | None,
    encoding: str | None,
    code_page: str,
) -> Transcripts:
    """Read a table with one row per participant. A DataFrame's ids keep their type."""
    if isinstance(protocols, pd.DataFrame) and protocols.index.name not in (None, *protocols):
        protocols = protocols.reset_index()
    table = load_table(protocols, "protocols", encoding, code_page)
    id_names = _list_headings(participant_column, _ID_HEADINGS)
    text_names = _list_headings(transcript_column, _TRANSCRIPT_HEADINGS)
    header_index = _find_header_index(table, id_names, text_names)
    header = table.rows[header_index]
    rows = [row for row in table.rows[header_index + 1 :] if row.cells != header.cells]
    if not rows:
        raise table.build_error("there are no rows below the header")
    columns = table.get_columns(rows, len(header.cells))
    id_indices = sorted(_match_headings(header, id_names), key=lambda i: not any(columns[i]))
    if not id_indices and (participant_column or not is_survey_header(header)):
        problem = f"no column {participant_column or 'participant'!r}"
        raise _build_column_error(table, header, problem, "--participant-column")
    id_index = id_indices[0] if id_indices else None
    text_index = _select_transcript_column(table, header, columns, id_index, transcript_column)

    locations = [f"row {row.number}" for row in rows]
    ids = locations if id_index is None else columns[id_index]
    id_heading = "the row number" if id_index is None else repr(header.cells[id_index])
    for row, participant, text in zip(rows, ids, columns[text_index], strict=True):
        if not participant:
            raise table.build_error(f"{id_heading} is empty; name every participant", row.number)
        if text in SPREADSHEET_ERRORS:
            raise table.build_error(
                f"the transcript is {text}, as a spreadsheet shows text that starts with - or =; "
                "restore it from the original export",
                row.number,
            )
    _check_unique(ids, locations, table.location)
    participants: Sequence[Hashable] = ids
    if isinstance(protocols, pd.DataFrame) and id_index is not None:
        names = [normalize_column_name(str(name)) for name in protocols]
        if (name := normalize_column_name(header.cells[id_index])) in names:
            row_indices = [row.number - 2 for row in rows]
            participants = protocols.iloc[row_indices, names.index(name)].tolist()
    texts = dict(zip(participants, map(_clear_missing, columns[text_index]), strict=True))
    text_heading = header.cells[text_index]
    is_evident = normalize_heading(text_heading) in text_names and len(id_indices) == 1
    note = f"{table.location}: ids are from {id_heading}, transcripts from {text_heading[:60]!r}."
    return Transcripts(texts, [table.source], [] if is_evident else [note])


def _list_headings(column: str | None, defaults: Sequence[str]) -> Sequence[str]:
    """Return the normalised heading that the user gave as `column`, or else the `defaults`."""
    return [normalize_heading(column)] if column else defaults


def _find_header_index(table: Table, *heading_groups: Sequence[str]) -> int:
    """Return the index of the first row that has a heading of the most `heading_groups`."""
    scores = [
        sum(bool(_match_headings(row, names)) for names in heading_groups) + is_survey_header(row)
        for row in table.rows[:HEADER_SEARCH_ROWS]
    ]
    return scores.index(max(scores))


def _match_headings(header: Row, names: Sequence[str]) -> list[int]:
    """Return the indices of the columns that have one of the normalised `names`, in that order."""
    headings = list(map(normalize_heading, header.cells))
    return [i for name in names for i, heading in enumerate(headings) if heading == name]


def _select_transcript_column(
    table: Table,
    header: Row,
    columns: Sequence[Sequence[str]],
    id_index: int | None,
    transcript_column: str | None,
) -> int:
    """Return the index of the column with a transcript's heading, or of the only one with prose."""
    names = _list_headings(transcript_column, _TRANSCRIPT_HEADINGS)
    candidates = [index for index in _match_headings(header, names) if index != id_index]
    if not transcript_column:
        cells = {
            index: list(filter(None, map(_clear_missing, columns[index])))
            for index in list_question_columns(header)
            if header.cells[index] and index != id_index
        }
        # A column named recall or response may hold a number, beside the written answer.
        named = [index for index in candidates if not _is_coded(cells[index])]
        prose = [index for index in cells if _is_prose(cells[index])]
        # The stimulus and the options of a question recur, unlike what people write.
        varied = {i for i in cells if not cells[i] or 2 * len(set(cells[i])) > len(cells[i])}
        groups = [[i for i in group if i in varied] for group in (named, prose)] + [named, prose]
        candidates = next(filter(None, groups), candidates)
    if len(candidates) != 1:
        headings = quote_cells([normalize_column_name(header.cells[i]) for i in candidates])
        problem = f"no column {transcript_column or 'transcript'!r}"
        if candidates:
            problem = f"{headings} may each be the transcript"
        raise _build_column_error(table, header, problem, "--transcript-column")
    return candidates[0]


def _build_column_error(table: Table, header: Row, problem: str, option: str) -> InputError:
    headings = quote_question_headings(header)
    return table.build_error(f"{problem}; give {option}, one of {headings}", header.number)


def _clear_missing(cell: str) -> str:
    return "" if cell.casefold() in _MISSING_TRANSCRIPTS else cell


def _is_prose(cells: Sequence[str]) -> bool:
    is_long = [len(cell.split()) >= _MIN_PROSE_WORDS for cell in cells if cell]
    return 2 * sum(is_long) >= len(is_long) > 0


def _is_coded(cells: Sequence[str]) -> bool:
    """Return whether a column has values, and none of more than one word."""
    return max((len(cell.split()) for cell in cells), default=0) == 1
