"""The parameters of working memory and rereading, which CI and CECI share."""

from knownet.core.parameters import Parameters, parameter


class CycleParameters(Parameters):
    """Parameters that control the transition from one cycle to the next."""

    buffer_size: int = parameter(
        2, "How many of a cycle's most active propositions stay for the next.", ge=0, le=100
    )
    reinstate: bool = parameter(
        True, "Bring back earlier propositions that contradict or connect to new ones."
    )
    readings: int = parameter(1, "How often the text is read.", ge=1, le=1000)
