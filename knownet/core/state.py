"""The part of a simulation that a result reads: settings, learners and recorded values."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import mesa
import networkx as nx

from knownet.core.display import Display
from knownet.core.learner import Learner
from knownet.core.parameters import Parameters
from knownet.errors import InputError
from knownet.graphs.arrays import Links
from knownet.io.files import Source

#: The step, the learner's id, and the values that `Learner.record` returned.
type StepRecord = tuple[int, int, Mapping[str, Any]]


class SimulationState[LearnerT: Learner = Any](mesa.Model):  # type: ignore[misc]
    """The state of a `Simulation`, which initialises it and adds the methods that advance it."""

    name: ClassVar[str] = "custom"
    learner_class: ClassVar[type[Learner]]
    parameter_class: ClassVar[type[Parameters]] = Parameters
    default_links: ClassVar[Links] = "all"
    #: Whether a learner's results depend only on the input and on its own parameters.
    is_deterministic: ClassVar[bool] = False

    #: The input files, and notes on the assumptions made while reading them.
    sources: Sequence[Source] = ()
    input_notes: Sequence[str] = ()

    seed: int
    steps: int
    running: bool
    total_steps: int
    links: Links
    #: The steps at which each network is recorded.
    frame_steps: list[int]
    #: The names of the parameters that differ between learners.
    varied: list[str]
    has_prior: bool
    edit_steps: list[int]
    #: The learners that have not been removed, by ``unique_id``.
    learners_by_id: dict[int, LearnerT]
    step_records: list[StepRecord]

    def display(self) -> Display:
        """Return the titles and options for the report and the figures.

        Returns
        -------
        Display
            By default, the name of the class as the title.
        """
        return Display(title=type(self).__name__)

    def get_loaded_input(self) -> Any:
        """Return the parsed input, which a sweep passes to later runs.

        Returns
        -------
        object or None
            None if each run must read the input again.
        """
        return getattr(self, "text", None)

    def get_input_settings(self) -> dict[str, Any]:
        """Return the settings with which the input was prepared.

        Returns
        -------
        dict
            The value of ``input`` in ``run.json``.
        """
        return {}

    @property
    def learners(self) -> list[LearnerT]:
        """The learners, in order of ``unique_id``."""
        return list(self.learners_by_id.values())

    @property
    def learner(self) -> LearnerT:
        """The only learner, or the first of a class."""
        if not self.learners_by_id:
            raise InputError("the model has no learners")
        return next(iter(self.learners_by_id.values()))

    @property
    def graph(self) -> nx.Graph:
        """A snapshot of the current network of `learner`."""
        return self.learner.graph

    @property
    def links_note(self) -> str:
        """A description of the link pruning, or an empty string if ``links`` is ``"all"``."""
        if self.links == "all":
            return ""
        return (
            f"Graphs, pictures and graph metrics use each node's {self.links} strongest links. "
            "The model and a node's strength use all links."
        )

    @property
    def graph_attributes(self) -> dict[str, str]:
        """The graph-level attributes of each snapshot, which figures of it read."""
        return {"links": self.links_note, "size_by": self.display().size_by}
