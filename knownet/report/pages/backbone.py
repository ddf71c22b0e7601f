"""A readable layout for a large network, in which a force layout shows no structure."""

import numpy as np

from knownet.graphs.arrays import Floats, GraphArrays
from knownet.graphs.layout import compute_layout
from knownet.graphs.pruning import prune_links
from knownet.plot.styles import GEPHI_SCALE
from knownet.report.pages.encoding import rank_within_groups, select_largest

BACKBONE_NODES = 150
BACKBONE_LINKS = 2  # per node
_MIN_NODES = 400
_MIN_LINKS_PER_NODE = 4
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


def is_dense(graph: GraphArrays) -> bool:
    """Return whether `graph` has too many nodes and links to be readable as a whole."""
    node_count = len(graph.nodes)
    return node_count > _MIN_NODES and len(graph.weight) > _MIN_LINKS_PER_NODE * node_count


def has_linked_hubs(graph: GraphArrays, sizes: Floats) -> bool:
    """Return whether `graph` is large, and its largest nodes form a network among themselves."""
    is_hub = np.zeros(len(graph.nodes), dtype=bool)
    is_hub[select_largest(sizes, BACKBONE_NODES)] = True
    hub_link_count = np.count_nonzero(is_hub[graph.source] & is_hub[graph.target])
    return len(graph.nodes) > _MIN_NODES and bool(hub_link_count >= BACKBONE_NODES)


def compute_backbone_layout(graph: GraphArrays, sizes: Floats) -> Floats:
    """Lay out the nodes with the largest `sizes`, and put each other node near one of them.

    That anchor is the node's strongest neighbour among them, or else the anchor of its strongest
    neighbour that has one. Nodes without a path to the backbone form a ring around it.
    """
    node_count = len(graph.nodes)
    anchors = np.full(node_count, -1)
    backbone_indices = select_largest(sizes, BACKBONE_NODES)
    anchors[backbone_indices] = np.arange(len(backbone_indices))
    backbone_positions = compute_layout(prune_links(graph.with_nodes(anchors >= 0), BACKBONE_LINKS))

    # Of equally strong neighbours, the smallest is the most specific.
    node, neighbor = np.r_[graph.source, graph.target], np.r_[graph.target, graph.source]
    order = np.lexsort((sizes[neighbor], -np.tile(np.abs(graph.weight), 2)))
    node, neighbor = node[order], neighbor[order]
    while len(links := np.flatnonzero((anchors[node] < 0) & (anchors[neighbor] >= 0))):
        new_nodes, first_links = np.unique(node[links], return_index=True)
        anchors[new_nodes] = anchors[neighbor[links[first_links]]]
        is_pending = anchors[node] < 0
        node, neighbor = node[is_pending], neighbor[is_pending]

    # The nodes of each anchor form a spiral, with the anchor itself at its centre.
    ranks = rank_within_groups(anchors, sizes)
    spacing = 1.1 / np.sqrt(max(1, node_count / len(backbone_indices)))
    radii = np.where(ranks, np.sqrt(0.3 + spacing**2 * ranks), 0)
    centers = backbone_positions[anchors]
    is_detached = anchors < 0
    radii[is_detached] = 1.05 * np.linalg.norm(backbone_positions, axis=1).max()
    centers[is_detached] = 0
    angles = _GOLDEN_ANGLE * (ranks + anchors)
    positions: Floats = centers + radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    return positions * GEPHI_SCALE
