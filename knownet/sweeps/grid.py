"""The validated parameter grid of a sweep, and the values and seed of each run."""

import inspect
import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, product
from pathlib import Path
from typing import Any, get_args

import numpy as np
from pydantic import ValidationError

from knownet.core.simulation import Simulation
from knownet.errors import LimitError, ParameterError
from knownet.utils.validation import validate_integer

MAX_RUNS = 1_000_000
RUN_COLUMNS = ("run", "replicate", "seed", "error")

_KEYWORD_KINDS = inspect.Parameter.KEYWORD_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD
_SEED_COUNT = 2**32
_LITERALS = {"none": None, "true": True, "false": False}

type Grid = dict[str, list[Any]]


@dataclass(frozen=True)
class Plan:
    """The runs, numbered from 1. The replicate changes fastest, then the last parameter."""

    grid: Grid
    replicates: int
    seed: int

    def __len__(self) -> int:
        return self.point_count * self.replicates

    @cached_property
    def point_count(self) -> int:
        """The number of combinations of values."""
        return math.prod(map(len, self.grid.values()))

    def get_values(self, run: int) -> dict[str, Any]:
        """Return the parameter values of `run`."""
        point, values = (run - 1) // self.replicates, {}
        for name, axis in reversed(self.grid.items()):
            point, index = divmod(point, len(axis))
            values[name] = axis[index]
        return dict(reversed(values.items()))

    def get_seed(self, run: Any) -> Any:
        """Return the seed of a run, or of an array of runs. Adding replicates changes none."""
        point, replicate = divmod(run - 1, self.replicates)
        # An odd stride visits every seed once. NumPy hashes each, so the streams are unrelated.
        first, stride = self._seed_state
        return (first + (stride | 1) * (replicate * self.point_count + point)) % _SEED_COUNT

    @cached_property
    def _seed_state(self) -> list[int]:
        return list(np.random.SeedSequence(self.seed).generate_state(2).tolist())


