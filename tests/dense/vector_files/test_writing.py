import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_vectors

import termvec as tv
from termvec.dense.subwords import Subwords
from termvec.dense.vector_files import writing
from termvec.runtime.errors import InputError, TermvecWarning

WORDS = ["the", "café", "我们", "1984", "don't"]
VECTORS = (np.random.default_rng(0).normal(size=(5, 4)) * [1, 1e-9, 1e12, 0]).astype(np.float32)


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(writing, "NUMBERS_AT_ONCE", 7)


@pytest.mark.parametrize(
    ("name", "format", "options"),
    [
        ("v.vec", None, {}),
        ("v.txt.gz", None, {}),
        ("v.bin", None, {"binary": True}),
        ("v.txt", "glove", {"no_header": True}),
    ],
)
def test_gensim_and_termvec_read_back_every_bit(tmp_path, name, format, options):
    tv.WordVectors(WORDS, VECTORS).write(tmp_path / name, format)
    theirs, ours = KeyedVectors.load_word2vec_format(tmp_path / name, **options), tv.WordVectors.read(tmp_path / name)
    assert theirs.index_to_key == ours.words == WORDS
    assert np.array_equal(theirs.vectors, VECTORS) and np.array_equal(ours.vectors, VECTORS)


def test_a_fasttext_file_keeps_unseen_words(tmp_path):
    random = np.random.default_rng(0)
    subwords = Subwords(random.normal(size=(17, 4)), 2, 4, 50, used=np.arange(0, 50, 3))
    wv = tv.WordVectors(WORDS, random.normal(size=(5, 4)), [9, 7, 5, 3, 1], subwords)
    wv.write(tmp_path / "v.bin", "fasttext")
    words = [*WORDS, "cafés", "unseen"]
    for other in (load_facebook_vectors(tmp_path / "v.bin"), tv.WordVectors.read(tmp_path / "v.bin")):
        assert np.allclose(other[words], wv[words], atol=1e-5)


def test_spaces_become_underscores(tmp_path):
    wv = tv.WordVectors(["new york", "new_york"], [[1, 2], [3, 4]])
    with pytest.warns(TermvecWarning, match="'new york' as 'new_york_'"):
        wv.write(tmp_path / "v.vec")
    assert (tmp_path / "v.vec").read_text() == "2 2\nnew_york_ 1 2\nnew_york 3 4\n"


def test_an_unclear_name_is_refused(tmp_path):
    with pytest.raises(InputError, match="gives no format"):
        tv.WordVectors(WORDS, VECTORS).write(tmp_path / "v.csv")
    assert not list(tmp_path.iterdir())
