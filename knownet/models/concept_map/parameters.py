"""The parameters of concept-map growth, and the paper's three presets."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from fractions import Fraction
from typing import Any, Literal, Self

from pydantic import ValidationInfo, field_serializer, field_validator, model_validator

from knownet.core.parameters import Parameters, parameter
from knownet.utils.names import normalize_name

MAX_CONCEPTS = 2_000

WITHIN_MODULE_PARAMETERS = ("alpha", "decay", "attempts")
CROSS_MODULE_PARAMETERS = ("cross_alpha", "cross_decay", "cross_attempts")
LINK_PARAMETERS = WITHIN_MODULE_PARAMETERS + CROSS_MODULE_PARAMETERS

#: α and λ are from the paper's Table 2. It gives no N: those are set to match the mean degrees
#: of its Table 3 and its 15 to 20% of links between modules.
PRESETS = {
    name: dict(zip(LINK_PARAMETERS, values, strict=True))
    for name, values in {
        "m-G1": (2, 2 / 3, 2, 2, 1 / 3, 0.7),
        "m-G2": (5 / 2, 2 / 5, 2.5, 7, 1 / 3, 0.8),
        "m-G3": (2, 2 / 5, 2, 5, 1 / 3, 0.7),
    }.items()
}

_LIST_PARAMETERS = ("module_sizes", *LINK_PARAMETERS)


class GrowthParameters(Parameters):
    """Parameters of concept-map growth.

    Each of α, λ and N is one number, or a list with one for each module. The default is the
    preset's value.

    Examples
    --------
    >>> GrowthParameters.from_values({"preset": "m-G2", "decay": "1/2:1/4"}).decay
    (0.5, 0.25)
    """

    preset: Literal["m-G1", "m-G2", "m-G3"] = parameter(
        "m-G1", "The paper's values, for the parameters that are not set."
    )
    # The types and ranges are those of one entry; `_validate_list` applies them to each.
    module_sizes: int = parameter(
        (17, 17), "Concepts in each module, such as 12:12:10.", symbol="n", ge=1, le=MAX_CONCEPTS
    )
    alpha: float | None = parameter(
        None, "Shape of the gamma rule; 2:3 sets two modules.", symbol="α", gt=0, le=100
    )
    decay: float | None = parameter(
        None, "How fast earlier concepts fall out of use.", symbol="λ", ge=0, le=100
    )
    attempts: float | None = parameter(
        None, "Mean attempts to link a new concept within its module.", symbol="N", ge=0, le=100
    )
    cross_alpha: float | None = parameter(
        None, "The shape for links from earlier modules.", symbol="α_AB", gt=0, le=100
    )
    cross_decay: float | None = parameter(
        None, "The decay for links from earlier modules.", symbol="λ_AB", ge=0, le=100
    )
    cross_attempts: float | None = parameter(
        None, "Mean attempts to link to earlier modules.", symbol="N_AB", ge=0, le=100
    )
    rule: Literal["poisson", "fixed"] = parameter(
        "poisson", "Whether the number of attempts is a Poisson draw, or N rounded at random."
    )
    ensemble: int = parameter(
        1, "Maps to grow and average; the first is the one shown.", ge=1, le=5_000_000
    )

    @property
    def sizes(self) -> list[int]:
        """The number of concepts in each module."""
        return _to_list(self.module_sizes)

    def get_module_values(self, name: str) -> list[float]:
        """Return the value of a link parameter for each module.

        Parameters
        ----------
        name : str
            One of `LINK_PARAMETERS`.

        Returns
        -------
        list of float
            A value for each module; for a cross parameter, for each module after the first.
        """
        values = _to_list(getattr(self, name))
        return values if len(values) > 1 else values * self._count_modules(name)

    def _count_modules(self, name: str) -> int:
        """Return the number of modules to which the parameter `name` applies."""
        return len(self.sizes) - (name in CROSS_MODULE_PARAMETERS)

    @model_validator(mode="before")
    @classmethod
    def _fill_from_preset(cls, raw: dict[str, Any]) -> dict[str, Any]:
        raw = {name: value for name, value in raw.items() if value is not None}
        requested = normalize_name(raw.get("preset", "m-G1"))
        name = next((name for name in PRESETS if normalize_name(name) == requested), None)
        return raw if name is None else PRESETS[name] | raw | {"preset": name}

    @field_validator(*_LIST_PARAMETERS, mode="wrap")
    @classmethod
    def _validate_list(cls, raw: Any, validate: Callable[[Any], Any], info: ValidationInfo) -> Any:
        if isinstance(raw, str):
            # "2,5" is ambiguous: 2.5, or 2 and 5.
            if info.field_name != "module_sizes" and re.search(r"\d,\d", raw):
                raise ValueError("takes a decimal point, and a colon between modules (as in 2:3)")
            raw = [_parse_fraction(part) for part in re.findall(r"[^\s:,()]+", raw)]
        values = tuple(map(validate, _to_list(raw))) or (validate(""),)
        return values if len(values) > 1 else values[0]

    @field_serializer(*_LIST_PARAMETERS)
    def _serialize_list(self, value: Any) -> Any:
        return value

    @model_validator(mode="after")
    def _check_module_counts(self) -> Self:
        if sum(self.sizes) > MAX_CONCEPTS:
            raise ValueError(
                f"module_sizes adds up to {sum(self.sizes):,} concepts, "
                f"more than the limit of {MAX_CONCEPTS:,}"
            )
        for name in LINK_PARAMETERS:
            value_count, expected_count = (
                len(self.get_module_values(name)),
                self._count_modules(name),
            )
            if value_count != expected_count:
                scope = "module after the first" if name in CROSS_MODULE_PARAMETERS else "module"
                raise ValueError(
                    f"{name} has {value_count} values; give one, or one for each "
                    f"{scope} ({expected_count})"
                )
        return self


def _to_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, Iterable) else [value]


def _parse_fraction(text: str) -> str | float:
    """Return a fraction such as "2/3" as a float, and any other `text` unchanged."""
    with suppress(ValueError, ArithmeticError):
        if "/" in text:
            return float(Fraction(text))
    return text
