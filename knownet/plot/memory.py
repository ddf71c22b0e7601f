"""Figures of working and long-term memory."""

import numpy as np
from matplotlib.axes import Axes

from knownet.core.result import Result
from knownet.errors import InputError
from knownet.graphs import metrics
from knownet.graphs.arrays import AnyGraph
from knownet.models.memory.learner import DocumentReader
from knownet.plot import styles
from knownet.plot.axes import prepare_axes, set_labels
from knownet.plot.graph import network
from knownet.plot.registry import FigureSet

__all__ = ["degree_tail", "working_memory"]


def degree_tail(graph: AnyGraph, ax: Axes | None = None) -> Axes:
    """Plot the share of words with at least each degree, and the power law that fits the tail.

    Parameters
    ----------
    graph
        A NetworkX graph.
    ax
        The Axes to draw on; new ones by default.

    Returns
    -------
    Axes
        The Axes that were drawn on.
    """
    from scipy.special import zeta

    ax = prepare_axes(ax, 6.4, 4.2)
    counts = {k: count for k, count in metrics.degree_distribution(graph).items() if k}
    if counts:
        degrees = np.array(list(counts))
        share = np.cumsum(list(counts.values())[::-1])[::-1] / sum(counts.values())
        ax.loglog(degrees, share, "o", ms=4, color=styles.BLUE, label="Words")
        fit = metrics.degree_exponent(graph)
        if np.isfinite(fit["exponent"]):
            tail = degrees >= fit["k_min"]
            tail_mass = zeta(fit["exponent"], degrees[tail])
            label = f"Power law from k = {fit['k_min']:g}, exponent {fit['exponent']:.2f}"
            ax.loglog(
                degrees[tail],
                share[tail][0] * tail_mass / tail_mass[0],
                color=styles.ORANGE,
                label=label,
            )
        ax.legend(frameon=False, loc="lower left")
    return set_labels(ax, "The tail of the degrees", "Degree k", "Share with k or more links")


def working_memory(result: Result, ax: Axes | None = None, *, step: int | None = None) -> Axes:
    """Draw the working memory of one document.

    Parameters
    ----------
    result
        The result of `AssociativeMemory`.
    ax
        The Axes to draw on; new ones by default.
    step
        The document's number; by default, the one that the report replays.

    Returns
    -------
    Axes
        The Axes that were drawn on.
    """
    if not isinstance(learner := getattr(result, "learner", None), DocumentReader):
        raise InputError("this figure needs the result of AssociativeMemory(...).run()")
    graph = learner.working_memory(step or learner.replay_step)
    return set_labels(network(graph, ax), "Working memory")


FIGURES = FigureSet(
    {
        "degree_tail": lambda result: degree_tail(result.graph_arrays),
        "working_memory": lambda result: working_memory(result) if result.model.steps else None,
    }
)
