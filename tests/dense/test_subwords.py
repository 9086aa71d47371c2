import numpy as np
import pytest
from gensim.models.fasttext import ft_ngram_hashes

import termvec as tv
from termvec.dense.subword_hashing import subword_buckets
from termvec.dense.subwords import Subwords
from termvec.text.strings import Strings

WORDS = ["where", "", "a", "héllo", "我喜欢", "ok👍🏽"]


@pytest.mark.parametrize("settings", [(3, 6, 2_000_000), (1, 2, 2**31 - 1), (5, 5, 7)])
def test_buckets_are_gensims(settings):
    buckets, offsets = subword_buckets(Strings.of(WORDS), *settings)
    assert [own.tolist() for own in np.split(buckets, offsets[1:-1])] == [ft_ngram_hashes(w, *settings) for w in WORDS]


def test_unused_buckets_count_as_zero_and_are_not_saved(tmp_path):
    used = np.unique(ft_ngram_hashes("where", 3, 6, 2_000_000))
    vectors = np.random.default_rng(0).normal(size=(len(used), 3))
    tv.save(tv.WordVectors(["a"], [[1, 2, 3]], subwords=Subwords(vectors, 3, 6, 2_000_000, used)), tmp_path / "m.tv")
    wv, of_bucket = tv.load(tmp_path / "m.tv"), dict(zip(used, vectors, strict=True))
    expected = np.mean([of_bucket.get(bucket, np.zeros(3)) for bucket in ft_ngram_hashes("there", 3, 6, 2_000_000)], 0)
    assert expected.any() and np.allclose(wv["there"], expected, atol=1e-6)
    assert not wv["zzz"].any()
    assert (tmp_path / "m.tv").stat().st_size < 10_000
