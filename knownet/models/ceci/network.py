"""CECI's network: the topology that all readers of a text share, and one reader's weights."""

from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knownet.errors import EditError
from knownet.graphs.arrays import Floats, GraphArrays, Ints, Mask
from knownet.models.ceci import equations, kernels
from knownet.models.ceci.cues import Cues
from knownet.models.ceci.parameters import CECIParameters
from knownet.models.propositional.network import Cycle, PropositionNetwork
from knownet.models.propositional.nodes import ExtraNode, NodeTable
from knownet.text.propositions import Propositions

# A suppressed proposition converges to 0; this bounds its activation when recall stops.
_MIN_RECALL = 10 * equations.RECALL_TOLERANCE
_RECALL_STOP = kernels.StopRule(equations.RECALL_MAX_ITERATIONS, equations.RECALL_TOLERANCE)


class CycleTopology(NamedTuple):
    """The links of one cycle. A row is an index into `units`.

    Attributes
    ----------
    slots
        The cycle's links, in the order of `kernels.CycleState.weights`.
    pair_slots
        The links between the propositions, indexed ``[target, source]``.
    new_rules, established_rules
        The learning rule of each such link if it is new, and if it existed before the cycle.
    word_rows, word_nodes, word_input
        For each link from a word that the cycle presents: its proposition's row, the word's node,
        and the word's input t.
    inference_indices, inferences
        The Y-connections whose three propositions are all in the cycle, and the rows of those.
    """

    units: Ints
    slots: Ints
    pair_slots: Ints
    new_rules: NDArray[np.uint8]
    established_rules: NDArray[np.uint8]
    word_rows: Ints
    word_nodes: Ints
    word_input: Floats
    inference_indices: Ints
    inferences: Ints

    @property
    def word_links(self) -> slice:
        """The part of `slots` that has the links from words."""
        return slice(len(self.slots) - len(self.word_rows), None)


class CycleNetwork(NamedTuple):
    """The result of a cycle's construction phase, from which its iterations can be replayed."""

    topology: CycleTopology
    inputs: kernels.CycleInputs
    initial_state: kernels.CycleState


