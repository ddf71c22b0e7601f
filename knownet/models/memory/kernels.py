"""Compiled growth of working memory, and the hash table of long-term links.

These replace `equations.build_incidence` to `equations.update_weights`, and visit only the pairs
of words that share a paragraph.
"""

from typing import NamedTuple

import numpy as np

from knownet.graphs.arrays import Floats, Ints, Mask
from knownet.text.vocabulary import Ids
from knownet.utils.jit import compile_kernel

EMPTY = -1  # a free slot of the hash table, or the end of a linked list


class LinkTable(NamedTuple):
    """An open-addressing hash table of long-term links.

    A slot holds a link index or `EMPTY`. Link ``e`` joins the words packed in ``keys[e]``, and
    its weight is ``scaled_weights[e] / scale``.
    """

    slots: Ids
    keys: Ints
    scaled_weights: Floats
    scale: float


class Links(NamedTuple):
    """Link ``e`` joins ``words[source[e]]`` and ``words[target[e]]``."""

    words: Ids
    source: Ids
    target: Ids


class GrowthRule(NamedTuple):
    """The fields of `MemoryParameters` that `draw_links` needs."""

    directed: bool
    memory_weight: float


@compile_kernel
def index_buffer(tokens: Ids) -> tuple[Ids, Ids, Ids]:
    """Return the distinct words in order of first occurrence, and those of each paragraph.

    A negative token ends a paragraph. With the result ``words, members, start``, paragraph p
    contains ``words[members[start[p]:start[p + 1]]]``.
    """
    max_token = -1
    for word in tokens:  # a loop compiles faster than ``tokens.max()``
        max_token = max(max_token, word)
    index_of = np.empty(max_token + 2, np.int32)  # initialised only for these tokens
    for word in tokens:
        index_of[word] = EMPTY
    words = np.empty(len(tokens), np.int32)
    members = np.empty(len(tokens), np.int32)
    last_paragraph = np.empty(len(tokens), np.int32)
    start = np.zeros(len(tokens) + 1, np.int32)
    word_count = member_count = paragraph = 0
    for word in tokens:
        if word < 0:
            paragraph += 1
            start[paragraph] = member_count
            continue
        if index_of[word] == EMPTY:
            index_of[word], words[word_count], last_paragraph[word_count] = word_count, word, EMPTY
            word_count += 1
        if last_paragraph[index_of[word]] != paragraph:
            last_paragraph[index_of[word]], members[member_count] = paragraph, index_of[word]
            member_count += 1
    return words[:word_count].copy(), members[:member_count], start[: paragraph + 1]


@compile_kernel
def draw_links(
    paragraphs: tuple[Ids, Ids, Ids], uniforms: Floats, rule: GrowthRule, table: LinkTable
) -> tuple[Ids, Ids]:
    """Return the links of `equations.grow_working_memory`, in order of creation.

    Parameters
    ----------
    paragraphs
        The result of `index_buffer`. The returned sources and targets index its words.
    uniforms
        A uniform random number for each word (row) and each of its M draws (column).
    """
    words, members, start = paragraphs
    slots, keys, scaled_weights, scale = table
    word_count, partner_count = uniforms.shape
    # S_i and, later, the incoming links of each word are linked lists.
    set_size = np.zeros(word_count, np.int32)
    first_member = np.full(word_count, EMPTY, np.int32)
    next_member, paragraph_of = np.empty_like(members), np.empty_like(members)
    for paragraph in range(len(start) - 2, -1, -1):
        for member in range(start[paragraph], start[paragraph + 1]):
            i = members[member]
            paragraph_of[member] = paragraph
            next_member[member], first_member[i] = first_member[i], member
            set_size[i] += 1

    source = np.empty(word_count * partner_count, np.int32)
    target, next_link = np.empty_like(source), np.empty_like(source)
    first_link = np.full(word_count, EMPTY, np.int32)
    degree, intersection = np.ones(word_count), np.zeros(word_count, np.int32)
    # Unsigned indices skip Numba's check for negative ones.
    unsigned_members, candidates = members.view(np.uint32), np.empty(word_count + 1, np.uint32)
    attraction = np.empty(word_count)
    link_count = 0
    for j in range(word_count):
        # |S_i ∩ S_j| for each word i that shares a paragraph with j.
        overlap_count, member = 0, first_member[j]
        while member != EMPTY:
            paragraph = paragraph_of[member]
            for i in unsigned_members[start[paragraph] : start[paragraph + 1]]:
                candidates[np.uint32(overlap_count)] = i
                overlap_count += intersection[i] == 0
                intersection[i] += 1
            member = next_member[member]

        # Exclude j itself and, without direction, the words that have drawn j.
        intersection[j], link = 0, first_link[j]
        while link != EMPTY and not rule.directed:
            intersection[source[link]], link = 0, next_link[link]

        # U_ij k_i: `compute_fitness`, `bias_fitness` and `compute_attachment_probabilities`.
        candidate_count, total = 0, 0.0
        for index in range(overlap_count):
            i = candidates[index]
            if intersection[i]:
                fitness = intersection[i] / (set_size[i] + set_size[j] - intersection[i])
                if rule.memory_weight > 0:
                    link = slots[_find_slot(_pack_key(words[i], words[j]), slots, keys)]
                    if link != EMPTY:
                        fitness *= 1 + rule.memory_weight * np.log1p(scaled_weights[link] / scale)
                candidates[candidate_count], attraction[candidate_count] = i, fitness * degree[i]
                intersection[i] = 0
                total += attraction[candidate_count]
                candidate_count += 1

        # Inverse transform sampling without replacement.
        for draw in range(min(partner_count, candidate_count)):
            index, remainder = 0, uniforms[j, draw] * total - attraction[0]
            while remainder >= 0 and index < candidate_count - 1:
                index += 1
                remainder -= attraction[index]
            i = candidates[index]
            source[link_count], target[link_count] = j, i
            next_link[link_count], first_link[i] = first_link[i], link_count
            degree[i] += 1
            degree[j] += 1
            link_count += 1
            candidate_count -= 1
            total -= attraction[index]
            candidates[index] = candidates[candidate_count]
            attraction[index] = attraction[candidate_count]
    return source[:link_count], target[:link_count]


