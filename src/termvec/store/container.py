"""The bytes of a model file: a preamble, a JSON header, aligned arrays and a checksum. See docs/model-format.md."""

import json
import math
import mmap
import os
import re
import struct
import sys
from pathlib import Path
from typing import IO, Any

import numpy as np
import xxhash

from termvec.runtime.arrays import CACHE_LINE, aligned_zeros
from termvec.runtime.errors import ModelFileError
from termvec.runtime.state import require

MAGIC = b"\x89TERMVEC"
FORMAT = 1
PREAMBLE = struct.Struct("<8sQQQ")  # magic, format, the header's size, the file's size
CHECKSUM_BYTES = 8
ARRAY_TYPES = re.compile(r"\|(b1|[iu]1|S[1-9]\d*)|<([iuf][248]|U[1-9]\d*|[Mm]8\[[A-Za-z]+\])")

# A smaller file is read whole, which is as quick, and then nothing that happens to the file can touch the model.
SMALLEST_MAPPED_FILE = 1 << 24
_BYTES_PER_WRITE = 1 << 20  # hashed and then written while still in the cache


def write_container(file: IO[bytes], header: dict[str, Any], arrays: list[np.ndarray]) -> None:
    """`arrays` are in C order, and of the types in `ARRAY_TYPES`."""
    table = [[array.dtype.str, array.shape] for array in arrays]
    text = json.dumps(header | {"arrays": table}, separators=(",", ":")).encode()
    parts: list[Any] = [text]
    end = PREAMBLE.size + len(text)
    for array in arrays:
        parts += [bytes(_aligned(end) - end), array.reshape(-1).view(np.uint8)]
        end = _aligned(end) + array.nbytes
    checksum = xxhash.xxh3_64()
    for part in (PREAMBLE.pack(MAGIC, FORMAT, len(text), end + CHECKSUM_BYTES), *parts):
        for start in range(0, len(part), _BYTES_PER_WRITE):
            piece = part[start : start + _BYTES_PER_WRITE]
            checksum.update(piece)
            file.write(piece)
    file.write(checksum.digest())


def read_container(path: Path) -> tuple[dict[str, Any], list[np.ndarray]]:
    """The header and the arrays. Writing to an array never changes the file."""
    with open(path, "rb") as file:
        header_size, size = _read_preamble(file)
        if size >= SMALLEST_MAPPED_FILE:
            content = np.frombuffer(mmap.mmap(file.fileno(), size, access=mmap.ACCESS_COPY), np.uint8)
        else:
            content = aligned_zeros(size, np.uint8)
            file.seek(0)
            file.readinto(content.data)
    body, checksum = content[:-CHECKSUM_BYTES], content[-CHECKSUM_BYTES:]
    require(xxhash.xxh3_64_digest(body.data) == checksum.tobytes(), "its checksum does not match")
    end = PREAMBLE.size + header_size
    header = json.loads(body[PREAMBLE.size : end].tobytes())
    arrays = []
    for dtype, shape in header["arrays"]:
        arrays.append(_view_array(body[_aligned(end) :], dtype, shape))
        end = _aligned(end) + arrays[-1].nbytes
    require(end == len(body), "its arrays do not fill it")
    return header, arrays


def _aligned(offset: int) -> int:
    return offset + -offset % CACHE_LINE


def _read_preamble(file: IO[bytes]) -> tuple[int, int]:
    preamble = file.read(PREAMBLE.size)
    if not preamble.startswith(MAGIC):
        cause = "is not a termvec model" if preamble else "is empty"
        raise ModelFileError(f"The file {cause}. Give a file that termvec.save or a termvec command wrote.")
    if len(preamble) < PREAMBLE.size:
        raise ModelFileError("The model file is cut short. Copy or save it again.")
    _, version, header_size, size = PREAMBLE.unpack(preamble)
    if version > FORMAT:
        raise ModelFileError(
            f"The model file has format {version}, and this termvec reads up to format {FORMAT}. Upgrade termvec."
        )
    found = os.fstat(file.fileno()).st_size
    if found < size:
        raise ModelFileError(f"The model file is cut short, at {found:,} of {size:,} bytes. Copy or save it again.")
    require(version > 0 and found == size, "its size or format number is wrong")
    return header_size, size


def _view_array(content: np.ndarray, dtype: str, shape: list[int]) -> np.ndarray:
    """The array at the start of `content`."""
    require(ARRAY_TYPES.fullmatch(dtype), "an array has an unknown type")
    require(all(type(length) is int and length >= 0 for length in shape), "an array has an impossible shape")
    size = math.prod(shape) * np.dtype(dtype).itemsize
    require(size <= len(content), "an array is larger than the file")
    if dtype.startswith("<U"):
        require(content[:size].view(np.uint32).max(initial=0) <= sys.maxunicode, "an array of text is not Unicode")
    return content[:size].view(dtype).reshape(shape)
