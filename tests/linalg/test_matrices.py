import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from termvec.linalg.matrices import as_matrix, row_norms, unit_rows
from termvec.runtime.errors import InputError

VALUES = [[3, 0, 4], [0, 0, 0], [0, 2, 0]]
FORMS = [list, np.asfortranarray, pd.DataFrame, sparse.csr_matrix, sparse.csc_array, sparse.coo_array, sparse.lil_array]


def dense(matrix):
    return matrix.toarray() if sparse.issparse(matrix) else matrix


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_rows(form):
    matrix = as_matrix(form(VALUES))
    assert matrix.dtype == np.float32
    assert dense(matrix).tolist() == VALUES
    assert row_norms(matrix).tolist() == [5, 0, 2]
    np.testing.assert_allclose(dense(unit_rows(matrix)), [[0.6, 0, 0.8], [0, 0, 0], [0, 1, 0]], rtol=1e-6)


def test_a_canonical_matrix_is_not_copied():
    X = sparse.csr_matrix(VALUES, dtype=np.float32)
    assert as_matrix(X) is X


def test_repeats_are_summed_without_changing_the_input():
    X = sparse.csr_matrix((np.float32([1, 2, 4]), [2, 0, 2], [0, 3]), shape=(1, 3))
    matrix = as_matrix(X)
    assert (matrix.indices.tolist(), matrix.data.tolist()) == ([0, 2], [2, 5])
    assert (X.indices.tolist(), X.data.tolist()) == ([2, 0, 2], [1, 2, 4])


@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_extreme_rows_reach_unit_length(scale):
    np.testing.assert_allclose(unit_rows(as_matrix([[3 * scale, 4 * scale]])), [[0.6, 0.8]], rtol=1e-6)


@pytest.mark.parametrize("form", [sparse.csr_matrix, sparse.csc_matrix])
@pytest.mark.parametrize("part, place, value", [("indices", 0, 3), ("indices", 2, -1), ("indptr", 1, 9)])
def test_indices_outside_the_matrix_are_refused(form, part, place, value):
    X = form(VALUES)
    getattr(X, part)[place] = value
    with pytest.raises(InputError, match="malformed"):
        as_matrix(X)


@pytest.mark.parametrize(
    "X, message",
    [
        ([[np.nan]], "NaN"),
        (sparse.csr_matrix([[1e300]]), "too large"),
        ([1.0, 2.0], "two dimensions"),
        (["red fox"], "Vectorizer"),
        (pd.Series(["red fox"]), "Vectorizer"),
        ([[1j]], "real numbers"),
        ([[1, 2]], "2 columns where 1"),
    ],
)
def test_bad_input_names_the_cause(X, message):
    with pytest.raises(InputError, match=message):
        as_matrix(X, columns=1)
