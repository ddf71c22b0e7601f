"""``knownet pathfinder``: derive a network from proximity ratings."""

import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from knownet.cli import options as shared
from knownet.cli.graph_input import format_graph_size
from knownet.cli.output import print_summary, resolve_output_directory

app = typer.Typer()

_MAX_PRINTED_RATERS = 12


@app.command("pathfinder")
def derive_pathfinder_network(
    files: Annotated[
        list[Path],
        typer.Argument(help="Proximity files, or their directory. Several raters are averaged."),
    ],
    *,
    distances: shared.Distances = False,
    similarities: shared.Similarities = False,
    q: Annotated[
        float | None,
        typer.Option("--q", "-q", metavar="N", help="Most links in a path.  [default: any number]"),
    ] = None,
    r: Annotated[
        float,
        typer.Option(
            "--r", "-r", metavar="X", help="1: a path is the sum of its steps; inf: the largest."
        ),
    ] = math.inf,
    median: Annotated[
        bool, typer.Option("--median", help="Average raters by the median, not the mean.")
    ] = False,
    reference: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="Experts' ratings, to score each rater against."),
    ] = None,
    encoding: shared.Encoding = None,
    out: shared.Out = None,
    force: shared.Force = False,
    as_json: shared.AsJson = False,
) -> None:
    """Derive a Pathfinder network from ratings of how close terms are."""
    are_similarities = shared.resolve_similarity_flags(distances, similarities)

    from knownet.studies.raters import (
        PathfinderSettings,
        derive_networks,
        read_with_experts,
        save_networks,
    )

    settings = PathfinderSettings(q, r, median)
    output_directory = resolve_output_directory(
        out,
        f"{files[0].resolve().name.split('.')[0]}-pathfinder",
        force,
        inputs=[*files, reference],
        filenames=["graph.gexf", "edges.csv", "distances.csv"],
    )
    raters, experts = read_with_experts(files, reference, are_similarities, encoding)
    networks = derive_networks(raters, experts, settings)
    save_networks(networks, output_directory, force)

    summary = networks.summary
    subject = (
        f"the {summary['average']} of {len(raters)} raters" if len(raters) > 1 else min(raters)
    )
    lines = [
        f"PFnet(q = {summary['q']}, r = {float(summary['r']):g}) of {subject}: "
        f"{format_graph_size(networks.graph)}.",
        *_format_raters(summary),
        f"Picture: {output_directory / 'network.png'}",
        f"Gephi:   {output_directory / 'graph.gexf'}",
    ]
    print_summary(lines, {"out": str(output_directory), **summary}, as_json, summary["notes"])


def _format_raters(summary: dict[str, Any]) -> Iterator[str]:
    """Yield the coherence, and a table of the raters if there are several."""
    import pandas as pd

    if math.isfinite(summary["coherence"]):
        yield f"Coherence: {summary['coherence']:.3f} (random ratings give about 0)."
    if not (rows := summary.get("raters")):
        return
    width = max(len(row["rater"]) for row in rows[:_MAX_PRINTED_RATERS])
    has_reference = "reference" in summary
    yield f"  {'':{width}}  links  coherence" + "  similarity to the reference" * has_reference
    for row in rows[:_MAX_PRINTED_RATERS]:
        line = f"  {row['rater']:{width}}  {row['edges']:5}  {row['coherence']:9.3f}"
        yield line + (f"  {_format_similarity(row)}" if has_reference else "")
    if len(rows) > _MAX_PRINTED_RATERS:
        yield f"  and {len(rows) - _MAX_PRINTED_RATERS} more in raters.csv"
    if pairs := summary["pairs"]:
        means = pd.DataFrame(pairs).mean(numeric_only=True)
        yield f"Mean similarity between raters: {_format_similarity(means)}."


def _format_similarity(row: Mapping[str, float]) -> str:
    return f"{row['similarity']:.3f} (chance {row['similarity'] - row['adjusted_similarity']:.3f})"
