"""The fitting problem of a reading model: rank each text's units as people's values do."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import batched
from typing import Any, NamedTuple, override

import numpy as np

from knownet.core.simulation import Simulation
from knownet.errors import InputError, KnownetWarning, LimitError, ParameterError
from knownet.graphs.arrays import Floats, Ints
from knownet.models.landscape.batch import MAX_BATCH_UNITS, BatchSimulator, ParameterBatch
from knownet.models.landscape.model import Landscape, is_space_disabled
from knownet.studies.fitting.problem import RESAMPLE_COUNT, Criterion, Problem, Setting, draw_counts
from knownet.studies.human_data import read_studies
from knownet.studies.human_tables import MEASURES, Study, is_rankable
from knownet.studies.reading_predictors import (
    MODEL_OUTPUTS,
    build_landscape,
    build_propositions,
    build_study_notes,
    compute_baselines,
)
from knownet.text.propositions import Propositions
from knownet.text.spaces.loading import load_space, resolve_language
from knownet.utils.formatting import format_names

MAX_TOTAL_UNITS = 20_000
MAX_PARTICIPANTS = 1_000

_TIE_TOLERANCE = 1e-6  # relative; smaller differences are rounding errors of single precision
_SIGNIFICANCE_LEVEL = 0.05
_MIN_EVALUATIONS, _MAX_EVALUATIONS = 64, 512
_LINK_UPDATE_BUDGET = 2e8  # for one search and parameter; sets the evaluations of long texts
_READERS_PER_MODEL = 16

type TextPredictor = Callable[[Sequence[Setting]], Floats]


def compute_standard_ranks(values: Floats) -> Floats:
    """Return each row's ranks, centred and of norm 1, so that a dot product is Spearman's ρ.

    Ties get their mean rank, and a constant row becomes 0.

    >>> compute_standard_ranks(np.array([[5, 1, 5.0000001], [2, 2, 2]])).round(2).tolist()
    [[0.41, -0.82, 0.41], [0.0, 0.0, 0.0]]
    """
    count = values.shape[1]
    rows, order = np.arange(len(values))[:, None], values.argsort(axis=1)
    ordered, indices = values[rows, order], np.arange(1, count)
    has_gap = ordered[:, 1:] - ordered[:, :-1] > _TIE_TOLERANCE * np.abs(ordered[:, 1:])
    # A run of ties has the mean of its first and last index as its rank.
    centered = np.zeros(values.shape)
    centered[:, 1:] += np.maximum.accumulate(has_gap * indices, axis=1)
    centered[:, :-1] -= np.maximum.accumulate(has_gap[:, ::-1] * indices, axis=1)[:, ::-1]
    ranks = np.empty(values.shape)
    ranks[rows, order] = centered / np.maximum(np.linalg.norm(centered, axis=1)[:, None], 1)
    return ranks


class _ScoredText(NamedTuple):
    """The standard ranks of a text's human values, and the `columns` of their predictions."""

    columns: Ints
    ranks: Floats
    is_complete: bool


