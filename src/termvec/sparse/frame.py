"""Sparse matrices as pandas tables."""

from typing import Any

import pandas as pd
import scipy.sparse as sp

from termvec.runtime.errors import InputError


def sparse_frame(matrix: Any, index: Any, names: list[str]) -> pd.DataFrame:
    matrix = sp.csc_matrix(matrix)
    if matrix.shape[1] != len(names):
        raise InputError(f"The matrix has {matrix.shape[1]:,} columns, but this vectorizer makes {len(names):,}.")
    if index is not None and len(index) != matrix.shape[0]:
        raise InputError(f"index has {len(index):,} labels for {matrix.shape[0]:,} rows. Pass the documents' index.")
    frame = pd.DataFrame.sparse.from_spmatrix(matrix, index, names)
    return frame.fillna(0.0) if matrix.dtype.kind == "f" else frame  # pandas would show a float matrix's zeros as NaN
