"""Random graphs with the same degrees: the null model for clustering, paths and communities."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from knownet.errors import ParameterError
from knownet.graphs.arrays import AnyGraph, GraphArrays, Ints, Seed, to_graph_arrays
from knownet.graphs.communities import detect_communities
from knownet.graphs.traversal import Adjacency, summarize_paths
from knownet.graphs.triangles import compute_local_clustering
from knownet.utils.jit import compile_kernel
from knownet.utils.threads import map_in_threads

MAX_SAMPLES = 10_000

_MIN_ROUNDS, _MAX_ROUNDS = 2, 10
_MAX_UNSWAPPED_PROBABILITY = 1e-3
_MIN_SWAP_COUNT = 100_000  # a small graph gets `_MAX_ROUNDS`, which cost it little
_HUB_COUNT = 2048  # the links among this many nodes of highest degree are kept in a bit matrix
_PREFETCH_SIZE = 64
_MAX_PATH_SOURCES = 1024

type _Indices = NDArray[np.uint32]


def against_random(
    graph: AnyGraph,
    samples: int = 20,
    *,
    rng: Seed = 0,
    observed: Mapping[str, float] | None = None,
    track: Callable[[range], Iterable[int]] = iter,
) -> dict[str, dict[str, float]]:
    """Compare a graph with random graphs in which every node keeps its number of neighbours.

    Direction, self-loops and parallel links are ignored, and the weights are permuted. In a
    component of over 1,024 nodes, the path length is estimated from 1,024 source nodes.

    Parameters
    ----------
    graph : networkx.Graph or GraphArrays
        The graph to compare.
    samples : int
        The number of random graphs, from 2 to 10,000.
    rng : int or numpy.random.Generator
        The seed or generator.
    observed : mapping, optional
        The three values of `graph`, if they have been computed already.
    track : callable
        Wraps the loop over the samples, to show progress.

    Returns
    -------
    dict
        For ``clustering``, ``path_length`` and ``modularity``: the ``observed`` value, the random
        graphs' ``mean`` and ``sd``, and ``z``, which is NaN if they do not vary.
    """
    if not 2 <= samples <= MAX_SAMPLES:
        raise ParameterError(f"compare with 2 to {MAX_SAMPLES:,} random graphs, not {samples}")
    generator = np.random.default_rng(rng)
    simple = to_simple_graph(to_graph_arrays(graph))
    observed = observed or _compute_statistics(simple, generator)

    def sample_statistics(seed: np.int64) -> dict[str, float]:
        # A generator per sample makes the result independent of the number of threads.
        sample_rng = np.random.default_rng(seed)
        return _compute_statistics(rewire_links(simple, sample_rng), sample_rng)

    pending = map_in_threads(sample_statistics, generator.integers(2**63, size=samples))
    rows = [row for _, row in zip(track(range(samples)), pending, strict=True)]
    result = {}
    for name in rows[0]:
        values = np.array([row[name] for row in rows])
        mean, sd = float(values.mean()), float(values.std(ddof=1))
        z = (observed[name] - mean) / sd if sd > 1e-12 else np.nan
        result[name] = {"observed": observed[name], "mean": mean, "sd": sd, "z": z}
    return result


def to_simple_graph(graph: GraphArrays) -> GraphArrays:
    """Return `graph` without direction, self-loops or parallel links."""
    return replace(Adjacency.from_graph(graph).to_links(), nodes=graph.nodes)


def rewire_links(simple: GraphArrays, rng: np.random.Generator) -> GraphArrays:
    """Return `simple` after random double-edge swaps that keep it simple, with permuted weights."""
    endpoints = np.column_stack([simple.source, simple.target]).ravel()
    if link_count := len(simple.source):
        degree = np.bincount(endpoints)
        by_degree = np.argsort(-degree, kind="stable")
        round_count = _choose_round_count(degree[by_degree])
        if round_count < _MAX_ROUNDS:
            # Swaps alone forget slowly which endpoint of a link was listed first.
            endpoints = endpoints[
                np.arange(len(endpoints)) ^ rng.integers(2, size=link_count).repeat(2)
            ]
        partners = rng.integers(len(endpoints), size=(round_count, link_count), dtype=np.int32)
        ranks = np.argsort(by_degree).astype(np.uint32)[endpoints]
        endpoints = by_degree[_swap_endpoints(ranks, len(degree), partners.view(np.uint32))]
    source, target = (endpoints[side::2].astype(np.int64) for side in (0, 1))
    return replace(simple, source=source, target=target, weight=rng.permutation(simple.weight))


def _choose_round_count(descending_degree: Ints) -> int:
    """Return the number of rounds of swaps after which even a link between two hubs has moved.

    A swap is rejected if it would link a node to itself or to a neighbour. Those nodes hold at
    most `hub_share` of all endpoints. In each round a link is offered its own swap, and is the
    partner in a Poisson number of others with mean 1.
    """
    endpoint_count = int(descending_degree.sum())
    hub_share = descending_degree[: descending_degree[0] + 1].sum() / endpoint_count
    if not (acceptance := (1 - hub_share) ** 2):
        return _MAX_ROUNDS
    log_unswapped_probability = math.log1p(-acceptance) - acceptance
    round_count = max(
        math.log(_MAX_UNSWAPPED_PROBABILITY) / log_unswapped_probability,
        _MIN_SWAP_COUNT / (endpoint_count / 2),
        _MIN_ROUNDS,
    )
    return min(math.ceil(round_count), _MAX_ROUNDS)


def _compute_statistics(graph: GraphArrays, rng: np.random.Generator) -> dict[str, float]:
    """Return the mean clustering, the path length and the modularity of `graph`."""
    adjacency = Adjacency.from_graph(graph)
    modularity = detect_communities(graph, rng, adjacency)[1]
    clustering = float(compute_local_clustering(graph).mean()) if len(graph.nodes) else np.nan
    path_length = summarize_paths(graph, _MAX_PATH_SOURCES, rng.random(), adjacency)["path_length"]
    return {"clustering": clustering, "path_length": path_length, "modularity": modularity}


@compile_kernel
def _swap_endpoints(endpoints: _Indices, node_count: int, partners: _Indices) -> _Indices:
    """Return `endpoints`, in which link ``e`` joins entries ``2e`` and ``2e + 1``, after swaps.

    In each row of `partners`, entry ``e`` is the endpoint to exchange with endpoint ``2e + 1``.
    Nodes are numbered by descending degree. The loop is bound by cache misses, so indices are
    32-bit and a link's data is contiguous.
    """
    # Hubs need no rows in `neighbours`, so all their slots are the unused entry 0.
    start = np.zeros(node_count + 1, np.uint32)
    start[0] = 1
    for node in endpoints:
        start[node + 1] += node >= _HUB_COUNT
    for i in range(node_count):
        start[i + 1] += start[i]
    row_end, neighbours = start[:-1].copy(), np.zeros(start[node_count], np.uint32)
    hub_links = np.zeros(min(node_count, _HUB_COUNT) * _HUB_COUNT // 64, np.uint64)
    # For each endpoint: its node, and the index of the link in that node's row of `neighbours`.
    records = np.empty((len(endpoints), 2), np.uint32)
    nodes, slots = records[:, 0], records[:, 1]
    for index, node in enumerate(endpoints):
        if index % 2:
            _toggle_hub_link(hub_links, node, endpoints[index - 1])
        nodes[index], slots[index] = node, row_end[node] if node >= _HUB_COUNT else 0
        neighbours[slots[index]] = endpoints[index ^ 1]
        row_end[node] += 1
    one = np.uint64(1)
    prefetched = np.empty(_PREFETCH_SIZE, np.uint32)
    for round_partners in partners:
        for link in range(len(round_partners)):
            if link % _PREFETCH_SIZE == 0:  # without branches, these cache misses overlap
                for k, r in enumerate(round_partners[link : link + _PREFETCH_SIZE]):
                    prefetched[k] = neighbours[slots[r]] + neighbours[slots[r ^ 1]]
            p, q = np.uint64(2 * link + 1), np.uint64(round_partners[link])
            a, b, c, d = nodes[p ^ one], nodes[p], nodes[q ^ one], nodes[q]
            if a == d or c == b:
                continue
            if _has_link(hub_links, start, neighbours, a, d) or _has_link(
                hub_links, start, neighbours, c, b
            ):
                continue
            for i, removed, added in ((a, b, d), (c, d, b)):
                _toggle_hub_link(hub_links, i, removed)
                _toggle_hub_link(hub_links, i, added)
            nodes[p], nodes[q], slots[p], slots[q] = d, b, slots[q], slots[p]
            neighbours[slots[p ^ one]], neighbours[slots[p]] = d, a
            neighbours[slots[q ^ one]], neighbours[slots[q]] = b, c
    return nodes.copy()


@compile_kernel
def _locate_hub_link(i: int, j: int) -> tuple[np.uint64, np.uint64]:
    """Return the word and the mask of the link's bit; the unused bit 0 unless both are hubs."""
    bit = np.uint64(max(i, j) * _HUB_COUNT + min(i, j) if max(i, j) < _HUB_COUNT else 0)
    return bit >> np.uint64(6), np.uint64(1) << (bit & np.uint64(63))


@compile_kernel
def _toggle_hub_link(hub_links: NDArray[np.uint64], i: int, j: int) -> None:
    """Flip the bit of the link between `i` and `j`."""
    word, mask = _locate_hub_link(i, j)
    hub_links[word] ^= mask


@compile_kernel
def _has_link(
    hub_links: NDArray[np.uint64], start: _Indices, neighbours: _Indices, i: int, j: int
) -> bool:
    """Return whether `i` and `j` are linked, from `hub_links` or the shorter of their rows."""
    i, j = min(i, j), max(i, j)
    if j < _HUB_COUNT:
        word, mask = _locate_hub_link(i, j)
        return bool(hub_links[word] & mask)
    for entry in range(np.uint64(start[j]), np.uint64(start[j + 1])):
        if neighbours[entry] == i:
            return True
    return False
