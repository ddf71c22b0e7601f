"""Resuming an interrupted sweep from its output directory."""

import json
import re
import signal
import sqlite3
from contextlib import closing
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest

import knownet as kn
from knownet.sweeps import saving
from knownet.sweeps.checkpoint import JOURNAL_NAME, open_journal
from knownet.sweeps.fingerprint import compute_fingerprint
from knownet.sweeps.worker import Job

KILLED_SCRIPT = """
import pathlib, time

def hang_once(result):
    runs.append(result.seed)
    if len(runs) == 3 and not pathlib.Path("third run").exists():
        pathlib.Path("third run").touch()
        time.sleep(300)
    return {}

runs = []
with kn.quiet():
    study = kn.sweep(Course, replicates=4, measure=hang_once, jobs=1, out="out")
print(study.resumed, len(study.runs), study.failed)
"""


@pytest.fixture(autouse=True)
def skip_plots(monkeypatch):
    monkeypatch.setattr(saving, "write_report", lambda *_: None)


@pytest.fixture
def interrupted_sweep(toy_model, tmp_path, monkeypatch, file):
    """Return the arguments of a sweep that Ctrl-C stopped after four of its six runs."""
    arguments = {"grid": {"mean": [1, 2]}, "replicates": 3, "out": tmp_path / "out", "jobs": 1}
    arguments |= {"model": toy_model, "input": file("input.txt", "abc")}
    execute_run = Job.execute_run

    def interrupt_fifth_run(job, run):
        if run == 5:
            raise KeyboardInterrupt
        return execute_run(job, run)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Job, "execute_run", interrupt_fifth_run)
        kn.sweep(**arguments)
    return arguments


@pytest.mark.parametrize("force", [False, True])
def test_resuming_executes_only_unfinished_runs(get_started_runs, interrupted_sweep, force):
    assert [path.name for path in interrupted_sweep["out"].iterdir()] == [JOURNAL_NAME]
    study = kn.sweep(**interrupted_sweep, force=force)
    assert study.resumed == 4
    assert [seed for seed, _ in get_started_runs()] == study.runs["seed"].tolist()
    uninterrupted = kn.sweep(**interrupted_sweep | {"out": None}, rng=study.seed)
    pd.testing.assert_frame_equal(study.runs, uninterrupted.runs)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"grid": {"mean": [1, 3]}}, r"other parameter values \(mean=1.0,2.0\)"),
        ({"replicates": 4}, "replicates"),
        ({"rng": 2**40}, "another seed"),
        ({"metrics": True}, "metrics"),
        ({"options": {"length": 2}}, "other options"),
        ({"measure": lambda result: {}}, "another measure"),
        ({"model": "landscape", "grid": {}}, "another model"),
        ({"input": None}, "another input"),
    ],
)
def test_other_settings_are_refused_and_nothing_is_lost(interrupted_sweep, change, message):
    with pytest.raises(kn.OutputError, match=message):
        kn.sweep(**interrupted_sweep | change)
    assert kn.sweep(**interrupted_sweep).resumed == 4


def test_a_changed_file_or_model_is_refused_but_a_comment_is_no_change(interrupted_sweep, file):
    code = Path(interrupted_sweep["model"].removesuffix(":Toy")).read_text()
    with pytest.raises(kn.OutputError, match="other code"):
        kn.sweep(
            **interrupted_sweep | {"model": str(file("a.py", code.replace("draw > 0", "draw > 1")))}
        )
    file("input.txt", "abd")
    with pytest.raises(kn.OutputError, match="another input"):
        kn.sweep(**interrupted_sweep)
    file("input.txt", "abc")
    assert (
        kn.sweep(**interrupted_sweep | {"model": str(file("b.py", f"# Mine.\n{code}"))}).resumed
        == 4
    )


def test_fingerprints_follow_content_not_caches():
    def fingerprint_source(source):
        exec(source, names := {"__name__": "__main__"})
        return compute_fingerprint(names["f"])

    template = "K = {}\ndef g(): return [K for _ in 'a']\ndef f(): return g()\nunused = {}"
    assert fingerprint_source(template.format([1], 1)) == fingerprint_source(
        template.format([1], 2)
    )
    assert fingerprint_source(template.format([1], 1)) != fingerprint_source(
        template.format([2], 1)
    )
    graph, text = nx.path_graph(3), kn.Text.from_prose("Rain fell. The river rose.")
    before = compute_fingerprint([graph, text])
    kn.Landscape(text, similarity=pd.DataFrame(1, text.labels, text.labels)).run()
    assert graph.degree[1] == 2
    assert compute_fingerprint([graph, text]) == before
    graph[0][1]["weight"] = 2
    assert compute_fingerprint([graph, text]) != before


