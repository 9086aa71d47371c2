import numpy as np
import pytest

import termvec as tv


@pytest.fixture(scope="module")
def corpus():
    return tv.Corpus([list(map(str, row)) for row in np.random.default_rng(0).integers(300, size=(55_000, 2)).tolist()])


def test_the_thread_count_does_not_change_the_result(corpus):
    with tv.threads(1):
        alone = tv.GloVe(vector_size=20).fit(corpus)
    with tv.threads(3):
        together = tv.GloVe(vector_size=20).fit(corpus)
    assert np.array_equal(alone.wv.vectors, together.wv.vectors)
    assert alone.loss_ == together.loss_


def test_the_untrained_loss_is_the_weighted_square_of_the_log_counts(corpus):
    counts = np.zeros((300, 300))
    np.add.at(counts, tuple(np.array(corpus.token_lists(), int).T), 1)
    counts = np.tril(counts + counts.T)
    counts = counts[counts > 0]
    expected = np.mean(np.minimum(counts / 3, 1) ** 0.75 * np.log(counts) ** 2)
    model = tv.GloVe(epochs=1, x_max=3, learning_rate=1e-9).fit(corpus)
    assert model.loss_ == [pytest.approx(expected, rel=1e-3)]
