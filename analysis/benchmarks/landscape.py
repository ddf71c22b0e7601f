"""Exact LS-R against a plain loop over its equations, and the time and memory of 10,000 units.

python -m analysis.benchmarks.landscape [--large]
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import knownet as kn
from analysis.benchmarks.timing import measure_cpu_time, report_speedup
from knownet.models.landscape.equations import simulate_reading
from knownet.text.spaces.loading import WordLlama
from knownet.text.spaces.wordllama_files import load_tokenizer


def sample_words(count: int) -> list[str]:
    """Return `count` real words, so that the cosines are those of a real space."""
    tokens = sorted(load_tokenizer().get_vocab())
    words = [token[1:] for token in tokens if token[0] == "▁" and token[1:].isalpha()]
    return np.random.default_rng(0).choice(words, count, replace=False).tolist()


def benchmark_reading(unit_count: int, target: float) -> bool:
    """Time both from the cosines to the activations and strengths; return whether it passes."""
    labels = sample_words(unit_count)
    vectors = WordLlama().embed(labels)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    cosines = vectors @ vectors.T
    text = kn.Text.from_cycles(labels[i : i + 4] for i in range(0, unit_count, 4))

    def run_model() -> tuple[np.ndarray, pd.Series]:
        reader = kn.Landscape(text, similarity=cosines, rng=0).run().learner
        return reader.network.histories[0], reader.strength

    params = kn.LandscapeParameters()
    model_seconds, (history, strength) = measure_cpu_time(run_model)
    loop_seconds, (expected, strengths) = measure_cpu_time(
        lambda: simulate_reading(cosines, text.cycles, params), repeats=2
    )
    errors = {
        "activation": np.abs(history - expected).max(),
        "summed activation": np.abs(history.sum(axis=0) - expected.sum(axis=0)).max(),
        "strength": np.abs(strength - (strengths.sum(axis=1) - strengths.diagonal())).max(),
    }
    is_target_met = report_speedup(
        f"LS-R, {unit_count:,} units", "plain loop", loop_seconds, model_seconds, target
    )
    print("  largest error:", ", ".join(f"{name} {error:.1e}" for name, error in errors.items()))
    return is_target_met and max(errors.values()) < 1e-4


def benchmark_command(unit_count: int) -> bool:
    """Time ``knownet read`` with every output file; return whether it stays below 2 GB."""
    with tempfile.TemporaryDirectory() as directory:
        table = Path(directory, "units.csv")
        pd.DataFrame(
            {"cycle": np.arange(unit_count) // 4, "text": sample_words(unit_count)}
        ).to_csv(table)
        start = time.perf_counter()
        command = [sys.executable, "-m", "knownet", "read", table, "--out", Path(directory, "out")]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        seconds = time.perf_counter() - start
    gigabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6
    print(f"knownet read, {unit_count:,} units: {seconds:.0f} s, {gigabytes:.2f} GB (limit 2)")
    return gigabytes < 2


if __name__ == "__main__":
    with kn.quiet():
        targets = {500: 2, 2000: 20}  # `small_runs` has the papers' sizes.
        results = [benchmark_reading(size, target) for size, target in targets.items()]
    if "--large" in sys.argv:
        results.append(benchmark_command(10_000))
    sys.exit(not all(results))
