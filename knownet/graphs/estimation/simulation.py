"""Fluency lists from censored random walks (Abbott, Austerweil and Griffiths 2015)."""

import warnings
from collections.abc import Hashable
from typing import Protocol, runtime_checkable

import numpy as np

from knownet.errors import InputError, KnownetWarning, LimitError
from knownet.graphs.arrays import AnyGraph, Floats, GraphArrays, Ints, Seed, to_graph_arrays
from knownet.graphs.estimation.methods import MAX_LIST_LENGTH
from knownet.utils.jit import compile_kernel
from knownet.utils.progress import track_progress
from knownet.utils.validation import validate_integer

MAX_RESPONSES = 5_000_000
MAX_STEPS_PER_ITEM = 10_000_000

_STEPS_PER_REACHABILITY_CHECK = 1000


@runtime_checkable
class ExportsGraph(Protocol):
    """An object that holds a graph, such as a `Memory`."""

    def export_arrays(self) -> GraphArrays: ...


def simulate_fluency(
    graph: AnyGraph | ExportsGraph, list_count: int, list_length: int, *, rng: Seed = None
) -> list[list[Hashable]]:
    """Simulate fluency lists as the first visits of random walks.

    A walk starts at a node drawn in proportion to the weight of its outgoing links, which in an
    undirected graph is the stationary distribution. It follows links in proportion to weight.

    Parameters
    ----------
    graph : networkx.Graph, GraphArrays or Memory
        Any graph. Self-loops and links of zero or negative weight are not followed.
    list_count : int
        The number of lists.
    list_length : int
        The number of items in each list.
    rng : int or numpy.random.Generator, optional
        The seed or generator.

    Returns
    -------
    list of list
        The nodes of each list, without repeats. A list is shorter than `list_length`, with a
        warning, if its walk can reach no further node.

    Examples
    --------
    >>> import networkx as nx
    >>> [sorted(items) for items in simulate_fluency(nx.path_graph("abc"), 2, 3, rng=1)]
    [['a', 'b', 'c'], ['a', 'b', 'c']]
    """
    list_count = validate_integer("list_count", list_count)
    list_length = validate_integer("list_length", list_length)
    if list_length > MAX_LIST_LENGTH or list_count * list_length > MAX_RESPONSES:
        raise LimitError(
            f"list_count={list_count:,} and list_length={list_length:,} exceed the limit of "
            f"{MAX_LIST_LENGTH:,} items in a list or {MAX_RESPONSES:,} in total"
        )
    arrays = graph.export_arrays() if isinstance(graph, ExportsGraph) else to_graph_arrays(graph)
    arrays = arrays.with_links((arrays.weight > 0) & (arrays.source != arrays.target))
    if not len(arrays.weight):
        raise InputError("graph has no link of positive weight between two nodes")
    source, target, weight = arrays.source, arrays.target, arrays.weight / arrays.weight.max()
    if not arrays.directed:
        source, target, weight = np.r_[source, target], np.r_[target, source], np.tile(weight, 2)
    order = np.lexsort((target, source))  # the result is independent of the order of the links
    source, neighbours, weight = source[order], target[order].astype(np.int64), weight[order]
    start = np.searchsorted(source, np.arange(len(arrays.nodes) + 1))
    cumulative = np.concatenate([np.cumsum(row) for row in np.split(weight, start[1:-1])])
    generator = np.random.default_rng(rng)
    first_nodes = generator.choice(source, list_count, p=weight / weight.sum()).tolist()
    lists = [
        arrays.keys(_run_walk(start, neighbours, cumulative, node, list_length, generator))
        for node in track_progress(first_nodes, "Lists")
    ]
    if short_count := sum(len(items) < list_length for items in lists):
        message = (
            f"{short_count:,} of {list_count:,} lists are shorter than list_length={list_length}, "
            "because their walks reached no further node."
        )
        warnings.warn(message, KnownetWarning, stacklevel=2)
    return lists


@compile_kernel
def _run_walk(
    start: Ints,
    neighbours: Ints,
    cumulative: Floats,
    node: int,
    list_length: int,
    rng: np.random.Generator,
) -> Ints:
    """Return the first visits of a walk from `node`. `cumulative` is each row's running weight."""
    items, is_visited = [node], np.zeros(len(start) - 1, np.bool_)
    is_visited[node] = True
    step_count = 0  # since the last new item
    while len(items) < list_length and step_count < MAX_STEPS_PER_ITEM:
        row = cumulative[start[node] : start[node + 1]]
        if not len(row):
            break
        node = neighbours[start[node] + np.searchsorted(row, rng.random() * row[-1])]
        step_count += 1
        if not is_visited[node]:
            is_visited[node], step_count = True, 0
            items.append(node)
        elif step_count % _STEPS_PER_REACHABILITY_CHECK == 0:
            reachable, seen = [node], {node}
            for current in reachable:  # breadth-first search through the visited nodes
                for neighbour in neighbours[start[current] : start[current + 1]]:
                    if is_visited[current] and neighbour not in seen:
                        seen.add(neighbour)
                        reachable.append(neighbour)
            if is_visited[np.array(reachable)].all():
                break
    return np.array(items)
