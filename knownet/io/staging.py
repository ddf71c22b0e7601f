"""Locked temporary directories, and a file replacement that can be rolled back.

A writer holds the operating system's lock on ``.knownet-ID.lock`` for as long as the directory
``.knownet-ID`` exists. A directory whose lock is free therefore belongs to a killed process. The
lock file is outside the directory because Windows cannot remove a directory with an open file.
"""

import hashlib
import json
import os
import re
import shutil
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path, PureWindowsPath

from knownet.errors import OutputError

TEMPORARY_NAME_PATTERN = re.compile(r"(\.knownet-[0-9a-f]{12})(?:\.lock)?")

# The contents of a transaction directory. The log exists only while files are being moved.
_NEW_FILES, _OLD_FILES, _ROLLBACK_LOG = "new", "old", "rollback.json"
_TRANSACTION_NAME = ".knownet-000000000000"
_WINDOWS_SHARING_ERRORS = (5, 32)  # ERROR_ACCESS_DENIED and ERROR_SHARING_VIOLATION
_RETRY_DELAYS = (0.01, 0.03, 0.1, 0.3, 0.6, 1.0)  # seconds


def build_temporary_name(key: str) -> str:
    """Return the hidden name that stands for `key`."""
    return f".knownet-{hashlib.sha256(os.fsencode(key)).hexdigest()[:12]}"


@contextmanager
def lock_path(path: Path, *, blocking: bool = False) -> Iterator[bool]:
    """Lock ``path.lock`` for the block, and yield whether the lock was acquired."""
    import filelock

    lock_file = path.with_name(f"{path.name}.lock")
    lock = filelock.FileLock(lock_file)
    with suppress(filelock.Timeout):
        lock.acquire(blocking=blocking)
    if not lock.is_locked:
        yield False
        return
    try:
        yield True
    finally:
        # POSIX must unlink first, or it could unlink the next holder's lock. Windows refuses to
        # unlink an open file, which makes it safe to unlink last.
        try:
            lock_file.unlink(missing_ok=True)
        except OSError:
            lock.release()
            with suppress(OSError):
                lock_file.unlink()
        else:
            lock.release()


@contextmanager
def create_temporary_directory(parent: Path, key: str) -> Iterator[Path]:
    """Yield a locked, empty directory in `parent`, and remove it afterwards.

    The name derives from `key`, so the next writer of the same output removes what a killed one
    left without listing `parent`.
    """
    for attempt in count():
        directory = parent / build_temporary_name(f"{key}/{attempt}")
        with lock_path(directory) as acquired:
            if not acquired:
                continue
            shutil.rmtree(directory, ignore_errors=True)
            if os.path.lexists(directory):  # left by another user, or still open on Windows
                continue
            try:
                directory.mkdir()
                yield directory
            finally:
                shutil.rmtree(directory, ignore_errors=True)
            return


def remove_abandoned_directories(parent: Path) -> None:
    """Roll back and remove the temporary directories that killed processes left in `parent`."""
    matches = (TEMPORARY_NAME_PATTERN.fullmatch(path.name) for path in parent.glob(".knownet-*"))
    for name in {match[1] for match in matches if match}:
        with ExitStack() as stack:
            try:
                acquired = stack.enter_context(lock_path(parent / name))
            except OSError:  # another user's lock file
                continue
            if acquired:
                _discard_directory(parent / name)


def resolve_member(directory: Path, name: str | os.PathLike[str]) -> Path | None:
    """Return ``directory / name``, or None if it could lie outside `directory` on any system."""
    relative = PureWindowsPath(name)  # splits at both separators, and recognises drives
    if relative.anchor or not relative.parts or "\0" in str(relative):
        return None
    if any(not part.strip(". ") for part in relative.parts):
        return None
    path = directory / name
    try:
        return path if path.parent.resolve().is_relative_to(directory.resolve()) else None
    except OSError, ValueError:
        return None


def list_relative_files(directory: Path) -> list[str]:
    """Return the sorted POSIX paths, relative to `directory`, of the files at any depth."""
    paths = (parent / name for parent, _, names in directory.walk() for name in names)
    return sorted(path.relative_to(directory).as_posix() for path in paths)


def check_writable(directory: Path) -> None:
    """Raise `OSError` if nothing can be created in `directory`.

    `os.access` would not do, because on Windows it ignores a directory's permissions.
    """
    probe = directory / f".knownet-{os.urandom(6).hex()}"
    try:
        probe.mkdir()
    finally:
        with suppress(OSError):  # another writer may have removed it as abandoned
            probe.rmdir()


