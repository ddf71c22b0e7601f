"""``knownet maps order``: propose a teaching order."""

from pathlib import Path
from typing import Annotated, Any

import typer

from knownet.cli import options as shared
from knownet.cli.graph_input import Directed, GraphFile
from knownet.cli.output import print_summary, resolve_output_directory

_MAX_PRINTED_CONCEPTS = 12


@shared.with_column_options
def order_concepts(
    file: GraphFile,
    *,
    own_order: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Your order, a concept a line.  [default: the graph file's]"
        ),
    ] = None,
    reverse: Annotated[
        bool, typer.Option("--reverse", help="Links point from a concept to its prerequisite.")
    ] = False,
    directed: Directed = None,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="Of the search.")] = 0,
    encoding: shared.Encoding = None,
    out: shared.Out = None,
    force: shared.Force = False,
    as_json: shared.AsJson = False,
    columns: dict[str, Any],
) -> None:
    """Propose a teaching order that puts prerequisites first and keeps related concepts close."""
    from knownet.io.files import read_bytes
    from knownet.io.graphs.files import collect_notes, read_graph, split_sheet_name
    from knownet.io.manifest import describe_sources
    from knownet.io.tables.word_lists import read_word_list
    from knownet.studies.teaching_order import FILENAMES, compare_orders
    from knownet.utils.formatting import format_list

    path, _ = split_sheet_name(file)
    output_directory = resolve_output_directory(
        out, f"{path.stem}-order", force, inputs=[path, own_order], filenames=FILENAMES
    )
    graph = read_graph(file, directed=directed, concept_map=True, encoding=encoding, **columns)
    notes = collect_notes([graph])
    if reverse and graph.is_directed():
        graph = graph.reverse()
    own_labels, sources = read_word_list(own_order, encoding)
    result = compare_orders(graph, own_labels if own_order else None, seed)
    result.notes[:0] = [*notes, *(note for source in sources for note in source.notes)]
    inputs = describe_sources([read_bytes(path)[1], *sources])
    record = {"command": "maps order", "seed": seed, "reverse": reverse, "inputs": inputs}
    result.save(output_directory, record, force=force)

    concepts = result.order["concept"].tolist()
    lines = [
        f"Order: {format_list(concepts, _MAX_PRINTED_CONCEPTS)}.",
        *result.describe_result(),
        f"Explore: {output_directory / 'report.html'}",
    ]
    summary = {"out": str(output_directory), "order": concepts, **result.summary}
    print_summary(lines, summary | {"notes": result.notes}, as_json, result.notes)
