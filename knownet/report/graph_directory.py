"""The files of one static graph: GEXF, tables and a figure."""

from pathlib import Path

from knownet.core.result import build_edge_table, build_node_table
from knownet.graphs.arrays import GraphArrays
from knownet.graphs.pruning import prune_links
from knownet.io.graphs.files import write_graph
from knownet.io.tables.csv_writer import write_csv
from knownet.plot import styles

MAX_FIGURE_NODES = 300

_BACKBONE_LINKS = 3  # Strongest links per node in the layout and the figure


def write_graph_file(graph: GraphArrays, path: Path) -> None:
    """Write `graph` in the format of `path`, with a layout if that is GEXF."""
    if path.suffix.lower() == ".gexf":  # A layout of all links has no visible structure.
        positions = styles.resolve_positions(_select_backbone(graph))
        graph = styles.apply_node_styles(graph, _choose_size_attribute(graph), positions)
    write_graph(graph, path)


def write_graph_files(graph: GraphArrays, directory: Path) -> None:
    """Write a GEXF file, node and edge tables, and a figure up to `MAX_FIGURE_NODES` nodes."""
    write_graph_file(graph, directory / "graph.gexf")
    write_csv(build_edge_table(graph), directory / "edges.csv")
    write_csv(build_node_table(graph), directory / "nodes.csv")
    if len(graph.nodes) <= MAX_FIGURE_NODES:
        from knownet import plot

        backbone = _select_backbone(graph).to_networkx()
        if backbone.number_of_edges() < len(graph.weight):
            backbone.graph["links"] = f"Each node's {_BACKBONE_LINKS} strongest links are drawn"
        plot.save(
            plot.network(backbone, size_by=_choose_size_attribute(graph)), directory / "network.png"
        )


def _select_backbone(graph: GraphArrays) -> GraphArrays:
    """Return each node's strongest links, or all links if none is stronger than another."""
    is_unweighted = (graph.weight == graph.weight[:1]).all()
    return graph if is_unweighted else prune_links(graph, _BACKBONE_LINKS)


def _choose_size_attribute(graph: GraphArrays) -> str:
    return "score" if "score" in graph.node_data else "strength"
