"""The reader for GEXF of any version. Time-varying attributes keep their last value."""

from typing import Any

from knownet.graphs.arrays import to_float
from knownet.io.graphs.builder import (
    Attributes,
    GraphBuilder,
    parse_position,
    parse_typed_value,
    rename_attribute,
)
from knownet.io.graphs.gexf.writer import NEGATIVE_COLOR
from knownet.io.graphs.safe_xml import (
    Element,
    get_local_name,
    get_required_attribute,
    iter_elements,
)


def read_gexf(text: str, location: str) -> list[GraphBuilder]:
    """Parse every node and link that exists at any time in the file."""
    builder = GraphBuilder(location)
    declared: dict[str, dict[str, tuple[str, str]]] = {"node": {}, "edge": {}}
    defaults: dict[str, Attributes] = {"node": {}, "edge": {}}
    default_edge_type = None
    tags = ("creator", "description", "attribute", "node", "edge", "graph")
    for name, element in iter_elements(text, location, *tags):
        if name == "creator":
            builder.keep_ids = element.text == "knownet"
        elif name == "description":
            builder.restore_pruning_note(element.text or "")
        elif name == "attribute":
            element_class = "edge" if element.getparent().get("class") == "edge" else "node"
            id_, kind = (
                get_required_attribute(element, "id", location),
                element.get("type", "").lower(),
            )
            title = (
                "weight"
                if (element_class, id_) == ("edge", "weight")
                else element.get("title", id_)
            )
            declared[element_class][id_] = title, kind
            if (default := element.findtext("{*}default")) is not None:
                defaults[element_class][title] = parse_typed_value(default, kind)
        elif name == "node":
            data = _parse_attributes(element, declared[name], defaults[name])
            builder.nodes[get_required_attribute(element, "id", location)] = data
        elif name == "edge":
            if default_edge_type is None:
                graph = next(element.iterancestors("{*}graph"), element)
                default_edge_type = graph.get("defaultedgetype", "undirected")
            data = _resolve_link_attributes(
                element, _parse_attributes(element, declared[name], defaults[name])
            )
            endpoints = (
                get_required_attribute(element, "source", location),
                get_required_attribute(element, "target", location),
            )
            builder.add_link(
                *endpoints,
                data,
                element.get("type", default_edge_type).lower() in ("directed", "dir"),
            )
        else:
            builder.directed = element.get("defaultedgetype") == "directed"
            if element.get("mode") == "dynamic":
                builder.add_warning(
                    "it changes over time; all nodes and links have their last values."
                )
    return [builder]


def _parse_attributes(
    element: Element, declared: dict[str, tuple[str, str]], defaults: Attributes
) -> Attributes:
    data = dict(defaults)
    for child in element:
        tag = get_local_name(child)
        if tag == "attvalues":
            attvalues = list(child)
            if len({value.get("for") for value in attvalues}) < len(attvalues):
                attvalues.sort(key=_get_time_sort_key)
            for value in attvalues:
                id_ = value.get("for") or value.get("id")  # GEXF 1.0 uses id
                if id_ is not None and (text := value.get("value")) is not None:
                    title, kind = declared.get(id_, (id_, None))
                    data[title] = parse_typed_value(text, kind)
        elif tag == "position":
            data.update(parse_position(child.get("x"), child.get("y")))
        elif tag == "size":
            data["size"] = to_float(child.get("value"))
        elif tag == "color" and (
            color := child.get("hex") or format_hex_color(*map(child.get, "rgb"))
        ):
            data["color"] = color
    if label := element.get("label"):
        data["label"] = label
    return data


def _resolve_link_attributes(element: Element, data: Attributes) -> Attributes:
    if (weight := element.get("weight")) is not None:
        data.setdefault("weight", weight)
    rename_attribute(data, "weight", "Weight")
    # knownet writes a negative weight as its magnitude. Gephi may have changed that since.
    if "weight" in data and isinstance(data.get("signed_weight"), float):
        negative = data.pop("signed_weight") < 0
        data["weight"] = abs(to_float(data["weight"])) * (-1 if negative else 1)
        if negative and data.get("color") == NEGATIVE_COLOR:
            del data["color"]
    # The kind distinguishes parallel links; knownet derives it from the label and a count.
    kind, label = element.get("kind"), data.get("label", "")
    if kind and label not in (kind, kind.rpartition("#")[0] if "#" in kind else kind):
        data.setdefault("kind", kind)
    return data


def _get_time_sort_key(value: Element) -> tuple[float, str]:
    """Return a key that sorts numbers by value, dates as text, and missing start times first."""
    text = value.get("timestamp") or value.get("start") or value.get("startopen") or ""
    number = to_float(text)
    return (number, "") if number == number else (-float("inf"), text)


def format_hex_color(*channels: Any) -> str | None:
    """Return ``#rrggbb`` for three channel values in 0..255, or None for any other input."""
    values = [to_float(channel) for channel in channels]
    return "#" + bytes(map(int, values)).hex() if all(0 <= v <= 255 for v in values) else None
