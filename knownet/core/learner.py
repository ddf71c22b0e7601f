"""A learner: a Mesa agent with its own network, parameters and random number generator."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Protocol

import mesa
import networkx as nx
import numpy as np
import pandas as pd

from knownet.core.edits import Edit, Snapshot
from knownet.core.graph_network import GraphNetwork
from knownet.core.network import MatrixNetwork, Network
from knownet.core.panels import Panel
from knownet.core.parameters import Parameters
from knownet.errors import ParameterError
from knownet.graphs.arrays import Links
from knownet.graphs.timeline import Timeline
from knownet.utils.threads import limit_blas_threads
from knownet.utils.validation import validate_integer

#: The ``record`` methods whose values a simulation stores without a copy.
SCALAR_RECORD_METHODS: set[object] = set()


def mark_scalar_record[Method: Callable[..., Any]](method: Method) -> Method:
    """Declare that a ``record`` method returns a new dict of numbers and strings."""
    SCALAR_RECORD_METHODS.add(method)
    return method


class LearnerModel(Protocol):
    """The members of `Simulation` that `Learner` uses.

    A model's learner extends this protocol with the inputs that it reads, so that its module
    need not import the simulation.
    """

    steps: int
    total_steps: int
    seed: int
    links: Links
    frame_steps: list[int]

    @property
    def graph_attributes(self) -> dict[str, str]: ...

    def _track_snapshot(self, learner: Learner) -> None: ...

    def _apply_edit(self, learner: Learner, edit: Edit, start_step: int) -> None: ...


class Learner[
    ParametersT: Parameters = Any,
    NetworkT: Network | nx.Graph = Any,
    ModelT: LearnerModel = Any,
](mesa.Agent):  # type: ignore[misc]
    """A reader, pupil or student. A subclass defines `step`, and usually `setup`.

    The optional type arguments are the types of `params`, `network` and `model`, as in
    ``class Student(Learner[Rules, MatrixNetwork])``.

    Parameters
    ----------
    model : Simulation
        The simulation that the learner joins.
    params : Parameters
        This learner's parameters.
    rng : numpy.random.Generator or numpy.random.SeedSequence
        This learner's random number generator, or its seed.

    Attributes
    ----------
    network : Network, networkx.Graph or networkx.DiGraph
        The state. It is an empty `MatrixNetwork` unless `setup` assigns another.
    """

    params: ParametersT
    network: NetworkT
    model: ModelT

    _is_initialized = False

    def __init__(
        self, model: ModelT, params: ParametersT, rng: np.random.Generator | np.random.SeedSequence
    ) -> None:
        super().__init__(model)
        self.params = params
        self._learner_rng = rng
        self._creation_step = model.steps
        self._snapshot: Snapshot | None = None
        self._graph_network: GraphNetwork | None = None
        self.network = MatrixNetwork()  # type: ignore[assignment]
        self.setup()
        self._is_initialized = True

    def __setattr__(self, name: str, value: Any) -> None:
        """Refuse an attribute that is named like a parameter and that the learner never reads."""
        if self._is_initialized and name not in self.__dict__ and self.params.has_parameter(name):
            bases = type(self).__mro__
            if not any(name in vars(base).get("__static_attributes__", ()) for base in bases):
                raise ParameterError(
                    f"the parameter {name} is read-only on a learner; create the model with "
                    f"{name}={value!r:.40}, or with vary={{{name!r}: [...]}}"
                )
        super().__setattr__(name, value)

    def setup(self) -> None:
        """Build the state that the learner has before the first step."""

    def step(self) -> None:
        """Learn from step number ``self.model.steps``, which counts from 1."""
        raise NotImplementedError(f"{type(self).__name__} must define step()")

    def record(self) -> dict[str, Any]:
        """Return the measures of the latest step.

        Returns
        -------
        dict
            Numbers and strings by name. They become columns of `Result.steps`.
        """
        return {}

    def summary(self) -> dict[str, Any]:
        """Return the measures of the run so far.

        Returns
        -------
        dict
            Numbers and strings by name. They become columns of `Result.learners`.
        """
        return {}

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the model-specific tables.

        Returns
        -------
        dict of str to pandas.DataFrame
            The tables by name. Each is saved as ``NAME.csv``.
        """
        return {}

    def panels(self) -> list[Panel]:
        """Return the model-specific panels of the report.

        Returns
        -------
        list of Panel
            Panels from `knownet.core.panels`, in display order.
        """
        return []

    def timelines(self) -> dict[str, Timeline]:
        """Return evolving graphs other than the network.

        Returns
        -------
        dict of str to Timeline
            The timelines by name. Each is saved as ``NAME.html``, ``NAME.gexf`` and
            ``NAME_timeline.gexf``, with the titles from `Display.timelines`.
        """
        return {}

    def notes(self) -> list[str]:
        """Return the assumptions and caveats that apply to this learner's results.

        Returns
        -------
        list of str
            Sentences that are added to `Result.notes`.
        """
        return []

    @property
    def rng(self) -> np.random.Generator:
        """This learner's random number generator, which does not depend on the class size."""
        if not isinstance(self._learner_rng, np.random.Generator):
            self._learner_rng = np.random.default_rng(self._learner_rng)
        return self._learner_rng

    @property
    def graph(self) -> nx.Graph:
        """A snapshot of the current network. It can be annotated; use `edit` to change it."""
        if self._snapshot is None:
            with limit_blas_threads():
                visible_graph = self.get_network().get_visible_graph(self.model.links)
            self._snapshot = Snapshot(visible_graph, self.model.graph_attributes)
            self.model._track_snapshot(self)
        return self._snapshot.graph

    def get_network(self) -> Network:
        """Return `network` as a `Network`, which also holds the recorded frames.

        Returns
        -------
        Network
            `network` itself, or an adapter if that is a NetworkX graph.
        """
        if not isinstance(self.network, nx.Graph):
            return self.network
        if self._graph_network is None:
            self._graph_network = GraphNetwork()
        self._graph_network.set_graph(self.network)  # A step may assign a new graph.
        return self._graph_network

    @contextmanager
    def edit(self, links: Links = "all") -> Iterator[nx.Graph]:
        """Change the network in a ``with`` block: add or remove nodes and links, or set weights.

        The changes are applied when the block ends, and are discarded if it raises.

        Parameters
        ----------
        links : int or "all", default "all"
            The number of strongest links of each node to include. A number is faster for a
            large dense network, and leaves the other links unchanged.

        Yields
        ------
        networkx.Graph
            A mutable copy of the network.
        """
        links = validate_integer("links", links, allow_all=True)
        self._release_snapshot()
        network = self.get_network()
        with limit_blas_threads():
            before = network.snapshot() if links == "all" else network.get_visible_graph(links)
        graph, start_step = before.to_networkx(), self.model.steps
        yield graph
        self.model._apply_edit(self, network.compute_edit(before, graph), start_step)

    def _release_snapshot(self) -> None:
        """Discard the cached graph. Raise `EditError` if one of its weights was changed."""
        if self._snapshot is not None:
            self._snapshot.check()
            self._snapshot = None
