"""Equal rows. Ties go to the lowest row, so only the first few copies of one can be among any query's best."""

import numpy as np

from termvec.linalg.matrices import Matrix

FEW_COPIES = 500  # scoring every pair of this many costs less than leaving them out


def surplus_copies(rows: Matrix, allowed: int) -> np.ndarray:
    """Rows that equal at least `allowed` earlier ones, where one row has many copies."""
    direction = np.random.default_rng(0).random(rows.shape[1])
    is_dense = isinstance(rows, np.ndarray)
    marks = np.einsum("ij,j", rows, direction) if is_dense else rows @ direction  # BLAS may round equal rows unequally
    distinct, counts = np.unique(marks, return_counts=True)
    surplus = [np.empty(0, np.int64)]
    for mark in distinct[counts > allowed + FEW_COPIES]:
        alike = np.flatnonzero(marks == mark)
        differences = rows[alike] != rows[np.full(len(alike), alike[0])]
        surplus.append(alike[np.ravel(differences.sum(axis=1)) == 0][allowed:])
    return np.concatenate(surplus)
