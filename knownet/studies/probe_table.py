"""Read and validate the experimental design in a table of probe passages."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from knownet.errors import LimitError
from knownet.io.tables.reader import Record, Table, normalize_column_name
from knownet.utils.formatting import format_names

COLUMNS = ("item", "condition", "text", "probe")
MAX_PASSAGES = 50_000

_ALIASES = {"passage": "text", "version": "condition", "question": "probe"}
_CONTROLS = ("control", "baseline", "neutral", "unrelated")


class Trial(NamedTuple):
    """A row of the table. ``level`` is that of the second factor, or empty."""

    row: int
    item: str
    condition: str
    level: str
    text: str
    probe: str


@dataclass(frozen=True)
class Design:
    """Trials in which every item has every condition. ``control`` is the reference condition."""

    trials: list[Trial]
    control: str
    factor: str | None
    within_items: bool


def read_design(table: Table, factor: str | None = None) -> Design:
    """Return the design in `table`. Raise if an item is unpaired.

    The second factor is the column that `factor` names, or the column ``factor``, or else the one
    that distinguishes rows of the same item and condition.
    """
    if (count := len(table.read_records(COLUMNS, aliases=_ALIASES))) > MAX_PASSAGES:
        raise LimitError(
            f"{table.location} has {count:,} passages, and the limit is {MAX_PASSAGES:,}; split it"
        )
    factor = normalize_column_name(factor) if factor else _find_factor(table)
    if factor in COLUMNS:
        raise table.build_error(f"the second factor needs a column of its own, not {factor}")
    names = [*COLUMNS, *([factor] if factor else [])]
    spellings: dict[tuple[str, str], str] = {}
    trials: dict[tuple[str, str, str], Trial] = {}
    for number, cells in table.read_records(names, aliases=_ALIASES):
        if empty := [name for name in names if not cells[name]]:
            raise table.build_error(f"the {empty[0]} is empty; fill it in", number)
        item, condition, level = (
            spellings.setdefault((name, cells[name].casefold()), cells[name]) if name else ""
            for name in ("item", "condition", factor)
        )
        trial = Trial(number, item, condition, level, cells["text"], cells["probe"])
        if (first := trials.setdefault((item, condition, level), trial)) is not trial:
            raise table.build_error(
                f"item {item} has a second {condition!r} passage, after row {first.row}; "
                "correct one, or name the column that tells them apart with --factor",
                number,
            )
    rows = list(trials.values())
    conditions = list(dict.fromkeys(trial.condition for trial in rows))
    if len(conditions) < 2:
        raise table.build_error(
            f"every passage is {conditions[0]!r}; each item needs a control too", rows[0].row
        )
    _check_complete(table, rows, "condition", ("item", "level"))
    items = Counter(level for level, _ in {(trial.level, trial.item) for trial in rows})
    within_items = len({trial.item for trial in rows}) < items.total()
    if within_items:
        _check_complete(table, rows, "level", ("item", "condition"))
    for trial in rows:
        if items[trial.level] < 2:
            suffix = f" for {factor} {trial.level!r}" if factor else ""
            raise table.build_error(f"a paired test needs at least two items{suffix}", trial.row)
    controls = [c for name in _CONTROLS for c in conditions if c.casefold() == name]
    return Design(rows, (controls or conditions[-1:])[0], factor, within_items)


def _check_complete(table: Table, trials: list[Trial], field: str, by: tuple[str, str]) -> None:
    """Raise unless each group of trials with equal fields `by` has every value of `field`."""
    counts = Counter(getattr(trial, field) for trial in trials)
    groups: dict[tuple[str, ...], list[Trial]] = {}
    for trial in trials:
        groups.setdefault(tuple(getattr(trial, name) for name in by), []).append(trial)
    max_count = max(counts.values())
    for trial in trials:  # a mistyped value would make every other item look unpaired
        if counts[value := getattr(trial, field)] * 3 <= max_count:
            others = format_names([other for other in counts if other != value])
            raise table.build_error(
                f"item {trial.item} is unpaired: most items have no {field} {value!r}, "
                f"only {others}",
                trial.row,
            )
    for group in groups.values():
        present = {getattr(trial, field) for trial in group}
        if missing := [value for value in counts if value not in present]:
            raise table.build_error(
                f"item {group[0].item} is unpaired: it has no {missing[0]!r} passage to go with "
                "this one; add it, or delete the item",
                group[0].row,
            )


def _find_factor(table: Table) -> str | None:
    """Return the column of the second factor, if exactly one column qualifies."""
    headers = ([normalize_column_name(cell) for cell in row.cells] for row in table.rows)
    header = next(names for names in headers if "item" in names and len(names) >= len(COLUMNS))
    others = [n for n in header if n and n not in (*COLUMNS, *_ALIASES) and header.count(n) == 1]
    if "factor" in others:
        return "factor"
    records = table.read_records(COLUMNS, others, _ALIASES)
    cell_count = _count_distinct(records, "item", "condition")
    if cell_count > 0.8 * len(records):  # a few repeats are mistakes, not a design
        return None
    # A factor has few values; a column of row numbers or reaction times also distinguishes rows.
    candidates = [
        name
        for name in others
        if _count_distinct(records, "item", "condition", name) > cell_count
        and _count_distinct(records, name) <= 2 * len(records) / cell_count
    ]
    return candidates[0] if len(candidates) == 1 else None


def _count_distinct(records: list[Record], *names: str) -> int:
    """Return the number of distinct combinations in the columns `names`, ignoring case."""
    return len({tuple(record.cells[name].casefold() for name in names) for record in records})
