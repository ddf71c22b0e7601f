"""The paper's five parameters, with its defaults, and the window size for long texts."""

from knownet.core.parameters import Parameters, parameter


class LandscapeParameters(Parameters):
    """Parameters of an LS-R reader. The defaults are the paper's."""

    decay: float = parameter(
        0.1, "Share of spreading activation that reaches the next cycle.", symbol="δ", ge=0, le=1
    )
    capacity: float = parameter(
        5.0, "Working memory: the maximum total activation of all units.", gt=0, le=1_000_000
    )
    learning_rate: float = parameter(
        0.9, "How much units that are active together strengthen their link.",
        symbol="λ", ge=0, le=1000,
    )  # fmt: skip
    semantic_strength: float = parameter(
        1.0, "Weight of semantic knowledge: links start at κ times the cosine.",
        symbol="κ", ge=0, le=1000,
    )  # fmt: skip
    max_activation: float = parameter(
        1.0, "Activation of a unit that is being read, before the capacity limit.",
        symbol="a_max", gt=0, le=1000,
    )  # fmt: skip
    window: int | None = parameter(
        None, "For books: read in windows of this many units. Not the exact model.",
        ge=10, le=20_000,
    )  # fmt: skip
