"""Local workers, and a real Dask cluster on loopback."""

import json
import os
import socket
import subprocess
import sys
import threading
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from pathlib import Path
from unittest.mock import Mock

import pandas as pd
import pytest

import knownet as kn
from knownet.sweeps import executor
from knownet.sweeps.checkpoint import open_journal
from knownet.sweeps.executor import CRASH_MESSAGE
from knownet.sweeps.grid import Plan
from knownet.sweeps.inputs import resolve_model
from knownet.sweeps.worker import Job, SerializedJob

SCRIPT = """
from knownet.sweeps import executor

executor.RATE_INTERVAL_SECONDS = 0.01
MAIN = os.getpid()

def record_process(result):
    # The main process blocks in its first run until a worker has finished one.
    while os.getpid() == MAIN and not Path("worker").exists():
        time.sleep(0.02)
    Path("worker").touch()
    return {"in_main_process": os.getpid() == MAIN}

with kn.quiet():
    study = kn.sweep(Toy, {"mean": [1, 2]}, replicates=5, rng=1, jobs=2, measure=record_process)
study.runs.to_pickle("runs")
"""


def test_script_model_gives_the_same_table_on_workers(toy_model, file, launch_python, tmp_path):
    script = file("script.py", Path(toy_model.removesuffix(":Toy")).read_text() + SCRIPT)
    assert launch_python(script).communicate(timeout=120) == ("", "")
    runs = pd.read_pickle(tmp_path / "runs")
    assert set(runs.pop("in_main_process")) == {True, False}
    serial = kn.sweep(toy_model, {"mean": [1, 2]}, replicates=5, rng=1, jobs=1)
    pd.testing.assert_frame_equal(runs, serial.runs, check_exact=True)


def test_a_small_sweep_starts_no_worker(toy_model, monkeypatch):
    pool_class = Mock()
    monkeypatch.setattr("joblib.externals.loky.ProcessPoolExecutor", pool_class)
    monkeypatch.setattr(executor, "RATE_INTERVAL_SECONDS", 3)  # tolerates a loaded machine
    assert kn.sweep(toy_model, replicates=20, jobs=8).failed == 0
    pool_class.assert_not_called()


def test_unpicklable_model_runs_in_process(toy_model, monkeypatch):
    monkeypatch.setattr(executor, "RATE_INTERVAL_SECONDS", 0.001)
    lock = threading.Lock()
    study = kn.sweep(
        toy_model, {"pause": 0.1}, replicates=4, jobs=2, measure=lambda _: {"x": lock.locked()}
    )
    assert study.failed == 0
    assert "cannot be sent to a worker" in study.notes[0]


def test_a_run_that_kills_its_process_is_recorded_on_resuming(toy_model, launch_python, tmp_path):
    command = (
        "-m",
        "knownet",
        "sweep",
        toy_model,
        "--set",
        "ending=crash,normal",
        "--jobs",
        1,
        "--out",
        "out",
    )
    assert launch_python(*command).wait(120) == 9
    assert launch_python(*command).wait(120) == 1
    assert pd.read_csv(tmp_path / "out/runs.csv")["error"].fillna("").tolist() == [
        CRASH_MESSAGE,
        "",
    ]


def test_crashed_batch_is_retried_run_by_run(toy_model):
    job, batches = (
        Job(resolve_model(toy_model), None, {}, Plan({"mean": range(9)}, 1, 1), None, False),
        [],
    )

    def run_batch(batch):
        batches.append(batch)
        if 5 in batch:
            raise BrokenExecutor
        return [job.execute_run(run) for run in batch]

    with open_journal(None) as journal:
        executor.RunQueue(job, journal).consume(run_batch, max_size=4)
        errors = [outcome.error for outcome in journal.iter_outcomes()]
    assert errors == [*[""] * 4, CRASH_MESSAGE, *[""] * 4]
    assert [batch for batch in batches if 5 in batch] == [[4, 5, 6, 7], [5]]


def test_worker_exits_when_the_calling_process_is_killed(
    toy_model, launch_python, get_started_runs, wait_until, monkeypatch
):
    monkeypatch.setenv("TOY_HANG", "2")
    process = launch_python(
        "-m", "knownet", "sweep", toy_model, "--replicates", 2, "--jobs", 1, "--out", "out"
    )
    wait_until(lambda: len(get_started_runs()) == 2)
    process.kill()
    process.wait()
    monkeypatch.setenv("TOY_HANG", "3")  # the resumed run, which goes to a worker
    process = launch_python(*process.args[1:])
    wait_until(lambda: len(get_started_runs()) == 3)
    assert get_started_runs()[-1][1] != process.pid
    process.kill()
    process.communicate(timeout=60)  # returns once the worker has closed the inherited pipes


