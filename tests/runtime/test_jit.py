import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import termvec

CALLER = """
from termvec.runtime.jit import kernel
from termvec.callee import step

@kernel
def caller():
    return step()
"""
CALLEE = """
from termvec.runtime.jit import inline

@inline
def step():
    return {}
"""


@pytest.fixture
def package(tmp_path):
    """A copy of the runtime, with a kernel whose callee is in another file."""
    root = tmp_path / "termvec"
    shutil.copytree(Path(termvec.__file__).parent / "runtime", root / "runtime", ignore=shutil.ignore_patterns("__py*"))
    (root / "__init__.py").touch()
    (root / "caller.py").write_text(CALLER)
    (root / "callee.py").write_text(CALLEE.format(1))
    return root


def run(package, **variables):
    """The kernel's result, and whether it had to be compiled."""
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"} | variables
    command = [sys.executable, "-B", "-c", "from termvec.caller import caller; print(caller())"]
    done = subprocess.run(command, cwd=package.parent, env=environment, capture_output=True, text=True, check=True)
    return int(done.stdout), done.stderr.count("compiling")


def test_the_cache_is_reused_until_a_callee_changes(package):
    assert [run(package), run(package)] == [(1, 1), (1, 0)]
    (package / "callee.py").write_text(CALLEE.format(2))
    assert run(package) == (2, 1)


def test_kernels_run_where_nothing_is_writable(package):
    blocked = package / "__pycache__"
    blocked.touch()  # a file in the folder's place stops even root
    assert run(package, HOME=str(blocked), XDG_CACHE_HOME=str(blocked))[0] == 1
