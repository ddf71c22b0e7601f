"""The reader for many documents: files, directories, JSON, JSON Lines and tables."""

import bz2
import gzip
import io
import json
import lzma
import os
import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

from knownet.errors import InputError, LimitError
from knownet.io.directories import clean_text, list_files
from knownet.io.documents.ligatures import expand_ligatures
from knownet.io.documents.reader import read_document, split_blocks
from knownet.io.files import MAX_BYTES, PathLike, Source, decode_text, read_bytes
from knownet.io.manifest import MANIFEST_NAME, read_manifest_files
from knownet.io.tables.reader import TABLE_SUFFIXES, Table, read_tables
from knownet.utils.immutable import Immutable
from knownet.utils.names import normalize_label

MAX_DOCUMENTS, MAX_CHARACTERS = 1_000_000, 500_000_000  # of all files together

_DECOMPRESSORS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".xz": lzma.open,
    ".bz2": bz2.open,
}
_JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}
# Field names, in order of precedence.
_TEXT_FIELDS = ("paragraphs", "paragraph", "text", "body", "content", "contents", "abstract")
_NAME_FIELDS = ("document", "name", "title", "file", "filename", "doc_id", "id")
# Excel saves tab-separated tables as .txt.
_TSV_HEADER = re.compile(
    rf"^(?=(?:.*\t)?(?:{'|'.join(_NAME_FIELDS)})(?:\t|$))(?:.*\t)?(?:{'|'.join(_TEXT_FIELDS)})"
    r"(?:\t.*)?\n.*\t",
    re.IGNORECASE | re.MULTILINE,
)
_PART_FIELDS = ("documents", "sections")
_PROSE_SUFFIXES = {".txt", ".text", ".md", ".markdown", ".rst", ".docx", ".pdf"}


class Document(NamedTuple):
    """A text to learn from.

    Parameters
    ----------
    name
        The name in search results and reports.
    paragraphs
        The paragraphs, which may contain line breaks.
    """

    name: str
    paragraphs: tuple[str, ...]


@dataclass(eq=False, repr=False)
class Corpus(Immutable):
    """Documents in reading order.

    Parameters
    ----------
    documents
        The readable documents.
    sources
        The files that they came from.
    skipped
        One message for each document that could not be read.
    title
        The name of the corpus in reports.
    """

    documents: list[Document] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    title: str = "Documents"

    def __repr__(self) -> str:
        return f"<Corpus {self.title!r}: {len(self.documents)} documents>"

    @classmethod
    def from_documents(cls, documents: Iterable[Any] | Mapping[str, Any]) -> Corpus:
        """Build a corpus from Python objects.

        Parameters
        ----------
        documents
            Strings, lists of paragraphs or records. The keys of a mapping are their names.

        Returns
        -------
        Corpus
            The documents, in order.

        Examples
        --------
        >>> Corpus.from_documents({"tide": "It rises.\\n\\nIt falls."}).documents
        [Document(name='tide', paragraphs=('It rises.', 'It falls.'))]
        """
        named_documents = (
            documents.items()
            if isinstance(documents, Mapping)
            else ((f"document {n}", value) for n, value in enumerate(documents, 1))
        )
        corpus = cls()
        for name, value in named_documents:
            corpus.add(value, str(name))
        return corpus.require_documents()

    def add(self, value: Any, location: str) -> None:
        """Add the documents in `value`, or record in ``skipped`` why there are none.

        Parameters
        ----------
        value
            A string, a list of paragraphs or a record.
        location
            The origin of `value`, for messages and as the default name.
        """
        if isinstance(value, Document):
            self.documents.append(value)
            return
        name = location
        if isinstance(value, Mapping):
            fields = {str(key).casefold(): item for key, item in value.items() if item is not None}
            parts = _get_first_field(fields, _PART_FIELDS)
            if parts and isinstance(parts, list):
                for number, part in enumerate(parts, 1):
                    self.add(part, f"{location}, item {number}")
                return
            if not any(key in fields for key in _TEXT_FIELDS):
                self.skipped.append(f'{location} has no "text" or "paragraphs"')
                return
            title = _get_first_field(fields, _NAME_FIELDS)
            name, value = (
                location if title == "" else str(title),
                _get_first_field(fields, _TEXT_FIELDS),
            )
        if isinstance(value, str):
            value = [block.text for block in split_blocks(value.replace("\r\n", "\n"))]
        if not isinstance(value, list | tuple) or not all(isinstance(p, str) for p in value):
            self.skipped.append(f"{location} is neither text nor a list of paragraphs")
        elif paragraphs := tuple(filter(None, map(clean_text, map(expand_ligatures, value)))):
            self.documents.append(
                Document(normalize_label(clean_text(name), one_line=True) or location, paragraphs)
            )
        else:
            self.skipped.append(f"{location} is empty")

    def require_documents(self) -> Self:
        """Raise `InputError` if the corpus is empty.

        Returns
        -------
        Corpus
            This corpus.
        """
        if self.documents:
            return self
        if len(self.skipped) > 1:
            raise InputError(
                f"none of {len(self.skipped):,} documents is readable: {self.skipped[0]}"
            )
        raise InputError(self.skipped[0] if self.skipped else f"{self.title} has no documents")


