"""How much memory is free, and arrays that grow."""

from pathlib import Path

import numpy as np

from termvec.runtime.errors import InputError

_ALWAYS_FITS = 1 << 28


_CONTAINER_LIMITS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))


def available_memory() -> int:
    """Free bytes on the machine, or within a container's limit if that is less."""
    import psutil

    limits = [path.read_text().strip() for path in _CONTAINER_LIMITS if path.is_file()]
    room = [int(limit) - psutil.Process().memory_info().rss for limit in limits if limit.isdecimal()]
    return max(min([psutil.virtual_memory().available, *room]), 0)


def check_memory(size: int, work: str, remedy: str) -> None:
    """Refuse at once work that needs `size` bytes, if they are not free."""
    if size > _ALWAYS_FITS and size > (free := available_memory()):
        raise InputError(f"{work} would take about {size / 1e9:,.1f} GB, and {free / 1e9:,.1f} GB is free. {remedy}")


def with_room(array: np.ndarray, length: int) -> np.ndarray:
    """`array` if it has `length` rows, else a copy padded with zeros to at least that, and to half as many again."""
    if len(array) >= length:
        return array
    grown = np.zeros((max(length, len(array) * 3 // 2), *array.shape[1:]), array.dtype)
    grown[: len(array)] = array
    return grown
