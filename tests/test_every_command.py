"""Each kind of system failure, for every command. One subprocess runs all the commands."""

import ctypes
import json
import os
import resource
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer

import knownet as kn
from analysis.benchmarks.product import iter_cases
from knownet.cli.main import build_app
from knownet.io.manifest import read_manifest

# IN is the input directory. Each command writes in the working directory.
WRITING = [
    "demo",
    "read IN/lighthouse.txt",
    "compare IN/lighthouse.txt IN/heat.csv --model ci",
    "parse IN/whale.txt --knowledge IN/whale-beliefs.txt",
    "probe IN/probes.csv",
    "score IN/lighthouse.txt IN/lighthouse_recalls.csv",
    "evaluate IN/recall.csv",
    "fit landscape IN/recall.csv --free decay --evaluations 16",
    "space train IN/almanac.jsonl --dimensions 5",
    "memory learn IN/almanac.jsonl",
    "memory taxonomy --memory IN/memory --out tree",
    "memory export --memory IN/memory",
    "multiply --iterations 20",
    "multiply classify IN/multiplication_answers.csv",
    "maps grow",
    "maps order IN/water_reference.txt",
    "maps fit IN/water_class/map_01.txt",
    "maps compare IN/water_class --reference IN/water_reference.txt",
    "convert IN/water_reference.txt Łódź.gexf",
    "metrics IN/water_reference.txt --out measured",
    "network fluency IN/animal_fluency.csv",
    "network associations IN/trials.csv",
    "network text IN/lighthouse.txt --terms IN/terms.txt",
    "network compare IN/animal_fluency.csv --permutations 20",
    "pathfinder IN/water_ratings.csv --similarities",
    "spread IN/water_reference.txt --start Sun",
    "sweep concept_map --set alpha=2,3",
    "lesson make concept-maps",
    "lesson make fluency --lists IN/animal_fluency.csv",
    "lesson check IN/lesson/handout/answers.csv --key IN/lesson --out marks",
]
READING = [
    "memory info --memory IN/memory",
    "memory associate river --memory IN/memory",
    "memory search river --memory IN/memory",
    "memory feedback --accept Herons --memory IN/memory",
    "memory disambiguate bank reeds --sense river --sense money --memory IN/memory",
    "memory compare IN/rated.csv --distances --memory IN/memory",
    "lesson list",
]
RATINGS = ",river,mud,bank,money\nriver,0,1,2,5\nmud,1,0,3,6\nbank,2,3,0,2\nmoney,5,6,2,0\n"
RUNNER = """
import json, sys
from knownet.cli.main import main
statuses = []
for sys.argv[1:] in json.loads(sys.argv[1]):
    try:
        main()
    except SystemExit as end:
        statuses.append(end.code)
print(json.dumps(statuses))
"""
OFFLINE = """
import os, sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and os._exit(9))
"""
CTRL_C = """
import os, signal, sys
def interrupt_rename(event, names):
    if event == "os.rename" and os.path.abspath(names[1]).startswith(os.getcwd()):
        signal.raise_signal(signal.SIGINT)
sys.addaudithook(interrupt_rename)
"""


@pytest.fixture(scope="module")
def inputs(tmp_path_factory, english_parser):
    directory = tmp_path_factory.mktemp("faults") / "l'été à Łódź"
    shutil.copytree(kn.sample("heat.csv").parent, directory)
    memory = kn.Memory()
    memory.learn(directory / "almanac.jsonl")
    memory.save(directory / "memory")
    (directory / "rated.csv").write_text(RATINGS)
    (directory / "terms.txt").write_text("keeper\nlamp\nlighthouse\nstorm\n")
    (directory / "trials.csv").write_text("cue,R1,R2\nriver,bank,mud\nbank,money,river\n")
    recall = kn.predict_recall(directory / "lighthouse.txt")
    recall.rename(columns={"predicted_recall": "recall"}).to_csv(directory / "recall.csv")
    kn.make_lesson("concept-maps", directory / "lesson")
    return directory


@pytest.fixture
def run_all(inputs, tmp_path):
    def run(commands, setup_code="", **options):
        lines = [[w.replace("IN/", f"{inputs}/") for w in shlex.split(line)] for line in commands]
        process = subprocess.run(
            [sys.executable, "-B", "-c", setup_code + RUNNER, json.dumps(lines)],
            cwd=tmp_path,
            env={**os.environ, "PYTHONIOENCODING": "ascii"},
            capture_output=True,
            text=True,
            **options,
        )
        assert (process.returncode, "Traceback" in process.stderr) == (0, False), process.stderr
        statuses = dict(zip(commands, json.loads(process.stdout.splitlines()[-1]), strict=True))
        return statuses, process.stderr

    return run


