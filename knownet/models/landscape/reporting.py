"""The measures, tables, panels, notes and display settings of a Landscape run."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from knownet.core.display import Chart, Display, Passage
from knownet.core.panels import Panel, Shade, TextPanel
from knownet.graphs.arrays import Floats, Ints
from knownet.models.landscape.network import LandscapeNetwork
from knownet.models.landscape.recall import RecallUnit, build_recall_table, split_recall_units
from knownet.text import english
from knownet.text.languages import detect_other_language
from knownet.text.spaces.encoders import EncoderSpace
from knownet.text.spaces.loading import Space
from knownet.text.units import Text
from knownet.text.words import split_words
from knownet.utils.immutable import Immutable
from knownet.utils.threads import limit_blas_threads

REFERENCE = (
    "Yeari, M., & van den Broek, P. (2016). A computational modeling of semantic knowledge in "
    "reading comprehension: Integrating the landscape model with latent semantic analysis. "
    "Behavior Research Methods, 48, 880–896."
)

#: A cycle whose ``connection`` is below this is flagged. ``analysis/weak_connections.py`` measures
#: how often that applies to a story's own sentences, and to sentences from another story.
WEAK_CONNECTION_THRESHOLD = 0.008

#: An activation table with more rows omits values below `MIN_ACTIVATION_SHARE` of their cycle's
#: maximum.
MAX_FULL_TABLE_ROWS = 2_000_000
MIN_ACTIVATION_SHARE = 0.01


class RecallPrediction(Immutable):
    """The recall prediction for `text`, computed on first use and shared by all its readers."""

    def __init__(self, text: Text, space: Space | None = None) -> None:
        self.text = text
        # Word vectors add little to the prediction, and would be copied with every model.
        self._encoder = space if isinstance(space, EncoderSpace) else None

    @cached_property
    def language(self) -> str:
        """The detected language; with user-supplied cosines, nothing else has checked it."""
        return detect_other_language(self.text.wording, self.text.language) or self.text.language

    @cached_property
    def units(self) -> list[RecallUnit]:
        """The units of recall."""
        return split_recall_units(self.text)

    @cached_property
    def recall(self) -> pd.DataFrame:
        """The table that `predict_recall` returns."""
        return build_recall_table(self.text, self.units, self.language, self._encoder)

    def build_notes(self) -> list[str]:
        """Return a note if the prediction is unavailable, or uses fewer terms than for English."""
        if self.text.levels:
            return ["A concept-by-cycle table has no wording, so there is no recall.csv."]
        if self.language == "en":
            return []
        return [
            "Outside English, predicted recall uses word count in place of word information, "
            "and has not been tested against human recall."
        ]


def compute_connection(units: Ints, activation: Floats, net_input: Floats) -> float:
    """Return ``max_i Σ_j σ(S_ij) a_j / Σa`` over a cycle's `units`, before it is read, or NaN."""
    total = activation.sum()
    return float(net_input[units].max() / total) if total and len(units) else np.nan


def compute_current_share(units: Ints, activation: Floats) -> float:
    """Return the share of the total `activation` that a cycle's `units` hold, or NaN."""
    total = activation.sum()
    return float(activation[units].sum() / total) if total else np.nan


class UnitMeans(NamedTuple):
    """The means over all units of their strength and of their summed activation."""

    strength: float
    summed_activation: float


def compute_unit_means(network: LandscapeNetwork) -> UnitMeans:
    """Return the means for the current state of `network`."""
    with limit_blas_threads():
        values = next(network.iter_node_values([network.cycle_count]))
    return UnitMeans(*(float(values[name].mean()) for name in UnitMeans._fields))


def build_summary(
    network: LandscapeNetwork, current_shares: Sequence[float], means: UnitMeans
) -> dict[str, Any]:
    """Return a reader's row of the ``learners`` table."""
    shares = [share for share in current_shares if not math.isnan(share)]
    return {
        "units": len(network.nodes),
        "cycles": network.cycle_count,
        "current_share": math.fsum(shares) / len(shares) if shares else np.nan,
        "mean_strength": means.strength,
        "mean_summed_activation": means.summed_activation,
    }


def build_tables(
    network: LandscapeNetwork, prediction: RecallPrediction, unknown_words: Sequence[str]
) -> dict[str, pd.DataFrame]:
    """Return the tables ``activation`` and, where they apply, ``recall`` and ``unknown_words``."""
    tables = {"activation": _build_activation_table(network)}
    if not network.text.levels:
        tables["recall"] = prediction.recall.copy()
    if unknown_words:
        tables["unknown_words"] = pd.DataFrame({"word": unknown_words})
    return tables


