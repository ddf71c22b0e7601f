import json
from pathlib import Path

import pandas as pd
import pytest

import knownet as kn

HEAT = kn.sample("heat.csv")


def test_ci_writes_the_result_directory(cli):
    status, out, _ = cli("read", HEAT, "--model", "ci", "--out", "run")
    assert status == 0
    assert "Best recalled: T5" in out
    nodes = pd.read_csv("run/nodes.csv", index_col="Id")
    assert nodes.loc["T5", ["activation", "memory_strength"]].tolist() == [1, 2]
    assert list(pd.read_csv("run/activation.csv")) == ["step", "node", "activation"]
    assert pd.read_csv("run/connectivity.csv").query("weight < 0")["target"].item() == "INF1"


def test_ceci_takes_priors_cues_and_a_protocol(cli, file, open_page, gephi_accepts):
    protocol = file("people.csv", "id,$x^$,Ben\nT1,1,1\nT5,1,1\nT6,1,1\nK1,1,0\nINF1,0,1\n")
    options = ["--prior", "K1=0.1,k2=0.1", "--cue", "heat", "--protocol", protocol]
    status, out, _ = cli("read", HEAT, "--model", "ceci", *options, "--out", "run", "--json")
    assert (status, json.loads(out)["keeps_misconception"]) == (0, 0)
    assert pd.read_csv("run/nodes.csv", index_col="Id")["recall"].idxmax() == "INF1"
    assert pd.read_csv("run/scores.csv").query("best")["effectiveness"].tolist() == [0.8, 1]
    assert json.loads(Path("run/run.json").read_text())["parameters"]["prior_K1"] == 0.1
    assert "Against the recall protocol" in open_page("run/report.html").inner_text("body")
    assert "of 580" in open_page("run/iterations.html").inner_text("body")
    for name in ("graph", "timeline", "iterations_timeline"):
        gephi_accepts(Path(f"run/{name}.gexf"))


def test_class_summary_has_outcome_share_and_threshold(cli):
    options = ["--vary", "prior_K1=0,0.1,0.2,0.3", "--figures", "svg", "--replay", "1"]
    _, out, _ = cli("read", HEAT, "--model", "ceci", *options, "--out", "run")
    assert "50% keep the misconception K1: 0% with prior_K1 below 0.15, and 100% above" in out
    figure_names = {path.stem for path in Path("run").glob("*.svg")}
    assert figure_names >= {"outcomes", "iterations", "matrix", "recall", "recall_distribution"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--model", "ci", "--cue", "heat"], "--cue applies to --model ceci"),
        (["--model", "ceci", "--prior", "K1"], "--prior takes ID=X"),
        (["--model", "ceci", "--prior", "K9=0.1"], "has 'K1', 'K2'"),
        (["--model", "ceci", "--replay", "x"], "replay must be a whole number"),
        (["--model", "ceci", "--protocol", "absent.csv"], "check the path"),
    ],
)
def test_invalid_input_prints_one_line_and_writes_nothing(cli, options, message):
    status, _, error = cli("read", HEAT, *options, "--out", "run")
    assert (status, error.count("\n")) == (2, 1)
    assert message in error
    assert not Path("run").exists()
