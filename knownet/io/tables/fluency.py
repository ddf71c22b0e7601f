"""The reader for verbal fluency lists."""

import os
import warnings
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, groupby, pairwise, zip_longest
from typing import Any, NamedTuple

from knownet.errors import InputError, KnownetWarning, ParameterError
from knownet.io.files import Source
from knownet.io.tables.frames import load_table
from knownet.io.tables.reader import Table, quote_cells
from knownet.io.tables.responses import (
    HEADINGS,
    ResponseTable,
    find_numbered_series,
    split_cell,
)
from knownet.io.tables.surveys import is_survey_header, normalize_heading, quote_question_headings
from knownet.utils.formatting import format_names
from knownet.utils.names import normalize_name

LAYOUTS = ("long", "wide", "columns")

_PARTICIPANT_STEMS = {*HEADINGS["participant"], "p", "s", "list"}
_NEUTRAL_STEMS = {"", "v", "x", "col", "column", "var", "unnamed"}
_PADDING_CELLS = {"0", "none", "nan", "null"}
_MIN_UNSEPARATED_WORDS = 4
_LAYOUT_ADVICE = (
    "give --layout wide for a row per list, or --layout columns for a column per list "
    "(layout= in Python)"
)


class FluencyList(NamedTuple):
    """One list as typed, with the labels that the table gives it."""

    participant: str
    responses: Sequence[Hashable]
    group: str = ""
    category: str = ""


@dataclass(frozen=True)
class FluencyFormat:
    """What the user states about a table of lists. None means that it is recognised."""

    category: str | None = None
    layout: str | None = None
    participant_column: str | None = None
    list_column: str | None = None
    item_column: str | None = None
    group_column: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        if self.layout not in (None, *LAYOUTS):
            raise ParameterError(f"layout must be one of {', '.join(LAYOUTS)}, not {self.layout!r}")

    def to_dict(self) -> dict[str, str]:
        """Return the options that were given."""
        return {name: value for name, value in vars(self).items() if value is not None}


def read_fluency(data: Any, table_format: FluencyFormat) -> tuple[list[FluencyList], list[Source]]:
    """Return the lists of one category, and their source if `data` is a table.

    `data` is a path, a DataFrame, lists of words, or a mapping of participants to lists of words.
    """
    if not isinstance(data, str | os.PathLike) and not hasattr(data, "columns"):
        return _convert_sequences(data), []
    table = load_table(data, "lists", table_format.encoding)
    if len(table.rows) > 1 and all(len(row.cells) == 1 for row in table.rows):
        table = _split_single_column(table)
    names = {
        "participant": table_format.participant_column,
        "list": table_format.list_column,
        "item": table_format.item_column,
        "group": table_format.group_column,
    } | dict.fromkeys(("position", "category", "cue"))
    if parsed := ResponseTable.from_table(table, names):
        lists, description = _read_with_header(parsed, table_format.layout)
    else:
        lists, description = _read_without_header(table, table_format.layout)
    lists = _select_category(_strip_padding(lists), table_format.category, table)
    _check_separators(lists, table)
    return lists, [table.source.with_notes(f"{table.location}: {description}.")]


def _convert_sequences(data: Any) -> list[FluencyList]:
    """Return in-memory lists of words as records. Unnamed lists have no participant."""
    if not isinstance(data, Iterable):
        raise InputError(f"lists must be a path, a DataFrame or lists of words, not {data!r:.40}")
    lists = []
    for name, words in data.items() if isinstance(data, Mapping) else (("", w) for w in data):
        is_sequence = isinstance(words, Iterable) and not isinstance(words, str | Mapping | set)
        responses = list(words) if is_sequence else []
        if not is_sequence or not all(isinstance(word, Hashable) for word in responses):
            raise InputError(f"each of lists must be a list of words, not {words!r:.40}")
        lists.append(FluencyList(str(name), responses))
    return lists


def _split_single_column(table: Table) -> Table:
    """Return a one-column table with each cell split into its responses."""
    rows = ((number, split_cell(cells[0])) for number, cells in table.rows)
    split_table = Table.from_rows(rows, table.source, table.sheet)
    if all(len(row.cells) < 2 for row in split_table.rows):
        raise table.build_error(
            "there is only one column; add a participant column, or write each list on one line "
            "with commas between the items"
        )
    return split_table


