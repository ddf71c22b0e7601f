"""Formatting of time-varying values as GEXF intervals."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from knownet.graphs.arrays import Floats, Ints, Mask, to_object_array
from knownet.graphs.timeline import find_value_runs
from knownet.io.graphs.gexf.columns import (
    Piece,
    format_numbers,
    interleave_pieces,
    round_significant,
)

SIGNIFICANT_DIGITS = 5


def round_values(values: Floats) -> Floats:
    """Round `values` to `SIGNIFICANT_DIGITS`, and replace infinities with NaN."""
    return round_significant(np.where(np.isfinite(values), values, np.nan), SIGNIFICANT_DIGITS)


class IntervalFormatter:
    """Formatter of runs of frames as intervals.

    Gephi's intervals are closed, so each ends 0.001 before the next frame. Adjacent intervals
    would be read one step late, and timestamps would be read as 0 between steps. With
    `exact_final`, the values of the last frame are not rounded.
    """

    def __init__(self, steps: Sequence[int], *, exact_final: bool = False) -> None:
        self._exact_final = exact_final
        self._starts = to_object_array(f' start="{step}"' for step in steps)
        self._ends = to_object_array(
            f' end="{step - 0.001:.3f}"/>' for step in [*steps[1:], steps[-1] + 1]
        )
        self.full_interval: str = self._starts[0] + self._ends[-1]

    def format_attvalues(self, series: Mapping[str, Floats]) -> list[Piece]:
        """Return, for each row of each series, one ``attvalue`` per run of equal values."""
        pieces: list[Piece] = []
        for id_, raw_values in series.items():
            values = round_values(raw_values)
            if self._exact_final:
                is_final = np.isfinite(raw_values) & (raw_values == raw_values[:, -1:])
                values = np.where(is_final, raw_values, values)
            row, first, last = find_value_runs(values)
            prefix: list[Piece] = [
                f'<attvalue for="{id_}" value="',
                format_numbers(values[row, first]),
                '"',
            ]
            pieces.append(self._join_by_row(prefix, row, first, last, len(values)))
        return pieces

    def format_spells(self, present: Mask) -> list[Piece]:
        """Return each row's ``spells`` element, which lists the intervals in which it exists."""
        spans = find_value_runs(np.where(present, 1.0, np.nan))
        return ["<spells>", self._join_by_row(["<spell"], *spans, len(present)), "</spells>"]

    def _join_by_row(
        self, prefix: Sequence[Piece], row: Ints, first: Ints, last: Ints, row_count: int
    ) -> list[str]:
        pieces = [*prefix, self._starts[first].tolist(), self._ends[last].tolist()]
        flat = interleave_pieces(pieces, len(row))
        offsets = len(pieces) * np.searchsorted(row, np.arange(row_count + 1))
        return ["".join(flat[a:b]) for a, b in pairwise(offsets.tolist())]
