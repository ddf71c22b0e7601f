"""Atomic writes: no input or unlisted file is lost, and a directory holds one complete run."""

import copy
import errno
import json
import os
import pickle
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

import knownet as kn
from knownet.io import staging
from knownet.io.atomic import (
    check_output_file,
    reserve_unused_name,
    write_directory_atomically,
    write_file_atomically,
)
from knownet.io.files import read_bytes
from knownet.io.manifest import (
    check_result_directory,
    describe_sources,
    read_manifest,
    read_manifest_files,
    write_result_directory,
)

OLD_NAMES = ["a.csv", "b.csv", "stale/c.html"]
NEW_NAMES = ["a.csv", "b.csv", "pages/d.html"]
MOVE_COUNT = len(OLD_NAMES) + len(NEW_NAMES) + 2  # both manifests move too


def read_tree(directory):
    """Return the text of each file, and None for each directory."""
    return {
        path.relative_to(directory).as_posix(): path.read_text() if path.is_file() else None
        for path in directory.rglob("*")
    }


def write_run(path, names=NEW_NAMES, text="new", record=None, force=True, **options):
    with write_result_directory(path, record or {}, force=force, **options) as directory:
        for name in names:
            (directory / name).parent.mkdir(exist_ok=True)
            (directory / name).write_text(text)


def edit_manifest(directory, **changes):
    (directory / "run.json").write_text(json.dumps(read_manifest(directory) | changes))


@pytest.fixture
def old_run(tmp_path):
    write_run(tmp_path / "out", OLD_NAMES, "old")
    (tmp_path / "out/thesis.txt").write_text("mine")
    return tmp_path / "out"


@pytest.mark.parametrize(
    ("error", "expected"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "Full"), kn.OutputError)],
)
def test_failed_write_leaves_no_files(tmp_path, error, expected):
    with pytest.raises(expected), write_directory_atomically(tmp_path / "deep/out") as directory:
        (directory / "a").write_text("half")
        raise error
    assert read_tree(tmp_path) == {}
    (tmp_path / "kept").write_text("old")
    with pytest.raises(expected), write_file_atomically(tmp_path / "kept") as staged_file:
        staged_file.write_text("half")
        raise error
    assert read_tree(tmp_path) == {"kept": "old"}


def test_force_replaces_only_listed_files(old_run):
    with pytest.raises(kn.OutputError, match="--force"):
        write_run(old_run, force=False)
    write_run(old_run)
    tree = read_tree(old_run)
    assert json.loads(tree.pop("run.json"))["files"] == [*NEW_NAMES, "run.json"]
    assert tree == dict.fromkeys(NEW_NAMES, "new") | {"pages": None, "thesis.txt": "mine"}


@pytest.mark.parametrize(
    ("existing", "new"),
    [("e.csv", "e.csv"), ("pages", "pages/d.html"), ("A.csv", "A.csv")],
)
def test_clash_with_unlisted_file_is_refused_by_name(old_run, existing, new):
    if (old_run / existing).exists():
        pytest.skip("the file system ignores case")
    (old_run / existing).write_text("mine")
    before = read_tree(old_run)
    with pytest.raises(kn.OutputError, match=existing):
        write_run(old_run, ["b.csv", new])
    assert read_tree(old_run) == before


def test_replaceable_files_stay_unless_rewritten(old_run):
    with write_directory_atomically(old_run, force=True, replaceable=OLD_NAMES) as directory:
        (directory / "a.csv").write_text("new")
    assert [(old_run / name).read_text() for name in OLD_NAMES] == ["new", "old", "old"]


@pytest.mark.parametrize(
    "content",
    ['{"files": ["a.csv", "run.json"]}', '{"versions": "knownet", "files": []}', "[", "[]", ""],
)
def test_unrelated_run_json_is_not_a_manifest(tmp_path, content):
    (tmp_path / "run.json").write_text(content)
    assert read_manifest_files(tmp_path) == []
    with pytest.raises(kn.OutputError, match=r"run\.json exists"):
        check_result_directory(tmp_path, force=True)


def test_manifest_cannot_list_files_outside_its_directory(old_run, file):
    outside = file("outside.txt", "mine")
    (old_run / "link").symlink_to(old_run.parent)
    names = ["../outside.txt", str(outside), "link/outside.txt", "stale/../../outside.txt"]
    names += ["..\\outside.txt", "C:outside.txt", "\\\\host\\share\\x", "", ".", "a\0"]
    edit_manifest(old_run, files=[*OLD_NAMES, *names])
    assert read_manifest_files(old_run) == ["run.json", *OLD_NAMES]
    write_run(old_run)
    assert outside.read_text() == "mine"


