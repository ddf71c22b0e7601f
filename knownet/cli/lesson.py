"""``knownet lesson``: list the lessons, make worksheets, and mark answer sheets."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from subprocess import list2cmdline
from typing import TYPE_CHECKING, Annotated, Any

import typer

from knownet.classroom.lessons.catalogue import find_lesson, list_lessons
from knownet.cli import options as shared
from knownet.cli.network import Spelling, with_fluency_options
from knownet.cli.output import print_summary, resolve_output_directory
from knownet.utils.formatting import format_count

if TYPE_CHECKING:
    from knownet.classroom.lessons.marking import Marks

app = typer.Typer()
lesson_app = typer.Typer(help="Make worksheets with their keys, and mark answer sheets.")
app.add_typer(lesson_app, name="lesson", no_args_is_help=True)


@lesson_app.command("list")
def print_lessons(*, as_json: shared.AsJson = False) -> None:
    """List the lessons."""
    lessons = list_lessons()
    lines = [f"{lesson.number}  {lesson.name:16}{lesson.title}" for lesson in lessons]
    summary = {
        "lessons": [lesson.name for lesson in lessons],
        "titles": {lesson.name: lesson.title for lesson in lessons},
    }
    print_summary(
        [*lines, f"Make one with: knownet lesson make {lessons[0].name}"], summary, as_json
    )


@lesson_app.command("make")
@with_fluency_options
def write_lesson(
    name: Annotated[str, typer.Argument(help="A name or a number from lesson list.")],
    *,
    students: Annotated[
        int | None,
        typer.Option(metavar="N", help="Make a variant for each.  [default: one for all]"),
    ] = None,
    lists: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The class's lists, for the lesson fluency."),
    ] = None,
    spelling: Spelling = None,
    encoding: shared.Encoding = None,
    seed: shared.Seed = None,
    out: shared.Out = None,
    force: shared.Force = False,
    as_json: shared.AsJson = False,
    table_options: dict[str, Any],
) -> None:
    """Write a printable worksheet, its data, and a key computed by running the models."""
    lesson = find_lesson(name)
    output_directory = resolve_output_directory(
        out, f"lesson-{lesson.name}", force, inputs=[lists, spelling]
    )

    from knownet.classroom.lessons.generation import make_lesson

    result = make_lesson(
        lesson.name,
        output_directory,
        students=students,
        rng=seed,
        force=force,
        lists=lists,
        spelling=spelling,
        encoding=encoding,
        **table_options,
    )
    variants = f" in {format_count(students, 'variant')}" if students else ""
    handout_note = "a directory for each student" if students else "this directory only"
    lines = [
        f"{lesson.title}: {result['questions']} marked questions{variants}.",
        *([f"Collect:  {result['collection']}"] if result["collection"] else []),
        f"Hand out: {result['handout']}  ({handout_note})",
        *(f"Print:    {path}" for path in result["worksheets"]),
        f"Keep:     {result['key']}, and the seed: {result['seed']}",
        f"Mark:     knownet lesson check ANSWERS --key {list2cmdline([output_directory])}",
    ]
    print_summary(lines, result, as_json, result["notes"])


@lesson_app.command("check")
def mark_answer_sheets(
    answers: Annotated[Path, typer.Argument(help="An answer sheet, or a directory of them.")],
    *,
    key: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="The directory that lesson make wrote.  [default: the one with the answers]",
        ),
    ] = None,
    encoding: shared.Encoding = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Also write the marks, and feedback for each student."),
    ] = None,
    force: shared.Force = False,
    as_json: shared.AsJson = False,
) -> None:
    """Mark answer sheets, with a hint for each wrong answer.

    The exit status is 1 if some sheets could not be read and the others were marked.
    """
    if out:
        resolve_output_directory(out, "", force, filenames=["marks.csv", "feedback.csv"])

    from knownet.classroom.lessons.marking import check_lesson

    marks = check_lesson(answers, key, encoding=encoding)
    lines = list(_format_marks(marks))
    summary = {
        "lesson": marks.lesson,
        "sheets": marks.sheets.to_dict("records"),
        "answers": marks.answers.to_dict("records"),
        "failed": marks.failed,
        "notes": marks.notes,
    }
    if out:
        summary["out"] = str(marks.save(out, force=force))
        lines.append(f"Tables: {out / 'marks.csv'}, {out / 'feedback.csv'}")
        lines.append(f"Feedback for each student: {out / 'feedback'}")
    error_notes = [f"Not marked: {reason}" for reason in marks.failed.values()]
    print_summary(lines, summary, as_json, [*marks.notes, *error_notes])
    if marks.failed:
        raise typer.Exit(1)


def _format_marks(marks: Marks) -> Iterator[str]:
    """Yield each sheet's score and hints, and then the statistics of the class."""
    from knownet.plot.styles import truncate_label

    missed = marks.answers[marks.answers["verdict"] != "right"]
    missed_by_file = defaultdict(list)
    for row in missed.itertuples():
        missed_by_file[row.file].append(row)
    for sheet in marks.sheets.itertuples():
        label = f"{truncate_label(sheet.name)} ({sheet.file})" if sheet.name else sheet.file
        yield f"{label}: {sheet.right} of {sheet.questions} right."
        for row in missed_by_file[sheet.file]:
            if row.verdict == "wrong":
                yield f"  {row.question}, not {truncate_label(row.answer)}: {row.hint}"
        if blank := [row.question for row in missed_by_file[sheet.file] if row.verdict == "blank"]:
            yield f"  Blank: {', '.join(blank)}."
    if (count := len(marks.sheets)) > 1:
        yield f"{count:,} sheets, with {marks.sheets['right'].mean():.1f} right on average."
        if miss_counts := missed["question"].value_counts().nlargest(3, keep="all").to_dict():
            yield f"Missed most: {', '.join(f'{name} by {n}' for name, n in miss_counts.items())}."
