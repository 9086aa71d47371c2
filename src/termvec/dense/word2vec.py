"""Word2vec: vectors that predict a word from its neighbours."""

from typing import Any

import numpy as np

from termvec.dense.subwords import Subwords
from termvec.dense.training.learner import Job, Learner
from termvec.dense.training.replicas import SharedTable
from termvec.dense.training.sampling import alias_table, keeping_table
from termvec.dense.training.windows import train_cbow, train_skipgram
from termvec.dense.training.words import TrainingWords
from termvec.dense.word_model import WordModel, check_number, cooling, fill_with_noise, no_pairs_error
from termvec.runtime.errors import InputError, check_choice, check_integer
from termvec.runtime.threads import PerThread, parallel_map, thread_count
from termvec.text.analyzer import Analyzer

KERNELS = {"cbow": train_cbow, "skipgram": train_skipgram}
MAX_NEGATIVE = 1_000
USUAL_SAMPLE = 1e-3
USUAL_ALPHA = 0.025
LONGEST_CHUNK = 16_384  # tokens
CHUNK_WORK = 2e9  # multiplications; costly settings get shorter chunks, so that Ctrl-C is still prompt
FEWEST_CHUNKS = 256  # the learning rate changes only between chunks


class Word2Vec(WordModel):
    """Word vectors trained by negative sampling. `fit` sets `wv`, and `loss_`, each epoch's mean loss.

    "auto" is gensim's default, except on a corpus of under 50,000 tokens, where every word is kept, only very
    frequent ones are skipped, and there are more epochs.

    Parameters
    ----------
    method : "cbow" predicts a word from the mean of its neighbours; "skipgram", from each of them.
    vector_size : The number of dimensions.
    window : The greatest distance between a word and its neighbours, within a sentence.
    min_count : Words that occur less often are left out.
    negative : How many random words each prediction is contrasted with.
    sample : Words with a greater share of the corpus are randomly skipped. 0 skips none; 1 or more is a count.
    epochs : The number of passes over the corpus.
    alpha : The initial learning rate.
    analyzer : How text becomes tokens; by default `Analyzer()`, or that of the `Corpus`.
    random_state : The seed. On one thread, one seed always gives the same vectors.
    min_alpha : The final learning rate.
    ns_exponent : Random words are drawn in proportion to their count to this power.
    """

    _most_auto_epochs = 70  # with many more, a few sentences are learnt by heart and their topics are lost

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
        *,
        min_alpha: float = 0.0001,
        ns_exponent: float = 0.75,
    ) -> None:
        self.method = method
        self.vector_size = vector_size
        self.window = window
        self.min_count = min_count
        self.negative = negative
        self.sample = sample
        self.epochs = epochs
        self.alpha = alpha
        self.analyzer = analyzer
        self.random_state = random_state
        self.min_alpha = min_alpha
        self.ns_exponent = ns_exponent

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_choice("method", self.method, tuple(KERNELS))
        check_integer("negative", self.negative, 1, MAX_NEGATIVE)
        if self.sample != "auto":
            check_number('sample, unless "auto",', self.sample, 0)
        check_number("alpha", self.alpha, 1e-9, 1)
        check_number("min_alpha", self.min_alpha, 0, 1)
        check_number("ns_exponent", self.ns_exponent, -10, 10)

    def _train(
        self, ids: np.ndarray, words: TrainingWords, epochs: int, random: np.random.Generator
    ) -> tuple[np.ndarray, Subwords | None, list[float]]:
        self._check_room(3 * len(words.counts))
        job = self._prepare(ids, words, epochs, len(words.counts))
        fill_with_noise(job.inputs.vectors, 1 / self.vector_size, random)
        losses = self._run(job, PerThread(lambda: Learner(job)), random)
        return np.ascontiguousarray(job.inputs.vectors), None, losses

    def _prepare(self, ids: np.ndarray, words: TrainingWords, epochs: int, input_rows: int) -> Job:
        return Job(
            ids=ids,
            keeping=keeping_table(words.ranks, self._keeping_chances(words)),
            noise=alias_table(words.counts ** float(self.ns_exponent)),
            inputs=SharedTable(input_rows, self.vector_size, thread_count()),
            outputs=SharedTable(len(words.counts), self.vector_size, thread_count()),
            train=KERNELS[self.method],
            window=int(self.window),
            negative=int(self.negative),
            epochs=epochs,
        )

    def _keeping_chances(self, words: TrainingWords) -> np.ndarray:
        tokens = words.counts.sum()
        if self.sample == "auto":
            threshold = max(
                USUAL_SAMPLE * tokens, 1 if words.is_small else 0
            )  # a word seen once or twice is never skipped
        elif (sample := float(self.sample)) < 1:
            threshold = (sample or 1) * tokens
        else:
            threshold = sample * (3 + 5**0.5) / 2  # gensim's conversion of a count
        return np.minimum(np.sqrt(threshold / words.counts) + threshold / words.counts, 1)

    def _rate(self, done: float) -> float:
        """A straight fall from `alpha`, which pauses at the usual rate until the final cooling."""
        share = max(1 - done, min(USUAL_ALPHA / self.alpha, 1) * cooling(done))
        final = min(self.min_alpha, self.alpha)
        return float(final + (self.alpha - final) * share)

    def _run(self, job: Job, learners: PerThread[Learner], random: np.random.Generator) -> list[float]:
        """Train on every chunk in every epoch, and return each epoch's mean loss."""
        # Outputs of about unit length start the learning at once; zeros would waste much of a first epoch.
        fill_with_noise(job.outputs.vectors, (3 / self.vector_size) ** 0.5, random)
        work_per_token = job.window * (job.negative + 1) * self.vector_size
        chunk = int(max(1, min(LONGEST_CHUNK, CHUNK_WORK / work_per_token, len(job.ids) * job.epochs / FEWEST_CHUNKS)))
        starts = random.permutation(range(0, len(job.ids), chunk)).tolist()  # files are often sorted by topic
        seeds = random.integers(2**63, size=job.epochs * len(starts))
        untrained_loss = (job.negative + 1) * np.log(2)

        def learn(step: int) -> None:
            epoch, turn = divmod(step, len(starts))
            rate = self._rate((step + 0.5) / len(seeds))
            learner = learners.get()
            learner.learn(starts[turn], starts[turn] + chunk, epoch, rate, seeds[step])
            loss, predictions = learner.losses[epoch]
            if not loss <= 2 * untrained_loss * predictions:
                raise InputError(f"Training diverged in epoch {epoch + 1}. Lower alpha, which is {self.alpha}.")

        parallel_map(learn, range(len(seeds)), "Training")
        for learner in learners.all():
            learner.finish()
        losses, predictions = np.sum([learner.losses for learner in learners.all()], axis=0).T
        if not predictions.any():
            raise no_pairs_error()
        return (losses / np.where(predictions, predictions, np.nan)).tolist()
