import json
import warnings
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest

import knownet as kn
from knownet.errors import KnownetWarning
from knownet.io.graphs import files as graph_files

TRIANGLES = "a,b\nb,c\nc,a\nx,y\ny,z\nz,x"


def run_json(cli, *arguments):
    status, out, err = cli(*arguments, "--json")
    assert status == 0, err
    return json.loads(out)


def test_convert_lays_out_for_gephi_and_keeps_both_propositions(cli, file, gephi_accepts):
    path = file("m.csv", "a\tcauses\tb\na\tprevents\tb\nb\t????\tc")
    summary = run_json(cli, "convert", path)
    assert (summary["file"], summary["nodes"], summary["edges"]) == ("m-gexf/m.gexf", 3, 3)
    assert len(gephi_accepts(Path(summary["file"]).resolve())["edges"]) == 3
    graph = kn.read_graph(summary["file"])
    assert len({(data["x"], data["y"]) for data in graph.nodes.values()}) == 3
    assert [label for *_, label in graph.edges(data="label")] == ["causes", "prevents", None]


def test_convert_keeps_positions_and_mixed_links(cli, file, gephi_accepts):
    path = file("g.net", "*Vertices 3\n1 a .1 .1\n2 b .2 .1\n3 c .1 .3\n*Arcs\n1 2\n*Edges\n2 3")
    run_json(cli, "convert", path, "g.gexf")
    gephi_accepts(Path("g.gexf").resolve())
    with pytest.warns(KnownetWarning):
        a, b, c = kn.read_graph("g.gexf").nodes.values()
    assert (b["x"] - a["x"], c["y"] - a["y"]) == pytest.approx((90, -180))


def test_convert_reports_losses_and_overwrites_only_with_force(cli, file):
    path = file("g.csv", "a,b,2")
    assert "weight" in run_json(cli, "convert", path, "g.cxl")["notes"][0]
    assert run_json(cli, "convert", path, "--out", "g.gml")["notes"] == []
    target = file("matrix.csv", "old")
    status, _, err = cli("convert", path, target, "--matrix")
    assert (status, target.read_text()) == (2, "old")
    assert "--force" in err
    run_json(cli, "convert", path, target, "--matrix", "--force")
    assert target.read_text() == ",a,b\na,0,2\nb,0,0\n"


def test_a_workbook_is_converted_and_measured_sheet_by_sheet(cli, data):
    path = data / "graphs/fcm_13_participants.xlsx"
    run_json(cli, "convert", path, "--to", "graphml", "--out", "all")
    assert nx.read_graphml("all/P6.graphml").number_of_edges() == 58
    assert "--sheet" in cli("convert", path, "one.gml")[2]
    assert run_json(cli, "metrics", path, "--sheet", "P6")["edges"] == 58
    assert len(run_json(cli, "metrics", path, "--random", 0, "--out", "m")["graphs"]) == 13
    assert len(pd.read_csv("m/nodes.csv")) == 13 * 40


def test_metrics_of_a_disconnected_graph_repeat_with_a_seed(cli, file):
    path = file("g.csv", TRIANGLES)
    summary = run_json(cli, "metrics", path, "--out", "m")
    expected = {"nodes": 6, "edges": 6, "path_length": 1, "largest_component_share": 0.5}
    assert summary.items() >= (expected | {"communities": 2, "modularity": 0.5}).items()
    assert run_json(cli, "metrics", path, "--seed", summary["seed"])["random"] == summary["random"]
    assert pd.read_csv("m/nodes.csv")["community"].tolist() == [1, 1, 1, 2, 2, 2]
    assert len({color for _, color in kn.read_graph("m/graph.gexf").nodes(data="color")}) == 2
    assert "50% of the nodes" in cli("metrics", path)[1]


@pytest.mark.parametrize("text", ["Source,Target", "Source,Target\na,", "Source,Target\na,a"])
def test_degenerate_graphs_are_measured_and_converted(cli, file, text):
    path = file("g.csv", text)
    assert run_json(cli, "metrics", path, "--out", "m")["degree_exponent"] is None
    assert cli("metrics", path)[0] == cli("convert", path)[0] == 0


