"""The rows and columns that survey tools add to participants' answers.

Covers the exports of Qualtrics, SurveyMonkey, LimeSurvey, Google Forms and Microsoft Forms.
"""

import re
import warnings
from collections.abc import Sequence
from dataclasses import replace

from knownet.errors import KnownetWarning
from knownet.io.tables.reader import Row, Table, quote_cells
from knownet.utils.formatting import format_count

#: Normalised headings of an id that the researcher collected, in order of preference.
PARTICIPANT_HEADINGS = (
    *(
        noun + suffix
        for noun in ("participant", "subject", "student")
        for suffix in ("", "id", "number", "nr", "code")
    ),
    *("pid", "prolificid", "workerid"),
)

_QUALTRICS_DATE_HEADINGS = {"StartDate", "EndDate", "RecordedDate"}
_EXPORT_HEADINGS = {
    *("startdate", "enddate", "recordeddate", "responseid", "collectorid", "timestamp"),
    *("completiontime", "submitdate", "datesubmitted"),
}
_METADATA_HEADINGS = {
    *_EXPORT_HEADINGS,
    *("status", "ipaddress", "progress", "durationinseconds", "finished", "externalreference"),
    *("recipientlastname", "recipientfirstname", "recipientemail", "locationlatitude"),
    *("locationlongitude", "distributionchannel", "userlanguage", "firstname", "lastname"),
    *("customdata1", "email", "emailaddress", "username", "starttime", "lastmodifiedtime"),
    *("lastpage", "startlanguage", "seed", "token", "datestamp", "datestarted", "datelastaction"),
    *("prolificid", "studyid", "sessionid"),
}
_PREVIEW_CELLS = {"Status": "Survey Preview", "DistributionChannel": "preview"}
_PROLIFIC_HEADING = re.compile(r"prolific(?:participant)?p?id")


def normalize_heading(heading: str) -> str:
    """Return `heading` in lower case, without separators or punctuation.

    >>> [normalize_heading(heading) for heading in ("Subject ID", "What is your Prolific ID?")]
    ['subjectid', 'prolificid']
    """
    key = re.sub(r"[\W_]", "", heading.casefold())
    return "prolificid" if _PROLIFIC_HEADING.search(key) else key


def is_survey_header(header: Row) -> bool:
    """Return whether `header` has a column that survey tools add, such as ``Timestamp``."""
    return not _EXPORT_HEADINGS.isdisjoint(map(normalize_heading, header.cells))


def list_question_columns(header: Row) -> list[int]:
    """Return the indices of the columns of `header`, without a survey tool's own."""
    excluded = _METADATA_HEADINGS if is_survey_header(header) else ()
    return [i for i, cell in enumerate(header.cells) if normalize_heading(cell) not in excluded]


def quote_question_headings(header: Row) -> str:
    """Return the headings of `list_question_columns`, for an error message."""
    return quote_cells([header.cells[i] for i in list_question_columns(header)] or header.cells)


def drop_survey_rows(table: Table) -> Table:
    """Return `table` without a survey tool's extra header rows and preview responses."""
    if len(table.rows) < 2 or not (count := _count_subheaders(table.rows[0], table.rows[1:3])):
        return table
    header, rows = table.rows[0], table.rows[1 + count :]
    columns = {i: _PREVIEW_CELLS[c] for i, c in enumerate(header.cells) if c in _PREVIEW_CELLS}
    responses = [
        row for row in rows if all(row.cells[i : i + 1] != [cell] for i, cell in columns.items())
    ]
    if responses and len(responses) < len(rows):  # a pilot may consist of previews alone
        previews = format_count(len(rows) - len(responses), "survey preview")
        warnings.warn(f"{table.location}: {previews} left out.", KnownetWarning, stacklevel=2)
    return replace(
        table, rows=[_number_merged_headings(header, table.rows[1]), *(responses or rows)]
    )


def _count_subheaders(header: Row, rows: Sequence[Row]) -> int:
    """Return how many of `rows`, which follow `header`, describe the columns."""
    for count, row in enumerate(rows, 1):
        if row.cells[0].startswith('{"ImportId"'):
            return count
    cells = dict(zip(header.cells, rows[0].cells, strict=False))
    is_qualtrics = normalize_heading(cells.get("ResponseId", "")) == "responseid" or any(
        cells.get(heading, "")[:1].isalpha() and not re.search(r"\d", cells[heading])
        for heading in _QUALTRICS_DATE_HEADINGS
    )
    is_survey_monkey = cells.get("Respondent ID") == "" or "Open-Ended Response" in rows[0].cells
    return int(is_qualtrics or is_survey_monkey)


def _number_merged_headings(header: Row, subheader: Row) -> Row:
    """Number the columns of each question whose heading is only in its first column."""
    headings = header.cells + [""] * (len(subheader.cells) - len(header.cells))
    question, start = "", 0
    for index, heading in enumerate(headings):
        if heading:
            question, start = heading, index
        elif question:
            headings[start], headings[index] = f"{question} 1", f"{question} {index - start + 1}"
    return Row(header.number, headings)