def to_cell(value: object) -> Any:
    """Return `value` as a table cell: a number, a boolean, a string or None."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if value is None or isinstance(value, int | float | str):
        return value
    if isinstance(value, list | tuple):
        items = list(map(to_cell, value))
        return (", " if str in map(type, items) else ":").join(map(str, items))
    return getattr(value, "__name__", None) or str(value)


def list_keywords(model: type[Simulation]) -> list[str]:
    """Return the keywords that the constructor of `model` accepts."""
    arguments = inspect.signature(model).parameters.values()
    return [argument.name for argument in arguments if argument.kind in _KEYWORD_KINDS]


def validate_grid(
    model: type[Simulation], grid: Mapping[str, Any], options: Mapping[str, Any], replicates: int
) -> Grid:
    """Return each parameter's values, parsed to the types that `model` declares.

    A value is rejected if no combination allows it. A single invalid combination stays, and its
    runs fail, because a full grid cannot omit it.
    """
    if not isinstance(grid, Mapping):
        raise ParameterError(f"grid must be a dict like {{'decay': [0.1, 0.5]}}, not {grid!r:.40}")
    _check_names(model, [*grid, *options])
    for name in grid.keys() & options.keys():
        raise ParameterError(f"{name} is in both grid and options; choose one")
    axes = {name: _build_axis(name, values) for name, values in grid.items()}
    if (runs := replicates * math.prod(map(len, axes.values()))) > MAX_RUNS:
        raise LimitError(f"{runs:,} runs are more than the limit of {MAX_RUNS:,}; split the grid")
    fields = model.parameter_class.model_fields
    for name, axis in axes.items():
        if name not in fields:
            axis[:] = map(_parse_literal, axis)
        elif type(None) in get_args(fields[name].annotation):
            axis[:] = [None if str(value).lower() == "none" else value for value in axis]
    declared = set(filter(model.parameter_class.has_parameter, [*axes, *options]))
    axes |= _validate_values(
        model,
        {name: axis for name, axis in axes.items() if name in declared},
        {name: value for name, value in options.items() if name in declared},
    )
    for count in axes.get("learners", ()) if "learners" not in fields else ():
        validate_integer("learners", 1 if count is None else count)
    for name, axis in axes.items():
        if len(set(map(repr, axis))) < len(axis):
            raise ParameterError(f"{name} lists a value twice; use replicates to repeat runs")
    return axes


def _check_names(model: type[Simulation], names: Iterable[str]) -> None:
    """Raise if `model` does not accept one of `names`."""
    declared = list(model.parameter_class.get_declarations())
    others = [name for name in list_keywords(model) if name not in (*declared, "rng")]
    for name in names:
        if name in ("rng", "seed") and name not in (*declared, *others):
            raise ParameterError("each run gets its own seed; give the sweep --seed, or rng=")
        if name not in (*declared, *others) and not model.parameter_class.has_parameter(name):
            suffix = f"; the model also takes {', '.join(others)}" if others else ""
            raise ParameterError(
                f"unknown parameter {name!r}; valid ones: {', '.join(declared) or 'none'}{suffix}"
            )


def _validate_values(model: type[Simulation], axes: Grid, options: dict[str, Any]) -> Grid:
    """Return `axes` with parsed values. Raise if a value is valid in no combination."""
    parsed: dict[tuple[str, int], Any] = {}
    errors: dict[tuple[str, int], ParameterError] = {}
    for keys in product(*([(name, i) for i in range(len(axis))] for name, axis in axes.items())):
        if keys and all(key in parsed for key in keys):
            continue
        try:
            valid = model.parameter_class.from_values(options | {n: axes[n][i] for n, i in keys})
        except ParameterError as error:
            if not keys or _is_type_or_range_error(error.__context__):
                raise
            errors = dict.fromkeys(keys, error) | errors
        else:
            parsed |= {(n, i): _adopt_type(axes[n][i], getattr(valid, n)) for n, i in keys}
    for key in sorted(errors.keys() - parsed.keys()):
        raise errors[key]
    return {name: [parsed[name, i] for i in range(len(axis))] for name, axis in axes.items()}


def _is_type_or_range_error(error: BaseException | None) -> bool:
    """Return whether `error` concerns one value, which is then invalid in every combination."""
    details = error.errors() if isinstance(error, ValidationError) else []
    return any(detail["type"] not in ("value_error", "assertion_error") for detail in details)


def _adopt_type(value: object, validated: object) -> object:
    """Return `value` in its validated type, without values derived from other parameters."""
    is_same_number = isinstance(value, int | float) and value == validated
    return _round_value(validated) if is_same_number or isinstance(value, str) else value


def _build_axis(name: str, values: Any) -> list[Any]:
    """Return one value, or an iterable of values, as a list."""
    if name in RUN_COLUMNS:
        raise ParameterError(f"{name} is a reserved column of runs.csv; rename the parameter")
    if isinstance(values, set | frozenset):
        values = sorted(values, key=lambda value: (isinstance(value, str), value))
    if not isinstance(values, Iterable) or isinstance(values, str | Mapping):
        values = [values]
    axis = list(map(_round_value, islice(values, MAX_RUNS + 1)))
    if len(axis) > MAX_RUNS:
        raise LimitError(f"{name} has more values than the limit of {MAX_RUNS:,} runs")
    if not axis:
        raise ParameterError(f"{name} has no values")
    return axis


def _round_value(value: object) -> object:
    """Round a float to the digits of ``runs.csv``, so that a row can be repeated from the file."""
    value = value.item() if isinstance(value, np.generic) else value
    return float(f"{value:.12g}") if isinstance(value, float) else value


def _parse_literal(value: object) -> object:
    """Parse a string for an argument that has no declared type."""
    if not isinstance(value, str):
        return value
    for number_type in (int, float):
        with suppress(ValueError):
            return number_type(value)
    with suppress(OSError):  # as a Path, a file is fingerprinted and sent to a cluster
        if Path(value).suffix and Path(value).is_file():
            return Path(value)
    return _LITERALS.get(value.lower(), value)
