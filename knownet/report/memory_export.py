"""The files of the graphs that a memory exports."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from knownet.graphs.arrays import AnyGraph, to_graph_arrays
from knownet.io.graphs.files import WRITABLE_SUFFIXES
from knownet.io.manifest import write_result_directory
from knownet.report.graph_directory import write_graph_file, write_graph_files


def is_graph_file(path: Path) -> bool:
    """Return whether `path` names a graph file rather than a directory."""
    return path.suffix.lower() in WRITABLE_SUFFIXES and not path.is_dir()


def save_network(graph: AnyGraph, path: Path, record: dict[str, Any], *, force: bool) -> None:
    """Write one graph file, or a result directory with `record` as its manifest."""
    arrays = to_graph_arrays(graph, edge_data=True)
    if is_graph_file(path):
        write_graph_file(arrays, path)
    else:
        with write_result_directory(path, record, force=force) as directory:
            write_graph_files(arrays, directory)


def save_compared_networks(
    graphs: Mapping[str, AnyGraph], path: Path, record: dict[str, Any], *, force: bool
) -> None:
    """Write a result directory with one GEXF file per graph."""
    with write_result_directory(path, record, force=force) as directory:
        for name, graph in graphs.items():
            write_graph_file(to_graph_arrays(graph, edge_data=True), directory / f"{name}.gexf")
