import numpy as np
import pytest
from gensim.models import Word2Vec as GensimWord2Vec

import termvec as tv
from termvec.dense import word2vec
from termvec.dense.training.words import choose_words
from termvec.runtime.errors import InputError


@pytest.fixture(scope="module")
def corpus():
    ranks = np.random.default_rng(0).zipf(1.3, (300, 200)) % 2000
    return tv.Corpus([[f"w{rank}" for rank in row] for row in ranks.tolist()])


@pytest.mark.parametrize("method", ["cbow", "skipgram"])
@pytest.mark.parametrize("negative", [1, 5, 12])
def test_an_untrained_prediction_loses_ln_2_for_each_word_scored(method, negative):
    words = [[f"w{number}" for number in range(3000)]]
    model = tv.Word2Vec(method, negative=negative, epochs=2, alpha=1e-9).fit(words)
    assert model.loss_ == pytest.approx([(negative + 1) * np.log(2)] * 2, rel=2e-3)


@pytest.mark.parametrize("sample", [0, 1e-3, 1e-5, 40])
def test_words_are_skipped_as_often_as_in_gensim(corpus, sample):
    theirs = GensimWord2Vec(sample=sample)
    theirs.build_vocab(corpus.token_lists())
    words = choose_words(corpus.tokens, 5)
    expected = [theirs.wv.get_vecattr(word, "sample_int") / 2**32 for word in words.words.to_list()]
    assert tv.Word2Vec(sample=sample)._keeping_chances(words) == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize("kind", [tv.Word2Vec, tv.FastText])
@pytest.mark.parametrize("method", ["cbow", "skipgram"])
@pytest.mark.parametrize("threads", [1, 2])
def test_training_is_stable_at_twice_the_usual_rate(corpus, kind, method, threads):
    with tv.threads(threads):
        model = kind(method, alpha=0.05, window=10, epochs=2).fit(corpus)
    assert model.loss_[-1] < 0.75 * 6 * np.log(2)


def test_divergence_is_an_error(corpus):
    with pytest.raises(InputError, match="Lower alpha"):
        tv.Word2Vec("skipgram", alpha=1, window=20).fit(corpus)


def test_ctrl_c_stops_within_a_chunk_and_keeps_the_earlier_fit(corpus, monkeypatch):
    model = tv.Word2Vec(epochs=1).fit(["red fox"])
    calls = []

    def interrupt(inputs, contrast, passage, batch):
        calls.append(passage.stop - passage.start)
        raise KeyboardInterrupt

    monkeypatch.setitem(word2vec.KERNELS, "cbow", interrupt)
    with pytest.raises(KeyboardInterrupt), tv.threads(2):
        model.set_params(epochs=1000).fit(corpus)
    assert sum(calls) <= 2 * word2vec.LONGEST_CHUNK
    assert list(model.wv.words) == ["fox", "red"]


@pytest.mark.parametrize(
    "options", [{"method": "sg"}, {"negative": 0}, {"sample": -1}, {"alpha": float("nan")}, {"alpha": "0.1"}]
)
def test_bad_parameters_are_named(options):
    with pytest.raises(InputError, match=next(iter(options))):
        tv.Word2Vec(**options).fit(["red fox"])
