"""``knownet evaluate``: score predictions against human data."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from knownet.cli import options as shared
from knownet.cli.output import print_summary, resolve_output_directory
from knownet.cli.read_landscape import SPACE_OPTIONS
from knownet.core.parameters import Parameters
from knownet.models.ceci.parameters import CECIParameters
from knownet.models.construction_integration.parameters import CIParameters
from knownet.models.landscape.parameters import LandscapeParameters
from knownet.utils.formatting import format_count

if TYPE_CHECKING:
    import pandas as pd

app = typer.Typer()

READING_MODELS: dict[str, type[Parameters]] = {
    "landscape": LandscapeParameters,
    "ci": CIParameters,
    "ceci": CECIParameters,
}


@app.command("evaluate")
@shared.with_parameters(**READING_MODELS)
@shared.with_options("space_options", SPACE_OPTIONS)
def evaluate_predictions(
    path: Annotated[
        Path,
        typer.Argument(help="A table with text and recall or importance, or a directory of them."),
    ],
    *,
    model: Annotated[
        str, typer.Option(metavar="landscape|ci|ceci", help="The reading model.")
    ] = "landscape",
    encoding: shared.Encoding = None,
    out: shared.Out = None,
    force: shared.Force = False,
    as_json: shared.AsJson = False,
    figures: shared.Figures = "",
    seed: Annotated[int, typer.Option(metavar="N", help="Of the bootstrap intervals.")] = 0,
    space_options: dict[str, Any],
    parameters: dict[str, Any],
) -> None:
    """Score predictions against human recall or ratings, beside the baselines."""
    output_directory = resolve_output_directory(
        out,
        f"{path.resolve().stem}-evaluate",
        force,
        inputs=[*filter(Path.is_file, [path]), *shared.select_paths(space_options)],
        filenames=["scores.csv", "units.csv"],
    )

    from knownet.studies.recall import evaluate

    result = evaluate(path, model=model, encoding=encoding, rng=seed, **space_options, **parameters)
    result.save(output_directory, force=force, figures=figures)

    text_count = result.units["name"].nunique()
    plot_path = output_directory / f"{result.scores['measure'].iloc[0]}.png"
    lines = [
        f"Scored {len(result.units):,} units of {format_count(text_count, 'text')}.",
        *_format_correlations(result.overall, result.baselines),
        f"Plot: {plot_path}; each text: {output_directory / 'scores.csv'}",
    ]
    summary = {
        "out": str(output_directory),
        "texts": text_count,
        "units": len(result.units),
        "seed": seed,
        "overall": result.overall.to_dict("records"),
        "scores": result.scores.to_dict("records"),
        "notes": result.notes,
    }
    print_summary(lines, summary, as_json, result.notes)


def _format_correlations(overall: pd.DataFrame, baselines: Collection[str]) -> Iterator[str]:
    """Yield a table of the predictors' correlations with each measure."""
    for measure, rows in overall.groupby("measure", sort=False):
        yield f"{'Spearman ρ with ' + measure:<30}   ρ  95% interval    lead over length"
        for row in rows.itertuples():
            name = row.predictor + " (baseline)" * (row.predictor in baselines)
            score = f"  {name:<27}{row.rho:5.2f}  [{row.low:5.2f}, {row.high:5.2f}]"
            gain = f"  {row.gain:+.2f} [{row.gain_low:+.2f}, {row.gain_high:+.2f}]"
            yield score + gain * (row.predictor != "length")
