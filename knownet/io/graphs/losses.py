"""The data that each output format cannot represent."""

import networkx as nx

from knownet.io.graphs.builder import UNDIRECTED_FLAG
from knownet.io.graphs.values import get_labels
from knownet.utils.names import normalize_name

# The node attributes and link attributes that each format preserves; None means all.
_PRESERVED_ATTRIBUTES: dict[str, tuple[set[str] | None, set[str] | None]] = {
    ".net": ({"label", "x", "y"}, {"label", "weight", UNDIRECTED_FLAG}),
    ".cxl": ({"label", "x", "y"}, {"label"}),
    ".txt": ({"label"}, {"label"}),
    ".csv": (set(), None),
    ".tsv": (set(), None),
    "matrix": ({"label"}, {"weight"}),
}


def describe_losses(graph: nx.Graph, suffix: str, matrix: bool = False) -> list[str]:
    """Return a phrase for each property of `graph` that the format `suffix` does not preserve."""
    rows = {"node": graph.nodes.values(), "link": graph.edges.values()}
    losses = []
    for element_class, preserved in zip(
        rows, _PRESERVED_ATTRIBUTES.get("matrix" if matrix else suffix, (None, None)), strict=True
    ):
        if preserved is not None and (
            names := {name for row in rows[element_class] for name in row} - preserved
        ):
            losses.append(f"the {element_class}s' {', '.join(sorted(map(str, names)))}")
    if suffix in (".cxl", ".txt"):
        if not graph.is_directed():
            losses.append("that links are undirected")
        if len(set(map(normalize_name, get_labels(graph)))) < len(graph):
            losses.append("nodes apart whose labels differ only in case or spacing")
    if matrix and graph.is_multigraph():
        losses.append("parallel links apart: their weights are added")
    if graph.graph.get("links") and suffix not in (".gexf", ".graphml", ".gml", ".net"):
        losses.append("the note that the links are pruned")
    return losses
