"""Parameter declarations, from which validation, command options and docs are generated.

This module imports no numerical library, so that ``--help`` starts quickly.
"""

import inspect
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from knownet.core.docstrings import replace_parameter_entries
from knownet.errors import ParameterError

_BOUND_PHRASES = {"gt": "above", "ge": "at least", "lt": "below", "le": "at most"}


def parameter(default: Any, help: str, *, symbol: str = "", **bounds: float) -> Any:
    """Declare a field of a `Parameters` class.

    Parameters
    ----------
    default : object
        The default value.
    help : str
        A one-line description, shown in ``--help``, `help`, the report and the docs.
    symbol : str, optional
        The symbol in the paper.
    **bounds : float
        Any of ``gt``, ``ge``, ``lt`` and ``le``.

    Returns
    -------
    pydantic.fields.FieldInfo
        The value to assign to the annotated class attribute.
    """
    limits: dict[str, Any] = dict(bounds)
    return Field(default, description=help, title=symbol, **limits)


@dataclass(frozen=True)
class Declaration:
    """The default, description, type and range of one parameter."""

    name: str
    default: Any
    help: str
    symbol: str
    bounds: Mapping[str, float]
    choices: tuple[Any, ...]
    is_integer: bool
    annotation: Any = Any

    def to_signature_parameter(self) -> inspect.Parameter:
        """Return the parameter as a keyword-only argument of a signature."""
        kind = inspect.Parameter.KEYWORD_ONLY
        return inspect.Parameter(self.name, kind, default=self.default, annotation=self.annotation)

    def format_docstring_entry(self) -> str:
        """Return the parameter's entry for the Parameters section of a NumPy-style docstring."""
        sentences = [self.help]
        if self.range:
            sentences.append(f"Must be {self.range}.")
        if self.symbol:
            sentences.append(f"Symbol: {self.symbol}.")
        description = textwrap.indent(textwrap.fill(" ".join(sentences), 88), "    ")
        type_name = inspect.formatannotation(self.annotation)
        return f"{self.name} : {type_name}, default {self.default!r}\n{description}"

    @property
    def range(self) -> str:
        """The allowed values, in words."""
        if self.choices:
            return " or ".join(map(str, self.choices))
        return " and ".join(
            f"{_BOUND_PHRASES[operator]} {bound:,.12g}" for operator, bound in self.bounds.items()
        )


class Parameters(BaseModel):
    """A model's parameters: read-only, each with a default and a range.

    Parameters
    ----------
    **data
        Values for the declared fields.

    Examples
    --------
    >>> class Forgetting(Parameters):
    ...     rate: float = parameter(0.1, "Share lost in each step.", ge=0, le=1)
    >>> Forgetting.from_values({"rate": 2})
    Traceback (most recent call last):
    knownet.errors.ParameterError: rate must be at least 0 and at most 1, not 2
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        """List the declared parameters in the signature and docstring of a subclass."""
        super().__pydantic_init_subclass__(**kwargs)
        declarations = cls.get_declarations().values()
        cls.__signature__ = inspect.Signature(
            [each.to_signature_parameter() for each in declarations]
        )
        entries = [each.format_docstring_entry() for each in declarations]
        cls.__doc__ = replace_parameter_entries(cls.__doc__ or "A model's parameters.", entries)

    @classmethod
    def get_declarations(cls) -> dict[str, Declaration]:
        """Return the declaration of each parameter.

        Returns
        -------
        dict of str to Declaration
            The declarations by name, in order of definition.
        """
        # A validator may convert other types, such as a list, to the annotated one.
        converted_names = {
            name
            for validator in cls.__pydantic_decorators__.field_validators.values()
            if validator.info.mode != "after"
            for name in validator.info.fields
        }
        return {
            name: Declaration(
                name=name,
                default=field.default,
                help=field.description or "",
                symbol=field.title or "",
                bounds={
                    operator: getattr(constraint, operator)
                    for operator in _BOUND_PHRASES
                    for constraint in field.metadata
                    if hasattr(constraint, operator)
                },
                choices=tuple(
                    choice
                    for member in (field.annotation, *get_args(field.annotation))
                    if get_origin(member) is Literal
                    for choice in get_args(member)
                ),
                is_integer=int in (field.annotation, *get_args(field.annotation)),
                annotation=Any if name in converted_names else field.annotation,
            )
            for name, field in cls.model_fields.items()
        }

    @classmethod
    def has_parameter(cls, name: str) -> bool:
        """Return whether `from_values` accepts a name.

        Parameters
        ----------
        name : str
            A declared name, or an undeclared one such as CECI's ``prior_K1``.

        Returns
        -------
        bool
            True if `name` is a parameter.
        """
        if name in cls.model_fields:
            return True
        try:
            return cls.model_config.get("extra") == "allow" and bool(cls.from_values({name: 0}))
        except ParameterError:
            return False

    @classmethod
    def from_values(cls, values: Mapping[str, Any]) -> Self:
        """Validate values and return them as an instance.

        Parameters
        ----------
        values : mapping
            Values by name. They may be strings from a command line.

        Returns
        -------
        Parameters
            The values, with defaults for the missing names.

        Raises
        ------
        ParameterError
            If a name is unknown or a value is out of range.
        """
        for name in values:
            if name not in cls.model_fields:
                valid_names = ", ".join(cls.model_fields) or "none"
                raise ParameterError(f"unknown parameter {name!r}; valid ones: {valid_names}")
        try:
            return cls(**values)
        except ValidationError as error:
            detail = error.errors()[0]
            message = detail["msg"].removeprefix("Value error, ")
            if not detail["loc"]:  # A model validator supplies the whole message.
                raise ParameterError(message) from None
            name, declarations = str(detail["loc"][0]), cls.get_declarations()
            if detail["type"].startswith(("greater", "less")) and declarations[name].range:
                message = f"must be {declarations[name].range}"
            message = message.replace("Input should be", "must be").split(", unable")[0]
            raise ParameterError(f"{name} {message}, not {detail['input']}") from None
