"""The figures that `plot.ceci` and `plot.construction_integration` share."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import MaxNLocator

from knownet.core.result import Result
from knownet.errors import InputError
from knownet.models.propositional.outcomes import (
    find_flips,
    find_misconceptions,
    get_boolean_outcomes,
)
from knownet.plot.axes import prepare_axes, set_labels
from knownet.plot.registry import FigureSet
from knownet.plot.styles import BLUE, GREY, INK, KIND_COLORS, ORANGE, truncate_label
from knownet.text.proposition_table import KINDS as KIND_NAMES

__all__ = [
    "cross_scores", "iterations", "matrix", "outcomes", "recall",
    "recall_distribution", "scores",
]  # fmt: skip

_COLOR_BY_KIND = dict(zip(KIND_NAMES, KIND_COLORS, strict=False))
_INDEX_STYLES = {
    "sensitivity": ("Sensitivity", BLUE, "-"),
    "specificity": ("Specificity", ORANGE, "-"),
    "effectiveness": ("Diagnostic effectiveness", INK, "--"),
}
_MAX_BARS = 25
_MAX_MATRIX_SIZE = 40
_MAX_GRID_SIZE = 4  # Rows or columns of `cross_scores`


def iterations(result: Result, step: int | None = None, ax: Axes | None = None) -> Axes:
    """Plot the activations over the iterations of one cycle.

    Parameters
    ----------
    result
        The result of `ConstructionIntegration` or `CECI`.
    step
        The cycle; by default the last.
    ax
        The Axes to draw on; new ones by default.

    Returns
    -------
    Axes
        The Axes that were drawn on.
    """
    reader: Any = result.learner
    text, activations = reader.text, reader.iterations(step)
    ax = prepare_axes(ax, 7.5, 4.4)
    for name in activations:
        i = text.index[name]
        width = 2.6 if i in text.rivals else 1.2
        ax.plot(activations[name], color=_COLOR_BY_KIND[text.units[i].kind], linewidth=width)
    final_activations = activations.iloc[-1].nlargest(14).iloc[::-1]
    label_spacing, height = max(activations.to_numpy().max(initial=0), 0.01) / 20, -np.inf
    for name, value in final_activations.items():
        height = max(value, height + label_spacing)
        ax.text(
            1.01,
            height,
            truncate_label(name, 12),
            transform=ax.get_yaxis_transform(),
            va="center",
            color=INK,
            parse_math=False,
        )
    ax.set(
        xlim=(0, len(activations) - 1),
        ylim=(-label_spacing / 2, max(height, 20 * label_spacing) + label_spacing),
    )
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    _draw_kind_legend(ax, {text.units[text.index[name]].kind for name in activations})
    return set_labels(
        ax, f"Integration in cycle {reader.get_cycle(step).step}", "Iteration", "Activation"
    )


def recall(result: Result, ax: Axes | None = None) -> Axes:
    """Draw the best recalled propositions as bars.

    Parameters
    ----------
    result
        The result of `ConstructionIntegration` or `CECI`.
    ax
        The Axes to draw on; new ones by default.

    Returns
    -------
    Axes
        The Axes that were drawn on.
    """
    reader: Any = result.learner
    top = reader.recalled.nlargest(_MAX_BARS).iloc[::-1]
    units = [reader.text.units[reader.text.index[name]] for name in top.index]
    ax = prepare_axes(ax, 7.5, 1.6 + 0.27 * len(top))
    bars = ax.barh(range(len(top)), top, color=[_COLOR_BY_KIND[unit.kind] for unit in units])
    ax.bar_label(bars, fmt="%.2f", padding=3, color=INK)
    ax.set_yticks(range(len(top)), [truncate_label(u.label, 44) for u in units], parse_math=False)
    ax.margins(x=0.1, y=0.02)
    _draw_kind_legend(ax, {unit.kind for unit in units})
    return set_labels(ax, "Predicted recall", _get_recall_label(reader))


def recall_distribution(result: Result, ax: Axes | None = None) -> Axes:
    """Draw the number of propositions at each level of recall: the paper's Figure 1.

    Parameters
    ----------
    result
        The result of `ConstructionIntegration` or `CECI`.
    ax
        The Axes to draw on; new ones by default.

    Returns
    -------
    Axes
        The Axes that were drawn on.
    """
    reader: Any = result.learner
    ax = prepare_axes(ax, 6.5, 4)
    ax.hist(reader.recalled, bins=20, color=BLUE, edgecolor="white")
    ax.yaxis.set_major_locator(MaxNLocator(integer=True))
    return set_labels(ax, "Distribution of recall", _get_recall_label(reader), "Propositions")


def matrix(table: pd.DataFrame, title: str = "Weights", ax: Axes | None = None) -> Axes:
    """Draw a matrix of weights as a heat map.

    Parameters
    ----------
    table
        A matrix such as ``reader.connectivity()``, ``reader.memory`` or ``reader.weights``.
    title
        The title of the figure.
    ax
        The Axes to draw on; new ones by default.

    Returns
    -------
    Axes
        The Axes that were drawn on.
    """
    ax = prepare_axes(ax, 6.6, 5.6)
    values, n = table.to_numpy(), len(table)
    limit = values.max(initial=0) or 1  # Inhibitory weights would dominate the colour scale.
    colormap = LinearSegmentedColormap.from_list("weights", [ORANGE, "white", KIND_COLORS[0]])
    image = ax.imshow(values, cmap=colormap, vmin=-limit, vmax=limit)
    if n <= 12:
        for row, column in np.argwhere(values.round(2)):
            cell = f"{values[row, column]:.2f}"
            ax.text(column, row, cell, ha="center", va="center", fontsize=9, color=INK)
    else:
        ax.figure.colorbar(image, ax=ax, shrink=0.7, extend="min")
    tick_indices = range(0, n, 1 + n // (_MAX_MATRIX_SIZE + 1))
    names = [truncate_label(str(table.index[i]), 12) for i in tick_indices]
    ax.set_xticks(tick_indices, names, rotation=90, fontsize=9, parse_math=False)
    ax.set_yticks(tick_indices, names, fontsize=9, parse_math=False)
    return set_labels(ax, title, "From", "To")


def scores(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot sensitivity, specificity and effectiveness over the threshold: the paper's Figure 2.

    Parameters
    ----------
    table
        The rows of `score_recall` for one simulation and one protocol.
    ax
        The Axes to draw on; new ones by default.

    Returns
    -------
    Axes
        The Axes that were drawn on.
    """
    if len(table[["simulation", "protocol"]].drop_duplicates()) != 1:
        raise InputError("scores draws one simulation against one protocol; use cross_scores")
    ax = prepare_axes(ax, 6.5, 4.4)
    for column, (label, color, style) in _INDEX_STYLES.items():
        ax.step("threshold", column, style, data=table, where="pre", color=color, label=label)
    for best in table.loc[table["best"], "threshold"]:
        ax.axvline(best, color=GREY, linewidth=1, linestyle=":", label="Best threshold")
    ax.set_ylim(-0.03, 1.03)
    ax.legend(loc="upper center", bbox_to_anchor=(0.5, -0.17), ncols=2, frameon=False)
    simulation, protocol = (
        truncate_label(str(table[c].iloc[0]), 20) for c in ("simulation", "protocol")
    )
    return set_labels(ax, f"Simulated {simulation}, recalled by {protocol}", "Threshold", "Index")


