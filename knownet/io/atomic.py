"""Atomic writes of files and directories, and the checks that keep them from destroying data."""

import os
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from knownet.errors import OutputError
from knownet.io import staging
from knownet.io.files import PathLike, Source

#: Files that a run reads. A directory stands for its contents; None is ignored.
type Inputs = Iterable[PathLike | Source | None]


@contextmanager
def write_file_atomically(path: PathLike) -> Iterator[Path]:
    """Yield a temporary path that replaces `path` on success. On failure nothing changes."""
    target = Path(path).resolve()
    if any(map(staging.TEMPORARY_NAME_PATTERN.fullmatch, target.parent.parts)):
        # The enclosing write is already atomic, and flushes this file.
        target.parent.mkdir(parents=True, exist_ok=True)
        yield target
        return
    with _stage_output(target.parent, path) as temporary:
        staged_file = temporary / target.name
        yield staged_file
        staging.flush_file(staged_file)
        target.parent.mkdir(parents=True, exist_ok=True)
        staging.replace_path(staged_file, target)
        staging.flush_directories([target.parent])


@contextmanager
def write_directory_atomically(
    path: PathLike,
    *,
    force: bool = False,
    outdated: Iterable[str] | Callable[[], Iterable[str]] = (),
    replaceable: Iterable[str] = (),
    inputs: Inputs = (),
    marker: str | None = None,
) -> Iterator[Path]:
    """Yield a temporary directory whose files all move to `path` on success, or none of them.

    Parameters
    ----------
    path
        The output directory.
    force
        Accept a directory that is not empty.
    outdated
        Relative paths of an earlier run's files, which are replaced or removed. A function is
        called after the block, while no other writer can change the directory.
    replaceable
        Relative paths of files that may be replaced, and otherwise stay.
    inputs
        Files that must not be replaced or removed. They are iterated after the block.
    marker
        The file that marks a complete directory. It is removed first and added last.

    Raises
    ------
    OutputError
        If an input or a file outside `outdated` and `replaceable` would be lost, or a file cannot
        be written. The message names the file.
    """
    check_output_directory(path, force=force)
    target = Path(path).resolve()
    with _stage_output(target, path) as temporary:
        staged = temporary / "files"
        staged.mkdir()
        yield staged
        new_names = sorted(staging.list_relative_files(staged), key=lambda name: name == marker)
        for name in new_names:
            staging.flush_file(staged / name)
        staging.flush_directories([staged, *((staged / name).parent for name in new_names)])
        if _rename_if_absent(staged, target):
            return
        with staging.begin_transaction(target) as transaction:
            if not force:  # another writer may have finished in the meantime
                _check_empty(Path(path))
            listed_names = [*(outdated() if callable(outdated) else outdated)]
            listed_names += set(replaceable).intersection(new_names)
            old_names = check_replacement(path, listed_names, new_names, inputs)
            old_names.sort(key=lambda name: name != marker)
            try:
                staging.replace_files(transaction, staged, old_names, new_names)
            except OSError as error:
                if error.filename not in (*old_names, *new_names):
                    raise
                raise OutputError(
                    f"cannot write {Path(path, error.filename)}: {error.strerror}; {path} is "
                    "unchanged, so close the file if it is open and repeat the command"
                ) from None


def check_output_directory(path: PathLike, *, force: bool = False) -> None:
    """Raise `OutputError` if `path` is not writable, or is not empty and `force` is false.

    What killed writers left in or beside `path` is rolled back and removed first.
    """
    path = Path(path)
    ancestor = _find_existing_ancestor(path.resolve())
    if not ancestor.is_dir():
        raise OutputError(f"{ancestor.name} is a file; choose a directory for --out")
    try:
        staging.check_writable(ancestor)
    except OSError as error:
        raise OutputError(
            f"cannot write in {ancestor}: {error.strerror}; choose another --out"
        ) from error
    for directory in {ancestor, _find_existing_ancestor(path.resolve().parent)}:
        staging.remove_abandoned_directories(directory)
    if not force and path.is_dir():
        _check_empty(path)


