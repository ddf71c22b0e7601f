"""The table that sets published results against knownet's."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple, Self

type Verdict = Literal[
    "reproduced",
    "approximate",
    "calibrated",
    "not reproduced",
    "data unavailable",
    "above baseline",
    "not above baseline",
    "below baseline",
]

DEFAULT_HEADING = "Published"


class Row(NamedTuple):
    """One result of a paper.

    Attributes
    ----------
    quantity, published, computed
        The table's text cells.
    verdict
        How the computed value relates to the published one.
    passed
        Whether the computed value lies in the range for which `verdict` was given. False is a
        regression. It has no default, so every computed row states its check.
    """

    quantity: str
    published: str
    computed: str
    verdict: Verdict
    passed: bool

    @classmethod
    def without_value(cls, quantity: str, published: str, reason: str) -> Self:
        """Return a row for which knownet computes nothing, and which therefore has no check."""
        return cls(quantity, published, reason, "data unavailable", passed=True)


def get_data_directory() -> Path:
    """Return the directory of outside data, or exit if ``KNOWNET_DATA`` does not name one."""
    directory = os.environ.get("KNOWNET_DATA")
    if not directory or not Path(directory).is_dir():
        sys.exit("Set KNOWNET_DATA to the directory of outside data; see docs/development.md.")
    return Path(directory)


def format_table(rows: Iterable[Row], heading: str = DEFAULT_HEADING) -> str:
    """Return `rows` as a Markdown table, with `heading` above their ``published`` cells."""
    lines = [f"| Quantity | {heading} | knownet | Verdict |", "|---|---|---|---|"]
    for *cells, verdict, passed in rows:
        lines.append(f"| {' | '.join(cells)} | {verdict if passed else '**REGRESSION**'} |")
    return "\n".join(lines)


def print_rows(rows: list[Row], heading: str = DEFAULT_HEADING) -> None:
    """Print `rows`, and exit with status 1 if a check failed."""
    print(format_table(rows, heading))
    sys.exit(not all(row.passed for row in rows))
