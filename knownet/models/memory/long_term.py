"""Long-term memory: weighted, undirected links between word IDs."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from knownet.graphs.arrays import Floats, GraphArrays, Ints, Mask
from knownet.models.memory.documents import build_limit_error
from knownet.models.memory.equations import compute_ageing_divisor
from knownet.models.memory.parameters import MemoryParameters
from knownet.text.vocabulary import Ids
from knownet.utils.arrays import ensure_capacity

if TYPE_CHECKING:  # Numba is imported on the first update, so that queries start quickly.
    from scipy.sparse import coo_array

    from knownet.models.memory.kernels import Links, LinkTable
    from knownet.models.memory.retrieval import RetrievalIndex

MAX_LINKS = 30_000_000
MIN_AGED_WEIGHT = 2.0**-20  # rescaling deletes links below this
_MAX_SCALE = 2.0**10


class LongTermMemory:
    """The links in order of creation, in arrays with spare capacity.

    Ageing divides all weights by one factor, so it is stored as an increase of `scale`.

    Attributes
    ----------
    keys, scaled_weights
        For the first `link_count` links: the word IDs as ``low << 32 | high``, and the weight
        times `scale`.
    scaled_strength, is_node
        For the first `word_count` words: the sum of the scaled weights, and whether the word is
        a node of the network.
    """

    def __init__(self) -> None:
        self.keys: Ints = np.zeros(0, np.int64)
        self.scaled_weights: Floats = np.zeros(0)
        self.scaled_strength: Floats = np.zeros(0)
        self.is_node: Mask = np.zeros(0, bool)
        self.link_count = self.word_count = 0
        self.scale = 1.0
        self._slots: Ids = np.zeros(0, np.int32)
        self._retrieval_index: RetrievalIndex | None = None

    @property
    def weights(self) -> Floats:
        """The weight w of each link."""
        return self.scaled_weights[: self.link_count] / self.scale

    @property
    def strength(self) -> Floats:
        """The strength s of each word: the sum of its weights."""
        return self.scaled_strength[: self.word_count] / self.scale

    @property
    def endpoints(self) -> tuple[Ints, Ints]:
        """The lower and the higher word ID of each link."""
        keys = self.keys[: self.link_count]
        return keys >> 32, keys & 0xFFFFFFFF

    def retrieve_words(self, tokens: Ids, params: MemoryParameters) -> Ids:
        """Return `tokens` with the retrieved words appended to each paragraph."""
        if self._retrieval_index is None:
            from knownet.models.memory.retrieval import RetrievalIndex

            self._retrieval_index = RetrievalIndex()
            # Descending order minimises the moves of the insertion sort.
            order = np.argsort(-self.scaled_weights[: self.link_count], kind="stable")
            self._update_retrieval_index(order)
        strength = self.scaled_strength[: self.word_count]
        return self._retrieval_index.retrieve_words(tokens, strength, params)

    def age_weights(self, half_life: float) -> None:
        """Age all weights by one document."""
        self.scale *= compute_ageing_divisor(half_life)
        if self.scale >= _MAX_SCALE:
            self.scaled_weights[: self.link_count] = self.weights
            self.scale = 1.0
            self._filter_links(self.weights >= MIN_AGED_WEIGHT)

    def strengthen_links(self, links: Links) -> int:
        """Add 1 to each link and make ``links.words`` nodes. Return the number of new links."""
        previous_count = self.link_count
        if previous_count + len(links.source) > MAX_LINKS:
            raise build_limit_error(MAX_LINKS, "links")
        self._update_retrieval_index(self._add_weights(links, 1.0))
        return self.link_count - previous_count

    def weaken_links(self, link_sets: Iterable[Links]) -> None:
        """Subtract 1 from each link of each set, and delete the links that reach 0."""
        for links in link_sets:
            self._add_weights(links, -1.0)
        self._filter_links(self.weights > 1e-12)

    def set_weights(self, source: Ids, target: Ids, weights: Floats, removed_words: Ids) -> None:
        """Set the weights between word IDs, where 0 deletes a link, and remove some nodes."""
        from knownet.models.memory.kernels import Links

        all_words = np.arange(self.word_count, dtype=np.int32)
        indices = self._add_weights(Links(all_words, source, target), 0.0)
        self.scaled_weights[indices] = weights * self.scale
        self.is_node[removed_words] = False
        low, high = self.endpoints
        self._filter_links((self.weights > 0) & self.is_node[low] & self.is_node[high])

    def lookup_weights(self, source: Ids, target: Ids) -> Floats:
        """Return the weight between each pair of word IDs, or 0 where there is no link."""
        from knownet.models.memory.kernels import lookup_weights

        return lookup_weights(self.get_link_table(), source, target)

    def find_hubs(self, count: int) -> Ints:
        """Return the IDs of the `count` strongest words, in descending order."""
        return find_top_indices(self.strength, count)

    def to_upper_triangle(self) -> coo_array:
        """Return the weights as a sparse upper triangular matrix."""
        from scipy.sparse import coo_array

        return coo_array((self.weights, self.endpoints), shape=(self.word_count, self.word_count))

    def to_graph(self, words: list[str]) -> GraphArrays:
        """Return all nodes and links. `words` maps word IDs to node keys."""
        is_node = self.is_node[: self.word_count]
        data = {"order": np.cumsum(is_node), "strength": self.strength}
        graph = GraphArrays(words[: self.word_count], *self.endpoints, self.weights, node_data=data)
        return graph if is_node.all() else graph.with_nodes(is_node)

    def reserve_words(self, word_ids: Ids) -> None:
        """Grow the per-word arrays to cover `word_ids`, which must not be empty."""
        word_count = int(word_ids[word_ids.argmax()]) + 1  # faster than max() on short arrays
        if word_count > self.word_count:
            self.word_count = word_count
            self.is_node = ensure_capacity(self.is_node, word_count)
            self.scaled_strength = ensure_capacity(self.scaled_strength, word_count)

    def get_link_table(self, extra_capacity: int = 0) -> LinkTable:
        """Return the hash table, rebuilt if `extra_capacity` more links would fill half of it."""
        import knownet.models.memory.kernels as kernels

        required = self.link_count + extra_capacity
        if 2 * required >= len(self._slots):
            capacity = 1 << max(required, 512).bit_length()
            self.keys = ensure_capacity(self.keys, capacity)
            self.scaled_weights = ensure_capacity(self.scaled_weights, capacity)
            self._slots = kernels.build_slots(self.keys[: self.link_count], 2 * capacity)
        return kernels.LinkTable(self._slots, self.keys, self.scaled_weights, self.scale)

    def _add_weights(self, links: Links, amount: float) -> Ids:
        """Add `amount` to each of `links`, and return their indices."""
        import knownet.models.memory.kernels as kernels

        table = self.get_link_table(len(links.source))
        self.link_count, indices = kernels.add_weights(
            table, self.link_count, self.scaled_strength, self.is_node, links, amount
        )
        return indices

    def _update_retrieval_index(self, indices: Ids | Ints) -> None:
        """Pass the weights of the links at `indices` to the retrieval index, if there is one."""
        if self._retrieval_index is not None:
            keys, weights = self.keys[indices], self.scaled_weights[indices]
            self._retrieval_index.update_links(keys, weights, self.word_count)

    def _filter_links(self, keep: Mask) -> None:
        """Delete the links outside `keep`, recompute the strengths and invalidate the indexes."""
        self.keys = self.keys[: self.link_count][keep]
        self.scaled_weights = self.scaled_weights[: self.link_count][keep]
        self.link_count = len(self.keys)
        self.scaled_strength[:] = 0
        for word_ids in self.endpoints:
            self.scaled_strength += np.bincount(word_ids, self.scaled_weights, len(self.is_node))
        self._slots, self._retrieval_index = np.zeros(0, np.int32), None


def find_top_indices(values: Floats, count: int | None) -> Ints:
    """Return the indices of the `count` largest positive values; ties go to the lower index."""
    positive = np.flatnonzero(values > 0)
    return positive[np.argsort(-values[positive], kind="stable")[:count]]
