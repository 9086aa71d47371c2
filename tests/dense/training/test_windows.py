"""The kernels against the textbook gradient, on passages short enough to be one batch."""

import numpy as np
import pytest
from scipy.special import expit

from termvec.dense.training.lanes import padded_rows
from termvec.dense.training.negative_sampling import Batch, Contrast, draw_first_negatives
from termvec.dense.training.sampling import alias_table
from termvec.dense.training.windows import Passage, train_cbow, train_skipgram
from termvec.text.stream import END

WORDS = np.int32([0, 1, 2, END, 3, END, 4, 5])
NEIGHBOURS = {0: [1], 1: [0, 2], 2: [1], 4: [5], 5: [4]}
PREDICTIONS = {
    train_cbow: list(NEIGHBOURS.items()),
    train_skipgram: [(word, [other]) for word, others in NEIGHBOURS.items() for other in others],
}
RATE = 1e-3


@pytest.mark.parametrize("train", PREDICTIONS, ids=["cbow", "skipgram"])
@pytest.mark.parametrize("negative", [1, 5, 7])
@pytest.mark.parametrize("noise_word", [6, 1])  # the second is also a target, and is then no negative
def test_a_step_follows_the_gradient(train, negative, noise_word):
    inputs, outputs = padded_rows(7, 20), padded_rows(7, 20)
    inputs[:, :20], outputs[:, :20] = np.random.default_rng(0).normal(0, 0.5, (2, 7, 20))
    before, gradients, loss = np.float64([inputs, outputs]), np.zeros((2, *inputs.shape)), 0
    for target, sources in PREDICTIONS[train]:
        mean = before[0, sources].mean(axis=0)
        for word, sign in [(target, 1)] + [(noise_word, -1)] * negative * (noise_word != target):
            right = expit(sign * mean @ before[1, word])
            loss -= np.log(right)
            gradients[0, sources] += sign * (1 - right) * before[1, word]
            gradients[1, word] += sign * (1 - right) * mean

    contrast, batch = Contrast(outputs, alias_table(np.eye(7)[noise_word]), negative, 0, 0), Batch.empty(negative, 20)
    draw_first_negatives(contrast, batch)
    train(inputs, contrast, Passage(WORDS, WORDS, 0, len(WORDS), 1, RATE), batch)

    assert batch.loss == pytest.approx([loss, len(PREDICTIONS[train])], rel=0.02)
    assert np.allclose(([inputs, outputs] - before) / RATE, gradients, atol=0.03 * np.abs(gradients).max())
