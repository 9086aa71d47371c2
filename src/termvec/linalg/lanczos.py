"""The leading eigenvectors of a large positive semi-definite operator, by block Lanczos iteration.

Power iteration keeps only its last block of vectors. Lanczos keeps them all and takes the best combination, so it
reaches the same accuracy with a fraction of the products, and in narrow blocks that stay in the cache.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from termvec.runtime.progress import progress
from termvec.runtime.simd import FLOAT_LANES
from termvec.runtime.threads import parallel_map

Operator = Callable[[np.ndarray], np.ndarray]  # (size, width) -> a new (size, width) array, in float32

ROWS_PER_PIECE = 4096
MIN_STEPS = 8  # early steps can agree by chance
MAX_STEPS = 64
_EXACT_UP_TO = 256  # an operator this small is written out whole, as is one that the basis would nearly fill
_EXACT_WIDTH = 64
_WORTH_THREADS = 1 << 26  # multiplications
_NEARLY_EQUAL = 0.99


def leading_eigenvectors(
    operator: Operator, size: int, count: int, tol: float, random: np.random.Generator
) -> np.ndarray:
    """The `count` leading eigenvectors, as columns. Stops when a step moves no eigenvalue by more than `tol` of it."""
    if size <= max(_EXACT_UP_TO, 4 * count):
        units = (np.eye(size, min(_EXACT_WIDTH, size - at), -at, np.float32) for at in range(0, size, _EXACT_WIDTH))
        return _leading(np.hstack([operator(block) for block in units]), count)[1]
    width = FLOAT_LANES * math.ceil(count / 64)
    values, vectors = _iterate(operator, size, count, width, tol, random)
    # A block finds at most `width` copies of a repeated eigenvalue, so a run that long may be hiding more.
    if width < count and (values[width - 1 : -1] > _NEARLY_EQUAL * values[: count - width]).any():
        values, vectors = _iterate(operator, size, count, count, tol, random)
    return vectors


def _iterate(
    operator: Operator, size: int, count: int, width: int, tol: float, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    capacity = min(size // width, MAX_STEPS) * width
    basis = np.empty((capacity, size), np.float32)  # orthonormal rows; only those reached take up memory
    projected = np.zeros((capacity, capacity))  # the upper triangle of basis @ operator @ basis.T
    block = _random_block(size, width, random)
    previous = np.full(count, -np.inf)
    with progress("Reducing", capacity) as advance:
        for end in range(width, capacity + 1, width):
            _orthonormalize(block, basis[: end - width], random)
            _transpose(block, basis[end - width : end])
            block = operator(block)
            recent = slice(max(end - 2 * width, 0), end)  # earlier blocks are orthogonal to it, but for rounding
            projected[recent, end - width : end] = _remove_span(block, basis[recent])
            advance(width)
            if end >= max(2 * count, (MIN_STEPS - 1) * width):
                values = np.linalg.eigvalsh(projected[:end, :end], "U")[: -count - 1 : -1]
                if (values - previous <= tol * values + np.finfo(np.float32).eps * values[0]).all():
                    break
                previous = values
    values, mixture = _leading(projected[:end, :end], count)
    vectors = np.empty((size, count), np.float32)
    _by_rows(vectors, end, lambda rows: np.matmul(basis[:end, rows].T, mixture, out=vectors[rows]))
    return values, vectors


def _leading(upper_triangle: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    values, vectors = np.linalg.eigh(upper_triangle.astype(np.float64), "U")
    return values[: -count - 1 : -1], vectors[:, : -count - 1 : -1].astype(np.float32, order="C")


def _orthonormalize(block: np.ndarray, basis: np.ndarray, random: np.random.Generator) -> None:
    """Make the block's columns orthonormal, and orthogonal to the basis. One pass is nearly always enough."""
    _whiten(block)
    while True:
        _remove_span(block, basis)
        kept = _whiten(block)
        if kept.min() > 0.5:
            return
        if (lost := kept < 1e-4).any():  # the operator has no more to give in these directions
            block[:, lost] = _random_block(len(block), lost.sum(), random)
            _whiten(block)


def _whiten(block: np.ndarray) -> np.ndarray:
    """Rotate and scale the columns to be orthonormal. Returns their squared lengths before the scaling."""
    width = block.shape[1]
    squares, rotation = np.linalg.eigh(sum(_by_rows(block, width, lambda rows: block[rows].T @ block[rows])))
    floor = max(squares[-1] * np.finfo(np.float32).eps, np.finfo(np.float32).tiny)
    rotation /= np.sqrt(np.maximum(squares, floor))
    _by_rows(block, width, lambda rows: np.copyto(block[rows], block[rows] @ rotation))
    return squares


def _remove_span(block: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """Subtract the block's projection on the basis, and return its coefficients."""
    overlap: Any = sum(_by_rows(block, len(basis), lambda rows: basis[:, rows] @ block[rows]))
    _by_rows(block, len(basis), lambda rows: np.subtract(block[rows], basis[:, rows].T @ overlap, out=block[rows]))
    return overlap


def _transpose(block: np.ndarray, out: np.ndarray) -> None:
    _by_rows(block, 1, lambda rows: np.copyto(out[:, rows], block[rows].T))


def _random_block(size: int, width: int, random: np.random.Generator) -> np.ndarray:
    return random.random((size, width), np.float32) - np.float32(0.5)


def _by_rows(block: np.ndarray, cost: int, step: Callable[[slice], Any]) -> list[Any]:
    """Run a step that takes `cost` multiplications for each element of the block.

    Fixed pieces, rather than BLAS's own threads, give the same sums on any number of cores.
    """
    pieces = [slice(start, start + ROWS_PER_PIECE) for start in range(0, len(block), ROWS_PER_PIECE)]
    return parallel_map(step, pieces) if block.size * cost > _WORTH_THREADS else [step(rows) for rows in pieces]
