"""Path length and clustering against igraph, and Pathfinder against NumPy.

python -m analysis.benchmarks.graphs
"""

import math
import sys
from functools import partial

import igraph
import networkx as nx
import numpy as np
from scipy.spatial.distance import pdist, squareform

import knownet as kn
from analysis.benchmarks.timing import measure_cpu_time, report_speedup
from knownet.graphs.arrays import GraphArrays


def count_links_by_floyd_warshall(distances: np.ndarray, r: float) -> int:
    """Return the number of links in PFnet(n - 1, r), for r = 1 or ∞, by vectorised NumPy."""
    join = np.maximum if r == math.inf else np.add
    shortest, candidate = distances.copy(), np.empty_like(distances)
    for k in range(len(shortest)):
        np.minimum(shortest, join(shortest[:, k, None], shortest[k], out=candidate), out=shortest)
    return int(np.triu(distances <= shortest * (1 + 1e-12), 1).sum())


def benchmark_metrics(node_count: int) -> list[bool]:
    graph = nx.barabasi_albert_graph(node_count, 5, seed=0)
    arrays, peer = GraphArrays.from_networkx(graph), igraph.Graph(list(graph.edges))
    print(f"A scale-free graph of {len(graph):,} nodes and {graph.number_of_edges():,} links")
    kn.metrics.summary(nx.path_graph(3))  # compile
    tasks = {
        "Exact mean path length": (kn.metrics.average_path_length, peer.average_path_length, 1, 5),
        "Mean clustering": (
            kn.metrics.average_clustering,
            lambda: peer.transitivity_avglocal_undirected(mode="zero"),
            30,
            1,
        ),
    }
    met = []
    for task, (function, peer_function, repeats, target) in tasks.items():
        repeats = repeats if node_count > 1_000 else 100
        peer_seconds, expected = measure_cpu_time(peer_function, repeats)
        seconds, value = measure_cpu_time(partial(function, arrays), max(repeats, 3))
        assert math.isclose(value, expected)
        met.append(report_speedup(task, "igraph", peer_seconds, seconds, target))
        seconds, _ = measure_cpu_time(partial(function, graph))
        print(f"  from a NetworkX graph: knownet {seconds:.3g} s")
    seconds, _ = measure_cpu_time(lambda: igraph.Graph.from_networkx(graph))
    print(f"  igraph's own conversion: {seconds:.3g} s")
    peer_seconds, partition = measure_cpu_time(peer.community_multilevel)
    seconds, modularity = measure_cpu_time(lambda: kn.metrics.modularity(arrays))
    print(
        f"Louvain communities: igraph {peer_seconds:.3g} s (Q {partition.modularity:.3f}), "
        f"knownet {seconds:.3g} s (Q {modularity:.3f})"
    )
    return met


def benchmark_pathfinder(term_count: int) -> list[bool]:
    rng = np.random.default_rng(0)
    noisy = pdist(rng.normal(size=(term_count, 5)))
    distances = squareform(noisy * rng.uniform(0.7, 1.3, len(noisy)))
    repeats = 3 if term_count > 100 else 100
    times = {}
    for r in (math.inf, 1):
        peer_seconds, links = measure_cpu_time(
            lambda r=r: count_links_by_floyd_warshall(distances, r), repeats
        )
        seconds, network = measure_cpu_time(lambda r=r: kn.pathfinder(distances, r=r), repeats)
        assert network.number_of_edges() == links
        times[r] = peer_seconds, seconds
    met = report_speedup(
        f"PFnet(n-1, inf), {term_count:,} terms", "NumPy Floyd-Warshall", *times[math.inf], 10
    )
    print("PFnet(n-1, 1): NumPy Floyd-Warshall {:.3g} s, knownet {:.3g} s".format(*times[1]))
    others = {
        "PFnet(2, inf)": lambda: kn.pathfinder(distances, q=2),
        "PFnet(n-1, inf), asymmetric": lambda: kn.pathfinder(distances + np.triu(distances) / 9),
        "Coherence": lambda: kn.pathfinding.coherence(distances),
    }
    for task, function in others.items():
        print(f"{task}: knownet {measure_cpu_time(function)[0]:.3g} s")
    return [met]


if __name__ == "__main__":
    benchmark_metrics(100)  # The smallest sizes do not set the exit status.
    benchmark_pathfinder(25)
    sys.exit(not all(benchmark_metrics(20_000) + benchmark_pathfinder(1_000)))
