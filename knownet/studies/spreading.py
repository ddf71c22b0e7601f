"""Spreading activation on a graph file, from settings given as text and tables."""

import math
import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import networkx as nx
import pandas as pd

from knownet.errors import InputError, ParameterError
from knownet.graphs.spreading import spread
from knownet.graphs.spreading_network import SpreadingNetwork
from knownet.io.files import Source
from knownet.io.graphs.files import collect_notes
from knownet.io.manifest import describe_sources
from knownet.io.tables.node_values import NodeValue, read_node_values
from knownet.report.spreading import MAX_NODES, save_spreading

_DEFAULT_ACTIVATION = 100.0
_MOST_ACTIVE_COUNT = 8
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_NODE_VALUE = re.compile(rf"(.+?)(?:=\s*({_NUMBER}))?\s*(?:@(\d{{1,9}}))?", re.DOTALL)


@dataclass(frozen=True)
class SpreadingRun:
    """A graph, its activation at each step, a summary, and the settings for the manifest."""

    title: str
    graph: nx.Graph
    activation: pd.DataFrame
    summary: dict[str, Any]
    record: dict[str, Any]

    def save(self, path: Path, *, force: bool) -> None:
        """Write the result directory."""
        record = self.record | self.summary
        save_spreading(
            self.graph, self.activation, path, force=force, title=self.title, record=record
        )


def run_spreading(
    graph: nx.Graph,
    graph_sources: Sequence[Source],
    *,
    start: Iterable[str],
    start_table: Path | None,
    clamp: Iterable[str],
    steps: int | None,
    retention: float,
    retention_table: Path | None,
    weighted: bool,
    encoding: str | None,
    **parameters: Any,
) -> SpreadingRun:
    """Spread activation through `graph`, which was read from `graph_sources`.

    Parameters
    ----------
    start, clamp
        Specifications of the form ``NODE``, ``NODE=X`` or, for `start`, ``NODE=X@STEP``.
    start_table, retention_table
        Tables of activations to inject, and of exceptions to `retention`.
    weighted
        If false, the weights are removed from `graph`.
    **parameters
        ``decay``, ``suppress`` and ``threshold``, as for `spread`.
    """
    title, sources = graph_sources[0].name, list(graph_sources)
    if not weighted:
        for *_, attributes in graph.edges(data=True):
            attributes.pop("weight", None)
    try:
        network = SpreadingNetwork(graph)
        injections = [_parse_node_value(network, text) for text in start]
        clamps = [_parse_node_value(network, text) for text in clamp]
    except InputError as error:
        raise InputError(f"{title}: {error}") from None
    if any(step for *_, step in clamps):
        raise ParameterError("--clamp holds a node at every step; leave out the @")

    def read_values(path: Path | None, column: str, maximum: float) -> list[NodeValue]:
        if path is None:
            return []
        rows, source = read_node_values(path, column, network.find_node, maximum, encoding)
        sources.append(source)
        return rows

    injections += read_values(start_table, "activation", math.inf)
    retention_by_node = _index_by_node(read_values(retention_table, "retention", 1), "retention")
    parameters = {
        "inject": _sum_by_step(injections),
        "clamp": _index_by_node(clamps, "clamp"),
        "retention": retention,
        **parameters,
    }
    overrides: dict[str, Any] = {}
    if retention_by_node:
        overrides["retention"] = dict.fromkeys(graph, retention) | retention_by_node
    activation = spread(network, steps=steps, **parameters | overrides)

    notes = [*collect_notes([graph]), *(note for source in sources for note in source.notes)]
    if len(graph) > MAX_NODES:
        notes.append(f"The timeline has only the {MAX_NODES:,} most active nodes.")
    for node, *_ in [*injections, *clamps] if graph.is_directed() else ():
        if not graph.out_degree(node) and graph.in_degree(node):
            notes.append(
                f"No link leaves {network.get_label(node)!r}; --undirected uses both ways."
            )
            break
    record = {
        "model": "spreading",
        "parameters": {**parameters, "weighted": weighted},
        "retention_by_node": retention_by_node,
        "inputs": describe_sources(sources),
    }
    summary = _summarize_last_step(graph, network, activation) | {"notes": notes}
    return SpreadingRun(title, graph, activation, summary, record)


def _summarize_last_step(
    graph: nx.Graph, network: SpreadingNetwork, activation: pd.DataFrame
) -> dict[str, Any]:
    last_step = activation.tail(len(graph))
    most_active = last_step[last_step["activation"] > 0].nlargest(_MOST_ACTIVE_COUNT, "activation")
    return {
        "nodes": len(graph),
        "edges": graph.number_of_edges(),
        "directed": graph.is_directed(),
        "steps": int(last_step["step"].iloc[0]),
        "total": float(last_step["activation"].sum()),
        "most_active": [
            {"node": node, "label": network.get_label(node), "activation": value}
            for _, node, value in most_active.itertuples(index=False)
        ],
    }


def _parse_node_value(network: SpreadingNetwork, text: str) -> NodeValue:
    """Parse ``NODE``, ``NODE=X`` or ``NODE=X@STEP``. A node's name may contain ``=`` or ``@``."""
    match = _NODE_VALUE.fullmatch(text)
    name, amount, step = match.groups() if match else (text, None, None)
    if not 0 <= (value := float(amount or _DEFAULT_ACTIVATION)) < math.inf:
        raise ParameterError(f"an activation must be a number from 0, not {text}")
    try:
        return NodeValue(network.find_node(name), value, int(step or 0))
    except InputError:
        if "=" in name:
            raise InputError(f"write a known NODE=100 or NODE=0.5@3, not {text}") from None
        raise


def _sum_by_step(injections: Iterable[NodeValue]) -> dict[int, dict[Hashable, float]]:
    totals: dict[int, dict[Hashable, float]] = {}
    for node, amount, step in injections:
        amounts = totals.setdefault(step, {})
        amounts[node] = amounts.get(node, 0) + amount
    return totals


def _index_by_node(rows: Iterable[NodeValue], setting: str) -> dict[Hashable, float]:
    """Return each node's value; raise `ParameterError` if a node has two."""
    values: dict[Hashable, float] = {}
    for node, value, _ in rows:
        if values.setdefault(node, value) != value:
            raise ParameterError(f"{node!r} has two values for its {setting}; give one")
    return values
