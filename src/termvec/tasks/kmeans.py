"""K-means by cosine, on a matrix."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin

from termvec.linalg.blas import one_blas_thread
from termvec.linalg.estimator import MatrixEstimator, check_positive, seed_of
from termvec.linalg.matrices import Matrix, column_norms, row_norms, unit_rows
from termvec.linalg.product import product
from termvec.runtime.errors import InputError, check_integer, warn
from termvec.runtime.memory import check_memory
from termvec.runtime.state import State, checked_array
from termvec.tasks.moves import add_rows
from termvec.tasks.partitioning import UnitRows, find_partition, objective

NO_CLUSTER = -1


class SphericalKMeans(ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin, MatrixEstimator):
    """Groups the rows of a sparse or dense matrix by direction, so that a row's length does not matter.

    Parameters
    ----------
    n_clusters : How many groups; at most the number of rows that are not all zero.
    random_state : Seeds the starting centres. The number of threads never changes the result.
    n_init : Start this many times, and keep the best result.
    max_iter : The most rounds over the rows in one start.
    tol : Stop once a round raises the objective by less than this share.

    Attributes
    ----------
    labels_ : Each row's cluster, numbered from 0 by falling size. A row of zeros has no direction, and gets -1.
    cluster_centers_ : float32 (clusters, features), of unit length.
    similarity_ : Each row's cosine to its centre.
    objective_ : The mean of those cosines, rows of zeros aside.
    n_iter_ : The rounds that the best start took.
    """

    def __init__(
        self, n_clusters: int = 8, random_state: Any = 0, n_init: int = 1, max_iter: int = 100, tol: float = 1e-4
    ) -> None:
        self.n_clusters = n_clusters
        self.random_state = random_state
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol

    def fit(self, X: Any, y: Any = None) -> Self:
        for name in ("n_clusters", "n_init", "max_iter"):
            check_integer(name, getattr(self, name), 1)
        check_positive("tol", self.tol)
        matrix, clusters = self._checked_matrix(X, reset=True), int(self.n_clusters)
        usable = row_norms(matrix) > 0
        _check_size(clusters, usable, matrix.shape[1])
        rows = UnitRows(unit_rows(matrix if usable.all() else matrix[usable]))
        random = np.random.default_rng(seed_of(self.random_state))
        with one_blas_thread():
            starts = (find_partition(rows, clusters, self.max_iter, self.tol, random) for _ in range(self.n_init))
            partition, self.n_iter_ = max(starts, key=lambda start: objective(start[0]))
            centers = cluster_sums(rows.matrix, partition.labels, clusters)  # afresh, free of every move's rounding
            centers /= column_norms(centers).astype(np.float32).clip(np.finfo(np.float32).tiny)
            found = rows.map_dots(centers, lambda _, cosines: (cosines.argmax(axis=1), cosines.max(axis=1)))
        labels, cosines = map(np.concatenate, zip(*found, strict=True))

        sizes = np.bincount(labels, minlength=clusters)
        order = np.argsort(-sizes, kind="stable")
        self.cluster_centers_ = centers.take(order, axis=1).T
        self.labels_ = np.full(len(usable), NO_CLUSTER, np.int32)
        self.labels_[usable] = order.argsort()[labels]
        self.similarity_ = np.zeros(len(usable), np.float32)
        self.similarity_[usable] = cosines.clip(-1, 1)
        self.objective_ = float(cosines.mean(dtype=np.float64))
        if not sizes.all():
            warn(
                f"The documents are so alike that they fill only {np.count_nonzero(sizes):,} of {clusters:,} clusters."
            )
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The cluster whose centre is nearest to each row, or -1 for a row of zeros."""
        matrix = self._checked_matrix(X, reset=False)
        labels = product(unit_rows(matrix), self.cluster_centers_.T).argmax(axis=1).astype(np.int32)
        labels[row_norms(matrix) == 0] = NO_CLUSTER
        return labels

    def transform(self, X: Any) -> np.ndarray:
        """Each row's distance from each centre, as 1 - cosine."""
        return 1 - self._cosines(X)

    def score(self, X: Any, y: Any = None) -> float:
        """The mean cosine of the rows to their nearest centres."""
        return float(self._cosines(X).max(axis=1).mean(dtype=np.float64))

    def _cosines(self, X: Any) -> np.ndarray:
        return product(unit_rows(self._checked_matrix(X, reset=False)), self.cluster_centers_.T).clip(-1, 1)

    @property
    def _n_features_out(self) -> int:
        return len(self.cluster_centers_)

    def _to_state(self) -> State:
        results = {name: getattr(self, f"{name}_") for name in ("labels", "similarity", "objective", "n_iter")}
        return self._base_state() | results | {"centers": self.cluster_centers_.T}

    @classmethod
    def _from_state(cls, state: State) -> Self:
        centers = checked_array(state, "centers", np.float32, (None, None))
        model = cls._from_base_state(state, len(centers))
        model.cluster_centers_ = centers.T
        model.labels_ = checked_array(state, "labels", np.int32, within=range(NO_CLUSTER, centers.shape[1]))
        model.similarity_ = checked_array(state, "similarity", np.float32, model.labels_.shape)
        model.objective_, model.n_iter_ = float(state["objective"]), int(state["n_iter"])
        return model


def _check_size(clusters: int, usable: np.ndarray, columns: int) -> None:
    count = int(usable.sum())
    if count == 0:
        raise InputError("Every document is empty (a row of zeros), so there is nothing to cluster.")
    if clusters > count:
        which = "document" + "s" * (count > 1) + ("" if usable.all() else " with any terms")
        raise InputError(f"Cannot make {clusters:,} clusters from {count:,} {which}. Ask for at most {count:,}.")
    check_memory(3 * 4 * clusters * columns, f"{clusters:,} centres of {columns:,} features", "Use fewer of either.")


def cluster_sums(matrix: Matrix, labels: np.ndarray, clusters: int) -> np.ndarray:
    """Each cluster's rows added up, as (columns, clusters)."""
    sums, members = np.zeros((matrix.shape[1], clusters), np.float32), np.flatnonzero(labels != NO_CLUSTER)
    add_rows(UnitRows(matrix).arrays, members, labels[members], np.float32(1), sums)
    return sums
