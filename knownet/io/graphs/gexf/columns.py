"""Column-wise string assembly, which keeps per-row work out of the Python interpreter."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

#: A string shared by all rows, or a list with one string per row.
type Piece = str | list[str]

_BLOCK_ROW_COUNT = 10_000


def format_numbers(values: NDArray[Any], *, decimal_point: bool = True) -> list[str]:
    """Return the shortest round-trip string of each number; NaN and infinity give "null".

    With `decimal_point=False`, integral floats are formatted as integers.

    >>> format_numbers(np.array([0.1, 2.0, 1e-7]), decimal_point=False)
    ['0.1', '2', '1e-7']
    """
    contiguous = np.ascontiguousarray(values, np.float64 if values.dtype.kind == "f" else None)
    text = orjson.dumps(contiguous, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1].decode() + ","
    return (text if decimal_point else text.replace(".0,", ",")).split(",")[: len(values)]


def round_significant(values: NDArray[np.float64], digits: int) -> NDArray[np.float64]:
    """Round `values` to `digits` significant digits."""
    magnitude = np.abs(values)
    exponent = np.floor(np.log10(magnitude, out=np.zeros_like(values), where=magnitude > 0))
    scale = 10.0 ** (digits - 1 - exponent).clip(0, 300)
    result: NDArray[np.float64] = np.rint(values * scale) / scale
    return result


def interleave_pieces(pieces: Sequence[Piece], row_count: int) -> list[str]:
    """Return the pieces of all rows as one list in row-major order."""
    flat = [piece if isinstance(piece, str) else "" for piece in pieces] * row_count
    for i, piece in enumerate(pieces):
        if not isinstance(piece, str):
            flat[i :: len(pieces)] = piece
    return flat


def join_rows(pieces: Sequence[Piece], row_count: int) -> str:
    """Concatenate all rows into one string.

    >>> join_rows(["<", ["a", "b"], ">"], 2)
    '<a><b>'
    """
    return "".join(interleave_pieces(pieces, row_count))


def iter_row_blocks(pieces: Sequence[Piece], row_count: int) -> Iterator[str]:
    """Yield the output of `join_rows` in blocks, to bound memory use."""
    for start in range(0, row_count, _BLOCK_ROW_COUNT):
        part = [p if isinstance(p, str) else p[start : start + _BLOCK_ROW_COUNT] for p in pieces]
        yield join_rows(part, min(_BLOCK_ROW_COUNT, row_count - start))


def wrap_nonempty(prefix: str, pieces: Sequence[Piece], suffix: str) -> list[Piece]:
    """Enclose the pieces in `prefix` and `suffix` in each row where any piece is non-empty."""
    if any(piece and all(piece) for piece in pieces):
        return [prefix, *pieces, suffix]
    if not (columns := list(filter(None, pieces))):
        return []
    return [[text and prefix + text + suffix for text in map("".join, zip(*columns, strict=True))]]
