"""The decorators that compile kernels, and the disk cache behind them.

Compiled code releases the GIL, counts no references and so cannot allocate: callers pass in every array.
"""

import contextlib
import functools
import hashlib
import os
import pickle
import re
import sys
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.serialize import dumps

_PACKAGE = Path(__file__).parent.parent
_IMPORT = re.compile(rb"^from termvec\.([\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Any = None, /, **options: Any) -> Any:
    """Compile a function that Python calls, on first use. `options` go to `numba.njit`."""
    if function is None:
        return functools.partial(kernel, **options)
    dispatcher = numba.njit(function, **_OPTIONS | options)
    with contextlib.suppress(RuntimeError):  # nowhere is writable: run uncached
        dispatcher._cache = _KernelCache(function)
    return dispatcher


def inline(function: Any = None, /, **options: Any) -> Any:
    """Compile a step that only kernels call. LLVM inlines it, which compiles faster than Numba's inlining."""
    if function is None:
        return functools.partial(inline, **options)
    return numba.njit(function, forceinline=True, no_cpython_wrapper=True, **_OPTIONS | options)


class _KernelCache(FunctionCache):
    """One file for each compiled signature, named by everything that the machine code depends on.

    Numba's own cache misses changes to a callee in another file, and its shared index can pair a signature
    with the wrong code when two processes compile at once.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = self

    def load(self, key: Any) -> Any:
        try:
            return pickle.loads(self._path(key).read_bytes())
        except (OSError, EOFError, pickle.UnpicklingError):
            _announce_compiling()
            return None

    def save(self, key: Any, compiled: Any) -> None:
        path = self._path(key)
        partial = path.with_suffix(f".{uuid.uuid4().hex}")
        try:
            partial.write_bytes(dumps(compiled))
            os.replace(partial, path)
        except OSError:
            partial.unlink(missing_ok=True)

    def _path(self, key: Any) -> Path:
        sources = _digest_sources(Path(self._py_func.__code__.co_filename))
        identity = repr((key, sources, numba.__version__, numba.config.BOUNDSCHECK))
        digest = hashlib.sha256(identity.encode()).hexdigest()[:24]
        return Path(self._cache_path, f"{self._impl.filename_base}.{digest}.nbc")


@functools.cache
def _announce_compiling() -> None:
    print("termvec: compiling for this CPU; later runs reuse the result.", file=sys.stderr)


@functools.cache
def _digest_sources(module: Path) -> str:
    """A hash of a module and of every termvec module that it imports, directly or not."""
    digest = hashlib.sha256()
    reached = [module]
    for path in reached:
        source, imported = _read_module(path)
        digest.update(source)
        reached += [other for other in imported if other not in reached]
    return digest.hexdigest()


@functools.cache
def _read_module(path: Path) -> tuple[bytes, list[Path]]:
    source = path.read_bytes()
    candidates = []
    for origin, names in _IMPORT.findall(source):
        folder = _PACKAGE.joinpath(*origin.decode().split("."))
        candidates += [folder / name for name in re.findall(r"\w+", names.decode())] if folder.is_dir() else [folder]
    return source, [file for candidate in candidates if (file := candidate.with_suffix(".py")).is_file()]
