"""`Memory`: the public interface for training, querying and saving a long-term memory."""

import copy
import math
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import networkx as nx
import numpy as np
import pandas as pd

from knownet.errors import EditError, InputError, OutputError, ParameterError
from knownet.graphs.arrays import GraphArrays, Links
from knownet.graphs.pruning import prune_links
from knownet.io.archive import acquire_write_lock
from knownet.io.files import PathLike
from knownet.io.tables.word_lists import WordList
from knownet.models.memory import feedback, queries, ranking, storage, taxonomy
from knownet.models.memory.documents import DocumentBatch, Verdict
from knownet.models.memory.network import MemoryState
from knownet.models.memory.parameters import MemoryParameters
from knownet.models.memory.queries import Words
from knownet.text.corpora import get_text_language, load_corpus
from knownet.text.languages import resolve_language_code
from knownet.text.parser.pipeline import resolve_pipeline_language
from knownet.text.vocabulary import Vocabulary
from knownet.utils.progress import track_progress
from knownet.utils.seeds import resolve_seed
from knownet.utils.validation import validate_integer


class Memory:
    """A word network learned from documents. `AssociativeMemory` records one as it forms.

    Each returned table lists unknown words, with near matches, in ``attrs["notes"]``.

    Parameters
    ----------
    **settings
        The arguments of `configure`. Without ``rng``, a seed is drawn and stored.

    Examples
    --------
    >>> memory = Memory(rng=1)
    >>> memory.learn(["Hemingway, the writer.", "The writer Hemingway.", "A Hemingway story."])
    <3 documents taken, 0 repeats, 0 skipped>
    >>> memory.associate("Hemingway")["word"].tolist()
    ['writer', 'story']
    """

    def __init__(self, **settings: Any) -> None:
        rng = np.random.default_rng(seed := resolve_seed(None))
        self.state = MemoryState(MemoryParameters(), Vocabulary(), seed, rng)
        self.read_only = False  # true while a simulation owns the memory
        self.configure(**settings)

    def __repr__(self) -> str:
        template = "<Memory of {documents:,} documents: {nodes:,} words, {edges:,} links>"
        return template.format(**self.info())

    def __contains__(self, word: str) -> bool:
        return queries.find_word_id(self.state, word) is not None

    def configure(
        self,
        *,
        rng: int | None = None,
        stop_words: WordList | None = None,
        extra_stop_words: WordList | None = None,
        phrases: WordList | None = None,
        language: str | None = None,
        parser: PathLike | None = None,
        split_threshold: int | None = None,
        **parameters: Any,
    ) -> None:
        """Change the settings for later documents. Omitted settings are unchanged.

        Parameters
        ----------
        rng : int, optional
            The seed.
        stop_words, extra_stop_words, phrases : list of str or path, optional
            A file has one entry per line. `stop_words` replaces the stop list; the other two
            add to their lists.
        language : str, optional
            A code such as ``"de"``. It selects the built-in stop list, and a document in another
            language is refused. By default that of the parser or the `Text`, or else English.
        parser : str or path, optional
            A spaCy pipeline, whose lemmas become the nodes. It must be set before any learning.
        split_threshold : int, optional
            A document of more content words is read in sections. By default 15,000.
        **parameters
            Values for the fields of `MemoryParameters`.
        """
        state = self._get_writable_state()
        params = MemoryParameters.from_values(state.params.model_dump() | parameters)
        vocabulary = _select_language(state.vocabulary, language, parser)
        vocabulary = vocabulary.with_word_lists(stop_words, extra_stop_words, phrases)
        if split_threshold is not None:
            state.split_threshold = validate_integer("split_threshold", split_threshold)
        if rng is not None:
            state.set_seed(resolve_seed(rng))
        state.params, state.vocabulary = params, vocabulary

    def learn(
        self,
        documents: Any,
        *,
        again: bool = False,
        language: str | None = None,
        parser: PathLike | None = None,
    ) -> DocumentBatch:
        """Read documents into the memory.

        Parameters
        ----------
        documents : path, list, mapping or Text
            A path, a list of paths or of texts, a mapping of names to texts, or a `Text`.
        again : bool
            Also read texts that have been read before, under any name.
        language, parser : optional
            As for `configure`. The memory keeps them.

        Returns
        -------
        DocumentBatch
            Its ``repeats`` name such texts, and ``skipped`` reports the unreadable documents.
        """
        state = self._get_writable_state()
        language = language or get_text_language(documents)
        vocabulary = _select_language(state.vocabulary, language, parser)
        batch = state.documents.encode_corpus(load_corpus(documents), vocabulary, again)
        state.vocabulary = vocabulary
        sections = [section for entry in batch.entries for section in state.split_sections(entry)]
        for section in track_progress(sections, "Learning"):
            buffer = state.fill_buffer(section)
            state.update_long_term_memory(state.grow_working_memory(section, buffer))
        return batch

    def feedback(
        self,
        accept: Any = (),
        reject: Any = (),
        *,
        again: bool = False,
        encoding: str | None = None,
    ) -> dict[str, Any]:
        """Strengthen the links of accepted documents, and weaken those of rejected ones.

        Parameters
        ----------
        accept, reject : str, int, path, corpus or list of them
            A string or number identifies a document as `search` lists it.
        again : bool
            Also apply a verdict that the document already has.
        encoding : str, optional
            The text encoding of files.

        Returns
        -------
        dict
            The counts ``accepted``, ``rejected`` and ``repeats``, and the ``skipped`` messages.
        """
        return feedback.apply_feedback(self._get_writable_state(), accept, reject, again, encoding)

    def associate(
        self,
        cue: Words,
        top: int = 10,
        *,
        mode: Literal["cued", "paper"] = "cued",
        hub_discount: float | None = None,
    ) -> pd.DataFrame:
        """Return the words most associated with a cue.

        Parameters
        ----------
        cue : str or iterable of str
            Words, or text that is split into words.
        top : int
            The number of associations.
        mode : {"cued", "paper"}
            "paper" is diffusion without restart, which converges to the hubs for any cue.
        hub_discount : float, optional
            From 0, which favours common words, to 1. By default 0.25, or 0 in "paper" mode.

        Returns
        -------
        pandas.DataFrame
            ``word``, ``score``, ``activation``, and the ``weight`` of its links to the cue.
        """
        cue_ids, notes = queries.resolve_cue(self.state, cue)
        top = validate_integer("top", top)
        table = queries.find_associations(self.state, cue_ids, top, mode, hub_discount)
        table.attrs["notes"] += notes
        return table

    def search(
        self,
        query: Words | None = None,
        top: int | None = 10,
        *,
        among: Any = None,
        by: Literal["memory", "tfidf", "links"] = "memory",
    ) -> pd.DataFrame:
        """Rank documents for a query or, without one, by the feedback so far.

        Parameters
        ----------
        query : str or iterable of str, optional
            The words to search for.
        top : int or None
            The number of documents; None returns all.
        among : path, list or mapping, optional
            Documents to rank without learning them. By default, the memory's documents.
        by : {"memory", "tfidf", "links"}
            "tfidf" is the baseline; "links" uses only the network.

        Returns
        -------
        pandas.DataFrame
            ``number``, ``document``, ``score``, the baseline score ``tfidf``, and the ``words``
            that contribute most. ``attrs["skipped"]`` reports the unreadable documents.
        """
        top = None if top is None else validate_integer("top", top)
        corpus = None if among is None else load_corpus(among)
        return ranking.rank_documents(self.state, corpus, query, by, top)

    def disambiguate(self, word: str, context: Words, senses: Sequence[str]) -> pd.DataFrame:
        """Rank the senses of a word in a context.

        Parameters
        ----------
        word : str
            The ambiguous word.
        context : str or iterable of str
            The surrounding text.
        senses : sequence of str
            At least two senses, each given by one or two words that represent it.

        Returns
        -------
        pandas.DataFrame
            ``sense``, best first; ``score``, the log odds against the best; and ``evidence``.
        """
        return queries.rank_senses(self.state, word, context, senses)

    def taxonomy(
        self, cue: Words | None = None, top: int = 100, *, threshold: float | None = None
    ) -> nx.DiGraph:
        """Return an experimental taxonomy of a cue and its associations.

        Parameters
        ----------
        cue : str or iterable of str, optional
            Without a cue, the taxonomy covers the `top` strongest words.
        top : int
            The number of associations.
        threshold : float, optional
            The minimum subsumption of a link. By default it admits as many pairs as words.

        Returns
        -------
        networkx.DiGraph
            Links labelled "is a" or "equivalent", from narrower to broader words.
        """
        return taxonomy.build_taxonomy(self.state, cue, validate_integer("top", top), threshold)

    def get_weights(self, words: Iterable[str]) -> pd.DataFrame:
        """Return the weights among some words.

        Parameters
        ----------
        words : iterable of str
            Nodes of the memory.

        Returns
        -------
        pandas.DataFrame
            A square table, with 0 where there is no link.
        """
        from knownet.models.memory.ratings import build_weight_table

        return build_weight_table(self.state, [words] if isinstance(words, str) else list(words))

    def compare(
        self,
        ratings: Any,
        *,
        similarities: bool | None = None,
        q: int | None = None,
        r: float = math.inf,
    ) -> dict[str, Any]:
        """Compare PFnet(q, r) of the memory, at distance max w − w, with that of human ratings.

        Parameters
        ----------
        ratings : pandas.DataFrame, path or list of paths
            A square table, or files that ``knownet pathfinder`` reads. Raters are averaged.
        similarities : bool, optional
            Whether large ratings mean close. Required unless the file states it.
        q, r : number
            The parameters of `pathfinder`.

        Returns
        -------
        dict
            The entries of `pathfinding.similarity`, the ``correlation`` of the distances, each
            side's coherence and network, and the ``terms`` used and ``missing``.
        """
        from knownet.models.memory.ratings import compare_with_ratings

        return compare_with_ratings(self.state, ratings, similarities, q, r)

    def export(self, cue: Words | None = None, top: int = 30, *, links: Links = "all") -> nx.Graph:
        """Return the whole network, or the subgraph of a cue and its associations.

        Parameters
        ----------
        cue : str or iterable of str, optional
            Without a cue, the whole network is returned.
        top : int
            The number of associations.
        links : int or "all"
            The number of strongest links to keep for each word.

        Returns
        -------
        networkx.Graph
            An independent copy.
        """
        return self.export_arrays(cue, top, links=links).to_networkx()

    def export_arrays(
        self, cue: Words | None = None, top: int = 30, *, links: Links = "all"
    ) -> GraphArrays:
        """Return the graph of `export` as arrays.

        Parameters
        ----------
        cue, top, links
            As for `export`.

        Returns
        -------
        GraphArrays
            A graph that ``kn.metrics`` accepts without conversion.
        """
        state, links = self.state, validate_integer("links", links, allow_all=True)
        if cue is None:
            return prune_links(state.long_term.to_graph(state.vocabulary.words), links)
        cue_ids, top = queries.resolve_cue(state, cue)[0], validate_integer("top", top)
        return prune_links(queries.build_neighbourhood(state, cue_ids, top), links)

    def info(self) -> dict[str, Any]:
        """Describe the memory.

        Returns
        -------
        dict
            The counts ``documents``, ``nodes``, ``edges``, ``readings``, ``accepted`` and
            ``rejected``; the ``hubs``; and ``seed``, ``parameters``, ``phrases``, ``stop_words``,
            ``language``, ``parser`` and ``split_threshold``.
        """
        state, store = self.state, self.state.documents
        return {
            "documents": len(store.read_counts) - store.read_counts.count(0),
            "nodes": int(state.long_term.is_node.sum()),
            "edges": state.long_term.link_count,
            "readings": sum(store.read_counts),
            "accepted": store.verdicts.count(Verdict.ACCEPTED),
            "rejected": store.verdicts.count(Verdict.REJECTED),
            "hubs": [state.vocabulary.words[i] for i in state.long_term.find_hubs(8)],
            "seed": state.seed,
            "parameters": state.params.model_dump(),
            "phrases": sorted(state.vocabulary.phrases),
            "stop_words": sorted(state.vocabulary.stop_words),
            "language": state.vocabulary.language,
            "parser": state.vocabulary.parser,
            "split_threshold": state.split_threshold,
        }

    def copy(self) -> Memory:
        """Copy the memory.

        Returns
        -------
        Memory
            An independent memory in the same state, which can learn.
        """
        memory_copy = copy.deepcopy(self)
        memory_copy.read_only = False
        return memory_copy

    @classmethod
    def load(cls, path: PathLike) -> Memory:
        """Read a memory file. To modify the file, use `open`.

        Parameters
        ----------
        path : path
            The memory file.

        Returns
        -------
        Memory
            The stored memory.
        """
        if not Path(path).exists():
            raise InputError(f"there is no memory {path}; make one with `knownet memory learn`")
        memory = cls()
        memory.state = storage.read_state(path)
        return memory

    @classmethod
    @contextmanager
    def open(cls, path: PathLike, **settings: Any) -> Iterator[Memory]:
        """Modify or create a memory file in a ``with`` block, while other writers wait.

        Parameters
        ----------
        path : path
            The memory file. It is replaced when the block ends, unless the block raises.
        **settings
            The arguments of `configure`.

        Yields
        ------
        Memory
            The stored memory, or a new one.
        """
        with acquire_write_lock(path):
            memory = cls.load(path) if Path(path).exists() else cls()
            memory.configure(**settings)
            yield memory
            storage.write_state(memory.state, path)

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write a new memory file.

        Parameters
        ----------
        path : path
            The memory file.
        force : bool
            Replace an existing file, and lose its contents.
        """
        with acquire_write_lock(path):
            if Path(path).exists() and not force:
                raise OutputError(f"{path} exists; add to it with Memory.open, or give force=True")
            storage.write_state(self.state, path)

    def _get_writable_state(self) -> MemoryState:
        """Return the state, or raise `EditError` if a simulation owns it."""
        if self.read_only:
            raise EditError("this memory belongs to a simulation; change memory.copy() instead")
        return self.state


def _select_language(
    vocabulary: Vocabulary, language: str | None, parser: PathLike | None
) -> Vocabulary:
    """Return `vocabulary` with `language` and `parser`, where None keeps the current value."""
    if language is None and parser is None:
        return vocabulary
    name = vocabulary.parser if parser is None else parser
    if name is None:
        return vocabulary.with_language(resolve_language_code(str(language)), None)
    code = resolve_pipeline_language(name, language)
    if vocabulary.words and not vocabulary.parser:
        raise ParameterError(
            f"parser={os.fspath(name)!r} gives lemmas, but this memory holds inflected words; "
            "start another memory"
        )
    return vocabulary.with_language(code, os.fspath(name))
