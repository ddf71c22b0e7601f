"""The estimators that link items by their positions in the lists."""

import numpy as np

from knownet.graphs.arrays import Floats, Ints, Mask
from knownet.graphs.estimation.lists import EncodedLists, Endpoints, count_pairs
from knownet.utils.jit import compile_kernel

WINDOW_SIZE = 2
MIN_COOCCURRENCES = 2
ALPHA = 0.05


def estimate_first_edge(lists: EncodedLists) -> Endpoints:
    """Link the first two items of each list."""
    first = lists.start[:-1][lists.lengths > 1]
    return count_pairs(lists.items[first], lists.items[first + 1], lists.node_count)[:2]


def estimate_naive_random_walk(lists: EncodedLists) -> Endpoints:
    """Link every pair of adjacent items."""
    return count_cooccurrences(lists, 1)[:2]


def estimate_conceptual(lists: EncodedLists) -> Endpoints:
    """Link the pairs that are at most w apart in more lists than chance explains.

    With M lists of mean length n, a pair needs a count of at least 2, and the lower end of its
    95% Clopper-Pearson interval must exceed ``f_i f_j · 2(wn − w(w + 1)/2) / (n(n − 1))``, where
    f is an item's share of the lists (Goñi et al. 2011).
    """
    from scipy.special import betaincinv

    source, target, counts = count_cooccurrences(lists, WINDOW_SIZE)
    if not len(counts):
        return source, target
    list_count, n, w = len(lists.lengths), lists.lengths.mean(), WINDOW_SIZE
    window_probability = 2 * (w * n - w * (w + 1) / 2) / (n * (n - 1)) if n > w + 1 else 1
    share = lists.count_lists_by_node() / list_count
    successes = np.arange(1, counts.max() + 1)
    lower_bound = betaincinv(successes, list_count - successes + 1, ALPHA / 2)[counts - 1]
    chance = share[source] * share[target] * window_probability
    keep = (counts >= MIN_COOCCURRENCES) & (lower_bound > chance)
    return source[keep], target[keep]


def estimate_pathfinder(lists: EncodedLists) -> Endpoints:
    """Return PFnet(n − 1, ∞) of the distances of Chan et al. (1993).

    For a pair in T of M lists, the distance is M/T² times the sum, over those lists, of the
    difference in position divided by the list's length.
    """
    # Ties depend on rounding. This order of operations gives the same ones as SNAFU.
    list_count = len(lists.lengths)
    factors = list_count / np.arange(1, list_count + 1) ** 2
    entries = np.argsort(lists.items, kind="stable")
    source, target, distances = _compute_distances(
        lists.items, lists.start, lists.get_list_indices(), entries, lists.node_count, factors
    )
    keep = _select_spanning_links(
        source, target, distances, np.argsort(distances), lists.node_count
    )
    return source[keep], target[keep]


def count_cooccurrences(lists: EncodedLists, window_size: int) -> tuple[Ints, Ints, Ints]:
    """Return each pair that is at most `window_size` apart in a list, and its list count."""
    list_indices = lists.get_list_indices()
    first, second = [], []
    for gap in range(1, window_size + 1):
        is_same_list = list_indices[:-gap] == list_indices[gap:]
        first.append(lists.items[:-gap][is_same_list])
        second.append(lists.items[gap:][is_same_list])
    return count_pairs(np.concatenate(first), np.concatenate(second), lists.node_count)


@compile_kernel
def _compute_distances(
    items: Ints, start: Ints, list_indices: Ints, entries: Ints, node_count: int, factors: Floats
) -> tuple[Ints, Ints, Floats]:
    """Return the two nodes and the distance of each pair that shares a list.

    `entries` has the indices into `items`, sorted by node. ``factors[T - 1]`` is M/T².
    """
    capacity = min(((start[1:] - start[:-1]) ** 2).sum(), node_count**2) // 2
    source, target = np.empty(capacity, np.int64), np.empty(capacity, np.int64)
    distances, pair_count = np.empty(capacity), 0
    sums, counts = np.zeros(node_count), np.zeros(node_count, np.int64)
    for index, a in enumerate(entries):
        i, first, end = items[a], start[list_indices[a]], start[list_indices[a] + 1]
        for b in range(first, end):
            sums[items[b]] += abs(b - a) / (end - first)
            counts[items[b]] += 1
        if index + 1 == len(entries) or items[entries[index + 1]] != i:  # the last list with i
            for j in range(i + 1, node_count):
                if counts[j]:
                    source[pair_count], target[pair_count] = i, j
                    distances[pair_count] = sums[j] * factors[counts[j] - 1]
                    pair_count += 1
            sums[i:], counts[i:] = 0, 0
    return source[:pair_count], target[:pair_count], distances[:pair_count]


@compile_kernel
def _select_spanning_links(
    source: Ints, target: Ints, distances: Floats, order: Ints, node_count: int
) -> Mask:
    """Return the links of PFnet(n − 1, ∞), the union of all minimum spanning trees.

    This is Kruskal's algorithm over the links in ascending `order`. Unlike `pathfinder`, it needs
    no matrix, which matters because most pairs share no list.
    """
    component, keep = np.arange(node_count), np.zeros(len(order), np.bool_)
    first_tied = 0
    for index, link in enumerate(order):
        keep[link] = component[source[link]] != component[target[link]]
        if index + 1 < len(order) and distances[order[index + 1]] > distances[link]:
            for tied_index in range(first_tied, index + 1):
                old, new = (
                    component[source[order[tied_index]]],
                    component[target[order[tied_index]]],
                )
                for node in range(node_count if old != new else 0):
                    component[node] = new if component[node] == old else component[node]
            first_tied = index + 1
    return keep
