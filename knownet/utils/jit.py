"""The decorator that compiles every Numba kernel."""

from collections.abc import Callable
from typing import Any, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys


def compile_kernel[Function: Callable[..., Any]](
    function: Function, *, reorder_sums: bool = True
) -> Function:
    """Compile `function` with Numba on first use, and cache the machine code on disk.

    With `reorder_sums`, sums may be reordered so that they vectorise. NaN and infinity keep their
    meaning.
    """
    fastmath = {"reassoc", "contract", "nsz"} if reorder_sums else {"contract"}
    options = {"fastmath": fastmath, "error_model": "numpy", "nogil": True}
    options["no_cfunc_wrapper"] = True  # no kernel is passed as a function pointer
    try:
        dispatcher = numba.njit(cache=True, **options)(function)
    except RuntimeError:  # Neither the package directory nor the user's cache is writable.
        return cast(Function, numba.njit(**options)(function))
    # Numba has no public way to load from its cache without first importing its whole compiler,
    # which is a quarter of the time of a short command. tests/utils/test_jit.py covers this.
    if hasattr(dispatcher, "_cache"):  # With NUMBA_DISABLE_JIT, this is the plain function.
        dispatcher._cache.__class__ = _FastLoadingCache
    return cast(Function, dispatcher)


class _FastLoadingCache(FunctionCache):  # type: ignore[misc]
    """Numba's cache, but a load prepares only the runtime. A miss still prepares the compiler."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)
