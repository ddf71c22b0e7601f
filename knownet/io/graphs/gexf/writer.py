"""The streaming GEXF writer, which holds one chunk of links in memory at a time."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import networkx as nx
import numpy as np

from knownet.graphs.arrays import (
    AnyGraph,
    GraphArrays,
    build_weight_error,
    is_weighted,
    to_graph_arrays,
    to_object_array,
)
from knownet.graphs.timeline import Timeline
from knownet.io.atomic import write_file_atomically
from knownet.io.files import PathLike
from knownet.io.graphs.builder import UNDIRECTED_FLAG
from knownet.io.graphs.gexf import thinning, values
from knownet.io.graphs.gexf.columns import Piece, format_numbers, join_rows, wrap_nonempty
from knownet.io.graphs.gexf.intervals import IntervalFormatter
from knownet.io.graphs.gexf.values import Column, escape_xml, format_cells

NEGATIVE_COLOR = "#b0307c"

_MAX_CHUNK_SIZE = 2000
_MAX_CHUNK_VALUES = 20_000


def write_gexf(
    graph: AnyGraph, path: PathLike, description: str = "", *, weighted: bool = True
) -> None:
    """Write `graph` as static GEXF, with `description` in the file's metadata.

    ``label``, ``x``, ``y``, ``size`` and ``color`` set the appearance; other attributes become
    columns. Links of weight 0 are omitted. A negative weight is written as its magnitude, with
    the sign in ``signed_weight`` and a colour. Without `weighted`, no weight is written.

    Raises
    ------
    InputError
        If a weight is not finite, or only some links have a weight.
    """
    writer = _GexfWriter(graph, None)
    writer.weighted &= weighted
    writer.write(path, description)


def write_timeline(
    graphs: Timeline | Iterable[nx.Graph],
    path: PathLike,
    steps: Sequence[int] | None = None,
    description: str = "",
) -> None:
    """Write a sequence of graphs as one GEXF file that plays on Gephi's timeline.

    Parameters
    ----------
    graphs : iterable of networkx.Graph or Timeline
        The graph at each step. Time-varying weights and numeric node attributes are written
        with five significant digits; other attributes at their last value.
    path : str or path-like
        The output file, which is replaced atomically.
    steps : sequence of int, optional
        The start time of each graph; by default 1, 2, 3 and so on.
    description : str, optional
        Text for the file's metadata.

    Raises
    ------
    InputError
        If a weight is not finite, or only some links have a weight.
    """
    if isinstance(graphs, Timeline):
        timeline = graphs
    else:
        frames = [to_graph_arrays(graph, edge_data=True) for graph in graphs]
        timeline = Timeline.from_frames(
            frames, range(1, len(frames) + 1) if steps is None else steps
        )
    _GexfWriter(timeline.graph, timeline).write(path, description)


def write_thinned_timeline(timeline: Timeline, path: PathLike, description: str) -> None:
    """Write `timeline`. If it exceeds `thinning.MAX_VALUES`, thin it and state the tolerance."""
    timeline, tolerance = thinning.thin_timeline(timeline, thinning.MAX_VALUES)
    if tolerance:
        # The reader takes the end of a description as the pruning note, so this goes first.
        description = (
            "Changing values are thinned: the error of each is at most "
            f"{100 * tolerance:g}% of its largest magnitude over time. "
            f"The last frame is exact. {description}"
        )
    _GexfWriter(timeline.graph, timeline, exact_final=tolerance > 0).write(path, description)


class _GexfWriter:
    """Two-pass writer: the first pass validates weights and infers column types."""

    def __init__(
        self, graph: AnyGraph, timeline: Timeline | None, *, exact_final: bool = False
    ) -> None:
        self.graph, self.timeline = graph, timeline
        self.arrays = graph if isinstance(graph, GraphArrays) else GraphArrays.without_links(graph)
        self.ids = to_object_array(values.build_unique_ids(self.arrays.nodes).values())
        steps = timeline.steps if timeline else [0]
        self.intervals = IntervalFormatter(steps, exact_final=exact_final)
        self.end = self.intervals.full_interval if timeline else "/>"
        self.chunk_size = max(1, min(_MAX_CHUNK_SIZE, _MAX_CHUNK_VALUES // len(steps)))
        self.kinds: Counter[tuple[str, str, str]] = Counter()

        series = timeline.series if timeline else {}
        self.node_viz, self.node_data = values.split_appearance(self.arrays.node_data, node=True)
        static_data = {k: v for k, v in self.node_data.items() if k != "label" and k not in series}
        self.node_columns = values.infer_columns(values.list_value_types(static_data))
        self.dynamic_ids = {name: str(i) for i, name in enumerate(series, len(self.node_columns))}

        self.weighted = isinstance(graph, GraphArrays) or is_weighted(graph)
        self.signed = bool(timeline and np.fmin.reduce(timeline.weights, None, initial=0))
        types: dict[tuple[Any, type], None] = {}
        for _, links in self._iter_link_chunks():
            for invalid_index in np.flatnonzero(~np.isfinite(links.weight)):
                endpoints = (
                    links.nodes[links.source[invalid_index]],
                    links.nodes[links.target[invalid_index]],
                )
                raise build_weight_error(*endpoints, float(links.weight[invalid_index]))
            self.signed |= bool(links.weight.min() < 0)
            data = values.split_appearance(links.edge_data, node=False)[1]
            types |= dict.fromkeys(values.list_value_types(data))
        reserved = {"label", *(["signed_weight"] if self.signed else [])}
        self.edge_columns = values.infer_columns(pair for pair in types if pair[0] not in reserved)

    def write(self, path: PathLike, description: str) -> None:
        with (
            write_file_atomically(path) as temporary_path,
            temporary_path.open("w", encoding="utf-8", newline="") as file,
        ):
            file.write(self._format_header(description))
            file.write("<nodes>\n")
            labels = self.arrays.labels
            for start in range(0, len(labels), self.chunk_size):
                part = slice(start, start + self.chunk_size)
                file.write(self._format_nodes(part, labels[part]))
            file.write("</nodes>\n<edges>\n")
            for start, links in self._iter_link_chunks():
                file.write(self._format_edges(start, links))
            file.write("</edges>\n</graph>\n</gexf>\n")

    def _iter_link_chunks(self) -> Iterator[tuple[int, GraphArrays]]:
        """Yield each chunk of links with the index of its first link."""
        if isinstance(self.graph, GraphArrays):
            for start in range(0, len(self.graph.weight), self.chunk_size):
                yield start, self.graph.with_links(slice(start, start + self.chunk_size))
            return
        index = {node: i for i, node in enumerate(self.graph)}
        edge_iterator = iter(self.graph.edges(data=True))
        for start in range(0, self.graph.number_of_edges(), self.chunk_size):
            yield start, self.arrays.with_edges(islice(edge_iterator, self.chunk_size), index)

    def _format_header(self, description: str) -> str:
        sign = [("signed_weight", "signed_weight", "double")] if self.signed else []
        series = [(id_, name, "double") for name, id_ in self.dynamic_ids.items()]
        # Gephi animates weights only if this attribute's id is exactly "weight".
        weight = [("weight", "Weight", "double")] if self.timeline else []
        # Gephi Lite reads one declaration a class, so in a timeline every column is dynamic.
        mode = "dynamic" if self.timeline else "static"
        declared = _format_declarations(
            "node", mode, _list_declarations(self.node_columns) + series
        )
        declared += _format_declarations(
            "edge", mode, _list_declarations(self.edge_columns) + weight + sign
        )
        time = ' timeformat="double" timerepresentation="interval"' if self.timeline else ""
        direction = "directed" if self.arrays.directed else "undirected"
        return (
            '<?xml version="1.0" encoding="UTF-8"?>\n'
            '<gexf xmlns="http://gexf.net/1.3" xmlns:viz="http://gexf.net/1.3/viz" version="1.3">\n'
            f"<meta><creator>knownet</creator><description>{escape_xml(description)}</description>"
            f'</meta>\n<graph mode="{mode}"{time} defaultedgetype="{direction}">\n{declared}'
        )

    def _format_nodes(self, part: slice, labels: list[str]) -> str:
        data = {name: column[part] for name, column in self.node_data.items()}
        body, spells = values.format_attvalues(self.node_columns, data, self.end), list[Piece]()
        if self.timeline:
            series = {
                id_: self.timeline.series[name][part] for name, id_ in self.dynamic_ids.items()
            }
            body += self.intervals.format_attvalues(series)
            spells = self.intervals.format_spells(self.timeline.present[part])
        pieces = [
            *(
                '<node id="',
                self.ids[part].tolist(),
                '" label="',
                list(map(escape_xml, labels)),
                '">',
            ),
            *wrap_nonempty("<attvalues>", body, "</attvalues>"),
            *spells,
            *(elements[part] for elements in self.node_viz),
            "</node>\n",
        ]
        return join_rows(pieces, len(labels))

    def _format_edges(self, start: int, links: GraphArrays) -> str:
        if self.timeline:
            weights = self.timeline.weights[start : start + len(links.weight)]
            indices = np.flatnonzero(np.isfinite(weights).any(axis=1))
        else:
            indices = np.flatnonzero(links.weight)
        links = links.with_links(indices)
        viz, data = values.split_appearance(links.edge_data, node=False)
        if (links.weight < 0).any():
            colors, default = (
                viz[0] if viz else [""] * len(indices),
                values.format_color(NEGATIVE_COLOR),
            )
            signs = (links.weight < 0).tolist()
            viz = [
                [
                    color or default * is_negative
                    for color, is_negative in zip(colors, signs, strict=True)
                ]
            ]
        source, target = self.ids[links.source].tolist(), self.ids[links.target].tolist()
        tag: list[Piece] = ['<edge id="', format_numbers(start + indices), '" source="', source]
        tag += ['" target="', target, '"']
        body, spells = values.format_attvalues(self.edge_columns, data, self.end), list[Piece]()
        if self.timeline:
            signed = {"signed_weight": weights[indices]} if self.signed else {}
            body += self.intervals.format_attvalues({"weight": np.abs(weights[indices]), **signed})
            spells = self.intervals.format_spells(~np.isnan(weights[indices]))
        elif self.weighted:
            tag += [' weight="', format_numbers(np.abs(links.weight)), '"']
            if self.signed:
                body += [
                    '<attvalue for="signed_weight" value="',
                    format_numbers(links.weight),
                    '"/>',
                ]
        if "label" in data:
            tag += wrap_nonempty(' label="', [format_cells(data["label"])], '"')
        if UNDIRECTED_FLAG in data:
            tag.append(
                [' type="undirected"' * (flag is True) for flag in data[UNDIRECTED_FLAG].tolist()]
            )
        if links.multigraph:
            tag += wrap_nonempty(' kind="', [self._build_edge_kinds(source, target, links)], '"')
        body = wrap_nonempty("<attvalues>", body, "</attvalues>")
        return join_rows([*tag, ">", *body, *spells, *viz, "</edge>\n"], len(indices))

    def _build_edge_kinds(
        self, source: list[str], target: list[str], links: GraphArrays
    ) -> list[str]:
        """Return a distinct ``kind`` per parallel link; Gephi merges links of equal kind."""
        kinds = []
        for u, v, (*_, data) in zip(source, target, links.edges(), strict=True):
            name = escape_xml(data.get("kind") or data.get("label") or "")
            self.kinds[u, v, name] += 1
            kinds.append(
                f"{name}#{copy_number}" if (copy_number := self.kinds[u, v, name]) > 1 else name
            )
        return kinds


def _list_declarations(columns: list[Column]) -> list[tuple[str, Any, str]]:
    return [(column.id, column.name, column.type) for column in columns]


def _format_declarations(element_class: str, mode: str, columns: list[tuple[str, Any, str]]) -> str:
    lines = "".join(
        f'<attribute id="{id_}" title="{escape_xml(title)}" type="{kind}"/>\n'
        for id_, title, kind in columns
    )
    return lines and f'<attributes class="{element_class}" mode="{mode}">\n{lines}</attributes>\n'
