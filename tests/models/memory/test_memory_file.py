import json
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

import knownet as kn

SAMPLE = kn.read_corpus(kn.sample("almanac.jsonl")).documents
requires_posix = pytest.mark.skipif(
    sys.platform == "win32", reason="needs POSIX signals, limits or modes"
)


@pytest.fixture
def path(tmp_path):
    with kn.Memory.open(tmp_path / "m.memory", rng=1) as memory:
        memory.learn(SAMPLE[:4])
    return tmp_path / "m.memory"


def start_writer(path, before=""):
    """Start a process that runs `before` and then adds a document to the memory at `path`."""
    code = f"import knownet as kn, os, sys\n{before}\nwith kn.Memory.open(sys.argv[1]) as m:\n"
    command = [sys.executable, "-c", code + "    m.learn(['An egret wades.'])", path]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True)


def rewrite_member(path, name, transform):
    with zipfile.ZipFile(path) as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for member, content in members.items():
            archive.writestr(member, transform(content) if member == name else content)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"half_life": 3, "memory_weight": 2, "carry_over": 0.3, "directed": True},
        {"phrases": ["interest rates"], "extra_stop_words": ["mln"]},
    ],
)
def test_resumed_learning_writes_identical_file(data, tmp_path, settings):
    news = kn.read_corpus(data / "corpora/reuters100.jsonl").documents
    with kn.Memory.open(tmp_path / "one", rng=1, **settings) as memory:
        memory.learn(news)
    with kn.Memory.open(tmp_path / "two", rng=1, **settings) as memory:
        memory.learn(news[:70])
    model = kn.AssociativeMemory(news[70:], memory=tmp_path / "two")
    model.run()
    model.memory.save(tmp_path / "simulated")
    with kn.Memory.open(tmp_path / "two") as memory:
        assert len(memory.learn(news[60:]).repeats) == 10
    assert len({(tmp_path / name).read_bytes() for name in ("one", "two", "simulated")}) == 1


def test_duplicate_text_is_skipped_unless_again():
    memory = kn.Memory()
    assert memory.learn({"a": "ant bee", "copy": " ant\nbee "}).repeats == ["copy"]
    assert memory.export().size("weight") == 1
    memory.learn(["ant bee"], again=True)
    assert (memory.export().size("weight"), memory.info()["documents"]) == (2, 1)


@requires_posix
@pytest.mark.parametrize(
    "kill_point", ["zipfile.ZipFile.close", "os.fsync", "staging.flush_directories"]
)
def test_killed_writer_leaves_valid_file_and_no_lock(path, kill_point):
    imports = "import zipfile\nfrom knownet.io import staging\n"
    kill = f"{imports}{kill_point} = lambda *a, **k: os.kill(os.getpid(), 9)"
    with start_writer(path, kill) as process:
        assert process.wait() == -signal.SIGKILL
    replaced = kill_point == "staging.flush_directories"
    with kn.Memory.open(path) as memory:
        assert memory.info()["documents"] == 4 + replaced
    assert not list(path.parent.glob(".knownet-*/*"))


@requires_posix
def test_failed_write_keeps_previous_file(path):
    before = path.read_bytes()
    with start_writer(
        path, "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999))"
    ) as p:
        assert "OutputError: cannot write" in p.stderr.read()
    assert path.read_bytes() == before and not list(path.parent.glob(".knownet-*"))


def test_concurrent_writers_are_serialised(path):
    with kn.Memory.open(path) as memory:
        second = start_writer(path)
        assert "Waiting" in second.stderr.readline()
        assert kn.Memory.load(path).info()["documents"] == 4  # a reader does not wait
        memory.learn(SAMPLE[4:6])
        assert second.poll() is None
    with second:
        assert second.wait() == 0
    assert kn.Memory.load(path).info()["documents"] == 7


