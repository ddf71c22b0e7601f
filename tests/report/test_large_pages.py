"""Pages of runs that are too large to draw or to store in full."""

import base64

import networkx as nx
import numpy as np
import pytest

import knownet as kn
from knownet.io.manifest import to_json
from knownet.report.explanations.registry import explain_result
from knownet.report.pages import data as page_data
from knownet.report.pages.encoding import encode_changes
from knownet.report.pages.report import render_standalone_report
from knownet.report.view import View
from tests.report.viewer import (
    evaluate_state,
    list_drawn_links,
    list_drawn_nodes,
    read_bars,
    read_values,
    select_by_search,
)


def decode_array(encoded):
    return np.frombuffer(base64.b64decode(encoded[3:]), f"<{encoded[:2]}")


@pytest.fixture
def open_result(tmp_path, open_page):
    def open_report(result):
        (tmp_path / "page.html").write_text(render_standalone_report(result), encoding="utf-8")
        return open_page(tmp_path / "page.html")

    return open_report


@pytest.mark.parametrize("seed", range(5))
def test_encoded_changes_decode_to_the_matrix(seed):
    rng = np.random.default_rng(seed)
    values = rng.choice([np.nan, 0, -0.25, 3.5, 1200], (20, 9))
    for max_changes in (1000, 50):
        rows, is_reduced = encode_changes(values, max_changes)
        counts, frames, changes = (decode_array(rows[k]) for k in ("counts", "columns", "values"))
        decoded = np.full(values.shape, np.nan)
        for row, frame, value in zip(np.repeat(range(20), counts), frames, changes, strict=True):
            decoded[row, frame:] = value
        assert len(changes) <= max_changes
        assert is_reduced == (max_changes == 50) != np.array_equal(decoded, values, equal_nan=True)
        np.testing.assert_array_equal(decoded[:, -1], values[:, -1])


def test_every_word_of_a_corpus_can_be_found_with_its_links(data, open_result):
    result = kn.AssociativeMemory(data / "corpora/reuters100.jsonl", rng=1).run()
    graph, page = result.graph, open_result(result)
    drawn_nodes = list_drawn_nodes(page)
    assert 100 < len(drawn_nodes) < 200
    assert {node for link in list_drawn_links(page) for node in link[:2]} == set(drawn_nodes)
    assert set(evaluate_state(page, "run.labels")) == set(graph)

    assert "chicago" not in drawn_nodes
    select_by_search(page, "chicago")
    assert sum("chicago" in link for link in list_drawn_links(page)) == graph.degree["chicago"]
    assert set(graph["chicago"]) <= set(list_drawn_nodes(page))
    assert page.is_visible("#details-chart .curve")

    step = next(step for step in range(2, 100) if step not in result.frame_steps)
    first_steps = result.tables["activation"].groupby("node")["step"].min()
    word = first_steps.index[first_steps == step][0]
    page.fill("#slider", str(step - 1))
    select_by_search(page, word)
    assert page.inner_text("#position") == f"Document {step} of 100"
    assert float(read_values(page, "#details-values")["activation"]) > 0
    page.fill("#slider", str(step - 2))
    assert "not there yet" in page.inner_text("#details-status")


def test_long_run_shows_each_cycle_between_its_frames(open_result):
    text = kn.Text.from_cycles(f"unit {i}" for i in range(900))
    page = open_result(kn.Landscape(text, frames=5, window=100).run())
    assert "5 of 900 steps" in page.inner_text(".pair")
    page.click("#filter-menu summary")
    page.select_option("#filter-nodes", "25")
    drawn_nodes = list_drawn_nodes(page)
    assert 25 <= len(drawn_nodes) <= 80
    assert {node for link in list_drawn_links(page) for node in link[:2]} == set(drawn_nodes)
    page.select_option("#filter-nodes", "0")
    for index in (41, 500):
        page.fill("#slider", str(index))
        assert page.inner_text(".passage.current") == f"unit {index}"
        assert set(list_drawn_nodes(page)) == {f"unit {i}" for i in range(index + 1)}


def test_gesture_on_a_large_network_ends_with_a_redrawn_scene(tmp_path, open_page):
    graph = nx.path_graph(2000)
    kn.save_spreading(graph, kn.spread(graph, {0: 100}, 1), tmp_path)
    page = open_page(tmp_path / "report.html")
    page.click("#fit")
    assert len(list_drawn_nodes(page)) == 2000
    page.click("#zoom-in")
    assert 0 < len(list_drawn_nodes(page)) < 2000
    image = evaluate_state(page, "network.canvas.toDataURL()")
    assert evaluate_state(page, "(network.draw(), network.canvas.toDataURL())") == image


def test_data_shrink_to_the_limit_and_state_what_is_omitted():
    text = kn.Text.from_cycles([f"слово {i} {k}" for k in range(4)] for i in range(150))
    result = kn.Landscape(text, space="none", frames=10).run()
    view, explanation = View.from_result(result), explain_result(result)
    full_data = page_data.build_page_data(view, explanation)
    max_bytes = len(to_json(full_data)) // 2
    reduced_data = page_data.build_page_data(view, explanation, max_bytes)
    assert len(to_json(reduced_data)) <= max_bytes
    assert reduced_data["nodes"]["labels"] == full_data["nodes"]["labels"]
    assert full_data["notes"] == []
    assert "lowest activations" in reduced_data["notes"][0]
    assert len(set(decode_array(reduced_data["activation"]["columns"]))) == 600


def test_each_node_keeps_its_strongest_link_when_links_are_omitted(
    tmp_path, open_page, monkeypatch
):
    monkeypatch.setattr(page_data, "MAX_LINKS", 40)
    graph = nx.complete_graph(20)
    graph.add_edge(0, "leaf", weight=0.001)
    kn.save_spreading(graph, kn.spread(graph, {0: 100}, 2), tmp_path)
    page = open_page(tmp_path / "report.html")
    select_by_search(page, "leaf")
    assert read_bars(page, "#details-neighbors") == [("0", 0.001)]
    assert "40 of 191" in page.inner_text("#viewer-notes")
