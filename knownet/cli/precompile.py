"""A helper process that fills Numba's cache while ``knownet demo`` works on other models.

A first demo is mostly compilation, which one process cannot spread over cores. The helper writes
nothing but that cache, and the demo compiles whatever it does not find there.
"""

import gc
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from knownet.models.registry import DEMO_ORDER, run_demo_model


@contextmanager
def precompile_in_background() -> Iterator[None]:
    """Run the helper during the block, if there is a second core."""
    if (os.process_cpu_count() or 1) < 2:
        yield
        return
    command = [sys.executable, "-P", "-m", __name__]
    null = subprocess.DEVNULL
    with subprocess.Popen(command, stdin=null, stdout=null, stderr=null) as process:
        try:
            yield
        finally:
            process.kill()


if __name__ == "__main__":
    gc.disable()
    for name in DEMO_ORDER[1:]:
        run_demo_model(name, seed=0).summary  # noqa: B018
