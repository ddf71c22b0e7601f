"""The format-independent rules that turn parsed nodes and links into a NetworkX graph."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain
from operator import itemgetter
from typing import Any

import networkx as nx

from knownet.errors import InputError, LimitError
from knownet.graphs.arrays import build_weight_error, to_float
from knownet.utils.names import normalize_label, normalize_name

type Attributes = dict[str, Any]
type Link = tuple[str, str, Attributes]

MAX_LINKS = 5_000_000

UNNAMED = "????"  # CmapTools' placeholder for an unnamed concept or link
UNDIRECTED_FLAG = "undirected"  # the attribute of undirected links in a directed graph

_SERIAL_ID = re.compile(r"(?:(?:::)?[nv]?(\d++)(?:\.0)?)+")
# An exported run's description is "<model>, seed <seed>. <pruning note>".
_PRUNING_NOTE = re.compile(r"(?:^|\. )([^.]{0,200}? \d+ strongest .*)")


@dataclass
class GraphBuilder:
    """Nodes by their id in the file, and links between those ids.

    Attributes
    ----------
    location
        The file name and sheet, for messages.
    directed
        The direction of a graph without links; otherwise each link has its own.
    merge_labels
        Whether labels that differ only in case and white space are one node.
    keep_ids
        Whether ids are the node keys even if they are serial numbers.
    notes
        Messages for ``graph.graph["notes"]``.
    warnings
        The notes that describe assumptions which change results.
    pruning_note
        The value for ``graph.graph["links"]``.
    """

    location: str
    directed: bool = True
    merge_labels: bool = False
    keep_ids: bool = False
    nodes: dict[str, Attributes] = field(default_factory=dict)
    links: list[Link] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    pruning_note: str = ""

    def build_error(self, problem: str, line: int | None = None) -> InputError:
        """Return an error that names the file and `line`."""
        return InputError(f"{self.location}{f', line {line}' if line else ''}: {problem}")

    def add_note(self, text: str) -> None:
        """Record how a documented rule was applied."""
        self.notes.append(f"{self.location}: {text}")

    def add_warning(self, text: str) -> None:
        """Record an assumption that changes results, as both a note and a warning."""
        self.add_note(text)
        self.warnings.append(self.notes[-1])

    def restore_pruning_note(self, description: str) -> None:
        """Keep the part of a file's `description` that says its links were pruned, if any."""
        if match := _PRUNING_NOTE.search(description):
            self.pruning_note = match[1]

    def check_link_count(self, link_count: int) -> None:
        """Raise LimitError if `link_count` exceeds `MAX_LINKS`."""
        if link_count > MAX_LINKS:
            raise LimitError(
                f"{self.location} has more than the limit of {MAX_LINKS:,} links; split it"
            )

    def add_link(self, source: str, target: str, data: Attributes, directed: bool = True) -> None:
        """Add a link and any endpoint that is not yet a node."""
        for endpoint in (source, target):
            if endpoint not in self.nodes:
                self.nodes[endpoint] = {}
        if not directed:
            data[UNDIRECTED_FLAG] = True
        self.links.append((source, target, data))
        self.check_link_count(len(self.links))

    def select_weight_attribute(self, name: str | None) -> None:
        """Use the link attribute `name` as the weight; None removes the weights."""
        available = {key for _, _, data in self.links for key in data}
        if name is not None and name not in available:
            raise self.build_error(
                f"weight_column={name!r} (--weight-column) is not a link attribute; "
                f"the attributes are {sorted(available)}"
            )
        for _, _, data in self.links if name != "weight" else ():
            data.pop("weight", None)
            if name is not None:
                data["weight"] = data.pop(name, None)

    def build(self, concept_map: bool = False, directed: bool | None = None) -> nx.Graph:
        """Return the simplest NetworkX graph type that holds every link of non-zero weight."""
        merge_labels = concept_map or self.merge_labels
        keys, nodes = self._merge_nodes() if merge_labels else self._assign_node_keys()
        links = self.links
        if list(keys) != list(nodes):
            links = [(keys[u], keys[v], data) for u, v, data in links]
        self.note_case_variants(nodes)
        attribute_names = set(chain.from_iterable(map(itemgetter(2), links)))
        if "label" in attribute_names:
            for _, _, data in links:
                label = normalize_label(data.pop("label", ""), merge_labels)
                if label and label != UNNAMED:
                    data["label"] = label
        if "weight" in attribute_names:
            links = self._validate_weights(links)
        if UNDIRECTED_FLAG in attribute_names or directed is False:
            links, directed = self._resolve_direction(links, directed)
        elif directed is None:
            directed = bool(links) or self.directed
        graph = _create_graph(nodes, links, directed)
        if self.notes:
            graph.graph["notes"] = "\n".join(self.notes)
        if self.pruning_note:
            graph.graph["links"] = self.pruning_note
        return graph

    def _merge_nodes(self) -> tuple[dict[str, str], dict[str, Attributes]]:
        """Return keys by id and attributes by key, merging equal labels to the first spelling."""
        keys: dict[str, str] = {}
        spellings: dict[str, str] = {}
        nodes: dict[str, Attributes] = {}
        for id_, data in self.nodes.items():
            label = normalize_label(data.pop("label", ""), True) or normalize_label(id_, True)
            keys[id_] = key = spellings.setdefault(normalize_name(label), label)
            nodes.setdefault(key, data)
        return keys, nodes

    def _assign_node_keys(self) -> tuple[dict[str, str], dict[str, Attributes]]:
        """Return keys by id and attributes by key. Labels replace ids that are serial numbers."""
        names = list(map(normalize_label, self.nodes))
        if names == list(self.nodes) and not any(self.nodes.values()):
            return dict(zip(names, names, strict=True)), self.nodes
        serials = [] if self.keep_ids else [_SERIAL_ID.fullmatch(id_) for id_ in self.nodes]
        use_labels = not self.keep_ids and all(serials)
        # Ids that merely enumerate the nodes are dropped; others may be keys to the user's data.
        is_enumeration = all(int(serial[1][:18]) <= len(serials) for serial in serials if serial)
        labels = [
            normalize_label(data.pop("label", "")) or name
            for name, data in zip(names, self.nodes.values(), strict=True)
        ]
        names = labels if use_labels else names
        reserved, copy_counts = set(names), Counter[str]()
        keys, nodes = {}, {}
        for (id_, data), label, name in zip(self.nodes.items(), labels, names, strict=True):
            key = name
            while key in nodes or (key != name and key in reserved):
                copy_counts[name] += 1
                key = f"{name}#{copy_counts[name] + 1}"
            if use_labels and not is_enumeration and key != id_:
                data.setdefault("id", id_)
            keys[id_], nodes[key] = key, data if key == label else {"label": label, **data}
        return keys, nodes

    def note_case_variants(self, nodes: Iterable[str]) -> None:
        """Add a note if keys differ only in case, which spreadsheet autocorrection can cause."""
        spellings: dict[str, str] = {}
        pairs = [
            (first, key)
            for key in nodes
            if (first := spellings.setdefault(key.lower(), key)) != key
        ]
        if pairs:
            suffix = f" (and {len(pairs) - 1:,} more such pairs)" if pairs[1:] else ""
            first, second = pairs[0]
            self.add_note(
                f"{first!r} and {second!r} differ only in case, and are two nodes{suffix}."
            )

    def _validate_weights(self, links: list[Link]) -> list[Link]:
        """Convert weights to finite floats, and return the links whose weight is not 0."""
        weights: list[Any] = [data.get("weight") for _, _, data in links]
        if set(map(type, weights)) == {float} and all(weights) and math.isfinite(sum(weights)):
            return links
        for u, v, data in links:
            weight = data.get("weight", 1)  # Gephi and Pajek omit a weight of 1
            data["weight"] = to_float(weight)
            if not math.isfinite(data["weight"]):
                raise self.build_error(str(build_weight_error(u, v, weight)))
        nonzero = [link for link in links if link[2]["weight"]]
        if zero_count := len(links) - len(nonzero):
            self.add_note(f"pairs of weight 0 are not links: {zero_count:,} of {len(links):,}.")
        return nonzero

    def _resolve_direction(
        self, links: list[Link], directed: bool | None
    ) -> tuple[list[Link], bool]:
        """Return the links and the graph's direction; `directed` overrides the file's."""
        undirected_count = sum(data.get(UNDIRECTED_FLAG) is True for _, _, data in links)
        file_directed = undirected_count < len(links) if links else self.directed
        if directed is None and file_directed and undirected_count:
            self.add_warning(
                f"{undirected_count} of {len(links)} links are undirected. Each is kept as one "
                f"link, marked {UNDIRECTED_FLAG!r}; read it as directed to have them run both ways."
            )
            return links, True
        result = []
        unpaired: dict[tuple[str, str], list[Attributes]] = {}
        for u, v, data in links:
            if data.get(UNDIRECTED_FLAG) is True:
                del data[UNDIRECTED_FLAG]
                if directed and u != v:
                    result.append((v, u, dict(data)))
            elif directed is False and u != v:  # a link listed in both directions is one link
                if data in (reverse_links := unpaired.get((v, u), [])):
                    reverse_links.remove(data)
                    continue
                unpaired.setdefault((u, v), []).append(data)
            result.append((u, v, data))
        return result, file_directed if directed is None else directed


