"""Networks from verbal fluency lists."""

import warnings
from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import chain
from typing import Any

import networkx as nx
import pandas as pd

from knownet.errors import InputError, KnownetWarning
from knownet.graphs.estimation.lists import EncodedLists, Endpoints, encode_lists
from knownet.graphs.estimation.methods import ESTIMATORS, check_size, resolve_method
from knownet.io.tables.fluency import FluencyFormat, FluencyList, read_fluency
from knownet.io.tables.spelling import read_spelling
from knownet.studies.response_cleaning import (
    ResponseCleaner,
    count_actions,
    describe_actions,
    suggest_corrections,
)
from knownet.studies.response_network import ResponseNetwork
from knownet.utils.formatting import format_count
from knownet.utils.validation import validate_integer

_MAX_REPEAT_SHARE = 0.2  # people repeat a few percent of their responses


def build_fluency_network(
    lists: Any,
    method: str = "conceptual",
    *,
    spelling: Any = None,
    min_count: int = 1,
    category: str | None = None,
    layout: str | None = None,
    participant_column: str | None = None,
    list_column: str | None = None,
    item_column: str | None = None,
    encoding: str | None = None,
) -> nx.Graph:
    """Estimate a semantic network from verbal fluency lists.

    Words are put in lower case, spellings that differ only in spaces or hyphens are merged, and
    repeats within a list are removed.

    Parameters
    ----------
    lists : path, pandas.DataFrame, or lists of words
        A table has a row per response, a row per list, or a column per list.
    method : str
        ``first_edge``, ``naive_random_walk``, ``conceptual``, ``pathfinder``, ``tmfg`` or
        ``uinvite``.
    spelling : path, pandas.DataFrame or dict, optional
        Corrections, in the columns ``response`` and ``correction``. An empty correction removes
        the response.
    min_count : int
        Remove the items that are in fewer lists than this.
    category : str, optional
        The category to read, if the table has several.
    layout : {"long", "wide", "columns"}, optional
        The table's layout, if its headings do not show it.
    participant_column, list_column, item_column : str, optional
        The columns that identify the participant, separate one participant's lists, and hold the
        responses, if their headings are not recognised.
    encoding : str, optional
        The encoding of the files, if it is neither Unicode nor Windows-1252.

    Returns
    -------
    networkx.Graph
        Undirected and unweighted, with a node for every item. A node's ``list_count`` is the
        number of lists that contain it. ``graph.graph["cleaning"]`` summarises the changes.

    Examples
    --------
    >>> lists = [["Dog", "cat", "lion", "dog"], ["cat", "dog", "wolf"]]
    >>> list(build_fluency_network(lists, method="naive_random_walk").edges)
    [('cat', 'dog'), ('cat', 'lion'), ('dog', 'wolf')]
    """
    table_format = FluencyFormat(
        category, layout, participant_column, list_column, item_column, encoding=encoding
    )
    return estimate_fluency_network(lists, method, spelling, min_count, table_format).graph


def estimate_fluency_network(
    lists: Any, method: str, spelling: Any, min_count: int, table_format: FluencyFormat
) -> ResponseNetwork:
    """Return the graph of `build_fluency_network` with the cleaned lists and the reports."""
    method, min_count = resolve_method(method), validate_integer("min_count", min_count)
    corrections, spelling_sources = read_spelling(spelling, table_format.encoding)
    records, sources = read_fluency(lists, table_format)
    records, cleaner = clean_lists(records, corrections)
    counts = Counter(chain.from_iterable(record.responses for record in records))
    cleaner.changes.update({("rare", x, None): n for x, n in counts.items() if n < min_count})
    records = [
        record._replace(responses=items)
        for record in records
        if (items := [item for item in record.responses if counts[item] >= min_count])
    ]
    if not records:
        raise InputError(f"no item is in min_count={min_count} lists or more")
    encoded, nodes = encode_lists([record.responses for record in records])
    check_size(encoded, method)
    graph = build_graph(nodes, encoded, ESTIMATORS[method](encoded))
    if not graph.number_of_edges():
        message = (
            f"The method {method} finds no link in {format_count(len(records), 'list')}; "
            "naive_random_walk and uinvite need the fewest lists."
        )
        warnings.warn(message, KnownetWarning, stacklevel=3)
    report = cleaner.build_report()
    summary = {
        "method": method,
        "min_count": min_count,
        **table_format.to_dict(),
        "lists": len(records),
        "responses": len(encoded.items),
        "nodes": len(graph),
        "edges": graph.number_of_edges(),
        "isolated_nodes": nx.number_of_isolates(graph),
        "cleaning": count_actions(report),
        "notes": [note for source in (*sources, *spelling_sources) for note in source.notes],
    }
    graph.graph.update(method=method, cleaning="; ".join(describe_actions(count_actions(report))))
    tables = {
        "lists": _build_list_table(records),
        "cleaning": report,
        "spelling_suggestions": suggest_corrections(counts),
    }
    return ResponseNetwork(graph, summary, tables, [*sources, *spelling_sources])


def clean_lists(
    records: Sequence[FluencyList], corrections: Sequence[tuple[str, str]]
) -> tuple[list[FluencyList], ResponseCleaner]:
    """Return the non-empty lists of nodes without repeats, and the cleaner with its changes."""
    cleaner = ResponseCleaner(chain.from_iterable(x.responses for x in records), corrections)
    cleaned = [
        record._replace(responses=items)
        for record in records
        if (items := cleaner.clean_list(record.responses))
    ]
    if not cleaned:
        raise InputError("the lists have no responses")
    repeat_count = sum(count for key, count in cleaner.changes.items() if key[0] == "repeat")
    total = sum(len(record.responses) for record in records)
    if repeat_count > max(_MAX_REPEAT_SHARE * total, 20):
        message = (
            f"{repeat_count / total:.0%} of the responses are repeats, and are removed. If a "
            "participant gave several lists, name the column that separates them with "
            "--list-column (list_column= in Python)."
        )
        warnings.warn(message, KnownetWarning, stacklevel=4)
    return cleaned, cleaner


def build_graph(nodes: Sequence[Hashable], lists: EncodedLists, links: Endpoints) -> nx.Graph:
    """Return the graph of `links`, with the number of `lists` that contain each of `nodes`."""
    graph = nx.Graph()
    counts = lists.count_lists_by_node().tolist()
    graph.add_nodes_from((node, {"list_count": n}) for node, n in zip(nodes, counts, strict=True))
    graph.add_edges_from((nodes[i], nodes[j]) for i, j in zip(*links, strict=True))
    return graph


def _build_list_table(records: Sequence[FluencyList]) -> pd.DataFrame:
    """Return the cleaned lists with a row per response, in a layout that can be read again."""
    rows = [
        (record.participant or str(number), record.group, number, position, item)
        for number, record in enumerate(records, 1)
        for position, item in enumerate(record.responses, 1)
    ]
    table = pd.DataFrame(rows, columns=["participant", "group", "list", "position", "item"])
    return table if any(record.group for record in records) else table.drop(columns="group")
