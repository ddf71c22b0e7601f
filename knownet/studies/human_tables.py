"""Parse tables of text units with human recall or importance, by group or by participant."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from knownet.errors import InputError
from knownet.graphs.arrays import Floats
from knownet.io.files import Source
from knownet.io.tables.reader import MISSING_VALUE_TOKENS, SUMMARY_LABEL, Record, Table
from knownet.models.landscape.recall import split_recall_units
from knownet.text.propositions import Propositions, parse_proposition_table
from knownet.text.reading import parse_unit_table
from knownet.text.units import Text
from knownet.utils.formatting import format_names
from knownet.utils.names import normalize_name

MEASURES = ("recall", "importance")
MIN_SCORED_UNITS = 4

_MISSING_CODES = (-999, -99, 99, 999)
_MAX_SCALE_POINT = 10
_VERDICTS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
_ALIASES = {
    "cycles": "cycle",
    "propositions": "proposition",
    "recalled": "recall",
    "centrality": "importance",
    "rating": "importance",
    "predicted": "prediction",
    "story_id": "story",
    **dict.fromkeys(["participant_id", "subject_id", "student", "prolific_pid"], "participant"),
}


@dataclass(frozen=True)
class Study:
    """One text, with human values for its units. An unscored unit has NaN.

    Attributes
    ----------
    human
        By measure, the value of each unit: the mean of the participants, if there are any.
    prediction
        The user's own predictor, if the table has one.
    individual
        By participant and measure, the value of each unit. Empty for a table of group values.
    propositions
        For a table of propositions: the input of CI and CECI. `text` then has their labels.
    """

    name: str
    data_set: str
    text: Text
    human: dict[str, Floats]
    prediction: Floats | None
    individual: dict[str, dict[str, Floats]]
    propositions: Propositions | None
    sources: tuple[Source, ...]


def has_study_columns(table: Table) -> bool:
    """Return whether `table` has a column of units and a column of human values."""
    return bool(_find_measures(table, "text") or _find_measures(table, "proposition"))


def parse_studies(table: Table, name: str | None, data_set: str, language: str) -> list[Study]:
    """Return the study in `table`, or one for each value of its column ``story``."""
    is_propositional = _is_propositional(table)
    wording = "proposition" if is_propositional else "text"
    if not table.has_columns(wording, aliases=_ALIASES) and table.has_columns(
        "participant", "unit"
    ):
        raise table.build_error(
            "no column 'text'; give the whole result or output directory of the scoring, "
            "or in Python the pair (text, scores)"
        )
    measures = _find_measures(table, wording) or ["recall"]
    id_column = "id" if is_propositional else "unit"
    optional = ["cycle", id_column, "prediction", "participant", "story"]
    records = _drop_summary_rows(table.read_records([wording, *measures], optional, _ALIASES))
    stories = _group_records(table, records, "story")
    studies = []
    for story, story_records in stories.items():
        rows = _group_records(table, story_records, "participant")
        has_ids = "" not in rows and all(row.cells[id_column] for row in story_records)
        keyed_rows = {
            participant: _index_records(
                table, participant_rows, id_column if has_ids else None, wording
            )
            for participant, participant_rows in rows.items()
        }
        reference = max(keyed_rows.values(), key=len)
        unit_rows, propositions = list(reference.values()), None
        _check_units_differ(table, unit_rows, wording)
        if is_propositional:
            omitted = {row.number for row in records} - {row.number for row in unit_rows}
            propositions = parse_proposition_table(
                replace(table, rows=[row for row in table.rows if row.number not in omitted])
            )
            text = _label_propositions(propositions)
        else:
            text, unit_rows = _parse_units(table, unit_rows, language)
        key_by_number = {row.number: key for key, row in reference.items()}
        keys = [key_by_number[row.number] for row in unit_rows]
        _check_same_units(table, keyed_rows, reference, wording, allow_missing=has_ids)
        prediction = None
        if table.has_columns(wording, "prediction", aliases=_ALIASES):
            prediction = np.array(
                [table.parse_number(c["prediction"], n, "the prediction") for n, c in unit_rows]
            )
        study_name = name or story or table.source.name
        if name and len(stories) > 1:
            study_name = f"{name}/{story}"
        human, individual = _parse_values(table, keyed_rows, keys, measures, story)
        sources = (table.source,)
        studies.append(
            Study(study_name, data_set, text, human, prediction, individual, propositions, sources)
        )
    return studies


def join_scores(
    source: Text | Propositions | Table, scores: Table, name: str, data_set: str, language: str
) -> Study:
    """Return the study of the text or table of units `source`, with `scores` by unit id."""
    if isinstance(source, Table) and _is_propositional(source):
        source = parse_proposition_table(source)
    propositions = source if isinstance(source, Propositions) else None
    if isinstance(source, Table):
        records = source.read_records(["text"], ["cycle", "unit"], _ALIASES)
        text = _parse_units(source, records, language)[0]
    elif isinstance(source, Propositions):
        text = _label_propositions(source)
    else:
        text = _split_into_recall_units(source)
    ids = text.names or tuple(str(number) for number in range(1, len(text.units) + 1))
    measures = _find_measures(scores, "unit") or ["recall"]
    records = scores.read_records(["unit", *measures], ["participant"], _ALIASES)
    keyed_rows = {
        participant: _index_records(scores, rows, "unit", "unit")
        for participant, rows in _group_records(scores, records, "participant").items()
    }
    scored_ids = dict.fromkeys(row.cells["unit"] for row in records)
    for names, problem in (
        (scored_ids.keys() - set(ids), f"are not among the {len(ids):,} of {text.title}"),
        (set(ids) - scored_ids.keys(), f"of {text.title} have no row"),
    ):
        if names:
            raise scores.build_error(f"the units {format_names(sorted(names))} {problem}")
    human, individual = _parse_values(scores, keyed_rows, ids, measures, "")
    sources = (*text.sources, scores.source)
    return Study(name, data_set, text, human, None, individual, propositions, sources)


def is_rankable(values: Floats) -> bool:
    """Return whether `values` has enough scored units, not all equal, for a rank correlation."""
    scored = values[~np.isnan(values)]
    return len(scored) >= MIN_SCORED_UNITS and bool(np.ptp(scored))


def _is_propositional(table: Table) -> bool:
    return table.has_columns("id", "proposition", aliases=_ALIASES)


def _find_measures(table: Table, column: str) -> list[str]:
    return [name for name in MEASURES if table.has_columns(column, name, aliases=_ALIASES)]


def _drop_summary_rows(records: list[Record]) -> list[Record]:
    """Remove trailing rows such as ``Total`` from `records`, and return it."""
    while len(records) > 1:
        if not SUMMARY_LABEL.fullmatch(records[-1].cells.get("text", "")):
            break
        records.pop()
    return records


def _group_records(table: Table, records: list[Record], column: str) -> dict[str, list[Record]]:
    """Group `records` by `column`, ignoring case. An absent column gives the one key ``""``."""
    groups: dict[str, list[Record]] = {}
    spellings: dict[str, str] = {}
    for record in records:
        cell = record.cells[column]
        groups.setdefault(spellings.setdefault(normalize_name(cell), cell), []).append(record)
    if "" in groups and len(groups) > 1:
        raise table.build_error(f"{column} is empty; fill in every row", groups[""][0].number)
    return groups


def _index_records(
    table: Table, records: list[Record], id_column: str | None, wording: str
) -> dict[Hashable, Record]:
    """Key one participant's `records` by id, or without ids by wording and occurrence."""
    index: dict[Hashable, Record] = {}
    occurrences = Counter[str]()
    for record in records:
        cells = record.cells
        occurrences[cells[wording]] += 1
        key = cells[id_column] if id_column else (cells[wording], occurrences[cells[wording]])
        if key in index:
            owner = f" of participant {cells['participant']!r}" if cells["participant"] else ""
            raise table.build_error(
                f"unit {key!r}{owner} is already in row {index[key].number}; give each "
                "participant a unique id, and name the text of each row in a column story",
                record.number,
            )
        index[key] = record
    return index


