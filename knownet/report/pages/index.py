"""A page that links to several runs."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from knownet.core.result import Result
from knownet.graphs.pruning import prune_links
from knownet.models.registry import MODELS
from knownet.plot import styles
from knownet.report.pages.render import render_template

_MAX_THUMBNAIL_NODES = 250


def render_index(results: Mapping[str, Result]) -> str:
    """Return a page with a card per result. Each key is the directory of that result's report."""
    return render_template("index.html", cards=[_build_card(*item) for item in results.items()])


def _build_card(directory_name: str, result: Result) -> dict[str, Any]:
    """Return the link target, the model's entry and the shapes of a thumbnail of the network."""
    display, graph = result.model.display(), result.graph_arrays
    rank = np.argsort(np.argsort(-styles.get_size_values(graph, display.size_by), kind="stable"))
    graph = styles.apply_node_styles(
        prune_links(graph.with_nodes(rank < _MAX_THUMBNAIL_NODES), 3), display.size_by
    )
    x, y = graph.node_data["x"], -graph.node_data["y"]
    extent = max(np.ptp(x), np.ptp(y) * 16 / 9, 300)
    radius = graph.node_data["size"] * extent / (450 + 60 * np.sqrt(len(x)))
    source, target = graph.source, graph.target
    return {
        "directory_name": directory_name,
        "entry": MODELS[result.model.name],
        "stroke_width": round(extent / 320, 1),
        "view_box": f"{x.min():.0f} {y.min():.0f} {np.ptp(x) + 1:.0f} {np.ptp(y) + 1:.0f}",
        "lines": zip(x[source], y[source], x[target], y[target], strict=True),
        "circles": zip(x, y, radius.round(1), graph.node_data["color"], strict=True),
    }
