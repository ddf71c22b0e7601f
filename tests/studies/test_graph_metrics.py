"""``knownet metrics`` on the files of an exported run."""

import json

import pandas as pd
import pytest

import knownet as kn


@pytest.fixture(scope="module")
def exported_runs(tmp_path_factory):
    directory = tmp_path_factory.mktemp("runs")
    for links in (2, "all"):
        kn.save(kn.ConceptMapGrowth(links=links, frames=1, rng=1).run(), directory / str(links))
    return directory


@pytest.mark.parametrize("filename", ["graph.gexf", "edges.csv"])
@pytest.mark.parametrize("links", [2, "all"])
def test_metrics_mention_pruning_only_for_a_pruned_run(
    cli, exported_runs, tmp_path, links, filename
):
    command = "metrics", exported_runs / str(links) / filename, "--random", 0
    status, out, err = cli(*command, "--out", "out")
    assert status == 0
    texts = [
        out + err,
        " ".join(json.loads(cli(*command, "--json")[1])["notes"]),
        (tmp_path / "out/run.json").read_text(),
        pd.read_csv(tmp_path / "out/metrics.csv").to_csv(),
    ]
    assert ["strongest links" in text for text in texts] == [links == 2] * 4
