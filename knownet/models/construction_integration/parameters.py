"""The parameters of a CI reader."""

from knownet.core.parameters import parameter
from knownet.models.propositional.parameters import CycleParameters


class CIParameters(CycleParameters):
    """Parameters of a Construction-Integration reader.

    Parameters
    ----------
    **data
        Values for the declared fields, which `ConstructionIntegration` lists.
    """

    knowledge: float = parameter(
        1.0, "Strength of prior knowledge: a factor on all links of K propositions.", ge=0, le=1000
    )
    tolerance: float = parameter(
        0.001, "Integration stops once no activation changes by this much.", gt=0, le=1
    )
    max_iterations: int = parameter(1000, "The most iterations in a cycle.", ge=1, le=100_000)
