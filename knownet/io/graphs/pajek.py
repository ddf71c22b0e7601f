"""Pajek's .net and .paj: arcs, edges, their list forms, matrices and named relations."""

import math
import re
from itertools import compress
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np

from knownet.errors import LimitError
from knownet.graphs.arrays import to_float
from knownet.io.graphs.builder import Attributes, GraphBuilder, parse_position
from knownet.io.graphs.values import (
    LinkColumns,
    NodeLabel,
    build_export_graph,
    get_labels,
    get_screen_positions,
)
from knownet.utils.names import normalize_label

MAX_VERTICES = 2_000_000

_TOKEN = re.compile(r'"((?:\\"(?=.*")|[^"])*)"|(\S+)')
_ESCAPES = {"\\n": "\n", '\\"': '"', "&amp;": "&"}
_ESCAPED = re.compile(r'\\n|\\"|&amp;|&#(\d{1,5});')
_UNSAFE = re.compile(r'["\\\x00-\x1f]|&(?=#|amp;)')
_WEIGHT = re.compile(r"[-+.\d]|(?:nan|inf)$", re.IGNORECASE)
_LINK_SECTIONS = ("*arcs", "*edges", "*arcslist", "*edgeslist")


def read_pajek(text: str, location: str) -> list[GraphBuilder]:
    """Parse each network in `text`, skipping a project's partitions and vectors."""
    GraphBuilder(location).check_link_count(text.count("\n") - MAX_VERTICES)
    networks: list[_NetworkParser] = []
    section, in_network, relation = "", True, ""
    max_vertex_count = MAX_VERTICES
    for line_number, content in enumerate(text.split("\n"), 1):
        tokens = _split_tokens(content)
        if not tokens or content.lstrip().startswith("%"):
            continue
        if tokens[0].startswith("*"):
            section = tokens[0].lower()
            if section == "*events":
                raise GraphBuilder(location).build_error(
                    "time events are not read; save it as a network", line_number
                )
            if section not in ("*vertices", "*matrix", *_LINK_SECTIONS):
                in_network = section in ("*network", "*description") or not networks
            elif not in_network and section == "*vertices":
                section = ""
            elif section == "*vertices":
                networks.append(_NetworkParser(location, tokens, line_number, max_vertex_count))
                max_vertex_count -= networks[-1].vertex_count
            elif not networks:
                raise GraphBuilder(location).build_error(
                    f"{tokens[0]} comes before *Vertices", line_number
                )
            else:
                networks[-1].matrix_cell_count = 0
                networks[-1].builder.directed |= not section.startswith("*edges")
                relation = tokens[-1] if '"' in content else ""
        elif section == "*vertices":
            networks[-1].parse_vertex(tokens, line_number)
        elif section == "*matrix":
            networks[-1].parse_matrix_row(tokens, line_number, relation)
        elif section in _LINK_SECTIONS:
            networks[-1].parse_links(tokens, line_number, section, relation)
    if networks and text.startswith("% "):
        networks[0].builder.restore_pruning_note(text[2:1000].partition("\n")[0])
    return [network.builder for network in networks]


