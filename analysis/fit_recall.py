"""Fit the weights of the recall prediction, and score it with each data set held out in turn.

python -m analysis.fit_recall [SPACE]

It prints the scores for docs/recall.md and the weights for knownet/models/landscape/recall.py,
and exits with status 1 if the weights there differ. With SPACE, such as
hf:sentence-transformers/all-MiniLM-L6-v2, it also fits and scores the term ``gist``.
"""

import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import logit
from scipy.stats import rankdata, spearmanr, zscore

import knownet as kn
from analysis.reproductions.table import get_data_directory
from knownet.models.landscape import recall
from knownet.studies.human_data import read_studies
from knownet.studies.human_tables import Study
from knownet.text.spaces.loading import load_space

RIDGE_PENALTY = 0.3
GIST_WEIGHTS = np.linspace(0, 1, 11).round(1)
#: The data sets whose units are clauses. In the others, ``gist`` is scaled almost to zero.
CLAUSE_DATA_SETS = {"cutler", "georgiou"}
WEIGHT_TOLERANCE = 0.015
RESAMPLE_COUNT = 2000


class Case(NamedTuple):
    """A text with human recall, and the terms of the prediction for its units."""

    study: Study
    terms: dict[str, np.ndarray]

    def correlate(self, predictor: np.ndarray) -> float:
        """Return Spearman's ρ between `predictor` and human recall."""
        return spearmanr(predictor, self.study.human["recall"])[0]


type Predictor = Callable[[Case], np.ndarray]


def load_cases(
    data_directory: Path, space: str | None = None, only_clauses: bool = False
) -> list[Case]:
    """Return a case for each text of the four data sets, or of `CLAUSE_DATA_SETS`."""
    gist_space = load_space(space) if space else None
    return [
        Case(study, recall.compute_terms(recall.split_recall_units(study.text), "en", gist_space))
        for directory in ("recall", "human/recall")
        for study in read_studies(data_directory / directory)
        if study.data_set in CLAUSE_DATA_SETS or not only_clauses
    ]


def average_cases(cases: list[Case], values: list) -> np.ndarray:
    """Return the mean of one value per case. Data sets have equal weight, as do their texts."""
    data_sets = [case.study.data_set for case in cases]
    return np.average(values, axis=0, weights=[1 / data_sets.count(name) for name in data_sets])


def fit_weights(cases: list[Case], names: Iterable[str]) -> dict[str, float]:
    """Return the weights of the terms `names`, by ridge regression on the ranks of recall.

    Ranks have the same variance in every text, so each text's terms are divided by the standard
    deviation of the first term. One least-squares slope then converts the weights to log odds.
    """
    names = list(names)
    centred = [pd.DataFrame(case.terms)[names].pipe(lambda x: x - x.mean()) for case in cases]
    human = [case.study.human["recall"] for case in cases]

    def average_products(left: list, right: list) -> np.ndarray:
        return average_cases(cases, [a.T @ b / len(a) for a, b in zip(left, right, strict=True)])

    scaled = [x.to_numpy() / x[names[0]].std() for x in centred]
    covariance = average_products(scaled, scaled)
    weights = np.linalg.solve(
        covariance + RIDGE_PENALTY * np.diag(covariance.diagonal()),
        average_products(scaled, [zscore(rankdata(shares)) for shares in human]),
    )
    sums = [x.to_numpy() @ weights for x in centred]
    log_odds = [logit(shares.clip(0.02, 0.98)) for shares in human]
    slope = average_products(sums, log_odds) / average_products(sums, sums)
    return dict(zip(names, (slope * weights).tolist(), strict=True))


def fit_gist_weight(cases: list[Case], weights: dict[str, float]) -> float:
    """Return the value in `GIST_WEIGHTS` with the highest mean ρ on the data sets of clauses."""
    cases = [case for case in cases if case.study.data_set in CLAUSE_DATA_SETS]
    rhos = [
        [case.correlate(recall.compute_log_odds(case.terms, weights, w)) for w in GIST_WEIGHTS]
        for case in cases
    ]
    return float(GIST_WEIGHTS[average_cases(cases, rhos).argmax()])


def cross_validate(cases: list[Case], names: Iterable[str], use_gist: bool = False) -> pd.Series:
    """Return each text's ρ under weights that are fitted without its whole data set."""
    rhos = {}
    for held_out in dict.fromkeys(case.study.data_set for case in cases):
        training = [case for case in cases if case.study.data_set != held_out]
        weights = fit_weights(training, names)
        gist_weight = fit_gist_weight(training, weights) if use_gist else 0
        for case in cases:
            if case.study.data_set == held_out:
                log_odds = recall.compute_log_odds(case.terms, weights, gist_weight)
                rhos[held_out, case.study.name] = case.correlate(log_odds)
    return pd.Series(rhos)


def compute_scores(cases: list[Case]) -> pd.DataFrame:
    """Return ρ for each predictor (columns) and each data set and text (rows)."""

    def score_predictor(predict: Predictor) -> pd.Series:
        return pd.Series({(c.study.data_set, c.study.name): c.correlate(predict(c)) for c in cases})

    scores = {
        "default": cross_validate(cases, recall.WEIGHTS),
        "outside English": cross_validate(cases, recall.WEIGHTS_OUTSIDE_ENGLISH),
        "word count": score_predictor(lambda case: case.terms["length"]),
        "LS-R strength": score_predictor(
            lambda case: kn.Landscape(case.study.text, rng=0).run().learner.strength.to_numpy()
        ),
    }
    if "gist" in cases[0].terms:
        scores["with space"] = cross_validate(cases, recall.WEIGHTS, use_gist=True)
    return pd.DataFrame(scores)


def compute_gain_intervals(scores: pd.DataFrame) -> pd.DataFrame:
    """Return the default's gain over word count, with 95% bootstrap intervals over texts."""
    rng = np.random.default_rng(0)
    gains = (scores["default"] - scores["word count"]).groupby(level=0)
    resampled = pd.DataFrame(
        {name: rng.choice(g, (RESAMPLE_COUNT, len(g))).mean(axis=1) for name, g in gains}
    )
    intervals = resampled.assign(mean=resampled.mean(axis=1)).quantile([0.025, 0.975])
    intervals.loc["gain"] = [*gains.mean(), gains.mean().mean()]
    return intervals


def main(space: str | None = None) -> bool:
    """Print the scores and weights, and return whether the shipped weights equal the fit."""
    cases = load_cases(get_data_directory(), space)
    scores = compute_scores(cases)
    by_data_set = scores.groupby(level=0).mean().T
    print(scores.droplevel(0).round(2).to_string(), end="\n\n")
    print(by_data_set.assign(mean=by_data_set.mean(axis=1)).round(3).to_string(), end="\n\n")
    print(compute_gain_intervals(scores).round(3).to_string(), end="\n\n")
    is_current = True
    for name in ("WEIGHTS", "WEIGHTS_OUTSIDE_ENGLISH"):
        shipped = pd.Series(getattr(recall, name))
        fitted = pd.Series(fit_weights(cases, shipped.index))
        print(f"{name} = {fitted.round(2).to_dict()}")
        is_current &= bool((fitted - shipped).abs().max() < WEIGHT_TOLERANCE)
    if space:
        gist_weight = fit_gist_weight(cases, recall.WEIGHTS)
        print(f"GIST_WEIGHT = {gist_weight}")
        is_current &= gist_weight == recall.GIST_WEIGHT
    return is_current


if __name__ == "__main__":
    with kn.quiet():
        sys.exit(not main(*sys.argv[1:]))
