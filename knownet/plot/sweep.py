"""Figures of a parameter sweep."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Protocol

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from knownet.errors import ParameterError
from knownet.graphs.arrays import Floats
from knownet.plot import styles
from knownet.plot.axes import prepare_axes, set_labels
from knownet.plot.fonts import suppress_glyph_warnings

__all__ = ["heat_map", "lines"]

_COLORS = (styles.BLUE, styles.ORANGE, "#009e73", "#cc79a7", "#56b4e9", "#d55e00")
_MARKERS = "osD^vP"
_MAX_LINES, _MAX_TICKS = 6, 11
_MAX_ANNOTATED = 8  # cells along a side of a heat map
_SIDE_MARGIN = 0.5  # inches


class SweepTables(Protocol):
    """The attributes of a `Sweep` that its figures read."""

    measures: list[str]
    pruned_measures: list[str]

    @property
    def axes(self) -> dict[str, list[Any]]:
        """The values of each parameter that varies."""

    @property
    def summary(self) -> pd.DataFrame:
        """A row for each combination, in the order of the grid, and each measure."""


def lines(
    sweep: SweepTables,
    measure: str,
    x: str | None = None,
    by: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot a measure's mean and 95% interval against ``x``, with a line for each value of ``by``.

    Other parameters are averaged over.

    Parameters
    ----------
    sweep : Sweep
        The result of `sweep`.
    measure : str
        One of ``sweep.measures``.
    x, by : str, optional
        Parameters that vary. By default, the two with the most values.
    ax : matplotlib.axes.Axes, optional
        The Axes to draw on. By default, a new figure's.

    Returns
    -------
    matplotlib.axes.Axes
        The Axes with the plot.
    """
    names = _select_parameters(sweep, x, by)
    mean, margin = _compute_means(sweep, measure, names)
    ax = prepare_axes(ax, 6.4, 4.2)
    values = sweep.axes[names[0]] if names else ["all runs"]
    groups = sweep.axes[names[1]] if len(names) > 1 else [None]
    is_numeric = _is_numeric(values)
    positions = np.array(values, dtype=float) if is_numeric else np.arange(len(values))
    order = np.argsort(positions)
    needs_colormap = len(groups) > _MAX_LINES
    colors = (
        mpl.colormaps["viridis"](np.linspace(0, 0.9, len(groups))) if needs_colormap else _COLORS
    )
    handles = []
    for i, (y, error) in enumerate(zip(mean[order].T, margin[order].T, strict=True)):
        style: dict[str, Any] = {"color": colors[i], "marker": _MARKERS[i % _MAX_LINES], "ms": 5}
        if is_numeric:
            style["marker"] = style["marker"] if len(positions) <= 30 else ""
            handles += ax.plot(positions[order], y, lw=2, **style)
            ax.fill_between(
                positions[order], y - error, y + error, color=colors[i], alpha=0.18, lw=0
            )
        else:
            shift = 0.5 * (i - (len(groups) - 1) / 2) / len(groups)
            handles.append(ax.errorbar(positions + shift, y, error, ls="", capsize=3, **style)[0])
    if not is_numeric:
        _set_ticks(ax.xaxis, values)
        ax.set_xlim(-0.5, len(values) - 0.5)
    elif len(positions) > 2 and positions.min() > 0 and np.median(positions) < positions.max() / 8:
        ax.set_xscale("log")
    elif (positions == np.rint(positions)).all():
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    if len(names) > 1:
        indices = _subsample_indices(len(groups))
        labels = [_format_label(groups[i]) for i in indices]
        legend = ax.legend(
            [handles[i] for i in indices], labels, title=names[1],
            frameon=False, loc="upper left", bbox_to_anchor=(1, 1),
        )  # fmt: skip
        for text in (*legend.get_texts(), legend.get_title()):
            text.set_parse_math(False)
    y_label = "Mean and 95% interval" if np.nan_to_num(margin).any() else ""
    return set_labels(ax, _format_title(sweep, measure, names), names[0] if names else "", y_label)


