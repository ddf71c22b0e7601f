import json
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import knownet as kn


@pytest.fixture
def run_memory(cli):
    """Run a command on a memory of the sample, and return its JSON."""
    assert cli("memory", "learn", kn.sample("almanac.jsonl"), "--seed", 1)[0] == 0

    def call(*arguments):
        status, out, err = cli("memory", *arguments, "--json")
        assert status == 0, err
        return json.loads(out)

    return call


def test_unreadable_document_is_skipped_with_status_1(cli, file):
    file("a.txt", "Interest rate cuts help farmers.")
    file("b.txt", b"\x00\x01\x02\xff" * 9)
    file("phrases.txt", "interest rate")
    for learned in (1, 0):  # the memory and the phrase list are not documents
        status, out, err = cli("memory", "learn", ".", "--phrases", "phrases.txt", "--json")
        assert (status, json.loads(out)["learned"]) == (1, learned)
        assert err.count("\n") == 1 and "b.txt" in err
    summary = json.loads(cli("memory", "info", "--json")[1])
    assert [summary[name] for name in ("documents", "nodes", "edges")] == [1, 4, 6]


def test_settings_persist_and_can_be_changed(run_memory, file):
    run_memory(
        "learn", file("a.txt", "Ant and bee."), "--partners", 2, "--stop-words", file("s", "bee")
    )
    run_memory("learn", file("b.txt", "The bee and cat."), "--half-life", 9)
    summary = run_memory("info")
    assert (summary["parameters"]["partners"], summary["parameters"]["half_life"]) == (2, 9)
    assert summary["stop_words"] == ["bee"] and "the" in kn.Memory.load("knownet.memory")


def test_each_query_command(run_memory, cli, file):
    assert "beans" in [row["word"] for row in run_memory("associate", "coffee")["associations"]]
    best = run_memory("search", "heron")["documents"][0]
    assert best["document"] == "Herons"
    assert run_memory("feedback", "--accept", best["number"], "--reject", "Money")["accepted"] == 1
    assert run_memory("search", "--top", 12)["documents"][-1]["document"] == "Money"
    assert run_memory("search", "--among", file("n.txt", "A heron."))["documents"][0]["score"] > 0
    senses = "--sense", "money", "--sense", "river"
    assert run_memory("disambiguate", "bank", "reeds on the bank", *senses)["sense"] == "river"
    status, out, err = cli("memory", "taxonomy", "--out", "tree.graphml")
    assert status == 0 and "experimental" in err
    assert kn.read_graph("tree.graphml").number_of_edges() == out.count("\n") - 1 > 0


def test_compare_with_ratings(run_memory, cli, file):
    rows = [",heron,fish,loan,debt", "heron,,7,1,2", "fish,7,,1,1", "loan,1,1,,7", "debt,2,1,7,"]
    ratings = file("ratings.csv", "\n".join(rows))
    assert "--similarities" in cli("memory", "compare", ratings)[2]
    summary = run_memory("compare", ratings, "--similarities", "--out", "both")
    assert summary["common"] >= 2 and summary["correlation"] > 0.8
    assert kn.read_graph("both/people.gexf").has_edge("heron", "fish")


def test_exports_open_in_gephi(run_memory, cli, gephi_accepts):
    complete = run_memory("export", "--out", "all.gexf")
    assert (
        complete["edges"]
        == run_memory("info")["edges"]
        == kn.read_graph("all.gexf").number_of_edges()
    )
    assert "--force" in cli("memory", "export", "--out", "all.gexf")[2]
    neighborhood = run_memory("export", "coffee", "--top", 6)
    assert neighborhood["nodes"] == 7 and Path(neighborhood["out"], "network.png").exists()
    assert gephi_accepts(Path(neighborhood["out"], "graph.gexf"))


