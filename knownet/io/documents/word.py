"""The visible text of Word files."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING

from knownet.errors import InputError, LimitError
from knownet.io.documents.ligatures import expand_ligatures
from knownet.io.files import MAX_BYTES
from knownet.utils.names import normalize_label

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

MAX_MARKUP_BYTES = 60_000_000  # the parsed tree takes about ten times as much memory

# python-docx does not validate its input, so a corrupt file raises any of these.
_CORRUPTION_ERRORS = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
    *(AttributeError, LookupError, TypeError, ValueError),
)
_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_HEADING_STYLE = re.compile(r"heading \d|title|subtitle", re.IGNORECASE)
# Paragraphs in tables are read. Text boxes are outside the flow of the text.
_PARAGRAPHS_XPATH = ".//w:p[not(ancestor::w:txbxContent)]"
_RUNS_XPATH = ".//w:r[not(ancestor::w:txbxContent or ancestor::w:moveFrom or ancestor::w:del)]"
_CHARACTER_BY_TAG = {f"{_W}{tag}": " " for tag in ("tab", "ptab", "br", "cr")}
_CHARACTER_BY_TAG[f"{_W}noBreakHyphen"] = "-"
_FALSE_VALUES = ("0", "false", "off")

_CITATION = re.compile(r"[\s\[(]*[\d*†‡§][\d*†‡§\s,;\[\]()–—‑-]*")
_EXPONENT = re.compile(r"[-–−]?\d+")
# A number, a one-letter variable or a unit. After any other word, a raised number is a citation.
_EXPONENT_BASE = re.compile(r"(?:\d|(?<![^\W\d])(?<!['’])(?:[^\W\d]|[cdkmnµμ]m|ft|mi|yd|mc))$")
_ELEMENT_SYMBOL = re.compile(r"[B-HK-Z]\b")  # after a mass number, as in ¹⁴C
_TO_SUPERSCRIPT = str.maketrans("0123456789-–−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁻")

#: The values of the run properties ``vanish`` and ``vertAlign``, where they are set.
type _Properties = dict[str, str]


def read_word_paragraphs(data: bytes, name: str) -> list[tuple[str, bool]]:
    """Return the text of each paragraph, and whether it is a heading.

    Tracked changes are accepted. Hidden text and superscript citation numbers are removed.
    """
    from docx.oxml.exceptions import XmlchemyError
    from lxml.etree import LxmlError

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = archive.infolist()
        markup_size = sum(part.file_size for part in members if part.filename.endswith(".xml"))
        if markup_size <= MAX_MARKUP_BYTES and sum(part.file_size for part in members) <= MAX_BYTES:
            return [(text, is_heading) for text, is_heading in _parse_paragraphs(data) if text]
    except (LxmlError, XmlchemyError, *_CORRUPTION_ERRORS) as error:
        raise InputError(
            f"{name} is damaged, locked or not a Word file; save it again as .docx or .txt"
        ) from error
    raise LimitError(
        f"{name} unpacks to more than {MAX_MARKUP_BYTES / 1e6:g} MB of markup or "
        f"{MAX_BYTES / 1e6:g} MB in all; save it as .txt"
    )


def _parse_paragraphs(data: bytes) -> Iterator[tuple[str, bool]]:
    import docx

    document = docx.Document(io.BytesIO(data))
    heading_ids = {s.style_id for s in document.styles if _HEADING_STYLE.fullmatch(s.name or "")}
    styles = _resolve_styles(document.styles.element)
    for paragraph in document.element.body.xpath(_PARAGRAPHS_XPATH):
        style_id = paragraph.style
        runs = _read_visible_runs(paragraph, styles.get(style_id, {}), styles)
        segments = [
            ("".join(text for text, _ in group), is_superscript)
            for is_superscript, group in groupby(runs, key=lambda run: run[1])
        ]
        text = expand_ligatures(_join_segments(segments))
        yield normalize_label(text, one_line=True), style_id in heading_ids


def _resolve_styles(root: Element) -> dict[str | None, _Properties]:
    """Return each style's properties, with inherited ones. None is the default paragraph style."""
    elements = {style.get(f"{_W}styleId"): style for style in root.iterfind(f"{_W}style")}
    resolved: dict[str | None, _Properties] = {}
    for style_id, style in elements.items():
        chain: dict[str, _Properties] = {}
        ancestor_id = style_id
        while ancestor_id in elements and ancestor_id not in chain and ancestor_id not in resolved:
            chain[ancestor_id] = _read_properties(elements[ancestor_id])
            ancestor_id = _get_child_value(elements[ancestor_id], "basedOn") or ""
        inherited = resolved.get(ancestor_id, {})
        for chain_id, properties in reversed(chain.items()):
            resolved[chain_id] = inherited = inherited | properties
        is_default = style.get(f"{_W}default", "0") not in _FALSE_VALUES
        if is_default and style.get(f"{_W}type") == "paragraph":
            resolved[None] = resolved[style_id]
    return resolved


def _read_properties(element: Element) -> _Properties:
    """Return the properties that a run or a style sets itself."""
    return {
        child.tag.removeprefix(_W): child.get(f"{_W}val", "true")
        for properties in element.iterchildren(f"{_W}rPr")
        for child in properties.iterchildren(f"{_W}vanish", f"{_W}vertAlign", f"{_W}rStyle")
    }


def _get_child_value(element: Element, tag: str) -> str | None:
    child = element.find(f"{_W}{tag}")
    return None if child is None else child.get(f"{_W}val")


def _read_visible_runs(
    paragraph: Element, paragraph_style: _Properties, styles: dict[str | None, _Properties]
) -> Iterator[tuple[str, bool]]:
    """Yield the text of each run that is not hidden, and whether it is superscript."""
    for run in paragraph.xpath(_RUNS_XPATH):
        direct = _read_properties(run)
        character_style = styles.get(direct.get("rStyle", ""), {})
        # ``vanish`` is a toggle property: set by both styles, it cancels out.
        hidden_by_style = _is_hidden(paragraph_style) != _is_hidden(character_style)
        if _is_hidden(direct) if "vanish" in direct else hidden_by_style:
            continue
        text = "".join(
            child.text or "" if child.tag == f"{_W}t" else _CHARACTER_BY_TAG.get(child.tag, "")
            for child in run
        )
        if text:
            alignment = (paragraph_style | character_style | direct).get("vertAlign")
            yield text, alignment == "superscript"


def _is_hidden(properties: _Properties) -> bool:
    return properties.get("vanish", "0") not in _FALSE_VALUES


def _join_segments(segments: list[tuple[str, bool]]) -> str:
    """Join normal and superscript text, without citations and with exponents in Unicode."""
    parts = []
    for index, (text, is_superscript) in enumerate(segments):
        if is_superscript:
            before = segments[index - 1][0][-4:] if index else ""
            after = segments[index + 1][0] if index + 1 < len(segments) else ""
            if _EXPONENT.fullmatch(text.rstrip()) and (
                _EXPONENT_BASE.search(before) or _ELEMENT_SYMBOL.match(after)
            ):
                text = text.translate(_TO_SUPERSCRIPT)
            elif _CITATION.fullmatch(text):
                text = " " if text[-1].isspace() or after[:1].isalnum() else ""
        parts.append(text)
    return "".join(parts)
