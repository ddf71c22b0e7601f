"""A pupil's weights: arrays for the computation, and a layered graph for display and lesions."""

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple, Self, override

import numpy as np
from numpy.typing import NDArray

from knownet.core.edits import Edit
from knownet.core.network import Network
from knownet.errors import EditError
from knownet.graphs.arrays import Floats, GraphArrays, Ints, Links, Mask, to_float
from knownet.graphs.pruning import prune_links
from knownet.models.multiplication import equations, kernels
from knownet.models.multiplication.equations import DIGIT_COUNT, Float32Array, LookupWeights
from knownet.models.multiplication.topology import LAYER_KINDS, Topology, build_topology

_MAX_WEIGHT = 1e6  # the largest magnitude of an edited weight; sums stay within single precision


class State(NamedTuple):
    """All weights of a pupil. The arrays are never modified, so states can share them.

    Attributes
    ----------
    operand_weights, answer_weights
        Each has two copies of the winner-take-all weights V, so that each of its four uses can be
        lesioned separately.
    lookup
        The weights of the look-up network.
    is_present
        For each node, whether it has not been removed.
    link_mask
        After an edit, a factor for each of the flattened weights: 0 if its link was removed.
    lookup_mask
        The part of `link_mask` that belongs to `lookup`.
    """

    operand_weights: Float32Array
    lookup: LookupWeights
    answer_weights: Float32Array
    is_present: Mask
    link_mask: Float32Array | None = None
    lookup_mask: LookupWeights | None = None

    def apply_gradient(self, gradient: LookupWeights, learning_rate: float) -> Self:
        """Return the state after one step of gradient descent. Removed links stay at 0."""
        if (mask := self.lookup_mask) is not None:
            gradient = LookupWeights(gradient.hidden * mask.hidden, gradient.output * mask.output)
        return self._replace(lookup=equations.update_weights(self.lookup, gradient, learning_rate))

    def compute_answers(self, operands: NDArray[np.uint8]) -> Ints:
        """Return the answer to each trial of the coarse-coded `operands`."""
        inputs = equations.encode_operands(self.operand_weights, operands)
        _, output = kernels.propagate_forward(self.lookup, inputs)
        activity = equations.compute_answer_activity(self.answer_weights, output)
        activity[~_select_answer_digits(self.is_present)] = -np.inf
        return equations.decode_answers(activity)

    def compute_mean_activity(self, operands: NDArray[np.uint8]) -> Floats:
        """Return the activity of each node, averaged over the trials of `operands`."""
        inputs = equations.encode_operands(self.operand_weights, operands)
        hidden, output = kernels.propagate_forward(self.lookup, inputs)
        answer_activity = equations.compute_answer_activity(self.answer_weights, output)
        layers = operands, inputs[:-1], hidden[:-1], output, answer_activity
        return np.concatenate([layer.mean(axis=-1, dtype=float).ravel() for layer in layers])

    @property
    def layers(self) -> list[Float32Array]:
        """The four weight arrays, from the operands to the answer."""
        return [self.operand_weights, *self.lookup, self.answer_weights]

    def flatten_weights(self) -> Float32Array:
        """Return a copy of all weights as one vector, in the order that `Topology` indexes."""
        return np.concatenate([layer.ravel() for layer in self.layers])

    def unflatten_weights(
        self, weights: Float32Array
    ) -> tuple[Float32Array, LookupWeights, Float32Array]:
        """Return the vector `weights` in the shapes of this state's first three fields."""
        parts = np.split(weights, np.cumsum([layer.size for layer in self.layers])[:-1])
        operand, hidden, output, answer = (
            part.reshape(layer.shape) for part, layer in zip(parts, self.layers, strict=True)
        )
        return operand, LookupWeights(hidden, output), answer


