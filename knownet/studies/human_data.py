"""Find the texts in a user's human data: files, directories, DataFrames and scored protocols."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from knownet.errors import InputError
from knownet.io.directories import list_files
from knownet.io.manifest import MANIFEST_NAME, read_manifest
from knownet.io.tables.frames import load_table
from knownet.io.tables.reader import TABLE_SUFFIXES, read_table, read_tables
from knownet.studies.human_tables import Study, has_study_columns, join_scores, parse_studies
from knownet.text.languages import LANGUAGES
from knownet.text.reading import load_text

_DEFAULT_NAME = "data"


def read_studies(data: Any, language: str = "en", encoding: str | None = None) -> list[Study]:
    """Return a `Study` for each text in `data`, which has any form that `evaluate` accepts."""
    studies: dict[str, Study] = {}
    for study in _StudyReader(language, encoding).iter_studies(data, None):
        if study.name in studies:
            raise InputError(f"two tables are named {study.name}; move or rename one")
        studies[study.name] = study
    if not studies:
        raise InputError("data has no texts")
    return list(studies.values())


class _StudyReader:
    """A reader of every form of human data, for one `language` and `encoding`."""

    def __init__(self, language: str, encoding: str | None) -> None:
        self._language, self._encoding = language, encoding
        self._code_page = LANGUAGES[language].code_page

    def iter_studies(self, data: Any, name: str | None) -> Iterator[Study]:
        """Yield the studies in `data`. `name` is its key in an enclosing dict or list."""
        label = name or _DEFAULT_NAME
        match data:
            case str() | os.PathLike():
                yield from self._iter_path(Path(data), name)
            case pd.DataFrame():
                table = load_table(data, label)
                yield from parse_studies(table, name, _DEFAULT_NAME, self._language)
            case Mapping():
                for key, item in data.items():
                    yield from self.iter_studies(item, f"{name}/{key}" if name else str(key))
            case tuple((text, scores)):
                yield self._join_scores(text, scores, label, _DEFAULT_NAME)
            case list():
                for number, item in enumerate(data, 1):
                    is_path = isinstance(item, str | os.PathLike)
                    yield from self.iter_studies(item, name if is_path else f"{label} {number}")
            case object(recall=pd.DataFrame() as units, scores=pd.DataFrame() as scores):
                yield self._join_scores(units, scores, label, _DEFAULT_NAME)
            case _:
                raise InputError(
                    f"{label} must be a path, a DataFrame, a result of score_protocols, a pair "
                    f"(text, scores), or a dict or list of those, not {data!r:.40}"
                )

    def _join_scores(self, text: Any, scores: Any, name: str, data_set: str) -> Study:
        """Return the study of `text` with the table `scores`, which refers to its units by id."""
        if isinstance(text, pd.DataFrame):
            text = load_table(text, name)
        else:
            text = load_text(text, self._language, self._encoding)
        table = load_table(scores, f"the scores of {name}", self._encoding, self._code_page)
        return join_scores(text, table, name, data_set, self._language)

    def _iter_path(self, path: Path, name: str | None) -> Iterator[Study]:
        """Yield the studies in a file or directory. Each subdirectory is a data set."""
        if not path.is_dir():
            data_set = _DEFAULT_NAME if name else path.stem
            yield from self._iter_file(path, name or path.stem, data_set)
            return
        root_name, prefix, is_empty = path.resolve().name, f"{name}/" if name else "", True
        for relative in sorted(file.relative_to(path) for file, _ in list_files(path, set(), [])):
            file = path / relative
            manifest = read_manifest(file.parent)
            if manifest is None and self._is_table(file):
                data_set = relative.parts[0] if len(relative.parts) > 1 else root_name
                stem = relative.with_suffix("").as_posix()
                yield from self._iter_file(file, prefix + stem, data_set)
            elif manifest and manifest.get("command") == "score" and file.name == MANIFEST_NAME:
                data_set = relative.parts[0] if len(relative.parts) > 2 else root_name
                stem = prefix + relative.parent.as_posix()
                stem = stem if relative.parent.parts else name or root_name
                units, scores = (
                    read_table(file.with_name(filename), self._encoding, self._code_page)
                    for filename in ("recall.csv", "scores.csv")
                )
                yield join_scores(units, scores, stem, data_set, self._language)
            else:
                continue
            is_empty = False
        if is_empty:
            raise InputError(
                f"{path} has no tables; give .csv, .tsv or .xlsx files, one for each text"
            )

    def _iter_file(self, file: Path, stem: str, data_set: str) -> Iterator[Study]:
        tables = read_tables(file, self._encoding, self._code_page)
        for table in tables:
            name = f"{stem}/{table.sheet}" if len(tables) > 1 else stem
            yield from parse_studies(table, name, data_set, self._language)

    def _is_table(self, file: Path) -> bool:
        """Return whether `file` is a table. A .txt file is one only if it has the known columns."""
        if file.suffix.lower() != ".txt":
            return file.suffix.lower() in TABLE_SUFFIXES
        try:
            return has_study_columns(read_table(file, self._encoding, self._code_page))
        except InputError:
            return False
