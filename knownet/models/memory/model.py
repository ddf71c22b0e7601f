"""The Mesa model: one reader or a class, reading one document or section per step."""

import os
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import networkx as nx

from knownet.core.display import Display, Passage
from knownet.core.priors import PriorKnowledge
from knownet.core.result import Result
from knownet.core.simulation import Simulation
from knownet.errors import InputError, ParameterError
from knownet.io.documents.corpus import Corpus
from knownet.io.files import PathLike
from knownet.io.tables.word_lists import WordList
from knownet.models.memory import reporting
from knownet.models.memory.documents import DocumentBatch
from knownet.models.memory.learner import DocumentReader
from knownet.models.memory.memory import Memory
from knownet.models.memory.parameters import MemoryParameters
from knownet.samples import sample
from knownet.text.corpora import get_text_language, load_corpus
from knownet.text.parser.pipeline import get_pipeline_settings
from knownet.text.vocabulary import load_built_in_stop_words
from knownet.text.word_priors import match_words
from knownet.utils.validation import check_memory_limit, validate_integer

_BYTES_PER_READER, _BYTES_PER_WORD_OR_LINK = 80_000, 160
# Above either size, the graphs of `learn_with_result` are pruned to `_PRUNED_LINKS` per word.
_MAX_UNPRUNED_LINKS, _MAX_UNPRUNED_CHARACTERS, _PRUNED_LINKS = 500_000, 1_500_000, 5


class NoNewDocumentsError(InputError):
    """Every document has been read before."""


