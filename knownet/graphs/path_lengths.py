"""Shortest path lengths between all pairs of a dense matrix, in Pathfinder's Minkowski metric."""

import math

import numpy as np

from knownet.graphs.arrays import Floats
from knownet.utils.jit import compile_kernel

# The rules by which the lengths of two paths combine on concatenation.
_MAXIMUM, _SUM, _LOG_SUM = range(3)
_BLOCK_SIZE = 32  # rows per cache block


def compute_path_lengths(distances: Floats, q: int, r: float) -> Floats:
    """Return the minimum ``(Σ d^r)^(1/r)`` over paths of at most `q` links; the diagonal is 0."""
    n = len(distances)
    if r == math.inf:
        if q >= n - 1 and np.array_equal(distances, distances.T):
            return _compute_minimax(distances)
        return _compute_closure(distances.copy(), q, _MAXIMUM)
    positive = distances[(distances > 0) & np.isfinite(distances)]
    low, high = (positive.min(), positive.max()) if len(positive) else (1.0, 1.0)
    if r * (math.log(high) - math.log(low)) < 600:
        return np.asarray(high * _compute_closure((distances / high) ** r, q, _SUM) ** (1 / r))
    with np.errstate(divide="ignore"):  # d^r would underflow, so work with its logarithm
        return np.exp(_compute_closure(r * np.log(distances), q, _LOG_SUM) / r)


def _compute_closure(lengths: Floats, q: int, rule: int) -> Floats:
    """Return the shortest paths of at most `q` links under `rule`. May overwrite `lengths`."""
    if q >= len(lengths) - 1:
        _run_floyd_warshall(lengths, rule)
        return lengths
    result = lengths
    for bit in bin(q)[3:]:  # square and multiply
        squared = _concatenate_paths(result, result, rule)
        if np.array_equal(squared, result):
            break
        result = _concatenate_paths(squared, lengths, rule) if bit == "1" else squared
    return result


@compile_kernel
def _compute_minimax(distances: Floats) -> Floats:
    """Return the minimax distances from Prim's minimum spanning tree, in O(n²)."""
    n = len(distances)
    result = np.zeros((n, n))
    nearest, parent = np.full(n, np.inf), np.zeros(n, np.int64)
    order = np.arange(n)  # the first ``size`` are in the tree
    for size in range(1, n):
        last_added, best = order[size - 1], size
        for p in range(size, n):
            j = order[p]
            if distances[last_added, j] < nearest[j]:
                nearest[j], parent[j] = distances[last_added, j], last_added
            if nearest[j] < nearest[order[best]]:
                best = p
        order[size], order[best] = order[best], order[size]
        j = order[size]
        for p in range(size):
            i = order[p]
            result[j, i] = result[i, j] = max(result[parent[j], i], nearest[j])
    return result


@compile_kernel
def _relax_row(row: Floats, prefix: float, suffixes: Floats, rule: int) -> None:
    """Relax `row` with the paths that consist of length `prefix` and then `suffixes`."""
    # Lengths are non-negative; abs only prevents the compiler from emitting a slow masked store.
    if rule == _MAXIMUM:
        for j in range(len(row)):
            length = prefix if prefix > suffixes[j] else suffixes[j]
            row[j] = abs(length if length < row[j] else row[j])
    elif rule == _SUM:
        for j in range(len(row)):
            length = prefix + suffixes[j]
            row[j] = abs(length if length < row[j] else row[j])
    else:
        for j in range(len(row)):
            if max(prefix, suffixes[j]) < row[j]:
                row[j] = min(row[j], np.logaddexp(prefix, suffixes[j]))


@compile_kernel
def _run_floyd_warshall(lengths: Floats, rule: int) -> None:
    """Replace `lengths` with the shortest path lengths, by blocked Floyd-Warshall."""
    n = len(lengths)
    for first in range(0, n, _BLOCK_SIZE):
        last = min(first + _BLOCK_SIZE, n)
        for k in range(first, last):
            for i in range(first, last):
                if i != k:
                    _relax_row(lengths[i], lengths[i, k], lengths[k], rule)
        for i in range(n):
            if not first <= i < last:
                for k in range(first, last):
                    if lengths[i, k] < np.inf:
                        _relax_row(lengths[i], lengths[i, k], lengths[k], rule)


@compile_kernel
def _concatenate_paths(head: Floats, tail: Floats, rule: int) -> Floats:
    """Return the shortest paths that consist of one from `head` and then one from `tail`."""
    result = head.copy()
    for i in range(len(head)):
        longest = np.inf
        for count, k in enumerate(np.argsort(head[i])):
            if count % _BLOCK_SIZE == _BLOCK_SIZE - 1:
                longest = result[i].max()
            if head[i, k] >= longest:  # no remaining prefix can shorten a path
                break
            _relax_row(result[i], head[i, k], tail[k], rule)
    return result
