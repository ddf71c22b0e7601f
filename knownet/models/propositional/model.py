"""The base of the CI and CECI models: loading of their input, and checks of its size."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

import pandas as pd

from knownet.core.display import Display
from knownet.core.priors import PriorKnowledge, is_shared_prior, load_prior
from knownet.core.simulation import Simulation
from knownet.errors import LimitError, ParameterError
from knownet.io.files import PathLike
from knownet.models.propositional import reporting
from knownet.models.propositional.learner import PropositionReader
from knownet.models.propositional.nodes import NodeTable
from knownet.models.propositional.overrides import Overrides, load_overrides
from knownet.models.propositional.priors import (
    add_concept_links,
    is_concept_prior,
    match_propositions,
)
from knownet.models.propositional.protocols import ProtocolInput, Protocols, load_protocols
from knownet.models.propositional.scoring import match_ids, validate_protocols
from knownet.samples import sample
from knownet.text.proposition_content import get_notations
from knownet.text.propositions import Propositions
from knownet.text.reading import load_text
from knownet.text.units import Text
from knownet.utils.formatting import format_names
from knownet.utils.validation import check_memory_limit, validate_integer

type TextInput = Propositions | Text | pd.DataFrame | PathLike | None

MAX_CYCLE_SIZE = 1_000
DEFAULT_REPLAY_COUNT = 12  # cycles whose iterations are saved


class PropositionModel[ReaderT: PropositionReader[Any, Any, Any]](Simulation[ReaderT]):
    """The input, limits and display that CI and CECI share.

    Parameters
    ----------
    text : Propositions, Text, pandas.DataFrame or path, optional
        The propositions or a table of them. For prose, each clause approximates a proposition.
        By default, the paper's example about heat, with the priors of Reader-1.
    overrides : dict or path, optional
        Weights to set by pair of ids, such as ``{("K1", "T1"): 0.3}``, or the path of a table of
        them. In CI they are entries of W; in CECI, links that are known before reading.
    protocol : path, iterable of str or dict, optional
        The ids that people recalled, to score the reader against; see `score_recall`.
    replay : int or iterable of int, optional
        The steps whose iterations are saved with the run. By default, the first 12.
    encoding : str, optional
        The encoding of input files that are neither Unicode nor in the Windows code page.
    """

    is_deterministic = True
    subtitle: ClassVar[str]
    directed: ClassVar[bool]
    nodes: NodeTable
    recall_help: str

    def __init__(
        self,
        text: TextInput = None,
        *,
        overrides: Overrides | None = None,
        protocol: ProtocolInput | None = None,
        replay: int | Iterable[int] | None = None,
        encoding: str | None = None,
        **options: Any,
    ) -> None:
        self._language = text.language if isinstance(text, Text) else "en"
        text = _load_propositions(text, encoding)
        if is_shared_prior(options.get("prior")):
            options["prior"] = prior = load_prior(options["prior"])
            if is_concept_prior(prior, text):
                text, options["prior"] = add_concept_links(prior, text, self._language)
        self.text = text
        self.sources = list(text.sources)
        self.input_notes: list[str] = list(text.notes)
        self.overrides: dict[tuple[int, int], float] = {}
        self.protocols: Protocols = {}
        if overrides is not None:
            self.overrides, sources = load_overrides(
                overrides, text, directed=self.directed, encoding=encoding
            )
            self.sources += sources
        if protocol is not None:
            self.protocols, sources = load_protocols(protocol, encoding, text)
            self.sources += sources
            self._check_protocols()
        super().__init__(len(text.cycles), **options)
        self.replay = self._select_replay_steps(replay)

    def setup(self, parameters: Sequence[Any]) -> None:
        text = self.text
        self.total_steps = len(text.cycles) * max(params.readings for params in parameters)
        sizes = [
            len({*cycle, *(j for i in cycle for j in text.rivals.get(i, ()))})
            for cycle in text.cycles
        ]
        if (max_size := max(sizes)) > MAX_CYCLE_SIZE:
            first_id = text.ids[text.cycles[sizes.index(max_size)][0]]
            raise LimitError(
                f"{text.title}: the cycle of {first_id} would hold {max_size:,} propositions, "
                f"and the limit is {MAX_CYCLE_SIZE:,}; spread them over more cycles"
            )
        extra_size = 1 + max(params.buffer_size for params in parameters)
        bytes_per_reading = sum(3000 + 40 * (size + extra_size) ** 2 for size in sizes)
        required_bytes = bytes_per_reading * sum(params.readings for params in parameters)
        check_memory_limit(
            required_bytes, f"reading {text.title}", "use fewer learners or readings"
        )
        self._frame_size = sum(3 * size + (size + extra_size) ** 2 for size in sizes)

    def estimate_frame_size(self) -> int:
        return int(self._frame_size)

    def get_input_settings(self) -> dict[str, Any]:
        ids = self.text.ids
        overrides = [[ids[i], ids[j], weight] for (i, j), weight in self.overrides.items()]
        return {**self.text.settings, "overrides": overrides, "replay": self.replay}

    def display(self) -> Display:
        return reporting.build_display(
            self.text, self.subtitle, self.learner.recall_name, self.total_steps, self.replay
        )

    def _match_prior(self, prior: PriorKnowledge) -> PriorKnowledge:
        if get_notations(prior.graph):
            return match_propositions(prior, self.nodes, self._language)
        if is_concept_prior(prior, self.text):
            raise ParameterError(
                f"no node of a learner's prior is an id in {self.text.title}; links between "
                "concepts become K propositions, which all learners share, so give one prior"
            )
        return prior

    def _check_protocols(self) -> None:
        validate_protocols(self.text.ids, self.protocols)
        recalled = [name for ids in self.protocols.values() for name in ids]
        if unknown := match_ids(self.text.ids, recalled)[1]:
            self.input_notes.append(
                f"Recalled, but not among the propositions, and so scored as missed: "
                f"{format_names(unknown)}."
            )

    def _select_replay_steps(self, replay: int | Iterable[int] | None) -> list[int]:
        if replay is None:
            return list(range(1, min(DEFAULT_REPLAY_COUNT, self.total_steps) + 1))
        requested_steps = (
            replay if isinstance(replay, Iterable) and not isinstance(replay, str) else [replay]
        )
        steps = sorted({validate_integer("replay", step) for step in requested_steps})
        if steps and steps[-1] > self.total_steps:
            raise ParameterError(f"replay must be from 1 to {self.total_steps}, not {steps[-1]}")
        return steps


def _load_propositions(source: TextInput, encoding: str | None) -> Propositions:
    if isinstance(source, pd.DataFrame):
        return Propositions.from_rows(source)
    text = load_text(sample("heat.csv") if source is None else source, encoding=encoding)
    return Propositions.from_text(text) if isinstance(text, Text) else text
