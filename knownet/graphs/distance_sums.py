"""Sums of hop counts by bit-parallel breadth-first search: one search in each bit of a word."""

from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from knownet.graphs.arrays import Ints
from knownet.utils.jit import compile_kernel
from knownet.utils.threads import map_in_threads

_WORD_BITS = 64
_ROW_WORDS = 8  # one cache line
_WIDE_BITS = _ROW_WORDS * _WORD_BITS
_PULL_RATIO = 6  # a frontier counts as large above this fraction (1 in 6) of all nodes
_WIDE_PULL_RATIO = 32
_LINK_VISITS_PER_CALL = 5_000_000
# The wide kernel scans all nodes at each distance, so it is faster only if distances are short.
_MAX_WIDE_MEAN_DISTANCE = 16
_MIN_WIDE_NODES = 16_384  # below this, it saves less time than its compilation takes

type _Indices = NDArray[np.uint32]


def sum_distances(start: Ints, neighbours: Ints, sources: Ints) -> int:
    """Return the sum of the hop counts from each of `sources` to every node that it reaches.

    `start` and `neighbours` are the fields of an `Adjacency`.
    """
    arguments, node_count = (start, neighbours.astype(np.uint32)), len(start) - 1
    kernel = _sum_distances_narrow
    if node_count >= _MIN_WIDE_NODES and (
        kernel(*arguments, sources[:1]) <= _MAX_WIDE_MEAN_DISTANCE * node_count
    ):
        kernel = _sum_distances_wide
    # Compiled code cannot be interrupted by Ctrl-C, so each call gets a bounded batch.
    batch_size = _WIDE_BITS * max(1, _LINK_VISITS_PER_CALL // 2 // max(len(neighbours), 1))
    batches = (sources[first : first + batch_size] for first in range(0, len(sources), batch_size))
    return sum(map_in_threads(partial(kernel, *arguments), batches))


@compile_kernel
def _count_bits(word: np.uint64) -> int:
    """Return the population count of `word`."""
    word = word - ((word >> np.uint64(1)) & np.uint64(0x5555555555555555))
    pair_mask = np.uint64(0x3333333333333333)
    word = (word & pair_mask) + ((word >> np.uint64(2)) & pair_mask)
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return int((word * np.uint64(0x0101010101010101)) >> np.uint64(56))


@compile_kernel
def _sum_distances_narrow(start: Ints, neighbours: _Indices, sources: Ints) -> int:
    """Return `sum_distances`, with 64 searches at once.

    A small frontier pushes its bits to its neighbours, so a long chain costs no more than
    separate searches would. For a large frontier it is faster that every unfinished node pulls
    the bits of its neighbours.
    """
    node_count = len(start) - 1
    total = 0
    frontier = np.zeros(node_count + 1, np.int64)
    candidates = np.zeros(node_count + 1, np.int64)
    frontier_bits = np.zeros(node_count, np.uint64)
    incoming_bits = np.zeros(node_count, np.uint64)
    for first in range(0, len(sources), _WORD_BITS):
        visited_bits = np.zeros(node_count, np.uint64)
        frontier_size = min(_WORD_BITS, len(sources) - first)
        for bit in range(frontier_size):
            i = frontier[bit] = sources[first + bit]
            visited_bits[i] = frontier_bits[i] = np.uint64(1) << np.uint64(bit)
        all_bits = ~np.uint64(0) >> np.uint64(_WORD_BITS - frontier_size)
        distance = 0
        while frontier_size:
            distance += 1
            candidate_count = 0
            if frontier_size * _PULL_RATIO > node_count:
                for i in range(node_count):
                    if visited_bits[i] != all_bits:
                        bits = np.uint64(0)
                        for entry in range(np.uint64(start[i]), np.uint64(start[i + 1])):
                            bits |= visited_bits[neighbours[entry]]
                        candidates[candidate_count], incoming_bits[i] = i, bits
                        candidate_count += 1
            else:
                for index in range(frontier_size):
                    i = frontier[index]
                    bits = frontier_bits[i]
                    for entry in range(np.uint64(start[i]), np.uint64(start[i + 1])):
                        j = neighbours[entry]
                        candidates[np.uint64(candidate_count)] = j
                        candidate_count += incoming_bits[j] == 0
                        incoming_bits[j] |= bits
            frontier_size = 0
            for index in range(candidate_count):
                i = candidates[index]
                frontier_bits[i] = incoming_bits[i] & ~visited_bits[i]
                incoming_bits[i] = 0
                visited_bits[i] |= frontier_bits[i]
                total += distance * _count_bits(frontier_bits[i])
                frontier[frontier_size] = i
                frontier_size += frontier_bits[i] != 0
    return total


@intrinsic  # type: ignore[untyped-decorator]
def _merge_row(_: Any, target: Any, i: Any, source: Any, j: Any) -> Any:
    """Compile ``target[i] |= source[j]``, for contiguous rows of `_ROW_WORDS`, to a vector OR.

    Numba emits scalar instructions for so short a loop, which makes the search half as fast.
    """
    signature = types.void(target, types.uint64, source, types.uint64)
    row_type = ir.VectorType(ir.IntType(_WORD_BITS), _ROW_WORDS)

    def generate_code(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        pointers, rows = [], []
        for array_type, array, index in ((target, *arguments[:2]), (source, *arguments[2:])):
            data = context.make_array(array_type)(context, builder, array).data
            pointers.append(builder.gep(builder.bitcast(data, row_type.as_pointer()), [index]))
            rows.append(builder.load(pointers[-1], align=8))
        builder.store(builder.or_(*rows), pointers[0], align=8)

    return signature, generate_code


@compile_kernel
def _sum_distances_wide(start: Ints, neighbours: _Indices, sources: Ints) -> int:
    """Return `sum_distances`, with 512 searches at once.

    Every unfinished node next to the frontier pulls the bits of its neighbours. Two buffers
    alternate as the bits before and after a step, with one cache line for each node.
    """
    node_count = len(start) - 1
    total = 0
    memory = np.empty((2 * node_count + 1) * _ROW_WORDS, np.uint64)
    offset = -np.int64(memory.ctypes.data) // 8 % _ROW_WORDS
    buffers = memory[offset : offset + 2 * node_count * _ROW_WORDS].reshape(2, -1, _ROW_WORDS)
    frontier = np.empty(node_count + 1, np.uint32)
    for first in range(0, len(sources), _WIDE_BITS):
        buffers.fill(0)
        bit_counts = np.zeros(node_count, np.int16)
        frontier_size = source_count = min(_WIDE_BITS, len(sources) - first)
        for bit in range(source_count):
            node = frontier[bit] = sources[first + bit]
            buffers[0, node, bit // _WORD_BITS] = np.uint64(1) << np.uint64(bit % _WORD_BITS)
            bit_counts[node] = 1
        distance = 0
        while frontier_size:
            visited, updated = buffers[distance % 2], buffers[1 - distance % 2]
            distance += 1
            is_dense = frontier_size * _WIDE_PULL_RATIO > node_count
            is_candidate = np.zeros(node_count, np.bool_)
            for index in range(0 if is_dense else frontier_size):
                i = frontier[index]
                is_candidate[i] = True  # its row of `updated` is stale
                for entry in range(np.uint64(start[i]), np.uint64(start[i + 1])):
                    is_candidate[neighbours[entry]] = True
            frontier_size = 0
            for j in range(np.uint32(node_count)):
                # A finished node's row may be stale: its neighbours finish before it is read.
                if not (is_dense | is_candidate[j]) & (bit_counts[j] < source_count):
                    continue
                _merge_row(updated, j, visited, j)
                for entry in range(np.uint64(start[j]), np.uint64(start[j + np.uint32(1)])):
                    _merge_row(updated, j, visited, neighbours[entry])
                bit_count = 0
                for word in range(_ROW_WORDS):
                    bit_count += _count_bits(updated[j, word])
                total += distance * (bit_count - bit_counts[j])
                frontier[np.uint64(frontier_size)] = j
                frontier_size += bit_count > bit_counts[j]
                bit_counts[j] = bit_count
    return total
