"""Reading any documents a bounded piece at a time."""

from collections.abc import Iterable, Iterator, Sized
from itertools import islice
from typing import Any

import numpy as np

from termvec.runtime.arrays import offsets_of, split_by_size
from termvec.runtime.errors import InputTypeError
from termvec.text.documents import Documents, as_documents, is_corpus, is_missing, warn_of_missing

ROW_BYTES = 16  # what a document costs beyond its text
_TOKEN_BYTES = 6
_MOST_PER_STEP = 64


def batches_of(source: Any, size: int) -> Iterator[Any]:
    """The documents of an iterable, a column or a `Reader`, about `size` bytes at a time; a Corpus as small ones."""
    if hasattr(source, "batches") and hasattr(source, "paths"):
        for rows in source.batches(size):
            yield from (Documents(rows.texts[span]) for span in spans_of(rows.texts, size))
    elif is_corpus(source):
        for start, end in split_by_size(source.tokens.offsets, size // _TOKEN_BYTES):
            yield source.excerpt(start, end)
    elif isinstance(source, Iterable) and not isinstance(source, Sized):
        yield from _of_stream(iter(source), size)
    else:
        documents = as_documents(source)
        yield from (Documents(documents.rows[span], documents.tokenized) for span in spans_of(documents.rows, size))


def spans_of(rows: Any, size: int) -> list[slice]:
    """Even slices of a list or an Arrow column, of about `size` bytes each."""
    offsets = offsets_of(_sizes(rows))
    pieces = max(round(offsets[-1] / size), 1)
    return [slice(*span) for span in split_by_size(offsets, offsets[-1] // pieces + 1)]


def _of_stream(rows: Iterator[Any], size: int) -> Iterator[Documents]:
    seen = missing = 0
    for batch in _grouped(rows, size):
        if not set(map(type, batch)) <= {str}:
            present = [row for row in batch if not is_missing(row)]
            missing += len(batch) - len(present)
            empty: Any = [] if present and not isinstance(present[0], str) else ""
            batch = [empty if is_missing(row) else row for row in batch]
        try:
            documents = as_documents(batch)
        except InputTypeError as error:
            raise InputTypeError(f"After the first {seen:,} documents: {error}" if seen else str(error)) from None
        seen += len(batch)
        yield documents
    warn_of_missing(missing)


def _grouped(rows: Iterator[Any], size: int) -> Iterator[list[Any]]:
    """Short rows are measured many at a time."""
    batch: list[Any] = []
    held, step_length = 0, 1
    while step := list(islice(rows, step_length)):
        step_size = int(_sizes(step).sum())
        step_length = min(size * len(step) // (16 * step_size) + 1, 2 * step_length, _MOST_PER_STEP)
        batch += step
        held += step_size
        if held >= size:
            yield batch
            batch, held = [], 0
    if batch:
        yield batch


def _sizes(rows: Any) -> np.ndarray:
    if isinstance(rows, list):
        return np.fromiter(map(_size, rows), np.int64, len(rows)) + ROW_BYTES
    import pyarrow.compute as pc

    return pc.binary_length(rows).to_numpy() + ROW_BYTES


def _size(row: Any) -> int:
    if isinstance(row, str):
        return len(row) if row.isascii() else len(row.encode("utf-8", "replace"))
    return _TOKEN_BYTES * len(row) if isinstance(row, Sized) else 0
