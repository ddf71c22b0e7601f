"""``knownet network``: build networks from people's own responses, and compare groups."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from knownet.cli import options as shared
from knownet.cli.graph_input import format_graph_size
from knownet.cli.output import print_summary, resolve_output_directory
from knownet.utils.formatting import format_count

if TYPE_CHECKING:
    from knownet.studies.group_result import GroupComparison
    from knownet.studies.response_network import ResponseNetwork

app = typer.Typer()
commands = typer.Typer(no_args_is_help=True, help="Build networks from people's own data.")
app.add_typer(commands, name="network")

Method = Annotated[
    str,
    typer.Option(
        metavar="NAME",
        help="first_edge, naive_random_walk, conceptual, pathfinder, tmfg or uinvite.",
    ),
]
Spelling = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="A table with the columns response and correction."),
]

with_fluency_options = shared.with_options(
    "table_options",
    {
        name: Annotated[str | None, typer.Option(metavar="NAME", help=text)]
        for name, text in {
            "category": "The category to read, if the table has several.",
            "layout": "long (a row per response), wide (a row per list) or columns.",
            "participant_column": "The column that identifies the participant.",
            "list_column": "The column that separates one participant's lists.",
            "item_column": "The column with the responses.",
        }.items()
    },
)

_FILENAMES = ("graph.gexf", "nodes.csv", "edges.csv", "cleaning.csv", "spelling_suggestions.csv")


@commands.command("fluency")
@with_fluency_options
def build_from_fluency(
    file: Annotated[Path, typer.Argument(help="A table of lists, long or wide.")],
    *,
    method: Method = "conceptual",
    spelling: Spelling = None,
    min_count: Annotated[
        int, typer.Option(metavar="N", help="Remove the items that are in fewer lists.")
    ] = 1,
    encoding: shared.Encoding = None,
    out: shared.Out = None,
    force: shared.Force = False,
    as_json: shared.AsJson = False,
    table_options: dict[str, Any],
) -> None:
    """Estimate a semantic network from verbal fluency lists."""
    from knownet.io.tables.fluency import FluencyFormat
    from knownet.studies.fluency import estimate_fluency_network

    table_format = FluencyFormat(**table_options, encoding=encoding)
    filenames = [*_FILENAMES, "lists.csv"]
    output_directory = resolve_output_directory(
        out, f"{file.stem}-network", force, inputs=[file, spelling], filenames=filenames
    )
    network = estimate_fluency_network(file, method, spelling, min_count, table_format)
    network.save(output_directory, "network fluency", force=force)
    summary = network.summary
    lines = [
        f"The {summary['method']} network of {format_count(summary['lists'], 'list')} with "
        f"{format_count(summary['responses'], 'response')}: {format_graph_size(network.graph)}."
    ]
    if isolated_count := summary["isolated_nodes"]:
        lines.append(f"Nodes without a link: {isolated_count:,}.")
    _print_network(network, lines, output_directory, as_json)


@commands.command("associations")
def build_from_associations(
    file: Annotated[Path, typer.Argument(help="A table of cue,R1,R2,R3 or of cue,response.")],
    *,
    first_only: Annotated[
        bool, typer.Option("--first-only", help="Count only each trial's first response.")
    ] = False,
    min_count: Annotated[
        int, typer.Option(metavar="N", help="Omit the links that were given fewer times.")
    ] = 1,
    cues_only: Annotated[
        bool, typer.Option("--cues-only", help="Omit the responses that are not cues.")
    ] = False,
    spelling: Spelling = None,
    cue_column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The column with the cues.")
    ] = None,
    response_column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The column with the responses.")
    ] = None,
    encoding: shared.Encoding = None,
    out: shared.Out = None,
    force: shared.Force = False,
    as_json: shared.AsJson = False,
) -> None:
    """Build a network of forward strengths from free-association responses."""
    from knownet.studies.associations import estimate_association_network

    output_directory = resolve_output_directory(
        out, f"{file.stem}-network", force, inputs=[file, spelling], filenames=_FILENAMES
    )
    network = estimate_association_network(
        file,
        first_only=first_only,
        min_count=min_count,
        cues_only=cues_only,
        spelling=spelling,
        cue_column=cue_column,
        response_column=response_column,
        encoding=encoding,
    )
    network.save(output_directory, "network associations", force=force)
    summary = network.summary
    line = (
        f"{format_count(summary['responses'], 'response')} to "
        f"{format_count(summary['cues'], 'cue')}: {format_graph_size(network.graph)}."
    )
    _print_network(network, [line], output_directory, as_json)


@commands.command("text")
def build_from_text(
    file: Annotated[Path, typer.Argument(help="An essay or summary: .txt, .md, .docx or .pdf.")],
    *,
    terms: Annotated[
        Path, typer.Option(metavar="FILE", help="Key terms, one per row, each before its synonyms.")
    ],
    language: Annotated[str, typer.Option(metavar="CODE", help="The language of the text.")] = "en",
    encoding: shared.Encoding = None,
    out: shared.Out = None,
    force: shared.Force = False,
    as_json: shared.AsJson = False,
) -> None:
    """Build a network of key terms from their proximity in an essay or summary."""
    from knownet.studies.text_network import estimate_text_network

    filenames = ["graph.gexf", "nodes.csv", "edges.csv", "terms.csv"]
    output_directory = resolve_output_directory(
        out, f"{file.stem}-network", force, inputs=[file, terms], filenames=filenames
    )
    network = estimate_text_network(file, terms, language, encoding)
    network.save(output_directory, "network text", force=force)
    summary = network.summary
    lines = [
        f"{summary['nodes']:,} of {summary['terms']:,} key terms occur in "
        f"{format_count(summary['sentences'], 'sentence')}: {format_graph_size(network.graph)}.",
        f"Matches: {output_directory / 'terms.csv'}",
    ]
    _print_network(network, lines, output_directory, as_json)


@commands.command("compare")
@with_fluency_options
def compare_group_networks(
    file: Annotated[
        Path, typer.Argument(help="Fluency lists with a group column, or the first group's.")
    ],
    second: Annotated[Path | None, typer.Argument(help="The second group's lists.")] = None,
    *,
    group_column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The column with the groups.")
    ] = None,
    groups: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="A B", help="The two groups to compare, or names for two files."),
    ] = None,
    paired: Annotated[
        bool, typer.Option("--paired", help="The same participants are in both groups.")
    ] = False,
    method: Method = "conceptual",
    permutations: Annotated[
        int, typer.Option(metavar="N", help="Random assignments of participants to groups.")
    ] = 1000,
    min_count: Annotated[
        int, typer.Option(metavar="N", help="Participants in each group who must name an item.")
    ] = 2,
    spelling: Spelling = None,
    encoding: shared.Encoding = None,
    seed: shared.Seed = None,
    out: shared.Out = None,
    force: shared.Force = False,
    as_json: shared.AsJson = False,
    table_options: dict[str, Any],
) -> None:
    """Compare two groups' fluency networks, with permutation tests over participants."""
    from knownet.studies.group_comparison import compare_groups

    filenames = ["report.html", "graph.gexf", "metrics.csv", "overlap.csv", "groups.csv"]
    output_directory = resolve_output_directory(
        out, f"{file.stem}-groups", force, inputs=[file, second, spelling], filenames=filenames
    )
    comparison = compare_groups(
        file,
        second,
        method=method,
        permutations=permutations,
        groups=groups,
        paired=paired,
        min_count=min_count,
        rng=seed,
        spelling=spelling,
        group_column=group_column,
        encoding=encoding,
        **table_options,
    )
    comparison.save(output_directory, force=force)
    summary = {"out": str(output_directory), **comparison.summary}
    lines = [
        *comparison.describe(),
        *_format_comparison(comparison),
        *_format_cleaning(summary["cleaning"], output_directory),
        f"Seed: {summary['seed']}.",
        f"Explore: {output_directory / 'report.html'}",
        f"Gephi:   {output_directory / 'graph.gexf'}",
    ]
    print_summary(lines, summary, as_json, comparison.notes)


