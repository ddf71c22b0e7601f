"""The reader for a list of key terms with optional synonyms."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from knownet.errors import InputError
from knownet.io.documents.reader import DOCUMENT_SUFFIXES, read_document
from knownet.io.files import PathLike, Source, decode_text, read_bytes
from knownet.io.list_items import LIST_MARKER
from knownet.io.tables.numbers import is_number
from knownet.io.tables.reader import (
    MISSING_VALUE_TOKENS,
    TABLE_SUFFIXES,
    Table,
    normalize_column_name,
    read_table,
)
from knownet.io.tables.word_lists import MAX_LIST_BYTES
from knownet.utils.names import normalize_label

type KeyTerms = PathLike | Iterable[str | Iterable[str]] | Mapping[str, str | Iterable[str]]

_TERM_HEADING = re.compile(r"(?:key_?)?(?:(?:term|word|concept|phrase)s?|vocabulary)(?:_list)?:?")
_SYNONYM_HEADING = re.compile(r"(?:synonym|alias|variant|alternative|also|same_as).*|")
_SECOND_HEADING = re.compile(r"synonyms|definitions?|meaning")
_SEPARATOR = re.compile(r"[;\t\n|=]|(?<!\d),|,(?!\d)| / ")
_MARKDOWN_MARKUP = re.compile(r"(?s:\A---\n\w[\w -]*:.*?\n---\n)|\*\*|__|`|(?m:^[-=:| ]+$)")
_GLOSS = re.compile(r"\w(?: \(|[:,] | [-–—] |/\w)")
_MISSING_SYNONYMS = {*MISSING_VALUE_TOKENS - {"na"}, "NA", "N/A", "#N/A", "NaN"}  # Na is sodium
_HEADER_ROW_COUNT = 3
_MAX_SYNONYM_WORDS = 5  # more words beside a term may be its definition


def read_key_terms(
    terms: KeyTerms, encoding: str | None = None, code_page: str = "cp1252"
) -> tuple[list[list[str]], list[Source]]:
    """Return each term followed by its synonyms, and the file that they are from, if any."""
    if isinstance(terms, str | os.PathLike):
        entries, source = _parse_term_table(_read_term_table(Path(terms), encoding, code_page))
        return entries, [source]
    if isinstance(terms, Mapping):
        return [[*_list_forms(term), *_list_forms(terms[term])] for term in terms], []
    if not isinstance(terms, Iterable):
        raise InputError(f"terms must be a path, a list or a mapping, not {terms!r:.40}")
    return [forms for entry in terms if (forms := _list_forms(entry))], []


def _list_forms(entry: object) -> list[str]:
    forms = entry if isinstance(entry, Iterable) and not isinstance(entry, str) else [entry]
    labels = []
    for form in forms:
        if not isinstance(form, str | None):
            raise InputError(f"each of terms must be a string, not {form!r:.40}")
        labels.append(normalize_label(form or "", one_line=True))
    return list(filter(None, labels))


def _read_term_table(path: Path, encoding: str | None, code_page: str) -> Table:
    suffix = path.suffix.lower()
    if suffix in TABLE_SUFFIXES:
        return read_table(path, encoding, code_page)
    is_markdown = suffix in (".md", ".markdown")  # its parser would join adjacent lines
    if suffix in DOCUMENT_SUFFIXES and not is_markdown:
        blocks, source = read_document(path, encoding, code_page)
        text = "\n".join(block.text for block in blocks if not block.heading)
    else:
        text, source = decode_text(*read_bytes(path, MAX_LIST_BYTES), encoding, code_page)
        text = _MARKDOWN_MARKUP.sub("", text) if is_markdown else text
    rows = (
        (number, [cell.strip(' "') for cell in _SEPARATOR.split(LIST_MARKER.sub("", line))])
        for number, line in enumerate(text.split("\n"), 1)
        if not line.startswith("#")
    )
    return Table.from_rows(rows, source)


def _parse_term_table(table: Table) -> tuple[list[list[str]], Source]:
    """Return the entries of `table`, and its source with a note on the layout if one is assumed."""
    rows = [row.cells for row in table.rows if not row.cells[0].startswith("# ")]
    for index, header in enumerate(rows[:-1][:_HEADER_ROW_COUNT]):
        names = list(map(normalize_column_name, header))
        columns = [i for i, name in enumerate(names) if _TERM_HEADING.fullmatch(name)]
        if columns and header[1:]:
            synonym_columns = [i for i, n in enumerate(names) if _SYNONYM_HEADING.fullmatch(n)]
            selected = [columns[0], *(i for i in synonym_columns if i > columns[0] or names[i])]
            has_overflow = selected[-1] == len(header) - 1 and len(selected) > 1
            forms = [
                _split_cells(
                    [cells[i] for i in selected if i < len(cells)]
                    + (cells[len(header) :] if has_overflow else [])
                )
                for cells in rows[index + 1 :]
                if any(cells[columns[0] : columns[0] + 1])
            ]
            return list(filter(None, forms)), table.source
    source = table.source
    if heading_count := _count_heading_rows(rows):
        heading = rows[heading_count - 1][-1]
        source = source.with_notes(f"{table.location}: {heading!r} was read as a heading.")
        rows = rows[heading_count:]
        if _SECOND_HEADING.fullmatch(normalize_column_name(rows[0][0])):
            raise table.build_error(
                f"{heading!r} and {rows[0][0]!r} are the headings of a table, which is not read "
                "from a document; paste it into a spreadsheet"
            )
    if len(rows) == 1:  # a whole list may be in one cell
        rows = [line.split("\t") for line in "\t".join(rows[0]).split("\n")]
    word_rows = (
        [cell for cell in cells if len(cells) == 1 or not is_number(cell)] for cells in rows
    )
    entries = list(filter(None, map(_split_cells, word_rows)))
    _reject_definitions(table, entries)
    if len(entries) == 1:
        return [[term] for term in entries[0]], source
    if entries and all(len(forms) > 2 for forms in entries[:-1]):
        raise table.build_error(
            "its rows may be several terms each, or a term and its synonyms; put one term in "
            "each row, or add the header term,synonyms"
        )
    if example := next((forms for forms in entries if forms[1:]), None):
        source = source.with_notes(
            f"{table.location}: each row was read as a term and its synonyms, such as "
            f"{example[1]!r} for {example[0]!r}."
        )
    return entries, source


def _reject_definitions(table: Table, entries: list[list[str]]) -> None:
    """Raise `InputError` if, without a header, an entry may contain a synonym or a definition."""
    for term, *synonyms in entries:
        long_forms = [form for form in synonyms if len(form.split()) > _MAX_SYNONYM_WORDS]
        if ambiguous := [term] if _GLOSS.search(term) else long_forms:
            raise table.build_error(
                f"{ambiguous[0][:40]!r} may be one phrase, or contain a synonym or a definition; "
                "add the header term,synonyms, and leave out definitions"
            )


def _count_heading_rows(rows: list[list[str]]) -> int:
    """Return the number of rows up to a heading such as ``Key terms``, or 0 if there is none."""
    for index, cells in enumerate(rows[:-1][:_HEADER_ROW_COUNT]):
        name = normalize_column_name(cells[0])
        if not cells[1:] and index == 0 and (_TERM_HEADING.fullmatch(name) or name.endswith(":")):
            return 1
        # Below a title, "word" or "concept" may be a term.
        if not cells[1:] and _TERM_HEADING.fullmatch(name) and name.startswith(("term", "key")):
            return index + 1
    has_row_names = bool(rows[1:]) and rows[0] == ["", "x"]  # as R's write.csv saves a vector
    return int(has_row_names)


def _split_cells(cells: list[str]) -> list[str]:
    """Return the forms in `cells`, of which all but the first may hold several."""
    synonyms = (form.strip() for cell in cells[1:] for form in _SEPARATOR.split(cell))
    forms = [*cells[:1], *(form for form in synonyms if form not in _MISSING_SYNONYMS)]
    return _list_forms([LIST_MARKER.sub("", form) for form in forms])