def test_serialized_job_includes_its_input_files(toy_model, file):
    path = file("input.txt", "four")
    job = Job(resolve_model(toy_model), path, {}, Plan({}, 1, 1), None, False)
    serialized, expected = SerializedJob(job, include_files=True), job.execute_run(1)
    path.unlink()
    assert serialized.run_batch([1]) == [expected]
    temporary_input = serialized.job.input
    del serialized
    assert temporary_input.name == path.name
    assert not temporary_input.exists()


@pytest.fixture
def dask_cluster(launch_python, wait_until, tmp_path, get_started_runs, monkeypatch):
    """Return the address of a scheduler, its process, and two workers by their process ids."""
    pytest.importorskip("distributed")
    loopback = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    scheduler_file = tmp_path / "scheduler.json"
    no_output = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    scheduler = launch_python(
        "-m",
        "dask",
        "scheduler",
        *loopback,
        "--port",
        0,
        "--scheduler-file",
        scheduler_file,
        **no_output,
    )
    wait_until(lambda: scheduler_file.exists() and scheduler_file.read_text().endswith("}"))
    address = json.loads(scheduler_file.read_text())["address"]
    options = ["--nthreads", 1, "--no-nanny", "--local-directory", tmp_path]
    options += ["--preload", SerializedJob.__module__]  # so that both are ready when they join
    workers = [
        launch_python("-m", "dask", "worker", address, *loopback, *options, **no_output)
        for _ in "ab"
    ]
    with executor.connect_to_scheduler(address) as client:
        client.wait_for_workers(2, timeout=120)
    return address, scheduler, {worker.pid: worker for worker in workers}


def test_cluster_survives_a_killed_worker_and_resumes_locally(
    toy_model, dask_cluster, get_started_runs, wait_until, file, tmp_path
):
    address, scheduler, workers = dask_cluster
    arguments = {"input": file("input.txt", "abc"), "replicates": 15, "rng": 1}
    grid = {"ending": ["normal", "raise"], "pause": 0.1}
    with ThreadPoolExecutor(1) as thread:
        future = thread.submit(kn.sweep, toy_model, grid, scheduler=address, **arguments)
        wait_until(lambda: future.done() or {pid for _, pid in get_started_runs()} == set(workers))
        assert not future.done(), future.result()
        workers[get_started_runs()[-1][1]].kill()
        study = future.result(120)
        wait_until(lambda: len(list(tmp_path.glob("knownet-*"))) == 1)  # the killed worker's input
        assert os.getpid() not in {pid for _, pid in get_started_runs()}
        serial = kn.sweep(toy_model, grid | {"pause": 0}, jobs=1, **arguments)
        tables = [sweep.runs.drop(columns="pause") for sweep in (study, serial)]
        pd.testing.assert_frame_equal(*tables, check_exact=True)

        before, arguments["out"] = len(get_started_runs()), tmp_path / "out"
        future = thread.submit(kn.sweep, toy_model, {"pause": 0.1}, scheduler=address, **arguments)
        wait_until(lambda: future.done() or len(get_started_runs()) > before + 4)
        scheduler.kill()
        with pytest.raises(kn.KnownetError, match="lost the scheduler"):
            future.result(120)
    resumed = kn.sweep(toy_model, {"pause": 0.1}, jobs=1, **arguments)
    assert 0 < resumed.resumed < 15
    assert resumed.failed == 0


def test_closed_connection_is_reported_as_a_lost_scheduler(toy_model):
    comm = pytest.importorskip("distributed.comm")
    job = Job(resolve_model(toy_model), None, {}, Plan({}, 1, 1), None, False)
    for error, message in (comm.CommClosedError, "lost the scheduler"), (OSError, "a worker"):
        client = Mock(status="running", **{"nthreads.return_value": {"worker": 1}})
        client.submit.return_value.result.side_effect = error
        with open_journal(None) as journal, pytest.raises(kn.KnownetError, match=message):
            executor.run_on_cluster(job, journal, 1, client)


def test_missing_dask_names_the_extra(toy_model, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(kn.KnownetError, match=r"requires the extra 'cluster': .*pip install"):
        kn.sweep(toy_model, scheduler="unused")


def test_unreachable_scheduler_is_a_one_line_error(toy_model, cli, monkeypatch, tmp_path):
    pytest.importorskip("distributed")
    monkeypatch.setattr(executor, "CONNECT_TIMEOUT_SECONDS", 0.3)
    with socket.socket() as closed:  # ours, and not listening
        closed.bind(("127.0.0.1", 0))
        status, _, err = cli(
            "sweep", toy_model, "--scheduler", f"127.0.0.1:{closed.getsockname()[1]}"
        )
    assert (status, err.count("\n")) == (2, 1)
    assert "cannot reach a Dask scheduler" in err
    assert not list(tmp_path.iterdir())
