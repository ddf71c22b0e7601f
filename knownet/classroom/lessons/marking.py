"""Marking answer sheets against a lesson's key."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from knownet.classroom.lessons.answer_sheets import (
    iter_candidate_files,
    parse_responses,
    read_answer_table,
)
from knownet.classroom.lessons.catalogue import list_lessons
from knownet.classroom.lessons.keys import Key, find_key
from knownet.errors import InputError
from knownet.io.files import PathLike, Source
from knownet.io.manifest import describe_sources, write_result_directory
from knownet.io.tables.csv_writer import write_csv
from knownet.io.tables.reader import Table
from knownet.utils.formatting import format_list
from knownet.utils.names import normalize_name
from knownet.utils.progress import track_progress

_MAX_LISTED_FILES = 8


@dataclass(frozen=True, eq=False)
class Marks:
    """The result of `check_lesson`.

    Parameters
    ----------
    lesson : str
        The name of the lesson.
    sheets : pandas.DataFrame
        A row for each sheet: ``file``, ``name``, ``sheet`` (its code), ``right`` (the number of
        correct answers) and ``questions``.
    answers : pandas.DataFrame
        A row for each answer: ``file``, ``name``, ``question``, ``about``, ``answer``,
        ``verdict`` (right, wrong or blank) and ``hint``. It reveals no answer from the key.
    failed : dict of str to str
        The error message for each file that could not be marked.
    notes : list of str
        Ignored files, and variants that were returned twice or not at all.
    sources : list of Source
        The name and hash of each marked file.
    input_paths : list of pathlib.Path
        The key and every file that was read, none of which `save` replaces.
    """

    lesson: str
    sheets: pd.DataFrame
    answers: pd.DataFrame
    failed: dict[str, str]
    notes: list[str]
    sources: list[Source]
    input_paths: list[Path] = field(repr=False)

    def save(self, path: PathLike, *, force: bool = False) -> Path:
        """Write ``marks.csv``, ``feedback.csv`` and a page for each student in ``feedback/``.

        Parameters
        ----------
        path : path-like
            The output directory.
        force : bool, default False
            Whether to replace earlier marks in `path`.

        Returns
        -------
        pathlib.Path
            The output directory.
        """
        record = {
            "lesson": self.lesson,
            "inputs": describe_sources(self.sources),
            "failed": self.failed,
        }
        with write_result_directory(
            path, record, force=force, inputs=self.input_paths
        ) as directory:
            write_csv(self.sheets, directory / "marks.csv")
            write_csv(self.answers, directory / "feedback.csv")
            self._write_feedback_pages(directory / "feedback")
        return Path(path)

    def _write_feedback_pages(self, directory: Path) -> None:
        """Write a page for each sheet, named after the student or else after the sheet's file."""
        # Imported here, so that marking without saving loads no report code.
        from knownet.report.graph_export import build_file_stems
        from knownet.report.pages.render import render_template

        title = {lesson.name: lesson.title for lesson in list_lessons()}.get(self.lesson)
        sheets = {sheet["file"]: sheet for sheet in self.sheets.to_dict("records")}
        answers = defaultdict(list)
        for answer in self.answers.to_dict("records"):
            answers[answer["file"]].append(answer)
        stems = build_file_stems(
            sheets, lambda file: sheets[file]["name"] or file.rsplit(".", 1)[0]
        )
        directory.mkdir()
        for file, stem in stems.items():
            page = render_template(
                "feedback.html",
                title=title or self.lesson,
                sheet=sheets[file],
                answers=answers[file],
            )
            (directory / f"{stem}.html").write_text(page, encoding="utf-8")


class _MarkedSheet(NamedTuple):
    summary: dict[str, Any]
    answers: list[dict[str, Any]]
    source: Source

    @property
    def is_filled(self) -> bool:
        return bool(self.summary["name"]) or any(row["answer"] for row in self.answers)

    @property
    def directory_and_code(self) -> tuple[Path, str]:
        return Path(self.summary["file"]).parent, self.summary["sheet"]


