"""Ten steps of spreading activation on 100 and on 50,000 nodes, against SpreadPy.

python -m analysis.benchmarks.spreading
"""

import sys

import networkx as nx
from SpreadPy.Models.models import BaseSpreading

import knownet as kn
from analysis.benchmarks.timing import measure_cpu_time, report_speedup

STEPS = 10


def run_spreadpy(model: BaseSpreading) -> None:
    model.actual_iteration = 0
    model.status = dict.fromkeys(model.graph, 0) | {"w0": 100}
    for _ in range(STEPS + 1):  # its first iteration only reports the start
        model.iteration()


def build_spreadpy_model(graph: nx.Graph) -> BaseSpreading:
    return BaseSpreading(graph, retention=0.5, decay=0, suppress=0)


def benchmark_spreading(nodes: int, links: int) -> bool:
    """Compare the two libraries, first excluding and then including the time to load the graph."""
    graph = nx.relabel_nodes(nx.barabasi_albert_graph(nodes, links, seed=0), "w{}".format)
    model, network = build_spreadpy_model(graph), kn.SpreadingNetwork(graph)
    size = f"{nodes:,} nodes, {graph.number_of_edges():,} links"
    loaded = report_speedup(
        f"Loaded network, {size}",
        "SpreadPy",
        measure_cpu_time(lambda: run_spreadpy(model))[0],
        measure_cpu_time(lambda: kn.spread(network, {"w0": 100}, STEPS), repeats=5)[0],
        target=100,
    )
    from_networkx = report_speedup(
        f"From NetworkX, {size}",
        "SpreadPy",
        measure_cpu_time(lambda: run_spreadpy(build_spreadpy_model(graph)))[0],
        measure_cpu_time(lambda: kn.spread(graph, {"w0": 100}, STEPS))[0],
        target=3,
    )
    return loaded and from_networkx


if __name__ == "__main__":
    benchmark_spreading(100, 5)  # The smallest size does not set the exit status.
    sys.exit(not all([benchmark_spreading(50_000, 5), benchmark_spreading(50_000, 10)]))
