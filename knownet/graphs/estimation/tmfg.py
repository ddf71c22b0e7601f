"""The triangulated maximally filtered graph (Massara, Di Matteo and Aste 2016)."""

import numpy as np

from knownet.graphs.arrays import Floats, Ints
from knownet.graphs.estimation.lists import EncodedLists, Endpoints, count_pairs
from knownet.utils.jit import compile_kernel

# Similarities are rounded to multiples of 1 / _SCALE, so that sums and their ties are exact.
_SCALE = 2.0**32


def estimate_tmfg(lists: EncodedLists) -> Endpoints:
    """Return the TMFG of the cosines between the items' binary vectors over the lists."""
    if lists.node_count <= 4:
        source, target = np.triu_indices(lists.node_count, 1)
        return source, target
    similarity = _compute_cosines(lists.items, lists.start, lists.count_lists_by_node())
    # The first tetrahedron has the nodes with the largest sums of above-average similarities.
    score = np.einsum("ij,ij->i", similarity, similarity > similarity.mean())
    links = _triangulate(similarity, np.argsort(-score, kind="stable"))
    return count_pairs(links[:, 0], links[:, 1], lists.node_count)[:2]


@compile_kernel
def _compute_cosines(items: Ints, start: Ints, list_counts: Ints) -> Floats:
    """Return the cosines in units of 1 / `_SCALE`, with a zero diagonal."""
    node_count = len(list_counts)
    similarity = np.zeros((node_count, node_count))
    for k in range(len(start) - 1):
        for a in range(start[k], start[k + 1]):
            for b in range(start[k], a):
                similarity[np.uint64(items[a]), np.uint64(items[b])] += 1
    for i in range(node_count):
        for j in range(i):
            count, norm = (
                similarity[i, j] + similarity[j, i],
                np.sqrt(list_counts[i] * list_counts[j]),
            )
            similarity[i, j] = similarity[j, i] = np.rint(_SCALE * count / norm) if count else 0.0
    return similarity


@compile_kernel
def _triangulate(similarity: Floats, order: Ints) -> Ints:
    """Return the 3n − 6 links, one per row, starting from the first four nodes of `order`.

    Each step inserts a node into a triangular face, choosing the pair with the largest summed
    similarity. A face's cached gain is an upper bound, and is recomputed only when it is the
    largest. Ties go to the earlier face, and then to the earlier node in `order`.
    """
    node_count = len(order)
    links = np.empty((3 * node_count - 6, 2), np.int64)
    faces = np.empty((2 * node_count - 4, 3), np.int64)
    for i in range(4):
        for j in range(3):
            faces[i, j] = order[j + (j >= i)]
        for j in range(i):
            links[i * (i - 1) // 2 + j, 0], links[i * (i - 1) // 2 + j, 1] = order[i], order[j]
    gain, best_node = np.full(len(faces), np.inf), np.full(len(faces), order[0])
    is_inserted = np.zeros(node_count, np.bool_)
    is_inserted[order[:4]] = True
    remaining = order[4:].astype(np.uint32)  # unsigned indices skip the check for negative ones
    for inserted_count in range(4, node_count):
        face_count, link_count = 2 * inserted_count - 4, 3 * inserted_count - 6
        face = int(np.argmax(gain[:face_count]))
        while is_inserted[best_node[face]]:
            a, b, c = faces[face]
            upper_bound, best_total = gain[face], -1.0
            for candidate in remaining:
                total = (
                    similarity[a, candidate] + similarity[b, candidate] + similarity[c, candidate]
                )
                if total > best_total:
                    best_total, best_node[face] = total, candidate
            gain[face] = best_total
            if gain[face] < upper_bound:
                face = int(np.argmax(gain[:face_count]))
        node = best_node[face]
        is_inserted[node] = True
        remaining = remaining[remaining != node]
        for corner, new_face in enumerate((face_count, face_count + 1, face)):
            links[link_count + corner, 0], links[link_count + corner, 1] = faces[face, corner], node
            for j in range(3):
                faces[new_face, j] = node if j == corner else faces[face, j]
        gain[face] = np.inf
    return links
