"""Thread limits and the shared thread pool."""

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from knownet.utils.threads import apply_blas_limit, limit_blas_threads, map_in_threads


def get_blas_thread_counts():
    return {info["num_threads"] for info in threadpool_info() if info["user_api"] == "blas"}


def test_blas_limit_nests_and_is_restored_after_an_error():
    with limit_blas_threads():  # loads SciPy's library
        pass
    with threadpool_limits(2, "blas"):
        expected = get_blas_thread_counts()
        with pytest.raises(KeyError), limit_blas_threads():
            with limit_blas_threads():
                pass
            assert get_blas_thread_counts() == {1}
            raise KeyError
        assert apply_blas_limit()(get_blas_thread_counts)() == {1}
        assert get_blas_thread_counts() == expected == {2}


def test_nested_map_keeps_order_and_does_not_deadlock():
    rows = map_in_threads(lambda n: list(map_in_threads(lambda i: n * i, range(3))), range(20))
    assert list(rows) == [[0, n, 2 * n] for n in range(20)]