def check_lesson(
    answers: PathLike, key: PathLike | None = None, *, encoding: str | None = None
) -> Marks:
    """Mark one answer sheet, or all sheets in a directory and its subdirectories.

    Parameters
    ----------
    answers : path-like
        An answer sheet, or a directory of them.
    key : path-like, optional
        The directory that `make_lesson` wrote. By default, the lesson directory that contains
        `answers`, or else the working directory.
    encoding : str, optional
        The encoding of sheets that are neither Unicode nor Windows-1252.

    Returns
    -------
    Marks
        The score of each sheet, and the verdict and hint for each answer.

    Raises
    ------
    InputError
        If no sheet can be marked. Otherwise, unreadable sheets are listed in `Marks.failed`.
    """
    root = Path(answers)
    if not root.exists():
        raise InputError(f"{root} does not exist; pass an answer sheet or a directory of them")
    lesson_key = find_key(root, None if key is None else Path(key))
    is_directory = root.is_dir()
    paths = list(iter_candidate_files(root, lesson_key)) if is_directory else [root]
    marked_sheets, errors, ignored_names = [], {}, []
    for path in track_progress(paths, "Marking"):
        name = path.relative_to(root).as_posix() if is_directory else path.name
        required = not is_directory or "answer" in normalize_name(path.name)
        try:
            if (table := read_answer_table(path, encoding, required=required)) is None:
                ignored_names.append(name)
            else:
                marked_sheets.append(_mark_sheet(table, lesson_key, name))
        except InputError as error:
            if not is_directory:
                raise
            errors[name] = str(error).replace(path.name, name, 1)
    if not marked_sheets:
        message = f"{root} has no answer sheet: a table with the columns question and answer"
        raise InputError(next(iter(errors.values()), message))

    # Saving a sheet under a new name leaves the blank original in the same directory.
    filled = {sheet.directory_and_code for sheet in marked_sheets if sheet.is_filled}
    marked_sheets = [s for s in marked_sheets if s.is_filled or s.directory_and_code not in filled]
    summaries = [sheet.summary for sheet in marked_sheets]
    sources = [sheet.source for sheet in marked_sheets]
    notes = [note for source in sources for note in source.notes]
    if ignored_names:
        names = format_list(ignored_names, _MAX_LISTED_FILES)
        notes.append(f"Not answer sheets, so left out: {names}.")
    if is_directory and len(lesson_key.questions) > 1:
        notes += _report_duplicate_and_missing_sheets(summaries, lesson_key)
    return Marks(
        lesson=lesson_key.lesson,
        sheets=pd.DataFrame(summaries),
        answers=pd.DataFrame(row for sheet in marked_sheets for row in sheet.answers),
        failed=errors,
        notes=notes,
        sources=sources,
        input_paths=[path.resolve() for path in (lesson_key.path, *paths)],
    )


def _mark_sheet(table: Table, key: Key, filename: str) -> _MarkedSheet:
    responses = parse_responses(table)
    default_code = next(iter(key.questions)) if len(key.questions) == 1 else ""
    code = normalize_name(responses.get("sheet", default_code))
    if not code:
        raise table.build_error("the row 'sheet' needs the code from the top of the worksheet")
    if code not in key.questions:
        raise table.build_error(
            f"this key of {key.lesson} has no sheet {code[:30]!r}; check the code against the "
            "worksheet, and pass the directory of that lesson as --key"
        )
    student = {"file": filename, "name": responses.get("name", "")}
    rows = []
    for question in key.questions[code]:
        answer = responses.get(normalize_name(question.id), "")
        hint = question.check_answer(answer) if answer else question.hint
        verdict = "right" if hint is None else "wrong" if answer else "blank"
        rows.append(
            student
            | {"question": question.id, "about": question.topic}
            | {"answer": answer, "verdict": verdict, "hint": hint or ""}
        )
    correct_count = sum(row["verdict"] == "right" for row in rows)
    summary = {**student, "sheet": code, "right": correct_count, "questions": len(rows)}
    return _MarkedSheet(summary, rows, replace(table.source, name=filename))


def _report_duplicate_and_missing_sheets(
    summaries: list[dict[str, Any]], key: Key
) -> Iterator[str]:
    files_by_code = defaultdict(list)
    for summary in summaries:
        files_by_code[summary["sheet"]].append(summary["file"])
    for code, files in files_by_code.items():
        if len(files) > 1:
            yield f"The sheet of {key.students[code]} came back more than once: {', '.join(files)}."
    if missing := [student for code, student in key.students.items() if code not in files_by_code]:
        yield f"No marked sheet for {', '.join(missing)}."
