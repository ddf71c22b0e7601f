"""Measure how often cohesion ranks an article above its own shuffled sentences.

python -m analysis.cohesion_accuracy [test|development [MODEL...]]

The measure was chosen on every other article of three corpora, which ``development`` scores. By
default the script scores the remaining articles, and exits with status 1 if one of the models is
below `MIN_ACCURACY` overall.
"""

import sys
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

import knownet as kn
from analysis.benchmarks.cases.reading import iter_stories
from analysis.reproductions.table import get_data_directory

MIN_ACCURACY = 0.95
SHUFFLE_COUNT = 10


def read_articles(data_directory: Path, is_development: bool = False) -> dict[str, list[str]]:
    """Return the development or the test articles of each corpus."""
    versions = pd.read_csv(data_directory / "human/text_versions.csv")
    sentences = pd.read_csv(data_directory / "human/syntax/sentences.csv")
    documents = sentences.groupby("document")["text"].agg("\n\n".join)
    stories = (story for story in iter_stories() if len(story) >= 14)  # paragraphs
    part = slice(0 if is_development else 1, None, 2)
    topics = sorted(set(versions["article"]))[part]
    return {
        "OneStopEnglish": versions.loc[versions["article"].isin(topics), "text"].tolist(),
        "GUM": documents[part].tolist(),
        "Reuters": ["\n\n".join(story) for story in list(islice(stories, 60))[part]],
    }


def compute_win_shares(
    article: str, models: Iterable[str], shuffle_count: int, seed: int
) -> pd.Series:
    """Return the share of shuffles that each model, and the baseline, ranks below `article`."""
    rng = np.random.default_rng(seed)
    sentences = [passage.text for passage in kn.Text.from_prose(article).passages]
    orders = [sentences, *(rng.permutation(sentences).tolist() for _ in range(shuffle_count))]
    texts = [kn.Text.from_prose("\n\n".join(order)) for order in orders]
    results = {model: kn.compare_texts(texts, model=model, rng=0) for model in models}
    scores = pd.DataFrame({model: result.texts["cohesion"] for model, result in results.items()})
    scores["adjacent cosine"] = next(iter(results.values())).text_features["adjacent_cosine"]
    return (scores.iloc[0] > scores.iloc[1:]).mean()


def main(part: str = "test", *models: str) -> bool:
    """Print the accuracy by corpus, and return whether every model reaches `MIN_ACCURACY`."""
    models = models or ("landscape", "ci", "ceci")
    shares = pd.DataFrame(
        {
            (corpus, index): compute_win_shares(article, models, SHUFFLE_COUNT, index)
            for corpus, texts in read_articles(get_data_directory(), part == "development").items()
            for index, article in enumerate(texts)
        }
    ).T
    table = shares.groupby(level=0).mean().T.assign(all=shares.mean())
    print(shares.groupby(level=0).size().to_string(), table.round(3).to_string(), sep="\n")
    return bool((table.loc[list(models), "all"] >= MIN_ACCURACY).all())


if __name__ == "__main__":
    with kn.quiet():
        sys.exit(not main(*sys.argv[1:]))
