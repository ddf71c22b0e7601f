"""The tables of one text in a comparison, from a finished run of any reading model."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from knownet.core.result import Result
from knownet.graphs.arrays import Floats
from knownet.models.landscape.learner import Reader
from knownet.models.landscape.model import Landscape
from knownet.models.landscape.reporting import find_weak_cycles
from knownet.models.propositional.learner import PropositionReader
from knownet.studies.text_comparison import cohesion
from knownet.studies.text_comparison.grounding import compute_grounding
from knownet.text.proposition_table import KINDS
from knownet.text.propositions import Propositions
from knownet.text.spaces.loading import Space
from knownet.text.units import Text

type AnyReader = Reader | PropositionReader[Any, Any, Any]

# Entries of a reader's summary and records that depend only on the text and the parameters.
_READER_INDEPENDENT_COLUMNS = {"units", "propositions", "cycles", "cycle", "reading"}


def build_text_tables(
    result: Result, space: Space | None, language: str
) -> dict[str, pd.DataFrame]:
    """Return the tables of `TextComparison` for the text of `result`, without the text's name."""
    model: Any = result.model
    text: Text | Propositions = model.text
    passages = [passage.text for passage in text.passages]
    meaning = cohesion.compute_meaning_cosines(passages, space)
    content = cohesion.compute_content_similarities(passages, meaning)
    similarities = cohesion.compute_cycle_similarities(passages, content, language)
    grounding = compute_grounding(passages, content, language)
    tables = _build_item_tables(model)
    records = result.records.rename(columns={"learner": "reader"})
    if "reader" not in records:
        records.insert(0, "reader", result.numbers[0])
    records = records[records["step"] <= len(passages)]  # the first reading

    summaries, unit_tables, step_tables = [], [], []
    for reader_id, steps in records.groupby("reader"):
        reader = model.learners_by_id[reader_id]
        activations = map(reader.network.get_activation, steps["step"])
        step_cohesion = cohesion.compute_step_cohesion(similarities, text.cycles, activations)
        connections = _get_connections(reader, steps)
        weak_steps = find_weak_cycles(text.passages, language, connections)
        step_tables.append(
            steps.assign(cohesion=step_cohesion, weak=steps["step"].isin(weak_steps))
        )
        summaries.append(
            {
                "reader": reader_id,
                "cohesion": pd.Series(step_cohesion).mean() + grounding,
                "weak_connections": len(weak_steps),
                **reader.summary(),
            }
        )
        unit_tables.append(
            pd.DataFrame(
                {"reader": reader_id, "unit": tables["items"]["unit"], **_measure_units(reader)}
            )
        )
    pair_count = len(passages) * (len(passages) - 1)
    features = {
        "words": sum(len(passage.split()) for passage in passages),
        "units": len(text.units),
        "cycles": len(passages),
        "chance_cohesion": similarities.sum() / pair_count if pair_count else np.nan,
        "grounding": grounding,
        "adjacent_cosine": pd.Series(np.diagonal(meaning, 1)).mean(),
    }
    return tables | {
        "texts": _drop_reader_independent_columns(pd.DataFrame(summaries)),
        "units": pd.concat(unit_tables),
        "steps": _drop_reader_independent_columns(pd.concat(step_tables)),
        "text_features": pd.DataFrame([features]),
        "passages": pd.DataFrame({"step": range(1, len(passages) + 1), "passage": passages}),
    }


def _drop_reader_independent_columns(table: pd.DataFrame) -> pd.DataFrame:
    return table.drop(columns=list(_READER_INDEPENDENT_COLUMNS), errors="ignore")


def _build_item_tables(model: Any) -> dict[str, pd.DataFrame]:
    """Return ``items`` and, for Landscape, ``recall``. Neither depends on the reader."""
    text: Text | Propositions = model.text
    mentions = pd.DataFrame(
        [(unit, step) for step, units in enumerate(text.cycles, 1) for unit in units],
        columns=["index", "step"],
    )
    steps = mentions.groupby("index")["step"].agg(first_step="min", mentions="size")
    if isinstance(text, Propositions):
        items = pd.DataFrame(
            {"unit": unit.id, "label": unit.label, "kind": KINDS[unit.kind]} for unit in text.units
        )
        return {"items": items.join(steps["first_step"])}
    items = pd.DataFrame({"unit": text.units, "label": text.labels}).join(steps)
    if not isinstance(model, Landscape) or text.levels:
        return {"items": items}
    recall = model.prediction.recall.rename(columns={"text": "label"})
    if not text.has_word_units and len(recall) == len(items):
        items["unit"] = recall["unit"]  # the ids that tables of human recall use
    return {"items": items, "recall": recall}


def _measure_units(reader: AnyReader) -> dict[str, Floats]:
    """Return the reader's measures for each unit of the text. Prior knowledge may add nodes."""
    if isinstance(reader, Reader):
        measures = {
            "strength": reader.strength.to_numpy(),
            "summed_activation": reader.summed_activation.to_numpy(),
        }
    else:
        network = reader.network
        measures = {
            reader.recall_name: reader.compute_recall_values(),
            "summed_activation": sum(
                (network.get_activation(cycle.step) for cycle in network.cycles), np.zeros(1)
            ),
        }
    return {name: values[: len(reader.model.text.units)] for name, values in measures.items()}


def _get_connections(reader: AnyReader, steps: pd.DataFrame) -> Sequence[float]:
    """Return the values that `find_weak_cycles` compares with its threshold.

    For propositions, that is 1 if a cycle shares an argument with the previous cycle's working
    memory, and 0 otherwise.
    """
    if isinstance(reader, Reader):
        return steps["connection"].tolist() if reader.params.semantic_strength else []

    def get_concepts(indices: Sequence[int]) -> set[str]:
        return {concept for index in indices for concept in reader.text.units[index].concepts}

    connections = [np.nan]
    for previous, new_units in zip(reader.network.cycles, reader.text.cycles[1:], strict=False):
        connections.append(float(bool(get_concepts(new_units) & get_concepts(previous.units))))
    return connections
