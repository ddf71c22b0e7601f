"""Encoding of arrays for a page's data. ``static/viewer/encoding.js`` decodes them."""

import base64
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from knownet.graphs.arrays import Floats, Ints
from knownet.io.graphs.gexf.columns import round_significant

_FLOAT32_MAX = float(np.finfo(np.float32).max)


def encode_indices(values: ArrayLike) -> str:
    """Return non-negative integers as ``uBYTES:BASE64``, in the smallest type that holds them."""
    array = np.asarray(values, dtype=np.int64)
    item_size = np.min_scalar_type(array.max(initial=0)).itemsize
    return f"u{item_size}:{base64.b64encode(array.astype(f'<u{item_size}').tobytes()).decode()}"


def encode_floats(values: ArrayLike) -> str:
    """Return numbers in single precision as ``f4:BASE64``. NaN stands for a missing value."""
    array = np.asarray(values, dtype=float).clip(-_FLOAT32_MAX, _FLOAT32_MAX)
    return f"f4:{base64.b64encode(array.astype('<f4').tobytes()).decode()}"


def encode_sparse_rows(row: Ints, column: Ints, value: Floats, row_count: int) -> dict[str, Any]:
    """Encode the entries of a sparse matrix, which must be sorted by `row`."""
    return {
        "counts": encode_indices(np.bincount(row, minlength=row_count)),
        "columns": encode_indices(column),
        "values": encode_floats(value),
    }


def encode_changes(values: Floats, max_changes: int) -> tuple[dict[str, Any], bool]:
    """Encode a matrix of rows by frame as the frames in which each row's value changes.

    To stay within `max_changes`, values are rounded to fewer digits, and then frames are skipped.
    The last frame is always encoded.

    Returns
    -------
    dict
        The sparse rows.
    bool
        Whether the values have fewer than three significant digits, or frames were skipped.
    """
    frames = np.arange(values.shape[1])
    digits = 4
    while True:
        # Infinity stands for NaN here, since it compares equal to itself.
        rounded = round_significant(values[:, frames].clip(-_FLOAT32_MAX, _FLOAT32_MAX), digits)
        rounded[np.isnan(rounded)] = np.inf
        is_change = np.ones(rounded.shape, dtype=bool)
        is_change[:, 0] = rounded[:, 0] != np.inf
        is_change[:, 1:] = rounded[:, 1:] != rounded[:, :-1]
        if np.count_nonzero(is_change) <= max_changes or len(frames) == 1:
            break
        if digits > 2:
            digits -= 1
        else:
            frames = frames[::-2][::-1]
    row, column = np.nonzero(is_change)
    changes = np.where(rounded[row, column] == np.inf, np.nan, rounded[row, column])
    return encode_sparse_rows(row, frames[column], changes, len(values)), digits < 3


def select_largest(values: Floats, count: int) -> Ints:
    """Return the indices of the `count` largest `values`, in ascending order of index."""
    if len(values) <= count:
        return np.arange(len(values))
    return np.sort(np.argsort(-values, kind="stable")[:count])


def rank_within_groups(groups: Ints, values: Floats) -> Ints:
    """Return each entry's rank in its group, from 0 for the largest value."""
    order = np.lexsort((-values, groups))
    ranks = np.empty(len(order), dtype=np.int64)
    ranks[order] = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return ranks
