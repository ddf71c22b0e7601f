import subprocess
import sys
import time
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def toy_model():
    """Return a user's model in the command line's FILE.py:Class form."""
    return f"{Path(__file__).with_name('toy_models.py')}:Toy"


@pytest.fixture
def get_started_runs(tmp_path, monkeypatch):
    """Return a function that lists the seed and process id of each toy run so far."""
    log = tmp_path / "toy_model.log"
    log.touch()
    monkeypatch.setenv("TOY_LOG", str(log))
    return lambda: [tuple(map(int, line.split())) for line in log.read_text().split("\n")[:-1]]


@pytest.fixture(scope="session")
def wait_until():
    def wait(condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.02)

    return wait


@pytest.fixture
def launch_python(tmp_path):
    """Return a function that starts a Python process, which is killed after the test."""
    processes = []

    def start(*arguments, **streams):
        command = [sys.executable, *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
        processes.append(subprocess.Popen(command, cwd=tmp_path, text=True, **pipes))
        return processes[-1]

    yield start
    for process in processes:
        with process:
            process.kill()
