"""Degree, clustering, flux, path length, components and communities of any graph.

Clustering, paths and components ignore direction, self-loops and parallel links. An undefined
quantity, such as the path length of an empty graph, is NaN.
"""

from collections.abc import Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knownet.graphs.arrays import AnyGraph, Floats, GraphArrays, Ints, to_graph_arrays
from knownet.graphs.communities import communities, group_nodes, modularity
from knownet.graphs.flux import compute_flux
from knownet.graphs.power_law import degree_exponent, log_log_exponent
from knownet.graphs.rewiring import against_random
from knownet.graphs.robustness import compute_robustness
from knownet.graphs.traversal import label_components, summarize_paths
from knownet.graphs.triangles import compute_local_clustering

__all__ = [
    "against_random",
    "average_clustering",
    "average_path_length",
    "by_node",
    "clustering",
    "communities",
    "components",
    "compute_robustness",
    "degree",
    "degree_distribution",
    "degree_exponent",
    "flux_around",
    "flux_into",
    "in_degree",
    "log_log_exponent",
    "modularity",
    "out_degree",
    "strength",
    "summary",
]


def degree(graph: AnyGraph) -> dict[Hashable, int]:
    """Return the degree of each node.

    Parameters
    ----------
    graph : networkx.Graph or GraphArrays
        The graph to measure.

    Returns
    -------
    dict
        The number of link endpoints at each node; a self-loop has two.

    Examples
    --------
    >>> import networkx as nx
    >>> degree(nx.path_graph("abc"))
    {'a': 1, 'b': 2, 'c': 1}
    """
    arrays = to_graph_arrays(graph)
    return _key_by_node(arrays, _compute_degree(arrays))


def in_degree(graph: AnyGraph) -> dict[Hashable, int]:
    """Return the in-degree of each node.

    Parameters
    ----------
    graph : networkx.Graph or GraphArrays
        The graph to measure.

    Returns
    -------
    dict
        The number of incoming links of each node; in an undirected graph, its degree.
    """
    arrays = to_graph_arrays(graph)
    return _key_by_node(
        arrays,
        _count_endpoints(arrays, arrays.target) if arrays.directed else _compute_degree(arrays),
    )


def out_degree(graph: AnyGraph) -> dict[Hashable, int]:
    """Return the out-degree of each node.

    Parameters
    ----------
    graph : networkx.Graph or GraphArrays
        The graph to measure.

    Returns
    -------
    dict
        The number of outgoing links of each node; in an undirected graph, its degree.
    """
    arrays = to_graph_arrays(graph)
    return _key_by_node(
        arrays,
        _count_endpoints(arrays, arrays.source) if arrays.directed else _compute_degree(arrays),
    )


def strength(graph: AnyGraph) -> dict[Hashable, float]:
    """Return the strength of each node.

    The graph of a dense model has only its strongest links. There, the node attribute
    ``strength`` is the sum over all links.

    Parameters
    ----------
    graph : networkx.Graph or GraphArrays
        The graph to measure.

    Returns
    -------
    dict
        The sum of the weights of each node's links in `graph`.
    """
    arrays = to_graph_arrays(graph)
    return _key_by_node(arrays, _compute_strength(arrays))


def degree_distribution(graph: AnyGraph) -> dict[int, int]:
    """Return the degree histogram.

    Parameters
    ----------
    graph : networkx.Graph or GraphArrays
        The graph to measure.

    Returns
    -------
    dict
        The number of nodes of each degree that occurs.

    Examples
    --------
    >>> import networkx as nx
    >>> degree_distribution(nx.star_graph(3))
    {1: 3, 3: 1}
    """
    degrees, counts = np.unique(_compute_degree(to_graph_arrays(graph)), return_counts=True)
    return dict(zip(degrees.tolist(), counts.tolist(), strict=True))


def clustering(graph: AnyGraph, *, weighted: bool = False) -> dict[Hashable, float]:
    """Return the local clustering coefficient of each node.

    Parameters
    ----------
    graph : networkx.Graph or GraphArrays
        The graph to measure.
    weighted : bool
        Count each triangle as the geometric mean of its three absolute weights, each divided by
        the largest in the graph, as ``networkx.clustering`` does.

    Returns
    -------
    dict
        The share of each node's pairs of neighbours that are linked; 0 below two neighbours.
    """
    arrays = to_graph_arrays(graph)
    return _key_by_node(arrays, compute_local_clustering(arrays, weighted))


def average_clustering(graph: AnyGraph, *, weighted: bool = False) -> float:
    """Return the mean clustering coefficient (C in Koponen's Table 1).

    Parameters
    ----------
    graph : networkx.Graph or GraphArrays
        The graph to measure.
    weighted : bool
        As for `clustering`.

    Returns
    -------
    float
        The mean of `clustering` over all nodes.

    Examples
    --------
    >>> import networkx as nx
    >>> average_clustering(nx.complete_graph(3))
    1.0
    """
    arrays = to_graph_arrays(graph)
    return _compute_mean(compute_local_clustering(arrays, weighted))