def test_exception_in_open_block_leaves_file_unchanged(path):
    before = path.read_bytes()
    with pytest.raises(kn.OutputError, match="already open"), kn.Memory.open(path) as memory:
        memory.learn(SAMPLE)
        memory.save(path, force=True)
    with pytest.raises(kn.OutputError, match="exists"):
        kn.Memory().save(path)
    assert path.read_bytes() == before


@requires_posix
def test_write_preserves_permissions_and_symlink(path):
    path.chmod(0o600)
    (link := path.with_name("link")).symlink_to(path)
    with kn.Memory.open(link) as memory:
        memory.learn(SAMPLE)
    assert link.is_symlink() and path.stat().st_mode & 0o777 == 0o600
    assert kn.Memory.load(path).info()["documents"] == len(SAMPLE)


def test_newer_format_is_rejected_and_unchanged(path):
    rewrite_member(path, "header.json", lambda text: json.dumps(json.loads(text) | {"version": 99}))
    before = path.read_bytes()
    with pytest.raises(kn.InputError, match="newer knownet"), kn.Memory.open(path):
        pass
    assert path.read_bytes() == before


def test_corruption_is_reported_or_has_no_effect(path):
    original, expected = path.read_bytes(), list(kn.Memory.load(path).export().edges(data=True))
    offsets = [*range(0, len(original), 37), *range(len(original) - 150, len(original))]
    corrupted = [
        original[:offset] + bytes([original[offset] ^ 0x81]) + original[offset + 1 :]
        for offset in offsets
    ]
    rejected_count = 0
    for content in [*corrupted, *(original[:offset] for offset in offsets[::8]), b"my notes"]:
        path.write_bytes(content)
        try:
            assert list(kn.Memory.load(path).export().edges(data=True)) == expected
        except kn.InputError as error:
            assert "damaged" in str(error)
            rejected_count += 1
    assert rejected_count > len(offsets) / 2


@pytest.mark.parametrize("member", ["link_high", "document_words", "document_length"])
def test_out_of_range_indices_are_reported_as_corruption(path, member):
    rewrite_member(path, member, lambda content: np.int32(10**9).tobytes() + content[4:])
    with pytest.raises(kn.InputError, match="do not agree"):
        kn.Memory.load(path)


def test_a_file_of_version_1_still_opens():
    """Never regenerate this file: it represents the files that users already have."""
    memory = kn.Memory.load(Path(__file__).with_name("version_1.memory"))
    assert list(memory.export().edges(data="weight")) == [
        ("ant", "bee", pytest.approx(1.5)),
        ("sea lion", "eel", pytest.approx(1)),
    ]
    assert memory.search("sea lion")["document"].tolist() == ["sea"]
    assert memory.learn(["Ant, bee.", "A sea lion and a gull."]).repeats == ["document 1"]
    assert memory.export().has_edge("sea lion", "gull")


@pytest.mark.parametrize(
    "limit",
    [
        "documents.MAX_DOCUMENTS",
        "documents.MAX_TOKENS",
        "documents.MAX_WORDS",
        "long_term.MAX_LINKS",
    ],
)
def test_limits_are_inclusive_and_enforced(path, monkeypatch, limit):
    full = kn.Memory.load(path)
    full.configure(retrieved=0)
    full.learn(["egret stork"])
    sizes = {
        "DOCUMENTS": 5,
        "TOKENS": sum(len(entry.tokens) for entry in full.state.documents.entries),
        "WORDS": len(full.state.vocabulary.words),
        "LINKS": full.info()["edges"],
    }
    monkeypatch.setattr(f"knownet.models.memory.{limit}", sizes[limit.rpartition("_")[2]])
    with kn.Memory.open(path, retrieved=0) as memory:
        with pytest.raises(kn.LimitError, match="several memories"):
            memory.learn(["ibis crane rail", "coot"])
        memory.learn(["egret stork"])
    assert list(kn.Memory.load(path).export().edges) == list(full.export().edges)


def test_class_exceeding_memory_limit_is_rejected():
    with pytest.raises(kn.LimitError, match="fewer learners"):
        kn.AssociativeMemory(learners=50_000)
