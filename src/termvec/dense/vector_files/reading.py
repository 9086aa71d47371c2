"""Telling a vector file's format from its first bytes, and reading it."""

import codecs
import gzip
import os
import re
import sys
import zlib
from pathlib import Path
from typing import IO, Any

import numpy as np

from termvec.dense.vector_files.binary import FASTTEXT_MAGIC, read_fasttext, read_word2vec
from termvec.dense.vector_files.contents import Contents, Malformed, check_dimensions
from termvec.dense.vector_files.spacy_models import find_spacy_vocabulary, read_spacy
from termvec.dense.vector_files.text import Header, read_text
from termvec.runtime.errors import InputError, warn

SAMPLE_BYTES = 1 << 12
GZIP_MAGIC = b"\x1f\x8b"

_HEADER = re.compile(rb"\s*(\d{1,30})[ \t]+(\d{1,30})[ \t\r]*(\n|\Z)")
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_OTHER_FORMATS = {
    (b"\x89TERMVEC",): "this is a termvec model. Open it with termvec.load; a trained one has its vectors in .wv.",
    (b"PK\x03\x04", b"BZh9", b"\xfd7zXZ"): "this is an archive. Unpack it, and give the vector file inside.",
    (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE): "the text is UTF-16. Save the file as UTF-8.",
    (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"): "this is a pickle, which could run code. If gensim saved "
    "it, load it there and call save_word2vec_format.",
}


def read_vectors(path: str | os.PathLike[str], limit: int | None, unicode_errors: str) -> Contents:
    name, limit = os.fspath(path), limit or sys.maxsize
    try:
        if vocabulary := find_spacy_vocabulary(name):
            return read_spacy(vocabulary, limit)
        with Path(name).expanduser().open("rb") as raw:
            file: Any = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(GZIP_MAGIC) else raw
            contents = _read_by_format(file, limit, unicode_errors)
    except Malformed as error:
        raise InputError(f"Cannot read word vectors from {name}, {error}") from None
    except FileNotFoundError:
        raise InputError(f"{name} is neither a file nor an installed spaCy model. Check the name.") from None
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"Cannot decompress {name} ({error}). Fetch the file again.") from None
    except OSError as error:
        raise InputError(f"Cannot read word vectors from {name}: {error.strerror or error}.") from None
    if not contents.words:
        raise InputError(f"{name} holds no word vectors.")
    return _without_repeats(contents, name)


def _read_by_format(file: IO[bytes], limit: int, unicode_errors: str) -> Contents:
    sample = file.read(SAMPLE_BYTES)
    start = len(codecs.BOM_UTF8) if sample.startswith(codecs.BOM_UTF8) else 0
    file.seek(start)
    if not sample:
        raise Malformed("byte 0: the file is empty. Fetch it again.")
    if sample.startswith(FASTTEXT_MAGIC):
        return read_fasttext(file, limit)
    for signatures, remedy in _OTHER_FORMATS.items():
        if sample.startswith(signatures):
            raise Malformed(f"byte 0: {remedy}")
    if not (first_line := _HEADER.match(sample, start)):
        return read_text(file, None, limit, unicode_errors)
    header = Header(int(first_line[1]), int(first_line[2]), max(first_line[0].count(b"\n"), 1))
    check_dimensions(header.dimensions, f"line {header.lines}")
    file.seek(first_line.end())
    if _is_text(sample[first_line.end() :], header.dimensions):
        return read_text(file, header, limit, unicode_errors)
    return read_word2vec(file, header, limit)


def _is_text(sample: bytes, dimensions: int) -> bool:
    """Whether the bytes that would be a binary file's first vectors are characters."""
    numbers = sample.partition(b" ")[2]
    if re.match(rb"\s*(\S+[ \t]+){1,8}([-+.\deE]+[ \t\r\n]+){%d}" % min(dimensions, 8), sample) and dimensions > 1:
        return True
    try:
        codecs.getincrementaldecoder("utf-8")().decode(numbers)
    except UnicodeDecodeError:
        return False
    return not _CONTROL_BYTE.search(numbers)


def _without_repeats(contents: Contents, name: str) -> Contents:
    words, vectors, counts = contents[:3]
    if len(set(words)) == len(words):
        return contents
    first_rows: dict[str, int] = {}
    repeats = [word for row, word in enumerate(words) if first_rows.setdefault(word, row) != row]
    warn(f"{name} repeats {len(repeats):,} words, such as {repeats[0]!r}. The first vector of each was kept.")
    rows = np.fromiter(first_rows.values(), np.int64)
    return contents._replace(
        words=list(first_rows), vectors=vectors[rows], counts=None if counts is None else counts[rows]
    )
