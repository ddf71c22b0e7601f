"""Reopening of a result directory that any command or ``save`` method wrote."""

import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import networkx as nx
import pandas as pd

from knownet.errors import KnownetWarning
from knownet.io.files import PathLike
from knownet.io.graphs.files import read_graph
from knownet.io.manifest import load_manifest, read_manifest_files
from knownet.io.tables.result_tables import read_result_table
from knownet.utils.formatting import format_list


@dataclass(frozen=True, eq=False, repr=False)
class SavedResult:
    """The result of `load_result`. Each table is also an attribute, such as ``nodes``.

    Parameters
    ----------
    directory : pathlib.Path
        The result directory.
    settings : dict
        The content of ``run.json``: the model or command, parameters, seed, inputs and versions.
    tables : dict of pandas.DataFrame
        Each CSV file of the run, by its name without the suffix.
    graph : networkx.Graph or None
        The final network, as in the run's GEXF file; None if it wrote none.
    """

    directory: Path
    settings: dict[str, Any]
    tables: dict[str, pd.DataFrame]
    graph: nx.Graph | None

    def __repr__(self) -> str:
        return f"<SavedResult {str(self.directory)!r}: {format_list(list(self.tables), 12)}>"

    def __getattr__(self, name: str) -> pd.DataFrame:
        tables: dict[str, pd.DataFrame] = vars(self).get("tables", {})  # unset while unpickling
        if name not in tables:
            raise AttributeError(f"the result has no table {name!r}; it has {', '.join(tables)}")
        return tables[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.tables]

    @property
    def seed(self) -> int | None:
        """The seed that reproduces the run, or None if it had none."""
        return self.settings.get("seed")

    @property
    def notes(self) -> list[str]:
        """The assumptions that the run made, and the data that it omitted."""
        return list(self.settings.get("notes") or ())


def load_result(directory: PathLike) -> SavedResult:
    """Reopen the tables, graph and settings of a saved run of any model or command.

    Parameters
    ----------
    directory : path-like
        A directory with a ``run.json``, from this or an earlier version of knownet.

    Returns
    -------
    SavedResult
        The files that the run wrote. Labels are strings, exactly as they were typed; numbers have
        the 12 significant digits of the files.

    Raises
    ------
    InputError
        If `directory` is not a result directory, is from a newer version, or has a damaged file.

    Warns
    -----
    KnownetWarning
        If a table or the graph of the run was deleted.
    """
    directory = Path(directory)
    settings = load_manifest(directory)
    # A subdirectory holds another run, or the handouts of a lesson.
    paths = [directory / name for name in read_manifest_files(directory) if "/" not in name]
    table_paths = [path for path in paths if path.suffix == ".csv"]
    graph_paths = _select_graph_paths(paths)
    if missing := [path.name for path in (*table_paths, *graph_paths) if not path.is_file()]:
        message = f"{directory} no longer has {format_list(missing)}; the rest is loaded."
        warnings.warn(message, KnownetWarning, stacklevel=2)
    tables = {path.stem: read_result_table(path) for path in table_paths if path.is_file()}
    graph = next((read_graph(path) for path in graph_paths if path.is_file()), None)
    return SavedResult(directory, settings, tables, graph)


def _select_graph_paths(paths: list[Path]) -> list[Path]:
    """Return a list of ``graph.gexf``, or else of the only static GEXF file, or an empty list."""
    static = [p for p in paths if p.suffix == ".gexf" and not p.stem.endswith("timeline")]
    return [p for p in static if p.stem == "graph" or len(static) == 1]
