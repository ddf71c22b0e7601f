"""Refit the weights that score written recalls, and print the figures of docs/scoring.md.

python -m analysis.fit_scoring [SPACE]

Every figure comes from weights that were fitted without the scored set, on the default space.
`SPACE` is scored with those weights. Needs ``KNOWNET_DATA``.
"""

import os
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit

import knownet as kn
from knownet.studies.protocols.corrections import compute_kappa, find_best_threshold
from knownet.studies.protocols.matching import WEIGHTS, compute_probabilities, match_protocols
from knownet.text.spaces.loading import Space, load_space
from knownet.text.words import is_stop_word, lemmatize_word, split_words

DATA_SETS = ("cutler", "pfander", "cyoa")
FEATURES = [name for name in WEIGHTS if name != "intercept"]
RIDGE_PENALTY = 0.001  # on the weights of standardised features
UNRELATED_WEIGHT = 0.2  # of a protocol of another text, relative to a real one
CALIBRATION_PROTOCOLS = 5


class Story(NamedTuple):
    """A text, its protocols, and human scores from 0 to 1 with a row per protocol."""

    data_set: str
    units: list[str]
    transcripts: list[str]
    human: np.ndarray


def read_stories(directory: Path) -> list[Story]:
    """Read the protocols that people scored. pfander has two scorers on a scale of 0 to 2."""
    stories = []
    for data_set in DATA_SETS:
        units, recalls, scores = (
            pd.read_csv(directory / data_set / f"{name}.csv")
            for name in ("units", "recalls", "scores")
        )
        if "human" not in scores:
            scores["human"] = (scores["human1"] + scores["human2"]) / 4
        transcripts = recalls.set_index(["story", "participant"])["transcript"]
        for name, rows in scores.dropna(subset="human").groupby("story"):
            human = rows.pivot(index="participant", columns="unit", values="human")
            texts = [transcripts[name, person].replace(" | ", " ") for person in human.index]
            wording = units.loc[units["story"] == name, "text"].tolist()
            stories.append(Story(data_set, wording, texts, human.to_numpy()))
    return stories


def build_feature_table(stories: Sequence[Story], space: Space | None) -> pd.DataFrame:
    """Return the features and the human score of each protocol and unit."""
    tables = []
    for story in stories:
        matches = match_protocols(story.units, story.transcripts, space)
        for match, human in zip(matches, story.human, strict=True):
            labels = {"data_set": story.data_set, "protocol": len(tables), "human": human}
            tables.append(pd.DataFrame(labels | match.features))
    return pd.concat(tables, ignore_index=True)


def compute_overlap(stories: Sequence[Story]) -> np.ndarray:
    """Return the baseline: the share of each unit's content lemmas that the protocol contains."""

    def find_lemmas(text: str) -> set[str]:
        return {lemmatize_word(w.form) for w in split_words(text) if not is_stop_word(w.form)}

    values = []
    for story in stories:
        units = list(map(find_lemmas, story.units))
        for lemmas in map(find_lemmas, story.transcripts):
            values += [len(unit & lemmas) / max(len(unit), 1) for unit in units]
    return np.array(values)


def fit_weights(stories: Sequence[Story]) -> dict[str, float]:
    """Fit a ridge logistic regression in which each data set has the same total weight.

    Each text is also paired with protocols from the other sets in `stories`, as negative cases.
    """
    space = load_space(None)
    real = build_feature_table(stories, space).assign(weight=1.0)
    unrelated = build_feature_table(substitute_unrelated(stories), space)
    table = pd.concat([real, unrelated.assign(human=0, weight=UNRELATED_WEIGHT)], ignore_index=True)
    sizes = table.groupby("data_set")["human"].transform("size")
    row_weights = np.array(table["weight"] / sizes)
    row_weights /= row_weights.sum()
    values, human = table[FEATURES].to_numpy(), table["human"].to_numpy()
    penalty = RIDGE_PENALTY * np.r_[0, row_weights @ (values - row_weights @ values) ** 2]
    design = np.c_[np.ones(len(values)), values]

    def compute_loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds = design @ weights
        loss = row_weights @ (np.logaddexp(0, log_odds) - human * log_odds)
        gradient = (row_weights * (expit(log_odds) - human)) @ design
        return loss + penalty @ weights**2 / 2, gradient + penalty * weights

    weights = minimize(compute_loss, np.zeros(design.shape[1]), jac=True, tol=1e-7).x
    return dict(zip(WEIGHTS, weights.round(2).tolist(), strict=True))


