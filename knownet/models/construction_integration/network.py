"""The long-term memory matrix M of a CI reader, and the network of each cycle."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from knownet.graphs.arrays import Floats, Ints, Mask
from knownet.graphs.traversal import label_components
from knownet.models.construction_integration import equations
from knownet.models.propositional.network import PropositionNetwork
from knownet.models.propositional.nodes import NodeTable
from knownet.text.propositions import Propositions
from knownet.utils.arrays import ensure_capacity


class CycleTopology(NamedTuple):
    """The links among a cycle's propositions, which are the same for every reader.

    Attributes
    ----------
    connectivity, link_pattern, component_count
        The paper's W, the bytes of ``W != 0``, and the number of its connected components.
    slots
        The slots of W's entries in M.
    has_knowledge, is_text_pair
        Whether either end of a link is of kind K, and whether both ends are of kind T.
    """

    connectivity: Floats
    link_pattern: bytes
    component_count: int
    slots: Ints
    has_knowledge: Mask
    is_text_pair: Mask


class CycleNetwork(NamedTuple):
    """The result of a cycle's construction phase: one reader's W and A(0)."""

    connectivity: Floats
    initial_activation: Floats
    topology: CycleTopology

    def count_components(self) -> int:
        """Return the number of connected components of W."""
        if (self.connectivity != 0).tobytes() == self.topology.link_pattern:
            return self.topology.component_count
        return _count_components(self.connectivity)


class Topology(NodeTable):
    """The nodes of CI, with the diagonal of M in the first slots."""

    _cycle_topologies: dict[tuple[int, ...], CycleTopology]

    def __init__(self, text: Propositions) -> None:
        super().__init__(text, directed=False)
        self.pairs.ensure_slots((i, i) for i in range(len(text.units)))
        self._concepts = [set(unit.concepts) for unit in text.units]
        self._is_knowledge = np.array([unit.kind == "K" for unit in text.units])
        self._is_text = np.array([unit.kind == "T" for unit in text.units])

    def get_cycle_topology(self, units: tuple[int, ...]) -> CycleTopology:
        """Return the links among the propositions `units`. Do not modify its arrays."""
        if units not in self._cycle_topologies:
            connectivity = equations.build_connectivity(
                [self._concepts[i] for i in units], self.build_contradiction_mask(units)
            )
            indices = np.array(units, dtype=np.int64)
            is_knowledge, is_text = self._is_knowledge[indices], self._is_text[indices]
            self._cycle_topologies[units] = CycleTopology(
                connectivity,
                (connectivity != 0).tobytes(),
                _count_components(connectivity),
                self.pairs.ensure_slot_matrix(units),
                has_knowledge=is_knowledge[:, None] | is_knowledge,
                is_text_pair=is_text[:, None] & is_text,
            )
        return self._cycle_topologies[units]


class CINetwork(PropositionNetwork):
    """The matrix M. It never feeds back into reading, so an edit also overrides the entry of W.

    Attributes
    ----------
    cycle_networks
        The constructed network of each of `cycles`.
    """

    nodes: Topology

    def __init__(self, nodes: Topology, overrides: Mapping[tuple[int, int], float]) -> None:
        super().__init__(nodes, np.zeros(len(nodes.keys)))
        self.cycle_networks: list[CycleNetwork] = []
        self._overrides: Floats = np.zeros(0)
        self._has_overrides = False
        if overrides:
            self.register_overrides(nodes.pairs.ensure_slots(overrides), list(overrides.values()))

    @property
    def overrides(self) -> Floats:
        """For each slot, the entry of W that the user set, or NaN."""
        self._overrides = ensure_capacity(self._overrides, self.nodes.pairs.size, np.nan)
        return self._overrides

    def compute_node_values(self, step: int, weights: Floats, present: Mask) -> dict[str, Floats]:
        diagonal = weights[: len(self.nodes.keys)]
        return {"activation": self.get_activation(step), "memory_strength": diagonal}

    def validate_link(self, source: int, target: int, weight: float) -> None:
        """Accept every link: W has no bounds."""

    def register_overrides(self, slots: Ints, weights: list[float]) -> None:
        self.overrides[slots] = weights
        self._has_overrides = True

    def apply_overrides(self, connectivity: Floats, slots: Ints) -> Floats:
        """Return `connectivity`, whose entries have `slots`, with the values that the user set."""
        if not self._has_overrides:
            return connectivity
        overrides = self.overrides[slots]
        return np.where(np.isnan(overrides), connectivity, overrides)


def _count_components(connectivity: Floats) -> int:
    return max(label_components(connectivity).tolist(), default=-1) + 1