@pytest.mark.parametrize(
    "template",
    [
        "import functools\nf = functools.partial(max, VALUE)",
        "def f(x=VALUE): pass",
        "f = (lambda k: lambda: k)(VALUE)",
        "K = {'a': {VALUE}}\nf = lambda: (lambda: K)",
        "class A:\n    size: int = VALUE\ndef f(): return A",
        "class A:\n    @property\n    def size(self): return VALUE\nf = A()",
        "class A:\n    def g(self): pass\na = A()\na.size = VALUE\nf = a.g",
        "import functools\n@functools.cache\ndef f(): return VALUE",
        "import knownet as kn\nclass f(kn.Simulation):\n    def step(self): return VALUE",
        "import knownet as kn\nclass f(kn.Parameters):\n    a: int = kn.parameter(VALUE, 'A.')",
    ],
)
def test_fingerprint_changes_with_a_used_value_but_not_with_a_comment(template):
    def fingerprint_source(source):
        exec(source, names := {"__name__": "__main__"})
        return compute_fingerprint(names["f"])

    original = fingerprint_source(template.replace("VALUE", "1"))
    assert fingerprint_source("# A comment.\n" + template.replace("VALUE", "1")) == original
    assert fingerprint_source(template.replace("VALUE", "2")) != original


def test_a_finished_sweep_is_overwritten_only_by_force(get_started_runs, interrupted_sweep):
    first = kn.sweep(**interrupted_sweep)
    table, user_file = interrupted_sweep["out"] / "runs.csv", interrupted_sweep["out"] / "mine.txt"
    table.write_text("edited")
    user_file.write_text("mine")
    assert kn.sweep(**interrupted_sweep).resumed == len(get_started_runs()) == 6
    assert table.read_text() == "edited"
    assert kn.sweep(**interrupted_sweep, force=True).seed != first.seed
    assert (len(pd.read_csv(table)), user_file.read_text()) == (6, "mine")


def test_foreign_locked_damaged_or_newer_directory_is_unchanged(interrupted_sweep, tmp_path):
    journal = interrupted_sweep["out"] / JOURNAL_NAME
    with pytest.raises(kn.OutputError, match="not empty"):
        kn.sweep(**interrupted_sweep | {"out": tmp_path})
    with (
        open_journal(interrupted_sweep["out"]),
        pytest.raises(kn.OutputError, match="another sweep"),
    ):
        kn.sweep(**interrupted_sweep, force=True)
    with closing(sqlite3.connect(journal)) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(kn.OutputError, match="newer"):
        kn.sweep(**interrupted_sweep)
    journal.write_text("not a database, " * 100)
    with pytest.raises(kn.OutputError, match="damaged"):
        kn.sweep(**interrupted_sweep)
    assert journal.read_text().startswith("not a database")


@pytest.mark.parametrize("signal_name", ["SIGKILL", "SIGTERM"])
def test_a_killed_command_resumes(
    toy_model, cli, launch_python, get_started_runs, wait_until, tmp_path, monkeypatch, signal_name
):
    command = "sweep", toy_model, "--replicates", 15, "--jobs", 1, "--out", "out"
    monkeypatch.setenv("TOY_HANG", "5")
    process = launch_python("-m", "knownet", *command)
    wait_until(lambda: len(get_started_runs()) >= 5)
    process.send_signal(getattr(signal, signal_name))
    assert ("--out out" in process.communicate()[1]) == (signal_name == "SIGTERM")
    status, out, _ = cli(*command)
    assert status == 0
    assert "Resumed after 4 " in out
    assert len(get_started_runs()) == 16  # only the run that was interrupted is started twice
    assert {seed for seed, _ in get_started_runs()} == set(
        pd.read_csv(tmp_path / "out/runs.csv")["seed"]
    )


def test_directory_fingerprint_ignores_hidden_files(tmp_path, file):
    file("a.txt", "Rain fell.")
    before = compute_fingerprint(tmp_path)
    file(".DS_Store", "left by opening the folder")
    assert compute_fingerprint(tmp_path) == before
    file("b.txt", "The river rose.")
    assert compute_fingerprint(tmp_path) != before


def test_force_removes_another_commands_run(toy_model, tmp_path):
    out = kn.save(kn.ConceptMapGrowth(rng=1).run(), tmp_path / "out")
    kn.sweep(toy_model, out=out, force=True)
    assert {path.name for path in out.iterdir()} == {
        JOURNAL_NAME,
        "run.json",
        "runs.csv",
        "summary.csv",
    }


