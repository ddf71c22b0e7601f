"""The manifest ``run.json``, which identifies a result directory and lists its files."""

import json
import math
import platform
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from knownet._version import __version__
from knownet.errors import InputError
from knownet.io.atomic import (
    Inputs,
    check_output_directory,
    check_replacement,
    write_directory_atomically,
)
from knownet.io.files import PathLike, Source, SourceEntry, read_bytes
from knownet.io.staging import list_relative_files, resolve_member

MANIFEST_NAME = "run.json"
FORMAT_VERSION = 1

_LIBRARIES = ("mesa", "networkx", "numba", "numpy", "scipy", "sentencex", "simplemma", "wordllama")


@contextmanager
def write_result_directory(
    path: PathLike,
    record: dict[str, Any],
    *,
    force: bool,
    inputs: Inputs = (),
    outdated: Collection[str] = (),
) -> Iterator[Path]:
    """Yield a temporary directory for a command's results, which then move to `path` atomically.

    Parameters
    ----------
    path
        The output directory.
    record
        The content of the manifest. It is read after the block, so the block may add to it.
    force
        Accept a directory that is not empty, and replace or remove the files that its manifest
        lists. No other file is touched.
    inputs
        Files that must not be replaced or removed, besides those that `describe_sources` put in
        ``record["inputs"]``.
    outdated
        Relative paths of an earlier run's files that no manifest in `path` lists.

    Raises
    ------
    OutputError
        If an input or an unlisted file would be lost, or a file cannot be written.
    """
    given_inputs = list(inputs)

    def iterate_inputs() -> Inputs:
        yield from given_inputs
        yield from (e.path for e in record.get("inputs") or () if isinstance(e, SourceEntry))

    check_result_directory(path, force=force, inputs=iterate_inputs())
    with write_directory_atomically(
        path,
        force=force,
        outdated=lambda: [*read_manifest_files(path), *outdated],
        inputs=iterate_inputs(),
        marker=MANIFEST_NAME,
    ) as directory:
        yield directory
        write_manifest(directory, record)


def check_result_directory(
    path: PathLike, *, force: bool, inputs: Inputs = (), filenames: Iterable[str] = ()
) -> None:
    """Raise the `OutputError` that `write_result_directory` would, before any long computation.

    `filenames` are the relative paths that the run is known to write.
    """
    check_output_directory(path, force=force)
    if Path(path).is_dir():
        check_replacement(path, read_manifest_files(path), [MANIFEST_NAME, *filenames], inputs)


def write_manifest(
    directory: Path, record: dict[str, Any], extra_files: Iterable[str] = ()
) -> None:
    """Write `record`, the versions, and the list of `extra_files` and the files in `directory`."""
    manifest = {"format_version": FORMAT_VERSION, **record, "versions": get_versions()}
    manifest["files"] = sorted({*list_relative_files(directory), *extra_files, MANIFEST_NAME})
    (directory / MANIFEST_NAME).write_text(to_json(manifest, indent=2) + "\n", encoding="utf-8")


def parse_manifest(data: bytes) -> dict[str, Any] | None:
    """Return the content of a ``run.json``, or None if knownet did not write it."""
    match manifest := _parse_json(data):
        case {"format_version": int(), "versions": {"knownet": str()}, "files": list(names)}:
            return dict(manifest) if all(isinstance(name, str) for name in names) else None
    return None


def read_manifest(directory: PathLike) -> dict[str, Any] | None:
    """Return the manifest of `directory`, or None if it is not a result directory."""
    path = Path(directory, MANIFEST_NAME)
    try:
        return parse_manifest(read_bytes(path)[0]) if path.is_file() else None
    except InputError:
        return None


def load_manifest(directory: PathLike) -> dict[str, Any]:
    """Return the manifest of `directory`; raise `InputError` if it is absent, invalid or newer."""
    path = Path(directory, MANIFEST_NAME)
    if not Path(directory).is_dir():
        raise InputError(f"{directory} is not a directory; give the output directory of a run")
    if not path.is_file():
        raise InputError(f"{directory} has no {MANIFEST_NAME}; give the output directory of a run")
    data = read_bytes(path)[0]
    match _parse_json(data):
        # A newer format may have changed every other key.
        case {"format_version": int(format_version)} if format_version > FORMAT_VERSION:
            raise InputError(
                f"{directory} was written by a newer knownet (format {format_version}; this one "
                f"reads up to {FORMAT_VERSION}); upgrade knownet"
            )
    if (manifest := parse_manifest(data)) is None:
        raise InputError(f"{path} is damaged, or knownet did not write it; repeat the run")
    return manifest


def read_manifest_files(directory: PathLike) -> list[str]:
    """Return the relative paths that the manifest lists, without any outside `directory`."""
    manifest = read_manifest(directory)
    names = [MANIFEST_NAME, *manifest["files"]] if manifest else []
    return [name for name in dict.fromkeys(names) if resolve_member(Path(directory), name)]


def describe_sources(sources: Iterable[Source]) -> list[dict[str, str]]:
    """Return the ``inputs`` of a record. `write_result_directory` never replaces these files."""
    return [source.manifest_entry for source in sources]


def get_versions() -> dict[str, str]:
    """Return the versions of knownet, Python and the libraries that results depend on."""
    libraries = {name: version(name) for name in _LIBRARIES}
    return {"knownet": __version__, "python": platform.python_version(), **libraries}


def to_json(value: Any, indent: int | None = None) -> str:
    """Return strict ASCII JSON, with NumPy values as built-in ones and NaN as null."""
    separators = None if indent else (",", ":")
    return json.dumps(_to_builtin(value), indent=indent, separators=separators, default=str)


def _parse_json(data: bytes) -> Any:
    """Return the value in `data`, or None if it is not valid JSON."""
    try:
        return json.loads(data)
    except ValueError, RecursionError:
        return None


def _to_builtin(value: Any) -> Any:
    if value is None or type(value) in (str, int):
        return value
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {str(key): _to_builtin(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        is_builtin = set(map(type, value)) <= {int, str}
        return value if is_builtin else [_to_builtin(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
