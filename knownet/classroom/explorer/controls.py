"""The explorer's controls, derived from the parameter declarations."""

import math
from dataclasses import replace
from typing import Any

from knownet.classroom.explorer.profiles import PROFILES
from knownet.core.parameters import Declaration, Parameters
from knownet.models.registry import get_model_class

_RANGE_FACTOR = 4  # a slider for an unbounded or very wide range ends at this times the default


def build_controls(model_name: str) -> list[dict[str, Any]]:
    """Return a control for each parameter, at its effective default; the main controls first."""
    parameter_class: type[Parameters] = get_model_class(model_name).parameter_class
    defaults = parameter_class.from_values({}).model_dump()
    controls = {
        name: _build_control(replace(declaration, default=defaults[name]))
        for name, declaration in parameter_class.get_declarations().items()
    }
    main_controls = [
        controls.pop(name)
        | {"label": main.label, "help": main.help, "isMain": True}
        | dict(zip(("min", "max", "step"), main.limits or (), strict=False))
        for name, main in PROFILES[model_name].main_controls.items()
    ]
    return [*main_controls, *controls.values()]


def _build_control(declaration: Declaration) -> dict[str, Any]:
    """Return the description of a checkbox, a menu, a slider or a text field."""
    control = {
        "name": declaration.name,
        "label": declaration.name.replace("_", " "),
        "symbol": declaration.symbol,
        "help": declaration.help,
        "default": declaration.default,
        "isMain": False,
    }
    if isinstance(declaration.default, bool):
        return control | {"kind": "switch"}
    if declaration.choices:
        return control | {"kind": "menu", "choices": declaration.choices}
    if isinstance(declaration.default, int | float):
        return control | {"kind": "slider", **_compute_slider_range(declaration)}
    if isinstance(declaration.default, tuple):
        return control | {"kind": "box", "default": ":".join(map(str, declaration.default))}
    return control | {"kind": "box"}


def _compute_slider_range(declaration: Declaration) -> dict[str, float]:
    bounds, default = declaration.bounds, declaration.default
    low = bounds.get("ge", bounds.get("gt", -math.inf))
    high = bounds.get("le", bounds.get("lt", math.inf))
    extent = _RANGE_FACTOR * abs(default) or (_RANGE_FACTOR if declaration.is_integer else 1)
    if high - low > 5 * extent:
        low, high = max(low, -extent if default < 0 else 0), min(high, extent)
    step = 10.0 ** math.floor(math.log10((high - low) / 40))
    step = max(step, 1) if declaration.is_integer else step
    low += step * (low == bounds.get("gt"))
    high -= step * (high == bounds.get("lt"))
    return {"min": round(low, 12), "max": round(high, 12), "step": step}
