"""The parameters of the published model, of retrieval, and of three proposed extensions."""

from knownet.core.parameters import Parameters, parameter


class MemoryParameters(Parameters):
    """Parameters of an associative memory."""

    partners: int = parameter(
        5, "Links that each word draws in working memory.", symbol="M", ge=1, le=100
    )
    directed: bool = parameter(False, "Give the links of working memory a direction.")
    retrieved: int = parameter(
        5, "Words that long-term memory adds to each paragraph; 0 turns retrieval off.",
        symbol="R", ge=0, le=100,
    )  # fmt: skip
    restart: float = parameter(
        0.5, "In retrieval, the share of activation that returns to the cue; the paper has 0.",
        symbol="α", ge=0, lt=1,
    )  # fmt: skip
    hub_discount: float = parameter(
        0.45, "How much retrieval discounts words that are linked to everything; the paper has 0.",
        symbol="β", ge=0, le=1,
    )  # fmt: skip
    memory_weight: float = parameter(
        0.0, "How much a link in long-term memory raises the fitness of its pair.",
        symbol="λ", ge=0, le=1000,
    )  # fmt: skip
    half_life: float = parameter(
        0.0, "Ageing: weights halve every this many documents; 0 is no ageing.",
        symbol="h", ge=0, le=1e9,
    )  # fmt: skip
    carry_over: float = parameter(
        0.0, "Share of a paragraph's cue that comes from the cue before it.",
        symbol="γ", ge=0, le=0.9,
    )  # fmt: skip