class RankCriterion(Criterion):
    """The loss 1 − ρ of each text. Predictions are standard ranks within each text.

    `observed` maps a text's name to the first column of its predictions and its human values.
    """

    score_name = "Spearman ρ"
    loss_name = "1 − ρ"
    block_noun = "text"

    def __init__(self, observed: Mapping[str, tuple[int, Floats]]) -> None:
        super().__init__(list(observed))
        self._texts = []
        for offset, values in observed.values():
            scored = np.flatnonzero(~np.isnan(values))
            ranks = compute_standard_ranks(values[None, scored])[0]
            self._texts.append(_ScoredText(offset + scored, ranks, len(scored) == len(values)))

    @override
    def compute_losses(self, predictions: Floats) -> Floats:
        rhos = [_select_ranks(predictions, text) @ text.ranks for text in self._texts]
        losses: Floats = (1 - np.column_stack(rhos)).round(12)  # equal ranks give equal losses
        return losses

    @override
    def resample_losses(self, predictions: Floats, rng: np.random.Generator) -> Floats:
        """Resample texts, and units within texts. The units keep their original ranks."""
        text_weights = draw_counts(len(self._texts), rng).astype(np.float32) / len(self._texts)
        mean_rho = np.zeros((len(text_weights), len(predictions)), dtype=np.float32)
        for text, text_weight in zip(self._texts, text_weights.T, strict=True):
            x, y = _select_ranks(predictions, text).T.astype(np.float32), text.ranks
            weights = (draw_counts(len(y), rng) / len(y)).astype(np.float32)
            y = (y - weights @ y[:, None]).astype(np.float32)
            variance = (weights @ x**2 - (weights @ x) ** 2).clip(1e-9)
            y_variance = (weights * y**2).sum(axis=1).clip(1e-9)
            scaled = weights * y * (text_weight / np.sqrt(y_variance))[:, None]
            mean_rho += scaled @ x / np.sqrt(variance)
        losses: Floats = 1 - mean_rho.astype(float)
        return losses

    @override
    def is_above_chance(self, predictions: Floats, rng: np.random.Generator) -> bool:
        """Compare the best mean ρ with the best for human values that are shuffled in each text."""
        summed_rho = np.zeros((RESAMPLE_COUNT, len(predictions)), dtype=np.float32)
        for text in self._texts:
            ranks = rng.permuted(np.tile(text.ranks, (RESAMPLE_COUNT, 1)), axis=1)
            ranks[0] = text.ranks
            summed_rho += ranks.astype(np.float32) @ _select_ranks(predictions, text).T.astype(
                np.float32
            )
        best = summed_rho.max(axis=1)
        return bool((best >= best[0]).mean() <= _SIGNIFICANCE_LEVEL)

    @override
    def to_scores(self, losses: Floats) -> Floats:
        return 1.0 - losses


def _select_ranks(predictions: Floats, text: _ScoredText) -> Floats:
    """Return the standard ranks of `predictions` among the scored units of `text`."""
    selected = predictions[:, text.columns]
    return selected if text.is_complete else compute_standard_ranks(selected)


def build_reading_problem(
    model_class: type[Simulation],
    data: Any,
    free_names: Sequence[str],
    options: Mapping[str, Any],
    *,
    measures: Sequence[str],
    by_participant: bool,
) -> Problem:
    """Return the problem of fitting Landscape, CI or CECI to the human values in `data`."""
    options = dict(options)
    is_landscape, encoding = model_class is Landscape, options.pop("encoding", None)
    if is_landscape:
        if "window" in {*free_names, *options}:
            raise ParameterError("window cannot be set or free, because a fit uses the exact model")
        if is_space_disabled(options.get("space")):
            if "semantic_strength" in free_names:
                raise ParameterError("semantic_strength cannot be free when space='none'")
        elif options.get("similarity") is None:
            options["space"] = load_space(options.get("space"))  # once for all texts
    language = resolve_language(options.get("space"), options.pop("language", None))
    studies = read_studies(data, language, encoding)
    _check_size(studies)
    measure, output = _resolve_measures(measures, MODEL_OUTPUTS[model_class.name], studies)
    notes: list[str] = []
    sources = [source for study in studies for source in study.sources]
    settings = {"measure": measure, "output": output, "language": language}
    predictors: list[TextPredictor] = []
    baselines, link_update_count = [], 0
    for study in studies:
        baselines.append(compute_baselines(study))
        if is_landscape:
            model = build_landscape(study, **options)
            unit_count = len(model.cosines)
            simulator = BatchSimulator(
                model.cosines.compute_rows(0, unit_count), model.input_levels
            )
            base = ParameterBatch.from_parameters([model.learner.params])
            predictors.append(
                partial(_run_landscape, simulator, base, output, len(study.text.units))
            )
            baselines[-1]["summed_cosines"] = model.cosines.sums[: len(study.text.units)]
            link_update_count += unit_count**2 * simulator.cycle_count // 2
            sources += model.sources
            settings["space"], input_notes = model.cosines.name, model.input_notes
        else:
            propositions = build_propositions(study)
            predictors.append(partial(_run_propositional, model_class, propositions, options))
            input_notes = study.text.notes
        notes += build_study_notes(study, input_notes, [measure])

    def predict(parameter_sets: Sequence[Setting]) -> Floats:
        return np.hstack([compute_standard_ranks(run(parameter_sets)) for run in predictors])

    offsets = np.cumsum([0, *(len(study.text.units) for study in studies[:-1])]).tolist()
    located = list(zip(offsets, studies, strict=True))
    criterion = RankCriterion({s.name: (offset, s.human[measure]) for offset, s in located})
    baseline_losses = {
        name: criterion.compute_losses(
            np.hstack([compute_standard_ranks(values[name][None]) for values in baselines])
        )[0]
        for name in baselines[0]
    }
    evaluations = int(_LINK_UPDATE_BUDGET / link_update_count) if is_landscape else 0
    return Problem(
        predict,
        criterion,
        min(max(evaluations, _MIN_EVALUATIONS), _MAX_EVALUATIONS),
        baseline_losses,
        _build_participant_criteria(located, measure, notes) if by_participant else {},
        settings,
        sources,
        notes,
    )


