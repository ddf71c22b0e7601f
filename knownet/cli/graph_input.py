"""The arguments and messages of the commands that read a graph file."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from knownet.utils.formatting import format_count

if TYPE_CHECKING:
    import networkx as nx

GraphFile = Annotated[
    Path,
    typer.Argument(help="CXL, propositions, an edge list, a matrix, GEXF, GraphML, GML or Pajek."),
]
Sheet = Annotated[
    str | None, typer.Option(metavar="NAME", help="Read only this sheet of a workbook.")
]
Directed = Annotated[
    bool | None,
    typer.Option(
        "--directed/--undirected", help="Whether links have a direction.  [default: the file's]"
    ),
]


def format_graph_size(graph: nx.Graph) -> str:
    """Return the node count, link count and direction as text."""
    link_noun = "directed link" if graph.is_directed() else "undirected link"
    return f"{format_count(len(graph), 'node')}, {format_count(graph.number_of_edges(), link_noun)}"
