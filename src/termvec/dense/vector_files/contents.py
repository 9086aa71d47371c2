"""What a vector file holds, whatever its format."""

from typing import NamedTuple

import numpy as np

from termvec.dense.subwords import Subwords
from termvec.runtime.errors import InputError

MAX_DIMENSIONS = 65_536
BLOCK_BYTES = 1 << 20


class Contents(NamedTuple):
    words: list[str]
    vectors: np.ndarray
    counts: np.ndarray | None = None
    subwords: Subwords | None = None
    rows: np.ndarray | None = None  # each word's vector, where words share them


class Malformed(InputError):
    """Says where a file goes wrong and how. The reader adds the file's name."""


def check_dimensions(dimensions: int, place: str) -> None:
    if not 1 <= dimensions <= MAX_DIMENSIONS:
        raise Malformed(f"{place}: vectors must have 1 to {MAX_DIMENSIONS:,} numbers, not {dimensions:,}.")


def as_vectors(floats: bytearray, dimensions: int) -> np.ndarray:
    """Readers append to a bytearray, which grows in place with what a file holds and never with what it claims."""
    return np.frombuffer(floats, "<f4").reshape(-1, dimensions)
