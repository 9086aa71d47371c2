"""Writing a matrix of vectors, with the terms of its columns beside it."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from termvec.runtime.errors import InputError
from termvec.tables.paths import MATRIX_SUFFIXES, PathLike, atomic_write, beside, check_suffix
from termvec.tables.source import TEXT
from termvec.tables.table_writer import as_lines, joined, joined_runs, write_table

_VALUES_PER_BLOCK = 2**20


def write_matrix(X: Any, path: PathLike, terms: Any = None, labels: Sequence[str | None] | None = None) -> list[Path]:
    """Write a sparse or dense matrix, and return the paths of the files written.

    Args:
        X: one row for each document.
        path: its suffix gives the format: .npz, .mtx (Matrix Market), .svm (SVMlight) or .parquet.
        terms: the name of each column, written one a line to NAME.terms.txt.
        labels: the label of each row, written one a line to NAME.labels.txt. SVMlight and Parquet also hold them.
    """
    suffix = check_suffix(path, MATRIX_SUFFIXES)
    X = X.tocsr() if sp.issparse(X) else np.asarray(X)
    if X.ndim != 2:
        raise InputError(f"A matrix has two dimensions; this one has {X.ndim}.")
    lists = {}
    for kind, values, length in (("terms", terms, X.shape[1]), ("labels", labels, X.shape[0])):
        if values is not None:
            if len(values) != length:
                raise InputError(f"A matrix of shape {X.shape} needs {length:,} {kind}; got {len(values):,}.")
            lists[kind] = _as_strings(values)
    # No file takes its place until all are written, and the matrix comes last.
    with contextlib.ExitStack() as stack:
        temporary = stack.enter_context(atomic_write(path))
        for kind, values in lists.items():
            stack.enter_context(atomic_write(beside(path, kind))).write_bytes(one_a_line(values))
        if suffix == ".parquet":
            write_table(_parquet_blocks(X, lists.get("labels")), temporary)
        else:
            with temporary.open("wb") as file:
                _WRITERS.get(suffix, _write_svmlight)(X, file, lists.get("labels"))
    return [Path(path), *(beside(path, kind) for kind in lists)]


def _as_strings(values: Any) -> pa.Array:
    array = values if isinstance(values, pa.Array | pa.ChunkedArray) else pa.array(values, from_pandas=True)
    return (array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array).cast(TEXT)


def one_a_line(values: pa.Array) -> Any:
    """Line ends within a value, which character n-grams can hold, are spelled \\n and \\r."""
    values = pc.replace_substring(pc.replace_substring(values.fill_null(""), "\n", "\\n"), "\r", "\\r")
    return as_lines(values)


def _blocks(X: Any) -> Iterator[tuple[slice, Any]]:
    rows, size = X.shape[0], X.nnz if sp.issparse(X) else X.size
    step = max(_VALUES_PER_BLOCK * rows // max(size, 1), 1)
    for start in range(0, max(rows, 1), step):
        yield slice(start, start + step), X[start : start + step]


def _write_npz(X: Any, file: IO[bytes], labels: pa.Array | None) -> None:
    if sp.issparse(X):
        sp.save_npz(file, X, compressed=False)  # compressing would take longer than making the vectors
    else:
        np.savez(file, vectors=X)


def _write_matrix_market(X: Any, file: IO[bytes], labels: pa.Array | None) -> None:
    from scipy.io import mmwrite

    mmwrite(file, X.astype(np.int64) if X.dtype.kind in "iub" else X, symmetry="general")


def _write_svmlight(X: Any, file: IO[bytes], labels: pa.Array | None) -> None:
    targets = _targets(labels, X.shape[0])
    for rows, block in _blocks(X):
        block = sp.csr_matrix(block).sorted_indices()
        columns, values = pa.array(block.indices.astype(np.int64) + 1).cast(TEXT), pa.array(block.data).cast(TEXT)
        pairs = joined_runs(joined(columns, ":", values), block.indptr, " ")
        file.write(as_lines(joined(targets[rows], " ", pairs)))


def are_numbers(labels: pa.Array) -> bool:
    return bool(pc.all(pc.match_substring_regex(labels, r"^[+-]?\d+(\.\d+)?$").fill_null(False)).as_py())


def _targets(labels: pa.Array | None, rows: int) -> pa.Array:
    """SVMlight's targets are numbers: the labels if they are numbers, else their ranks from 0; 0 without labels."""
    if labels is None:
        return pa.repeat(pa.scalar("0", TEXT), rows)
    if labels.null_count:
        row = pc.index(labels.is_null(), True).as_py() + 1
        raise InputError(f"SVMlight needs a label in every row, and text {row:,} has none. Fill it, or write .npz.")
    if are_numbers(labels):
        return labels
    return pc.subtract(pc.rank(labels, tiebreaker="dense").cast(pa.int64()), 1).cast(TEXT)


def _parquet_blocks(X: Any, labels: pa.Array | None) -> Iterator[pa.Table]:
    """A row for each document: lists of `indices` and `values` if sparse, one `vector` if dense."""
    for rows, block in _blocks(X):
        columns = {} if labels is None else {"label": labels[rows]}
        if sp.issparse(block):
            columns["indices"] = pa.ListArray.from_arrays(block.indptr, block.indices.astype(np.int32))
            columns["values"] = pa.ListArray.from_arrays(block.indptr, block.data)
        else:
            columns["vector"] = pa.FixedSizeListArray.from_arrays(pa.array(block.ravel()), block.shape[1])
        yield pa.table(columns, metadata={"n_features": str(X.shape[1])})


_WRITERS = {".npz": _write_npz, ".mtx": _write_matrix_market}
