"""Every command and public function at three sizes: wall time by phase, and peak memory.

    python -m analysis.benchmarks.product [WORD...]

With words, only the cases whose name and size contain them all. Each case runs in a process of
its own, on input made for it. Exits with status 1 if a case fails or a page exceeds 10 MB.
"""

import json
import os
import pkgutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from analysis.benchmarks import cases, phases

MAX_PAGE_BYTES = 10e6


def iter_cases() -> Iterator[tuple[str, cases.Case]]:
    """Yield each case with the name of its module."""
    for module in pkgutil.iter_modules(cases.__path__):
        for case in import_module(f"{cases.__name__}.{module.name}").build_cases():
            yield module.name, case


def measure_case(case: cases.Case) -> bool:
    """Run `case`, print its row, and return whether it passed."""
    with tempfile.TemporaryDirectory() as name:
        directory, record_path = Path(name, "work"), Path(name, "phases.json")
        directory.mkdir()
        workload = case.prepare(directory)
        arguments = (
            ["python", workload] if isinstance(workload, str) else ["command", *map(str, workload)]
        )
        start = time.perf_counter()
        process = subprocess.run(
            [sys.executable, "-P", phases.__file__, record_path, *arguments],
            cwd=directory,
            env={**os.environ, "MPLBACKEND": "agg"},
            capture_output=True,
            text=True,
        )
        wall_seconds = time.perf_counter() - start
        if process.returncode:
            print(f"| {case.name} | {case.input} | FAILED: {process.stderr.strip()[-200:]!r} |")
            return False
        measurement = json.loads(record_path.read_text())
        wall_seconds -= measurement["untimed_seconds"]
        page_bytes = max((path.stat().st_size for path in directory.rglob("*.html")), default=0)
    phase_seconds = [measurement["seconds_by_phase"].get(phase, 0) for phase in phases.PHASES]
    phase_seconds[0] = wall_seconds - sum(phase_seconds[1:])  # Includes interpreter start and exit.
    cells = [
        f"{seconds:.1f}" if seconds >= 0.05 else "" for seconds in (wall_seconds, *phase_seconds)
    ]
    cells += [f"{measurement['megabytes']:,.0f}", f"{page_bytes / 1e6:.1f}" if page_bytes else ""]
    print(f"| `{case.name}` | {case.input} | {' | '.join(cells)} |", flush=True)
    return page_bytes <= MAX_PAGE_BYTES


def main(words: list[str]) -> bool:
    headings = [
        "What",
        "Input",
        "Wall s",
        *map(str.capitalize, phases.PHASES),
        "Peak MB",
        "Page MB",
    ]
    print(f"| {' | '.join(headings)} |\n|---|---{'|--:' * (len(headings) - 2)}|")
    passed = True
    for area, case in iter_cases():
        if all(word in f"{area} {case.name} {case.size}" for word in words):
            passed &= measure_case(case)
    return passed


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1:]))
