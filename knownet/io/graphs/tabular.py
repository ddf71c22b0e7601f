"""Classification of a table as an adjacency matrix or an edge list."""

import re
from dataclasses import replace
from typing import cast

import numpy as np

from knownet.errors import InputError
from knownet.io.files import Source
from knownet.io.graphs.builder import Attributes, GraphBuilder
from knownet.io.graphs.edge_lists import read_edge_list
from knownet.io.graphs.headerless import infer_layout
from knownet.io.graphs.headers import ENDPOINT_OPTIONS, NO_WEIGHT, ColumnOptions, find_header
from knownet.io.tables.columnar import split_regular_text
from knownet.io.tables.matrices import (
    TOTAL_LABEL,
    Square,
    build_missing_label_error,
    drop_first_column,
    drop_totals,
    find_square,
    is_value,
)
from knownet.io.tables.numbers import is_number
from knownet.io.tables.reader import Row, Table, check_row_count, parse_table
from knownet.io.tables.surveys import drop_survey_rows

_SAMPLE_LINE_COUNT = 200
_SPACE_SEPARATED_CELL = re.compile(r'"([^"]*)"|(\S+)')
_QUOTED_CELL = re.compile(r'(?<=[,;])"(?:[^"]|"")*+"(?=[,;]|$)|^"(?:[^"]|"")*+"(?=[,;])', re.M)
_NETWORKX_WEIGHT = re.compile(r"'weight': (?:np\.\w+\()?([^,})]+)")


def split_text(text: str, source: Source) -> Table:
    """Split `text` at tabs or spaces if most lines use them, otherwise as CSV."""
    check_row_count(text, source)
    if regular := split_regular_text(text):
        # The graph readers only index, slice and iterate over the rows.
        return Table(cast(list[Row], regular[0]), source, separator=regular[1])
    lines = text.split("\n", _SAMPLE_LINE_COUNT)[:_SAMPLE_LINE_COUNT]
    lines = [line for line in lines if line.strip()]
    lines = [line for line in lines if not re.match(r"[#%]+\s", line)] or lines
    unquoted = _QUOTED_CELL.sub("x", "\n".join(lines)).split("\n")
    if 2 * sum("\t" in line.strip() for line in unquoted) > len(unquoted):
        try:
            table = parse_table(text, source, separator="\t")
            if '"' not in text or not any(
                "\t" in c and "\n" in c for r in table.rows for c in r.cells
            ):
                return table
        except InputError:
            pass  # CmapTools does not quote cells, so these quotes are part of the labels
        return parse_table(text, source, separator="\t", quoted=False)
    lines = [_split_attributes(line)[0] for line in lines]
    delimited_count = sum(bool(re.search(r"[,;|\t]", line)) for line in lines)
    if 4 * delimited_count >= len(lines) or re.search(r"\w[,;|\t]\w+$", lines[0]):
        return parse_table(text, source)
    rows = (
        (number, _split_at_spaces(line))
        for number, line in enumerate(text.split("\n"), 1)
        if not line.startswith(("# ", "%", "#\t")) and line != "#"
    )
    return replace(Table.from_rows(rows, source), separator=" ")


def _split_at_spaces(line: str) -> list[str]:
    if '"' not in line and "{" not in line:
        return line.split()
    cells = _SPACE_SEPARATED_CELL.findall(" ".join(_split_attributes(line)))
    return [quoted or unquoted for quoted, unquoted in cells]


def _split_attributes(line: str) -> tuple[str, str]:
    """Return `line` without the attribute dict that NetworkX appends, and that dict's weight."""
    if not line.endswith("}"):
        return line, ""
    endpoints, _, attributes = line.partition(" {")
    return endpoints, match[1] if (match := _NETWORKX_WEIGHT.search(attributes)) else ""


def read_sheet(
    table: Table, options: ColumnOptions, nodes: dict[str, Attributes] | None = None
) -> GraphBuilder:
    """Read `table` as the matrix or edge list that it demonstrably is; raise if it is neither."""
    builder = GraphBuilder(table.location, keep_ids=True, nodes=nodes or {})
    if not (options.source or options.target) and (square := find_adjacency_matrix(table)):
        if options.weight and options.weight.lower() != NO_WEIGHT:
            raise table.build_error(f"a matrix has no column weight_column={options.weight!r}")
        _read_matrix(table, square, builder)
        if options.weight:
            builder.select_weight_attribute(None)
        return builder
    stripped = _drop_export_metadata(table)
    has_header, edge_table = stripped is not table, _drop_total_row(stripped, builder)
    if not (layout := find_header(edge_table, options)):
        if not options.source and (error := build_missing_label_error(table)):
            raise error
        layout = infer_layout(edge_table, builder, options, has_header)
    read_edge_list(edge_table, builder, layout, options.weight)
    return builder