class AssociativeMemory(Simulation[DocumentReader]):
    """Working and long-term memory, learned from documents.

    Parameters
    ----------
    documents : path, list, mapping or Text, optional
        A file or directory, a list of paths or of texts, a mapping of names to texts, or a
        `Text`. By default, a small sample.
    memory : Memory or path, optional
        A memory to continue from, with its settings. It is copied, not modified.
    stop_words : list of str or path, optional
        Replaces the built-in stop list. A file has one entry per line.
    extra_stop_words : list of str or path, optional
        Adds to the stop list.
    phrases : list of str or path, optional
        Word sequences that each count as one word.
    language : str, optional
        A code such as ``"de"``. It selects the built-in stop list, and a document in another
        language is refused. By default that of the parser or the `Text`, or else English.
    parser : str or path, optional
        A spaCy pipeline, whose lemmas become the nodes.
    split_threshold : int, optional
        A document of more content words is read in sections. By default 15,000.
    again : bool
        Also read documents whose text has been read before.
    replay : int, optional
        The step whose working memory a saved run replays. By default, the last.
    **options
        The fields of `MemoryParameters`, and the options of every `Simulation`: ``rng``,
        ``learners``, ``vary``, ``prior``, ``links`` and ``frames``.

    Examples
    --------
    >>> model = AssociativeMemory(["The writer Hemingway.", "Hemingway, a writer."], rng=1)
    >>> list(model.run().graph.edges(data="weight"))
    [('writer', 'hemingway', 2.0)]
    """

    name = "memory"
    learner_class = DocumentReader
    parameter_class = MemoryParameters

    def __init__(
        self,
        documents: Any = None,
        *,
        memory: Memory | PathLike | None = None,
        stop_words: WordList | None = None,
        extra_stop_words: WordList | None = None,
        phrases: WordList | None = None,
        language: str | None = None,
        parser: PathLike | None = None,
        split_threshold: int | None = None,
        again: bool = False,
        replay: int | None = None,
        **options: Any,
    ) -> None:
        corpus = load_corpus(sample("almanac.jsonl") if documents is None else documents)
        if isinstance(memory, str | os.PathLike):
            memory = Memory.load(memory)
        if not isinstance(memory, Memory | None):
            raise InputError(f"memory must be a Memory or the path of one, not {memory!r}")
        self.initial_memory = Memory() if memory is None else memory.copy()
        self._corpus = None if hasattr(documents, "passages") else corpus
        if phrases is None:  # a Text has its own phrases
            phrases = getattr(documents, "settings", {}).get("phrases")
        if parser is None and memory is None:
            parser = getattr(documents, "settings", {}).get("parser")
        self.initial_memory.configure(
            stop_words=stop_words,
            extra_stop_words=extra_stop_words,
            phrases=phrases,
            language=language or get_text_language(documents),
            parser=parser,
            split_threshold=split_threshold,
        )
        state = self.initial_memory.state
        if memory is not None:
            options = state.params.model_dump(exclude=set(options.get("vary") or ())) | options
            options["rng"] = state.seed if options.get("rng") is None else options["rng"]

        self.batch = state.documents.encode_corpus(corpus, state.vocabulary, again)
        self.sections = [s for entry in self.batch.entries for s in state.split_sections(entry)]
        if not (step_count := len(self.sections)):
            raise NoNewDocumentsError("the memory has every document already; give again=True")
        self.replay = step_count if replay is None else validate_integer("replay", replay)
        if self.replay > step_count:
            raise ParameterError(f"replay must be from 1 to {step_count:,}, not {replay}")
        self.title, self.sources, self.again = corpus.title, corpus.sources, again
        self.input_notes = reporting.build_input_notes(self.batch)
        self.input_notes += reporting.describe_sections(self.sections)
        super().__init__(step_count, **options)

    @property
    def memory(self) -> Memory:
        """The current long-term memory of `learner`, which can be queried and saved."""
        return self.learner.memory

    def working_memory(self, step: int | None = None) -> nx.Graph:
        """Return the working memory that `learner` grew for a document.

        Parameters
        ----------
        step : int, optional
            The step, from 1, in which the document was read. By default, the latest.

        Returns
        -------
        networkx.Graph
            Each node has its acting ``order`` and its ``kind``, "read" or "retrieved".
        """
        return self.learner.working_memory(step)

    def setup(self, parameters: Sequence[MemoryParameters]) -> None:
        """Raise `LimitError` if a class of readers would exceed the memory limit.

        Parameters
        ----------
        parameters : sequence of MemoryParameters
            The parameters of each reader.
        """
        if (reader_count := len(parameters)) > 1:
            size = _BYTES_PER_READER + _BYTES_PER_WORD_OR_LINK * sum(self._estimate_final_size())
            remedy = "use fewer learners or documents"
            check_memory_limit(reader_count * size, f"{reader_count:,} readers", remedy)

    def estimate_frame_size(self) -> int:
        """Estimate the size of the last frame.

        Returns
        -------
        int
            The number of nodes plus the number of visible links.
        """
        word_count, link_count = self._estimate_final_size()
        if self.links != "all":
            link_count = min(link_count, word_count * self.links)
        return word_count + link_count

    def get_loaded_input(self) -> Corpus | None:
        """Return the input for reuse in a sweep.

        Returns
        -------
        Corpus or None
            None if the input was a `Text`.
        """
        return self._corpus

    def get_input_settings(self) -> dict[str, Any]:
        """Return the input settings for ``run.json``.

        Returns
        -------
        dict
            ``phrases``, ``stop_words``, ``language``, any parser, ``split_threshold``, ``again``
            and ``documents_before``.
        """
        info = self.initial_memory.info()
        is_built_in = set(info["stop_words"]) == load_built_in_stop_words(info["language"])
        return {
            "phrases": info["phrases"],
            "stop_words": "built-in" if is_built_in else info["stop_words"],
            "language": info["language"],
            **(get_pipeline_settings(info["parser"]) if info["parser"] else {}),
            "split_threshold": info["split_threshold"],
            "again": self.again,
            "documents_before": info["documents"],
        }

    def display(self) -> Display:
        """Describe how the report shows the run.

        Returns
        -------
        Display
            The titles, charts and the opening of each document.
        """
        section = self.sections[self.learner.replay_step - 1]
        return reporting.build_display(self.title, self._passages, section.name)

    @cached_property
    def _passages(self) -> list[Passage]:
        vocabulary = self.initial_memory.state.vocabulary
        return reporting.build_passages(self.batch, self.sections, vocabulary)

    def _match_prior(self, prior: PriorKnowledge) -> PriorKnowledge:
        vocabulary = self.initial_memory.state.vocabulary
        return match_words(prior, vocabulary.words, vocabulary.language)

    def _estimate_final_size(self) -> tuple[int, int]:
        """Return the approximate numbers of words and links of a reader after the last step."""
        state = self.initial_memory.state
        token_count = sum(len(document.tokens) for document in self.batch.entries)
        return len(state.vocabulary.words), state.long_term.link_count + 3 * token_count


def learn_with_result(
    memory: Memory, corpus: Corpus, **options: Any
) -> tuple[DocumentBatch, Result | None]:
    """Run `Memory.learn` as a simulation. The result is None if no document is new.

    `options` are those of `AssociativeMemory`. The graphs of a large memory are pruned by default.
    """
    character_count = sum(len(p) for document in corpus.documents for p in document.paragraphs)
    link_count = memory.state.long_term.link_count
    is_large = character_count > _MAX_UNPRUNED_CHARACTERS or link_count > _MAX_UNPRUNED_LINKS
    if is_large and options.get("links") is None:
        options["links"] = _PRUNED_LINKS
    try:
        model = AssociativeMemory(corpus, memory=memory, **options)
    except NoNewDocumentsError:
        return memory.learn(corpus), None
    result = model.run()
    memory.state = model.memory.state
    return model.batch, result
