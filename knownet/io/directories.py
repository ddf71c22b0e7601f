"""Listing the input files of a directory in natural sort order."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from knownet.utils.names import normalize_label

SYSTEM_FILE_PATTERN = re.compile(r"\.|~\$|(?:thumbs\.db|desktop\.ini|__macosx)$", re.IGNORECASE)


def list_files(path: Path, ignore: set[Path], skipped: list[str]) -> Iterator[tuple[Path, str]]:
    """Yield each file at any depth with its relative name, or `path` itself if it is a file.

    Hidden files and the resolved paths in ``ignore`` are left out. A message is appended to
    `skipped` for each entry that cannot be listed or opened.
    """
    if not path.is_dir():
        yield path, path.name
        return
    files = []
    walk = os.walk(
        path, onerror=lambda error: skipped.append(f"{error.filename}: {error.strerror}")
    )
    for directory, subdirectories, names in walk:
        subdirectories[:] = [name for name in subdirectories if not SYSTEM_FILE_PATTERN.match(name)]
        files += [Path(directory, name) for name in names if not SYSTEM_FILE_PATTERN.match(name)]
    if not files:
        skipped.append(f"the directory {path} has no documents")
    for file in sorted(files, key=get_natural_sort_key):
        name = clean_text(file.relative_to(path).as_posix())
        if not file.is_file():
            skipped.append(f"{name} is not an ordinary file")
        elif not ignore or file.resolve() not in ignore:
            yield file, name


def get_natural_sort_key(path: Path) -> tuple[list[Any], str]:
    """Return a key that sorts ``chapter2`` before ``chapter10``."""
    parts = re.split(r"(\d+)", path.as_posix().casefold())
    return [int(part) if i % 2 else part for i, part in enumerate(parts)], path.as_posix()


def clean_text(text: str) -> str:
    """Return `text` in NFC and trimmed, without the lone surrogates of file names and JSON."""
    if not text.isascii():
        text = text.encode(errors="replace").decode()
    return normalize_label(text)