def test_script_variable_is_a_setting_unless_the_runs_mutate_it(toy_model, tmp_path):
    factor, log = [1], []

    def measure(result):
        log.append(result.seed)
        return {"factor": factor[0]}

    kn.sweep(toy_model, measure=measure, out=tmp_path / "out")
    assert kn.sweep(toy_model, measure=measure, out=tmp_path / "out").resumed == len(log) == 1
    factor[0] = 2
    with pytest.raises(kn.OutputError, match="another measure"):
        kn.sweep(toy_model, measure=measure, out=tmp_path / "out")


@pytest.fixture
def released_sweep(tmp_path):
    """Return the arguments of a sweep whose journal, with two runs, has no fingerprint scheme."""
    script = Path(__file__).with_name("journal_1.sql").read_text()
    with closing(sqlite3.connect(tmp_path / JOURNAL_NAME)) as database:
        database.executescript(script.replace("VERSION", "0.1.0"))
    arguments = {"model": "landscape", "grid": {"capacity": [3, 5]}, "out": tmp_path}
    return arguments | {
        "input": kn.sample("lighthouse.txt"),
        "options": {"links": 3},
        "replicates": 2,
    }


@pytest.mark.parametrize("force", [False, True])
def test_released_journal_resumes(released_sweep, force):
    study = kn.sweep(**released_sweep, force=force)
    assert (study.resumed, study.seed) == (2, 1)
    expected = kn.sweep(**released_sweep | {"out": None}, rng=1)
    pd.testing.assert_frame_equal(study.runs, expected.runs)


def test_released_journal_rejects_changed_settings(released_sweep, file):
    for change, message in [
        ({"input": file("lighthouse.txt", "Rain fell. The river rose.")}, "another input"),
        ({"options": {"links": 4}}, "other options"),
        ({"measure": lambda result: {}}, "another measure"),
    ]:
        with pytest.raises(kn.OutputError, match=message):
            kn.sweep(**released_sweep | change)
    assert kn.sweep(**released_sweep).resumed == 2


def test_journal_of_another_python_resumes_only_if_finished_runs_repeat(interrupted_sweep, file):
    with open_journal(interrupted_sweep["out"]) as journal:
        other = {"scheme": "another Python", "model_code": "incomparable"}
        journal.set_fact("settings", journal.get_fact("settings") | other)
    code = Path(interrupted_sweep["model"].removesuffix(":Toy")).read_text()
    changed = file("changed.py", code.replace("normal(self.params.mean)", "normal(1)"))
    with pytest.raises(kn.OutputError, match="other results"):
        kn.sweep(**interrupted_sweep | {"model": str(changed)})
    assert kn.sweep(**interrupted_sweep).resumed == 4


def test_killed_sweep_of_the_documented_model_resumes(launch_python, wait_until, file, tmp_path):
    page = (Path(__file__).parents[2] / "docs/writing-a-model.md").read_text("utf-8")
    example = re.search(r"```python\n(.*?)\nresult = ", page, re.DOTALL)[1]
    script = file("script.py", example + KILLED_SCRIPT)
    process = launch_python(script)
    wait_until(lambda: (tmp_path / "third run").exists() or process.poll() is not None)
    process.kill()
    process.wait()
    assert launch_python(script).communicate(timeout=120) == ("2 4 0\n", "")


def test_force_replaces_neither_an_input_nor_a_users_file(toy_model, get_started_runs, file):
    path = file("summary.csv", "the user's")
    for input, message in (path, "is an input"), (None, "not from an earlier run"):
        with pytest.raises(kn.OutputError, match=rf"summary\.csv.* {message}"):
            kn.sweep(toy_model, input=input, out=path.parent, force=True)
    assert (path.read_text(), get_started_runs()) == ("the user's", [])
    assert not (path.parent / JOURNAL_NAME).exists()


def test_another_commands_force_removes_a_sweep(toy_model, tmp_path):
    kn.sweep(toy_model, out=tmp_path)
    kn.save(kn.ConceptMapGrowth(rng=1).run(), tmp_path, force=True)
    assert not {JOURNAL_NAME, "runs.csv", "summary.csv"} & {
        path.name for path in tmp_path.iterdir()
    }


def test_a_full_disk_keeps_the_finished_runs(toy_model, cli, launch_python):
    resource = pytest.importorskip("resource")
    command = "sweep", toy_model, "--replicates", 200, "--jobs", 1, "--out", "mon dossier é"
    process = launch_python(
        "-m", "knownet", *command,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200_000,) * 2),
    )  # fmt: skip
    *_, advice, error = process.communicate()[1].splitlines()
    assert process.returncode == 2 and error.startswith("knownet: cannot write mon dossier")
    assert advice.endswith('--out "mon dossier é"')
    assert 0 < json.loads(cli(*command, "--json")[1])["resumed"] < 200
