"""The Mesa agent that reads one document or section per step into long-term memory."""

from typing import Any, Protocol

import networkx as nx
import pandas as pd

from knownet.core.learner import Learner, LearnerModel
from knownet.core.panels import Panel
from knownet.errors import ParameterError
from knownet.graphs.arrays import GraphArrays
from knownet.graphs.timeline import Timeline
from knownet.models.memory import reporting
from knownet.models.memory.documents import Section
from knownet.models.memory.memory import Memory
from knownet.models.memory.network import MemoryNetwork
from knownet.models.memory.parameters import MemoryParameters


class ReaderModel(LearnerModel, Protocol):
    """The attributes of `AssociativeMemory` that a `DocumentReader` uses."""

    replay: int
    sections: list[Section]
    initial_memory: Memory


class DocumentReader(Learner[MemoryParameters, MemoryNetwork, ReaderModel]):
    """A learner whose `graph` is long-term memory.

    Parameters
    ----------
    model, params, rng
        As for `Learner`.

    Attributes
    ----------
    memory : Memory
        The current long-term memory, which can be queried and saved.
    """

    def setup(self) -> None:
        """Copy the model's initial memory, and give it this learner's parameters and seed."""
        initial = self.model.initial_memory
        # The first learner draws the same numbers as `Memory(rng=seed)`, so their results agree.
        seed = self.model.seed if self.unique_id == 1 else int(self.rng.integers(2**63))
        self.memory = initial.copy()
        self.memory.configure(rng=seed, **self.params.model_dump())
        self.memory.read_only = True
        self.network = MemoryNetwork(self.memory.state, initial.state.long_term)
        self._new_link_count = 0

    def step(self) -> None:
        """Read the next document, or the next section of a long one.

        Retrieve words for each paragraph, link all words into a working memory, and add its links
        to long-term memory. The `equations` module states the rules of each stage.
        """
        state, section = self.network.state, self.model.sections[self.model.steps - 1]
        buffer = state.fill_buffer(section)
        working_memory = state.grow_working_memory(section, buffer)
        self._new_link_count = state.update_long_term_memory(working_memory)
        self.network.history.append(working_memory)

    def working_memory(self, step: int | None = None) -> nx.Graph:
        """Return the working memory of a document.

        Parameters
        ----------
        step : int, optional
            The step, from 1, in which the document was read. By default, the latest.

        Returns
        -------
        networkx.Graph
            Each node has its acting ``order`` and its ``kind``, "read" or "retrieved".
        """
        return self._build_working_graph(step).to_networkx()

    def growth(self, step: int | None = None) -> Timeline:
        """Return the growth of a document's working memory, one word per step.

        Parameters
        ----------
        step : int, optional
            The step, from 1, in which the document was read. By default, the latest.

        Returns
        -------
        Timeline
            The input for ``kn.write_timeline``.
        """
        return reporting.build_growth_timeline(self._build_working_graph(step))

    @property
    def replay_step(self) -> int:
        """The step whose working memory a saved run replays."""
        return min(self.model.replay, len(self.network.history))

    def record(self) -> dict[str, Any]:
        """Describe the document just read.

        Returns
        -------
        dict
            ``document``, ``working_nodes``, ``working_edges`` and ``known_share``.
        """
        return reporting.summarize_step(self.network.history[-1], self._new_link_count)

    def summary(self) -> dict[str, Any]:
        """Describe long-term memory.

        Returns
        -------
        dict
            ``documents``, ``nodes``, ``edges`` and ``mean_degree``.
        """
        return reporting.summarize_memory(self.memory)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Build the model's result tables.

        Returns
        -------
        dict
            ``activation``: each word's degree in working memory, divided by the maximum.
        """
        return reporting.build_tables(self.network.history, self.memory.state.vocabulary.words)

    def panels(self) -> list[Panel]:
        """Build the model's report panels.

        Returns
        -------
        list of Panel
            The associations of the strongest words, and the retrieved words.
        """
        return reporting.build_panels(self.memory, self.network.history)

    def timelines(self) -> dict[str, Timeline]:
        """Build the model's further timelines.

        Returns
        -------
        dict
            ``working_memory``: the `growth` of the replayed document.
        """
        return {"working_memory": self.growth(self.replay_step)} if self.network.history else {}

    def _build_working_graph(self, step: int | None) -> GraphArrays:
        """Return the working memory of `step`, or of the latest step if it is None."""
        history = self.network.history
        if not history:
            raise ParameterError("no document has been read yet; call step() or run() first")
        if step is not None and not 1 <= step <= len(history):
            raise ParameterError(f"step must be from 1 to {len(history)}, not {step}")
        working_memory = history[-1 if step is None else step - 1]
        return working_memory.to_graph(self.memory.state.vocabulary.words)
