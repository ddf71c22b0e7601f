"""``knownet sweep``: a model over a grid of parameters."""

import re
import sys
from contextlib import redirect_stdout
from pathlib import Path
from subprocess import list2cmdline
from typing import TYPE_CHECKING, Annotated, Any

import typer

from knownet.cli import options as shared
from knownet.cli import read_landscape
from knownet.cli.output import print_summary, reserve_default_directory
from knownet.errors import KnownetError
from knownet.models.registry import MODELS
from knownet.sweeps.notation import parse_grid
from knownet.utils.formatting import format_count

if TYPE_CHECKING:
    from knownet.sweeps.result import Sweep

app = typer.Typer()

_READING_OPTIONS = {name: read_landscape.OPTIONS[name] for name in ("units", "cycles", "language")}
_READING_OPTIONS["encoding"] = shared.Encoding
_SHOWN_ROWS, _SHOWN_MEASURES = 12, 4


@app.command()
@shared.with_options("reading", _READING_OPTIONS)
def sweep(
    model: Annotated[
        str, typer.Argument(help=f"One of {', '.join(MODELS)}; or your own, as FILE.py:Class.")
    ],
    input: Annotated[
        Path | None, typer.Argument(help="What the model reads.  [default: its sample]")
    ] = None,
    *,
    settings: Annotated[
        list[str] | None,
        typer.Option(
            "--set",
            metavar="NAME=VALUES",
            help="A parameter's values: NAME=0.1,0.5 lists them, NAME=0..1:5 spaces five evenly, "
            "NAME=3..7 counts. Repeat it for a grid.",
        ),
    ] = None,
    replicates: Annotated[int, typer.Option(metavar="N", help="Runs at each combination.")] = 1,
    metrics: Annotated[
        bool, typer.Option("--metrics", help="Add the metrics of each run's final graph.")
    ] = False,
    jobs: Annotated[
        int | None,
        typer.Option(metavar="N", help="Maximum concurrent runs.  [default: one per core]"),
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    seed: shared.Seed = None,
    out: shared.Out = None,
    force: shared.Force = False,
    figures: Annotated[
        str, typer.Option(metavar="FORMATS", help="Of the plots: any of png,svg,pdf.")
    ] = "png",
    as_json: shared.AsJson = False,
    reading: dict[str, Any],
) -> None:
    """Run a model over a grid of parameters. The same command and --out resume it."""
    grid = parse_grid(settings or [])
    stem = re.sub(r"\W+", "_", re.split(r"[:/\\]", model)[-1].removesuffix(".py")).lower()
    output_directory = out or reserve_default_directory(f"{stem}-sweep")

    from knownet.sweeps import checkpoint, inputs, runner

    model_input = inputs.read_input(model, input, reading) if reading else input
    had_journal = (output_directory / checkpoint.JOURNAL_NAME).exists()
    try:
        with redirect_stdout(sys.stderr):  # a model's own output must not corrupt --json
            result = runner.sweep(
                model, grid, input=model_input, replicates=replicates, rng=seed, metrics=metrics,
                jobs=jobs, scheduler=scheduler, out=output_directory, force=force, figures=figures,
            )  # fmt: skip
    except (KeyboardInterrupt, SystemExit, KnownetError) as error:
        is_resumable = not isinstance(error, KnownetError) or not had_journal
        if is_resumable and (output_directory / checkpoint.JOURNAL_NAME).exists():
            advice = f"repeat the command with --out {list2cmdline([output_directory])}"
            print(f"Finished runs are kept. To resume, {advice}", file=sys.stderr)
        raise
    summary = {
        "model": result.model,
        "out": str(output_directory),
        "seed": result.seed,
        "runs": len(result.runs),
        "replicates": result.replicates,
        "failed": result.failed,
        "resumed": result.resumed,
        "grid": result.grid,
        "measures": result.measures,
        "notes": result.notes,
    }
    print_summary(_format_summary(result, output_directory), summary, as_json, result.notes)
    if result.failed:
        raise typer.Exit(1)


def _format_summary(result: Sweep, output_directory: Path) -> list[str]:
    """Return the lines that the command prints."""
    from knownet.sweeps.report import build_overview_table, find_varying_measures

    run_count = len(result.runs)
    lines = [
        f"Swept {result.model}: {format_count(run_count, 'run')} "
        f"({format_count(run_count // result.replicates, 'setting')} × "
        f"{format_count(result.replicates, 'replicate')}). Seed: {result.seed}."
    ]
    if result.resumed == run_count:
        lines.append("Every run was finished already; --force does them again.")
    elif result.resumed:
        lines.append(f"Resumed after {format_count(result.resumed, 'finished run')}.")
    if measures := (find_varying_measures(result) or result.measures)[:_SHOWN_MEASURES]:
        rows = build_overview_table(result, measures, _SHOWN_ROWS)
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines += ["  " + "  ".join(map(str.rjust, row, widths, strict=False)) for row in rows]
        if (hidden_count := run_count // result.replicates - _SHOWN_ROWS) > 0:
            lines.append(f"  and {hidden_count:,} more")
    return [
        *lines,
        f"Explore: {output_directory / 'report.html'}",
        f"Tables:  {output_directory / 'runs.csv'}, {output_directory / 'summary.csv'}",
    ]
