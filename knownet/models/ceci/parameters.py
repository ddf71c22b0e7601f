"""The parameters of a CECI reader, with the values of the paper's example about heat."""

import math
from collections.abc import Mapping
from typing import Any, Self

from pydantic import ConfigDict, model_validator

from knownet.core.parameters import parameter
from knownet.errors import ParameterError
from knownet.models.propositional.parameters import CycleParameters

PRIOR_PREFIX = "prior_"


class CECIParameters(CycleParameters):
    """Parameters of a CECI reader.

    Parameters
    ----------
    **data
        Values for the declared fields, which `CECI` lists. In addition, ``prior_<id>`` replaces
        the table's in(0) of one K proposition.

    Examples
    --------
    >>> CECIParameters.from_values({"prior_K1": "0.1"}).priors
    {'K1': 0.1}
    """

    model_config = ConfigDict(extra="allow")

    knowledge: float = parameter(
        1.0, "Strength of prior knowledge: a factor on every prior, in(0).", ge=0, le=1000
    )
    inference_skill: float = parameter(
        0.5, "Starting weight of each Y-connection.", symbol="p_ijk(0)", ge=0, le=1
    )
    inhibition: float = parameter(
        -0.5, "Starting weight between contradictory propositions.", symbol="p_c(0)", ge=-1, le=0
    )
    word_weight: float = parameter(
        0.2, "Starting weight from a word to its propositions.", symbol="w(0)", ge=0, le=1
    )
    max_word_weight: float = parameter(
        1.0, "The weight towards which those grow.", symbol="w_max", ge=0, le=1
    )
    excitation: float = parameter(0.5, "How fast input changes activation.", symbol="E", gt=0, le=1)
    decay: float = parameter(
        0.25, "Share of activation lost in each iteration.", symbol="D", ge=0, le=1
    )
    delta_rate: float = parameter(
        0.002, "Learning rate of new links, by the delta rule.", symbol="α", ge=0, le=1
    )
    hebb_rate: float = parameter(
        0.002, "Learning rate of known links, by Hebb's rule.", symbol="γ", ge=0, le=1
    )
    anti_hebb_rate: float = parameter(
        0.005, "Learning rate of inhibitory links.", symbol="η", ge=0, le=1
    )
    inference_rate: float = parameter(
        0.01, "Learning rate of Y-connections.", symbol="β", ge=0, le=1
    )
    word_rate: float = parameter(0.02, "Learning rate of the weights from words.", ge=0, le=1)
    power_rates: bool = parameter(False, "Use γⁿ, ηⁿ and βⁿ at iteration n of a cycle.")
    internal_decay: float = parameter(
        0.75, "Share of each change in a link between propositions that is lost.", ge=0, le=1
    )
    external_decay: float = parameter(
        0.5, "Share of a cycle's gain in the weights from words that is lost.", ge=0, le=1
    )
    tolerance: float = parameter(
        0.0005, "A cycle ends once the activations change by less than this.", gt=0, le=1
    )
    iterations: int | None = parameter(
        None, "Processing time: a fixed number of iterations a cycle, in place of the tolerance.",
        ge=1, le=100_000,
    )  # fmt: skip
    reread_iterations: int = parameter(
        100, "Iterations a cycle after the first reading.", ge=1, le=100_000
    )
    max_iterations: int = parameter(
        5000, "The most iterations that the tolerance may take.", ge=1, le=100_000
    )

    @model_validator(mode="after")
    def _validate_combinations(self) -> Self:
        if self.excitation + self.decay > 1 + 1e-12:
            raise ValueError(
                "excitation and decay may add up to 1 at most, or activation leaves 0 to 1; "
                f"they are {self.excitation:g} and {self.decay:g}"
            )
        if self.word_weight > self.max_word_weight:
            raise ValueError(
                f"word_weight must be at most max_word_weight, which is {self.max_word_weight:g}, "
                f"not {self.word_weight:g}"
            )
        return self

    @classmethod
    def from_values(cls, values: Mapping[str, Any]) -> Self:
        """Validate parameter values, including any ``prior_<id>``.

        Parameters
        ----------
        values : mapping
            The values by name. They may be strings from a command line.

        Returns
        -------
        CECIParameters
            The validated parameters.
        """
        priors = {
            name: _validate_prior(name, value)
            for name, value in values.items()
            if name.startswith(PRIOR_PREFIX)
        }
        declared = {name: value for name, value in values.items() if name not in priors}
        return super().from_values(declared).model_copy(update=priors)

    @property
    def priors(self) -> dict[str, float]:
        """The values of ``prior_<id>``: this reader's in(0), by proposition id."""
        return {
            name.removeprefix(PRIOR_PREFIX): value
            for name, value in (self.model_extra or {}).items()
        }


def _validate_prior(name: str, value: Any) -> float:
    try:
        prior = float(value)
    except TypeError, ValueError:
        prior = math.nan
    if not 0 <= prior <= 1:
        raise ParameterError(f"{name} must be a number from 0 to 1, not {value}")
    return prior
