"""The report of a small run in Chromium: playback, selection, filters, export and any screen."""

import json
import xml.etree.ElementTree as ET
from itertools import combinations

import matplotlib.image
import pytest

import knownet as kn
from knownet.io.manifest import to_json
from knownet.report.pages.report import build_result_data, render_standalone_report
from tests.report.viewer import (
    evaluate_state,
    get_page_position,
    get_pixel,
    list_drawn_links,
    list_drawn_nodes,
    read_bars,
    read_values,
    select_by_search,
    wait_until_drawn,
)


@pytest.fixture(scope="module")
def result():
    return kn.Landscape(rng=7).run()


@pytest.fixture(scope="module")
def path(result, tmp_path_factory):
    return kn.save(result, tmp_path_factory.mktemp("page")) / "report.html"


@pytest.fixture
def page(path, open_page):
    return open_page(path)


def get_activation(result, node, step):
    return result.tables["activation"].set_index(["node", "step"])["activation"][node, step]


def test_slider_shows_the_text_nodes_links_and_metrics_of_each_cycle(result, page):
    for step in (1, 6, 17):
        page.fill("#slider", str(step - 1))
        graph = result.frames[step - 1].to_networkx()
        assert page.inner_text("#position") == f"Cycle {step} of 17"
        assert page.inner_text(".passage.current") == result.model.text.passages[step - 1].text
        assert set(list_drawn_nodes(page)) == set(graph)
        weights = {frozenset(ends): weight for *ends, weight in list_drawn_links(page)}
        expected = {frozenset(ends): weight for *ends, weight in graph.edges(data="weight")}
        assert weights == pytest.approx(expected, rel=0.001)
        node_chart = page.locator("#charts figure", has_text="Nodes").first
        assert node_chart.locator("output").inner_text() == str(len(graph))
    assert "7" in page.locator("#parameters tr", has_text="seed").inner_text()


def test_active_nodes_are_orange_and_inactive_nodes_blue(page):
    page.fill("#slider", "4")
    red, _, blue = get_pixel(page, "storm")
    assert red > 200 > 60 > blue
    page.fill("#slider", "11")
    red, _, blue = get_pixel(page, "storm")
    assert blue > red


def test_playback_keys_and_clicks_change_the_step(page):
    page.clock.install(time=0)
    page.clock.pause_at(60)
    page.click("#play")
    page.clock.run_for(3000)
    assert (page.inner_text("#play"), page.inner_text("#position")) == ("Pause", "Cycle 3 of 17")
    page.click("#play")
    page.clock.run_for(3000)
    assert (page.inner_text("#play"), page.inner_text("#position")) == ("Play", "Cycle 3 of 17")
    page.clock.resume()
    page.dispatch_event(".passage[data-step='9']", "click")
    for key, step in [("ArrowRight", 10), ("PageDown", 11), ("PageUp", 10), ("ArrowLeft", 9)]:
        page.keyboard.press(key)
        assert page.inner_text("#position") == f"Cycle {step} of 17"
    width = page.locator("#landscape svg").bounding_box()["width"]
    page.click("#landscape svg", position={"x": width - 15, "y": 20})
    assert page.inner_text("#position") == "Cycle 17 of 17"


def test_click_opens_details_that_follow_the_step(result, page):
    page.mouse.click(*get_page_position(page, "storm"))
    assert page.inner_text("#details-title") == "storm"
    assert evaluate_state(page, "network.camera.pose.zoom") > 1
    assert set(result.graph["storm"]) <= set(list_drawn_nodes(page))
    assert page.locator("#details-occurrences mark").all_inner_texts() == ["storm", "storm"]
    assert page.get_attribute("#details-chart .curve", "d").count("L") == 16
    for step in (5, 16):
        page.fill("#slider", str(step - 1))
        links = result.frames[step - 1].to_networkx()["storm"]
        values, bars = read_values(page, "#details-values"), read_bars(page, "#details-neighbors")
        assert values["activation"] == f"{get_activation(result, 'storm', step):.3g}"
        expected = {name: data["weight"] for name, data in links.items()}
        assert dict(bars) == pytest.approx(expected, rel=0.01)
        assert bars == sorted(bars, key=lambda bar: -bar[1])
    page.click("#details-occurrences button")
    assert page.inner_text("#position") == "Cycle 5 of 17"
    neighbor = read_bars(page, "#details-neighbors")[0][0]
    page.click("#details-neighbors button")
    assert page.inner_text("#details-title") == neighbor


