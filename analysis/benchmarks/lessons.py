"""Every command on every worksheet, from start to exit, against the limit of 5 seconds.

Run it as ``python -m analysis.benchmarks.lessons``. Times are CPU time, with compiled code cached.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from lxml import html

import knownet as kn

LIMIT_SECONDS = 5.0


def measure_command_seconds(command: str, directory: Path) -> float:
    before = os.times()
    subprocess.run(
        [sys.executable, "-m", *command.split()], cwd=directory, check=True, capture_output=True
    )
    after = os.times()
    return sum(after[2:4]) - sum(before[2:4])


def check_lesson_commands(name: str) -> bool:
    with tempfile.TemporaryDirectory() as directory:
        result = kn.make_lesson(name, directory, rng=1)
        lines = [kbd.text_content() for kbd in html.parse(result["worksheet"]).iter("kbd")]
        cue = re.search(r"--cue (\w+)", " ".join(lines))
        commands = [line.replace("CUE", cue[1]) if cue else line for line in lines]
        max_seconds, command = max(
            (measure_command_seconds(line, result["handout"]), line) for line in commands
        )
    verdict = "met" if max_seconds <= LIMIT_SECONDS else "MISSED"
    print(
        f"{name}: at most {max_seconds:.1f} s (limit {LIMIT_SECONDS:g}: {verdict}), for {command}"
    )
    return max_seconds <= LIMIT_SECONDS


if __name__ == "__main__":
    with kn.quiet():
        results = [check_lesson_commands(lesson.name) for lesson in kn.list_lessons()]
    sys.exit(not all(results))
