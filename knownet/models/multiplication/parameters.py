"""A pupil's parameters. Each default is the paper's value, where the paper gives one."""

from typing import Literal

from knownet.core.parameters import Parameters, parameter


class MultiplicationParameters(Parameters):
    """Parameters of a pupil who learns the times table."""

    iterations: int = parameter(400, "Passes over the training set.", ge=1, le=100_000)
    learning_rate: float = parameter(0.01, "Step size of backpropagation.", ge=0, le=10)
    hidden_units: int | None = parameter(
        None,
        "Hidden units of the look-up network. By default, one for each problem.",
        ge=1,
        le=1000,
    )
    training_noise: float = parameter(
        0.05, "Probability that a bit of an operand is flipped in training.", ge=0, le=0.5
    )
    test_noise: float = parameter(
        0.075, "Probability that a bit of an operand is flipped in a test.", ge=0, le=0.5
    )
    code: Literal["magnitude", "even", "separate"] = parameter(
        "magnitude", "Neighbouring digits overlap more as they grow, evenly, or not at all."
    )
    small_bias: float = parameter(
        0.0, "Practice favours small problems: frequencies are divided by (a + b) to this power.",
        ge=-10, le=10,
    )  # fmt: skip
