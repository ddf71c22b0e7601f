"""The GEXF writer against NetworkX's, on 200 and on 200,000 links with five values each.

python -m analysis.benchmarks.gexf
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import networkx as nx
import numpy as np

import knownet as kn
from analysis.benchmarks.timing import measure_cpu_time, measure_peak_megabytes, report_speedup
from knownet.graphs.arrays import GraphArrays
from knownet.graphs.timeline import Timeline


def build_inputs(link_count: int) -> tuple[nx.Graph, nx.Graph, Timeline]:
    """Return a graph with five attributes per link, and five weights over time in both forms."""
    static = nx.gnm_random_graph(min(link_count // 2, 20_000), link_count, seed=0)
    dynamic = static.copy()
    dynamic.graph["mode"] = "dynamic"
    values = np.random.default_rng(0).uniform(0.1, 1, (link_count, 5)).round(5)
    for (u, v), row in zip(static.edges, values.tolist(), strict=True):
        static[u][v].update(zip(("weight", "a", "b", "c", "d"), row, strict=True))
        dynamic[u][v]["w"] = [(value, float(t), t + 0.999) for t, value in enumerate(row)]
    arrays = GraphArrays.from_networkx(static, edge_data=False)
    return (
        static,
        dynamic,
        Timeline.from_frames([replace(arrays, weight=w) for w in values.T], range(5)),
    )


def benchmark_writers(path: Path, link_count: int, target: float) -> list[bool]:
    """Time both writers on changing weights and on static attributes."""
    static, dynamic, timeline = build_inputs(link_count)
    repeats = 3 if link_count > 10_000 else 30
    jobs = {
        "five weights over time": (dynamic, lambda: kn.write_timeline(timeline, path)),
        "five static attributes": (static, lambda: kn.write_graph(static, path)),
    }
    return [
        report_speedup(
            f"{link_count:,} links, {task}",
            "nx.write_gexf",
            measure_cpu_time(lambda graph=graph: nx.write_gexf(graph, path), repeats)[0],
            measure_cpu_time(write, repeats)[0],
            target,
        )
        for task, (graph, write) in jobs.items()
    ]


def main(path: Path) -> bool:
    targets_met = benchmark_writers(path, 200, 0) + benchmark_writers(path, 200_000, 5)
    for link_count in (50_000, 200_000):
        graph, _, series = build_inputs(link_count)
        timeline_megabytes = measure_peak_megabytes(
            lambda series=series: kn.write_timeline(series, path)
        )
        static_megabytes = measure_peak_megabytes(lambda graph=graph: kn.write_graph(graph, path))
        print(
            f"Extra memory at {link_count:,} links: {timeline_megabytes:.0f} MB over time, "
            f"{static_megabytes:.0f} MB static"
        )
    return all(targets_met)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        sys.exit(not main(Path(directory, "graph.gexf")))
