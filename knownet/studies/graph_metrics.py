"""The measurements of ``knownet metrics``, and their result directory."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import networkx as nx
import numpy as np

from knownet import plot
from knownet.graphs import metrics
from knownet.graphs.arrays import GraphArrays, Ints, to_graph_arrays
from knownet.graphs.communities import detect_communities
from knownet.graphs.robustness import summarize_robustness
from knownet.io.graphs.gexf.writer import write_gexf
from knownet.io.manifest import write_result_directory
from knownet.io.tables.csv_writer import write_csv
from knownet.plot import styles
from knownet.report.graph_export import build_file_stems, fill_node_styles
from knownet.utils.progress import track_progress

if TYPE_CHECKING:
    import pandas as pd

EXACT_NODES = 50_000  # exact path length takes time in proportion to nodes times links
MAX_PATH_SOURCES = 4096

_GOODNESS_SAMPLES = 200


class GraphMetrics(NamedTuple):
    """A graph in both forms, its metrics, each node's community, and its robustness curves."""

    graph: nx.Graph
    arrays: GraphArrays
    row: dict[str, Any]
    community: Ints
    robustness: pd.DataFrame | None = None


def measure_graph(
    graph: nx.Graph, samples: int, seed: int, robustness: bool = False
) -> GraphMetrics:
    """Return all metrics, the communities and the degree exponent, beside `samples` random graphs.

    If `graph` holds only the strongest links of a run, the row's ``pruning_note`` says so.
    """
    arrays = to_graph_arrays(graph, edge_data=True)
    community, modularity = detect_communities(arrays, seed)
    row: dict[str, Any] = {"directed": arrays.directed}
    row |= metrics.summary(arrays, sources=MAX_PATH_SOURCES if len(graph) > EXACT_NODES else None)
    row["path_length_exact"] = len(graph) <= EXACT_NODES
    row |= {"communities": int(community.max(initial=-1)) + 1, "modularity": modularity}
    row["power_law"] = metrics.degree_exponent(arrays, samples=_GOODNESS_SAMPLES, rng=seed)
    row["degree_exponent"] = row["power_law"]["exponent"]
    if samples:
        track = partial(track_progress, description="Random graphs")
        row["random"] = metrics.against_random(arrays, samples, rng=seed, track=track, observed=row)
    curves = metrics.compute_robustness(arrays, rng=seed) if robustness else None
    if curves is not None:
        row["robustness"] = summarize_robustness(curves)
    if pruning_note := graph.graph.get("links"):
        row["pruning_note"] = str(pruning_note)
    return GraphMetrics(graph, arrays, row, community, curves)


def save_graph_metrics(
    results: Mapping[str, GraphMetrics], record: dict[str, Any], path: Path, force: bool
) -> None:
    """Write a table of graphs, a table of nodes, and each graph coloured by community."""
    import pandas as pd

    # Only the largest communities get a colour of their own.
    palette = np.array([*styles.KIND_COLORS[:-1], styles.ORANGE, styles.KIND_COLORS[-1]])
    tables, curves_by_graph = {}, {}
    with write_result_directory(path, record, force=force) as directory:
        rows = [{"graph": name, **result.row} for name, result in results.items()]
        write_csv(pd.json_normalize(rows, sep="_"), directory / "metrics.csv")
        for name, stem in build_file_stems(results).items():
            graph, arrays, _, community, curves = results[name]
            columns = {**metrics.by_node(arrays), "community": community + 1}
            tables[name] = pd.DataFrame({"Id": list(graph), "Label": arrays.labels, **columns})
            columns["color"] = palette[np.minimum(community, len(palette) - 1)]
            fill_node_styles(graph, arrays)
            write_gexf(
                replace(
                    arrays, node_data={**GraphArrays.without_links(graph).node_data, **columns}
                ),
                directory / f"{stem if len(results) > 1 else 'graph'}.gexf",
                graph.graph.get("links", ""),
                weighted=any("weight" in data for *_, data in graph.edges(data=True)),
            )
            if curves is not None:
                curves_by_graph[name] = curves
                suffix = f"-{stem}" if len(results) > 1 else ""
                plot.save(plot.robustness(curves), directory / f"robustness{suffix}.png")
        for stem, by_graph in (("nodes", tables), ("robustness", curves_by_graph)):
            if by_graph:
                table = pd.concat(by_graph, names=["graph"])
                table = table.reset_index("graph", drop=len(results) == 1)
                write_csv(table, directory / f"{stem}.csv")
