"""Graph output as Gephi's edge and node tables, adjacency matrices and proposition text."""

from collections.abc import Iterator, Sequence
from typing import Any

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from knownet.errors import InputError, LimitError
from knownet.graphs.arrays import to_object_array
from knownet.io.graphs.builder import UNDIRECTED_FLAG, UNNAMED
from knownet.io.graphs.gexf.columns import Piece, iter_row_blocks
from knownet.io.graphs.gexf.values import format_cells
from knownet.io.graphs.values import LinkColumns, build_node_names, get_labels, get_node_columns
from knownet.io.tables.csv_writer import format_text_cell
from knownet.io.tables.numbers import is_number
from knownet.utils.names import normalize_label

MAX_MATRIX_NODES = 5000


def format_edge_list(graph: nx.Graph, links: LinkColumns, separator: str) -> Iterator[str]:
    """Yield Gephi's edge table as text. An isolated node gets a row without a target."""
    ids = {node: format_text_cell(name) for node, name in build_node_names(graph).items()}
    header, edge_types, columns = _build_link_table(graph, links)
    source, target = links.map_endpoints(ids)
    pieces: list[Piece] = [source, separator, target, separator, edge_types]
    for column in columns:
        pieces += [separator, format_cells(column, _format_cell)]
    yield format_csv_line(header, separator)
    yield from iter_row_blocks([*pieces, "\n"], len(source))
    isolate_suffix = format_csv_line(
        [None, None, _get_default_edge_type(graph), *[None] * len(columns)], separator
    )
    yield from (ids[node] + isolate_suffix for node in nx.isolates(graph))


def iter_link_rows(graph: nx.Graph, links: LinkColumns) -> Iterator[Sequence[Any]]:
    """Yield the rows of `format_edge_list` as typed values for a workbook."""
    ids = build_node_names(graph)
    header, edge_types, columns = _build_link_table(graph, links)
    yield header
    yield from zip(
        *links.map_endpoints(ids), edge_types, *(column.tolist() for column in columns), strict=True
    )
    yield from ([ids[node], None, _get_default_edge_type(graph)] for node in nx.isolates(graph))


def _build_link_table(
    graph: nx.Graph, links: LinkColumns
) -> tuple[list[str], list[str], list[NDArray[Any]]]:
    """Return the header, each link's edge type, and the attribute columns."""
    attribute_names = [
        name for name in _list_nonempty_columns(links.data) if name != UNDIRECTED_FLAG
    ]
    attribute_names.sort(key=lambda name: (name != "weight", name != "label"))
    titles = [
        name.title() if name in ("weight", "label") else str(name) for name in attribute_names
    ]
    edge_types = to_object_array([_get_default_edge_type(graph), "Undirected"])[
        links.undirected_mask.astype(int)
    ].tolist()
    return (
        ["Source", "Target", "Type", *titles],
        edge_types,
        [links.data[name] for name in attribute_names],
    )


def _list_nonempty_columns(data: dict[str, NDArray[Any]]) -> list[str]:
    return [name for name, column in data.items() if any(value is not None for value in column)]


def _get_default_edge_type(graph: nx.Graph) -> str:
    return "Directed" if graph.is_directed() else "Undirected"


def iter_node_rows(graph: nx.Graph) -> Iterator[Sequence[Any]]:
    """Yield the rows of Gephi's node table."""
    data = get_node_columns(graph)
    attribute_names = [name for name in _list_nonempty_columns(data) if name != "label"]
    yield ["Id", "Label", *map(str, attribute_names)]
    columns = (data[name].tolist() for name in attribute_names)
    yield from zip(build_node_names(graph).values(), get_labels(graph), *columns, strict=True)


def iter_matrix_rows(graph: nx.Graph) -> Iterator[Sequence[Any]]:
    """Yield the rows of the labelled adjacency matrix, summing parallel links."""
    if not 0 < len(graph) <= MAX_MATRIX_NODES:
        raise LimitError(f"a matrix holds 1 to {MAX_MATRIX_NODES:,} nodes; write an edge list")
    yield [None, *get_labels(graph)]
    for label, row in zip(get_labels(graph), nx.to_numpy_array(graph), strict=True):
        yield [label, *(int(x) if x.is_integer() else x for x in row.tolist())]


def format_propositions(graph: nx.Graph, links: LinkColumns) -> Iterator[str]:
    """Yield tab-separated concept, linking phrase and concept, then the isolated concepts."""
    if not links.source:
        raise InputError("proposition text cannot hold a graph without links; write CXL")
    display_labels = (normalize_label(text, True) or UNNAMED for text in get_labels(graph))
    label = dict(zip(graph, display_labels, strict=True))
    if any(map(is_number, label.values())):
        yield "Source\tLabel\tTarget\n"  # otherwise numeric labels could be read as weights or ids
    ids = {node: format_text_cell(text) for node, text in label.items()}
    source, target = links.map_endpoints(ids)
    link_labels = to_object_array(phrase or UNNAMED for phrase in links.get_column("label"))
    phrases = format_cells(
        link_labels, lambda phrase: format_text_cell(normalize_label(phrase, True))
    )
    yield from iter_row_blocks([source, "\t", phrases, "\t", target, "\n"], len(source))
    yield from (f"{ids[node]}\t\t\n" for node in nx.isolates(graph))


def format_csv_line(row: Sequence[Any], separator: str) -> str:
    """Format one row. Numbers keep full precision; None and NaN become empty cells."""
    return separator.join(map(_format_cell, row)) + "\n"


def _format_cell(value: Any) -> str:
    if isinstance(value, (float, np.floating)):
        return str(value) if value == value else ""
    return "" if value is None else format_text_cell(value)
