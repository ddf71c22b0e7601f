"""Growth of NumPy arrays in amortised constant time."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def ensure_capacity(array: NDArray[Any], size: int, fill_value: Any = 0) -> NDArray[Any]:
    """Return `array`, or a copy padded with `fill_value`, with at least `size` rows.

    A copy has at least twice the rows of `array`, so repeated growth takes linear time.

    >>> ensure_capacity(np.array([1, 2]), 3)
    array([1, 2, 0, 0])
    """
    if size <= len(array):
        return array
    resized = np.full((max(size, 2 * len(array)), *array.shape[1:]), fill_value, array.dtype)
    resized[: len(array)] = array
    return resized
