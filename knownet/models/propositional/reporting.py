"""The records, tables, panels, timelines and notes that CI and CECI share."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from knownet.core.display import Chart, Display
from knownet.core.panels import Panel, Shade, TablePanel, TextPanel
from knownet.graphs.arrays import Floats, GraphArrays
from knownet.graphs.timeline import Timeline
from knownet.models.propositional.network import Cycle, PropositionNetwork
from knownet.models.propositional.outcomes import (
    ContradictionOutcome,
    evaluate_contradictions,
    find_retained_misconceptions,
)
from knownet.models.propositional.scoring import INDICES
from knownet.text.proposition_table import KINDS
from knownet.text.propositions import Propositions

MAX_SUMMARY_CASES = 10  # contradictions and misconceptions with their own summary columns
REPLAY_FRAME_COUNT = 240
MAX_REPLAY_LINKS = 500_000  # summed over all frames

REFERENCE = (
    "Sanjosé, V., Vidal-Abarca, E., & Padilla, O. M. A connectionist extension to Kintsch's "
    "Construction-Integration model. Manuscript of 31 December 2005."
)

_FILE_DESCRIPTIONS = {
    "propositions.csv": "The propositions as they were read; correct them and read this file",
    "contradictions.csv": "Whether each contradiction was detected",
    "connectivity.csv": "The connectivity matrix W of each cycle",
    "scores.csv": "Recall against each protocol, at every threshold",
}
_UNSETTLED_DESCRIPTIONS = {
    "dead": "had no activation left",
    "oscillating": "oscillated, and count with their mean over a period",
    "max_iterations": "had not settled at max_iterations, and count with their last state",
}


class RecallPrediction(NamedTuple):
    """The name of the recall measure, its value per proposition, and its protocol scores."""

    name: str
    values: Floats
    scores: pd.DataFrame | None


def build_display(
    text: Propositions, subtitle: str, size_by: str, step_count: int, replay_steps: Sequence[int]
) -> Display:
    """Return the titles, charts and file descriptions of a run of `step_count` cycles."""
    step_list = ", ".join(map(str, replay_steps))
    replay_subtitle = f"Iterations inside cycle{'s' * (len(replay_steps) > 1)} {step_list}"
    return Display(
        title=text.title,
        subtitle=subtitle,
        step="cycle",
        learner="reader",
        size_by=size_by,
        passages=text.passages * (step_count // len(text.cycles)),
        charts={
            "iterations": Chart("Iterations", "Processing time: how long integration took."),
            "reinstatements": Chart("Reinstatements", "Propositions brought back to mind."),
        },
        reference=REFERENCE,
        files=_FILE_DESCRIPTIONS,
        timelines={
            "iterations": Display(text.title, replay_subtitle, "iteration", "reader", "activation")
        },
    )


def build_step_record(network: PropositionNetwork, buffer_ids: Sequence[str]) -> dict[str, Any]:
    """Return the row of ``steps`` for the current step; empty before the first step."""
    if not network.cycles:
        return {}
    cycle = network.cycles[-1]
    if cycle.step < network.step:
        return {"status": "finished"}
    reading_index, cycle_index = divmod(cycle.step - 1, len(network.nodes.text.cycles))
    return {
        "reading": reading_index + 1,
        "cycle": cycle_index + 1,
        "status": cycle.status,
        "iterations": cycle.iterations,
        "in_mind": len(cycle.units),
        "reinstatements": len(cycle.reinstated),
        "reinstated": " ".join(network.nodes.get_keys(cycle.reinstated)),
        "buffer": " ".join(buffer_ids),
    }


def build_summary(network: PropositionNetwork, recall: RecallPrediction) -> dict[str, Any]:
    """Return the reader's row of ``learners``."""
    cycles, text = network.cycles, network.nodes.text
    summary: dict[str, Any] = {
        "propositions": len(network.get_read_indices()),
        "cycles": len(cycles),
        "total_iterations": sum(cycle.iterations for cycle in cycles),
        "reinstatements": sum(len(cycle.reinstated) for cycle in cycles),
        "unsettled_cycles": sum(cycle.status in _UNSETTLED_DESCRIPTIONS for cycle in cycles),
    }
    if text.fallback_count or "parser" in text.settings:
        summary["fallback_rows"] = text.fallback_count
    if retained := find_retained_misconceptions(text, recall.values):
        summary["keeps_misconception"] = sum(retained.values()) / len(retained)
        if len(retained) > 1:
            listed = list(retained)[:MAX_SUMMARY_CASES]
            summary |= {f"kept_{text.ids[i]}": retained[i] for i in listed}
    outcomes = evaluate_contradictions(network)
    if detected := {f"detected_{row.first}_{row.second}": row.detected for row in outcomes}:
        summary["detects_contradiction"] = sum(detected.values()) / len(detected)
        summary |= dict(list(detected.items())[:MAX_SUMMARY_CASES])
    for i in sorted({i for pair in text.contradictions[:MAX_SUMMARY_CASES] for i in pair}):
        summary[f"{recall.name}_{text.ids[i]}"] = float(recall.values[i])
    if (scores := recall.scores) is not None:
        summary |= scores.loc[scores["best"], ["threshold", *INDICES]].mean().to_dict()
    return summary


def build_contradiction_table(network: PropositionNetwork) -> pd.DataFrame:
    """Return one row per contradiction and reading."""
    return pd.DataFrame(evaluate_contradictions(network), columns=ContradictionOutcome._fields)


