"""External data and evaluation metrics for the memory model's reproductions and benchmarks."""

import json
import lzma
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from analysis.reproductions.table import get_data_directory
from knownet.io.documents.corpus import Document
from knownet.text.vocabulary import Vocabulary


class Story(NamedTuple):
    """A Reuters story and its topic labels."""

    document: Document
    topics: list[str]


def get_corpus_path(name: str) -> Path:
    """Return the path of the external corpus file `name`."""
    return get_data_directory() / "corpora" / name


@cache
def load_stories(split: str) -> list[Story]:
    """Return the "train" or "test" part of Reuters-21578, in the ModApte split."""
    with lzma.open(get_corpus_path("reuters_modapte.jsonl.xz"), "rt", encoding="utf-8") as file:
        records = [json.loads(line) for line in file]
    return [
        Story(Document(str(r["id"]), tuple(r["paragraphs"])), r["topics"])
        for r in records
        if r["split"] == split
    ]


def load_documents(split: str) -> list[Document]:
    """Return the documents of `load_stories`."""
    return [story.document for story in load_stories(split)]


@cache
def load_usf_pairs() -> pd.DataFrame:
    """Return the USF cue-response pairs (Nelson, McEvoy and Schreiber, 1998)."""
    return pd.read_csv(get_corpus_path("usf_norms.tsv.xz"), sep="\t", keep_default_na=False)


def shuffle_words(texts: list[Document], seed: int) -> list[Document]:
    """Permute all content words, preserving word frequencies and paragraph lengths."""
    split = Vocabulary().split
    words = [[split(paragraph) for paragraph in text.paragraphs] for text in texts]
    pool = [word for text in words for paragraph in text for word in paragraph]
    permuted = (pool[i] for i in np.random.default_rng(seed).permutation(len(pool)).tolist())
    return [
        Document(text.name, tuple(" ".join(next(permuted) for _ in p) for p in paragraphs))
        for text, paragraphs in zip(texts, words, strict=True)
    ]


def compute_auc(high: np.ndarray, low: np.ndarray) -> float:
    """Return the probability that a value of `high` exceeds one of `low`; a tie counts half."""
    ranks = rankdata(np.concatenate([high, low]))[: len(high)]
    return float((ranks.mean() - (len(high) + 1) / 2) / len(low))


def compute_average_precision(relevant: np.ndarray, total: int) -> float:
    """Return the average precision of a ranked list, given `total` relevant items in all."""
    ranks = np.flatnonzero(relevant) + 1
    return float((np.arange(1, len(ranks) + 1) / ranks).sum() / total)


def format_mean_sd(values: list[float], digits: int = 2) -> str:
    """Return the mean ± the sample standard deviation of `values`."""
    return f"{np.mean(values):.{digits}f} ± {np.std(values, ddof=1):.{digits}f}"
