import numpy as np
import pytest
from scipy import sparse

from termvec.linalg.matrices import sparse_rows
from termvec.linalg.postings import Postings, values_at
from termvec.runtime.errors import ModelFileError


def test_rows_appended_in_pieces_equal_the_transposed_matrix():
    X = sparse.random(200, 30, density=0.2, random_state=0, format="csr", dtype=np.float32)
    postings = Postings.empty()
    for first in range(0, 200, 7):
        postings.append(sparse_rows(X[first : first + 7]), 30)
    kept = np.arange(200) % 3 > 0
    expected = X[kept].tocsc()
    for ours, theirs in zip(postings.select(kept), (expected.indptr, expected.indices, expected.data), strict=True):
        np.testing.assert_array_equal(ours, theirs)
    rows, terms = np.indices(X.shape).reshape(2, -1)
    np.testing.assert_array_equal(values_at(postings.lists, terms, rows), X.toarray().ravel())


def test_appending_row_by_row_seldom_copies_the_lists():
    postings, row, copies = Postings.empty(), sparse_rows(sparse.csr_matrix(np.ones((1, 3)))), 0
    for _ in range(2000):
        before = postings.lists.starts[:1].tolist()
        postings.append(row, 3)
        copies += postings.lists.starts[:1].tolist() != before
    assert copies < 25


@pytest.mark.parametrize("rows", [[1, 0], [0, 0], [0, 2], [-1, 0]])
def test_saved_rows_must_rise_and_exist(rows):
    state = {"offsets": np.array([0, 2]), "rows": np.array(rows, np.int32), "values": np.ones(2, np.float32)}
    with pytest.raises(ModelFileError):
        Postings.from_state(state, 2, 1)
