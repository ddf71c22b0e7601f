"""The Mesa model of CI: one reader or a class, reading one cycle of propositions per step."""

from collections.abc import Sequence

from knownet.models.construction_integration.learner import CIReader
from knownet.models.construction_integration.network import Topology
from knownet.models.construction_integration.parameters import CIParameters
from knownet.models.propositional.model import PropositionModel


class ConstructionIntegration(PropositionModel[CIReader]):
    """Kintsch's Construction-Integration model of comprehension. The graph is the memory M.

    Examples
    --------
    >>> reader = ConstructionIntegration().run().learner
    >>> reader.activation.round(2).tolist()
    [0.97, 0.66, 0.53, 0.2, 1.0, 0.66, 0.13, 0.57, 0.76, 0.57]
    """

    name = "construction_integration"
    learner_class = CIReader
    parameter_class = CIParameters
    subtitle = "A simulated reader: the Construction-Integration model (CI)"
    directed = False
    nodes: Topology
    recall_help = "By memory strength: the diagonal of the long-term memory matrix M."

    def setup(self, parameters: Sequence[CIParameters]) -> None:
        """Check the size limits, and build the nodes that all readers share.

        Parameters
        ----------
        parameters : sequence of CIParameters
            The parameters of each reader.
        """
        super().setup(parameters)
        self.nodes = Topology.from_text(self.text)