def build_tables(
    network: PropositionNetwork, scores: pd.DataFrame | None
) -> dict[str, pd.DataFrame]:
    """Return the tables of activations and propositions, and of any contradictions and scores."""
    text, rows = network.nodes.text, []
    for cycle in network.cycles:
        nodes, values = network.get_active_nodes(cycle)
        activation = dict(zip(network.nodes.get_keys(nodes.tolist()), values.tolist(), strict=True))
        rows += [(cycle.step, node, value) for node, value in activation.items()]
    tables = {
        "activation": pd.DataFrame(rows, columns=["step", "node", "activation"]),
        "propositions": text.table(),
        "contradictions": build_contradiction_table(network) if text.contradictions else None,
        "scores": scores,
    }
    return {name: table for name, table in tables.items() if table is not None}


def build_timelines(
    network: PropositionNetwork,
    replay_steps: Sequence[int],
    replay_graphs: Callable[[Cycle, Sequence[int]], Iterable[GraphArrays]],
) -> dict[str, Timeline]:
    """Return a timeline of the iterations in `replay_steps`, numbered consecutively."""
    cycles = [cycle for cycle in network.cycles if cycle.step in replay_steps and cycle.units]
    link_count = sum(len(cycle.units) ** 2 for cycle in cycles)
    frames: list[GraphArrays] = []
    steps, offset = [], 0
    for cycle in cycles:
        frame_count = max(2, min(REPLAY_FRAME_COUNT // len(cycles), MAX_REPLAY_LINKS // link_count))
        iterations = list(range(1, cycle.iterations + 1))
        if cycle.iterations > frame_count:  # quadratic spacing: activation changes fastest early
            fractions = np.linspace(0, 1, frame_count)
            iterations = sorted({round(1 + (cycle.iterations - 1) * x**2) for x in fractions})
        frames += replay_graphs(cycle, iterations)
        steps += [offset + iteration for iteration in iterations]
        offset += cycle.iterations
    return {"iterations": Timeline.from_frames(frames, steps)} if frames else {}


def build_status_notes(network: PropositionNetwork) -> list[str]:
    """Return a note for each way in which cycles failed to settle."""
    cycles, notes = network.cycles, []
    for status, count in Counter(cycle.status for cycle in cycles).items():
        if status in _UNSETTLED_DESCRIPTIONS:
            first_step = next(cycle.step for cycle in cycles if cycle.status == status)
            notes.append(
                f"{count:,} of {len(cycles):,} cycles {_UNSETTLED_DESCRIPTIONS[status]}. "
                f"The first is step {first_step}; see the status in steps.csv."
            )
    return notes


def build_panels(
    network: PropositionNetwork, recall: RecallPrediction, recall_help: str
) -> list[Panel]:
    """Return the report's panels of predicted recall, contradictions, scores and cycles."""
    contradictions = build_contradiction_table(network)
    panels: list[Panel] = [
        _build_text_panel(network, recall.values, contradictions),
        TablePanel("Predicted recall", recall_help, _build_ranking_table(network, recall)),
    ]
    if len(contradictions):
        help_text = "One is detected if both sides are still active when its cycle ends."
        panels.append(TablePanel("Contradictions", help_text, contradictions.round(3)))
    if (scores := recall.scores) is not None:
        best_scores = scores.loc[scores["best"], ["protocol", "threshold", *INDICES]]
        help_text = "At the threshold where the lowest of the three indices is highest."
        panels.append(TablePanel("Against the recall protocol", help_text, best_scores.round(3)))
    if len(network.cycles) > 1:
        help_text = "What was in working memory, and why."
        panels.append(TablePanel("Cycles", help_text, _build_cycle_table(network)))
    return panels


def _build_cycle_table(network: PropositionNetwork) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "step": cycle.step,
            "new": " ".join(network.nodes.get_keys(cycle.new)),
            "carried": " ".join(network.nodes.get_keys(cycle.carried)),
            "reinstated": " ".join(network.nodes.get_keys(cycle.reinstated)),
            "iterations": cycle.iterations,
            "status": cycle.status,
        }
        for cycle in network.cycles
    )


def _build_ranking_table(network: PropositionNetwork, recall: RecallPrediction) -> pd.DataFrame:
    text, values = network.nodes.text, network.build_series(recall.values, recall.name)
    ranked = values.round(9).sort_values(ascending=False, kind="stable")
    units = [text.units[text.index[unit_id]] for unit_id in ranked.index]
    return pd.DataFrame(
        {
            "id": ranked.index,
            "proposition": [unit.cells["label"] or unit.cells["proposition"] for unit in units],
            "kind": [KINDS[unit.kind] for unit in units],
            recall.name: ranked.to_numpy().round(3),
        }
    )


def _build_text_panel(
    network: PropositionNetwork, recall: Floats, contradictions: pd.DataFrame
) -> TextPanel:
    text, relative_recall = network.nodes.text, (recall / (recall.max() or 1)).clip(0, 1)
    shades = []
    for step, passage in enumerate(text.passages[: network.step], 1):
        spans = [
            (start, end, relative_recall[text.index[str(node)]])
            for start, end, node in passage.mentions
        ]
        if not spans:
            text_units = [i for i in text.cycles[step - 1] if text.units[i].kind == "T"]
            spans = [(0, len(passage.text), relative_recall[text_units].max(initial=0))]
        shades += [Shade(step, start, end, float(value)) for start, end, value in spans]
    flags = {
        row.step: f"{row.second} contradicts {row.first}: {'' if row.detected else 'not '}detected"
        for row in contradictions.iloc[::-1].itertuples()
    }
    help_text = "Shaded by predicted recall; a whole sentence by its best recalled proposition."
    return TextPanel("What stays in memory", help_text, shades, ("forgotten", "recalled"), flags)
