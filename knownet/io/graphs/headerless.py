"""Identification of edge lists whose header is absent or does not name the endpoints."""

import re
from collections.abc import Sequence

from knownet.io.graphs.builder import UNNAMED, GraphBuilder
from knownet.io.graphs.headers import (
    ENDPOINT_OPTIONS,
    LABEL_NAME,
    ColumnOptions,
    Layout,
    build_endpoint_error,
    find_column,
    is_numeric,
    normalize_heading,
)
from knownet.io.tables.matrices import build_not_square_error, is_value
from knownet.io.tables.numbers import is_number, parse_number
from knownet.io.tables.reader import Row, Table, quote_cells

_SAMPLE_ROW_COUNT = 200
_SENTENCE_END = re.compile(r"[^\W\d]{2}[.!?…][\"'”’)]*$")


def infer_layout(
    table: Table, builder: GraphBuilder, options: ColumnOptions, has_header: bool
) -> Layout:
    """Return the layout of a table without a recognised header; raise if it is no edge list.

    `has_header` is True if the first row is already known to be a header.
    """
    start = next((i for i, row in enumerate(table.rows) if len(row.cells) > 1), None)
    if start is None:
        raise table.build_error("found no links; a row needs a source and a target, in two columns")
    is_selected = bool(options.source or options.target)
    if not is_selected:
        _reject_prose(table)
    if not all(row.cells[0].startswith(("#", "%")) for row in table.rows[:start]):
        builder.add_warning(f"the rows above row {table.rows[start].number} were taken as a title.")
    number, first_row = table.rows[start]
    sample = [row for row in table.rows[start + 1 : start + _SAMPLE_ROW_COUNT] if row.cells[1:]]
    width = max(len(row.cells) for row in [table.rows[start], *sample])
    columns = table.get_columns(sample, width)
    header = [str(position) for position in range(1, width + 1)]
    # R and pandas write column numbers as the header of an unnamed table.
    is_placeholder = first_row in ([f"{prefix}{n}" for n in header] for prefix in "VX") or (
        first_row == [str(i) for i in range(width)] and bool(sample) and not is_numeric(columns[0])
    )
    if has_header := not is_placeholder and (has_header or _is_header(first_row, columns)):
        header = first_row
    start += is_placeholder or has_header
    if is_selected:
        if not (options.source and options.target):
            raise build_endpoint_error(table, "only one endpoint column is selected")
        source = find_column(table, header, "source", options.source)
        return Layout(header, start, source, find_column(table, header, "target", options.target))
    if width > 3 and sample and sum(map(is_numeric, columns)) >= max(3, width - 2):
        raise build_not_square_error(table, f"; for an edge list, give {ENDPOINT_OPTIONS}")
    if width == 3 and not first_row[0]:
        raise build_not_square_error(table)
    if has_header:
        return _infer_named_layout(table, builder, Row(number, header), columns, start)
    return _infer_positional_layout(table, builder, start, is_placeholder)


def _reject_prose(table: Table) -> None:
    """Raise InputError if the rows look like lines of text that happen to contain separators."""
    rows = table.rows[:_SAMPLE_ROW_COUNT]
    is_tabular = table.separator in ("\t", "")
    if is_tabular and any(len(row.cells) == 3 for row in rows):
        return  # the concepts of a map may be sentences
    prose_rows = [
        row
        for row in rows
        if (_SENTENCE_END.search(row.cells[-1][-10:]) and (not is_tabular or " " in row.cells[-1]))
        or max(len(cell.split()) for cell in row.cells) > 8
        or (table.separator == " " and not all(map(is_value, row.cells[2:])))
    ]
    if 2 * len(prose_rows) >= len(rows):
        problem = "this looks like prose, which is no link; put tabs or commas between cells"
        raise build_endpoint_error(table, problem, prose_rows[0].number)


def _is_header(row: list[str], columns: list[Sequence[str]]) -> bool:
    """Return whether `row` is text above a numeric column, or names a linking phrase column."""
    if any(map(is_number, row)) or not all(map(set(row).isdisjoint, columns)):
        return False
    return any(LABEL_NAME.fullmatch(normalize_heading(cell)) for cell in row[1:2]) or any(
        all(map(is_value, column)) and sum(map(is_number, column)) > (len(row) == 2)
        for column in columns[: len(row)]
    )


