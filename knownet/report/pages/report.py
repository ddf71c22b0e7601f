"""The pages of a run."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from knownet.core.panels import TablePanel
from knownet.core.result import Result
from knownet.report.explanations.default import describe_timeline
from knownet.report.explanations.explanation import Explanation
from knownet.report.explanations.registry import explain_result
from knownet.report.figures import encode_report_figures
from knownet.report.pages.data import MAX_DATA_BYTES, build_page_data
from knownet.report.pages.render import render_template
from knownet.report.record import build_run_record
from knownet.report.view import View
from knownet.utils.threads import limit_blas_threads

FILE_DESCRIPTIONS = {
    "graph.gexf": "The final network, laid out for Gephi",
    "timeline.gexf": "The network over time, for Gephi's timeline",
    "nodes.csv": "One row per node",
    "edges.csv": "One row per link",
    "steps.csv": "Metrics at each step",
    "activation.csv": "Activation of each node at each step",
    "learners.csv": "Each learner's parameters and outcome",
    "class_steps.csv": "What was recorded of each learner at each step",
    "run.json": "What is needed to repeat this run",
}

_MAX_IMAGE_BYTES = 3_000_000  # summed over the figures of a page


def build_result_data(result: Result) -> dict[str, Any]:
    """Return the data for the viewer's ``update``, without writing files or drawing figures."""
    with limit_blas_threads():
        view = View.from_result(result.first_learner_result)
        return _build_report_data(result, view, explain_result(result), MAX_DATA_BYTES)


def render_standalone_report(result: Result) -> str:
    """Return the report as a page that links to no other file."""
    with limit_blas_threads():
        view, record = View.from_result(result.first_learner_result), build_run_record(result)
        return render_report(result, view, explain_result(result), {}, record | {"files": []})


def render_report(
    result: Result,
    view: View,
    explanation: Explanation,
    extra_views: Mapping[str, View],
    record: Mapping[str, Any],
    index_url: str | None = None,
) -> str:
    """Return ``report.html``.

    Parameters
    ----------
    extra_views
        The further timelines, whose pages are in the same directory.
    record
        The content of ``run.json``.
    index_url
        The relative URL of a page that lists this run, if there is one.
    """
    filenames = [name for name in record["files"] if not name.endswith(".html")]
    descriptions = {**FILE_DESCRIPTIONS, **view.display.files}
    for name in extra_views:
        descriptions[f"{name}.gexf"] = f"The final graph of {name.replace('_', ' ')}, for Gephi"
        descriptions[f"{name}_timeline.gexf"] = "The same over time"
    images, image_bytes = {}, 0
    for name, url in encode_report_figures(result).items():
        if image_bytes + len(url) <= _MAX_IMAGE_BYTES:
            images[name] = url
            image_bytes += len(url)
    return render_template(
        "report.html",
        display=view.display,
        data=_build_report_data(result, view, explanation, MAX_DATA_BYTES - image_bytes),
        record=record,
        declarations=result.model.parameter_class.get_declarations(),
        images=images,
        extra_displays={name: extra_view.display for name, extra_view in extra_views.items()},
        files={
            name: descriptions.get(name, "")
            for name in [*descriptions, *filenames]
            if name in filenames
        },
        index_url=index_url,
    )


def render_extra_view(view: View, name: str, run_explanation: Explanation) -> str:
    """Return the page of a further timeline, with the node labels of `run_explanation`."""
    labels, tags = run_explanation.labels, run_explanation.tags
    sentences = describe_timeline(view.timeline, view.display, labels)
    data = build_page_data(view, Explanation(sentences, labels=labels, tags=tags))
    return render_template("view.html", display=view.display, data=data, name=name)


def _build_report_data(
    result: Result, view: View, explanation: Explanation, max_bytes: int
) -> dict[str, Any]:
    """Return the page data, with a table of all learners if `result` is that of a class."""
    display, model = view.display, result.model
    if "learner" in result.records:
        columns = dict.fromkeys(["learner", *model.varied, *result.summary])
        help_text = "Each learner's outcome; learners.csv has their parameters too."
        panel = TablePanel("The class", help_text, result.learners[list(columns)])
        explanation = replace(explanation, panels=[*explanation.panels, panel])
        learner = f"{display.learner} {result.numbers[0]} of {len(result.numbers):,}"
        view = replace(view, display=replace(display, subtitle=f"{display.subtitle} · {learner}"))
    data = build_page_data(view, explanation, max_bytes)
    if model.links != "all":
        data["notes"].insert(0, f"The graph has each node's {model.links} strongest links.")
    return data
