"""Time series of a run, shared by the figures and the pages."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from knownet.core.display import Chart
from knownet.core.result import Result
from knownet.graphs.arrays import Floats, Ints
from knownet.graphs.timeline import Timeline

GRAPH_CHARTS = {
    "nodes": Chart("Nodes", "In the network so far."),
    "degree": Chart("Mean degree", "Links at a node."),
    "strength": Chart("Mean strength", "The summed weight of a node's links."),
    "clustering": Chart("Clustering", "The share of a node's neighbours that are linked."),
    "weighted_clustering": Chart("Weighted clustering", "Triangles count by their weights."),
    "path_length": Chart("Path length", "Mean hops between nodes of the largest component."),
    "flux_into": Chart("Flux into a node", "Links from earlier nodes that reach or pass it."),
    "flux_around": Chart("Flux around a node", "Links from earlier nodes that pass over it."),
    "components": Chart("Components", "Groups of nodes with no link between them."),
}


def select_charts(result: Result) -> dict[str, Chart]:
    """Return the columns of ``steps`` to plot: the model's first, then the graph metrics."""
    model_charts = dict(result.model.display().charts)
    if not model_charts:
        numeric = result.records.select_dtypes("number").columns.drop(["step"])
        model_charts = {name: Chart(name.replace("_", " ").capitalize(), "") for name in numeric}
    all_charts = model_charts | select_graph_charts(result.steps)
    return {name: chart for name, chart in all_charts.items() if name in result.steps}


def select_graph_charts(steps: pd.DataFrame) -> dict[str, Chart]:
    """Return the graph metrics that are not always 0, as clustering is in a layered network."""
    return {name: chart for name, chart in GRAPH_CHARTS.items() if steps[name].any()}


@dataclass(frozen=True)
class Activity:
    """Positive activations in long form, sorted by step. ``node`` indexes ``nodes``."""

    steps: Ints
    step: Ints
    node: Ints
    value: Floats
    nodes: list[Hashable]

    @classmethod
    def from_result(cls, result: Result) -> Activity | None:
        """Return the activations of the result's learner; None if the model has none."""
        return cls.from_timeline(result.timeline, result.tables.get("activation"))

    @classmethod
    def from_timeline(
        cls, timeline: Timeline, table: pd.DataFrame | None = None
    ) -> Activity | None:
        """Return the activations in `table`, else in the node attribute; None without either."""
        nodes = list(timeline.graph.nodes)
        if table is not None and len(table):
            codes, names = table["node"].factorize()
            node = pd.Index(nodes, tupleize_cols=False).get_indexer(names)[codes]
            step, value = table["step"].to_numpy(), table["activation"].to_numpy()
        elif (series := timeline.series.get("activation")) is not None:
            frame, node = np.nonzero(~np.isnan(series.T))
            step, value = np.array(timeline.steps)[frame], series[node, frame]
        else:
            return None
        row_order = np.flatnonzero((node >= 0) & (value > 0))
        row_order = row_order[np.argsort(step[row_order], kind="stable")]
        return cls(np.unique(step), step[row_order], node[row_order], value[row_order], nodes)

    def select_most_active(self, max_nodes: int) -> tuple[Ints, Floats]:
        """Return the indices of the nodes with the highest total, and their activation by step."""
        totals = np.bincount(self.node, self.value, len(self.nodes))
        node_indices = np.sort(
            np.argsort(-totals, kind="stable")[: min(max_nodes, np.count_nonzero(totals))]
        )
        is_selected = np.isin(self.node, node_indices)
        rows = np.zeros((len(node_indices), len(self.steps)))
        row_indices = np.searchsorted(node_indices, self.node[is_selected])
        rows[row_indices, np.searchsorted(self.steps, self.step[is_selected])] = self.value[
            is_selected
        ]
        return node_indices, rows
