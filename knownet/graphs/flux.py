"""Flux: the number of links that span each position in the nodes' order of introduction."""

import heapq
import re
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from knownet.graphs.arrays import Floats, GraphArrays, Ints, to_floats, to_object_array
from knownet.graphs.traversal import Adjacency, order_breadth_first
from knownet.utils.jit import compile_kernel

type OrderSource = Literal["attribute", "labels", "derived"]

_HASH_RADIUS = 6
# With fewer nodes, compilation takes longer than it saves. With more, priorities overflow int64.
_COMPILED_NODE_COUNTS = range(10_000, 1_500_000)
_LEADING_NUMBER = re.compile(r"\s*(\d+)(?:$|[\s.):])")


@dataclass(frozen=True)
class Flux:
    """Both fluxes of each node, and the assumptions made to compute them."""

    into: Floats
    around: Floats
    order: OrderSource
    backward_links: int
    self_loops: int


def compute_flux(graph: GraphArrays) -> Flux:
    """Return Koponen's fluxes, with every link directed from its older node to its newer one.

    With nodes numbered by introduction and ``D = 2m / n``::

        Φ_i = (Σ_{j<i} kout_j − Σ_{j<i} kin_j) / D     links that reach i or pass it
        Ψ_i = (Σ_{j<i} kout_j − Σ_{j≤i} kin_j) / D     links that pass it

    Self-loops are left out. With no other link, both are NaN.
    """
    node_count = len(graph.nodes)
    position, order = resolve_introduction_order(graph)
    u, v = position[graph.source], position[graph.target]
    is_not_loop = u != v
    outgoing = np.bincount(np.minimum(u, v)[is_not_loop], minlength=node_count)
    incoming = np.bincount(np.maximum(u, v)[is_not_loop], minlength=node_count)
    spanning = np.cumsum(outgoing - incoming) - outgoing
    mean_degree = 2 * is_not_loop.sum() / node_count if is_not_loop.any() else np.nan
    return Flux(
        into=((spanning + incoming) / mean_degree)[position],
        around=(spanning / mean_degree)[position],
        order=order,
        backward_links=int((u > v).sum()) if graph.directed else 0,
        self_loops=int((~is_not_loop).sum()),
    )


def resolve_introduction_order(graph: GraphArrays) -> tuple[Ints, OrderSource]:
    """Return each node's position in the order of introduction, from 0, and the order's source.

    It is the ``order`` attribute if every node has one, else the number that starts every
    label. Failing both it is derived: one with few backward links in a directed graph, and
    breadth-first in an undirected one. Ties go by the links around each node, and only then by
    label, so the order of a file plays no part.
    """
    source: OrderSource
    if (numbers := _get_order_attribute(graph)) is not None:
        source, sequence = "attribute", np.argsort(numbers, kind="stable")
    elif (numbers := _parse_label_numbers(graph)) is not None:
        source, sequence = "labels", np.argsort(numbers, kind="stable")
    else:
        source, sequence = "derived", derive_order(graph)
    position = np.empty(len(graph.nodes), dtype=np.int64)
    position[sequence] = np.arange(len(position))
    return position, source


def _get_order_attribute(graph: GraphArrays) -> Floats | None:
    """Return the ``order`` attribute, or None unless every node has a finite one."""
    if (column := graph.node_data.get("order")) is None:
        return None
    return numbers if np.isfinite(numbers := to_floats(column)).all() else None


def _parse_label_numbers(graph: GraphArrays) -> Floats | None:
    """Return the number that starts each label, or None unless every label has one."""
    numbers = []
    for label in graph.labels:
        if not (match := _LEADING_NUMBER.match(label)):
            return None
        numbers.append(float(match[1]))
    return np.array(numbers)


