"""An evolving graph: the union of its nodes and links, and their values in each frame."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knownet.errors import InputError
from knownet.graphs.arrays import Columns, Floats, GraphArrays, Ints, Mask

MAX_FRAMES = 300
_MAX_TOTAL_FRAME_SIZE = 1_500_000  # nodes and links, summed over the frames


@dataclass(frozen=True, eq=False)
class Timeline:
    """Frames of one evolving graph. In each matrix, a row is a node or link, a column a frame.

    Parameters
    ----------
    steps : sequence of int
        The step that each frame shows. A frame holds until the next one.
    graph : GraphArrays
        The union of the frames, each attribute at its last value.
    present : numpy.ndarray
        Whether each node exists.
    weights : numpy.ndarray
        Each link's weight; NaN where it does not exist.
    series : mapping of str to numpy.ndarray
        The numeric node attributes that change; NaN where the node does not exist.
    """

    steps: Sequence[int]
    graph: GraphArrays
    present: Mask
    weights: Floats
    series: Mapping[str, Floats]

    @classmethod
    def from_frames(cls, frames: Sequence[GraphArrays], steps: Sequence[int]) -> Timeline:
        """Merge frames. Nodes match by key; links by endpoints and, if parallel, by ``kind``.

        Parameters
        ----------
        frames : sequence of GraphArrays
            The graph at each step.
        steps : sequence of int
            The step of each frame, strictly increasing.

        Returns
        -------
        Timeline
            The merged frames.
        """
        if not frames or len(frames) != len(steps) or any(a >= b for a, b in pairwise(steps)):
            raise InputError("a timeline needs at least one graph, and a rising step for each")
        index: dict[Hashable, int] = {}
        frame_indices = [
            np.array([index.setdefault(node, len(index)) for node in frame.nodes], dtype=np.int64)
            for frame in frames
        ]
        node_count = max(len(index), 1)
        kinds: dict[Hashable, int] = {}
        codes = [
            _encode_links(*pair, node_count, kinds)
            for pair in zip(frames, frame_indices, strict=True)
        ]
        links = np.unique(np.concatenate(codes))
        rows = [np.searchsorted(links, code) for code in codes]

        weights = _stack_frames([frame.weight for frame in frames], rows, len(links))
        weights[weights == 0] = np.nan
        present = np.zeros((len(index), len(frames)), dtype=bool)
        for column, indices in enumerate(frame_indices):
            present[indices, column] = True
        last = _collect_last_values(
            [{"weight": f.weight, **f.edge_data} for f in frames], rows, len(links)
        )
        union = GraphArrays(
            nodes=list(index),
            source=links // node_count % node_count,
            target=links % node_count,
            weight=last.pop("weight").astype(float),
            directed=frames[-1].directed,
            multigraph=any(frame.multigraph for frame in frames),
            node_data=_collect_last_values(
                [frame.node_data for frame in frames], frame_indices, len(index)
            ),
            edge_data=last,
        )
        series = {}
        for name, final in union.node_data.items():
            if final.dtype.kind in "iuf":
                columns = [frame.node_data.get(name, np.nan) for frame in frames]
                values = _stack_frames(columns, frame_indices, len(index))
                if (present & (values != final[:, None])).any():
                    series[name] = values
        return cls(list(steps), union, present, weights, series)

    def get_frame(self, frame_index: int) -> GraphArrays:
        """Return one frame.

        Parameters
        ----------
        frame_index : int
            An index into `steps`.

        Returns
        -------
        GraphArrays
            The graph in that frame.
        """
        values = {name: series[:, frame_index] for name, series in self.series.items()}
        weight = self.weights[:, frame_index]
        graph = replace(self.graph, weight=weight, node_data={**self.graph.node_data, **values})
        return graph.with_links(~np.isnan(weight)).with_nodes(self.present[:, frame_index])


def choose_frame_count(size: int) -> int:
    """Return the default number of frames for a graph with `size` nodes and links."""
    return min(MAX_FRAMES, max(2, _MAX_TOTAL_FRAME_SIZE // max(size, 1)))


def select_frame_steps(last: int, count: int) -> list[int]:
    """Return up to `count` evenly spaced steps from 1, always including `last`."""
    if count >= last:
        return list(range(1, last + 1))
    steps: list[int] = np.rint(np.linspace(last, 1, count)).astype(int).tolist()
    return steps[::-1]


def find_value_runs(values: Floats) -> tuple[Ints, Ints, Ints]:
    """Return the row, first column and last column of each run of equal values other than NaN."""
    is_boundary = np.ones((len(values), values.shape[1] + 1), dtype=bool)
    is_boundary[:, 1:-1] = values[:, 1:] != values[:, :-1]
    is_present = ~np.isnan(values)
    row, first = np.nonzero(is_boundary[:, :-1] & is_present)
    return row, first, np.nonzero(is_boundary[:, 1:] & is_present)[1]


def _encode_links(
    frame: GraphArrays, indices: Ints, node_count: int, kinds: dict[Hashable, int]
) -> Ints:
    """Return an integer per link that identifies it across frames. Adds new kinds to `kinds`."""
    u, v = indices[frame.source], indices[frame.target]
    if not frame.directed:
        u, v = np.minimum(u, v), np.maximum(u, v)
    codes: Ints = u * node_count + v
    if frame.multigraph:
        names = frame.edge_data.get("kind", frame.edge_data.get("label", [None] * len(codes)))
        occurrences: dict[Hashable, int] = {}
        for e, key in enumerate(zip(codes.tolist(), names, strict=True)):
            occurrences[key] = occurrences.get(key, 0) + 1
            codes[e] += (
                kinds.setdefault((key[1], occurrences[key]), len(kinds)) * node_count * node_count
            )
    return codes


def _stack_frames(columns: Sequence[Any], frame_indices: list[Ints], count: int) -> Floats:
    """Return a matrix with `count` rows and a column per frame; missing values are NaN."""
    values = np.full((len(columns), count), np.nan)
    for frame, (column, indices) in enumerate(zip(columns, frame_indices, strict=True)):
        values[frame, indices] = column
    return values.T


def _collect_last_values(
    frames: Sequence[Columns], frame_indices: list[Ints], count: int
) -> dict[str, NDArray[Any]]:
    """Return the last value of each attribute for each of `count` nodes or links."""
    latest = {}
    for name in dict.fromkeys(name for frame in frames for name in frame):
        parts = [
            (f[name], indices)
            for f, indices in zip(frames, frame_indices, strict=True)
            if name in f
        ]
        filled = np.zeros(count, dtype=bool)
        for _, indices in parts:
            filled[indices] = True
        kinds = {column.dtype for column, indices in parts if len(indices)}
        if kinds and filled.all() and all(kind.kind in "iuf" for kind in kinds):
            latest[name] = np.empty(count, np.result_type(*kinds))
        else:
            latest[name] = np.full(count, None, dtype=object)
        for column, indices in parts:
            latest[name][indices] = column
    return latest
