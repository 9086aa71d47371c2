"""The binary files of word2vec and of fastText."""

import struct
from typing import IO, NamedTuple

import numpy as np

from termvec.dense.subwords import LONGEST_NGRAM, Subwords
from termvec.dense.vector_files.contents import BLOCK_BYTES, Contents, Malformed, as_vectors, check_dimensions
from termvec.dense.vector_files.text import Header
from termvec.text.strings import Strings

LONGEST_WORD = 1 << 16
WORDS_AT_ONCE = 1 << 14
FASTTEXT_MAGIC = struct.pack("<i", 793712314)
FASTTEXT_VERSIONS = (11, 12)
SKIPGRAM, SUPERVISED = 2, 3
NEGATIVE_SAMPLING = 2
NOT_PRUNED = -1
DICTIONARY_ENTRY = np.dtype([("count", "<i8"), ("is_label", "i1")])
MATRIX_HEADER = struct.Struct("<?qq")  # quantized, rows, columns
FASTTEXT_HEADER = struct.Struct("<4s13id3i2q")

_FETCH_AGAIN = "The file is cut short or damaged: fetch it again."


class FastTextHeader(NamedTuple):
    """The fields of FASTTEXT_HEADER. The defaults are fastText's own."""

    magic: bytes = FASTTEXT_MAGIC
    version: int = FASTTEXT_VERSIONS[-1]
    dimensions: int = 100
    window: int = 5
    epochs: int = 5
    min_count: int = 5
    negatives: int = 5
    word_ngrams: int = 1
    loss: int = NEGATIVE_SAMPLING
    model: int = SKIPGRAM
    bucket: int = 0
    min_n: int = 0
    max_n: int = 0
    update_rate: int = 100
    sample: float = 1e-4
    entries: int = 0
    words: int = 0
    labels: int = 0
    tokens: int = 0
    pruned: int = NOT_PRUNED


def read_word2vec(file: IO[bytes], header: Header, limit: int) -> Contents:
    """Read up to `limit` vectors from `file`, which stands just after its header."""
    records = _Records(file)
    start = records.offset
    spellings, floats = records.take_words(min(header.words, limit), b" ", 4 * header.dimensions)
    if header.words < limit and records.peek().strip():
        raise Malformed(f"byte {records.offset:,}: more follows the {header.words:,} words that the header promises.")
    vectors = as_vectors(floats, header.dimensions)
    if (row := _first_not_finite(vectors)) is not None:
        raise _not_finite(start + sum(map(len, spellings[: row + 1])) + row * (vectors[0].nbytes + 1) + 1)
    return Contents([_decode(spelling.lstrip(b"\n")) for spelling in spellings], vectors)


def read_fasttext(file: IO[bytes], limit: int) -> Contents:
    records = _Records(file)
    header = FastTextHeader(*FASTTEXT_HEADER.unpack(records.take(FASTTEXT_HEADER.size)))
    _check_fasttext(header)
    spellings, entries = records.take_words(header.entries, b"\0", DICTIONARY_ENTRY.itemsize)
    table = _take_input_matrix(records, header)
    kept = min(header.words, limit)
    words, vectors = [_decode(spelling) for spelling in spellings[:kept]], table[:kept]
    counts = np.frombuffer(entries, DICTIONARY_ENTRY)["count"][:kept]
    ignores_ngrams = header.version == 11 and header.model == SUPERVISED
    if ignores_ngrams or not header.max_n or not header.bucket:
        return Contents(words, vectors, counts)
    subwords = Subwords(table[header.words :], header.min_n, header.max_n, header.bucket)
    for start in range(0, kept, WORDS_AT_ONCE):
        some = slice(start, start + WORDS_AT_ONCE)
        sums, ngrams = subwords.sums(Strings.of(words[some]))
        vectors[some] = (vectors[some] + sums) / (ngrams + 1)
    return Contents(words, vectors, counts, subwords)


