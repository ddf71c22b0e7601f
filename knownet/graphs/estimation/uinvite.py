"""U-INVITE: the graph under which the lists are most likely (Zemla and Austerweil 2018).

A list is the first visits of a random walk that starts from its stationary distribution.

Let M be the graph Laplacian restricted to one list's items, in list order, and M = L D Lᵀ. The
probability that the walk's next new item after items 0 to k − 1 is item k, an absorption
probability, equals −L[k, k − 1]. Toggling a link adds ±z zᵀ to M, with z = e_u − e_v. With
p = L⁻¹z and t_k = ±1 + Σ_{i ≤ k} p_i² / D_i, that probability changes by
−p_k p_{k−1} / (D_{k−1} t_{k−1}), so a toggle is evaluated in time linear in the list's length.
"""

from typing import NamedTuple

import numpy as np

from knownet.graphs.arrays import Floats, Ints, Mask
from knownet.graphs.estimation.cooccurrence import count_cooccurrences, estimate_conceptual
from knownet.graphs.estimation.lists import EncodedLists, Endpoints
from knownet.utils.jit import compile_kernel
from knownet.utils.progress import track_progress

_TEMPERATURES = np.linspace(0.45, 0.1, 6)  # one sweep at each, in every round
_ANNEALING_WINDOW_SIZE = 3  # annealing toggles only the pairs that are this close in a list
_ANNEALING_RESPONSES = 1500  # the budget: larger inputs get fewer rounds
_MAX_ANNEALING_ROUNDS = 30
_MAX_GREEDY_SWEEPS = 100
_MIN_GAIN = 1e-8
_ROW_BLOCK = 4  # the rows of L⁻¹ that one pass combines
_PAIRS_PER_CALL = 2000  # compiled code cannot be interrupted by Ctrl-C


class _State(NamedTuple):
    """The current graph, and the factorization of each list under it.

    An entry is an index into ``items``. The last axis of the two gain arrays is 0 for adding a
    link and 1 for removing one.
    """

    items: Ints
    start: Ints
    list_index: Ints  # by entry
    entries: Ints  # sorted by node
    entry_start: Ints  # by node, into ``entries``
    first_count: Ints  # by node: the lists that start with it
    adjacency: Mask
    degree: Ints
    inverse: Floats  # row e is the column of L⁻¹ for entry e
    inverse_pivot: Floats  # by entry: 1 / D
    probability: Floats  # by entry: −L[k, k − 1]
    predecessor_count: Ints  # by entry: its neighbours among the list's earlier items
    entry_gain: Floats  # by entry: the gain from toggling a link to a node outside the list
    node_gain: Floats  # by node: the sum of ``entry_gain``


