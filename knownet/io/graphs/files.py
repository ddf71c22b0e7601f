"""Reading and writing of graph files. Input formats are detected; output follows the suffix."""

import contextlib
import gc
import hashlib
import html
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

import networkx as nx

from knownet.errors import InputError, KnownetWarning
from knownet.graphs.arrays import AnyGraph, GraphArrays
from knownet.io.atomic import write_file_atomically
from knownet.io.files import PathLike, Source, decode_text, read_bytes
from knownet.io.graphs import cxl, gml, graphml, pajek, table_writer
from knownet.io.graphs.builder import Attributes, GraphBuilder
from knownet.io.graphs.edge_lists import read_nodes
from knownet.io.graphs.formats import check_suffix, select_parser
from knownet.io.graphs.gexf.writer import write_gexf
from knownet.io.graphs.headers import NO_WEIGHT, ColumnOptions, find_header
from knownet.io.graphs.safe_xml import get_declared_encoding
from knownet.io.graphs.tabular import read_sheet, split_text
from knownet.io.graphs.values import LinkColumns, drop_zero_weights
from knownet.io.tables.reader import WORKBOOKS, Table, parse_workbook, read_table
from knownet.io.tables.workbooks import write_workbook
from knownet.utils.names import normalize_name

WRITABLE_SUFFIXES = (".gexf", ".graphml", ".gml", ".net", ".cxl", ".txt", ".csv", ".tsv", ".xlsx")

_NODE_SHEET_NAMES = {"nodes", "vertices", "elements"}
# Warnings are attributed to the first stack frame outside these paths.
_INTERNAL_PATHS = (str(Path(__file__).parents[2]), contextlib.__file__.removesuffix(".py"))
_NETWORKX_WRITERS = {
    ".graphml": graphml.write_graphml,
    ".gml": gml.write_gml,
    ".net": pajek.write_pajek,
}
_TEXT_FORMATTERS: dict[str, Callable[[nx.Graph, LinkColumns], Iterable[str]]] = {
    ".cxl": cxl.format_cxl,
    ".txt": table_writer.format_propositions,
    ".csv": partial(table_writer.format_edge_list, separator=","),
    ".tsv": partial(table_writer.format_edge_list, separator="\t"),
}


