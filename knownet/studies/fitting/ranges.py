"""The search range of each free parameter, from the user's bounds and the declarations."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from knownet.core.parameters import Declaration, Parameters
from knownet.errors import LimitError, ParameterError
from knownet.graphs.arrays import Floats

type Bounds = str | Iterable[str] | Mapping[str, tuple[float | None, float | None] | None]

MAX_FREE_PARAMETERS = 8

_MAX_LINEAR_RATIO = 20  # A range wider than this many times the default is searched on a log scale.
_OPEN_BOUND_MARGIN = 1e-3  # as a share of the distance from the bound to the default
_RESOLUTION = 2000  # Positions are rounded to this many steps, so that searches share trials.


@dataclass(frozen=True)
class SearchRange:
    """The values from `low` to `high` of one parameter, mapped to positions from 0 to 1.

    Attributes
    ----------
    default
        The declared default, or NaN if there is no numeric one.
    log_threshold
        If set, the scale is linear below this magnitude and logarithmic above it.
    """

    name: str
    low: float
    high: float
    default: float
    is_integer: bool
    log_threshold: float | None

    def to_values(self, positions: Floats) -> Floats:
        """Return the parameter's value at each of `positions`."""
        start, stop = self._get_scaled_ends()
        values: Floats = start + (stop - start) * np.rint(positions * _RESOLUTION) / _RESOLUTION
        if self.log_threshold:
            values = self.log_threshold * np.sinh(values)
        decimals = 7 - math.floor(math.log10(self.log_threshold or self.high - self.low))
        values = np.clip(values.round(0 if self.is_integer else decimals), self.low, self.high)
        return values + 0.0  # replaces -0.0

    def to_positions(self, values: Floats) -> Floats:
        """Return the position of each of `values`."""
        start, stop = self._get_scaled_ends()
        positions: Floats = (self._scale_values(values) - start) / (stop - start)
        return positions

    def is_wide_interval(self, low: float, high: float) -> bool:
        """Return whether `low` to `high` spans half the range, or on a log scale a factor of 3."""
        start, stop, range_start, range_stop = self._scale_values(
            np.array([low, high, self.low, self.high])
        )
        limit = (0.5 - 1 / _RESOLUTION) * (range_stop - range_start)
        return bool(stop - start >= (min(limit, math.log(3)) if self.log_threshold else limit))

    def to_builtin(self, value: float) -> float:
        """Return `value` as the ``int`` or ``float`` that a model takes."""
        return int(value) if self.is_integer else float(value)

    def _get_scaled_ends(self) -> Floats:
        margin = 0.5 * self.is_integer  # gives the first and last integer an equal share
        return self._scale_values(np.array([self.low - margin, self.high + margin]))

    def _scale_values(self, values: Floats) -> Floats:
        return np.arcsinh(values / self.log_threshold) if self.log_threshold else values


def build_ranges(
    parameter_class: type[Parameters], bounds: Bounds, fixed: Mapping[str, Any]
) -> list[SearchRange]:
    """Validate `bounds`, and return a range for each of its parameters."""
    if not isinstance(bounds, Mapping):
        is_list = isinstance(bounds, Iterable) and not isinstance(bounds, str)
        bounds = dict.fromkeys(bounds if is_list else [str(bounds)])
    if not bounds:
        raise ParameterError("bounds names no parameter; give one, as in {'decay': (0.05, 0.9)}")
    if len(bounds) > MAX_FREE_PARAMETERS:
        raise LimitError(
            f"{len(bounds)} parameters are free, and the limit is {MAX_FREE_PARAMETERS}"
        )
    declarations, ranges = parameter_class.get_declarations(), []
    for name, pair in bounds.items():
        if not parameter_class.has_parameter(name):
            valid_names = ", ".join(declarations) or "none"
            raise ParameterError(f"unknown parameter {name!r}; valid ones: {valid_names}")
        if name in fixed:
            raise ParameterError(f"{name} is both set and free; choose one")
        if name in declarations:
            ranges.append(_build_range(declarations[name], pair))
        else:  # such as CECI's prior_K1, whose range only its validator knows
            ranges.append(_build_range(Declaration(name, None, "", "", {}, (), False), pair))
            for value in (ranges[-1].low, ranges[-1].high):
                parameter_class.from_values({name: value})
    return ranges


def _build_range(declaration: Declaration, pair: Any) -> SearchRange:
    name, default = declaration.name, declaration.default
    if (
        declaration.choices
        or isinstance(default, bool)
        or not isinstance(default, float | int | None)
    ):
        raise ParameterError(
            f"{name} is not numeric, so it cannot be free; fit once for each value"
        )
    default = math.nan if default is None else float(default)
    min_value, max_value = _get_declared_bounds(declaration, default)
    try:
        if isinstance(pair, str):
            raise TypeError
        low, high = (None, None) if pair is None else pair
        low, high = (
            float(min_value if low is None else low),
            float(max_value if high is None else high),
        )
    except TypeError, ValueError:
        raise ParameterError(
            f"the bounds of {name} must be (low, high), not {pair!r:.40}"
        ) from None
    if not math.isfinite(high - low):
        raise ParameterError(
            f"{name} needs finite bounds, as in {name}=0..1, not {low:g}..{high:g}"
        )
    limits = declaration.bounds
    declared_low = limits.get("gt", limits.get("ge", -math.inf))
    declared_high = limits.get("lt", limits.get("le", math.inf))
    if low < declared_low or high > declared_high:
        raise ParameterError(f"{name} must be {declaration.range}, not {low:g} to {high:g}")
    low = min_value if low == declared_low else low
    high = max_value if high == declared_high else high
    if declaration.is_integer:
        low, high = math.ceil(low), math.floor(high)
    if low >= high:
        raise ParameterError(
            f"the lower bound of {name} must be below the upper one, not {low:g} to {high:g}"
        )
    magnitude = abs(default) if default and not math.isnan(default) else 1.0
    is_wide = high - low > _MAX_LINEAR_RATIO * max(magnitude, min(abs(low), abs(high)))
    return SearchRange(
        name, low, high, default, declaration.is_integer, magnitude / 4 if is_wide else None
    )


def _get_declared_bounds(declaration: Declaration, default: float) -> tuple[float, float]:
    """Return the lowest and highest values to search. An open bound is moved inwards."""
    limits, ends = declaration.bounds, []
    for closed, opened, sign in (("ge", "gt", 1), ("le", "lt", -1)):
        if opened in limits:
            distance = 1.0 if math.isnan(default) else abs(default - limits[opened])
            ends.append(limits[opened] + sign * _OPEN_BOUND_MARGIN * distance)
        else:
            ends.append(limits.get(closed, -sign * math.inf))
    return ends[0], ends[1]
