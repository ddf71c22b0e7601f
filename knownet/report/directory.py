"""The result directory of a run: a page, Gephi files and tables."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from knownet.core.result import Result
from knownet.errors import InputError
from knownet.io.files import PathLike
from knownet.io.graphs.gexf.writer import write_gexf, write_thinned_timeline
from knownet.io.manifest import MANIFEST_NAME, write_result_directory
from knownet.io.tables.csv_writer import write_csv
from knownet.report.explanations.registry import explain_result
from knownet.report.figures import parse_figure_formats, write_figures
from knownet.report.pages.report import render_extra_view, render_report
from knownet.report.record import build_run_record
from knownet.report.view import View, build_extra_views
from knownet.utils.progress import track_progress
from knownet.utils.threads import limit_blas_threads


def save(
    result: Result, path: PathLike, *, force: bool = False, figures: str | Iterable[str] = ()
) -> Path:
    """Write the result directory of a run, atomically.

    For a class, the page, graphs and tables show the first learner, and ``learners.csv`` and
    ``class_steps.csv`` cover all learners. ``save(result.of(7), ...)`` shows another learner.

    Parameters
    ----------
    result
        The return value of ``model.run()``.
    path
        The output directory.
    force
        Replace the files of an earlier run in `path`. Other files and the run's inputs are kept.
    figures
        Also write the figures, in any of ``"png"``, ``"svg"`` and ``"pdf"``.

    Returns
    -------
    Path
        The output directory.

    Raises
    ------
    OutputError
        If `path` is not empty and `force` is false, a file would be lost, or writing fails.
    """
    if not isinstance(result, Result):
        raise InputError(f"save takes the result of model.run(), not a {type(result).__name__}")
    return save_run(result, path, force=force, formats=parse_figure_formats(figures))


def save_run(
    result: Result,
    path: PathLike,
    *,
    force: bool = False,
    formats: Iterable[str] = (),
    index_url: str | None = None,
) -> Path:
    """Write the result directory. The report links to `index_url`, a page that lists the run."""
    result.check_graph_unmodified()
    record: dict[str, Any] = {}
    with write_result_directory(path, record, force=force) as directory, limit_blas_threads():
        record |= build_run_record(result)
        _write_run(result, record, directory, list(formats), index_url)
    return Path(path)


def _write_run(
    result: Result,
    record: dict[str, Any],
    directory: Path,
    formats: list[str],
    index_url: str | None,
) -> None:
    learner_result = result.first_learner_result
    view, extra_views = View.from_result(learner_result), build_extra_views(learner_result)
    explanation = explain_result(result)
    description = f"{result.model.name}, seed {result.seed}."

    tables = {
        "nodes": learner_result.nodes,
        "edges": learner_result.edges,
        "steps": learner_result.steps,
        **learner_result.tables,
    }
    if "learner" in result.records:
        tables |= {"learners": result.learners, "class_steps": result.records}
    for name, table in track_progress(tables.items(), "Writing tables"):
        write_csv(table, directory / f"{name}.csv")
    pruned_description = f"{description} {result.model.links_note}".strip()
    _write_gephi(view, directory / "graph.gexf", directory / "timeline.gexf", pruned_description)
    for name, extra_view in extra_views.items():
        _write_gephi(
            extra_view, directory / f"{name}.gexf", directory / f"{name}_timeline.gexf", description
        )
        page = render_extra_view(extra_view, name, explanation)
        (directory / f"{name}.html").write_text(page, encoding="utf-8")
    if formats:
        write_figures(result, directory, formats)
    files = sorted([MANIFEST_NAME, *(file.name for file in directory.iterdir())])
    page = render_report(
        result, view, explanation, extra_views, record | {"files": files}, index_url
    )
    (directory / "report.html").write_text(page, encoding="utf-8")


def _write_gephi(view: View, final_path: Path, timeline_path: Path, description: str) -> None:
    write_gexf(view.final, final_path, description)
    write_thinned_timeline(view.timeline, timeline_path, description)
