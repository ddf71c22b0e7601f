"""``knownet score``: score written recalls against a text."""

from pathlib import Path
from typing import Annotated, Any

import typer

from knownet.cli import options as shared
from knownet.cli.output import print_summary, resolve_output_directory
from knownet.cli.read_landscape import OPTIONS

_TEXT_OPTIONS = {name: OPTIONS[name] for name in ("space", "parser", "language")}

app = typer.Typer()


@app.command("score")
@shared.with_options("text_options", _TEXT_OPTIONS)
def score_written_recalls(
    text: Annotated[Path, typer.Argument(help="Prose, or a table of units or propositions.")],
    protocols: Annotated[
        Path,
        typer.Argument(help="A directory of documents, or a table with a row a participant."),
    ],
    *,
    participant_column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The column with the participants' ids.")
    ] = None,
    transcript_column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The column with what they wrote.")
    ] = None,
    threshold: Annotated[
        float | None,
        typer.Option(metavar="P", help="The probability that counts as recalled.  [default: 0.5]"),
    ] = None,
    corrections: Annotated[
        Path | None,
        typer.Option(metavar="TABLE", help="An edited scores.csv. Applies it, and reports κ."),
    ] = None,
    calibrate: Annotated[
        bool, typer.Option("--calibrate", help="Choose the threshold from the checked rows.")
    ] = False,
    encoding: shared.Encoding = None,
    out: shared.Out = None,
    force: shared.Force = False,
    as_json: shared.AsJson = False,
    text_options: dict[str, Any],
) -> None:
    """Score which units of a text each participant recalled in writing."""
    from knownet.studies.protocols.result import FILENAMES
    from knownet.studies.protocols.scoring import score_protocols

    output_directory = resolve_output_directory(
        out,
        f"{text.stem}-score",
        force,
        inputs=[path for path in (text, protocols, corrections) if path and path.is_file()],
        filenames=FILENAMES,
    )
    result = score_protocols(
        text,
        protocols,
        threshold=threshold,
        corrections=corrections,
        calibrate=calibrate,
        participant_column=participant_column,
        transcript_column=transcript_column,
        encoding=encoding,
        **text_options,
    )
    result.save(output_directory, force=force)

    lines = [
        *result.summarize(),
        f"Review:  {output_directory / 'report.html'}",
        f"Correct: {output_directory / 'scores.csv'}",
        f"Rates:   {output_directory / 'recall.csv'}",
    ]
    summary = {
        "out": str(output_directory),
        "participants": len(result.transcripts),
        "units": len(result.units),
        "mean_recall": result.recall["recall"].mean(),
        "threshold": result.threshold,
        "agreement": result.agreement,
        "skipped": result.skipped,
        "notes": result.notes,
    }
    print_summary(lines, summary, as_json, result.notes)
    if result.skipped:
        raise typer.Exit(1)
