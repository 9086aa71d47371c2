"""From bags of columns to a CSR matrix, written once and in place."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn import get_config

from termvec.linalg.sorting import sort_run
from termvec.runtime.errors import InputError
from termvec.runtime.jit import kernel
from termvec.runtime.threads import parallel_append
from termvec.sparse.bags import BagSource
from termvec.sparse.tally import Span
from termvec.sparse.weighting import Weighting

_MAX_INT32 = 2**31 - 1


def build_matrix(
    source: BagSource,
    columns: int,
    dtype: np.dtype,
    weighting: Weighting,
    lengths: np.ndarray | None = None,
    signed: bool = False,
) -> Any:
    """Count and weigh each bag. If `signed`, an entry is twice its column, plus one where it counts as -1."""
    rows = source.spans[-1][1]
    indptr = np.zeros(rows + 1, np.int64)
    bound = min(source.bound, rows * columns)
    indices, data = np.empty(bound, np.int32), np.empty(bound, dtype)  # pages never written cost nothing

    def write(span: Span, reserve: Callable[[int], int]) -> None:
        entries, starts, ends = source.bags_of(span)
        counts, row_starts = np.empty(len(entries), np.int32), np.empty(len(starts) + 1, np.int64)
        size = _count_entries(entries.view(np.uint32), starts, ends, signed, counts, row_starts)
        start = reserve(size)
        if dtype.kind != "f" and not weighting.binary:
            check_counts_fit(counts[:size], dtype)
        indptr[span[0] + 1 : span[1] + 1] = row_starts[1:] + start
        indices[start : start + size] = entries[:size]
        values = data[start : start + size]
        values[:] = counts[:size]
        weighting.apply(row_starts, entries[:size], values, None if lengths is None else lengths[span[0] : span[1]])

    parallel_append(write, source.spans, 0, "Building the matrix")
    indices.resize(indptr[-1], refcheck=False)
    data.resize(indptr[-1], refcheck=False)
    return csr(data, indices, indptr, columns)


def csr(data: np.ndarray, indices: np.ndarray, indptr: np.ndarray, columns: int) -> Any:
    """A canonical matrix, of the class that scikit-learn is set to give, without SciPy's costly checks."""
    template = _empty_matrix(get_config()["sparse_interface"])
    matrix = object.__new__(type(template))
    index_type = np.int32 if len(data) <= _MAX_INT32 else np.int64
    matrix.__dict__.update(
        template.__dict__,
        data=data,
        indices=indices.astype(index_type, copy=False),
        indptr=indptr.astype(index_type, copy=False),
        _shape=(len(indptr) - 1, columns),
    )
    return matrix


def check_counts_fit(counts: np.ndarray, dtype: np.dtype) -> None:
    if dtype.kind not in "iu" or (dtype.kind == "i" and dtype.itemsize >= 4) or not len(counts):
        return
    for count in (counts.max(), counts.min()):
        if not np.iinfo(dtype).min <= count <= np.iinfo(dtype).max:
            raise CountOverflowError(
                f"A count of {count:,} does not fit dtype {dtype}. Use a wider one, such as int32."
            )


class CountOverflowError(InputError, OverflowError):
    """A count is outside the range of the matrix's dtype."""


@functools.cache
def _empty_matrix(interface: str) -> Any:
    matrix = (sp.csr_array if interface == "sparray" else sp.csr_matrix)((1, 1))
    matrix.has_canonical_format = True
    return matrix


@kernel
def _count_entries(
    entries: np.ndarray, starts: np.ndarray, ends: np.ndarray, signed: bool, counts: np.ndarray, row_starts: np.ndarray
) -> int:
    """Sort each bag, and leave its distinct columns packed at the front of `entries`. Returns their number."""
    size = row_starts[0] = 0
    sign_bit: Any = np.int64(signed)
    for row in range(len(starts)):
        sort_run(entries, starts[row], ends[row])
        previous, count = -1, 0
        for position in range(starts[row], ends[row]):
            entry: Any = np.int64(entries[np.uint64(position)])
            column = entry >> sign_bit
            is_new: Any = np.int64(column != previous)
            size += is_new
            count = (count & is_new - 1) + 1 - 2 * (entry & sign_bit)
            entries[np.uint64(size - 1)] = previous = column
            counts[np.uint64(size - 1)] = count
        row_starts[row + 1] = size
    return size
