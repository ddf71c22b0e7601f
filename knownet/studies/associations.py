"""Networks from free-association responses."""

from collections import Counter
from collections.abc import Hashable
from itertools import chain
from typing import Any

import networkx as nx

from knownet.errors import InputError
from knownet.io.tables.associations import read_associations
from knownet.io.tables.spelling import read_spelling
from knownet.studies.response_cleaning import (
    ResponseCleaner,
    count_actions,
    describe_actions,
    suggest_corrections,
)
from knownet.studies.response_network import ResponseNetwork
from knownet.utils.progress import track_progress
from knownet.utils.validation import validate_integer


def build_association_network(
    responses: Any,
    *,
    first_only: bool = False,
    min_count: int = 1,
    cues_only: bool = False,
    spelling: Any = None,
    cue_column: str | None = None,
    response_column: str | None = None,
    encoding: str | None = None,
) -> nx.DiGraph:
    """Build a network of forward strengths from free-association responses.

    Words are cleaned as in `build_fluency_network`. A response that repeats the cue or an
    earlier response of its trial is removed.

    Parameters
    ----------
    responses : path or pandas.DataFrame
        A table with a ``cue`` column, and ``response`` or ``R1``, ``R2`` and so on.
    first_only : bool
        Count only the first response of each trial.
    min_count : int
        Omit the links that were given fewer times than this. Other strengths do not change.
    cues_only : bool
        Omit the responses that are not cues themselves. Other strengths do not change.
    spelling : path, pandas.DataFrame or dict, optional
        Corrections, in the columns ``response`` and ``correction``. An empty correction removes
        the response.
    cue_column, response_column : str, optional
        The columns of the cues and responses, if their headings are not recognised.
    encoding : str, optional
        The encoding of the files, if it is neither Unicode nor Windows-1252.

    Returns
    -------
    networkx.DiGraph
        A link from each cue to each response. Its ``count`` is the number of trials, and its
        ``weight`` is the forward strength: that count over all responses to the cue.

    Examples
    --------
    >>> trials = {"cue": ["dog", "dog"], "R1": ["cat", "bone"], "R2": ["bark", "cat"]}
    >>> build_association_network(trials)["dog"]["cat"]
    {'weight': 0.5, 'count': 2}
    """
    return estimate_association_network(
        responses,
        first_only=first_only,
        min_count=min_count,
        cues_only=cues_only,
        spelling=spelling,
        cue_column=cue_column,
        response_column=response_column,
        encoding=encoding,
    ).graph


def estimate_association_network(
    responses: Any,
    *,
    first_only: bool,
    min_count: int,
    cues_only: bool,
    spelling: Any,
    cue_column: str | None,
    response_column: str | None,
    encoding: str | None,
) -> ResponseNetwork:
    """Return the graph of `build_association_network` with its reports."""
    min_count = validate_integer("min_count", min_count)
    corrections, spelling_sources = read_spelling(spelling, encoding)
    trials, source = read_associations(responses, cue_column, response_column, encoding)
    words = chain.from_iterable((trial.cue, *trial.responses) for trial in trials)
    cleaner = ResponseCleaner(words, corrections)
    counts_by_cue: dict[Hashable, Counter[Hashable]] = {}
    trial_count = 0
    for typed_cue, typed_responses, frequency in track_progress(trials, "Trials"):
        if (cue := cleaner.get_node(typed_cue)) is None or not frequency:
            continue
        trial_count += frequency
        if (counts := counts_by_cue.get(cue)) is None:
            counts = counts_by_cue[cue] = Counter()
        for node in cleaner.clean_list(typed_responses[: 1 if first_only else None], frequency):
            if node == cue:
                cleaner.changes["cue", node, None] += frequency
            else:
                counts[node] += frequency
    word_counts: Counter[Hashable] = Counter()
    graph = nx.DiGraph()
    graph.add_nodes_from(sorted(counts_by_cue, key=str), kind="cue")
    for cue in list(graph):
        counts, total = counts_by_cue[cue], counts_by_cue[cue].total()
        word_counts.update(counts)
        for node, count in sorted(counts.items(), key=lambda pair: (-pair[1], str(pair[0]))):
            if count < min_count:
                cleaner.changes["rare", node, None] += count
            elif node in counts_by_cue or not cues_only:
                graph.add_edge(cue, node, weight=count / total, count=count)
    if not word_counts:
        raise InputError(f"{source.name} has no responses")
    graph.add_nodes_from([node for node in graph if node not in counts_by_cue], kind="response")
    report = cleaner.build_report()
    graph.graph["cleaning"] = "; ".join(describe_actions(count_actions(report)))
    sources = [source, *spelling_sources]
    summary = {
        **{"first_only": first_only, "min_count": min_count, "cues_only": cues_only},
        "cues": len(counts_by_cue),
        "trials": trial_count,
        "responses": word_counts.total(),
        "nodes": len(graph),
        "edges": graph.number_of_edges(),
        "cleaning": count_actions(report),
        "notes": [note for source in sources for note in source.notes],
    }
    tables = {"cleaning": report, "spelling_suggestions": suggest_corrections(word_counts)}
    return ResponseNetwork(graph, summary, tables, sources)