class Topology(NodeTable):
    """The nodes of CECI: propositions, then words, then a junction for each Y-connection.

    Attributes
    ----------
    word_nodes
        The node of each word that is linked to a proposition.
    default_cues
        The cues of recall, unless the user gives others.
    inferences
        A row for each Y-connection: the inference and its two premises.
    junctions, inference_slots, premise_slots
        For each Y-connection: its node, the link that holds its weight, and the two links from
        its premises, which exist only for display and have weight 1.
    """

    _cycle_topologies: dict[tuple[int, tuple[int, ...]], CycleTopology]

    def __init__(self, text: Propositions) -> None:
        units = text.units
        first_cycles: dict[str, int] = {}
        for cycle_index, cycle in enumerate(text.cycles):
            for i in cycle:
                for word in units[i].words:
                    first_cycles.setdefault(word, cycle_index)
        inferred = [i for i, unit in enumerate(units) if unit.premises]
        extra_nodes = [ExtraNode(word, "word", cycle) for word, cycle in first_cycles.items()]
        extra_nodes += [
            ExtraNode(f"Y {units[i].id}", "Y-connection", text.cycle_indices[i]) for i in inferred
        ]
        super().__init__(text, extra_nodes, directed=True)

        ensure_slots = self.pairs.ensure_slots
        self.word_nodes = {word: node for node, word in enumerate(first_cycles, len(units))}
        self.word_slots = ensure_slots(
            (self.word_nodes[word], i) for i, unit in enumerate(units) for word in unit.words
        )
        triples = _to_ints(j for i in inferred for j in (i, *units[i].premises))
        self.inferences = triples.reshape(-1, 3)
        self.junctions = len(units) + len(first_cycles) + np.arange(len(inferred))
        junction_links = list(zip(self.junctions.tolist(), inferred, strict=True))
        self.inference_slots = ensure_slots(junction_links)
        self.premise_slots = ensure_slots(
            (j, node) for node, i in junction_links for j in units[i].premises
        )
        self.inhibitory_slots = ensure_slots(
            (i, j) for i, rivals in text.rivals.items() for j in rivals
        )
        self.default_cues = Cues(text, self.word_nodes, None)
        self._inference_index = {i: index for index, i in enumerate(inferred)}

    def get_cycle_topology(self, cycle: Cycle, removed_indices: set[int]) -> CycleTopology:
        """Return the links of `cycle`, without removed words and Y-connections."""
        key = (cycle.step - 1) % len(self.text.cycles), cycle.units
        if removed_indices:
            return self._build_cycle_topology(*key, removed_indices)
        if key not in self._cycle_topologies:
            self._cycle_topologies[key] = self._build_cycle_topology(*key, removed_indices)
        return self._cycle_topologies[key]

    def _build_cycle_topology(
        self, cycle_index: int, units: tuple[int, ...], removed_indices: set[int]
    ) -> CycleTopology:
        propositions, counts = self.text.units, self.text.word_counts[cycle_index]
        word_links = [
            (row, node, counts[word])
            for row, i in enumerate(units)
            for word in propositions[i].words
            if word in counts and (node := self.word_nodes[word]) not in removed_indices
        ]
        inference_indices = _to_ints(
            self._inference_index[i]
            for i in units
            if propositions[i].premises
            and all(j in units for j in propositions[i].premises)
            and self.junctions[self._inference_index[i]] not in removed_indices
        )
        word_rows, word_nodes, word_counts = _to_ints(
            chain(*zip(*word_links, strict=True))
        ).reshape(3, -1)
        pair_slots = self.pairs.ensure_slot_matrix(units)
        word_slots = self.pairs.ensure_slots((node, units[row]) for row, node, _ in word_links)
        return CycleTopology(
            _to_ints(units),
            np.concatenate(
                [pair_slots.ravel(), self.inference_slots[inference_indices], word_slots]
            ),
            pair_slots,
            *self._select_learning_rules(units),
            word_rows,
            word_nodes,
            word_counts / (counts.total() or 1),
            inference_indices,
            np.searchsorted(units, self.inferences[inference_indices]).astype(np.int64),
        )

    def _select_learning_rules(
        self, units: tuple[int, ...]
    ) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
        """Return the learning rule of each link if it is new, and if it is established.

        The first row that applies gives the rule::

            between contradictory propositions          ANTI_HEBB (eq. 13)
            a self-link, or into an inference           FIXED
            established                                 HEBB (eq. 12b)
            between two prior-knowledge propositions    FIXED
            any other, with or without a shared word    DELTA (eq. 12a)
        """
        kinds = [self.text.units[i].kind for i in units]
        is_knowledge = np.array([kind == "K" for kind in kinds], dtype=bool)
        rules = np.empty((2, len(units), len(units)), np.uint8)
        rules[0], rules[1] = kernels.DELTA, kernels.HEBB
        rules[0, is_knowledge[:, None] & is_knowledge] = kernels.FIXED
        for row, kind in enumerate(kinds):
            rules[:, row, slice(None) if kind == "INF" else row] = kernels.FIXED
        rules[:, self.build_contradiction_mask(units)] = kernels.ANTI_HEBB
        return rules[0], rules[1]


