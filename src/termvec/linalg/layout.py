"""A map of a few thousand vectors on which neighbours stay near: t-SNE with equal pulls to the nearest neighbours.

Every pair repels exactly. At this size, vectorised brute force is quicker than a tree.
"""

import numpy as np
from scipy import sparse

from termvec.linalg.dense_search import dense_top_k
from termvec.linalg.matrices import SparseRows, as_matrix, sparse_rows, unit_rows
from termvec.linalg.svd import truncated_svd
from termvec.runtime.jit import kernel

NEIGHBORS = 15
STEPS = 250
_EARLY_STEPS, _EARLY_PULL, _LATE_PULL = 80, 12, 1.5  # strong pulls first gather the groups, which then spread
_MOMENTUM = 0.8
_LONGEST_STEP = 2.0


def layout(vectors: np.ndarray) -> np.ndarray:
    """Coordinates (rows, 2) for the rows of a dense matrix, by cosine. Time grows with the square of the rows."""
    count = len(vectors)
    if count < 3:
        return np.eye(count, 2, dtype=np.float32)
    vectors = unit_rows(as_matrix(vectors))
    points, pulls = _start(vectors), _pulls(vectors)
    velocity, forces = np.zeros_like(points), np.empty((2, *points.shape), np.float32)
    attraction, repulsion = forces
    for step in range(STEPS):
        strength = _EARLY_PULL if step < _EARLY_STEPS else _LATE_PULL
        closeness = _find_forces(points, pulls, attraction, repulsion) - count  # less each point's own
        velocity *= _MOMENTUM
        velocity += attraction + repulsion * (count / (closeness * strength))
        points += velocity.clip(-_LONGEST_STEP, _LONGEST_STEP, out=velocity)
    return points.T


def _start(vectors: np.ndarray) -> np.ndarray:
    """The two principal components, as (2, rows), with a little noise to part equal rows."""
    random = np.random.default_rng(0)
    points = random.normal(0, 1e-3, (2, len(vectors))).astype(np.float32)
    axes = min(2, vectors.shape[1])
    points[:axes] += truncated_svd(vectors, axes, True, 0.05, random).scores.T
    return points


def _pulls(vectors: np.ndarray) -> SparseRows:
    """Symmetric links to each row's neighbours, which add up to 1 for the average row."""
    count = len(vectors)
    neighbors, _ = dense_top_k(vectors, vectors, min(NEIGHBORS, count // 4 + 1) + 1)  # one of them is the row itself
    weights = np.full(neighbors.size, 0.5 / neighbors.shape[1])
    links = sparse.csr_matrix((weights, neighbors.ravel(), np.arange(count + 1) * neighbors.shape[1]), (count, count))
    return sparse_rows(links + links.T)


@kernel(fastmath=True)
def _find_forces(points: np.ndarray, pulls: SparseRows, attraction: np.ndarray, repulsion: np.ndarray) -> float:
    """Fill the forces, which are (2, rows) like `points`, and return the closeness of all pairs."""
    xs, ys = points[0], points[1]
    one, total = np.float32(1), 0.0
    for own in range(len(xs)):
        x, y = xs[own], ys[own]
        push_x = push_y = pull_x = pull_y = near = np.float32(0)
        for other in range(len(xs)):
            dx, dy = x - xs[other], y - ys[other]
            closeness = one / (one + dx * dx + dy * dy)
            near += closeness
            push_x += closeness * closeness * dx
            push_y += closeness * closeness * dy
        for link in range(pulls.indptr[own], pulls.indptr[own + 1]):
            dx, dy = xs[pulls.indices[link]] - x, ys[pulls.indices[link]] - y
            pull = pulls.data[link] / (one + dx * dx + dy * dy)
            pull_x += pull * dx
            pull_y += pull * dy
        attraction[0, own], attraction[1, own] = pull_x, pull_y
        repulsion[0, own], repulsion[1, own] = push_x, push_y
        total += float(near)
    return total
