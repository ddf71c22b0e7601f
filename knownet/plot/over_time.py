"""Figures of a run, step by step."""

from collections.abc import Iterable

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from knownet.core.display import Chart
from knownet.core.result import Result
from knownet.errors import InputError, ParameterError
from knownet.plot import styles
from knownet.plot.axes import prepare_axes, set_labels
from knownet.plot.groups import GROUP_COLORS, add_group_legend, assign_groups
from knownet.plot.series import Activity, select_charts

_RIDGE_HEIGHT = 1.7  # Height of the highest peak, in rows


def landscape(result: Result, ax: Axes | None = None, *, nodes: int = 30) -> Axes:
    """Draw the activation landscape: a ridge over time for each of the most active nodes.

    Parameters
    ----------
    result
        The result of a run.
    ax
        The Axes to draw on; new ones by default.
    nodes
        The maximum number of nodes.

    Returns
    -------
    Axes
        The Axes that were drawn on.
    """
    result = result.first_learner_result
    if (activity := Activity.from_result(result)) is None:
        raise InputError(f"the model {result.model.name} has no activations to draw")
    node_indices, rows = activity.select_most_active(nodes)
    ax = prepare_axes(ax, 10, 1.4 + 0.26 * len(node_indices))
    peak = rows.max(initial=0) or 1
    steps = np.concatenate([[activity.steps[0] - 0.5], activity.steps, [activity.steps[-1] + 0.5]])
    for row, values in enumerate(np.pad(rows, ((0, 0), (1, 1)))):
        ridge = -row + _RIDGE_HEIGHT * values / peak
        ax.fill_between(steps, -row, ridge, color=styles.ORANGE, alpha=0.75, lw=0, zorder=2 * row)
        ax.plot(steps, ridge, color="#8a4b00", lw=0.7, zorder=2 * row + 1)
    names = result.timeline.graph.labels
    labels = [styles.truncate_label(names[i]) for i in node_indices]
    ax.set_yticks(-np.arange(len(node_indices)), labels, parse_math=False)
    ax.set(xlim=(steps[0], steps[-1]), ylim=(0.4 - len(node_indices), _RIDGE_HEIGHT + 0.2))
    ax.spines["left"].set_visible(False)
    ax.tick_params(axis="y", length=0)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    title = f"Activation landscape (highest peak {peak:.2g})"
    return set_labels(ax, title, result.model.display().step.capitalize())


def metric(result: Result, name: str, ax: Axes | None = None, *, by: str | None = None) -> Axes:
    """Plot one column of ``result.steps``. A class gets a line for each learner, and the mean.

    Parameters
    ----------
    result
        The result of a run.
    name
        The column.
    ax
        The Axes to draw on; new ones by default.
    by
        A column of ``result.learners``, such as a varied parameter. Each of its values gets a
        line for the mean of those learners; more than 8 numbers are divided into terciles.

    Returns
    -------
    Axes
        The Axes that were drawn on.
    """
    table = result.records if name in result.records else result.steps
    if name not in table:
        raise ParameterError(f"steps has no column {name!r}; it has {', '.join(table.columns)}")
    table = table.dropna(subset=name)
    groups = {"": table} if by is None else _split_by_learner_column(result, table, by)
    ax = prepare_axes(ax, 6.4, 4)
    if "learner" in table and by is None:
        by_learner = table.pivot(index="step", columns="learner", values=name)
        ax.plot(by_learner.index, by_learner.to_numpy(), color=styles.GREY, lw=0.7, alpha=0.6)
    for (label, rows), color in zip(groups.items(), GROUP_COLORS, strict=False):
        mean = rows.groupby("step")[name].mean()
        marker = "o" if len(mean) < 3 else ""
        ax.plot(mean.index, mean, color=color, lw=2, marker=marker, label=label)
    if by is not None:
        add_group_legend(ax, by)
    ax.xaxis.set_major_locator(MaxNLocator(nbins=6, integer=True, min_n_ticks=1))
    chart = select_charts(result.first_learner_result).get(
        name, Chart(name.replace("_", " ").capitalize(), "")
    )
    return set_labels(ax, chart.title, result.model.display().step.capitalize())


def metrics(
    result: Result, axes: Iterable[Axes] | None = None, *, by: str | None = None
) -> list[Axes]:
    """Plot the model's measures and the graph metrics over time.

    Parameters
    ----------
    result
        The result of a run.
    axes
        One Axes for each measure; a new grid by default.
    by
        A column of ``result.learners`` that divides a class into groups, as for `metric`.

    Returns
    -------
    list of Axes
        The Axes that were drawn on.
    """
    names = list(select_charts(result.first_learner_result))
    if axes is None:
        rows = -(-len(names) // 3)
        figure = plt.figure(figsize=(13, 2.7 * rows), layout="constrained")
        axes = [figure.add_subplot(rows, 3, i + 1) for i in range(len(names))]
    return [metric(result, name, ax, by=by) for name, ax in zip(names, axes, strict=False)]


def _split_by_learner_column(
    result: Result, table: pd.DataFrame, by: str
) -> dict[str, pd.DataFrame]:
    """Return the rows of `table` for each group that the column `by` of ``learners`` defines."""
    groups = result.learners["learner"].groupby(assign_groups(result.learners, by))
    return {
        str(label): table[table["learner"].isin(ids)] if "learner" in table else table
        for label, ids in groups
    }