@pytest.mark.parametrize("name", ["a.csv", "stale/c.html"])
def test_listed_input_is_neither_replaced_nor_removed(old_run, tmp_path, name):
    before = read_tree(old_run)
    (tmp_path / "alias").symlink_to(old_run / name)
    source = copy.deepcopy(read_bytes(tmp_path / "alias")[1].with_notes("note"))
    for options in ({"inputs": [old_run / name]}, {"inputs": [source]}, {"inputs": [old_run]}):
        with pytest.raises(kn.OutputError, match="is an input"):
            write_run(old_run, **options)
    record = {}
    with (
        pytest.raises(kn.OutputError, match=f"{name} is an input"),
        write_result_directory(old_run, record, force=True),
    ):
        record["inputs"] = describe_sources([source])
    assert read_tree(old_run) == before


def test_copy_of_listed_file_is_accepted_and_its_path_is_not_recorded(old_run, tmp_path):
    source = read_bytes((old_run / "a.csv").copy_into(tmp_path))[1]
    write_run(old_run, record={"inputs": describe_sources([source])})
    assert read_manifest(old_run)["inputs"] == [{"name": "a.csv", "sha256": source.sha256}]
    assert tmp_path.name.encode() not in pickle.dumps(source)


def test_output_file_check_refuses_inputs_even_with_force(file):
    path = file("g.csv", "a,b")
    check_output_file(path, force=True)
    with pytest.raises(kn.OutputError, match="--force"):
        check_output_file(path, force=False)
    with pytest.raises(kn.OutputError, match="is an input"):
        check_output_file(path, force=True, inputs=[path.parent / "." / path.name])


def test_file_is_never_replaced_by_directory(file):
    with pytest.raises(kn.OutputError, match="is a file"):
        write_run(file("a", "x"))


def lock_like_windows(monkeypatch, is_locked):
    """Make renames and deletions fail for each path for which `is_locked` is true."""

    def wrap(function):
        def call(*paths, **options):
            if any(is_locked(Path(path)) for path in paths):
                raise PermissionError(errno.EACCES, "used by another process", str(paths[0]))
            return function(*paths, **options)

        return call

    for name in ("replace", "rename", "unlink"):
        monkeypatch.setattr(os, name, wrap(getattr(os, name)))


@pytest.mark.parametrize("name", [*OLD_NAMES, "pages/d.html", "run.json"])
def test_open_file_leaves_the_old_run_complete(old_run, monkeypatch, name):
    before = read_tree(old_run)
    lock_like_windows(monkeypatch, lambda path: path == old_run / name)
    with pytest.raises(kn.OutputError, match=f"{name}: used by another process"):
        write_run(old_run)
    assert read_tree(old_run) == before


def test_open_single_file_is_unchanged(tmp_path, file, monkeypatch):
    target = file("g.csv", "old")
    lock_like_windows(monkeypatch, lambda path: path == target)
    with pytest.raises(kn.OutputError, match=r"g\.csv"), write_file_atomically(target) as staged:
        staged.write_text("new")
    assert read_tree(tmp_path) == {"g.csv": "old"}


@pytest.mark.parametrize("target", ["g.csv", "new", "."])
def test_rename_is_retried_while_a_virus_scanner_has_the_file_open(tmp_path, monkeypatch, target):
    attempts, delays, replace = Counter(), [], os.replace

    def fail_twice(source, destination):
        attempts[source] += 1
        if attempts[source] <= 2:
            error = PermissionError(errno.EACCES, "used by another process")
            error.winerror = 32
            raise error
        replace(source, destination)

    monkeypatch.setattr(os, "replace", fail_twice)
    monkeypatch.setattr("time.sleep", delays.append)
    if target == "g.csv":
        with write_file_atomically(tmp_path / target) as staged:
            staged.write_text("new")
    else:
        write_run(tmp_path / target, ["g.csv"])
    assert [path.name for path in tmp_path.rglob("*.csv")] == ["g.csv"]
    assert len(delays) == 2 * len(attempts) > 0


def test_directory_that_only_its_access_list_protects_is_refused_at_once(tmp_path, monkeypatch):
    def deny_access(*_):
        raise PermissionError(errno.EACCES, "Access is denied")

    monkeypatch.setattr(os, "mkdir", deny_access)  # on Windows, os.access is true regardless
    with pytest.raises(kn.OutputError, match=r"cannot write in .*Access is denied"):
        check_result_directory(tmp_path / "out", force=False)


def test_open_input_file_is_named_with_the_remedy(file, monkeypatch):
    def deny_access(*_):
        raise PermissionError(errno.EACCES, "Permission denied")

    path = file("links.csv", "a,b")
    monkeypatch.setattr(Path, "open", deny_access)
    with pytest.raises(kn.InputError, match="close it in other programs"):
        read_bytes(path)