def test_tooltip_follows_the_step(result, page):
    page.mouse.move(*get_page_position(page, "tower"))
    for step in (17, 16):
        expected = get_activation(result, "tower", step)
        assert f"At cycle {step}" in page.inner_text("#tip")
        assert float(read_values(page, "#tip")["activation"]) == pytest.approx(expected, rel=0.01)
        page.keyboard.press("ArrowLeft")


def test_search_finds_an_inflected_form_and_goes_to_its_first_cycle(page):
    page.fill("#slider", "0")
    page.fill("#search", "SWEPT")
    assert "not there yet" in page.inner_text("#found")
    page.press("#search", "Enter")
    assert page.inner_text("#position") == "Cycle 5 of 17"
    assert (page.inner_text("#details-title"), page.inner_text(".found")) == ("sweep", "swept")
    page.fill("#search", "zebra")
    assert page.inner_text("#found") == "No match"


def test_keyboard_selects_zooms_and_closes(result, page):
    largest = result.nodes.nlargest(2, "summed_activation")["Label"].tolist()
    page.focus("canvas")
    page.keyboard.press("+")
    assert evaluate_state(page, "network.camera.pose.zoom") == 1.5
    for label in largest:
        page.keyboard.press("ArrowDown")
        assert page.inner_text("#details-title") == label
    page.keyboard.press("/")
    page.keyboard.type("boat\n")
    assert page.inner_text("#details-title") == "boat"
    page.keyboard.press("Escape")
    assert page.is_hidden("#details")
    assert page.evaluate("document.activeElement.id") == "network-canvas"


def test_drag_moves_one_node_without_selecting_it(page):
    (x, y), other_position = get_page_position(page, "light"), get_page_position(page, "boat")
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 60, y + 30, steps=2)
    page.mouse.up()
    assert get_page_position(page, "light") == pytest.approx((x + 60, y + 30), abs=1)
    assert get_page_position(page, "boat") == other_position
    assert page.is_hidden("#details")


def test_filters_and_colors_match_the_graph(result, page):
    graph = result.graph
    page.click("#filter-menu summary")
    page.fill("#filter-degree", "5")
    assert set(list_drawn_nodes(page)) == {node for node, degree in graph.degree if degree >= 5}
    page.click("#filter-reset")
    page.fill("#filter-weight", "50")
    threshold = evaluate_state(page, "store.filters.minWeight")
    weights = [weight for *_, weight in graph.edges(data="weight")]
    kept_count = sum(float(f"{weight:.4g}") >= threshold * (1 - 1e-6) for weight in weights)
    assert 0 < len(list_drawn_links(page)) == kept_count < len(weights)
    page.click("#filter-reset")
    page.select_option("#filter-links", "1")
    links = list_drawn_links(page)
    assert len(links) <= len(graph)
    for node in graph:
        strongest = max(data["weight"] for data in graph[node].values())
        assert max(link[2] for link in links if node in link) == pytest.approx(strongest, rel=0.001)
    page.select_option("#color-by", "community")
    colors = evaluate_state(page, "run.labels.map((key, i) => [key, network.coloring.colors[i]])")
    communities = kn.metrics.communities(graph)
    assert len({color for _, color in colors}) > 3
    assert len({color for node, color in colors if node in communities[0]}) < 3


def test_node_table_sorts_and_selects(result, page):
    page.click("#tab-nodes")
    for largest_first in (True, False):
        page.get_by_role("button", name="strength", exact=True).click()
        expected = result.nodes.sort_values("strength", ascending=not largest_first)["Label"]
        assert page.locator("#view-nodes td button").all_inner_texts()[:3] == list(expected[:3])
    page.click("#view-nodes td button")
    assert page.inner_text("#details-title") == expected.iloc[0]


def test_export_writes_the_view_as_png_and_svg(result, page, tmp_path):
    wait_until_drawn(page)
    for extension in ("png", "svg"):
        page.click("#export-menu summary")
        with page.expect_download() as download:
            page.click(f"#export-{extension}")
        download.value.save_as(tmp_path / f"view.{extension}")
    image = matplotlib.image.imread(tmp_path / "view.png")
    assert image.shape[1] == 3 * evaluate_state(page, "network.camera.width")
    assert image.std() > 0.02
    root = ET.parse(tmp_path / "view.svg").getroot()
    assert len(root.findall(".//{*}line")) == result.graph.number_of_edges()
    assert "light" in [element.text for element in root.findall(".//{*}text")]


def test_dark_theme_follows_the_system_and_the_switch(path, open_page):
    page = open_page(path, color_scheme="dark")
    corner = "Math.max(...network.context.getImageData(0, 0, 1, 1).data.slice(0, 3))"
    assert evaluate_state(page, corner) < 60
    page.click("#theme")
    assert evaluate_state(page, corner) == 255


