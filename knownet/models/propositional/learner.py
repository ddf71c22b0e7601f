"""The queries that the CI and CECI readers share. Each model's learner defines its own step."""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, Protocol

import networkx as nx
import pandas as pd

from knownet.core.learner import Learner, LearnerModel, mark_scalar_record
from knownet.core.panels import Panel
from knownet.errors import ParameterError
from knownet.graphs.arrays import Floats, GraphArrays
from knownet.graphs.timeline import Timeline
from knownet.models.propositional import reporting
from knownet.models.propositional.network import Cycle, PropositionNetwork
from knownet.models.propositional.parameters import CycleParameters
from knownet.models.propositional.protocols import Protocols
from knownet.models.propositional.scoring import score_recall
from knownet.models.propositional.working_memory import WorkingMemory
from knownet.text.propositions import Propositions
from knownet.utils.validation import validate_integer


class ReaderModel(LearnerModel, Protocol):
    """The members of the CI and CECI models that their readers use."""

    text: Propositions
    overrides: dict[tuple[int, int], float]
    protocols: Protocols
    replay: list[int]
    recall_help: str


class PropositionReader[
    ParametersT: CycleParameters,
    NetworkT: PropositionNetwork,
    ModelT: ReaderModel,
](Learner[ParametersT, NetworkT, ModelT]):
    """A reader of propositions.

    A subclass defines `setup`, `step`, `compute_recall_values`, `_replay_activations` and
    `_replay_graphs`.
    """

    #: The node attribute that predicts recall.
    recall_name: ClassVar[str]
    text: Propositions
    working_memory: WorkingMemory

    def compute_recall_values(self) -> Floats:
        """Compute the predicted recall of every proposition of the text.

        Returns
        -------
        numpy.ndarray
            One value per proposition, in the order of the text.
        """
        raise NotImplementedError

    def _replay_activations(self, cycle: Cycle) -> Iterator[Floats]:
        """Yield the activations of `cycle` at every iteration, from iteration 0."""
        raise NotImplementedError

    def _replay_graphs(self, cycle: Cycle, iterations: Sequence[int]) -> Iterator[GraphArrays]:
        """Yield the graph of working memory at each of the ascending `iterations` of `cycle`."""
        raise NotImplementedError

    @property
    def activation(self) -> pd.Series:
        """The activation of each proposition read so far; 0 outside working memory."""
        network = self.network
        return network.build_series(network.get_activation(network.step), "activation")

    @property
    def recalled(self) -> pd.Series:
        """The predicted recall of each proposition read so far."""
        return self.network.build_series(self.compute_recall_values(), self.recall_name)

    @property
    def buffer(self) -> list[str]:
        """The ids of the propositions that are carried into the next cycle."""
        return self.network.nodes.get_keys(self.working_memory.buffer)

    @property
    def contradictions(self) -> pd.DataFrame:
        """One row per contradiction and reading: whether it was ``met`` and ``detected``."""
        return reporting.build_contradiction_table(self.network)

    def iterations(self, step: int | None = None) -> pd.DataFrame:
        """Return the activations at every iteration of a cycle.

        Parameters
        ----------
        step : int, optional
            The cycle's step, counting from 1. By default, the latest.

        Returns
        -------
        pandas.DataFrame
            One row per iteration, from 0, and one column per proposition in the cycle.
        """
        cycle = self.get_cycle(step)
        rows, ids = list(self._replay_activations(cycle)), self.network.nodes.get_keys(cycle.units)
        return pd.DataFrame(rows, columns=ids).rename_axis("iteration")

    def replay(self, step: int | None = None) -> Iterator[nx.Graph]:
        """Return the graph of working memory at every iteration of a cycle.

        Parameters
        ----------
        step : int, optional
            The cycle's step, counting from 1. By default, the latest.

        Returns
        -------
        iterator of networkx.Graph
            One graph per iteration, from 0, with the node attribute ``activation``.
        """
        cycle = self.get_cycle(step)
        graphs = self._replay_graphs(cycle, range(cycle.iterations + 1))
        return (graph.to_networkx() for graph in graphs)

    def get_cycle(self, step: int | None = None) -> Cycle:
        """Return the record of a cycle.

        Parameters
        ----------
        step : int, optional
            The cycle's step, counting from 1. By default, the latest.

        Returns
        -------
        Cycle
            Its propositions, final activations, iteration count and status.
        """
        cycles = self.network.cycles
        if not cycles:
            raise ParameterError("nothing has been read yet; call step() or run() first")
        if step is not None and validate_integer("step", step) > len(cycles):
            raise ParameterError(f"step must be from 1 to {len(cycles)}, not {step}")
        return cycles[-1 if step is None else int(step) - 1]

    def get_read_indices(self) -> list[int]:
        """List the propositions that have been read and not removed.

        Returns
        -------
        list of int
            Their indices in the text.
        """
        return self.network.get_read_indices()

    def get_weight_matrix(self) -> pd.DataFrame:
        """Return the stored weights among the propositions read so far.

        Returns
        -------
        pandas.DataFrame
            A square table in which the row is the target and the column is the source.
        """
        return self.network.build_weight_matrix()

    def compute_scores(self) -> pd.DataFrame | None:
        """Score this reader against the model's recall protocols.

        Returns
        -------
        pandas.DataFrame or None
            The table of `score_recall`; None without protocols or before the text has been read.
        """
        if not self.model.protocols or self.network.step < len(self.text.cycles):
            return None
        return score_recall(self.recalled, self.model.protocols).drop(columns="simulation")

    @mark_scalar_record
    def record(self) -> dict[str, Any]:
        return reporting.build_step_record(self.network, self.buffer)

    def summary(self) -> dict[str, Any]:
        return reporting.build_summary(self.network, self._predict_recall())

    def tables(self) -> dict[str, pd.DataFrame]:
        return reporting.build_tables(self.network, self.compute_scores())

    def panels(self) -> list[Panel]:
        return reporting.build_panels(self.network, self._predict_recall(), self.model.recall_help)

    def timelines(self) -> dict[str, Timeline]:
        return reporting.build_timelines(self.network, self.model.replay, self._replay_graphs)

    def notes(self) -> list[str]:
        return reporting.build_status_notes(self.network)

    def _predict_recall(self) -> reporting.RecallPrediction:
        return reporting.RecallPrediction(
            self.recall_name, self.compute_recall_values(), self.compute_scores()
        )
