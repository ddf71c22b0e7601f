"""``knownet metrics``: measure any graph."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from knownet.cli import options as shared
from knownet.cli.graph_input import Directed, GraphFile, Sheet, format_graph_size
from knownet.cli.output import print_summary, resolve_output_directory

app = typer.Typer()

# The goodness-of-fit test rarely rejects a power law on a shorter or narrower tail.
_MIN_TAIL_NODES = 50
_MIN_DEGREE_RATIO = 5
_COLUMNS = ("nodes", "edges", "degree", "clustering", "path_length", "components", "modularity")
_ORDER_DESCRIPTIONS = {
    "attribute": "the order that the file gives",
    "labels": "the order of their numbered labels",
}


@app.command("metrics")
@shared.with_column_options
def measure_graph(
    file: GraphFile,
    *,
    random_graph_count: Annotated[
        int,
        typer.Option(
            "--random",
            metavar="N",
            min=0,
            max=10_000,
            help="Random graphs to compare with; 0 for none.",
        ),
    ] = 20,
    robustness: Annotated[
        bool,
        typer.Option("--robustness", help="Also remove hubs, random nodes and weak links."),
    ] = False,
    sheet: Sheet = None,
    directed: Directed = None,
    encoding: shared.Encoding = None,
    seed: shared.Seed = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Also write tables, and the communities for Gephi."),
    ] = None,
    force: shared.Force = False,
    as_json: shared.AsJson = False,
    columns: dict[str, Any],
) -> None:
    """Measure a graph, and compare it with random graphs of the same degrees."""
    from knownet.io.files import read_bytes
    from knownet.io.graphs.files import collect_notes, list_input_files, read_graphs
    from knownet.io.manifest import describe_sources
    from knownet.studies.graph_metrics import measure_graph, save_graph_metrics
    from knownet.utils.progress import track_progress
    from knownet.utils.seeds import resolve_seed

    seed = resolve_seed(seed)
    inputs = list_input_files(file)
    if out:
        resolve_output_directory(
            out, "", force, inputs=inputs, filenames=["metrics.csv", "nodes.csv"]
        )

    graphs = read_graphs(file, sheet=sheet, directed=directed, encoding=encoding, **columns)
    names = track_progress(graphs, "Measuring") if len(graphs) > 1 else graphs
    measurements = {
        name: measure_graph(graphs[name], random_graph_count, seed, robustness) for name in names
    }
    rows = {name: measurement.row for name, measurement in measurements.items()}
    notes = list(dict.fromkeys(collect_notes(graphs.values())))
    if len(rows) == 1:
        ((name, summary),) = rows.items()
        lines = [f"{name}: {format_graph_size(graphs[name])}.", *_format_metrics(summary)]
    else:
        summary, lines = {"graphs": rows}, list(_format_table(rows))
        for name, row in rows.items() if robustness else ():
            lines += [f"{name}:", *_format_robustness(row["robustness"])]
    pruning_notes = list(
        dict.fromkeys(filter(None, (r.get("pruning_note") for r in rows.values())))
    )
    summary = summary | {"seed": seed, "notes": notes + pruning_notes}
    lines += [*pruning_notes, f"Seed: {seed}."]
    if out:
        record = {"command": "metrics", "random_graphs": random_graph_count, **columns}
        sources = describe_sources(read_bytes(path)[1] for path in inputs)
        save_graph_metrics(measurements, record | {"inputs": sources} | summary, out, force)
        summary["out"] = str(out)
        lines.append(f"Tables, and the communities for Gephi: {out}")
    print_summary(lines, summary, as_json, summary["notes"] if as_json else notes)


def _format_metrics(row: dict[str, Any]) -> Iterator[str]:
    """Yield the lines that describe one graph's metrics."""
    from knownet.studies.graph_metrics import MAX_PATH_SOURCES

    if not row["edges"]:
        return
    baselines = row.get("random")
    yield " " * 24 + "This graph" + ("   Random, same degrees" if baselines else "")
    yield _format_metric("mean_degree", row["degree"])
    for key in ("clustering", "path_length", "modularity"):
        line = _format_metric(key, row[key])
        if baselines and math.isfinite((baseline := baselines[key])["mean"]):
            line += f"   {baseline['mean']:.3f} ± {baseline['sd']:.3f}"
            line += f"  (z = {baseline['z']:+.1f})" if math.isfinite(baseline["z"]) else ""
        yield line
    for key in ("flux_into", "flux_around", "communities", "components"):
        yield _format_metric(key, row[key])
    if row["components"] > 1:
        share = row["largest_component_share"]
        yield f"Path length is that of the largest component, with {share:.0%} of the nodes."
    if not row["path_length_exact"]:
        yield f"The graph is large, so path length is estimated from {MAX_PATH_SOURCES:,} nodes."
    derived_order = "an order derived from the links, as the file gives none"
    yield f"Flux takes the nodes in {_ORDER_DESCRIPTIONS.get(row['order'], derived_order)}."
    if row["backward_links"] or row["self_loops"]:
        yield f"  Links against it: {row['backward_links']:,}. Self-loops: {row['self_loops']:,}."
    yield _format_power_law(row["power_law"])
    if "robustness" in row:
        yield from _format_robustness(row["robustness"])


def _format_robustness(curves: dict[str, dict[str, float]]) -> Iterator[str]:
    """Yield a header, and the summary of each robustness curve."""
    from knownet.graphs.robustness import STRATEGIES

    yield f"{'Robustness':24}{'Area':>10}   Share removed that halves the largest component"
    for strategy, curve in curves.items():
        halved_at = _format_number(curve["halved_at"])
        yield f"{_format_metric(STRATEGIES[strategy], curve['area'])}   {halved_at}"


def _format_power_law(fit: dict[str, Any]) -> str:
    if not fit["tail"]:
        return "Degree exponent: too few nodes or different degrees to estimate one."
    if fit["p_value"] < 0.1:
        conclusion = "a power law does not fit"
    elif fit["tail"] < _MIN_TAIL_NODES or fit["k_max"] < _MIN_DEGREE_RATIO * fit["k_min"]:
        conclusion = "too short a tail to judge"
    else:
        conclusion = "a power law is plausible"
    return (
        f"Degree exponent: {fit['exponent']:.2f} for the {fit['tail']:,} nodes of degree "
        f"{fit['k_min']} to {fit['k_max']}; {conclusion} (p = {fit['p_value']:.2f})."
    )


def _format_table(rows: dict[str, dict[str, Any]]) -> Iterator[str]:
    """Yield a header, and one line per graph."""
    width = max(map(len, rows))
    yield " " * width + "".join(f"  {key:>6}" for key in _COLUMNS)
    for name, row in rows.items():
        cells = (f"  {_format_number(row[key]):>{max(len(key), 6)}}" for key in _COLUMNS)
        yield name.ljust(width) + "".join(cells)


def _format_metric(key: str, value: float) -> str:
    return f"  {key.replace('_', ' ').capitalize():22}{_format_number(value):>10}"


def _format_number(value: float) -> str:
    return f"{value:,}" if isinstance(value, int) else "-" if math.isnan(value) else f"{value:.3f}"
