"""How much memory is free, and arrays that grow."""

import numpy as np


def available_memory() -> int:
    import psutil

    return psutil.virtual_memory().available


def with_room(array: np.ndarray, length: int) -> np.ndarray:
    """`array` if it has `length` rows, else a copy padded with zeros to at least that, and to half as many again."""
    if len(array) >= length:
        return array
    grown = np.zeros((max(length, len(array) * 3 // 2), *array.shape[1:]), array.dtype)
    grown[: len(array)] = array
    return grown
