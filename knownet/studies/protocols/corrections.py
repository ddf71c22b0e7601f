"""A person's corrections of the verdicts, their agreement with the scorer, and calibration."""

import re
from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from knownet.errors import InputError
from knownet.graphs.arrays import Floats, Ints
from knownet.io.tables.reader import Record, Table
from knownet.models.propositional.protocols import parse_boolean
from knownet.utils.formatting import format_names
from knownet.utils.names import normalize_name

type Verdicts = NDArray[np.bool_]

DEFAULT_THRESHOLD = 0.5
MIN_CALIBRATION_ROWS = 20
FOLD_COUNT = 10

_ALIASES = dict.fromkeys(["subject", "student", "reader"], "participant")


def parse_corrections(
    table: Table, participants: Sequence[Hashable], units: pd.DataFrame
) -> pd.DataFrame:
    """Return the ``row`` in the scores, ``recalled`` and ``checked`` of each verdict by a person.

    In a table without the column ``checked``, every row with a verdict is checked. In an edited
    ``scores.csv``, a row counts if it is checked or if ``recalled`` differs from ``automatic``.
    """
    records = table.read_records(
        ["participant", "unit", "recalled"], ["checked", "automatic", "unit_text"], _ALIASES
    )
    has_checked_column = table.has_columns("unit", "checked")
    participant_indices = _match_ids(table, records, "participant", participants)
    unit_indices = _match_ids(table, records, "unit", list(units["unit"]))
    unit_texts = list(map(_strip_punctuation, units["text"]))
    rows: dict[int, tuple[int, bool, bool]] = {}
    for number, cells in records:
        unit = unit_indices[cells["unit"]]
        if cells["unit_text"] and _strip_punctuation(cells["unit_text"]) != unit_texts[unit]:
            raise table.build_error(
                f"unit {cells['unit']} is {cells['unit_text'][:40]!r} here, but "
                f"{units['text'].iloc[unit][:40]!r} in the text; give the text that was corrected",
                number,
            )
        recalled, checked, automatic = (
            parse_boolean(table, cells[name], number, name)
            for name in ("recalled", "checked", "automatic")
        )
        if checked and not cells["recalled"]:
            raise table.build_error("the row is checked, but recalled is empty", number)
        checked = checked or not has_checked_column
        is_changed = bool(cells["automatic"]) and recalled != automatic
        if not cells["recalled"] or not (checked or is_changed):
            continue
        row = participant_indices[cells["participant"]] * len(units) + unit
        if row in rows:
            raise table.build_error(
                f"row {rows[row][0]} also has participant {cells['participant']} and unit "
                f"{cells['unit']}; keep one",
                number,
            )
        rows[row] = number, recalled, checked
    if not rows:
        raise table.build_error("no row is changed or checked; put 1 under checked in your rows")
    verdicts = [(row, recalled, checked) for row, (_, recalled, checked) in sorted(rows.items())]
    return pd.DataFrame(verdicts, columns=["row", "recalled", "checked"])


def _match_ids(
    table: Table, records: Sequence[Record], column: str, ids: Sequence[Hashable]
) -> dict[str, int]:
    """Return the index in `ids` of each cell of `column`.

    A spreadsheet saves 007 as 7, so ids also match as numbers if those are distinct.
    """
    indices = {normalize_name(name): index for index, name in enumerate(ids)}
    cells = dict.fromkeys(record.cells[column] for record in records)
    keys = {cell: normalize_name(cell) for cell in cells}
    numeric_indices = {_normalize_integer(name): index for name, index in indices.items()}
    if len(numeric_indices) == len(indices):
        indices, keys = numeric_indices, {c: _normalize_integer(key) for c, key in keys.items()}
    if unknown := [cell for cell, key in keys.items() if key not in indices]:
        source = "text" if column == "unit" else "protocols"
        raise table.build_error(
            f"the {column} {format_names(unknown)} is not in the {source}; "
            f"use the same names, such as {format_names(list(map(str, ids[:2])))}"
        )
    return {cell: indices[key] for cell, key in keys.items()}


def _normalize_integer(name: str) -> str:
    match = re.fullmatch(r"(\d+)(?:[.,]0+)?", name)
    return match[1].lstrip("0") or "0" if match else name


def _strip_punctuation(text: str) -> str:
    return re.sub(r"\W", "", normalize_name(text))


def compute_kappa(first: Verdicts, second: Verdicts) -> float:
    """Return Cohen's κ, or NaN if both scorers always give one and the same verdict.

    Examples
    --------
    >>> compute_kappa(np.array([True, True, False, False]), np.array([True, False, False, False]))
    0.5
    """
    chance = first.mean() * second.mean() + (1 - first.mean()) * (1 - second.mean())
    return float(((first == second).mean() - chance) / (1 - chance)) if chance < 1 else np.nan


def find_best_threshold(probabilities: Floats, human: Verdicts) -> float:
    """Return the threshold with the highest κ; of several, the nearest to the default."""
    values = np.unique(probabilities)
    thresholds = np.append((values[:-1] + values[1:]) / 2, DEFAULT_THRESHOLD)
    if human.all() or not human.any():
        return DEFAULT_THRESHOLD
    hits, false_alarms = (
        len(group) - np.searchsorted(np.sort(group), thresholds)
        for group in (probabilities[human], probabilities[~human])
    )
    rate, human_rate = (hits + false_alarms) / len(human), human.mean()
    observed = (hits + (~human).sum() - false_alarms) / len(human)
    chance = rate * human_rate + (1 - rate) * (1 - human_rate)
    kappas = ((observed - chance) / (1 - chance)).round(12)
    return float(thresholds[np.lexsort((np.abs(thresholds - DEFAULT_THRESHOLD), -kappas))[0]])


def calibrate_threshold(
    probabilities: Floats, human: Verdicts, participants: Ints
) -> tuple[float, Verdicts]:
    """Return the best threshold, and each row's verdict at a threshold chosen without that row.

    The folds hold out whole participants, or rows if only one participant was checked.
    """
    if len(human) < MIN_CALIBRATION_ROWS or human.all() or not human.any():
        raise InputError(
            f"calibration needs {MIN_CALIBRATION_ROWS} checked rows with both verdicts, and the "
            f"corrections have {human.sum()} recalled and {(~human).sum()} not; "
            "put 1 under checked in every row that you checked, changed or not"
        )
    groups = np.unique(participants, return_inverse=True)[1]
    folds = (groups if groups.any() else np.arange(len(human))) % FOLD_COUNT
    verdicts = np.empty(len(human), dtype=bool)
    for fold in np.unique(folds):
        held_out = folds == fold
        threshold = find_best_threshold(probabilities[~held_out], human[~held_out])
        verdicts[held_out] = probabilities[held_out] >= threshold
    return find_best_threshold(probabilities, human), verdicts
