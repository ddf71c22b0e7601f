"""Cosine similarities between a text's units, from a space or from the user's table."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from knownet.errors import InputError
from knownet.graphs.arrays import Floats, Ints
from knownet.io.files import Source
from knownet.io.tables.frames import load_table
from knownet.io.tables.matrices import read_matrix
from knownet.io.tables.reader import Table
from knownet.text.spaces.loading import Space
from knownet.utils.formatting import format_names
from knownet.utils.immutable import Immutable
from knownet.utils.names import normalize_name

BLOCK_ROWS = 256  # rows at a time: no n-by-n matrix of cosines is ever held

_ROUNDING_TOLERANCE = 0.011  # tables are often printed to two decimals


@dataclass(frozen=True, eq=False)
class Similarity(Immutable):
    """The rectified cosines cos⁺ between units: negative values are 0, and the diagonal is 1."""

    data: Floats  # unit vectors, or the cosines themselves
    holds_vectors: bool
    name: str
    sources: tuple[Source, ...] = ()

    def __len__(self) -> int:
        return len(self.data)

    def compute_rows(self, start: int, end: int) -> Floats:
        """Return a new array of the cosines between units ``start:end`` and all units."""
        rows = self.data[start:end]
        block: Floats = rows @ self.data.T if self.holds_vectors else rows.copy()
        np.maximum(block, 0, out=block)
        np.fill_diagonal(block[:, start:], 1)
        return block

    def select_units(self, units: Ints) -> Similarity:
        """Return the cosines restricted to the indices `units`."""
        data = self.data[units] if self.holds_vectors else self.data[np.ix_(units, units)]
        return Similarity(data, self.holds_vectors, self.name)

    @cached_property
    def sums(self) -> Floats:
        """The sum of each unit's cos⁺ with all other units."""
        starts = range(0, len(self), BLOCK_ROWS)
        return np.concatenate(
            [self.compute_rows(i, i + BLOCK_ROWS).sum(axis=1) - 1 for i in starts]
        )

    @classmethod
    def from_space(cls, labels: Sequence[str], space: Space) -> Similarity:
        """Return the cosines between the embeddings of `labels` in `space`."""
        vectors = np.asarray(space.embed(list(labels)), dtype=float)
        if vectors.ndim != 2 or len(vectors) != len(labels) or not np.isfinite(vectors).all():
            raise InputError("the space must give one row of finite numbers for each text")
        norms = np.linalg.norm(vectors, axis=1, keepdims=True)
        name = getattr(space, "name", type(space).__name__)
        return cls(vectors / np.where(norms > 0, norms, 1), True, name)

    @classmethod
    def from_table(
        cls, labels: Sequence[str], table: Any, encoding: str | None = None
    ) -> Similarity:
        """Return the cosines in a file, a labelled DataFrame, or an array in the order of `labels`.

        One triangle is sufficient. Values must lie between -1 and 1.
        """
        if isinstance(table, str | os.PathLike | Table):
            parsed_table = load_table(table, "similarity", encoding)
            names, values = read_matrix(parsed_table)
            return cls._build_validated(
                labels,
                _select_labels(labels, names, values, parsed_table.source.name),
                parsed_table.source,
            )
        if isinstance(table, pd.DataFrame) and not isinstance(table.columns, pd.RangeIndex):
            if not table.index.is_unique or set(table.index) != set(table.columns):
                raise InputError("similarity must have the same labels on its rows and columns")
            names, square = list(map(str, table.columns)), table.loc[table.columns]
            values = _select_labels(labels, names, _convert_to_floats(square), "similarity")
        else:
            values = _convert_to_floats(table)
            if values.shape != (len(labels),) * 2:
                n = len(labels)
                raise InputError(
                    f"similarity must be {n} by {n}, like the units, not {values.shape}"
                )
        return cls._build_validated(
            labels, values, Source("similarity", hashlib.sha256(values.data).hexdigest())
        )

    @classmethod
    def _build_validated(cls, labels: Sequence[str], values: Floats, source: Source) -> Similarity:
        """Validate `values`, and make them symmetric in place."""
        np.fill_diagonal(values, 1)
        for start in range(0, len(values), BLOCK_ROWS):
            rows = slice(start, start + BLOCK_ROWS)
            upper, lower = values[rows, start:], values[start:, rows].T.copy()
            if np.array_equal(upper, lower) and -1 <= lower.min() <= lower.max() <= 1:
                continue
            low, high = np.fmin(upper, lower), np.fmax(upper, lower)
            for is_invalid, problem in (
                (np.isnan(low), "is missing"),
                (
                    (low < -1 - _ROUNDING_TOLERANCE) | (high > 1 + _ROUNDING_TOLERANCE),
                    "must lie between -1 and 1",
                ),
                (high - low > _ROUNDING_TOLERANCE, "differs between the two halves of the table"),
            ):
                if is_invalid.any():
                    i, j = np.argwhere(is_invalid)[0] + start
                    pair = f"{labels[i][:40]!r} and {labels[j][:40]!r}"
                    raise InputError(f"{source.name}: the similarity of {pair} {problem}")
            values[rows, start:] = mean = (low + high) / 2
            values[start:, rows] = mean.T
        return cls(values, False, source.name, (source,))


def _convert_to_floats(table: Any) -> Floats:
    try:
        return np.array(table, dtype=float, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"similarity must be a square table of numbers: {error}") from error


def _select_labels(
    labels: Sequence[str], names: list[str], values: Floats, source_name: str
) -> Floats:
    """Return the rows and columns for `labels`, matched exactly or else by normalised name."""
    if list(labels) == names:
        return values
    normalized_index = {normalize_name(name): i for i, name in enumerate(names)}
    exact_index = {name: i for i, name in enumerate(names)}
    indices = [exact_index.get(x, normalized_index.get(normalize_name(x), -1)) for x in labels]
    if missing := [label for label, i in zip(labels, indices, strict=True) if i < 0]:
        raise InputError(
            f"{source_name} has no row for {format_names(missing)}; it needs one for each unit"
        )
    np.fill_diagonal(values, 1)  # two rows of a table of units may have the same text
    return values[np.ix_(indices, indices)]
