"""The outcomes of each model that the explorer compares between runs."""

from typing import NamedTuple

import numpy as np

from knownet.core.result import Result
from knownet.graphs.arrays import GraphArrays
from knownet.models.propositional.learner import PropositionReader
from knownet.models.propositional.outcomes import (
    evaluate_contradictions,
    find_misconceptions,
    find_retained_misconceptions,
)
from knownet.report.explanations.english import word_propositions


class Outcome(NamedTuple):
    """One outcome of a run.

    Attributes
    ----------
    text
        The formatted value.
    value
        The number that gives the direction of a change; None for a categorical outcome.
    detail
        What the outcome refers to or how it is measured.
    """

    label: str
    text: str
    value: float | None
    detail: str


def compute_landscape_outcomes(result: Result) -> list[Outcome]:
    """Return the strongest units, the mean strength, and the activation outside each cycle."""
    summary, graph = result.summary, result.graph_arrays
    noun = "word" if result.model.text.has_word_units else "unit"
    other_share = 1 - summary["current_share"]
    return [
        Outcome("Strongest in memory", _list_strongest(graph), None, "by the sum of their links"),
        _build_numeric(f"Mean {noun} strength", summary["mean_strength"], ",.2f", "sum of links"),
        _build_numeric(f"Activation on other {noun}s", other_share, ".1%", "not those being read"),
    ]


def compute_proposition_outcomes(result: Result) -> list[Outcome]:
    """Return the fate of the first misconception, recall, contradictions and processing effort."""
    reader, summary, text = result.learner, result.summary, result.model.text
    assert isinstance(reader, PropositionReader)
    recall, wordings = reader.compute_recall_values(), word_propositions(text)
    if retained := find_retained_misconceptions(text, recall):
        belief = next(iter(retained))
        rival = max(find_misconceptions(text)[belief], key=lambda index: recall[index])
        verdict, detail = "kept" if retained[belief] else "given up", wordings[belief]
        if len(retained) > 1:
            verdict = f"{sum(retained.values())} of {len(retained)} kept"
            detail = f"the first: {detail}"
        outcomes = [
            Outcome("Belief", verdict, None, detail),
            _build_numeric("Recall of the belief", recall[belief], ",.3f", ""),
            _build_numeric("Recall of its rival", recall[rival], ",.3f", wordings[rival]),
        ]
    else:
        best = wordings[recall.argmax()] if recall.max() > 0 else "nothing"
        outcomes = [
            Outcome("Best recalled", best, None, ""),
            _build_numeric("Mean recall", recall.mean(), ",.3f", "of all ideas"),
        ]
    if contradictions := evaluate_contradictions(reader.network):
        count = sum(contradiction.detected for contradiction in contradictions)
        outcomes.append(
            Outcome(
                "Contradictions noticed",
                f"{count} of {len(contradictions)}",
                count / len(contradictions),
                "",
            )
        )
    if len(text.cycles) > 1:
        outcomes.append(_build_numeric("Ideas brought back", summary["reinstatements"], ",.0f", ""))
    return [*outcomes, _build_numeric("Effort", summary["total_iterations"], ",.0f", "iterations")]


def compute_memory_outcomes(result: Result) -> list[Outcome]:
    """Return the hubs, and the number and mean weight of the links of long-term memory."""
    summary, graph = result.summary, result.graph_arrays
    mean_weight = graph.weight.sum() / max(len(graph.weight), 1)
    return [
        Outcome("Hubs", _list_strongest(graph), None, "by the sum of their links"),
        _build_numeric("Links", summary["edges"], ",.0f", f"among {summary['nodes']:,} words"),
        _build_numeric("Mean link weight", mean_weight, ",.3f", ""),
    ]


def compute_multiplication_outcomes(result: Result) -> list[Outcome]:
    """Return the error counts of the final test."""
    summary = result.summary
    other_count = summary["errors"] - summary["operand_errors"] - summary["close_miss_errors"]
    return [
        _build_numeric("Wrong answers", summary["errors"], ",.0f", f"of {summary['trials']:,}"),
        _build_numeric("Operand errors", summary["operand_errors"], ",.0f", "such as 4 × 7 = 21"),
        _build_numeric("Close misses", summary["close_miss_errors"], ",.0f", "such as 4 × 7 = 29"),
        _build_numeric("Other errors", other_count, ",.0f", ""),
    ]


def compute_concept_map_outcomes(result: Result) -> list[Outcome]:
    """Return the number of links, the share between modules, and the clustering."""
    summary = result.summary
    return [
        _build_numeric("Links", summary["links"], ",.0f", ""),
        _build_numeric("Links between topics", summary["cross_share"], ".0%", "of all links"),
        _build_numeric("Clustering", summary["clustering"], ".2f", "neighbours that are linked"),
    ]


def _build_numeric(label: str, value: float, format_spec: str, detail: str) -> Outcome:
    if not np.isfinite(value):
        return Outcome(label, "–", None, detail)
    return Outcome(label, format(float(value), f"z{format_spec}"), float(value), detail)


def _list_strongest(graph: GraphArrays) -> str:
    """Return the labels of the up to three nodes with the highest positive strength."""
    strength, labels = graph.node_data["strength"], graph.labels
    indices = np.argsort(-strength, kind="stable")[:3].tolist()
    return ", ".join(labels[index] for index in indices if strength[index] > 0) or "none"
