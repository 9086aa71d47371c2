"""Reading back the matrices that termvec writes."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp

from termvec.runtime.errors import InputError
from termvec.tables.paths import MATRIX_SUFFIXES, PathLike, beside, check_suffix

MANIFEST = "_shards.json"  # readers of Parquet folders pass over a name that starts with an underscore

_OWN_FILE = re.compile(rf"part-\d+\.\w+|{MANIFEST}|\.DS_Store")


def read_matrix(path: PathLike) -> Any:
    """The whole matrix in a folder of shards or in one file: SciPy CSR, or a NumPy array if it was dense."""
    from termvec.sparse.budgeted import stack

    shards = list(read_shards(path))
    return stack(shards) if sp.issparse(shards[0]) else np.concatenate(shards)


def read_shards(path: PathLike) -> Iterator[Any]:
    """Each shard's matrix in row order, one in memory at a time. A matrix in one file is one shard."""
    path = Path(path).expanduser()
    if not path.is_dir():
        return iter([_read_file(path, check_suffix(path, MATRIX_SUFFIXES))])
    try:
        manifest = json.loads((path / MANIFEST).read_text())
        suffix, columns, dtype = (
            check_suffix(f"_{manifest['format']}", MATRIX_SUFFIXES),
            manifest["columns"],
            manifest["dtype"],
        )
        shards = [(path / shard_name(number, suffix), rows) for number, rows in enumerate(manifest["rows"])]
        is_sparse, dtype = manifest["sparse"], np.dtype(dtype)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is not a whole folder of shards: its {MANIFEST} cannot be read.") from error
    if missing := [file for file, _ in shards if not file.is_file()]:
        raise InputError(f"The shard {missing[0]} is missing. Copy the whole folder, or write the matrix again.")

    def read(file: Path, rows: int) -> Any:
        shard = _read_file(file, suffix, columns).astype(dtype, copy=False)
        if shard.shape != (rows, columns):
            raise InputError(f"{file} has the shape {shard.shape}, not {(rows, columns)}. Write the matrix again.")
        return shard.toarray() if sp.issparse(shard) and not is_sparse else shard

    return (read(*shard) for shard in shards)


def shard_name(number: int, suffix: str) -> str:
    return f"part-{number:06}{suffix}"


def is_shard_folder(path: Path) -> bool:
    """Whether it holds a matrix and nothing else, so that a new matrix may take its place."""
    return (path / MANIFEST).is_file() and all(_OWN_FILE.fullmatch(file.name) for file in path.iterdir())


def _read_file(path: Path, suffix: str, columns: int | None = None) -> Any:
    if not path.is_file():
        raise InputError(f"There is no matrix {path}. Check its name, and the folder you are in.")
    try:
        matrix = _READERS[suffix](path) if suffix in _READERS else _read_svmlight(path, columns)
        if sp.issparse(matrix):
            matrix = sp.csr_matrix(matrix)
            matrix.check_format(full_check=True)
    except MemoryError:
        raise
    except Exception as error:  # four libraries, each with errors of its own
        raise InputError(f"{path} cannot be read as a matrix ({error}). Write it again.") from error
    return matrix


def _read_npz(path: Path) -> Any:
    with np.load(path) as arrays:
        return arrays["vectors"] if "vectors" in arrays else sp.load_npz(path)


def _read_matrix_market(path: Path) -> Any:
    from scipy.io import mmread

    return mmread(path, spmatrix=True)


def _read_svmlight(path: Path, columns: int | None) -> Any:
    """The format does not say how many columns there are, but the terms beside it do."""
    from sklearn.datasets import load_svmlight_file

    if columns is None and (terms := beside(path, "terms")).is_file():
        columns = terms.read_bytes().count(b"\n")
    return load_svmlight_file(path, n_features=columns, zero_based=False)[0]


def _read_parquet(path: Path) -> Any:
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

    from termvec.runtime.arrays import offsets_of

    table = pq.read_table(path)
    shape = len(table), int(table.schema.metadata[b"n_features"])
    if "vector" in table.column_names:
        return pc.list_flatten(table["vector"]).to_numpy().reshape(shape).copy()
    values, indices = (pc.list_flatten(table[name]).to_numpy() for name in ("values", "indices"))
    return sp.csr_matrix(
        (values, indices, offsets_of(pc.list_value_length(table["values"]).to_numpy())), shape, copy=True
    )


_READERS = {".npz": _read_npz, ".mtx": _read_matrix_market, ".parquet": _read_parquet}
