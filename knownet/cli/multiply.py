"""``knownet multiply``: simulate pupils who learn the times table, or classify real answers."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from knownet.cli import options as shared
from knownet.cli.output import (
    RUN_FILENAMES,
    print_run_summary,
    print_summary,
    resolve_output_directory,
)
from knownet.errors import ParameterError
from knownet.models.multiplication.parameters import MultiplicationParameters

if TYPE_CHECKING:
    from knownet.models.multiplication.trials import Trials

app = typer.Typer()
group = typer.Typer(subcommand_metavar="[classify TABLE]")
app.add_typer(group, name="multiply")


@group.callback(invoke_without_command=True)
@shared.with_parameters(multiplication=MultiplicationParameters)
def simulate_pupils(
    context: typer.Context,
    *,
    problems: Annotated[
        str | None,
        typer.Option(
            metavar="paper|full|TABLE",
            help="The paper's 32 problems, all from 2 x 2 to 9 x 9, or a table with the columns "
            "a, b and optionally frequency.  [default: paper]",
        ),
    ] = None,
    encoding: shared.Encoding = None,
    out: shared.Out = None,
    force: shared.Force = False,
    as_json: shared.AsJson = False,
    figures: shared.Figures = "",
    links: shared.LinksOption = None,
    frames: Annotated[
        str | None,
        typer.Option(metavar="N|all", help="Iterations at which to keep the graph.  [default: 50]"),
    ] = None,
    seed: shared.Seed = None,
    learners: shared.Learners = None,
    vary: shared.VaryOption = None,
    parameters: dict[str, Any],
) -> None:
    """Simulate a pupil who learns the times table, or classify real pupils' errors."""
    if context.invoked_subcommand:
        if seed is not None or any(context.params.values()):
            raise ParameterError(
                "options go after classify: knownet multiply classify TABLE --json"
            )
        return
    MultiplicationParameters.from_values(parameters)
    settings = {"rng": seed, "learners": learners, "links": links, "frames": frames, **parameters}
    settings["vary"] = shared.parse_vary(vary, MultiplicationParameters)
    output_directory = resolve_output_directory(
        out, "multiplication", force, inputs=[problems], filenames=RUN_FILENAMES
    )

    from knownet.models.multiplication.model import Multiplication
    from knownet.models.multiplication.problems import Problems
    from knownet.models.multiplication.trials import Trials
    from knownet.report.directory import save

    model = Multiplication(Problems.from_input(problems or "paper", encoding), **settings)
    result = model.run()
    save(result, output_directory, force=force, figures=figures)

    summary, learner_count = result.summary, len(result.numbers)
    errors = (
        f"{summary['errors']:,}" if learner_count == 1 else f"on average {summary['errors']:,.1f}"
    )
    steps = f"{'up to ' * ('iterations' in model.varied)}{model.steps:,} iterations"
    lines = [
        f"After {steps} on {len(model.problems)} problems: {errors} errors "
        f"in {summary['trials']:,.0f} trials.",
        *_format_error_types(
            Trials.concatenate([pupil.run_test() for pupil in model.learners]),
            "Model",
            learner_count,
        ),
        f"Problems and their answers: {output_directory / 'answers.html'}",
    ]
    print_run_summary(result, output_directory, lines, as_json)


@group.command("classify")
def classify_pupil_answers(
    table: Annotated[
        Path,
        typer.Argument(
            help="A row an answer (a, b, answer, pupil), or a row a pupil under headings like 4x7."
        ),
    ],
    *,
    encoding: shared.Encoding = None,
    out: shared.Out = None,
    force: shared.Force = False,
    as_json: shared.AsJson = False,
    figures: shared.Figures = "",
) -> None:
    """Sort real pupils' wrong answers into the five types of error."""
    output_directory = resolve_output_directory(
        out, f"{table.stem}-errors", force, inputs=[table], filenames=["trials.csv", "pupils.csv"]
    )

    from knownet.studies.multiplication_answers import classify_answers

    result = classify_answers(table, encoding=encoding)
    summary = result.summary
    result.save(output_directory, force=force, figures=figures)
    lines = [
        f"{table.name}: {summary['errors']:,} errors in {summary['trials']:,} answers.",
        *_format_error_types(result.trials, "Pupils", summary["pupils"]),
        f"Each answer and each pupil: {output_directory / 'trials.csv'}, "
        f"{output_directory / 'pupils.csv'}",
    ]
    print_summary(
        lines,
        {"out": str(output_directory), **summary, "notes": result.notes},
        as_json,
        result.notes,
    )


def _format_error_types(trials: Trials, column_title: str, pupil_count: int) -> list[str]:
    """Return a table of the error types' shares, and the problem-size effect."""
    from knownet.models.multiplication.taxonomy import OUTCOME_LABELS

    if not trials.counts.any():
        return []
    shares = trials.error_types[["percent", "human_percent", "chance_percent"]]
    shares.index, shares.columns = OUTCOME_LABELS, [column_title, "Adults", "Chance"]
    shares.columns.name = (
        "% of errors" if pupil_count == 1 else f"% of {pupil_count:,} pupils' errors"
    )
    lines: list[str] = shares.to_string(float_format="%.1f", na_rep="-", col_space=8).split("\n")
    if math.isfinite(slope := trials.size_effect[0]):
        lines.append(f"Problem size: {slope:+.1f} points of error for each 1 added to an operand.")
    return lines
