"""Community detection by the Louvain method."""

from collections.abc import Hashable

import numpy as np
from numpy.typing import NDArray

from knownet.graphs.arrays import AnyGraph, Floats, GraphArrays, Ints, Mask, Seed, to_graph_arrays
from knownet.graphs.traversal import Adjacency, label_components
from knownet.utils.jit import compile_kernel

_MAX_PASSES = 100


def communities(graph: AnyGraph, *, rng: Seed = 0) -> list[set[Hashable]]:
    """Partition a graph into connected communities by the Louvain method.

    Parameters
    ----------
    graph : networkx.Graph or GraphArrays
        Links count by their absolute weight; direction and self-loops are ignored.
    rng : int or numpy.random.Generator
        The seed or generator for the order in which nodes are visited.

    Returns
    -------
    list of set
        The nodes of each community, largest first.

    References
    ----------
    Blondel, Guillaume, Lambiotte and Lefebvre (2008). Fast unfolding of communities in large
    networks. Journal of Statistical Mechanics, P10008.

    Examples
    --------
    >>> import networkx as nx
    >>> [sorted(group) for group in communities(nx.barbell_graph(3, 0))]
    [[0, 1, 2], [3, 4, 5]]
    """
    arrays = to_graph_arrays(graph)
    return group_nodes(arrays, detect_communities(arrays, rng)[0])


def modularity(graph: AnyGraph, *, rng: Seed = 0) -> float:
    """Return the modularity Q of the partition that `communities` finds.

    Parameters
    ----------
    graph : networkx.Graph or GraphArrays
        Links count by their absolute weight; direction and self-loops are ignored.
    rng : int or numpy.random.Generator
        The seed or generator for the order in which nodes are visited.

    Returns
    -------
    float
        The share of weight within communities, minus the share expected from the strengths.
    """
    return detect_communities(to_graph_arrays(graph), rng)[1]


def group_nodes(graph: GraphArrays, labels: Ints) -> list[set[Hashable]]:
    """Return the set of nodes with each of `labels`, largest first."""
    groups: list[set[Hashable]] = [set() for _ in range(labels.max(initial=-1) + 1)]
    for node, label in zip(graph.nodes, labels.tolist(), strict=True):
        groups[label].add(node)
    return sorted(groups, key=len, reverse=True)


def detect_communities(
    graph: GraphArrays, rng: Seed, adjacency: Adjacency | None = None
) -> tuple[Ints, float]:
    """Return each node's community, numbered by descending size, and the modularity.

    `adjacency` is that of `graph`, if it has been built already.
    """
    generator = np.random.default_rng(rng)
    node_count, level = len(graph.nodes), adjacency or Adjacency.from_graph(graph)
    if not (total := level.weight.sum()):
        return np.arange(node_count), np.nan
    strength = np.bincount(level.get_row_indices(), level.weight, node_count).astype(float)
    labels, level_strength = np.arange(node_count), strength
    links = level_links = level.to_links()
    while True:
        # Move nodes, then aggregate each community into one node of the next level.
        moved = _move_nodes(level, level_strength, generator.permutation(len(level_strength)))
        is_used = np.bincount(moved, minlength=len(moved)) > 0
        if is_used.all():
            break
        level_labels = (np.cumsum(is_used) - 1)[moved]
        labels = level_labels[labels]
        level_strength = np.bincount(level_labels, level_strength).astype(float)
        endpoints = level_labels[level_links.source], level_labels[level_links.target]
        level = Adjacency.from_graph(
            GraphArrays(range(len(level_strength)), *endpoints, level_links.weight)
        )
        level_links = level.to_links()
    # The method can leave a community disconnected; splitting it can only increase Q.
    internal_links = links.with_links(np.flatnonzero(labels[links.source] == labels[links.target]))
    labels = label_components(internal_links)
    rank = np.argsort(np.argsort(-np.bincount(labels), kind="stable"))
    shares = np.bincount(labels, strength) / total
    return rank[labels], float(2 * internal_links.weight.sum() / total - (shares**2).sum())


def _move_nodes(adjacency: Adjacency, strength: Floats, order: Ints) -> NDArray[np.uint32]:
    """Move each node to the community with the largest gain in Q, and return the labels."""
    # The arrays are made here, as each NumPy function in a kernel adds to its compilation time.
    labels = np.arange(len(strength), dtype=np.uint32)
    start, neighbours = adjacency.start.view(np.uint64), adjacency.neighbours.astype(np.uint32)
    state = labels, strength.copy(), np.ones(len(strength), np.bool_)
    _run_passes(start, neighbours, adjacency.weight, strength, strength.sum(), order, *state)
    return labels


@compile_kernel
def _run_passes(
    start: NDArray[np.uint64],
    neighbours: NDArray[np.uint32],
    weight: Floats,
    strength: Floats,
    total: float,
    order: Ints,
    labels: NDArray[np.uint32],
    community_strength: Floats,
    is_pending: Mask,
) -> None:
    """Update the last three arrays until no node moves. `total` is the sum of `strength`.

    A node is visited again only after a neighbour has moved. Unsigned indices skip Numba's check
    for negative ones.
    """
    weight_to_community = np.zeros(len(strength), np.float64)
    adjacent_labels = np.zeros(len(strength), np.uint32)
    for _ in range(_MAX_PASSES):
        has_moved = False
        for i in order:
            if not is_pending[i]:
                continue
            is_pending[i] = False
            first, last = start[i], start[i + 1]
            label_count, node_strength = np.uint64(0), strength[i]
            for entry in range(first, last):
                adjacent_labels[label_count] = label = labels[neighbours[entry]]
                label_count += np.uint64(weight_to_community[label] == 0)
                weight_to_community[label] += weight[entry]
            best = current = labels[i]
            community_strength[current] -= node_strength
            expected = community_strength[current] * node_strength / total
            best_gain = weight_to_community[current] - expected + 1e-12 * node_strength
            for index in range(label_count):
                label = adjacent_labels[index]
                expected = community_strength[label] * node_strength / total
                gain, weight_to_community[label] = weight_to_community[label] - expected, 0
                if gain > best_gain:
                    best, best_gain = label, gain
            community_strength[best] += node_strength
            if best != current:
                labels[i], has_moved = best, True
                for entry in range(first, last):
                    is_pending[neighbours[entry]] |= labels[neighbours[entry]] != best
        if not has_moved:
            break
