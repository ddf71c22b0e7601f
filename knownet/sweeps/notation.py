"""Parse the values of ``--set`` into a grid."""

import re

from knownet.errors import ParameterError

MAX_VALUES = 100_000

_NUMBER = r"[-+]?(?:\d{1,30}(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d{1,3})?"
_RANGE = re.compile(rf"({_NUMBER})\.\.({_NUMBER})(?::(\d{{1,9}}))?")


def parse_grid(settings: list[str]) -> dict[str, list[str]]:
    """Return each parameter's values as strings.

    Examples
    --------
    >>> parse_grid(["decay=0..1:3", "preset=m-G1,m-G2"])
    {'decay': ['0', '0.5', '1'], 'preset': ['m-G1', 'm-G2']}
    """
    grid: dict[str, list[str]] = {}
    for setting in settings:
        name, _, text = setting.partition("=")
        name, parts = name.strip().replace("-", "_"), _split_values(text)
        if not name or not any(parts):
            raise ParameterError(f"--set takes NAME=0.1,0.5 or NAME=0..1:5, not {setting}")
        if name in grid:
            raise ParameterError(f"--set names {name} twice; list its values once, with commas")
        grid[name] = [value for part in parts if part for value in _expand_range(name, part)]
    return grid


def _split_values(text: str) -> list[str]:
    """Split at commas. Numbers may also use spaces, or semicolons with decimal commas."""
    if ";" in text:
        parts = [part.strip().replace(",", ".") for part in text.split(";")]
    else:
        parts = text.replace(",", " ").split()
    if all(re.fullmatch(_NUMBER, part) or _RANGE.fullmatch(part) for part in parts if part):
        return parts
    return [part.strip() for part in text.split(",")]


def _expand_range(name: str, part: str) -> list[str]:
    """Return the values of a range such as ``0..1:5``, or else `part` itself."""
    if not (match := _RANGE.fullmatch(part)):
        return [part]
    low, high = float(match[1]), float(match[2])
    if not match[3] and not (match[1] + match[2]).replace("-", "").isdecimal():
        raise ParameterError(f"specify how many values {name} takes, as in {name}={part}:5")
    count = int(match[3]) if match[3] else abs(int(match[2]) - int(match[1])) + 1
    if not 2 <= count <= MAX_VALUES:
        raise ParameterError(f"a range takes 2 to {MAX_VALUES:,} values, and {part} has {count:,}")
    return [f"{(low * (count - 1 - i) + high * i) / (count - 1):.12g}" for i in range(count)]
