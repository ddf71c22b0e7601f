"""Classification of a submitted file as prose or as a graph."""

import re
from contextlib import suppress
from pathlib import Path

from knownet.errors import InputError
from knownet.io.documents.reader import DOCUMENT_SUFFIXES
from knownet.io.files import Source, decode_text
from knownet.io.graphs.formats import select_parser
from knownet.io.graphs.headers import ColumnOptions, find_header
from knownet.io.graphs.tabular import split_text
from knownet.io.list_items import LIST_MARKER

_SAMPLE_LENGTH = 20_000  # characters
_MAX_WORDS_PER_SENTENCE = 60
_MIN_WORDS_PER_CLAUSE = 3
_SENTENCE_END = re.compile(r"[^\W\d]{2}[.!?…][\"'”’)]*(?!\S)")
_SEPARATOR = re.compile(r"[,;|]")
_QUOTED_CELL = re.compile(r'"[^"\n]*"')


def is_prose(name: str, data: bytes, encoding: str | None = None) -> bool:
    """Return whether a file is a document, or plain text with sentences instead of cells."""
    suffix = Path(name).suffix.lower()
    if suffix not in (".txt", ".text"):
        return suffix in DOCUMENT_SUFFIXES
    text, source = decode_text(data, Source(name, ""), encoding)
    text = text[:_SAMPLE_LENGTH]
    lines = [LIST_MARKER.sub("", line).strip() for line in text.split("\n")]
    lines = [line for line in lines if line and not line.startswith(("#", "%"))]
    if 4 * sum(len(line) for line in lines if "\t" in line) >= sum(map(len, lines)):
        return False
    if select_parser(text, Path(name)):
        return False
    with suppress(InputError):  # prose need not be a well-formed table
        if find_header(split_text(text, source), ColumnOptions()):
            return False
    sentence_count = len(_SENTENCE_END.findall("\n".join(lines)))
    lines = [_QUOTED_CELL.sub("cell", line) for line in lines]
    cell_counts = [len(_SEPARATOR.split(line)) for line in lines]
    if lines[1:] and set(cell_counts) in ({2}, {3}) and 2 * sentence_count < len(lines):
        return False
    word_count = sum(map(str.isalpha, _SEPARATOR.sub(" ", " ".join(lines)).split()))
    has_sentences = len(lines) < word_count <= _MAX_WORDS_PER_SENTENCE * sentence_count
    return has_sentences or word_count >= _MIN_WORDS_PER_CLAUSE * sum(cell_counts)
