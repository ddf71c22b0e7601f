"""Thinned timelines, compared with the unthinned ones."""

import numpy as np
import pytest
from lxml import etree

import knownet as kn
from knownet.graphs.arrays import GraphArrays
from knownet.graphs.timeline import Timeline
from knownet.io.graphs.gexf import thinning
from knownet.io.graphs.gexf.reader import read_gexf
from knownet.io.graphs.gexf.writer import write_thinned_timeline

FRAME_COUNT = 80


@pytest.fixture
def timeline():
    """A path whose signed weights and activations drift, and whose links are sometimes absent."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(1, 41)) + rng.normal(0, 0.01, (FRAME_COUNT, 41)).cumsum(axis=0)
    nodes, source = [f"n{index}" for index in range(21)], np.arange(20)
    frames = [
        GraphArrays(
            nodes, source, source + 1, row[:20], node_data={"activation": row[20:]}
        ).with_links(rng.random(20) > 0.02)
        for row in values
    ]
    return Timeline.from_frames(frames, range(1, FRAME_COUNT + 1))


def read_matrix(root, tag, attribute_id):
    elements = root.findall(f".//{{*}}{tag}")
    matrix = np.full((len(elements), FRAME_COUNT), np.nan)
    for row, element in zip(matrix, elements, strict=True):
        for value in element.iterfind(f".//{{*}}attvalue[@for='{attribute_id}']"):
            row[int(value.get("start")) - 1 : int(float(value.get("end")))] = value.get("value")
    return matrix


def test_small_timeline_is_unchanged(timeline, tmp_path):
    kn.write_timeline(timeline, tmp_path / "expected.gexf", description="A run.")
    write_thinned_timeline(timeline, tmp_path / "actual.gexf", "A run.")
    assert (tmp_path / "actual.gexf").read_bytes() == (tmp_path / "expected.gexf").read_bytes()


@pytest.mark.parametrize("max_values", [2000, 600])
def test_thinned_file_is_within_stated_tolerance_and_ends_exactly(
    timeline, tmp_path, monkeypatch, gephi_accepts, max_values
):
    monkeypatch.setattr(thinning, "MAX_VALUES", max_values)
    write_thinned_timeline(timeline, tmp_path / "thinned.gexf", "A run.")
    assert gephi_accepts(tmp_path / "thinned.gexf")
    root = etree.parse(tmp_path / "thinned.gexf")
    tolerance = thinning.thin_timeline(timeline, max_values)[1]
    assert f"at most {100 * tolerance:g}%" in root.findtext(".//{*}description")
    assert len(root.xpath("//*[@for='0' or @for='weight']")) <= max_values
    for actual, expected in (
        (read_matrix(root, "edge", "signed_weight"), timeline.weights),
        (read_matrix(root, "node", "0"), timeline.series["activation"]),
    ):
        np.testing.assert_array_equal(np.sign(actual), np.sign(expected))
        np.testing.assert_array_equal(actual[:, -1], expected[:, -1])
        errors = np.abs(actual - expected) / np.nanmax(np.abs(expected), axis=1, keepdims=True)
        assert tolerance / 2 < np.nanmax(errors) <= tolerance + 5e-5


def test_thinning_note_is_not_restored_as_pruning_note(timeline, tmp_path, monkeypatch):
    monkeypatch.setattr(thinning, "MAX_VALUES", 600)
    description = "A run. Graphs use each node's 3 strongest links."
    write_thinned_timeline(timeline, tmp_path / "thinned.gexf", description)
    kn.write_timeline(timeline, tmp_path / "full.gexf", description=description)
    actual, expected = (
        read_gexf((tmp_path / name).read_text(), name)[0].pruning_note
        for name in ("thinned.gexf", "full.gexf")
    )
    assert actual == expected == "Graphs use each node's 3 strongest links."


def test_tolerance_is_capped_if_max_values_is_unreachable(timeline):
    assert thinning.thin_timeline(timeline, 1)[1] == 0.1
