"""Sweeps: the cost of a small one, memory over 10,000 runs, and the gain from a second core.

python -m analysis.benchmarks.sweeps [small] [memory] [workers]

The last measures the command's wall time, so it needs two idle cores.
"""

import gc
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import psutil

import knownet as kn
from analysis.benchmarks.timing import measure_cpu_time, report_speedup
from knownet.models.registry import get_model_class

SMALL_GRIDS = {
    "landscape": {"capacity": [3, 4, 5, 6, 7]},
    "concept_map": {"preset": ["m-G1", "m-G2", "m-G3"]},
}
LONG_SWEEP_ARGUMENTS = ["multiplication", "--set", "training_noise=0.05,0.1", "--seed", "1"]
LONG_SECONDS = 70
MAX_GROWTH_MB = 10


def run_plain_loop(model: Any, grid: dict[str, list[Any]], replicates: int) -> pd.DataFrame:
    """Return the table that a loop over one parameter gives."""
    ((name, values),) = grid.items()
    rows = [
        {name: value, "seed": seed, **model(rng=seed, **{name: value}).run().summary}
        for value in values
        for seed in range(replicates)
    ]
    return pd.DataFrame(rows)


def benchmark_small_sweeps() -> bool:
    """Return whether small sweeps are as fast as a plain loop."""
    met = []
    for name, grid in SMALL_GRIDS.items():
        model = get_model_class(name)
        loop_seconds = measure_cpu_time(
            lambda model=model, grid=grid: run_plain_loop(model, grid, 4), repeats=7
        )[0]
        sweep_seconds, study = measure_cpu_time(
            lambda m=model, g=grid: kn.sweep(m, g, replicates=4, jobs=2), repeats=7
        )
        met.append(
            report_speedup(
                f"{len(study.runs)} runs of {name}", "plain loop", loop_seconds, sweep_seconds, 1
            )
        )
    # Unlike the loops above, this one also reads once and keeps one frame, as a sweep does.
    tuned = partial(kn.Landscape, kn.read_text(kn.sample("lighthouse.txt")), frames=1)
    tuned_seconds = measure_cpu_time(
        lambda: run_plain_loop(tuned, SMALL_GRIDS["landscape"], 4), repeats=7
    )[0]
    sweep_seconds = measure_cpu_time(
        lambda: kn.sweep("landscape", SMALL_GRIDS["landscape"], replicates=4), repeats=7
    )[0]
    overhead = sweep_seconds - tuned_seconds
    print(f"Beyond a loop that reads once and keeps no frames: {overhead * 1e3:.0f} ms in all")
    return all(met)


def benchmark_memory() -> bool:
    """Return whether resident memory, sampled at every run, stays level."""
    process = psutil.Process()
    gc.collect()
    study = kn.sweep(
        "concept_map",
        {"module_sizes": "6:6"},
        replicates=10_000,
        jobs=1,
        measure=lambda _: {"megabytes": process.memory_info().rss / 1e6},
    )
    early, late = (study.runs["megabytes"][part].max() for part in np.s_[:1000, -1000:])
    met = not study.failed and late - early < MAX_GROWTH_MB
    print(
        f"Memory over 10,000 runs: {early:.0f} MB in the first thousand, {late:.0f} MB in the last "
        f"(target under {MAX_GROWTH_MB} MB more: {'met' if met else 'MISSED'})"
    )
    return bool(met)


def benchmark_workers() -> bool:
    """Return whether two jobs speed up the whole command and give the same table."""
    kn.sweep(LONG_SWEEP_ARGUMENTS[0], jobs=1)  # compile
    seconds_per_run = (
        measure_cpu_time(
            lambda: kn.sweep(LONG_SWEEP_ARGUMENTS[0], replicates=3, jobs=1), repeats=2
        )[0]
        / 3
    )
    arguments = [
        *LONG_SWEEP_ARGUMENTS,
        "--replicates",
        str(round(LONG_SECONDS / seconds_per_run / 2)),
    ]
    seconds, tables = [], []
    with tempfile.TemporaryDirectory() as directory:
        for jobs in "12":
            out, start = Path(directory, jobs), time.perf_counter()
            command = ["-m", "knownet", "sweep", *arguments, "--jobs", jobs, "--out", str(out)]
            subprocess.run([sys.executable, *command], check=True, capture_output=True)
            seconds.append(time.perf_counter() - start)
            tables.append((out / "runs.csv").read_bytes())
    same = tables[0] == tables[1]
    print(f"runs.csv is {'the same' if same else 'DIFFERENT'} with one job and with two")
    return (
        report_speedup(f"sweep {' '.join(arguments)} --jobs 2", "one job", *seconds, 1.7) and same
    )


if __name__ == "__main__":
    benchmarks = {
        "small": benchmark_small_sweeps,
        "memory": benchmark_memory,
        "workers": benchmark_workers,
    }
    with kn.quiet():
        met = [benchmarks[name]() for name in sys.argv[1:] or benchmarks]
    sys.exit(not all(met))
