import gzip
import random
import struct
import sys
import tracemalloc
import warnings
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_vectors
from gensim.test.utils import datapath

import termvec as tv
from termvec.dense.subwords import Subwords
from termvec.dense.vector_files import binary, text
from termvec.runtime.errors import InputError, TermvecWarning


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (tmp_path / "vectors").write_bytes(content.encode() if isinstance(content, str) else content)
        return tv.WordVectors.read(tmp_path / "vectors", **options)

    return read


def floats(*values):
    return struct.pack(f"<{len(values)}f", *values)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("crime-and-punishment.vec", {}),
        ("lee_fasttext.vec", {}),
        ("euclidean_vectors.bin", {"binary": True}),
        ("test_glove.txt", {"no_header": True}),
    ],
)
def test_files_give_gensims_vectors_across_block_edges(read, monkeypatch, name, options, pack):
    monkeypatch.setattr(text, "BLOCK_BYTES", 999)
    monkeypatch.setattr(binary, "BLOCK_BYTES", 999)
    content, theirs = (
        pack(Path(datapath(name)).read_bytes()),
        KeyedVectors.load_word2vec_format(datapath(name), **options),
    )
    for limit in (None, 50):
        ours = read(content, limit=limit)
        assert ours.words == theirs.index_to_key[:limit]
        assert np.array_equal(ours.vectors, theirs.vectors[:limit])


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("name", ["crime-and-punishment.bin", "lee_fasttext_new.bin"])
def test_fasttext_models_give_gensims_vectors_for_any_word(read, name, pack):
    ours, theirs = read(pack(Path(datapath(name)).read_bytes())), load_facebook_vectors(datapath(name))
    words = [*theirs.index_to_key, "unseenword", "Раскольникову", "我喜欢", "x", ""]
    assert ours.words == theirs.index_to_key
    assert np.allclose(ours[words], theirs[words], atol=1e-6)
    assert len(ours.subwords.vectors) == theirs.bucket


@pytest.mark.parametrize(
    "content",
    [
        "cat 1 2\nnew york 3 4\n",
        "2 2\ncat 1 2\nnew york 3 4",
        "\ufeff2 2 \r\n\r\ncat 1.0 2. \r\nnew york +3 40e-1 \r\n\r\n",
        "\n  cat\t1\t2\nnew york\t3   .4E+1\n",
    ],
)
def test_text_as_people_save_it(read, content):
    wv = read(content)
    assert (wv.words, wv.vectors.tolist()) == (["cat", "new york"], [[1, 2], [3, 4]])


def test_odd_words(read):
    words = ["apollo 11", ". . .", "1984", "0.5", "a\xa0b", "\x85", "nan", ""]
    assert read("".join(f"{word} 0.5 0.25\n" for word in words)).words == words


def test_numbers_round_as_numpy_rounds_them(read):
    random = np.random.default_rng(0)
    values = random.normal(size=3000) * 10.0 ** random.integers(-44, 37, 3000)
    fields = [format(value, style) for value in values for style in ("", ".6f", ".18e", ".3g", ".50f")]
    assert np.array_equal(read("word " + " ".join(fields))["word"], np.array([np.float32(each) for each in fields]))


def test_a_repeated_word_keeps_its_first_vector(read):
    with pytest.warns(TermvecWarning, match="repeats 1 words, such as 'a'"):
        assert read("a 1 2\nb 3 4\na 5 6\n").vectors.tolist() == [[1, 2], [3, 4]]


