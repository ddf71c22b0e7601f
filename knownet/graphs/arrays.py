"""A graph stored as arrays: the output of the models and the input of the metrics."""

import math
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, compress
from typing import Any, Literal

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from knownet.errors import InputError

type Ints = NDArray[np.int64]
type Floats = NDArray[np.float64]
type Mask = NDArray[np.bool_]
type Columns = Mapping[str, NDArray[Any]]
type Edge = tuple[Hashable, Hashable, dict[str, Any]]
type Seed = int | np.random.Generator | None
type Links = int | Literal["all"]


@dataclass(frozen=True, eq=False)
class GraphArrays:
    """A graph with one array per node or link attribute.

    An undirected link is listed once. ``None`` in a column means that the attribute is not set.

    Parameters
    ----------
    nodes : sequence
        The node keys.
    source, target : numpy.ndarray
        Link ``e`` runs from ``nodes[source[e]]`` to ``nodes[target[e]]``.
    weight : numpy.ndarray
        The weight of each link.
    directed : bool
        Whether links have a direction.
    multigraph : bool
        Whether parallel links are allowed.
    node_data, edge_data : mapping of str to numpy.ndarray
        The attribute columns.
    """

    nodes: Sequence[Hashable]
    source: Ints
    target: Ints
    weight: Floats
    directed: bool = False
    multigraph: bool = False
    node_data: Columns = field(default_factory=dict)
    edge_data: Columns = field(default_factory=dict)

    @classmethod
    def from_networkx(cls, graph: nx.Graph, *, edge_data: bool = True) -> GraphArrays:
        """Convert a NetworkX graph. A link without a weight gets 1.

        Parameters
        ----------
        graph : networkx.Graph
            The graph to copy.
        edge_data : bool
            Also copy the link attributes other than the weight.

        Returns
        -------
        GraphArrays
            The nodes and links of `graph`.
        """
        index = {node: i for i, node in enumerate(graph)}
        arrays = cls.without_links(graph)
        if graph.is_multigraph():
            return arrays.with_edges(graph.edges(data=True), index, edge_data)
        # This is the order of ``graph.edges``, without a Python loop over the links.
        rows = [*map(dict(graph.adjacency()).__getitem__, arrays.nodes)]
        source = np.repeat(np.arange(len(rows)), np.fromiter(map(len, rows), np.int64))
        target = np.fromiter(map(index.__getitem__, chain.from_iterable(rows)), np.int64)
        data: Iterable[dict[str, Any]] = chain.from_iterable(row.values() for row in rows)
        if not arrays.directed:
            keep = source <= target
            source, target, data = source[keep], target[keep], compress(data, keep.tolist())
        return arrays._with_link_data(source, target, list(data), edge_data)

    @classmethod
    def without_links(cls, graph: nx.Graph) -> GraphArrays:
        """Convert only the nodes of a NetworkX graph.

        Parameters
        ----------
        graph : networkx.Graph
            The graph to copy.

        Returns
        -------
        GraphArrays
            The nodes of `graph`, with their attributes and no links.
        """
        empty, data = np.arange(0), _to_columns([data for _, data in graph.nodes(data=True)])
        directed, multigraph = graph.is_directed(), graph.is_multigraph()
        return cls(list(graph), empty, empty, np.zeros(0), directed, multigraph, data)

    def with_edges(
        self, edges: Iterable[Edge], index: Mapping[Hashable, int], edge_data: bool = True
    ) -> GraphArrays:
        """Replace the links.

        Parameters
        ----------
        edges : iterable of tuple
            The two nodes and the attributes of each link.
        index : mapping
            The index of each node in `nodes`.
        edge_data : bool
            Also copy the link attributes other than the weight.

        Returns
        -------
        GraphArrays
            The same nodes with the new links.
        """
        # Flat lists avoid a tuple per link, which would trigger frequent garbage collection.
        sources, targets, rows = [], [], []
        for u, v, data in edges:
            sources.append(index[u])
            targets.append(index[v])
            rows.append(data)
        endpoints = np.array(sources, dtype=np.int64), np.array(targets, dtype=np.int64)
        return self._with_link_data(*endpoints, rows, edge_data)

    def _with_link_data(
        self, source: Ints, target: Ints, rows: list[dict[str, Any]], edge_data: bool
    ) -> GraphArrays:
        """Replace the links by those with the attributes `rows`, and validate their weights."""
        weight = to_floats(raw_weights := [row.get("weight", 1.0) for row in rows])
        for link in np.flatnonzero(~np.isfinite(weight)):
            u, v = self.nodes[source[link]], self.nodes[target[link]]
            raise build_weight_error(u, v, raw_weights[link])
        return replace(
            self,
            source=source,
            target=target,
            weight=weight,
            edge_data=_to_columns(rows, skip="weight") if edge_data else {},
        )

    def to_networkx(self) -> nx.Graph:
        """Convert to a NetworkX graph.

        Returns
        -------
        networkx.Graph
            A graph of the matching class, whose attributes are plain Python values.
        """
        kinds = (nx.MultiGraph, nx.MultiDiGraph) if self.multigraph else (nx.Graph, nx.DiGraph)
        graph = kinds[self.directed]()
        graph.add_nodes_from(self.iter_nodes())
        graph.add_edges_from(self.edges())
        return graph

    def iter_nodes(self) -> Iterator[tuple[Hashable, dict[str, Any]]]:
        """Iterate over the nodes.

        Returns
        -------
        iterator of tuple
            The key and the attributes of each node.
        """
        return zip(self.nodes, _to_rows(self.node_data, len(self.nodes)), strict=True)

    def edges(self) -> Iterator[Edge]:
        """Iterate over the links, like ``networkx.Graph.edges(data=True)``.

        Returns
        -------
        iterator of tuple
            The two nodes and the attributes of each link.
        """
        rows = _to_rows({"weight": self.weight, **self.edge_data}, len(self.weight))
        return zip(self.keys(self.source), self.keys(self.target), rows, strict=True)

    def keys(self, indices: Ints) -> list[Hashable]:
        """Look up nodes by index.

        Parameters
        ----------
        indices : numpy.ndarray
            Indices into `nodes`.

        Returns
        -------
        list
            The node keys.
        """
        return list(map(self.nodes.__getitem__, indices.tolist()))

    @property
    def labels(self) -> list[str]:
        """The display name of each node: its ``label`` attribute, or else its key."""
        labels = self.node_data.get("label", [None] * len(self.nodes))
        pairs = zip(self.nodes, labels, strict=True)
        return [str(node if label is None else label) for node, label in pairs]

    def with_links(self, keep: Mask | Ints | slice) -> GraphArrays:
        """Select a subset of the links.

        Parameters
        ----------
        keep : numpy.ndarray or slice
            A mask, indices or slice of the links.

        Returns
        -------
        GraphArrays
            The same nodes with only those links.
        """
        return replace(
            self,
            source=self.source[keep],
            target=self.target[keep],
            weight=self.weight[keep],
            edge_data={name: column[keep] for name, column in self.edge_data.items()},
        )

    def with_nodes(self, keep: Mask) -> GraphArrays:
        """Select a subset of the nodes.

        Parameters
        ----------
        keep : numpy.ndarray
            A mask of the nodes.

        Returns
        -------
        GraphArrays
            The induced subgraph.
        """
        subgraph = self.with_links(keep[self.source] & keep[self.target])
        new_index = np.cumsum(keep) - 1
        return replace(
            subgraph,
            nodes=self.keys(np.flatnonzero(keep)),
            source=new_index[subgraph.source],
            target=new_index[subgraph.target],
            node_data={name: column[keep] for name, column in self.node_data.items()},
        )