def estimate_uinvite(lists: EncodedLists) -> Endpoints:
    """Maximize the likelihood by toggling links, starting from the conceptual network.

    The first hill climb is followed by rounds of simulated annealing and hill climbing, with a
    fixed seed, and the best local maximum is returned.
    """
    if not (lists.lengths > 1).any():
        return np.arange(0), np.arange(0)
    state = _build_state(lists, estimate_conceptual(lists))
    # A link between items that share no list can only decrease the likelihood.
    all_pairs = np.column_stack(count_cooccurrences(lists, int(lists.lengths.max()))[:2])
    near_pairs = np.column_stack(count_cooccurrences(lists, _ANNEALING_WINDOW_SIZE)[:2])
    round_count = np.clip(_ANNEALING_RESPONSES // len(lists.items), 1, _MAX_ANNEALING_ROUNDS)
    rng = np.random.default_rng(0)
    best_log_likelihood, best_adjacency = -np.inf, state.adjacency
    for round_index in track_progress(range(round_count + 1), "U-INVITE"):
        for temperature in _TEMPERATURES if round_index else ():
            # A logistic threshold makes the sweep a Gibbs sampler at this temperature.
            thresholds = rng.logistic(0, temperature, len(near_pairs))
            _run_sweep(state, rng.permutation(near_pairs), thresholds)
        for _ in range(_MAX_GREEDY_SWEEPS):
            if not _run_sweep(state, all_pairs, np.full(len(all_pairs), _MIN_GAIN)):
                break
        if (log_likelihood := _compute_log_likelihood(state)) > best_log_likelihood + _MIN_GAIN:
            best_log_likelihood, best_adjacency = log_likelihood, state.adjacency.copy()
    source, target = np.nonzero(np.triu(best_adjacency))
    return source, target


def _build_state(lists: EncodedLists, links: Endpoints) -> _State:
    """Return the state for `links`, plus a link to each item that a walk could not reach."""
    node_count = lists.node_count
    lists = lists.select(lists.lengths > 1, np.ones(node_count, bool))
    items, entry_count = lists.items, len(lists.items)
    adjacency = np.zeros((node_count, node_count), bool)
    adjacency[links] = adjacency[links[::-1]] = True
    for first, end in zip(lists.start[:-1], lists.start[1:], strict=True):
        for entry in range(first + 1, end):
            if not adjacency[items[entry], items[first:entry]].any():
                u, v = items[entry - 1], items[entry]
                adjacency[u, v] = adjacency[v, u] = True
    state = _State(
        items=items,
        start=lists.start,
        list_index=lists.get_list_indices(),
        entries=np.argsort(items, kind="stable"),
        entry_start=np.concatenate([[0], np.cumsum(lists.count_lists_by_node())]),
        first_count=np.bincount(items[lists.start[:-1]], minlength=node_count),
        adjacency=adjacency,
        degree=adjacency.sum(axis=1),
        inverse=np.zeros((entry_count, lists.lengths.max())),
        inverse_pivot=np.zeros(entry_count),
        probability=np.ones(entry_count),
        predecessor_count=np.zeros(entry_count, np.int64),
        entry_gain=np.zeros((entry_count, 2)),
        node_gain=np.zeros((node_count, 2)),
    )
    for list_index in range(len(lists.lengths)):
        _factorize_list(state, list_index)
    return state


def _compute_log_likelihood(state: _State) -> float:
    """Return the log-likelihood of the lists under the current graph."""
    start_probability = state.degree[state.items[state.start[:-1]]] / state.degree.sum()
    return float(np.log(start_probability).sum() + np.log(state.probability).sum())


def _run_sweep(state: _State, pairs: Ints, thresholds: Floats) -> int:
    """Apply `_toggle_links` to all `pairs` in batches, and return the number of toggles."""
    batches = (slice(i, i + _PAIRS_PER_CALL) for i in range(0, len(pairs), _PAIRS_PER_CALL))
    return sum(_toggle_links(state, pairs[batch], thresholds[batch]) for batch in batches)


@compile_kernel
def _toggle_links(state: _State, pairs: Ints, thresholds: Floats) -> int:
    """Toggle each pair whose gain exceeds its threshold, and return the number of toggles."""
    toggle_count, degree_sum = 0, int(state.degree.sum())
    is_stale = np.zeros(len(state.start) - 1, np.bool_)
    for index in range(len(pairs)):
        u, v = pairs[index, 0], pairs[index, 1]
        if not _compute_toggle_gain(state, u, v, degree_sum) > thresholds[index]:
            continue
        sign = -1 if state.adjacency[u, v] else 1
        state.adjacency[u, v] = state.adjacency[v, u] = sign > 0
        toggle_count, degree_sum = toggle_count + 1, degree_sum + 2 * sign
        for node in (u, v):
            state.degree[node] += sign
            for i in range(state.entry_start[node], state.entry_start[node + 1]):
                is_stale[state.list_index[state.entries[i]]] = True
        for list_index in range(len(is_stale)):
            if is_stale[list_index]:
                _factorize_list(state, list_index)
                is_stale[list_index] = False
    return toggle_count


@compile_kernel
def _compute_toggle_gain(state: _State, u: int, v: int, degree_sum: int) -> float:
    """Return the change in log-likelihood from toggling the link between `u` and `v`."""
    is_removal = int(state.adjacency[u, v])
    sign = 1 - 2 * is_removal
    gain = state.node_gain[u, is_removal] + state.node_gain[v, is_removal]
    # Merge the two nodes' entries to correct that sum for the lists that contain both.
    i, j = state.entry_start[u], state.entry_start[v]
    while i < state.entry_start[u + 1] and j < state.entry_start[v + 1]:
        a, b = state.entries[i], state.entries[j]
        if state.list_index[a] == state.list_index[b]:
            if is_removal and state.predecessor_count[max(a, b)] == 1:
                return -np.inf
            gain += _compute_list_gain(state, min(a, b), max(a, b), sign)
            gain -= state.entry_gain[a, is_removal] + state.entry_gain[b, is_removal]
        i += state.list_index[a] <= state.list_index[b]
        j += state.list_index[b] <= state.list_index[a]
    # A list starts at a node with probability degree / degree_sum.
    for node in (u, v):
        if state.first_count[node]:
            gain += state.first_count[node] * np.log1p(sign / state.degree[node])
    return float(gain - (len(state.start) - 1) * np.log1p(2 * sign / degree_sum))


@compile_kernel
def _compute_list_gain(state: _State, a: int, b: int, sign: int) -> float:
    """Return the change in one list's log transition probabilities when M gains sign · z zᵀ.

    z is ``e_a − e_b`` for the entries `a` < `b`, or ``e_a`` if they are equal. The result is
    minus infinity if the update leaves no valid probability.
    """
    first, end = state.start[state.list_index[a]], state.start[state.list_index[a] + 1]
    b_factor, previous, t, ratio = 1.0 * (a != b), 1.0, float(sign), 1.0
    for entry in range(a + 1, end):
        p = state.inverse[a, entry - first] - b_factor * state.inverse[b, entry - first]
        scaled = previous * state.inverse_pivot[entry - 1]
        t += previous * scaled
        ratio *= _compute_probability_ratio(p * scaled / state.probability[entry], t, sign)
        previous = p
    return float(np.log(ratio))


@compile_kernel
def _compute_probability_ratio(numerator: float, t: float, sign: int) -> float:
    """Return the factor ``1 − numerator / t`` of one probability, or 0 if that is invalid."""
    ratio = 1 - numerator / t
    return ratio if (t * sign > 1e-9) & (ratio > 0) else 0.0


@compile_kernel
def _factorize_list(state: _State, list_index: int) -> None:
    """Recompute the factorization and the cached gains of one list.

    The inner loops run over the earlier items, with unsigned indices so that they vectorize.
    """
    first, end = state.start[list_index], state.start[list_index + 1]
    items, columns = state.items[first:end], state.inverse[first:end]
    inverse_pivot, length = state.inverse_pivot[first:end], end - first
    inverse = np.zeros((length + _ROW_BLOCK, length + _ROW_BLOCK))  # L⁻¹, padded with zeros
    row, sums = np.zeros(length + _ROW_BLOCK), np.zeros(length)
    ratios = np.ones((2, length))  # `_compute_list_gain` of each entry, before the logarithm
    for k in range(length):
        # Row k of −L is D⁻¹ L⁻¹ times the item's links to the earlier items.
        row[:k] = 0
        predecessor_count, pivot = 0, float(state.degree[items[k]])
        for i in range(k):
            if state.adjacency[items[k], items[i]]:
                predecessor_count += 1
                for j in range(np.uint64(i), np.uint64(k)):
                    row[j] += columns[i, j]
        for j in range(np.uint64(k)):
            pivot -= row[j] * row[j] * inverse_pivot[j]
            row[j] *= inverse_pivot[j]
        current = inverse[k]
        for j in range(0, k, _ROW_BLOCK):
            a, b, c, d = row[j], row[j + 1], row[j + 2], row[j + 3]
            for i in range(np.uint64(j + _ROW_BLOCK)):
                current[i] += (a * inverse[j, i] + b * inverse[j + 1, i]) + (
                    c * inverse[j + 2, i] + d * inverse[j + 3, i]
                )
        current[k], inverse_pivot[k] = 1, 1 / pivot
        for i in range(np.uint64(k + 1)):
            columns[i, k] = current[i]
        state.predecessor_count[first + k] = predecessor_count
        state.probability[first + k] = probability = row[k - 1] if k else 1.0
        previous, previous_inverse_pivot = inverse[k - 1], inverse_pivot[k - 1]
        for i in range(np.uint64(k)):
            scaled = previous[i] * previous_inverse_pivot
            sums[i] += previous[i] * scaled
            numerator = current[i] * scaled * (1 / probability)
            ratios[0, i] *= _compute_probability_ratio(numerator, sums[i] + 1, 1)
            ratios[1, i] *= _compute_probability_ratio(numerator, sums[i] - 1, -1)
    for k in range(length):
        for is_removal in range(2):
            # An invalid update means that the node has no link that leaves the list, so every
            # removal cancels this term. Any finite value will do.
            gain = np.log(ratios[is_removal, k]) if ratios[is_removal, k] > 0 else 0.0
            state.node_gain[items[k], is_removal] += gain - state.entry_gain[first + k, is_removal]
            state.entry_gain[first + k, is_removal] = gain
