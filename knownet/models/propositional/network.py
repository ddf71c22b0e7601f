"""The long-term memory of a reader of propositions: nodes, sparse weights and their history.

Only node pairs that have shared a cycle get a slot in the weight array, so storage grows
linearly with the length of the text.
"""

from abc import abstractmethod
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from knownet.core.edits import Edit
from knownet.core.network import Network
from knownet.errors import EditError
from knownet.graphs.arrays import Floats, GraphArrays, Ints, Links, Mask
from knownet.graphs.pruning import prune_links
from knownet.models.propositional.nodes import NodeTable
from knownet.utils.arrays import ensure_capacity


@dataclass(slots=True)
class Cycle:
    """The record of one processing cycle. Propositions are given by their index in the text.

    Attributes
    ----------
    units
        The propositions in working memory, sorted: `new`, `carried` and `reinstated` together.
    new
        The propositions that the text lists for this cycle, also when it is reread.
    carried
        The buffer: the most active propositions of the previous cycle.
    reinstated
        The earlier propositions that `WorkingMemory` retrieved for the `new` ones.
    activation
        The final activation of each of `units`.
    """

    step: int
    units: tuple[int, ...]
    new: Sequence[int]
    carried: Sequence[int]
    reinstated: Sequence[int]
    activation: Floats
    iterations: int = 0
    status: str = ""


class VersionedArray:
    """A growable array with a log of its assignments, from which past states are rebuilt."""

    def __init__(self, initial_values: NDArray[Any]) -> None:
        self._initial_values = initial_values
        self._values = initial_values.copy()
        self._log: list[tuple[int, Any, ArrayLike]] = []

    def get_values(self, min_size: int = 0) -> NDArray[Any]:
        """Return the current values, padded with zeros to at least `min_size`."""
        if min_size > len(self._values):
            self._values = ensure_capacity(self._values, min_size)
        return self._values

    def set_values(self, step: int, indices: Ints | list[int], values: ArrayLike) -> None:
        """Assign `values` as of `step`. The log keeps both arguments; do not modify them."""
        self._values[indices] = values
        self._log.append((step, indices, values))

    def iter_history(self, steps: Sequence[int], size: int) -> Iterator[NDArray[Any]]:
        """Yield the values after each of the ascending `steps`, reusing one array."""
        values, applied_count = ensure_capacity(self._initial_values.copy(), size), 0
        for step in steps:
            while applied_count < len(self._log) and self._log[applied_count][0] <= step:
                _, indices, assigned_values = self._log[applied_count]
                values[indices] = assigned_values
                applied_count += 1
            yield values


