"""Writing a lesson directory: the handouts and, separately, their keys."""

import secrets
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from markdown_it import MarkdownIt
from markupsafe import Markup

from knownet._version import __version__
from knownet.classroom.lessons import class_lists
from knownet.classroom.lessons.answer_sheets import is_blank_sheet
from knownet.classroom.lessons.catalogue import Lesson, find_lesson
from knownet.classroom.lessons.keys import FORMAT_VERSION
from knownet.classroom.lessons.sheet import Sheet
from knownet.errors import LimitError, OutputError, ParameterError
from knownet.io.files import PathLike
from knownet.io.manifest import (
    describe_sources,
    read_manifest_files,
    to_json,
    write_result_directory,
)
from knownet.io.tables.fluency import FluencyFormat
from knownet.report.pages.render import render_template
from knownet.utils.progress import quiet, track_progress
from knownet.utils.seeds import resolve_seed
from knownet.utils.threads import limit_blas_threads
from knownet.utils.validation import validate_integer

MAX_STUDENTS = 500
MAX_PAGE_BYTES = 10_000_000

_FLUENCY_LESSON = "fluency"
_COLLECTION_PAGE_PATH = "collection/collection.html"
_FILE_NOTICE_BYTES = 10_000  # reserved for the links between the files of worksheets
_CODE_LETTERS = list("bcdfghjkmnpqrstvwxz")  # no spreadsheet parses these as a number or a date
_MARKDOWN = MarkdownIt("commonmark", {"html": False})


class _Variant(NamedTuple):
    code: str
    sheet: Sheet

    @property
    def worksheet_context(self) -> dict[str, object]:
        """The template variables of the worksheet, which exclude the answers."""
        return {
            "code": self.code,
            "parts": self.sheet.parts,
            "files": self.sheet.files,
            "attribution": self.sheet.attribution,
        }


