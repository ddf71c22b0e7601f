"""Teaching orders: prerequisites first, and linked concepts close together."""

import warnings
from collections.abc import Hashable
from typing import NamedTuple

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from knownet.errors import KnownetWarning, LimitError
from knownet.graphs.arrays import Floats, GraphArrays, Ints, get_label
from knownet.graphs.flux import derive_order
from knownet.utils.formatting import format_count, format_list
from knownet.utils.jit import compile_kernel

MAX_CONCEPTS = 2_000
MAX_LINKS = 20_000

_MOVES_PER_CONCEPT = 400
_MIN_MOVES = 40_000
_MAX_MOVE_DISTANCE = 100  # Keeps the time linear in the number of concepts.
_FINAL_TEMPERATURE = 0.1


class OrderPlan(NamedTuple):
    """A teaching order, and the cycles that prevent every link from pointing forward.

    Each cycle lists its nodes once; the link from its last node to its first was ignored.
    """

    nodes: list[Hashable]
    broken_cycles: list[list[Hashable]]


def suggest_order(graph: nx.Graph, *, rng: int | np.random.Generator = 0) -> list[Hashable]:
    """Propose an order that puts prerequisites first and keeps linked concepts close.

    Among the orders in which every link points forward, simulated annealing searches for the
    smallest summed link span, which is Koponen's flux up to a constant. Weights are ignored.

    Parameters
    ----------
    graph : networkx.Graph
        A link from u to v makes u a prerequisite of v; use ``graph.reverse()`` if links point
        to prerequisites. An undirected graph has no prerequisites.
    rng : int or numpy.random.Generator, default 0
        The seed of the search.

    Returns
    -------
    list
        The nodes in teaching order.

    Warns
    -----
    KnownetWarning
        If a cycle of prerequisites had to be broken.

    Examples
    --------
    >>> suggest_order(nx.DiGraph([("sum", "product"), ("count", "sum")]))
    ['count', 'sum', 'product']
    """
    plan = plan_order(graph, rng)
    if plan.broken_cycles:
        warnings.warn(describe_cycles(graph, plan.broken_cycles), KnownetWarning, stacklevel=2)
    return plan.nodes


def plan_order(graph: nx.Graph, rng: int | np.random.Generator = 0) -> OrderPlan:
    """Return the order of `suggest_order` with the cycles that it breaks."""
    if len(graph) > MAX_CONCEPTS or graph.number_of_edges() > MAX_LINKS:
        raise LimitError(
            f"the graph has {len(graph):,} nodes and {graph.number_of_edges():,} links; a teaching "
            f"order takes {MAX_CONCEPTS:,} and {MAX_LINKS:,}, so order each unit separately"
        )
    if not len(graph):
        return OrderPlan([], [])
    unweighted = nx.create_empty_copy(graph)
    unweighted.add_edges_from((u, v) for u, v in graph.edges() if u != v)
    arrays = GraphArrays.from_networkx(unweighted)
    # Numbering the nodes by a derived order makes the result independent of the file's order.
    initial_order = derive_order(arrays)
    nodes, position = [arrays.nodes[i] for i in initial_order], np.argsort(initial_order)
    source, target = position[arrays.source], position[arrays.target]
    is_linked = np.zeros((len(nodes), len(nodes)), dtype=bool)
    is_linked[source, target] = is_linked[target, source] = True

    prerequisites = nx.empty_graph(len(nodes), nx.DiGraph)
    cycles = []
    if graph.is_directed():
        links = sorted(set(zip(source.tolist(), target.tolist(), strict=True)))
        prerequisites.add_edges_from((u, v) for u, v in links if u < v)
        for u, v in (link for link in links if link[0] > link[1]):
            try:
                cycles.append([nodes[i] for i in nx.shortest_path(prerequisites, v, u)])
            except nx.NetworkXNoPath:
                prerequisites.add_edge(u, v)
    order = np.fromiter(nx.lexicographical_topological_sort(prerequisites), np.int64)
    is_constrained = nx.to_numpy_array(prerequisites.to_undirected(), dtype=bool)
    move_count = max(_MOVES_PER_CONCEPT * len(nodes), _MIN_MOVES)
    initial_temperature = max(1.0, is_linked.sum() / len(nodes) * np.sqrt(len(nodes)) / 2)
    temperatures = np.geomspace(initial_temperature, _FINAL_TEMPERATURE, move_count)
    draws = np.random.default_rng(rng).random((move_count, 2))
    order = _anneal_order(order, is_linked, is_constrained, temperatures, draws)
    return OrderPlan([nodes[i] for i in order], cycles)


def format_cycle(graph: nx.Graph, cycle: list[Hashable]) -> str:
    """Return `cycle` as labels joined by arrows, ending with the ignored link."""
    return " → ".join(get_label(graph, node) for node in [*cycle, cycle[0]])


def describe_cycles(graph: nx.Graph, cycles: list[list[Hashable]]) -> str:
    """Return a sentence that names the first of the broken `cycles`."""
    examples = format_list([format_cycle(graph, cycle) for cycle in cycles], 3)
    return f"Broke {format_count(len(cycles), 'cycle')} by ignoring the last link: {examples}."


@compile_kernel
def _anneal_order(
    order: Ints,
    is_linked: NDArray[np.bool_],
    is_constrained: NDArray[np.bool_],
    temperatures: Floats,
    draws: Floats,
) -> Ints:
    """Return the order with the smallest span that annealing from `order` visits.

    Each move takes one node, and reinserts it between its last prerequisite and its first
    dependent, at a position drawn from the Boltzmann distribution of the resulting spans.
    """
    size = len(order)
    # Earlier minus later neighbours: the change in span if the node moves one position later.
    balance = np.zeros(size, np.int64)
    for i in range(size):
        for j in range(i):
            balance[order[i]] += is_linked[order[i], order[j]]
            balance[order[j]] -= is_linked[order[i], order[j]]
    best_order, span, best_span = order.copy(), 0, 0
    changes, cumulative = np.zeros(size, np.int64), np.zeros(size)
    for move in range(len(temperatures)):
        start = int(draws[move, 0] * size)
        node, first, last = order[start], start, start
        changes[start] = 0
        for step in (-1, 1):
            slope, index = step * balance[node], start + step
            while 0 <= index < size and abs(index - start) <= _MAX_MOVE_DISTANCE:
                other = order[index]
                if is_constrained[node, other]:
                    break
                slope += 2 * is_linked[node, other]
                changes[index] = changes[index - step] + slope - step * balance[other]
                first, last, index = min(first, index), max(last, index), index + step
        lowest, total = changes[first : last + 1].min(), 0.0
        for index in range(first, last + 1):
            if changes[index] - lowest < 12 * temperatures[move]:  # Larger ones are negligible.
                total += np.exp((lowest - changes[index]) / temperatures[move])
            cumulative[index] = total
        end = first
        while end < last and cumulative[end] <= draws[move, 1] * total:
            end += 1
        step = 1 if end > start else -1
        for index in range(start, end, step):
            other = order[index + step]
            order[index] = other
            balance[node] += 2 * step * is_linked[node, other]
            balance[other] -= 2 * step * is_linked[node, other]
        order[end] = node
        span += changes[end]
        if span < best_span:
            best_span = span
            best_order[:] = order
    return best_order