def cross_scores(table: pd.DataFrame) -> Any:
    """Draw `scores` for each simulation and protocol: the paper's Figures 2 and 3.

    Parameters
    ----------
    table
        The table of `score_recall`. The first four simulations and protocols are drawn.

    Returns
    -------
    array of Axes
        A row for each simulation and a column for each protocol.
    """
    rows, columns = (table[name].unique()[:_MAX_GRID_SIZE] for name in ("simulation", "protocol"))
    size = (0.8 + 5.4 * len(columns), 0.6 + 3.5 * len(rows))
    figure, grid = plt.subplots(
        len(rows), len(columns), figsize=size, squeeze=False, layout="constrained"
    )
    for (i, j), ax in np.ndenumerate(grid):
        scores(table[(table["simulation"] == rows[i]) & (table["protocol"] == columns[j])], ax)
        ax.legend().remove()
    handles = grid[0, 0].get_legend_handles_labels()
    figure.legend(*handles, loc="outside lower center", ncols=2 * len(columns), frameon=False)
    return grid


def outcomes(result: Result, outcome: str = "keeps_misconception", ax: Axes | None = None) -> Axes:
    """Plot which readers have an outcome, along the one or two most decisive parameters.

    Parameters
    ----------
    result
        The result of a class with ``vary=``.
    outcome
        A Boolean column of ``result.learners``.
    ax
        The Axes to draw on; new ones by default.

    Returns
    -------
    Axes
        The Axes that were drawn on.
    """
    flips, table = find_flips(result, outcome), result.learners
    varied = list(dict.fromkeys([*flips["parameter"], *result.model.varied]))
    if not varied or len(table) < 2:
        raise InputError("outcomes needs a class whose readers differ; give the model vary=")
    ax = prepare_axes(ax, 7.5, 4.6)
    phrase, x = get_boolean_outcomes(result).get(outcome, f"have {outcome}"), varied[0]
    if len(varied) > 1:
        y_label, share = varied[1], table[outcome].astype(float)
        groups = [("yes", share == 1, ORANGE, "o"), ("no", share == 0, BLUE, "s")]
        for label, group, color, marker in [*groups, ("in part", share % 1 > 0, GREY, "^")]:
            if group.any():
                xs, ys = table.loc[group, varied[:2]].astype(float).to_numpy().T
                ax.scatter(xs, ys, s=26, color=color, marker=marker, label=label)
    else:
        y_label = _plot_contested_recall(ax, result, x, outcome)
    for flip in flips.head(1).itertuples():
        label = f"{'flips' if flip.explained > 0.999 else 'best cut'} at {flip.flips_at:.3g}"
        ax.axvline(flip.flips_at, color=INK, linewidth=1, linestyle=":", label=label)
    legend = ax.legend(loc="upper center", bbox_to_anchor=(0.5, -0.16), ncols=4, frameon=False)
    plt.setp(legend.get_texts(), parse_math=False)
    title = f"{result.summary[outcome]:.0%} of {len(table):,} readers {phrase}"
    return set_labels(ax, title, x, y_label)