class PupilNetwork(Network):
    """The look-up network, with the winner-take-all network at its input and its output.

    Parameters
    ----------
    digit_weights : numpy.ndarray
        The trained winner-take-all weights V.
    lookup : LookupWeights
        The initial weights of the look-up network.
    test_operands : numpy.ndarray
        The coarse-coded operands of the test, over which ``mean_activity`` is averaged.
    train : callable
        ``train(state, step)`` returns the state after `step` from the state before it, and the
        squared error. It recomputes the frames that were not stored.
    stores_frames : bool
        Whether the state of every frame is stored.
    """

    def __init__(
        self,
        digit_weights: Float32Array,
        lookup: LookupWeights,
        test_operands: NDArray[np.uint8],
        train: Callable[[State, int], tuple[State, float | None]],
        stores_frames: bool,
    ) -> None:
        super().__init__()
        self.test_operands, self._train, self._stores_frames = test_operands, train, stores_frames
        self._shape = digit_weights.shape[1], len(lookup.hidden)
        copies = np.stack([digit_weights, digit_weights])
        self.state = State(copies, lookup, copies, np.ones(len(self._topology.graph.nodes), bool))
        self._step = 0
        self._stored_states = {0: self.state}

    def set_state(self, state: State, step: int) -> None:
        """Make `state`, the result of `step`, the current state."""
        self.state, self._step = state, step

    def restore_states(self, steps: Sequence[int]) -> list[State]:
        """Return the state after each of `steps`, retraining to obtain any that is not stored."""
        stored = self._stored_states
        if missing_steps := set(steps) - stored.keys():
            state = stored[0]
            for step in range(1, max(missing_steps) + 1):
                state = stored.get(step) or self._train(state, step)[0]
                if step in missing_steps:
                    stored[step] = state
        return [stored[step] for step in steps]

    @override
    def snapshot(self) -> GraphArrays:
        return self._build_graph(self.state)

    @override
    def record_frame(self, step: int, links: Links) -> None:
        if self._stores_frames:
            self._stored_states[step] = self.state

    @override
    def replay(self, steps: Sequence[int], links: Links) -> list[GraphArrays]:
        states = self.restore_states(steps)
        return [prune_links(self._build_graph(state), links) for state in states]

    @override
    def apply(self, edit: Edit) -> None:
        state, graph = self.state, self._topology.graph
        weights, is_present = state.flatten_weights(), state.is_present.copy()
        link_mask = np.ones_like(weights) if state.link_mask is None else state.link_mask.copy()
        self._edit_nodes(edit, weights, is_present)
        self._edit_links(edit, weights, link_mask)
        if not _select_answer_digits(is_present).any(axis=1).all():
            raise EditError("a pupil needs at least one tens digit and one units digit to answer")
        has_endpoints = is_present[graph.source] & is_present[graph.target]
        link_mask[self._topology.link_indices] *= has_endpoints
        weights[link_mask == 0] = 0
        _, lookup_mask, _ = state.unflatten_weights(link_mask)
        self.state = State(*state.unflatten_weights(weights), is_present, link_mask, lookup_mask)
        self._stored_states[self._step] = self.state

    def _edit_nodes(self, edit: Edit, weights: Float32Array, is_present: Mask) -> None:
        """Write the biases of `edit` to `weights`, and its added and removed nodes to the mask."""
        graph, biased_nodes, bias_indices, _ = self._topology
        index: dict[Hashable, int] = {node: i for i, node in enumerate(graph.nodes)}
        bias_index = dict(zip(graph.keys(biased_nodes), bias_indices.tolist(), strict=True))
        for node, data in edit.nodes.items():
            if node not in index:
                raise EditError(
                    f"a pupil has no unit {node!r}, and units cannot be added; they have names "
                    "like 'a code 1', 'b = 7', 'hidden 1', 'tens code 1' and 'units = 7'"
                )
            is_present[index[node]] = True
            for name, value in data.items():
                if name != "bias" or node not in bias_index:
                    raise EditError(
                        f"{name} of {node!r} cannot be set; edit() takes only the bias of a "
                        "hidden or answer code unit"
                    )
                weights[bias_index[node]] = _validate_weight(value, f"the bias of {node!r}")
        is_present[[index[node] for node in edit.removed]] = False

    def _edit_links(self, edit: Edit, weights: Float32Array, link_mask: Float32Array) -> None:
        """Write the link weights of `edit` to `weights`, and update `link_mask` to match."""
        graph, _, _, link_indices = self._topology
        pairs = zip(graph.keys(graph.source), graph.keys(graph.target), strict=True)
        link_index = dict(zip(pairs, link_indices.tolist(), strict=True))
        for (u, v), weight in edit.weights.items():
            index = link_index.get((u, v), None if edit.directed else link_index.get((v, u)))
            if index is None:
                raise EditError(
                    f"a pupil cannot have a link from {u!r} to {v!r}; links run from one layer "
                    f"to the next ({', '.join(LAYER_KINDS)}), and a digit has only its own code"
                )
            weights[index] = _validate_weight(weight, f"the weight of {u!r} - {v!r}")
            link_mask[index] = weight != 0

    @property
    def _topology(self) -> Topology:
        return build_topology(*self._shape)

    def _build_graph(self, state: State) -> GraphArrays:
        """Return the present nodes and nonzero links of `state`."""
        graph, biased_nodes, bias_indices, link_indices = self._topology
        weights, node_count = state.flatten_weights().astype(float), len(graph.nodes)
        link_weights, bias = weights[link_indices], np.zeros(node_count)
        bias[biased_nodes] = weights[bias_indices]
        endpoints = graph.source, graph.target
        strength = sum(np.bincount(end, np.abs(link_weights), node_count) for end in endpoints)
        node_data = {**graph.node_data, "strength": np.asarray(strength), "bias": bias}
        node_data["mean_activity"] = state.compute_mean_activity(self.test_operands)
        full_graph = GraphArrays(graph.nodes, *endpoints, link_weights, True, False, node_data)
        return full_graph.with_links(link_weights != 0).with_nodes(state.is_present)


def _select_answer_digits(is_present: Mask) -> Mask:
    """Return the entries of `is_present` for the last layer, indexed by half and digit."""
    return is_present[-2 * DIGIT_COUNT :].reshape(2, DIGIT_COUNT)


def _validate_weight(value: object, description: str) -> float:
    """Return `value` as a float, or raise `EditError` if it is not a number within the limit."""
    if not abs(number := to_float(value)) <= _MAX_WEIGHT:
        raise EditError(f"{description} must be a number within ±{_MAX_WEIGHT:,.0f}, not {value!r}")
    return number
