"""Cases of the whole-product benchmark. Each module defines ``build_cases()``."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

SIZES = ("classroom", "research", "ten times")


class Case(NamedTuple):
    """One command or function at one of the `SIZES`.

    ``prepare`` gets an empty directory, makes the input there, and returns what to time in that
    directory: the arguments of a ``knownet`` command, or Python source that uses ``kn``. ``input``
    says how large the input is, such as "300 words".
    """

    name: str
    size: str
    input: str
    prepare: Callable[[Path], Sequence[str] | str]


def build_sized_cases(
    name: str, prepare: Callable[[int, Path], Sequence[str] | str], counts: Sequence[int], unit: str
) -> list[Case]:
    """Return a case for each of the `SIZES`. `prepare` takes the count and the directory."""
    return [
        Case(name, size, f"{count:,} {unit}", partial(prepare, count))
        for size, count in zip(SIZES, counts, strict=True)
    ]


def build_script(
    timed_source: str,
    setup_source: str = "",
    write_files: Callable[[int, Path], object] | None = None,
) -> Callable[[int, Path], str]:
    """Return a ``prepare`` function for Python source, in which ``n`` is the count."""

    def prepare(count: int, directory: Path) -> str:
        if write_files:
            write_files(count, directory)
        return f"n = {count}\n{setup_source}\nstart_timing()\n{timed_source}"

    return prepare
