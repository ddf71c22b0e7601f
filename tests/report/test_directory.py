import hashlib
import json

import matplotlib
import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pandas as pd
import pytest

import knownet as kn
from tests.gexf_reading import graph_at


@pytest.fixture(scope="module")
def result():
    return kn.Landscape(rng=7).run()


@pytest.fixture(scope="module")
def directory(result, tmp_path_factory):
    return kn.save(result, tmp_path_factory.mktemp("run") / "out", figures=["png", "svg", "pdf"])


def test_tables_and_record(result, directory):
    for name in ("nodes", "edges", "steps"):
        written = pd.read_csv(directory / f"{name}.csv")
        pd.testing.assert_frame_equal(written, getattr(result, name), check_dtype=False)
    assert list(result.nodes)[:2] == ["Id", "Label"]
    assert list(result.edges) == ["Source", "Target", "Type", "Weight"]
    summed = (
        pd.read_csv(directory / "activation.csv").groupby("node", sort=False)["activation"].sum()
    )
    assert summed.tolist() == pytest.approx(result.nodes["summed_activation"].tolist())
    record = json.loads((directory / "run.json").read_text())
    digest = hashlib.sha256(kn.sample("lighthouse.txt").read_bytes()).hexdigest()
    assert record["inputs"] == [{"name": "lighthouse.txt", "sha256": digest}]
    assert (record["seed"], record["parameters"]["capacity"], record["format_version"]) == (7, 5, 1)
    assert record["files"] == sorted(path.name for path in directory.iterdir())


def test_the_same_seed_gives_the_same_bytes(directory, tmp_path):
    kn.save(kn.Landscape(rng=7).run(), tmp_path, figures="png,svg,pdf")
    for path in directory.iterdir():
        assert path.read_bytes() == (tmp_path / path.name).read_bytes(), path.name


def test_gexf_has_positions_sizes_and_colors(result, directory, gephi_accepts):
    for name in ("timeline.gexf", "graph.gexf"):
        parsed = gephi_accepts(directory / name)
        nodes = [node["attributes"] for node in parsed["nodes"]]
        assert len({(node["x"], node["y"]) for node in nodes}) == len(result.graph)
        assert len({node["size"] for node in nodes}) > 5
        assert len({node["color"] for node in nodes}) > 5
    for edge in parsed["edges"]:
        weight = result.graph[edge["source"]][edge["target"]]["weight"]
        assert edge["attributes"]["weight"] == pytest.approx(weight)


def test_the_timeline_has_the_models_values_at_each_step(directory):
    model = kn.Landscape()
    while model.running:
        model.step()
        nodes, edges = graph_at(directory / "timeline.gexf", model.steps)
        weights = {frozenset((u, v)): w for u, v, w in model.graph.edges(data="weight")}
        assert edges == pytest.approx(weights, rel=1e-4)
        activation = {node: values["activation"] for node, values in nodes.items()}
        assert activation == pytest.approx(dict(model.graph.nodes(data="activation")), rel=1e-4)


def test_force_removes_the_earlier_runs_files_and_no_others(tmp_path):
    kn.save(kn.Landscape(learners=2).run(), tmp_path)
    (tmp_path / "user.csv").write_text("keep")
    assert len(pd.read_csv(tmp_path / "learners.csv")) == 2
    kn.save(kn.Landscape().run(), tmp_path, force=True)
    assert not (tmp_path / "learners.csv").exists()
    assert (tmp_path / "user.csv").read_text() == "keep"


def test_modified_result_graph_raises_on_save(tmp_path):
    result = kn.Landscape().run()
    next(iter(result.graph.edges.values()))["weight"] = 99
    with pytest.raises(kn.EditError):
        kn.save(result, tmp_path)


def test_figures_are_saved_in_each_format(directory):
    for name in ("network", "landscape", "metrics", "degrees"):
        for suffix, signature in (("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")):
            assert (directory / f"{name}.{suffix}").read_bytes().startswith(signature)


def test_figures_draw_the_data_on_the_given_axes(result):
    figure, (a, b, c, d) = plt.subplots(4, figsize=(10, 24))
    assert kn.plot.network(result.graph, a) is a
    assert len(a.collections[0].get_segments()) == len(result.edges)
    assert "3 strongest links" in a.texts[-1].get_text()
    assert kn.plot.metric(result, "clustering", b) is b
    assert list(b.lines[0].get_ydata()) == result.steps["clustering"].tolist()
    assert len(kn.plot.landscape(result, c, nodes=5).get_yticklabels()) == 5
    bars = kn.plot.degree_distribution(nx.star_graph(4), d).patches
    assert [bar.get_height() for bar in bars] == [4, 1]
    plt.close(figure)


def test_labels_that_are_code_stay_text(tmp_path):
    labels = ["=1+1", "</script><b>", "$x^$", "雨"]
    result = kn.Landscape(kn.Text.from_cycles(labels)).run()
    kn.save(result, tmp_path, figures="svg")  # as mathematics, "$x^$" would raise here
    ax = kn.plot.network(result.graph)
    assert set(labels) <= {text.get_text() for text in ax.texts}
    plt.close(ax.figure)
    assert list(nx.read_gexf(tmp_path / "graph.gexf")) == labels
    assert pd.read_csv(tmp_path / "nodes.csv")["Label"].tolist() == ["'=1+1", *labels[1:]]


def test_colorbar_figure_saves_with_autolayout_enabled(tmp_path):
    with matplotlib.rc_context({"figure.autolayout": True}):
        ax = kn.plot.ceci.matrix(pd.DataFrame(np.eye(15)))
        kn.plot.save(ax, tmp_path / "matrix.png")
    assert (tmp_path / "matrix.png").stat().st_size
