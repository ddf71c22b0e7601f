"""The panels and further timelines that a user's model adds to its report."""

import numpy as np
import pandas as pd

import knownet as kn
from knownet.core.display import Passage
from knownet.core.panels import GridPanel, Shade, TablePanel, TextPanel
from knownet.graphs.timeline import Timeline


class PanelLearner(kn.Learner):
    def step(self):
        self.network.link(f"a{self.model.steps}", "b")

    def panels(self):
        values = np.array([[[0.0, np.nan]], [[1.0, 0.5]]])
        texts = [[["no", ""]], [["yes", "<b>"]]]
        return [
            TablePanel("Marks", "", pd.DataFrame({"who": ["<i>"], "mark": [0.5]})),
            GridPanel("Grid", "", ["r"], ["c", "d"], [1, 2], values, texts, ("low", "high")),
            TextPanel("Text", "", [Shade(2, 0, 3, 0.8)], ("low", "high"), {1: "weak"}),
        ]

    def timelines(self):
        network, frames = kn.MatrixNetwork(), []
        for name in "xyz":
            network.link(name, "hub")
            frames.append(network.snapshot())
        return {"inner": Timeline.from_frames(frames, [0, 5, 9])}


class PanelModel(kn.Simulation):
    learner_class = PanelLearner

    def display(self):
        return kn.Display("Lesson", passages=[Passage("One."), Passage("Two words.")])


def test_user_model_page_has_summary_panels_and_further_timelines(
    tmp_path, open_page, gephi_accepts
):
    kn.save(PanelModel(2).run(), tmp_path)
    page = open_page(tmp_path / "report.html")
    assert page.inner_text("#summary").startswith(
        "After 2 steps, the network has 3 nodes and 2 links; at step 1 it had 2 nodes and 1 link."
    )
    assert page.locator(".data td").all_inner_texts() == ["<i>", "0.5"]
    assert page.locator(".heat td").all_inner_texts() == ["yes", "<b>"]
    page.fill("#slider", "0")
    assert page.locator(".heat td").all_inner_texts() == ["no", ""]
    assert page.text_content(".shaded") == "▲ weak One. Two words. "
    assert page.inner_text(".shaded span") == "Two"
    page.click(".page-links a")
    page.wait_for_selector("#summary:not(:empty)")
    assert page.inner_text("#position") == "Step 9 of 9"
    for name in ("inner.gexf", "inner_timeline.gexf"):
        assert len(gephi_accepts(tmp_path / name)["edges"]) == 3
