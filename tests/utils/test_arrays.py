import numpy as np

from knownet.utils.arrays import ensure_capacity


def test_array_with_enough_rows_is_not_copied():
    array = np.zeros(3)
    assert ensure_capacity(array, 3) is array


def test_resized_array_keeps_values_dtype_and_columns():
    resized = ensure_capacity(np.array([[1, 2]], np.int8), 3, fill_value=-1)
    assert resized.tolist() == [[1, 2], [-1, -1], [-1, -1]]
    assert resized.dtype == np.int8


def test_number_of_copies_is_logarithmic():
    array, capacities = np.zeros(0), set()
    for size in range(1, 1025):
        array = ensure_capacity(array, size)
        capacities.add(len(array))
    assert capacities == {2**exponent for exponent in range(11)}