def _check_units_differ(table: Table, records: list[Record], wording: str) -> None:
    """Raise `InputError` if all units recur, as in the rows of several unnamed participants."""
    counts = Counter(record.cells[wording] for record in records)
    if len(counts) >= MIN_SCORED_UNITS and min(counts.values()) > 1:
        raise table.build_error(
            f"every {wording} is in several rows; name the column that tells those rows apart "
            "participant or story"
        )


def _check_same_units(
    table: Table,
    keyed_rows: Mapping[str, Mapping[Hashable, Record]],
    reference: Mapping[Hashable, Record],
    wording: str,
    *,
    allow_missing: bool,
) -> None:
    """Raise `InputError` if a participant's units differ from those in `reference`."""
    reference_name = next(iter(reference.values())).cells["participant"]
    for participant, rows in keyed_rows.items():
        mismatched = [
            row
            for key, row in rows.items()
            if key not in reference or row.cells[wording] != reference[key].cells[wording]
        ]
        if not allow_missing:
            mismatched += [row for key, row in reference.items() if key not in rows]
        if mismatched:
            raise table.build_error(
                f"participants {reference_name!r} and {participant!r} differ in the units "
                f"{format_names([row.cells[wording] for row in mismatched])}; each needs the "
                "same rows, and a unique id",
                mismatched[0].number,
            )