def flux_into(graph: AnyGraph) -> dict[Hashable, float]:
    """Return the flux Φ into each node.

    Nodes are ordered by their ``order`` attribute, by their numbered labels, or else by the links;
    `summary` reports which.

    Parameters
    ----------
    graph : networkx.Graph or GraphArrays
        The graph to measure.

    Returns
    -------
    dict
        The number of links from an earlier node to this or a later one, over the mean degree.

    Examples
    --------
    >>> import networkx as nx
    >>> flux_into(nx.DiGraph([(1, 2), (2, 3), (1, 3)]))
    {1: 0.0, 2: 1.0, 3: 1.0}
    """
    arrays = to_graph_arrays(graph)
    return _key_by_node(arrays, compute_flux(arrays).into)


def flux_around(graph: AnyGraph) -> dict[Hashable, float]:
    """Return the flux Ψ around each node, in the node order of `flux_into`.

    Parameters
    ----------
    graph : networkx.Graph or GraphArrays
        The graph to measure.

    Returns
    -------
    dict
        The number of links from an earlier node to a later one, over the mean degree.
    """
    arrays = to_graph_arrays(graph)
    return _key_by_node(arrays, compute_flux(arrays).around)


def components(graph: AnyGraph) -> list[set[Hashable]]:
    """Return the connected components.

    Parameters
    ----------
    graph : networkx.Graph or GraphArrays
        The graph to measure.

    Returns
    -------
    list of set
        The nodes of each component, largest first.
    """
    arrays = to_graph_arrays(graph)
    return group_nodes(arrays, label_components(arrays))


def average_path_length(graph: AnyGraph) -> float:
    """Return the exact mean shortest path length in the largest component.

    Parameters
    ----------
    graph : networkx.Graph or GraphArrays
        The graph to measure.

    Returns
    -------
    float
        The mean number of hops. `summary` gives that component's share of the nodes.

    Examples
    --------
    >>> import networkx as nx
    >>> average_path_length(nx.cycle_graph(5))
    1.5
    """
    return summarize_paths(to_graph_arrays(graph))["path_length"]


def by_node(graph: AnyGraph) -> dict[str, NDArray[Any]]:
    """Return all node metrics as columns.

    Parameters
    ----------
    graph : networkx.Graph or GraphArrays
        The graph to measure.

    Returns
    -------
    dict of str to numpy.ndarray
        Degree, strength, clustering and flux in node order. For a table, use
        ``pandas.DataFrame(by_node(graph), index=list(graph))``.
    """
    arrays = to_graph_arrays(graph)
    fluxes = compute_flux(arrays)
    columns: dict[str, NDArray[Any]] = {"degree": _compute_degree(arrays)}
    if arrays.directed:
        columns["in_degree"] = _count_endpoints(arrays, arrays.target)
        columns["out_degree"] = _count_endpoints(arrays, arrays.source)
    return columns | {
        "strength": _compute_strength(arrays),
        "clustering": compute_local_clustering(arrays, weighted=False),
        "weighted_clustering": compute_local_clustering(arrays, weighted=True),
        "flux_into": fluxes.into,
        "flux_around": fluxes.around,
    }


def summary(graph: AnyGraph, *, sources: int | None = None) -> dict[str, Any]:
    """Return all graph-level metrics.

    Parameters
    ----------
    graph : networkx.Graph or GraphArrays
        The graph to measure.
    sources : int, optional
        Estimate the path length from this many source nodes. By default it is exact.

    Returns
    -------
    dict
        ``nodes`` and ``edges``; the means over nodes of ``degree``, ``strength``,
        ``clustering``, ``weighted_clustering``, ``flux_into`` and ``flux_around``;
        ``components``, and the largest one's ``path_length`` and ``largest_component_share``;
        and for flux, where the ``order`` came from and the number of ``backward_links`` and
        ``self_loops``.
    """
    arrays = to_graph_arrays(graph)
    fluxes = compute_flux(arrays)
    return {
        "nodes": len(arrays.nodes),
        "edges": len(arrays.weight),
        "degree": _compute_mean(_compute_degree(arrays)),
        "strength": _compute_mean(_compute_strength(arrays)),
        "clustering": _compute_mean(compute_local_clustering(arrays, weighted=False)),
        "weighted_clustering": _compute_mean(compute_local_clustering(arrays, weighted=True)),
        "flux_into": _compute_mean(fluxes.into),
        "flux_around": _compute_mean(fluxes.around),
        **summarize_paths(arrays, sources),
        "order": fluxes.order,
        "backward_links": fluxes.backward_links,
        "self_loops": fluxes.self_loops,
    }


def _key_by_node(graph: GraphArrays, values: NDArray[Any]) -> dict[Hashable, Any]:
    """Return `values` keyed by node."""
    return dict(zip(graph.nodes, values.tolist(), strict=True))


def _compute_mean(values: NDArray[Any]) -> float:
    """Return the mean of `values`, or NaN if there are none."""
    return float(values.mean()) if len(values) else np.nan


def _count_endpoints(
    graph: GraphArrays, endpoints: Ints, weight: Floats | None = None
) -> NDArray[Any]:
    """Return the count, or the summed `weight`, of each node in `endpoints`."""
    return np.bincount(endpoints, weight, minlength=len(graph.nodes))


def _compute_degree(graph: GraphArrays) -> Ints:
    """Return the degrees in node order."""
    return _count_endpoints(graph, np.concatenate([graph.source, graph.target]))


def _compute_strength(graph: GraphArrays) -> Floats:
    """Return the strengths in node order."""
    endpoints = np.concatenate([graph.source, graph.target])
    return _count_endpoints(graph, endpoints, np.tile(graph.weight, 2)).astype(float)
