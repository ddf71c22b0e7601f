"""The five types of error and the problem-size effect, for simulated and real pupils."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from knownet.graphs.arrays import Floats, Ints

ERROR_TYPES = ("operand", "close_miss", "table", "non_table", "operation")
#: `classify_outcomes` returns indices into this tuple.
OUTCOMES = (*ERROR_TYPES, "correct")
CORRECT = OUTCOMES.index("correct")

#: Percent of normal adults' errors: Girelli et al. (1996), as Christianson and Becker quote them.
HUMAN_PERCENTAGES = np.array([66.4, 20.0, 3.9, 6.7, 3.0])

#: The first and the last times table, both included.
type TableRange = tuple[int, int]
PAPER_TABLES: TableRange = (2, 9)

OUTCOME_LABELS = ("Operand", "Close miss", "Table", "Non-table", "Operation")


def get_table_range(a: Ints, b: Ints) -> TableRange:
    """Return the range of times tables, 2 to 9, widened to include the operands `a` and `b`."""
    low, high = PAPER_TABLES
    return min(low, int(a.min()), int(b.min())), max(high, int(a.max()), int(b.max()))


def classify_outcomes(
    a: ArrayLike,
    b: ArrayLike,
    correct: ArrayLike,
    answer: ArrayLike,
    tables: TableRange = PAPER_TABLES,
) -> Ints:
    """Return the index in `OUTCOMES` of each `answer` r to a × b, whose `correct` answer is c.

    The first rule that holds decides; x and y run over ``tables``, both ends included.

    1. operation: r = a + b
    2. operand: r = a y or r = x b
    3. close miss: r is within a tenth of c
    4. table: r = x y
    5. non-table: anything else

    Examples
    --------
    >>> [OUTCOMES[i] for i in classify_outcomes(4, 7, 28, [28, 21, 29, 25, 17, 11])]
    ['correct', 'operand', 'close_miss', 'table', 'non_table', 'operation']
    """
    a, b, c, r = np.broadcast_arrays(a, b, correct, answer)
    factors = np.arange(tables[0], tables[1] + 1)

    def is_in_table(operand: NDArray[Any]) -> Any:
        return (operand[..., None] * factors == r[..., None]).any(axis=-1)

    rules = {
        "correct": r == c,
        "operation": r == a + b,
        "operand": is_in_table(a) | is_in_table(b),
        "close_miss": 10 * np.abs(r - c) <= c,
        "table": np.isin(r, np.outer(factors, factors)),
    }
    outcome_indices = [OUTCOMES.index(name) for name in rules]
    return np.select(list(rules.values()), outcome_indices, OUTCOMES.index("non_table"))


def count_types(outcomes: Ints) -> Ints:
    """Return the number of `outcomes` of each of `ERROR_TYPES`."""
    return np.bincount(outcomes.ravel(), minlength=len(OUTCOMES))[:CORRECT]


def compute_percentages(counts: ArrayLike) -> Floats:
    """Return `counts` as percentages of their sum, or NaN if the sum is 0."""
    values = np.asarray(counts, dtype=float)
    percent: Floats = 100 * values / (values.sum() or np.nan)
    return percent


def compute_human_distance(counts: ArrayLike) -> float:
    """Return the percentage of errors that would have to change type to match the human shares."""
    return float(np.abs(compute_percentages(counts) - HUMAN_PERCENTAGES).sum() / 2)


def compute_chance_percentages(
    a: Ints, b: Ints, correct: Ints, tables: TableRange = PAPER_TABLES
) -> Floats:
    """Return the percentage of each type when errors are other problems' answers, equally often."""
    guesses = np.unique(correct)
    return compute_percentages(
        count_types(classify_outcomes(a[:, None], b[:, None], correct[:, None], guesses, tables))
    )


def fit_size_effect(size: ArrayLike, percent_wrong: ArrayLike) -> tuple[float, float]:
    """Return the slope and intercept of `percent_wrong` on `size`, or NaN for a single size."""
    x, y = np.asarray(size, dtype=float), np.asarray(percent_wrong, dtype=float)
    deviations = x - x.mean()
    slope = deviations @ y / (deviations @ deviations or np.nan)
    return float(slope), float(y.mean() - slope * x.mean())


def summarize_errors(counts: Ints) -> dict[str, int]:
    """Return the total number of errors and the number of each type, by column name."""
    return {"errors": int(counts.sum()), **label_by_type(counts, "_errors")}


def label_by_type(values: NDArray[Any], suffix: str) -> Mapping[str, Any]:
    """Return `values` keyed by the names in `ERROR_TYPES`, each followed by `suffix`."""
    return {name + suffix: value for name, value in zip(ERROR_TYPES, values.tolist(), strict=True)}
