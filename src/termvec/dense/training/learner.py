"""One thread's part in training word2vec: from a stretch of token ids to gradient steps."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from termvec.dense.training.negative_sampling import Batch, Contrast, draw_first_negatives
from termvec.dense.training.replicas import SharedTable
from termvec.dense.training.sampling import keep_words
from termvec.dense.training.windows import Passage

MARGIN = 16  # windows' worth of tokens read on each side of a chunk, so that enough outlast the subsampling


class Job(NamedTuple):
    """What the threads share."""

    ids: np.ndarray
    keeping: np.ndarray  # a `keeping_table`
    noise: np.ndarray  # an `alias_table`
    inputs: SharedTable
    outputs: SharedTable
    train: Callable[..., None]  # a kernel of `windows`
    window: int
    negative: int
    epochs: int


class Learner:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.inputs, self.outputs = job.inputs.replica(), job.outputs.replica()
        self.contrast = Contrast(self.outputs.table, job.noise, job.negative, self.outputs.copied, self.outputs.shift)
        self.batch = Batch.empty(job.negative, self.inputs.table.shape[1])
        self.losses = np.zeros((job.epochs, 2))  # each epoch's summed loss, and its number of predictions
        draw_first_negatives(self.contrast, self.batch)

    def learn(self, start: int, stop: int, epoch: int, rate: float, seed: int) -> None:
        """Train on `ids[start:stop]`. Windows reach past both ends, so cutting the stream loses no pair."""
        job, random = self.job, self.batch.random
        random[0] = seed
        margin = MARGIN * job.window
        before, inside, after = (
            job.ids[max(start - margin, 0) : start],
            job.ids[start:stop],
            job.ids[stop : stop + margin],
        )
        words = np.empty(len(before) + len(inside) + len(after), np.int32)
        first = keep_words(before, job.keeping, random, words, 0)
        last = keep_words(inside, job.keeping, random, words, first)
        self._train(words[: keep_words(after, job.keeping, random, words, last)], first, last, rate)
        self.losses[epoch] += self.batch.loss
        self.batch.loss[:] = 0
        self.inputs.merge_due()
        self.outputs.merge_due()

    def finish(self) -> None:
        self.inputs.merge_all()
        self.outputs.merge_all()

    def _train(self, words: np.ndarray, start: int, stop: int, rate: float) -> None:
        passage = Passage(self.outputs.rows(words), self.inputs.rows(words), start, stop, self.job.window, rate)
        self.job.train(self.inputs.table, self.contrast, passage, self.batch)