def fit_held_out_weights(stories: Sequence[Story]) -> dict[str, dict[str, float]]:
    """Return the weights for each data set, fitted on the others."""
    return {name: fit_weights([s for s in stories if s.data_set != name]) for name in DATA_SETS}


def predict_held_out(weights: dict[str, dict[str, float]], table: pd.DataFrame) -> np.ndarray:
    """Return the probabilities for `table`, with the `weights` of each row's data set."""
    probabilities = np.zeros(len(table))
    for data_set, rows in table.groupby("data_set"):
        features = {name: values.to_numpy() for name, values in rows.items()}
        probabilities[rows.index] = compute_probabilities(features, weights[data_set])
    return probabilities


def measure_accuracy(table: pd.DataFrame, predicted: np.ndarray) -> pd.DataFrame:
    """Return r by participant and unit, r of the totals, and the mean, for each data set."""
    figures = {}
    for data_set, rows in table.assign(predicted=predicted).groupby("data_set", sort=False):
        totals = rows.groupby("protocol")[["predicted", "human"]].sum()
        figures[data_set] = {
            "r": rows["predicted"].corr(rows["human"]),
            "totals": totals["predicted"].corr(totals["human"]),
            "mean": rows["predicted"].mean(),
        }
    return pd.DataFrame(figures)


def measure_kappa(table: pd.DataFrame, predicted: np.ndarray) -> pd.DataFrame:
    """Return κ at 0.5, and its mean on the other protocols after calibration on a few."""
    rng, figures = np.random.default_rng(0), {}
    for data_set, rows in table.groupby("data_set", sort=False):
        probabilities, human = predicted[rows.index], rows["human"].to_numpy() >= 0.5
        kappas = []
        for _ in range(100):
            sample = rng.choice(rows["protocol"].unique(), CALIBRATION_PROTOCOLS, replace=False)
            checked = rows["protocol"].isin(sample).to_numpy()
            threshold = find_best_threshold(probabilities[checked], human[checked])
            kappas.append(compute_kappa(probabilities[~checked] >= threshold, human[~checked]))
        default_kappa = compute_kappa(probabilities >= 0.5, human)
        figures[data_set] = {"kappa": default_kappa, "calibrated": np.mean(kappas)}
    return pd.DataFrame(figures)


def shuffle_transcripts(stories: Sequence[Story], split: Callable[[str], list[str]]) -> list[Story]:
    """Return `stories` with the parts that `split` finds in each transcript in random order."""
    rng = np.random.default_rng(0)
    return [
        story._replace(transcripts=[" ".join(rng.permutation(split(t))) for t in story.transcripts])
        for story in stories
    ]


def split_sentences(transcript: str) -> list[str]:
    """Split at terminal punctuation, and before a capitalised article or pronoun."""
    return re.split(r"(?<=[.!?]) | (?=(?:The|He|She|It|They|There)\b)", transcript)


def substitute_unrelated(stories: Sequence[Story]) -> list[Story]:
    """Return `stories` with protocols from the other data sets in place of their own."""
    rng, substituted = np.random.default_rng(0), []
    for story in stories:
        pool = [t for s in stories if s.data_set != story.data_set for t in s.transcripts]
        indices = rng.choice(len(pool), len(story.transcripts))
        substituted.append(story._replace(transcripts=[pool[index] for index in indices]))
    return substituted


def main() -> None:
    stories = read_stories(Path(os.environ["KNOWNET_DATA"], "human/protocols"))
    space = load_space(None)
    table = build_feature_table(stories, space)
    print(f"Fitted on all sets: {fit_weights(stories)}\nShipped:            {WEIGHTS}")
    weights = fit_held_out_weights(stories)
    predicted = predict_held_out(weights, table)
    figures = {
        "scorer": pd.concat([measure_accuracy(table, predicted), measure_kappa(table, predicted)]),
        "lemma overlap": measure_accuracy(table, compute_overlap(stories)),
    }
    variants = {
        "space none": (stories, None),
        "shuffled sentences": (shuffle_transcripts(stories, split_sentences), space),
        "shuffled words": (shuffle_transcripts(stories, str.split), space),
        "unrelated": (substitute_unrelated(stories), space),
    } | {name: (stories, load_space(name)) for name in sys.argv[1:]}
    for name, arguments in variants.items():
        variant = build_feature_table(*arguments)
        figures[name] = measure_accuracy(variant, predict_held_out(weights, variant))
    print(pd.concat(figures).round(3).to_string())
    print("Human mean:", table.groupby("data_set", sort=False)["human"].mean().round(3).to_dict())


if __name__ == "__main__":
    with kn.quiet():
        main()
