"""HTML for notebooks: a result as its live report, and a text or model as a short summary."""

import textwrap
from collections import Counter
from collections.abc import Mapping, Sequence

from knownet.core.display import Passage
from knownet.core.result import Result
from knownet.core.simulation import Simulation
from knownet.report.pages.render import format_value, render_template
from knownet.report.pages.report import render_standalone_report
from knownet.text.propositions import Propositions
from knownet.text.units import Text
from knownet.utils.formatting import format_count, format_list
from knownet.utils.progress import quiet

_MAX_EXCERPT_LENGTH = 200
_MAX_LISTED_UNITS = 8
_MAX_LISTED_NOTES = 5


def render_html(value: object) -> str | None:
    """Return the HTML that displays `value` in a notebook, or None for an unsupported type."""
    match value:
        case Result():
            with quiet():
                return embed_page(render_standalone_report(value), repr(value).strip("<>"))
        case Simulation():
            return _summarize_model(value)
        case Text():
            return _summarize_text(value)
        case Propositions():
            return _summarize_propositions(value)
    return None


def embed_page(page: str, caption: str) -> str:
    """Return a sandboxed iframe that isolates the scripts and styles of `page`."""
    return render_template("notebook_frame.html", page=page, caption=caption)


def _summarize_model(model: Simulation) -> str:
    display, learner_count = model.display(), len(model.learners_by_id)
    parameters = model.learner.params.model_dump() if learner_count else {}
    rows = {
        "Input": display.title if model.get_loaded_input() is not None else "",
        "Progress": f"{model.steps:,} of {format_count(model.total_steps, display.step)}",
        "Learners": format_count(learner_count, display.learner),
        "Parameters": ", ".join(
            f"{name} = {'varied' if name in model.varied else format_value(value)}"
            for name, value in parameters.items()
        ),
        "Seed": str(model.seed),
    }
    return _render_summary(type(model).__name__, display.subtitle, rows, model.input_notes)


def _summarize_text(text: Text) -> str:
    counts = Counter(text.labels[index] for cycle in text.cycles for index in cycle)
    frequent_labels = [label for label, _ in counts.most_common(_MAX_LISTED_UNITS)]
    rows = {
        "Opening": _format_opening(text.passages),
        "Most frequent": ", ".join(frequent_labels) if text.has_word_units else "",
        "Language": text.language,
    }
    size = f"{format_count(len(text.units), 'unit')} in {format_count(len(text.cycles), 'cycle')}"
    return _render_summary(text.title, size, rows, text.notes)


def _summarize_propositions(text: Propositions) -> str:
    def list_labels(kind: str) -> str:
        return format_list([unit.label for unit in text.units if unit.kind == kind], 3)

    rows = {
        "Opening": _format_opening(text.passages),
        "Prior knowledge": list_labels("K"),
        "Inferences": list_labels("INF"),
        "Contradictions": format_list(
            [f"{text.ids[i]} and {text.ids[j]}" for i, j in text.contradictions]
        ),
    }
    size = format_count(len(text.units), "proposition")
    size += f" in {format_count(len(text.cycles), 'cycle')}"
    return _render_summary(text.title, size, rows, text.notes)


def _format_opening(passages: Sequence[Passage]) -> str:
    sentences = [passage.text for passage in passages[:10] if not passage.heading]
    return textwrap.shorten(" ".join(sentences), _MAX_EXCERPT_LENGTH, placeholder=" …")


def _render_summary(
    title: str, subtitle: str, rows: Mapping[str, str], notes: Sequence[str]
) -> str:
    """Return a heading and a table of the non-empty `rows` and the first `notes`."""
    entries = [*rows.items(), *(("Note", note) for note in notes[:_MAX_LISTED_NOTES])]
    return render_template(
        "notebook_summary.html",
        title=title,
        subtitle=subtitle,
        rows=[(name, value) for name, value in entries if value],
    )
