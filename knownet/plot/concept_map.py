"""Figures of concept maps: Koponen's node-by-node plots, and the lengths of links."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from knownet.core.result import Result
from knownet.errors import ParameterError
from knownet.graphs import metrics
from knownet.graphs.arrays import AnyGraph, Floats, to_graph_arrays
from knownet.graphs.flux import resolve_introduction_order
from knownet.plot import styles
from knownet.plot.axes import prepare_axes, set_labels
from knownet.plot.registry import FigureSet

__all__ = ["by_node", "link_lengths", "node_by_node"]

_AXIS_LABELS = {
    "degree": ("Degree", "k / D"),
    "clustering": ("Clustering", "C"),
    "flux_into": ("Flux into the node", "D Φ (links)"),
    "flux_around": ("Flux around the node", "D Ψ (links)"),
}


def by_node(source: Result | AnyGraph, metric: str = "degree", ax: Axes | None = None) -> Axes:
    """Plot one metric against the order of introduction, scaled as in the paper's Figs. 4 and 5.

    Parameters
    ----------
    source
        A graph, or a result. A result with an ensemble also gets its mean and central 95%.
    metric
        ``degree``, ``clustering``, ``flux_into`` or ``flux_around``.
    ax
        The Axes to draw on; new ones by default.

    Returns
    -------
    Axes
        The Axes that were drawn on.
    """
    if metric not in _AXIS_LABELS:
        raise ParameterError(f"metric must be {' or '.join(_AXIS_LABELS)}, not {metric}")
    graph = source.graph_arrays if isinstance(source, Result) else to_graph_arrays(source)
    ensemble = getattr(source.learner, "ensemble", None) if isinstance(source, Result) else None
    ax = prepare_axes(ax, 6.4, 3.2)
    if ensemble is not None:
        degrees, values = (
            ensemble.by_node[:, 0],
            ensemble.by_node[:, list(_AXIS_LABELS).index(metric)],
        )
        ensemble_values = _scale_metric(metric, values, degrees.mean(axis=1, keepdims=True))
        x = np.arange(1, ensemble_values.shape[1] + 1)
        low, high = np.quantile(ensemble_values, [0.025, 0.975], axis=0)
        ax.fill_between(x, low, high, color=styles.GREY, alpha=0.25, lw=0, label="95% of maps")
        ax.plot(
            x, ensemble_values.mean(axis=0), color=styles.INK, lw=1, ls="--", label="ensemble mean"
        )
    if graph.nodes:
        graph = graph.with_links(graph.source != graph.target)
        order, columns = np.argsort(resolve_introduction_order(graph)[0]), metrics.by_node(graph)
        map_values = _scale_metric(metric, columns[metric][order], columns["degree"].mean())
        marker = "o" if len(map_values) <= 100 else ""
        x = np.arange(1, len(map_values) + 1)
        ax.plot(x, map_values, marker=marker, ms=4, lw=1.4, color=styles.BLUE, label="this map")
        if (module := graph.node_data.get("module")) is not None:
            for last in np.flatnonzero(module[order][1:] != module[order][:-1]):
                ax.axvline(last + 1.5, color=styles.GREY, lw=0.8, ls=":")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    return set_labels(
        ax, _AXIS_LABELS[metric][0], "Concept, in order of introduction", _AXIS_LABELS[metric][1]
    )


def node_by_node(source: Result | AnyGraph, axes: Any = None) -> Any:
    """Draw all four `by_node` plots. Dotted lines separate the modules.

    Parameters
    ----------
    source
        A graph, or a result. A result with an ensemble also gets its mean and central 95%.
    axes
        Four Axes; a new grid by default.

    Returns
    -------
    array of Axes
        The Axes that were drawn on.
    """
    if axes is None:
        _, axes = plt.subplots(2, 2, figsize=(11, 6.4), layout="constrained")
    for metric, ax in zip(_AXIS_LABELS, np.ravel(axes), strict=True):
        by_node(source, metric, ax)
    if len(ax.get_legend_handles_labels()[1]) > 1:
        handles = ax.get_legend_handles_labels()
        ax.figure.legend(*handles, loc="outside lower center", ncols=3, frameon=False, fontsize=11)
    return axes


def link_lengths(lengths: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot the observed and expected number of links that span each distance.

    Parameters
    ----------
    lengths
        The ``lengths`` table of `fit_maps`.
    ax
        The Axes to draw on; new ones by default.

    Returns
    -------
    Axes
        The Axes that were drawn on.
    """
    ax = prepare_axes(ax, 7, 3.6)
    visible_rows = lengths.loc[
        : ((lengths["observed"] > 0) | (lengths["expected"] > 0.2))[::-1].idxmax()
    ]
    ax.bar(
        visible_rows["distance"],
        visible_rows["observed"],
        color=styles.KIND_COLORS[0],
        label="in the maps",
    )
    ax.plot(
        visible_rows["distance"],
        visible_rows["expected"],
        "o-",
        ms=3,
        color=styles.INK,
        label="fitted model",
    )
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.legend(frameon=False, fontsize=11)
    return set_labels(ax, "How far back links reach", "Steps between the two concepts", "Links")


def order_flux(flux: pd.DataFrame) -> Axes:
    """Plot the open links after each concept, in the suggested order and in the user's own."""
    ax = prepare_axes(None, 7, 4.2)
    ax.plot("position", "own_open_links", "--", data=flux, color=styles.ORANGE, label="your order")
    ax.plot("position", "open_links", data=flux, color=styles.BLUE, lw=2, label="suggested")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True))
    ax.set_ylim(bottom=0)
    ax.legend(frameon=False, fontsize=11)
    return set_labels(ax, "Flux", "Concepts taught", "Open links")


def _scale_metric(metric: str, values: Floats, mean_degree: Any) -> Floats:
    """Divide degrees by `mean_degree` and multiply flux by it, as the paper does."""
    if metric == "clustering":
        return values
    mean_degree = np.where(mean_degree > 0, mean_degree, 1)
    scaled: Floats = values / mean_degree if metric == "degree" else values * mean_degree
    return np.nan_to_num(scaled)  # Flux is undefined in a graph without links.


FIGURES = FigureSet({"node_by_node": node_by_node}, in_report=("node_by_node",))
