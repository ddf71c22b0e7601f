"""``knownet maps compare``: compare the concept maps of a class with a reference."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from knownet.cli import options as shared
from knownet.cli.output import print_summary, resolve_output_directory
from knownet.errors import OutputError, ParameterError
from knownet.io.atomic import check_output_file, write_file_atomically


class MultipleReferencesCommand(TyperCommand):
    """Accepts several values after ``--reference`` or ``--before``, as from a shell pattern."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        options = [param for param in self.params if not getattr(param, "is_flag", False)]
        takes_value = {name for param in options for name in param.opts if name.startswith("--")}
        arguments: list[str] = []
        option, value_count, has_students, ambiguous_count = "", 0, False, 0
        for argument in args:
            if argument.startswith("-"):
                option, equals, _ = argument.partition("=")
                value_count = int(bool(equals) or option not in takes_value)
            elif (value_count := value_count + 1) > 1 or not option:
                if option not in ("--reference", "--before"):
                    has_students = True
                elif has_students:
                    arguments.append(option)
                else:
                    ambiguous_count += 1
            arguments.append(argument)
        if ambiguous_count + has_students > 1:
            raise ParameterError("give the students' maps first, and then --reference or --before")
        return super().parse_args(ctx, arguments)


@shared.with_column_options
def compare_class(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="PATH...", help="Maps or essays: files, a directory or a zip."),
    ],
    *,
    reference: Annotated[
        list[Path],
        typer.Option(metavar="PATH...", help="The teacher's map, or several, or their directory."),
    ],
    before: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH...", help="The students' earlier maps, to report gains."),
    ] = None,
    terms: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Key terms, one per row, to read essays as maps."),
    ] = None,
    synonyms: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="An earlier run's synonyms.csv, with your answers."),
    ] = None,
    anonymise: Annotated[
        bool, typer.Option("--anonymise", "--anonymize", help="Put numbers in place of names.")
    ] = False,
    key: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="With --anonymise: write who is who here, as CSV."),
    ] = None,
    encoding: shared.Encoding = None,
    out: shared.Out = None,
    force: shared.Force = False,
    as_json: shared.AsJson = False,
    columns: dict[str, Any],
) -> None:
    """Compare a class's maps with a reference: a gradebook, and a page for each student.

    The exit status is 1 if some maps could not be read and the others were compared.
    """
    output_directory = resolve_output_directory(
        out,
        "map-comparison",
        force,
        inputs=[*paths, *reference, *(before or ()), terms],
        filenames=["gradebook.csv", "report.html"],
    )
    if key:
        _check_key_path(key, output_directory, anonymise, force)
    if synonyms is None and (output_directory / "synonyms.csv").is_file():
        synonyms = output_directory / "synonyms.csv"

    import pandas as pd

    from knownet.classroom.map_grading.compare import compare_maps
    from knownet.io.tables.csv_writer import write_csv

    result = compare_maps(
        paths,
        reference,
        before=before,
        terms=terms,
        synonyms=synonyms,
        anonymise=anonymise,
        encoding=encoding,
        **columns,
    )
    if key:
        check_output_file(key, force=force, inputs=result.input_paths)
    result.save(output_directory, force=force)
    if key:
        with write_file_atomically(key) as temporary_path:
            write_csv(pd.DataFrame(result.key.items(), columns=["number", "name"]), temporary_path)
    summary, sheet_path = result.summary, output_directory / "synonyms.csv"
    unreadable = result.gradebook.query("status == 'unreadable'")
    notes = [
        *result.notes,
        *(f"{row.student} was not read: {row.note}" for row in unreadable.itertuples()),
    ]
    advice = _format_word_notes(summary)
    if result.advice:
        advice.append(
            f"The synonym sheet is {sheet_path}. {result.advice} Write yes under 'accept' where "
            f"two words mean the same, and run again with --synonyms {sheet_path}"
        )
    lines = [*_format_scores(summary), *advice, f"Explore:   {output_directory / 'report.html'}"]
    lines.append(f"Gradebook: {output_directory / 'gradebook.csv'}")
    print_summary(
        lines, {"out": str(output_directory), **summary, "notes": advice + notes}, as_json, notes
    )
    if summary["unreadable"] or summary.get("unreadable_before"):
        raise typer.Exit(1)


def _check_key_path(key: Path, output_directory: Path, anonymise: bool, force: bool) -> None:
    if not anonymise:
        raise ParameterError("--key lists the name for each number, and requires --anonymise")
    if key.resolve().is_relative_to(output_directory.resolve()):
        raise OutputError(f"--key {key} holds real names, and must be outside {output_directory}")
    check_output_file(key, force=force)


def _format_scores(summary: dict[str, Any]) -> list[str]:
    lines = [f"Scored {summary['scored']:,} of {summary['students']:,} maps."]
    if summary["scored"]:
        lines[0] += f" Mean score {summary['mean_score']:.2f}; chance {summary['mean_chance']:.2f}."
    if summary["unreadable"] < summary["students"]:
        lines.append(f"Mean concept coverage: {summary['mean_concept_coverage']:.0%}.")
    if count := summary["contradicted"]:
        lines.append(f"Links that contradict the reference: {count:,} (contradicted.csv).")
    if "paired" in summary:
        lines.append(f"Paired {summary['paired']:,} with an earlier map (gains.csv).")
        if count := summary["scored_twice"]:
            lines[-1] += f" Mean gain {summary['mean_gain']:+.2f}, over {count:,} scored twice."
    if summary["references"] > 1:
        lines.append(
            f"Against each other, the {summary['references']} references score "
            f"{summary['reference_score']:.2f}; chance {summary['reference_chance']:.2f}."
        )
    if summary["synonyms_accepted"]:
        lines.append(f"Accepted synonyms in use: {summary['synonyms_accepted']:,}.")
    return lines


def _format_word_notes(summary: dict[str, Any]) -> list[str]:
    """Return notes on maps whose labels differ from the reference's."""
    lines = []
    if count := summary["other_words"]:
        lines.append(
            f"{count:,} of {summary['students']:,} maps have no score, because they use other "
            "words than the reference: none of their links occurs in it. The gradebook has their "
            "concept coverage and structure."
        )
    if count := summary["few_shared_words"]:
        lines.append(f"{count:,} of the scores may be too low, because most of the words differ.")
    return lines
