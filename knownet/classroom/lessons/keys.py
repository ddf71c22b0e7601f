"""Locating and reading ``key.json``, against which answer sheets are marked."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from knownet.classroom.lessons.questions import Question
from knownet.errors import InputError
from knownet.io.files import read_bytes

FORMAT_VERSION = 1
_KEY_FILENAMES = ("key.json", "keys/key.json")
_KEY_ADVICE = "pass the output directory of lesson make as --key"


@dataclass(frozen=True)
class Key:
    """The contents of ``key.json``.

    Attributes
    ----------
    lesson : str
        The name of the lesson.
    questions : dict of str to list of Question
        The questions of each variant, by sheet code.
    students : dict of str to str
        The name of each variant's handout directory, by sheet code.
    files : list of str
        The files of the lesson, relative to its directory.
    path : pathlib.Path
        The file that the key was read from.
    """

    lesson: str
    questions: dict[str, list[Question]]
    students: dict[str, str]
    files: list[str]
    path: Path


class _VersionSchema(BaseModel):
    format_version: int


class _SheetSchema(BaseModel):
    student: str
    questions: list[Question] = Field(min_length=1)


class _KeySchema(BaseModel):
    lesson: str
    sheets: dict[str, _SheetSchema]
    files: list[str]


def find_key(answers_path: Path, key_path: Path | None) -> Key:
    """Return the key at `key_path`.

    Without `key_path`, search `answers_path`, its ancestors and the working directory.
    """
    if key_path is None:
        directories = [answers_path.resolve(), *answers_path.resolve().parents, Path()]
    elif not key_path.exists():
        raise InputError(f"{key_path} does not exist; {_KEY_ADVICE}")
    elif key_path.is_file() and key_path.suffix != ".html":
        return _read_key(key_path)
    else:  # key_path may be one student's key directory, or its key.html
        directories = [key_path, *key_path.resolve().parents[:2]]
    for directory in directories:
        for filename in _KEY_FILENAMES:
            if (directory / filename).is_file():
                return _read_key(directory / filename)
    cause = f"{key_path} has no key.json" if key_path else f"found no key for {answers_path}"
    raise InputError(f"{cause}; {_KEY_ADVICE}")


def _read_key(path: Path) -> Key:
    data, _ = read_bytes(path)
    try:
        if (version := _VersionSchema.model_validate_json(data).format_version) != FORMAT_VERSION:
            raise InputError(f"{path} has format {version}; use the knownet version that wrote it")
        stored = _KeySchema.model_validate_json(data)
    except ValidationError:
        raise InputError(f"{path} is not a lesson's key; {_KEY_ADVICE}") from None
    return Key(
        stored.lesson,
        {code: sheet.questions for code, sheet in stored.sheets.items()},
        {code: sheet.student for code, sheet in stored.sheets.items()},
        stored.files,
        path,
    )
