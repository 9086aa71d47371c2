"""What the scorers over sparse rows have in common."""

from typing import Any

import numpy as np
from scipy import sparse

from termvec.linalg.hits import ABOVE_ZERO, Hits
from termvec.linalg.matrices import SparseRows, sparse_rows
from termvec.linalg.postings import Postings, values_at
from termvec.linalg.sparse_search import SparseSearch
from termvec.runtime.arrays import offsets_of


class TermScorer:
    """Scores a document by the dot product of its weights with a query's. `alive` marks the rows not removed."""

    def __init__(self, postings: Postings) -> None:
        self.postings = postings
        self._search: SparseSearch | None = None

    def term_names(self, terms: np.ndarray) -> list[str] | None:
        raise NotImplementedError

    def _new_search(self, alive: np.ndarray) -> SparseSearch:
        return SparseSearch(self.postings.lists, alive)

    def _current_search(self, alive: np.ndarray) -> SparseSearch:
        if self._search is None:
            self._search = self._new_search(alive)
        return self._search

    def append(self, rows: SparseRows, n_terms: int) -> None:
        self._search = None
        self.postings.append(rows, n_terms)

    def remove(self, rows: np.ndarray) -> None:
        self._search = None

    def search(self, queries: SparseRows, k: int, alive: np.ndarray, left_out: np.ndarray | None) -> Hits:
        return self._current_search(alive).search(queries, k, ABOVE_ZERO, left_out, "Searching")

    def stored(self, rows: np.ndarray) -> SparseRows:
        """These documents as queries, gathered in one pass over the postings."""
        wanted = np.zeros(self.postings.n_rows, bool)
        wanted[rows] = True
        offsets, places, values = self.postings.select(wanted)
        distinct, order = np.unique(rows, return_inverse=True)
        matrix = sparse.csc_matrix((values, places, offsets), (len(distinct), self.postings.n_terms))
        return sparse_rows(matrix.tocsr()[order])

    def contributions(
        self, queries: SparseRows, owners: np.ndarray, rows: np.ndarray, alive: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For hits of the queries `owners` on `rows`: each shared term's hit, its number, and its part of the score."""
        sizes = np.diff(queries.indptr)[owners]
        hits = np.repeat(np.arange(len(owners)), sizes)
        entries = np.arange(len(hits)) + (queries.indptr[owners] - offsets_of(sizes)[:-1])[hits]
        terms, search = queries.indices[entries], self._current_search(alive)
        search.prepare(queries.indices)
        parts = queries.data[entries] * values_at(search.lists, terms, rows[hits])
        shared = np.flatnonzero(parts)
        order = shared[np.lexsort((-parts[shared], hits[shared]))]
        return hits[order], terms[order], parts[order]

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_search": None}
