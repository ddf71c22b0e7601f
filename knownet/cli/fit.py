"""``knownet fit``: fit a model's parameters to human data."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from knownet.cli import options as shared
from knownet.cli import read_landscape, read_propositions
from knownet.cli.evaluate import READING_MODELS
from knownet.cli.output import print_summary, resolve_output_directory
from knownet.core.parameters import Parameters
from knownet.errors import ParameterError
from knownet.models.multiplication.parameters import MultiplicationParameters

if TYPE_CHECKING:
    from knownet.studies.fitting.result import ParameterFit

app = typer.Typer()

_MODELS: dict[str, type[Parameters]] = {
    **READING_MODELS,
    "multiplication": MultiplicationParameters,
}
_INPUT_OPTIONS = {
    **read_landscape.SPACE_OPTIONS,
    "cue": read_propositions.OPTIONS["cue"],
    "problems": Annotated[
        str | None,
        typer.Option(
            metavar="FILE|paper|full", help="What pupils are taught.  [default: the data's]"
        ),
    ],
    "learners": Annotated[
        int | None, typer.Option(metavar="N", help="Pupils for each setting.  [default: 2]")
    ],
    "encoding": shared.Encoding,
}


@app.command("fit")
@shared.with_parameters(**_MODELS)
@shared.with_options("input_options", _INPUT_OPTIONS)
def fit_model(
    model: Annotated[str, typer.Argument(help=f"One of {', '.join(_MODELS)}.")],
    data: Annotated[
        list[Path],
        typer.Argument(
            metavar="DATA...",
            help="Tables with text and recall or importance, directories of them, or outputs of "
            "knownet score. For multiplication, one table with a, b and error_rate.",
        ),
    ],
    *,
    free: Annotated[
        list[str],
        typer.Option(
            metavar="NAME[=LOW..HIGH]",
            help="A parameter to fit, by default within its declared bounds. Repeat it for more.",
        ),
    ],
    measure: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="The data's recall or importance; Landscape's strength or summed_activation.",
        ),
    ] = None,
    by_participant: Annotated[
        bool, typer.Option("--by-participant", help="Also fit each participant.")
    ] = False,
    evaluations: Annotated[
        int | None,
        typer.Option(metavar="N", help="Settings in one search.  [default: by model and size]"),
    ] = None,
    out: shared.Out = None,
    force: shared.Force = False,
    as_json: shared.AsJson = False,
    figures: shared.Figures = "",
    seed: Annotated[int, typer.Option(metavar="N", help="Of the search and the bootstrap.")] = 0,
    input_options: dict[str, Any],
    parameters: dict[str, Any],
) -> None:
    """Fit a model's parameters to human data, and score them on held-out texts."""
    bounds = parse_free_parameters(free)
    if cues := input_options.get("cue"):
        input_options["cue"] = [cue.strip() for cue in ",".join(cues).split(",") if cue.strip()]
    if model.lower() == "multiplication" and len(data) > 1:
        raise ParameterError(f"multiplication takes one table as DATA, not {len(data)}")
    output_directory = resolve_output_directory(
        out,
        f"{data[0].resolve().stem}-fit",
        force,
        inputs=[*filter(Path.is_file, data), *shared.select_paths(input_options)],
        filenames=["report.html", "estimates.csv", "scores.csv", "trials.csv"],
    )

    from knownet.studies.fitting.fit import fit_parameters

    result = fit_parameters(
        model,
        data[0] if len(data) == 1 else data,
        bounds,
        measure=measure,
        by_participant=by_participant,
        evaluations=evaluations,
        rng=seed,
        **input_options,
        **parameters,
    )
    result.save(output_directory, force=force, figures=figures)
    summary = {
        "model": result.settings["model"],
        "out": str(output_directory),
        "seed": seed,
        "best_parameters": result.best_parameters,
        "cross_validated": not result.scores.empty,
        "score": result.settings["score"],
        "overall": result.overall.to_dict("records"),
        "scores": result.scores.to_dict("records"),
        "estimates": result.estimates.to_dict("records"),
        "findings": result.findings,
        "notes": result.notes,
    }
    lines = [*result.findings, *_format_tables(result)]
    lines.append(f"Explore: {output_directory / 'report.html'}")
    print_summary(lines, summary, as_json, result.notes)


def parse_free_parameters(specs: list[str]) -> dict[str, tuple[float, float] | None]:
    """Parse ``--free`` options into the ``bounds`` of `fit_parameters`.

    >>> parse_free_parameters(["learning-rate=0,5..2", "decay"])
    {'learning_rate': (0.5, 2.0), 'decay': None}
    """
    bounds: dict[str, tuple[float, float] | None] = {}
    for spec in specs:
        name, has_range, text = spec.partition("=")
        name = name.strip().replace("-", "_")
        if name in bounds:
            raise ParameterError(f"--free names {name} twice")
        low, _, high = text.partition("..")
        try:
            bounds[name] = (_parse_bound(low), _parse_bound(high)) if has_range else None
        except ValueError:
            raise ParameterError(f"--free takes NAME or NAME=0.05..0.9, not {spec}") from None
    return bounds


def _parse_bound(text: str) -> float:
    """Parse a number with a decimal point or comma. ``1,000`` is ambiguous, and raises."""
    whole, comma, fraction = text.strip().partition(",")
    if comma and len(fraction) == 3 and whole.strip("+-0"):
        raise ValueError(text)
    return float(text.replace(",", "."))


def _format_tables(result: ParameterFit) -> Iterator[str]:
    """Yield the held-out scores, if there are any, and the estimates."""
    if not result.overall.empty:
        yield f"{'Held-out ' + result.settings['score']:<22} score  fitted minus this, 95% interval"
    for row in result.overall.to_dict("records"):
        difference = f"  {row['difference']:+.3f} [{row['low']:+.3f}, {row['high']:+.3f}]"
        yield f"  {row['predictor']:<20}{row['score']:6.3f}" + difference * (
            row["predictor"] != "fitted"
        )
    yield "Estimates from all data, with 95% bootstrap intervals:"
    for row in result.estimates.to_dict("records"):
        interval = f"({row['low']:.3g} to {row['high']:.3g})"
        yield f"  {row['parameter']:<20}{row['estimate']:<9.3g}{interval:<22}{row['status']}"
