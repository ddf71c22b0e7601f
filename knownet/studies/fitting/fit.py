"""`fit_parameters`, which selects the problem for a model and assembles the result."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from knownet.core.simulation import Simulation
from knownet.errors import LimitError, ParameterError
from knownet.models.multiplication.model import Multiplication
from knownet.studies.fitting.custom import build_custom_problem
from knownet.studies.fitting.estimates import build_estimates, fit_all_blocks
from knownet.studies.fitting.multiplication import build_multiplication_problem
from knownet.studies.fitting.problem import Problem
from knownet.studies.fitting.ranges import Bounds, build_ranges
from knownet.studies.fitting.reading import build_reading_problem
from knownet.studies.fitting.result import ParameterFit
from knownet.studies.fitting.search import Search, Trials
from knownet.studies.fitting.validation import (
    MAX_FOLDS,
    build_score_table,
    fit_participants,
    search_folds,
    summarize_scores,
)
from knownet.studies.reading_predictors import MODEL_OUTPUTS
from knownet.sweeps.inputs import is_bundled, resolve_model
from knownet.utils.seeds import resolve_seed
from knownet.utils.threads import limit_blas_threads
from knownet.utils.validation import check_memory_limit, validate_integer

MIN_EVALUATIONS, MAX_EVALUATIONS = 16, 100_000


def fit_parameters(
    model: str | type[Simulation],
    data: Any,
    bounds: Bounds,
    *,
    measure: str | Sequence[str] | None = None,
    loss: Callable[..., float] | None = None,
    by_participant: bool = False,
    evaluations: int | None = None,
    rng: int | np.random.Generator | None = 0,
    **options: Any,
) -> ParameterFit:
    """Fit parameters of a model to human data, or to a loss function, with cross-validation.

    Parameters
    ----------
    model : str or type
        A subclass of `Simulation`, or a name such as ``"landscape"``, ``"ci"``, ``"ceci"`` or
        ``"multiplication"``. Other models need `loss`.
    data : object
        For a reading model, human data in any form that `evaluate` takes. For `Multiplication`,
        a table or path with ``a``, ``b`` and ``error_rate``. With `loss`, the model's input
        (None for its default), or a dict of inputs by name, which are held out in turn.
    bounds : dict or list of str
        The free parameters, each with ``(low, high)``. None, or a list of names, selects the
        declared bounds.
    measure : str or pair of str, optional
        What is compared: the data's ``"recall"`` or ``"importance"``, Landscape's ``"strength"``
        or ``"summed_activation"``, or one of each. By default, the first of each that exists.
    loss : callable, optional
        The number to minimise: ``loss(result)``, or ``loss(result, name)`` if `data` is a dict.
        By default 1 − Spearman's ρ for reading, and the squared error for multiplication.
    by_participant : bool, default False
        Also fit each participant, for reading data with the column ``participant``.
    evaluations : int, optional
        The approximate number of settings that one search simulates. The default grows with the
        number of free parameters, and is smaller for slower models and longer texts.
    rng : int or numpy.random.Generator, default 0
        The seed of the search, the bootstrap and the model.
    **options
        Fixed parameters and other keywords of the model, and ``language`` and ``encoding``.

    Returns
    -------
    ParameterFit
        The best parameters with their intervals, and the scores on held-out data.

    Raises
    ------
    InputError
        If the data, a bound or an option is invalid, or beyond a limit.

    Examples
    --------
    >>> def compute_loss(result):
    ...     return (result.learner.strength.iloc[0] - 1.2) ** 2
    >>> from knownet.text.units import Text
    >>> text, cosines = Text.from_cycles([["rain"], ["flood"]]), [[1, 0.5], [0.5, 1]]
    >>> fit = fit_parameters("landscape", text, ["decay"], loss=compute_loss, similarity=cosines)
    >>> round(fit.best_parameters["decay"], 2)
    0.39
    """
    model_class, seed = resolve_model(model), resolve_seed(rng)
    parameter_class = model_class.parameter_class
    ranges = build_ranges(parameter_class, bounds, options)
    fixed = {name: value for name, value in options.items() if parameter_class.has_parameter(name)}
    fixed_parameters = parameter_class.from_values(fixed).model_dump()
    if evaluations is not None:
        evaluations = validate_integer("evaluations", evaluations, MIN_EVALUATIONS)
        if evaluations > MAX_EVALUATIONS:
            raise LimitError(
                f"evaluations is {evaluations:,}, and the limit is {MAX_EVALUATIONS:,}"
            )
    names = [each.name for each in ranges]
    measures = [measure] if isinstance(measure, str) else list(measure or ())
    with limit_blas_threads():
        problem = _build_problem(
            model_class, data, names, options, measures, loss, by_participant, seed
        )
        trials = Trials(problem, ranges, parameter_class, fixed)
        evaluations = evaluations or problem.evaluations * len(ranges)
        _check_memory(trials, evaluations)
        search = Search(trials, evaluations, seed)
        folds, fit = search_folds(search), fit_all_blocks(search)
        generator = np.random.default_rng(seed)
        estimates = pd.DataFrame(build_estimates(search, fit, problem.criterion, generator))
        participants, participant_scores = (
            fit_participants(search, fit, folds, generator) if by_participant else (None, None)
        )
    predictors = ["fitted", "default", *problem.baseline_losses]
    in_sample = build_score_table(search, {}, fit.best)
    scores = build_score_table(search, folds, fit.best) if folds else in_sample[:0]
    trial_table = pd.DataFrame(map(trials.get_setting, trials.values[fit.candidates].tolist()))
    trial_losses = trials.compute_mean_losses(fit.candidates)
    trial_table["loss"] = np.where(np.isfinite(trial_losses), trial_losses, np.nan)
    settings = {
        "model": model_class.name,
        **problem.settings,
        "score": problem.criterion.score_name,
        "loss": problem.criterion.loss_name,
        "bounds": {each.name: [each.low, each.high] for each in ranges},
        "log_thresholds": {each.name: each.log_threshold for each in ranges if each.log_threshold},
        "parameters": {name: v for name, v in fixed_parameters.items() if name not in names},
        "evaluations": evaluations,
        "seed": seed,
    }
    return ParameterFit(
        best_parameters=trials.get_setting(trials.values[fit.best]),
        estimates=estimates,
        scores=scores,
        overall=summarize_scores(scores[predictors]),
        in_sample=in_sample[in_sample.columns[: 1 + len(predictors)]],
        trials=trial_table,
        participants=participants,
        participant_scores=participant_scores,
        settings=settings,
        sources=tuple(dict.fromkeys(problem.sources)),
        notes=tuple(dict.fromkeys([*problem.notes, *_build_notes(trials, estimates, trial_table)])),
    )


def _build_problem(
    model_class: type[Simulation],
    data: Any,
    free_names: Sequence[str],
    options: Mapping[str, Any],
    measures: Sequence[str],
    loss: Callable[..., float] | None,
    by_participant: bool,
    seed: int,
) -> Problem:
    """Return the problem for the model and `loss`, or raise if an argument does not apply."""
    if loss is None and is_bundled(model_class) and model_class.name in MODEL_OUTPUTS:
        for name in options.keys() & {"learners", "vary", "prior", "frames", "links"}:
            raise ParameterError(f"{name} does not apply to a fit to recall; use it with loss=")
        return build_reading_problem(
            model_class, data, free_names, options, measures=measures, by_participant=by_participant
        )
    if by_participant:
        raise ParameterError("a fit by participant needs a reading model, and no loss function")
    if loss is not None:
        if measures:
            raise ParameterError("measure and loss cannot both be set; give only one of them")
        return build_custom_problem(model_class, data, options, loss=loss, seed=seed)
    if model_class is Multiplication:
        return build_multiplication_problem(data, options, measures=measures, seed=seed)
    raise ParameterError(
        f"{model_class.__name__} has no built-in loss; fit landscape, ci, ceci or multiplication, "
        "or give fit_parameters a function as loss="
    )


def _check_memory(trials: Trials, evaluations: int) -> None:
    """Raise `LimitError` if the predictions of all searches could exceed the memory limit."""
    search_count = 2 + min(trials.losses.shape[1], MAX_FOLDS) + 3 * len(trials.ranges)
    bytes_per_trial = 200 + 2 * trials.default_prediction.nbytes
    required_bytes = search_count * evaluations / 2 * bytes_per_trial
    check_memory_limit(required_bytes, "this fit", "use fewer evaluations or free parameters")


def _build_notes(trials: Trials, estimates: pd.DataFrame, trial_table: pd.DataFrame) -> list[str]:
    """Return notes on invalid settings, and on estimates that a bound may have limited."""
    notes = []
    if count := trial_table["loss"].isna().sum():
        notes.append(
            f"{count:,} of {len(trial_table):,} settings were skipped; for example, "
            f"{trials.invalid_reason}."
        )
    if names := list(estimates.loc[estimates["on_bound"] & estimates["identified"], "parameter"]):
        notes.append(f"On a bound, so the optimum may lie beyond it: {', '.join(names)}.")
    return notes