def list_commands(group=None, words=()):
    group = group or typer.main.get_command(build_app())
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from list_commands(command, (*words, name))
        else:
            yield " ".join([*words, name])


def test_every_command_and_public_function_is_covered():
    tested = [*WRITING, *READING, "explore"]  # a server has tests of its own
    assert not [name for name in list_commands() if not any(c.startswith(name) for c in tested)]
    benchmarked = " ".join(f"{case.name.replace(',', ' ')} " for _, case in iter_cases())
    functions = [
        name
        for name in dir(kn)
        if name[0].islower() and name not in ("parameter", "quiet", "sample")
    ]
    assert not [
        n for n in [*list_commands(), *(f"kn.{f}" for f in functions)] if n not in benchmarked
    ]


def test_commands_run_offline_with_unicode_paths_on_an_ascii_console(run_all):
    all_commands = [*WRITING, *READING, "read --help"]
    statuses, errors = run_all(all_commands, OFFLINE)
    assert statuses == dict.fromkeys(all_commands, 0), errors


def drop_root_permissions():
    """Drop the capability with which root ignores file permissions."""
    if os.geteuid() == 0:
        drop_capability, override_permissions = 24, 1
        assert ctypes.CDLL(None).prctl(drop_capability, override_permissions, 0, 0, 0) == 0


def test_read_only_directory_is_refused(run_all, tmp_path):
    tmp_path.chmod(0o555)
    statuses, errors = run_all(WRITING, preexec_fn=drop_root_permissions)
    assert statuses == dict.fromkeys(WRITING, 2), errors
    assert errors.count("knownet: cannot write") == len(WRITING), errors


def test_full_disk_leaves_no_files(run_all, tmp_path):
    statuses, errors = run_all(
        WRITING, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))
    )
    assert statuses == dict.fromkeys(WRITING, 2), errors
    assert not [path for path in tmp_path.iterdir() if path.suffix != ".lock"]


def test_interrupt_at_the_final_rename_leaves_no_files(run_all, tmp_path):
    atomic_commands = [line for line in WRITING if not line.startswith("sweep")]  # it can resume
    statuses, errors = run_all(atomic_commands, CTRL_C)
    assert statuses == dict.fromkeys(atomic_commands, 130), errors
    assert not [path for path in tmp_path.iterdir() if path.suffix != ".lock"]


@pytest.mark.parametrize("command", [line for line in WRITING if "IN/" in line])
def test_missing_empty_or_binary_input_is_named_and_nothing_is_written(cli, inputs, command):
    words = [word.replace("IN/", f"{inputs}/") for word in command.split()]
    # A class is graded without its unreadable maps, so a directory is not replaced here.
    for index in (i for i, word in enumerate(words) if Path(word).is_file()):
        path = Path("broken").with_suffix(Path(words[index]).suffix)
        for content in (None, b"", bytes(range(256))):
            if content is not None:
                path.write_bytes(content)
            status, _, err = cli(*words[:index], path, *words[index + 1 :])
            assert (status, path.name in err, err.count("\n")) == (2, True, 1), err
            path.unlink(missing_ok=True)
            assert not [entry for entry in Path().iterdir() if entry.suffix != ".lock"]


DIRECTORY_COMMANDS = [
    *(line for line in WRITING if not line.startswith(("convert", "memory learn"))),
    "convert IN/water_reference.txt --to gml",
    "memory learn IN/almanac.jsonl --again",
    "memory compare IN/rated.csv --distances --memory IN/memory",
]


def read_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


@pytest.mark.parametrize("command", DIRECTORY_COMMANDS)
def test_force_replaces_its_own_run_and_no_unlisted_file(cli, inputs, tmp_path, command):
    words = [word.replace("IN/", f"{inputs}/") for word in command.split()]
    out = tmp_path / "out"
    out.mkdir()
    (out / "thesis.txt").write_text("mine")
    for _ in range(2):
        status, _, err = cli(*words, "--out", out, "--force")
        assert status == 0, err
    manifest = read_manifest(out)
    assert set(read_files(out)) == {out / name for name in [*manifest["files"], "thesis.txt"]}

    # Without the manifest, a file with the name of a result is the user's.
    name = next(n for n in reversed(manifest["files"]) if not n.endswith((".json", ".sqlite")))
    shutil.rmtree(out)
    (out / name).parent.mkdir(parents=True)
    (out / name).write_text("mine")
    for _ in range(2):
        status, _, err = cli(*words, "--out", out, "--force")
        assert (status, name in err) == (2, True), err
        assert (out / name).read_text() == "mine"