@contextlib.contextmanager
def _pause_garbage_collector() -> Iterator[None]:
    """Disable the cyclic collector, which would repeatedly traverse the growing graph."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def read_graph(
    path: PathLike,
    *,
    sheet: str | None = None,
    directed: bool | None = None,
    concept_map: bool = False,
    encoding: str | None = None,
    source_column: str | None = None,
    target_column: str | None = None,
    weight_column: str | None = None,
) -> nx.Graph:
    """Read CXL, proposition text, an edge list, an adjacency matrix, GEXF, GraphML, GML or Pajek.

    Parameters
    ----------
    path : str or path-like
        The file. ``"maps.xlsx#P1"`` also selects a sheet.
    sheet : str, optional
        The graph to read from a file of several.
    directed : bool, optional
        False ignores direction; True makes undirected links run both ways. By default the file
        decides, and an edge list that does not state its direction is directed.
    concept_map : bool, default False
        Merge labels that differ only in case and white space, as is always done for CXL and
        proposition text.
    encoding : str, optional
        The encoding of a text file that is not Unicode.
    source_column, target_column : str, optional
        The endpoint columns of an edge list, by name or by 1-based position such as ``"2"``.
        Required if the header does not identify them.
    weight_column : str, optional
        The column or link attribute that holds the weight, or ``"none"`` for unweighted links.
        Required if several columns could be the weight, or the only one looks like a distance.

    Returns
    -------
    networkx.Graph
        Directed if the file is, and a multigraph if it has parallel links. Nodes are strings.
        Linking phrases are the link attribute ``label``, and a pair of weight 0 is not a link.
        ``graph.graph["notes"]``, if present, has one line per note of the reader, and
        ``graph.graph["links"]`` says how the links of an exported run were pruned.

    Raises
    ------
    InputError
        If the file is invalid or ambiguous, or holds several graphs and none is selected.

    Warns
    -----
    KnownetWarning
        For each assumption that changes the graph.
    """
    graphs = read_graphs(
        path,
        sheet=sheet,
        directed=directed,
        concept_map=concept_map,
        encoding=encoding,
        source_column=source_column,
        target_column=target_column,
        weight_column=weight_column,
    )
    if len(graphs) > 1:
        name = Path(path).name
        raise InputError(
            f"{name} holds {len(graphs)} graphs ({', '.join(graphs)}); "
            f"choose one, as in {name}#{next(iter(graphs))}"
        )
    return next(iter(graphs.values()))


@_pause_garbage_collector()
def read_graphs(
    path: PathLike,
    *,
    data: bytes | None = None,
    sheet: str | None = None,
    directed: bool | None = None,
    concept_map: bool = False,
    encoding: str | None = None,
    source_column: str | None = None,
    target_column: str | None = None,
    weight_column: str | None = None,
    failed: dict[str, InputError] | None = None,
) -> dict[str, nx.Graph]:
    """Read every graph in a file, such as each sheet of a workbook.

    Parameters
    ----------
    path : str or path-like
        The file, in any format of `read_graph`.
    data : bytes, optional
        The content of a file that is not on disk; `path` then only supplies its name.
    sheet : str, optional
        The only graph to read.
    directed : bool, optional
        False ignores direction; True makes undirected links run both ways.
    concept_map : bool, default False
        Merge labels that differ only in case and white space.
    encoding : str, optional
        The encoding of a text file that is not Unicode.
    source_column, target_column, weight_column : str, optional
        The columns of an edge list; see `read_graph`.
    failed : dict, optional
        If given, it receives the error of each unreadable sheet, and reading continues.

    Returns
    -------
    dict of str to networkx.Graph
        The graphs by sheet name, or a single graph under the file's stem.

    Raises
    ------
    InputError
        If the file is invalid or ambiguous.
    """
    columns = (source_column, target_column, weight_column)
    options = ColumnOptions(*(None if column is None else str(column) for column in columns))
    path = Path(path)
    if data is None and sheet is None:
        path, sheet = split_sheet_name(path)
    check_suffix(path)
    is_on_disk = data is None
    if data is None:
        data, source = read_bytes(path)
    else:
        source = Source(path.name, hashlib.sha256(data).hexdigest())
    parts: dict[str, GraphBuilder | Table]
    nodes = None
    if path.suffix.lower() in WORKBOOKS:
        sheets, nodes = _split_node_sheet(parse_workbook(data, source), options)
        # A one-column sheet holds remarks. It is reported only to callers that pass `failed`.
        tables = {name: t for name, t in sheets.items() if any(r.cells[1:] for r in t.rows)}
        parts = dict(tables if tables and failed is None else sheets)
    else:
        text, source = decode_text(data, source, encoding or get_declared_encoding(data))
        if parse := select_parser(text, path):
            parts = {str(i): part for i, part in enumerate(parse(text, source.name), 1)}
        else:
            parts = {"1": table} if (table := split_text(text, source)).rows else {}
    if not parts:
        raise InputError(f"{path.name} holds no graph")
    graphs = {}
    for name, part in _select_sheet(parts, sheet, path).items():
        try:
            builder = _apply_column_options(part, options, nodes)
            if is_on_disk and isinstance(part, Table) and not part.sheet:
                _read_sibling_files(builder, path, encoding)
            builder.notes[:0] = source.notes
            graph = builder.build(concept_map, directed)
        except InputError as error:
            if failed is None or len(parts) == 1:
                raise
            failed[name] = error
            continue
        if concept_map and isinstance(part, Table) and part.sheet:  # often a student's name
            graph.graph["sheet"] = part.sheet
        graphs[name if len(parts) > 1 else path.stem] = graph
        for message in builder.warnings:
            warnings.warn(message, KnownetWarning, skip_file_prefixes=_INTERNAL_PATHS)
    return graphs


def collect_notes(graphs: Iterable[nx.Graph]) -> list[str]:
    """Return the reader's notes on all of `graphs`."""
    return [note for graph in graphs for note in str(graph.graph.get("notes", "")).splitlines()]


def split_sheet_name(path: Path) -> tuple[Path, str | None]:
    """Split ``maps.xlsx#P1`` into path and sheet, unless a file has exactly that name."""
    name, _, sheet = path.name.rpartition("#")
    return (path.with_name(name), sheet) if name.strip(".") and not path.exists() else (path, None)


def _apply_column_options(
    part: GraphBuilder | Table, options: ColumnOptions, nodes: dict[str, Attributes] | None
) -> GraphBuilder:
    """Read a table with `options`, or select the weight attribute of a parsed graph."""
    if isinstance(part, Table):
        return read_sheet(part, options, nodes)
    if options.weight:
        part.select_weight_attribute(
            None if options.weight.lower() == NO_WEIGHT else options.weight
        )
    return part


def _split_node_sheet(
    tables: list[Table], options: ColumnOptions
) -> tuple[dict[str, Table], dict[str, Attributes] | None]:
    """Return the non-empty sheets, or one edge sheet and the nodes of its node sheet."""
    sheets = {str(table.sheet): table for table in tables if table.rows}
    if node_sheets := [name for name in sheets if normalize_name(name) in _NODE_SHEET_NAMES]:
        edge_sheets = {name: t for name, t in sheets.items() if name not in node_sheets}
        if len(edge_sheets) > 1 or not options.source:
            edge_sheets = {n: t for n, t in edge_sheets.items() if find_header(t, ColumnOptions())}
        if len(edge_sheets) == 1:
            return edge_sheets, read_nodes(sheets[node_sheets[0]])
    return sheets, None


