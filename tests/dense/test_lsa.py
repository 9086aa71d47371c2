import numpy as np
import pytest
from scipy import sparse
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.exceptions import NotFittedError
from sklearn.utils.estimator_checks import check_estimator

import termvec as tv
from termvec.linalg import lanczos
from termvec.runtime.errors import InputError


def texts_like(rows, columns, seed=0):
    """Counts of words whose frequencies fall as in text."""
    random = np.random.default_rng(seed)
    odds = 1 / np.arange(1, columns + 1)
    return sparse.csr_matrix(random.multinomial(30, odds / odds.sum(), rows).astype(np.float32))


def exact_values(X, count, center=False):
    dense = X.toarray().astype(np.float64)
    return np.linalg.svd(dense - center * dense.mean(axis=0), compute_uv=False)[:count]


@pytest.mark.parametrize("shape", [(60, 40), (40, 60), (420, 330), (330, 420)])
@pytest.mark.parametrize("center", [False, True])
@pytest.mark.parametrize("dense", [False, True])
def test_equals_the_exact_decomposition(shape, center, dense):
    X = texts_like(*shape)
    peer = (PCA(8, svd_solver="full") if center else TruncatedSVD(8, algorithm="arpack")).fit(X.toarray().astype(float))
    given = X.toarray() if dense else X
    model = tv.LSA(8, center=center, tol=1e-5)
    scores = model.fit_transform(given)
    for name in ("singular_values_", "explained_variance_", "explained_variance_ratio_"):
        np.testing.assert_allclose(getattr(model, name), getattr(peer, name), rtol=1e-4)
    np.testing.assert_allclose(model.components_, peer.components_, atol=1e-3)
    np.testing.assert_allclose(scores, peer.transform(X.toarray()), atol=1e-2)
    np.testing.assert_allclose(model.transform(given), scores, atol=1e-4)
    np.testing.assert_allclose(model.inverse_transform(scores), peer.inverse_transform(scores), atol=1e-2)


@pytest.mark.parametrize("count", [2, 20, 70])
def test_defaults_are_as_accurate_as_scikit_learns(count):
    X = texts_like(1200, 900)
    exact = exact_values(X, count)
    ours, theirs = (model.fit(X).singular_values_ for model in (tv.LSA(count), TruncatedSVD(count, random_state=0)))
    assert abs(ours / exact - 1).max() <= abs(theirs / exact - 1).max() + 1e-5


def test_every_copy_of_a_repeated_singular_value_is_found():
    X = sparse.block_diag([sparse.eye(40) * 60, texts_like(400, 400)], format="csr")
    np.testing.assert_allclose(tv.LSA(50).fit(X).singular_values_, exact_values(X, 50), rtol=1e-3)


@pytest.mark.parametrize("shape", [(30, 20), (400, 300), (300, 400)])
def test_components_beyond_the_rank_are_zero(shape):
    X = texts_like(3, shape[1])[np.arange(shape[0]) % 3]
    model = tv.LSA(6).fit(X)
    np.testing.assert_allclose(model.singular_values_[:3], exact_values(X, 3), rtol=1e-5)
    assert not model.singular_values_[3:].any() and not model.components_[3:].any()


@pytest.mark.parametrize("center, value", [(False, 0), (True, 0), (True, 0.3)])
def test_a_matrix_with_nothing_to_explain_gives_zeros(center, value):
    model = tv.LSA(2, center=center)
    assert not model.fit_transform(sparse.csr_matrix(np.full((300, 310), value))).any()
    assert not model.explained_variance_ratio_.any()


@pytest.mark.parametrize("scale", [1e-25, 1e25])
def test_the_scale_of_the_values_does_not_matter(scale):
    X = texts_like(300, 320)
    np.testing.assert_allclose(tv.LSA(4).fit(X * scale).singular_values_, exact_values(X, 4) * scale, rtol=1e-4)


def test_threads_change_nothing(monkeypatch):
    monkeypatch.setattr(lanczos, "ROWS_PER_PIECE", 64)
    monkeypatch.setattr(lanczos, "_WORTH_THREADS", 0)
    X = texts_like(400, 300)
    with tv.threads(1):
        alone = tv.LSA(5).fit_transform(X)
    with tv.threads(3):
        np.testing.assert_array_equal(tv.LSA(5).fit_transform(X), alone)


def test_top_terms_are_the_heaviest_of_either_sign():
    table = tv.LSA(1).fit([[3, 0, -4]]).top_terms(["ant", "bee", "cow"])
    assert table.term.tolist() == ["cow", "ant"]
    np.testing.assert_allclose(table.weight, [0.8, -0.6], rtol=1e-6)


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: tv.LSA().fit(np.eye(3)), "at most 3"),
        (lambda: tv.LSA(0).fit(np.eye(3)), "n_components"),
        (lambda: tv.LSA(1, random_state="x").fit(np.eye(3)), "random_state"),
        (lambda: tv.LSA(1).fit(np.zeros((0, 3))), "0 sample"),
        (lambda: tv.LSA(1).fit(["red fox"]), "Vectorizer"),
        (lambda: tv.LSA(1).fit(np.eye(3)).transform(sparse.eye(4)), "4 features"),
        (lambda: tv.LSA(1).fit(np.eye(3)).top_terms(["ant"]), "3 terms"),
        (lambda: tv.LSA(9000).fit(sparse.csr_matrix((9000, 2**31 - 1))), "GB"),
    ],
)
def test_bad_input_names_the_cause(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_transform_needs_fitting():
    with pytest.raises(NotFittedError):
        tv.LSA().transform(sparse.eye(3))


def test_follows_scikit_learns_conventions():
    check_estimator(tv.LSA(1), on_skip=None)


def test_text_is_refused_without_being_printed():
    with pytest.raises(InputError, match="Vectorizer makes from text") as refusal:
        tv.LSA(1).fit(["a private letter [1].", "another"])
    assert "private" not in str(refusal.value) and "another" not in str(refusal.value)
