"""GML as Gephi, igraph, yEd and NetworkX write it: labels may be missing, repeated or UTF-8."""

import html
import re
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np

from knownet.errors import InputError
from knownet.graphs.arrays import Columns, to_object_array
from knownet.io.graphs.builder import (
    UNDIRECTED_FLAG,
    Attributes,
    GraphBuilder,
    parse_position,
    rename_attribute,
)
from knownet.io.graphs.values import (
    LinkColumns,
    NodeLabel,
    build_export_graph,
    build_node_names,
    get_labels,
    get_node_columns,
    unify_column_types,
)

type Pairs = list[tuple[str, Any]]

# Some programs write a quote in a string as \". At the end of a line or list, it ends the string.
_TOKEN = re.compile(r'"(?:[^"\\]+|\\"(?![ \t]*[\n\]])|\\)*+"|#[^\n]*|[\[\]]|[^\s\[\]"]+|"')
_ENTITY = re.compile(r"&#?\w{1,32};")
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,30}")
_DOWNWARD_CREATOR = re.compile("yfiles|yed|cytoscape", re.IGNORECASE)  # their y axis points down
_KEY_ATTRIBUTE = "knownetKey"  # a node's key, where it is not its label


def read_gml(text: str, location: str) -> list[GraphBuilder]:
    """Parse each top-level ``graph [...]``."""
    entries = [(key.lower(), value) for key, value in _parse_pairs(text, location)]
    downward = any(key == "creator" and _DOWNWARD_CREATOR.match(str(v)) for key, v in entries)
    graphs = [value for key, value in entries if key == "graph" and isinstance(value, list)]
    return [_build_graph(pairs, location, downward) for pairs in graphs]


def _parse_pairs(text: str, location: str) -> Pairs:
    stack: list[Pairs] = [[]]
    key = None
    for match in _TOKEN.finditer(text):
        token = match[0]
        if token[0] == "#":
            continue
        if key is None and token == "]" and len(stack) > 1:
            stack.pop()
        elif key is None and (token[0].isalpha() or token[0] == "_"):
            key = token
        elif key is None or token in ("]", '"'):
            line = text.count("\n", 0, match.start()) + 1
            expected = "a name" if key is None else f"a value for {key[:30]!r}"
            raise InputError(f"{location}, line {line}: expected {expected}, found {token[:30]!r}")
        else:
            value = [] if token == "[" else _parse_value(token)
            stack[-1].append((key, value))
            if token == "[":
                stack.append(value)
            key = None
    if key is not None or len(stack) > 1:
        raise InputError(f"{location} ends before its last ']'; export it again")
    return stack[0]


def _parse_value(token: str) -> Any:
    if token[0] == '"':
        text = token[1:-1].replace('\\"', '"')
        return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    for kind in (int, float):
        try:
            return kind(token)
        except ValueError:
            continue
    return token


def _build_graph(pairs: Pairs, location: str, downward: bool) -> GraphBuilder:
    builder = GraphBuilder(location, directed=("directed", 1) in pairs)
    links = [
        _flatten_attributes(v, downward)
        for key, v in pairs
        if key == "edge" and isinstance(v, list)
    ]
    nodes = [
        _flatten_attributes(v, downward)
        for key, v in pairs
        if key == "node" and isinstance(v, list)
    ]
    _restore_large_integers(nodes)
    _restore_large_integers(links)
    builder.restore_pruning_note(str(dict(pairs).get("links", "")))
    is_multigraph = ("multigraph", 1) in pairs
    builder.keep_ids = any(_KEY_ATTRIBUTE in data for data in nodes)
    ids: dict[str, str] = {}
    for number, data in enumerate(nodes, 1):
        if "id" not in data or (id_ := str(data.pop("id"))) in ids:
            raise builder.build_error(f"node {number} has no id of its own; give it one")
        rename_attribute(data, "label", "name")
        if builder.keep_ids:
            ids[id_] = str(data.pop(_KEY_ATTRIBUTE, data.get("label", id_)))
        builder.nodes[ids.setdefault(id_, id_)] = data
    for number, data in enumerate(links, 1):
        endpoints = [str(data.pop(end, "")) for end in ("source", "target")]
        if unknown := [end for end in endpoints if end not in ids]:
            raise builder.build_error(
                f"edge {number} ends at {unknown[0]!r}, which is no node's id"
            )
        data.pop("id", None)
        if is_multigraph:
            data.pop("key", None)  # NetworkX's edge key
        rename_attribute(data, "weight", "Weight")
        if not isinstance(data.get("value"), str):
            rename_attribute(data, "weight", "value")
        directed = data.pop("directed", builder.directed) == 1
        builder.add_link(ids[endpoints[0]], ids[endpoints[1]], data, directed)
    return builder


