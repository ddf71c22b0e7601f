"""Fluency lists as arrays of node indices."""

from collections.abc import Hashable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from knownet.graphs.arrays import Ints, Mask

#: The two endpoints of each undirected link.
type Endpoints = tuple[Ints, Ints]


class EncodedLists(NamedTuple):
    """Lists without repeats. List ``k`` is ``items[start[k]:start[k + 1]]``."""

    items: Ints
    start: Ints
    node_count: int

    @property
    def lengths(self) -> Ints:
        """The number of items in each list."""
        return np.diff(self.start)

    def get_list_indices(self) -> Ints:
        """Return, for each entry of ``items``, the list that contains it."""
        return np.repeat(np.arange(len(self.start) - 1), self.lengths)

    def count_lists_by_node(self) -> Ints:
        """Return the number of lists that contain each node."""
        return np.bincount(self.items, minlength=self.node_count)

    def select(self, keep_lists: Mask, keep_nodes: Mask) -> EncodedLists:
        """Return a subset of the lists and nodes, renumbered and without empty lists."""
        list_indices = self.get_list_indices()
        keep = keep_lists[list_indices] & keep_nodes[self.items]
        lengths = np.bincount(list_indices[keep])
        new_index = np.cumsum(keep_nodes) - 1
        start = np.concatenate([[0], np.cumsum(lengths[lengths > 0])])
        return EncodedLists(new_index[self.items[keep]], start, int(keep_nodes.sum()))


def encode_lists(lists: Sequence[Sequence[Hashable]]) -> tuple[EncodedLists, list[Hashable]]:
    """Return `lists` as indices, and the nodes in an order that is independent of list order."""
    nodes = sorted(dict.fromkeys(chain.from_iterable(lists)), key=str)
    index = {node: i for i, node in enumerate(nodes)}
    items = np.fromiter(map(index.__getitem__, chain.from_iterable(lists)), np.int64)
    return EncodedLists(items, np.cumsum([0, *map(len, lists)]), len(nodes)), nodes


def count_pairs(first: Ints, second: Ints, node_count: int) -> tuple[Ints, Ints, Ints]:
    """Return the lower node, the higher node and the count of each distinct unordered pair."""
    keys = np.minimum(first, second) * node_count + np.maximum(first, second)
    keys, counts = np.unique(keys, return_counts=True)
    return keys // max(node_count, 1), keys % max(node_count, 1), counts
