"""A graph as the sparse matrix that activation spreads through."""

import difflib
from collections.abc import Hashable
from functools import cached_property
from itertools import chain
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse

from knownet.errors import InputError
from knownet.graphs.arrays import Floats, build_weight_error, to_floats
from knownet.utils.names import normalize_label

_WEIGHT_RANGE = 1e-150, 1e150  # beyond these, a node's share of its links overflows


class SpreadingNetwork:
    """A graph loaded for `spread`. Loading dominates the cost, so load once for many runs.

    It is a copy: later changes to the graph do not reach it.

    Parameters
    ----------
    graph : networkx.Graph or array_like
        A NetworkX graph, or a square array, sparse matrix or DataFrame whose rows are the
        sources. Parallel links add up, and a link with no weight has 1.
    weight : str or None
        The link attribute that holds the weight; None counts every link as 1.
    """

    nodes: list[Hashable]

    def __init__(self, graph: Any, weight: str | None = "weight") -> None:
        if isinstance(graph, nx.Graph):
            self.nodes, self._labels = list(graph), dict(graph.nodes(data="label"))
            self._index = {node: i for i, node in enumerate(self.nodes)}
            links = self._convert_graph(graph, weight)
        else:
            self.nodes, links = _convert_matrix(graph, weight)
            self._index, self._labels = {node: i for i, node in enumerate(self.nodes)}, {}
        if not self.nodes:
            raise InputError("the graph has no nodes")
        self._validate_weights(links)
        self.strength: Floats = links @ np.ones(len(self.nodes))
        # A row-wise gather is faster than a scatter, and 32-bit indices halve the memory traffic.
        inflow = (
            links if isinstance(graph, nx.Graph) and not graph.is_directed() else links.T.tocsr()
        )
        index_type = np.int32 if inflow.nnz < 2**31 else np.int64
        parts = inflow.data, inflow.indices.astype(index_type), inflow.indptr.astype(index_type)
        self.inflow = sparse.csr_array(parts, inflow.shape)
        self.node_column = pd.Index(self.nodes, tupleize_cols=False)

    def __repr__(self) -> str:
        return f"<SpreadingNetwork of {len(self.nodes):,} nodes>"

    def find_index(self, node: Hashable) -> int:
        """Look up the index of a node.

        Parameters
        ----------
        node : hashable
            A key, a key as text, or a label.

        Returns
        -------
        int
            Its index in `nodes`.
        """
        if node in self._index:
            return self._index[node]
        name = normalize_label(node)
        matches = self._indices_by_name.get(name, [])
        if len(matches) > 1:
            keys = ", ".join(repr(self.nodes[i]) for i in matches[:5])
            raise InputError(f"several nodes are labelled {name!r}; use one of the ids {keys}")
        if not matches:
            folded = {known.casefold(): known for known in self._indices_by_name}
            suggestions = [
                repr(folded[k]) for k in difflib.get_close_matches(name.casefold(), folded)
            ]
            hint = (
                "did you mean " + " or ".join(suggestions) + "?"
                if suggestions
                else self._format_examples()
            )
            raise InputError(f"the graph has no node {name!r}; {hint}")
        return matches[0]

    def find_node(self, node: Hashable) -> Hashable:
        """Look up the key of a node.

        Parameters
        ----------
        node : hashable
            A key, a key as text, or a label.

        Returns
        -------
        hashable
            Its key.
        """
        return self.nodes[self.find_index(node)]

    def get_label(self, node: Hashable) -> str:
        """Return the display name of a node.

        Parameters
        ----------
        node : hashable
            The key of the node.

        Returns
        -------
        str
            Its ``label`` attribute, or else its key.
        """
        label = self._labels.get(node)
        return str(node if label is None else label)

    def _format_examples(self) -> str:
        """Return a hint that lists the first nodes."""
        return "it has, for example, " + ", ".join(repr(self.get_label(n)) for n in self.nodes[:3])

    @cached_property
    def _indices_by_name(self) -> dict[str, list[int]]:
        labelled: dict[str, list[int]] = {}
        for i, node in enumerate(self.nodes):
            labelled.setdefault(normalize_label(self.get_label(node)), []).append(i)
        return labelled | {str(node): [i] for i, node in enumerate(self.nodes)}

    def _convert_graph(self, graph: nx.Graph, weight: str | None) -> sparse.csr_array:
        """Return the weight matrix of `graph`, read directly from its adjacency rows."""
        adjacency = dict(graph.adjacency())
        rows = [adjacency[node] for node in self.nodes]
        if graph.is_multigraph():
            data = [link for row in rows for links in row.values() for link in links.values()]
            rows = [[node for node, links in row.items() for _ in links] for row in rows]
        else:
            data = [link for row in rows for link in row.values()] if weight else []
        start = np.cumsum([0, *map(len, rows)])
        target = np.fromiter(map(self._index.__getitem__, chain.from_iterable(rows)), np.int64)
        if weight not in (None, "weight") and data and not any(weight in link for link in data):
            raise InputError(f"no link has the attribute {weight!r}; check the name")
        values = to_floats([d.get(weight, 1.0) for d in data]) if weight else np.ones(len(target))
        return sparse.csr_array((values, target, start), (len(rows), len(rows)))

    def _validate_weights(self, links: sparse.csr_array) -> None:
        """Raise `InputError` for the first weight that is negative, not finite or out of range."""
        low, high = _WEIGHT_RANGE
        is_valid = (links.data == 0) | ((links.data >= low) & (links.data <= high))
        for entry in np.flatnonzero(~is_valid):
            endpoints = np.searchsorted(links.indptr, entry, side="right") - 1, links.indices[entry]
            u, v = (self.get_label(self.nodes[i]) for i in endpoints)
            weight = float(links.data[entry])
            if not np.isfinite(weight):
                raise build_weight_error(u, v, None if np.isnan(weight) else weight)
            requirement = "of 0 or more" if weight < 0 else f"from {low:g} to {high:g}"
            raise InputError(
                f"the link {u!r} - {v!r} has weight {weight:g}; "
                f"spreading needs weights {requirement}"
            )


def _convert_matrix(matrix: Any, weight: str | None) -> tuple[list[Hashable], sparse.csr_array]:
    """Return the nodes and the sparse weight matrix of a square array or table."""
    names = None
    if isinstance(matrix, pd.DataFrame):
        names = list(matrix.index)
        if not (matrix.index.is_unique and set(names) == set(matrix.columns)):
            raise InputError("a DataFrame needs each node once as a row and once as a column")
        matrix = matrix[names].to_numpy()
    try:
        links = sparse.csr_array(matrix, dtype=float, copy=True)
    except TypeError, ValueError:
        links = None
    if links is None or links.ndim != 2 or links.shape[0] != links.shape[1]:
        kind = type(matrix).__name__
        raise InputError(f"expected a NetworkX graph or a square matrix of numbers, got {kind}")
    if weight is None:
        links = (links != 0).astype(float)
    return names or list(range(links.shape[0])), links
