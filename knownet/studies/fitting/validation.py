"""Cross-validation: each block is scored with parameters that were fitted without it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from knownet.graphs.arrays import Floats, Ints
from knownet.studies.fitting.estimates import FullFit, build_estimates
from knownet.studies.fitting.problem import Criterion
from knownet.studies.fitting.search import Search
from knownet.utils.progress import track_progress

MAX_FOLDS = 10


class Fold(NamedTuple):
    """The `candidates` of a search that did not see the held-out blocks, and its `best` trial."""

    candidates: Ints
    best: int


def search_folds(search: Search) -> dict[str, Fold]:
    """Return the fold that holds out each block; empty if there is only one block."""
    names = search.trials.problem.criterion.block_names
    if len(names) == 1:
        return {}
    fold_indices, folds = np.arange(len(names)) % MAX_FOLDS, []
    for index in track_progress(range(fold_indices.max() + 1), "Cross-validating"):
        training_blocks = np.flatnonzero(fold_indices != index)
        candidates = search.minimize(training_blocks)
        folds.append(Fold(candidates, search.trials.find_best(candidates, training_blocks)))
    return {name: folds[index] for name, index in zip(names, fold_indices, strict=True)}


def build_score_table(search: Search, folds: Mapping[str, Fold], best: int) -> pd.DataFrame:
    """Return each block's scores with its fold's parameters, or without `folds` with `best`."""
    trials, problem = search.trials, search.trials.problem
    criterion = problem.criterion
    chosen = [fold.best for fold in folds.values()] or [best] * len(criterion.block_names)
    losses = {
        "fitted": trials.losses[chosen, np.arange(len(chosen))],
        "default": criterion.compute_losses(trials.default_prediction)[0],
        **problem.baseline_losses,
    }
    scores = {name: criterion.to_scores(values) for name, values in losses.items()}
    settings = pd.DataFrame([trials.get_setting(trials.values[index]) for index in chosen])
    table = pd.DataFrame({criterion.block_noun: criterion.block_names, **scores})
    return pd.concat([table, settings], axis=1)


def summarize_scores(scores: pd.DataFrame) -> pd.DataFrame:
    """Return each column's mean, and the paired difference of ``fitted`` from it.

    The difference has a 95% t interval over the rows of `scores`.
    """
    differences = scores.rsub(scores["fitted"], axis=0)
    margin = differences.sem() * stats.t.ppf(0.975, len(scores) - 1)
    mean = differences.mean()
    table = pd.DataFrame(
        {"score": scores.mean(), "difference": mean, "low": mean - margin, "high": mean + margin}
    )
    table = table.astype(float).rename_axis("predictor").reset_index()
    return table if len(scores) else table[:0]


def fit_participants(
    search: Search, fit: FullFit, folds: Mapping[str, Fold], rng: np.random.Generator
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return each participant's estimates, and their scores by held-out text.

    A participant's parameters are the best for their own data among the group's trials.
    """
    trials = search.trials
    valid = fit.candidates[np.isfinite(trials.compute_mean_losses(fit.candidates))]
    estimates, scores = [], []
    criteria = trials.problem.participant_criteria
    for participant, criterion in track_progress(criteria.items(), "Fitting participants"):
        losses = criterion.compute_losses(trials.predictions[: len(trials)])
        candidates = np.append(fit.best, valid)  # The group's estimate wins ties.
        participant_fit = fit._replace(
            best=int(candidates[losses[candidates].mean(axis=1).argmin()])
        )
        rows = build_estimates(search, participant_fit, criterion, rng)
        estimates += [{"participant": participant, **row} for row in rows]
        if len(criterion.block_names) > 1:
            rows = _validate_participant(search, folds, criterion, losses)
            scores += [{"participant": participant, **row} for row in rows]
    columns = ["participant", "text", "fitted", "group", "default"]
    return pd.DataFrame(estimates), pd.DataFrame(scores, columns=columns)


def _validate_participant(
    search: Search, folds: Mapping[str, Fold], criterion: Criterion, losses: Floats
) -> list[dict[str, Any]]:
    """Return a row for each text, scored with parameters from the participant's other texts."""
    trials, rows = search.trials, []
    default_losses = criterion.compute_losses(trials.default_prediction)[0]
    for block, name in enumerate(criterion.block_names):
        fold = folds[name]
        candidates = np.append(fold.best, fold.candidates)
        candidates = candidates[np.isfinite(trials.compute_mean_losses(candidates))]
        best = candidates[np.delete(losses[candidates], block, axis=1).mean(axis=1).argmin()]
        held_out = np.array([losses[best, block], losses[fold.best, block], default_losses[block]])
        scores = zip(("fitted", "group", "default"), criterion.to_scores(held_out), strict=True)
        rows.append({"text": name, **dict(scores)})
    return rows
