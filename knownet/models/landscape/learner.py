"""The simulated reader. A step is one reading cycle of LS-R."""

from collections.abc import Sequence
from typing import Any, Protocol, override

import numpy as np
import pandas as pd

from knownet.core.learner import Learner, LearnerModel, mark_scalar_record
from knownet.core.panels import Panel
from knownet.graphs.arrays import Floats
from knownet.models.landscape import equations, precomputation, reporting
from knownet.models.landscape.kernels import StrengthKernel
from knownet.models.landscape.network import LandscapeNetwork
from knownet.models.landscape.parameters import LandscapeParameters
from knownet.text.spaces.similarity import Similarity
from knownet.text.units import Text
from knownet.utils.threads import limit_blas_threads


class ReaderModel(LearnerModel, Protocol):
    """The inputs that `Landscape` shares among its readers."""

    text: Text
    input_levels: list[dict[int, float]]
    cosines: Similarity
    unknown_words: list[str]
    prediction: reporting.RecallPrediction


class Reader(Learner[LandscapeParameters, LandscapeNetwork, ReaderModel]):
    """A reader whose activations a and connection strengths S follow LS-R.

    References
    ----------
    Yeari and van den Broek (2016), eqs. 1 to 3.
    """

    # Indexed by the units of the current window, which in the exact model are all units.
    _activation: Floats
    _net_input: Floats  # σ(S) a for the next cycle; the kernel computes it while it updates S

    @override
    def setup(self) -> None:
        model = self.model
        self.network = LandscapeNetwork(model.text, model.input_levels, model.cosines, self.params)
        self._kernel: StrengthKernel | None = None
        self._loaded_edit_count = 0
        self._trajectory: precomputation.Trajectory | None = None
        self._measures = precomputation.CycleMeasures([], [], [])

    @override
    def step(self) -> None:
        """Update a and S for the next cycle in `_read_cycle`, and store the activations."""
        network = self.network
        cycle = network.cycle_count
        if self._trajectory:  # `precompute_cycles` has applied the same equations.
            if not network.edits and self.params is network.params:
                network.cycle_count += 1
                return
            self._discard_precomputed_cycles()
        if self._kernel is None or self._loaded_edit_count < len(network.edits):
            self._load_kernel()
        self._measure_connection(cycle)
        self._read_cycle(cycle)
        self._store_activation(cycle)

    def _read_cycle(self, cycle: int) -> None:
        """Spread activation, activate the input, apply the capacity limit, and learn."""
        assert self._kernel is not None
        params, levels = self.params, self.network.get_input_levels(cycle)
        a = equations.spread_activation(self._net_input, params.decay, params.max_activation)
        a = equations.activate_input_units(a, levels, params.max_activation)
        a = equations.limit_total_activation(a, params.capacity)
        self._net_input = self._kernel.learn_and_compute_net_input(a, params.learning_rate)
        self._activation = a

    def _discard_precomputed_cycles(self) -> None:
        """Drop the unread cycles, which an edit or new parameters have invalidated."""
        self._trajectory = None
        for values in self._measures:
            del values[self.network.cycle_count :]

    def _load_kernel(self) -> None:
        """Load the strengths and activations, at the start of a window or after an edit."""
        network, window = self.network, self.network.window
        unit_count = len(window.units)
        if len(network.windows) == 1:
            self._kernel = StrengthKernel(unit_count, network.compute_strength_rows)
            self._activation = network.get_activation(network.cycle_count)
            self._net_input = self._kernel.learn_and_compute_net_input(
                self._activation, learning_rate=0
            )
        else:
            cosines, kappa = (
                network.cosines.select_units(window.units),
                self.params.semantic_strength,
            )
            self._kernel = StrengthKernel(
                unit_count, lambda start, stop: kappa * cosines.compute_rows(start, stop)
            )
            self._activation, self._net_input = np.zeros(unit_count), np.zeros(unit_count)
            for cycle in range(window.replay_start, window.start):
                self._read_cycle(cycle)
        self._loaded_edit_count = len(network.edits)

    def _measure_connection(self, cycle: int) -> None:
        """Record how strongly the units of `cycle` connect to what is active before it."""
        units = self.network.locate_text_units(cycle)
        self._measures.connection.append(
            reporting.compute_connection(units, self._activation, self._net_input)
        )

    def _store_activation(self, cycle: int) -> None:
        """Append the activations to the history, and free the kernel at the end of a window."""
        units = self.network.locate_text_units(cycle)
        self._measures.total_activation.append(float(self._activation.sum()))
        self._measures.current_share.append(
            reporting.compute_current_share(units, self._activation)
        )
        if cycle + 1 == self.network.window.stop:
            self._kernel = None
        self.network.append_activation(self._activation)

    def probe(self, cosines: Floats) -> Floats:
        """Return the current activation of words outside the text, without changing the state.

        Parameters
        ----------
        cosines : numpy.ndarray
            A row for each probe word, with its cosine to each unit of the text.

        Returns
        -------
        numpy.ndarray
            The activation of each probe word.
        """
        activation = self.network.get_activation(self.network.cycle_count)[: cosines.shape[1]]
        return equations.compute_probe_activation(cosines, activation, self.params)

    @property
    def activation(self) -> pd.Series:
        """The current activation of each unit, including unread units."""
        return pd.Series(self.network.get_activation(self.network.cycle_count), self.network.nodes)

    @property
    def summed_activation(self) -> pd.Series:
        """The activation of each unit, summed over the cycles so far."""
        return self._compute_node_series("summed_activation")

    @property
    def strength(self) -> pd.Series:
        """The sum of each unit's connection strengths to all other units."""
        return self._compute_node_series("strength")

    @property
    def connections(self) -> pd.DataFrame:
        """The current matrix S of all connection strengths."""
        nodes = self.network.nodes
        with limit_blas_threads():
            return pd.DataFrame(self.network.compute_strength_rows(0, len(nodes)), nodes, nodes)

    def _compute_node_series(self, name: str) -> pd.Series:
        with limit_blas_threads():
            values = next(self.network.iter_node_values([self.network.cycle_count]))
        return pd.Series(values[name], self.network.nodes, name=name)

    @override
    @mark_scalar_record
    def record(self) -> dict[str, Any]:
        measures, cycle = self._measures, self.network.cycle_count - 1
        return {
            "total_activation": measures.total_activation[cycle],
            "current_share": measures.current_share[cycle],
            "connection": measures.connection[cycle],
        }

    @override
    def summary(self) -> dict[str, Any]:
        network = self.network
        if (
            self._trajectory
            and network.cycle_count == len(network.input_levels)
            and not network.edits
        ):
            means = self._trajectory.final_means
        else:
            means = reporting.compute_unit_means(network)
        shares = self._measures.current_share[: network.cycle_count]
        return reporting.build_summary(network, shares, means)

    @override
    def tables(self) -> dict[str, pd.DataFrame]:
        return reporting.build_tables(self.network, self.model.prediction, self.model.unknown_words)

    @override
    def panels(self) -> list[Panel]:
        connections = self._measures.connection[: self.network.cycle_count]
        return reporting.build_panels(self.network, self.model.prediction, connections)

    @override
    def notes(self) -> list[str]:
        return [*reporting.build_notes(self.network), *self.model.prediction.build_notes()]


def precompute_cycles(model: ReaderModel, readers: Sequence[Reader]) -> None:
    """Compute all cycles of a short text in one batch, for the `readers` in the initial state."""
    if (
        len(model.cosines) > precomputation.MAX_PRECOMPUTED_UNITS
        or len(model.input_levels) > precomputation.MAX_PRECOMPUTED_CYCLES
    ):
        return
    readers = [
        reader
        for reader in readers
        if type(reader)._read_cycle is Reader._read_cycle
        and len(reader.network.windows) == 1
        and not (reader.network.edits or reader.network.cycle_count)
    ]
    trajectories = precomputation.iter_trajectories(
        model.cosines, model.input_levels, model.text.cycles, [r.network.params for r in readers]
    )
    for reader, trajectory in zip(readers, trajectories, strict=True):
        reader.network.histories[0], reader._measures, _ = reader._trajectory = trajectory