class PropositionNetwork(Network):
    """One reader's weights by slot. Frames are rebuilt from a log, so recording one is free.

    Attributes
    ----------
    cycles
        The cycles processed so far; ``cycles[i]`` belongs to step ``i + 1``.
    removed_indices
        The nodes that an edit removed. They take no part in later cycles.
    has_removals
        Whether an edit has ever removed a node.
    """

    def __init__(self, nodes: NodeTable, weights: Floats) -> None:
        super().__init__()
        self.nodes = nodes
        self.step = 0
        self.cycles: list[Cycle] = []
        self.removed_indices: set[int] = set()
        self.has_removals = False
        self._weights = VersionedArray(weights)
        self._present = VersionedArray(np.zeros(len(nodes.keys), dtype=bool))
        self._established: Mask = np.zeros(0, dtype=bool)

    @property
    def weights(self) -> Floats:
        """The weight in each slot."""
        return self._weights.get_values(self.nodes.pairs.size)

    @property
    def established(self) -> Mask:
        """Whether each slot's link existed before the current cycle.

        In CI, its two propositions have shared a cycle. In CECI, the delta rule has trained it or
        the user has set it to a nonzero weight; an initial weight alone does not count.
        """
        if len(self._established) < self.nodes.pairs.size:
            self._established = ensure_capacity(self._established, self.nodes.pairs.size)
        return self._established

    @property
    def present(self) -> Mask:
        """Whether each node is in the graph."""
        return self._present.get_values()

    @abstractmethod
    def compute_node_values(self, step: int, weights: Floats, present: Mask) -> dict[str, Floats]:
        """Return the model's node attributes for the state after `step`."""

    @abstractmethod
    def validate_link(self, source: int, target: int, weight: float) -> None:
        """Raise `EditError` if an edit cannot set this link to `weight`."""

    @abstractmethod
    def register_overrides(self, slots: Ints, weights: list[float]) -> None:
        """Record that the user, and not reading, set the links in `slots`."""

    def add_cycle_nodes(self, cycle_index: int) -> None:
        """Add the nodes of a cycle that is read for the first time."""
        new_nodes = self.nodes.nodes_by_cycle[cycle_index]
        if self.removed_indices:
            new_nodes = np.setdiff1d(new_nodes, list(self.removed_indices))
        self._present.set_values(self.step, new_nodes, True)

    def store_weights(self, slots: Ints, weights: ArrayLike) -> None:
        """Set the weights in `slots` as of the current step."""
        self._weights.get_values(self.nodes.pairs.size)  # allocates new slots
        self._weights.set_values(self.step, slots, weights)

    def get_latest_cycle(self, step: int) -> Cycle | None:
        """Return the latest cycle as of `step`, or None before the first step."""
        return self.cycles[min(step, len(self.cycles)) - 1] if step else None

    def get_active_nodes(self, cycle: Cycle) -> tuple[Ints, Floats]:
        """Return the nodes in working memory at the end of `cycle`, and their activations."""
        return np.array(cycle.units, dtype=np.int64), cycle.activation

    def get_activation(self, step: int) -> Floats:
        """Return each node's activation after `step`; 0 outside working memory."""
        activation = np.zeros(len(self.nodes.keys))
        if cycle := self.get_latest_cycle(step):
            nodes, values = self.get_active_nodes(cycle)
            activation[nodes] = values
        return activation

    def get_read_mask(self, step: int, present: Mask) -> Mask:
        """Return whether each proposition has been read by `step` and is `present`."""
        return ((self.nodes.first_cycle < step) & present)[: len(self.nodes.text.units)]

    def get_read_indices(self) -> list[int]:
        """Return the propositions that have been read and not removed."""
        return np.flatnonzero(self.get_read_mask(self.step, self.present)).tolist()

    def build_series(self, values: Floats, name: str) -> pd.Series:
        """Return the `values` of the propositions read so far, indexed by id."""
        indices = self.get_read_indices()
        return pd.Series(values[indices], self.nodes.get_keys(indices), name=name)

    def build_weight_matrix(self) -> pd.DataFrame:
        """Return the weights among the propositions read so far, as ``[target, source]``."""
        indices, (slots, source, target) = self.get_read_indices(), self.nodes.pairs.list_pairs()
        row_by_node = np.full(len(self.nodes.keys), -1)
        row_by_node[indices] = np.arange(len(indices))
        included = (row_by_node[source] >= 0) & (row_by_node[target] >= 0)
        rows, columns = row_by_node[target[included]], row_by_node[source[included]]
        matrix = np.zeros((len(indices), len(indices)))
        matrix[rows, columns] = self.weights[slots[included]]
        if not self.nodes.pairs.directed:
            matrix[columns, rows] = matrix[rows, columns]
        ids = self.nodes.get_keys(indices)
        return pd.DataFrame(matrix, ids, ids)

    def snapshot(self) -> GraphArrays:
        return self._build_graph(self.step, self.weights, self.present)

    def record_frame(self, step: int, links: Links) -> None:
        pass

    def replay(self, steps: Sequence[int], links: Links) -> list[GraphArrays]:
        weights = self._weights.iter_history(steps, self.nodes.pairs.size)
        present = self._present.iter_history(steps, len(self.nodes.keys))
        states = zip(steps, weights, present, strict=True)
        return [prune_links(self._build_graph(*state), links) for state in states]

    def apply(self, edit: Edit) -> None:
        pairs = self.nodes.pairs
        added = [self._get_node_index(node) for node in edit.nodes]
        for node, attributes in edit.nodes.items():
            for name in attributes:
                raise EditError(f"{name} of {node!r} cannot be set; edit() takes nodes and links")
        links = {
            (self._get_node_index(u), self._get_node_index(v)): weight
            for (u, v), weight in edit.get_link_weights(pairs.directed).items()
        }
        for (i, j), weight in links.items():
            self.validate_link(i, j, weight)
        removed = [self._get_node_index(node) for node in edit.removed]

        slots = pairs.ensure_slots(links)
        self.store_weights(slots, list(links.values()))
        self.register_overrides(slots, list(links.values()))
        self._present.set_values(self.step, added, True)
        self._present.set_values(self.step, removed, False)
        self.removed_indices = self.removed_indices - set(added) | set(removed)
        if removed:
            self.has_removals = True
            all_slots, source, target = pairs.list_pairs()
            self.store_weights(all_slots[np.isin(source, removed) | np.isin(target, removed)], 0.0)

    def _get_node_index(self, node: Hashable) -> int:
        if node not in self.nodes.index:
            raise EditError(
                f"{node!r} is not an id in {self.nodes.text.title}; prior knowledge needs a row "
                "of kind K in the table of propositions"
            )
        return self.nodes.index[str(node)]

    def _build_graph(self, step: int, weights: Floats, present: Mask) -> GraphArrays:
        slots, source, target = self.nodes.pairs.list_pairs()
        values = self.compute_node_values(step, weights, present)
        return self.nodes.build_graph(present, source, target, weights[slots], values)
