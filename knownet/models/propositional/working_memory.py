"""Selection of each cycle's propositions: the new ones, the buffer and the reinstated ones."""

from collections.abc import Sequence, Set

import numpy as np

from knownet.models.propositional.network import Cycle, PropositionNetwork
from knownet.models.propositional.parameters import CycleParameters

MIN_ACTIVATION = 1e-6  # a proposition at or below this activation counts as inactive
_RANK_RESOLUTION = 1e9  # activations that agree to nine decimals are tied
_NO_ACTIVATION = np.zeros(0)  # until the cycle has been integrated


class WorkingMemory:
    """A reader's buffer, and the search for propositions to reinstate.

    Attributes
    ----------
    buffer
        The most active propositions of the last cycle.
    last_activation
        For each proposition processed so far, its activation at the end of its last cycle.
    """

    def __init__(self, network: PropositionNetwork, params: CycleParameters) -> None:
        self._network, self._text, self._params = network, network.nodes.text, params
        self.buffer: list[int] = []
        self.last_activation: dict[int, float] = {}
        self._last_step_by_concept: dict[str, int] = {}

    def open_cycle(self) -> Cycle | None:
        """Advance one step and return its cycle, or None if all `readings` are complete."""
        network, removed = self._network, self._network.removed_indices
        network.step += 1
        reading_index, cycle_index = divmod(network.step - 1, len(self._text.cycles))
        if reading_index >= self._params.readings:  # other learners have more readings
            return None
        if reading_index == 0:
            network.add_cycle_nodes(cycle_index)
        # Every reading starts with an empty buffer.
        new, carried = self._text.cycles[cycle_index], self.buffer if cycle_index else []
        if removed:
            new = tuple(i for i in new if i not in removed)
            carried = [i for i in carried if i not in removed]
        reinstated = self._find_reinstated(new, carried) if self._params.reinstate else []
        units = tuple(sorted({*new, *carried, *reinstated}))
        return Cycle(network.step, units, new, carried, reinstated, _NO_ACTIVATION)

    def close_cycle(self, cycle: Cycle) -> None:
        """Record `cycle` and buffer its most active propositions; the later one wins a tie."""
        self._network.cycles.append(cycle)
        final = dict(zip(cycle.units, cycle.activation.tolist(), strict=True))
        self.last_activation |= final
        ranked = [(round(a * _RANK_RESOLUTION), i) for i, a in final.items() if a > MIN_ACTIVATION]
        ranked.sort(reverse=True)
        self.buffer = [i for _, i in ranked[: self._params.buffer_size]]
        concepts = self._network.nodes.get_context(cycle.units).concepts
        self._last_step_by_concept |= dict.fromkeys(concepts, cycle.step)

    def _find_reinstated(self, new: tuple[int, ...], carried: Sequence[int]) -> list[int]:
        """Return the earlier propositions that the `new` ones bring back into working memory.

        These are all that contradict a new one, and the premises of a new inference. If the new
        ones share no concept with those or with the buffer, the most recent proposition that
        shares a concept is added.
        """
        units, removed = self._text.units, self._network.removed_indices
        concepts, related = self._network.nodes.get_context(new)
        reinstated = [
            j
            for j in related
            if j in self.last_activation and j not in carried and j not in removed
        ]
        for j in (*carried, *reinstated):
            if not concepts.isdisjoint(units[j].concepts):
                return reinstated
        return reinstated + self._find_most_recent(concepts, excluded=new)

    def _find_most_recent(self, concepts: Set[str], excluded: Sequence[int]) -> list[int]:
        """Return the most recent proposition that has one of `concepts`, if there is one."""
        network, units = self._network, self._text.units
        last_step = max((self._last_step_by_concept.get(c, 0) for c in concepts), default=0)
        # Without removals, the last `len(cycles)` steps contain every proposition read so far.
        first_step = 1 if network.has_removals else max(network.step - len(self._text.cycles), 1)
        for step in range(last_step, first_step - 1, -1):
            for j in reversed(network.cycles[step - 1].units):
                if not (
                    concepts.isdisjoint(units[j].concepts)
                    or j in excluded
                    or j in network.removed_indices
                ):
                    return [j]
        return []
