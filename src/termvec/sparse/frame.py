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
    frame = pd.DataFrame.sparse.from_spmatrix(matrix)
    # pandas would show the zeros of a float matrix as NaN, so each column gets its fill value here.
    dtype = pd.SparseDtype(matrix.dtype, matrix.dtype.type(0).item())
    columns = (
        pd.arrays.SparseArray(column.array.sp_values, sparse_index=column.array.sp_index, dtype=dtype)
        for _, column in frame.items()
    )
    frame = pd.DataFrame(dict(enumerate(columns)), copy=False).set_axis(names, axis="columns")
    return frame if index is None else frame.set_axis(index)
