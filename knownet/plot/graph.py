"""Figures of one graph."""

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from matplotlib.textpath import text_to_path
from matplotlib.ticker import MaxNLocator

from knownet.graphs import metrics
from knownet.graphs.arrays import AnyGraph, Floats, GraphArrays, to_graph_arrays
from knownet.graphs.robustness import STRATEGIES
from knownet.io.graphs.gexf.writer import NEGATIVE_COLOR
from knownet.plot import styles
from knownet.plot.axes import prepare_axes, set_labels
from knownet.plot.fonts import select_font, suppress_glyph_warnings

_MAX_ARROWS = 400


def network(
    graph: AnyGraph, ax: Axes | None = None, *, size_by: str | None = None, labels: int = 70
) -> Axes:
    """Draw a graph. Line width shows weight; negative links are dashed.

    Parameters
    ----------
    graph
        A NetworkX graph.
    ax
        The Axes to draw on; new ones by default.
    size_by
        The node attribute that sets size. By default the model's choice, or strength.
    labels
        The maximum number of labels. The largest nodes are labelled first, where a label fits.

    Returns
    -------
    Axes
        The Axes that were drawn on.
    """
    arrays = to_graph_arrays(graph)
    graph_attributes = graph.graph if isinstance(graph, nx.Graph) else {}
    ax = prepare_axes(ax, 11, 8)
    ax.set_axis_off()
    if not arrays.nodes:
        return ax
    positions = styles.resolve_positions(arrays)
    sizes = styles.compute_relative_sizes(
        styles.get_size_values(arrays, size_by or graph_attributes.get("size_by"))
    )
    scale = float(np.clip(np.sqrt(80 / len(sizes)), 0.15, 1)) * min(1, ax.bbox.width / 800)
    radius = (4 + 10 * sizes) * scale
    margin = np.maximum(np.ptp(positions, axis=0), 1) * 0.08
    (left, bottom), (right, top) = positions.min(axis=0) - margin, positions.max(axis=0) + margin
    ax.set(xlim=(left, right), ylim=(bottom, top))
    _draw_links(ax, arrays, positions, radius, scale)
    colors = list(arrays.node_data.get("color", styles.compute_node_colors(arrays)))
    x, y = positions.T
    ax.scatter(x, y, (2 * radius) ** 2, colors, edgecolors="white", linewidths=scale, zorder=3)
    _draw_labels(ax, arrays.labels, positions, sizes, radius, labels)

    caption = [graph_attributes.get("links", "").split(". ")[0].rstrip(".")]
    if palette := styles.get_kind_palette(arrays):
        handles = [Line2D([], [], marker="o", ls="", ms=9, color=c) for c in palette.values()]
        columns = max(1, int(ax.bbox.width / ax.figure.dpi / 1.7))  # One row in the top margin
        legend = ax.legend(handles, list(palette), loc="upper center", ncols=columns, frameon=False)
        for text in legend.get_texts():
            text.set_parse_math(False)
            text.set_fontproperties(select_font(text.get_text(), text.get_fontproperties()))
    elif "order" in arrays.node_data and "color" not in arrays.node_data:
        caption.insert(0, "Yellow nodes came first, blue ones last")
    caption_text = "".join(f"{selection}. " for selection in caption if selection)
    ax.text(
        0, 0, caption_text, transform=ax.transAxes, size=9, color="#566573", va="top", wrap=True
    )
    return ax


def degree_distribution(graph: AnyGraph, ax: Axes | None = None, *, log: bool = False) -> Axes:
    """Plot the number of nodes with each degree.

    Parameters
    ----------
    graph
        A NetworkX graph.
    ax
        The Axes to draw on; new ones by default.
    log
        Draw points on logarithmic axes instead of bars.

    Returns
    -------
    Axes
        The Axes that were drawn on.
    """
    counts = metrics.degree_distribution(graph)
    ax = prepare_axes(ax, 6.4, 4.2)
    if log:
        counts.pop(0, None)
        ax.loglog(list(counts), list(counts.values()), "o", color=styles.BLUE)
    else:
        ax.bar(list(counts), list(counts.values()), color=styles.BLUE)
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
        ax.yaxis.set_major_locator(MaxNLocator(integer=True))
    return set_labels(ax, "Degree distribution", "Degree", "Nodes")


