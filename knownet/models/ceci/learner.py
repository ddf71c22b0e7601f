"""The CECI reader, whose activations and weights change together during integration."""

from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np
import pandas as pd

from knownet.core.edits import Edit
from knownet.graphs.arrays import Floats, GraphArrays
from knownet.models.ceci import equations, reporting
from knownet.models.ceci.cues import Cue, Cues
from knownet.models.ceci.kernels import DELTA, CycleState, StopRule, run_iterations
from knownet.models.ceci.network import CECINetwork, CycleNetwork, Topology
from knownet.models.ceci.parameters import CECIParameters
from knownet.models.propositional.learner import PropositionReader, ReaderModel
from knownet.models.propositional.network import Cycle
from knownet.models.propositional.working_memory import WorkingMemory


class CECIReaderModel(ReaderModel, Protocol):
    """The members of `CECI` that its readers use."""

    nodes: Topology
    cues: Cues
    edit_steps: list[int]

    def compute_priors(self, params: CECIParameters) -> Floats: ...


class CECIReader(PropositionReader[CECIParameters, CECINetwork, CECIReaderModel]):
    """A reader who learns weights while integrating, and recalls from cue words.

    References
    ----------
    Sanjosé, Vidal-Abarca and Padilla, eqs. 5 to 14.
    """

    recall_name = "recall"

    def setup(self) -> None:
        model, params, ids = self.model, self.params, self.model.text.ids
        self.text = model.text
        self.network = CECINetwork(model.nodes, params, model.compute_priors(params), model.cues)
        self.working_memory = WorkingMemory(self.network, params)
        if model.overrides:
            edit = Edit(directed=True)
            edit.weights = {(ids[i], ids[j]): weight for (i, j), weight in model.overrides.items()}
            self.network.apply(edit)
        self._recall_cache: dict[tuple[Cues, int, int], tuple[Floats, bool]] = {}

    def step(self) -> None:
        """Select the next cycle's propositions, iterate a and the weights, and store both."""
        if cycle := self.working_memory.open_cycle():
            cycle_network = self._construct_network(cycle)
            final_state = self._integrate_activation(cycle, cycle_network)
            self._store_weights(cycle_network, final_state)
            self.working_memory.close_cycle(cycle)

    def _construct_network(self, cycle: Cycle) -> CycleNetwork:
        """Load the cycle's stored weights. Only carried propositions start with activation."""
        last_activation = self.working_memory.last_activation
        activation = [last_activation[i] if i in cycle.carried else 0.0 for i in cycle.units]
        return self.network.load_cycle(cycle, np.array(activation, dtype=float))

    def _integrate_activation(self, cycle: Cycle, cycle_network: CycleNetwork) -> CycleState:
        """Iterate eqs. 5 to 14, record the outcome in `cycle`, and return the final state.

        The weights learn here too. `equations.run_iteration` is the plain version of an iteration
        of the compiled `run_iterations`.

        Notes
        -----
        Rereading always takes a fixed number of iterations. Hebb's rule has no fixed point, so
        waiting for the tolerance would drive every established link to its limit.
        """
        params = self.params
        is_rereading = cycle.step > len(self.text.cycles)
        fixed_count = params.reread_iterations if is_rereading else params.iterations
        if fixed_count:
            stop, unsettled_status = StopRule(fixed_count), "fixed_time"
        else:
            stop = StopRule(params.max_iterations, params.tolerance)
            unsettled_status = "max_iterations"
        state = cycle_network.initial_state.copy()
        cycle.iterations, is_settled = run_iterations(
            state, cycle_network.inputs, self.network.rates, 0, stop
        )
        cycle.activation = state.activation
        if np.count_nonzero(state.activation):
            cycle.status = "settled" if is_settled else unsettled_status
        else:
            cycle.status = "dead"
        return state

    def _store_weights(self, cycle_network: CycleNetwork, state: CycleState) -> None:
        """Store the weights of `state`, after applying `external_decay` to those from words.

        Links that the delta rule trained become established, and follow Hebb's rule from now on.
        """
        network, topology = self.network, cycle_network.topology
        weights, words = state.weights, topology.word_links
        initial = cycle_network.initial_state.weights[words]
        weights[words] = equations.apply_external_decay(
            initial, weights[words] - initial, self.params.external_decay
        )
        network.store_weights(topology.slots, weights)
        network.established[topology.pair_slots[cycle_network.inputs.rules == DELTA]] = True
        network.cycle_networks.append(cycle_network)

    @property
    def weights(self) -> pd.DataFrame:
        """The weights p between propositions; the row is the target, the column the source."""
        return self.network.build_weight_matrix()

    @property
    def inference_weights(self) -> pd.Series:
        """The weight of each inference's Y-connection."""
        nodes = self.network.nodes
        ids = nodes.get_keys(nodes.inferences[:, 0].tolist())
        return pd.Series(self.network.weights[nodes.inference_slots], ids, name="y")

    def recall(self, cue: Cue | None = None) -> pd.Series:
        """Simulate cued recall, which changes no weight.

        Parameters
        ----------
        cue : str, iterable of str or dict, optional
            The cue words, or the input t of each. By default, the model's cues. A word that has
            not been read contributes nothing.

        Returns
        -------
        pandas.Series
            The activation of each proposition read so far, by id.
        """
        network = self.network
        cues = network.cues if cue is None else Cues(self.text, network.nodes.word_nodes, cue)
        return network.build_series(self._compute_cued_recall(cues)[0], "recall")

    def compute_recall_values(self) -> Floats:
        return self._compute_cued_recall(self.network.cues)[0]

    def notes(self) -> list[str]:
        _, is_settled = self._compute_cued_recall(self.network.cues)
        return super().notes() + reporting.build_notes(self.network, is_settled)

    def _compute_cued_recall(self, cues: Cues) -> tuple[Floats, bool]:
        """Return the recall for `cues` and whether it settled, caching the latest result."""
        network = self.network
        key = cues, network.step, len(self.model.edit_steps)
        if key not in self._recall_cache:
            recall = network.compute_recall(cues, network.step, network.weights, network.present)
            self._recall_cache = {key: recall}
        return self._recall_cache[key]

    def _replay_states(self, cycle: Cycle, iterations: Sequence[int]) -> Iterator[CycleState]:
        """Yield the state at each of the ascending `iterations` of `cycle`."""
        _, inputs, state = self.network.cycle_networks[cycle.step - 1]
        completed_count = 0
        for iteration in iterations:
            state = state.copy()
            completed_count, _ = run_iterations(
                state, inputs, self.network.rates, completed_count, StopRule(iteration)
            )
            yield state

    def _replay_activations(self, cycle: Cycle) -> Iterator[Floats]:
        for state in self._replay_states(cycle, range(cycle.iterations + 1)):
            yield state.activation

    def _replay_graphs(self, cycle: Cycle, iterations: Sequence[int]) -> Iterator[GraphArrays]:
        cycle_network = self.network.cycle_networks[cycle.step - 1]
        for state in self._replay_states(cycle, iterations):
            yield self.network.build_working_graph(cycle_network, state)