def _create_graph(nodes: dict[str, Attributes], links: list[Link], directed: bool) -> nx.Graph:
    """Return a simple graph, or a multigraph if two links join the same pair."""
    graph = nx.DiGraph() if directed else nx.Graph()
    graph.add_nodes_from(nodes.items() if any(nodes.values()) else nodes)
    # `adjacency` yields NetworkX's own neighbour dicts. Filling them takes a third of the time
    # of `add_edges_from`; test_graph_formats.py checks that both give the same graph.
    successors = dict(graph.adjacency())
    predecessors = dict(graph.reverse(copy=False).adjacency()) if directed else successors
    for u, v, data in links:
        if successors[u].setdefault(v, data) is not data:
            multigraph = nx.MultiDiGraph() if directed else nx.MultiGraph()
            multigraph.add_nodes_from(nodes.items())
            multigraph.add_edges_from(links)
            return multigraph
        predecessors[v][u] = data
    return graph


def parse_typed_value(text: str, type_name: str | None) -> Any:
    """Parse `text` as a GEXF or GraphML type; return it unchanged if it does not conform."""
    try:
        if type_name in ("int", "integer", "long", "short", "byte", "biginteger"):
            return int(text)
        if type_name in ("float", "double", "bigdecimal"):
            return float(text)
    except ValueError:
        return text
    if type_name == "boolean":
        return text.strip().lower() in ("true", "1")
    return text


def rename_attribute(data: Attributes, name: str, *aliases: str) -> None:
    """Rename the first of `aliases` in `data` to `name`, unless `name` is already present."""
    for alias in aliases:
        if name not in data and alias in data:
            data[name] = data.pop(alias)


def parse_position(x: object, y: object, *, downward: bool = False) -> Attributes:
    """Return ``x`` and ``y`` if both are numbers, negating y if the file's axis is `downward`."""
    x, y = to_float(x), to_float(y)
    return {"x": x, "y": 0.0 - y if downward else y} if math.isfinite(x + y) else {}


def transpose_attributes(columns: dict[str, list[Any]], row_count: int) -> list[Attributes]:
    """Return one attribute dict per row, omitting None."""
    (name, values), *others = columns.items() or [("", [None] * row_count)]
    rows = [{} if value is None else {name: value} for value in values]
    for name, values in others:
        for row, value in zip(rows, values, strict=True):
            if value is not None:
                row[name] = value
    return rows
