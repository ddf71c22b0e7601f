"""Figures for worksheets and keys, as SVG data URLs that are legible when printed in grey."""

import base64
import io
import re
import threading
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cache, wraps

import matplotlib.style
import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch
from numpy.typing import ArrayLike

from knownet.graphs.arrays import Floats, to_graph_arrays
from knownet.plot import styles
from knownet.plot.axes import prepare_axes, set_labels

_WIDTH_POINTS = 576
_EDGE_COLOR = "#66798b"
_SERIES_COLORS = (styles.BLUE, styles.ORANGE, styles.GREY)
_NODE_STYLE = {"facecolor": "#dcecf7", "edgecolor": styles.BLUE, "linewidth": 0.8}
_HIGHLIGHT_STYLE = {"facecolor": "#f7c55c", "edgecolor": styles.INK, "linewidth": 1.8}
_RC_PARAMS = {
    "axes.titley": 1.0,  # an automatic position measures every tick label
    "font.sans-serif": ["DejaVu Sans"],
    "svg.fonttype": "none",  # text elements are smaller than glyph outlines
    "svg.hashsalt": "knownet",  # deterministic element ids
    "text.color": styles.INK,
}
_LOCK = threading.Lock()  # the axes are reused, and Matplotlib's settings are global
_EXTRA_DECIMALS = re.compile(r"(?<=\d\.\d)\d{3,}")  # Matplotlib writes coordinates with six


def _encode_as_data_url[**P](draw: Callable[P, Axes]) -> Callable[P, str]:
    """Make `draw` ignore the user's Matplotlib style and return its figure as a data URL."""

    @wraps(draw)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> str:
        svg = io.StringIO()
        with _LOCK, matplotlib.style.context(_RC_PARAMS, after_reset=True):
            figure = draw(*args, **kwargs).get_figure(root=True)
            assert figure is not None
            figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
        compact_svg = " ".join(_EXTRA_DECIMALS.sub("", svg.getvalue()).split())
        return "data:image/svg+xml;base64," + base64.b64encode(compact_svg.encode()).decode()

    return wrapper


@_encode_as_data_url
def draw_labeled_graph(
    graph: nx.Graph, highlighted_node: Hashable, height: int, width: int = 510
) -> Axes:
    """Draw a small graph in `width` by `height` points. Negative edges are dashed."""
    ax = _get_diagram_axes(height)
    positions = _scale_positions(graph, (_WIDTH_POINTS - width) / 2, width, 13, height - 26)
    edges = list(graph.edges(data="weight", default=3))
    lines = LineCollection(
        [(positions[u], positions[v]) for u, v, _ in edges],
        colors=_EDGE_COLOR,
        linewidths=[0.45 * abs(weight) for *_, weight in edges],
        linestyles=["--" if weight < 0 else "-" for *_, weight in edges],
    )
    ax.add_collection(lines)
    _draw_node_labels(ax, positions, highlighted_node, 12 if len(graph) < 15 else 10)
    return ax


@_encode_as_data_url
def draw_arc_diagram(graph: nx.DiGraph, highlighted_node: int) -> Axes:
    """Draw consecutive integer nodes in a row, with each edge as an arrow above them."""
    ax = _get_diagram_axes(105)
    positions = dict(zip(graph, np.linspace((30, 13), (546, 13), len(graph)), strict=True))
    for u, v in graph.edges:
        arrow = FancyArrowPatch(positions[u], positions[v], shrinkA=11, shrinkB=11)
        arrow.set_connectionstyle("arc3", rad=-0.55 if v - u > 1 else 0)
        arrow.set(arrowstyle="-|>", mutation_scale=14, color=_EDGE_COLOR, linewidth=1.3)
        ax.add_artist(arrow)
    _draw_node_labels(ax, positions, highlighted_node, 12)
    return ax


@_encode_as_data_url
def draw_graph_panels(graphs: Mapping[str, nx.Graph]) -> Axes:
    """Draw three unlabeled graphs side by side; the keys of `graphs` are their titles."""
    ax = _get_diagram_axes(196)
    for index, (title, graph) in enumerate(graphs.items()):
        positions = _scale_positions(graph, 192 * index + 11, 170, 4, 170)
        # One line broken by NaN is one SVG element, where a collection has one for each edge.
        segments = np.array([(positions[u], positions[v], (np.nan,) * 2) for u, v in graph.edges])
        ax.plot(*segments.reshape(-1, 2).T, color=_EDGE_COLOR, linewidth=0.6)
        ax.plot(*np.transpose(list(positions.values())), "o", color=styles.BLUE, ms=4.5, mew=0)
        ax.text(192 * index + 96, 184, title, size=11, ha="center")
    return ax


@_encode_as_data_url
def draw_bar_chart(
    title: str,
    categories: Sequence[str],
    series: Mapping[str, Iterable[float]],
    value_format: str = "",
) -> Axes:
    """Draw a group of bars for each category, with the value above each bar."""
    ax = _get_chart_axes("bars", 200, title)
    values = np.array([list(row) for row in series.values()])
    centers, bar_width = np.arange(len(categories)), 0.85 / len(series)
    value_format = value_format or ("%.2f" if values.max() < 10 else "%.1f")
    for index, name in enumerate(series):
        x = centers + (index - (len(series) - 1) / 2) * bar_width
        bars = ax.bar(x, values[index], 0.92 * bar_width, color=_SERIES_COLORS[index], label=name)
        ax.bar_label(bars, fmt=value_format, size=9, padding=2)
    ax.set_xticks(centers, categories)
    ax.set(yticks=[], ymargin=0.12)
    if len(series) > 1:
        _draw_legend(ax)
    return ax