def read_corpus(
    paths: PathLike | Iterable[PathLike],
    encoding: str | None = None,
    *,
    ignore: Iterable[PathLike] = (),
) -> Corpus:
    """Read documents from files and directories. Unreadable ones are listed in ``skipped``.

    - A .txt, .md, .docx or .pdf file is one document.
    - A directory gives its documents, at any depth, in order of name. Hidden files and knownet's
      results are left out, and files of other kinds are skipped.
    - JSON Lines has a record a line, with ``text`` or ``paragraphs``, and perhaps a ``name``,
      ``title`` or ``id``. JSON has one record, a list of them, or such a list under
      ``documents`` or ``sections``. Either may be compressed as .gz, .xz or .bz2.
    - A table has a row a document, in a column ``text``. Rows with the same value in a column
      ``document`` are the paragraphs of one.

    Parameters
    ----------
    paths
        Files and directories.
    encoding
        The encoding of files that are not Unicode.
    ignore
        Files to exclude from a directory, such as the output of the command that reads it.

    Returns
    -------
    Corpus
        The documents, their sources, and what was skipped.

    Raises
    ------
    InputError
        If no document can be read.
    """
    given_paths = [
        Path(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)
    ]
    corpus = Corpus(title=given_paths[0].resolve().name if len(given_paths) == 1 else "Documents")
    ignored_paths = {Path(path).resolve() for path in ignore}
    character_count = 0
    for path in given_paths:
        for file, name in _exclude_results(list(list_files(path, ignored_paths, corpus.skipped))):
            previous_count = len(corpus.documents)
            try:
                if file != path:
                    _check_suffix(file)
                _read_file(corpus, file, name, encoding)
            except InputError as error:
                corpus.skipped.append(_format_error(error, file, name))
            character_count += sum(
                len(p) for d in corpus.documents[previous_count:] for p in d.paragraphs
            )
            if character_count > MAX_CHARACTERS or len(corpus.documents) > MAX_DOCUMENTS:
                raise LimitError(
                    f"{corpus.title} has more than the limit of {MAX_CHARACTERS / 1e6:g} MB of "
                    f"text or {MAX_DOCUMENTS:,} documents; give a part of it"
                )
    return corpus.require_documents()


def _exclude_results(files: list[tuple[Path, str]]) -> list[tuple[Path, str]]:
    """Return `files` without those that a result directory's manifest lists."""
    directories = [file.parent for file, _ in files if file.name == MANIFEST_NAME]
    results = {parent / name for parent in directories for name in read_manifest_files(parent)}
    return [(file, name) for file, name in files if file not in results]


def _check_suffix(path: Path) -> None:
    """Raise `InputError` for code, logs and other non-prose, since learning cannot be undone."""
    suffix = path.suffix.lower()
    if suffix[1:].isalpha() and suffix not in {
        *_PROSE_SUFFIXES,
        *_JSON_SUFFIXES,
        *TABLE_SUFFIXES,
        *_DECOMPRESSORS,
    }:
        raise InputError(
            f"{path.name}: {suffix} files in a directory are not read; "
            "save it as .txt or .docx, or if it is plain text, give its own path"
        )


