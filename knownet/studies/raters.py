"""The Pathfinder networks of one rater or many, compared with each other and with experts'."""

import math
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import networkx as nx
import pandas as pd

from knownet.graphs import pathfinding
from knownet.io.graphs.files import write_graph
from knownet.io.manifest import write_result_directory
from knownet.io.proximities.reader import read_raters
from knownet.io.tables.csv_writer import write_csv
from knownet.report.graph_export import build_file_stems, fill_node_styles
from knownet.utils.progress import track_progress

type Raters = dict[str, pd.DataFrame]


class RaterNetworks(NamedTuple):
    """The mean distances, their network, further networks by file stem, and their statistics."""

    distances: pd.DataFrame
    graph: nx.Graph
    others: dict[str, nx.Graph]
    summary: dict[str, Any]
    inputs: list[dict[str, str]]


@dataclass(frozen=True)
class PathfinderSettings:
    """Pathfinder's parameters, and whether raters are averaged by the median."""

    q: float | None
    r: float
    median: bool

    def __post_init__(self) -> None:
        pathfinding.check_parameters(self.q, self.r)

    def derive_network(self, distances: pd.DataFrame) -> nx.Graph:
        """Return the Pathfinder network of one table of distances."""
        return pathfinding.pathfinder(distances, self.q, self.r)

    def average_raters(self, raters: Raters) -> pd.DataFrame:
        """Return the average distances of `raters`."""
        return pathfinding.average(raters.values(), median=self.median)


def read_with_experts(
    files: list[Path], reference: Path | None, similarities: bool | None, encoding: str | None
) -> tuple[Raters, Raters]:
    """Return the raters and the experts, with the same order of terms and the same scale."""
    if reference is None:
        return read_raters(files, similarities=similarities, encoding=encoding), {}
    expert_count = len(read_raters(reference, similarities=similarities, encoding=encoding))
    tables = read_raters([*files, reference], similarities=similarities, encoding=encoding)
    items = list(tables.items())
    return dict(items[:-expert_count]), dict(items[-expert_count:])


def derive_networks(raters: Raters, experts: Raters, settings: PathfinderSettings) -> RaterNetworks:
    """Derive each network, and compare every rater with the others and with the experts."""
    distances = settings.average_raters(raters)
    graph, n = settings.derive_network(distances), len(distances)
    table_attrs = [table.attrs for table in (*raters.values(), *experts.values())]
    summary: dict[str, Any] = {
        "nodes": n,
        "edges": graph.number_of_edges(),
        "directed": graph.is_directed(),
        "q": int(min(settings.q or n, n - 1)),
        "r": settings.r if math.isfinite(settings.r) else "inf",
        "coherence": pathfinding.coherence(distances),
    }
    networks = {}
    if len(raters) > 1 or experts:
        networks = {
            name: settings.derive_network(d) for name, d in track_progress(raters.items(), "Raters")
        }
        summary["average"] = "median" if settings.median else "mean"
        summary["raters"] = [
            {
                "rater": name,
                "edges": len(network.edges),
                "coherence": pathfinding.coherence(raters[name]),
            }
            for name, network in networks.items()
        ]
        summary["pairs"] = [
            {"a": a, "b": b, **_compare_networks(raters[a], networks[a], raters[b], networks[b])}
            for a, b in track_progress(list(combinations(raters, 2)), "Pairs of raters")
        ]
    others = {}
    if experts:
        expert_distances = settings.average_raters(experts)
        others["reference"] = expert_network = settings.derive_network(expert_distances)
        summary["reference"] = {
            "edges": len(expert_network.edges),
            "coherence": pathfinding.coherence(expert_distances),
            **_compare_networks(distances, graph, expert_distances, expert_network),
        }
        for row, name in zip(summary["raters"], raters, strict=True):
            row |= _compare_networks(raters[name], networks[name], expert_distances, expert_network)
    if len(raters) > 1:
        others |= {
            f"rater-{stem}": networks[name] for name, stem in build_file_stems(raters).items()
        }
    summary["notes"] = list(dict.fromkeys(note for attrs in table_attrs for note in attrs["notes"]))
    inputs = {tuple(attrs["input"].values()): attrs["input"] for attrs in table_attrs}
    return RaterNetworks(distances, graph, others, summary, list(inputs.values()))


def _compare_networks(
    a: pd.DataFrame, a_network: nx.Graph, b: pd.DataFrame, b_network: nx.Graph
) -> dict[str, float]:
    """Return the similarity of two networks, and the correlation of their distances."""
    correlation = pathfinding.correlation(a.to_numpy(), b.to_numpy())  # the terms are in one order
    return pathfinding.similarity(a_network, b_network) | {"correlation": correlation}


def save_networks(networks: RaterNetworks, path: Path, force: bool) -> None:
    """Write the networks, a figure and the tables."""
    record = {"command": "pathfinder", "inputs": networks.inputs, **networks.summary}
    record.pop("pairs", None)  # they are in similarity.csv
    with write_result_directory(path, record, force=force) as directory:
        _write_files(networks, directory)


def _write_files(networks: RaterNetworks, directory: Path) -> None:
    """Write every file but the manifest into `directory`."""
    from knownet import plot

    distances, graph, others, summary, _ = networks
    plot.save(plot.network(graph), directory / "network.png")
    write_graph(graph, directory / "edges.csv")
    write_csv(distances.reset_index(names=""), directory / "distances.csv")
    fill_node_styles(graph)
    write_graph(graph, directory / "graph.gexf")
    for name, other in others.items():
        other.add_nodes_from(graph.nodes(data=True))  # one layout, so that they can be compared
        write_graph(other, directory / f"{name}.gexf")
    for key, name in (("raters", "raters.csv"), ("pairs", "similarity.csv")):
        if summary.get(key):
            write_csv(pd.DataFrame(summary[key]), directory / name)
