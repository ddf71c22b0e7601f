"""The figure files of a result. Matplotlib is imported only if a figure is drawn."""

import base64
import tempfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from knownet import plot
from knownet.errors import ParameterError

if TYPE_CHECKING:
    from knownet.core.result import Result


def parse_figure_formats(figures: str | Iterable[str]) -> list[str]:
    """Return the validated formats in `figures`; a string separates them with commas."""
    names = figures.split(",") if isinstance(figures, str) else figures
    formats = [name.strip(". ").lower() for name in names if name]
    for name in formats:
        if name not in ("png", "svg", "pdf"):
            raise ParameterError(f"figures must be png, svg or pdf, not {name}")
    return formats


def write_figures(result: Result, directory: Path, formats: list[str]) -> None:
    """Save the common figures and those that are registered for the model."""
    from knownet.plot.registry import get_figures
    from knownet.plot.series import Activity

    functions: dict[str, Callable[[Result], Any]] = {
        "network": lambda run: plot.network(run.graph),
        "degrees": lambda run: plot.degree_distribution(run.graph_arrays),
        "metrics": lambda run: plot.metrics(run.first_learner_result),
        "landscape": lambda run: (
            Activity.from_result(run.first_learner_result) and plot.landscape(run)
        ),
        **get_figures(type(result.model)).functions,
    }
    for name, draw in functions.items():
        if (drawing := draw(result)) is not None:
            save_figures({name: drawing}, directory, formats)


def save_figures(drawings: Mapping[str, Any], directory: Path, formats: Iterable[str]) -> None:
    """Save each figure under its name in each of `formats`, and close it."""
    suffixes = list(dict.fromkeys(formats))
    for name, drawing in drawings.items():
        for suffix in suffixes:
            plot.save(drawing, directory / f"{name}.{suffix}", close=suffix == suffixes[-1])


def encode_report_figures(result: Result) -> dict[str, str]:
    """Return the figures that the model's report embeds, as data URLs by name."""
    from knownet.plot.registry import get_figures

    figures = get_figures(type(result.model))
    drawings = ((name, figures.functions[name](result)) for name in figures.in_report)
    return {name: encode_figure(drawing) for name, drawing in drawings if drawing is not None}


def encode_figure(drawing: Any) -> str:
    """Return a figure as an SVG data URL, and close it."""
    with tempfile.TemporaryDirectory() as directory:
        plot.save(drawing, path := Path(directory, "figure.svg"))
        return "data:image/svg+xml;base64," + base64.b64encode(path.read_bytes()).decode()
