"""Documents in groups, each told by its size, its distinctive terms and its most typical members."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from termvec.dense.lsa import LSA
from termvec.linalg.layout import layout
from termvec.linalg.matrices import Matrix, largest, row_norms, unit_rows
from termvec.runtime.errors import InputError, check_integer
from termvec.sparse.vectorizer import Vectorizer
from termvec.tasks.kmeans import NO_CLUSTER, SphericalKMeans, cluster_sums
from termvec.tasks.vectorizing import check_vectorizer, fit_and_vectorize, read_once
from termvec.text.corpus import as_corpus
from termvec.text.documents import Documents, as_documents

# Unlike the usual idf, this one falls to zero for the commonest words, which acts as a stop list in any language.
WEIGHTING: dict[str, Any] = {"weighting": "tfidf-textbook", "sublinear_tf": True, "norm": "l2"}
TERMS_SHOWN = 8
TYPICAL_SHOWN = 3
MAX_MAPPED = 20_000
_MAP_COMPONENTS = 30


@dataclass(eq=False, repr=False)
class Clustering:
    """What `cluster` found. `Report(clustering)` draws it.

    Attributes
    ----------
    labels : Each document's cluster, numbered from 0 by falling size; -1 if it has no terms.
    similarity : Each document's cosine to its cluster's centre.
    table : A row for each cluster: cluster, size, terms (the most distinctive first) and typical (a list of texts).
    model : The vectorizer and the `SphericalKMeans` as a Pipeline, which `predict`s for new documents and can be saved.
    """

    labels: np.ndarray
    similarity: np.ndarray
    table: pd.DataFrame
    model: Pipeline
    _documents: Documents = field(kw_only=True)
    _vectors: Matrix = field(kw_only=True)

    def to_frame(self) -> pd.DataFrame:
        """A row for each document: its cluster, that cluster's terms, and its similarity to the centre."""
        terms = np.array([*self.table["terms"], ""], object)[self.labels]
        return pd.DataFrame({"cluster": self.labels, "cluster_terms": terms, "similarity": self.similarity})

    def map(self, max_documents: int = 3000) -> pd.DataFrame:
        """Places on a plane, where neighbours are alike: columns document, cluster, x, y and text.

        Beyond `max_documents`, a fixed random sample is placed, with at least one document of each cluster that fits.
        """
        check_integer("max_documents", max_documents, 1, MAX_MAPPED)
        shuffled = np.random.default_rng(0).permutation(np.flatnonzero(self.labels != NO_CLUSTER))
        _, firsts = np.unique(self.labels[shuffled], return_index=True)
        rows = np.sort(np.concatenate([shuffled[firsts], np.delete(shuffled, firsts)])[:max_documents])
        sample = unit_rows(self._vectors[rows])
        # Likeness to the centres draws each cluster together, and a document's own vector places it within.
        distances = self.model[-1].transform(sample)
        own = LSA(min(_MAP_COMPONENTS, *sample.shape), center=True).fit_transform(sample)
        x, y = layout(np.hstack([unit_rows(distances.mean(axis=1, keepdims=True) - distances), unit_rows(own)])).T
        texts = self._documents[rows].texts()
        return pd.DataFrame({"document": rows, "cluster": self.labels[rows], "x": x, "y": y, "text": texts})

    def __repr__(self) -> str:
        return f"Clustering of {len(self.labels):,} documents\n{self.table.iloc[:, :3].to_string(index=False)}"


def cluster(documents: Any, n_clusters: int = 8, vectorizer: Any = None, random_state: Any = 0) -> Clustering:
    """Group documents by what they are about, with k-means on their cosines.

    Parameters
    ----------
    documents : Strings, lists of tokens, or a `Corpus`, which is the way to choose an analyzer.
    n_clusters : How many groups; at most the number of documents with any terms.
    vectorizer : Any vectorizer, embedder or Pipeline. A fitted one is used as it is; of any other, a copy is fitted.
        The default is TF-IDF of words.
    random_state : Seeds the starting centres.
    """
    check_integer("n_clusters", n_clusters, 1)
    check_vectorizer(vectorizer)
    source = read_once(documents)
    if not len(source):
        raise InputError("There are no documents to cluster.")
    vectorizer, vectors = _weigh_words(source) if vectorizer is None else fit_and_vectorize(vectorizer, source)
    model = SphericalKMeans(n_clusters, random_state).fit(vectors)
    labels, similarity = model.labels_, model.similarity_

    has_words = isinstance(vectorizer, Vectorizer) and vectorizer.unit == "word" and vectorizer.n_features is None
    words, weights = (vectorizer, vectors) if has_words else _weigh_words(source)
    terms = _distinctive_terms(words, weights, labels)
    documents, sizes = as_documents(source), np.bincount(labels[labels != NO_CLUSTER])
    by_typicality = np.lexsort((-similarity, labels))[len(labels) - sizes.sum() :]
    typical = [_distinct_texts(documents, rows) for rows in np.split(by_typicality, sizes.cumsum()[:-1])]
    table = pd.DataFrame({"cluster": range(len(sizes)), "size": sizes, "terms": terms, "typical": typical})
    pipeline = Pipeline([("vectorizer", vectorizer), ("clusters", model)])
    return Clustering(labels, similarity, table, pipeline, _documents=documents, _vectors=vectors)


def _weigh_words(documents: Any) -> tuple[Vectorizer, Matrix]:
    corpus, vectorizer = as_corpus(documents), Vectorizer(**WEIGHTING)
    vectors = vectorizer.fit_transform(corpus)
    # A word that is in every document weighs nothing, which must not leave a document of such words out.
    if not vectorizer.idf_.all() and not row_norms(vectors).all():
        vectors = vectorizer.set_params(weighting="tfidf").fit_transform(corpus)
    return vectorizer, vectors


def _distinctive_terms(vectorizer: Vectorizer, vectors: Matrix, labels: np.ndarray) -> list[str]:
    """For each cluster, the terms whose mean weight in it most exceeds their mean weight in the other clusters."""
    sizes = np.bincount(labels[labels != NO_CLUSTER])
    sums = cluster_sums(unit_rows(vectors), labels, len(sizes))
    total = sums.sum(axis=1)
    leads = (own / size - (total - own) / max(sizes.sum() - size, 1) for own, size in zip(sums.T, sizes, strict=True))
    return [", ".join(vectorizer.term_names(largest(lead, TERMS_SHOWN))) for lead in leads]


def _distinct_texts(documents: Documents, rows: np.ndarray) -> list[str]:
    """The first few texts of these rows, without copies."""
    count = TYPICAL_SHOWN
    while len(texts := dict.fromkeys(documents[rows[:count]].texts())) < TYPICAL_SHOWN and count < len(rows):
        count *= 4
    return list(texts)[:TYPICAL_SHOWN]
