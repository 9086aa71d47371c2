"""The unpruned statistics that `partial_fit` keeps between batches."""

from types import SimpleNamespace
from typing import Any, Self

from termvec.runtime.errors import InputError
from termvec.sparse import options
from termvec.sparse.fitted import FittedVectorizer
from termvec.sparse.learner import Extent, Learner
from termvec.sparse.term_table import TermTable

_COUNTING_OPTIONS = ("weighting", "unit", "ngram_range", "n_features", "vocabulary", "analyzer")


class RunningCount:
    """The first of `tables` is the sum so far. The others wait until they are as long, so merging stays linear."""

    def __init__(self, learner: Learner) -> None:
        self.learner = learner
        self.tables = [TermTable.empty()]
        self.waiting_rows = 0
        self.extent = Extent()

    @classmethod
    def resume(cls, fitted: FittedVectorizer) -> Self:
        """Go on from a model, which must have kept every term."""
        count = cls(Learner(fitted.params, fitted.analyzer))
        if count.learner.learns_terms and options.prunes(fitted.options):
            raise InputError(
                "This Vectorizer was pruned by min_df, max_df or max_features, and keeps no counts of the terms it "
                "dropped, so partial_fit could not give the right result. Start a new one and give it every batch "
                "by partial_fit, or fit on all the documents with max_memory."
            )
        vocabulary, totals, documents, total_length = fitted.statistics
        count.tables = [count.learner.table_of(vocabulary, totals)]
        # Only BM25 keeps the length. For the others it need only show that there are terms.
        count.extent = Extent(documents, total_length or len(count.tables[0]))
        return count

    def follow(self, params: dict[str, Any]) -> None:
        """Take up changes to the options, where the counts so far still hold."""
        before, now = vars(self.learner.options), SimpleNamespace(**params)
        options.check_options(now)
        if now.analyzer is not None:  # it may have been changed in place
            before = before | {"analyzer": self.learner.analyzer}
        for name in _COUNTING_OPTIONS:
            if not _is_same(name, before[name], params[name]):
                raise InputError(f"{name} has changed since the earlier batches. Change it back, or start again.")
        self.learner.options = now

    def add(self, documents: Any) -> None:
        stream = self.learner.scan(documents)
        if not stream.document_count:
            return
        table = self.learner.count(stream)
        self.extent = Extent.sum([self.extent, Extent.of(stream, self.learner.grams)])
        self.tables.append(table)
        self.waiting_rows += len(table)
        if self.waiting_rows >= len(self.tables[0]):
            self._merge()

    def conclude(self) -> FittedVectorizer:
        self._merge()
        return self.learner.conclude(self.tables[0], self.extent)

    def _merge(self) -> None:
        if len(self.tables) > 1:
            self.tables, self.waiting_rows = [TermTable.merge(self.tables)], 0


def _is_same(name: str, before: Any, now: Any) -> bool:
    if before is now or before is None or now is None:
        return before is now
    if name == "vocabulary":
        return options.fixed_terms(before) == options.fixed_terms(now)
    return tuple(before) == tuple(now) if name == "ngram_range" else before == now
