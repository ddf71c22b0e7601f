"""Model-specific panels of the report. These are plain data, which the report renders."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from knownet.graphs.arrays import Floats


@dataclass(frozen=True)
class TablePanel:
    """A table. The page has its first 2,000 rows, and sorts them by any column."""

    title: str
    help: str
    table: pd.DataFrame


@dataclass(frozen=True)
class GridPanel:
    """A heat map that changes with the slider.

    ``values[frame, row, column]`` ranges from 0 to 1, with NaN for an empty cell. Each frame is
    shown from its entry in ``steps`` onwards. ``texts`` has the cell labels, with the same
    indices, and ``scale`` has the legend labels for 0 and 1.
    """

    title: str
    help: str
    rows: Sequence[str]
    columns: Sequence[str]
    steps: Sequence[int]
    values: Floats
    texts: Sequence[Sequence[Sequence[str]]]
    scale: tuple[str, str]


class Shade(NamedTuple):
    """A value from 0 to 1 for the span ``text[start:end]`` of the passage of ``step``."""

    step: int
    start: int
    end: int
    value: float


@dataclass(frozen=True)
class TextPanel:
    """The passages, shaded by value. ``flags`` maps each highlighted step to the reason."""

    title: str
    help: str
    shades: Sequence[Shade]
    scale: tuple[str, str]
    flags: Mapping[int, str] = field(default_factory=dict)


type Panel = TablePanel | GridPanel | TextPanel
