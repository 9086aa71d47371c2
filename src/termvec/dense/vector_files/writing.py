"""Writing word vectors in the formats that word2vec, GloVe, fastText and gensim read."""

import gzip
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termvec.dense.vector_files.binary import DICTIONARY_ENTRY, FASTTEXT_HEADER, MATRIX_HEADER, FastTextHeader
from termvec.dense.vector_files.contents import Contents
from termvec.runtime.errors import InputError, check_choice, warn
from termvec.runtime.threads import parallel_map, thread_count
from termvec.tables.paths import PathLike, atomic_write
from termvec.text.strings import Strings

FORMATS = ("word2vec", "word2vec-binary", "glove", "fasttext")
FORMAT_OF_SUFFIX = {".txt": "word2vec", ".vec": "word2vec", ".bin": "word2vec-binary"}
NUMBERS_AT_ONCE = 1 << 18
GZIP_LEVEL = 1  # digits compress little more at higher levels, and many times slower

_SEPARATOR = re.compile("[ \t\r\n\0]")


def format_for(path: PathLike, format: str | None) -> str:
    """`format`, or the one that the file's name implies."""
    if format is None:
        format = FORMAT_OF_SUFFIX.get(Path(Path(path).name.lower().removesuffix(".gz")).suffix)
    if format is None:
        raise InputError(
            f"The name {path} gives no format for word vectors. End it in {', '.join(FORMAT_OF_SUFFIX)}, "
            f"or name a format: {', '.join(FORMATS)}."
        )
    check_choice("format", format, FORMATS)
    return format


def write_vectors(contents: Contents, path: PathLike, format: str | None) -> None:
    format = format_for(path, format)
    contents = contents._replace(words=_without_separators(contents.words))
    pieces = _fasttext(contents) if format == "fasttext" else _word2vec(contents, format)
    with atomic_write(path) as temporary, temporary.open("wb") as raw:
        is_gzip = Path(path).suffix.lower() == ".gz"
        with gzip.GzipFile("", "wb", GZIP_LEVEL, raw, mtime=0) if is_gzip else raw as file:
            for piece in pieces:
                file.write(piece)


def _without_separators(words: list[str]) -> list[str]:
    """Other programs take a space for the end of the word."""
    if not _SEPARATOR.search("".join(words)):
        return words
    taken, written, changed = set(words), [], []
    for word in words:
        spelling = _SEPARATOR.sub("_", word)
        if spelling != word:
            while spelling in taken:
                spelling += "_"
            taken.add(spelling)
            changed.append(f"{word!r} as {spelling!r}")
        written.append(spelling)
    warn(f"The format allows no spaces in words, so {len(changed):,} were written with underscores: {changed[0]}.")
    return written


def _slices(count: int, dimensions: int) -> list[slice]:
    step = NUMBERS_AT_ONCE // dimensions + 1
    return [slice(start, min(start + step, count)) for start in range(0, count, step)]


def _word2vec(contents: Contents, format: str) -> Iterator[Any]:
    words, dimensions = contents.words, contents.vectors.shape[1]
    if format != "glove":
        yield f"{len(words)} {dimensions}\n".encode()
    spell = _binary_records if format == "word2vec-binary" else _text_lines
    slices, at_once = _slices(len(words), dimensions), 4 * thread_count()
    for start in range(0, len(slices), at_once):
        some = slices[start : start + at_once]
        yield from parallel_map(lambda part: spell(words[part], contents.vectors[part]), some)


def _binary_records(words: list[str], vectors: np.ndarray) -> bytes:
    records = zip(words, vectors.astype("<f4"), strict=True)
    return b"".join(b"%b %b\n" % (word.encode(), vector.tobytes()) for word, vector in records)


def _text_lines(words: list[str], vectors: np.ndarray) -> Any:
    """Arrow writes the fewest digits that read back as the same float32."""
    numbers = pa.array(vectors.reshape(-1)).cast(pa.string())
    rows = pa.ListArray.from_arrays(np.arange(len(words) + 1) * vectors.shape[1], numbers)
    lines = pc.binary_join_element_wise(pa.array(words), " ", pc.binary_join(rows, " "), "\n", "")
    return pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "")[0].as_buffer()


def _fasttext(contents: Contents) -> Iterator[bytes]:
    words, subwords, dimensions = contents.words, contents.subwords, contents.vectors.shape[1]
    entries = np.zeros(len(words), DICTIONARY_ENTRY)
    entries["count"] = np.arange(len(words), 0, -1) if contents.counts is None else contents.counts
    header = FastTextHeader(
        dimensions=dimensions, min_count=1, entries=len(words), words=len(words), tokens=int(entries["count"].sum())
    )
    if subwords:
        header = header._replace(bucket=subwords.bucket, min_n=subwords.min_n, max_n=subwords.max_n)
    yield FASTTEXT_HEADER.pack(*header)
    yield b"".join(b"%b\0%b" % (word.encode(), entry.tobytes()) for word, entry in zip(words, entries, strict=True))

    yield MATRIX_HEADER.pack(False, len(words) + header.bucket, dimensions)
    for part in _slices(len(words), dimensions):
        vectors = contents.vectors[part]
        if subwords:  # the file holds each word's own share of the mean
            sums, ngrams = subwords.sums(Strings.of(words[part]))
            vectors = vectors * (ngrams + 1) - sums
        yield vectors.astype("<f4").tobytes()
    if subwords:
        for part in _slices(subwords.bucket, dimensions):
            yield subwords.of_buckets(part).astype("<f4").tobytes()

    yield MATRIX_HEADER.pack(False, len(words), dimensions)  # the output layer, which only training uses
    for part in _slices(len(words), dimensions):
        yield bytes(4 * dimensions * (part.stop - part.start))