def robustness(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot the largest component against the share of nodes or links removed.

    Parameters
    ----------
    table
        The result of `metrics.compute_robustness`.
    ax
        The Axes to draw on; new ones by default.

    Returns
    -------
    Axes
        The Axes that were drawn on.
    """
    ax = prepare_axes(ax, 6.4, 4.4)
    line_styles = (styles.ORANGE, "-"), (styles.BLUE, "--"), (styles.INK, ":")
    for (strategy, label), (color, dashes) in zip(STRATEGIES.items(), line_styles, strict=True):
        curve = table[table["strategy"] == strategy]
        x, y = curve["removed_share"], curve["largest_component_share"]
        ax.plot(x, y, color=color, linestyle=dashes, linewidth=2.2, label=label)
    ax.set(xlim=(0, 1), ylim=(0, 1.03))
    ax.legend(loc="upper center", bbox_to_anchor=(0.5, -0.16), ncols=3, frameon=False)
    return set_labels(
        ax, "Robustness", "Share of nodes or links removed", "Largest component, share of nodes"
    )


def _draw_links(
    ax: Axes, graph: GraphArrays, positions: Floats, radius: Floats, scale: float
) -> None:
    """Draw the links, as arrows if `graph` is directed and has at most `_MAX_ARROWS`."""
    if not len(graph.weight):
        return
    magnitude = np.abs(graph.weight)
    widths = (0.4 + 2 * np.minimum(magnitude / (np.quantile(magnitude, 0.95) or 1), 1.5)) * scale
    negative = graph.weight < 0
    if graph.directed and len(widths) <= _MAX_ARROWS:
        for u, v, width, is_negative in zip(
            graph.source, graph.target, widths, negative, strict=True
        ):
            arrow = {
                "arrowstyle": "-|>",
                "color": NEGATIVE_COLOR if is_negative else styles.GREY,
                "linestyle": "--" if is_negative else "-",
                "linewidth": width * 0.7,
                "shrinkB": radius[v] + 1,
            }
            ax.annotate("", tuple(positions[v]), tuple(positions[u]), arrowprops=arrow, zorder=1)
        return
    lines = np.stack([positions[graph.source], positions[graph.target]], axis=1)
    for selection, color, style in (
        (~negative, styles.GREY, "-"),
        (negative, NEGATIVE_COLOR, "--"),
    ):
        if selection.any():
            collection = LineCollection(
                list(lines[selection]), linewidths=widths[selection], alpha=0.65
            )
            collection.set(color=color, linestyle=style, rasterized=len(lines) > 20_000)
            ax.add_collection(collection)


def _draw_labels(
    ax: Axes, names: list[str], positions: Floats, sizes: Floats, radius: Floats, max_labels: int
) -> None:
    """Draw each label on the first side of its node where it overlaps no other label."""
    points = ax.transData.transform(positions) * 72 / ax.figure.dpi
    bounds = np.array(ax.bbox.extents) * 72 / ax.figure.dpi
    label_boxes: list[tuple[float, float, float, float]] = []
    outline = [withStroke(linewidth=2.5, foreground="white")]
    for i in np.argsort(-sizes, kind="stable")[: 3 * max_labels]:
        name, size = styles.truncate_label(names[i]), 9.5 + 4 * sizes[i]
        font = select_font(name, FontProperties(size=size))
        with suppress_glyph_warnings():
            width = text_to_path.get_text_width_height_descent(name, font, ismath=False)[0]
        y_offset, x_offset = radius[i] + 0.6 * size, radius[i] + width / 2 + 2
        for dx, dy in ((0, -y_offset), (0, y_offset), (x_offset, 0), (-x_offset, 0)):
            x, y = points[i] + (dx, dy)
            box = (x - width / 2 - 1, y - size / 2, x + width / 2 + 1, y + size / 2)
            is_inside = bounds[0] - 20 < box[0] and box[2] < bounds[2] + 20
            is_free = not any(
                box[0] < b[2] and b[0] < box[2] and box[1] < b[3] and b[1] < box[3]
                for b in label_boxes
            )
            # A label that covers another node would be attributed to that node.
            covers_node = dx and ((points > box[:2]) & (points < box[2:])).all(axis=1).any()
            if is_inside and is_free and not covers_node and len(label_boxes) < max_labels:
                label_boxes.append(box)
                text = ax.annotate(name, tuple(positions[i]), (dx, dy), textcoords="offset points")
                text.set(ha="center", va="center", size=size, color=styles.INK, zorder=4)
                text.set(parse_math=False, path_effects=outline, fontfamily=font.get_family())
                break
