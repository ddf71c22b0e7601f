"""What all readers of a text share: its nodes, the slots of its links, and cached lookups."""

import copy
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise, product
from typing import Any, NamedTuple, Self

import numpy as np

from knownet.graphs.arrays import Floats, GraphArrays, Ints, Mask, to_object_array
from knownet.text.proposition_table import KINDS
from knownet.text.propositions import Propositions

MIN_VISIBLE_WEIGHT = 1e-9  # smaller weights are residues of activations that decayed to 0

# A table is passed on to the next model of its text only up to these sizes.
_MAX_REUSED_PROPOSITIONS = 1_000
_MAX_REUSED_CYCLES = 1_000

_latest_tables: dict[type, Any] = {}


class PairIndex:
    """A mapping from node pairs to slots in the weight array, shared by all readers of a text."""

    def __init__(self, *, directed: bool) -> None:
        self.directed = directed
        self.size = 0
        self._slots: dict[tuple[int, int], int] = {}
        self._sorted_pairs: tuple[Ints, Ints, Ints] | None = None

    def copy(self) -> PairIndex:
        """Return an index with the same slots that grows independently."""
        index = copy.copy(self)
        index._slots = self._slots.copy()
        index.size = len(index._slots)
        return index

    def __contains__(self, pair: tuple[int, int]) -> bool:
        return pair in self._slots or (not self.directed and pair[::-1] in self._slots)

    def ensure_slots(self, pairs: Iterable[tuple[int, int]]) -> Ints:
        """Return the slot of each (source, target), allocating one if the link is new."""
        slots = self._slots
        keys = pairs if self.directed else ((i, j) if i < j else (j, i) for i, j in pairs)
        indices = [slots.setdefault(key, len(slots)) for key in keys]
        self.size = len(slots)
        return np.array(indices, dtype=np.int64)

    def ensure_slot_matrix(self, nodes: Sequence[int]) -> Ints:
        """Return the slots of all links among `nodes`, indexed ``[target, source]``."""
        slots = self.ensure_slots(product(nodes, nodes))
        return slots.reshape(len(nodes), len(nodes)).T.copy()

    def list_pairs(self) -> tuple[Ints, Ints, Ints]:
        """Return every slot, its source and its target, sorted by source and target."""
        if self._sorted_pairs is None or len(self._sorted_pairs[0]) < self.size:
            endpoints = np.fromiter(chain.from_iterable(self._slots), np.int64, 2 * self.size)
            source, target = endpoints[::2], endpoints[1::2]
            order = np.argsort(source << 32 | target)
            self._sorted_pairs = order, source[order], target[order]
        return self._sorted_pairs


class Context(NamedTuple):
    """The `concepts` of some propositions, and their rivals and premises outside that group."""

    concepts: frozenset[str]
    related: list[int]


class ExtraNode(NamedTuple):
    """A node that is not a proposition, with the index of the cycle that introduces it."""

    name: str
    kind: str
    first_cycle: int


