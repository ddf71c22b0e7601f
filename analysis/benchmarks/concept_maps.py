"""Ensembles of concept maps against a plain loop over the equations; memory; a large class.

python -m analysis.benchmarks.concept_maps
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import knownet as kn
from analysis.benchmarks.timing import measure_cpu_time, report_speedup
from knownet.models.concept_map.equations import simulate_maps
from knownet.models.concept_map.parameters import GrowthParameters

MAP_COUNT = 5_000

_MILLION_MAPS_SCRIPT = """
import resource, sys
from knownet.cli.main import run
status = run(["maps", "grow", "--ensemble", "1000000", "--seed", "1", "--out", sys.argv[1]])
use = resource.getrusage(resource.RUSAGE_SELF)
print(use.ru_utime + use.ru_stime, use.ru_maxrss * (1 if sys.platform == "darwin" else 1024))
sys.exit(status)
"""


def main(output_directory: Path) -> bool:
    """Run the benchmarks with `output_directory` for files; return whether all targets are met."""
    results = []
    for count, preset, rule, target in (
        (30, "m-G1", "poisson", 0),
        (MAP_COUNT, "m-G1", "poisson", 50),
        (MAP_COUNT, "m-G2", "poisson", 50),
        (MAP_COUNT, "m-G3", "poisson", 50),
        (MAP_COUNT, "m-G1", "fixed", 50),
    ):
        options = {"preset": preset, "rule": rule}
        params = GrowthParameters.from_values({"ensemble": count, **options})
        loop_seconds, _ = measure_cpu_time(
            lambda p=params: simulate_maps(p, np.random.default_rng(1)), repeats=2
        )
        kernel_seconds, _ = measure_cpu_time(
            lambda n=count, options=options: kn.grow_maps(n, rng=1, **options), repeats=7
        )
        results.append(
            report_speedup(
                f"{count:,} maps, {preset}, {rule}",
                "plain loop",
                loop_seconds,
                kernel_seconds,
                target,
            )
        )

    command = [sys.executable, "-c", _MILLION_MAPS_SCRIPT, output_directory / "million"]
    process = subprocess.run(command, capture_output=True, text=True, check=True)
    seconds, peak = map(float, process.stdout.splitlines()[-1].split())
    results.append(peak < 1e9)
    print(
        f"A million maps, the whole command: {seconds:.1f} s, peak {peak / 1e6:.0f} MB "
        f"(target 1,000: {'met' if results[-1] else 'MISSED'})"
    )

    for size in (30, 300):
        result = kn.ConceptMapGrowth(learners=size + 1, frames=1, rng=1).run()
        reference, *graphs = (result.of(n).graph for n in result.numbers)
        fit_seconds, _ = measure_cpu_time(
            lambda graphs=graphs: kn.fit_maps(graphs, rng=1), repeats=1
        )
        compare_seconds, _ = measure_cpu_time(
            lambda g=graphs, r=reference: kn.compare_maps(g, r).save(
                output_directory / "class", force=True
            ),
            repeats=1,
        )
        print(
            f"A class of {size}: fit {fit_seconds:.1f} s; "
            f"compare, with its pages, {compare_seconds:.1f} s"
        )
    return all(results)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory, kn.quiet():
        sys.exit(not main(Path(directory)))