def make_lesson(
    name: str | int,
    path: PathLike,
    *,
    students: int | None = None,
    rng: int | np.random.Generator | None = None,
    force: bool = False,
    lists: Any = None,
    spelling: Any = None,
    category: str | None = None,
    layout: str | None = None,
    participant_column: str | None = None,
    list_column: str | None = None,
    item_column: str | None = None,
    encoding: str | None = None,
) -> dict[str, Any]:
    """Write a lesson directory. Only its subdirectory ``handout`` is for students.

    Parameters
    ----------
    name : str or int
        The name or number of a lesson from `list_lessons`.
    path : path-like
        The output directory.
    students : int, optional
        The number of variants, each in its own subdirectory. By default there is one for all.
    rng : int or numpy.random.Generator, optional
        The seed, by default a random one. It determines the answers, so only the key records it.
    force : bool, default False
        Whether to replace an earlier lesson in `path`.
    lists : path, pandas.DataFrame, or lists of words, optional
        The class's lists for the lesson ``fluency``, which otherwise uses sample lists. Handouts
        omit the participants' names, and the items that only one participant named.
    spelling : path, pandas.DataFrame or dict, optional
        Corrections to `lists`, as for `build_fluency_network`.
    category, layout, participant_column, list_column, item_column, encoding : str, optional
        How to read `lists`, as for `build_fluency_network`.

    Returns
    -------
    dict
        ``lesson``, ``seed``, the number of ``variants`` and of ``questions`` in each, and the
        paths ``out``, ``handout``, ``worksheet`` and ``key``. ``worksheets`` lists the files to
        print: ``worksheet``, and further ones if it would exceed 10 MB. ``notes`` describes the
        lists, and ``collection`` is the page for collecting them, or None.

    Raises
    ------
    OutputError
        If `path` is not empty and `force` is false, or if an input, a filled-in answer sheet or
        collected lists would be replaced.
    """
    lesson = find_lesson(name)
    if students is not None:
        students = validate_integer("students", students)
    if students and students > MAX_STUDENTS:
        raise LimitError(
            f"students={students:,} exceeds the limit of {MAX_STUDENTS}; "
            "make the lesson once for each group"
        )
    table_format = FluencyFormat(
        category, layout, participant_column, list_column, item_column, encoding=encoding
    )
    loaded = _load_lists(lesson, lists, spelling, table_format)
    uses_sample = lesson.name == _FLUENCY_LESSON and loaded is None
    # 48 bits, because a shorter seed could be recovered from a sheet code by exhaustive search.
    seed = resolve_seed(secrets.randbits(48) if rng is None else rng)
    digit_count = max(2, len(str(students)))
    student_names = [f"student-{i + 1:0{digit_count}}" for i in range(students or 0)] or [""]
    keys_name, worksheet_stem = ("keys", "worksheets") if students else ("", "worksheet")

    output_directory = Path(path)
    if force:
        _check_no_filled_sheets(output_directory)
    record: dict[str, Any] = {"lesson": lesson.name, "students": students}
    notes = ["The lesson uses model-written sample lists; --lists takes the class's."] * uses_sample
    if loaded:
        record["inputs"], notes = describe_sources(loaded.sources), loaded.notes
    with (
        write_result_directory(output_directory, record, force=force) as directory,
        limit_blas_threads(),
    ):
        variants = {
            student: _write_variant(
                lesson,
                seed,
                i,
                directory / "handout" / student,
                directory / keys_name / student,
                loaded.lists if loaded else None,
            )
            for i, student in enumerate(track_progress(student_names, "Writing worksheets"))
        }
        pages = [variant.worksheet_context for variant in variants.values()]
        filenames = _write_worksheets(directory, worksheet_stem, lesson, pages)
        if uses_sample:
            _write_collection_files(directory, lesson)
        _write_key(directory / keys_name / "key.json", directory, lesson, seed, variants)
    return {
        "lesson": lesson.name,
        "seed": seed,
        "variants": len(variants),
        "questions": len(variants[student_names[0]].sheet.questions),
        "out": output_directory,
        "handout": output_directory / "handout",
        "worksheet": output_directory / filenames[0],
        "worksheets": [output_directory / filename for filename in filenames],
        "key": output_directory / (keys_name or "key.html"),
        "collection": output_directory / _COLLECTION_PAGE_PATH if uses_sample else None,
        "notes": notes,
    }


def write_sheet(
    lesson: Lesson, directory: Path, rng: np.random.Generator, lists: list[list[str]] | None = None
) -> Sheet:
    """Run the models of `lesson`, write its data files to `directory` and return the sheet."""
    directory.mkdir(parents=True, exist_ok=True)
    sheet = Sheet(directory, rng, lists)
    with quiet():
        resolve_name(lesson.entry_point)(sheet)
    return sheet


def _load_lists(
    lesson: Lesson, lists: Any, spelling: Any, table_format: FluencyFormat
) -> class_lists.ClassLists | None:
    """Return the class's lists, or None without `lists`; reject options that have no effect."""
    if lists is None:
        if options := ["spelling"] * (spelling is not None) + list(table_format.to_dict()):
            raise ParameterError(f"{options[0]} applies only together with lists (--lists)")
        return None
    if lesson.name != _FLUENCY_LESSON:
        raise ParameterError(f"lists applies to the lesson {_FLUENCY_LESSON}, not {lesson.name}")
    return class_lists.load_class_lists(lists, spelling, table_format)


def _check_no_filled_sheets(directory: Path) -> None:
    """Raise `OutputError` if an answer sheet or collection table in `directory` was edited."""
    for name in read_manifest_files(directory):
        path = directory / name
        if path.name == "answers.csv" and path.is_file() and not is_blank_sheet(path):
            raise OutputError(
                f"{path} is filled in, and would be lost with its key; choose another --out"
            )
        if (
            name == class_lists.COLLECTION_TABLE_PATH
            and path.is_file()
            and path.read_bytes().strip() != class_lists.COLLECTION_TABLE_HEADER.encode()
        ):
            raise OutputError(f"{path} is filled in, and would be lost; choose another --out")