def heat_map(
    sweep: SweepTables,
    measure: str,
    x: str | None = None,
    y: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Colour a grid of two parameters by a measure's mean. Any others are averaged over.

    Parameters
    ----------
    sweep : Sweep
        The result of `sweep`.
    measure : str
        One of ``sweep.measures``.
    x, y : str, optional
        Parameters that vary. By default, the two with the most values.
    ax : matplotlib.axes.Axes, optional
        The Axes to draw on. By default, a new figure's.

    Returns
    -------
    matplotlib.axes.Axes
        The Axes with the plot.
    """
    names = _select_parameters(sweep, x, y)
    if len(names) < 2:
        raise ParameterError("a heat map needs two parameters that vary; use lines for one")
    mean, _ = _compute_means(sweep, measure, names)
    ax = prepare_axes(ax, 6.4, 4.2)
    orders = []
    for axis, name in zip((ax.xaxis, ax.yaxis), names, strict=True):
        values = sweep.axes[name]
        orders.append(np.argsort(values) if _is_numeric(values) else np.arange(len(values)))
        _set_ticks(axis, [values[i] for i in orders[-1]])
    mean = mean[np.ix_(*orders)]
    image = ax.imshow(mean.T, cmap="viridis", origin="lower", aspect="auto", interpolation="none")
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)
    if max(mean.shape) > _MAX_ANNOTATED:
        scale = ax.figure.colorbar(image, cax=ax.inset_axes((1.03, 0, 0.04, 1)))
        scale.ax.spines[:].set_visible(False)
    else:
        image.autoscale()
        shades = np.asarray(image.norm(mean))
        for (i, j), value in np.ndenumerate(mean):
            is_dark = np.isfinite(value) and shades[i, j] < 0.6
            text = f"{value:,.0f}" if 1000 <= abs(value) < 1e7 else f"{value:.3g}"
            ax.text(
                i, j, text if np.isfinite(value) else "–", ha="center", va="center", size=9,
                color="white" if is_dark else styles.INK,
            )  # fmt: skip
    return set_labels(ax, _format_title(sweep, measure, names), *names)


def iter_figures(sweep: SweepTables, measures: Iterable[str]) -> Iterator[Figure]:
    """Yield a figure with lines, a heat map or both, for each measure.

    The figure is reused, because creating and laying out Axes costs more than drawing.
    """
    sizes = sorted(map(len, sweep.axes.values()))
    plotters: list[Callable[..., Axes]] = []
    plotters += [lines] if len(sizes) < 2 or sizes[-2] <= _MAX_LINES else []
    plotters += [heat_map] if len(sizes) > 1 else []
    figure = Figure((width := 6.8 * len(plotters), 4.2))
    FigureCanvasAgg(figure)
    axes = figure.subplots(1, len(plotters), squeeze=False)[0]
    for i, measure in enumerate(measures):
        for plotter, ax in zip(plotters, axes, strict=True):
            for artist in (*ax.child_axes, *ax.lines, *ax.collections, *ax.images, *ax.texts):
                artist.remove()
            ax.relim()
            ax.set_ylim(0, 1, auto=True)
            with mpl.rc_context({"axes.titley": 1}):  # skips the search for a position
                plotter(sweep, measure, ax=ax)
        if not i:
            with suppress_glyph_warnings():  # with room for other measures' longer numbers
                figure.tight_layout(rect=(_SIDE_MARGIN / width, 0, 1 - _SIDE_MARGIN / width, 1))
            figure.set_layout_engine(None)
        yield figure


def _select_parameters(sweep: SweepTables, first: str | None, second: str | None) -> list[str]:
    """Return the two parameters to plot: those given, or else those with the most values."""
    for name in (first, second):
        if name is not None and (name not in sweep.axes or first == second):
            varied = ", ".join(sweep.axes) or "none"
            raise ParameterError(f"{name!r} cannot be an axis here; these vary: {varied}")
    remaining = [name for name in sweep.axes if name not in (first, second)]
    remaining.sort(key=lambda name: (-len(sweep.axes[name]), not _is_numeric(sweep.axes[name])))
    candidates = iter(remaining)
    names = [first or next(candidates, None), second or next(candidates, None)]
    return [name for name in names if name]


def _compute_means(sweep: SweepTables, measure: str, names: list[str]) -> tuple[Floats, Floats]:
    """Return the means and their margins of error, with a row for each value of ``names[0]``."""
    if measure not in sweep.measures:
        raise ParameterError(f"no measure {measure!r}; there are {', '.join(sweep.measures)}")
    rows = sweep.summary[sweep.summary["measure"] == measure]
    sizes = {name: len(values) for name, values in sweep.axes.items()}
    shape = [*(sizes[name] for name in names), 1, 1][:2]

    def to_cube(column: pd.Series) -> Floats:
        cube = column.to_numpy(dtype=float).reshape(list(sizes.values()))
        axis_indices = [list(sizes).index(name) for name in names]
        moved: Floats = np.moveaxis(cube, axis_indices, range(len(names))).reshape(*shape, -1)
        return moved

    mean, margin = to_cube(rows["mean"]), to_cube(rows["high"] - rows["mean"])
    # NaN propagates, because the mean of only the remaining combinations would be biased.
    return mean.mean(axis=2), np.sqrt((margin**2).sum(axis=2)) / margin.shape[2]


def _format_title(sweep: SweepTables, measure: str, names: list[str]) -> str:
    """Return the measure's name, its pruning, and the parameters that are averaged over."""
    others = [name for name in sweep.axes if name not in names]
    pruning = " (strongest links)" if measure in sweep.pruned_measures else ""
    return measure + pruning + (f", mean over {' and '.join(others)}" if others else "")


def _is_numeric(values: Sequence[Any]) -> bool:
    """Return whether all values are finite numbers."""
    return all(type(value) in (int, float) and math.isfinite(value) for value in values)


def _format_label(value: object) -> str:
    """Format a value of the grid for a tick or legend."""
    return f"{value:.4g}" if isinstance(value, float) else styles.truncate_label(str(value), 20)


def _subsample_indices(count: int) -> range:
    """Return evenly spaced indices of at most `_MAX_TICKS` of `count` values."""
    return range(0, count, -(-count // _MAX_TICKS))


def _set_ticks(axis: Axis, values: Sequence[object]) -> None:
    """Label `axis` with a subset of `values`."""
    indices = _subsample_indices(len(values))
    labels = [_format_label(values[i]) for i in indices]
    is_crowded = axis is axis.axes.xaxis and len(labels) * max(map(len, labels)) > 48
    rotation: dict[str, Any] = {"rotation": 35, "ha": "right"} if is_crowded else {}
    axis.set_ticks(indices, labels, parse_math=False, **rotation)
