"""The comparison of two groups' fluency networks."""

import os
import warnings
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from itertools import compress
from pathlib import Path
from statistics import median_low
from typing import Any

import numpy as np
import pandas as pd

from knownet.errors import InputError, KnownetWarning, LimitError, ParameterError
from knownet.graphs.arrays import Floats, Seed
from knownet.graphs.estimation import resampling
from knownet.graphs.estimation.lists import encode_lists
from knownet.graphs.estimation.methods import ESTIMATORS, check_size, resolve_method
from knownet.graphs.estimation.resampling import GroupDesign
from knownet.io.files import Source
from knownet.io.tables.fluency import FluencyFormat, FluencyList, read_fluency
from knownet.io.tables.spelling import read_spelling
from knownet.studies.fluency import build_graph, clean_lists
from knownet.studies.group_result import GroupComparison
from knownet.utils.formatting import format_count, format_names
from knownet.utils.names import normalize_name
from knownet.utils.progress import quiet
from knownet.utils.seeds import resolve_seed
from knownet.utils.validation import validate_integer

MIN_PARTICIPANTS = 3
MIN_PERMUTATIONS = 19  # the fewest at which a p-value can reach 0.05
MAX_PERMUTATIONS = 100_000
MAX_PERMUTED_RESPONSES = 500_000_000  # permutations times responses
MAX_PERMUTED_PAIRS = 10_000_000_000  # permutations times the square of the node count
MAX_PERMUTED_UINVITE_RESPONSES = 1_000_000

_NORMAL_QUANTILE = 1.96  # for 95% intervals
_MAX_IMBALANCE = 1.15  # a larger ratio of the groups' list counts or lengths gets a note

type _Groups = dict[str, list[FluencyList]]


def compare_groups(
    lists: Any,
    second: Any = None,
    *,
    method: str = "conceptual",
    permutations: int = 1000,
    groups: Sequence[str] | None = None,
    paired: bool = False,
    min_count: int = 2,
    rng: Seed = None,
    spelling: Any = None,
    category: str | None = None,
    layout: str | None = None,
    group_column: str | None = None,
    participant_column: str | None = None,
    list_column: str | None = None,
    item_column: str | None = None,
    encoding: str | None = None,
) -> GroupComparison:
    """Compare two groups' fluency networks on matched nodes, with permutation tests.

    Participants are reassigned to the groups at random, each with all of their lists. The nodes
    are matched and the networks estimated again for each assignment.

    Parameters
    ----------
    lists : path, pandas.DataFrame, or lists of words
        A table with a ``group`` column, or the first group's lists if `second` is given.
    second : path, pandas.DataFrame, or lists of words, optional
        The second group's lists.
    method : str
        As for `build_fluency_network`.
    permutations : int
        The number of random assignments.
    groups : pair of str, optional
        The two values of the group column to compare. With `second`, names for the two groups.
    paired : bool
        Whether the same participants are in both groups, as before and after teaching.
    min_count : int
        A node is an item that at least this many participants in each group named.
    rng : int or numpy.random.Generator, optional
        The seed. By default it is drawn and recorded.
    spelling : path, pandas.DataFrame or dict, optional
        As for `build_fluency_network`.
    category, layout, participant_column, list_column, item_column, encoding : str, optional
        As for `build_fluency_network`.
    group_column : str, optional
        The column with the groups, if its heading is not ``group`` or ``condition``.

    Returns
    -------
    GroupComparison
        The ``metrics`` with their intervals and tests, the ``overlap``, and both ``graphs``.
    """
    method, min_count = resolve_method(method), validate_integer("min_count", min_count)
    permutations = validate_integer("permutations", permutations, MIN_PERMUTATIONS)
    seed = resolve_seed(rng)
    table_format = FluencyFormat(
        category, layout, participant_column, list_column, item_column, group_column, encoding
    )
    corrections, spelling_sources = read_spelling(spelling, encoding)
    records, names, sources = _read_groups(lists, second, groups, table_format)
    records, cleaner = clean_lists(records, corrections)
    by_group = {name: [record for record in records if record.group == name] for name in names}
    by_group, trimming_notes = _equalize_lists_per_participant(by_group)
    design, nodes = _build_design(by_group, method, min_count, paired)
    is_matched, matched_lists = design.match_lists(design.groups)
    _check_permutation_count(permutations, len(design.lists.items), int(is_matched.sum()), method)
    if len(nodes := list(compress(nodes, is_matched))) < 2:
        raise InputError(
            f"fewer than 2 items were named by min_count={min_count} participants in each group"
        )
    with quiet():
        networks = list(map(ESTIMATORS[method], matched_lists))
    if empty := [name for name, links in zip(names, networks, strict=True) if not len(links[0])]:
        raise InputError(
            f"the method {method} finds no link for {format_names(empty)}; use naive_random_walk "
            "or pathfinder, which need fewer lists"
        )
    observed = resampling.measure_networks(networks, len(nodes))
    generator = np.random.default_rng(seed)
    permuted = design.run_permutations(permutations, generator, paired=paired)
    errors = resampling.estimate_standard_errors(permuted.metrics)
    if paired:  # swaps within pairs do not show how much participants differ
        unpaired = design.run_permutations(min(permutations, 200), generator)
        errors[:2] = resampling.estimate_standard_errors(unpaired.metrics)[:2]
    metrics = _build_metric_table(observed.metrics, permuted.metrics, errors)
    overlap = _build_overlap_table(observed.overlaps, permuted.overlaps)
    adjusted = resampling.adjust_p_values(np.append(metrics["p_value"], overlap["p_value"]))
    graphs = [build_graph(nodes, *pair) for pair in zip(matched_lists, networks, strict=True)]
    group_table = pd.DataFrame(
        {
            "group": names,
            "participants": np.bincount(design.groups),
            "lists": [len(group) for group in by_group.values()],
            "mean_length": [np.mean([len(x.responses) for x in g]) for g in by_group.values()],
            "nodes": len(nodes),
            "edges": [graph.number_of_edges() for graph in graphs],
        }
    )
    sources += spelling_sources
    notes = [note for source in sources for note in source.notes]
    settings = {"method": method, "permutations": permutations, "paired": paired}
    return GroupComparison(
        metrics=metrics.assign(adjusted_p_value=adjusted[: len(metrics)]),
        overlap=overlap.assign(adjusted_p_value=adjusted[len(metrics) :]),
        graphs=dict(zip(names, graphs, strict=True)),
        groups=group_table,
        cleaning=cleaner.build_report(),
        settings=settings | {"min_count": min_count, "seed": seed, **table_format.to_dict()},
        notes=[*notes, *trimming_notes, *_describe_imbalance(group_table)],
        sources=sources,
    )


