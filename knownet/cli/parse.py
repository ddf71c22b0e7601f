"""``knownet parse``: write the propositions of a text as a table to correct."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Any

import typer

from knownet.cli import options as shared
from knownet.cli import read_landscape
from knownet.cli.output import print_summary, resolve_output_directory
from knownet.utils.formatting import format_count

app = typer.Typer()

_TABLE_NAME = "propositions.csv"
_MAX_PRINTED_ROWS = 12
_OPTIONS = {
    "parser": Annotated[
        str | None,
        typer.Option(
            metavar="NAME|DIR",
            help="A spaCy pipeline.  [default: the language's small one, such as en_core_web_sm]",
        ),
    ],
    "language": Annotated[
        str | None,
        typer.Option(metavar="CODE", help="Of the text, such as de.  [default: the parser's]"),
    ],
    "knowledge": Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The reader's beliefs in plain words, one per line."),
    ],
    **{name: read_landscape.OPTIONS[name] for name in ("cycles", "phrases")},
}


@app.command("parse")
@shared.with_options("options", _OPTIONS)
def write_propositions(
    file: Annotated[
        Path, typer.Argument(help="Prose (.txt, .md, .docx, .pdf), or a table of units.")
    ],
    *,
    encoding: shared.Encoding = None,
    out: shared.Out = None,
    force: shared.Force = False,
    as_json: shared.AsJson = False,
    options: dict[str, Any],
) -> None:
    """Parse a text and a reader's beliefs into a table of propositions to correct."""
    inputs = [file, *shared.select_paths(options)]
    output_directory = resolve_output_directory(
        out, f"{file.stem}-parse", force, inputs=inputs, filenames=[_TABLE_NAME]
    )

    from knownet.io.manifest import describe_sources, write_result_directory
    from knownet.io.tables.csv_writer import write_csv
    from knownet.text.parser.pipeline import get_default_pipeline
    from knownet.text.parsing import parse_propositions
    from knownet.text.reading import read_text

    knowledge = options.pop("knowledge", None)
    options["parser"] = options.get("parser") or get_default_pipeline(options.get("language", "en"))
    text: Any = read_text(file, encoding=encoding, **options)
    propositions = parse_propositions(text, knowledge=knowledge, encoding=encoding)
    kind_counts = Counter(unit.kind for unit in propositions.units)
    notes = [
        *(note for source in propositions.sources for note in source.notes),
        *propositions.notes,
    ]
    summary = {
        "propositions": len(propositions.units),
        "cycles": len(propositions.cycles),
        "text_propositions": kind_counts["T"],
        "knowledge_propositions": kind_counts["K"],
        "inferences": kind_counts["INF"],
        "contradictions": len(propositions.contradictions),
        "fallback_rows": propositions.fallback_count,
    }
    record = {
        "command": "parse",
        "settings": dict(propositions.settings),
        "inputs": describe_sources(propositions.sources),
        "summary": summary,
        "notes": notes,
    }
    with write_result_directory(output_directory, record, force=force) as directory:
        write_csv(propositions.table(), directory / _TABLE_NAME)

    printed_units = propositions.units[:_MAX_PRINTED_ROWS]
    width = max(len(unit.cells["proposition"][:50]) for unit in printed_units)
    table_path = output_directory / _TABLE_NAME
    lines = [
        f"Parsed {file.name}: {format_count(summary['propositions'], 'proposition')} in "
        f"{format_count(summary['cycles'], 'cycle')}, with "
        f"{format_count(kind_counts['K'], 'belief')}, "
        f"{format_count(kind_counts['INF'], 'inference')}, "
        f"{format_count(summary['contradictions'], 'contradiction')} and "
        f"{format_count(summary['fallback_rows'], 'fallback row')}.",
        *(
            f"  {unit.id:6}{unit.cells['proposition'][:50]:{width}}  {unit.label[:50]}"
            for unit in printed_units
        ),
        f"Correct:  {table_path}",
        f'Then run: knownet read "{table_path}" --model ceci',
    ]
    summary_json = {
        "out": str(output_directory),
        "parser": options["parser"],
        **summary,
        "notes": notes,
    }
    print_summary(lines, summary_json, as_json, notes)