def _select_sheet[T](parts: dict[str, T], sheet: str | None, path: Path) -> dict[str, T]:
    if sheet is None:
        return parts
    if selected := {n: p for n, p in parts.items() if normalize_name(n) == normalize_name(sheet)}:
        return selected
    raise InputError(f"{path.name} has no sheet {sheet!r}; it has {', '.join(parts)}")


def get_node_file_name(name: str) -> str:
    """Return the name of the node table that belongs to an edge table; otherwise `name`."""
    return name.replace("edges", "nodes").replace("Edges", "Nodes")


def list_input_files(path: PathLike) -> list[Path]:
    """Return the file that `read_graphs` opens for `path`, and its node table if it has one."""
    path = split_sheet_name(Path(path))[0]
    node_path = path.with_name(get_node_file_name(path.name)) if path.name else path
    return [path, node_path] if node_path != path and node_path.is_file() else [path]


def _read_sibling_files(builder: GraphBuilder, path: Path, encoding: str | None) -> None:
    """Add the nodes in ``nodes.csv`` beside ``edges.csv``, and an exported run's pruning note."""
    node_path = path.with_name(get_node_file_name(path.name))
    if node_path == path or not builder.keep_ids or not node_path.is_file():
        return
    try:
        nodes = read_nodes(read_table(node_path, encoding))
    except InputError:
        nodes = None
    if not (nodes and builder.nodes.keys() <= nodes.keys()):
        builder.add_warning(
            f"{node_path.name} was not read, as it does not list these nodes under Id."
        )
        return
    builder.nodes = nodes
    builder.add_note(f"the nodes were read from {node_path.name}.")
    if path.name == "edges.csv" and (gexf_path := path.with_name("graph.gexf")).is_file():
        with gexf_path.open(encoding="utf-8", errors="replace") as file:
            if description := re.search("<description>([^<]*)<", file.read(4096)):
                builder.restore_pruning_note(html.unescape(description[1]))


def write_graph(graph: AnyGraph, path: PathLike, *, matrix: bool = False) -> None:
    """Write a NetworkX graph atomically, omitting links of weight 0.

    Parameters
    ----------
    graph : networkx.Graph
        A graph of any NetworkX type.
    path : str or path-like
        The output file. Its suffix sets the format: ``.gexf``, ``.graphml``, ``.gml``, ``.net``
        (Pajek), ``.cxl``, ``.txt`` (propositions), or ``.csv``, ``.tsv`` or ``.xlsx`` (edge list).
    matrix : bool, default False
        Write an adjacency matrix instead of an edge list.

    Raises
    ------
    InputError
        If a weight is not finite, or only some links have a weight.
    """
    if not isinstance(graph, nx.Graph | GraphArrays):
        raise InputError(f"expected a NetworkX graph, got {type(graph).__name__}")
    suffix = validate_output_format(path, matrix)
    if suffix == ".gexf":
        write_gexf(graph, path, graph.graph.get("links", "") if isinstance(graph, nx.Graph) else "")
        return
    if isinstance(graph, GraphArrays):
        graph = graph.to_networkx()
    links = LinkColumns.from_graph(graph)
    if "weight" in links.data and not links.data["weight"].all():
        graph = drop_zero_weights(graph)
        links = LinkColumns.from_graph(graph)
    with write_file_atomically(path) as temporary_path:
        if suffix in _NETWORKX_WRITERS:
            _NETWORKX_WRITERS[suffix](graph, links, temporary_path)
        elif suffix == ".xlsx" and matrix:
            write_workbook({"Matrix": table_writer.iter_matrix_rows(graph)}, temporary_path)
        elif suffix == ".xlsx":
            edges, nodes = (
                table_writer.iter_link_rows(graph, links),
                table_writer.iter_node_rows(graph),
            )
            write_workbook({"Edges": edges, "Nodes": nodes}, temporary_path)
        else:
            separator = "\t" if suffix == ".tsv" else ","
            rows = table_writer.iter_matrix_rows(graph)
            lines = (table_writer.format_csv_line(row, separator) for row in rows)
            with temporary_path.open("w", encoding="utf-8", errors="replace", newline="") as file:
                file.writelines(lines if matrix else _TEXT_FORMATTERS[suffix](graph, links))


def validate_output_format(path: PathLike, matrix: bool = False) -> str:
    """Return the suffix of `path`; raise InputError if `write_graph` does not support it."""
    suffix = Path(path).suffix.lower()
    allowed = WRITABLE_SUFFIXES[-3:] if matrix else WRITABLE_SUFFIXES
    if suffix not in allowed:
        content = "a matrix" if matrix else "a graph"
        raise InputError(f"cannot write {content} as {Path(path).name}; use {', '.join(allowed)}")
    return suffix
