"""``knownet memory``: the read-only queries."""

import math
from pathlib import Path
from typing import Annotated, Literal

import typer

from knownet.cli import options as shared
from knownet.cli.memory_output import (
    DEFAULT_FILE,
    MemoryFile,
    exit_if_skipped,
    load_memory,
    print_table,
    resolve_graph_output,
)
from knownet.cli.output import print_summary, resolve_output_directory

Top = Annotated[int, typer.Option(metavar="N", help="How many to list.")]


def list_associations(
    words: Annotated[list[str], typer.Argument(help="The cue.")],
    *,
    memory_file: MemoryFile = DEFAULT_FILE,
    top: Top = 10,
    mode: Annotated[
        Literal["cued", "paper"],
        typer.Option(help="The paper's diffusion ends at the strongest words, whatever the cue."),
    ] = "cued",
    hub_discount: Annotated[
        float | None,
        typer.Option(metavar="X", help="From 0, common words, to 1, rare ones.  [default: 0.25]"),
    ] = None,
    as_json: shared.AsJson = False,
) -> None:
    """List the words that a cue brings to mind, each beside its direct link to the cue."""
    table = load_memory(memory_file).associate(words, top, mode=mode, hub_discount=hub_discount)
    print_table(table, "associations", {"cue": words, "mode": mode}, as_json)


def search_documents(
    words: Annotated[
        list[str] | None, typer.Argument(help="The query. Without one, rank by feedback.")
    ] = None,
    *,
    memory_file: MemoryFile = DEFAULT_FILE,
    among: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH", help="Rank these documents, without learning them."),
    ] = None,
    top: Top = 10,
    by: Annotated[
        Literal["memory", "tfidf", "links"],
        typer.Option(help="tfidf is the baseline; links uses nothing but the network."),
    ] = "memory",
    encoding: shared.Encoding = None,
    as_json: shared.AsJson = False,
) -> None:
    """Rank documents for a query or by feedback, each beside its plain tf-idf score."""
    from knownet.io.documents.corpus import read_corpus

    memory = load_memory(memory_file)
    corpus = read_corpus(among, encoding, ignore=[memory_file]) if among else None
    table = memory.search(words or None, top, among=corpus, by=by)
    if corpus:  # feedback would interpret these numbers as those of learned documents
        del table["number"]
        table.attrs["notes"] += [n.rstrip(".") for source in corpus.sources for n in source.notes]
    skipped = table.attrs["skipped"]
    print_table(table, "documents", {"query": words or [], "by": by, "skipped": skipped}, as_json)
    exit_if_skipped(skipped)


def disambiguate_word(
    word: Annotated[str, typer.Argument(help="The ambiguous word.")],
    context: Annotated[list[str], typer.Argument(help="The sentence around it.")],
    *,
    sense: Annotated[
        list[str],
        typer.Option(metavar="WORDS", help="What stands for one sense. Give two or more."),
    ],
    memory_file: MemoryFile = DEFAULT_FILE,
    as_json: shared.AsJson = False,
) -> None:
    """Rank the senses of a word in a context."""
    table = load_memory(memory_file).disambiguate(word, " ".join(context), sense)
    print_table(table, "senses", {"word": word, "sense": table["sense"][0]}, as_json)


def infer_taxonomy(
    words: Annotated[
        list[str] | None, typer.Argument(help="Keep to their neighbourhood.  [default: the hubs]")
    ] = None,
    *,
    memory_file: MemoryFile = DEFAULT_FILE,
    top: Annotated[int, typer.Option(metavar="N", help="How many words to arrange.")] = 30,
    threshold: Annotated[
        float | None,
        typer.Option(metavar="X", help="Least subsumption.  [default: as many pairs as words]"),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR|FILE", help="Also write it, as export does.")
    ] = None,
    force: shared.Force = False,
    as_json: shared.AsJson = False,
) -> None:
    """Experimental: guess which words are kinds of which others."""
    from knownet.models.memory.taxonomy import build_relation_table
    from knownet.report.memory_export import save_network

    output_path = out and resolve_graph_output(out, "", force, memory_file)
    memory = load_memory(memory_file)
    graph = memory.taxonomy(words or None, top, threshold=threshold)
    if output_path:
        record = {"memory": memory_file.name, "cue": words, "threshold": graph.graph["threshold"]}
        save_network(graph, output_path, record, force=force)
    table = build_relation_table(graph)
    cue_notes = memory.associate(words).attrs["notes"] if words else []
    table.attrs["notes"] = [*cue_notes, graph.graph["description"].rstrip(".")]
    summary = {"experimental": True, "threshold": graph.graph["threshold"], "out": out and str(out)}
    print_table(table, "relations", summary, as_json)


def compare_with_ratings(
    ratings: Annotated[
        list[Path], typer.Argument(help="People's ratings of pairs of terms; raters are averaged.")
    ],
    *,
    memory_file: MemoryFile = DEFAULT_FILE,
    distances: shared.Distances = False,
    similarities: shared.Similarities = False,
    q: Annotated[
        int | None, typer.Option(metavar="N", help="Most links in a path.  [default: any]")
    ] = None,
    r: Annotated[float, typer.Option(metavar="X", help="How steps add up.")] = math.inf,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also write both networks for Gephi.")
    ] = None,
    force: shared.Force = False,
    as_json: shared.AsJson = False,
) -> None:
    """Compare the memory with people's ratings, through Pathfinder."""
    are_similarities = shared.resolve_similarity_flags(distances, similarities)
    if out:
        resolve_output_directory(
            out, "", force, inputs=[memory_file, *ratings], filenames=["memory.gexf", "people.gexf"]
        )
    summary = load_memory(memory_file).compare(ratings, similarities=are_similarities, q=q, r=r)
    networks = {side: summary.pop(f"{side}_network") for side in ("memory", "people")}
    if out:
        from knownet.report.memory_export import save_compared_networks

        save_compared_networks(networks, out, {"memory": memory_file.name, **summary}, force=force)
    summary |= {f"{side}_links": network.number_of_edges() for side, network in networks.items()}
    text = (
        "Terms: {count}. Pathfinder links: memory {memory_links}, people {people_links}.\n"
        "In common: {common}, where chance gives {expected:.1f} (p = {p_value:.2g}).\n"
        "Similarity: {similarity:.3f}, or {adjusted_similarity:.3f} above chance. "
        "Correlation of distances: {correlation:.3f}.\n"
        "Coherence: memory {memory_coherence:.3f}, people {people_coherence:.3f}."
    ).format(count=len(summary["terms"]), **summary)
    print_summary([text], {**summary, "out": out and str(out)}, as_json, summary["notes"])


COMMANDS: dict[str, shared.Command] = {
    "associate": list_associations,
    "search": search_documents,
    "disambiguate": disambiguate_word,
    "taxonomy": infer_taxonomy,
    "compare": compare_with_ratings,
}
