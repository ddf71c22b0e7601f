import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import knownet as kn

STORY = kn.sample("lighthouse.txt")
RUN_FILES = {"report.html", "graph.gexf", "timeline.gexf", "run.json"}
RUN_FILES |= {f"{name}.csv" for name in ("nodes", "edges", "steps", "activation")}


def test_each_run_creates_and_prints_a_new_directory(cli):
    for directory in ("lighthouse-landscape", "lighthouse-landscape-2"):
        status, out, err = cli("read", STORY)
        assert (status, err) == (0, "")
        assert str(Path(directory, "report.html")) in out
        assert {path.name for path in Path(directory).iterdir()} >= RUN_FILES
    assert cli("read", STORY, "--out", directory)[0] == 2
    assert cli("read", STORY, "--out", directory, "--force")[0] == 0


def test_options_match_the_python_api(cli):
    options = "--units clauses --learning-rate 0.5 --capacity 2 --links all --seed 4 --json"
    summary = json.loads(cli("read", STORY, "--out", "o", *options.split())[1])
    text = kn.read_text(STORY, units="clauses")
    result = kn.Landscape(text, learning_rate=0.5, capacity=2, links="all").run()
    assert (summary["seed"], summary["edges"]) == (4, len(result.edges))
    pd.testing.assert_frame_equal(pd.read_csv("o/nodes.csv"), result.nodes, check_dtype=False)


def test_a_table_of_units_with_a_similarity_table(cli, file):
    units = file("u.csv", "cycle,text\n1,a\n2,b\n3,c\n")
    cosines = file("s.csv", ",a,b,c\na,1,.5,.1\nb,.5,1,-.2\nc,.1,-.2,1\n")
    assert cli("read", units, "--similarity", cosines, "--out", "o")[0] == 0
    expected = [0.849948, 0.875724, 0.343351]
    assert pd.read_csv("o/nodes.csv")["strength"].tolist() == pytest.approx(expected, abs=1e-6)


def test_a_class_with_individual_differences(cli):
    options = "--learners 4 --vary capacity=3,7 --vary learning-rate=0.2..0.4 --out o"
    assert "Reader 1 of 4" in cli("read", STORY, *options.split())[1]
    learners = pd.read_csv("o/learners.csv")
    assert learners["capacity"].tolist() == [3, 7, 3, 7]
    assert learners["learning_rate"].between(0.2, 0.4).all()


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.txt", "", "", "a.txt is empty"),
        ("a.txt", " \n\n", "", "a.txt is empty"),
        ("a.txt", "It was. And so on, 42!", "", "a.txt has no content words"),
        ("a.txt", "It was. And so on!", "--units clauses", "no content words"),
        ("a.txt", b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR", "", "a.txt is a binary file"),
        ("a.rtf", r"{\rtf1 Rain.}", "", "save it as .txt"),
        ("a.csv", "cycle,unit\n1,rain\n", "", "a.csv, row 1: no column 'text'"),
        ("a.csv", "cycle,text\n1,rain\nx,sun\n", "", "row 3: the cycle must be a number"),
        ("a.csv", "cycle,text\n1,rain\n", "--units words", "apply to prose"),
        ("a.txt", "Rain fell.", "--decay 2", "decay must be at least 0 and at most 1, not 2"),
        ("a.txt", "Rain fell.", "--capacity nan", "capacity must be"),
        ("a.txt", "Rain fell.", "--units letters", "--units"),
        ("a.txt", "Rain fell.", "--colour red", "--colour"),
        ("a.txt", "Rain fell.", "--vary capacity", "NAME=3,5,7"),
        ("a.txt", "Rain fell.", "--figures gif", "png, svg or pdf"),
        ("a.txt", "Rain fell.", "--similarity none.csv", "none.csv: No such file"),
    ],
)
def test_invalid_input_prints_one_line_and_writes_nothing(
    cli, file, name, content, options, message
):
    status, out, err = cli("read", file(name, content), *options.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert [path.name for path in Path().iterdir()] == [name]


def test_help_loads_no_numerical_library():
    script = (
        "import sys; from knownet.cli.main import run; run(['read', '--help'])\n"
        "print({'numpy', 'mesa', 'networkx', 'pandas', 'matplotlib'} & set(sys.modules))"
    )
    out = subprocess.run([sys.executable, "-X", "utf8", "-c", script], capture_output=True).stdout
    assert out.strip().endswith(b"set()")
    assert b"--learning-rate" in out


def test_demo_runs_offline_and_links_to_each_report(cli, open_page, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("socket.socket.connect", lambda *_: pytest.fail("used the network"))
        summary = json.loads(cli("demo", "--json")[1])
    page = open_page(summary["index"])
    assert page.locator(".runs a").count() == len(summary["models"])
    page.locator(".runs a").first.click()
    assert page.inner_text("h1") == "The Keeper's Lamp"


@pytest.mark.parametrize(
    ("command", "name"), [(["maps", "grow"], "ensemble"), (["read", STORY], "window")]
)
def test_vary_range_draws_integers_for_an_integer_parameter(cli, command, name):
    assert cli(*command, "--learners", 4, "--vary", f"{name}=10..12", "--out", "o")[0] == 0
    assert set(pd.read_csv("o/learners.csv")[name]) <= {10, 11, 12}
