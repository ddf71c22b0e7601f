"""Tables that assign a number, such as an activation, to nodes of a graph."""

import math
from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import NamedTuple

from knownet.errors import InputError
from knownet.io.files import PathLike, Source
from knownet.io.tables.numbers import is_number
from knownet.io.tables.reader import Row, read_table

_ALIASES = {**dict.fromkeys(["id", "label", "word", "name", "concept"], "node"), "time": "step"}


class NodeValue(NamedTuple):
    """A node key, its value, and the step at which the value applies."""

    node: Hashable
    value: float
    step: int = 0


def read_node_values(
    path: PathLike,
    column: str,
    find: Callable[[str], Hashable],
    most: float = math.inf,
    encoding: str | None = None,
) -> tuple[list[NodeValue], Source]:
    """Read a table with the columns ``node``, `column` and optionally ``step``.

    A two-column table of names and numbers needs no header. `find` maps a name to its node key,
    and `most` is the largest valid value.
    """
    table, values = read_table(path, encoding), []
    if all(len(cells) == 2 and is_number(cells[1]) for _, cells in table.rows):
        table = replace(table, rows=[Row(0, ["node", column]), *table.rows])
    aliases = _ALIASES | dict.fromkeys(["amount", "value"], column)
    if table.has_columns("id", "label"):  # a Gephi node table; labels need not be unique
        del aliases["label"]
    for row, cells in table.read_records(["node", column], ["step"], aliases):
        value = table.parse_number(cells[column], row, f"the {column}")
        step = table.parse_number(cells["step"] or "0", row, "the step")
        if step < 0 or not step.is_integer():
            raise table.build_error(f"the step must be a non-negative integer, not {step:g}", row)
        if not 0 <= value <= most:
            allowed = "0 or more" if math.isinf(most) else f"from 0 to {most:g}"
            raise table.build_error(f"the {column} must be {allowed}, not {value:g}", row)
        try:
            values.append(NodeValue(find(cells["node"]), value, int(step)))
        except InputError as error:
            raise table.build_error(str(error), row) from None
    return values, table.source
