"""``knownet memory``: the commands that change, export or describe a memory."""

from pathlib import Path
from typing import Annotated, Any

import typer

from knownet.cli import memory_queries
from knownet.cli import options as shared
from knownet.cli.memory_output import (
    DEFAULT_FILE,
    MemoryFile,
    exit_if_skipped,
    format_memory_size,
    load_memory,
    resolve_graph_output,
)
from knownet.cli.output import RUN_FILENAMES, print_summary, resolve_output_directory
from knownet.errors import ParameterError
from knownet.models.memory.parameters import MemoryParameters
from knownet.utils.validation import validate_integer

group = typer.Typer(help="Learn a word network from documents, store it, and query it.")
app = typer.Typer()
app.add_typer(group, name="memory")


def _build_word_list_option(help: str) -> Any:
    return typer.Option(metavar="FILE", help=help)


@group.command("learn")
@shared.with_parameters(memory=MemoryParameters)
def learn_documents(
    paths: Annotated[
        list[Path],
        typer.Argument(help="Text files, directories, JSON Lines, or a table with column text."),
    ],
    *,
    memory_file: MemoryFile = DEFAULT_FILE,
    again: Annotated[bool, typer.Option("--again", help="Also read what was read before.")] = False,
    stop_words: Annotated[Path | None, _build_word_list_option("Replace the stop list.")] = None,
    extra_stop_words: Annotated[
        Path | None, _build_word_list_option("Add to the stop list.")
    ] = None,
    phrases: Annotated[
        Path | None, _build_word_list_option("Expressions that count as one word.")
    ] = None,
    language: Annotated[
        str | None,
        typer.Option(metavar="CODE", help="Of the documents, such as de.  [default: en]"),
    ] = None,
    parser: Annotated[
        str | None,
        typer.Option(metavar="NAME|DIR", help="A spaCy pipeline, whose lemmas become the nodes."),
    ] = None,
    split_threshold: Annotated[
        int | None,
        typer.Option(
            metavar="N", help="Read a document of more content words in sections.  [default: 15000]"
        ),
    ] = None,
    encoding: shared.Encoding = None,
    seed: shared.Seed = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Also write a page and Gephi files of this run."),
    ] = None,
    replay: Annotated[
        int | None,
        typer.Option(
            metavar="N", help="With --out: whose working memory to show.  [default: last]"
        ),
    ] = None,
    links: shared.LinksOption = None,
    frames: shared.Frames = None,
    figures: shared.Figures = "",
    force: shared.Force = False,
    as_json: shared.AsJson = False,
    parameters: dict[str, Any],
) -> None:
    """Add documents to a memory, or start one. It keeps its settings for the next time.

    The exit status is 1 if some documents were unreadable and the others were learned.
    """
    MemoryParameters.from_values(parameters)
    report_options: dict[str, Any] = {"replay": replay, "links": links, "frames": frames}
    if out is None and (figures or any(value is not None for value in report_options.values())):
        raise ParameterError("--replay, --links, --frames and --figures need --out DIR")
    word_list_files = {
        "stop_words": stop_words,
        "extra_stop_words": extra_stop_words,
        "phrases": phrases,
    }
    if out:
        inputs = [memory_file, *filter(Path.is_file, paths), *word_list_files.values()]
        resolve_output_directory(out, "", force, inputs=inputs, filenames=RUN_FILENAMES)

    from knownet.io.documents.corpus import read_corpus
    from knownet.io.tables.word_lists import read_word_list
    from knownet.models.memory.memory import Memory

    word_lists = {
        name: read_word_list(file, encoding) for name, file in word_list_files.items() if file
    }
    corpus = read_corpus(
        paths, encoding, ignore=[memory_file, *filter(None, word_list_files.values())]
    )
    sources = [
        *corpus.sources,
        *(source for _, list_sources in word_lists.values() for source in list_sources),
    ]
    notes = [note for source in sources for note in source.notes]
    words = {name: entries for name, (entries, _) in word_lists.items()}
    settings = {"language": language, "parser": parser, "split_threshold": split_threshold}
    with Memory.open(memory_file, rng=seed, **settings, **words, **parameters) as memory:
        if out:
            from knownet.models.memory.model import learn_with_result
            from knownet.report.directory import save

            outcome, result = learn_with_result(memory, corpus, again=again, **report_options)
            if result is None:
                notes.append(f"Nothing is new, so {out} was not written; --again reads it all.")
                out = None
            else:
                save(result, out, force=force, figures=figures)
                notes += filter(None, [result.model.links_note])
        else:
            outcome = memory.learn(corpus, again=again)
    summary = memory.info()
    unused_phrases = [phrase for phrase in summary["phrases"] if phrase not in memory]
    if phrases and unused_phrases:
        notes.append(
            f"{len(unused_phrases):,} of the phrases have not occurred, "
            f"such as {unused_phrases[0]!r}."
        )
    counts = {"learned": len(outcome.entries), "repeats": len(outcome.repeats)}
    repeats = "; {repeats:,} had been read before (--again counts them)" * bool(outcome.repeats)
    lines = [
        ("Documents learned: {learned:,}" + repeats + ".").format(**counts),
        f"{format_memory_size(memory_file, summary)} Seed: {summary['seed']}.",
        *([f"Explore: {out / 'report.html'}"] if out else []),
    ]
    sizes = {name: summary[name] for name in ("documents", "nodes", "edges", "seed")}
    output_paths = {"memory": str(memory_file), "out": out and str(out)}
    print_summary(
        lines, {**output_paths, **counts, "skipped": outcome.skipped, **sizes}, as_json, notes
    )
    exit_if_skipped(outcome.skipped)