def build_panels(
    network: LandscapeNetwork, prediction: RecallPrediction, connections: Sequence[float]
) -> list[Panel]:
    """Return the text read so far, shaded by rank of predicted recall, with weak cycles flagged."""
    if network.text.levels:
        return []
    ranks = prediction.recall["predicted_recall"].rank()
    values = ((ranks - 1) / max(len(ranks) - 1, 1)).tolist()
    panel = TextPanel(
        "Predicted recall",
        "Stronger shading means that a passage is predicted to be recalled more often than the "
        "rest. This is a rough ranking: on data sets held out of its fit, it correlates .48 with "
        "people's recall, and a passage's word count .39. A mark shows where a sentence has "
        "little to do with what the reader has in mind: a linking word or a repeated name may "
        "help there.",
        [
            Shade(unit.step, unit.start, unit.start + len(unit.text), value)
            for unit, value in zip(prediction.units, values, strict=True)
            if unit.step <= network.cycle_count
        ],
        ("ranked lowest", "ranked highest"),
        find_weak_cycles(
            prediction.text.passages,
            prediction.text.language,
            connections if network.params.semantic_strength else [],
        ),
    )
    return [panel]


def find_weak_cycles(
    passages: Sequence[Passage], language: str, connections: Sequence[float]
) -> Mapping[int, str]:
    """Return the steps whose connection is below the threshold, each with an explanation.

    The model does not resolve pronouns, so a sentence with a referring word is not flagged. Nor
    is a heading, or the sentence after it.
    """
    flags = {}
    for cycle, connection in enumerate(connections):
        passage = passages[cycle]
        is_section_start = passage.heading or passages[cycle - 1].heading
        if connection < WEAK_CONNECTION_THRESHOLD and not is_section_start:
            forms = {word.form.lower() for word in split_words(passage.text)}
            if language != "en" or not forms & english.REFERRING_WORDS:
                flags[cycle + 1] = "Connects weakly to what the reader has in mind."
    return flags


def build_notes(network: LandscapeNetwork) -> list[str]:
    """Return a note if the text was read in windows, and one if small activations are omitted."""
    notes = []
    if (window_count := len(network.windows)) > 1:
        notes.append(
            f"Read in {window_count:,} windows of up to {network.params.window:,} units. This is "
            "not the exact model: strength agrees with it closely, summed activation does not."
        )
    if _is_table_filtered(network):
        notes.append(
            f"The activation table omits values below {MIN_ACTIVATION_SHARE:.0%} of their cycle's "
            "maximum. Summed activation includes them."
        )
    return notes


def build_display(text: Text, has_cosines: bool) -> Display:
    """Return the titles, charts and file descriptions of a run on `text`."""
    variant = "revised Landscape model (LS-R)" if has_cosines else "original Landscape model"
    return Display(
        title=text.title,
        subtitle=f"A simulated reader: the {variant}",
        step="cycle",
        learner="reader",
        size_by="summed_activation",
        passages=text.passages,
        charts={
            "current_share": Chart(
                "Current cycle's share",
                "Of all activation. In a long text, unrelated units hold more of it.",
            ),
        },
        reference=REFERENCE,
        files={
            "recall.csv": "Predicted recall of each clause or unit",
            "unknown_words.csv": "Words that the space has no vector for",
        },
    )


def _build_activation_table(network: LandscapeNetwork) -> pd.DataFrame:
    """Return the history as a long table with ``step``, ``node`` and ``activation``."""
    min_share = MIN_ACTIVATION_SHARE if _is_table_filtered(network) else 0
    steps, units, values = [np.arange(0)], [np.arange(0)], [np.zeros(0)]
    for window, history in network.iter_history(0, network.cycle_count):
        thresholds = min_share * history.max(axis=1, initial=1e-300, keepdims=True)
        rows, columns = np.nonzero(history >= thresholds)
        steps.append(rows + window.start + 1)
        units.append(window.units[columns])
        values.append(history[rows, columns])
    return pd.DataFrame(
        {
            "step": np.concatenate(steps),
            "node": pd.Index(network.nodes, tupleize_cols=False).take(np.concatenate(units)),
            "activation": np.concatenate(values),
        }
    )


def _is_table_filtered(network: LandscapeNetwork) -> bool:
    return sum(history.size for history in network.histories) > MAX_FULL_TABLE_ROWS
