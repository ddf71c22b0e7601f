"""Plain versions of the fluency estimators: the reference for their tests and benchmark."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from itertools import combinations

import networkx as nx
import numpy as np
from scipy.stats import binomtest

type Lists = Sequence[Sequence[Hashable]]
type Links = set[frozenset[Hashable]]


def estimate_conceptual(lists: Lists, w: int = 2) -> Links:
    n = np.mean([len(items) for items in lists])
    window_probability = 2 * (w * n - w * (w + 1) / 2) / (n * (n - 1))
    counts = Counter(
        frozenset((u, v))
        for items in lists
        for i, u in enumerate(items)
        for v in items[i + 1 :][:w]
    )
    links = set()
    for pair, count in counts.items():
        shares = [np.mean([node in items for items in lists]) for node in pair]
        chance = np.prod(shares) * window_probability
        if count >= 2 and binomtest(count, len(lists)).proportion_ci().low > chance:
            links.add(pair)
    return links


def estimate_pathfinder(lists: Lists) -> Links:
    gaps = defaultdict(list)
    for items in lists:
        for (i, u), (j, v) in combinations(enumerate(items), 2):
            gaps[frozenset((u, v))].append((j - i) / len(items))
    pairs_by_distance = defaultdict(list)
    for pair, values in gaps.items():
        total = np.cumsum(values)[-1]  # adds in list order, unlike sum
        pairs_by_distance[total * (len(lists) / len(values) ** 2)].append(pair)
    # A link stays unless a path of strictly shorter links joins its nodes.
    links, components = set(), nx.utils.UnionFind()
    for distance in sorted(pairs_by_distance):
        pairs = pairs_by_distance[distance]
        links |= {pair for pair in pairs if len({components[node] for node in pair}) == 2}
        for pair in pairs:
            components.union(*pair)
    return links


def compute_log_likelihood(graph: nx.Graph, lists: Lists) -> float:
    """Return the log-likelihood of censored random walks, with one linear solve per transition."""
    total = 0.0
    for items in lists:
        adjacency = nx.to_numpy_array(graph, items, weight=None)
        if not np.tril(adjacency)[1:].any(axis=1).all():
            return -np.inf
        transition = adjacency / np.array([graph.degree[node] for node in items])[:, None]
        total += np.log(graph.degree[items[0]] / (2 * graph.number_of_edges()))
        for k in range(1, len(items)):
            total += np.log(np.linalg.solve(np.eye(k) - transition[:k, :k], transition[:k, k])[-1])
    return float(total)
