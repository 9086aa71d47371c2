"""Scaling a matrix's columns before a fit, so that one range of C suits any features."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from termvec.linalg.matrices import Matrix, sparse_rows
from termvec.runtime.jit import kernel

SMOOTHING = np.float32(2)  # documents, as if every class had seen the term equally often
TWO_CLASS_POWER, MANY_CLASS_POWER = 0.5, 0.25  # among many classes, some ratio is often large by chance
CONSTANT = 1e-5  # a column that varies less than this share of its size holds only rounding


class Scaled(NamedTuple):
    """`matrix` is `(original - centre) * scales`, and its rows have a mean squared length of 1."""

    matrix: Matrix
    scales: np.ndarray  # float32
    centre: np.ndarray | None

    def undo(self, weights: np.ndarray, intercept: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The same model, for the original columns."""
        weights = (weights * self.scales[:, None]).astype(np.float32, copy=False)
        return weights, intercept if self.centre is None else intercept - self.centre @ weights


def scale_features(matrix: Matrix, codes: np.ndarray, n_classes: int) -> Scaled:
    return _standardise(matrix) if isinstance(matrix, np.ndarray) else _stress_telling_terms(matrix, codes, n_classes)


def _standardise(matrix: np.ndarray) -> Scaled:
    centre, spreads = matrix.mean(axis=0, dtype=np.float64), matrix.std(axis=0, dtype=np.float64)
    varies = spreads > CONSTANT * np.abs(centre)
    scales = np.divide(1, spreads * np.sqrt(varies.sum()), out=np.zeros(len(centre)), where=varies).astype(np.float32)
    return Scaled((matrix - centre.astype(np.float32)) * scales, scales, centre)


def _stress_telling_terms(matrix: Matrix, codes: np.ndarray, n_classes: int) -> Scaled:
    """Scale each term by a power of its naive-Bayes log ratio between the classes that use it most and least."""
    rows = sparse_rows(matrix)
    totals = np.bincount(codes, np.diff(rows.indptr), n_classes) + 1
    rates = np.zeros((matrix.shape[1], n_classes), np.float32)
    _count_terms(rows.indptr, rows.indices, codes, (totals.sum() / totals).astype(np.float32), rates)
    ratios = np.empty(len(rates), np.float32)
    _widest_ratios(rates, ratios)
    scales = np.log(ratios) ** (TWO_CLASS_POWER if n_classes == 2 else MANY_CLASS_POWER)
    data = np.empty_like(rows.data)
    if squares := scale_entries(rows.indices, rows.data, scales, data):
        factor = np.float32(np.sqrt(matrix.shape[0] / squares))
        data *= factor
        scales *= factor
    return Scaled(sparse.csr_matrix((data, matrix.indices, matrix.indptr), matrix.shape), scales, None)


@kernel
def _count_terms(
    indptr: np.ndarray, indices: np.ndarray, codes: np.ndarray, worth: np.ndarray, rates: np.ndarray
) -> None:
    """Add to `rates` (terms, classes) the `worth` of a row's class for each term in the row."""
    for row in range(len(codes)):
        code, amount = np.uint32(codes[row]), worth[codes[row]]
        for term in indices[indptr[row] : indptr[row + 1]]:
            rates[np.uint32(term), code] += amount


@kernel(fastmath=True)
def _widest_ratios(rates: np.ndarray, ratios: np.ndarray) -> None:
    for term in range(len(rates)):
        highest = lowest = rates[term, 0]
        for code in range(1, rates.shape[1]):
            highest, lowest = max(highest, rates[term, code]), min(lowest, rates[term, code])
        ratios[term] = 1 + (highest - lowest) / (lowest + SMOOTHING)


@kernel(fastmath={"reassoc"})
def scale_entries(indices: np.ndarray, data: np.ndarray, scales: np.ndarray, scaled: np.ndarray) -> float:
    """Fill `scaled`, and return the sum of its squares."""
    squares = 0.0
    for entry in range(len(data)):
        value = data[entry] * scales[np.uint32(indices[entry])]
        scaled[entry] = value
        squares += np.float64(value) * np.float64(value)
    return squares
