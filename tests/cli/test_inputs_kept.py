"""No command or ``save`` replaces or removes an input, even one that a manifest lists."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest

import knownet as kn
from knownet.io.manifest import read_manifest_files, write_manifest

SAMPLES = kn.sample("heat.csv").parent
RECALL = "text,recall\nThe café shut,0.9\nRain fell,0.4\nBoats sank in rain,0.6\nIt cleared,0.1\n"
FILES = {
    "recall.csv": RECALL,
    "phrases.txt": "go out\n",
    "trials.csv": "cue,R1\nrain,boat\n",
    "terms.txt": "keeper\nlamp\n",
    "start.csv": "node,activation\nSun,1\n",
    "problems.csv": "a,b\n2,3\n",
    "vectors.txt": "rain 1 0\nboat 0 1\n",
    "edges.csv": "Source,Target\n1,2\n",
    "nodes.csv": "Id,Label\n1,a\n2,b\n",
}


def read_files():
    return {path: path.read_bytes() for path in Path("out").rglob("*") if path.is_file()}


@pytest.fixture
def listed_files(cli):
    """Create ``out`` with a manifest that lists every input, and return the files' contents."""
    shutil.copytree(SAMPLES, "out", ignore=shutil.ignore_patterns("*.py", "__pycache__"))
    for name, text in FILES.items():
        Path("out", name).write_text(text, encoding="utf-8")
    with zipfile.ZipFile("out/class.zip", "w") as archive:
        archive.write(SAMPLES / "water_reference.txt", "map.txt")
    write_manifest(Path("out"), {})
    return read_files()


@pytest.mark.parametrize(
    "command",
    [
        "read out/lighthouse.txt",
        "read SAMPLES/lighthouse.txt --phrases out/phrases.txt",
        "read SAMPLES/lighthouse.txt --space out/vectors.txt",
        "read out/heat.csv --model ceci",
        "probe out/probes.csv",
        "evaluate out/recall.csv",
        "fit landscape out/recall.csv --free decay --evaluations 16",
        "compare SAMPLES/whale.txt out/lighthouse.txt",
        "parse SAMPLES/whale.txt --knowledge out/whale-beliefs.txt",
        "score SAMPLES/lighthouse.txt out/lighthouse_recalls.csv",
        "score SAMPLES/whale.txt out/water_class --space none",
        "network fluency out/animal_fluency.csv",
        "network associations out/trials.csv",
        "network text SAMPLES/lighthouse.txt --terms out/terms.txt",
        "network compare out/animal_fluency.csv --permutations 20",
        "maps order out/water_reference.txt",
        "space train out/almanac.jsonl --dimensions 5",
        "space train out/water_class --dimensions 2",
        "memory learn out/almanac.jsonl",
        "memory learn out/water_class",
        "multiply --problems out/problems.csv",
        "multiply classify out/multiplication_answers.csv",
        "maps fit out/water_class",
        "maps compare out/water_class --reference SAMPLES/water_reference.txt",
        "maps compare SAMPLES/water_class --reference out/water_reference.txt",
        "convert out/water_reference.txt",
        "convert out/edges.csv edges.csv",
        "convert out/edges.csv nodes.csv",
        "metrics out/water_reference.txt",
        "pathfinder out/water_ratings.csv --similarities",
        "spread out/water_reference.txt --start Sun",
        "spread SAMPLES/water_reference.txt --start-table out/start.csv",
        "sweep landscape out/lighthouse.txt --jobs 1",
    ],
)
def test_command_refuses_to_replace_a_listed_input(cli, listed_files, command):
    words = [word.replace("SAMPLES", str(SAMPLES)) for word in command.split()]
    status, _, err = cli(*words, "--out", "out", "--force")
    assert (status, "is an input" in err) == (2, True), err
    assert read_files() == listed_files


def run_sweep(path, force):
    kn.sweep("landscape", input=kn.read_text("out/lighthouse.txt"), out=path, force=force, jobs=1)


SAVERS = {
    "run": lambda: lambda path, force: kn.save(run_reader(), path, force=force),
    "probe": lambda: kn.probe("out/probes.csv").save,
    "evaluate": lambda: kn.evaluate("out/recall.csv").save,
    "classify": lambda: kn.classify_answers("out/multiplication_answers.csv").save,
    "fit": lambda: kn.fit_maps("out/water_class/map_01.txt").save,
    "fit zip": lambda: kn.fit_maps("out/class.zip").save,
    "compare zip": lambda: kn.compare_maps("out/class.zip", SAMPLES / "water_reference.txt").save,
    "compare": lambda: kn.compare_maps("out/water_class", SAMPLES / "water_reference.txt").save,
    "sweep": lambda: run_sweep,
}


def run_reader():
    return kn.Landscape(kn.read_text("out/lighthouse.txt")).run()


@pytest.mark.parametrize("name", SAVERS)
def test_python_function_refuses_to_replace_a_listed_input(listed_files, name):
    save = SAVERS[name]()
    with pytest.raises(kn.OutputError, match="is an input"):
        save("out", force=True)
    assert read_files() == listed_files


def test_unlisted_input_with_a_result_name_is_kept(cli):
    Path("out").mkdir()
    Path("out/recall.csv").write_text("cycle,text\n1,rain fell\n2,boats sank\n")
    before = read_files()
    status, _, err = cli("read", "out/recall.csv", "--out", "out", "--force")
    assert (status, "recall.csv is an input" in err) == (2, True), err
    assert read_files() == before


def test_known_clash_is_refused_before_the_input_is_read(cli):
    Path("out").mkdir()
    Path("out/report.html").write_text("mine")
    assert "report.html exists" in cli("read", "absent.txt", "--out", "out", "--force")[2]


def test_marks_do_not_replace_the_lesson(cli):
    kn.make_lesson("concept-maps", "out")
    before = read_files()
    sheet = Path("out/handout/answers.csv").copy("answers.csv")
    status, _, err = cli("lesson", "check", sheet, "--key", "out", "--out", "out", "--force")
    assert (status, "is an input" in err) == (2, True), err
    with pytest.raises(kn.OutputError, match="is an input"):
        kn.check_lesson(sheet, "out").save("out", force=True)
    assert read_files() == before


def test_export_does_not_replace_the_memory(cli):
    assert cli("memory", "learn", SAMPLES / "almanac.jsonl", "--memory", "m.gexf")[0] == 0
    status, _, err = cli("memory", "export", "--memory", "m.gexf", "--out", "m.gexf", "--force")
    assert (status, "is an input" in err) == (2, True), err


def test_demo_without_a_top_level_manifest_is_replaced(cli):
    assert cli("demo", "--out", "out")[0] == 0
    Path("out/run.json").unlink()
    status, out, err = cli("demo", "--out", "out", "--force", "--json", "--seed", 1)
    assert status == 0, err
    assert json.loads(out)["seed"] == 1
    assert {Path("out", name) for name in read_manifest_files("out")} == set(read_files())


def test_converted_directory_is_read_as_a_class_of_maps(cli):
    assert cli("convert", SAMPLES / "water_reference.txt", "--to", "cxl", "--out", "out")[0] == 0
    assert kn.fit_maps("out", rng=1).maps["map"].tolist() == ["water_reference"]
