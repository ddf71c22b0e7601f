"""The result of a run, as tables and graphs that are built on first access."""

import copy
from collections.abc import Callable, Sequence
from functools import cached_property
from numbers import Real
from typing import Any
from weakref import WeakKeyDictionary, WeakSet

import networkx as nx
import numpy as np
import pandas as pd

from knownet.core.edits import Snapshot
from knownet.core.learner import Learner
from knownet.core.state import SimulationState
from knownet.errors import InputError, ParameterError
from knownet.graphs import metrics
from knownet.graphs.arrays import GraphArrays
from knownet.graphs.timeline import Timeline
from knownet.utils.formatting import format_list
from knownet.utils.notebook import NotebookDisplay
from knownet.utils.progress import track_progress
from knownet.utils.threads import limit_blas_threads

_METRICS_OMITTED_FROM_STEPS = ("order", "backward_links", "self_loops")
_MAX_EXACT_PATH_NODES = 4096
_SAMPLED_PATH_SOURCES = 512

# The results that read from each model. They receive a copy of it before it changes.
_attached_results: WeakKeyDictionary[SimulationState, WeakSet[Result]] = WeakKeyDictionary()


class Result(NotebookDisplay):
    """The tables and graphs of a run, as returned by `Simulation.run`.

    For a class, each table covers every learner and starts with a ``learner`` column, while
    `graph` and `timeline` show the first learner. `of` returns the result of any one learner.

    Parameters
    ----------
    model : Simulation
        The simulation to read from.
    numbers : list of int, optional
        The ids of the learners to cover. By default, all.

    Attributes
    ----------
    numbers : list of int
        The ids of the learners. A learner that was removed from the model is not listed, and
        keeps only its rows in `records` and `steps`.
    """

    def __init__(self, model: SimulationState, numbers: list[int] | None = None) -> None:
        self.model = model
        self.numbers = numbers or list(model.learners_by_id)
        if not self.numbers:
            raise InputError("every learner was removed from the model, so it has no result")
        self._covers_all_learners = not numbers
        self._learner_results: dict[int, Result] = {}
        _attached_results.setdefault(model, WeakSet()).add(self)

    def __repr__(self) -> str:
        size = f"{len(self.numbers)} learner(s), {self.model.steps} steps"
        return f"<Result of {self.model.name}: {size}, seed {self.seed}>"

    def of(self, learner: int) -> Result:
        """Return the result of one learner of a class.

        Parameters
        ----------
        learner : int
            The learner's id, which counts from 1.

        Returns
        -------
        Result
            A result whose tables have no ``learner`` column.
        """
        if learner not in self._learner_results:
            if learner not in self.numbers:
                raise ParameterError(
                    f"learner must be {_describe_ids(self.numbers)}, not {learner}"
                )
            if len(self.numbers) == 1 and not self._removed_ids:
                return self
            self._learner_results[learner] = Result(self.model, [learner])
        return self._learner_results[learner]

    @property
    def first_learner_result(self) -> Result:
        """The result of the only learner, or of the first of a class."""
        return self.of(self.numbers[0])

    @property
    def learner(self) -> Learner:
        """The learner that `graph` shows."""
        learner: Learner = self.model.learners_by_id[self.numbers[0]]
        return learner

    @property
    def seed(self) -> int:
        """The seed that reproduces this run."""
        return self.model.seed

    @property
    def graph(self) -> nx.Graph:
        """The final network."""
        return self.first_learner_result._snapshot.graph

    @cached_property
    def nodes(self) -> pd.DataFrame:
        """One row per node: ``Id``, ``Label``, the model's columns and the shared metrics."""
        return self._concatenate(lambda result: build_node_table(result.graph_arrays))

    @cached_property
    def edges(self) -> pd.DataFrame:
        """One row per link: ``Source``, ``Target``, ``Type`` and ``Weight``."""
        return self._concatenate(lambda result: build_edge_table(result.graph_arrays))

    @cached_property
    def steps(self) -> pd.DataFrame:
        """One row per step: the recorded values, and the shared metrics at each frame."""
        table = self._concatenate(
            lambda result: compute_frame_metrics(result.frames, result.frame_steps)
        )
        if "learner" not in table and self._removed_ids:
            table["learner"] = self.numbers[0]
        keys = ["learner", "step"] if "learner" in table else ["step"]
        return self.records.merge(table, how="left", on=keys, suffixes=("", "_of_graph"))

    @cached_property
    def records(self) -> pd.DataFrame:
        """`steps` without the graph metrics, which is fast for a class of any size."""
        learner_ids = {*self.numbers, *self._removed_ids}
        rows = [
            {"learner": learner_id, "step": step, **values}
            for step, learner_id, values in self.model.step_records
            if learner_id in learner_ids
        ]
        table = pd.DataFrame(rows or {"learner": [], "step": []})
        table = table.sort_values(["learner", "step"], ignore_index=True)
        return table if len(learner_ids) > 1 else table.drop(columns="learner")

    @cached_property
    def learners(self) -> pd.DataFrame:
        """One row per learner: its id, parameters and summary."""
        return pd.DataFrame(
            {"learner": learner.unique_id, **learner.params.model_dump(), **summary}
            for learner, summary in zip(self._agents, self._summaries, strict=True)
        )

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The learner's summary. For a class, the mean of each numeric entry."""
        first, *others = self._summaries
        if not others:
            return first
        names = [name for name, value in first.items() if isinstance(value, Real | np.bool_)]
        columns = {name: [row.get(name) for row in self._summaries] for name in names}
        return {name: float(pd.Series(values).mean()) for name, values in columns.items()}

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The model-specific tables by name, such as ``"activation"``."""
        if len(self.numbers) == 1:
            with limit_blas_threads():
                return self.learner.tables()
        return {
            name: self._concatenate(lambda result, name=name: result.tables[name])  # type: ignore[misc]
            for name in self.first_learner_result.tables
        }

    @cached_property
    def notes(self) -> list[str]:
        """The assumptions that were made, and the data that were omitted."""
        model = self.model
        notes = [note for source in model.sources for note in source.notes]
        notes += [*model.input_notes, *self.learner.notes(), model.links_note]
        if len(self.frame_steps) < model.steps:
            notes.append(
                f"Links and graph metrics are kept at {len(self.frame_steps):,} of "
                f"{model.steps:,} steps; --frames changes that."
            )
        return [note for note in notes if note]

    @property
    def frame_steps(self) -> list[int]:
        """The steps at which the network was recorded, which include the last step."""
        start, end = self.learner._creation_step, self.model.steps
        return [*(step for step in self.model.frame_steps if start < step < end), end]

    @cached_property
    def graph_arrays(self) -> GraphArrays:
        """`graph` as arrays."""
        if len(self.numbers) > 1:
            return self.first_learner_result.graph_arrays
        if "frames" in vars(self):
            return self.frames[-1]
        with limit_blas_threads():
            return self.learner.get_network().get_visible_graph(self.model.links)

    @cached_property
    def frames(self) -> list[GraphArrays]:
        """The network at each of `frame_steps`. ``to_networkx()`` converts a frame to a graph."""
        if len(self.numbers) > 1:
            return self.first_learner_result.frames
        steps, network = self.frame_steps, self.learner.get_network()
        with limit_blas_threads():
            if steps[-1] in self.model.frame_steps and steps[-1] > self.learner._creation_step:
                return network.replay(steps, self.model.links)
            return [*network.replay(steps[:-1], self.model.links), self.graph_arrays]

    @cached_property
    def timeline(self) -> Timeline:
        """The frames, aligned by node and by link."""
        return Timeline.from_frames(self.frames, self.frame_steps)

    def check_graph_unmodified(self) -> None:
        """Raise `EditError` if a weight of `graph` was changed, since saving would ignore it."""
        if "_snapshot" in vars(self.first_learner_result):
            self.first_learner_result._snapshot.check()

    @cached_property
    def _snapshot(self) -> Snapshot:
        return Snapshot(self.graph_arrays, self.model.graph_attributes)

    @property
    def _agents(self) -> list[Learner]:
        return [self.model.learners_by_id[learner_id] for learner_id in self.numbers]

    @cached_property
    def _removed_ids(self) -> set[int]:
        """The ids of the learners that have records but are no longer in the model."""
        if not self._covers_all_learners:
            return set()
        return {learner_id for _, learner_id, _ in self.model.step_records} - set(self.numbers)

    @cached_property
    def _summaries(self) -> list[dict[str, Any]]:
        with limit_blas_threads():
            return [learner.summary() for learner in self._agents]

    def _concatenate(self, build_table: Callable[[Result], pd.DataFrame]) -> pd.DataFrame:
        """Return the tables of all learners as one, with a ``learner`` column for a class."""
        if len(self.numbers) == 1:
            return build_table(self)
        tables = {
            learner_id: build_table(self.of(learner_id))
            for learner_id in track_progress(self.numbers, "Learners")
        }
        return pd.concat(tables, names=["learner"]).reset_index("learner").reset_index(drop=True)


def has_attached_results(model: SimulationState) -> bool:
    """Return whether a result may still read from `model`."""
    return model in _attached_results


def detach_results(model: SimulationState) -> SimulationState | None:
    """Give the results that read from `model` a copy of it. Return the copy, if one was needed."""
    results = list(_attached_results.pop(model, ()))
    if not results:
        return None
    model_copy = copy.deepcopy(model)
    for result in results:
        result.model = model_copy
    return model_copy


def build_node_table(graph: GraphArrays) -> pd.DataFrame:
    """Return one row per node, with its attributes and the shared metrics not among them."""
    attributes = {name: column for name, column in graph.node_data.items() if name != "label"}
    node_metrics = {
        name: column for name, column in metrics.by_node(graph).items() if name not in attributes
    }
    return pd.DataFrame(
        {"Id": list(graph.nodes), "Label": graph.labels, **attributes, **node_metrics}
    )


def build_edge_table(graph: GraphArrays) -> pd.DataFrame:
    """Return one row per link, with the column names that Gephi expects."""
    return pd.DataFrame(
        {
            "Source": graph.keys(graph.source),
            "Target": graph.keys(graph.target),
            "Type": "Directed" if graph.directed else "Undirected",
            "Weight": graph.weight,
            **graph.edge_data,
        }
    )


def compute_frame_metrics(frames: Sequence[GraphArrays], steps: Sequence[int]) -> pd.DataFrame:
    """Return the shared metrics of each frame.

    The exact path length takes time proportional to nodes times links. It is therefore estimated
    in large frames other than the last, and the column ``path_length_exact`` marks the others.
    """
    exact_flags = [
        len(frame.nodes) <= _MAX_EXACT_PATH_NODES or frame is frames[-1] for frame in frames
    ]
    rows = []
    for frame, is_exact in zip(track_progress(frames, "Measuring"), exact_flags, strict=True):
        summary = metrics.summary(frame, sources=None if is_exact else _SAMPLED_PATH_SOURCES)
        row = {
            key: value for key, value in summary.items() if key not in _METRICS_OMITTED_FROM_STEPS
        }
        if "strength" in frame.node_data and frame.nodes:  # This includes pruned links.
            row["strength"] = float(frame.node_data["strength"].mean())
        rows.append(row)
    flag_column = {} if all(exact_flags) else {"path_length_exact": exact_flags}
    return pd.DataFrame(rows).assign(**flag_column, step=steps)


def _describe_ids(ids: Sequence[int]) -> str:
    if ids[-1] - ids[0] == len(ids) - 1:
        return f"from {ids[0]} to {ids[-1]}"
    return f"one of {format_list(ids)}"
