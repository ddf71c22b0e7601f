"""Reading of prose, or a table of units, propositions or activations, from a file."""

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from knownet.errors import InputError, ParameterError
from knownet.io.documents.reader import read_document
from knownet.io.files import PathLike
from knownet.io.tables.reader import TABLE_SUFFIXES, Record, Table, read_table
from knownet.io.tables.word_lists import read_word_list
from knownet.text.activations import is_activation_table, parse_activation_table
from knownet.text.languages import LANGUAGES
from knownet.text.parser.pipeline import resolve_text_language
from knownet.text.proposition_table import is_proposition_table
from knownet.text.propositions import Propositions, parse_proposition_table
from knownet.text.units import Cycles, Text, Units

# Excel saves tab-separated tables as .txt.
_TABLE_HEADER = re.compile(
    r'^(?=(?:.*[\t,;])? *"?cycles?"? *(?:[\t,;]|$))'
    r'(?:.*[\t,;])? *"?(?:text|propositions?)"? *(?:[\t,;]|$)'
    r'|^"?concept"?(?:\t|[,;] ?"?\w*1"? ?[,;])',
    re.IGNORECASE | re.MULTILINE,
)


def read_text(
    path: PathLike,
    *,
    units: Units | None = None,
    cycles: Cycles | None = None,
    phrases: PathLike | Iterable[str] | None = None,
    language: str | None = None,
    parser: PathLike | None = None,
    encoding: str | None = None,
) -> Text | Propositions:
    """Read prose (.txt, .md, .docx, .pdf) or a table.

    A table has the columns ``cycle`` and ``text``; or a column ``concept`` and one column of
    activations per cycle; or the columns ``id``, ``cycle`` and ``proposition``.

    Parameters
    ----------
    path : str or path
        The file.
    units : {"words", "forms", "clauses"}, optional
        For prose: what a node is. By default ``"words"``, which are lemmas.
    cycles : {"sentences", "clauses"}, optional
        For prose: what is read in one step. By default ``"sentences"``.
    phrases : path or iterable of str, optional
        For prose: expressions that count as one word, as a list or a file with one per line.
    language : str, optional
        A code such as ``"de"``, or a name. It selects the segmentation, lemmas and stop words.
        By default, the parser's, or else English.
    parser : str or path, optional
        An installed spaCy pipeline or its directory, which then supplies the sentences, lemmas,
        names, clauses and propositions. By default, built-in rules are used.
    encoding : str, optional
        Required only if the file is neither Unicode nor in the language's Windows code page.

    Returns
    -------
    Text or Propositions
        `Propositions` for a table with a ``proposition`` column, and otherwise a `Text`.

    Raises
    ------
    InputError
        If the file is missing, empty or binary, has no content words, lacks a column, or is
        prose that is plainly in another language.
    """
    language = resolve_text_language(language, parser)
    code_page = LANGUAGES[language].code_page
    if Path(path).suffix.lower() not in TABLE_SUFFIXES:
        blocks, source = read_document(path, encoding, code_page)
        is_plain_text = Path(path).suffix.lower() not in (".docx", ".pdf")
        if not (
            is_plain_text and any(_TABLE_HEADER.search(block.text[:500]) for block in blocks[:3])
        ):
            phrase_list, sources = read_word_list(phrases, encoding, code_page)
            text = Text.from_prose(
                blocks,
                units=units or "words",
                cycles=cycles or "sentences",
                phrases=phrase_list,
                title=source.name,
                language=language,
                parser=parser,
            )
            return replace(text, sources=(source, *sources))
    table = read_table(path, encoding, code_page)
    if units in ("words", "forms") or cycles == "clauses" or phrases:
        raise ParameterError(
            f"{table.source.name} is a table, so its rows are the units; "
            "units, cycles and phrases apply to prose"
        )
    if parser is not None and (is_proposition_table(table) or is_activation_table(table)):
        raise ParameterError(
            f"{table.source.name} is a table of propositions or activations; "
            "parser applies to prose and to a table with cycle and text"
        )
    if is_proposition_table(table):
        return parse_proposition_table(table)
    if is_activation_table(table):
        return parse_activation_table(table, language)
    records = table.read_records(["cycle", "text"], ["unit"], aliases={"cycles": "cycle"})
    text = parse_unit_table(table, records, language)[0]
    return text if parser is None else text.parse_units(parser)


def load_text(
    source: Any,
    language: str | None = None,
    encoding: str | None = None,
    parser: PathLike | None = None,
) -> Text | Propositions:
    """Return `source` if it is a `Text` or `Propositions`, and otherwise read it as a path."""
    if isinstance(source, Text | Propositions):
        return source
    if isinstance(source, os.PathLike) or (isinstance(source, str) and _is_path(source)):
        return read_text(source, language=language, parser=parser, encoding=encoding)
    raise InputError(
        f"expected a Text or the path of a file, not {source!r:.40}; use read_text(path), "
        "Text.from_prose(string) or Propositions.from_rows(rows)"
    )


def _is_path(value: str) -> bool:
    # Path.is_file would raise for prose that is longer than a file name may be.
    return os.path.isfile(value) or bool(re.search(r"\S\.[A-Za-z]{2,8}$", value[-20:]))  # noqa: PTH113


def parse_unit_table(
    table: Table, records: list[Record], language: str
) -> tuple[Text, list[Record]]:
    """Return the `Text` in the rows of a table of units, and those rows in reading order."""
    cycles: dict[float, list[Record]] = {}
    for record in records:
        row_number, cells = record
        cycle = table.parse_number(cells["cycle"], row_number, "the cycle")
        if not cells["text"]:
            raise table.build_error("the text is empty; fill it in or delete the row", row_number)
        cycles.setdefault(cycle, []).append(record)
    groups = [cycles[cycle] for cycle in sorted(cycles)]
    texts = ([record.cells["text"] for record in group] for group in groups)
    text = Text.from_cycles(texts, title=table.source.name, language=language)
    ordered = [record for group in groups for record in group]
    names = tuple(record.cells["unit"] for record in ordered)
    has_names = all(names) and len(set(names)) == len(names)
    return replace(text, sources=(table.source,), names=names if has_names else ()), ordered
