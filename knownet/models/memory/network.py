"""The state of a memory, the three stages of reading a document, and the history of a run."""

import copy
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from knownet.core.edits import Edit
from knownet.core.network import Network
from knownet.errors import EditError
from knownet.graphs.arrays import GraphArrays, Ints, Links, to_object_array
from knownet.graphs.pruning import prune_links
from knownet.models.memory.documents import (
    DEFAULT_SPLIT_THRESHOLD,
    DocumentStore,
    EncodedDocument,
    Section,
    split_sections,
)
from knownet.models.memory.long_term import LongTermMemory
from knownet.models.memory.parameters import MemoryParameters
from knownet.text.vocabulary import PARAGRAPH_END, Ids, Vocabulary, normalize_word
from knownet.utils.arrays import ensure_capacity
from knownet.utils.immutable import Immutable

if TYPE_CHECKING:  # Numba is imported on the first update, so that queries start quickly.
    from knownet.models.memory import kernels

MAX_SURPLUS = 10  # documents


@dataclass(eq=False, slots=True)
class WorkingMemory(Immutable):
    """The network of one section, with words in acting order and links in order of creation."""

    section: Section
    links: kernels.Links
    directed: bool

    @property
    def degree(self) -> Ints:
        """The degree of each word, without its self-loop."""
        words, source, target = self.links
        return np.bincount(np.concatenate([source, target]), minlength=len(words))

    @property
    def retrieved_words(self) -> Ids:
        """The words that came from long-term memory and do not occur in the section."""
        return self.links.words[~np.isin(self.links.words, self.section.tokens)]

    def to_graph(self, words: list[str]) -> GraphArrays:
        """Return the network without self-loops. `words` maps word IDs to node keys."""
        word_ids, source, target = self.links
        kind = np.where(np.isin(word_ids, self.section.tokens), "read", "retrieved")
        return GraphArrays(
            [words[word_id] for word_id in word_ids.tolist()],
            source.astype(np.int64),
            target.astype(np.int64),
            np.ones(len(source)),
            self.directed,
            node_data={
                "order": np.arange(1, len(word_ids) + 1),
                "kind": to_object_array(kind.tolist()),
            },
        )


@dataclass(eq=False)
class MemoryState:
    """The contents of a memory file. It includes `rng`, so saving does not change later draws.

    Attributes
    ----------
    surplus
        For each word, the number of documents into which it was retrieved, minus the number in
        which it was read while retrieval was on. Each section counts as a document.
    split_threshold
        The number of content words above which a document is read in sections.
    """

    params: MemoryParameters
    vocabulary: Vocabulary
    seed: int
    rng: np.random.Generator
    long_term: LongTermMemory = field(default_factory=LongTermMemory)
    documents: DocumentStore = field(default_factory=DocumentStore)
    surplus: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    split_threshold: int = DEFAULT_SPLIT_THRESHOLD

    def split_sections(self, document: EncodedDocument) -> list[Section]:
        """Return the parts of `document` that each grow a working memory."""
        return split_sections(document, self.split_threshold)

    def fill_buffer(self, section: Section) -> Ids:
        """Return the tokens of `section`, with retrieved words appended to each paragraph.

        A retrieved word is dropped, and not replaced, if its surplus has reached `MAX_SURPLUS` and
        it does not occur in `section`. Retrieved words are also learned, and without the cap that
        feedback turns words of a single document into hubs.
        """
        tokens = section.tokens
        self.long_term.reserve_words(tokens)
        if not self.params.retrieved:
            return tokens
        buffer = self.long_term.retrieve_words(tokens, self.params)
        self.surplus = ensure_capacity(self.surplus, self.long_term.word_count)
        in_document = np.isin(buffer, tokens)
        keep = in_document | (self.surplus[buffer] < MAX_SURPLUS)
        self.surplus[buffer[keep & ~in_document]] += 1  # a repeated index counts once
        self.surplus[tokens[tokens != PARAGRAPH_END]] -= 1
        return buffer[keep]

    def grow_working_memory(
        self, section: Section, buffer: Ids, rng: np.random.Generator | None = None
    ) -> WorkingMemory:
        """Link the words of `buffer` by `equations.grow_working_memory`.

        `rng` replaces the memory's own generator, which leaves the state unchanged.
        """
        import knownet.models.memory.kernels as kernels

        params, paragraphs = self.params, kernels.index_buffer(buffer)
        words = paragraphs[0]
        uniforms = (rng or self.rng).random((len(words), params.partners))
        rule = kernels.GrowthRule(params.directed, params.memory_weight)
        endpoints = kernels.draw_links(paragraphs, uniforms, rule, self.long_term.get_link_table())
        return WorkingMemory(section, kernels.Links(words, *endpoints), params.directed)

    def update_long_term_memory(self, working_memory: WorkingMemory) -> int:
        """Apply `equations.update_weights`, and return the number of new links.

        Weights age at a document's first section, and it counts as read after its last.
        """
        section = working_memory.section
        if section.position == 1:
            self.long_term.age_weights(self.params.half_life)
        new_link_count = self.long_term.strengthen_links(working_memory.links)
        if section.position == section.total:
            self.documents.read_counts[self.documents.add_document(section.document)] += 1
        return new_link_count

    def set_seed(self, seed: int) -> None:
        """Restart the generator from `seed`, unless that is already the seed in use."""
        if seed != self.seed:
            self.seed, self.rng = seed, np.random.default_rng(seed)


