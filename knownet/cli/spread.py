"""``knownet spread``: spreading activation on any graph file."""

from pathlib import Path
from typing import Annotated, Any

import typer

from knownet.cli import options as shared
from knownet.cli.graph_input import Directed, GraphFile
from knownet.cli.output import print_summary, resolve_output_directory
from knownet.errors import ParameterError
from knownet.utils.formatting import format_count

app = typer.Typer()


@app.command("spread")
@shared.with_column_options
def spread_activation(
    file: GraphFile,
    *,
    start: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NODE=X[@STEP]",
            help="Add activation, at step 0 or a later one. NODE alone gets 100. Repeat for more.",
        ),
    ] = None,
    start_table: Annotated[
        Path | None,
        typer.Option(metavar="TABLE", help="The same, from the columns node, activation and step."),
    ] = None,
    clamp: Annotated[
        list[str] | None,
        typer.Option(metavar="NODE=X", help="Hold a node at this activation. Repeat for more."),
    ] = None,
    steps: Annotated[
        int | None, typer.Option(metavar="N", help="[default: 10, or until --threshold]")
    ] = None,
    retention: Annotated[
        float, typer.Option(metavar="X", help="Share of its activation that a node keeps.")
    ] = 0.5,
    retention_table: Annotated[
        Path | None,
        typer.Option(metavar="TABLE", help="Exceptions, from the columns node and retention."),
    ] = None,
    decay: Annotated[float, typer.Option(metavar="X", help="Share lost in each step.")] = 0.0,
    suppress: Annotated[
        float, typer.Option(metavar="X", help="Activation below this becomes 0.")
    ] = 0.0,
    threshold: Annotated[
        float | None, typer.Option(metavar="X", help="Stop once every node is below this.")
    ] = None,
    directed: Directed = None,
    unweighted: Annotated[bool, typer.Option("--unweighted", help="Count each link as 1.")] = False,
    encoding: shared.Encoding = None,
    out: shared.Out = None,
    force: shared.Force = False,
    as_json: shared.AsJson = False,
    columns: dict[str, Any],
) -> None:
    """Spread activation through a graph, and write a page to explore and a timeline for Gephi."""
    if not (start or start_table or clamp):
        raise ParameterError("say where activation starts, as in --start cat=100")
    if not 0 <= retention <= 1:
        raise ParameterError(f"retention must be a number from 0 to 1, not {retention:g}")

    from knownet.io.files import read_bytes
    from knownet.io.graphs.files import list_input_files, read_graph
    from knownet.studies.spreading import run_spreading

    graph_files = list_input_files(file)
    output_directory = resolve_output_directory(
        out,
        f"{file.stem}-spread",
        force,
        inputs=[*graph_files, start_table, retention_table],
        filenames=["report.html", "graph.gexf", "timeline.gexf", "activation.csv", "nodes.csv"],
    )
    run = run_spreading(
        read_graph(file, directed=directed, encoding=encoding, **columns),
        [read_bytes(path)[1] for path in graph_files],
        start=start or (),
        start_table=start_table,
        clamp=clamp or (),
        steps=steps,
        retention=retention,
        retention_table=retention_table,
        weighted=not unweighted,
        encoding=encoding,
        decay=decay,
        suppress=suppress,
        threshold=threshold,
    )
    run.save(output_directory, force=force)
    lines = _format_summary(run.summary, file, output_directory)
    print_summary(
        lines, {"out": str(output_directory), **run.summary}, as_json, run.summary["notes"]
    )


def _format_summary(summary: dict[str, Any], file: Path, output_directory: Path) -> list[str]:
    from knownet.plot.styles import truncate_label

    most_active = [
        f"{truncate_label(entry['label'])} {entry['activation']:.3g}"
        for entry in summary["most_active"]
    ]
    direction = "directed" if summary["directed"] else "undirected"
    return [
        f"Spread for {format_count(summary['steps'], 'step')} on {file.name}: "
        f"{format_count(summary['nodes'], 'node')}, "
        f"{format_count(summary['edges'], direction + ' link')}. "
        f"Total activation: {summary['total']:.4g}.",
        f"Most active: {' | '.join(most_active) or 'none'}",
        f"Explore: {output_directory / 'report.html'}",
        f"Table:   {output_directory / 'activation.csv'}",
        f"Gephi:   {output_directory / 'graph.gexf'}, {output_directory / 'timeline.gexf'}",
    ]