def _read_groups(
    lists: Any, second: Any, groups: Sequence[str] | None, table_format: FluencyFormat
) -> tuple[list[FluencyList], list[str], list[Source]]:
    """Return both groups' lists, each labelled with its group, the two names, and the sources."""
    names = [] if groups is None else [groups] if isinstance(groups, str) else [*map(str, groups)]
    if groups is not None and not len(names) == len(set(map(normalize_name, names))) == 2:
        raise ParameterError(f"groups must be two different names, not {format_names(names)}")
    if second is None and isinstance(lists, Mapping) and len(lists) == 2:
        names, (lists, second) = names or [*map(str, lists)], lists.values()
    if second is not None:
        stems = [Path(x).stem for x in (lists, second) if isinstance(x, str | os.PathLike)]
        names = names or (stems if len(set(stems)) == 2 else ["first", "second"])
        records, sources = [], []
        for name, data in zip(names, (lists, second), strict=True):
            group_records, group_sources = read_fluency(data, table_format)
            records += [record._replace(group=name) for record in group_records]
            sources += group_sources
        return records, names, sources
    records, sources = read_fluency(lists, table_format)
    present = {normalize_name(record.group): record.group for record in records}
    if not any(present):
        raise InputError(
            "the lists have no group column; name it with --group-column (group_column= in "
            "Python), or give each group's lists separately"
        )
    if "" in present:
        participant = next(record.participant for record in records if not record.group)
        raise InputError(f"the group of participant {participant!r} is empty; fill it in")
    names = names or sorted(present.values(), key=normalize_name)
    name_by_key = {normalize_name(name): name for name in names}
    if len(names) != 2 or name_by_key.keys() - present.keys():
        raise InputError(
            f"the groups are {format_names(list(present.values()), 10)}; choose two with "
            "--groups A B (groups= in Python)"
        )
    selected = [(record, name_by_key.get(normalize_name(record.group))) for record in records]
    return [record._replace(group=name) for record, name in selected if name], names, sources


def _get_participant_ids(records: Sequence[FluencyList]) -> list[str | int]:
    """Return the participant of each list, or the list's index if it has none."""
    return [normalize_name(record.participant) or index for index, record in enumerate(records)]


def _equalize_lists_per_participant(by_group: _Groups) -> tuple[_Groups, list[str]]:
    """Drop the later lists if one group's participants typically gave more; return a note if so.

    Otherwise the test would detect that difference in design, as more lists give more links.
    """
    ids = {name: _get_participant_ids(records) for name, records in by_group.items()}
    medians = [median_low(Counter(group or [0]).values()) for group in ids.values()]
    if medians[0] == medians[1]:
        return by_group, []
    trimmed: _Groups = {name: [] for name in by_group}
    for name, records in by_group.items():
        counts: Counter[str | int] = Counter()
        for participant, record in zip(ids[name], records, strict=True):
            counts[participant] += 1
            if counts[participant] <= min(medians):
                trimmed[name].append(record)
    message = (
        f"The groups' participants typically gave {medians[0]} and {medians[1]} lists, so only "
        f"each participant's first {min(medians)} in the file are compared."
    )
    warnings.warn(message, KnownetWarning, stacklevel=3)
    return trimmed, [message]


