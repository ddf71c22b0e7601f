"""Grouping of readers or learners by a column, for the ``by`` argument of figures."""

import pandas as pd
from matplotlib.axes import Axes

from knownet.errors import ParameterError
from knownet.plot.fonts import apply_fallback_fonts
from knownet.plot.styles import BLUE, ORANGE

GROUP_COLORS = (BLUE, ORANGE, "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#1b2733", "#999999")

_QUANTILE_COUNT = 3


def assign_groups(table: pd.DataFrame, by: str) -> pd.Series:
    """Return the column `by` as ordered labels. Numbers with many values fall into terciles."""
    if by not in table:
        raise ParameterError(f"by must be one of {', '.join(table.columns)}, not {by!r}")
    values = table[by]
    if values.nunique(dropna=False) <= len(GROUP_COLORS):
        codes, levels = values.factorize(sort=True, use_na_sentinel=False)
        labels = [f"{level:.12g}" if isinstance(level, float) else str(level) for level in levels]
        return pd.Series(pd.Categorical.from_codes(codes, pd.Index(labels)), table.index)
    if not pd.api.types.is_numeric_dtype(values):
        raise ParameterError(
            f"by={by!r} has {values.nunique():,} values, and the limit is {len(GROUP_COLORS)}"
        )
    bins = pd.qcut(values, _QUANTILE_COUNT, duplicates="drop")
    return bins.cat.rename_categories(lambda bounds: f"{bounds.left:g} to {bounds.right:g}")


def add_group_legend(ax: Axes, by: str) -> None:
    """Add a legend of the labelled artists to the right of `ax`, as plain text."""
    legend = ax.legend(title=by, frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    for text in (legend.get_title(), *legend.get_texts()):
        text.set_parse_math(False)
    apply_fallback_fonts(ax)
