"""Node positions, sizes and colours, shared by the figures, the pages and the Gephi files."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knownet.graphs.arrays import Floats, GraphArrays, to_floats, to_object_array
from knownet.graphs.layout import compute_layout
from knownet.graphs.metrics import strength
from knownet.graphs.timeline import Timeline

# From Okabe and Ito's palette, which stays distinct under the common colour-vision deficiencies.
BLUE, ORANGE, INK, GREY = "#0072b2", "#e69f00", "#1b2733", "#8fa1b3"
KIND_COLORS = ("#56b4e9", "#009e73", "#cc79a7", "#0072b2", "#f0e442", "#999999")
# Luminance falls monotonically, so the order remains visible without hue.
ORDER_COLORS = ("#f3e37c", "#8fd0a0", "#45aec0", "#4a80c4")

GEPHI_SCALE = 60.0  # Gephi coordinates per layout unit
_REMOVED_LINK_FACTOR = 0.1  # Layout weight of links that are absent from the last frame


def get_size_values(graph: GraphArrays, size_by: str | None) -> Floats:
    """Return the magnitude of the node attribute `size_by`, or else of each node's strength."""
    column = graph.node_data.get(size_by or "strength")
    values = np.abs(to_floats(list(strength(graph).values()) if column is None else column))
    return np.where(np.isfinite(values), values, 0)


def compute_relative_sizes(values: Floats) -> Floats:
    """Scale `values` to radii from 0 to 1, such that area grows with the value."""
    roots = np.sqrt(values)
    extent = np.ptp(roots) if len(roots) else 0
    sizes: Floats = (roots - roots.min()) / extent if extent > 1e-9 else np.full(len(roots), 0.4)
    return sizes


def get_kind_palette(graph: GraphArrays) -> dict[str, str]:
    """Return a colour for each value of the node attribute ``kind``; empty for fewer than two."""
    kinds = dict.fromkeys(str(kind) for kind in graph.node_data.get("kind", ()) if kind is not None)
    if len(kinds) < 2:
        return {}
    return {kind: KIND_COLORS[index % len(KIND_COLORS)] for index, kind in enumerate(kinds)}


def compute_node_colors(graph: GraphArrays) -> NDArray[Any]:
    """Colour nodes by kind if there are several kinds, else by order of introduction."""
    if palette := get_kind_palette(graph):
        return to_object_array(palette.get(str(kind), GREY) for kind in graph.node_data["kind"])
    order = to_floats(graph.node_data.get("order", []))
    if len(order) < 2 or not np.isfinite(order).all():
        return to_object_array([KIND_COLORS[0]] * len(graph.nodes))
    relative_rank = np.argsort(np.argsort(order, kind="stable")) / (len(order) - 1)
    stops = np.array([list(bytes.fromhex(color[1:])) for color in ORDER_COLORS])
    rgb = [np.interp(relative_rank, np.linspace(0, 1, len(stops)), channel) for channel in stops.T]
    return to_object_array(
        "#" + bytes(row).hex() for row in np.rint(rgb).astype(np.uint8).T.tolist()
    )


def resolve_positions(graph: GraphArrays) -> Floats:
    """Return the node attributes ``x`` and ``y`` if every node has them, else a layout."""
    axes = [to_floats(graph.node_data.get(axis, [None])) for axis in "xy"]
    if all(len(axis) == len(graph.nodes) and np.isfinite(axis).all() for axis in axes):
        return np.array(axes).T
    return compute_layout(graph)


def apply_node_styles(
    graph: GraphArrays, size_by: str | None, positions: Floats | None = None
) -> GraphArrays:
    """Return `graph` with ``x``, ``y``, ``size`` and ``color`` on every node, in Gephi's units."""
    positions = resolve_positions(graph) if positions is None else positions
    x, y = np.round(positions * GEPHI_SCALE, 1).T
    size = np.round(8 + 22 * compute_relative_sizes(get_size_values(graph, size_by)), 1)
    defaults = {"size": size, "color": compute_node_colors(graph)}
    return replace(graph, node_data={**defaults, **graph.node_data, "x": x, "y": y})


def apply_timeline_styles(timeline: Timeline, size_by: str | None) -> Timeline:
    """Style `timeline` for its last frame. Earlier links position only the removed nodes."""
    graph = timeline.graph
    is_final_link, is_final_node = ~np.isnan(timeline.weights[:, -1]), timeline.present[:, -1]
    has_removed_end = ~(is_final_node[graph.source] & is_final_node[graph.target])
    factors = np.where(is_final_link, 1, _REMOVED_LINK_FACTOR)
    weighted_graph = replace(graph, weight=factors * graph.weight)
    positions = resolve_positions(weighted_graph.with_links(is_final_link | has_removed_end))
    return replace(timeline, graph=apply_node_styles(graph, size_by, positions))


def copy_node_styles(graph: GraphArrays, styled_graph: GraphArrays) -> GraphArrays:
    """Return `graph` with the position, size and colour that each node has in `styled_graph`."""
    index_by_node = {node: index for index, node in enumerate(styled_graph.nodes)}
    indices = [index_by_node[node] for node in graph.nodes]
    styles = {name: styled_graph.node_data[name][indices] for name in ("x", "y", "size", "color")}
    return replace(graph, node_data={**graph.node_data, **styles})


def truncate_label(label: str, max_length: int = 34) -> str:
    """Return `label` on one line, truncated at a word boundary before `max_length`."""
    label = " ".join(label.split())
    if len(label) <= max_length:
        return label
    return label[:max_length].rsplit(" ", 1)[0].rstrip(",;:") + "…"