def test_words_that_are_not_utf8(read):
    assert read(b"caf\xe9 1 2\n", unicode_errors="replace").words == ["caf\ufffd"]
    assert read(b"1 2\ncaf\xc3 " + floats(1, 2)).words == ["caf\\xc3"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a 1 2\nb 1 2\n\nc 1\n", "line 4: expected a word and 2 numbers, but found 1"),
        ("a 1 2\nb 1 2 3\n", "line 2: expected a word and 2 numbers, but found 3"),
        ("2 2\na 0.1 0.2 0.3\nb 1 2\n", "line 2: .* found 3"),
        ("2 2\na 1 2\nb 1 nan\n", "line 3: 'nan' is not a finite"),
        ("a 1 2\nb 1e39 2\n", "line 2: '1e39'"),
        ("1 2\na 0,1 0,2\n", "line 2: '0,1'"),
        ("a 1 2\nb 1 -\n", "line 2: '-'"),
        ("3 2\na 1 2\n", "line 1: the header promises 3 words, but 1 follow"),
        ("1 2\na 1 2\nb 1 2\n", "line 1: the header promises 1 words, but 2 follow"),
        ("1 99999999\na 1\n", "line 1: vectors must have 1 to 65,536"),
        (b"2 2\na 1 2\ncaf\xe9 1 2\n", "line 3: the word is not UTF-8"),
        ("review,stars\nGood,5\n", "line 1: expected a word"),
        ("a 0.1 0.2\rb 0.3 0.4\r", "line 1: lines end in a carriage return"),
        ("0.1\t0.2\n-0.3\t0.4\n", "line 1: these are numbers with no words"),
        ("", "the file is empty"),
        ("a 1 2\n".encode("utf-16"), "UTF-16"),
        (b"2 2\na " + floats(1, 2) + b"\nb " + floats(1), "byte 14: the header promises 2 words, but only 1"),
        (b"1 2\na " + floats(1, 2) + b"\nb " + floats(1, 2), "byte 14: more follows"),
        (b"2 2\na " + floats(1, 2) + b"\nb " + floats(np.nan, 2), "byte 17: a vector holds NaN"),
        (gzip.compress(b"a 1 2\n" * 99, mtime=0)[:-9], "Cannot decompress"),
        (b"PK\x03\x04", "archive"),
        (b"\x80\x04", "pickle"),
        ("0 2\n", "holds no word vectors"),
    ],
)
def test_a_malformed_file_is_refused_with_the_place(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_line_numbers_run_on_across_blocks(read, monkeypatch):
    monkeypatch.setattr(text, "BLOCK_BYTES", 50)
    with pytest.raises(InputError, match="line 1,001: 'x'"):
        read("".join(f"w{row} 1 2\n" for row in range(1000)) + "last x 2\n")


def fasttext_start(**fields):
    return binary.FASTTEXT_HEADER.pack(*binary.FastTextHeader(**fields))


@pytest.mark.parametrize(
    "content",
    [
        b"2000000000 300\na" + b" 1" * 300,
        b"2000000000 300\na " + bytes(1200),
        b"a" + b" 1" * 60_000 + b"\n" * 50_000 + b"b 1",
        fasttext_start(entries=2**31 - 1, words=2**31 - 1),
        fasttext_start(bucket=2**31 - 1) + binary.MATRIX_HEADER.pack(False, 2**31 - 1, 100),
    ],
    ids=["text", "binary", "blank lines", "fastText words", "fastText buckets"],
)
def test_a_claim_reserves_no_memory(read, content):
    read("warm 1 2")
    tracemalloc.start()
    with pytest.raises(InputError, match=r"(line|byte) \d"):
        read(content)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10e6


@pytest.mark.parametrize("format", ["word2vec", "word2vec-binary", "glove", "fasttext"])
def test_a_damaged_file_is_refused_or_usable(read, tmp_path, format):
    vectors = np.random.default_rng(0).normal(size=(9, 3))
    tv.WordVectors(["cat", "é", "12", "dog"], vectors[:4], subwords=Subwords(vectors[4:], 2, 3, 5)).write(
        tmp_path / "sound", format
    )
    sound, chance, outcomes = (tmp_path / "sound").read_bytes(), random.Random(0), set()
    pieces = [b"", b" ", b"\n", b"\r", b"\0", b"-", b".", b"e", b"9" * 25, b"\xff" * 4, b"\xff\xff\x7f\x7f"]
    for _ in range(400):
        content = bytearray(sound)
        for _ in range(chance.randint(1, 3)):
            start, piece = chance.randrange(len(sound)), chance.choice([*pieces, chance.randbytes(1)])
            content[start : start + chance.choice([0, len(piece), len(piece), 9, 999])] = piece
        try:
            with warnings.catch_warnings(action="ignore"):
                wv = read(content)
        except InputError:
            outcomes.add("refused")
        else:
            outcomes.add("read")
            assert np.isfinite(wv[wv.words]).all() and len(wv.words) == len(wv.vectors)
            assert wv.subwords is None or wv["unseen"].shape == (wv.vector_size,)
    assert outcomes == {"refused", "read"}


def test_random_lines_are_read_as_python_reads_them(read):
    chance, accepted = random.Random(0), 0
    for _ in range(600):
        field = "".join(chance.choices("0123456789.-+e", [2] * 10 + [5, 3, 1, 3], k=chance.randint(1, 6)))
        try:
            expected = float(field)
        except ValueError:
            expected = np.inf
        if abs(expected) > 3.4e38:
            with pytest.raises(InputError, match="line 2"):
                read(f"a 1\nb {field}")
        else:
            accepted += 1
            assert read(f"a 1\nb {field}")["b"][0] == np.float32(expected)
    assert 100 < accepted < 500


def test_an_installed_spacy_model(tmp_path, monkeypatch):
    import spacy

    nlp = spacy.blank("xx")
    for word, vector in {"cat": [1, 2], "number": [3, 4], "Paris": [5, 6]}.items():  # spaCy hashes no "number"
        nlp.vocab.set_vector(word, np.array(vector, np.float32))
    nlp.vocab.vectors.add(nlp.vocab.strings.add("kitten"), row=0)
    (tmp_path / "xx_pets").mkdir()
    (tmp_path / "xx_pets/__init__.py").touch()
    nlp.to_disk(tmp_path / "xx_pets/xx_pets-1.0.0")
    monkeypatch.syspath_prepend(tmp_path)
    for name in ("xx_pets", tmp_path / "xx_pets/xx_pets-1.0.0"):
        wv = tv.WordVectors.read(name)
        assert wv.words == ["cat", "number", "Paris", "kitten"]
        assert tv.DocumentEmbedder(wv).transform(["kitten in Paris"]).tolist() == [[3, 4]]
        assert wv[["kitten", "number"]].tolist() == [[1, 2], [3, 4]]
    assert "xx_pets" not in sys.modules
    spacy.blank("xx").to_disk(tmp_path / "bare")
    with pytest.raises(InputError, match="no table of word vectors"):
        tv.WordVectors.read(tmp_path / "bare")
    with pytest.raises(InputError, match="neither a file nor an installed spaCy model"):
        tv.WordVectors.read("xx_absent")
