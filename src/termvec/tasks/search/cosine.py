"""Scoring by the vectors of a fitted vectorizer or embedder."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from termvec.linalg.dense_search import search_dense
from termvec.linalg.hits import ABOVE_ZERO, Hits
from termvec.linalg.matrices import Matrix, SparseRows, as_matrix, sparse_rows, unit_rows
from termvec.linalg.postings import Postings
from termvec.runtime.errors import InputError
from termvec.runtime.memory import with_room
from termvec.runtime.state import State, checked_array, require
from termvec.sparse.vectorizer import Vectorizer
from termvec.tasks.search.terms import TermScorer
from termvec.tasks.vectorizing import check_vectorizer, vectorize
from termvec.text.documents import Documents


class SparseScorer(TermScorer):
    def __init__(self, vectorizer: Any, postings: Postings) -> None:
        super().__init__(postings)
        self.vectorizer = vectorizer

    def add(self, documents: Any) -> None:
        vectors = vectorize(self.vectorizer, documents, self.postings.n_terms)
        self.append(_weights(self.vectorizer, vectors), self.postings.n_terms)

    def encode(self, queries: Any) -> SparseRows:
        if not is_bm25(self.vectorizer):
            return sparse_rows(unit_rows(vectorize(self.vectorizer, queries, self.postings.n_terms)))
        return sparse_rows(vectorize(self._counter, queries, self.postings.n_terms))

    @cached_property
    def _counter(self) -> Vectorizer:
        """Counts the terms that the BM25 vectorizer weighs."""
        fitted = self.vectorizer._fitted
        counter = Vectorizer(**fitted.params | {"weighting": "count", "norm": None, "sublinear_tf": False})
        counter._adopt(fitted.analyzer, fitted.statistics)
        return counter

    def term_names(self, terms: np.ndarray) -> list[str] | None:
        if isinstance(self.vectorizer, Vectorizer):
            return None if self.vectorizer.n_features else self.vectorizer.term_names(terms)
        try:
            return self.vectorizer.get_feature_names_out()[terms].tolist()
        except AttributeError:  # hashing keeps no names
            return None

    def state(self, alive: np.ndarray) -> State:
        return self.postings.state_of(alive) | {"vectorizer": self.vectorizer}


class DenseScorer:
    def __init__(self, vectorizer: Any, unit_vectors: np.ndarray) -> None:
        self.vectorizer, self._vectors, self._count = vectorizer, unit_vectors, len(unit_vectors)

    def add(self, documents: Any) -> None:
        vectors = self.encode(documents)
        first, self._count = self._count, self._count + len(vectors)
        self._vectors = with_room(self._vectors, self._count)
        self._vectors[first : self._count] = vectors

    def remove(self, rows: np.ndarray) -> None:
        self._vectors[rows] = 0  # only positive cosines are hits

    def encode(self, queries: Any) -> np.ndarray:
        return unit_rows(vectorize(self.vectorizer, queries, self._vectors.shape[1]))

    def stored(self, rows: np.ndarray) -> np.ndarray:
        return self._vectors[rows]

    def search(self, queries: np.ndarray, k: int, alive: np.ndarray, left_out: np.ndarray | None) -> Hits:
        return search_dense(queries, self._vectors[: self._count], k, ABOVE_ZERO, left_out, "Searching")

    def state(self, alive: np.ndarray) -> State:
        return {"vectorizer": self.vectorizer, "vectors": self._vectors[: self._count][alive]}


def scorer_of(vectorizer: Any, vectors: Matrix) -> SparseScorer | DenseScorer:
    if isinstance(vectors, np.ndarray):
        return DenseScorer(vectorizer, unit_rows(vectors))
    return SparseScorer(vectorizer, Postings.of(_weights(vectorizer, vectors), vectors.shape[1]))


def refitted_scorer(vectorizer: Vectorizer, texts: Documents, alive: np.ndarray) -> SparseScorer | DenseScorer:
    """Fit `vectorizer` to the living texts, and give every text a row."""
    try:
        vectors = vectorizer.fit_transform(texts) if alive.all() else vectorizer.fit(texts[alive]).transform(texts)
    except InputError:  # the options passed the first fit, so these texts hold no terms, and nothing is to be found
        vectorizer = Vectorizer("count", analyzer=vectorizer.analyzer, n_features=1)
        vectors = sparse.csr_matrix((len(texts), 1))
    return scorer_of(vectorizer, as_matrix(vectors))


def scorer_from_state(state: State, n_rows: int) -> SparseScorer | DenseScorer:
    require(state["vectorizer"] is not None, "the index has no vectorizer")
    check_vectorizer(vectorizer := state["vectorizer"])
    if "vectors" in state:
        return DenseScorer(vectorizer, as_matrix(checked_array(state, "vectors", np.float32, (n_rows, None))))
    return SparseScorer(vectorizer, Postings.from_state(state, n_rows, len(state["offsets"]) - 1))


def is_bm25(vectorizer: Any) -> bool:
    """BM25 weights are meant to be summed over a query's terms as they are, so they are not scaled to a cosine."""
    return isinstance(vectorizer, Vectorizer) and vectorizer.weighting == "bm25"


def _weights(vectorizer: Any, vectors: Matrix) -> SparseRows:
    return sparse_rows(vectors if is_bm25(vectorizer) else unit_rows(vectors))