@pytest.mark.parametrize(("width", "height"), [(1024, 768), (1920, 1080), (390, 844)])
def test_labels_do_not_overlap_and_the_page_fits(path, open_page, width, height):
    page = open_page(path, width, height)
    labels = evaluate_state(page, "network.scene.labels")
    assert len(labels) > (40 if width > 800 else 12)
    for a, b in combinations(labels, 2):
        is_beside = a["right"] <= b["left"] or b["right"] <= a["left"]
        assert is_beside or a["bottom"] <= b["top"] or b["bottom"] <= a["top"]
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    hint_widths = page.eval_on_selector_all("td.hint", "cells => cells.map(c => c.clientWidth)")
    assert min(hint_widths) > 140


def test_touch_taps_pinches_and_scrolls_the_page(path, open_page):
    page = open_page(path, 390, 844, has_touch=True, is_mobile=True)
    session = page.context.new_cdp_session(page)

    def perform_gesture(*frames):
        for index, points in enumerate([*frames, []]):
            event_type = "touchStart" if not index else "touchMove" if points else "touchEnd"
            touch_points = [{"x": x, "y": y, "id": i} for i, (x, y) in enumerate(points)]
            session.send(
                "Input.dispatchTouchEvent", {"type": event_type, "touchPoints": touch_points}
            )
        wait_until_drawn(page)

    page.touchscreen.tap(*get_page_position(page, "light"))
    assert page.inner_text("#details-title") == "light"
    assert page.locator("#details-title").bounding_box()["y"] < 760
    page.keyboard.press("Escape")
    page.locator("canvas").scroll_into_view_if_needed()
    wait_until_drawn(page)
    y, scroll_offset = page.locator("canvas").bounding_box()["y"] + 150, page.evaluate("scrollY")
    perform_gesture(*([(195, y - gap), (195, y + gap)] for gap in range(40, 121, 20)))
    assert evaluate_state(page, "network.camera.pose.zoom") == pytest.approx(3, rel=0.05)
    assert page.evaluate("[scrollY, visualViewport.scale]") == [scroll_offset, 1]
    perform_gesture(*([(195, y - distance)] for distance in range(0, 161, 40)))
    assert page.evaluate("scrollY") > scroll_offset + 80


def test_update_keeps_positions_and_state_and_highlights_changes(result, page):
    def update(run, **options):
        data = json.loads(to_json(build_result_data(run)))
        page.evaluate("([data, options]) => viewer.update(data, options)", [data, options])

    page.fill("#slider", "8")
    select_by_search(page, "storm")
    page.click("#zoom-in")
    state, position = page.evaluate("viewer.getState()"), get_page_position(page, "tower")
    change_count = "network.changes.nodes.size + network.changes.links.size"
    update(result)
    assert evaluate_state(page, change_count) == 0
    other_result = kn.Landscape(decay=0.8, rng=7).run()
    positions = "[network.layout.x, network.layout.y]"
    layout = evaluate_state(page, positions)
    for options in ({}, {"keepBaseline": True}):
        update(other_result, **options)
        assert evaluate_state(page, change_count) > 10
    assert evaluate_state(page, positions) == layout
    assert page.evaluate("viewer.getState()") == state
    assert page.locator("#details-chart .previous").count() == 1
    page.click("#play")
    update(result)
    assert page.inner_text("#play") == "Pause"
    update(result, reset=True)
    assert (page.inner_text("#play"), page.is_hidden("#details")) == ("Play", True)
    page.evaluate("state => viewer.setState(state)", state)
    assert get_page_position(page, "tower") == pytest.approx(position)


def test_user_text_is_not_interpreted_as_markup(tmp_path, open_page):
    labels = ["😀 </script><b>", "<img src=x onerror=alert(1)>", "<!-- {{ 7 * 7 }}"]
    text = kn.Text.from_cycles([labels], title=labels[1])
    html = render_standalone_report(kn.Landscape(text).run())
    (tmp_path / "page.html").write_text(html, encoding="utf-8")
    page = open_page(tmp_path / "page.html")
    page.mouse.move(*get_page_position(page, labels[1]))
    assert page.locator("#text [data-node]").all_inner_texts() == labels
    assert page.inner_text("h1") == page.inner_text("#tip b") == labels[1]
    select_by_search(page, "<img")
    page.click("#tab-nodes")
    assert page.inner_text("#details-title") == labels[1]
    assert page.locator("img, a").count() == 0
