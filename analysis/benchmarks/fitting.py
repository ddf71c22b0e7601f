"""Batched LS-R against a plain loop over its equations, and the time of a cross-validated fit.

python -m analysis.benchmarks.fitting
"""

import sys

import numpy as np

import knownet as kn
from analysis.benchmarks.landscape import sample_words
from analysis.benchmarks.timing import measure_cpu_time, report_speedup
from analysis.reproductions.table import get_data_directory
from knownet.models.landscape.batch import BatchSimulator, ParameterBatch
from knownet.models.landscape.equations import simulate_reading
from knownet.text.spaces.loading import WordLlama
from knownet.utils.threads import limit_blas_threads

SETTING_COUNT = 64
MAX_FIT_SECONDS = 10
BOUNDS = {"decay": (0.05, 0.9), "capacity": (1, 20), "learning_rate": (0, 2)}


def benchmark_batch(unit_count: int) -> bool:
    """Time both from the cosines to the strengths; return whether speed and accuracy pass."""
    vectors = WordLlama().embed(sample_words(unit_count)).astype(float)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    cosines, cycles = vectors @ vectors.T, np.arange(unit_count).reshape(-1, 4).tolist()
    rng = np.random.default_rng(0)
    parameter_sets = [
        kn.LandscapeParameters(**{name: rng.uniform(*pair) for name, pair in BOUNDS.items()})
        for _ in range(SETTING_COUNT)
    ]
    batch_seconds, result = measure_cpu_time(
        lambda: BatchSimulator(cosines, cycles).run(ParameterBatch.from_parameters(parameter_sets)),
        repeats=10,
    )
    loop_seconds, matrices = measure_cpu_time(
        lambda: [simulate_reading(cosines, cycles, params)[1] for params in parameter_sets]
    )
    expected = np.array([matrix.sum(axis=1) - matrix.diagonal() for matrix in matrices])
    error = np.abs(result.strength / expected - 1).max()
    task = f"LS-R, {SETTING_COUNT} settings of {unit_count} units"
    is_met = report_speedup(task, "plain loop", loop_seconds, batch_seconds, 10)
    print(f"  largest relative error in strength: {error:.1e}")
    return is_met and error < 1e-4


def benchmark_fit() -> bool:
    """Time a fit from the files to the result; return whether it stays within the limit."""
    path = get_data_directory() / "recall/cutler"
    seconds, fit = measure_cpu_time(lambda: kn.fit_parameters("landscape", path, BOUNDS), repeats=1)
    print(
        f"Fit of {len(BOUNDS)} parameters to {len(fit.scores)} texts, with cross-validation: "
        f"{seconds:.1f} s (limit {MAX_FIT_SECONDS})"
    )
    return seconds <= MAX_FIT_SECONDS


if __name__ == "__main__":
    with kn.quiet(), limit_blas_threads():  # Idle BLAS threads would spin into the CPU times.
        results = [benchmark_batch(40), benchmark_batch(100), benchmark_fit()]
    sys.exit(not all(results))
