"""The size of the largest component as nodes or links are removed."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from knownet.graphs.arrays import AnyGraph, Floats, Ints, Seed, to_graph_arrays
from knownet.graphs.traversal import Adjacency
from knownet.utils.jit import compile_kernel
from knownet.utils.progress import track_progress
from knownet.utils.validation import validate_integer

if TYPE_CHECKING:
    import pandas as pd

MAX_STEPS = 1000

#: Each strategy, with its name in a summary or legend.
STRATEGIES = {"hubs": "Hubs first", "random": "Random nodes", "weak_links": "Weak links first"}


def compute_robustness(graph: AnyGraph, *, samples: int = 20, rng: Seed = 0) -> pd.DataFrame:
    """Return the size of the largest component as hubs, random nodes or weak links are removed.

    Hubs are removed by their number of neighbours in the intact graph. Direction and self-loops
    are ignored, and parallel links count once, with the magnitudes of their weights added.

    Parameters
    ----------
    graph : networkx.Graph or GraphArrays
        The graph to measure.
    samples : int
        The number of random orders to average. They also break ties in degree and weight.
    rng : int or numpy.random.Generator
        The seed or generator for those orders.

    Returns
    -------
    pandas.DataFrame
        For each ``strategy`` (``hubs``, ``random``, ``weak_links``) and each of up to 1,000
        steps: the number and share of nodes or links removed (``removed``, ``removed_share``),
        and the mean ``largest_component``, also as a share of the intact graph's nodes
        (``largest_component_share``).

    Examples
    --------
    >>> import networkx as nx
    >>> table = compute_robustness(nx.star_graph(3))
    >>> table.query("strategy == 'hubs'")["largest_component"].tolist()
    [4.0, 1.0, 1.0, 1.0, 0.0]
    """
    import pandas as pd

    samples = validate_integer("samples", samples)
    adjacency = Adjacency.from_graph(to_graph_arrays(graph))
    rows, degree = adjacency.get_row_indices(), np.diff(adjacency.start)
    keep = rows < adjacency.neighbours
    source, target, node_count = rows[keep], adjacency.neighbours[keep], len(degree)
    priorities = {"hubs": -degree, "random": 0 * degree, "weak_links": adjacency.weight[keep]}
    generator, tables = np.random.default_rng(rng), []
    for strategy, priority in priorities.items():
        count = len(priority)
        removed = np.unique(np.linspace(0, count, MAX_STEPS + 1).round().astype(np.int64))
        sample_count = samples if len(np.unique(priority)) < count else 1
        total: Floats = np.zeros(len(removed))
        for _ in track_progress(range(sample_count), STRATEGIES[strategy]):
            rank = _rank_with_random_ties(priority, generator)
            if strategy != "weak_links":  # a link is removed with the first of its two nodes
                rank = np.minimum(rank[source], rank[target])
            order = np.argsort(-rank)
            sizes = _compute_largest_sizes(node_count, source[order], target[order])
            total += sizes[np.searchsorted(-rank[order], -removed, side="right")]
        largest = total / sample_count
        if strategy != "weak_links" or not node_count:
            largest[-1] = 0
        columns = {
            "strategy": strategy,
            "removed": removed,
            "removed_share": removed / max(count, 1),
            "largest_component": largest,
            "largest_component_share": largest / (node_count or np.nan),
        }
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)


def summarize_robustness(table: pd.DataFrame) -> dict[str, dict[str, float]]:
    """Return each curve's ``area``, and the share removed when the component has halved."""
    summary = {}
    for strategy, curve in table.groupby("strategy", sort=False):
        x, y = curve["removed_share"].to_numpy(), curve["largest_component_share"].to_numpy()
        halved = x[y <= y[0] / 2]
        summary[strategy] = {
            "area": float(np.trapezoid(y, x)) if len(x) > 1 else np.nan,
            "halved_at": float(halved[0]) if len(halved) else np.nan,
        }
    return summary


def _rank_with_random_ties(priority: NDArray[Any], generator: np.random.Generator) -> Ints:
    """Return the index of each element in ascending order of `priority`."""
    shuffled = generator.permutation(len(priority))
    rank = np.empty(len(priority), np.int64)
    rank[shuffled[np.argsort(priority[shuffled], kind="stable")]] = np.arange(len(priority))
    return rank


@compile_kernel
def _compute_largest_sizes(node_count: int, source: Ints, target: Ints) -> Ints:
    """Return the largest component's size after adding 0, 1, 2... of the links, by union-find."""
    parent, size = np.arange(node_count), np.ones(node_count, np.int64)
    largest = np.ones(len(source) + 1, np.int64)
    for link in range(len(source)):
        i, j = source[link], target[link]
        while parent[i] != i:
            i = parent[i]
        while parent[j] != j:
            j = parent[j]
        if i != j:
            i, j = (i, j) if size[i] >= size[j] else (j, i)  # union by size bounds the depth
            parent[j] = i
            size[i] += size[j]
        largest[link + 1] = max(largest[link], size[i])
    return largest
