"""Measurement helpers of the benchmarks."""

import time
import tracemalloc
from collections.abc import Callable
from typing import Any

from knownet.utils.threads import limit_blas_threads


def measure_cpu_time(function: Callable[[], Any], repeats: int = 3) -> tuple[float, Any]:
    """Return the minimum CPU time of `repeats` calls on one thread, and the last return value."""
    times = []
    with limit_blas_threads():
        for _ in range(repeats):
            start = time.process_time()
            value = function()
            times.append(time.process_time() - start)
    return min(times), value


def measure_peak_megabytes(function: Callable[[], Any]) -> float:
    """Return the peak memory that `function` allocates."""
    tracemalloc.start()
    function()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def report_speedup(
    task: str, peer: str, peer_seconds: float, knownet_seconds: float, target: float
) -> bool:
    """Print one comparison, and return whether it reaches the target ratio."""
    is_met = peer_seconds / knownet_seconds >= target
    print(
        f"{task}: {peer} {peer_seconds:.3g} s, knownet {knownet_seconds:.3g} s, "
        f"{peer_seconds / knownet_seconds:.1f} times "
        f"(target {target:g}: {'met' if is_met else 'MISSED'})"
    )
    return is_met
