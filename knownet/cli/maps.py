"""``knownet maps``: grow concept maps, fit the model to real ones, and compare a class."""

import math
from pathlib import Path
from typing import Annotated, Any

import typer

from knownet.cli import maps_compare, maps_order
from knownet.cli import options as shared
from knownet.cli.output import (
    RUN_FILENAMES,
    print_run_summary,
    print_summary,
    resolve_output_directory,
)
from knownet.models.concept_map.parameters import GrowthParameters

app = typer.Typer()
group = typer.Typer()
app.add_typer(group, name="maps")

Paths = Annotated[
    list[Path], typer.Argument(metavar="PATH...", help="Maps: files, a directory or a zip.")
]


@group.callback(invoke_without_command=True)
def print_help(context: typer.Context) -> None:
    """Grow concept maps, fit the model to real ones, compare a class, or order a course."""
    if not context.invoked_subcommand:
        typer.echo(context.get_help())


@group.command("grow")
@shared.with_parameters(concept_map=GrowthParameters)
def grow_maps(
    *,
    out: shared.Out = None,
    force: shared.Force = False,
    as_json: shared.AsJson = False,
    figures: shared.Figures = "",
    links: shared.LinksOption = None,
    frames: shared.Frames = None,
    seed: shared.Seed = None,
    learners: shared.Learners = None,
    vary: shared.VaryOption = None,
    parameters: dict[str, Any],
) -> None:
    """Grow a concept map by Koponen's rule, or an ensemble of them."""
    GrowthParameters.from_values(parameters)
    output_directory = resolve_output_directory(out, "concept-map", force, filenames=RUN_FILENAMES)

    from knownet.models.concept_map.model import ConceptMapGrowth
    from knownet.report.directory import save

    settings = {"rng": seed, "learners": learners, "links": links, "frames": frames, **parameters}
    result = ConceptMapGrowth(vary=shared.parse_vary(vary, GrowthParameters), **settings).run()
    save(result, output_directory, force=force, figures=figures)
    map_count, means = int(result.learners["ensemble"].sum()), result.summary
    names = ("degree", "clustering", "flux_into", "flux_around", "cross_share")
    lines = [
        "Grew a map." if map_count == 1 else f"Grew {map_count:,} maps; these are their means.",
        ", ".join(f"{name.replace('_', ' ')} {means[name]:.3f}" for name in names).capitalize(),
    ]
    print_run_summary(result, output_directory, lines, as_json)


@group.command("fit")
@shared.with_column_options
def fit_growth_model(
    paths: Paths,
    *,
    module_sizes: Annotated[
        str | None,
        typer.Option(
            metavar="17:17", help="Concepts in each module.  [default: the maps' own, or one]"
        ),
    ] = None,
    encoding: shared.Encoding = None,
    out: shared.Out = None,
    force: shared.Force = False,
    as_json: shared.AsJson = False,
    seed: shared.Seed = None,
    columns: dict[str, Any],
) -> None:
    """Estimate the growth model's parameters from one map or a class."""
    output_directory = resolve_output_directory(
        out, "map-fit", force, inputs=paths, filenames=["report.html", "estimates.csv", "maps.csv"]
    )

    from knownet.studies.map_fit import fit_maps

    result = fit_maps(paths, module_sizes=module_sizes, rng=seed, encoding=encoding, **columns)
    result.save(output_directory, force=force)
    fitted_count, estimates = (
        int(result.maps["links"].count()),
        result.estimates.set_index("parameter"),
    )
    inside_counts = result.checks.groupby("metric", sort=False)["inside"].sum()
    lines = [
        f"Fitted {fitted_count:,} of {len(result.maps):,} maps. Estimates, with 95% intervals:",
        *(
            f"  {name:<15}"
            + ("unknown" if math.isnan(value) else f"{value:6.3g}  ({low:.3g} to {high:.3g})")
            for name, value, low, high, _ in estimates.itertuples()
        ),
        "Maps inside the central 95% of the fitted ensemble: "
        + ", ".join(f"{name.replace('_', ' ')} {count}" for name, count in inside_counts.items()),
        f"Seed: {result.seed}.",
        f"Explore: {output_directory / 'report.html'}",
    ]
    summary = {
        "out": str(output_directory),
        "seed": result.seed,
        "maps": len(result.maps),
        "fitted": fitted_count,
        **estimates["estimate"].to_dict(),
        "intervals": {name: [row["low"], row["high"]] for name, row in estimates.iterrows()},
        "inside": inside_counts.to_dict(),
        "notes": result.notes,
    }
    print_summary(lines, summary, as_json, result.notes)


group.command("compare", cls=maps_compare.MultipleReferencesCommand)(maps_compare.compare_class)
group.command("order")(maps_order.order_concepts)
