"""FastText: word2vec on words made of character n-grams."""

from typing import Any

import numpy as np

from termvec.dense.subword_hashing import subword_buckets
from termvec.dense.subwords import LONGEST_NGRAM, MAX_BUCKETS, Subwords
from termvec.dense.training.subword_learner import SubwordLearner, lay_out
from termvec.dense.training.words import TrainingWords
from termvec.dense.word2vec import Word2Vec
from termvec.dense.word_model import fill_with_noise
from termvec.linalg.product import product
from termvec.runtime.errors import check_integer
from termvec.runtime.threads import PerThread, parallel_map
from termvec.text.analyzer import Analyzer

ROWS_PER_TASK = 4096


class FastText(Word2Vec):
    """Word2vec in which a word is the mean of its own vector and its n-grams', so that any spelling has a vector.

    Parameters
    ----------
    min_n, max_n : The shortest and longest n-grams, in characters, counting `<` and `>` around the word.
        A `max_n` below `min_n` means no n-grams.
    bucket : N-grams are hashed into this many buckets. Only those in use take memory.

    `method`, `vector_size`, `window`, `min_count`, `negative`, `sample`, `epochs`, `alpha`, `analyzer`,
    `random_state`, `min_alpha` and `ns_exponent` are as in `Word2Vec`.
    """

    def __init__(
        self,
        method: str = "cbow",
        vector_size: int = 100,
        window: int = 5,
        min_count: int | str = "auto",
        negative: int = 5,
        sample: float | str = "auto",
        epochs: int | str = "auto",
        alpha: float = 0.025,
        analyzer: Analyzer | None = None,
        random_state: Any = 0,
        min_n: int = 3,
        max_n: int = 6,
        *,
        bucket: int = 2_000_000,
        min_alpha: float = 0.0001,
        ns_exponent: float = 0.75,
    ) -> None:
        shared = (method, vector_size, window, min_count, negative, sample, epochs, alpha, analyzer, random_state)
        super().__init__(*shared, min_alpha=min_alpha, ns_exponent=ns_exponent)
        self.min_n = min_n
        self.max_n = max_n
        self.bucket = bucket

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_integer("min_n", self.min_n, 1, LONGEST_NGRAM)
        check_integer("max_n", self.max_n, 0, LONGEST_NGRAM)
        check_integer("bucket", self.bucket, 1, MAX_BUCKETS)

    def _train(
        self, ids: np.ndarray, words: TrainingWords, epochs: int, random: np.random.Generator
    ) -> tuple[np.ndarray, Subwords | None, list[float]]:
        count = len(words.counts)
        buckets, offsets = subword_buckets(words.words, self.min_n, self.max_n, self.bucket)
        used, ngrams = np.unique(buckets, return_inverse=True)
        kept = words.counts * self._keeping_chances(words)
        layout = lay_out(ngrams, offsets, kept / kept.sum(), random)

        self._check_room(layout.row_of.max() + len(used) + 3 * count)
        job = self._prepare(ids, words, epochs, layout.row_of.max() + 1)
        job.inputs.vectors[layout.row_of[:count]] = fill_with_noise(
            np.empty((count, self.vector_size), np.float32), 1 / self.vector_size, random
        )
        losses = self._run(job, PerThread(lambda: SubwordLearner(job, layout)), random)

        vectors = np.ascontiguousarray(product(layout.parts, job.inputs.table)[:, : self.vector_size])
        if not len(used):
            return vectors, None, losses
        ngram_vectors = _take_rows(job.inputs.vectors, layout.row_of[count:])
        return vectors, Subwords(ngram_vectors, self.min_n, self.max_n, self.bucket, used), losses


def _take_rows(table: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """`table[rows]` on every thread."""
    taken = np.empty((len(rows), table.shape[1]), table.dtype)

    def take(start: int) -> None:
        taken[start : start + ROWS_PER_TASK] = table[rows[start : start + ROWS_PER_TASK]]

    parallel_map(take, range(0, len(rows), ROWS_PER_TASK))
    return taken
