"""The best rows for each query: the heap that kernels keep them in, and the result that callers get.

A hit is one int64 key, which orders by score and then by falling row, so ties go to the lowest row whatever order
the rows are offered in.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from termvec.runtime.arrays import offsets_of
from termvec.runtime.errors import InputError
from termvec.runtime.jit import inline, kernel
from termvec.runtime.memory import available_memory
from termvec.runtime.threads import parallel_map

ABOVE_ZERO = 1e-30  # the floor that keeps every positive score
NO_ROW = -1
_LOW_BITS = 0x7FFFFFFF
_SPARE_KEYS = 1 << 20
_KEYS_PER_TASK = 1 << 26
_BYTES_PER_HIT = 32  # at the peak, while keys become a matrix or a table


class Hits(NamedTuple):
    """Query i owns `keys[offsets[i]:offsets[i + 1]]`, in no particular order."""

    offsets: np.ndarray
    keys: np.ndarray

    @classmethod
    def none(cls, queries: int) -> "Hits":
        return cls(np.zeros(queries + 1, np.int64), np.empty(0, np.int64))

    def unpack(self, best_first: bool) -> tuple[np.ndarray, np.ndarray]:
        """Every hit's row (int32) and score (float32)."""
        rows, scores = np.empty(len(self.keys), np.int32), np.empty(len(self.keys), np.float32)
        _unpack(self.offsets, self.keys, best_first, rows, scores)
        return rows, scores

    def owners(self) -> np.ndarray:
        """Every hit's query."""
        return np.arange(len(self.offsets) - 1).repeat(self.offsets[1:] - self.offsets[:-1])

    def renumbered(self, numbers: np.ndarray) -> "Hits":
        """The same hits, with row i called `numbers[i]`."""
        rows = _LOW_BITS - (self.keys & _LOW_BITS)
        return Hits(self.offsets, self.keys + rows - numbers[rows])


def gather_hits(
    search: Callable[[int, int], tuple[np.ndarray, np.ndarray]],
    queries: int,
    step: int,
    k: int,
    description: str | None,
) -> Hits:
    """Join what `search(first, last)` finds for about `step` queries at a time: their counts and their keys."""
    step, found = min(step, max(_KEYS_PER_TASK // k, 64)), 0
    most = available_memory() // _BYTES_PER_HIT if queries * k > _KEYS_PER_TASK else queries * k

    def run(first: int) -> tuple[np.ndarray, np.ndarray]:
        nonlocal found
        counts, keys = search(first, min(first + step, queries))
        found += len(keys)
        if found > most:
            raise InputError(f"Over {most:,} pairs qualify, too many for memory. Raise the threshold or lower k.")
        return counts, keys

    parts = parallel_map(run, range(0, queries, step), description)
    counts, keys = parts[0] if len(parts) == 1 else map(np.concatenate, zip(*parts, strict=True))
    return Hits(offsets_of(counts), keys)


def drain(search: Callable[..., int], k: int, first: int, last: int) -> tuple[np.ndarray, np.ndarray]:
    """Run a kernel over a range of queries, in memory proportional to what it finds.

    `search(first, last, keys, counts)` writes each query's keys back to back, and their number in
    `counts[query - first]`. It returns how many queries it finished before `keys` ran out of room.
    """
    counts, found, done = np.empty(last - first, np.int64), [], 0
    keys = np.empty(min(2 * k + _SPARE_KEYS, k * len(counts)), np.int64)
    while done < len(counts):
        finished = search(first + done, last, keys, counts[done:])
        found.append(keys[: counts[done : done + finished].sum()].copy())
        done += finished
    return counts, np.concatenate(found)


@inline
def key_of(score: float, row: int) -> int:
    bits = np.int64(np.float32(np.float32(score) + np.float32(0)).view(np.int32))  # adding 0 turns -0 into 0
    return (_flip_if_negative(bits) << 32) | (_LOW_BITS - row)


@inline
def score_of(key: int) -> float:
    return np.int32(_flip_if_negative(key >> 32)).view(np.float32)  # type: ignore[return-value]


@inline
def row_of(key: int) -> int:
    return _LOW_BITS - (key & _LOW_BITS)


@inline
def _flip_if_negative(bits: int) -> int:
    """Floats order as their bits do, except that negative ones run backwards."""
    return bits ^ ((bits >> 31) & _LOW_BITS)


@inline
def score_to_reach(heap: np.ndarray, size: int, floor: float) -> float:
    """No lower score can enter the heap."""
    return score_of(heap[0]) if size == len(heap) else floor


@kernel
def offer(heap: np.ndarray, size: int, key: int) -> int:
    """Keep the `len(heap)` greatest keys, and return how many are held. They form a heap only once it is full."""
    if size < len(heap):
        heap[size] = key
        if size + 1 == len(heap):
            heapify(heap)
        return size + 1
    if key > heap[0]:
        sink(heap, size, 0, key)
    return size


@inline
def heapify(keys: np.ndarray) -> None:
    for parent in range(len(keys) // 2 - 1, -1, -1):
        sink(keys, len(keys), parent, keys[parent])


@inline
def sink(heap: np.ndarray, size: int, place: int, key: int) -> None:
    """Put `key` at `place` or below it, keeping the least key on top."""
    while 2 * place + 1 < size:
        child = 2 * place + 1
        child += heap[min(child + 1, size - 1)] < heap[child]
        if key <= heap[child]:
            break
        heap[place] = heap[child]
        place = child
    heap[place] = key


@kernel
def _unpack(offsets: np.ndarray, keys: np.ndarray, best_first: bool, rows: np.ndarray, scores: np.ndarray) -> None:
    if best_first:
        for query in range(len(offsets) - 1):
            own = keys[offsets[query] : offsets[query + 1]]
            heapify(own)
            for size in range(len(own) - 1, 0, -1):
                least = own[0]
                sink(own, size, 0, own[size])
                own[size] = least
    for hit in range(len(keys)):
        rows[hit], scores[hit] = row_of(keys[hit]), score_of(keys[hit])
