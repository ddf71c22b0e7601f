"""The original Landscape model: typed connections that the researcher codes."""

from dataclasses import replace
from typing import Any

from knownet.io.tables.frames import load_table
from knownet.io.tables.reader import MISSING_VALUE_TOKENS
from knownet.text.keys import KeyIndex, normalize_key
from knownet.text.units import Text
from knownet.utils.formatting import format_names
from knownet.utils.names import normalize_label, normalize_name

#: The input level that each type confers, as a share of a_max. Yeari and van den Broek
#: (2016) give the last three; the first is our choice.
TYPE_LEVELS = {"referential": 0.8, "causal": 0.6, "enablement": 0.3, "associative": 0.2}

_COLUMN_ALIASES = {
    "from": "source",
    "to": "target",
    "relation": "type",
    "kind": "type",
} | dict.fromkeys(("value", "strength", "weight"), "activation")

#: For each unit index, the input level that it confers on each connected unit.
type TypedConnections = dict[int, dict[int, float]]


def load_connections(text: Text, connections: Any) -> tuple[Text, TypedConnections]:
    """Return `text` extended by the concepts that only the table names, and the connections.

    `connections` is a table with ``source``, ``target`` and ``type``. The optional column
    ``activation`` sets the level of a row's type, and so defines custom types.
    """
    table = load_table(connections, "connections")
    records = table.read_records(["source", "target", "type"], ["activation"], _COLUMN_ALIASES)
    type_levels: dict[str, float] = {}
    for row_number, cells in records:
        if cells["activation"].casefold() not in MISSING_VALUE_TOKENS:
            value = table.parse_number(cells["activation"], row_number, "the activation")
            if not 0 <= value <= 1:
                raise table.build_error(
                    f"the activation must lie between 0 and 1, not {value:g}", row_number
                )
            if (previous := type_levels.setdefault(normalize_name(cells["type"]), value)) != value:
                raise table.build_error(
                    f"the type {cells['type']!r} already has the activation {previous:g}; "
                    "give this row a different type",
                    row_number,
                )
    type_levels = TYPE_LEVELS | type_levels

    unit_index = _UnitIndex(text)
    typed_connections: TypedConnections = {}
    for row_number, cells in records:
        if not (cells["source"] and cells["target"] and cells["type"]):
            raise table.build_error("a connection needs a source, a target and a type", row_number)
        if (type_name := normalize_name(cells["type"])) not in type_levels:
            raise table.build_error(
                f"unknown type {cells['type']!r}; use {', '.join(type_levels)}, or give its value "
                "from 0 to 1 in a column activation",
                row_number,
            )
        i, j = unit_index.resolve_name(cells["source"]), unit_index.resolve_name(cells["target"])
        if min(i, j) >= len(text.units):
            raise table.build_error(
                f"neither {cells['source']!r} nor {cells['target']!r} is a unit of {text.title}; "
                f"its units are {format_names(text.units)}",
                row_number,
            )
        for unit, neighbour in ((i, j), (j, i)):
            neighbours = typed_connections.setdefault(unit, {})
            neighbours[neighbour] = max(neighbours.get(neighbour, 0), type_levels[type_name])
    inferred = tuple(unit_index.inferred)
    note = f"Not in the text, so added as inferred concepts: {format_names(inferred, 12)}."
    return replace(
        text,
        units=text.units + inferred,
        labels=text.labels + inferred,
        sources=(*text.sources, table.source),
        notes=(*text.notes, note) if inferred else text.notes,
    ), typed_connections


def compute_input_levels(text: Text, typed_connections: TypedConnections) -> list[dict[int, float]]:
    """Return, for each cycle, the minimum activation of its input units as a share of a_max.

    A unit being read has level 1, or its value in a concept-by-cycle table. A unit connected to
    it has that level times the level of the connection's type.
    """
    if not (typed_connections or text.levels):
        return [dict.fromkeys(units, 1.0) for units in text.cycles]
    levels_by_cycle = []
    for cycle, units in enumerate(text.cycles):
        levels = text.levels[cycle] if text.levels else [1.0] * len(units)
        input_levels = dict(zip(units, levels, strict=True))
        for unit, level in zip(units, levels, strict=True):
            for neighbour, type_level in typed_connections.get(unit, {}).items():
                input_levels[neighbour] = max(input_levels.get(neighbour, 0), type_level * level)
        levels_by_cycle.append(input_levels)
    return levels_by_cycle


class _UnitIndex:
    """An index of units by key, by table name, and by wording in any case or inflection."""

    def __init__(self, text: Text) -> None:
        self._by_name = {
            name: i for names in (text.names, text.units) for i, name in enumerate(names)
        }
        self._units = KeyIndex(text.units, text.language)
        self._unit_count, self._language = len(text.units), text.language
        self._inferred_by_key: dict[str, int] = {}
        self.inferred: list[str] = []

    def resolve_name(self, name: str) -> int:
        """Return the index of the unit `name`; an unknown name is added to `inferred`."""
        name = normalize_label(name, one_line=True)
        if name in self._by_name:
            return self._by_name[name]
        if unit := self._units.find_node(name):
            return self._by_name[unit]
        if (key := normalize_key(name, self._language)) not in self._inferred_by_key:
            self._inferred_by_key[key] = self._unit_count + len(self.inferred)
            self.inferred.append(name)
        return self._inferred_by_key[key]
