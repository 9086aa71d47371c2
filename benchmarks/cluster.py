"""LSA and k-means on TF-IDF matrices, and clustering from raw text."""

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import normalized_mutual_info_score
from sklearn.preprocessing import normalize

import termvec as tv
from benchmarks.harness import Row, table, texts, timed, timed_warm

COMPONENTS = 100
CLUSTERS = 20
SEEDS = range(3)


def run(data):
    for name in ("Yelp", "20 Newsgroups", "Banking77"):
        X = tv.Vectorizer().fit_transform(texts(data, name))
        yield reduce(X, name)
        yield group(X[X.getnnz(axis=1) > 0], name)
        if name == "Yelp":
            yield reduce_centred(X, name)
            yield group(normalize(tv.LSA(COMPONENTS).fit_transform(X[X.getnnz(axis=1) > 0])), "Yelp, dense LSA rows")
    yield from find_topics(table(data, "20 Newsgroups").query("split == 'test'"), "20 Newsgroups, test")


def reduce(X, name):
    theirs, ours = TruncatedSVD(COMPONENTS, random_state=0), tv.LSA(COMPONENTS)
    their_time, _ = timed(lambda: theirs.fit_transform(X))
    our_time, _ = timed_warm(lambda: ours.fit_transform(X))
    # Both methods approach each singular value from below, so the larger is the nearer.
    gain = ours.singular_values_ / theirs.singular_values_ - 1
    assert gain.min() > -1e-4 and np.allclose(ours.components_ @ ours.components_.T, np.eye(COMPONENTS), atol=1e-3)
    check = f"singular values as near or nearer, by up to {gain.max():.1%}"
    return Row(f"LSA, {COMPONENTS} components", name, "TruncatedSVD", their_time, our_time, check)


def reduce_centred(X, name):
    theirs, ours = PCA(COMPONENTS, random_state=0), tv.LSA(COMPONENTS, center=True, tol=1e-4)
    their_time, _ = timed(lambda: theirs.fit_transform(X), runs=1)
    our_time, _ = timed(lambda: ours.fit_transform(X))
    error = abs(ours.singular_values_ / theirs.singular_values_ - 1).max()
    assert error < 1e-3
    check = f"singular values within {error:.0e}"
    return Row(f"Sparse PCA, {COMPONENTS} components, tol=1e-4", name, "PCA (ARPACK)", their_time, our_time, check)


def group(X, name):
    """Time and quality both vary with the seed, so each is a mean over several."""

    def measure(model):
        runs = [timed(lambda seed=seed: model(CLUSTERS, random_state=seed).fit_predict(X), runs=1) for seed in SEEDS]
        return np.mean([(seconds, mean_cosine(X, labels)) for seconds, labels in runs], axis=0)

    tv.SphericalKMeans(CLUSTERS).fit(X[:100])
    (their_time, their_cosine), (our_time, our_cosine) = measure(KMeans), measure(tv.SphericalKMeans)
    assert our_cosine > 0.995 * their_cosine
    check = f"mean cosine {our_cosine:.4f} against {their_cosine:.4f}"
    return Row(f"{CLUSTERS} clusters", name, "KMeans", their_time, our_time, check)


def mean_cosine(X, labels):
    """Of unit rows to their clusters' centres."""
    sums = sparse.csr_matrix((np.ones(len(labels)), (labels, np.arange(len(labels))))) @ X
    return np.linalg.norm(sums.toarray() if sparse.issparse(sums) else sums, axis=1).sum() / len(labels)


def find_topics(rows, name):
    documents, peer = rows["text"].tolist(), "TfidfVectorizer (English stop words, sublinear), KMeans"
    vectorizer = TfidfVectorizer(stop_words="english", sublinear_tf=True, min_df=5, max_df=0.5)
    their_time, theirs = timed(
        lambda: KMeans(CLUSTERS, random_state=0).fit_predict(vectorizer.fit_transform(documents))
    )
    our_time, ours = timed_warm(lambda: tv.cluster(documents, CLUSTERS))
    yield Row(f"{CLUSTERS} clusters from raw text", name, peer, their_time, our_time)
    scores = [normalized_mutual_info_score(rows["label"], labels) for labels in (theirs, ours.labels)]
    yield Row("Agreement of clusters with newsgroups (NMI)", name, peer, *scores, unit=".3f")
    yield Row("Map of 3,000 documents", name, "", None, timed_warm(ours.map)[0])
