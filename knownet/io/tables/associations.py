"""The reader for free-association responses."""

import re
import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from knownet.errors import KnownetWarning
from knownet.io.files import Source
from knownet.io.tables.frames import load_table
from knownet.io.tables.reader import quote_cells
from knownet.io.tables.responses import (
    HEADINGS,
    ResponseTable,
    find_numbered_series,
    split_cell,
)
from knownet.io.tables.surveys import normalize_heading, quote_question_headings

_RESPONSE_STEMS = {*HEADINGS["response"], "r", "resp", "asso", "assoc"}
_AGGREGATE_SUFFIXES = ("strength", "fsg", "weight", "probability", "proportion", "producers")
_COUNT_HEADING = re.compile(r"(?:n|total|times)(?:of)?(?:responses|participants|people)?")


class Trial(NamedTuple):
    """A cue and its responses as typed, which `frequency` people gave."""

    cue: str
    responses: list[str]
    frequency: int = 1


def read_associations(
    data: Any,
    cue_column: str | None = None,
    response_column: str | None = None,
    encoding: str | None = None,
) -> tuple[list[Trial], Source]:
    """Return the trials of a path or DataFrame with a row per trial or per response."""
    table = load_table(data, "responses", encoding)
    names = {"cue": cue_column, "response": response_column}
    parsed = ResponseTable.from_table(
        table, names | dict.fromkeys(("participant", "position", "count"))
    )
    if parsed is None or "cue" not in parsed.columns:
        header = parsed.header if parsed else table.rows[0]
        raise table.build_error(
            f"none of the columns {quote_question_headings(header)} is known to hold the cues; "
            "name it with --cue-column (cue_column= in Python). A table with a column per cue "
            "must be reshaped to cue,response"
        )
    parsed.check_row_widths()
    header = parsed.header
    for heading in header.cells if "count" not in parsed.columns else ():
        if normalize_heading(heading).endswith(_AGGREGATE_SUFFIXES):
            raise table.build_error(
                f"the column {heading!r} shows that these are norms, not trials; read them as a "
                "graph, with `knownet metrics` or kn.read_graph"
            )
    indices = _find_response_columns(parsed)
    parsed.check_not_json(indices[0])
    parsed = _resolve_count_column(parsed, indices)
    note = (
        f"{table.location}: the responses are in {quote_cells([header.cells[i] for i in indices])}."
    )
    return list(_iter_trials(parsed, indices)), table.source.with_notes(note)


def _find_response_columns(parsed: ResponseTable) -> list[int]:
    """Return the indices of the response columns, in the order of the responses."""
    if "response" in parsed.columns:
        return parsed.list_role_columns("response")
    header, series = parsed.header, find_numbered_series(parsed.header)
    known = [
        columns for stem, columns in series.items() if normalize_heading(stem) in _RESPONSE_STEMS
    ]
    text_columns = parsed.list_text_columns()
    first_only = [[i] for i, cell in enumerate(header.cells) if normalize_heading(cell) == "r1"]
    candidates = known or first_only or list(series.values()) or [[i] for i in text_columns]
    if len(candidates) != 1 or max(candidates[0]) >= len(header.cells):
        raise parsed.table.build_error(
            f"none of the columns {quote_question_headings(header)} is known to hold the "
            "responses; name them R1, R2 and so on, or name one with --response-column "
            "(response_column= in Python)"
        )
    return candidates[0]


def _resolve_count_column(parsed: ResponseTable, indices: list[int]) -> ResponseTable:
    """Return `parsed` without a word frequency as its count; raise if a column may be a count."""
    table, headings, columns = parsed.table, parsed.header.cells, parsed.columns
    has_trial_rows = "participant" in columns or len(indices) > 1
    if "count" in columns:
        heading = headings[columns["count"]]
        if has_trial_rows and normalize_heading(heading).startswith("freq"):
            message = (
                f"{table.location}: each row counts once, and the column {heading!r} is not read. "
                "Name it count if it is a number of trials."
            )
            warnings.warn(message, KnownetWarning, stacklevel=2)
            return replace(parsed, columns={r: i for r, i in columns.items() if r != "count"})
    elif not has_trial_rows:
        for heading in headings:
            if _COUNT_HEADING.fullmatch(normalize_heading(heading)):
                raise table.build_error(
                    f"the column {heading!r} may count the responses; rename it to count to have "
                    "it read, or to an unrelated name to have it ignored"
                )
    return parsed


def _iter_trials(parsed: ResponseTable, indices: list[int]) -> Iterator[Trial]:
    """Yield the trials. Rows with one participant and cue are one trial, unless rows are trials."""
    table = parsed.table
    trials: dict[object, tuple[str, int, list[tuple[float, str]]]] = {}
    roles = ("cue", "participant", "position", "count")
    for (number, cells), cue, participant, position, count in zip(
        parsed.rows, *map(parsed.get_cells, roles), strict=True
    ):
        responses = [cells[index] if index < len(cells) else "" for index in indices]
        if not cue:
            if any(responses):
                raise table.build_error("the cue is empty; fill it in", number)
            continue
        frequency = (
            table.parse_number(count, number, "the count") if "count" in parsed.columns else 1
        )
        if not (0 <= frequency <= 1e9 and frequency == int(frequency)):
            raise table.build_error(f"the count must be a whole number, not {count}", number)
        if len(indices) > 1:
            yield Trial(cue, responses, int(frequency))
            continue
        rank = table.parse_number(position, number, "the position") if position else 0
        key = (participant, cue) if participant and not count else number
        ranked = trials.setdefault(key, (cue, int(frequency), []))[2]
        ranked += [(rank, response) for response in split_cell(responses[0])]
    for cue, frequency, ranked in trials.values():
        ranked.sort(key=lambda pair: pair[0])
        yield Trial(cue, [response for _, response in ranked], frequency)
