"""The reader for prose: a .txt, .md, .docx or .pdf file as headings and paragraphs."""

import re
from dataclasses import dataclass
from pathlib import Path

from knownet.errors import InputError, LimitError
from knownet.io.documents.ligatures import expand_ligatures
from knownet.io.documents.pdf import read_pdf_paragraphs
from knownet.io.documents.word import read_word_paragraphs
from knownet.io.files import MAX_BYTES, PathLike, Source, decode_text, read_bytes
from knownet.utils.formatting import format_count

MAX_PROSE_BYTES = 20_000_000
DOCUMENT_SUFFIXES = {".md", ".markdown", ".docx", ".pdf"}

_MARKDOWN_SUFFIXES = {".md", ".markdown"}
_UNSUPPORTED_SUFFIXES = {".doc", ".epub", ".htm", ".html", ".odt", ".pages", ".rtf"}
_BLOCK_BREAK = re.compile(r"^(?:[^\S\n]|[-=_*~])*$|[\f\u2029]", re.MULTILINE)
_FRONT_MATTER = re.compile(r"\A---\n\w[\w -]*:.*?\n---\n", re.DOTALL)
_HTML_TAG = re.compile(r"<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1>|\Z)|<[^<>]*>", re.DOTALL)


@dataclass(frozen=True)
class Block:
    """A heading, or text between blank lines with its line breaks still in it."""

    text: str
    heading: bool = False


def read_document(
    path: PathLike, encoding: str | None = None, code_page: str = "cp1252"
) -> tuple[list[Block], Source]:
    """Return the visible headings and paragraphs of a text, Markdown, Word or PDF file."""
    suffix = Path(path).suffix.lower()
    data, source = read_bytes(path, MAX_BYTES if suffix in (".docx", ".pdf") else MAX_PROSE_BYTES)
    return parse_document(data, source, encoding, code_page)


def parse_document(
    data: bytes, source: Source, encoding: str | None = None, code_page: str = "cp1252"
) -> tuple[list[Block], Source]:
    """Return the blocks of a document's content, in the format that ``source.name`` implies."""
    suffix = Path(source.name).suffix.lower()
    if suffix in _UNSUPPORTED_SUFFIXES:
        raise InputError(f"{source.name}: {suffix} files are not read; save it as .txt or .docx")
    if suffix == ".docx":
        blocks = [Block(*paragraph) for paragraph in read_word_paragraphs(data, source.name)]
    elif suffix == ".pdf":
        paragraphs, blank_pages = read_pdf_paragraphs(data, source.name)
        blocks = [Block(*paragraph) for paragraph in paragraphs]
        if blank_pages:
            pages = format_count(len(blank_pages), "page")
            note = f"{source.name}: no text on {pages}, first page {blank_pages[0]}."
            source = source.with_notes(note)
    else:
        text, source = decode_text(data, source, encoding, code_page)
        blocks = _parse_markdown(text) if suffix in _MARKDOWN_SUFFIXES else split_blocks(text)
    if sum(len(block.text) for block in blocks) > MAX_PROSE_BYTES:
        raise LimitError(f"{source.name} has more than {MAX_PROSE_BYTES:,} characters; split it")
    return blocks, source


def split_blocks(text: str) -> list[Block]:
    """Split plain text at blank lines and at rules such as ``---``, and expand ligatures."""
    parts = _BLOCK_BREAK.split(expand_ligatures(text))
    return [Block(part.strip()) for part in parts if part.strip()]


def _parse_markdown(text: str) -> list[Block]:
    """Parse Markdown, without its markup, code blocks, images, URLs and front matter."""
    from markdown_it import MarkdownIt

    blocks = []
    is_heading = False
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    for token in parser.parse(_FRONT_MATTER.sub("", text)):
        if token.type == "inline":
            content = "".join(
                child.content if child.type in ("text", "code_inline") else " "
                for child in token.children or []
                if child.type in ("text", "code_inline", "softbreak", "hardbreak")
                or child.content.startswith("<br")
            )
            blocks.append(Block(expand_ligatures(content).strip(), is_heading))
        elif token.type == "html_block":
            blocks += split_blocks(_HTML_TAG.sub(" ", token.content))
        is_heading = token.type == "heading_open"
    return [block for block in blocks if block.text]