def test_open_table_of_a_discarded_sweep_is_named(tmp_path, monkeypatch):
    options = {"out": tmp_path, "jobs": 1, "force": True}
    kn.sweep("concept_map", {"alpha": [2]}, **options)
    with monkeypatch.context() as patch:
        lock_like_windows(patch, lambda path: path == tmp_path / "runs.csv")
        with pytest.raises(kn.OutputError, match=r"runs\.csv.*close the file"):
            kn.sweep("concept_map", {"alpha": [3]}, **options)
    assert kn.sweep("concept_map", {"alpha": [3]}, **options).runs["alpha"].tolist() == [3]


def test_lock_file_is_removed_where_open_files_cannot_be(tmp_path, monkeypatch):
    def is_open(path):
        return path in {descriptor.resolve() for descriptor in Path("/dev/fd").iterdir()}

    lock_like_windows(monkeypatch, is_open)
    write_run(tmp_path, ["a.csv"])
    write_run(tmp_path, ["b.csv"])
    assert set(read_tree(tmp_path)) == {"b.csv", "run.json"}


def test_failed_rollback_keeps_old_files_for_the_next_run(old_run, monkeypatch):
    before = read_tree(old_run)
    with monkeypatch.context() as patch:
        lock_like_windows(patch, lambda _: (old_run / "pages/d.html").exists())
        with pytest.raises(kn.OutputError, match="cannot restore"):
            write_run(old_run)
    check_result_directory(old_run, force=True)
    assert read_tree(old_run) == before


@pytest.mark.parametrize("exists", [False, True])
def test_files_are_flushed_before_they_are_renamed(old_run, monkeypatch, exists):
    target, flushed_inodes = old_run if exists else old_run.with_name("new"), set()

    def record_flush(descriptor):
        paths = map(target.joinpath, names)
        visible_inodes = {path.stat().st_ino for path in paths if path.exists()}
        flushed_inodes.update({os.fstat(descriptor).st_ino} - visible_inodes)

    names = [*NEW_NAMES, "run.json"]
    monkeypatch.setattr(os, "fsync", record_flush)
    write_run(target)
    assert {(target / name).stat().st_ino for name in names} <= flushed_inodes


KILLED_WRITER = """
import os, sys
from knownet.io.manifest import write_result_directory
out, moves_left = sys.argv[1], int(sys.argv[2])
def exit_before_move(event, arguments):
    global moves_left
    if event == "os.rename" and (moves_left := moves_left - 1) < 0:
        os._exit(9)
sys.addaudithook(exit_before_move)
with write_result_directory(out, {}, force=True) as directory:
    for name in sys.argv[3:]:
        (directory / name).parent.mkdir(exist_ok=True)
        (directory / name).write_text("new")
"""


def kill_writer(path, move_count):
    command = [sys.executable, "-c", KILLED_WRITER, path, str(move_count), *NEW_NAMES]
    assert subprocess.run(command).returncode == 9


@pytest.mark.parametrize("move_count", [1, 4, MOVE_COUNT + 1])
def test_killed_replacement_is_rolled_back_by_the_next_run(old_run, move_count):
    before = read_tree(old_run)
    kill_writer(old_run, move_count)
    assert read_tree(old_run) != before
    check_result_directory(old_run, force=True)
    assert read_tree(old_run) == before


@pytest.mark.parametrize("exists", [False, True])
def test_next_run_removes_temporary_directory_of_killed_run(tmp_path, exists):
    if exists:
        (tmp_path / "out").mkdir()
    kill_writer(tmp_path / "out", 0)
    assert list(tmp_path.rglob(".knownet-*"))
    write_run(tmp_path / "out", force=False)
    assert not list(tmp_path.rglob(".knownet-*"))


def test_temporary_directory_without_lock_file_is_removed(tmp_path):
    (tmp_path / ".knownet-0123456789ab").mkdir()
    (tmp_path / ".knownet-notes").mkdir()
    staging.remove_abandoned_directories(tmp_path)
    assert read_tree(tmp_path) == {".knownet-notes": None}


@pytest.mark.parametrize("force", [False, True])
def test_live_writer_keeps_its_temporary_directory(tmp_path, force):
    with suppress(kn.OutputError), write_result_directory(tmp_path, {}, force=force) as directory:
        (directory / "slow.csv").write_text("slow")
        write_run(tmp_path, ["fast.csv"], force=False)
        assert (directory / "slow.csv").exists()
    assert set(read_tree(tmp_path)) == {"run.json", "slow.csv" if force else "fast.csv"}


def test_concurrent_forced_writers_leave_one_complete_run(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: write_run(tmp_path / "out", ["a", f"b{n}"], str(n)), range(8)))
    tree = read_tree(tmp_path / "out")
    assert set(tree) == {"a", f"b{tree['a']}", "run.json"}


def test_reserved_name_is_skipped_and_leaves_no_files(tmp_path):
    (tmp_path / "run").mkdir()
    stem = str(tmp_path / "run")
    with reserve_unused_name(stem) as first, reserve_unused_name(stem) as second:
        assert (first.name, second.name) == ("run-2", "run-3")
    assert read_tree(tmp_path) == {"run": None}