def _write_variant(
    lesson: Lesson,
    seed: int,
    index: int,
    handout_directory: Path,
    key_directory: Path,
    lists: list[list[str]] | None,
) -> _Variant:
    """Write one handout and its ``key.html``."""
    rng = np.random.default_rng([seed, lesson.number, index])
    code = f"{''.join(rng.choice(_CODE_LETTERS, 5))}-{index + 1}"
    sheet = write_sheet(lesson, handout_directory, rng, lists)
    rows = [("name", "Your name", ""), ("sheet", "Leave this as it is", code)]
    rows += [(question.id, question.topic, "") for question in sheet.questions]
    answer_table = pd.DataFrame(rows, columns=["question", "about", "answer"])
    sheet.add_file("answers.csv", "your answer sheet", answer_table)

    variant = _Variant(code, sheet)
    _write_worksheets(handout_directory, "worksheet", lesson, [variant.worksheet_context])
    key_directory.mkdir(parents=True, exist_ok=True)
    _write_page(key_directory / "key.html", "key.html", lesson, code=code, sheet=sheet)
    return variant


def _write_worksheets(
    directory: Path, stem: str, lesson: Lesson, pages: list[dict[str, object]]
) -> list[str]:
    """Write `pages` in order to files of at most `MAX_PAGE_BYTES`, and return the file names."""

    def measure_bytes(*pages: dict[str, object]) -> int:
        html = _render_page("worksheet.html", lesson, pages=pages, filenames=())
        return len(html.encode()) + html.count("\n")  # Windows writes two bytes for a newline

    batches = [pages]
    if len(pages) > 1:
        empty_size = measure_bytes()
        batches, free_bytes = [], 0
        for page in pages:
            if (size := measure_bytes(page) - empty_size) > free_bytes:
                batches.append([])
                free_bytes = MAX_PAGE_BYTES - _FILE_NOTICE_BYTES - empty_size
            batches[-1].append(page)
            free_bytes -= size
    filenames = [f"{stem}.html", *(f"{stem}-{n}.html" for n in range(2, len(batches) + 1))]
    for filename, batch in zip(filenames, batches, strict=True):
        _write_page(
            directory / filename, "worksheet.html", lesson, pages=batch, filenames=filenames
        )
    return filenames


def _write_collection_files(directory: Path, lesson: Lesson) -> None:
    """Write the instructions, the form and the empty table for collecting fluency lists."""
    table_path = directory / class_lists.COLLECTION_TABLE_PATH
    table_path.parent.mkdir()
    table_path.write_text(class_lists.COLLECTION_TABLE_HEADER + "\n", encoding="utf-8")
    _write_page(
        directory / _COLLECTION_PAGE_PATH,
        "collection.html",
        lesson,
        item_count=class_lists.COLLECTION_ITEM_COUNT,
        min_list_count=class_lists.MIN_LISTS,
    )


def _write_key(
    path: Path, lesson_directory: Path, lesson: Lesson, seed: int, variants: dict[str, _Variant]
) -> None:
    """Write ``key.json``; `variants` is keyed by the name of each student's directory."""
    files = [path, *filter(Path.is_file, lesson_directory.rglob("*"))]
    key = {
        "format_version": FORMAT_VERSION,
        "knownet": __version__,
        "lesson": lesson.name,
        "seed": seed,
        "sheets": {
            code: {"student": student, "questions": list(map(asdict, sheet.questions))}
            for student, (code, sheet) in variants.items()
        },
        "files": sorted(file.relative_to(lesson_directory).as_posix() for file in files),
    }
    path.write_text(to_json(key, indent=1) + "\n", encoding="utf-8")


def _write_page(path: Path, template: str, lesson: Lesson, **context: object) -> None:
    path.write_text(_render_page(template, lesson, **context), encoding="utf-8")


def _render_page(template: str, lesson: Lesson, **context: object) -> str:
    return render_template(template, lesson=lesson, markdown=_render_markdown, **context)


@lru_cache(maxsize=1024)  # most paragraphs are identical in every variant
def _render_markdown(text: str) -> Markup:
    return Markup(_MARKDOWN.render(text))
