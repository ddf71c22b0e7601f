"""The Mesa model of concept-map growth: one student or a class, adding one concept a step."""

from collections.abc import Sequence
from typing import Any, override

from knownet.core.display import Display
from knownet.core.simulation import Simulation
from knownet.models.concept_map.learner import Student
from knownet.models.concept_map.parameters import LINK_PARAMETERS, GrowthParameters
from knownet.models.concept_map.reporting import build_display

REFERENCE = (
    "Koponen, I. T. (2012). Modelling how students organize knowledge. Proceedings of KEOD 2012, "
    "143–148. doi:10.5220/0004105201430148"
)


class ConceptMapGrowth(Simulation[Student]):
    """Koponen's model: each new concept is linked from a few that came shortly before it.

    Examples
    --------
    >>> ConceptMapGrowth(module_sizes=[5, 4, 3], rng=1).run().graph.number_of_nodes()
    12

    References
    ----------
    Koponen, I. T. (2012). Modelling how students organize knowledge. KEOD 2012, 143–148.
    """

    name = "concept_map"
    learner_class = Student
    parameter_class = GrowthParameters

    def __init__(self, **options: Any) -> None:
        super().__init__(1, **options)  # setup() sets the number of steps

    @override
    def setup(self, parameters: Sequence[GrowthParameters]) -> None:
        """Set the number of steps to the size of the largest map.

        Parameters
        ----------
        parameters : sequence of GrowthParameters
            The parameters of each learner.
        """
        self.total_steps = max(sum(params.sizes) for params in parameters)
        if "preset" in self.varied:  # the parameters that it sets may then vary too
            self.varied += [
                name
                for name in LINK_PARAMETERS
                if name not in self.varied and len({getattr(p, name) for p in parameters}) > 1
            ]

    @override
    def estimate_frame_size(self) -> int:
        """Estimate the cost of one frame, which sets the default ``frames``.

        Returns
        -------
        int
            The approximate number of nodes and links.
        """
        return self.total_steps * (4 + self.total_steps // 100)  # a frame scans the whole matrix

    @override
    def display(self) -> Display:
        """Return the settings for the report and the figures.

        Returns
        -------
        Display
            The titles, charts and file descriptions.
        """
        return build_display(REFERENCE)
