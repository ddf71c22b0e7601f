"""The explanation of spreading activation."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from knownet.core.panels import TablePanel
from knownet.graphs.arrays import Floats, GraphArrays, Ints
from knownet.report.explanations.explanation import Explanation, join_phrases, quote_label
from knownet.utils.formatting import format_count, format_list

_SETTING_NAMES = ("retention", "decay", "suppress", "threshold", "weighted")


def explain_spreading(
    graph: GraphArrays, steps: Ints, values: Floats, parameters: Mapping[str, Any]
) -> Explanation:
    """Describe the sources, the settings and the ranking.

    Parameters
    ----------
    graph
        The graph, with the node attributes ``peak`` and ``peak_step``.
    steps, values
        The steps, and the activations by step and node.
    parameters
        The keyword arguments of `spread`, as far as they are known.
    """
    labels, totals = graph.labels, values.sum(axis=1)
    sources = _describe_sources(graph, steps, values, parameters)
    source_list = format_list(list(sources.values()), 3) or "no node"
    order = np.argsort(-values[-1], kind="stable")
    order = order[graph.node_data["peak"][order] > 0]
    leaders = [i for i in order[: len(sources) + 3] if i not in sources and values[-1, i] > 0][:3]
    leader_list = join_phrases(f"{quote_label(labels[i])} ({values[-1, i]:.3g})" for i in leaders)
    if np.isclose(totals[0], totals[-1]):
        total_change = f"stays at {totals[-1]:,.4g}" if np.allclose(totals, totals[0]) else ""
    else:
        verb = "falls" if totals[-1] < totals[0] else "rises"
        total_change = f"{verb} from {totals[0]:,.4g} to {totals[-1]:,.4g}"
    sentences = [
        f"Activation starts at {source_list}, and in {format_count(steps[-1], 'step')} reaches "
        f"{len(order):,} of {format_count(len(labels), 'node')}.",
        f"Apart from the sources, the most active at the end: {leader_list}."
        if leaders
        else "No other node is active at the end.",
        f"The total {total_change or f'returns to {totals[-1]:,.4g}'}.",
    ]
    ranking = pd.DataFrame(
        {
            "rank": np.arange(1, len(order) + 1),
            "node": [labels[i] for i in order],
            "activation": values[-1, order],
            **{name: graph.node_data[name][order] for name in ("peak", "peak_step")},
        }
    )
    settings = {"sources": source_list} | {
        name: _format_setting(parameters[name])
        for name in _SETTING_NAMES
        if parameters.get(name) is not None
    }
    return Explanation(
        sentences,
        [TablePanel("Final ranking", "The nodes that activation reached.", ranking)],
        tags={graph.nodes[i]: "source" for i in sources},
        settings=settings,
        has_fixed_scale=True,
    )


def _describe_sources(
    graph: GraphArrays, steps: Ints, values: Floats, parameters: Mapping[str, Any]
) -> dict[int, str]:
    """Return a phrase for each node that starts active, receives an injection or is clamped."""
    index_by_node: dict[Hashable, int] = {node: i for i, node in enumerate(graph.nodes)}
    first_row = values.any(axis=1).argmax()
    first_amounts = {
        graph.nodes[i]: values[first_row, i] for i in np.flatnonzero(values[first_row]).tolist()
    }
    details: dict[int, list[str]] = {}
    for step, amounts in (parameters.get("inject") or {steps[first_row]: first_amounts}).items():
        for node, amount in amounts.items():
            if node in index_by_node:
                detail = f"{amount:g} at step {step}" if step else f"{amount:g}"
                details.setdefault(index_by_node[node], []).append(detail)
    for node, amount in (parameters.get("clamp") or {}).items():
        if node in index_by_node:
            details[index_by_node[node]] = [f"held at {amount:g}"]
    labels = graph.labels
    return {i: f"{quote_label(labels[i])} ({format_list(d, 2)})" for i, d in details.items()}


def _format_setting(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:g}" if isinstance(value, int | float) else str(value)
