"""Conversion of Python values to GEXF text: escaping, column types and appearance."""

import math
import re
from collections.abc import Callable, Hashable, Iterable
from functools import lru_cache
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from knownet.graphs.arrays import Columns, Floats, Mask, to_float, to_floats
from knownet.io.graphs.gexf.columns import Piece, format_numbers, wrap_nonempty

_SPECIAL_CHARACTER = re.compile(r'[&<>"\x00-\x1f\ud800-\udfff\ufffe\uffff]')
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\n": "&#10;", "\t": "&#9;"}


def escape_xml(value: object) -> str:
    """Escape `value` for an XML attribute, replacing characters invalid in XML with U+FFFD."""
    text = str(value.tolist() if isinstance(value, np.ndarray) else value)
    if text.isalnum():
        return text
    return _SPECIAL_CHARACTER.sub(
        lambda match: _ENTITIES.get(match[0], "\ufffd"), text.replace("\r", "")
    )


def build_unique_ids(
    nodes: Iterable[Hashable], format_id: Callable[[Hashable], str] = escape_xml
) -> dict[Hashable, str]:
    """Return a unique id per node; nodes with equal strings, such as 1 and "1", get a suffix."""
    ids = {node: format_id(node) for node in nodes}
    base_ids, used = set(ids.values()), set()
    if len(base_ids) == len(ids):
        return ids
    for node, text in ids.items():
        copy_number = 1
        while ids[node] in used or (copy_number > 1 and ids[node] in base_ids):
            copy_number += 1
            ids[node] = f"{text}#{copy_number}"
        used.add(ids[node])
    return ids


class Column(NamedTuple):
    """A static attribute column.

    The id is numeric, so it cannot collide with GEXF's reserved ids. Gephi Lite shows the title.
    """

    name: Any
    id: str
    type: str
    format: Callable[[Any], str]


def infer_columns(types: Iterable[tuple[Any, type]]) -> list[Column]:
    """Return one column per name, with the narrowest type that holds all of its value types."""
    types_by_name: dict[Any, set[type]] = {}
    for name, kind in types:
        if kind is not type(None):
            types_by_name.setdefault(name, set()).add(kind)
    return [
        Column(name, str(i), *_infer_type(kinds))
        for i, (name, kinds) in enumerate(types_by_name.items())
    ]


def list_value_types(data: Columns) -> list[tuple[Any, type]]:
    """Return the (column name, value type) pairs in `data`, as input for `infer_columns`."""
    return [
        (name, kind)
        for name, values in data.items()
        for kind in (set(map(type, values)) if values.dtype == object else [values.dtype.type])
    ]


def format_cells(values: NDArray[Any], text: Callable[[Any], str] = escape_xml) -> list[str]:
    """Format a column as strings; None becomes the empty string."""
    if values.dtype.kind in "iu" or (values.dtype.kind == "f" and np.isfinite(values).all()):
        return format_numbers(values)
    items = values.tolist()
    if set(map(type, items)) == {str}:  # format repeated strings once
        return list(map({value: text(value) for value in set(items)}.__getitem__, items))
    return ["" if value is None else text(value) for value in items]


def format_attvalues(columns: list[Column], data: Columns, end: str) -> list[Piece]:
    """Return each row's ``attvalue`` elements, terminated by `end`, omitting None and NaN."""
    return [
        piece
        for name, id_, _, text in columns
        if name in data
        for piece in wrap_nonempty(
            f'<attvalue for="{id_}" value="', [format_cells(data[name], text)], '"' + end
        )
    ]


def split_appearance(data: Columns, *, node: bool) -> tuple[list[Piece], dict[str, NDArray[Any]]]:
    """Return ``viz`` elements for ``color``, ``x``, ``y`` and ``size``, and the remaining data."""
    viz_elements: dict[tuple[str, ...], list[str]] = {}
    if "color" in data:
        viz_elements["color",] = list(map(format_color, data["color"].tolist()))
    if node and "x" in data and "y" in data:
        x, y = to_floats(data["x"]), to_floats(data["y"])
        viz_elements["x", "y"] = _format_where(
            np.isfinite(x + y), '<viz:position x="{}" y="{}" z="0.0"/>', x, y
        )
    if node and "size" in data:
        size = to_floats(data["size"])
        viz_elements["size",] = _format_where(
            (size >= 0) & (size < np.inf), '<viz:size value="{}"/>', size
        )
    remaining = dict(data)
    for names, elements in viz_elements.items():
        for name in names:
            remaining[name] = data[name].astype(object)
            remaining[name][list(map(bool, elements))] = None
    return list(viz_elements.values()), remaining


def format_color(value: Any) -> str:
    """Return the ``viz:color`` element for `value`, or "" if it is not a colour."""
    if value is None:
        return ""
    return _format_color_element(
        tuple(value) if isinstance(value, list | tuple | np.ndarray) else str(value)
    )


def _format_where(mask: Mask, template: str, *values: Floats) -> list[str]:
    elements = map(template.format, *map(format_numbers, values), strict=False)
    return [text * selected for text, selected in zip(elements, mask.tolist(), strict=True)]


def _infer_type(kinds: set[type]) -> tuple[str, Callable[[Any], str]]:
    if kinds <= {bool, np.bool_}:
        return "boolean", lambda value: "true" if value else "false"
    if all(issubclass(kind, Integral | np.bool_) for kind in kinds):
        return "long", lambda value: str(int(value))
    if all(issubclass(kind, Real | np.bool_) for kind in kinds):
        return "double", _format_double
    return "string", escape_xml


def _format_double(value: float) -> str:
    if math.isfinite(value):
        return repr(float(value))
    return "" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"


@lru_cache(maxsize=4096)
def _format_color_element(color: Any) -> str:
    return '<viz:color r="{}" g="{}" b="{}"/>'.format(*rgb) if (rgb := _parse_rgb(color)) else ""


def _parse_rgb(color: Any) -> tuple[int, ...] | None:
    """Parse #rrggbb, a colour name, or three numbers in 0..1 or 0..255 into three bytes."""
    if isinstance(color, tuple):
        parts = [to_float(part) for part in color[:3]]
        if len(color) not in (3, 4) or not all(0 <= part <= 255 for part in parts):
            return None
        return tuple(round(part * (255 if max(parts) <= 1 else 1)) for part in parts)
    if re.fullmatch(r"#[0-9a-fA-F]{6}", color):
        return tuple(bytes.fromhex(color[1:]))
    from matplotlib.colors import is_color_like, to_hex

    # A bare number is a class, as in graph colouring, not matplotlib's shade of grey.
    return (
        _parse_rgb(to_hex(color)) if math.isnan(to_float(color)) and is_color_like(color) else None
    )
