"""Changed copies of the sample files. Run with NUMBA_BOUNDSCHECK=1, these also show that no kernel is misled."""

import contextlib
import copy
import os
import random
import warnings

import numpy as np
import pytest
import xxhash

import termvec as tv
from termvec.runtime.errors import ModelFileError
from termvec.store.container import CHECKSUM_BYTES, PREAMBLE, read_container, write_container
from tests.store.samples import FOLDER, outputs

CHANGES = int(os.environ.get("TERMVEC_FUZZ_CHANGES", "40"))
NUMBERS = [-(2**31), -2, -1, 0, 1, 2, 3, 17, 127, 255, 2**31 - 1]
VALUES = [None, True, "", "word", 0.5, float("nan"), 2**70, [], [[]], {"object": 0}, {"array": 0}, {"tuple": [2, 1]}]

each_file = pytest.mark.parametrize("source", sorted(FOLDER.glob("*/*.tv")), ids=lambda path: path.stem)


def load_and_use(path):
    """Loading may raise only ModelFileError. What loads may hold nonsense, but must keep kernels within bounds."""
    with warnings.catch_warnings(action="ignore"), contextlib.suppress(ModelFileError):
        model = tv.load(path)
        try:
            outputs(model)
        except Exception as error:
            assert "index is out of bounds" not in str(error)  # Numba's words, not NumPy's


def places(value):
    """Every list or dict within a JSON value, with each of its keys."""
    if isinstance(value, list | dict):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


def change_value(header, choose):
    holder, key = choose(list(places(header["objects"])))
    if choose(range(6)):
        holder[key] = copy.deepcopy(choose(choose([NUMBERS, VALUES])))
    else:
        del holder[key]


def change_array(arrays, choose):
    number = choose(range(len(arrays)))
    array = np.array(arrays[number], ndmin=1)
    if array.size and array.dtype.kind in "iuf" and choose(range(3)):
        place = choose(range(array.size))
        array.flat[place] = np.array(choose([*NUMBERS, array.flat[place - 1], array.max()])).astype(array.dtype)
    else:
        array = choose([array[:-1], array[1:], array[::-1], array[:0], array.T, array[None], np.repeat(array, 2, -1)])
    arrays[number] = np.ascontiguousarray(array)


@each_file
def test_any_changed_bit_or_lost_end_is_refused(source, tmp_path):
    content, draw = source.read_bytes(), random.Random(0)
    for _ in range(CHANGES // 2):
        flipped = bytearray(content)
        flipped[draw.randrange(draw.choice([PREAMBLE.size, len(content)]))] ^= 1 << draw.randrange(8)
        for damaged in (flipped, content[: draw.randrange(len(content))]):
            (tmp_path / "model.tv").write_bytes(damaged)
            with pytest.raises(ModelFileError):
                tv.load(tmp_path / "model.tv")


@each_file
def test_changed_bytes_under_a_true_checksum(source, tmp_path):
    draw = random.Random(0)
    for _ in range(CHANGES):
        body = bytearray(source.read_bytes()[:-CHECKSUM_BYTES])
        body[draw.randrange(len(body))] = draw.choice(b'0123456789-[]{}",\x00\x7f\xff')
        (tmp_path / "model.tv").write_bytes(body + xxhash.xxh3_64_digest(body))
        load_and_use(tmp_path / "model.tv")


@each_file
def test_changed_values_in_a_well_formed_file(source, tmp_path):
    choose = random.Random(0).choice
    for _ in range(CHANGES):
        header, arrays = read_container(source)
        if arrays and choose(range(2)):
            change_array(arrays, choose)
        else:
            change_value(header, choose)
        with open(tmp_path / "model.tv", "wb") as file:
            write_container(file, header, arrays)
        load_and_use(tmp_path / "model.tv")
