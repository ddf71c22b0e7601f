"""Oversized input to memory, spread, multiply, sweep and lesson, under resource limits."""

import gzip
import os
import resource
import shutil
import socket
import subprocess
import sys

import pytest

import knownet as kn

MEMORY_BYTES, CPU_SECONDS = 3 * 2**30, 30


def set_resource_limits():
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))


def build_gzip_bomb():
    return gzip.compress(b"word " * 2_000_000) * 500  # 5 GB


def build_long_paragraph():
    return " ".join(f"word{i}" for i in range(100_000))


def build_answer_table():
    return "pupil" + ",4x7" * 1000 + ("\nA" + ",28" * 1000) * 1100


@pytest.mark.parametrize(
    ("command", "content", "message"),
    [
        ("memory learn in.txt.gz", build_gzip_bomb, "more than 200 MB"),
        ("memory learn in.txt", build_long_paragraph, "10,000 different words"),
        ("multiply classify in.csv", build_answer_table, "1,000,000 answers"),
        ("multiply --learners 9000", None, "4 GB"),
        ("spread in.csv --start a --steps 999999999", lambda: "a,b,1\nb,c,1", "100,000 steps"),
    ],
)
def test_oversized_input_is_refused_and_nothing_is_written(
    file, tmp_path, command, content, message
):
    for name in (word for word in command.split() if word.startswith("in.")):
        file(name, content())
    process = subprocess.run(
        [sys.executable, "-m", "knownet", *command.split()],
        cwd=tmp_path, preexec_fn=set_resource_limits, capture_output=True, text=True,
    )  # fmt: skip
    assert (process.returncode, "Traceback" in process.stderr) == (2, False), process.stderr
    assert message in process.stderr.splitlines()[-1]
    assert all(path.name.startswith(("in.", ".")) for path in tmp_path.iterdir())


def test_each_limit_of_sweeps_and_lessons(tmp_path):
    kn.make_lesson("priming", tmp_path / "key")
    for name, size in (("answers.csv", 10_000_001), ("corpus.txt", 1_000_000_001)):
        with (tmp_path / name).open("wb") as sparse:
            sparse.truncate(size)
    sheet_directory = tmp_path / "many"
    sheet_directory.mkdir()
    for first in range(0, 200_001, 50_001):  # links are the quickest files to make
        (original := sheet_directory / str(first)).touch()
        for i in range(first + 1, min(first + 50_001, 200_001)):
            os.link(original, f"{sheet_directory}/{i}")
    before = set(tmp_path.iterdir())
    with socket.socket() as closed_socket:  # bound by this test, and not listening
        closed_socket.bind(("127.0.0.1", 0))
        port = closed_socket.getsockname()[1]
        refusals = {
            "sweep memory --set restart=0..1:9999 --replicates 9999": "limit of 1,000,000",
            "sweep memory --set restart=0..1:999999999": "100,000 values",
            "sweep memory --jobs 1025": "at most 1,024",
            f"sweep memory corpus.txt --scheduler 127.0.0.1:{port}": "1 GB",
            "lesson make hubs --students 501": "limit of 500",
            "lesson check answers.csv --key key --out marks": "limit of 10 MB",
            "lesson check many --key key --out marks": "200,000 files",
        }
        code = "import sys\nfrom knownet.cli.main import run\n"
        code += "print(*(run(command.split()) for command in sys.argv[1:]))"
        process = subprocess.run(
            [sys.executable, "-c", code, *refusals],
            cwd=tmp_path, preexec_fn=set_resource_limits, capture_output=True, text=True,
        )  # fmt: skip
    shutil.rmtree(sheet_directory)
    assert process.stdout.split() == ["2"] * len(refusals), process.stderr
    for message, line in zip(refusals.values(), process.stderr.splitlines(), strict=True):
        assert message in line
    assert set(tmp_path.iterdir()) == before - {sheet_directory}
