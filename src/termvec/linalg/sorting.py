"""Sorting runs of integers with no branch that depends on the data."""

from typing import Any

import numpy as np

from termvec.runtime.jit import inline
from termvec.runtime.simd import load, maximum, minimum, permutation, sorting_network, splat, store

LANES = 16
SORT_ROOM = _PAIR = 2 * LANES

_reverse = permutation(list(range(LANES))[::-1])
_sort_lanes = sorting_network([1, 3, 1, 7, 2, 1, 15, 4, 2, 1])
_sort_bitonic_lanes = sorting_network([8, 4, 2, 1])


@inline
def sort_run(values: np.ndarray, start: int, end: int) -> None:
    """Bitonic sort of uint32 `values[start:end]`, which overwrites the `SORT_ROOM` values after them.

    Every comparison puts the smaller value first, so vectors past the end count as infinite and are skipped.
    """
    store(values, end, splat(np.uint32(0xFFFFFFFF)))
    store(values, end + LANES, splat(np.uint32(0xFFFFFFFF)))
    size = (end - start + _PAIR - 1) & -_PAIR
    for at in range(start, start + size, _PAIR):
        _merge_pair(values, at, _sort_lanes(load(values, at)), _reverse(_sort_lanes(load(values, at + LANES))))
    half = _PAIR
    while half < size:
        at = half  # `at` visits the upper halves only: setting this bit skips the lower ones
        while at < size:
            mirror = start + (at ^ 2 * half - LANES)
            low, high = load(values, mirror), _reverse(load(values, start + at))
            store(values, mirror, minimum(low, high))
            store(values, start + at, _reverse(maximum(low, high)))
            at = (at + LANES) | half
        distance = half >> 1
        while distance >= _PAIR:
            at = distance
            while at < size:
                low, high = load(values, start + at - distance), load(values, start + at)
                store(values, start + at - distance, minimum(low, high))
                store(values, start + at, maximum(low, high))
                at = (at + LANES) | distance
            distance >>= 1
        for at in range(start, start + size, _PAIR):
            _merge_pair(values, at, load(values, at), load(values, at + LANES))
        half *= 2


@inline
def _merge_pair(values: np.ndarray, at: int, first: Any, second: Any) -> None:
    """Store in order two vectors that together rise and then fall."""
    store(values, at, _sort_bitonic_lanes(minimum(first, second)))
    store(values, at + LANES, _sort_bitonic_lanes(maximum(first, second)))
