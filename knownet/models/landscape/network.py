"""A reader's network, stored as the history of its activations.

Eq. 3 only adds λ a aᵀ, so with the activations of all cycles as the rows of H,

    S = κ cos⁺ + λ HᵀH + edits

at any step. S is computed from this on request, in blocks of rows.
"""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple, override

import numpy as np
from numpy.typing import NDArray

from knownet.core.edits import Edit
from knownet.core.network import Network
from knownet.errors import EditError, LimitError
from knownet.graphs.arrays import Floats, GraphArrays, Ints, Links, Mask, to_float, to_object_array
from knownet.graphs.pruning import find_row_maxima
from knownet.models.landscape.parameters import LandscapeParameters
from knownet.models.landscape.windows import Window, plan_windows
from knownet.text.spaces.similarity import BLOCK_ROWS, Similarity
from knownet.text.units import Text
from knownet.utils.progress import track_progress
from knownet.utils.threads import map_in_threads

MAX_LINKS = 5_000_000
_SELF_STRENGTH = "self_strength"
_MIN_STRENGTH = 1e-9  # a smaller value is the rounding error of a link that an edit removed


class AppliedEdit(NamedTuple):
    """The effect of an edit after `step`: `increments` were added to ``S[rows, columns]``."""

    step: int
    rows: Ints
    columns: Ints
    increments: Floats
    added_units: list[int]
    removed_units: list[int]
    activations: dict[int, float]