def _print_network(
    network: ResponseNetwork, lines: list[str], output_directory: Path, as_json: bool
) -> None:
    """Print `lines`, then the cleaning and the files of a saved network."""
    lines = [*lines, *_format_cleaning(network.summary.get("cleaning", {}), output_directory)]
    if count := len(network.tables.get("spelling_suggestions", ())):
        lines.append(
            f"{format_count(count, 'word')} may be misspelled or plural. Review a copy of "
            f"{output_directory / 'spelling_suggestions.csv'}, and give it as --spelling."
        )
    if (output_directory / "network.png").exists():
        lines.append(f"Picture: {output_directory / 'network.png'}")
    lines.append(f"Gephi:   {output_directory / 'graph.gexf'}")
    summary = {"out": str(output_directory), **network.summary}
    print_summary(lines, summary, as_json, summary["notes"])


def _format_cleaning(counts: dict[str, int], output_directory: Path) -> Iterator[str]:
    """Yield a line for each kind of change to the responses."""
    from knownet.studies.response_cleaning import describe_actions

    if counts:
        yield f"Cleaning ({output_directory / 'cleaning.csv'}):"
        yield from (f"  {phrase}" for phrase in describe_actions(counts))


def _format_comparison(comparison: GroupComparison) -> Iterator[str]:
    """Yield a header, and a line for each metric."""
    from knownet.studies.group_result import METRIC_LABELS

    first, second = (name[:10] for name in comparison.graphs)
    yield f"{'':32}{first:>10} {second:>10}  chance   excess (95% interval)        p  adjusted"
    for row in comparison.metrics.itertuples():
        interval = f"({row.excess_low:+z.2f} to {row.excess_high:+z.2f})"
        yield (
            f"  {METRIC_LABELS[row.metric]:30}{row.first:10.2f} {row.second:10.2f}"
            f"{row.chance:+z8.2f}{row.excess:+z9.2f} {interval:17}{row.p_value:6.3f}"
            f"{row.adjusted_p_value:10.3f}"
        )
