import pickle

import numpy as np
import pytest
from scipy import sparse
from scipy.special import logsumexp
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import check_estimator

import termvec as tv
from termvec.runtime.errors import InputError
from termvec.tasks.dual_ascent import dual_ascent
from termvec.tasks.linear_problem import Problem
from termvec.tasks.newton import newton

pytestmark = pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")


def sample(kind, n_classes, n_rows=400, n_words=150):
    """Word counts with Zipf's law, uneven classes and lengths that vary a hundredfold."""
    random = np.random.default_rng(n_classes)
    y = np.r_[np.arange(n_classes), (n_classes * random.random(n_rows - n_classes) ** 2).astype(int)]
    rates = random.lognormal(0, 0.5, (n_classes, n_words)) / np.arange(1, n_words + 1)
    counts = random.poisson(rates[y] * random.lognormal(2.5, 1, (n_rows, 1))).astype(np.float32)
    if kind == "dense":
        return normalize(counts) @ random.normal(size=(n_words, 30)).astype(np.float32) + 1, y
    return sparse.csr_matrix(counts if kind == "counts" else normalize(counts)), y


def objective(loss, coef, intercept, X, y, costs, rest_costs=None):
    coef = np.asarray(coef, float)
    scores = X @ coef.T + intercept
    if loss == "logistic":
        scores = np.c_[0 * scores, scores] if len(coef) == 1 else scores
        return (coef**2).sum() / 2 + costs @ (logsumexp(scores, axis=1) - scores[np.arange(len(y)), y])
    own = y[:, None] == (np.arange(len(coef)) if len(coef) > 1 else 1)
    costs = np.where(own, costs[:, None], (costs if rest_costs is None else rest_costs)[:, None])
    return ((coef**2).sum() + (intercept**2).sum()) / 2 + (costs * np.maximum(1 - (2 * own - 1) * scores, 0) ** 2).sum()


def peer(loss, **params):
    if loss == "svm":
        return LinearSVC(dual=False, tol=1e-7, max_iter=10_000, **params)
    return LogisticRegression(solver="newton-cg", tol=1e-7, max_iter=1000, **params)


@pytest.mark.parametrize("loss", ["logistic", "svm"])
@pytest.mark.parametrize("kind", ["unit", "counts", "dense"])
@pytest.mark.parametrize("n_classes", [2, 5, 20])
def test_each_solver_reaches_scikit_learns_objective(loss, kind, n_classes):
    X, y = sample(kind, n_classes)
    costs = np.full(len(y), 1.0 if kind == "unit" else 0.05)
    theirs = peer(loss, C=costs[0]).fit(X.astype(float), y)
    best = objective(loss, theirs.coef_, theirs.intercept_, X, y, costs)
    problem = Problem(X, y.astype(np.int32), n_classes, loss == "svm", costs, costs)
    quick, sure = dual_ascent(problem, 5e-4, 1000, seed=0), newton(problem, 5e-4, 100)
    assert sure.converged and (quick.converged or kind != "unit")
    for solution in (quick, sure):
        if solution.converged:
            reached = objective(loss, solution.weights.T, solution.intercept, X, y, costs)
            assert reached == pytest.approx(best, rel=1e-3)


@pytest.mark.parametrize("loss", ["logistic", "svm"])
@pytest.mark.parametrize("n_classes", [2, 4])
def test_class_and_sample_weights_mean_what_they_do_in_scikit_learn(loss, n_classes):
    X, y = sample("unit", n_classes, n_rows=800)
    weights = np.random.default_rng(0).integers(0, 4, len(y)).astype(float)
    ours = tv.LinearClassifier(loss, class_weight="balanced", tol=1e-8).fit(X, y, sample_weight=weights)
    theirs = peer(loss, class_weight="balanced").fit(X.astype(float), y, sample_weight=weights)
    np.testing.assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=5e-3)


