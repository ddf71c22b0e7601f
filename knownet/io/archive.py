"""A versioned file of arrays, written atomically and under a lock.

It is an uncompressed ZIP archive, so every part has a checksum. ``header.json`` has ``format``
and ``version``; each other member is the raw bytes of one array. Nothing in it is executed.
"""

import json
import os
import shutil
import struct
import sys
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knownet.errors import InputError, LimitError, OutputError
from knownet.io.atomic import write_file_atomically
from knownet.io.files import PathLike
from knownet.io.staging import remove_abandoned_directories

_HEADER_NAME = "header.json"
_ZIP_SIGNATURE = b"PK\x03\x04"
# The zipfile module raises any of these for a corrupt file.
_CORRUPTION_ERRORS = (
    zipfile.BadZipFile,
    struct.error,
    EOFError,
    KeyError,
    RuntimeError,
    ValueError,
    OSError,
)


@dataclass(frozen=True)
class ArchiveFormat:
    """An archive format: its name, latest version, maximum size, and each array's dtype."""

    name: str
    version: int
    max_bytes: int
    arrays: Mapping[str, str]

    def write(
        self, path: PathLike, header: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]
    ) -> None:
        """Replace the file atomically. The same content gives the same bytes."""
        text = json.dumps({"format": self.name, "version": self.version, **header})
        with write_file_atomically(path) as staged_file:
            staged_file.touch()
            if Path(path).exists():  # a private file stays private
                shutil.copymode(path, staged_file)
            with zipfile.ZipFile(staged_file, "w") as archive:
                archive.writestr(zipfile.ZipInfo(_HEADER_NAME), text)
                for name, dtype in self.arrays.items():
                    data = np.ascontiguousarray(arrays[name], dtype).view(np.uint8).data
                    archive.writestr(zipfile.ZipInfo(name), data)
            self._check_size(staged_file.stat().st_size, path)

    def read(self, path: PathLike) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        """Return the header and arrays of a file of this or an earlier version."""
        try:
            file = Path(path).open("rb")  # noqa: SIM115
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}; check the path") from error
        with file:
            prefix = file.read(64)
            if not (prefix.startswith(_ZIP_SIGNATURE) and _HEADER_NAME.encode() in prefix):
                raise self._build_format_error(path)
            self._check_size(size := file.seek(0, os.SEEK_END), path)
            try:
                archive = zipfile.ZipFile(file)
                members = archive.infolist()
                declared_size = sum(
                    max(member.file_size, member.compress_size) for member in members
                )
                if declared_size > size or any(member.compress_type for member in members):
                    raise ValueError("it would unpack to more than its own size")
                if len({member.header_offset for member in members}) < len(members):
                    raise ValueError("two members overlap")  # zipfile would only warn
                header = json.loads(archive.read(_HEADER_NAME))
                self._check_version(header, path)
                return header, {
                    name: np.frombuffer(archive.read(name), dtype).astype(dtype.lstrip("<"))
                    for name, dtype in self.arrays.items()
                }
            except InputError:
                raise
            except _CORRUPTION_ERRORS as error:
                raise self.build_corruption_error(path, "it is cut short or altered") from error

    def build_corruption_error(self, path: PathLike, problem: str) -> InputError:
        """Return the error for a corrupt file of this format."""
        return InputError(
            f"{path} is damaged ({problem}) and was left as it is; "
            "restore it from a backup, or start a new file"
        )

    def _build_format_error(self, path: PathLike) -> InputError:
        return InputError(
            f"{path} is not a {self.name} file, or is damaged, and was left as it is; "
            "give another file"
        )

    def _check_size(self, size: int, path: PathLike) -> None:
        if size > self.max_bytes:
            raise LimitError(
                f"a {self.name} file has at most {self.max_bytes / 1e9:g} GB, not "
                f"{size / 1e9:,.1f}; {path} was left as it is, so start another"
            )

    def _check_version(self, header: Any, path: PathLike) -> None:
        if not isinstance(header, dict) or header.get("format") != self.name:
            raise self._build_format_error(path)
        version = header.get("version")
        if not isinstance(version, int) or version < 1:
            raise self.build_corruption_error(path, "it has no version")
        if version > self.version:
            raise InputError(
                f"{path} was written by a newer knownet (format {version}; this one reads up to "
                f"{self.version}) and was left as it is; upgrade knownet"
            )


@contextmanager
def acquire_write_lock(path: PathLike) -> Iterator[None]:
    """Wait for the exclusive write lock of the file `path`, and hold it during the block.

    The system releases the lock if the process dies. Readers need none.
    """
    import filelock

    target = Path(path).resolve()
    if target.is_dir():
        raise InputError(f"{path} is a directory; give a file")
    if target.exists() and not os.access(target, os.W_OK):
        raise OutputError(f"{path} is read-only; work on a copy")
    with ExitStack() as stack:
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            # A singleton lock lets a thread detect that it holds the lock, and not deadlock.
            lock = filelock.FileLock(target.with_name(f".{target.name}.lock"), is_singleton=True)
            if lock.is_locked:
                raise OutputError(f"{path} is already open for writing here; end that block first")
            try:
                stack.enter_context(lock.acquire(blocking=False))
            except filelock.Timeout:
                print(f"Waiting for another writer of {path} to finish.", file=sys.stderr)
                stack.enter_context(lock.acquire())
        except OSError as error:
            raise OutputError(f"cannot write {path}: {error.strerror or error}") from error
        remove_abandoned_directories(target.parent)
        yield