@group.command("feedback")
def apply_feedback(
    *,
    accept: Annotated[
        list[str] | None,
        typer.Option(metavar="DOC", help="A path, or a name or number from search. Repeatable."),
    ] = None,
    reject: Annotated[list[str] | None, typer.Option(metavar="DOC", help="Likewise.")] = None,
    memory_file: MemoryFile = DEFAULT_FILE,
    again: Annotated[bool, typer.Option("--again", help="Count a repeated verdict.")] = False,
    encoding: shared.Encoding = None,
    as_json: shared.AsJson = False,
) -> None:
    """Accept or reject documents. It changes their links, and how search ranks."""
    if not accept and not reject:
        raise ParameterError("give --accept or --reject, with a path or a document's name")

    from knownet.models.memory.memory import Memory

    if not accept and not memory_file.exists():
        load_memory(memory_file)  # raises the error for a missing file
    with Memory.open(memory_file) as memory:
        counts = memory.feedback(accept or [], reject or [], again=again, encoding=encoding)
    summary = memory.info()
    repeats = "; {repeats:,} had that verdict already" * bool(counts["repeats"])
    lines = [
        ("Accepted {accepted:,}, rejected {rejected:,}" + repeats + ".").format(**counts),
        format_memory_size(memory_file, summary),
    ]
    sizes = {name: summary[name] for name in ("documents", "nodes", "edges")}
    print_summary(lines, {"memory": str(memory_file), **counts, **sizes}, as_json)
    exit_if_skipped(counts["skipped"])


for command_name, command in memory_queries.COMMANDS.items():
    group.command(command_name)(command)


@group.command("export")
def export_network(
    words: Annotated[
        list[str] | None, typer.Argument(help="Export their neighbourhood.  [default: everything]")
    ] = None,
    *,
    memory_file: MemoryFile = DEFAULT_FILE,
    top: Annotated[int, typer.Option(metavar="N", help="Size of a neighbourhood.")] = 30,
    links: shared.LinksOption = None,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR|FILE",
            help="A directory, or one file such as net.gexf.  [default: a new directory]",
        ),
    ] = None,
    force: shared.Force = False,
    as_json: shared.AsJson = False,
) -> None:
    """Write the network, or a word's neighbourhood, for Gephi and other programs."""
    from knownet.report.memory_export import save_network

    link_limit = validate_integer("links", links or "all", allow_all=True)
    output_path = resolve_graph_output(out, f"{memory_file.stem}-export", force, memory_file)
    memory = load_memory(memory_file)
    graph = memory.export_arrays(words or None, top, links=link_limit)
    notes = memory.associate(words).attrs["notes"] if words else []
    record = {"memory": memory_file.name, "cue": words, "links": link_limit}
    save_network(graph, output_path, record, force=force)
    summary = {"out": str(output_path), "nodes": len(graph.nodes), "edges": len(graph.weight)}
    line = "Wrote {nodes:,} words and {edges:,} links to {out}.".format(**summary)
    print_summary([line], summary, as_json, notes)


@group.command("info")
def describe_memory(
    *, memory_file: MemoryFile = DEFAULT_FILE, as_json: shared.AsJson = False
) -> None:
    """Print a memory's size and settings."""
    summary = load_memory(memory_file).info()
    settings = ", ".join(f"{name} {value}" for name, value in summary["parameters"].items())
    lines = [
        format_memory_size(memory_file, summary),
        f"Strongest words: {', '.join(summary['hubs']) or 'none'}",
        f"Feedback: {summary['accepted']:,} accepted, {summary['rejected']:,} rejected.",
        f"Settings: {settings}, seed {summary['seed']}",
        f"Language: {summary['language']}. Parser: {summary['parser'] or 'none'}.",
        f"Stop words: {len(summary['stop_words']):,}. Phrases: {len(summary['phrases']):,}. "
        "--json lists them.",
    ]
    print_summary(lines, {"memory": str(memory_file), **summary}, as_json)