@pytest.mark.parametrize("C", [1e-4, 1, 300])
def test_the_intercept_is_free_at_any_strength_of_penalty(C):
    X, y = sample("unit", 3, n_rows=800)
    ours = tv.LinearClassifier(C=C, tol=1e-7).fit(X, y)
    np.testing.assert_allclose(ours.predict_proba(X).mean(axis=0), np.bincount(y) / len(y), atol=1e-3)


def test_hundreds_of_classes():
    X, y = sample("unit", 210, n_rows=500, n_words=60)
    ours, theirs = (
        tv.LinearClassifier(tol=1e-6).fit(X, y),
        peer("logistic").set_params(tol=1e-6).fit(X.astype(float), y),
    )
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-3)


@pytest.mark.parametrize("largest", [1e3, 1e8])
def test_columns_of_very_different_sizes(largest):
    X, y = sample("dense", 3)
    X *= np.geomspace(1, largest, X.shape[1], dtype=np.float32)
    ours, costs = tv.LinearClassifier().fit(X, y), np.ones(len(y))
    theirs = LogisticRegression(solver="newton-cholesky", tol=1e-9, C=np.inf).fit(X / X.std(axis=0).astype(float), y)
    at_theirs = objective("logistic", theirs.coef_ / X.std(axis=0), theirs.intercept_, X, y, costs)
    assert objective("logistic", ours.coef_, ours.intercept_, X, y, costs) < at_theirs * 1.001


def test_a_seed_fixes_the_result_at_every_thread_count():
    X, y = sample("counts", 5)
    with tv.threads(1):
        one = tv.LinearClassifier(C=0.01).fit(X, y)
    with tv.threads(3):
        three = tv.LinearClassifier(C=0.01).fit(X, y)
    assert np.array_equal(one.coef_, three.coef_) and np.array_equal(one.intercept_, three.intercept_)
    assert not np.array_equal(one.coef_, tv.LinearClassifier(C=0.01, random_state=1).fit(X, y).coef_)


@pytest.mark.parametrize("n_rows", [20, 400])
def test_it_warns_when_it_runs_out_of_iterations(n_rows):
    with pytest.warns(ConvergenceWarning, match="Raise max_iter"):
        assert tv.LinearClassifier(max_iter=1).fit(*sample("counts", 3, n_rows)).n_iter_ == 1


@pytest.mark.parametrize("loss", ["logistic", "svm"])
def test_scikit_learns_estimator_checks(loss):
    check_estimator(tv.LinearClassifier(loss), on_skip=None)


def test_a_saved_or_pickled_model_predicts_the_same(tmp_path):
    X, y = sample("unit", 3)
    model = tv.LinearClassifier().fit(X, np.array(["007", "b", "c"])[y])
    tv.save(model, tmp_path / "model.tv")
    for copy in (tv.load(tmp_path / "model.tv"), pickle.loads(pickle.dumps(model))):
        assert np.array_equal(copy.predict_proba(X), model.predict_proba(X))
        assert copy.predict(X).tolist() == model.predict(X).tolist()


@pytest.mark.parametrize(
    ("params", "y", "weights", "message"),
    [
        ({"loss": "hinge"}, [0, 1, 1], None, "loss must be one of"),
        ({"C": 0}, [0, 1, 1], None, "C must be"),
        ({"class_weight": {"1": 2}}, [0, 1, 1], None, "not a label"),
        ({}, [1, 1, 1], None, "only one class"),
        ({}, [0, 1], None, "3 rows and y has 2"),
        ({}, ["a", None, "b"], None, "none missing"),
        ({}, [0, 1, 1], [1, -1, 1], "none negative"),
        ({}, [0, 1, 1], [0, 1, 1], "Only one class has rows with a weight"),
    ],
)
def test_bad_input_is_named(params, y, weights, message):
    with pytest.raises(InputError, match=message):
        tv.LinearClassifier(**params).fit(np.eye(3), y, weights)


def test_a_matrix_of_another_width_is_refused():
    model = tv.LinearClassifier().fit(sparse.eye(3, format="csr"), [0, 1, 1])
    with pytest.raises(InputError, match="4 features"):
        model.predict(sparse.eye(4, format="csr"))
