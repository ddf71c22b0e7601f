"""Argument checks and the memory limit that every model shares."""

from numbers import Integral
from typing import Any

from knownet.errors import LimitError, ParameterError

MAX_BYTES = 4e9


def check_memory_limit(required_bytes: float, description: str, remedy: str) -> None:
    """Raise `LimitError` with `description` and `remedy` if `required_bytes` exceeds the limit."""
    if required_bytes > MAX_BYTES:
        raise LimitError(
            f"{description} would need {required_bytes / 1e9:.1f} GB, "
            f"and the limit is {MAX_BYTES / 1e9:g} GB; {remedy}"
        )


def validate_integer(name: str, value: Any, minimum: int = 1, *, allow_all: bool = False) -> Any:
    """Return `value` as an integer from `minimum`, or raise a `ParameterError` that names `name`.

    `value` may be a string of digits. If `allow_all` is true, ``"all"`` is also accepted.
    """
    if allow_all and isinstance(value, str) and value.lower() == "all":
        return "all"
    is_integer = isinstance(value, Integral) or (isinstance(value, str) and value.isdecimal())
    if is_integer and int(value) >= minimum:
        return int(value)
    alternative = " or all" if allow_all else ""
    raise ParameterError(f"{name} must be a whole number from {minimum}{alternative}, not {value}")
