"""Run one command or script, and write how its wall time splits into phases.

    python phases.py OUT.json command ARGUMENT...
    python phases.py OUT.json python SOURCE

A timer samples the stack, and the time since the last sample goes to the innermost frame that
names a phase. The product needs no instrumentation for it. What a script does before it calls
``start_timing()``, such as making its input, is left out, except for its imports.
"""

import json
import re
import resource
import signal
import sys
import time
from collections import Counter
from functools import cache
from pathlib import Path
from types import FrameType

PHASES = ("start-up", "reading", "simulating", "metrics", "layout", "export", "report")

_RULES = {
    "start-up": r"importlib\._bootstrap|numba/core/(?!serialize)",
    "": r"knownet/(graphs/(arrays|traversal)|io/atomic|utils/|cli/)",
    "layout": r"knownet/graphs/layout",
    "metrics": r"knownet/graphs/(metrics|flux|triangles|communities|power_law|rewiring|path_l)",
    "export": r"knownet/(io/(graphs/gexf/(?!reader)|tables/csv_writer|.*:_?(write|save))"
    r"|graphs/timeline|core/result|.*:(replay|_graphs|_rows_at|snapshot))",
    "report": r"knownet/(report|plot)/",
    "reading": r"knownet/(io|text(?!.*/lsa))/",
    "simulating": r"knownet/",
}


@cache
def _classify_frame(file: str, function: str) -> str:
    location = f"{file}:{function}"
    return next((phase for phase, rule in _RULES.items() if re.search(rule, location)), "")


def main(output_path: str, kind: str, *arguments: str) -> int:
    seconds_by_phase: Counter[str] = Counter()
    last_sample_time, untimed_seconds = time.perf_counter(), 0.0

    def sample_stack(_: int, frame: FrameType | None) -> None:
        nonlocal last_sample_time
        frame_phases, names = [], []
        while frame:
            frame_phases.append(_classify_frame(frame.f_code.co_filename, frame.f_code.co_name))
            names.append(frame.f_code.co_name)
            frame = frame.f_back
        phase = (
            "start-up"
            if "start-up" in frame_phases
            else next(filter(None, frame_phases), "simulating")
        )
        phase = "export" if phase == "reading" and "write_graph" in names else phase
        seconds_by_phase[phase] += (now := time.perf_counter()) - last_sample_time
        last_sample_time = now

    def start_timing() -> None:
        nonlocal untimed_seconds
        untimed_seconds += seconds_by_phase.total() - seconds_by_phase["start-up"]
        for phase in set(seconds_by_phase) - {"start-up"}:
            del seconds_by_phase[phase]

    signal.signal(signal.SIGALRM, sample_stack)
    signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
    status = 0
    if kind == "command":
        from knownet.cli.main import run

        status = run(arguments)
    else:
        import knownet as kn

        exec(arguments[0], {"kn": kn, "start_timing": start_timing, "__name__": "__main__"})
    signal.setitimer(signal.ITIMER_REAL, 0)
    # VmHWM is this program's own peak; ru_maxrss can carry over the parent's.
    status_file = Path("/proc/self/status")
    if status_file.exists():
        peak = int(re.findall(r"VmHWM:\s*(\d+)", status_file.read_text())[0]) / 1e3
    else:
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    Path(output_path).write_text(
        json.dumps(
            {
                "seconds_by_phase": seconds_by_phase,
                "untimed_seconds": untimed_seconds,
                "megabytes": peak,
            }
        )
    )
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
