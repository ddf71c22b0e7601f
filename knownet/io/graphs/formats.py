"""Identification of a graph file's format from its signature or suffix."""

import re
from collections.abc import Callable
from pathlib import Path

from knownet.errors import InputError
from knownet.io.graphs.builder import GraphBuilder
from knownet.io.graphs.cxl import read_cxl
from knownet.io.graphs.gexf.reader import read_gexf
from knownet.io.graphs.gml import read_gml
from knownet.io.graphs.graphml import read_graphml
from knownet.io.graphs.pajek import read_pajek

type Parser = Callable[[str, str], list[GraphBuilder]]

_SIGNATURE_LENGTH = 20_000  # characters
_XML_PARSERS = {"cmap": read_cxl, "gexf": read_gexf, "graphml": read_graphml}
_XML_ROOT = re.compile(r"<(?:[\w.-]+:)?(cmap|gexf|graphml)[\s>/]")
# A table may also start with "<", as in "<s>,the" or an RDF triple.
_XML = re.compile(
    r"\s*<(?:\?xml|!DOCTYPE|!--|[\w:.-]+(?:\s+[\w:.-]+\s*=|\s*/?>\s*(?:<\w+[\s>/]|$)))", re.I
)
_GML = re.compile(r"^[^\S\n]*graph\s*\[", re.MULTILINE)
_PAJEK = re.compile(r"^[^\S\n]*\*vertices[^\S\n]+\d", re.MULTILINE | re.IGNORECASE)

# Name, suffixes and content signature of formats that could be mistaken for a table.
_UNSUPPORTED_FORMATS = [
    ("a draw.io diagram", ".drawio .dio", r"\s*(?:<\?xml[^>]*>\s*)?<(?:mxfile|mxGraphModel)\b"),
    (
        "a UCINET DL file",
        ".dl .##h .##d",
        r"\s*dl(?:[\s,]+(?:n[rcm]?\s*[=, ]\s*\d|format\b)|[ \t]*\n)",
    ),
    ("a NetDraw VNA file", ".vna", r"\s*\*(?:node|tie) (?:data|properties)"),
    ("a GUESS GDF file", ".gdf", r"\s*nodedef>"),
    (
        "a Graphviz DOT file",
        ".dot .gv",
        r"(?:\s*//.*\n)*\s*(?:strict )?(?:di)?graph\b[^\n,;\t{]*\n?\{",
    ),
    ("a Mermaid diagram", ".mmd", r"\s*(?:```mermaid|(?:graph|flowchart) (?:TD|TB|BT|LR|RL)\b)"),
    ("a Matrix Market file", ".mtx", r"%%MatrixMarket"),
    ("a DIMACS file", ".dimacs", r"(?:c(?: .*)?\n)*p (?:edge|sp|col) \d+ \d+"),
    ("a Trivial Graph Format file", ".tgf", r"(?:\d+(?: .*)?\n)++#\n"),
    ("igraph's LGL format", ".lgl", r"# \S+\n(?:[^\s,;#]+(?: [\d.]+)?\n)++# \S+\n"),
    ("igraph's printed summary", "", r"IGRAPH \w* ?[DU][N-]"),
    ("JSON", ".json .cyjs", r'\s*(?:\[\s*)?(?:\{\s*"[^"\n]*"\s*:|\[\s*\[)'),
    ("a Pathfinder proximity file", ".prx", r".{0,80}data.*\n(?:dis|sim)[^\n,;\t]*\n\d+\b"),
    ("RTF", ".rtf", r"\{\\rtf"),
    ("an adjacency list", ".adjlist", r"#.*\n# GMT .*\n# .*\n"),
]
_OTHER_SUFFIXES = ".doc .docx .gz .jpeg .jpg .md .pdf .png .pptx .sif .svg .zip"
_EXPORT_INSTRUCTIONS = {
    ".cmap": "is CmapTools' own format; open it there and choose File > Export Cmap As > CXL File",
    ".gephi": "is a Gephi project; open it there and choose File > Export > Graph file",
}
_ADVICE = "save it as CXL, GEXF, GraphML, GML, Pajek, or a table of links"


def check_suffix(path: Path) -> None:
    """Raise InputError if the suffix of `path` belongs to an unsupported format."""
    suffix = path.suffix.lower()
    if suffix in _EXPORT_INSTRUCTIONS:
        raise InputError(f"{path.name} {_EXPORT_INSTRUCTIONS[suffix]}")
    for description, suffixes, _ in _UNSUPPORTED_FORMATS:
        if suffix in suffixes.split():
            raise _build_unsupported_error(path, description)
    if suffix in _OTHER_SUFFIXES.split():
        raise _build_unsupported_error(path, f"a {suffix} file")


def select_parser(text: str, path: Path) -> Parser | None:
    """Return the parser for `text`, or None for a table; raise if the format is unsupported."""
    start, suffix = text[:_SIGNATURE_LENGTH], path.suffix.lower()
    if _PAJEK.search(start):
        return read_pajek
    for description, _, signature in _UNSUPPORTED_FORMATS:
        if re.match(signature, start, re.IGNORECASE):
            raise _build_unsupported_error(path, description)
    if (
        _XML.match(start)
        or _XML_ROOT.match(start.lstrip())
        or suffix in (".cxl", ".gexf", ".graphml", ".xml")
    ):
        if not (root := _XML_ROOT.search(text)):
            raise InputError(
                f"{path.name} is not CXL, GEXF or GraphML, the XML formats that are read"
            )
        return _XML_PARSERS[root[1]]
    if suffix in (".net", ".paj"):
        return read_pajek
    return read_gml if _GML.search(start) or suffix == ".gml" else None


def _build_unsupported_error(path: Path, description: str) -> InputError:
    return InputError(f"{path.name} is {description}, which is no format that is read; {_ADVICE}")
