"""Read-only graph snapshots, and edits of a network."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any, NoReturn

import networkx as nx

from knownet.errors import EditError
from knownet.graphs.arrays import GraphArrays, to_graph_arrays

_EDIT_ADVICE = "change the network inside `with learner.edit() as graph:`, or work on graph.copy()"
_MUTATING_METHODS = (
    "add_node",
    "add_nodes_from",
    "add_edge",
    "add_edges_from",
    "add_weighted_edges_from",
    "remove_node",
    "remove_nodes_from",
    "remove_edge",
    "remove_edges_from",
    "clear",
    "clear_edges",
)


class Snapshot:
    """A NetworkX graph that can be annotated, and that raises `EditError` when it is changed."""

    def __init__(self, arrays: GraphArrays, graph_attributes: dict[str, str]) -> None:
        self.graph = arrays.to_networkx()
        self.graph.graph.update(graph_attributes)
        self._weights = [weight for _, _, weight in self.graph.edges(data="weight")]
        for name in _MUTATING_METHODS:
            setattr(self.graph, name, _raise_edit_error)
        self.graph.frozen = True  # `networkx.is_frozen` reads this attribute.

    def check(self) -> None:
        """Restore the weights, and raise `EditError` if one had been changed."""
        changed_link = None
        for (u, v, data), weight in zip(self.graph.edges(data=True), self._weights, strict=True):
            if data.get("weight") != weight:
                changed_link, data["weight"] = changed_link or (u, v), weight
        if changed_link:
            source, target = changed_link
            raise EditError(
                f"the weight of {source!r} - {target!r} was changed on a snapshot, "
                f"which the model does not read; {_EDIT_ADVICE}"
            )


def _raise_edit_error(*args: Any, **kwargs: Any) -> NoReturn:
    raise EditError(f"this graph is a snapshot; {_EDIT_ADVICE}")


@dataclass
class Edit:
    """Changes to a network.

    Attributes
    ----------
    nodes
        Nodes to add if they are new, with the attributes to set on them.
    removed
        Nodes to remove, with all their links.
    weights
        The new weight of each link. 0 removes the link.
    directed
        Whether each link has a direction.
    """

    nodes: dict[Hashable, dict[str, Any]] = field(default_factory=dict)
    removed: list[Hashable] = field(default_factory=list)
    weights: dict[tuple[Hashable, Hashable], float] = field(default_factory=dict)
    directed: bool = False

    def __bool__(self) -> bool:
        return bool(self.nodes or self.removed or self.weights)

    @classmethod
    def from_difference(cls, before: GraphArrays, after: nx.Graph) -> Edit:
        """Return the edit that turns `before` into `after`."""
        edit = cls(directed=before.directed)
        old_nodes = dict(before.iter_nodes())
        for node, data in after.nodes(data=True):
            old_data = old_nodes.get(node, {})
            changed = {name: value for name, value in data.items() if value != old_data.get(name)}
            if changed or node not in old_nodes:
                edit.nodes[node] = changed
        edit.removed = [node for node in before.nodes if node not in after]
        old_links = dict(_iter_link_weights(before))
        for (u, v), weight in _iter_link_weights(to_graph_arrays(after)):
            pair = (v, u) if not before.directed and (v, u) in old_links else (u, v)
            if old_links.pop(pair, 0.0) != weight:
                edit.weights[pair] = weight
        edit.weights |= {(u, v): 0.0 for u, v in old_links if u in after and v in after}
        return edit

    @classmethod
    def from_prior(cls, prior: GraphArrays) -> Edit:
        """Return the edit that adds the nodes and links of `prior`. Parallel links are summed."""
        edit = cls(nodes={node: {} for node in prior.nodes}, directed=prior.directed)
        for pair, weight in _iter_link_weights(prior):
            edit.weights[pair] = edit.weights.get(pair, 0.0) + weight
        return edit

    def get_link_weights(self, directed: bool) -> dict[tuple[Hashable, Hashable], float]:
        """Return the weights for a directed or an undirected network.

        An undirected link becomes two links in a directed network. Two opposite links become one
        undirected link, with the weight of larger magnitude.
        """
        if directed:
            backward = {} if self.directed else {(v, u): w for (u, v), w in self.weights.items()}
            return backward | self.weights
        merged: dict[tuple[Hashable, Hashable], float] = {}
        for (u, v), weight in self.weights.items():
            pair = (v, u) if (v, u) in merged else (u, v)
            merged[pair] = max(weight, merged.get(pair, 0.0), key=abs)
        return merged


def _iter_link_weights(graph: GraphArrays) -> Iterator[tuple[tuple[Hashable, Hashable], float]]:
    pairs = zip(graph.keys(graph.source), graph.keys(graph.target), strict=True)
    return zip(pairs, graph.weight.tolist(), strict=True)
