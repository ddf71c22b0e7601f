"""Local clustering, computed directly from a list of links."""

import numpy as np
from numpy.typing import NDArray

from knownet.graphs.arrays import Floats, GraphArrays, Ints
from knownet.graphs.traversal import to_contiguous_endpoints
from knownet.utils.jit import compile_kernel

type _Indices = NDArray[np.uint32]


def compute_local_clustering(graph: GraphArrays, weighted: bool = False) -> Floats:
    """Return the coefficients of `metrics.clustering` in node order."""
    source, target = to_contiguous_endpoints(graph)
    # An empty array, unlike None, needs no second compilation of the kernels.
    weight = np.abs(graph.weight, dtype=np.float64) if weighted else np.empty(0)
    rows = _orient_by_degree(len(graph.nodes), source, target, weight)
    return _compute_clustering(*rows, weight)


@compile_kernel
def _orient_by_degree(
    node_count: int, source: Ints, target: Ints, weight: Floats
) -> tuple[_Indices, _Indices, Floats, _Indices]:
    """Direct each link to its endpoint of higher degree, so that each triangle is found once.

    Returns the start of each node's row, the rows, their summed weights, and each node's number
    of neighbours. `weight` is empty for an unweighted graph. Unsigned indices skip Numba's check
    for negative ones.
    """
    index, one = np.uint32, np.uint32(1)
    is_weighted = len(weight) > 0
    degree = np.zeros(node_count, index)
    for e in range(len(source)):
        degree[index(source[e])] += one
        degree[index(target[e])] += one
    lower = np.empty(len(source), index)
    start = np.zeros(node_count + 1, index)
    for e in range(len(source)):
        u, v = index(source[e]), index(target[e])
        lower[e] = u if (degree[u] < degree[v]) | ((degree[u] == degree[v]) & (u < v)) else v
        start[lower[e]] += one
    for i in range(node_count):
        start[i + 1] += start[i]
    successors = np.empty(len(source), index)
    values = np.empty(len(weight))
    for e in range(len(source)):
        start[lower[e]] -= one
        successors[start[lower[e]]] = source[e] + target[e] - lower[e]
        if is_weighted:
            values[start[lower[e]]] = weight[e]
    # Remove self-loops and parallel links in place. last_written[j] is one past the last entry j.
    last_written, entry_count = np.zeros(node_count, index), index(0)
    for i in range(node_count):
        first, start[i] = start[i], entry_count
        for p in range(first, start[i + 1]):
            j = successors[p]
            if j == i or last_written[j] > start[i]:
                degree[i] -= one
                degree[j] -= one
                if is_weighted and j != i:
                    values[last_written[j] - one] += values[p]
            else:
                successors[entry_count] = j
                if is_weighted:
                    values[entry_count] = values[p]
                last_written[j] = entry_count = index(entry_count + one)
    start[node_count] = entry_count
    return start, successors, values[:entry_count], degree


@compile_kernel
def _compute_clustering(
    start: _Indices, successors: _Indices, values: Floats, degree: _Indices, weight: Floats
) -> Floats:
    """Return the (weighted) number of triangles of each node over its pairs of neighbours.

    Takes the results of `_orient_by_degree` and its `weight`, and overwrites `values`.
    """
    node_count, is_weighted, max_weight = len(degree), len(weight) > 0, 0.0
    for array in (weight, values):  # loops compile faster than array methods
        for value in array:
            max_weight = max(max_weight, value)
    if max_weight > 0:
        for p in range(len(values)):
            values[p] = np.cbrt(values[p] / max_weight)
    triangles = np.zeros(node_count)
    entry_from_i = np.zeros(node_count, np.uint32)  # one past the entry of the link from i
    for i in range(node_count):
        first, last = start[i], start[i + 1]
        for p in range(first, last):
            entry_from_i[successors[p]] = p + 1
        for p in range(first, last):
            j = successors[p]
            for q in range(start[j], start[j + np.uint32(1)]):
                k = successors[q]
                if entry_from_i[k] > first:
                    product = (
                        values[p] * values[q] * values[entry_from_i[k] - 1] if is_weighted else 1.0
                    )
                    triangles[i] += product
                    triangles[j] += product
                    triangles[k] += product
    for i in range(node_count):
        triangles[i] /= max(degree[i] * (degree[i] - 1.0) / 2, 1.0)
    return triangles
