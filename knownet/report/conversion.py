"""Conversion of graphs to another file format."""

from collections.abc import Mapping
from pathlib import Path

import networkx as nx

from knownet.io.atomic import Inputs
from knownet.io.graphs.files import collect_notes, write_graph
from knownet.io.graphs.losses import describe_losses
from knownet.io.manifest import write_result_directory
from knownet.report.graph_export import build_file_stems, fill_node_styles

_SUFFIXES_WITH_LAYOUT = (".gexf", ".cxl")  # Gephi and CmapTools draw nodes at stored positions


def prepare_conversion(graphs: Mapping[str, nx.Graph], suffix: str, *, matrix: bool) -> list[str]:
    """Lay out `graphs` in place if the format needs it, and return notes, including on losses."""
    notes = collect_notes(graphs.values())
    for graph in graphs.values():
        if losses := describe_losses(graph, suffix, matrix):
            notes.append(f"this format does not keep {'; '.join(losses)}.")
        if suffix in _SUFFIXES_WITH_LAYOUT:
            fill_node_styles(graph)
    return list(dict.fromkeys(notes))


def save_converted_graphs(
    graphs: Mapping[str, nx.Graph],
    path: Path,
    suffix: str,
    *,
    matrix: bool,
    force: bool,
    inputs: Inputs,
) -> dict[str, Path]:
    """Write a result directory with one file per graph, and return each graph's path."""
    filenames = {name: stem + suffix for name, stem in build_file_stems(graphs).items()}
    record = {"command": "convert"}
    with write_result_directory(path, record, force=force, inputs=inputs) as directory:
        for name, filename in filenames.items():
            write_graph(graphs[name], directory / filename, matrix=matrix)
    return {name: path / filename for name, filename in filenames.items()}