def derive_order(graph: GraphArrays) -> Ints:
    """Return the nodes in an order derived from the links."""
    labels = np.argsort(np.argsort(to_object_array(map(str.casefold, graph.labels)), kind="stable"))
    degree = np.bincount(np.concatenate([graph.source, graph.target]), minlength=len(labels))
    ranked = np.lexsort((labels, _hash_neighbourhoods(graph), -degree))
    rank = np.argsort(ranked)
    u, v = rank[graph.source], rank[graph.target]
    if graph.directed:
        return ranked[_minimize_backward_links(len(rank), u, v)]
    u, v = np.minimum(u, v), np.maximum(u, v)
    link_order = np.argsort(u * len(rank) + v)  # sorts each row by rank
    adjacency = Adjacency.from_graph(
        GraphArrays(ranked.tolist(), u[link_order], v[link_order], graph.weight)
    )
    return ranked[order_breadth_first(adjacency.start, adjacency.neighbours)]


def _hash_neighbourhoods(graph: GraphArrays) -> NDArray[np.uint64]:
    """Return a Weisfeiler-Lehman hash of each node's neighbourhood."""
    hashes = np.ones(len(graph.nodes), dtype=np.uint64)
    for _ in range(_HASH_RADIUS):
        total = hashes.copy()
        np.add.at(total, graph.source, hashes[graph.target] * np.uint64(0x10001))
        backward = np.uint64(0x100000001 if graph.directed else 0x10001)
        np.add.at(total, graph.target, hashes[graph.source] * backward)
        total *= np.uint64(0x9E3779B97F4A7C15)
        hashes = total ^ (total >> np.uint64(29))
    return hashes


def _minimize_backward_links(node_count: int, source: Ints, target: Ints) -> Ints:
    """Return a node order with few backward links, ignoring self-loops and parallel links."""
    links = np.unique((source * node_count + target)[source != target])
    source, target = np.divmod(links, node_count)
    # Row i lists the successors of node i, and row node_count + i its predecessors.
    rows = np.concatenate([source, node_count + target])
    degree = np.bincount(rows, minlength=2 * node_count)
    neighbours = np.concatenate([target, source])[np.argsort(rows)]
    arrays = np.cumulative_sum(degree, include_initial=True), neighbours, degree
    if node_count in _COMPILED_NODE_COUNTS:
        return np.array(_compiled_order_greedily(*arrays))
    return np.array(_order_greedily(*(array.tolist() for array in arrays)), dtype=np.int64)


def _order_greedily(start: Any, neighbours: Any, degree: Any) -> list[int]:
    """Order nodes by the greedy feedback arc set heuristic, from lists or arrays of integers.

    Sources go to the front and sinks to the back. In a cycle, the node with the largest
    out-degree minus in-degree is next. Ties go to the neighbour of the latest node removed.
    Overwrites `degree`.
    """
    node_count = len(degree) // 2
    base = node_count + 1
    sink_rank = 1  # after the sources, at 0, and before the nodes in cycles

    def compute_priority(i: int, remaining_count: int) -> int:
        """Pack ``(rank, remaining_count, i)`` into one integer, which compares faster."""
        out_degree, in_degree = degree[i], degree[node_count + i]
        if not in_degree:
            rank = 0
        elif not out_degree:
            rank = sink_rank
        else:
            rank = base + in_degree - out_degree
        return (rank * base + remaining_count) * base + i

    removed = -1
    priorities = [removed] * node_count
    for i in range(node_count):
        priorities[i] = compute_priority(i, node_count)
    heap = priorities.copy()
    heapq.heapify(heap)
    order, front_index, back_index = [0] * node_count, 0, node_count - 1
    for remaining_count in range(node_count - 1, -1, -1):
        priority = heapq.heappop(heap)
        while priority != priorities[priority % base]:  # an outdated entry
            priority = heapq.heappop(heap)
        i = priority % base
        priorities[i] = removed
        if priority // base**2 == sink_rank:
            order[back_index], back_index = i, back_index - 1
        else:
            order[front_index], front_index = i, front_index + 1
        for row, opposite_offset in ((i, node_count), (node_count + i, 0)):
            for j in neighbours[start[row] : start[row + 1]]:
                if priorities[j] != removed:
                    degree[opposite_offset + j] -= 1
                    priorities[j] = compute_priority(j, remaining_count)
                    heapq.heappush(heap, priorities[j])
    return order


_compiled_order_greedily = compile_kernel(_order_greedily)
