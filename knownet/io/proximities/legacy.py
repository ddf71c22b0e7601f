"""The text format of the older Pathfinder programs: seven header lines, then the values."""

import re
from typing import NamedTuple

import numpy as np

from knownet.errors import LimitError
from knownet.graphs.arrays import Floats
from knownet.graphs.pathfinding import MAX_TERMS
from knownet.io.files import Source
from knownet.io.tables.matrices import parse_row_values
from knownet.io.tables.numbers import is_number
from knownet.io.tables.reader import Row, Table

LEGACY_HEADER = re.compile(
    r"\s*+[^\n,;]{0,80}data[^\n]*\n\s*+(?:dis|sim|prob|related)[^\n]*\n[^\d,;]{0,40}\d",
    re.IGNORECASE,
)

_WORD = re.compile(r"\b(?!inf|nan)[a-z]{3}")
_METRICS = {
    "euclid": "euclidean",
    "city": "cityblock",
    "domin": "chebyshev",
    "hamming": "hamming",
    "cosine": "cosine",
}


class Ratings(NamedTuple):
    """Raw ratings with NaN for missing values, and the direction and scale that the file states."""

    values: Floats
    similarities: bool | None = None
    scale: tuple[float, float] | None = None


def read_legacy(text: str, source: Source) -> Ratings:
    """Parse a Pathfinder text file. Values outside the header's range become NaN."""
    lines = [
        Row(number, re.sub(r"[,;](?=\s|$)|;", " ", line.lower()).split())
        for number, line in enumerate(text.split("\n"), 1)
    ]
    rows = [row for row in lines if row.cells]
    table = Table(rows, source, separator=" ")
    # The fourth line is a comment, which may be blank, so the header is found from its end.
    layout_index = next(
        (i for i in (6, 5) if i < len(rows) and rows[i].cells[0][0].isalpha()), None
    )
    if layout_index is None:
        raise table.build_error(
            "line 7 must name the layout: matrix, upper, lower, list or coordinates"
        )
    term_count = _parse_count(table, rows[2], "the number of terms")
    if term_count > MAX_TERMS:
        raise LimitError(f"{source.name} has more than the limit of {MAX_TERMS:,} terms")
    low, high = (
        table.parse_number(_find_first_number(r), r.number, "the range")
        for r in rows[layout_index - 2 : layout_index]
    )
    layout, body = " ".join(rows[layout_index].cells), rows[layout_index + 1 :]
    if re.search("coord|featur|attrib", layout):
        return Ratings(_compute_point_distances(table, body, term_count), similarities=False)
    if "list" in layout:
        values = _parse_pair_list(table, body, term_count)
    elif re.search("upper|lower|matrix", layout):
        values = _build_matrix(table, _parse_numbers(table, body), term_count, layout)
    else:
        raise table.build_error(
            f"the layout must be matrix, upper, lower, list or coordinates, not {layout[:30]!r}",
            rows[layout_index].number,
        )
    values[(values < low) | (values > high)] = np.nan
    return Ratings(values, not rows[1].cells[0].startswith("dis"), (low, high))


def _find_first_number(row: Row) -> str:
    """Return the first number in `row`, ignoring surrounding text."""
    return next(filter(is_number, row.cells), row.cells[0])


def _parse_count(table: Table, row: Row, description: str) -> int:
    if not (match := re.match(r"0*[1-9]\d{0,17}", _find_first_number(row))):
        raise table.build_error(f"expected {description}, found {row.cells[0][:30]!r}", row.number)
    return int(match[0])


def _parse_numbers(table: Table, rows: list[Row]) -> Floats:
    # Commas separate the values, unless spaces do: then they are decimal commas.
    if all(len(row.cells) == 1 for row in rows) and any(r.cells[0].count(",") > 1 for r in rows):
        rows = [Row(number, cells[0].split(",")) for number, cells in rows]
    return np.concatenate(
        [np.empty(0), *(parse_row_values(table, row, infinite=True) for row in rows)]
    )


