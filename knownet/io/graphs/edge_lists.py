"""Conversion of edge list rows to links, and of node table rows to nodes."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from knownet.errors import InputError
from knownet.io.graphs.builder import (
    UNDIRECTED_FLAG,
    Attributes,
    GraphBuilder,
    transpose_attributes,
)
from knownet.io.graphs.headers import (
    LABEL_NAME,
    NO_WEIGHT,
    Layout,
    find_column,
    is_numeric,
    normalize_heading,
    select_weight_column,
)
from knownet.io.tables.numbers import is_number
from knownet.io.tables.reader import HEADER_SEARCH_ROWS, MISSING_VALUE_TOKENS, Row, Table

_IS_UNDIRECTED = {"directed": None, "": None, "undirected": True, "mutual": True}
_BOOLEAN_WEIGHTS = {"true": "1", "yes": "1", "false": "0", "no": "0"}


def read_edge_list(
    table: Table, builder: GraphBuilder, layout: Layout, weight_column: str | None
) -> None:
    """Add one link per row. Columns without a role become link attributes."""
    header = layout.header
    if layout.source == layout.target:
        raise table.build_error("source_column and target_column select the same column")
    rows = table.rows[layout.start :]
    builder.check_link_count(len(rows))
    columns = dict(enumerate(table.get_columns(rows, len(header))))
    has_header = layout.start and table.rows[layout.start - 1].cells == header
    if has_header and header[layout.source] in columns[layout.source]:
        rows = [row for row in rows if row.cells != header]  # concatenated tables repeat it
        columns = dict(enumerate(table.get_columns(rows, len(header))))
    sources, targets = columns.pop(layout.source), columns.pop(layout.target)
    columns = {i: cells for i, cells in columns.items() if header[i] and any(cells)}
    names = {i: normalize_heading(header[i]) for i in columns}
    attributes: dict[str, list[Any]] = {}

    for i in [i for i in columns if names[i] == "type"][:1]:
        if set(map(str.lower, set(columns[i]))) <= _IS_UNDIRECTED.keys():
            flags = [_IS_UNDIRECTED[cell.lower()] for cell in columns.pop(i)]
            attributes[UNDIRECTED_FLAG], builder.directed = flags, not any(flags)
    if weight_column is None:
        weight = select_weight_column(table, builder, layout, columns)
    elif weight_column.lower() == NO_WEIGHT:
        weight = None
    elif (weight := find_column(table, header, "weight", weight_column)) not in columns:
        raise table.build_error(f"weight_column={weight_column!r} is empty or is an endpoint")
    weights = () if weight is None else columns.pop(weight)

    labels = [i for i in columns if names[i] == "label"] or [
        i for i in columns if LABEL_NAME.fullmatch(names[i]) and not is_numeric(columns[i])
    ]
    for i, cells in columns.items():
        if i in labels[:1]:
            attributes["label"] = [cell or None for cell in cells]
        else:  # a column called "weight" that was not selected must not act as one
            name = "Weight" if header[i] == "weight" else header[i]
            attributes[name] = _parse_column(table, cells)
    if weights:
        attributes["weight"] = _parse_weights(table, rows, weights, sources, targets)

    data = transpose_attributes(attributes, len(rows))
    # Deduplicating the strings orders the nodes by first use, and makes later lookups faster.
    endpoints: dict[str, str] = {}
    intern = endpoints.setdefault
    builder.links = [
        (intern(u, u), intern(v, v), row) for u, v, row in zip(sources, targets, data, strict=True)
    ]
    builder.nodes |= {node: {} for node in endpoints if node and node not in builder.nodes}
    if "" in endpoints:
        _drop_incomplete_links(table, builder, rows)


def _parse_weights(
    table: Table, rows: list[Row], cells: Sequence[str], *endpoints: Sequence[str]
) -> list[Any]:
    """Parse the weight column; the cell may be empty only in a row with one endpoint."""
    return table.parse_plain_numbers(cells) or [
        table.parse_number(_BOOLEAN_WEIGHTS.get(cell.lower(), cell), row.number, "the weight")
        if cell or (source and target)
        else None
        for row, cell, source, target in zip(rows, cells, *endpoints, strict=True)
    ]


def _drop_incomplete_links(table: Table, builder: GraphBuilder, rows: list[Row]) -> None:
    """Remove the links of rows with one endpoint, which declare isolated nodes."""
    for row, (source, target, data) in zip(rows, builder.links, strict=True):
        if source and target:
            continue
        if "weight" in data or not (source or target or builder.merge_labels):
            raise table.build_error("a link needs a source and a target", row.number)
        if "label" in data:
            label = data["label"][:30]
            builder.add_note(
                f"in row {row.number}, {label!r} joins no two concepts; it was left out."
            )
    builder.links = [link for link in builder.links if link[0] and link[1]]
    if cells := [row.cells[0] for row in rows if len(row.cells) == 1]:
        # Outside a concept map, a cell of several words may be a footnote.
        is_doubtful = not builder.merge_labels and any(" " in cell for cell in cells)
        report = builder.add_warning if is_doubtful else builder.add_note
        report(f"rows of one cell were read as nodes: {len(cells)}, such as {cells[-1][:30]!r}.")


def read_nodes(table: Table) -> dict[str, Attributes] | None:
    """Return the nodes of a table with an id column, such as Gephi's; otherwise None."""
    for index, (_, header) in enumerate(table.rows[:HEADER_SEARCH_ROWS]):
        names = list(map(normalize_heading, header))
        if keys := [name for name in ("id", "vertex", "node", "name", "label") if name in names]:
            columns = dict(enumerate(table.get_columns(table.rows[index + 1 :], len(header))))
            ids = columns.pop(names.index(keys[0]))
            attributes: dict[str, list[Any]] = {}
            for i, cells in columns.items():
                if names[i] == "label":
                    attributes["label"] = [cell or None for cell in cells]
                elif header[i]:
                    attributes[header[i]] = _parse_column(table, cells)
            data = transpose_attributes(attributes, len(ids))
            return {id_: row for id_, row in zip(ids, data, strict=True) if id_}
    return None


def _parse_column(table: Table, cells: Sequence[str]) -> list[Any]:
    """Parse a column as booleans or numbers if all cells conform, otherwise keep it as text."""
    distinct = set(cells) - {""}
    present = {cell for cell in distinct if cell.lower() not in MISSING_VALUE_TOKENS}
    values: dict[str, Any] = {cell: cell for cell in distinct}
    if present and {cell.lower() for cell in present} <= {"true", "false"}:
        values = {cell: cell.lower() == "true" for cell in present}
    elif present and all(is_number(cell) and not re.match(r"0\d", cell) for cell in present):
        is_integer = all(re.fullmatch(r"-?\d{1,30}", cell) for cell in present)
        with suppress(InputError):  # ambiguous numbers stay text
            values = {c: int(c) if is_integer else table.parse_number(c, 0, "") for c in present}
    return list(map(values.get, cells))
