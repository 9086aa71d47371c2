"""What Word2Vec, FastText and GloVe have in common: the way in, the way out, and the learning rate's course."""

import math
from numbers import Real
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from termvec.dense.document_embedder import DocumentEmbedder
from termvec.dense.subwords import Subwords
from termvec.dense.training.words import TrainingWords, choose_words
from termvec.dense.word_vectors import WordVectors
from termvec.linalg.estimator import seed_of
from termvec.runtime.arrays import kernel_array
from termvec.runtime.errors import InputError, check_integer
from termvec.runtime.memory import check_memory
from termvec.runtime.state import State, require
from termvec.runtime.threads import parallel_map, thread_count, threads
from termvec.text.analyzer import Analyzer
from termvec.text.corpus import as_corpus

MAX_VECTOR_SIZE = 10_000
MAX_WINDOW = 10_000
_NOISE_PER_TASK = 1 << 19
MAX_EPOCHS = 100_000
USUAL_EPOCHS = 5
TOKENS_TO_SEE = 1_000_000  # "auto" repeats a small corpus until training has read this many, or for `_most_auto_epochs`
COOLING_SHARE = 0.2


class WordModel(TransformerMixin, BaseEstimator):
    """A subclass adds `_train`, and its own parameters to `_check_parameters`."""

    vector_size: int
    window: int
    min_count: int | str
    epochs: int | str
    analyzer: Analyzer | None
    random_state: Any
    _most_auto_epochs: int

    def fit(self, documents: Any, y: Any = None) -> Self:
        """Train from scratch on strings, lists of tokens or a `Corpus`. `y` is ignored."""
        self._check_parameters()
        random = np.random.default_rng(seed_of(self.random_state))
        corpus = as_corpus(documents, self.analyzer)
        words = choose_words(corpus.tokens, None if self.min_count == "auto" else int(self.min_count))
        epochs = self._choose_epochs(words)
        with threads(1 if words.is_small else thread_count()):
            vectors, subwords, losses = self._train(kernel_array(corpus.tokens.ids), words, epochs, random)
        self.wv = WordVectors(words.words, vectors, counts=words.counts, subwords=subwords, analyzer=corpus.analyzer)
        self.analyzer_ = corpus.analyzer
        self.loss_ = losses
        return self

    def transform(self, documents: Any) -> np.ndarray:
        """Each document's mean word vector, with frequent words weighing less. `DocumentEmbedder` has other ways."""
        return self._embedder().transform(documents)

    def fit_transform(self, documents: Any, y: Any = None) -> np.ndarray:
        corpus = as_corpus(documents, self.analyzer)
        return self.fit(corpus).transform(corpus)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return self._embedder().get_feature_names_out()

    def _embedder(self) -> DocumentEmbedder:
        check_is_fitted(self)
        return DocumentEmbedder(self.wv, "frequency")

    def _check_parameters(self) -> None:
        check_integer("vector_size", self.vector_size, 1, MAX_VECTOR_SIZE)
        check_integer("window", self.window, 1, MAX_WINDOW)
        if self.min_count != "auto":
            check_integer('min_count, unless "auto",', self.min_count, 0)
        if self.epochs != "auto":
            check_integer('epochs, unless "auto",', self.epochs, 1, MAX_EPOCHS)

    def _choose_epochs(self, words: TrainingWords) -> int:
        if self.epochs != "auto":
            return int(self.epochs)
        if not words.is_small:
            return USUAL_EPOCHS
        return min(math.ceil(TOKENS_TO_SEE / words.counts.sum()), self._most_auto_epochs)

    def _check_room(self, vectors: int) -> None:
        check_memory(4 * int(vectors) * int(self.vector_size), "The vectors", "Lower vector_size or raise min_count.")

    def _train(
        self, ids: np.ndarray, words: TrainingWords, epochs: int, random: np.random.Generator
    ) -> tuple[np.ndarray, Subwords | None, list[float]]:
        """The words' vectors, their n-grams' if any, and each epoch's mean loss."""
        raise NotImplementedError

    def _to_state(self) -> State:
        check_is_fitted(self)
        return {"params": self.get_params(deep=False), "wv": self.wv, "loss": self.loss_}

    @classmethod
    def _from_state(cls, state: State) -> Self:
        require(isinstance(state["wv"], WordVectors), "it holds no word vectors")
        model = cls(**state["params"])
        model.wv, model.analyzer_ = state["wv"], state["wv"].analyzer
        model.loss_ = [float(loss) for loss in state["loss"]]
        return model


def cooling(done: float) -> float:
    """The share of the learning rate left when this share of training is done: all of it, then a straight fall."""
    return min(1.0, (1 - done) / COOLING_SHARE)


def fill_with_noise(vectors: np.ndarray, limit: float, random: np.random.Generator) -> np.ndarray:
    """Make these the initial vectors, uniform between `-limit` and `limit`."""
    step, seed = _NOISE_PER_TASK // vectors.shape[1], int(random.integers(2**63))

    def fill(start: int) -> None:
        rows = vectors[start : start + step]
        values = np.random.default_rng([seed, start]).random(rows.shape, np.float32)
        values -= 0.5
        np.multiply(values, np.float32(2 * limit), out=rows)

    parallel_map(fill, range(0, len(vectors), step))
    return vectors


def check_number(name: str, value: Any, lowest: float, highest: float = math.inf) -> None:
    if not isinstance(value, Real) or not lowest <= float(value) <= highest or math.isinf(value):
        span = f"of at least {lowest:g}" if math.isinf(highest) else f"from {lowest:g} to {highest:g}"
        raise InputError(f"{name} must be a number {span}; got {value!r}.")


def no_pairs_error() -> InputError:
    return InputError(
        "No sentence holds two words once rare and skipped ones are taken out, so there is nothing to learn from. "
        "Give whole sentences rather than single words, or keep more words with a lower min_count or with sample=0."
    )