def _build_matrix(table: Table, numbers: Floats, term_count: int, layout: str) -> Floats:
    is_triangle = "upper" in layout or "lower" in layout
    expected_count = term_count * (term_count - 1) // 2 if is_triangle else term_count * term_count
    if len(numbers) != expected_count and not (
        is_triangle and len(numbers) == expected_count + term_count
    ):
        raise table.build_error(
            f"{term_count} terms in this layout need {expected_count} values, not {len(numbers)}"
        )
    if not is_triangle:
        return numbers.reshape(term_count, term_count)
    diagonal_offset = int(len(numbers) == expected_count)  # 1 if the diagonal is omitted
    i, j = (
        np.triu_indices(term_count, diagonal_offset)
        if "upper" in layout
        else np.tril_indices(term_count, -diagonal_offset)
    )
    values = np.zeros((term_count, term_count))
    values[i, j] = values[j, i] = numbers
    return values


def _split_settings(rows: list[Row]) -> tuple[list[Row], str, list[Row]]:
    """Return the leading settings rows, their joined text, and the value rows."""
    text_row_indices = [i for i, row in enumerate(rows[:3]) if _WORD.search(" ".join(row.cells))]
    end = (
        text_row_indices[-1] + 1
        if text_row_indices
        else int(bool(rows) and len(rows[0].cells) == 1)
    )
    return rows[:end], " ".join(cell for row in rows[:end] for cell in row.cells), rows[end:]


def _parse_pair_list(table: Table, rows: list[Row], term_count: int) -> Floats:
    """Parse an optional count and symmetry, then lines of two 1-based term numbers and a value."""
    settings_rows, settings, body = _split_settings(rows)
    numbers = _parse_numbers(table, body)
    pair_count = len(numbers) // 3
    if settings_rows and _find_first_number(settings_rows[0])[0].isdigit():
        pair_count = _parse_count(table, settings_rows[0], "the number of pairs")
    if len(numbers) != 3 * pair_count:
        raise table.build_error(
            f"{pair_count} pairs need {3 * pair_count} values, not {len(numbers)}"
        )
    triples = numbers.reshape(-1, 3)
    if len(invalid := triples[:, :2][~np.isin(triples[:, :2], np.arange(1, term_count + 1))]):
        raise table.build_error(
            f"terms are numbered from 1 to {term_count}, but the list has {invalid[0]:g}"
        )
    i, j = triples[:, :2].T.astype(int) - 1
    values = np.full((term_count, term_count), np.nan)
    if not re.search(r"\b(?:(?:a|un|non-? ?|not )sym|(?<!not )(?<!non-)dir)", settings):
        values[j, i] = triples[:, 2]
    values[i, j] = triples[:, 2]
    return values


def _compute_point_distances(table: Table, rows: list[Row], term_count: int) -> Floats:
    """Parse the dimension count, metric and coordinates, and return the pairwise distances."""
    from scipy.spatial.distance import pdist, squareform

    settings_rows, settings, body = _split_settings(rows)
    metrics = [metric for word, metric in _METRICS.items() if word in settings]
    if len(settings_rows) < 2 or not metrics:
        raise table.build_error(
            "coordinates need a line with the number of dimensions, and one with the metric: "
            "Euclidean, city block, dominance, Hamming or cosine"
        )
    numbers, dimension_count = (
        _parse_numbers(table, body),
        _parse_count(table, settings_rows[0], "the number of dimensions"),
    )
    if (
        len(numbers) != term_count * dimension_count or not (abs(numbers) < 1e100).all()
    ):  # so that squares are finite
        raise table.build_error(
            f"{term_count} terms in {dimension_count} dimensions "
            f"need {term_count * dimension_count} numbers below 1e100"
        )
    points = numbers.reshape(term_count, dimension_count)
    if re.search(r"(?<!not )(?<!no )(?<!non-)\bstandard", settings):
        lengths = np.linalg.norm(points, axis=1, keepdims=True)
        points = points / np.where(lengths > 0, lengths, 1)
    distances = squareform(pdist(points, metrics[0]))
    distances *= dimension_count if metrics[0] == "hamming" else 1
    return np.asarray(distances.clip(min=0))
