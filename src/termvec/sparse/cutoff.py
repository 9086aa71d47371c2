"""Pruning by `max_features` between one length of n-gram and the next."""

from collections.abc import Iterable

import numpy as np

from termvec.sparse.selection import Selection
from termvec.sparse.tally import Totals

_WIDENING = 8


class Cutoff:
    """The `count` below which an n-gram, and so any longer one that holds it, is not among the `max_features`.

    N-grams too short to be terms give no such bound, so there it is a guess that keeps the most frequent `prefixes`.
    The guess is proven if enough terms beat it. If not, counting starts again with a wider one.
    """

    def __init__(self, selection: Selection, prefixes: int = 0) -> None:
        self.count = 0
        self._selection = selection
        self._wanted = selection.max_features or 0
        self._prefixes = max(prefixes, _WIDENING * self._wanted)
        self._best = np.empty(0, np.int64)

    @property
    def is_proven(self) -> bool:
        return self.count <= self._selection.min_df or len(self._best) == self._wanted

    def widened(self) -> "Cutoff":
        return Cutoff(self._selection, _WIDENING * self._prefixes)

    def consider(self, pieces: Iterable[Totals], are_terms: bool) -> None:
        """Take in the totals of all n-grams of one length."""
        if not self._wanted:
            return
        if are_terms:
            rivals = (piece.count[piece.df <= self._selection.max_df] for piece in pieces)
            self._best = self._keep_best(self._best, rivals, self._wanted)
        else:
            self._keep_best(self._best[:0], (piece.count for piece in pieces), self._prefixes)

    def _keep_best(self, best: np.ndarray, pieces: Iterable[np.ndarray], wanted: int) -> np.ndarray:
        for counts in pieces:
            best = np.concatenate([best, counts[counts > self.count]])
            if len(best) >= wanted:
                best = np.partition(best, -wanted)[-wanted:]
                self.count = int(best[0])
        return best