def _format_error(error: InputError, path: Path, name: str) -> str:
    """Return the message of `error`, with the relative path `name` as the file's name."""
    message = str(error)
    return name + message.removeprefix(path.name) if message.startswith(path.name) else message


def _read_file(corpus: Corpus, path: Path, name: str, encoding: str | None) -> None:
    is_compressed = path.suffix.lower() in _DECOMPRESSORS
    suffix = Path(path.stem if is_compressed else path).suffix.lower()
    if is_compressed or suffix in _JSON_SUFFIXES:
        if suffix not in (*_JSON_SUFFIXES, ".txt"):
            raise InputError(f"{path.name}: only .jsonl, .json and .txt are read packed; unpack it")
        data, source = read_bytes(path)
        text, source = decode_text(
            _decompress(data, path) if is_compressed else data, source, encoding
        )
        for location, value in (
            _parse_json_records(text, name, corpus) if suffix in _JSON_SUFFIXES else [(name, text)]
        ):
            corpus.add(value, location)
            if len(corpus.documents) > MAX_DOCUMENTS:
                break
    elif suffix not in TABLE_SUFFIXES:
        blocks, source = read_document(path, encoding)
        if suffix != ".txt" or not any(
            _TSV_HEADER.search(block.text[:500]) for block in blocks[:3]
        ):
            corpus.add([block.text for block in blocks], name)
        else:
            source = _add_tables(corpus, path, name, encoding)
    else:
        source = _add_tables(corpus, path, name, encoding)
    corpus.sources.append(source)


def _add_tables(corpus: Corpus, path: Path, name: str, encoding: str | None) -> Source:
    for table in read_tables(path, encoding):
        try:
            _add_rows(corpus, table, f"{name}, {table.sheet}" if table.sheet else name)
        except InputError as error:
            corpus.skipped.append(_format_error(error, path, name))
    return table.source


def _decompress(data: bytes, path: Path) -> bytes:
    try:
        with _DECOMPRESSORS[path.suffix.lower()](io.BytesIO(data)) as file:
            content: bytes = file.read(MAX_BYTES + 1)
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"{path.name} cannot be unpacked ({error}); copy it again") from error
    if len(content) > MAX_BYTES:
        raise LimitError(f"{path.name} unpacks to more than {MAX_BYTES / 1e6:g} MB; split it")
    return content


def _parse_json_records(text: str, name: str, corpus: Corpus) -> Iterator[tuple[str, Any]]:
    """Yield the location and value of each record in JSON or JSON Lines."""
    try:
        parsed = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        lines = text.strip("\n").split("\n")
        if ".json" in Path(name.lower()).suffixes and not lines[0].rstrip().endswith("}"):
            raise InputError(f"{name} is not valid JSON: {error}") from error
    else:
        if isinstance(parsed, list):
            yield from ((f"{name}, item {n}", value) for n, value in enumerate(parsed, 1))
        else:
            yield name, parsed
        return
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                yield f"{name}, line {number}", json.loads(line, strict=False)
            except ValueError, RecursionError:
                corpus.skipped.append(f"{name}, line {number} is not valid JSON")


def _add_rows(corpus: Corpus, table: Table, name: str) -> None:
    columns = [key for key in _TEXT_FIELDS if table.has_columns(key)] or ["text"]
    groups: dict[str | int, tuple[str, str, list[str]]] = {}
    for number, cells in table.read_records(
        columns[:1], [*columns[1:], *_NAME_FIELDS], {"doc": "document"}
    ):
        key = cells["document"] or number
        groups.setdefault(key, (f"{name}, row {number}", _get_first_field(cells, _NAME_FIELDS), []))
        groups[key][2].append(_get_first_field(cells, columns))
    for location, title, texts in groups.values():
        corpus.add({"name": title, "text": "\n\n".join(texts)}, location)


def _get_first_field(fields: Mapping[str, Any], names: Iterable[str]) -> Any:
    """Return the first non-empty field among `names`, or an empty string."""
    return next((fields[name] for name in names if fields.get(name, "") not in ("", [])), "")
