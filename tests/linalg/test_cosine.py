import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics.pairwise import cosine_similarity

import termvec as tv
from termvec.linalg import copies, cosine, dense_search, hits, sparse_search
from termvec.linalg.prefix_join import PrefixJoin
from termvec.runtime.errors import InputError

FORMS = [sparse.csr_matrix, np.asarray]


def zipf_rows(rng, count, width=150, terms=12, signed=False):
    """Rows with frequent and rare terms, among them copies and zero rows."""
    rows = np.zeros((count, width))
    for row in rows:
        columns = (rng.zipf(1.25, rng.integers(0, terms)) - 1) % width
        row[columns] = rng.integers(1, 4, len(columns)) * np.log(2 + columns)
    rows[rng.integers(0, count, count // 8)] = rows[rng.integers(0, count, count // 8)]
    return rows * rng.choice([-1, 1], rows.shape) if signed else rows


def assert_best(result, X, Y, k, threshold):
    truth = cosine_similarity(X, Y)
    if Y is None:
        np.fill_diagonal(truth, -9)
    assert result.shape == truth.shape and result.dtype == np.float32 and result.has_canonical_format
    for row, cosines in enumerate(truth):
        own = slice(*result.indptr[row : row + 2])
        np.testing.assert_allclose(result.data[own], cosines[result.indices[own]], atol=1e-6)
        least = 1e-6 if threshold == 0 else threshold - 1e-9
        expected = np.sort(cosines[cosines >= least])[::-1][:k]
        np.testing.assert_allclose(
            np.sort(result.data[own][result.data[own] >= least - 5e-7])[::-1], expected, atol=1e-6
        )


@pytest.fixture
def small_pieces(monkeypatch):
    """Makes small inputs cross the edges of blocks, tiles, tasks and buffers."""
    monkeypatch.setattr(sparse_search, "BLOCK_ROWS", 64)
    monkeypatch.setattr(sparse_search, "SHORT_QUERY_BLOCK_ROWS", 192)
    monkeypatch.setattr(sparse_search, "LEAST_WORK_PER_TASK", 1 << 14)
    monkeypatch.setattr(dense_search, "TILE_SCORES", 3000)
    monkeypatch.setattr(dense_search, "QUERIES_PER_TASK", 40)
    monkeypatch.setattr(hits, "_SPARE_KEYS", 16)
    monkeypatch.setattr(cosine, "ROWS_PER_TASK", 50)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("seed", range(24))
def test_top_k_equals_brute_force(seed, form, small_pieces):
    rng = np.random.default_rng(seed)
    shape = {"terms": [4, 12, 90][seed % 3], "signed": seed % 4 == 3}
    X = zipf_rows(rng, rng.integers(1, 300), **shape)
    Y = zipf_rows(rng, rng.integers(1, 400), **shape) if seed % 2 else None
    k, threshold = [1, 3, 20, None, 1000][seed % 5], rng.choice([0, 0, 0, 0.3, 0.8, 1, -0.2, -1])
    assert_best(tv.top_k(form(X), Y if Y is None else form(Y), k, threshold), X, Y, k, threshold)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("k", "threshold", "within"), [(1, 0, True), (3, 0.8, True), (2, -1, True), (2, 0, False)])
def test_leaving_out_surplus_copies_changes_nothing(form, k, threshold, within, monkeypatch):
    rng = np.random.default_rng(0)
    X = form(zipf_rows(rng, 30)[rng.integers(0, 30, 300)])
    Y = None if within else X[::-1]
    expected = tv.top_k(X, Y, k, threshold)
    for module in (copies, cosine):
        monkeypatch.setattr(module, "FEW_COPIES", 2)
    assert len(copies.surplus_copies(cosine.as_matrix(X), k + 1)) > 100
    found = tv.top_k(X, Y, k, threshold)
    assert found.indices.tolist() == expected.indices.tolist() and found.indptr.tolist() == expected.indptr.tolist()
    np.testing.assert_allclose(found.data, expected.data, atol=1e-6)


@pytest.mark.parametrize("seed", range(12))
def test_prefix_join_equals_brute_force(seed, small_pieces, monkeypatch):
    monkeypatch.setattr(PrefixJoin, "is_quicker_than_scanning", lambda self: True)
    rng = np.random.default_rng(seed)
    shape = {"terms": [6, 14, 250][seed % 3], "signed": seed % 5 == 0}
    X, Y = zipf_rows(rng, 250, **shape), zipf_rows(rng, 300, **shape) if seed % 2 else None
    k, threshold = [None, 2][seed // 6], [0.5, 0.65, 0.8, 1][seed % 4]
    assert_best(tv.top_k(sparse.csr_matrix(X), Y, k, threshold), X, Y, k, threshold)


def test_very_sparse_rows():
    X = sparse.random(900, 4000, density=0.0008, random_state=0, format="csr")
    assert_best(tv.top_k(X, k=2), X, None, 2, 0)


@pytest.mark.parametrize("form", FORMS)
def test_a_row_is_not_its_own_neighbour_and_ties_go_to_the_lowest(form):
    assert tv.top_k(form([[1, 2]] * 3), k=1).indices.tolist() == [1, 0, 0]
    copies = np.tile(np.random.default_rng(0).random(77), (333, 1))
    assert tv.top_k(form(copies), k=2).indices.tolist() == [1, 2, 0, 2] + [0, 1] * 331


@pytest.mark.parametrize("form", FORMS)
def test_cosines_equal_to_the_threshold_are_kept(form):
    assert tv.top_k(form([[1, 1, 0], [0, 1, 1]]), threshold=0.5).nnz == 2
    long_rows = np.random.default_rng(0).integers(1, 3, (20, 30_000))
    assert tv.top_k(form(long_rows), form(long_rows * 3), k=None, threshold=1).indices.tolist() == list(range(20))


@pytest.mark.parametrize("form", FORMS)
def test_threads_change_nothing(form, small_pieces):
    X = form(zipf_rows(np.random.default_rng(0), 500, terms=40))
    results = []
    for count in (1, 3):
        with tv.threads(count):
            results.append((tv.top_k(X).toarray(), tv.top_k(X, threshold=0.9).toarray(), tv.similarity(X)))
    np.testing.assert_array_equal(*results)


@pytest.mark.parametrize("form", FORMS)
def test_similarity(form, small_pieces):
    rng = np.random.default_rng(1)
    X, Y = zipf_rows(rng, 170, signed=True), zipf_rows(rng, 301)
    np.testing.assert_allclose(tv.similarity(form(X), Y), cosine_similarity(X, Y), atol=1e-6)
    within = tv.similarity(form(X))
    np.testing.assert_allclose(within, cosine_similarity(X), atol=1e-6)
    assert (within == within.T).all() and abs(within).max() == 1
    assert (within.diagonal() == X.any(axis=1)).all()


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("shapes", [((0, 3), (2, 3)), ((2, 3), (0, 3)), ((2, 3), (4, 3)), ((2, 0), (4, 0))])
def test_nothing_to_compare(form, shapes):
    X, Y = (form(np.zeros(shape)) for shape in shapes)
    expected = np.zeros((X.shape[0], Y.shape[0]))
    np.testing.assert_array_equal(tv.top_k(X, Y).toarray(), expected, strict=False)
    np.testing.assert_array_equal(tv.similarity(X, Y), expected, strict=False)


def test_billions_of_empty_columns_cost_nothing():
    X = sparse.csr_matrix(([3.0, 4.0, 1.0], [7, 2**31 - 2, 7], [0, 2, 3]), (2, 2**31 - 1))
    np.testing.assert_allclose(tv.top_k(X, X[1]).toarray(), [[0.6], [1]])


def test_a_matrix_too_large_is_refused_with_its_size():
    with pytest.raises(InputError, match="16,000.0 GB.*top_k"):
        tv.similarity(sparse.csr_matrix((2_000_000, 5)))


def test_an_answer_too_large_is_refused(monkeypatch):
    monkeypatch.setattr(hits, "_KEYS_PER_TASK", 100)
    monkeypatch.setattr(hits, "available_memory", lambda: 10_000)
    with pytest.raises(InputError, match="Raise the threshold"):
        tv.top_k(np.ones((100, 2)), k=None)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 0}, "k must"),
        ({"k": 2.5}, "k must"),
        ({"threshold": 80}, "from -1 to 1"),
        ({"threshold": np.nan}, "from -1 to 1"),
        ({"Y": np.ones((2, 5))}, "5 columns"),
        ({"Y": [[np.nan, 1]]}, "NaN"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(InputError, match=message):
        tv.top_k(np.ones((2, 2)), **options)
