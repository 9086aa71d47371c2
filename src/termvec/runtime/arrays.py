"""Arrays in the form that kernels take."""

import math
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

CACHE_LINE = 64


def kernel_array(values: Any, dtype: DTypeLike | None = None) -> np.ndarray:
    """`values` as a contiguous array that a kernel will only read, copied only if its type or layout differs.

    To Numba a read-only array is another type, which would compile every kernel twice, so the flag is lifted.
    """
    array = np.ascontiguousarray(values, dtype)
    if array.flags.writeable:
        return array
    interface = array.__array_interface__ | {"data": (array.ctypes.data, False)}
    return np.asarray(SimpleNamespace(__array_interface__=interface, owner=array))


def aligned_zeros(shape: int | tuple[int, ...], dtype: DTypeLike = np.float32) -> np.ndarray:
    """Zeros that start on a cache line."""
    size = (math.prod(map(int, shape)) if isinstance(shape, tuple) else int(shape)) * np.dtype(dtype).itemsize
    raw = np.zeros(size + CACHE_LINE, np.uint8)
    start = -raw.ctypes.data % CACHE_LINE
    return raw[start : start + size].view(dtype).reshape(shape)


def offsets_of(lengths: np.ndarray) -> np.ndarray:
    """Where each of these back-to-back items starts, and where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def split_by_size(offsets: np.ndarray, size: int) -> list[tuple[int, int]]:
    """Ranges of whole items that each hold about `size` elements, given the items' offsets."""
    count = len(offsets) - 1
    if offsets[count] - offsets[0] <= size:
        return [(0, count)]
    cuts = np.searchsorted(offsets, np.arange(offsets[0] + size, offsets[count], size))
    edges = sorted({0, *cuts.tolist(), count})
    return list(zip(edges, edges[1:], strict=False))