class NodeTable:
    """The nodes that all readers of a text share: its propositions, then any `ExtraNode`.

    Attributes
    ----------
    first_cycle
        For each node, the index of the cycle that introduces it.
    nodes_by_cycle
        For each cycle, the nodes that it introduces.
    """

    def __init__(
        self, text: Propositions, extra_nodes: Sequence[ExtraNode] = (), *, directed: bool = False
    ) -> None:
        self.text = text
        self.pairs = PairIndex(directed=directed)
        self.index = dict(text.index)
        for name, kind, _ in extra_nodes:
            while name in self.index:  # a word may be spelled like an id
                name = f"{name} ({kind})"
            self.index[name] = len(self.index)
        self.keys = list(self.index)
        self.labels = to_object_array(
            [*(unit.label for unit in text.units), *(node.name for node in extra_nodes)]
        )
        self.kinds = to_object_array(
            [*(KINDS[unit.kind] for unit in text.units), *(node.kind for node in extra_nodes)]
        )
        self._notations = to_object_array(
            [*(unit.cells["proposition"] for unit in text.units), *[None] * len(extra_nodes)]
        )
        self.first_cycle = np.array(
            [*text.cycle_indices, *(node.first_cycle for node in extra_nodes)], dtype=np.int64
        )
        order = np.argsort(self.first_cycle, kind="stable")
        offsets = [0, *np.bincount(self.first_cycle).cumsum().tolist()]
        self.nodes_by_cycle = [order[start:stop] for start, stop in pairwise(offsets)]
        self._ranks = np.argsort(order) + 1
        self._contexts: dict[tuple[int, ...], Context] = {}
        self._cycle_topologies: dict[Any, Any] = {}

    @classmethod
    def from_text(cls, text: Propositions) -> Self:
        """Return the table of a model's subclass for `text`.

        Studies run one short text many times, so the table starts with the cached cycles of the
        previous one for the same `text`. Results do not depend on them.
        """
        previous: Self | None = _latest_tables.pop(cls, None)
        if previous and previous.text is text and len(previous._contexts) <= _MAX_REUSED_CYCLES:
            table = copy.copy(previous)
            # In this order, the slots cover the cycles even while another thread adds to both.
            table._cycle_topologies = previous._cycle_topologies.copy()
            table._contexts, table.pairs = previous._contexts.copy(), previous.pairs.copy()
        else:
            table = cls(text)
        if len(text.units) <= _MAX_REUSED_PROPOSITIONS:
            _latest_tables[cls] = table
        return table

    def get_context(self, units: tuple[int, ...]) -> Context:
        """Return the concepts of the propositions `units`, and their other rivals and premises."""
        if (context := self._contexts.get(units)) is None:
            concepts: set[str] = set()
            related: set[int] = set()
            for i in units:
                concepts.update(self.text.units[i].concepts)
                related.update(self.text.rivals.get(i, ()), self.text.units[i].premises)
            context = Context(frozenset(concepts), sorted(related.difference(units)))
            self._contexts[units] = context
        return context

    def get_keys(self, indices: Sequence[int]) -> list[str]:
        """Return the keys of the nodes at `indices`; a proposition's key is its id."""
        return [self.keys[i] for i in indices]

    def build_contradiction_mask(self, units: Sequence[int]) -> Mask:
        """Return whether each pair of the propositions `units` is contradictory."""
        mask, rivals = np.zeros((len(units), len(units)), dtype=bool), self.text.rivals
        for row, i in enumerate(units):
            for j in rivals.get(i, ()):
                if j in units:
                    mask[row, units.index(j)] = True
        return mask

    def build_graph(
        self, visible: Mask, source: Ints, target: Ints, weight: Floats, values: dict[str, Floats]
    ) -> GraphArrays:
        """Return the graph of the `visible` nodes with attributes `values`, without self-links."""
        node_count = len(self.keys)
        keep = (source != target) & (np.abs(weight) > MIN_VISIBLE_WEIGHT)
        keep &= visible[source] & visible[target]
        source, target, weight = source[keep], target[keep], weight[keep]
        strength = np.bincount(source, weight, node_count) + np.bincount(target, weight, node_count)
        node_data = {"label": self.labels, "kind": self.kinds, "order": self._ranks}
        graph = GraphArrays(
            self.keys,
            source,
            target,
            weight,
            self.pairs.directed,
            node_data=node_data
            | values
            | {"strength": strength.astype(float), "proposition": self._notations},
            edge_data={"kind": np.where(weight < 0, "inhibitory", "excitatory").astype(object)},
        )
        return graph.with_nodes(visible)

    def build_working_graph(
        self, nodes: Ints, activation: Floats, source: Ints, target: Ints, weight: Floats
    ) -> GraphArrays:
        """Return the graph of the `nodes` in working memory, with their `activation`."""
        visible, values = np.zeros(len(self.keys), dtype=bool), np.zeros(len(self.keys))
        visible[nodes], values[nodes] = True, activation
        return self.build_graph(visible, source, target, weight, {"activation": values})
