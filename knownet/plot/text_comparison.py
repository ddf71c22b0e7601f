"""The figure of a comparison of texts."""

from collections.abc import Mapping
from typing import Protocol

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from knownet.errors import ParameterError
from knownet.plot.axes import prepare_axes, set_labels
from knownet.plot.groups import GROUP_COLORS, add_group_legend, assign_groups
from knownet.plot.styles import GREY, truncate_label

_MAX_HEIGHT = 40  # inches


class ComparisonTables(Protocol):
    """A comparison of texts, as `compare_texts` or `load_result` returns it."""

    @property
    def tables(self) -> Mapping[str, pd.DataFrame]:
        """The tables by name."""


def comparison(
    result: ComparisonTables,
    name: str = "cohesion",
    ax: Axes | None = None,
    *,
    by: str | None = None,
) -> Axes:
    """Plot a measure for each text, as the mean and the range over readers.

    Parameters
    ----------
    result
        The result of `compare_texts`, or its directory as `load_result` returns it.
    name
        A numeric column of ``result.texts``.
    ax
        The Axes to draw on; new ones by default.
    by
        A varied parameter, or ``"reader"``. Each of its values gets a colour; more than 8 numbers
        are divided into terciles.

    Returns
    -------
    Axes
        The Axes that were drawn on.
    """
    table = result.tables["texts"]
    if name not in (measures := table.select_dtypes(["number", "bool"]).columns):
        raise ParameterError(f"name must be one of {', '.join(measures)}, not {name!r}")
    texts = table["text"].unique()
    groups = table.groupby(np.zeros(len(table)) if by is None else assign_groups(table, by))
    row_height = 0.3 + 0.08 * len(groups)
    ax = prepare_axes(ax, 8, min(1.6 + row_height * len(texts), _MAX_HEIGHT))
    for index, (label, rows) in enumerate(groups):
        values = rows[name].astype(float).groupby(rows["text"]).agg(["mean", "min", "max"])
        values = values.reindex(texts)
        y = np.arange(len(texts)) + 0.6 * ((index + 0.5) / len(groups) - 0.5)
        ax.hlines(y, values["min"], values["max"], color=GROUP_COLORS[index], lw=1.5, alpha=0.6)
        ax.plot(values["mean"], y, "o", color=GROUP_COLORS[index], label=str(label))
    ax.set_yticks(range(len(texts)), list(map(truncate_label, texts)), parse_math=False)
    ax.set_ylim(len(texts) - 0.5, -0.5)
    ax.grid(axis="x", color=GREY, alpha=0.3)
    if by is not None:
        add_group_legend(ax, by)
    title = name.replace("_", " ").capitalize()
    return set_labels(ax, f"{title} by text", title)
