"""Telling ratings from category codes, by whether the classes' texts line up in the order of their numbers."""

from itertools import combinations

import numpy as np

from termvec.linalg.matrices import Matrix

# For three classes, the squared distance between the outer two over the sum of the two steps: 2 on a straight line,
# about 1 for star ratings, and 0.5 for unrelated classes, which are all equally far apart.
LEAST_STRAIGHTNESS = 0.8
LEAST_TREND = 3.5  # standard errors, as distances between classes that do not differ are only noise


def class_means(matrix: Matrix, codes: np.ndarray, n_classes: int) -> np.ndarray:
    """The mean row of each class, as (columns, classes)."""
    members = codes[:, None] == np.arange(n_classes)
    return matrix.T @ (members / np.maximum(members.sum(axis=0), 1)).astype(matrix.dtype)


def follows_order(likeness: np.ndarray, codes: np.ndarray) -> bool:
    """Whether the classes lie along a line, in an order that no swap of neighbours would straighten.

    `likeness` (rows, classes) holds the dot products of held-out rows with the `class_means` of other rows. Unlike
    distances between the means themselves, those give distances that sampling noise does not inflate.
    """
    seen, codes, counts = np.unique(codes, return_inverse=True, return_counts=True)
    likeness = likeness[:, seen].astype(np.float64)
    if len(counts) < 3 or not _has_trend(likeness, codes, counts):
        return False
    products = class_means(likeness, codes, len(counts))
    distances = products.diagonal()[:, None] + products.diagonal() - products - products.T
    triples = np.array(list(combinations(range(len(counts)), 3))).T

    def surplus(order: np.ndarray) -> float:
        """Above zero if the classes are straight enough in this order. Rare classes count for less."""
        low, middle, high = order[triples]
        steps = distances[low, middle] + distances[middle, high]
        return counts[order[triples]].min(axis=0) @ (distances[low, high] - LEAST_STRAIGHTNESS * steps)

    given = np.arange(len(counts))
    swaps = [np.r_[given[:first], first + 1, first, given[first + 2 :]] for first in given[:-1]]
    return bool(surplus(given) > max(0, *map(surplus, swaps)))


def _has_trend(likeness: np.ndarray, codes: np.ndarray, counts: np.ndarray) -> bool:
    """Whether rows with higher labels look more like the higher classes."""
    heights = likeness @ (counts * (np.arange(len(counts)) - codes.mean()))
    return heights.std() > 0 and np.corrcoef(heights, codes)[0, 1] * np.sqrt(len(codes)) > LEAST_TREND
