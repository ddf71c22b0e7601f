"""The adapter for a learner that keeps its state in a NetworkX graph."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import networkx as nx
import numpy as np

from knownet.core.edits import Edit
from knownet.core.network import Network, compute_node_columns
from knownet.errors import EditError, InputError
from knownet.graphs.arrays import Columns, GraphArrays, to_object_array


@dataclass(kw_only=True)
class GraphEdit(Edit):
    """An edit as a pair of graphs, so that it covers every node and link attribute."""

    before: nx.Graph
    after: nx.Graph

    def __bool__(self) -> bool:
        before, after = self.before, self.after
        if set(before) != set(after) or before.number_of_edges() != after.number_of_edges():
            return True
        return any(
            _has_changed(before.nodes[node], data) for node, data in after.nodes(data=True)
        ) or any(
            _has_changed(before.get_edge_data(source, target, {"weight": None}), data)
            for source, target, data in after.edges(data=True)
        )


class GraphNetwork(Network):
    """A `Network` that reads and edits a NetworkX graph in place.

    A link without a ``weight`` has weight 1, and a link with weight 0 is not shown.
    """

    graph: nx.Graph

    def set_graph(self, graph: nx.Graph) -> None:
        """Use `graph` as the current state, and keep the frames recorded so far."""
        if graph.is_multigraph():
            raise InputError(
                f"a learner's network must be a Graph or DiGraph, not a {type(graph).__name__}"
            )
        self.graph = graph

    def snapshot(self) -> GraphArrays:
        arrays = GraphArrays.from_networkx(self.graph)
        arrays = arrays.with_links(arrays.weight != 0)
        derived = compute_node_columns(
            len(arrays.nodes), arrays.source, arrays.target, arrays.weight
        )
        node_data = {**derived, **_to_plain_columns(arrays.node_data)}
        return copy.replace(
            arrays, node_data=node_data, edge_data=_to_plain_columns(arrays.edge_data)
        )

    def compute_edit(self, before: GraphArrays, after: nx.Graph) -> Edit:
        GraphArrays.from_networkx(after, edge_data=False)  # Raises if a weight is not finite.
        return GraphEdit(before=before.to_networkx(), after=after)

    def apply(self, edit: Edit) -> None:
        if isinstance(edit, GraphEdit):
            self._apply_difference(edit.before, edit.after)
            return
        self.graph.add_nodes_from(edit.nodes.items())
        for link, weight in edit.get_link_weights(self.graph.is_directed()).items():
            if weight:
                self.graph.add_edge(*link, weight=weight)
            else:
                self.graph.remove_edges_from([link])
        self.graph.remove_nodes_from(edit.removed)

    def _apply_difference(self, before: nx.Graph, after: nx.Graph) -> None:
        graph = self.graph
        stored_names = {name for _, data in graph.nodes(data=True) for name in data}
        for name in {"order", "strength"} - stored_names:
            old_values = nx.get_node_attributes(before, name)
            for node, value in nx.get_node_attributes(after, name).items():
                if value != old_values.get(node):
                    raise EditError(f"{name} of {node!r} cannot be set; it is computed")
        graph.remove_nodes_from([node for node in before if node not in after])
        graph.remove_edges_from([link for link in before.edges if not after.has_edge(*link)])
        for node, data in after.nodes(data=True):
            graph.add_node(node)
            _update_attributes(graph.nodes[node], before.nodes.get(node, {}), data)
        for source, target, data in after.edges(data=True):
            if data.get("weight") == 0:
                graph.remove_edges_from([(source, target)])
                continue
            graph.add_edge(source, target)
            old_data = before.get_edge_data(source, target, {})
            # A link that was not in `before` may be stored with weight 0.
            new_data = data if old_data else {"weight": 1.0, **data}
            _update_attributes(graph[source][target], old_data, new_data)


def _to_plain_columns(columns: Columns) -> Columns:
    """Return `columns` with only values that can be exported and that no step can mutate."""
    return {
        name: to_object_array(map(_to_plain_value, column)) if column.dtype.hasobject else column
        for name, column in columns.items()
    }


def _to_plain_value(value: object) -> object:
    value = value.item() if isinstance(value, np.generic) else value
    return value if isinstance(value, str | int | float | None) else str(value)


def _is_same_value(old: object, new: object) -> bool:
    return old is new or (np.isscalar(old) and np.isscalar(new) and bool(old == new))


def _has_changed(old: Mapping[str, Any], new: Mapping[str, Any]) -> bool:
    return old.keys() != new.keys() or not all(_is_same_value(old[key], new[key]) for key in old)


def _update_attributes(
    stored: dict[str, Any], old: Mapping[str, Any], new: Mapping[str, Any]
) -> None:
    """Apply the difference between `old` and `new` to `stored`."""
    for name in old.keys() - new.keys():
        stored.pop(name, None)
    for name, value in new.items():
        if name not in old or not _is_same_value(old[name], value):
            stored[name] = value