@compile_kernel
def add_weights(
    table: LinkTable, link_count: int, strength: Floats, is_node: Mask, links: Links, amount: float
) -> tuple[int, Ids]:
    """Add `amount` to each of `links`, inserting the missing ones: `equations.update_weights`.

    Updates the scaled `strength`, and sets `is_node` for ``links.words`` if `amount` is positive.
    Returns the new `link_count` of the table, and the index of each link in it.
    """
    slots, keys, scaled_weights, scale = table
    words, source, target = links
    increment = amount * scale
    for word in words:
        is_node[word] |= amount > 0
    indices, link_keys = np.empty(len(source), np.int32), np.empty(len(source), np.int64)
    for e in range(len(source)):
        link_keys[e] = _pack_key(words[source[e]], words[target[e]])
        strength[words[source[e]]] += increment
        strength[words[target[e]]] += increment
    # Two passes only prefetch: without branches, their cache misses overlap.
    for e in range(len(source)):
        indices[e] = slots[_hash_key(link_keys[e], slots)]
    for e in range(len(source)):
        indices[e] = keys[max(indices[e], 0)] > scaled_weights[max(indices[e], 0)]
    for e in range(len(source)):
        slot = _find_slot(link_keys[e], slots, keys)
        if slots[slot] == EMPTY:
            slots[slot], keys[link_count], scaled_weights[link_count] = link_count, link_keys[e], 0
            link_count += 1
        indices[e] = slots[slot]
        scaled_weights[indices[e]] += increment
    return link_count, indices


@compile_kernel
def lookup_weights(table: LinkTable, source: Ids, target: Ids) -> Floats:
    """Return the weight between each pair of word IDs, or 0 where there is no link."""
    slots, keys, scaled_weights, scale = table
    weights = np.zeros(len(source))
    for e in range(len(source)):
        link = slots[_find_slot(_pack_key(source[e], target[e]), slots, keys)]
        if link != EMPTY:
            weights[e] = scaled_weights[link] / scale
    return weights


@compile_kernel
def build_slots(keys: Ints, slot_count: int) -> Ids:
    """Return the slots of a hash table of `keys`. `slot_count` must be a power of two."""
    slots = np.full(slot_count, EMPTY, np.int32)
    for link in range(len(keys)):
        slot = _hash_key(keys[link], slots)
        while slots[slot] != EMPTY:
            slot = (slot + 1) & (slot_count - 1)
        slots[slot] = link
    return slots


@compile_kernel
def _pack_key(i: int, j: int) -> int:
    """Return two word IDs as ``low << 32 | high``."""
    return np.int64(min(i, j)) << 32 | np.int64(max(i, j))  # type: ignore[return-value]


@compile_kernel
def _hash_key(key: int, slots: Ids) -> int:
    """Return the slot at which linear probing for `key` starts."""
    return ((key * 0x2545F4914F6CDD1D ^ key >> 32 << 40) >> 33) & (len(slots) - 1)


@compile_kernel
def _find_slot(key: int, slots: Ids, keys: Ints) -> int:
    """Return the slot that holds the link with `key`, or else the free slot for it."""
    slot = _hash_key(key, slots)
    while slots[slot] >= 0 and keys[slots[slot]] != key:
        slot = (slot + 1) & (len(slots) - 1)
    return slot
