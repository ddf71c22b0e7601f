"""The figure registry and the fallback fonts."""

import subprocess
import sys

import matplotlib.pyplot as plt
import networkx as nx
import pytest
from matplotlib.font_manager import fontManager

import knownet as kn
from conftest import missing
from knownet.plot.registry import get_figures


def draw_step_counts(result):
    _, ax = plt.subplots()
    ax.plot(result.steps["step"])
    return ax


def test_registered_figures_are_saved_and_embedded(tmp_path):
    class CustomGrowth(kn.ConceptMapGrowth):
        pass

    functions = {"step_counts": draw_step_counts, "omitted": lambda result: None}
    kn.plot.register_figures(CustomGrowth, functions, in_report=["step_counts", "omitted"])
    kn.save(CustomGrowth(rng=1).run(), tmp_path, figures="svg")
    assert {"step_counts", "node_by_node"} <= {path.stem for path in tmp_path.glob("*.svg")}
    assert not (tmp_path / "omitted.svg").exists()
    assert 'alt="step counts"' in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert list(get_figures(kn.ConceptMapGrowth).functions) == ["node_by_node"]


def test_model_name_does_not_select_figures():
    class CustomMemory(kn.Simulation):
        name = "memory"

    assert not get_figures(CustomMemory).functions
    assert "degree_tail" in get_figures(kn.AssociativeMemory).functions


@pytest.mark.parametrize(
    ("model_class", "name", "in_report", "message"),
    [
        (dict, "steps", [], "Simulation subclass"),
        (kn.Landscape, "../steps", [], "identifier"),
        (kn.Landscape, "steps", ["step"], "in_report has 'step'"),
    ],
)
def test_invalid_registration_is_rejected(model_class, name, in_report, message):
    with pytest.raises(kn.ParameterError, match=message):
        kn.plot.register_figures(model_class, {name: draw_step_counts}, in_report=in_report)


def test_report_without_figures_does_not_import_matplotlib(tmp_path):
    source = (
        "import sys, knownet as kn; kn.save(kn.Landscape().run(), 'out');"
        "print('matplotlib' in sys.modules)"
    )
    process = subprocess.run([sys.executable, "-c", source], cwd=tmp_path, capture_output=True)
    assert process.stdout.strip() == b"False"


def test_japanese_labels_use_an_installed_font():
    if not any("CJK" in font.name for font in fontManager.ttflist):
        missing("install a CJK font, such as fonts-noto-cjk")
    ax = kn.plot.network(nx.Graph([("雨", "かさ")]))
    ax.figure.canvas.draw()  # A missing glyph is a warning, which fails the test.
    assert all(len(text.get_fontfamily()) > 1 for text in ax.texts[:2])
    ax.texts[0].set_fontfamily("DejaVu Sans")
    with pytest.warns(UserWarning, match="Glyph"):
        ax.figure.canvas.draw()
    plt.close(ax.figure)