def test_learning_with_a_report(cli, gephi_accepts, open_page):
    command = "memory", "learn", kn.sample("almanac.jsonl"), "--seed", 1
    assert cli(*command, "--out", "run", "--replay", 4, "--figures", "png")[0] == 0
    assert cli(*command, "--memory", "plain")[0] == 0
    assert Path("plain").read_bytes() == Path("knownet.memory").read_bytes()
    edges = kn.Memory.load("plain").export().edges(data="weight")
    exported = kn.read_graph("run/graph.gexf")
    assert all(exported[u][v]["weight"] == weight for u, v, weight in edges)
    assert gephi_accepts("run/working_memory_timeline.gexf")
    assert open_page("run/working_memory.html").inner_text("h1") == "Herons"
    assert "Associations" in open_page("run/report.html").inner_text("body")
    assert Path("run/degree_tail.png").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["associate", "cofee"], "near matches: coffee"),
        (["associate", "coffee", "--memory", "none"], "memory learn"),
        (["associate", "coffee", "--top", "0"], "top must be"),
        (["learn", "missing.txt"], "missing.txt"),
        (["learn", "notes.txt", "--memory", "notes.txt"], "not a knownet memory"),
        (["learn", "notes.txt", "--partners", "0"], "partners must be"),
        (["learn", "notes.txt", "--replay", "1"], "--out"),
        (["learn", "notes.txt", "--replay", "5", "--out", "run"], "replay must be"),
        (["export", "--out", "net.png"], "would be a directory"),
        (["feedback", "--accept", "Heron"], "did you mean 'Herons'"),
        (["search", "heron", "--by", "links"], "no query"),
        (["disambiguate", "bank", "mud", "--sense", "river"], "two senses"),
    ],
)
def test_invalid_input_prints_one_line_and_changes_nothing(run_memory, cli, file, arguments, cause):
    notes, before = file("notes.txt", "Some notes."), Path("knownet.memory").read_bytes()
    status, out, err = cli("memory", *arguments)
    assert (status, out, err.count("\n")) == (2, "", 1) and cause in err
    assert Path("knownet.memory").read_bytes() == before and notes.read_text() == "Some notes."


def test_results_and_code_in_a_directory_are_not_learned(cli, file):
    file("a.txt", "Herons eat fish.")
    file("report.2024", "Otters eat eels.")
    assert cli("memory", "learn", ".", "--out", "run")[0] == 0
    assert cli("memory", "export", "--out", "export")[0] == 0
    status, _, err = cli("memory", "learn", ".", "--out", "again")
    assert (status, "Nothing is new" in err, Path("again").exists()) == (0, True, False)
    code = file("tool.py", "import numpy")
    status, _, err = cli("memory", "learn", ".")
    assert (status, err.count("\n"), "tool.py" in err) == (1, 1, True)
    assert kn.Memory.load("knownet.memory").info()["documents"] == 2
    assert cli("memory", "learn", code)[0] == 0


def test_large_run_exports_the_strongest_links_and_stores_all(cli, monkeypatch):
    monkeypatch.setattr("knownet.models.memory.model._MAX_UNPRUNED_CHARACTERS", 100)
    command = "memory", "learn", kn.sample("almanac.jsonl"), "--seed", 1, "--frames", 2
    _, out, err = cli(*command, "--out", "run", "--json")
    assert "5 strongest links" in err
    complete = kn.AssociativeMemory(rng=1).run()
    assert (
        kn.read_graph("run/graph.gexf").size() < json.loads(out)["edges"] == complete.graph.size()
    )
    assert (complete.summary["nodes"], complete.summary["edges"]) == (
        len(complete.graph),
        complete.graph.size(),
    )


def test_row_uses_its_first_non_empty_text_column(cli, file):
    table = file("papers.csv", "title,abstract,text\nA,Herons eat fish.,\nB,,Banks lend money.")
    assert json.loads(cli("memory", "learn", table, "--json")[1])["documents"] == 2


