import numpy as np
import pytest
from gensim.models.fasttext import ft_ngram_hashes
from scipy import sparse

import termvec as tv
from termvec.dense.training.subword_learner import lay_out

SENTENCES = ["delicious cheese and tasty bread", "the terrible traffic blocked the road", "tasty delicious milk"] * 3


def test_a_misspelling_lands_by_its_word_before_and_after_saving(tmp_path):
    model = tv.FastText().fit(SENTENCES)
    assert model.wv.similarity("delicous", "delicious") > model.wv.similarity("delicous", "traffic") + 0.2
    tv.save(model, tmp_path / "words.tv")
    assert np.array_equal(tv.load(tmp_path / "words.tv").wv["delicous"], model.wv["delicous"])


def test_only_the_buckets_that_gensim_would_use_are_kept():
    wv = tv.FastText(min_n=2, max_n=4, bucket=500).fit(SENTENCES).wv
    assert wv.subwords.used.tolist() == sorted({at for word in wv.words for at in ft_ngram_hashes(word, 2, 4, 500)})


def test_without_ngrams_unseen_words_have_no_vector():
    with pytest.raises(KeyError):
        tv.FastText(max_n=0).fit(SENTENCES).wv["delicous"]


def test_items_share_a_row_only_when_found_in_the_same_words():
    layout = lay_out(
        np.array([0, 1, 2, 1, 2, 3, 3]), np.array([0, 3, 7]), np.array([0.7, 0.3]), np.random.default_rng(0)
    )
    assert layout.row_of.tolist() == [1, 3, 1, 0, 0, 2]  # the two words, then the four n-grams
    means = sparse.csr_array(layout.parts[::-1]).toarray()
    assert np.allclose(means, [[2 / 4, 2 / 4, 0, 0], [2 / 5, 0, 2 / 5, 1 / 5]])


@pytest.mark.parametrize("count", [40, 3000])
def test_words_that_share_most_ngrams_train_stably(count):
    words = np.array([f"catalogue_item_{number:05}" for number in range(count)], object)
    documents = np.random.default_rng(0).choice(words, (1500, 100)).tolist()
    with tv.threads(1):
        model = tv.FastText(vector_size=16, epochs=8, sample=0).fit(documents)
    assert max(model.loss_[1:]) < 2.9  # random text can reach ln 6 + 5 ln 1.2 = 2.70