def _drop_export_metadata(table: Table) -> Table:
    """Remove a survey tool's extra rows, and the row numbers of R and pandas."""
    if (responses := drop_survey_rows(table)) is not table:
        return responses
    header, body = table.rows[0], table.rows[1:]
    has_corner = header.cells[0] in ("", "Unnamed: 0")
    if len(header.cells) < 2 or not body or not (has_corner or body[0].cells[len(header.cells) :]):
        return table
    if not all(row.cells[0].isdigit() for row in body):
        return table
    if has_corner:
        header = Row(header.number, header.cells[1:])
        if header.cells == [str(i) for i in range(len(header.cells))]:  # pandas' column numbers
            header = Row(header.number, [f"V{i + 1}" for i in range(len(header.cells))])
    elif [cells[0] for _, cells in body] != [str(i + 1) for i in range(len(body))] or any(
        len(row.cells) != len(header.cells) + 1 for row in body
    ):  # R's write.table has row numbers but no corner cell
        return table
    return replace(table, rows=[header, *(row for row in drop_first_column(body) if row.cells)])


def _drop_total_row(table: Table, builder: GraphBuilder) -> Table:
    """Remove a last row such as ``Total, 57`` below links between words."""
    number, (label, *cells) = table.rows[-1]
    totals, rows = list(filter(None, cells)), table.rows[:-1]
    if not (TOTAL_LABEL.fullmatch(label) and totals and all(map(is_number, totals)) and rows[1:]):
        return table
    if any(label in row or (cells[0] and any(map(is_number, row[1:2]))) for _, row in rows):
        return table
    builder.add_warning(f"row {number} was taken for a total, and left out.")
    return replace(table, rows=rows)


def find_adjacency_matrix(table: Table) -> Square | None:
    """Return the matrix in `table`, or None unless its labels or values prove that it is one."""
    if not (square := find_square(table)):
        return None
    size = len(square.labels)
    has_corner = any(not row.cells[0] for row in table.rows if row.number < square.rows[0].number)
    is_numeric = all(is_value(cell) for row in square.rows for cell in set(row.cells))
    if square.axes_match:
        # Two short links can have matching axes by chance: "a,b" above "b,1".
        is_matrix = has_corner or size > 2 or (size == 2 and is_numeric)
    elif size < 2 or not is_numeric or find_header(table, ColumnOptions()):
        is_matrix = False
    else:
        values = square.parse_values(table, infinite=True)
        diagonal = np.nan_to_num(values.diagonal())
        is_symmetric = ((values == values.T) | np.isnan(values) | np.isnan(values.T)).all()
        is_matrix = bool(
            not diagonal.any()
            or (size > 2 and (is_symmetric or np.isin(values, (0, 1)).all()))
            or (size > 3 and (len(set(diagonal)) == 1 or not (abs(values) > 1).any()))
            or (size > 3 and has_corner)
        )
    return drop_totals(table, square) if is_matrix else None


def _read_matrix(table: Table, square: Square, builder: GraphBuilder) -> None:
    """Add links from rows to columns. A symmetric matrix, or one full triangle, is undirected."""
    values = square.parse_values(table)
    is_small = not square.labelled and len(values) <= 3 and not np.isin(values, (0, 1)).all()
    has_loops = np.nan_to_num(values.diagonal()).any() and not np.array_equal(values, values.T)
    if is_small or (has_loops and not square.axes_match):
        builder.add_warning(f"it was taken as a matrix; for an edge list, give {ENDPOINT_OPTIONS}.")
    upper = np.triu_indices(len(values), 1)
    for matrix in (values, values.T) if len(values) > 2 else ():
        if np.isnan(matrix[upper]).all() and not np.isnan(matrix.T[upper]).any():
            matrix[upper] = matrix.T[upper]
    values = np.nan_to_num(values)
    builder.keep_ids, builder.directed = False, not np.array_equal(values, values.T)
    builder.nodes = {str(i): {"label": label} for i, label in enumerate(square.labels)}
    rows, columns = np.nonzero(values if builder.directed else np.triu(values))
    builder.check_link_count(len(rows))
    weights = values[rows, columns].tolist()
    for i, j, weight in zip(rows.tolist(), columns.tolist(), weights, strict=True):
        builder.add_link(str(i), str(j), {"weight": weight}, builder.directed)