def _parse_units(table: Table, records: list[Record], language: str) -> tuple[Text, list[Record]]:
    """Return the text in `records`, and them in reading order. A row is by default a cycle."""
    if not table.has_columns("text", "cycle", aliases=_ALIASES):
        records = [Record(number, cells | {"cycle": str(number)}) for number, cells in records]
    return parse_unit_table(table, records, language)


def _label_propositions(propositions: Propositions) -> Text:
    """Return a text with the label of each proposition as a unit, for the baselines."""
    labels = [[unit.label] for unit in propositions.units]
    text = Text.from_cycles(labels, title=propositions.title)
    return replace(text, names=tuple(propositions.ids), sources=propositions.sources)


def _split_into_recall_units(text: Text) -> Text:
    """Return `text` with the units that recall is scored by: clauses, in place of words."""
    if text.levels:
        raise InputError(f"{text.title} is a concept-by-cycle table, which has no units of recall")
    if not text.has_word_units:
        return text
    cycles: dict[int, list[str]] = {}
    for unit in split_recall_units(text):
        cycles.setdefault(unit.step, []).append(unit.text)
    clauses = Text.from_cycles(cycles.values(), title=text.title, language=text.language)
    return replace(clauses, sources=text.sources)


def _parse_values(
    table: Table,
    keyed_rows: Mapping[str, Mapping[Hashable, Record]],
    keys: Sequence[Hashable],
    measures: list[str],
    story: str,
) -> tuple[dict[str, Floats], dict[str, dict[str, Floats]]]:
    """Return the attributes ``human`` and ``individual`` of a `Study` with the units `keys`."""
    individual = {
        participant: {
            measure: np.array([_parse_value(table, rows.get(key), measure) for key in keys])
            for measure in measures
        }
        for participant, rows in keyed_rows.items()
    }
    human = {}
    for measure in measures:
        matrix = np.ma.masked_invalid([values[measure] for values in individual.values()])
        _check_missing_codes(table, matrix.compressed(), measure)
        human[measure] = matrix.mean(axis=0).filled(np.nan)
        if not is_rankable(human[measure]):
            raise table.build_error(
                f"a correlation needs {measure} for at least {MIN_SCORED_UNITS} units"
                f"{f' of {story!r}' if story else ''}, not all the same"
            )
    individual.pop("", None)
    return human, individual


def _check_missing_codes(table: Table, values: Floats, measure: str) -> None:
    """Raise `InputError` if `values` on a rating scale include a code such as -99."""
    is_code = np.isin(values, _MISSING_CODES)
    if is_code.any() and (abs(values[~is_code]) <= _MAX_SCALE_POINT).all():
        raise table.build_error(
            f"{measure} has {values[is_code][0]:g}, which looks like a code for a missing value; "
            "leave such cells empty"
        )


def _parse_value(table: Table, record: Record | None, measure: str) -> float:
    """Return the value of `measure` in `record`, or NaN if it is missing."""
    if record is None or (cell := record.cells[measure]).casefold() in MISSING_VALUE_TOKENS:
        return np.nan
    if cell.casefold() in _VERDICTS:
        return _VERDICTS[cell.casefold()]
    value = table.parse_number(cell, record.number, measure)
    if measure == "recall" and not 0 <= value <= 1:
        raise table.build_error(
            f"recall is a share of readers, from 0 to 1 (or 0% to 100%), not {cell}; "
            "name the column importance if it holds ratings",
            record.number,
        )
    return value