def _infer_named_layout(
    table: Table, builder: GraphBuilder, row: Row, columns: list[Sequence[str]], start: int
) -> Layout:
    """Accept unknown endpoint names if exactly two text columns hold the same kind of label."""
    header, names = row.cells, list(map(normalize_heading, row.cells))
    if names[:2] == ["id", "label"]:
        raise table.build_error("this is a table of nodes; give the table of links, or a GEXF file")
    if len(missing := {"source", "target"} - set(names)) == 1:
        raise build_endpoint_error(table, f"the header has no column {missing.pop().title()}")
    text_columns = [
        i
        for i, name in enumerate(names)
        if not (is_numeric(columns[i]) or LABEL_NAME.fullmatch(name))
    ]
    if len(text_columns) == 2:
        source, target = text_columns
        sources, targets = (_collect_labels(columns[i]) for i in text_columns)
        if len(names) == 3 and LABEL_NAME.fullmatch(names[1]):
            return Layout(header, start, source, target)
        if 10 * len(sources & targets) > min(len(sources), len(targets)):
            builder.add_warning(
                f"links were taken to run from the column {header[source]!r} to {header[target]!r}."
            )
            return Layout(header, start, source, target)
    problem = f"none of the columns {quote_cells(header)} is a known source or target"
    raise build_endpoint_error(table, problem, row.number)


def _infer_positional_layout(
    table: Table, builder: GraphBuilder, start: int, is_below_header: bool
) -> Layout:
    """Return the layout of pairs, weighted pairs or propositions without a header."""
    sample = table.rows[start : start + _SAMPLE_ROW_COUNT]
    # Unless the sample ends in numbers, the evidence is the recurrence of labels in all rows.
    ends_in_numbers = all(cells[1:] and is_number(cells[-1]) for _, cells in sample)
    candidates = sample if ends_in_numbers else table.rows[start:]
    rows = [row for row in candidates if len(row.cells) > 1]
    widths = [len(row.cells) for row in rows]
    width = (
        2
        if 2 * widths.count(2) > len(rows) and table.separator != "\t"
        else min(max(widths or [2]), 3)
    )
    if not rows or max(widths) > width:
        number, cells = next((row for row in rows if len(row.cells) > width), table.rows[0])
        problem = f"{len(cells)} cells where a link has {width}: {quote_cells(cells)}"
        raise build_endpoint_error(table, problem, number)
    columns = table.get_columns(rows, width)
    numeric = list(map(is_numeric, columns))
    layout = Layout(["1", "2", "3"][:width], start, 0, 1)
    if width == 3 and (not numeric[2] or UNNAMED in columns[1] or (numeric[0] and not numeric[1])):
        layout = _infer_phrase_layout(table, builder, columns, start)
    if builder.merge_labels and table.separator == "\t":
        return layout  # CmapTools' proposition text
    if 2 * len(rows) < start + len(candidates):
        raise build_endpoint_error(table, "most rows have only one cell, and are no links")
    sources, targets = (columns[i][:_SAMPLE_ROW_COUNT] for i in (layout.source, layout.target))
    if {sum(map(is_number, sources)), sum(map(is_number, targets))} == {0, len(sources)} != {0, 1}:
        raise build_endpoint_error(table, "one end would be numbers and the other words")
    if 2 * sum(parse_number(cell) % 1 > 0 for cell in [*sources, *targets]) > len(sources):
        raise build_endpoint_error(table, "the first two columns hold fractions, not nodes")
    if not (is_below_header or any(numeric) or len(rows) < 2):
        _check_recurrence(table, builder, rows)
    return layout


def _infer_phrase_layout(
    table: Table, builder: GraphBuilder, columns: list[Sequence[str]], start: int
) -> Layout:
    """Locate the linking phrase: the middle column, unless the first two share their labels."""
    first, second, third = map(_collect_labels, columns)
    if UNNAMED not in second:
        if len(second & third) > max(len(first & second), len(first & third)):
            raise build_endpoint_error(table, "columns 2 and 3 share labels, so 1 may be an id")
        if len(first & second) > 2 * len(first & third):
            builder.add_warning("the third column was taken as the linking phrase.")
            return Layout(["1", "2", "label"], start, 0, 1)
    builder.merge_labels = True
    return Layout(["1", "label", "3"], start, 0, 2)


def _check_recurrence(table: Table, builder: GraphBuilder, rows: list[Row]) -> None:
    """Require evidence that unweighted rows of words are links: some labels recur across rows."""
    number, first_row = rows[0]
    first = _collect_labels(first_row)
    if any(first & _collect_labels(row.cells) for row in rows[1:]):
        return
    others = [_collect_labels(row.cells) for row in rows[1:]]
    labels = set[str]().union(*others)
    if len(labels) < sum(map(len, others)):
        if table.separator != " ":  # programs that separate with spaces write no header
            problem = (
                f"{quote_cells(first_row)} occur nowhere else, so this may be a header or a link"
            )
            raise build_endpoint_error(table, problem, number)
    elif len(rows) > 3 or any(len(label.split()) > 2 for label in first | labels):
        raise build_endpoint_error(table, "no label occurs twice, so these may not be links")
    else:
        builder.add_warning(
            f"{quote_cells(first_row)} were read as a link. "
            "If they are a header, write Source and Target."
        )


def _collect_labels(cells: Sequence[str]) -> set[str]:
    return set(map(str.casefold, cells)) - {""}