def _check_fasttext(header: FastTextHeader) -> None:
    if header.version not in FASTTEXT_VERSIONS:
        raise Malformed(f"byte 4: fastText's format {header.version} is not 11 or 12. Read the model's .vec file.")
    if header.pruned != NOT_PRUNED:
        raise _quantized(FASTTEXT_HEADER.size - 8)
    check_dimensions(header.dimensions, "byte 8")
    if header.bucket < 0 or not (0 <= header.min_n <= LONGEST_NGRAM and 0 <= header.max_n <= LONGEST_NGRAM):
        raise Malformed(f"byte 40: the buckets or n-gram lengths (at most {LONGEST_NGRAM}) are out of range.")
    if not 0 <= header.words <= header.entries:
        raise Malformed(f"byte 64: the number of words is impossible. {_FETCH_AGAIN}")


def _take_input_matrix(records: "_Records", header: FastTextHeader) -> np.ndarray:
    """A row for each word, then one for each bucket."""
    start = records.offset
    is_quantized, rows, columns = MATRIX_HEADER.unpack(records.take(MATRIX_HEADER.size))
    if is_quantized:
        raise _quantized(start)
    if (rows, columns) != (header.words + header.bucket, header.dimensions):
        raise Malformed(f"byte {start:,}: a {rows:,} × {columns:,} matrix does not fit the header. {_FETCH_AGAIN}")
    table = as_vectors(records.take(4 * rows * columns), columns)
    if (row := _first_not_finite(table)) is not None:
        raise _not_finite(start + MATRIX_HEADER.size + row * table[0].nbytes)
    return table


def _decode(spelling: bytes) -> str:
    """Both programs cut long words at a byte, even within a character, and a binary file cannot be corrected."""
    return spelling.decode("utf-8", "backslashreplace")


def _first_not_finite(vectors: np.ndarray) -> int | None:
    for start in range(0, len(vectors), WORDS_AT_ONCE):
        is_finite = np.isfinite(vectors[start : start + WORDS_AT_ONCE])
        if not is_finite.all():
            return start + int(is_finite.all(axis=1).argmin())
    return None


def _not_finite(offset: int) -> Malformed:
    return Malformed(f"byte {offset:,}: a vector holds NaN or infinity. The file is damaged, or its training diverged.")


def _quantized(offset: int) -> Malformed:
    return Malformed(f"byte {offset:,}: this fastText model is quantized (.ftz). Read its .bin or .vec file.")


class _Records:
    """Takes bytes from a file a block at a time, so that a claimed size reserves no memory."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._unread = b""

    @property
    def offset(self) -> int:
        return self._file.tell() - len(self._unread)

    def peek(self) -> bytes:
        self._unread = self._unread or self._file.read(BLOCK_BYTES)
        return self._unread

    def take(self, size: int) -> bytearray:
        taken = bytearray()
        while missing := size - len(taken):
            if not (block := self.peek()):
                raise Malformed(f"byte {self.offset:,}: {missing:,} more bytes should follow. {_FETCH_AGAIN}")
            taken += block[:missing]
            self._unread = block[missing:]
        return taken

    def take_words(self, count: int, terminator: bytes, size: int) -> tuple[list[bytes], bytearray]:
        """The words of `count` records, and the `size` bytes that follow each word's terminator, back to back."""
        spellings: list[bytes] = []
        payloads, block, start = bytearray(), self._unread, 0
        while len(spellings) < count:
            end = block.find(terminator, start, start + LONGEST_WORD)
            if 0 <= end < len(block) - size:
                spellings.append(block[start:end])
                start = end + 1 + size
                payloads += block[end + 1 : start]
                continue
            self._unread = block[start:]
            if len(self._unread) > LONGEST_WORD + size or not (more := self._file.read(BLOCK_BYTES)):
                raise Malformed(
                    f"byte {self.offset:,}: the header promises {count:,} words, but only {len(spellings):,} follow. "
                    + _FETCH_AGAIN
                )
            block, start = self._unread + more, 0
        self._unread = block[start:]
        return spellings, payloads
