"""``knownet space``: train a semantic space."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from knownet.cli import options as shared
from knownet.cli.output import print_summary, resolve_output_directory

app = typer.Typer()
group = typer.Typer(help="Semantic spaces.", no_args_is_help=True, rich_markup_mode=None)
app.add_typer(group, name="space")


@group.command("train")
def train_lsa_space(
    corpus: Annotated[Path, typer.Argument(help="A directory of texts, or a JSON Lines file.")],
    *,
    dimensions: Annotated[int, typer.Option(metavar="N", help="How many to keep.")] = 300,
    language: Annotated[str, typer.Option(metavar="CODE", help="Of the corpus.")] = "en",
    contexts: Annotated[
        Literal["documents", "paragraphs"] | None,
        typer.Option(help="What words occur together in.  [default: documents, unless few]"),
    ] = None,
    encoding: shared.Encoding = None,
    out: shared.Out = None,
    force: shared.Force = False,
    as_json: shared.AsJson = False,
) -> None:
    """Build an LSA space from a corpus, for --space."""
    from knownet.io.manifest import describe_sources, write_result_directory
    from knownet.text.spaces.lsa import train_space
    from knownet.text.spaces.vectors import FILE_NAME

    output_directory = resolve_output_directory(
        out,
        f"{corpus.resolve().name.split('.')[0]}-space",
        force,
        inputs=[corpus] if corpus.is_file() else [],
        filenames=[FILE_NAME],
    )
    space = train_space(
        corpus, dimensions=dimensions, language=language, contexts=contexts, encoding=encoding
    )
    summary = {
        "words": len(space.words),
        "dimensions": space.dimensions,
        "language": space.language,
        "notes": space.notes,
    }
    inputs = describe_sources(space.sources)
    record = {"command": "space train", **summary, "contexts": contexts, "inputs": inputs}
    with write_result_directory(output_directory, record, force=force) as directory:
        space.save(directory / FILE_NAME)
    lines = [
        f"Trained a space of {len(space.words):,} words in {space.dimensions} dimensions.",
        f"Use it: knownet read FILE --space {output_directory}",
    ]
    paths = {"out": str(output_directory), "space": str(output_directory / FILE_NAME)}
    print_summary(lines, paths | summary, as_json, space.notes)
