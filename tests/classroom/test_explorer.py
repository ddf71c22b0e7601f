"""The explorer, started from the command line and driven in a browser."""

import http.client
import json
import os
import resource
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import urlsplit

import networkx as nx
import pytest
import uvicorn
from playwright.sync_api import expect

import knownet as kn
from knownet.classroom.explorer.runs import RunManager
from knownet.classroom.explorer.server import create_app
from knownet.models.registry import MODELS, get_model_class

COMMAND = [sys.executable, "-m", "knownet", "explore", "--no-browser", "--json"]
PROSE = "Wolves hunt deer. Deer eat grass. Grass needs rain."
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}


@pytest.fixture(scope="module")
def url():
    with subprocess.Popen(COMMAND, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as server:
        yield json.loads(server.stdout.readline())["url"]
        server.send_signal(signal.SIGINT)
        assert b"Traceback" not in server.communicate(timeout=60)[1]


@pytest.fixture
def open_tab(browser, url):
    """Open the explorer. Tabs with the same options share a browser context."""
    contexts, errors = {}, []

    def open_model(model="landscape", **options):
        if (key := repr(options)) not in contexts:
            contexts[key] = browser.new_context(
                **{"viewport": {"width": 1500, "height": 900}} | options
            )
        page = contexts[key].new_page()
        page.set_default_timeout(120_000)
        page.on("pageerror", lambda error: errors.append(error))
        allowed = (url, "data:", "blob:")
        page.on(
            "request", lambda request: request.url.startswith(allowed) or errors.append(request)
        )
        page.goto(f"{url}#{model}")
        wait_for_run(page)
        return page

    yield open_model
    for context in contexts.values():
        context.close()
    assert not errors


def wait_for_run(page):
    page.wait_for_selector("#result[aria-busy=false]")
    assert page.text_content("#error") == ""


def move_slider(page, label, value):
    page.get_by_role("slider", name=label, exact=True).fill(value)
    wait_for_run(page)


def paste_text(page, text):
    page.fill("#pasted-text", text)
    wait_for_run(page)


def select_model(page, name):
    page.select_option("#model", name)
    wait_for_run(page)


def download_graph(page):
    with page.expect_download() as download:
        page.click("text=graph.gexf")
    return nx.read_gexf(download.value.path())


def get_outcome(page, label):
    return page.locator(".outcome", has=page.get_by_text(label, exact=True))


def get_view_state(page, model="landscape"):
    return json.loads(page.evaluate(f"sessionStorage['knownet-explorer:view:{model}']"))


def test_slider_keeps_the_view_and_updates_the_download(open_tab):
    page = open_tab()
    paste_text(page, PROSE)
    page.fill("#slider", "1")
    page.click("#zoom-in")
    page.click("#tab-nodes")
    move_slider(page, "Working memory", "3")
    state = get_view_state(page)
    move_slider(page, "Working memory", "2")
    assert page.text_content("#comparison-caption").startswith(
        "Since the last run: Working memory 3 → 2"
    )
    assert get_view_state(page) == state
    assert page.inner_text("#position") == "Cycle 2 of 3"
    assert page.is_visible("#view-nodes")
    expected = kn.Landscape(kn.Text.from_prose(PROSE), capacity=2).run().graph
    weight = download_graph(page)["deer"]["grass"]["weight"]
    assert weight == pytest.approx(expected["deer"]["grass"]["weight"])


def test_playback_continues_through_a_slider_move(open_tab):
    page = open_tab()
    page.select_option("#speed", "0.5")
    page.click("#play")
    move_slider(page, "Working memory", "2")
    assert page.inner_text("#play") == "Pause"


def test_drag_is_compared_with_the_run_before_it(open_tab):
    page = open_tab()
    slider = page.get_by_role("slider", name="Working memory").bounding_box()
    page.mouse.move(slider["x"] + slider["width"] / 2, y := slider["y"] + slider["height"] / 2)
    page.mouse.down()
    for share in (0.6, 0.8, 1):
        page.mouse.move(slider["x"] + slider["width"] * share, y)
        wait_for_run(page)
    page.mouse.up()
    assert "Working memory 5 → 15" in page.inner_text("#comparison-caption")
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#comparison-caption")).to_contain_text("Working memory 15 → 14.5")


def test_experiment_is_compared_with_the_defaults(open_tab):
    page = open_tab("ceci")
    move_slider(page, "Prior knowledge", "0")
    page.get_by_role("button", name="Does rereading cure").press("Enter")
    wait_for_run(page)
    expect(get_outcome(page, "Belief")).to_contain_text("given up")
    expect(get_outcome(page, "Belief")).to_contain_text("was kept")
    assert "Readings 1 → 6. Each reading" in page.inner_text("#comparison-caption")
    move_slider(page, "Readings", "2")
    assert "Each reading" not in page.inner_text("#comparison-caption")


def test_beliefs_are_editable_for_prose_and_survive_a_reload(open_tab, english_parser):
    page = open_tab("ceci")
    assert page.is_disabled("#beliefs")
    page.select_option("#source", "whale.txt")
    wait_for_run(page)
    assert "whale is a fish" in get_outcome(page, "Belief").inner_text()
    page.fill("#beliefs", "A whale has gills.\nCheese is yellow.")
    page.reload()
    wait_for_run(page)
    assert "whale has gills" in get_outcome(page, "Belief").inner_text()
    assert "Cheese is yellow" in page.inner_text("#input-notes")
    page.fill("#beliefs", "")
    wait_for_run(page)
    assert page.get_by_role("slider", name="Prior knowledge").is_disabled()


def test_reload_keeps_the_input_settings_and_step(open_tab, file):
    page = open_tab()
    paste_text(page, PROSE)
    move_slider(page, "Working memory", "2")
    page.fill("#slider", "1")
    page.reload()
    wait_for_run(page)
    assert page.input_value("#pasted-text") == PROSE
    assert page.input_value("#parameter-capacity") == "2"
    assert page.inner_text("#position") == "Cycle 2 of 3"

    page.set_input_files("#file", file("my units.csv", "cycle;text\n1;café\n2;<b>", "cp1252"))
    expect(page.locator("#source")).to_have_value("file")
    page.reload()
    wait_for_run(page)
    assert page.inner_text("#text").split() == ["café", "<b>"]


def test_back_restores_the_model_with_its_controls_and_download(open_tab):
    page = open_tab()
    move_slider(page, "Working memory", "2")
    select_model(page, "concept_map")
    page.go_back()
    expect(page.locator("#parameter-capacity")).to_have_value("2")
    wait_for_run(page)
    assert page.input_value("#model") == "landscape"
    assert "lamp" in download_graph(page)

    page.go_forward()
    page.goto("data:text/html,another page")
    page.go_back()
    wait_for_run(page)
    assert page.input_value("#model") == "concept_map"
    assert page.is_visible("#parameter-attempts")
    assert len(download_graph(page)) == 34


def test_tabs_keep_their_own_runs_and_downloads(open_tab):
    first, second = open_tab(), open_tab()
    paste_text(first, PROSE)
    for value in range(1, 10):
        move_slider(second, "Working memory", str(value))
    assert "wolf" in download_graph(first)
    assert "lamp" in download_graph(second)

    select_model(first, "multiplication")
    with first.expect_request("**/run"):
        first.fill("#parameter-iterations", "6000")
    move_slider(second, "Working memory", "2")
    wait_for_run(first)
    assert "6000" in first.inner_text("#position").replace(",", "")


def test_error_removes_the_network_and_downloads(open_tab):
    page = open_tab("ceci")
    paste_text(page, "id,cycle,proposition\nT1,1,FALL(rain)")
    page.select_option("#model", "landscape")
    expect(page.locator("#error")).to_contain_text("Misconceptions (CECI)", timeout=60_000)
    assert "--" not in page.inner_text("#error")
    for selector in ("#network-canvas", "#downloads", "#outcomes"):
        assert page.is_hidden(selector)

    page.select_option("#source", "lighthouse.txt")
    wait_for_run(page)
    page.fill("#slider", "1")
    page.fill("#parameter-decay", "7")
    expect(page.locator("#error")).to_contain_text("decay must be", timeout=60_000)
    assert page.is_hidden("#downloads")
    page.click("#reset")
    wait_for_run(page)
    assert page.inner_text("#position") == "Cycle 2 of 17"


def test_every_model_fits_a_phone_with_a_control_for_each_parameter(open_tab):
    page = open_tab(color_scheme="dark", **PHONE)
    for name in MODELS:
        select_model(page, name)
        declarations = get_model_class(name).parameter_class.get_declarations()
        assert page.locator("[id^=parameter-]").count() == len(declarations)
        assert page.locator("[id^=parameter-]:visible").count() == 3
        assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.get_by_role("slider", name="Links per concept").tap(position={"x": 340, "y": 15})
    wait_for_run(page)
    assert "▲" in get_outcome(page, "Links").inner_text()
    page.tap("#toggle-settings")
    assert page.is_hidden("#form")


def test_keyboard_reaches_the_result_and_steps_through_it(open_tab):
    page = open_tab()
    for key in ("Tab", "Enter", "PageUp"):
        page.keyboard.press(key)
    assert page.evaluate("document.activeElement.id") == "result"
    expect(page.locator("#position")).to_have_text("Cycle 16 of 17")


def test_preset_moves_the_sliders_that_were_not_set(open_tab):
    page = open_tab("concept_map")
    move_slider(page, "Links per concept", "4")
    page.click("text=Advanced")
    page.select_option("#parameter-preset", "m-G2")
    wait_for_run(page)
    assert page.get_by_role("slider", name="alpha", exact=True).input_value() == "2.5"
    assert page.input_value("#parameter-attempts") == "4"


def test_page_rejects_a_file_over_the_limit(open_tab, file):
    page = open_tab()
    page.set_input_files("#file", file("large.txt", b"a" * 10_000_001))
    expect(page.locator("#error")).to_contain_text("limit of 10 MB")


def post_expecting_error(url, body, headers=(), on_sent=lambda: None):
    """Post a request that must fail, and return the status and the response's text."""
    connection = http.client.HTTPConnection(urlsplit(url).netloc)
    with closing(connection):
        headers = {"Content-Type": "application/json", **dict(headers)}
        connection.request(
            "POST", urlsplit(url).path, json.dumps(body, ensure_ascii=False).encode(), headers
        )
        on_sent()
        response = connection.getresponse()
        assert response.status >= 400
        return response.status, response.read().decode()


def test_resource_limits_give_error_messages_and_sigint_cancels_a_run(tmp_path):
    def set_resource_limits():
        resource.setrlimit(resource.RLIMIT_DATA, (2_000_000_000,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
        resource.setrlimit(resource.RLIMIT_FSIZE, (2_000_000,) * 2)  # simulates a full disk

    def post_text(text):
        return post_expecting_error(url, {"model": "landscape", "input": {"text": text}})[1]

    def interrupt_server():
        post_text("the")  # The server has read the earlier request when it answers this one.
        server.send_signal(signal.SIGINT)

    (temp_directory := tmp_path / "mon dossier é").mkdir()
    environment = os.environ | {"TMPDIR": str(temp_directory), "PYTHONIOENCODING": "ascii"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(
        COMMAND, env=environment, preexec_fn=set_resource_limits, **pipes
    ) as server:
        try:
            url = json.loads(server.stdout.readline())["url"] + "run"
            assert "limit of 10 MB" in post_text("é" * 10 + "a" * 10**7)
            assert "cannot write" in post_text("a" * 3_000_000)
            long_run = {"model": "multiplication", "parameters": {"iterations": "100000"}}
            assert "stopped" in post_expecting_error(url, long_run, on_sent=interrupt_server)[1]
            assert b"Traceback" not in server.communicate(timeout=60)[1]
        finally:
            server.kill()
    assert not list(temp_directory.iterdir())


def test_disconnect_cancels_the_run(tmp_path):
    started, stopped = threading.Event(), threading.Event()

    class WaitingManager(RunManager):
        def execute_run(self, request, cancelled):
            started.set()
            if cancelled.wait(30):
                stopped.set()

    server = uvicorn.Server(
        uvicorn.Config(create_app(WaitingManager(tmp_path)), log_config=None, ws="none")
    )
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor(1) as executor:
        connection = http.client.HTTPConnection(*listener.getsockname())
        executor.submit(server.run, [listener])
        try:
            with closing(connection):
                connection.request(
                    "POST", "/run", '{"model": "ceci"}', {"Content-Type": "application/json"}
                )
                assert started.wait(30)
                assert not stopped.is_set()
            assert stopped.wait(30)
        finally:
            server.should_exit = True


@pytest.mark.parametrize("path", ["run", "upload", "download"])
@pytest.mark.parametrize(
    ("headers", "status"),
    [({"Content-Type": "text/plain"}, 415), ({"Host": "elsewhere.example"}, 400)],
)
def test_server_rejects_form_posts_and_foreign_hosts(url, path, headers, status):
    assert url.startswith("http://127.0.0.1:")
    assert post_expecting_error(url + path, {"model": "landscape"}, headers)[0] == status
