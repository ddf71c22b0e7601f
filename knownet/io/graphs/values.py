"""Node and link data in the form that the graph writers need."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from knownet.graphs.arrays import (
    Floats,
    Mask,
    build_weight_error,
    collect_attribute_columns,
    get_label,
    to_float,
    to_floats,
    to_object_array,
)
from knownet.io.graphs.builder import UNDIRECTED_FLAG, transpose_attributes
from knownet.io.graphs.gexf.values import build_unique_ids, infer_columns, list_value_types


class LinkColumns(NamedTuple):
    """A graph's links in columnar form. ``data`` has ``weight`` only if the graph is weighted."""

    source: list[Hashable]
    target: list[Hashable]
    data: dict[str, NDArray[Any]]

    @classmethod
    def from_graph(cls, graph: nx.Graph) -> LinkColumns:
        """Collect the links of `graph`; raise InputError if any weight is missing or not finite."""
        source, target, rows = [], [], []
        for u, v, row in graph.edges(data=True):
            source.append(u)
            target.append(v)
            rows.append(row)
        data = _collect_object_columns(rows)
        if "weight" in data:
            data["weight"] = to_floats(data["weight"])
            for index in np.flatnonzero(~np.isfinite(data["weight"])):
                raise build_weight_error(source[index], target[index], rows[index].get("weight"))
        return cls(source, target, data)

    def map_endpoints(self, ids: Mapping[Hashable, str]) -> tuple[list[str], list[str]]:
        """Return the ids of the sources and the ids of the targets."""
        return list(map(ids.__getitem__, self.source)), list(map(ids.__getitem__, self.target))

    def get_column(self, name: str) -> list[Any]:
        """Return the attribute `name` of each link, with None where it is not set."""
        return list(self.data[name].tolist()) if name in self.data else [None] * len(self.source)

    @property
    def undirected_mask(self) -> Mask:
        """Mask of the links that are flagged as undirected in a directed graph."""
        return np.array([flag is True for flag in self.get_column(UNDIRECTED_FLAG)], bool)


def get_labels(graph: nx.Graph) -> list[str]:
    """Return each node's ``label`` attribute, or its key if it has none."""
    return [get_label(graph, node) for node in graph]


def build_node_names(graph: nx.Graph) -> dict[Hashable, str]:
    """Return each node's key as a trimmed, unique string."""
    return build_unique_ids(graph, lambda node: str(node).strip() or "''")


def number_nodes(nodes: Iterable[Hashable], start: int = 0) -> dict[Hashable, str]:
    """Return each node's index, counted from `start`, as a string."""
    return {node: str(i) for i, node in enumerate(nodes, start)}


def get_node_columns(graph: nx.Graph) -> dict[str, NDArray[Any]]:
    """Return the node attributes as one array per attribute."""
    return _collect_object_columns([data for _, data in graph.nodes(data=True)])


def get_screen_positions(graph: nx.Graph) -> Floats | None:
    """Return the node positions with y pointing down, or None if any position is missing."""
    rows = []
    for _, data in graph.nodes(data=True):
        if "x" not in data:
            return None
        rows.append((to_float(data["x"]), -to_float(data.get("y"))))
    return np.array(rows) if rows and np.isfinite(rows).all() else None


def _collect_object_columns(rows: list[dict[str, Any]]) -> dict[str, NDArray[Any]]:
    """Return object arrays; a numeric array would turn the label 1 into 1.0 next to 2.5."""
    return {name: to_object_array(values) for name, values in collect_attribute_columns(rows)}


class NodeLabel:
    """A node key that prints as `text` but hashes by identity, so that labels may repeat."""

    def __init__(self, text: str) -> None:
        self.text = text

    def __str__(self) -> str:
        return self.text


def drop_zero_weights(graph: nx.Graph) -> nx.Graph:
    """Return a copy of a weighted graph without its links of weight 0."""
    result = nx.create_empty_copy(graph)
    result.add_edges_from(link for link in graph.edges(data=True) if to_float(link[2]["weight"]))
    return result


def unify_column_types(
    columns: Mapping[str, NDArray[Any]], format_text: Callable[[Any], str] = str
) -> dict[str, list[Any]]:
    """Convert each column to one of bool, int, float and str. NaN becomes None."""
    converters: dict[str, Callable[[Any], Any]] = {"boolean": bool, "long": int, "double": float}
    result = {}
    for column in infer_columns(list_value_types(columns)):
        convert: Callable[[Any], Any] = converters.get(column.type, format_text)
        values = (None if item is None else convert(item) for item in columns[column.name].tolist())
        result[str(column.name)] = [value if value == value else None for value in values]
    return result


def build_export_graph(
    graph: nx.Graph,
    links: LinkColumns,
    keys: Mapping[Hashable, Hashable],
    node_columns: dict[str, list[Any]],
    link_columns: dict[str, list[Any]],
) -> nx.Graph:
    """Return `graph` with new node `keys` and attribute columns, for a NetworkX writer."""
    graph_types = (
        (nx.MultiGraph, nx.MultiDiGraph) if graph.is_multigraph() else (nx.Graph, nx.DiGraph)
    )
    result = graph_types[graph.is_directed()]()
    result.add_nodes_from(
        zip(keys.values(), transpose_attributes(node_columns, len(keys)), strict=True)
    )
    fields: list[Iterable[Any]] = [map(keys.get, links.source), map(keys.get, links.target)]
    if graph.is_multigraph():  # NetworkX writes edge keys as ids, which Gephi needs to be unique
        fields.append(range(len(links.source)))
    result.add_edges_from(
        zip(*fields, transpose_attributes(link_columns, len(links.source)), strict=True)
    )
    if pruning_note := graph.graph.get("links"):
        result.graph["links"] = str(pruning_note)
    return result
