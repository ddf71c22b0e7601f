"""Fixtures and settings for the tests and the docstring examples."""

import json
import os
import shutil
import signal
import subprocess
from importlib.util import find_spec
from pathlib import Path

import matplotlib
import pytest
from hypothesis import settings

# A background job ignores Ctrl-C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)
matplotlib.use("agg")
settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

ROOT = Path(__file__).parent


def missing(reason):
    """Skip a test whose external dependency is absent; in CI, fail it."""
    (pytest.fail if os.environ.get("KNOWNET_NO_SKIPS") else pytest.skip)(reason)


def pytest_runtest_setup(item):
    if item.get_closest_marker("embeddings") and not find_spec("sentence_transformers"):
        missing("install the extra embeddings")


@pytest.fixture(scope="session")
def data():
    """The directory of outside data."""
    directory = os.environ.get("KNOWNET_DATA")
    if not directory or not Path(directory).is_dir():
        missing("set KNOWNET_DATA to the directory of outside data")
    return Path(directory).resolve()


@pytest.fixture(scope="session")
def english_parser():
    """The name of an installed English spaCy pipeline."""
    return require_pipeline("en_core_web_sm")


@pytest.fixture(scope="session")
def german_parser():
    """The name of an installed German spaCy pipeline."""
    return require_pipeline("de_core_news_md")


def require_pipeline(name):
    """Return `name` if spaCy and that pipeline are installed, and otherwise skip."""
    if not find_spec("spacy") or not find_spec(name):
        missing(f"install the extra parser, and run: python -m spacy download {name}")
    return name


@pytest.fixture
def file(tmp_path):
    """Write a file of text or bytes, and return its path."""

    def write(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content.encode(encoding) if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Run a command in an empty directory; returns its status, output and error output."""
    from knownet.cli.main import run
    from knownet.utils.progress import quiet

    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        with quiet():
            status = run([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return call


@pytest.fixture(scope="session")
def gephi_accepts(data):
    """Check a file against the GEXF schema, and return what Gephi Lite's parser reads."""
    from lxml import etree

    parser = ROOT / "tests/gephi_lite"
    if not shutil.which("node") or not (parser / "node_modules").is_dir():
        missing("run `npm install` in tests/gephi_lite to get Gephi Lite's parser")
    schema = etree.RelaxNG(etree.parse(data / "gexf-schema/gexf.rng"))

    def check(path):
        schema.assertValid(etree.parse(path))
        command = ["node", parser / "parse.js", path]
        return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)

    return check


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    names = ("chromium", "chromium-browser", "google-chrome")
    executable = next(filter(None, map(shutil.which, names)), None)
    if not executable:
        missing("install Chromium to test the pages")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=executable)
        yield chromium
        chromium.close()


@pytest.fixture
def open_page(browser):
    """Open a file in Chromium. The test fails on a script error or a request."""
    errors, pages = [], []

    def open_file(path, width=1440, height=900, **options):
        page = browser.new_page(viewport={"width": width, "height": height}, **options)
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("dialog", lambda dialog: (errors.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda r: r.is_navigation_request() or errors.append(r.url))
        page.goto(Path(path).resolve().as_uri())
        pages.append(page)
        return page

    yield open_file
    for page in pages:
        page.close()
    assert not errors
