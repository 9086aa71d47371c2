import itertools

import numpy as np
import pytest
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import normalize
from sklearn.utils.estimator_checks import check_estimator

import termvec as tv
from termvec.runtime.errors import InputError, TermvecWarning
from termvec.tasks import partitioning

FORMS = [np.asarray, sparse.csr_matrix]


def topics(rows, count, words=12, seed=0):
    random = np.random.default_rng(seed)
    truth = random.integers(count, size=rows)
    return random.multinomial(words, random.dirichlet(np.full(200, 0.05), count)[truth]).astype(np.float32), truth


def mean_cosine(X, labels):
    unit = normalize(X)
    return sum(np.linalg.norm(unit[labels == label].sum(axis=0)) for label in set(labels)) / len(X)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("count", [3, 20])
def test_finds_planted_topics_whatever_the_rows_lengths(form, count, monkeypatch):
    monkeypatch.setattr(partitioning, "SAMPLE_ROWS", 300)
    X, truth = topics(900, count, words=40)
    lengths = np.random.default_rng(0).lognormal(0, 3, (len(X), 1))
    assert adjusted_rand_score(truth, tv.SphericalKMeans(count, n_init=3).fit_predict(form(X * lengths))) > 0.99


@pytest.mark.parametrize("form", FORMS)
def test_results_agree_with_each_other(form):
    X, _ = topics(500, 12, words=4)
    model = tv.SphericalKMeans(6, tol=1e-9).fit(form(X))
    centers = normalize([normalize(X)[model.labels_ == label].sum(axis=0) for label in range(6)])
    cosines = normalize(X) @ centers.T
    np.testing.assert_allclose(model.cluster_centers_, centers, atol=1e-5)
    np.testing.assert_allclose(model.transform(form(X)), 1 - cosines, atol=1e-5)
    np.testing.assert_allclose(model.similarity_, cosines.max(axis=1), atol=1e-5)
    assert model.labels_.tolist() == cosines.argmax(axis=1).tolist() == model.predict(form(X)).tolist()
    assert model.objective_ == pytest.approx(mean_cosine(X, model.labels_)) == model.score(form(X))
    assert (np.diff(np.bincount(model.labels_)) <= 0).all()


@pytest.mark.parametrize("seed", range(4))
def test_reaches_the_best_of_all_partitions_of_a_few_rows(seed):
    X = np.random.default_rng(seed).normal(size=(7, 3))
    best = max(mean_cosine(X, np.array((0, *labels))) for labels in itertools.product((0, 1), repeat=6))
    assert tv.SphericalKMeans(2, n_init=10).fit(X).objective_ == pytest.approx(best, rel=1e-5)


def test_objective_is_as_good_as_scikit_learns():
    X, _ = topics(1000, 40, words=6)
    ours = [tv.SphericalKMeans(10, random_state=seed).fit(X).objective_ for seed in range(5)]
    theirs = [mean_cosine(X, KMeans(10, random_state=seed).fit_predict(normalize(X))) for seed in range(5)]
    assert np.mean(ours) >= np.mean(theirs)


def test_only_the_seed_changes_the_result(monkeypatch):
    monkeypatch.setattr(partitioning, "VECTORS_PER_TASK", 2000)
    X = sparse.csr_matrix(topics(600, 30, words=4)[0])
    with tv.threads(1):
        alone = tv.SphericalKMeans().fit_predict(X).tolist()
    with tv.threads(3):
        assert tv.SphericalKMeans().fit_predict(X).tolist() == alone
    assert tv.SphericalKMeans(random_state=1).fit_predict(X).tolist() != alone


@pytest.mark.parametrize("form", FORMS)
def test_a_row_of_zeros_belongs_to_no_cluster(form):
    X = form(np.array([[0, 1.0], [0, 0], [2, 0], [3, 0]]))
    model = tv.SphericalKMeans(2).fit(X)
    assert model.labels_.tolist() == model.predict(X).tolist() == [1, -1, 0, 0]


def test_as_many_clusters_as_rows():
    assert sorted(tv.SphericalKMeans(5).fit_predict(np.eye(5))) == [0, 1, 2, 3, 4]


def test_copies_stay_together_even_if_clusters_go_empty():
    with pytest.warns(TermvecWarning, match="only 2 of 4"):
        labels = tv.SphericalKMeans(4).fit_predict([[1, 2, 3]] * 9 + [[3, 1, 0]] * 5)
    assert labels.tolist() == [0] * 9 + [1] * 5


@pytest.mark.parametrize(
    "clusters, X, message",
    [
        (4, np.eye(3), "4 clusters from 3 documents. Ask for at most 3"),
        (2, [[1, 0], [0, 0]], "1 document with any terms"),
        (1, [[0, 0]], "nothing to cluster"),
        (1, np.zeros((0, 2)), "0 sample"),
        (0, np.eye(3), "n_clusters"),
        (1, [[np.nan]], "NaN"),
        (1, ["red fox"], "Vectorizer"),
        (9000, sparse.eye(9000, 2**31 - 1), "GB"),
    ],
)
def test_bad_input_names_the_cause(clusters, X, message):
    with pytest.raises(InputError, match=message):
        tv.SphericalKMeans(clusters).fit(X)


def test_follows_scikit_learns_conventions():
    check_estimator(tv.SphericalKMeans(2), on_skip=None)
