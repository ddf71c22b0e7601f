"""Reading of the CSV files that `write_csv` wrote, without reinterpreting users' labels."""

import re
from pathlib import Path

import pandas as pd

from knownet.errors import InputError
from knownet.io.tables.csv_writer import unescape_formula

#: Columns of names and free text, which stay strings even if every cell looks like a number.
LABEL_COLUMNS = frozenset(
    {
        *("id", "label", "source", "target", "node", "word", "text", "passage"),
        *("name", "item", "condition", "control", "level", "probe", "proposition", "sentence"),
        *("participant", "protocol", "student", "map", "sheet", "rater", "graph", "group"),
        *("pupil", "reference", "term", "same_as", "module"),
        *("concept", "document", "cue", "response", "phrase", "evidence", "first", "second", ""),
    }
)

# The spellings that the writers give to numbers. Others, such as 007 or 1.50, were strings.
_INTEGER = re.compile(r"-?(?:0|[1-9][0-9]*)")
_FLOAT = re.compile(rf"{_INTEGER.pattern}(?:\.(?:0|[0-9]*[1-9]))?(?:e[+-][0-9]{{2,3}})?|-?inf")


def read_result_table(path: Path) -> pd.DataFrame:
    """Return a table of a result directory.

    A column is numeric or Boolean only if all its cells are written as such and its name is not
    in `LABEL_COLUMNS`. An empty cell is then missing; in a column of text, it is an empty string.
    """
    try:
        cells = pd.read_csv(
            path,
            header=None,
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            encoding="utf-8-sig",
        )
    except pd.errors.EmptyDataError:
        return pd.DataFrame()
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or " ".join(str(error).split())
        raise InputError(f"{path} cannot be read ({reason}); repeat the run") from error
    names = [unescape_formula(name) for name in cells.iloc[0]] if len(cells) else []
    if len(names) == 1 and re.search("[;\t]", names[0]):
        raise InputError(f"{path} was saved again with another separator; repeat the run")
    columns = {
        index: _parse_column(cells.iloc[1:, index], name.lower() in LABEL_COLUMNS)
        for index, name in enumerate(names)
    }
    return pd.DataFrame(columns).set_axis(names, axis="columns")


def _parse_column(cells: pd.Series, is_label: bool) -> pd.Series:
    """Return `cells` with their type restored, parsing each distinct value once."""
    codes, distinct = cells.factorize()
    values = _parse_values(distinct.tolist(), is_label)
    return values.take(codes).reset_index(drop=True)


def _parse_values(cells: list[str], is_label: bool) -> pd.Series:
    filled_cells = list(filter(None, cells))
    has_missing = len(filled_cells) < len(cells)
    if not is_label:
        if filled_cells and set(filled_cells) <= {"True", "False"}:
            flags = [cell == "True" if cell else None for cell in cells]
            return pd.Series(flags, dtype="boolean" if has_missing else bool)
        if cells and all(map(_INTEGER.fullmatch, cells)):
            return pd.Series(list(map(int, cells)))
        if all(map(_FLOAT.fullmatch, filled_cells)):
            return pd.Series([float(cell or "nan") for cell in cells], dtype=float)
    return pd.Series(list(map(unescape_formula, cells)), dtype=str)