def _run_landscape(
    simulator: BatchSimulator,
    base: ParameterBatch,
    output: str,
    unit_count: int,
    settings: Sequence[Setting],
) -> Floats:
    """Return `output` for the first `unit_count` units, with `settings` in place of `base`."""
    columns = {name: np.repeat(value, len(settings)) for name, value in base._asdict().items()}
    columns |= {name: np.array([setting[name] for setting in settings]) for name in settings[0]}
    values: Floats = getattr(simulator.run(ParameterBatch(**columns)), output)
    return values[:, :unit_count]


def _run_propositional(
    model_class: Callable[..., Simulation],
    propositions: Propositions,
    options: Mapping[str, Any],
    settings: Sequence[Setting],
) -> Floats:
    """Return the predicted recall of a CI or CECI reader with each of `settings`."""
    rows = []
    for batch in batched(settings, _READERS_PER_MODEL, strict=False):
        vary = {name: [setting[name] for setting in batch] for name in batch[0]}
        with warnings.catch_warnings():
            if vary:  # The fit itself reports a parameter that has no effect.
                warnings.simplefilter("ignore", KnownetWarning)
            model = model_class(propositions, vary=vary, frames=1, rng=0, **options)
        model.run_for(model.total_steps)
        rows += [reader.compute_recall_values() for reader in model.learners]
    return np.array(rows)


def _check_size(studies: Sequence[Study]) -> None:
    for study in studies:
        if len(study.text.units) > MAX_BATCH_UNITS:
            raise LimitError(
                f"{study.name} has {len(study.text.units):,} units, and the limit for fitting is "
                f"{MAX_BATCH_UNITS:,} in a text; split it into parts"
            )
    if (total := sum(len(study.text.units) for study in studies)) > MAX_TOTAL_UNITS:
        raise LimitError(
            f"the texts have {total:,} units, and the limit for fitting is {MAX_TOTAL_UNITS:,}"
        )


def _resolve_measures(
    measures: Sequence[str], outputs: Sequence[str], studies: Sequence[Study]
) -> tuple[str, str]:
    """Return the human measure and the model output that `measures` select."""
    human_names = [name for name in measures if name in MEASURES]
    output_names = [name for name in measures if name in outputs]
    if len(human_names[:1] + output_names[:1]) != len(measures):
        raise ParameterError(
            f"measure must be {' or '.join(MEASURES)}, {' or '.join(outputs)}, or one of each, "
            f"not {format_names(measures)}"
        )
    shared = [name for name in MEASURES if all(name in study.human for study in studies)]
    measure = (*human_names, *shared, MEASURES[0])[0]
    if lacking := [study.name for study in studies if measure not in study.human]:
        raise InputError(f"no column {measure!r} in {format_names(lacking)}")
    return measure, (*output_names, *outputs)[0]


def _build_participant_criteria(
    located: Sequence[tuple[int, Study]], measure: str, notes: list[str]
) -> dict[str, Criterion]:
    """Return each participant's criterion, and add a note on omitted values to `notes`."""
    observed: dict[str, dict[str, tuple[int, Floats]]] = {}
    omitted = []
    for offset, study in located:
        if not study.individual:
            raise InputError(f"a fit by participant needs the column participant in {study.name}")
        for participant, values in study.individual.items():
            if is_rankable(values[measure]):
                observed.setdefault(participant, {})[study.name] = offset, values[measure]
            else:
                omitted.append(f"{participant} in {study.name}")
    if not observed:
        raise InputError(f"no participant's {measure} differs between the units of a text")
    if len(observed) > MAX_PARTICIPANTS:
        raise LimitError(
            f"the data has {len(observed):,} participants, and the limit for a fit by participant "
            f"is {MAX_PARTICIPANTS:,}"
        )
    if omitted:
        notes.append(
            f"Omitted from the fit by participant, because {measure} is constant or missing: "
            f"{format_names(omitted)}."
        )
    return {participant: RankCriterion(texts) for participant, texts in observed.items()}