def start_command(*arguments, setup_code=""):
    """Start the command in a subprocess limited to 3 GB and 30 CPU seconds."""
    code = (
        "import os, resource\nresource.setrlimit(resource.RLIMIT_AS, (3 * 2**30,) * 2)\n"
        f"resource.setrlimit(resource.RLIMIT_CPU, (30, 30))\n{setup_code}\n"
        "from knownet.cli.main import main\nmain()"
    )
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


def assert_fails_without_changes(*arguments, setup_code="", status=2):
    """Assert that the command fails and changes no file, and return its standard error."""

    def read_modification_times():
        return {
            path: path.stat().st_mtime_ns for path in Path().rglob("*") if path.suffix != ".lock"
        }

    times_before = read_modification_times()
    with start_command(*arguments, setup_code=setup_code) as process:
        err = process.stderr.read()
    assert (process.returncode, "Traceback" in err, read_modification_times()) == (
        status,
        False,
        times_before,
    ), err
    return err


def test_content_word_limit_is_enforced(run_memory, file):
    paths = [
        file(f"{n}.jsonl", json.dumps({"text": f"ant{n} bee " * 1_000_000})) for n in range(11)
    ]
    assert "20,000,000 content words" in assert_fails_without_changes("memory", "learn", *paths)


def test_vocabulary_limit_is_enforced(run_memory, file):
    lines = (" ".join(f"w{n}x{k}" for k in range(1000)) for n in range(2100))
    assert "2,000,000 different" in assert_fails_without_changes(
        "memory", "learn", file("a", "\n".join(lines))
    )


def test_corpus_size_limit_is_enforced(run_memory, file):
    copies = [file("a.json", json.dumps({"paragraphs": ["heron " * 2_000_000]}))] * 1000  # 12 GB
    assert "500 MB" in assert_fails_without_changes("memory", "learn", *copies)


@pytest.mark.parametrize("real", [False, True])
def test_oversized_memory_file_is_refused(run_memory, real):
    if real:
        with Path("knownet.memory").open("r+b") as sparse:
            sparse.truncate(8 * 10**9)
    else:
        with zipfile.ZipFile("knownet.memory", "a") as archive:
            member = archive.getinfo("link_weight")
            member.file_size = member.compress_size = 10**12
            archive.comment = b"rewrite the directory"
    err = assert_fails_without_changes("memory", "feedback", "--accept", 1)
    assert ("at most 1 GB" if real else "damaged") in err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("memory taxonomy --top 2001", "2,000 words"),
        ("memory learn long.txt --phrases long.txt", "5 MB"),
        ("space train long.txt --dimensions 2001", "2,000"),
    ],
)
def test_taxonomy_word_list_and_dimension_limits_are_enforced(cli, file, arguments, cause):
    cli("memory", "learn", file("a.txt", " ".join(f"word{n}" for n in range(2100))))
    file("long.txt", "ant bee\n" * 700_000)
    assert cause in assert_fails_without_changes(*arguments.split())


FAILURES = {
    "Ctrl-C": (f"os.fsync = lambda _: os.kill(os.getpid(), {signal.SIGINT:d})", 130),
    "a full disk": ("resource.setrlimit(resource.RLIMIT_FSIZE, (9999, 9999))", 2),
}


@pytest.mark.parametrize(
    ("failure", "command"), [("Ctrl-C", "learn"), ("a full disk", "feedback --accept")]
)
def test_failure_while_writing_changes_nothing(run_memory, file, failure, command):
    setup_code, status = FAILURES[failure]
    arguments = "memory", *command.split(), file("a.txt", "An egret wades.")
    assert_fails_without_changes(*arguments, setup_code=setup_code, status=status)


def test_concurrent_commands_lose_no_update(run_memory, file):
    document_count = run_memory("info")["documents"]
    with (
        start_command("memory", "learn", file("a.txt", "An egret wades.")) as one,
        start_command("memory", "feedback", "--accept", file("b.txt", "A stork nests.")) as other,
    ):
        assert one.wait() == other.wait() == 0
    assert (run_memory("info")["documents"], run_memory("info")["accepted"]) == (
        document_count + 2,
        1,
    )
