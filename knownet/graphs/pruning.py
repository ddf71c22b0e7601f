"""Pruning of a dense network to each node's strongest links.

A link is kept if it is among the strongest at either end. Weights are ranked by magnitude in
single precision, so that rounding noise cannot break a tie; ties go to the earlier neighbour.
"""

import numpy as np
from numpy.typing import NDArray

from knownet.graphs.arrays import GraphArrays, Ints, Links

_MAX_ARGMAX_LINKS = 24  # up to this count, repeated argmax is faster than a sort


def prune_links(graph: GraphArrays, links: Links) -> GraphArrays:
    """Return `graph` with only the `links` strongest links of each node."""
    if links == "all":
        return graph
    link_count, node_count = len(graph.weight), len(graph.nodes)
    node = np.concatenate([graph.source, graph.target])
    other = np.concatenate([graph.target, graph.source])
    magnitude = np.tile(np.abs(graph.weight).astype(np.float32), 2)
    key = magnitude.view(np.int32).astype(np.int64) << 32 | node_count - other  # larger is stronger
    candidates = np.arange(2 * link_count)
    if links * node_count < link_count:
        # Hash a node's links into `links` buckets. The minimum of the bucket maxima is a lower
        # bound on its strongest links, and filters out most of the others before the sort.
        best = np.zeros(links * node_count, np.int64)
        np.maximum.at(best, other % links * node_count + node, key)
        candidates = np.flatnonzero(key >= best.reshape(links, node_count).min(axis=0)[node])
    ranked = candidates[np.lexsort((-key[candidates], node[candidates]))]
    rank = np.arange(len(ranked)) - np.searchsorted(node[ranked], node[ranked])
    keep = np.zeros(link_count, dtype=bool)
    keep[ranked[rank < links] % max(link_count, 1)] = True
    return graph.with_links(keep)


def find_row_maxima(block: NDArray[np.float32], links: Links, floor: float) -> tuple[Ints, Ints]:
    """Return the rows and columns of the `links` largest entries above `floor` in each row.

    Overwrites `block`.
    """
    if links == "all" or links >= block.shape[1]:
        rows, columns = np.nonzero(block > floor)
        return rows, columns
    row_indices = np.arange(len(block))
    if links > _MAX_ARGMAX_LINKS:
        best = np.argsort(-block, axis=1, kind="stable")[:, :links].T
        is_above_floor = block[row_indices, best] > floor
    else:
        best = np.empty((links, len(block)), dtype=np.int64)
        is_above_floor = np.empty(best.shape, dtype=bool)
        for rank in range(links):
            best[rank] = block.argmax(axis=1)
            is_above_floor[rank] = block[row_indices, best[rank]] > floor
            block[row_indices, best[rank]] = 0
    return np.nonzero(is_above_floor)[1], best[is_above_floor]
