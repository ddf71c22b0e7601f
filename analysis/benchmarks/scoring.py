"""Scoring of 500 and 5,000 written recalls of a text of 50 units, against a time limit.

python -m analysis.benchmarks.scoring
"""

import sys
import tempfile
from pathlib import Path

import knownet as kn
from analysis.benchmarks.cases.scoring import write_study
from analysis.benchmarks.timing import measure_cpu_time

TARGET_SECONDS_PER_PROTOCOL = 5 / 500


def benchmark_scoring(protocol_count: int) -> bool:
    """Time the reading, scoring and saving together, and return whether they meet the target."""
    with tempfile.TemporaryDirectory() as name, kn.quiet():
        directory = Path(name)
        write_study(protocol_count, directory)

        def score_and_save() -> None:
            result = kn.score_protocols(directory / "text.csv", directory / "protocols.csv")
            result.save(directory / "out", force=True)

        seconds = measure_cpu_time(score_and_save, repeats=2)[0]
    target = TARGET_SECONDS_PER_PROTOCOL * protocol_count
    verdict = "met" if seconds <= target else "MISSED"
    print(f"{protocol_count:,} protocols: {seconds:.2g} s (target {target:g} s: {verdict})")
    return seconds <= target


if __name__ == "__main__":
    sys.exit(not all([benchmark_scoring(500), benchmark_scoring(5000)]))
