"""Everything that users may call "documents", read once into one form."""

import sys
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from termvec.runtime.arrays import offsets_of, split_by_size
from termvec.runtime.errors import InputError, InputTypeError, warn
from termvec.runtime.threads import parallel_map
from termvec.text.strings import Strings

Result = TypeVar("Result")

BATCH_BYTES = 1 << 19  # a batch and its scratch arrays stay in a core's cache
MAX_DOCUMENT_BYTES = 1 << 30
_FEWEST_BATCHES = 16  # so that threads share a middling input evenly
_ROW_OVERHEAD = 8
_SIZES_SAMPLED = 4096


class Documents:
    """`rows` is a list of `str`, an Arrow string column or, if `tokenized`, a list of token lists. None is missing."""

    def __init__(self, rows: Any, tokenized: bool = False) -> None:
        self.rows = rows
        self.tokenized = tokenized

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, rows: Any) -> "Documents":
        positions = row_positions(rows, len(self))
        if isinstance(self.rows, list):
            return Documents([self.rows[position] for position in positions.tolist()], self.tokenized)
        return Documents(self.rows.take(positions))

    def texts(self) -> list[str]:
        """The documents as text to show or store. A lone surrogate, which no file can hold, becomes "?"."""
        if not isinstance(self.rows, list):
            return self.rows.to_numpy(zero_copy_only=False).tolist()
        texts = map(" ".join, self.rows) if self.tokenized else self.rows
        return [text if text.isascii() else text.encode(errors="replace").decode() for text in texts]

    def map_batches(self, function: Callable[[Strings], Result], description: str | None = None) -> list[Result]:
        """`function` of each run of documents, in UTF-8, on every thread."""
        if self.tokenized:
            return Documents(self.texts()).map_batches(function, description)
        if len(self.rows) == 1:
            return [function(self._encode((0, 1)))]
        return parallel_map(lambda span: function(self._encode(span)), self._batches, description)

    @cached_property
    def _batches(self) -> list[tuple[int, int]]:
        if isinstance(self.rows, list):
            stride = len(self.rows) // _SIZES_SAMPLED + 1  # reading every length would be a tenth of a short job
            sizes = np.fromiter(map(len, self.rows[::stride]), np.int64).repeat(stride)[: len(self.rows)]
        else:
            import pyarrow.compute as pc

            sizes = pc.binary_length(self.rows).to_numpy()
        offsets = offsets_of(sizes + _ROW_OVERHEAD)
        return split_by_size(offsets, min(max(offsets[-1] // _FEWEST_BATCHES, BATCH_BYTES // 8), BATCH_BYTES))

    def _encode(self, span: tuple[int, int]) -> Strings:
        rows = self.rows[span[0] : span[1]]
        if not isinstance(rows, list):
            try:
                rows.validate(full=True)
            except pa.ArrowInvalid as error:
                raise InputError("The text column is not valid UTF-8. Decode it with its real encoding.") from error
        elif rows:
            _check_size(span[0], len(rows[0]))  # before the copy, as a huge document is usually a batch of its own
        batch = Strings.of(rows)
        if len(batch.data) > MAX_DOCUMENT_BYTES:
            sizes = np.diff(batch.offsets)
            _check_size(span[0] + int(sizes.argmax()), sizes.max())
        return batch


def _check_size(document: int, size: int) -> None:
    if size > MAX_DOCUMENT_BYTES:
        raise InputError(f"Document {document} is over the limit of 1 GiB. Split it into parts.")


def row_positions(rows: Any, total: int) -> np.ndarray:
    """The row numbers that an integer, a slice, indices or a mask select."""
    if isinstance(rows, slice):
        return np.arange(*rows.indices(total))
    rows = np.asarray(rows[0] if isinstance(rows, tuple) and rows[1:] == (...,) else rows)
    return np.atleast_1d(np.arange(total)[rows if rows.size else []])


def is_corpus(source: Any) -> bool:
    """Whether `source` is a Corpus, for the modules that Corpus is built on."""
    return hasattr(type(source), "documents") and hasattr(type(source), "token_lists")


def as_documents(source: Any) -> Documents:
    """Read strings, token lists, a column, a one-column frame or a Corpus. A missing document becomes an empty one."""
    if type(source) is list:
        return _from_list(source)
    if isinstance(source, Documents):
        return source
    if is_corpus(source):
        return source.documents
    if isinstance(source, np.ndarray) and not source.ndim:
        source = source.item()
    if isinstance(source, str | bytes | Mapping) or not isinstance(source, Iterable | pa.Table | pa.RecordBatch):
        remedy = "For one document, pass [text]." if isinstance(source, str) else "Pass a list or column of strings."
        raise InputTypeError(f"Expected several documents, but got one {type(source).__name__}. {remedy}")
    if hasattr(source, "toarray"):
        raise InputTypeError("Expected texts, but got a sparse matrix. Pass the texts themselves, not their vectors.")
    column = _only_column(source)
    if (strings := as_arrow_strings(column)) is not None:
        warn_of_missing(strings.null_count)
        return Documents(strings.fill_null("") if strings.null_count else strings)
    for method in ("to_pylist", "to_list", "tolist"):
        if hasattr(column, method):
            return _from_list(getattr(column, method)())
    return _from_list(list(column))


def as_arrow_strings(column: Any) -> Any:
    """A column's strings in Arrow, if that is how it holds them; otherwise None."""
    if type(column).__module__.startswith("polars") and hasattr(column, "to_arrow") and column.dtype.to_python() is str:
        column = column.to_arrow()
    elif hasattr(getattr(column, "array", None), "__arrow_array__") and hasattr(column.array, "_pa_array"):
        column = pa.array(column.array)
    if not isinstance(column, pa.Array | pa.ChunkedArray):
        return None
    kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    return column.cast(pa.large_string()) if kind in (pa.string(), pa.large_string(), pa.string_view()) else None


def _only_column(source: Any) -> Any:
    if isinstance(source, np.ndarray) and source.ndim == 2:
        if source.shape[1] != 1:
            raise InputError(f"Expected one column of text, but the array has {source.shape[1]} columns. Select one.")
        return source[:, 0]
    if not hasattr(type(source), "columns"):
        return source
    names = list(source.column_names if isinstance(source, pa.Table | pa.RecordBatch) else source.columns)
    if len(names) != 1:
        raise InputError(
            f"Expected one column of text, but the table has {len(names)}: {', '.join(map(repr, names))}. "
            "Select the one that holds the text."
        )
    return source[names[0]]


def _from_list(rows: list[Any]) -> Documents:
    if set(map(type, rows)) <= {str}:
        return Documents(rows.copy())
    present = [row for row in rows if not is_missing(row)]
    tokenized = bool(present) and isinstance(present[0], list | tuple | np.ndarray)
    for number, row in enumerate(rows):
        if not isinstance(row, list | tuple | np.ndarray if tokenized else str) and not is_missing(row):
            remedy = "Decode it first." if isinstance(row, bytes) else "Pass only strings, or only lists of tokens."
            raise InputTypeError(f"Document {number} is of type {type(row).__name__}: {row!r:.60}. {remedy}")
    if tokenized:
        _refuse_table_rows(present[:_SIZES_SAMPLED])
    warn_of_missing(len(rows) - len(present))
    empty: Any = [] if tokenized else ""
    return Documents([empty if is_missing(row) else row for row in rows], tokenized)


def _refuse_table_rows(rows: list[Any]) -> None:
    """Rows such as (text, label) have the shape of token lists, and would leak their labels into the terms."""
    if len(rows) < 2 or len(set(map(len, rows))) > 1:
        return
    fewest_spaces = 1 if isinstance(rows[0], tuple) else 3
    if sum(any(str(cell).count(" ") >= fewest_spaces for cell in row) for row in rows) > len(rows) / 2:
        raise InputError(f"These look like rows of a table, not token lists: {rows[0]!r:.80}. Pass only the texts.")


def is_missing(row: Any) -> bool:
    if isinstance(row, float | np.floating):
        return bool(row != row)
    return row is None or row is getattr(sys.modules.get("pandas"), "NA", None)


def warn_of_missing(count: int) -> None:
    if count:
        subject = "1 document is" if count == 1 else f"{count:,} documents are"
        warn(f"{subject} missing, and treated as empty.")
