"""Fitting shard by shard: count each, merge, prune over all of them, and so on for each length of n-gram."""

from collections.abc import Iterable
from itertools import chain
from typing import Any

import numpy as np

from termvec.runtime.errors import InputError
from termvec.runtime.executor import Executor
from termvec.runtime.memory import check_memory
from termvec.sparse import shards as steps
from termvec.sparse.bags import column_table
from termvec.sparse.cutoff import Cutoff
from termvec.sparse.fitted import FittedVectorizer
from termvec.sparse.learner import Extent, Learner
from termvec.sparse.learning import choose_nodes
from termvec.sparse.runs import discard, merge_runs, range_rows
from termvec.sparse.shards import PARENT_SHIFT, Batch, Kept, Sink
from termvec.sparse.tally import Totals
from termvec.sparse.term_table import TermTable
from termvec.sparse.trie import Trie
from termvec.sparse.vocabulary import Vocabulary
from termvec.text.lexicon import Lexicon
from termvec.text.strings import Strings

MAX_NODES = 2**31 - 3
_BYTES_PER_TERM = 80  # at the height of building the model


class ShardedFit:
    """Fits `model` on parts that each yield batches. If it `transforms`, it can then give each batch's matrix.

    This process only directs the `executor`'s tasks, and holds only the terms that outlive pruning.
    """

    def __init__(
        self, learner: Learner, parts: Iterable[Iterable[Batch]], executor: Executor, transforms: bool
    ) -> None:
        self._learner, self._executor, self._transforms = learner, executor, transforms
        self._rows_per_range = range_rows(executor.task_memory)
        self._trail: tuple[Kept, np.ndarray] | None = None
        settings = learner, executor.folder, transforms, self._rows_per_range
        started = executor.map(steps.start_shards, numbered(parts), *settings, description="Reading")
        self._shards = list(chain.from_iterable(started))
        self._extent = Extent.sum(shard.extent for shard in self._shards)
        self._selection = learner.selection(self._extent)
        by_length = all(shard.length for shard in self._shards)
        self.model = self._fit_by_length() if by_length else self._fit_whole_terms()

    def transform(self, sink: Sink) -> list[Any]:
        """What `sink` returns for each shard's matrix, in row order."""
        settings = self.model, self._trail, sink
        return self._executor.map(steps.transform_shard, self._shards, *settings, description="Building the matrix")

    def _fit_whole_terms(self) -> FittedVectorizer:
        if any(shard.length for shard in self._shards):  # only some shards have tokens that hold a space
            self._count(steps.count_whole_terms, self._learner)
        return self._learner.conclude(self._merge(Cutoff(self._selection), are_terms=True), self._extent)

    def _fit_by_length(self) -> FittedVectorizer:
        self._learner.require_terms(self._extent)
        grams, started = self._learner.grams, self._shards
        cutoff = Cutoff(self._selection, self._rows_per_range)
        words, levels, kept = self._count_levels(cutoff)
        while not cutoff.is_proven:
            self._shards, cutoff = started, cutoff.widened()
            words, levels, kept = self._count_levels(cutoff)

        first_term = sum(map(len, levels[: grams.shortest - 1]))
        trie, totals = _as_trie(words, levels)
        is_term = np.arange(len(trie.word), dtype=np.int32) >= first_term
        nodes = choose_nodes(trie, totals, is_term, self._selection)
        if self._transforms:
            self._trail = kept, column_table(nodes, len(trie.word))
        totals = totals.take(nodes)
        return self._learner.model(Vocabulary(*trie.keep_only(nodes), grams.separator), totals, self._extent)

    def _count_levels(self, cutoff: Cutoff) -> tuple[Strings, list[TermTable], Kept]:
        """The kept words, the kept n-grams of each length, and the longest of them as shards look them up."""
        grams = self._learner.grams
        levels = [self._merge(cutoff, are_terms=grams.shortest == 1)]
        words = levels[0].keys if len(levels[0]) else Strings.of([])
        kept = Kept(Lexicon(words), 0)
        while len(levels) < grams.longest and len(levels[-1]):
            self._count(steps.count_next_length, kept, self._transforms or len(levels) + 1 < grams.longest)
            level = self._merge(cutoff, are_terms=len(levels) + 1 >= grams.shortest)
            kept = Kept(level.keys, sum(map(len, levels)))
            levels.append(level)
            if kept.first_node + len(level) > MAX_NODES:
                raise InputError(f"More than {MAX_NODES:,} n-grams would be kept. Raise min_df, or set max_features.")
        return words, levels, kept

    def _count(self, step: Any, *shared: Any) -> None:
        before = self._shards
        self._shards = self._executor.map(step, before, *shared, self._rows_per_range, description="Counting")
        discard(shard.run for shard in before if shard.length > 1)  # the words' runs stay, in case of a second try

    def _merge(self, cutoff: Cutoff, are_terms: bool) -> TermTable:
        """The sum of the shards' runs, less the rows that can neither be a column nor be part of one."""
        sums = merge_runs([shard.run for shard in self._shards], self._selection.min_df, self._executor)
        cutoff.consider((run.read().totals for run in sums), are_terms)
        size = sum(np.count_nonzero(run.read().totals.count >= cutoff.count) for run in sums)
        check_memory(int(size) * _BYTES_PER_TERM, f"Keeping {size:,} terms", "Raise min_df, or set max_features.")
        tables = (run.read() for run in sums)
        kept = TermTable.chain([table.take(np.flatnonzero(table.totals.count >= cutoff.count)) for table in tables])
        discard(sums)
        return kept


def numbered(parts: Iterable[Any]) -> Iterable[tuple[int, Any]]:
    """A list stays one, so that its progress can be shown."""
    return list(enumerate(parts)) if isinstance(parts, list) else enumerate(parts)


def _as_trie(words: Strings, levels: list[TermTable]) -> tuple[Trie, Totals]:
    """Empties `levels`, to free each one as soon as it is copied."""
    size = sum(map(len, levels))
    trie = Trie(words, np.full(size, -1, np.int32), np.arange(size, dtype=np.int32))
    totals = Totals(np.empty(size, np.int64), np.empty(size, np.int32))
    while levels:
        level = levels.pop()
        nodes = slice(size - len(level), size)
        totals.count[nodes], totals.df[nodes] = level.totals
        if levels:
            trie.parent[nodes] = level.keys >> PARENT_SHIFT
            trie.word[nodes] = level.keys & (1 << PARENT_SHIFT) - 1
        size = nodes.start
    return trie, totals
