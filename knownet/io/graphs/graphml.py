"""GraphML, including the labels and positions that yEd, igraph and Gephi store."""

import re
from pathlib import Path
from typing import NamedTuple

import networkx as nx

from knownet.graphs.arrays import to_float, to_object_array
from knownet.io.graphs.builder import (
    Attributes,
    GraphBuilder,
    parse_position,
    parse_typed_value,
    rename_attribute,
)
from knownet.io.graphs.gexf.reader import format_hex_color
from knownet.io.graphs.gexf.values import build_unique_ids
from knownet.io.graphs.safe_xml import (
    Element,
    get_local_name,
    get_required_attribute,
    iter_elements,
)
from knownet.io.graphs.values import (
    LinkColumns,
    build_export_graph,
    get_labels,
    get_node_columns,
    unify_column_types,
)

_CREATOR = "Written by knownet"
_INVALID_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


class _Key(NamedTuple):
    name: str | None  # None for a program's own drawing instructions
    kind: str | None


def read_graphml(text: str, location: str) -> list[GraphBuilder]:
    """Parse each top-level graph. Nodes of a nested graph, such as a yEd group, join the parent."""
    builders = [GraphBuilder(location)]
    keys: dict[str, _Key] = {}
    defaults: dict[str, Attributes] = {"node": {}, "edge": {}}
    for name, element in iter_elements(text, location, "key", "node", "edge", "hyperedge", "graph"):
        builder, parent = builders[-1], element.getparent()
        if name == "key":
            id_ = get_required_attribute(element, "id", location)
            title = None if element.get("yfiles.type") else element.get("attr.name", id_)
            keys[id_] = key = _Key(title, element.get("attr.type"))
            if title and (default := element.findtext("{*}default")):
                for element_class, values in defaults.items():
                    if element.get("for", "all") in (element_class, "all"):
                        values[title] = parse_typed_value(default, key.kind)
        elif name == "node":
            builder.nodes[get_required_attribute(element, "id", location)] = _parse_attributes(
                element, keys, defaults[name]
            )
        elif name == "edge":
            data = _parse_attributes(element, keys, defaults[name])
            rename_attribute(data, "label", "Label", "Edge Label", "edgelabel")
            rename_attribute(data, "weight", "Weight")
            endpoints = (
                get_required_attribute(element, "source", location),
                get_required_attribute(element, "target", location),
            )
            directed, default_directed = (
                element.get("directed"),
                parent.get("edgedefault") == "directed",
            )
            builder.add_link(
                *endpoints,
                data,
                default_directed if directed is None else parse_typed_value(directed, "boolean"),
            )
        elif name == "hyperedge":
            raise builder.build_error(
                "hyperedges are not read; link two nodes at a time", element.sourceline
            )
        elif parent is not None and get_local_name(parent) == "graphml":
            builder.directed = element.get("edgedefault") == "directed"
            metadata = _parse_attributes(element, keys, {})
            builder.keep_ids = _CREATOR in (metadata.get("creator"), element.findtext("{*}desc"))
            builder.restore_pruning_note(str(metadata.get("links", "")))
            for data in () if builder.keep_ids else builder.nodes.values():
                rename_attribute(data, "label", "Label", "name", "Name")
                # Gephi has three columns for a colour.
                if "r" in data and (color := format_hex_color(*map(data.get, "rgb"))):
                    del data["r"], data["g"], data["b"]
                    data.setdefault("color", color)
            builders.append(GraphBuilder(location))
    return builders[:-1]


def _parse_attributes(element: Element, keys: dict[str, _Key], defaults: Attributes) -> Attributes:
    data = dict(defaults)
    for child in element:
        if (id_ := child.get("key")) is None:  # not <data>
            continue
        name, kind = keys.get(id_, (id_, None))
        if len(child):
            data = _parse_yed_graphics(child) | data
        elif name and child.text is not None:
            data[name] = parse_typed_value(child.text, kind)
    return data


def _parse_yed_graphics(graphics: Element) -> Attributes:
    """Return the label, centre position and colour in a yEd graphics element."""
    data: Attributes = {}
    for label in graphics.iter("{*}NodeLabel", "{*}EdgeLabel", "{*}Label", "{*}Label.Text"):
        if text := (label.get("Text") or label.text or "").strip():
            data.setdefault("label", text)
    if (box := graphics.find(".//{*}Geometry")) is not None:
        x, y, width, height = (to_float(box.get(n, 0)) for n in ("x", "y", "width", "height"))
        data.update(parse_position(x + width / 2, y + height / 2, downward=True))
    if (fill := graphics.find(".//{*}Fill")) is not None and fill.get("color"):
        data["color"] = fill.get("color")[:7].lower()
    return data


def write_graphml(graph: nx.Graph, links: LinkColumns, path: Path) -> None:
    """Write nodes under their keys, with every attribute as a typed column."""
    # Programs that display labels do not fall back on the id.
    node_data = get_node_columns(graph) | {"label": to_object_array(get_labels(graph))}
    node_columns, link_columns = (
        unify_column_types({_clean_text(name): data[name] for name in data}, _clean_text)
        for data in (node_data, links.data)
    )
    ids = build_unique_ids(graph, _clean_text)
    export = build_export_graph(graph, links, ids, node_columns, link_columns)
    export.graph["creator"] = _CREATOR
    with path.open("wb") as file:
        nx.write_graphml(export, file)


def _clean_text(value: object) -> str:
    """Return `value` as text, replacing characters that are invalid in XML with U+FFFD."""
    return _INVALID_CHARACTER.sub("\ufffd", str(value).replace("\r", ""))
