"""Two networks on the same nodes, drawn in one layout."""

import unicodedata
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import networkx as nx
import numpy as np

from knownet.graphs.arrays import Floats
from knownet.plot.styles import truncate_label

MAX_DRAWN_NODES = 500
MAX_DRAWN_LINKS = 5000

_WIDTH, _HEIGHT, _MARGIN = 800, 680, 42
_CHARACTER_WIDTH = 0.58  # relative to the font size


def merge_graphs(graphs: Mapping[str, nx.Graph]) -> nx.Graph:
    """Return the union of two graphs. A link's ``group`` is its graph's name, or ``both``."""
    first, second = graphs.values()
    merged = nx.Graph()
    for node, count in first.nodes(data="list_count"):
        merged.add_node(node, list_count=count + second.nodes[node]["list_count"])
    for name, graph in graphs.items():
        for u, v in graph.edges:
            merged.add_edge(u, v, group="both" if merged.has_edge(u, v) else name)
    return merged


def build_drawing(
    merged: nx.Graph, graphs: Mapping[str, nx.Graph], list_totals: Sequence[int]
) -> dict[str, Any]:
    """Return the SVG geometry of each of `graphs`, at the positions of the nodes in `merged`.

    A node's area grows with its share of its graph's `list_totals`.
    Nodes without a link in either graph are omitted, as are the rarest of too many.
    """
    counts = dict(merged.nodes(data="list_count"))
    nodes = sorted((node for node in merged if merged.degree[node]), key=lambda n: -counts[n])
    nodes = nodes[:MAX_DRAWN_NODES]
    while merged.subgraph(nodes).number_of_edges() > MAX_DRAWN_LINKS:
        nodes = nodes[: len(nodes) * 9 // 10]
    positions = np.array([(merged.nodes[n]["x"], -merged.nodes[n]["y"]) for n in nodes])
    extent = np.array([_WIDTH, _HEIGHT]) - 2 * _MARGIN
    positions = (positions - positions.min(axis=0)) / np.ptp(positions, axis=0).clip(1e-9)
    positions = (_MARGIN + extent * positions).round(1)
    font_size = round(float(np.clip(130 / np.sqrt(len(nodes)), 13, 22)))
    list_counts = np.array([[g.nodes[n]["list_count"] for n in nodes] for g in graphs.values()])
    radii = font_size * (0.15 + 0.5 * np.sqrt(list_counts / np.array(list_totals)[:, None]))
    index = {node: i for i, node in enumerate(nodes)}
    panels = []
    for group, (name, graph) in enumerate(graphs.items()):
        links = [
            (index[u], index[v], all(other.has_edge(u, v) for other in graphs.values()))
            for u, v in graph.subgraph(nodes).edges
        ]
        panels.append(
            {
                "name": name,
                "links": sorted((min(i, j), max(i, j), shared) for i, j, shared in links),
                "radii": radii[group].round(1).tolist(),
                "list_counts": list_counts[group].tolist(),
            }
        )
    return {
        "width": _WIDTH,
        "height": _HEIGHT,
        "font_size": font_size,
        "names": list(map(str, nodes)),
        "positions": positions.tolist(),
        "labels": _position_labels(nodes, positions, radii.max(axis=0), font_size),
        "panels": panels,
        "omitted_count": len(merged) - len(nodes),
    }


def _position_labels(
    nodes: list[Hashable], positions: Floats, radii: Floats, font_size: int
) -> list[Any]:
    """Return each node's label text and centre, and whether it fits without hiding another."""
    occupied = np.hstack([positions - 0.6 * radii[:, None], positions + 0.6 * radii[:, None]])
    labels = []
    for node, position, radius in zip(nodes, positions, radii, strict=True):
        text = truncate_label(str(node), 24)
        width = sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)
        half_size = np.array([_CHARACTER_WIDTH * width + 0.3, 1]) * font_size / 2
        candidates = position + (half_size + radius) * [[0, 1], [0, -1], [1, 0], [-1, 0]]
        candidates = candidates.clip(half_size, (_WIDTH, _HEIGHT) - half_size)
        low, high = candidates[:, None] - half_size, candidates[:, None] + half_size
        collides = np.any(((high > occupied[:, :2]) & (low < occupied[:, 2:])).all(axis=2), axis=1)
        centre, fits = candidates[collides.argmin()], not collides.all()
        if fits:
            occupied = np.vstack([occupied, [*(centre - half_size), *(centre + half_size)]])
        labels.append((text, *centre.round(1).tolist(), fits))
    return labels
