"""``knownet probe``: test whether passages activate an inference."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from knownet.cli import options as shared
from knownet.cli.output import print_summary, resolve_output_directory
from knownet.cli.read_landscape import OPTIONS, SPACE_OPTIONS
from knownet.models.landscape.parameters import LandscapeParameters

if TYPE_CHECKING:
    import pandas as pd

app = typer.Typer()


@app.command("probe")
@shared.with_parameters(landscape=LandscapeParameters)
@shared.with_options("text_options", SPACE_OPTIONS | {"phrases": OPTIONS["phrases"]})
def run_probes(
    table: Annotated[Path, typer.Argument(help="With item, condition, text and probe.")],
    *,
    factor: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="A second factor.  [default: found from the table]"),
    ] = None,
    units: Annotated[
        Literal["words", "forms"], typer.Option(help="Lemmas, or words as they are inflected.")
    ] = "words",
    encoding: shared.Encoding = None,
    out: shared.Out = None,
    force: shared.Force = False,
    as_json: shared.AsJson = False,
    figures: shared.Figures = "",
    text_options: dict[str, Any],
    parameters: dict[str, Any],
) -> None:
    """Test whether passages activate an inference more than their controls do."""
    output_directory = resolve_output_directory(
        out,
        f"{table.stem}-probe",
        force,
        inputs=[table, *shared.select_paths(text_options)],
        filenames=["trials.csv", "tests.csv", "probes.png"],
    )

    from knownet.studies.probes import probe

    result = probe(
        table, factor=factor, units=units, encoding=encoding, **text_options, **parameters
    )
    result.save(output_directory, force=force, figures=figures)

    item_count = result.trials["item"].nunique()
    lines = [
        f"Probed {len(result.trials):,} passages of {item_count:,} items.",
        *_format_tests(result.tests, result.interactions),
        f"Plot: {output_directory / 'probes.png'}; "
        f"every passage: {output_directory / 'trials.csv'}",
    ]
    summary = {
        "out": str(output_directory),
        "passages": len(result.trials),
        "items": item_count,
        "tests": result.tests.to_dict("records"),
        "interactions": result.interactions.to_dict("records"),
        "notes": result.notes,
    }
    print_summary(lines, summary, as_json, result.notes)


def _format_tests(tests: pd.DataFrame, interactions: pd.DataFrame) -> Iterator[str]:
    """Yield the t tests and interactions of each measure."""
    for measure, title in (("activation", "LS-R activation"), ("cosine", "Plain cosine")):
        yield title
        for row in tests[tests["measure"] == measure].itertuples():
            statistics = f"t({row.df}) = {row.t:.2f}, {_format_p_value(row.p)}, d = {row.d:.2f}"
            yield (
                f"  {row.level + ': ' if row.level else ''}{row.condition} {row.mean:.3g}, "
                f"{row.control} {row.control_mean:.3g}; "
                f"{'the differences do not vary' if math.isnan(row.t) else statistics}; "
                f"higher in {row.higher_in} of {row.items}"
            )
        for row in interactions.itertuples():
            if row.measure == measure and not math.isnan(row.F):
                yield (
                    f"  {row.condition} × {row.factor}: F({row.df}, {row.df_error}) = {row.F:.2f}, "
                    f"{_format_p_value(row.p)}, partial η² = {row.partial_eta_squared:.2f}"
                )


def _format_p_value(value: float) -> str:
    return "p < 0.001" if value < 0.001 else f"p = {value:.3f}"
