"""Graph file reading and writing against NetworkX, on 300 and on 60,000 links.

python -m analysis.benchmarks.graph_files

GML, GraphML and Pajek are written by NetworkX, so their writing ratio measures the overhead of
validating and converting the attributes.
"""

import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import networkx as nx

import knownet as kn
from analysis.benchmarks.timing import measure_cpu_time

# NetworkX's edge list is the clean case: no header, quotes, encodings or other separators.
BASELINES = {
    "gexf": (nx.read_gexf, nx.write_gexf),
    "graphml": (nx.read_graphml, nx.write_graphml),
    "gml": (nx.read_gml, nx.write_gml),
    "net": (nx.read_pajek, nx.write_pajek),
    "csv": (
        partial(nx.read_weighted_edgelist, delimiter=","),
        partial(nx.write_weighted_edgelist, delimiter=","),
    ),
}


def _time_alternately(*functions: Callable[[], Any]) -> list[tuple[float, Any]]:
    """Return the best of nine runs of each function, alternating to cancel load changes."""
    best = [measure_cpu_time(function, 1) for function in functions]
    for _ in range(8):
        runs = zip(best, functions, strict=True)
        best = [
            (min(best_seconds, measure_cpu_time(function, 1)[0]), value)
            for (best_seconds, value), function in runs
        ]
    return best


def benchmark_formats(directory: Path, node_count: int) -> bool:
    """Print the table, and return whether every format is read at least as fast as by NetworkX."""
    graph = nx.Graph()
    links = nx.barabasi_albert_graph(node_count, 3, seed=0).edges
    graph.add_weighted_edges_from((f"word {u}", f"word {v}", 1 + (u + v) % 9 / 4) for u, v in links)
    reading_ratios = {}
    print(f"\n{len(links):,} links")
    print("| Format | Reading, s | Ratio | Writing, s | Ratio |\n|---|--:|--:|--:|--:|")
    for suffix, (read, write) in BASELINES.items():
        networkx_path, knownet_path = directory / f"theirs.{suffix}", directory / f"ours.{suffix}"
        writing = _time_alternately(
            partial(write, graph, networkx_path), partial(kn.write_graph, graph, knownet_path)
        )
        reading = _time_alternately(
            partial(read, networkx_path), partial(kn.read_graph, networkx_path)
        )
        assert [len(result.edges) for _, result in reading] == [len(graph.edges)] * 2
        cells = [
            f"{seconds:.2g} | {baseline_seconds / seconds:.1f}"
            for (baseline_seconds, _), (seconds, _) in (reading, writing)
        ]
        print(f"| .{suffix} | {' | '.join(cells)} |")
        reading_ratios[suffix] = reading[0][0] / reading[1][0]
    return min(reading_ratios.values()) >= 1


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        benchmark_formats(Path(name), 103)  # The smallest size does not set the exit status.
        sys.exit(not benchmark_formats(Path(name), 20_000))