class LandscapeNetwork(Network):
    """The strengths S between all units. Graphs contain only the units read so far.

    Attributes
    ----------
    input_levels
        For each cycle, the input level of each unit that it activates.
    windows, histories
        The windows, and for each its activations: a row a cycle, a column a unit of the window.
    cycle_count
        The number of cycles read.
    edits
        The edits applied, in order.
    """

    def __init__(
        self,
        text: Text,
        input_levels: list[dict[int, float]],
        cosines: Similarity,
        params: LandscapeParameters,
    ) -> None:
        super().__init__()
        self.text, self.cosines, self.params = text, cosines, params
        self.input_levels = input_levels
        self.nodes: list[Hashable] = list(text.units)
        self.labels = list(text.labels)
        self.windows = plan_windows(input_levels, len(text.units), params.window)
        self.histories = [np.zeros((w.stop - w.start, len(w.units))) for w in self.windows]
        self.cycle_count = 0
        self.edits: list[AppliedEdit] = []
        self._window_index = 0

    @property
    def window(self) -> Window:
        """The window that contains the next cycle."""
        return self.windows[self._window_index]

    def get_input_levels(self, cycle: int) -> dict[int, float]:
        """Return the input levels of `cycle`, keyed by index within the current window."""
        levels = self.input_levels[cycle]
        if len(self.windows) == 1:
            return levels
        indices = self.window.units.searchsorted(list(levels)).tolist()
        return dict(zip(indices, levels.values(), strict=True))

    def locate_text_units(self, cycle: int) -> Ints:
        """Return the indices, within the current window, of the units that `cycle` mentions."""
        units: list[int] = self.text.cycles[cycle]
        return self.window.units.searchsorted(units)

    def append_activation(self, activation: Floats) -> None:
        """Store the next cycle's `activation`, which has an entry for each unit of its window."""
        self.histories[self._window_index][self.cycle_count - self.window.start] = activation
        self.cycle_count += 1
        if self.cycle_count == self.window.stop:
            self._window_index += 1

    def iter_history(self, start: int, stop: int) -> Iterator[tuple[Window, Floats]]:
        """Yield each window that overlaps the cycles `start` to `stop`, with their activations."""
        for window, history in zip(self.windows, self.histories, strict=True):
            if max(start, window.start) < min(stop, window.stop):
                yield window, history[max(start - window.start, 0) : stop - window.start]

    def get_activation(self, step: int) -> Floats:
        """Return the activation of each unit after `step`."""
        activation = np.zeros(len(self.nodes))
        for window, history in self.iter_history(step - 1, step):
            activation[window.units] = history[0]
        for edit in self._select_edits(step - 1, step):
            activation[list(edit.activations)] = list(edit.activations.values())
        return activation

    def compute_strength_rows(self, start: int, stop: int) -> Floats:
        """Return the rows `start` to `stop` of the current S."""
        return next(self._iter_strength_rows([self.cycle_count], start, stop))

    def iter_node_values(self, steps: Sequence[int]) -> Iterator[dict[str, Floats]]:
        """Yield each unit's activation, summed activation and strength after each of `steps`.

        A unit's strength, the sum of its row of S without the diagonal, is computed without S::

            κ Σ_{j≠i} cos⁺_ij + λ Σ_c a_ic (Σ_j a_jc − a_ic)
        """
        node_count = len(self.nodes)
        summed_activation, strength = np.zeros(node_count), np.zeros(node_count)
        strength[: len(self.cosines)] = self.params.semantic_strength * self.cosines.sums
        for previous_step, step in pairwise([-1, *steps]):
            for window, history in self.iter_history(previous_step, step):
                summed_activation[window.units] += history.sum(axis=0)
                products = history.sum(axis=1) @ history - np.einsum("ci,ci->i", history, history)
                strength[window.units] += self.params.learning_rate * products
            for edit in self._select_edits(previous_step, step):
                mask = edit.rows != edit.columns
                strength += np.bincount(edit.rows[mask], edit.increments[mask], node_count)
            yield {
                "activation": self.get_activation(step),
                "summed_activation": summed_activation.copy(),
                "strength": np.where(strength > _MIN_STRENGTH, strength, 0),
            }

    @override
    def snapshot(self) -> GraphArrays:
        all_nodes = np.ones(len(self.nodes), dtype=bool)
        return self._build_graphs([self.cycle_count], "all", [all_nodes])[0]

    @override
    def get_visible_graph(self, links: Links) -> GraphArrays:
        return self.replay([self.cycle_count], links)[0]

    @override
    def record_frame(self, step: int, links: Links) -> None:
        """Store nothing, because `replay` rebuilds any step from the history."""

    @override
    def replay(self, steps: Sequence[int], links: Links) -> list[GraphArrays]:
        if not steps:
            return []
        return self._build_graphs(steps, links, list(self._iter_visible_masks(steps)))

    @override
    def apply(self, edit: Edit) -> None:
        links = edit.get_link_weights(directed=False)
        self._validate_edit(edit, links)
        previous_count = len(self.nodes)
        index = self._add_nodes(edit)
        node_count = len(self.nodes)

        removed_units = [index[node] for node in edit.removed]
        weights = {(index[u], index[v]): weight for (u, v), weight in links.items()}
        weights |= {(i, j): 0.0 for i in removed_units for j in range(node_count) if j != i}
        weights = {pair: weight for (i, j), weight in weights.items() for pair in ((i, j), (j, i))}
        rows, columns = np.array(list(weights), dtype=np.int64).reshape(-1, 2).T
        increments = self._compute_increments(
            rows, columns, np.array(list(weights.values()), float)
        )
        activations = {
            index[node]: float(data["activation"])
            for node, data in edit.nodes.items()
            if "activation" in data
        }
        activations |= dict.fromkeys(removed_units, 0.0)
        added_units = list(range(previous_count, node_count))
        self.edits.append(
            AppliedEdit(
                self.cycle_count, rows, columns, increments, added_units, removed_units, activations
            )
        )

    @override
    def apply_prior(self, prior: GraphArrays) -> None:
        # A result has a link between almost every two units, too many for the dict of an `Edit`.
        known_nodes = set(self.nodes)
        labels = zip(prior.nodes, prior.labels, strict=True)
        edit = Edit({node: {"label": label} for node, label in labels if node not in known_nodes})
        negative = prior.with_links(np.flatnonzero(prior.weight < 0)[:1])
        self._validate_edit(edit, Edit.from_prior(negative).weights)
        previous_count, index = len(self.nodes), self._add_nodes(edit)
        node_count = len(self.nodes)
        units = np.array([index[node] for node in prior.nodes], dtype=np.int64)
        source, target, weight = units[prior.source], units[prior.target], prior.weight
        if (self_strength := prior.node_data.get(_SELF_STRENGTH)) is not None:
            source, target = np.append(source, units), np.append(target, units)
            weight = np.append(weight, self_strength)
        # Of two opposite links, the stronger one applies to both directions.
        pair_keys, inverse = np.unique(
            np.append(source * node_count + target, target * node_count + source),
            return_inverse=True,
        )
        strengths = np.zeros(len(pair_keys))
        np.maximum.at(strengths, inverse, np.tile(weight, 2))
        rows, columns = np.divmod(pair_keys, node_count)
        increments = self._compute_increments(rows, columns, strengths)
        added_units = list(range(previous_count, node_count))
        self.edits.append(
            AppliedEdit(self.cycle_count, rows, columns, increments, added_units, [], {})
        )

    @override
    def export_knowledge(self) -> GraphArrays:
        """Return all of S: the snapshot, with the diagonal as a node attribute."""
        node_count = len(self.nodes)
        if count_max_links(node_count, "all") > MAX_LINKS:
            raise LimitError(
                f"prior is a result with {node_count:,} units, whose links exceed the limit of "
                f"{MAX_LINKS:,}; give its strongest links as prior=result.graph"
            )
        diagonal = [
            self.compute_strength_rows(start, min(start + BLOCK_ROWS, node_count))
            .diagonal(start)
            .copy()
            for start in range(0, node_count, BLOCK_ROWS)
        ]
        graph = self.snapshot()
        return replace(
            graph, node_data={**graph.node_data, _SELF_STRENGTH: np.concatenate(diagonal)}
        )

    def _compute_increments(self, rows: Ints, columns: Ints, strengths: Floats) -> Floats:
        """Return what must be added to ``S[rows, columns]`` to make it `strengths`."""
        increments = strengths.copy()
        for start in np.unique(rows // BLOCK_ROWS * BLOCK_ROWS).tolist():
            block = self.compute_strength_rows(start, min(start + BLOCK_ROWS, len(self.nodes)))
            in_block = (rows >= start) & (rows < start + BLOCK_ROWS)
            increments[in_block] -= block[rows[in_block] - start, columns[in_block]]
        return increments

    def _validate_edit(self, edit: Edit, links: dict[tuple[Hashable, Hashable], float]) -> None:
        """Raise `EditError` if LS-R cannot represent `edit`."""
        if len(self.windows) > 1:
            raise EditError(
                f"edit() and prior= need the exact model; remove window={self.params.window}"
            )
        for (u, v), weight in links.items():
            if weight < 0:
                raise EditError(f"LS-R has no negative links, but {u!r} - {v!r} has {weight:g}")
        max_activation = self.params.max_activation
        for node, data in edit.nodes.items():
            for name in data.keys() - {"activation", "label"}:
                raise EditError(f"{name} of {node!r} cannot be set; edit() takes activation, label")
            if not 0 <= to_float(data.get("activation", 0)) <= max_activation:
                raise EditError(
                    f"the activation of {node!r} must lie between 0 and {max_activation:g}, "
                    f"not {data['activation']!r}"
                )

    def _add_nodes(self, edit: Edit) -> dict[Hashable, int]:
        """Add the new nodes and labels of `edit`, and return the index of every node name."""
        index = {node: i for i, node in enumerate(self.nodes)}
        for node, data in edit.nodes.items():
            if node not in index:
                index[node] = len(self.nodes)
                self.nodes.append(node)
                self.labels.append(str(node))
            self.labels[index[node]] = str(data.get("label", self.labels[index[node]]))
        if added_count := len(self.nodes) - len(self.windows[0].units):
            self.windows[0] = self.windows[0]._replace(units=np.arange(len(self.nodes)))
            self.histories[0] = np.pad(self.histories[0], ((0, 0), (0, added_count)))
        return index

    def _select_edits(self, previous_step: int, step: int) -> list[AppliedEdit]:
        """Return the edits whose step lies in (`previous_step`, `step`]."""
        return [edit for edit in self.edits if previous_step < edit.step <= step]

    def _iter_strength_rows(self, steps: Sequence[int], start: int, stop: int) -> Iterator[Floats]:
        """Yield rows `start` to `stop` of S after each of `steps`, updating one array in place."""
        node_count = len(self.nodes)
        block = self.cosines.compute_rows(start, stop)
        if added_count := node_count - len(self.cosines):  # nodes from edits have no cosines
            block = np.pad(block, ((0, stop - start - len(block)), (0, added_count)))
            np.fill_diagonal(block[:, start:], 1)
        block *= self.params.semantic_strength
        for previous_step, step in pairwise([-1, *steps]):
            for window, history in self.iter_history(previous_step, step):
                low, high = np.searchsorted(window.units, [start, stop])
                increments = (self.params.learning_rate * history[:, low:high].T) @ history
                if len(window.units) == node_count:
                    block += increments
                else:
                    block[np.ix_(window.units[low:high] - start, window.units)] += increments
            for edit in self._select_edits(previous_step, step):
                mask = (edit.rows >= start) & (edit.rows < stop)
                block[edit.rows[mask] - start, edit.columns[mask]] += edit.increments[mask]
            yield block

    def _iter_visible_masks(self, steps: Sequence[int]) -> Iterator[Mask]:
        """Yield, after each of `steps`, which units were read, inferred or added, and remain."""
        is_visible = np.zeros(len(self.nodes), dtype=bool)
        for previous_step, last_step in pairwise([-1, *steps]):
            for step in range(previous_step + 1, last_step + 1):
                is_visible[list(self.input_levels[step - 1]) if step else []] = True
                for edit in self._select_edits(step - 1, step):
                    is_visible[edit.added_units], is_visible[edit.removed_units] = True, False
            yield is_visible.copy()

    def _build_graphs(
        self, steps: Sequence[int], links: Links, masks: list[Mask]
    ) -> list[GraphArrays]:
        """Return the graph after each of `steps`, restricted to the nodes in that step's mask."""
        node_count = len(self.nodes)
        check_link_limit(max(int(mask.sum()) for mask in masks), links)
        # Units are numbered by first mention, so an early frame needs only a prefix of them.
        stops = [int(np.flatnonzero(mask).max(initial=-1)) + 1 for mask in masks]

        def find_strongest_links(start: int) -> dict[int, tuple[Ints, Floats]]:
            """Return, by frame, the pair keys and weights of the links of one block of rows."""
            frames = [frame for frame, stop in enumerate(stops) if stop > start]
            blocks = self._iter_strength_rows(
                [steps[frame] for frame in frames], start, min(start + BLOCK_ROWS, node_count)
            )
            links_by_frame = {}
            for frame, block in zip(frames, blocks, strict=True):
                mask, stop = masks[frame], stops[frame]
                candidates = block[: stop - start, :stop].astype(np.float32)
                np.fill_diagonal(candidates[:, start:], 0)
                candidates[:, ~mask[:stop]] = 0
                candidates[~mask[start : start + len(candidates)]] = 0
                i, j = find_row_maxima(candidates, links, _MIN_STRENGTH)
                pair_keys = np.minimum(i + start, j) * node_count + np.maximum(i + start, j)
                links_by_frame[frame] = pair_keys, block[i, j]
            return links_by_frame

        starts = range(0, max(stops), BLOCK_ROWS)
        links_by_block = list(
            track_progress(
                map_in_threads(find_strongest_links, starts), "Finding links", len(starts)
            )
        )
        constant_data, graphs = self._build_constant_node_data(), []
        for frame, values in enumerate(self.iter_node_values(steps)):
            parts = [(np.arange(0), np.zeros(0))]
            parts += [by_frame.pop(frame) for by_frame in links_by_block if frame in by_frame]
            pair_keys, weights = map(np.concatenate, zip(*parts, strict=True))
            pair_keys, first_indices = np.unique(pair_keys, return_index=True)
            source, target = np.divmod(pair_keys, node_count)
            graph = GraphArrays(
                self.nodes, source, target, weights[first_indices], node_data=constant_data | values
            )
            graphs.append(graph.with_nodes(masks[frame]))
        return graphs

    def _build_constant_node_data(self) -> dict[str, NDArray[Any]]:
        """Return the node attributes that are the same in every frame."""
        node_count, unit_count = len(self.nodes), len(self.cosines)
        # Nodes from a prior come first in the order of introduction.
        order = np.roll(np.arange(1, node_count + 1), unit_count)
        node_data = {"label": to_object_array(self.labels), "order": order}
        text_count = 1 + max(max(units, default=0) for units in self.text.cycles)
        if node_count > text_count:
            node_data["kind"] = to_object_array(
                ["text"] * text_count
                + ["inferred"] * (unit_count - text_count)
                + ["prior"] * (node_count - unit_count)
            )
        return node_data


def count_max_links(unit_count: int, links: Links) -> int:
    """Return the largest number of links in a graph of `unit_count` units, pruned to `links`."""
    pair_count = unit_count * (unit_count - 1) // 2
    return pair_count if links == "all" else min(pair_count, unit_count * links)


def check_link_limit(unit_count: int, links: Links) -> None:
    """Raise `LimitError` if a graph of `unit_count` units could exceed `MAX_LINKS` links."""
    if (link_count := count_max_links(unit_count, links)) > MAX_LINKS:
        raise LimitError(
            f"links={links} on {unit_count:,} units makes {link_count:,} links, more than the "
            f"limit of {MAX_LINKS:,}; give a smaller number of links"
        )
