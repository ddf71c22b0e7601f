"""Connected components and shortest paths, ignoring direction, self-loops and parallel links."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from knownet.graphs.arrays import Floats, GraphArrays, Ints
from knownet.graphs.distance_sums import sum_distances
from knownet.utils.jit import compile_kernel


class Adjacency(NamedTuple):
    """The simple undirected graph in compressed sparse row form.

    The neighbours of node ``i`` are ``neighbours[start[i]:start[i + 1]]``, without duplicates
    and without ``i``. ``weight`` is aligned with ``neighbours``.
    """

    start: Ints
    neighbours: Ints
    weight: Floats

    @classmethod
    def from_graph(cls, graph: GraphArrays) -> Adjacency:
        """Build the adjacency of `graph`, summing the absolute weights of parallel links."""
        weight = np.abs(graph.weight, dtype=np.float64)
        return cls(*_build_adjacency(len(graph.nodes), *to_contiguous_endpoints(graph), weight))

    def get_row_indices(self) -> Ints:
        """Return, for each entry of ``neighbours``, the node whose row contains it."""
        return np.repeat(np.arange(len(self.start) - 1), np.diff(self.start))

    def to_links(self) -> GraphArrays:
        """Return the graph of the node indices, with each link once."""
        rows = self.get_row_indices()
        symmetric = GraphArrays(range(len(self.start) - 1), rows, self.neighbours, self.weight)
        return symmetric.with_links(np.flatnonzero(rows < self.neighbours))


def to_contiguous_endpoints(graph: GraphArrays) -> tuple[Ints, Ints]:
    """Return ``source`` and ``target`` as contiguous int64 arrays, so a kernel compiles once."""
    source, target = graph.source, graph.target
    return np.ascontiguousarray(source, np.int64), np.ascontiguousarray(target, np.int64)


def label_components(graph: GraphArrays | NDArray[Any]) -> Ints:
    """Return the connected component of each node, ignoring direction.

    Parameters
    ----------
    graph
        A graph, or a dense square adjacency matrix in which every nonzero entry is a link.

    Returns
    -------
    numpy.ndarray
        Labels from 0, numbered in the order of each component's first node.

    Notes
    -----
    This is union-find. `scipy.sparse.csgraph.connected_components` gives the same labels, but
    its argument checks take longer than a reading cycle, which calls this function once.

    Examples
    --------
    >>> label_components(np.array([[0, 0, 1], [0, 0, 0], [0, 0, 0]])).tolist()
    [0, 1, 0]
    """
    if isinstance(graph, GraphArrays):
        return _label_by_union_find(len(graph.nodes), *to_contiguous_endpoints(graph))
    return _label_by_union_find(len(graph), *np.divmod(np.flatnonzero(graph != 0), len(graph)))


def summarize_paths(
    graph: GraphArrays,
    max_sources: int | None = None,
    offset: float = 0.5,
    adjacency: Adjacency | None = None,
) -> dict[str, float]:
    """Return the component count, and the largest component's node share and mean path length.

    Parameters
    ----------
    max_sources
        In a larger component, estimate the path length from this many source nodes. They are
        a systematic sample of the nodes ranked by centrality, which keeps the variance small.
    offset
        The start of that sample, as a fraction of the sampling interval.
    adjacency
        The adjacency of `graph`, if it has been built already.
    """
    labels = label_components(graph)
    if not len(labels):
        return {"path_length": np.nan, "components": 0, "largest_component_share": np.nan}
    adjacency, sizes = adjacency or Adjacency.from_graph(graph), np.bincount(labels)
    largest_size = int(sizes.max())
    # Components that tie for largest are averaged, so the result is independent of node order.
    # Sources in breadth-first order are close together, so their searches share frontiers.
    order = order_breadth_first(adjacency.start, adjacency.neighbours)
    sources = order[sizes[labels[order]] == largest_size]
    if max_sources and len(sources) > max_sources:
        # A node's centrality is the sum of its neighbours' degrees.
        degrees = np.diff(adjacency.start)[adjacency.neighbours]
        centrality = np.diff(np.cumulative_sum(degrees, include_initial=True)[adjacency.start])
        ranks = ((np.arange(max_sources) + offset) * len(sources) / max_sources).astype(int)
        sources = sources[np.sort(np.argsort(centrality[sources], kind="stable")[ranks])]
    total_distance = (
        sum_distances(adjacency.start, adjacency.neighbours, sources) if largest_size > 1 else 0
    )
    return {
        "path_length": total_distance / max(len(sources) * (largest_size - 1), 1),
        "components": len(sizes),
        "largest_component_share": largest_size / len(labels),
    }


@compile_kernel
def _build_adjacency(
    node_count: int, source: Ints, target: Ints, weight: Floats
) -> tuple[Ints, Ints, Floats]:
    """Return the fields of `Adjacency` for a list of links."""
    start = np.zeros(node_count + 1, np.int64)
    for link in range(len(source)):
        start[source[link] + 1] += 1
        start[target[link] + 1] += 1
    row_end = np.zeros(node_count, np.int64)
    for i in range(node_count):
        start[i + 1] += start[i]
        row_end[i] = start[i]
    neighbours = np.zeros(start[node_count], np.int64)
    weights = np.zeros(start[node_count], np.float64)
    for link in range(len(source)):
        for i, j in ((source[link], target[link]), (target[link], source[link])):
            neighbours[row_end[i]] = j
            weights[row_end[i]] = weight[link]
            row_end[i] += 1
    # Compact in place. last_written[j] is one past the index at which j was last written.
    last_written = np.zeros(node_count, np.int64)
    entry_count = 0
    for i in range(node_count):
        old_start, start[i] = start[i], entry_count
        for entry in range(old_start, row_end[i]):
            j = neighbours[entry]
            if last_written[j] > start[i]:
                weights[last_written[j] - 1] += weights[entry]
            elif j != i:
                neighbours[entry_count], weights[entry_count] = j, weights[entry]
                entry_count += 1
                last_written[j] = entry_count
    start[node_count] = entry_count
    return start, neighbours[:entry_count], weights[:entry_count]


@compile_kernel
def _label_by_union_find(node_count: int, source: Ints, target: Ints) -> Ints:
    """Return component labels. The root of each set is its lowest node."""
    # np.zeros is compiled already, unlike np.arange and np.empty.
    parent, labels = np.zeros(node_count, np.int64), np.zeros(node_count, np.int64)
    for i in range(node_count):
        parent[i] = i
    for link in range(len(source)):
        i, j = _find_root(parent, source[link]), _find_root(parent, target[link])
        parent[max(i, j)] = min(i, j)
    component_count = 0
    for i in range(node_count):
        if parent[i] == i:
            labels[i] = component_count
            component_count += 1
        else:
            labels[i] = labels[parent[i]]
    return labels


@compile_kernel
def _find_root(parent: Ints, node: int) -> int:
    """Return the root of the set of `node`, halving the path to it."""
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node


@compile_kernel
def order_breadth_first(start: Ints, neighbours: Ints) -> Ints:
    """Return all nodes in breadth-first order, restarting at the lowest unvisited node."""
    node_count = len(start) - 1
    visited = np.zeros(node_count, np.bool_)
    queue = np.zeros(node_count, np.int64)
    head = tail = 0
    for root in range(node_count):
        if visited[root]:
            continue
        visited[root], queue[tail] = True, root
        tail += 1
        while head < tail:
            for entry in range(start[queue[head]], start[queue[head] + 1]):
                if not visited[neighbours[entry]]:
                    visited[neighbours[entry]], queue[tail] = True, neighbours[entry]
                    tail += 1
            head += 1
    return queue