@_encode_as_data_url
def draw_line_chart(
    title: str,
    x_label: str,
    series: Mapping[str, tuple[ArrayLike, ArrayLike]],
    ticks: tuple[Sequence[float], Sequence[float]],
    scale: str = "linear",
) -> Axes:
    """Draw each series of x and y values; `ticks` has the ticks of the x and the y axis."""
    ax = _get_chart_axes(f"{scale} lines", 215, title, x_label)
    for color, (name, (x, y)) in zip(_SERIES_COLORS, series.items(), strict=False):
        ax.plot(x, y, "o-", color=color, markersize=4, label=name)
    ax.set(xscale=scale, yscale=scale)
    ax.minorticks_off()
    for axis, values in zip((ax.xaxis, ax.yaxis), ticks, strict=True):
        axis.set_ticks(values, map(str, values))
    _draw_legend(ax)
    return ax


@_encode_as_data_url
def draw_ridge_plot(activations: Mapping[str, Sequence[float]]) -> Axes:
    """Draw the activation of each word over the steps as one ridge."""
    rows = np.pad(np.array(list(activations.values())), ((0, 0), (1, 1)))
    steps = range(1, rows.shape[1] - 1)
    title = f"Activation landscape (highest peak {rows.max():.2g})"
    ax = _get_chart_axes("ridges", 70 + 15 * len(rows), title, "Step")
    for index, row in enumerate(rows):
        x, y = [0.5, *steps, len(steps) + 0.5], index - 1.6 * row / rows.max()
        ax.fill(x, y, facecolor=(styles.ORANGE, 0.75), edgecolor="#8a4b00", linewidth=0.7)
    ax.set_yticks(range(len(rows)), list(activations))
    ax.set(xticks=steps, xmargin=0, ylim=(len(rows) - 0.7, -1.7))
    return ax


@_encode_as_data_url
def draw_digit_code(code: Floats) -> Axes:
    """Draw the active input units of each digit; `code` has a row for each digit."""
    ax = _get_chart_axes("digits", 182, "The units of each digit", "Unit")
    digit_count, unit_count = code.shape
    for color, mask in (("#eef2f6", code == 0), (styles.BLUE, code > 0)):
        digits, units = np.nonzero(mask)
        size = min(400 / unit_count, 120 / digit_count) - 1
        ax.plot(units + 1, digits, "s", color=color, markersize=size, mew=0)
    ax.set(xticks=range(5, unit_count + 1, 5), xlim=(0.4, unit_count + 0.6))
    ax.set(yticks=range(digit_count), ylim=(digit_count - 0.4, -0.6))
    return ax


def _get_diagram_axes(height: int) -> Axes:
    """Return empty, invisible axes that fill the figure, with data coordinates in points."""
    return _remove_data(_create_diagram_axes(height))


def _get_chart_axes(kind: str, height: int, title: str, x_label: str = "") -> Axes:
    """Return empty axes, which keep the settings of the previous chart of this `kind`."""
    return set_labels(_remove_data(_create_chart_axes(kind, height)), title, x_label)


def _remove_data(ax: Axes) -> Axes:
    """Remove the data of the previous figure from `ax`. `Axes.clear` would rebuild the ticks."""
    for artist in filter(None, (*ax.lines, *ax.patches, *ax.collections, *ax.texts, ax.legend_)):
        artist.remove()
    ax.containers.clear()
    ax.relim()
    ax.set(xticks=[], yticks=[])
    return ax


@cache  # Creating axes and their ticks takes longer than drawing a figure.
def _create_diagram_axes(height: int) -> Axes:
    ax = Figure((_WIDTH_POINTS / 72, height / 72)).add_axes((0, 0, 1, 1))
    ax.set(xlim=(0, _WIDTH_POINTS), ylim=(0, height))
    ax.set_axis_off()
    return ax


@cache
def _create_chart_axes(kind: str, height: int) -> Axes:
    """Return axes with fixed margins and label positions, which avoids measuring the labels."""
    size = (_WIDTH_POINTS / 72, height / 72)
    ax = Figure(size).add_axes((0.14, 38 / height, 0.68, 1 - 62 / height), label=kind)
    ax.xaxis.set_label_coords(0.5, -22 / (height - 62))
    ax.yaxis.set_label_coords(0, 0.5)
    return prepare_axes(ax, *size)


def _draw_legend(ax: Axes) -> None:
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=9, handlelength=1)


def _draw_node_labels(
    ax: Axes, positions: Mapping[Hashable, Floats], highlighted_node: Hashable, font_size: int
) -> None:
    for node, (x, y) in positions.items():
        box_style = "circle,pad=0.3" if len(str(node)) == 1 else "round,pad=0.3"
        colors = _HIGHLIGHT_STYLE if node == highlighted_node else _NODE_STYLE
        box = {"boxstyle": box_style, **colors}
        ax.text(x, y, str(node), size=font_size, ha="center", va="center", bbox=box)


def _scale_positions(
    graph: nx.Graph, left: float, width: float, bottom: float, height: float
) -> dict[Hashable, Floats]:
    """Return the position of each node, scaled to fill a rectangle."""
    positions = styles.resolve_positions(to_graph_arrays(graph))
    unit_positions = (positions - positions.min(axis=0)) / np.ptp(positions, axis=0)
    return dict(zip(graph, unit_positions * (width, height) + (left, bottom), strict=True))