def check_output_file(path: PathLike, *, force: bool, inputs: Inputs = ()) -> None:
    """Raise `OutputError` if the file `path` is an input, or exists and `force` is false."""
    path = Path(path)
    if path.is_dir():
        raise OutputError(f"{path} is a directory; choose another file name")
    if path.exists():
        if _identify_file(path) in _identify_inputs(inputs):
            raise OutputError(f"{path} is an input of this run; choose another output file")
        if not force:
            raise OutputError(f"{path} exists; choose another name, or give --force")
    check_output_directory(path.parent, force=True)


def check_replacement(
    path: PathLike, old_names: Iterable[str], new_names: Iterable[str], inputs: Inputs
) -> list[str]:
    """Return those of `old_names` that are files inside `path`, if they can be replaced safely.

    Raise `OutputError` if one of them is an input, or if one of `new_names` is another file's.
    """
    directory = Path(path)
    old_files = {
        file.relative_to(directory): file
        for name in old_names
        if (file := staging.resolve_member(directory, name)) and os.path.isfile(file)  # noqa: PTH113
    }
    input_ids = _identify_inputs(inputs)

    def check_not_input(name: Path) -> None:
        if any(_identify_file(directory / part) in input_ids for part in (name, *name.parents)):
            raise OutputError(f"{directory / name} is an input of this run; choose another --out")

    for name in old_files if input_ids else ():
        check_not_input(name)
    # On a file system that distinguishes case, `staging.replace_files` finds the remaining clashes.
    owned_names = {name.as_posix().casefold() for name in old_files}
    for new_name in new_names:
        if os.path.lexists(directory / new_name) and new_name.casefold() not in owned_names:
            check_not_input(Path(new_name))
            raise OutputError(
                f"{directory / new_name} exists and is not from an earlier run, so --force does "
                "not replace it; move it, or choose another --out"
            )
    return [name.as_posix() for name in old_files]


@contextmanager
def reserve_unused_name(stem: str) -> Iterator[Path]:
    """Yield the first of `stem`, ``stem-2``, ... that neither exists nor is reserved elsewhere."""
    parent = Path(stem).parent
    check_output_directory(parent, force=True)
    for number in count(1):
        path = Path(f"{stem}-{number}" if number > 1 else stem)
        lock_name = staging.build_temporary_name(path.name.casefold())
        with staging.lock_path(parent / lock_name) as acquired:
            if acquired and not os.path.lexists(path):
                yield path
                return


def _check_empty(directory: Path) -> None:
    """Raise `OutputError` if `directory` holds more than other writers' temporary files."""
    if not all(staging.TEMPORARY_NAME_PATTERN.fullmatch(p.name) for p in directory.iterdir()):
        raise OutputError(f"{directory} is not empty; choose another --out, or give --force")


def _rename_if_absent(source: Path, target: Path) -> bool:
    """Rename the directory `source` to `target`, and return False if `target` exists."""
    if target.exists():
        return False
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        staging.replace_path(source, target)
    except OSError:
        if target.is_dir():  # another writer created it after the check
            return False
        raise
    staging.flush_directories([target.parent])
    return True


def _identify_file(path: Path) -> Hashable:
    """Return a key that is equal for all spellings of, and links to, one existing file."""
    status = path.stat() if path.exists() else None
    # Some network drives report inode 0 for every file.
    return (status.st_dev, status.st_ino) if status and status.st_ino else path.resolve()


def _identify_inputs(inputs: Inputs) -> set[Hashable]:
    paths = (item.path if isinstance(item, Source) else item for item in inputs)
    return {_identify_file(Path(path)) for path in paths if path is not None}


def _find_existing_ancestor(path: Path) -> Path:
    return next(ancestor for ancestor in (path, *path.parents) if ancestor.exists())


@contextmanager
def _stage_output(directory: Path, output_path: PathLike) -> Iterator[Path]:
    """Yield a temporary directory on the file system of `directory`, so that moves are renames."""
    parent = _find_existing_ancestor(directory)
    try:
        with staging.create_temporary_directory(parent, Path(output_path).name) as temporary:
            yield temporary
    except (OSError, OutputError) as error:
        # A nested write names its temporary path, so its error is restated with `output_path`.
        cause = error.__cause__ if isinstance(error, OutputError) else error
        if not isinstance(cause, OSError):
            raise
        raise OutputError(f"cannot write {output_path}: {cause.strerror or cause}") from cause