def _build_design(
    by_group: _Groups, method: str, min_count: int, paired: bool
) -> tuple[GroupDesign, list[Hashable]]:
    """Return the design, with a unit for each participant in each group, and its nodes."""
    ids = list(map(_get_participant_ids, by_group.values()))
    first, second = (sorted(dict.fromkeys(group), key=str) for group in ids)
    for name, participants in zip(by_group, (first, second), strict=True):
        if len(participants) < MIN_PARTICIPANTS:
            raise InputError(
                f"the group {name!r} has {format_count(len(participants), 'participant')}, and "
                f"needs at least {MIN_PARTICIPANTS}"
            )
    if paired and (unpaired := sorted(set(first) ^ set(second), key=str)):
        raise InputError(
            f"paired=True needs each participant in both groups, unlike {format_names(unpaired)}"
        )
    if not paired and (shared := [x for x in set(first) & set(second) if isinstance(x, str)]):
        message = (
            f"Both groups have the participant ids {format_names(sorted(shared), 3)}, which are "
            "taken for different people. If they are the same, give --paired (paired=True)."
        )
        warnings.warn(message, KnownetWarning, stacklevel=3)
    keys = [*((0, x) for x in first), *((1, x) for x in second)]
    unit_by_key = {key: unit for unit, key in enumerate(keys)}
    units = np.array([unit_by_key[group, x] for group in (0, 1) for x in ids[group]])
    encoded, nodes = encode_lists([x.responses for group in by_group.values() for x in group])
    design = GroupDesign(
        encoded, units, len(first), estimator=ESTIMATORS[method], min_count=min_count
    )
    can_match = encoded.count_lists_by_node() >= 2 * min_count
    check_size(encoded.select(encoded.lengths > 0, can_match), method)
    return design, nodes


def _check_permutation_count(
    permutations: int, response_count: int, node_count: int, method: str
) -> None:
    """Raise `LimitError` if `permutations` exceeds the limit for this many responses and nodes."""
    budget = MAX_PERMUTED_UINVITE_RESPONSES if method == "uinvite" else MAX_PERMUTED_RESPONSES
    limit = min(
        MAX_PERMUTATIONS, budget // response_count, MAX_PERMUTED_PAIRS // max(node_count, 1) ** 2
    )
    if permutations > limit:
        raise LimitError(
            f"permutations={permutations:,} exceeds the limit of {limit:,} for {method} with "
            f"{response_count:,} responses and {node_count:,} nodes; lower it, raise min_count, "
            "or use fewer lists"
        )


def _build_metric_table(observed: Floats, permuted: Floats, errors: Floats) -> pd.DataFrame:
    """Return a row for each metric, with its estimates, intervals and test."""
    table = pd.DataFrame({"metric": list(resampling.METRICS)})
    margins, (lower, upper) = _NORMAL_QUANTILE * errors, np.array([*resampling.METRICS.values()]).T
    for index, name in enumerate(("first", "second")):
        table[name] = observed[index]
        table[f"{name}_low"] = np.maximum(observed[index] - margins[index], lower)
        table[f"{name}_high"] = np.minimum(observed[index] + margins[index], upper)
    differences = pd.DataFrame(permuted[:, 0] - permuted[:, 1])
    table["difference"], table["chance"] = observed[0] - observed[1], differences.mean()
    table["excess"] = excess = table["difference"] - table["chance"]
    table["excess_low"], table["excess_high"] = excess - margins[2], excess + margins[2]
    table["p_value"] = [
        resampling.compute_two_sided_p_value(difference, differences[index].to_numpy())
        for index, difference in enumerate(table["difference"])
    ]
    return table


def _build_overlap_table(observed: Floats, permuted: Floats) -> pd.DataFrame:
    """Return a row for each kind of overlap, with the probability of so small a value."""
    pairs = zip(observed, permuted.T, strict=True)
    return pd.DataFrame(
        {
            "overlap": resampling.OVERLAPS,
            "observed": observed,
            "chance": pd.DataFrame(permuted).mean(),
            "p_value": [resampling.compute_tail_probability(*pair) for pair in pairs],
        }
    )


def _describe_imbalance(groups: pd.DataFrame) -> list[str]:
    """Return a note for each way in which the amount of data differs between the groups."""
    notes = []
    counts, lengths = groups["lists"].tolist(), groups["mean_length"].tolist()
    if max(counts) > _MAX_IMBALANCE * min(counts):
        notes.append(
            f"The groups have {counts[0]:,} and {counts[1]:,} lists, which alone changes the "
            "metrics. The tests, and the excess over chance, allow for that."
        )
    if max(lengths) > _MAX_IMBALANCE * min(lengths):
        notes.append(
            f"The groups' lists have {lengths[0]:.1f} and {lengths[1]:.1f} items on average. "
            "Longer lists give more links, so the networks may differ for that reason alone."
        )
    return notes
