"""System failures print no traceback and lose no data."""

import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import knownet as kn
from knownet.io.manifest import read_manifest

STORY = kn.sample("lighthouse.txt")
COMMAND = [sys.executable, "-m", "knownet"]


def run_command(directory, *arguments, env=None, **options):
    process = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        cwd=directory,
        env={**os.environ, **(env or {})},
        capture_output=True,
        **options,
    )
    assert b"Traceback" not in process.stderr, process.stderr.decode()
    return process


def test_full_disk_keeps_the_earlier_run_complete(tmp_path):
    out = kn.save(kn.Landscape(rng=1).run(), tmp_path / "out")
    before = {path.name: path.read_bytes() for path in out.iterdir()}
    process = run_command(
        tmp_path,
        *["read", STORY, "--out", "out", "--force"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000)),
    )
    assert (process.returncode, b"cannot write out" in process.stderr) == (2, True), process.stderr
    assert {path.name: path.read_bytes() for path in out.iterdir()} == before


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_while_writing_leaves_nothing(tmp_path, signal_number):
    command = [*COMMAND, "read", STORY, "--figures", "png,svg,pdf"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE) as process:
        while not any(tmp_path.glob(".knownet-*/*/nodes.csv")) and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal_number)
        assert b"Traceback" not in process.communicate()[1]
    assert process.returncode == 128 + signal_number
    assert not any(tmp_path.iterdir())


def test_kernels_compile_where_no_cache_can_be_written(tmp_path):
    # A file where each cache directory would go blocks even root.
    package = tmp_path / "knownet"
    shutil.copytree(Path(kn.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    (package / "graphs/__pycache__").touch()
    (tmp_path / "home").touch()
    env = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    env |= {"HOME": str(tmp_path / "home"), "XDG_CACHE_HOME": str(tmp_path / "home")}
    script = (
        "import knownet as kn, networkx as nx\n"
        "print(kn.metrics.__file__, kn.metrics.average_clustering(nx.complete_graph(3)))"
    )
    process = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=env, capture_output=True
    )
    assert process.stdout.decode().split() == [str(package / "graphs/metrics.py"), "1.0"]


def test_concurrent_commands_without_out_get_two_directories(tmp_path):
    command = [*COMMAND, "maps", "grow", "--json", "--seed"]
    with (
        subprocess.Popen([*command, "1"], cwd=tmp_path, stdout=subprocess.DEVNULL) as first,
        subprocess.Popen([*command, "2"], cwd=tmp_path, stdout=subprocess.DEVNULL) as second,
    ):
        assert (first.wait(), second.wait()) == (0, 0)
    assert {path.name for path in tmp_path.iterdir()} == {"concept-map", "concept-map-2"}
    assert {read_manifest(path)["seed"] for path in tmp_path.iterdir()} == {1, 2}
