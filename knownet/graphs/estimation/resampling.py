"""Permutation tests and standard errors for the networks of two groups of participants.

The unit of resampling is a participant's lists in one group. Every resample repeats the whole
analysis, including the matching of nodes, which makes the permutation test exact.
"""

from typing import NamedTuple

import numpy as np

from knownet.graphs.arrays import Floats, GraphArrays, Ints, Mask
from knownet.graphs.communities import detect_communities
from knownet.graphs.estimation.lists import EncodedLists, Endpoints
from knownet.graphs.estimation.methods import Estimator
from knownet.graphs.traversal import Adjacency, summarize_paths
from knownet.graphs.triangles import compute_local_clustering
from knownet.utils.progress import track_progress

#: Each metric, with the range of its values.
METRICS = {
    "degree": (0, np.inf),
    "clustering": (0, 1),
    "path_length": (1, np.inf),
    "modularity": (-0.5, 1),
    "largest_component_share": (0, 1),
}
#: The number of matched nodes, and the shared links as a share of all links.
OVERLAPS = ("nodes", "links")

_TOLERANCE = 1e-12  # for ties between the observed value and a permutation's


class Measurement(NamedTuple):
    """`METRICS` in a row per group, and the groups' overlap in each of `OVERLAPS`.

    Over permutations, both arrays have a further first axis.
    """

    metrics: Floats
    overlaps: Floats


class GroupDesign:
    """The lists of two groups, and the analysis to apply to any assignment of units to groups.

    Parameters
    ----------
    lists
        The lists of both groups.
    unit_by_list
        The unit of each list. The first group's units are numbered first.
    first_size
        The number of units in the first group.
    min_count
        The number of units in each group that must name an item for it to be a node.
    """

    def __init__(
        self,
        lists: EncodedLists,
        unit_by_list: Ints,
        first_size: int,
        *,
        estimator: Estimator,
        min_count: int,
    ) -> None:
        self.lists = lists
        self._unit_by_list, self._estimator, self._min_count = unit_by_list, estimator, min_count
        self.groups: Ints = (np.arange(unit_by_list.max() + 1) >= first_size).astype(np.int64)
        keys = np.unique(unit_by_list[lists.get_list_indices()] * lists.node_count + lists.items)
        self._units, self._nodes = np.divmod(keys, lists.node_count)

    def count_participants(self, groups: Ints) -> Ints:
        """Return the number of units that name each item, in a row per group."""
        nodes = (self._nodes[groups[self._units] == group] for group in (0, 1))
        return np.array([np.bincount(n, minlength=self.lists.node_count) for n in nodes])

    def match_lists(self, groups: Ints) -> tuple[Mask, list[EncodedLists]]:
        """Return the matched nodes, and each group's lists without other nodes.

        `groups` has 0 or 1 for each unit.
        """
        is_matched = self.count_participants(groups).min(axis=0) >= self._min_count
        by_list = groups[self._unit_by_list]
        return is_matched, [self.lists.select(by_list == group, is_matched) for group in (0, 1)]

    def measure(self, groups: Ints) -> Measurement:
        """Estimate and measure both networks for one assignment of units to groups."""
        is_matched, lists = self.match_lists(groups)
        if (node_count := int(is_matched.sum())) < 2:
            return Measurement(np.full((2, len(METRICS)), np.nan), np.array([node_count, np.nan]))
        return measure_networks(list(map(self._estimator, lists)), node_count)

    def run_permutations(
        self, count: int, rng: np.random.Generator, *, paired: bool = False
    ) -> Measurement:
        """Return the stacked measurements of `count` random assignments.

        If `paired`, unit ``k`` of each group is the same participant, and the two may only swap.
        """
        measurements = []
        for _ in track_progress(range(count), "Permutations"):
            if paired:
                swaps = rng.integers(2, size=len(self.groups) // 2)
                measurements.append(self.measure(np.concatenate([swaps, 1 - swaps])))
            else:
                measurements.append(self.measure(rng.permutation(self.groups)))
        return Measurement(*map(np.array, zip(*measurements, strict=True)))


def measure_networks(networks: list[Endpoints], node_count: int) -> Measurement:
    """Return the metrics and the link overlap of two networks on the same nodes."""
    rows = []
    for source, target in networks:
        graph = GraphArrays(range(node_count), source, target, np.ones(len(source)))
        adjacency = Adjacency.from_graph(graph)
        paths = summarize_paths(graph, adjacency=adjacency)
        row = {
            "degree": 2 * len(source) / node_count,
            "clustering": compute_local_clustering(graph).mean(),
            "path_length": paths["path_length"] or np.nan,
            "modularity": detect_communities(graph, 0, adjacency)[1],
            "largest_component_share": paths["largest_component_share"],
        }
        rows.append([row[name] for name in METRICS])
    keys = np.concatenate([source * node_count + target for source, target in networks])
    union_size = np.count_nonzero(np.diff(np.sort(keys), prepend=-1))  # faster than np.unique
    link_overlap = len(keys) / union_size - 1 if union_size else np.nan
    return Measurement(np.array(rows), np.array([node_count, link_overlap]))


def estimate_standard_errors(permuted: Floats) -> Floats:
    """Return the standard errors of both groups' metrics and of their difference, in three rows.

    The variance of the difference over the permutations is divided between the groups in
    proportion to their own variances. Resampling within a group does not work here: a bootstrap
    duplicates lists, which the estimators take as evidence for links, and a jackknife gives two
    to three times the true error, as links appear and vanish at thresholds.
    """
    values = np.ma.masked_invalid(permuted)
    variances, total = values.var(axis=0), (values[:, 0] - values[:, 1]).var(axis=0)
    shares = (variances / variances.sum(axis=0)).filled(0.5)
    errors: Floats = np.sqrt(total.filled(np.nan) * np.vstack([shares, np.ones(len(METRICS))]))
    return errors


def compute_tail_probability(observed: float, permuted: Floats) -> float:
    """Return the share of values up to `observed`, counting it and ignoring undefined ones."""
    if np.isnan(observed):
        return np.nan
    at_most = np.count_nonzero(permuted <= observed + _TOLERANCE)
    return float((at_most + 1) / (np.count_nonzero(~np.isnan(permuted)) + 1))


def compute_two_sided_p_value(observed: float, permuted: Floats) -> float:
    """Return twice the smaller tail, since unequal groups shift the null distribution from 0."""
    tails = [compute_tail_probability(sign * observed, sign * permuted) for sign in (1, -1)]
    return float(np.minimum(2 * np.min(tails), 1))


def adjust_p_values(p_values: Floats) -> Floats:
    """Return Holm's adjustment for multiple tests, ignoring undefined p-values."""
    order = np.argsort(p_values)  # NaN sorts last
    remaining = np.count_nonzero(~np.isnan(p_values)) - np.arange(len(order))
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum(np.maximum.accumulate(remaining * p_values[order]), 1)
    return adjusted
