"""BM25 over words. The index keeps only counts, so that adding and removing documents rewrites nothing.

Every change moves every weight, through the mean length and the number of documents. A term's weights are therefore
worked out when a query first needs them, and kept until the next change.
"""

from typing import Any, Self

import numpy as np

from termvec.linalg.matrices import SparseRows
from termvec.linalg.postings import Lists, Postings
from termvec.linalg.sparse_search import SparseSearch
from termvec.runtime.arrays import kernel_array, offsets_of, split_by_size
from termvec.runtime.jit import inline, kernel
from termvec.runtime.memory import with_room
from termvec.runtime.simd import select
from termvec.runtime.state import State, checked_array, require
from termvec.runtime.threads import parallel_map
from termvec.sparse.weighting import bm25_idf, bm25_weight
from termvec.tasks.search.terms import TermScorer
from termvec.text.analyzer import Analyzer
from termvec.text.lexicon import Lexicon
from termvec.text.stream import TokenStream, translation_table

POSTINGS_PER_TASK = 1 << 19

_idf, _weight = inline(bm25_idf), inline(bm25_weight)


class Bm25Scorer(TermScorer):
    def __init__(self, analyzer: Analyzer) -> None:
        super().__init__(Postings.empty())
        self.analyzer = analyzer
        self._lexicon = Lexicon()
        self._lengths = np.empty(0, np.int64)

    def add(self, documents: Any) -> None:
        tokens, first = self.analyzer.scan(documents), self.postings.n_rows
        counts, lengths = _count_words(tokens, self._lexicon.add(tokens.words))
        self._lengths = with_room(self._lengths, first + len(lengths))
        self._lengths[first : first + len(lengths)] = lengths
        self.append(counts, len(self._lexicon))

    def encode(self, queries: Any) -> SparseRows:
        tokens = self.analyzer.scan(queries)
        return _count_words(tokens, self._lexicon.find(tokens.words))[0]

    def term_names(self, terms: np.ndarray) -> list[str]:
        return self._lexicon.words.take(terms).to_list()

    def _new_search(self, alive: np.ndarray) -> SparseSearch:
        return _Bm25Search(self.postings.lists, alive, self._lengths[: len(alive)])

    def state(self, alive: np.ndarray) -> State:
        """Of the living documents alone: words that only removed ones held are left out too."""
        state = self.postings.state_of(alive)
        used = np.flatnonzero(np.diff(state["offsets"]))
        return state | {
            "offsets": np.append(0, state["offsets"][used + 1]),
            "words": self._lexicon.words.take(used),
            "lengths": self._lengths[: len(alive)][alive],
            "analyzer": self.analyzer,
        }

    @classmethod
    def from_state(cls, state: State, n_rows: int) -> Self:
        require(isinstance(state["analyzer"], Analyzer), "the index has no analyzer")
        scorer = cls(state["analyzer"])
        scorer._lexicon = Lexicon(state["words"])
        scorer._lengths = kernel_array(checked_array(state, "lengths", np.int64, (n_rows,), range(2**31)))
        scorer.postings = Postings.from_state(state, n_rows, len(scorer._lexicon))
        return scorer


class _Bm25Search(SparseSearch):
    def __init__(self, counts: Lists, alive: np.ndarray, lengths: np.ndarray) -> None:
        super().__init__(counts._replace(values=np.empty_like(counts.values)), alive)
        self._counts, self._lengths = counts, lengths
        self._n_alive = np.count_nonzero(alive)
        self._mean_length = np.sum(lengths, where=alive) / max(self._n_alive, 1) or 1.0

    def weigh(self, terms: np.ndarray) -> np.ndarray:
        frequencies = np.empty(len(terms), np.int64)
        statistics = self.alive, self._lengths, self._n_alive, self._mean_length
        tasks = [slice(*task) for task in split_by_size(offsets_of(super().weigh(terms)), POSTINGS_PER_TASK)]
        parallel_map(
            lambda task: _weigh_terms(self._counts, terms[task], *statistics, self.lists.values, frequencies[task]),
            tasks,
        )
        return frequencies


@kernel
def _weigh_terms(
    counts: Lists,
    terms: np.ndarray,
    alive: np.ndarray,
    lengths: np.ndarray,
    n_alive: int,
    mean_length: float,
    weights: np.ndarray,
    frequencies: np.ndarray,
) -> None:
    for number, term in enumerate(terms):
        postings = range(np.uint64(counts.starts[term]), np.uint64(counts.stops[term]))
        frequency = counts.stops[term] - counts.starts[term]
        if n_alive < len(alive):
            for posting in postings:
                frequency -= not alive[np.uint32(counts.rows[posting])]
        frequencies[number], idf = frequency, _idf(frequency, n_alive)
        for posting in postings:
            length = lengths[np.uint32(counts.rows[posting])]
            weights[posting] = idf * _weight(counts.values[posting], length / mean_length)


def _count_words(tokens: TokenStream, terms: np.ndarray) -> tuple[SparseRows, np.ndarray]:
    """Each document's distinct words, as `terms` numbers them, with their counts; and the documents' lengths.

    Words keep the order in which they first occur. So a query is summed in the same order, and rounded in the same
    way, whatever numbers the index has given its words.
    """
    size, count = len(tokens.ids), tokens.document_count
    rows = SparseRows(np.zeros(count + 1, np.int64), np.empty(size, np.int32), np.zeros(size, np.float32))
    lengths, places = np.empty(count, np.int64), np.full(len(terms), -1)
    _count(kernel_array(tokens.ids), kernel_array(tokens.offsets), translation_table(terms), places, rows, lengths)
    return SparseRows(rows.indptr, rows.indices[: rows.indptr[-1]], rows.data[: rows.indptr[-1]]), lengths


@kernel
def _count(
    ids: np.ndarray, offsets: np.ndarray, terms: np.ndarray, places: np.ndarray, rows: SparseRows, lengths: np.ndarray
) -> None:
    """`places` holds where each word was last written, which tells whether this document has had it yet."""
    used = 0
    for document in range(len(lengths)):
        start, length = used, 0
        for id in ids[offsets[document] : offsets[document + 1]]:
            term = terms[id]
            if term >= 0:
                is_new = places[np.uint32(id)] < start
                place = select(is_new, np.int64(used), places[np.uint32(id)])
                places[np.uint32(id)], rows.indices[np.uint64(used)] = place, term
                rows.data[np.uint64(place)] += np.float32(1)
                used, length = used + is_new, length + 1
        rows.indptr[document + 1], lengths[document] = used, length
