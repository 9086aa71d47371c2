import json
import struct

import numpy as np
import pytest
import xxhash

import termvec as tv
from termvec.runtime.errors import ModelFileError
from termvec.store.container import read_container, write_container


def by_the_book(header, data):
    """A file with one array, laid out as docs/model-format.md says."""
    padding = bytes(-(32 + len(header)) % 64)
    size = 32 + len(header) + len(padding) + len(data) + 8
    body = b"\x89TERMVEC" + struct.pack("<3Q", 1, len(header), size) + header + padding + data
    return body + xxhash.xxh3_64_intdigest(body).to_bytes(8, "big")


def test_the_bytes_are_as_documented(tmp_path):
    with open(tmp_path / "file", "wb") as file:
        write_container(file, {}, [np.array([1, 258], "<u2")])
    assert (tmp_path / "file").read_bytes() == by_the_book(b'{"arrays":[["<u2",[2]]]}', b"\1\0\2\1")
    _, [array] = read_container(tmp_path / "file")
    assert array.tolist() == [1, 258] and array.ctypes.data % 64 == 0


@pytest.mark.parametrize(
    "dtype, shape, message",
    [
        ("|O", [1], "unknown type"),
        ("<U0", [10**12], "unknown type"),
        ("<U2", [1], "not Unicode"),
        ("<i8", [-1], "impossible shape"),
        ("<i8", [2**62, 4], "larger than the file"),
        ("<i4", [1], "do not fill"),
    ],
)
def test_an_impossible_array_is_refused(dtype, shape, message, tmp_path):
    (tmp_path / "file").write_bytes(by_the_book(json.dumps({"arrays": [[dtype, shape]]}).encode(), b"\xff" * 8))
    with pytest.raises(ModelFileError, match=message):
        tv.load(tmp_path / "file")


def test_endless_nesting_is_refused(tmp_path):
    (tmp_path / "file").write_bytes(by_the_book(b"[" * 100_000, b""))
    with pytest.raises(ModelFileError, match="damaged"):
        tv.load(tmp_path / "file")
