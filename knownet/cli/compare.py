"""``knownet compare``: run several texts through the same simulated readers."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from knownet.cli import options as shared
from knownet.cli import read_landscape, read_propositions
from knownet.cli.output import print_summary, resolve_output_directory
from knownet.errors import ParameterError
from knownet.utils.formatting import format_count

if TYPE_CHECKING:
    import pandas as pd

app = typer.Typer()

_MODELS: dict[str, Any] = read_landscape.MODELS | read_propositions.MODELS
_OPTIONS = {
    name: (read_landscape.OPTIONS | read_propositions.OPTIONS)[name]
    for name in ("units", "cycles", "phrases", "space", "language", "parser", "cue")
}
_MODEL_BY_OPTION = {"units": "landscape", "cue": "ceci"}
_MAX_PRINTED_TEXTS = 20


@app.command("compare")
@shared.with_parameters(**_MODELS)
@shared.with_options("text_options", _OPTIONS)
def compare_files(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="Prose, or tables of units or propositions."),
    ],
    *,
    model: Annotated[
        str, typer.Option(metavar="|".join(_MODELS), help="The reading model.")
    ] = "landscape",
    encoding: shared.Encoding = None,
    out: shared.Out = None,
    force: shared.Force = False,
    as_json: shared.AsJson = False,
    figures: shared.Figures = "",
    seed: shared.Seed = None,
    learners: shared.Learners = None,
    vary: shared.VaryOption = None,
    text_options: dict[str, Any],
    parameters: dict[str, Any],
) -> None:
    """Compare texts or versions: cohesion, weak connections, and a table by reader and unit."""
    if (model := model.lower()) not in _MODELS:
        raise ParameterError(f"--model must be {' or '.join(_MODELS)}, not {model}")
    if cues := text_options.pop("cue", None):
        text_options["cue"] = [word for word in map(str.strip, ",".join(cues).split(",")) if word]
    for name, required_model in _MODEL_BY_OPTION.items():
        if name in text_options and model != required_model:
            raise ParameterError(f"--{name} applies to --model {required_model}, not {model}")
    _MODELS[model].from_values(parameters)
    varied_parameters = shared.parse_vary(vary, _MODELS[model])
    output_directory = resolve_output_directory(
        out,
        f"{files[0].stem}-compare",
        force,
        inputs=[*files, *shared.select_paths(text_options)],
        filenames=["report.html", "texts.csv", "units.csv", "steps.csv"],
    )

    from knownet.studies.text_comparison.page import describe_comparison, summarize_texts
    from knownet.studies.text_comparison.runner import compare_texts

    result = compare_texts(
        files,
        model=model,
        vary=varied_parameters,
        learners=learners,
        rng=seed,
        encoding=encoding,
        **text_options,
        **parameters,
    )
    result.save(output_directory, force=force, figures=figures)

    texts = summarize_texts(result.tables)
    lines = [
        f"Compared {format_count(len(texts), 'text')} "
        f"with {format_count(len(result.readers), 'reader')}. Seed: {result.settings['seed']}.",
        *_format_scores(texts),
        *describe_comparison(result.tables),
        f"Explore: {output_directory / 'report.html'}",
        f"Tables:  {output_directory / 'texts.csv'}, {output_directory / 'units.csv'}",
    ]
    summary = {
        "model": result.settings["model"],
        "out": str(output_directory),
        "seed": result.settings["seed"],
        "readers": len(result.readers),
        "texts": texts.reset_index().to_dict("records"),
        "notes": result.notes,
    }
    print_summary(lines, summary, as_json, result.notes)


def _format_scores(texts: pd.DataFrame) -> list[str]:
    """Return a table of the first texts' means over readers."""
    lines = ["  cohesion  chance   weak  text"]
    lines += [
        f"  {row.cohesion:8.3f} {row.chance_cohesion:7.3f} {row.weak_connections:6.1f}  {row.Index}"
        for row in texts.head(_MAX_PRINTED_TEXTS).itertuples()
    ]
    if len(texts) > _MAX_PRINTED_TEXTS:
        lines.append(f"  and {len(texts) - _MAX_PRINTED_TEXTS:,} more in texts.csv")
    return lines
