"""Thread limits and thread pools that keep results independent of the core count."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from functools import cache

from threadpoolctl import LibController, ThreadpoolController

MAX_THREADS = 4

_is_blas_limited = ContextVar("is_blas_limited", default=False)
_is_pool_thread = ContextVar("is_pool_thread", default=False)
_NO_OP = nullcontext()


@cache  # Finding the libraries takes milliseconds.
def _find_blas_libraries() -> list[LibController]:
    """Return the controllers of the BLAS libraries of NumPy and SciPy."""
    # A controller finds only loaded libraries, and SciPy bundles its own BLAS.
    import scipy.linalg  # noqa: F401

    return list(ThreadpoolController().select(user_api="blas").lib_controllers)


def limit_blas_threads() -> AbstractContextManager[None]:
    """Return a context manager that limits BLAS to one thread. Nested calls are no-ops."""
    return _NO_OP if _is_blas_limited.get() else apply_blas_limit()


@contextmanager
def apply_blas_limit() -> Iterator[None]:
    """Limit BLAS to one thread. This is the form of `limit_blas_threads` for a decorator."""
    # `ThreadpoolController.limit` describes every library first, which a short run would notice.
    counts = [(library, library.get_num_threads()) for library in _find_blas_libraries()]
    token = _is_blas_limited.set(True)
    try:
        for library, _ in counts:
            library.set_num_threads(1)
        yield
    finally:
        for library, count in counts:
            library.set_num_threads(count)
        _is_blas_limited.reset(token)


def map_in_threads[Item, Value](
    function: Callable[[Item], Value], items: Iterable[Item]
) -> Iterator[Value]:
    """Yield `function` of each item, in order, computed on up to `MAX_THREADS` threads.

    `function` should release the GIL, as Numba kernels and NumPy do. The caller partitions the
    work into `items`, so results do not depend on the number of cores.
    """
    item_list = list(items)
    if len(item_list) < 2 or _is_pool_thread.get():  # A nested call would wait for itself.
        yield from map(function, item_list)
    else:
        thread_count = min(os.process_cpu_count() or 1, MAX_THREADS)
        yield from _get_thread_pool(os.getpid(), thread_count).map(function, item_list)


@cache  # A reader maps once in every cycle, and starting threads would be a tenth of its time.
def _get_thread_pool(process_id: int, thread_count: int) -> ThreadPoolExecutor:
    """Return the pool of this process. A forked child has another `process_id`, and no threads."""
    return ThreadPoolExecutor(thread_count, "knownet", _is_pool_thread.set, (True,))
