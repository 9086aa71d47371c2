"""A file, compressed or not, or standard input, as bytes and as lines of text."""

import bz2
import codecs
import contextlib
import gzip
import io
import lzma
import os
import shutil
import sys
import tempfile
import weakref
import zlib
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from termvec.runtime.errors import InputError
from termvec.tables.paths import STANDARD_STREAM
from termvec.tables.source import grouped

_OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_BLOCK_BYTES = 2**20
_STEP_BYTES = 2**12
_SAMPLE_BYTES = 200_000

# What people's programs save text in. With rarer code pages among the candidates, short files are misjudged.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp1258", "cp874"),
    *("cp932", "euc-jp", "cp949", "gb18030", "big5", "koi8-r", "cp866", "iso8859-2", "mac-roman"),
)


class InputFile:
    """An input that can be read any number of times. A pipe is first copied to a temporary file."""

    def __init__(self, path: Path) -> None:
        is_standard_input = str(path) == STANDARD_STREAM
        self.name = "standard input" if is_standard_input else str(path)
        self.suffix = format_suffix(path)
        self.path = path.absolute()
        self._open = _OPENERS.get(path.suffix.lower(), open)
        self.is_copy = False
        if is_standard_input:
            if sys.stdin is None or sys.stdin.isatty():
                raise InputError("Nothing is piped to standard input. Pipe text in, or give a file's name.")
            self._keep_copy(sys.stdin.buffer)
        elif not path.is_file():
            with path.open("rb") as pipe:
                self._keep_copy(pipe)

    def _keep_copy(self, pipe: IO[bytes]) -> None:
        descriptor, name = tempfile.mkstemp(prefix="termvec-")
        self.path, self.is_copy = Path(name), True
        weakref.finalize(self, self.path.unlink, missing_ok=True)
        with os.fdopen(descriptor, "wb") as copy:
            shutil.copyfileobj(pipe, copy)

    @contextlib.contextmanager
    def open(self) -> Iterator[Any]:
        """The bytes, decompressed."""
        with self._open(self.path, "rb") as stream:
            try:
                yield stream
            except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
                raise InputError(f"{self.name} is damaged or cut short ({error}). Get a new copy.") from error

    def detect_encoding(self) -> str | None:
        """The encoding, or None if this is not text."""
        with self.open() as stream:
            # Whatever its max_bytes, chardet ranks code pages by the first 16 KB, so it starts where ASCII ends.
            start = stream.read(_STEP_BYTES)
            while start.isascii() and (following := stream.read(_STEP_BYTES)):
                start = following
            sample = start + stream.read(_SAMPLE_BYTES)
        if sample.isascii() and b"\0" not in sample:  # nothing to detect, and chardet takes colour codes for binary
            return "utf-8"
        import chardet

        encoding = chardet.detect(sample, include_encodings=_ENCODINGS, compat_names=False)["encoding"]
        return "utf-8" if encoding == "ascii" else encoding


class TextFile:
    """The lines of a file. Every kind of line end becomes a line feed."""

    def __init__(self, file: InputFile, encoding: str | None) -> None:
        self.file, self.name = file, file.name
        encoding = encoding or file.detect_encoding()
        if encoding is None:
            raise InputError(
                f"{file.name} is not text. Unpack it if it is compressed, give --input-format if it is Parquet or a "
                "workbook, or give --encoding if it is text after all."
            )
        try:
            "".encode(encoding)
        except LookupError:
            raise InputError(
                f"There is no encoding {encoding!r}. Give --encoding one such as utf-8 or cp1252."
            ) from None
        self.encoding = codecs.lookup(encoding).name

    def lines(self) -> Iterator[str]:
        return chain.from_iterable(self._blocks_of_lines())

    def head(self, skip: int = 0) -> list[str]:
        """The first lines after `skip`, about a megabyte of them."""
        return next(grouped(islice(self.lines(), skip, None), lambda step: sum(map(len, step))), [])

    def _blocks_of_lines(self) -> Iterator[list[str]]:
        with self.file.open() as stream, io.TextIOWrapper(stream, self.encoding) as text:
            try:
                if block := text.readlines(_BLOCK_BYTES):
                    block[0] = block[0].lstrip("\ufeff")
                while block:
                    yield block
                    block = text.readlines(_BLOCK_BYTES)
            except UnicodeError as error:
                raise InputError(
                    f"{self.name} is not {self.encoding} text throughout: see line {self._first_bad_line():,}. "
                    "Correct that line, or name the file's encoding with --encoding."
                ) from error

    def _first_bad_line(self) -> int:
        with self.file.open() as stream, io.TextIOWrapper(stream, self.encoding, "replace") as text:
            with contextlib.suppress(UnicodeError):
                return next((number for number, line in enumerate(text, 1) if "\ufffd" in line), 1)
            return 1


def format_suffix(path: Path) -> str:
    """The suffix that tells the format: .csv for both a.CSV and a.csv.gz."""
    return (path.with_suffix("") if path.suffix.lower() in _OPENERS else path).suffix.lower()