class CECINetwork(PropositionNetwork):
    """One reader's weights: w from words, p_ij between propositions, and p_ijk of Y-connections.

    Attributes
    ----------
    prior
        in(0) of each proposition.
    cycle_networks
        The constructed network of each of `cycles`.
    """

    nodes: Topology

    def __init__(self, nodes: Topology, params: CECIParameters, prior: Floats, cues: Cues) -> None:
        weights = np.zeros(nodes.pairs.size)
        weights[nodes.word_slots] = params.word_weight
        weights[nodes.premise_slots] = 1
        weights[nodes.inference_slots] = params.inference_skill
        weights[nodes.inhibitory_slots] = params.inhibition
        super().__init__(nodes, weights)
        self.params, self.prior, self.cues = params, prior, cues
        self.rates = kernels.Rates(*(getattr(params, name) for name in kernels.Rates._fields))
        self.cycle_networks: list[CycleNetwork] = []

    def load_cycle(self, cycle: Cycle, activation: Floats) -> CycleNetwork:
        """Return the stored weights of the links in `cycle`, with this initial `activation`."""
        topology = self.nodes.get_cycle_topology(cycle, self.removed_indices)
        is_established = self.established[topology.pair_slots]
        inputs = kernels.CycleInputs(
            topology.word_rows,
            topology.word_input,
            self.prior[topology.units],
            np.where(is_established, topology.established_rules, topology.new_rules),
            topology.inferences,
        )
        state = kernels.CycleState(activation, self.weights[topology.slots])
        return CycleNetwork(topology, inputs, state)

    def compute_recall(
        self, cues: Cues, step: int, weights: Floats, present: Mask
    ) -> tuple[Floats, bool]:
        """Return each proposition's activation in cued recall, and whether it settled."""
        nodes, unit_count, node_count = self.nodes, len(self.prior), len(present)
        slots, source, target = nodes.pairs.list_pairs()
        is_read = np.zeros(node_count, dtype=bool)
        is_read[:unit_count] = self.get_read_mask(step, present)
        weight = weights[slots] * is_read[target]
        word_input = cues.compute_input(step, node_count)
        external = np.bincount(target, word_input[source] * weight, node_count)  # eq. 5
        is_internal = is_read[source] & (weight != 0)
        recall_network = kernels.RecallNetwork(
            constant_input=external[:unit_count] + self.prior * is_read[:unit_count],
            source=source[is_internal],
            target=target[is_internal],
            weights=weight[is_internal],
            inference_weights=weights[nodes.inference_slots] * is_read[nodes.inferences[:, 0]],
            inferences=nodes.inferences,
        )
        activation, is_settled = kernels.compute_recall(
            recall_network, self.rates, _RECALL_STOP, equations.RECALL_AVERAGED_ITERATIONS
        )
        return np.where(activation < _MIN_RECALL, 0, activation.round(9)), is_settled

    def get_active_nodes(self, cycle: Cycle) -> tuple[Ints, Floats]:
        topology = self.cycle_networks[cycle.step - 1].topology
        return self._compute_node_activations(topology, cycle.activation)

    def build_working_graph(
        self, cycle_network: CycleNetwork, state: kernels.CycleState
    ) -> GraphArrays:
        """Return the graph of the cycle's propositions, words and Y-connections in `state`."""
        topology = cycle_network.topology
        units, junctions = topology.units, self.nodes.junctions[topology.inference_indices]
        inferred, *premises = units[topology.inferences].T
        link_groups = [
            (np.tile(units, len(units)), np.repeat(units, len(units))),
            (junctions, inferred),
            (topology.word_nodes, units[topology.word_rows]),
            *((premise, junctions) for premise in premises),
        ]
        source, target = map(np.concatenate, zip(*link_groups, strict=True))
        weight = np.concatenate([state.weights, np.ones(2 * len(junctions))])
        nodes, activation = self._compute_node_activations(topology, state.activation)
        return self.nodes.build_working_graph(nodes, activation, source, target, weight)

    def compute_node_values(self, step: int, weights: Floats, present: Mask) -> dict[str, Floats]:
        recall = np.zeros(len(present))
        recall[: len(self.prior)] = self.compute_recall(self.cues, step, weights, present)[0]
        return {"activation": self.get_activation(step), "recall": recall}

    def validate_link(self, source: int, target: int, weight: float) -> None:
        nodes, unit_count = self.nodes, len(self.prior)
        link = f"the link from {nodes.keys[source]!r} to {nodes.keys[target]!r}"
        if source == target and weight:
            raise EditError(f"{link} cannot be set: CECI has no self-links")
        if target >= unit_count or (source >= unit_count and (source, target) not in nodes.pairs):
            raise EditError(
                f"{link} cannot be set; links join two propositions, or lead from a word or a "
                "Y-connection to its own proposition"
            )
        min_weight = -1 if source < unit_count else 0
        if not min_weight <= weight <= 1:
            raise EditError(f"{link} must have a weight from {min_weight} to 1, not {weight:g}")

    def register_overrides(self, slots: Ints, weights: list[float]) -> None:
        self.established[slots] = np.array(weights) != 0

    def _compute_node_activations(
        self, topology: CycleTopology, activation: Floats
    ) -> tuple[Ints, Floats]:
        """Return the cycle's nodes, with a for a proposition, t for a word, √(a_j a_k) for a Y."""
        junctions = self.nodes.junctions[topology.inference_indices]
        junction_activation = np.sqrt(activation[topology.inferences[:, 1:]].prod(axis=1))
        return (
            np.concatenate([topology.units, topology.word_nodes, junctions]),
            np.concatenate([activation, topology.word_input, junction_activation]),
        )


def _to_ints(values: Iterable[int]) -> Ints:
    return np.fromiter(values, dtype=np.int64)
