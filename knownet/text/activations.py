"""Tables of input activations, with one row per concept and one column per cycle."""

import re

from knownet.core.display import Mention, Passage
from knownet.io.tables.reader import MISSING_VALUE_TOKENS, Table, normalize_column_name
from knownet.text.units import Text
from knownet.utils.formatting import format_names

_CYCLE_COLUMN = re.compile(r"(?:[csvx]|cycle|sentence)?[\s_.-]*(\d{1,6})(?:[.,]0+)?", re.IGNORECASE)


def is_activation_table(table: Table) -> bool:
    """Return whether `table` is a concept-by-cycle table."""
    return table.has_columns("concept") and not table.has_columns("text")


def parse_activation_table(table: Table, language: str = "en") -> Text:
    """Parse the columns ``concept`` and ``1``, ``2``… or ``c1``, ``c2``… as a `Text`.

    Values are non-negative and are divided by the table's maximum. An empty cell is 0.
    """
    header = next(row for row in table.rows if "concept" in map(str.casefold, row.cells))
    cycles = sorted(
        (int(match[1]), cell) for cell in header.cells if (match := _CYCLE_COLUMN.fullmatch(cell))
    )
    invalid_columns = [
        cell
        for cell in header.cells
        if re.search(r"\d", cell) and not _CYCLE_COLUMN.fullmatch(cell)
    ]
    if invalid_columns or not cycles:
        suffix = f", not {format_names(invalid_columns, 1)}" if invalid_columns else ""
        problem = f"give a column for each cycle, named 1, 2, 3 or c1, c2, c3{suffix}"
        raise table.build_error(problem, header.number)
    columns = [normalize_column_name(cell) for _, cell in cycles]
    rows: dict[str, list[float]] = {}
    for row_number, cells in table.read_records(["concept", *columns]):
        concept = " ".join(cells["concept"].split())
        if not concept or concept in rows:
            raise table.build_error(
                f"each row needs a concept of its own, not {concept[:40]!r}", row_number
            )
        values = ("0" if cells[c].casefold() in MISSING_VALUE_TOKENS else cells[c] for c in columns)
        rows[concept] = [table.parse_number(cell, row_number, "an activation") for cell in values]
        if min(rows[concept]) < 0:
            raise table.build_error(
                f"activations start at 0, not {min(rows[concept]):g}", row_number
            )
    *other_concepts, last_concept = rows
    if other_concepts and last_concept.casefold().rstrip("s:") in ("total", "sum"):
        column_maxima = map(max, zip(*(rows[concept] for concept in other_concepts), strict=True))
        if all(
            not total or total >= value
            for total, value in zip(rows[last_concept], column_maxima, strict=True)
        ):
            del rows[last_concept]  # a spreadsheet's row of totals
    max_activation = max(map(max, rows.values()))
    if not max_activation:
        raise table.build_error("every activation is 0")

    passages, levels = [], []
    for cycle in range(len(columns)):
        active = {
            concept: row[cycle] / max_activation for concept, row in rows.items() if row[cycle]
        }
        mentions, start = [], 0
        for concept in active:
            mentions.append(Mention(start, start + len(concept), concept))
            start += len(concept) + 2
        passages.append(Passage(", ".join(active), tuple(mentions), cycle))
        levels.append(tuple(active.values()))
    nodes = (mention.node for passage in passages for mention in passage.mentions)
    units = tuple(dict.fromkeys(map(str, nodes)))
    inactive_count = len(rows) - len(units)
    note = f"Concepts that are never active are left out: {inactive_count:,}."
    return Text(
        units,
        units,
        tuple(passages),
        table.source.name,
        {"units": "concepts", "full_activation": max_activation},
        (table.source,),
        (note,) if inactive_count else (),
        language,
        levels=tuple(levels),
    )