class MemoryNetwork(Network):
    """Long-term memory as a learner's network.

    Past frames are rebuilt from the `initial` long-term memory, the working memory of each step
    in `history`, and the edits.
    """

    def __init__(self, state: MemoryState, initial: LongTermMemory) -> None:
        super().__init__()
        self.state = state
        self.history: list[WorkingMemory] = []
        self._initial = initial
        self._edits_by_step: dict[int, list[Edit]] = {}

    def snapshot(self) -> GraphArrays:
        """Return all nodes and links of long-term memory."""
        return self.state.long_term.to_graph(self.state.vocabulary.words)

    def apply(self, edit: Edit) -> None:
        """Validate `edit`, apply it and record it for `replay`."""
        for node, data in edit.nodes.items():
            if not isinstance(node, str) or not normalize_word(node):
                raise EditError(f"the nodes of a memory must be words, not {node!r}")
            if data:
                raise EditError(f"{next(iter(data))} of {node!r} cannot be set; edit the links")
        for (u, v), weight in edit.weights.items():
            if weight < 0:
                raise EditError(f"the link {u!r} - {v!r} has weight {weight}; it must be 0 or more")
        self._apply_edit(edit, self.state.long_term)
        self._edits_by_step.setdefault(len(self.history), []).append(edit)

    def record_frame(self, step: int, links: Links) -> None:
        """Record nothing, since `replay` can rebuild any step."""

    def replay(self, steps: Sequence[int], links: Links) -> list[GraphArrays]:
        """Return the visible graph after each of `steps`."""
        long_term, frames, frame_steps = copy.deepcopy(self._initial), [], set(steps)
        for step in range(max(steps, default=0) + 1):
            if step:
                step_links = self.history[step - 1].links
                long_term.reserve_words(step_links.words)
                if self.history[step - 1].section.position == 1:
                    long_term.age_weights(self.state.params.half_life)
                long_term.strengthen_links(step_links)
            for edit in self._edits_by_step.get(step, ()):
                self._apply_edit(edit, long_term)
            if step in frame_steps:
                frames.append(prune_links(long_term.to_graph(self.state.vocabulary.words), links))
        return frames

    def _apply_edit(self, edit: Edit, long_term: LongTermMemory) -> None:
        """Apply `edit` to `long_term`, normalising node names and ignoring self-loops."""
        links = edit.get_link_weights(directed=False)
        added, removed = self._encode_nodes(edit.nodes), self._encode_nodes(edit.removed)
        source, target = (self._encode_nodes(pair[end] for pair in links) for end in (0, 1))
        long_term.reserve_words(np.concatenate([added, source, target, removed]))
        long_term.is_node[added] = True
        keep = source != target
        weights = np.array(list(links.values()), dtype=float)
        long_term.set_weights(source[keep], target[keep], weights[keep], removed)

    def _encode_nodes(self, nodes: Iterable[object]) -> Ids:
        """Return the word IDs of `nodes`, adding new words to the vocabulary."""
        vocabulary = self.state.vocabulary
        return np.array([vocabulary.add(normalize_word(node)) for node in nodes], dtype=np.int32)
