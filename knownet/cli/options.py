"""Options that commands share, and those generated from a model's parameters."""

import inspect
from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from knownet.core.parameters import Declaration, Parameters
from knownet.errors import ParameterError
from knownet.report.figures import parse_figure_formats

Out = Annotated[
    Path | None,
    typer.Option("--out", metavar="DIR", help="Where to write.  [default: a new directory]"),
]
Force = Annotated[bool, typer.Option("--force", help="Replace an earlier run in --out.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the summary as one JSON object.")]
Seed = Annotated[
    int | None, typer.Option(metavar="N", help="Repeat a run.  [default: drawn and recorded]")
]
Encoding = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Of the input, if not Unicode or Windows-1252."),
]
Figures = Annotated[
    str,
    typer.Option(
        metavar="FORMATS",
        help="Also write figures: any of png,svg,pdf.",
        callback=lambda value: ",".join(parse_figure_formats(value)),  # validates it early
    ),
]
LinksOption = Annotated[
    str | None,
    typer.Option(metavar="N|all", help="How many of each node's strongest links to show."),
]
Frames = Annotated[
    str | None,
    typer.Option(metavar="N|all", help="Steps at which to keep the graph.  [default: up to 300]"),
]
Learners = Annotated[int | None, typer.Option(metavar="N", help="Simulate a class of this size.")]
VaryOption = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME=VALUES",
        help="Individual differences: NAME=3,5,7 assigns the values in turn; "
        "NAME=3..7 draws uniformly from the range.",
    ),
]

Distances = Annotated[bool, typer.Option("--distances", help="Small means close.")]
Similarities = Annotated[bool, typer.Option("--similarities", help="Large means close.")]

_COLUMN_OPTIONS = {
    name: Annotated[str | None, typer.Option(metavar="NAME", help=text)]
    for name, text in {
        "source_column": "The column of an edge list in which links start.",
        "target_column": "The column of an edge list in which links end.",
        "weight_column": "The column or edge attribute with the weights, or none.",
    }.items()
}

type Command = Callable[..., None]


def with_parameters(**models: type[Parameters]) -> Callable[[Command], Command]:
    """Return a decorator that adds an option for each parameter of `models`.

    The command receives the options that were given as strings in its keyword ``parameters``.
    """
    declarations_by_name: dict[str, dict[str, Declaration]] = {}
    for model, parameter_class in models.items():
        for name, declaration in parameter_class.get_declarations().items():
            declarations_by_name.setdefault(name, {})[model] = declaration

    options = {
        name: _build_option(declarations, len(models) > 1)
        for name, declarations in declarations_by_name.items()
    }
    return with_options("parameters", options)


def with_options(keyword: str, options: dict[str, Any]) -> Callable[[Command], Command]:
    """Return a decorator that adds `options`, and passes those given as a dict in `keyword`."""

    def decorate(command: Command) -> Command:
        declared_names = inspect.signature(command).parameters  # these keep their declaration
        new_options = {name: hint for name, hint in options.items() if name not in declared_names}

        @wraps(command)
        def wrapper(**values: Any) -> None:
            option_values = {name: values.pop(name) for name in new_options}
            command(
                **values, **{keyword: {k: v for k, v in option_values.items() if v is not None}}
            )

        signature_parameters = [
            p for p in inspect.signature(command).parameters.values() if p.name != keyword
        ]
        signature_parameters += [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=hint)
            for name, hint in new_options.items()
        ]
        wrapper.__signature__ = inspect.Signature(signature_parameters)  # type: ignore[attr-defined]
        wrapper.__annotations__ = {p.name: p.annotation for p in signature_parameters}
        return wrapper

    return decorate


def with_column_options(command: Command) -> Command:
    """Add the options that name a graph's columns. The command gets them as ``columns``."""
    return with_options("columns", _COLUMN_OPTIONS)(command)


def _build_option(declarations: dict[str, Declaration], label_models: bool) -> Any:
    """Return the annotation of the option for one parameter, which several models may declare."""
    models_by_help: dict[str, list[str]] = {}
    for model, declaration in declarations.items():
        details = [
            declaration.symbol,
            declaration.range,
            "" if declaration.default is None else f"default: {declaration.default}",
        ]
        line = f"{declaration.help}  [{'; '.join(filter(None, details))}]".removesuffix("  []")
        models_by_help.setdefault(line, []).append(model)
    labelled_lines = [f"({', '.join(models)}) {line}" for line, models in models_by_help.items()]
    is_flag = all(isinstance(declaration.default, bool) for declaration in declarations.values())
    text = " ".join(labelled_lines if label_models else models_by_help)
    option = typer.Option(help=text, metavar=None if is_flag else "X", show_default=False)
    value_type: Any = bool | None if is_flag else str | None
    return Annotated[value_type, option]


def select_paths(options: dict[str, Any]) -> list[Path]:
    """Return the values of `options` that are paths."""
    return [value for value in options.values() if isinstance(value, Path)]


def resolve_similarity_flags(distances: bool, similarities: bool) -> bool | None:
    """Return whether the values are similarities, or None if neither flag was given."""
    if distances and similarities:
        raise ParameterError("give --distances or --similarities, not both")
    return similarities if distances or similarities else None


def parse_vary(specs: list[str] | None, parameter_class: type[Parameters]) -> dict[str, Any]:
    """Parse ``--vary`` options into the ``vary`` argument of a model."""
    vary: dict[str, Any] = {}
    for spec in specs or ():
        name, _, values = spec.partition("=")
        name = name.strip().replace("-", "_")
        low, dots, high = values.partition("..")
        try:
            if not values:
                raise ValueError
            bounds = sorted((float(low), float(high))) if dots else None
        except ValueError:
            raise ParameterError(f"--vary takes NAME=3,5,7 or NAME=3..7, not {spec}") from None
        is_integer = (
            name in parameter_class.get_declarations()
            and parameter_class.get_declarations()[name].is_integer
        )
        vary[name] = partial(_draw_uniform, is_integer, *bounds) if bounds else values.split(",")
    return vary


def _draw_uniform(is_integer: bool, low: float, high: float, rng: Any) -> float:
    value = float(low + (high + is_integer - low) * rng.random())
    return value // 1 if is_integer else value
