"""Writing a matrix as a folder of numbered shards, which appears whole or not at all."""

import contextlib
import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from termvec.runtime.errors import InputError
from termvec.runtime.executor import temporary_folder
from termvec.scale.reading import MANIFEST, is_shard_folder, shard_name
from termvec.sparse.vectorizer import Vectorizer
from termvec.tables.matrix_writer import are_numbers, one_a_line, write_matrix
from termvec.tables.paths import MATRIX_SUFFIXES, PathLike, atomic_write, beside, check_outputs, check_suffix

_TERMS_PER_PIECE = 1 << 18
_SVMLIGHT = (".svm", ".svmlight", ".libsvm")


class Written(NamedTuple):
    """A matrix's files and shape, its number of stored `values` unless it is dense, and of `shards` if it has any."""

    paths: list[Path]
    shape: tuple[int, int]
    values: int | None
    dtype: str
    shards: int | None = None

    @staticmethod
    def of(X: Any, paths: list[Path]) -> "Written":
        return Written(paths, X.shape, getattr(X, "nnz", None), str(X.dtype))


class ShardWriter:
    """Called with each shard, from any thread or worker. `finish` then gives them their numbers and their place."""

    def __init__(self, output: Path, staging: Path) -> None:
        self.output, self.staging, self.suffix = output, staging, output.suffix.lower()

    def __call__(self, name: str, X: Any, labels: list[str | None] | None) -> Written:
        if labels is not None and self.suffix in _SVMLIGHT and not are_numbers(pa.array(labels, pa.large_string())):
            raise InputError("In shards, SVMlight needs a number as every row's label. Write .npz or .parquet.")
        with self._named_errors():
            paths = write_matrix(X, self.staging / f"{name}{self.suffix}", labels=labels)
            _uncache(paths[0])
        return Written.of(X, paths)

    def finish(self, shards: list[Written], terms: Iterable[pa.Array] | None) -> Written:
        _, (_, columns), values, dtype, _ = shards[0]
        rows = [shard.shape[0] for shard in shards]
        lists = {} if terms is None else {"terms": map(one_a_line, terms)}
        if len(shards[0].paths) > 1:
            lists["labels"] = (shard.paths[1].read_bytes() for shard in shards)  # type: ignore[assignment]
        folder = self.staging / "finished"
        with self._named_errors():
            folder.mkdir()
            for number, shard in enumerate(shards):
                shard.paths[0].rename(folder / shard_name(number, self.suffix))
            manifest = {"format": self.suffix, "rows": rows, "columns": columns, "dtype": dtype}
            (folder / MANIFEST).write_text(json.dumps(manifest | {"sparse": values is not None}))
        with contextlib.ExitStack() as stack:
            for kind, pieces in lists.items():
                with stack.enter_context(atomic_write(beside(self.output, kind))).open("wb") as file:
                    file.writelines(pieces)
                    file.flush()
                    os.fsync(file.fileno())  # so that nothing slow comes between the new matrix and its new terms
            self._put_in_place(folder)
        paths = [self.output, *(beside(self.output, kind) for kind in lists)]
        values = None if values is None else sum(shard.values or 0 for shard in shards)
        return Written(paths, (sum(rows), columns), values, dtype, len(shards))

    def _put_in_place(self, folder: Path) -> None:
        target, earlier = self.output.resolve(), self.staging / "earlier"
        _check_target(self.output)
        try:
            if target.exists():
                readers = target.stat().st_mode & 0o044  # what was private stays so
                folder.chmod(0o700 | readers | readers >> 2)
                target.rename(earlier)
            folder.rename(target)
        finally:
            if earlier.exists() and not target.exists():
                earlier.rename(target)

    @contextlib.contextmanager
    def _named_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise OSError(error.errno, error.strerror or str(error), os.fspath(self.output)) from error


@contextlib.contextmanager
def shard_writer(output: PathLike, inputs: Iterable[PathLike]) -> Iterator[ShardWriter]:
    output = Path(output).expanduser()
    check_suffix(output, MATRIX_SUFFIXES)
    _check_target(output)
    check_outputs(None if output.is_dir() else output, beside(output, "terms"), beside(output, "labels"), inputs=inputs)
    with temporary_folder(output.resolve().parent) as staging:
        yield ShardWriter(output, staging)


def column_names(model: Any) -> Iterable[pa.Array] | None:
    """The terms of a model's or a pipeline's sparse matrix, a piece at a time; None if they are hashed."""
    steps = [step for _, step in getattr(model, "steps", [("", model)])]
    vectorizer = next((step for step in steps if hasattr(step, "vocabulary")), None)
    if vectorizer is None or getattr(vectorizer, "n_features", None):
        return None
    if not isinstance(vectorizer, Vectorizer):
        return [pa.array(vectorizer.get_feature_names_out(), pa.large_string())]
    starts = range(0, vectorizer._fitted.columns, _TERMS_PER_PIECE)
    return (vectorizer.term_array(slice(start, start + _TERMS_PER_PIECE)) for start in starts)


def _uncache(path: Path) -> None:
    """A finished shard is not read again, so it should not crowd out the temporary files that are."""
    if hasattr(os, "posix_fadvise"):
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def _check_target(output: Path) -> None:
    if output.exists() and not (output.is_file() or is_shard_folder(output)):
        raise InputError(f"{output} is in the way, and is not just a matrix from an earlier run. Choose another name.")