def _flatten_attributes(pairs: Pairs, downward: bool) -> Attributes:
    data = {key: value for key, value in pairs if not isinstance(value, list)}
    for key, inner in pairs:
        if isinstance(inner, list):
            graphics = {name: value for name, value in inner if not isinstance(value, list)}
            if key == "graphics":
                data.update(parse_position(graphics.get("x"), graphics.get("y"), downward=downward))
                if "fill" in graphics:
                    data.setdefault("color", graphics["fill"])
            elif key == "LabelGraphics" and "text" in graphics:
                data.setdefault("label", graphics["text"])
    return data


def _restore_large_integers(rows: list[Attributes]) -> None:
    """Parse the columns of quoted integers in which NetworkX stores values beyond 32 bits."""
    for name in {name for row in rows for name in row} - {"label", "name", _KEY_ATTRIBUTE}:
        values = [row[name] for row in rows if name in row]
        is_quoted = all(isinstance(value, str) and _INTEGER.fullmatch(value) for value in values)
        if is_quoted and _exceeds_32_bits(list(map(int, values))):
            for row in rows:
                if name in row:
                    row[name] = int(row[name])


def _exceeds_32_bits(values: list[Any]) -> bool:
    return any(type(value) is int and not -(2**31) <= value < 2**31 for value in values)


def write_gml(graph: nx.Graph, links: LinkColumns, path: Path) -> None:
    """Write ASCII GML. Invalid characters in attribute names become ``_``."""
    labels, node_data = get_labels(graph), get_node_columns(graph)
    node_data.pop("label", None)
    graphics: list[Any] = [
        parse_position(d.get("x"), d.get("y")) or None for d in graph.nodes.values()
    ]
    for axis in node_data.keys() & {"x", "y"}:
        node_data[axis][list(map(bool, graphics))] = None
    node_columns = _build_columns(node_data, "id", "graphics", _KEY_ATTRIBUTE)
    names = zip(build_node_names(graph).values(), labels, strict=True)
    node_columns[_KEY_ATTRIBUTE] = [None if name == label else name for name, label in names]
    node_columns["graphics"] = graphics

    link_data, undirected = dict(links.data), links.undirected_mask
    if undirected.any():
        link_data[UNDIRECTED_FLAG] = np.where(
            undirected, np.array(None), link_data[UNDIRECTED_FLAG]
        )
    if "label" in link_data:
        link_data["label"] = to_object_array(x if x is None else str(x) for x in link_data["label"])
    # Without weights, readers would take an attribute called "value" for the weight.
    reserved = [
        "source",
        "target",
        "id",
        "key",
        "directed",
        *["value"] * ("weight" not in link_data),
    ]
    link_columns = _build_columns(link_data, *reserved)
    link_columns["directed"] = [0 if flag else None for flag in undirected]

    keys = dict(zip(graph, map(NodeLabel, labels), strict=True))
    with path.open("wb") as file:
        nx.write_gml(build_export_graph(graph, links, keys, node_columns, link_columns), file, str)


def _build_columns(data: Columns, *reserved: str) -> dict[str, list[Any]]:
    """Return columns of one type each, under valid and unique GML keys."""
    columns: dict[str, list[Any]] = {}
    for name, values in unify_column_types(data).items():
        key = re.sub(r"^(?![A-Za-z])", "a", re.sub(r"\W", "_", name, flags=re.ASCII))
        while key in columns or key in reserved:
            key += "_"
        if _exceeds_32_bits(values):
            values = [None if value is None else str(value) for value in values]
        columns[key] = values
    return columns
