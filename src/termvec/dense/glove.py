"""GloVe: vectors whose dot products give the logarithms of co-occurrence counts."""

from functools import partial
from typing import Any

import numpy as np

from termvec.dense.training.cooccurrence import count_pairs, with_absences
from termvec.dense.training.glove_descent import Group, Tile, cut_tiles, train_tile
from termvec.dense.training.lanes import padded_rows
from termvec.dense.training.words import SMALL_CORPUS, TrainingWords
from termvec.dense.word_model import WordModel, check_number, cooling, fill_with_noise, no_pairs_error
from termvec.runtime.arrays import aligned_zeros
from termvec.runtime.errors import InputError
from termvec.runtime.progress import progress
from termvec.runtime.threads import parallel_map
from termvec.text.analyzer import Analyzer

MOST_GROUPS = 32
INITIAL_SPREAD = 0.5


class GloVe(WordModel):
    """Word vectors fitted to co-occurrence counts. `fit` sets `wv`, and `loss_`, each epoch's mean loss.

    A word's vector is the sum of its vectors as a word and as a context. "auto" is 5 for `min_count` and `epochs`,
    except on a corpus of under 50,000 tokens, where every word is kept and there are more epochs.

    Parameters
    ----------
    vector_size : The number of dimensions.
    window : The greatest distance between two words of a sentence that counts. A pair adds 1 / distance.
    min_count : Words that occur less often are left out.
    epochs : The number of passes over the counts.
    x_max : Pairs with a lower count weigh `(count / x_max) ** 0.75`; the others weigh 1.
    analyzer : How text becomes tokens; by default `Analyzer()`, or that of the `Corpus`.
    random_state : The seed. One seed always gives the same vectors, on any number of threads.
    learning_rate : The initial rate, which falls to zero during the last fifth of training.
    """

    _most_auto_epochs = 300

    def __init__(
        self,
        vector_size: int = 100,
        window: int = 10,
        min_count: int | str = "auto",
        epochs: int | str = "auto",
        x_max: float = 10,
        analyzer: Analyzer | None = None,
        random_state: Any = 0,
        *,
        learning_rate: float = 0.05,
    ) -> None:
        self.vector_size = vector_size
        self.window = window
        self.min_count = min_count
        self.epochs = epochs
        self.x_max = x_max
        self.analyzer = analyzer
        self.random_state = random_state
        self.learning_rate = learning_rate

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_number("x_max", self.x_max, 1e-9)
        check_number("learning_rate", self.learning_rate, 1e-9, 1)

    def _train(
        self, ids: np.ndarray, words: TrainingWords, epochs: int, random: np.random.Generator
    ) -> tuple[np.ndarray, None, list[float]]:
        count, size = len(words.counts), self.vector_size
        self._check_room(3 * count)
        group_count = min(1 << int(words.counts.sum() // SMALL_CORPUS).bit_length(), MOST_GROUPS)
        tiles = self._count(ids, words, group_count, random)
        groups = [self._initial_group(len(range(first, count, group_count)), random) for first in range(group_count)]
        losses = self._factorise(tiles, groups, epochs, random)
        vectors = np.empty((count, size), np.float32)
        for first, group in enumerate(groups):
            np.add(group.vectors[::2, :size], group.vectors[1::2, :size], out=vectors[first::group_count])
        return vectors, None, losses

    def _count(
        self, ids: np.ndarray, words: TrainingWords, groups: int, random: np.random.Generator
    ) -> list[list[Tile]]:
        matrix = dict(enumerate(count_pairs(ids, words.ranks, int(self.window), groups)))
        if words.is_small:
            matrix[0] = with_absences(matrix[0], self.window, random)
        return parallel_map(lambda group: cut_tiles(matrix.pop(group), groups), range(groups))  # popped to be freed

    def _initial_group(self, count: int, random: np.random.Generator) -> Group:
        vectors = padded_rows(2 * count, self.vector_size)
        fill_with_noise(vectors[:, : self.vector_size], INITIAL_SPREAD / self.vector_size**0.5, random)
        return Group(vectors, aligned_zeros(2 * count))

    def _factorise(
        self, tiles: list[list[Tile]], groups: list[Group], epochs: int, random: np.random.Generator
    ) -> list[float]:
        """Train every tile in every epoch, and return each epoch's mean loss."""
        predictions = 2 * sum(len(tile.logs) for row in tiles for tile in row)
        if not predictions:
            raise no_pairs_error()

        def train(couple: tuple[int, int], rate: float) -> float:
            sides = sorted({couple, couple[::-1]})
            return sum(train_tile(tiles[a][b], groups[a], groups[b], self.x_max, rate) for a, b in sides)

        rounds = _rounds(len(groups))
        losses = [0.0] * epochs
        with progress("Training", epochs * len(rounds)) as advance:
            for epoch in range(epochs):
                for turn, chosen in enumerate(random.permutation(len(rounds))):
                    rate = self.learning_rate * cooling((epoch + (turn + 0.5) / len(rounds)) / epochs)
                    losses[epoch] += sum(parallel_map(partial(train, rate=rate), rounds[chosen])) / predictions
                    advance()
                if not np.isfinite(losses[epoch]):
                    raise InputError(
                        f"Training diverged in epoch {epoch + 1}. Lower learning_rate, which is {self.learning_rate}."
                    )
        return losses


def _rounds(groups: int) -> list[list[tuple[int, int]]]:
    """Every couple of groups once, in rounds where no group appears twice."""
    return [[(a, a ^ offset) for a in range(groups) if a <= a ^ offset] for offset in range(groups)]