def _plot_contested_recall(ax: Axes, result: Result, x: str, outcome: str) -> str:
    """Plot the values that decide `outcome` against the parameter `x`; return the axis label."""
    reader: Any = result.learner
    text, table = reader.text, result.learners.sort_values(x)
    contested = [j for i, rivals in find_misconceptions(text).items() for j in (i, *rivals)][:2]
    columns = {f"{reader.recall_name}_{text.ids[i]}": text.units[i] for i in contested}
    if outcome != "keeps_misconception" or not columns.keys() <= {*table}:
        ax.plot(
            table[x].astype(float), table[outcome].astype(float), "o", color=BLUE, label=outcome
        )
        return "Share"
    for column, unit in columns.items():
        color, label = _COLOR_BY_KIND[unit.kind], truncate_label(unit.label)
        ax.plot(table[x].astype(float), table[column], "o-", ms=4, color=color, label=label)
    return _get_recall_label(reader)


def _get_recall_label(reader: Any) -> str:
    return "Activation in cued recall" if reader.recall_name == "recall" else "Memory strength"


def _draw_kind_legend(ax: Axes, kinds: set[str]) -> None:
    if len(kinds) > 1:
        for kind, name in KIND_NAMES.items():
            if kind in kinds:
                ax.plot([], [], color=_COLOR_BY_KIND[kind], linewidth=6, label=name)
        ax.legend(loc="upper center", bbox_to_anchor=(0.5, -0.17), ncols=3, frameon=False)


def _draw_default_iterations(result: Result) -> Axes | None:
    """Draw the last replayed cycle with a contradiction, or else the first replayed cycle."""
    reader: Any = result.learner
    steps = [c.step for c in reader.network.cycles if c.step in reader.model.replay and c.units]
    contradiction_steps = [
        row.step for row in reader.contradictions.itertuples() if row.met and row.step in steps
    ]
    return (
        iterations(result, contradiction_steps[-1] if contradiction_steps else steps[0])
        if steps
        else None
    )


def _draw_default_matrix(result: Result) -> Axes | None:
    reader: Any = result.learner
    if not 1 < len(reader.get_read_indices()) <= _MAX_MATRIX_SIZE:
        return None
    is_ceci = reader.recall_name == "recall"
    return matrix(
        reader.get_weight_matrix(),
        "Weights between propositions" if is_ceci else "Long-term memory M",
    )


def _draw_default_scores(result: Result) -> Any:
    reader: Any = result.learner
    table = reader.compute_scores()
    return None if table is None else cross_scores(table.assign(simulation="reader"))


def _draw_default_outcomes(result: Result) -> Axes | None:
    if len(result.numbers) < 2 or not result.model.varied:
        return None
    outcome_names = list(get_boolean_outcomes(result))
    varying_names = [name for name in outcome_names if result.learners[name].nunique() > 1]
    return outcomes(result, (varying_names or outcome_names)[0]) if outcome_names else None


FIGURES = FigureSet(
    {
        "outcomes": _draw_default_outcomes,
        "scores": _draw_default_scores,
        "iterations": _draw_default_iterations,
        "matrix": _draw_default_matrix,
        "recall": recall,
        "recall_distribution": recall_distribution,
    },
    in_report=("outcomes", "scores", "iterations", "matrix"),
)
