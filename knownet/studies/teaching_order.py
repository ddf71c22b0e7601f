"""A suggested teaching order beside the user's own, and its result directory."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from knownet.errors import InputError
from knownet.graphs.arrays import GraphArrays, get_label
from knownet.graphs.flux import resolve_introduction_order
from knownet.graphs.ordering import describe_cycles, format_cycle, plan_order
from knownet.io.files import PathLike
from knownet.io.graphs.files import write_graph
from knownet.io.manifest import write_result_directory
from knownet.io.tables.csv_writer import write_csv
from knownet.report.figures import encode_figure
from knownet.report.graph_export import fill_node_styles
from knownet.report.pages.render import render_template
from knownet.utils.formatting import format_names
from knownet.utils.names import normalize_name

FILENAMES = ("order.csv", "flux.csv", "cycles.csv", "graph.gexf", "flux.png", "report.html")

_OWN_ORDER_DESCRIPTIONS = {
    "list": "your list",
    "attribute": "the attribute order",
    "labels": "the numbers in the labels",
    "derived": "the order of the file",
}


@dataclass(frozen=True)
class OrderComparison:
    """The suggested and the own order of `graph`, whose nodes carry the suggested ``order``."""

    graph: nx.Graph
    order: pd.DataFrame
    flux: pd.DataFrame
    cycles: pd.DataFrame
    summary: dict[str, Any]
    notes: list[str]

    def describe_result(self) -> list[str]:
        """Return sentences that compare the two orders."""
        summary = self.summary
        sentences = [
            f"In the suggested order a link spans {summary['mean_span']:.1f} concepts on average, "
            f"against {summary['own_mean_span']:.1f} in {summary['own_order']}."
        ]
        if self.graph.is_directed():
            sentences.append(
                f"Prerequisites that come too late: {summary['late_prerequisites']:,}, against "
                f"{summary['own_late_prerequisites']:,}."
            )
        return sentences

    def save(self, path: PathLike, record: dict[str, Any], *, force: bool = False) -> None:
        """Write the tables, the graph, the plot and the page; `record` starts the manifest."""
        from knownet.plot.axes import save
        from knownet.plot.concept_map import order_flux

        record = record | {"summary": self.summary, "notes": self.notes}
        with write_result_directory(path, record, force=force) as directory:
            for name in ("order", "flux", "cycles"):
                write_csv(getattr(self, name), directory / f"{name}.csv")
            fill_node_styles(styled_graph := self.graph.copy())
            write_graph(styled_graph, directory / "graph.gexf")
            save(ax := order_flux(self.flux), directory / "flux.png", close=False)
            page = render_template("teaching_order.html", result=self, plot=encode_figure(ax))
            (directory / "report.html").write_text(page, encoding="utf-8")


def compare_orders(
    graph: nx.Graph, own_labels: Sequence[str] | None = None, rng: int = 0
) -> OrderComparison:
    """Suggest an order for `graph`, and compare it with `own_labels` or the graph's own order."""
    plan = plan_order(graph, rng)
    links = list(dict.fromkeys((u, v) for u, v in graph.edges() if u != v))
    if not links:
        raise InputError("the graph has no link between two concepts, so any order is as good")
    own_nodes, own_source = _resolve_own_order(graph, own_labels)
    summary: dict[str, Any] = {"own_order": _OWN_ORDER_DESCRIPTIONS[own_source]}
    flux = pd.DataFrame({"position": np.arange(1, len(graph) + 1)})
    positions = {}
    for prefix, nodes in (("", plan.nodes), ("own_", own_nodes)):
        positions[prefix] = {node: index for index, node in enumerate(nodes, 1)}
        ends = np.array([(positions[prefix][u], positions[prefix][v]) for u, v in links])
        first, last = np.unique(np.sort(ends), axis=0).T
        opened, closed = (np.bincount(end, minlength=len(graph) + 1) for end in (first, last))
        flux[f"{prefix}open_links"] = np.cumsum(opened - closed)[1:]
        summary[f"{prefix}mean_span"] = float(np.mean(last - first))
        late_count = int((ends[:, 0] > ends[:, 1]).sum()) if graph.is_directed() else 0
        summary[f"{prefix}late_prerequisites"] = late_count
    order = {
        "position": flux["position"],
        "concept": [get_label(graph, node) for node in plan.nodes],
        "own_position": [positions["own_"][node] for node in plan.nodes],
    }
    cycles = [
        (get_label(graph, cycle[-1]), get_label(graph, cycle[0]), format_cycle(graph, cycle))
        for cycle in plan.broken_cycles
    ]
    nx.set_node_attributes(ordered_graph := graph.copy(), positions[""], "order")
    return OrderComparison(
        graph=ordered_graph,
        order=pd.DataFrame(order),
        flux=flux,
        cycles=pd.DataFrame(cycles, columns=["ignored_source", "ignored_target", "cycle"]),
        summary=summary | {"broken_cycles": len(cycles)},
        notes=[describe_cycles(graph, plan.broken_cycles)] if cycles else [],
    )


def _resolve_own_order(graph: nx.Graph, labels: Sequence[str] | None) -> tuple[list[Hashable], str]:
    """Return the nodes in the user's order, and the source of that order."""
    if labels is None:
        position, source = resolve_introduction_order(GraphArrays.without_links(graph))
        nodes = list(graph)
        return nodes if source == "derived" else [nodes[i] for i in np.argsort(position)], source
    node_by_label = {get_label(graph, node): node for node in graph}
    node_by_name = {normalize_name(label): node for label, node in node_by_label.items()}
    matches = {
        label: node_by_label.get(label, node_by_name.get(normalize_name(label))) for label in labels
    }
    if unknown := [label for label, node in matches.items() if node is None]:
        raise InputError(f"--own-order has concepts that the graph lacks: {format_names(unknown)}")
    ordered_nodes = dict.fromkeys(matches.values())
    if absent := [get_label(graph, node) for node in graph if node not in ordered_nodes]:
        raise InputError(f"--own-order lacks concepts of the graph: {format_names(absent)}")
    return list(ordered_nodes), "list"
