"""Choosing which terms become columns."""

import math
from numbers import Integral
from typing import NamedTuple

import numpy as np

from termvec.runtime.errors import InputError
from termvec.sparse.tally import Totals


class Selection(NamedTuple):
    """Keep terms found in `min_df` to `max_df` documents, then the `max_features` most frequent of them."""

    min_df: int = 1
    max_df: float = math.inf
    max_features: int | None = None
    rank_by_df: bool = False

    @staticmethod
    def of(min_df: float, max_df: float, max_features: int | None, documents: int, digits: int = 6) -> "Selection":
        """From the options: an integer bound is a number of documents, and a float is a share of them.

        A share is rounded to `digits` decimals of a document, since in floating point 0.07 * 100 is above 7.
        """
        low, high = (
            bound if isinstance(bound, Integral) else round(bound * documents, digits) for bound in (min_df, max_df)
        )
        if high < low and documents:
            raise InputError(
                f"max_df corresponds to < documents than min_df: max_df={max_df} allows {high:g} of the "
                f"{documents:,} documents and min_df={min_df} asks for {low:g}. Lower min_df or raise max_df."
            )
        return Selection(max(math.ceil(low), 1), high, max_features)

    def within_bounds(self, df: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        """The mask `candidates`, less the terms that are too rare or too common."""
        frequent = candidates & (df >= self.min_df)
        if not frequent.any():
            raise InputError(
                f"After pruning, no terms remain: none is in min_df={self.min_df:,} or more documents. Lower min_df."
            )
        kept = frequent & (df <= math.floor(min(self.max_df, 2**31 - 1)))
        if not kept.any():
            raise InputError(
                f"After pruning, no terms remain: max_df removed the last, as all are in more than {self.max_df:g} "
                "documents. Raise max_df."
            )
        return kept

    def most_frequent(self, terms: np.ndarray, totals: Totals) -> np.ndarray:
        """The `max_features` most frequent of these terms, in the order given. The earlier wins a tie."""
        if self.max_features is None or len(terms) <= self.max_features:
            return terms
        frequency = (totals.df if self.rank_by_df else totals.count)[terms]
        cut = np.partition(frequency, -self.max_features)[-self.max_features]
        kept = frequency > cut
        kept[np.flatnonzero(frequency == cut)[: self.max_features - np.count_nonzero(kept)]] = True
        return terms[kept]
