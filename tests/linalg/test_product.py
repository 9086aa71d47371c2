import numpy as np
import pytest
from scipy import sparse

import termvec as tv
from termvec.linalg import product as module
from termvec.linalg.matrices import SparseRows, as_matrix
from termvec.linalg.product import product

X = as_matrix(sparse.random(60, 40, density=0.08, random_state=0))


@pytest.mark.parametrize("width", [0, 1, 5, 15, 16, 17, 32, 33, 64, 65, 100, 128, 129, 300])
def test_equals_scipy_at_every_width(width):
    dense = np.random.default_rng(width).normal(size=(40, width))
    np.testing.assert_allclose(product(X, dense), X @ dense, atol=1e-5)
    np.testing.assert_allclose(product(X.toarray(), dense), X @ dense, atol=1e-5)


def test_threads_change_nothing(monkeypatch):
    dense = np.random.default_rng(0).normal(size=(40, 20))
    alone = product(X, dense)
    monkeypatch.setattr(module, "VECTORS_PER_TASK", 10)
    with tv.threads(3):
        np.testing.assert_array_equal(product(X, dense), alone)


def test_rows_may_repeat_indices_in_any_order():
    rows = SparseRows(np.array([0, 3, 3]), np.array([1, 0, 1], np.int32), np.array([1, 2, 3], np.float32))
    assert product(rows, np.array([[1, 10], [100, 1000]])).tolist() == [[402, 4020], [0, 0]]


def test_mismatched_shapes_never_reach_the_kernel():
    with pytest.raises(ValueError, match="shapes"):
        product(X, np.ones((39, 4)))
