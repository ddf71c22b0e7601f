"""The loading of cached kernels, which relies on private parts of Numba."""

import subprocess
import sys

MODULE = """
import sys
import numpy as np
from knownet.utils.jit import compile_kernel

@compile_kernel
def double(values):
    doubled = np.zeros(len(values))
    for i in range(len(values)):
        doubled[i] = 2 * values[i]
    return doubled
"""
SCRIPT = """
import sys, numpy as np, kernel
print(kernel.double(np.arange(3.0)).sum(), "numba.np.linalg" in sys.modules)
print(kernel.double(np.arange(int(sys.argv[1]), dtype=sys.argv[2])).sum())
"""


def test_cached_kernel_loads_without_compiler_and_new_signature_still_compiles(tmp_path):
    (tmp_path / "kernel.py").write_text(MODULE)

    def run_script(*arguments):
        command = [sys.executable, "-c", SCRIPT, *arguments]
        return subprocess.check_output(command, cwd=tmp_path, text=True).split()

    assert run_script("4", "float64") == ["6.0", "True", "12.0"]
    assert run_script("5", "int32") == ["6.0", "False", "20.0"]