def replace_path(source: Path, target: Path) -> None:
    """Rename `source` to `target`, waiting up to two seconds while Windows has either open.

    A virus scanner opens each new file briefly, and so does another reader of a memory.
    """
    for delay in _RETRY_DELAYS:
        try:
            source.replace(target)
        except PermissionError as error:
            if getattr(error, "winerror", None) not in _WINDOWS_SHARING_ERRORS:
                raise
            time.sleep(delay)
        else:
            return
    source.replace(target)


def flush_file(path: Path) -> None:
    """Write the file's cached content to disk."""
    with path.open("r+b") as file:  # Windows flushes only a handle that is open for writing
        os.fsync(file.fileno())


def flush_directories(directories: Iterable[Path]) -> None:
    """Write the directories' entries to disk where that is possible; on Windows it is not."""
    for directory in set(directories):
        with suppress(OSError):
            descriptor = os.open(directory, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


@contextmanager
def begin_transaction(directory: Path) -> Iterator[Path]:
    """Wait for exclusive access to `directory`, and yield the path for `replace_files`.

    A `replace_files` that does not finish is rolled back: at once after an exception, and by the
    next writer after a kill.
    """
    transaction = directory / _TRANSACTION_NAME
    with lock_path(transaction, blocking=True):
        _discard_directory(transaction)
        try:
            transaction.mkdir()
            yield transaction
        finally:
            _discard_directory(transaction)


def replace_files(
    transaction: Path, source: Path, old_names: Sequence[str], new_names: Sequence[str]
) -> None:
    """Move `old_names` out of the transaction's directory, then `new_names` in from `source`.

    No file is overwritten. The ``filename`` of an `OSError` is the file that could not be moved.
    """
    directory, log = transaction.parent, transaction / _ROLLBACK_LOG
    replace_path(source, transaction / _NEW_FILES)
    partial_log = log.with_suffix(".partial")
    partial_log.write_text(json.dumps(list(new_names)), encoding="ascii")
    flush_file(partial_log)
    replace_path(partial_log, log)
    flush_directories([transaction, directory])
    moves = [(name, directory, transaction / _OLD_FILES) for name in old_names]
    moves += [(name, transaction / _NEW_FILES, directory) for name in new_names]
    for name, origin, destination in moves:
        try:
            _move_file(name, origin, destination)
        except OSError as error:
            raise OSError(error.errno, error.strerror or str(error), name) from error
    flush_directories([directory, *((directory / name).parent for name in new_names)])
    log.unlink()
    flush_directories([transaction])
    _remove_empty_parents(directory, old_names)


def _move_file(name: str, origin: Path, destination: Path) -> None:
    """Move the relative path `name` between two directories, unless the destination exists."""
    if os.path.lexists(destination / name):
        raise FileExistsError("another file has that name")
    (destination / name).parent.mkdir(parents=True, exist_ok=True)
    replace_path(origin / name, destination / name)


def _discard_directory(temporary: Path) -> None:
    """Remove a temporary directory, after rolling back its unfinished replacement, if any."""
    directory, log = temporary.parent, temporary / _ROLLBACK_LOG
    if log.is_file() and not temporary.is_symlink():
        try:
            logged_names = json.loads(log.read_bytes())
            new_names = [name for name in logged_names if resolve_member(directory, name)]
            for name in reversed(new_names):
                if not (temporary / _NEW_FILES / name).exists() and (directory / name).is_file():
                    _move_file(name, directory, temporary / _NEW_FILES)
            _remove_empty_parents(directory, new_names)
            for name in list_relative_files(temporary / _OLD_FILES):
                _move_file(name, temporary / _OLD_FILES, directory)
            log.unlink()
        except (OSError, ValueError, TypeError) as error:
            raise OutputError(
                f"cannot restore the earlier run in {directory} ({error}); its files are kept in "
                f"{temporary / _OLD_FILES}, so close any that are open and repeat the command"
            ) from None
    shutil.rmtree(temporary, ignore_errors=True)


def _remove_empty_parents(directory: Path, names: Iterable[str]) -> None:
    """Remove the subdirectories that held `names` and are now empty."""
    parents = {parent for name in names for parent in Path(name).parents[:-1]}
    for parent in sorted(parents, reverse=True):
        with suppress(OSError):
            (directory / parent).rmdir()
