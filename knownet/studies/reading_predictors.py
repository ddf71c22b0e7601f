"""The input of each reading model for a `Study`, and the baselines that it is compared with."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from knownet.errors import InputError
from knownet.graphs.arrays import Floats
from knownet.models.landscape.model import Landscape
from knownet.models.landscape.recall import count_words
from knownet.studies.human_tables import Study
from knownet.text.propositions import Propositions

#: By model name, the outputs that predict human values. The first is the paper's.
MODEL_OUTPUTS = {
    "landscape": ("strength", "summed_activation"),
    "construction_integration": ("memory_strength",),
    "ceci": ("cued_recall",),
}


def build_landscape(study: Study, **options: Any) -> Landscape:
    """Return the Landscape model of `study`, with the constructor's `options`."""
    return Landscape(study.propositions or study.text, rng=0, **options)


def build_propositions(study: Study) -> Propositions:
    """Return the input of CI and CECI, which has one proposition for each unit of `study`."""
    propositions = study.propositions or Propositions.from_text(study.text)
    if len(propositions.units) != len(study.text.units):
        raise InputError(
            f"{study.name} has {len(study.text.units):,} units but "
            f"{len(propositions.units):,} propositions; give a table of propositions"
        )
    return propositions


def compute_baselines(study: Study) -> dict[str, Floats]:
    """Return the predictors that need no model: length in words, and earlier position."""
    labels = study.text.labels
    return {"length": count_words(labels), "position": -np.arange(1.0, len(labels) + 1)}


def build_study_notes(
    study: Study, input_notes: Iterable[str], measures: Iterable[str]
) -> list[str]:
    """Return the notes on the files of `study`, the model's `input_notes`, and unscored units."""
    notes = [note for source in study.sources for note in source.notes]
    notes += [f"{study.name}: {note}" for note in input_notes]
    for measure in measures:
        if count := np.isnan(study.human[measure]).sum():
            notes.append(f"{study.name}: {count} units without {measure} are unscored.")
    return notes