def test_pathfinder_requires_distances_or_similarities(cli, tmp_path):
    status, _, err = cli("pathfinder", kn.sample("water_ratings.csv"))
    assert (status, err.count("\n"), list(tmp_path.iterdir())) == (2, 1, [])
    assert "--distances" in err
    assert "--similarities" in err


def test_pathfinder_scores_raters_and_reads_its_own_files(cli, data):
    psy, bio = (data / f"pathfinder/{name}.prx.csv" for name in ("psy", "bio"))
    summary = run_json(cli, "pathfinder", psy, bio, "--distances", "--reference", bio, "--out", "p")
    assert [row["similarity"] for row in summary["raters"]] == pytest.approx([14 / 37, 1])
    assert pd.read_csv("p/similarity.csv")["common"].tolist() == [14]
    assert kn.read_graph("p/rater-psy.gexf").number_of_edges() == 25
    distances = Path("p/distances.csv").copy("distances.csv")
    rerun = run_json(cli, "pathfinder", distances, "--distances", "--out", "p", "--force")
    assert rerun["edges"] == summary["edges"] == kn.read_graph("p/edges.csv").number_of_edges()
    assert list(Path("p").glob("r*")) == [Path("p/run.json")]
    assert run_json(cli, "pathfinder", psy, "--distances", "--q", 3, "--r", "inf")["edges"] == 28


def test_metrics_and_fit_agree_on_flux_and_record_their_input(cli, file):
    path = file("m.csv", "z,y\nz,a\na,q\ny,b\nb,z\nm,q\nq,c\nm,y")
    flux = run_json(cli, "metrics", path, "--out", "m")["flux_into"]
    checks = kn.fit_maps(path, rng=1).checks.set_index("metric")
    assert checks.loc["flux_into", "value"] == pytest.approx(flux)
    assert json.loads(Path("m/run.json").read_text())["inputs"][0]["name"] == "m.csv"


TWO_RATINGS = "first,second,week1,week2\na,b,1,7\nb,c,2,8\nc,d,3,9\n"
COLUMN_OPTIONS = ["--source-column", "second", "--target-column", "first", "--weight-column"]


def test_convert_uses_the_named_columns(cli, file):
    path = file("g.csv", TWO_RATINGS)
    run_json(cli, "convert", path, "g.gml", "--directed", *COLUMN_OPTIONS, "week2")
    edges = kn.read_graph("g.gml").edges(data="weight")
    assert sorted(edges) == [("b", "a", 7), ("c", "b", 8), ("d", "c", 9)]


@pytest.mark.parametrize(
    "command",
    ["convert", "metrics", "spread --start a", "maps fit", "maps compare g.csv --reference"],
)
def test_every_graph_command_takes_the_column_options(cli, file, command):
    file("g.csv", TWO_RATINGS)
    status, _, err = cli(*command.split(), "g.csv", *COLUMN_OPTIONS, "week3")
    assert (status, "week3" in err) == (2, True), err
    run_json(cli, *command.split(), "g.csv", *COLUMN_OPTIONS, "week2")


@pytest.mark.parametrize("is_also_note", [False, True])
def test_warning_is_printed_once_as_a_note(cli, file, monkeypatch, is_also_note):
    def read_with_warning(*_, **__):
        for _ in range(2):
            warnings.warn("x was assumed", KnownetWarning, stacklevel=1)
        return {"g": nx.Graph([("a", "b")], notes="x was assumed" if is_also_note else "")}

    monkeypatch.setattr(graph_files, "read_graphs", read_with_warning)
    status, out, err = cli("metrics", file("g.csv", "a,b"), "--json")
    assert (status, err) == (0, "Note: x was assumed\n")
    assert json.loads(out)["notes"] == ["x was assumed"]


@pytest.mark.parametrize("links", [2, "all"])
def test_metrics_of_an_exported_run_state_its_pruning(cli, links):
    kn.save(kn.Landscape(links=links).run(), "run")
    command = "metrics", "run/graph.gexf", "--random", 0
    _, out, err = cli(*command)
    summary = run_json(cli, *command)
    if links == "all":
        assert "pruning_note" not in summary and "strongest" not in out + err
    else:
        assert "2 strongest" in summary["pruning_note"]
        assert summary["pruning_note"] in out and summary["pruning_note"] in summary["notes"]
        assert (out + err).count("2 strongest") == 1
