"""The training problems, with their answers and frequencies, and the reader for their tables."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from knownet.errors import InputError
from knownet.graphs.arrays import Floats, Ints
from knownet.io.files import Source
from knownet.io.tables.frames import load_table
from knownet.io.tables.reader import Record, Row, Table, read_table
from knownet.utils.formatting import format_list

# Table 2 of the paper: the second operands for each first operand.
_PAPER_OPERANDS = {2: "245", 3: "789", 4: "25689", 5: "278", 6: "345678", 7: "345678", 8: "346789"}
_PAPER_ANSWER_8X9 = 67  # the paper's answer to 8 × 9; 72 would be its only answer above 70

_PROBLEM_PATTERN = re.compile(
    r"(?:[a-z]{0,10} ?\d{1,3}[.:)]\s+)?(?:what is |what['’]s |how much is )?"  # a quiz prefix
    r"(\d{1,3}) ?(?:[x×✕*·⋅•]|times) ?(\d{1,3}) ?(?:= ?(?:(\d{1,6})|_*) ?)?\??",
    re.IGNORECASE,
)
OPERAND_NAMES = {
    **dict.fromkeys(["first", "operand1", "operand_1", "factor1", "factor_1", "multiplicand"], "a"),
    **dict.fromkeys(["second", "operand2", "operand_2", "factor2", "factor_2", "multiplier"], "b"),
    **dict.fromkeys(["question", "item", "fact"], "problem"),
}
_COLUMN_ALIASES = {
    **OPERAND_NAMES,
    **dict.fromkeys(["answer", "product", "result", "correct_answer"], "correct"),
    **dict.fromkeys(["frequencies", "freq", "weight", "count"], "frequency"),
}


@dataclass(frozen=True, eq=False)
class Problems:
    """A set of problems: ``a[i]`` × ``b[i]`` has the target answer ``correct[i]``."""

    title: str
    a: Ints
    b: Ints
    correct: Ints
    frequency: Floats
    sources: tuple[Source, ...] = ()

    def __len__(self) -> int:
        return len(self.a)

    @classmethod
    def from_input(cls, source: Any, encoding: str | None = None) -> Problems:
        """Return the problems in `source`, in any form that `Multiplication` accepts."""
        if isinstance(source, Problems):
            return source
        if isinstance(source, str | os.PathLike):
            name = os.fspath(source).lower()
            if name in ("paper", "full") and not (isinstance(source, Path) and source.is_file()):
                return _build_paper_problems() if name == "paper" else _build_full_problems()
            if name.isalpha() and not Path(source).exists():
                raise InputError(
                    f"problems={source} is not a file; give paper, full, or the path of a table"
                )
            return _parse_problems(read_table(source, encoding), Path(source).stem)
        if isinstance(source, pd.DataFrame):
            return _parse_problems(load_table(source, "problems"), "Times table")
        if isinstance(source, Mapping):
            frame = {
                "problem": list(map(_format_operands, source)),
                "frequency": list(source.values()),
            }
            return cls.from_input(pd.DataFrame(frame))
        if isinstance(source, Iterable):
            return cls.from_input(pd.DataFrame({"problem": list(map(_format_operands, source))}))
        raise InputError(
            f'problems must be "paper", "full", a file, a DataFrame or pairs, not {source!r}'
        )

    @property
    def descriptions(self) -> list[str]:
        """Each problem as text, with its answer and frequency unless they are a × b and 1."""
        return [
            f"{a}×{b}{'' if c == a * b else f'={c}'}{'' if f == 1 else f' (frequency {f})'}"
            for a, b, c, f in zip(self.a, self.b, self.correct, self.frequency, strict=True)
        ]

    @property
    def notes(self) -> list[str]:
        """A note that lists the target answers that differ from the product, if any."""
        nonstandard = np.flatnonzero(self.correct != self.a * self.b)
        taught = [
            f"{format_problem(self.a[i], self.b[i])} as {self.correct[i]}" for i in nonstandard
        ]
        if not taught:
            return []
        explanation = "" if self.sources else " That is the paper's choice; --problems full has 72."
        return [f"The pupil is taught {format_list(taught)}.{explanation}"]

    def compute_training_weights(self, small_bias: float) -> Floats:
        """Return the training weights ``frequency / (a + b)^small_bias``, scaled to mean 1."""
        relative = self.frequency / self.frequency.max()
        weights: Floats = relative / np.maximum(self.a + self.b, 1.0) ** small_bias
        return weights / float(weights.mean())


def format_problem(a: Any, b: Any) -> str:
    """Return the problem as ``a × b``."""
    return f"{a} × {b}"


def parse_operands(cell: str) -> tuple[str, str] | None:
    """Return the operands in a `cell` like ``4*7 = 28`` or ``What is 4 × 7?``, or else None."""
    if not (match := _PROBLEM_PATTERN.fullmatch(" ".join(cell.split()))):
        return None
    a, b, product = match.groups()
    return (a, b) if not product or int(product) == int(a) * int(b) else None


def read_problem_records(
    table: Table, required: list[str], optional: list[str], aliases: Mapping[str, str]
) -> list[Record]:
    """Return the records of a `table` whose problems are columns ``a`` and ``b``, or ``3 x 4``."""
    has_operand_columns = table.has_columns("a", "b", aliases=aliases)
    if has_operand_columns or not table.has_columns("problem", aliases=aliases):
        return table.read_records(["a", "b", *required], optional, aliases)
    records = table.read_records(["problem", *required], optional, aliases)
    for number, cells in records:
        if not (pair := parse_operands(cells["problem"])):
            raise table.build_error(
                f"write the problem like 3 x 4, not {cells['problem'][:30]!r}", number
            )
        cells["a"], cells["b"] = pair
    return records


def parse_integer_cell(table: Table, record: Record, column: str, maximum: int) -> int:
    """Return the cell in `column` of `record` as an integer from 0 to `maximum`."""
    cell, description = (
        record.cells[column],
        f"operand {column}" if column in ("a", "b") else column,
    )
    value = table.parse_number(cell, record.number, description)
    if not (value.is_integer() and 0 <= value <= maximum):
        problem = f"{description} must be a whole number from 0 to {maximum:,}, not {cell[:30]}"
        raise table.build_error(problem, record.number)
    return int(value)


def _format_operands(problem: Any) -> str:
    """Return a pair of operands as ``a × b``, and any other `problem` as its string."""
    is_pair = isinstance(problem, Iterable) and not isinstance(problem, str)
    return " × ".join(map(str, problem)) if is_pair else str(problem)


def _build_paper_problems() -> Problems:
    """Return the 32 problems of the paper."""
    a, b = np.array(
        [(a, int(b)) for a, second_operands in _PAPER_OPERANDS.items() for b in second_operands]
    ).T
    correct = np.where((a == 8) & (b == 9), _PAPER_ANSWER_8X9, a * b)
    return Problems("Learning the times table", a, b, correct, np.ones(len(a)))


def _build_full_problems() -> Problems:
    """Return the 64 problems from 2 × 2 to 9 × 9."""
    a, b = np.array(list(product(range(2, 10), repeat=2))).T
    return Problems("Learning the full times table", a, b, a * b, np.ones(len(a)))


def _add_missing_header(table: Table) -> Table:
    """Return `table` with a header row added if it only lists problems or pairs of operands."""
    if not table.rows:
        raise table.build_error("there are no problems")
    header = []
    if all(len(cells) == 1 for _, cells in table.rows) and parse_operands(table.rows[0].cells[0]):
        header = [Row(0, ["problem"])]
    elif all(len(cells) == 2 for _, cells in table.rows) and table.rows[0].cells[0].isdecimal():
        header = [Row(0, ["a", "b"])]
    return replace(table, rows=[*header, *table.rows])


def _count_used_cells(cells: dict[str, str]) -> int:
    """Return the number of cells of a row that the recognised columns account for."""
    return (1 if "problem" in cells else 2) + bool(cells["correct"])


def _parse_problems(table: Table, title: str) -> Problems:
    """Return the problems in `table`, or raise `InputError` naming the invalid row."""
    records = read_problem_records(
        _add_missing_header(table), [], ["correct", "frequency"], _COLUMN_ALIASES
    )
    has_frequencies, source = any(record.cells["frequency"] for record in records), table.source
    widths = {number: sum(map(bool, cells)) for number, cells in table.rows}
    if not has_frequencies and any(
        widths[row] > _count_used_cells(cells) for row, cells in records
    ):
        note = f"{source.name} has no column 'frequency', so all problems are practised alike."
        source = replace(source, notes=(*source.notes, note))
    by_operands: dict[tuple[int, int], tuple[int, float]] = {}
    for record in records:
        row, cells = record
        a, b = parse_integer_cell(table, record, "a", 9), parse_integer_cell(table, record, "b", 9)
        if (a, b) in by_operands:
            raise table.build_error(
                f"{format_problem(a, b)} is listed twice; give it one row and a frequency", row
            )
        frequency = (
            table.parse_number(cells["frequency"], row, "frequency") if has_frequencies else 1.0
        )
        if frequency < 0:
            raise table.build_error(f"frequency must be at least 0, not {frequency:g}", row)
        by_operands[a, b] = (
            parse_integer_cell(table, record, "correct", 99) if cells["correct"] else a * b,
            frequency,
        )
    pairs = sorted(by_operands)  # the order of the rows must not change a run
    correct, frequencies = (
        np.array(column) for column in zip(*map(by_operands.__getitem__, pairs), strict=True)
    )
    if not frequencies.any():
        raise table.build_error("every frequency is 0; at least one must be positive")
    first, second = np.array(pairs).T
    return Problems(title, first, second, correct, frequencies, (source,))
