"""The display of results, texts and models in a notebook."""

import subprocess
import sys
from pathlib import Path

import lxml.html
import nbformat
import pytest
from nbclient import NotebookClient
from playwright.sync_api import expect

import knownet as kn
from knownet.models.registry import MODELS, get_model_class

EXAMPLE_PATH = Path(__file__).parents[2] / "scenarios/notebook_tour.ipynb"
MARKUP = '"></iframe><img src=x onerror=alert(1)> &amp; </script>'


def get_display_text(value):
    return " ".join(" ".join(lxml.html.fromstring(value._repr_html_()).itertext()).split())


def test_example_notebook_runs_and_its_reports_are_live(tmp_path, monkeypatch, open_page, file):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    notebook = nbformat.read(EXAMPLE_PATH, as_version=4)
    NotebookClient(notebook, timeout=300).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output.output_type for output in outputs] == ["execute_result"] * 6

    html = "".join(output.data["text/html"] for output in outputs)
    page = open_page(file("notebook.html", f'<meta charset="utf-8">{html}'), width=1000)
    reading, misconception = (page.locator("iframe").nth(i).content_frame for i in range(2))
    expect(misconception.locator("#summary")).to_contain_text("did not survive")
    reading.locator("#slider").fill("0")
    reading.locator("#forward").click()
    expect(reading.locator("#position")).to_have_text("Cycle 2 of 17")
    reading.locator("#theme").click()  # The sandbox has no storage.


def test_markup_in_a_text_is_displayed_as_text(open_page, file):
    text = kn.Text.from_cycles([[MARKUP], ["rain"]], title=MARKUP)
    propositions = kn.Propositions.from_rows([("T1", 1, "FALL(rain)")], title=MARKUP)
    model = kn.Landscape(text)
    values = text, propositions, model, model.run()
    page = open_page(file("notebook.html", "".join(value._repr_html_() for value in values)))
    assert page.locator("img, script").count() == 0
    assert page.inner_text("body").count(MARKUP) == 4  # three titles and the text's opening
    assert "allow-same-origin" not in page.get_attribute("iframe", "sandbox")
    expect(page.frame_locator("iframe").locator("h1")).to_have_text(MARKUP)


@pytest.mark.parametrize("name", MODELS)
def test_model_summary_shows_progress_and_does_not_advance_the_model(name):
    model = get_model_class(name)(rng=7)
    model.step()
    summary = get_display_text(model)
    assert f"Progress 1 of {model.total_steps} " in summary
    assert "Seed 7" in summary
    assert model.steps == 1


def test_model_summary_marks_varied_parameters():
    summary = get_display_text(kn.Landscape(vary={"capacity": [2, 3]}))
    assert "2 readers" in summary
    assert "decay = 0.1, capacity = varied" in summary


def test_summary_of_a_long_text_is_short():
    text = kn.Text.from_prose("Wolves hunt deer. Deer eat grass. " * 500)
    summary = get_display_text(text)
    assert "5 units in 1,000 cycles" in summary
    assert "Most frequent deer, " in summary
    assert len(summary) < 400


def test_result_before_the_first_step_displays(open_page, file):
    page = open_page(file("notebook.html", kn.Landscape().result()._repr_html_()))
    expect(page.frame_locator("iframe").locator("h1")).to_have_text("The Keeper's Lamp")


def test_report_layer_is_imported_only_for_display():
    script = """
import sys
from knownet.text.units import Text
text = Text.from_cycles([["rain"]])
assert "knownet.report" not in sys.modules
assert "rain" in text._repr_html_()
"""
    subprocess.run([sys.executable, "-c", script], check=True)
