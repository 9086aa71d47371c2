"""Sorting runs of integers with no branch that depends on the data."""

import numpy as np

from termvec.runtime.jit import inline
from termvec.runtime.simd import load, maximum, minimum, permutation, sorting_network, splat, store

LANES = 16

_reverse = permutation(list(range(LANES))[::-1])
_sort_lanes = sorting_network([1, 3, 1, 7, 2, 1, 15, 4, 2, 1])
_sort_bitonic_lanes = sorting_network([8, 4, 2, 1])


@inline
def sort_run(values: np.ndarray, start: int, end: int) -> None:
    """Bitonic sort of uint32 `values[start:end]`, which overwrites the `LANES` values after them.

    Every comparison puts the smaller value first, so vectors past the end count as infinite and are skipped.
    """
    store(values, end, splat(np.uint32(0xFFFFFFFF)))
    end = start + (end - start + LANES - 1) // LANES * LANES
    for at in range(start, end, LANES):
        store(values, at, _sort_lanes(load(values, at)))
    half = LANES
    while start + half < end:
        for middle in range(start + half, end, 2 * half):
            for offset in range(0, half if middle + half < end else end - middle, LANES):
                low, high = load(values, middle - LANES - offset), _reverse(load(values, middle + offset))
                store(values, middle - LANES - offset, minimum(low, high))
                store(values, middle + offset, _reverse(maximum(low, high)))
        distance = half >> 1
        while distance >= LANES:
            for middle in range(start + distance, end, 2 * distance):
                for at in range(middle, middle + distance if middle + distance < end else end, LANES):
                    low, high = load(values, at - distance), load(values, at)
                    store(values, at - distance, minimum(low, high))
                    store(values, at, maximum(low, high))
            distance >>= 1
        for at in range(start, end, LANES):
            store(values, at, _sort_bitonic_lanes(load(values, at)))
        half *= 2