type AnyGraph = nx.Graph | GraphArrays


def to_graph_arrays(graph: AnyGraph, *, edge_data: bool = False) -> GraphArrays:
    """Return `graph` as `GraphArrays`, converting only if necessary."""
    if isinstance(graph, GraphArrays):
        return graph
    if not isinstance(graph, nx.Graph):
        raise InputError(f"expected a NetworkX graph, got {type(graph).__name__}")
    return GraphArrays.from_networkx(graph, edge_data=edge_data)


def to_float(value: Any) -> float:
    """Return `value` as a float, or NaN if it is not a number."""
    try:
        return float(value)
    except TypeError, ValueError, OverflowError:
        return np.nan


def to_floats(values: Sequence[Any] | NDArray[Any]) -> Floats:
    """Return `to_float` of each of `values`."""
    try:
        return np.fromiter(values, float) if isinstance(values, list) else np.asarray(values, float)
    except TypeError, ValueError, OverflowError:
        return np.fromiter(map(to_float, values), float)


def is_weighted(graph: nx.Graph) -> bool:
    """Return whether any link has a weight; raise `InputError` if one then lacks a finite one."""
    if not any("weight" in data for _, _, data in graph.edges(data=True)):
        return False
    for u, v, weight in graph.edges(data="weight"):
        if not math.isfinite(to_float(weight)):
            raise build_weight_error(u, v, weight)
    return True


def build_weight_error(u: Hashable, v: Hashable, weight: object) -> InputError:
    """Return the error for a link whose weight is missing or not a finite number."""
    description = "no weight" if weight is None else f"weight {weight!r}"
    return InputError(f"the link {u!r} - {v!r} has {description}; give it a finite number")


def to_object_array(values: Iterable[Any]) -> NDArray[Any]:
    """Return a one-dimensional object array of `values`, which may be tuples or lists."""
    return np.fromiter(values, dtype=object)


def collect_attribute_columns(
    rows: Sequence[dict[str, Any]], skip: str | None = None
) -> Iterator[tuple[str, list[Any]]]:
    """Yield the name and values of each attribute in `rows`, with None for missing values."""
    for name in dict.fromkeys(chain.from_iterable(rows)):
        if name != skip:
            yield name, [row.get(name) for row in rows]


def _to_columns(rows: list[dict[str, Any]], skip: str | None = None) -> dict[str, NDArray[Any]]:
    """Convert attribute dictionaries to columns, without the attribute `skip`."""
    return {name: _to_column(values) for name, values in collect_attribute_columns(rows, skip)}


def _to_column(values: list[Any]) -> NDArray[Any]:
    """Return `values` as a numeric array if that is lossless, or else as an object array."""
    kinds = set(map(type, values))
    if not kinds <= {int, float, np.int64, np.float64}:
        return to_object_array(values)
    column = np.array(values)
    # NumPy makes floats of integers on both sides of 2**63, such as hashes, and loses digits.
    return (
        to_object_array(values) if kinds <= {int, np.int64} and column.dtype.kind == "f" else column
    )


def _to_rows(columns: Columns, count: int) -> list[dict[str, Any]]:
    """Convert `columns` to `count` attribute dictionaries, omitting None."""
    rows: list[dict[str, Any]] = [{} for _ in range(count)]
    for name, column in columns.items():
        for row, value in zip(rows, column.tolist(), strict=True):
            if value is not None:
                row[name] = value
    return rows


def get_label(graph: nx.Graph, node: Hashable) -> str:
    """Return the ``label`` attribute of `node`, or its key if it has none."""
    label = graph.nodes[node].get("label")
    return str(node if label is None else label)
