"""The CI reader: each step constructs a network, integrates it and updates long-term memory."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, Protocol

import numpy as np
import pandas as pd

from knownet.core.learner import mark_scalar_record
from knownet.graphs.arrays import Floats, GraphArrays
from knownet.models.construction_integration import equations, kernels, reporting
from knownet.models.construction_integration.network import CINetwork, CycleNetwork, Topology
from knownet.models.construction_integration.parameters import CIParameters
from knownet.models.propositional.learner import PropositionReader, ReaderModel
from knownet.models.propositional.network import Cycle
from knownet.models.propositional.working_memory import WorkingMemory


class CIReaderModel(ReaderModel, Protocol):
    """The members of `ConstructionIntegration` that its readers use."""

    nodes: Topology


class CIReader(PropositionReader[CIParameters, CINetwork, CIReaderModel]):
    """A reader who links each cycle's propositions in W, and stores the outcome in M.

    References
    ----------
    Kintsch (1988), as set out by Sanjosé, Vidal-Abarca and Padilla in eqs. 1 to 4.
    """

    recall_name = "memory_strength"

    def setup(self) -> None:
        self.text = self.model.text
        self.network = CINetwork(self.model.nodes, self.model.overrides)
        self.working_memory = WorkingMemory(self.network, self.params)

    def step(self) -> None:
        """Select the next cycle's propositions, build W, settle the activations, and add to M."""
        if cycle := self.working_memory.open_cycle():
            cycle_network = self._construct_network(cycle)
            self._integrate_activation(cycle, cycle_network)
            self._update_memory(cycle, cycle_network)
            self.working_memory.close_cycle(cycle)

    def _construct_network(self, cycle: Cycle) -> CycleNetwork:
        """Return the cycle's W, with the user's overrides, and its initial activations.

        New text propositions (kind T) start at 1, and new prior knowledge (K) and inferences (INF)
        at 0. Carried and reinstated propositions resume their last activation.
        """
        network, units = self.network, self.text.units
        topology = network.nodes.get_cycle_topology(cycle.units)
        connectivity = equations.scale_knowledge_links(
            topology.connectivity, topology.has_knowledge, self.params.knowledge
        )
        last_activation = self.working_memory.last_activation
        initial = {i: last_activation[i] for i in (*cycle.carried, *cycle.reinstated)}
        initial |= {i: 1.0 for i in cycle.new if units[i].kind == "T"}
        return CycleNetwork(
            network.apply_overrides(connectivity, topology.slots),
            np.array([initial.get(i, 0.0) for i in cycle.units]),
            topology,
        )

    def _integrate_activation(self, cycle: Cycle, cycle_network: CycleNetwork) -> None:
        """Spread activation until it settles (eqs. 1 to 3), and record the outcome in `cycle`."""
        cycle.activation, cycle.iterations, cycle.status = kernels.integrate_activation(
            cycle_network.connectivity,
            cycle_network.initial_activation,
            self.params.tolerance,
            self.params.max_iterations,
        )

    def _update_memory(self, cycle: Cycle, cycle_network: CycleNetwork) -> None:
        """Add the outcome of `cycle` to M (eq. 4)."""
        network, topology = self.network, cycle_network.topology
        slots, has_shared_cycle = topology.slots, network.established
        is_textbase = topology.is_text_pair & ~has_shared_cycle[slots]
        change = equations.compute_memory_change(
            cycle_network.connectivity, cycle.activation, is_textbase
        )
        network.store_weights(slots, network.weights[slots] + change)
        has_shared_cycle[slots] = True
        network.cycle_networks.append(cycle_network)

    @property
    def memory(self) -> pd.DataFrame:
        """The long-term memory matrix M. Its diagonal ranks recall."""
        return self.network.build_weight_matrix()

    def connectivity(self, step: int | None = None) -> pd.DataFrame:
        """Return the connectivity matrix W of a cycle.

        Parameters
        ----------
        step : int, optional
            The cycle's step, counting from 1. By default, the latest.

        Returns
        -------
        pandas.DataFrame
            A symmetric table, labelled with the ids of the cycle's propositions.
        """
        cycle = self.get_cycle(step)
        ids = self.network.nodes.get_keys(cycle.units)
        connectivity = self.network.cycle_networks[cycle.step - 1].connectivity
        return pd.DataFrame(connectivity, ids, ids, copy=True)

    def compute_recall_values(self) -> Floats:
        return self.network.weights[: len(self.text.units)]

    @mark_scalar_record
    def record(self) -> dict[str, Any]:
        return super().record() | reporting.build_component_record(self.network)

    def tables(self) -> dict[str, pd.DataFrame]:
        return super().tables() | {"connectivity": reporting.build_connectivity_table(self.network)}

    def notes(self) -> list[str]:
        return super().notes() + reporting.build_notes(self.network)

    def _replay_activations(self, cycle: Cycle) -> Iterator[Floats]:
        connectivity, activation, _ = self.network.cycle_networks[cycle.step - 1]
        yield activation
        yield from islice(equations.iter_activations(connectivity, activation), cycle.iterations)

    def _replay_graphs(self, cycle: Cycle, iterations: Sequence[int]) -> Iterator[GraphArrays]:
        units, selected = np.array(cycle.units, dtype=np.int64), set(iterations)
        i, j = np.triu_indices(len(units), 1)
        links = units[i], units[j], self.network.cycle_networks[cycle.step - 1].connectivity[i, j]
        for iteration, activation in enumerate(self._replay_activations(cycle)):
            if iteration in selected:
                yield self.network.nodes.build_working_graph(units, activation, *links)
