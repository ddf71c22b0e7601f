"""Styles and file names for the export of a user's graph."""

import re
from collections.abc import Callable, Iterable

import networkx as nx
import numpy as np

from knownet.graphs.arrays import Floats, GraphArrays, to_graph_arrays
from knownet.graphs.layout import compute_layout
from knownet.io.graphs.values import get_screen_positions
from knownet.plot import styles

_WINDOWS_DEVICE_NAME = re.compile(r"(?:con|prn|aux|nul|(?:com|lpt)[\d¹²³]) *", re.IGNORECASE)


def fill_node_styles(graph: nx.Graph, arrays: GraphArrays | None = None) -> None:
    """Add the positions, sizes and colours that the nodes lack, keeping an existing layout.

    `arrays` is `graph` as arrays, if it has been converted already.
    """
    screen_positions = get_screen_positions(graph)
    if not len(graph) or (
        screen_positions is not None and all("size" in d for d in graph.nodes.values())
    ):
        return
    arrays = arrays or to_graph_arrays(graph)
    positions = (
        None if screen_positions is None else _normalize_positions(screen_positions * (1, -1))
    )
    styled_graph = styles.apply_node_styles(
        arrays, None, compute_layout(arrays) if positions is None else positions
    )
    for node, data in styled_graph.iter_nodes():
        graph.nodes[node].update(
            {name: data[name] for name in ("x", "y", "size", "color") if name in data}
        )


def _normalize_positions(positions: Floats) -> Floats | None:
    """Scale `positions` to the layout's units; return None if most nodes coincide."""
    from scipy.spatial import KDTree

    median_distance = np.median(KDTree(positions).query(positions, k=2)[0][:, 1])
    return (
        (positions - positions.mean(axis=0)) * 1.5 / median_distance
        if median_distance > 0
        else None
    )


def build_file_stems(names: Iterable[str], transform: Callable[[str], str] = str) -> dict[str, str]:
    """Return a distinct file stem for each name, valid on every operating system."""
    stems: dict[str, str] = {}
    used_stems = set()
    for name in names:
        stem = base = re.sub(r"[^\w .()-]", "_", transform(name))[:60].strip(" .") or "map"
        if _WINDOWS_DEVICE_NAME.fullmatch(stem.partition(".")[0]):  # aux.1.csv is a device too
            stem = base = stem.replace(".", "_")
        copy_number = 1
        while stem.casefold() in used_stems or _WINDOWS_DEVICE_NAME.fullmatch(stem):
            copy_number += 1
            stem = f"{base}-{copy_number}"
        used_stems.add(stem.casefold())
        stems[name] = stem
    return stems
