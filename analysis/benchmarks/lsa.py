"""LSA on the 9,805 Reuters stories against scikit-learn, and a table of 1,000 probe passages.

python -m analysis.benchmarks.lsa
"""

import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse.linalg import svds
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer

import knownet as kn
from analysis.benchmarks.timing import measure_cpu_time, report_speedup
from analysis.reproductions.table import get_data_directory
from knownet.io.documents.corpus import read_corpus
from knownet.text import words
from knownet.text.spaces import lsa

ROUND_COUNT = 3
TARGET_SPEEDUPS = {
    "scikit-learn at its defaults": 2,
    "scikit-learn on the same lemmas, nearly as exactly, in single precision": 2,
    "scikit-learn in single precision, without lemmas and less exactly": 1,
}


def time_training(story_count: int, implementation: str) -> float:
    """Return the CPU seconds from texts in memory to 300 dimensions, including lemma loading."""
    corpus = read_corpus(get_reuters_path())
    corpus = replace(corpus, documents=corpus.documents[:story_count])
    texts = [" ".join(document.paragraphs) for document in corpus.documents]
    options, pass_count = {"stop_words": "english", "min_df": 2}, 5
    if "single" in implementation:
        options |= {"dtype": np.float32, "max_features": 11_830}  # as many as knownet keeps
    if "same lemmas" in implementation:
        split = TfidfVectorizer(stop_words="english").build_analyzer()
        options |= {
            "stop_words": None,
            "analyzer": lambda text: map(words.lemmatize_word, split(text)),
        }
        pass_count = 10

    def train_baseline() -> None:
        weighted = TfidfVectorizer(**options).fit_transform(texts)
        TruncatedSVD(300, n_iter=pass_count, random_state=0).fit(weighted)

    with kn.quiet():
        return measure_cpu_time(
            train_baseline
            if implementation in TARGET_SPEEDUPS
            else lambda: lsa.train_space(corpus),
            repeats=1,
        )[0]


def compare_training_times(story_count: int) -> list[bool]:
    """Time each implementation in a new process, so that no dictionary or lemma is cached."""
    time_one, names = partial(time_training, story_count), ["", *TARGET_SPEEDUPS]
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        knownet_seconds, *baseline_seconds = np.min(
            [list(pool.map(time_one, names)) for _ in range(ROUND_COUNT)], 0
        )
    return [
        report_speedup(f"LSA, {story_count:,} stories", baseline, seconds, knownet_seconds, target)
        for (baseline, target), seconds in zip(
            TARGET_SPEEDUPS.items(), baseline_seconds, strict=True
        )
    ]


def benchmark_training() -> bool:
    """Compare the times, and the variance that each SVD keeps."""
    compare_training_times(500)  # The smallest size does not set the exit status.
    checks = compare_training_times(9_805)
    texts = [
        " ".join(document.paragraphs) for document in read_corpus(get_reuters_path()).documents
    ]
    weighted, _ = lsa.apply_log_entropy(lsa.count_terms(texts, "en")[1])
    exact = np.square(svds(weighted, 300, return_singular_vectors=False, random_state=0)).sum()
    variance_share = np.square(lsa.compute_truncated_svd(weighted, 300)).sum() / exact
    print(f"  variance kept, relative to the exact SVD: {variance_share:.2%} (target 99.9%)")
    for pass_count in (5, 10):
        values = TruncatedSVD(300, n_iter=pass_count, random_state=0).fit(weighted).singular_values_
        print(f"  by scikit-learn in {pass_count} passes: {np.square(values).sum() / exact:.2%}")
    return all(checks) and variance_share > 0.999


def get_reuters_path() -> Path:
    return get_data_directory() / "corpora/reuters_modapte.jsonl.xz"


def benchmark_probes() -> bool:
    """Time one call of `kn.probe` on a table of 1,000 passages."""
    items = pd.read_csv(get_data_directory() / "reading/probes_predictive.csv")
    copies = [items.assign(item=items["item"] + 100 * copy) for copy in range(32)]
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "probes.csv")
        pd.concat(copies).head(1000).to_csv(path, index=False)
        seconds, _ = measure_cpu_time(lambda: kn.probe(path), repeats=1)
    print(f"Probes, 1,000 passages: {seconds:.1f} s (limit 10)")
    return seconds < 10


if __name__ == "__main__":
    with kn.quiet():
        results = [benchmark_training(), benchmark_probes()]
    sys.exit(not all(results))
