import subprocess
import sys

PROGRAM = """
import importlib, pkgutil
from numba.core.dispatcher import Dispatcher
import termvec
from termvec.cli.app import main

assert main(["warmup"]) == 0
kernels = set()
for module in pkgutil.walk_packages(termvec.__path__, "termvec."):
    if not module.name.endswith("__main__"):
        values = vars(importlib.import_module(module.name)).values()
        kernels.update(value for value in values if isinstance(value, Dispatcher))
called_by_kernels = {name for kernel in kernels for name in kernel.py_func.__code__.co_names}
for kernel in kernels:
    if not (kernel.signatures or kernel.__name__ in called_by_kernels or kernel.targetoptions.get("forceinline")):
        print(kernel.__module__, kernel.__name__)
"""


def test_no_kernel_is_left_to_compile(tmp_path):
    done = subprocess.run([sys.executable, "-c", PROGRAM], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, ""), done.stderr
    assert list(tmp_path.iterdir()) == []
