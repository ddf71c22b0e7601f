"""``knownet convert``: write a graph in another format."""

from pathlib import Path
from typing import Annotated, Any

import typer

from knownet.cli import options as shared
from knownet.cli.graph_input import Directed, GraphFile, Sheet, format_graph_size
from knownet.cli.output import print_summary, resolve_output_directory
from knownet.errors import ParameterError
from knownet.io.atomic import check_output_file

app = typer.Typer()


@app.command("convert")
@shared.with_column_options
def convert_graph(
    file: GraphFile,
    target: Annotated[
        Path | None, typer.Argument(help="The file to write; its suffix sets the format.")
    ] = None,
    *,
    to: Annotated[
        str | None,
        typer.Option(
            metavar="FORMAT",
            help="gexf, graphml, gml, net, cxl, txt, csv, tsv or xlsx.  [default: gexf]",
        ),
    ] = None,
    matrix: Annotated[
        bool, typer.Option("--matrix", help="Write a table as an adjacency matrix.")
    ] = False,
    sheet: Sheet = None,
    directed: Directed = None,
    encoding: shared.Encoding = None,
    out: shared.Out = None,
    force: Annotated[
        bool, typer.Option("--force", help="Replace TARGET, or an earlier run in --out.")
    ] = False,
    as_json: shared.AsJson = False,
    columns: dict[str, Any],
) -> None:
    """Write a graph in another format, laid out for Gephi."""
    from knownet.io.graphs.files import list_input_files, read_graphs, write_graph
    from knownet.report.conversion import prepare_conversion, save_converted_graphs

    output_file, suffix = _resolve_output_file(target, to, out, matrix)
    inputs = list_input_files(file)
    if output_file:
        check_output_file(output_file, force=force, inputs=inputs)
    output_path = output_file or resolve_output_directory(
        out, f"{file.stem}-{suffix[1:]}", force, inputs=inputs
    )

    graphs = read_graphs(file, sheet=sheet, directed=directed, encoding=encoding, **columns)
    if output_file and len(graphs) > 1:
        raise ParameterError(
            f"there are {len(graphs)} graphs ({', '.join(graphs)}); choose one with --sheet, "
            f"or write them all with --to {suffix[1:]} instead of {output_file.name}"
        )
    notes = prepare_conversion(graphs, suffix, matrix=matrix)
    if output_file:
        paths = dict.fromkeys(graphs, output_file)
        write_graph(next(iter(graphs.values())), output_file, matrix=matrix)
    else:
        paths = save_converted_graphs(
            graphs, output_path, suffix, matrix=matrix, force=force, inputs=inputs
        )

    entries = [
        {"name": name, "file": str(paths[name]), "nodes": len(graph), "edges": len(graph.edges)}
        for name, graph in graphs.items()
    ]
    summary = {"out": str(output_path), "graphs": entries, "notes": notes}
    lines = [f"Wrote {paths[name]}: {format_graph_size(graph)}." for name, graph in graphs.items()]
    print_summary(lines, (entries[0] if len(entries) == 1 else {}) | summary, as_json, notes)


def _resolve_output_file(
    target: Path | None, to: str | None, out: Path | None, matrix: bool
) -> tuple[Path | None, str]:
    """Return the output file, or None if the output is a directory, and the format's suffix."""
    from knownet.io.graphs.files import WRITABLE_SUFFIXES, validate_output_format

    requested_suffix = to and "." + to.lower().lstrip(".").replace("pajek", "net")
    if requested_suffix and requested_suffix not in WRITABLE_SUFFIXES:
        formats = ", ".join(suffix[1:] for suffix in WRITABLE_SUFFIXES)
        raise ParameterError(f"--to must be {formats}, not {to}")
    if target is None and out and out.suffix.lower() in WRITABLE_SUFFIXES and not out.is_dir():
        target, out = out, None
    if target is None:
        suffix = requested_suffix or (".csv" if matrix else ".gexf")
        return None, validate_output_format(f"graph{suffix}", matrix)
    suffix = validate_output_format(target, matrix)
    if requested_suffix and requested_suffix != suffix:
        raise ParameterError(f"--to {to} does not agree with {target.name}; omit --to")
    return (out or Path()) / target, suffix
