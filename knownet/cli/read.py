"""``knownet read``: simulate a reader. Each family of models declares its options."""

from pathlib import Path
from types import ModuleType
from typing import Annotated, Any

import typer

from knownet.cli import options as shared
from knownet.cli import read_landscape, read_propositions
from knownet.cli.output import RUN_FILENAMES, print_run_summary, resolve_output_directory
from knownet.errors import ParameterError
from knownet.text.spaces.wordllama_files import prefetch_tokenizer

app = typer.Typer()

_FAMILIES: list[ModuleType] = [read_landscape, read_propositions]
_FAMILY_BY_MODEL = {name: family for family in _FAMILIES for name in family.MODELS}


@app.command("read")
@shared.with_parameters(**{name: family.MODELS[name] for name, family in _FAMILY_BY_MODEL.items()})
@shared.with_column_options
@shared.with_options(
    "family_options", {k: v for family in _FAMILIES for k, v in family.OPTIONS.items()}
)
def simulate_reader(
    file: Annotated[
        Path,
        typer.Argument(help="Prose (.txt, .md, .docx, .pdf), or a table of units or propositions."),
    ],
    *,
    model: Annotated[
        str, typer.Option(metavar="|".join(_FAMILY_BY_MODEL), help="The reading model.")
    ] = "landscape",
    encoding: shared.Encoding = None,
    out: shared.Out = None,
    force: shared.Force = False,
    as_json: shared.AsJson = False,
    figures: shared.Figures = "",
    links: shared.LinksOption = None,
    frames: shared.Frames = None,
    seed: shared.Seed = None,
    learners: shared.Learners = None,
    vary: shared.VaryOption = None,
    prior: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PATH|ID=X",
            help="Prior knowledge: a graph file, concept map, memory or result directory. "
            "(ceci) ID=X: a K proposition's prior. For a class: --vary prior_ID=0..0.4",
        ),
    ] = None,
    columns: dict[str, Any],
    family_options: dict[str, Any],
    parameters: dict[str, Any],
) -> None:
    """Simulate a reader, and write a page to explore and files for Gephi."""
    model = model.lower()
    if model not in _FAMILY_BY_MODEL:
        raise ParameterError(f"--model must be {' or '.join(_FAMILY_BY_MODEL)}, not {model}")
    family = _FAMILY_BY_MODEL[model]
    for name in family_options.keys() - family.OPTIONS.keys():
        raise ParameterError(f"--{name.replace('_', '-')} does not apply to --model {model}")
    prior_path = _split_prior_option(prior or [], family_options, columns)
    if "prior" in family_options and model != "ceci":
        raise ParameterError(f"--prior ID=X applies to --model ceci, not {model}")
    read_propositions.split_knowledge_option(family_options, parameters)
    family.MODELS[model].from_values(parameters)
    settings = {"rng": seed, "learners": learners, "links": links, "frames": frames, **parameters}
    settings["vary"] = shared.parse_vary(vary, family.MODELS[model])
    inputs = [file, *shared.select_paths(family_options)]
    inputs += filter(None, [prior_path])
    if space := family_options.get("space"):
        inputs.append(Path(space))
    output_directory = resolve_output_directory(
        out, f"{file.stem}-{model}", force, inputs=inputs, filenames=RUN_FILENAMES
    )

    if model == "landscape" and family_options.keys().isdisjoint({"space", "similarity"}):
        prefetch_tokenizer()

    from knownet.core.priors import read_prior
    from knownet.report.directory import save

    if prior_path:
        settings["prior"] = read_prior(prior_path, encoding=encoding, **columns)
    result = family.run_model(model, file, encoding, family_options, settings)
    save(result, output_directory, force=force, figures=figures)
    print_run_summary(result, output_directory, family.format_summary(result, file), as_json)


def _split_prior_option(
    values: list[str], options: dict[str, Any], columns: dict[str, Any]
) -> Path | None:
    """Return the path among the `values` of ``--prior``, and move each ``ID=X`` to `options`."""
    paths = [value for value in values if "=" not in value or Path(value).exists()]
    if len(paths) > 1:
        raise ParameterError(f"--prior takes one path, not {len(paths)}")
    for path in paths:
        if not (Path(path).exists() or Path(path.rpartition("#")[0]).is_file()):
            raise ParameterError(
                f"--prior takes ID=X, such as K1=0.35, or an existing path, not {path}"
            )
    for name in columns if not paths else ():
        raise ParameterError(f"--{name.replace('_', '-')} needs a graph file as --prior")
    if assignments := [value for value in values if value not in paths]:
        options["prior"] = assignments
    return Path(paths[0]) if paths else None
