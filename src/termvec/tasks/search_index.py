"""Exact search over documents that can be added and removed."""

import copy
import re
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
import pandas as pd

from termvec.linalg.hits import Hits
from termvec.runtime.errors import InputError, check_integer
from termvec.runtime.state import State, require
from termvec.sparse.vectorizer import Vectorizer
from termvec.tasks.search.bm25 import Bm25Scorer
from termvec.tasks.search.catalog import Catalog
from termvec.tasks.search.cosine import is_bm25, refitted_scorer, scorer_from_state, scorer_of
from termvec.tasks.search.terms import TermScorer
from termvec.tasks.vectorizing import check_vectorizer, first_step, fit_and_vectorize, read_once
from termvec.text.analyzer import Analyzer, analyzer_or_default
from termvec.text.corpus import analyzer_for
from termvec.text.documents import Documents, as_documents

_COLUMNS = pd.Index(["query", "rank", "id", "score"])
_EXPLAINED_COLUMNS = _COLUMNS.append(pd.Index(["terms"]))
_FEW_REMOVED = 1000  # rows that are not worth a compaction


class SearchIndex:
    """Finds the documents that best match a query, exactly. It keeps their texts, and so does its saved file.

    Parameters
    ----------
    vectorizer : None for BM25 over words, or any vectorizer, embedder or Pipeline for the cosine of its vectors.
        A fitted one is used as it is. Of any other, a copy is fitted to the first documents added; a
        `termvec.Vectorizer` is fitted again by the first search after a change, so that it knows every word.
    analyzer : how BM25 turns text into words; by default that of the first `Corpus` added, or `Analyzer()`.

    Examples
    --------
    >>> index = SearchIndex().add(["Cheap beer", "Fine wine", "Beer and wine"], ids=["pub", "bar", "inn"])
    >>> index.search("cheap beer")["id"].tolist()
    ['pub', 'inn']
    """

    def __init__(self, vectorizer: Any = None, analyzer: Analyzer | None = None) -> None:
        check_vectorizer(vectorizer)
        if vectorizer is not None and analyzer is not None:
            raise InputError("analyzer is for BM25. With a vectorizer, give the analyzer to the vectorizer.")
        self.vectorizer = vectorizer
        self.analyzer = None if analyzer is None else analyzer_or_default(analyzer)
        self._catalog = Catalog()
        self._scorer: Any = None  # from the first document on
        self._refit_params: dict[str, Any] | None = None  # of a Vectorizer that follows every change
        self._is_stale = False

    def add(self, documents: Any, ids: Any = None) -> Self:
        """Add documents under `ids`, which are distinct strings or integers. By default they count up from 0."""
        documents = read_once(documents)
        ids = self._catalog.new_ids(ids, len(documents))
        if not len(documents):
            return self
        texts = as_documents(documents)
        if self._refit_params:
            if texts.tokenized:
                raise InputError("This index was built from strings, so it cannot take lists of tokens.")
            analyzer_for(documents, self.analyzer_)
            self._is_stale = True
        elif self._scorer is None:
            self._scorer = self._first_scorer(documents)
        else:
            self._scorer.add(documents)
        self._catalog.add(ids, texts)
        return self

    def remove(self, ids: Any) -> Self:
        """Remove one document or several. If any id is unknown, none is removed."""
        if not len(rows := np.unique(self._catalog.rows_of(ids))):
            return self
        self._catalog.remove(rows)
        is_wasteful = self._catalog.n_rows > 2 * len(self) + _FEW_REMOVED
        if self._refit_params:
            self._is_stale = True
            if is_wasteful:
                self._catalog = Catalog.from_state(self._catalog.state())
        elif is_wasteful:
            self._restore(self._to_state())
        else:
            self._scorer.remove(rows)
        return self

    def search(self, queries: Any, k: int = 10, explain: bool = False) -> pd.DataFrame:
        """The `k` best documents for one query or each of several. Ties go to the document added first.

        The columns are `query` (its position, from 0), `rank` (from 1), `id` and `score`. Only positive scores
        are hits, so a query may have fewer than `k`, or none. With `explain`, `terms` holds for each hit a dict
        from the terms that made it to their parts of the score, largest first.
        """
        check_integer("k", k, 1)
        queries = read_once([queries] if isinstance(queries, str) else queries)
        encoded = self._current_scorer().encode(queries) if len(self) and len(queries) else None
        return self._hits(encoded, np.arange(len(queries)), None, k, explain)

    def similar(self, ids: Any, k: int = 10, explain: bool = False) -> pd.DataFrame:
        """As `search`, with stored documents as the queries. `query` holds their ids, and none finds itself."""
        check_integer("k", k, 1)
        rows = self._catalog.rows_of(ids)
        encoded = None
        if len(rows):
            scorer = self._current_scorer()
            needs_counts = is_bm25(self.vectorizer)
            encoded = scorer.encode(Documents(self._catalog.texts_at(rows))) if needs_counts else scorer.stored(rows)
        return self._hits(encoded, self._catalog.ids_at(rows), rows, k, explain)

    def texts(self, ids: Any) -> list[str]:
        """The texts of these documents."""
        return self._catalog.texts_at(self._catalog.rows_of(ids))

    def locate(self, text: str, terms: Iterable[str]) -> list[tuple[int, int]]:
        """The start and end of each place in `text` that holds one of `terms`, such as a hit's. For highlighting."""
        if getattr(self.vectorizer, "unit", "word") != "word":
            runs = {run for term in terms for run in term.split()}
            return sorted({found.span() for run in runs for found in re.finditer(re.escape(run), text, re.IGNORECASE)})
        words = {word for term in terms for word in (term, *term.split())}
        return [(start, end) for token, start, end in self.analyzer_.locate(text) if token in words]

    @property
    def ids(self) -> np.ndarray:
        """The ids of the documents, in the order they were added."""
        return self._catalog.ids_at(np.flatnonzero(self._catalog.alive))

    def __len__(self) -> int:
        return self._catalog.n_alive

    def __contains__(self, id: Any) -> bool:
        return id in self._catalog

    def __repr__(self) -> str:
        method = "BM25" if self.vectorizer is None else repr(self.vectorizer)
        return f"<SearchIndex of {len(self):,} documents, by {method}>"

    @property
    def analyzer_(self) -> Analyzer:
        """What turns documents and queries into words."""
        if self._refit_params:
            return self._refit_params["analyzer"]
        reader = first_step(getattr(self._scorer, "vectorizer", self._scorer))
        found = getattr(reader, "analyzer_", getattr(reader, "analyzer", self.analyzer))
        return found if isinstance(found, Analyzer) else Analyzer()

    def _first_scorer(self, documents: Any) -> Any:
        if self.vectorizer is None:
            scorer = Bm25Scorer(analyzer_for(documents, self.analyzer))
            scorer.add(documents)
            return scorer
        fitted, vectors = fit_and_vectorize(self.vectorizer, documents)
        if fitted is self.vectorizer:
            fitted = _detached(fitted)  # the user may fit theirs again
        elif isinstance(fitted, Vectorizer) and not fitted._needs_no_fit() and not as_documents(documents).tokenized:
            self._refit_params = fitted.get_params(deep=False) | {"analyzer": fitted.analyzer_}
        return scorer_of(fitted, vectors)

    def _current_scorer(self) -> Any:
        if self._is_stale and self._refit_params:
            texts = Documents(self._catalog.texts_at(np.arange(self._catalog.n_rows)))
            self._scorer = refitted_scorer(Vectorizer(**self._refit_params), texts, self._catalog.alive)
            self._is_stale = False
        return self._scorer

    def _hits(
        self, queries: Any, labels: np.ndarray, left_out: np.ndarray | None, k: int, explain: bool
    ) -> pd.DataFrame:
        catalog = self._catalog
        hits = (
            Hits.none(len(labels)) if queries is None else self._scorer.search(queries, int(k), catalog.alive, left_out)
        )
        rows, scores = hits.unpack(best_first=True)
        owners = hits.owners()
        if self.vectorizer is not None and not is_bm25(self.vectorizer):
            np.minimum(scores, 1, out=scores)
        ranks = np.arange(1, len(rows) + 1) - hits.offsets[owners]
        columns = [labels[owners], ranks, catalog.ids_at(rows), scores]
        if explain:
            columns.append(self._explain(queries, owners, rows))
        table = pd.DataFrame(dict(enumerate(columns)), copy=False)
        table.columns = _EXPLAINED_COLUMNS.view() if explain else _COLUMNS.view()  # new names take as long as a search
        return table

    def _explain(self, queries: Any, owners: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The dicts are empty for embedders and hashing, whose columns have no names."""
        explanations: list[dict[str, float]] = [{} for _ in rows]
        if len(rows) and isinstance(scorer := self._scorer, TermScorer):
            hits, terms, parts = scorer.contributions(queries, owners, rows, self._catalog.alive)
            for hit, name, part in zip(hits.tolist(), scorer.term_names(terms) or (), parts.tolist(), strict=False):
                explanations[hit][name] = part
        return np.array(explanations, object)

    def _to_state(self) -> State:
        scorer = self._current_scorer()
        return {
            "params": {"vectorizer": self.vectorizer if scorer is None else None, "analyzer": self.analyzer},
            "catalog": self._catalog.state(),
            "scorer": None if scorer is None else scorer.state(self._catalog.alive),
            "refit_params": self._refit_params,
        }

    @classmethod
    def _from_state(cls, state: State) -> Self:
        index = cls(**state["params"])
        index._restore(state)
        return index

    def _restore(self, state: State) -> None:
        catalog, scorer, refit_params = Catalog.from_state(state["catalog"]), state["scorer"], state["refit_params"]
        if scorer is None:
            require(not catalog.n_rows, "the index has documents and nothing to search them by")
        elif "vectorizer" in scorer:
            self._scorer = scorer_from_state(scorer, catalog.n_rows)
            self.vectorizer = Vectorizer(**refit_params) if refit_params else self._scorer.vectorizer
        else:
            self._scorer = Bm25Scorer.from_state(scorer, catalog.n_rows)
        self._catalog, self._refit_params = catalog, refit_params


def _detached(vectorizer: Any) -> Any:
    """A copy that shares the fitted arrays, which fitting replaces rather than changes."""
    twin = copy.copy(vectorizer)
    if hasattr(twin, "steps"):
        twin.steps = [(name, _detached(step)) for name, step in twin.steps]
    return twin
