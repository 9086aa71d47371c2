"""Scanning documents into memory-mapped temporary files."""

import contextlib
import mmap
import tempfile
from typing import IO, Any

import numpy as np

from termvec.runtime.budget import budget_bytes
from termvec.runtime.executor import spilling_to
from termvec.text.analyzer import Analyzer
from termvec.text.batches import batches_of
from termvec.text.documents import Documents, as_documents
from termvec.text.lexicon import Lexicon
from termvec.text.stream import TokenStream
from termvec.text.strings import Strings

_MEMORY_PER_BYTE = 16
_LARGEST_BATCH = 1 << 25


def scan_to_disk(source: Any, analyzer: Analyzer, max_memory: Any) -> tuple[Documents, TokenStream]:
    """The text and its tokens, with the words sorted. The files have no names, so nothing can leave them behind."""
    size = min(budget_bytes(max_memory) // _MEMORY_PER_BYTE, _LARGEST_BATCH)
    lexicon = Lexicon()
    with contextlib.ExitStack() as files:
        text, ids = (_Items(files, dtype) for dtype in (np.uint8, np.int32))
        for batch in batches_of(source, size):
            stream, documents = analyzer.scan(batch), as_documents(batch)
            ids.append(*stream.rename(lexicon.add(stream.words), stream.words)[:2])
            strings = Strings.of(documents.texts() if documents.tokenized else documents.rows)
            text.append(strings.data, strings.offsets)
        return Documents(Strings(*text.mapped()).to_arrow()), TokenStream(*ids.mapped(), lexicon.words).sort_words()


class _Items:
    """Back-to-back items and their offsets, each in a file."""

    def __init__(self, files: contextlib.ExitStack, dtype: Any) -> None:
        self._values, self._offsets = (files.enter_context(tempfile.TemporaryFile(buffering=0)) for _ in range(2))  # noqa: SIM115
        self._dtype, self._end = dtype, 0
        _write(self._offsets, np.zeros(1, np.int64))

    def append(self, values: np.ndarray, offsets: np.ndarray) -> None:
        _write(self._values, values[: offsets[-1]])
        _write(self._offsets, offsets[1:] + self._end)
        self._end += int(offsets[-1])

    def mapped(self) -> tuple[np.ndarray, np.ndarray]:
        return _map(self._values, self._dtype), _map(self._offsets, np.int64)


def _write(file: IO[bytes], values: np.ndarray) -> None:
    left = memoryview(values.view(np.uint8).data)
    with spilling_to(tempfile.gettempdir()):
        while left:
            left = left[file.write(left) :]


def _map(file: IO[bytes], dtype: Any) -> np.ndarray:
    return np.frombuffer(mmap.mmap(file.fileno(), 0) if file.tell() else bytearray(), dtype)