class _NetworkParser:
    """Parser state for one ``*Vertices`` section and the link sections that follow it."""

    def __init__(
        self, location: str, tokens: list[str], line_number: int, max_vertex_count: int
    ) -> None:
        self.builder = GraphBuilder(location, directed=False)
        counts = [int(token) for token in tokens[1:3] if token.isdecimal() and len(token) < 19]
        if not counts:
            raise self.builder.build_error(
                "*Vertices needs the number of vertices after it", line_number
            )
        if counts[0] > max_vertex_count:
            raise LimitError(
                f"{location} has more than the limit of {MAX_VERTICES:,} vertices; split it"
            )
        self.vertex_count, self.matrix_cell_count = counts[0], 0
        # In a two-mode network, a matrix has a row for the first mode and a column for the second.
        self.first_mode_count = (
            counts[1] if len(counts) > 1 and counts[1] < self.vertex_count else 0
        )
        self.builder.nodes = {str(i): {} for i in range(1, self.vertex_count + 1)}
        self.ids_by_label: dict[str, str] = {}

    def resolve_id(self, token: str, line_number: int) -> str:
        """Return the id of the vertex that `token` refers to by number or by label."""
        if token in self.builder.nodes:
            return token
        if (id_ := token.lstrip("-0")) in self.builder.nodes or (
            id_ := self.ids_by_label.get(token, "")
        ):
            return id_
        raise self.builder.build_error(
            f"{token[:30]!r} is not a vertex from 1 to {self.vertex_count}", line_number
        )

    def parse_vertex(self, tokens: list[str], line_number: int) -> None:
        if tokens[0] == "0" and not self.ids_by_label:  # some programs count from 0
            self.builder.nodes = {str(i): {} for i in range(self.vertex_count)}
        id_ = self.resolve_id(tokens[0], line_number)
        label = _unescape_label(tokens[1]) if len(tokens) > 1 else id_
        self.ids_by_label[label] = id_
        self.builder.nodes[id_]["label"] = label
        if len(tokens) > 3:
            self.builder.nodes[id_].update(parse_position(tokens[2], tokens[3], downward=True))

    def parse_links(self, tokens: list[str], line_number: int, section: str, relation: str) -> None:
        if tokens[0].endswith(":"):  # the number of a relation
            tokens = tokens[1:]
        is_list_section = section.endswith("list")
        if len(tokens) < (1 if is_list_section else 2):
            raise self.builder.build_error("a link needs two vertices", line_number)
        data: Attributes = {"label": _unescape_label(relation)} if relation else {}
        if not is_list_section and (options := tokens[2:]):
            if _WEIGHT.match(options[0]):
                data["weight"] = options[0].replace(",", ".")
            if key := next((token for token in options[:-1] if token in ("l", "label")), ""):
                data["label"] = _unescape_label(options[options.index(key) + 1])
        source = self.resolve_id(tokens[0], line_number)
        for token in tokens[1:] if is_list_section else tokens[1:2]:
            self.builder.add_link(
                source, self.resolve_id(token, line_number), dict(data), section.startswith("*arcs")
            )

    def parse_matrix_row(self, tokens: list[str], line_number: int, relation: str) -> None:
        for token in tokens:
            row, column = divmod(
                self.matrix_cell_count, max(self.vertex_count - self.first_mode_count, 1)
            )
            self.matrix_cell_count += 1
            if not math.isfinite(weight := to_float(token)):
                raise self.builder.build_error(
                    f"{token[:30]!r} in the matrix is not a number", line_number
                )
            if weight:
                endpoints = (
                    self.resolve_id(str(i + 1), line_number)
                    for i in (row, self.first_mode_count + column)
                )
                data = {"weight": weight, "label": relation}
                self.builder.add_link(
                    next(endpoints), next(endpoints), data, not self.first_mode_count
                )


def _split_tokens(line_number: str) -> list[str]:
    if '"' not in line_number:
        return line_number.split()
    return [quoted or bare for quoted, bare in _TOKEN.findall(line_number)]


def _unescape_label(label: str) -> str:
    return _ESCAPED.sub(lambda m: _ESCAPES.get(m[0]) or _decode_code_point(int(m[1])), label)


def _decode_code_point(code: int) -> str:
    return "\ufffd" if 0xD800 <= code <= 0xDFFF else chr(code)


def write_pajek(graph: nx.Graph, links: LinkColumns, path: Path) -> None:
    """Write labels, positions within the unit square, weights and link labels."""
    # NetworkX fills in a position, shape and weight unless they are empty strings.
    node_columns: dict[str, list[Any]] = {name: [""] * len(graph) for name in ("x", "y", "shape")}
    if (positions := get_screen_positions(graph)) is not None:
        if not ((positions >= 0) & (positions <= 1)).all():
            extent = np.ptp(positions, axis=0).max() or 1
            positions = 0.05 + 0.9 * (positions - positions.min(axis=0)) / extent
        node_columns["x"], node_columns["y"] = np.abs(positions).round(4).T.tolist()
    phrases = [
        None if x is None else _escape_label(x).strip() or None for x in links.get_column("label")
    ]
    default_weight = 1.0 if any(phrases) else ""  # a link label must follow a weight
    weights = [weight or default_weight for weight in links.get_column("weight")]
    labels = (NodeLabel(_escape_label(label) or " ") for label in get_labels(graph))
    keys = dict(zip(graph, labels, strict=True))
    columns: dict[str, list[Any]] = {"weight": weights, "l": phrases}
    export = build_export_graph(graph, links, keys, node_columns, columns)
    lines = list(nx.generate_pajek(export))
    if graph.is_directed() and (undirected := links.undirected_mask).any():
        link_lines, lines = lines[len(graph) + 2 :], lines[: len(graph) + 2]
        lines += [*compress(link_lines, ~undirected), "*edges", *compress(link_lines, undirected)]
    if "links" in export.graph:
        lines.insert(0, f"% {normalize_label(export.graph['links'], one_line=True)}")
    path.write_text("\n".join(map(str.rstrip, lines)) + "\n", "utf-8", "replace", "")


def _escape_label(label: object) -> str:
    """Replace quotes, backslashes and control characters, for which Pajek has no escape."""
    return _UNSAFE.sub(lambda match: f"&#{ord(match[0])};", str(label))