def _read_with_header(parsed: ResponseTable, layout: str | None) -> tuple[list[FluencyList], str]:
    """Return the lists, and a description of the layout that was read."""
    table, header, columns = parsed.table, parsed.header, parsed.columns
    headings = quote_question_headings(header)
    if "cue" in columns and len(set(parsed.get_cells("cue"))) > 1:
        raise table.build_error(
            f"the column {header.cells[columns['cue']]!r} has several cues; use `knownet network "
            "associations`, or name it category if these are fluency lists"
        )
    series, text_columns = find_numbered_series(header), parsed.list_text_columns()
    series = {s: c for s, c in series.items() if set(c) & set(text_columns)} or series
    has_labels = bool({"participant", "list"} & columns.keys())
    if "item" in columns:
        parsed.check_not_json(columns["item"])
        if layout is None and len(indices := parsed.list_role_columns("item")) > 1:
            return _read_wide(parsed, {"": indices}), "a row is a list"
    if layout is None and "item" in columns:
        layout = "long"
    elif layout is None and series:
        stems = set(map(normalize_heading, series))
        has_labels = has_labels or min(chain(*series.values())) > 0
        if stems <= _NEUTRAL_STEMS and not has_labels:
            raise table.build_error(
                f"the columns {headings} may be positions or participants; {_LAYOUT_ADVICE}"
            )
        layout = (
            "columns" if stems <= _PARTICIPANT_STEMS and not is_survey_header(header) else "wide"
        )
    if layout == "columns":
        indices = list(chain(*series.values())) or list(range(len(header.cells)))
        return _read_columns(header.cells, [row.cells for row in parsed.rows], indices)
    if layout == "wide":
        indices = sorted({*text_columns, *(i for role, i in columns.items() if role == "item")})
        return _read_wide(parsed, series or {"": indices}), "a row is a list"
    if "item" not in columns:
        if len(text_columns) != 1:
            raise table.build_error(
                f"none of the columns {headings} is known to hold the responses; name it with "
                "--item-column, or give --layout wide for a row per list (item_column= or layout= "
                "in Python)"
            )
        parsed = replace(parsed, columns=columns | {"item": text_columns[0]})
    item_index = parsed.columns["item"]
    description = f"the responses are in the column {quote_cells(header.cells[item_index:][:1])}"
    items = parsed.get_cells("item")
    overflow_count = sum(len(row.cells) > len(header.cells) for row in parsed.rows)
    if item_index >= len(header.cells) - 1 and 2 * overflow_count > len(items):
        return _read_wide(parsed, {"": [item_index]}), "a row is a list"
    parsed.check_row_widths()
    if 2 * sum(len(split_cell(cell)) > 1 for cell in items[:200]) > sum(map(bool, items[:200])):
        lists = _read_wide(parsed, {"": [item_index]})
        lists = [x._replace(responses=split_cell(str(x.responses[0]))) for x in lists]
        return lists, f"{description}, a list in each cell"
    if not {"participant", "list"} & columns.keys():
        raise table.build_error(
            f"none of the columns {headings} is known to identify a list; name it with "
            "--participant-column (participant_column= in Python)"
        )
    lists = _read_long(parsed)
    has_only_singletons = len(lists) > 1 and all(len(record.responses) == 1 for record in lists)
    if (
        has_only_singletons
        and {"participant", "list"} <= columns.keys()
        and "position" not in columns
    ):
        # A column such as "trial" numbers the responses here, not the lists.
        roles = {"position" if role == "list" else role: i for role, i in parsed.columns.items()}
        lists = _read_long(replace(parsed, columns=roles))
    return lists, description


def _read_long(parsed: ResponseTable) -> list[FluencyList]:
    """Return the lists of a table with a row per response."""
    table, rows = parsed.table, parsed.rows
    roles = ("participant", "group", "category", "list")
    keys = list(zip(*map(parsed.get_labels, roles), strict=True))
    items, positions = parsed.get_cells("item"), parsed.get_cells("position")
    label_role = "participant" if "participant" in parsed.columns else "list"
    indices_by_list: dict[tuple[str, ...], list[int]] = {}
    for index, key in enumerate(keys):
        if items[index]:
            if not key[roles.index(label_role)]:
                raise table.build_error(
                    f"the {label_role} is empty; fill it in", rows[index].number
                )
            indices_by_list.setdefault(key, []).append(index)
    advice = "name the column that separates the lists with --list-column (list_column= in Python)"
    if "position" in parsed.columns:
        headings = quote_question_headings(parsed.header)
        values = {
            cell: table.parse_number(cell, rows[index].number, "the position")
            for cell, index in {p: i for i, p in enumerate(positions) if items[i]}.items()
        }
        for key, indices in indices_by_list.items():
            indices.sort(key=lambda index: values[positions[index]])
            for a, b in pairwise(indices):
                if values[positions[a]] == values[positions[b]]:
                    raise table.build_error(
                        f"{label_role} {key[roles.index(label_role)]!r} has position "
                        f"{positions[b]} twice; among {headings}, {advice}",
                        rows[b].number,
                    )
    elif sum(1 for _ in groupby(filter(indices_by_list.__contains__, keys))) > len(indices_by_list):
        message = (
            f"{table.location}: the rows of one {label_role} are not consecutive, and are joined "
            f"in file order. If they are separate lists, {advice}."
        )
        warnings.warn(message, KnownetWarning, stacklevel=2)
    return [
        FluencyList(participant, [items[index] for index in indices], group, category)
        for (participant, group, category, _), indices in indices_by_list.items()
    ]


