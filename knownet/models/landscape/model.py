"""The Mesa model of LS-R: one reader or a class, reading one cycle of a text in each step."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, override

import numpy as np

from knownet.core.display import Display
from knownet.core.priors import PriorKnowledge
from knownet.core.simulation import Simulation
from knownet.errors import InputError, LimitError, ParameterError
from knownet.io.files import PathLike
from knownet.models.landscape.learner import Reader, precompute_cycles
from knownet.models.landscape.network import check_link_limit, count_max_links
from knownet.models.landscape.parameters import LandscapeParameters
from knownet.models.landscape.reporting import RecallPrediction, build_display
from knownet.models.landscape.typed_connections import (
    TypedConnections,
    compute_input_levels,
    load_connections,
)
from knownet.models.landscape.windows import plan_windows
from knownet.samples import sample
from knownet.text.propositions import Propositions
from knownet.text.reading import load_text, read_text
from knownet.text.spaces.loading import (
    Space,
    check_space_language,
    describe_unknown_words,
    find_unknown_words,
    load_space,
    resolve_language,
)
from knownet.text.spaces.similarity import Similarity
from knownet.text.units import Text
from knownet.text.word_priors import match_words
from knownet.utils.validation import check_memory_limit

MAX_UNITS = 15_000
MAX_UNITS_IN_WINDOWS = 100_000


def is_space_disabled(space: Any) -> bool:
    """Return whether `space` is the string ``"none"``, which disables the semantic space."""
    return isinstance(space, str) and space.lower() == "none"


class Landscape(Simulation[Reader]):
    """The revised Landscape model of reading (LS-R).

    Parameters
    ----------
    text : Text or path, optional
        A file, or the result of `read_text`, `Text.from_prose` or `Text.from_cycles`. By default,
        a sample story.
    similarity : array_like, DataFrame or path, optional
        Cosines between the units, in place of the space: a square array in the order of
        ``text.units``, a labelled DataFrame, or the path of a table.
    space : Space or path, optional
        The path of a trained space or of word2vec or GloVe text vectors, or anything with an
        ``embed(texts)`` method. By default WordLlama, which is English. ``"none"`` leaves
        semantic knowledge out (κ = 0).
    connections : DataFrame or path, optional
        The original model's typed connections: a table with ``source``, ``target`` and ``type``,
        or its path. They work on top of the space, or with ``space="none"`` in its place.

    Examples
    --------
    >>> text = Text.from_cycles([["rain"], ["flood"]])
    >>> model = Landscape(text, similarity=[[1, 0.5], [0.5, 1]])
    >>> model.run().nodes[["Id", "activation", "strength"]].round(3)
          Id  activation  strength
    0   rain       0.199     0.679
    1  flood       1.000     0.679
    """

    name = "landscape"
    learner_class = Reader
    parameter_class = LandscapeParameters
    default_links = 3
    is_deterministic = True

    def __init__(
        self,
        text: Text | Propositions | PathLike | None = None,
        *,
        similarity: Any = None,
        space: Space | PathLike | None = None,
        connections: Any = None,
        **options: Any,
    ) -> None:
        if similarity is not None and space is not None:
            raise ParameterError("similarity and space cannot both be set; give only one of them")
        self._similarity = similarity
        self._space = (
            None if is_space_disabled(space) or similarity is not None else load_space(space)
        )
        if is_space_disabled(space):
            if "semantic_strength" in {*options, *(options.get("vary") or ())}:
                raise ParameterError(
                    "semantic_strength needs a space, so it cannot be set when space='none'"
                )
            options["semantic_strength"] = 0
        if text is None:
            text = read_text(sample("lighthouse.txt"))
        text = load_text(text, resolve_language(self._space, None))
        if isinstance(text, Propositions):
            raise InputError(
                "a table of propositions is for --model ci or ceci (ConstructionIntegration or "
                "CECI in Python); Landscape takes prose, or a table with cycle and text"
            )
        self.prediction = RecallPrediction(text, self._space)
        typed_connections: TypedConnections = {}
        if connections is not None:
            text, typed_connections = load_connections(text, connections)
        self.text, self.input_levels = text, compute_input_levels(text, typed_connections)
        super().__init__(len(text.cycles), **options)

    @override
    def setup(self, parameters: Sequence[LandscapeParameters]) -> None:
        """Check the size limits, and compute the cosines that all readers share.

        Parameters
        ----------
        parameters : sequence of LandscapeParameters
            The parameters of each learner.
        """
        self._check_size(Counter(params.window for params in parameters))
        text, space = self.text, self._space
        self.unknown_words: list[str] = []
        if space is not None:
            check_space_language(space, text.wording, text.language, text.title)
            self.cosines = Similarity.from_space(text.labels, space)
            self.unknown_words = find_unknown_words(space, text.labels, text.title)
        elif isinstance(self._similarity, Similarity):
            self.cosines = self._similarity
        elif self._similarity is not None:
            self.cosines = Similarity.from_table(text.labels, self._similarity)
        else:
            self.cosines = Similarity(np.zeros((len(text.units), 1)), True, "none")
        del self._similarity, self._space
        self.sources = (*text.sources, *self.cosines.sources, *getattr(space, "sources", ())[:1])
        self.input_notes = (*text.notes, *describe_unknown_words(self.unknown_words))

    @override
    def step(self) -> None:
        """Advance every reader by one cycle."""
        if self.steps == 1:
            precompute_cycles(self, self.learners)
        super().step()

    @override
    def _match_prior(self, prior: PriorKnowledge) -> PriorKnowledge:
        prior = match_words(prior, self.text.units, self.text.language)
        if (unit_count := len({*self.text.units, *prior.graph.nodes})) > MAX_UNITS:
            raise LimitError(
                f"{self.text.title} and its prior have {unit_count:,} units, and the limit is "
                f"{MAX_UNITS:,}; give a part of the prior, such as memory.export(cue, top=500)"
            )
        remedy = "use fewer learners, or a smaller prior"
        bytes_per_reader = 2 * unit_count**2 + 48 * len(prior.graph.weight)
        check_memory_limit(len(self.learners) * bytes_per_reader, "the prior", remedy)
        return prior

    def _check_size(self, readers_by_window: Counter[int | None]) -> None:
        """Raise `LimitError` if the text exceeds the limits on units, memory or links."""
        text, unit_count = self.text, len(self.text.units)
        if unit_count > MAX_UNITS and None in readers_by_window:
            raise LimitError(
                f"{text.title} has {unit_count:,} units, and the exact model takes at most "
                f"{MAX_UNITS:,}; read it in windows with --window 2000 (window=2000 in Python)"
            )
        if unit_count > MAX_UNITS_IN_WINDOWS:
            raise LimitError(
                f"{text.title} has {unit_count:,} units, and even --window takes at most "
                f"{MAX_UNITS_IN_WINDOWS:,}; split it into parts"
            )
        required_bytes = 0
        for window_size, reader_count in readers_by_window.items():
            windows = plan_windows(self.input_levels, unit_count, window_size)
            history_bytes = 8 * sum((w.stop - w.start) * len(w.units) for w in windows)
            kernel_bytes = 2 * max(len(w.units) for w in windows) ** 2
            required_bytes += reader_count * (history_bytes + kernel_bytes)
        remedy = "use fewer learners, or a --window of fewer units"
        check_memory_limit(required_bytes, f"reading {text.title}", remedy)
        check_link_limit(unit_count, self.links)

    @override
    def estimate_frame_size(self) -> int:
        """Estimate the cost of one frame, which sets the default ``frames``.

        Returns
        -------
        int
            The approximate number of nodes and links.
        """
        return len(self.text.units) + count_max_links(len(self.text.units), self.links)

    @override
    def get_input_settings(self) -> dict[str, Any]:
        """Return the input settings for ``run.json``.

        Returns
        -------
        dict
            The segmentation options, the language and the source of the cosines.
        """
        text = self.text
        return {**text.settings, "language": text.language, "similarity": self.cosines.name}

    @override
    def display(self) -> Display:
        """Return the settings for the report and the figures.

        Returns
        -------
        Display
            The titles, charts and file descriptions.
        """
        return build_display(self.text, has_cosines=self.cosines.name != "none")
