"""A network built from people's responses, and its result directory."""

from pathlib import Path
from typing import Any, NamedTuple

import networkx as nx
import pandas as pd

from knownet.graphs.arrays import to_graph_arrays
from knownet.io.files import PathLike, Source
from knownet.io.manifest import describe_sources, write_result_directory
from knownet.io.tables.csv_writer import write_csv


class ResponseNetwork(NamedTuple):
    """A graph, its settings and counts, further tables by file stem, and its inputs."""

    graph: nx.Graph
    summary: dict[str, Any]
    tables: dict[str, pd.DataFrame]
    sources: list[Source]

    def save(self, path: PathLike, command: str, *, force: bool = False) -> Path:
        """Write the graph files and the tables, and return the output directory."""
        from knownet.report.graph_directory import write_graph_files

        record = {"command": command, "inputs": describe_sources(self.sources), **self.summary}
        with write_result_directory(path, record, force=force) as directory:
            write_graph_files(to_graph_arrays(self.graph, edge_data=True), directory)
            for stem, table in self.tables.items():
                write_csv(table, directory / f"{stem}.csv")
        return Path(path)