def _read_wide(parsed: ResponseTable, series: Mapping[str, Sequence[int]]) -> list[FluencyList]:
    """Return the lists of a table with a row per list. Several `series` are categories."""
    lists, width = [], len(parsed.header.cells)
    if all(max(indices, default=0) < width - 1 for indices in series.values()):
        parsed.check_row_widths()
    labels = list(zip(*map(parsed.get_labels, ("participant", "group", "category")), strict=True))
    for stem, indices in series.items():
        last = max(indices, default=width - 1)
        for (_, cells), (participant, group, category) in zip(parsed.rows, labels, strict=True):
            responses = [cells[index] for index in indices if index < len(cells)]
            if last >= width - 1:  # a long list may continue past the last heading
                responses += cells[last + 1 :]
            if responses := list(filter(None, responses)):
                label = stem if len(series) > 1 else category
                lists.append(FluencyList(participant, responses, group, label))
    return lists


def _read_columns(
    names: Sequence[str], rows: Sequence[Sequence[str]], indices: Iterable[int]
) -> tuple[list[FluencyList], str]:
    """Return the lists of a table with a column per list."""
    columns = list(zip_longest(names, *rows, fillvalue=""))
    lists = [FluencyList(columns[i][0], list(filter(None, columns[i][1:]))) for i in indices]
    return lists, "a column is a list"


def _read_without_header(table: Table, layout: str | None) -> tuple[list[FluencyList], str]:
    """Return the lists of a table without a known heading, if its layout is evident or given."""
    rows = [row.cells for row in table.rows]
    title_count = next((i for i, cells in enumerate(rows) if len(cells) > 1), 0)
    rows = rows[title_count:]
    counts = Counter(map(normalize_name, chain.from_iterable(rows)))

    def are_labels(cells: Sequence[str]) -> bool:
        """Return whether `cells` are unique where responses would recur, or contain digits."""
        have_digits = all(any(map(str.isdigit, cell)) for cell in cells if cell)
        are_unique = all(counts[normalize_name(cell)] == 1 for cell in cells if cell)
        return have_digits or (
            are_unique and len(cells) > 3 and 3 * len(counts) < 2 * counts.total()
        )

    has_header, has_ids = are_labels(rows[0]), are_labels([cells[0] for cells in rows])
    if layout == "columns":
        names = rows[0] if has_header else []
        width = max(map(len, rows))
        return _read_columns(names, rows[has_header:], range(has_ids, width))
    # Columns of unequal length leave gaps in rows, or make the rows ever shorter.
    is_ragged = any(len(a) < len(b) for a, b in pairwise(rows)) and all(map(all, rows))
    if layout == "long" or (layout is None and (has_header or not is_ragged)):
        raise table.build_error(
            f"the first row ({quote_cells(rows[0])}) has no known heading; name the columns with "
            f"--participant-column and --item-column, or {_LAYOUT_ADVICE}"
        )
    if assumed := " and ".join(["the first row"] * has_header + ["the first column"] * has_ids):
        message = f"{table.location}: labels, not responses, are assumed in {assumed}."
        warnings.warn(message, KnownetWarning, stacklevel=2)
    lists = [
        FluencyList(cells[0] if has_ids else "", list(filter(None, cells[has_ids:])))
        for cells in rows[has_header:]
    ]
    return lists, "a row is a list"


def _strip_padding(lists: list[FluencyList]) -> list[FluencyList]:
    """Remove a value such as ``None`` with which lists of words were filled to one length."""
    if len({len(record.responses) for record in lists}) != 1:
        return lists
    stripped = []
    for record in lists:
        responses = list(map(str, record.responses))
        while responses[1:2] and responses[-1].casefold() in _PADDING_CELLS:
            if responses[0].isdecimal():  # items that are coded as numbers
                return lists
            responses.pop()
        stripped.append(record._replace(responses=responses))
    return stripped


def _check_separators(lists: list[FluencyList], table: Table) -> None:
    """Raise `InputError` if no list has two responses, and warn of one that is a whole list."""
    singletons = [str(record.responses[0]) for record in lists if len(record.responses) == 1]
    if len(singletons) == len(lists) > 1:
        raise table.build_error(
            f"each list has only one response, such as {singletons[0][:40]!r}; put commas between "
            "the responses in a cell, or name the column that groups the rows with "
            "--participant-column (participant_column= in Python)"
        )
    if phrases := [text[:40] for text in singletons if len(text.split()) >= _MIN_UNSEPARATED_WORDS]:
        message = (
            f"{table.location}: a list without commas counts as one response: "
            f"{format_names(phrases)}. Put commas between its items."
        )
        warnings.warn(message, KnownetWarning, stacklevel=2)


def _select_category(
    lists: list[FluencyList], category: str | None, table: Table
) -> list[FluencyList]:
    """Return the lists of `category`, which may be None if there is only one."""
    names = list(dict.fromkeys(normalize_name(record.category) for record in lists))
    if category is None and len(names) > 1:
        raise table.build_error(
            f"there are several categories ({format_names(names, 10)}); choose one with "
            "--category (category= in Python)"
        )
    if category is None:
        return lists
    if normalize_name(category) not in names:
        known = f"it has {format_names(names, 10)}" if any(names) else "it has no category column"
        raise table.build_error(f"there is no category {category!r}; {known}")
    return [x for x in lists if normalize_name(x.category) == normalize_name(category)]
