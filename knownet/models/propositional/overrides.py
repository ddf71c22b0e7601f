"""Weights between propositions that the user sets explicitly."""

import math
import os
from collections.abc import Iterator, Mapping
from typing import Any

from knownet.errors import InputError
from knownet.graphs.arrays import to_float
from knownet.io.files import PathLike, Source
from knownet.io.tables.matrices import read_matrix
from knownet.io.tables.reader import Table, read_table
from knownet.text.propositions import Propositions
from knownet.utils.names import normalize_name

type Overrides = Mapping[tuple[str, str], float] | PathLike

_ALIASES = {"from": "source", "to": "target", "value": "weight", "strength": "weight"}


def load_overrides(
    overrides: Overrides, text: Propositions, *, directed: bool, encoding: str | None = None
) -> tuple[dict[tuple[int, int], float], list[Source]]:
    """Return the weights by (source index, target index), and the file they came from, if any.

    A pair given in one direction applies to both. In a square table, the row is the target.
    """
    sources = []
    if isinstance(overrides, str | os.PathLike):
        table = read_table(overrides, encoding)
        entries, sources = list(_iter_entries(table)), [table.source]
    elif isinstance(overrides, Mapping) and all(
        isinstance(k, tuple) and len(k) == 2 for k in overrides
    ):
        entries = [
            ("overrides", str(source_id), str(target_id), weight)
            for (source_id, target_id), weight in overrides.items()
        ]
    else:
        raise InputError('overrides must be a path, or weights by pair, as in {("K1", "T1"): 2}')
    index = {normalize_name(name): i for name, i in text.index.items()} | text.index
    weights: dict[tuple[int, int], float] = {}
    for location, source_id, target_id, value in entries:
        i, j = (index.get(name, index.get(normalize_name(name))) for name in (source_id, target_id))
        if i is None or j is None:
            unknown_id = source_id if i is None else target_id
            problem = f"unknown id {unknown_id[:40]!r}; use the ids of {text.title}"
            raise InputError(f"{location}: {problem}")
        link = f"{source_id} - {target_id}"
        if not abs(weight := to_float(value)) <= 1e6:
            raise InputError(f"{location}: {link} needs a weight within ±1,000,000, not {value!r}")
        if weights.setdefault((i, j) if directed or i < j else (j, i), weight) != weight:
            raise InputError(f"{location}: {link} has two different weights; keep one")
    return {(j, i): weight for (i, j), weight in weights.items()} | weights, sources


def _iter_entries(table: Table) -> Iterator[tuple[str, str, str, Any]]:
    """Yield the location, source id, target id and weight of each entry in `table`."""
    name = table.source.name
    if table.has_columns("source", "target", aliases=_ALIASES):
        for row, cells in table.read_records(["source", "target", "weight"], aliases=_ALIASES):
            weight = table.parse_number(cells["weight"], row, "the weight")
            yield f"{name}, row {row}", cells["source"], cells["target"], weight
        return
    try:
        labels, matrix = read_matrix(table)
    except InputError as error:
        raise InputError(f"{error}; or give the columns source, target and weight") from None
    for target, weights in zip(labels, matrix.tolist(), strict=True):
        for source, weight in zip(labels, weights, strict=True):
            if not math.isnan(weight):
                yield name, source, target, weight
