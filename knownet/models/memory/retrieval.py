"""Retrieval during reading: `equations.diffuse_activation`, approximated at a bounded cost.

Activation is pushed from the cue along each word's strongest links, while a word's residual
(its activation that is yet to spread) exceeds a threshold. The remainder is distributed in
proportion to strength, which is the stationary distribution of the paper's rule.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knownet.graphs.arrays import Floats, Ints
from knownet.models.memory.parameters import MemoryParameters
from knownet.text.vocabulary import PARAGRAPH_END, Ids
from knownet.utils.arrays import ensure_capacity
from knownet.utils.jit import compile_kernel

MAX_ROW_LENGTH = 256  # links indexed for each word
_INITIAL_ROW_CAPACITY = 8
_MIN_RESIDUAL_PER_LINK = 1e-5
_MAX_PUSH_PASSES = 20
_MIN_CUE_ACTIVATION = 1e-4
_VISITED = 1e-300  # a residual that is negligible but nonzero marks a word as visited


class NeighbourRows(NamedTuple):
    """Word i has ``length[i]`` entries of ``neighbours`` and ``weights`` from ``start[i]``."""

    start: Ints
    length: Ids
    neighbours: Ids
    weights: NDArray[np.float32]


class Workspace(NamedTuple):
    """Scratch arrays. ``residual`` and ``activation``, indexed by word, are 0 between calls."""

    residual: Floats
    activation: Floats
    visited: Ids


class RetrievalRule(NamedTuple):
    """The fields of `MemoryParameters` that retrieval needs: R, α, β and γ."""

    retrieved: int
    restart: float
    hub_discount: float
    carry_over: float


class RetrievalIndex:
    """Each word's strongest links, by descending weight and then ascending word ID.

    The order depends only on the weights, so saving and loading a memory does not change what
    it retrieves. Weights may only increase.
    """

    def __init__(self) -> None:
        ids = np.zeros(0, np.int32)
        self.rows = NeighbourRows(np.zeros(0, np.int64), ids, ids, np.zeros(0, np.float32))
        self._workspace = Workspace(np.zeros(0), np.zeros(0), ids)
        self._used_entries = self._update_count = 0

    def update_links(self, keys: Ints, weights: Floats, word_count: int) -> None:
        """Record the increased `weights` of the links with `keys`, among `word_count` words."""
        self._reserve_words(word_count)
        self._update_count += len(keys)
        # A full row moves to a block of twice the size, and its old block is not reused.
        max_entries = min(
            self._used_entries + 2 * MAX_ROW_LENGTH * len(keys),
            8 * self._update_count + _INITIAL_ROW_CAPACITY * word_count,
        )
        if max_entries > len(self.rows.neighbours):
            self.rows = self.rows._replace(
                neighbours=ensure_capacity(self.rows.neighbours, max_entries),
                weights=ensure_capacity(self.rows.weights, max_entries),
            )
        self._used_entries = _update_rows(
            self.rows, self._used_entries, keys, weights, MAX_ROW_LENGTH
        )

    def retrieve_words(self, tokens: Ids, strength: Floats, params: MemoryParameters) -> Ids:
        """Return `tokens` with the retrieved words appended to each paragraph."""
        self._reserve_words(len(strength))
        rule = RetrievalRule(
            params.retrieved, params.restart, params.hub_discount, params.carry_over
        )
        return _retrieve_words(tokens, strength, strength.sum(), self.rows, self._workspace, rule)

    def _reserve_words(self, word_count: int) -> None:
        """Grow the per-word arrays. `_push_activation` writes one entry past the last word."""
        if word_count >= len(self.rows.start):
            size = word_count + 1
            self.rows = self.rows._replace(
                start=ensure_capacity(self.rows.start, size),
                length=ensure_capacity(self.rows.length, size),
            )
            self._workspace = Workspace(*(ensure_capacity(part, size) for part in self._workspace))


@compile_kernel
def _retrieve_words(
    tokens: Ids,
    strength: Floats,
    total_strength: float,
    rows: NeighbourRows,
    workspace: Workspace,
    rule: RetrievalRule,
) -> Ids:
    """Return `tokens` with the R best-scoring other words appended to each paragraph."""
    residual, activation, visited = workspace
    buffer_size = len(tokens)
    for token in tokens:  # loops compile faster than array expressions
        buffer_size += rule.retrieved * (token < 0)
    buffer = np.empty(buffer_size, np.int32)
    best_words, best_scores = np.empty(rule.retrieved + 1, np.int32), np.empty(rule.retrieved + 1)
    cue = np.empty(len(tokens))
    min_discount = np.empty(64)  # s^β, indexed by floor(√s)
    for root in range(len(min_discount)):
        min_discount[root] = float(root) ** (2 * rule.hub_discount)
    length = begin = 0
    cue_size = int(np.int64(0))  # a literal would compile `_update_cue` a second time
    for end in range(len(tokens)):
        if tokens[end] != PARAGRAPH_END:
            buffer[length] = tokens[end]
            length += 1
            continue
        paragraph, begin = tokens[begin:end], end + 1
        cue_size = _update_cue(cue, cue_size, paragraph, rows, workspace, rule.carry_over)
        visited_count = _push_activation(cue_size, strength, rows, workspace, rule.restart)

        # A share α of the activation that was not pushed stays where it is.
        remainder = 1.0
        for i in visited[:visited_count]:
            remainder -= activation[i]
            activation[i] += rule.restart * residual[i]
        remainder *= 1 - rule.restart
        for word in paragraph:  # never retrieved, unlike the carried-over words of the cue
            residual[word] = activation[word] = 0.0

        # `equations.score_associations`, with an insertion sort of the R best.
        best_count = 0
        for i in visited[:visited_count]:
            if not residual[i]:
                continue
            total = activation[i] + remainder * strength[i] / total_strength
            residual[i] = activation[i] = 0.0
            threshold = best_scores[best_count - 1] if best_count == rule.retrieved else 0.0
            if total < threshold * min_discount[int(min(np.sqrt(strength[i]), 63))]:
                continue  # the bound avoids the slow power for most words
            score, rank = total / strength[i] ** rule.hub_discount, best_count
            while rank and best_scores[rank - 1] < score:
                best_words[rank], best_scores[rank] = best_words[rank - 1], best_scores[rank - 1]
                rank -= 1
            best_words[rank], best_scores[rank] = i, score
            best_count = min(best_count + 1, rule.retrieved)
        for rank in range(best_count):
            buffer[length + rank] = best_words[rank]
        buffer[length + best_count] = PARAGRAPH_END
        length += best_count + 1
    return buffer[:length]


@compile_kernel
def _update_cue(
    cue: Floats,
    previous_size: int,
    paragraph: Ids,
    rows: NeighbourRows,
    workspace: Workspace,
    carry_over: float,
) -> int:
    """Set c ← γ c + (1 − γ) u, with u uniform over the linked words of `paragraph`.

    Returns the size of the cue. Its words are the start of ``workspace.visited``, and its
    normalised values are written to `cue` and to ``workspace.residual``.
    """
    residual, in_paragraph, visited = workspace
    cue_size, paragraph_size, total = 0, 0, 0.0
    for index in range(previous_size):
        if carry_over * cue[index] > _MIN_CUE_ACTIVATION:
            visited[cue_size], residual[visited[index]] = visited[index], carry_over * cue[index]
            cue_size += 1
    for word in paragraph:
        if rows.length[word] and not in_paragraph[word]:
            in_paragraph[word] = 1.0
            paragraph_size += 1
            if not residual[word]:
                visited[cue_size] = word
                cue_size += 1
    for i in visited[:cue_size]:
        residual[i] += in_paragraph[i] * (1 - carry_over) / max(paragraph_size, 1)
        in_paragraph[i] = 0.0
        total += residual[i]
    for index in range(cue_size):
        cue[index] = residual[visited[index]] = residual[visited[index]] / total
    return cue_size


@compile_kernel
def _push_activation(
    cue_size: int, strength: Floats, rows: NeighbourRows, workspace: Workspace, restart: float
) -> int:
    """Push residuals along the indexed links, and return the number of visited words."""
    residual, activation, visited = workspace
    start, length, neighbours, weights = rows
    visited_count = cue_size
    for pass_index in range(_MAX_PUSH_PASSES):
        converged = True
        for index in range(visited_count):
            i = visited[index]
            if pass_index == 0 or residual[i] > _MIN_RESIDUAL_PER_LINK * length[i]:
                outflow = (1 - restart) * residual[i] / strength[i]
                activation[i] += restart * residual[i]
                residual[i], converged = _VISITED, False
                row_neighbours, row_weights = neighbours[start[i] :], weights[start[i] :]
                for k in range(length[i]):
                    j = np.uint32(row_neighbours[k])
                    visited[visited_count] = j
                    visited_count += residual[j] == 0
                    residual[j] += outflow * row_weights[k] + _VISITED
        if converged:
            break
    return visited_count


@compile_kernel
def _update_rows(
    rows: NeighbourRows, used_entries: int, keys: Ints, new_weights: Floats, max_length: int
) -> int:
    """Insertion-sort each link into the rows of both its words; return the new `used_entries`."""
    start, length, neighbours, weights = rows
    for e in range(2 * len(keys)):
        low, high = keys[e // 2] >> 32, keys[e // 2] & 0xFFFFFFFF
        i, j = (low, high) if e % 2 else (high, low)
        weight, first, count = np.float32(new_weights[e // 2]), start[i], length[i]
        entry = first + count - 1
        if count == max_length and (
            weight < weights[entry] or (weight == weights[entry] and j > neighbours[entry])
        ):
            continue
        entry = first
        while entry < first + count and neighbours[entry] != j:
            entry += 1
        if entry == first + max_length:  # replace the weakest link
            entry -= 1
        elif entry == first + count:  # append, after relocating a row that is full
            if count == 0 or (count >= _INITIAL_ROW_CAPACITY and count & (count - 1) == 0):
                for k in range(count):
                    neighbours[used_entries + k] = neighbours[first + k]
                    weights[used_entries + k] = weights[first + k]
                start[i], first, entry = used_entries, used_entries, used_entries + count
                used_entries += max(2 * count, _INITIAL_ROW_CAPACITY)
            length[i] += 1
        while entry > first and (
            weights[entry - 1] < weight
            or (weights[entry - 1] == weight and neighbours[entry - 1] > j)
        ):
            neighbours[entry], weights[entry] = neighbours[entry - 1], weights[entry - 1]
            entry -= 1
        neighbours[entry], weights[entry] = j, weight
    return used_entries
