"""Classification: accuracy on published test rows, and the speed of the solvers and of the whole job."""

import tempfile
import warnings
from pathlib import Path

import fasttext
import numpy as np
from scipy.special import logsumexp
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

import termvec as tv
from benchmarks.harness import Row, table, timed, timed_each, timed_warm
from termvec.runtime.threads import thread_count

SAME_OBJECTIVE = 1e-3


def run(data):
    for part in (accuracy, logistic, svm, whole_job, against_fasttext, one_document):
        yield from part(data)


def split(data, name):
    """Training texts and labels, then test texts and labels: the published split, or else a random 20%."""
    rows = table(data, name)
    if "split" in rows:
        sides = rows[rows["split"] == "train"], rows[rows["split"] == "test"]
    else:
        sides = train_test_split(rows, test_size=0.2, random_state=0)
    return [column for side in sides for column in (side["text"].fillna("").tolist(), side["label"].to_numpy())]


def tutorial_pipeline():
    return make_pipeline(TfidfVectorizer(), LogisticRegression())


def accuracy(data):
    for name in ("IMDB", "20 Newsgroups", "Banking77", "Yelp", "Chinese hotels"):
        texts, labels, test_texts, truth = split(data, name)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            theirs = tutorial_pipeline().fit(texts, labels).predict(test_texts)
        model = tv.TextClassifier().fit(texts, labels)
        probabilities = model.predict_proba(test_texts)
        ours = model.labels_of(probabilities)
        confidence = probabilities[np.arange(len(ours)), (ours[:, None] == model.classes_).argmax(axis=1)].mean()
        check = f"{confidence:.1%} sure on average, {np.mean(ours == truth):.1%} right"
        if name == "Yelp":
            errors = np.abs(theirs - truth).mean(), np.abs(ours - truth).mean()
            yield Row("`TextClassifier()`, mean absolute error", name, "scikit-learn's defaults", *errors, check, ".3f")
        else:
            shares = np.mean(theirs == truth), np.mean(ours == truth)
            yield Row("`TextClassifier()`, accuracy", name, "scikit-learn's defaults", *shares, check, ".2%")


def logistic_objective(model, X, y):
    scores = model.decision_function(X).astype(float)
    if scores.ndim == 1:
        scores = np.column_stack([np.zeros_like(scores), scores])
    losses = logsumexp(scores, axis=1) - scores[y[:, None] == model.classes_]
    return losses.sum() + np.square(model.coef_, dtype=float).sum() / 2


def svm_objective(model, X, y):
    margins = np.where(y[:, None] == model.classes_, 1, -1) * model.decision_function(X)
    penalty = np.square(model.coef_, dtype=float).sum() + np.square(model.intercept_).sum()
    return np.square(np.maximum(1 - margins, 0)).sum() + penalty / 2


def race(work, name, X, y, ours, peers, objective):
    """A row against the fastest of `peers` that comes as close to the lowest objective as termvec must."""
    seconds, _ = timed_warm(lambda: ours.fit(X, y))
    times = {peer: timed(lambda model=model: model.fit(X, y), patience=1)[0] for peer, model in peers.items()}
    reached = {peer: objective(model, X, y) for peer, model in (peers | {"termvec": ours}).items()}
    close = [peer for peer in reached if reached[peer] <= min(reached.values()) * (1 + SAME_OBJECTIVE)]
    assert "termvec" in close, reached
    fastest = min([peer for peer in peers if peer in close] or peers, key=times.get)
    check = f"objective {reached['termvec']:,.1f} against {reached[fastest]:,.1f}"
    return Row(work, name, fastest, times[fastest], seconds, check)


def logistic(data):
    def row(work, name, X, y, solvers, **params):
        peers = {
            f"`LogisticRegression`, {solver}": LogisticRegression(solver=solver, random_state=0, **params)
            for solver in solvers
        }
        return race(f"Logistic regression, {work}", name, X, y, tv.LinearClassifier(), peers, logistic_objective)

    texts, labels, *_ = split(data, "Yelp")
    X = tv.Vectorizer(ngram_range=(1, 2), min_df=2).fit_transform(texts)
    yield row("TF-IDF 1–2-grams", "Yelp", X, labels, ("sag", "saga", "newton-cg", "lbfgs"), max_iter=1000)
    # At 0.1, neither solver comes within SAME_OBJECTIVE.
    yield row("the peer's `tol` loosened to 0.03", "Yelp", X, labels, ("sag", "saga"), tol=0.03)

    texts, labels, *_ = split(data, "IMDB")
    X = tv.Vectorizer("count", min_df=2).fit_transform(texts)
    yield row("raw word counts", "IMDB", X, labels, ("newton-cg", "lbfgs"), max_iter=1000)


def svm(data):
    for name in ("Yelp", "20 Newsgroups"):
        texts, labels, *_ = split(data, name)
        X = tv.Vectorizer(ngram_range=(1, 2), min_df=2).fit_transform(texts)
        work, peers = f"Linear SVM, {len(set(labels))} classes", {"`LinearSVC`": LinearSVC(random_state=0)}
        yield race(work, name, X, labels, tv.LinearClassifier("svm"), peers, svm_objective)


def whole_job(data):
    rows = table(data, "Yelp").sample(40_000, random_state=0)
    texts, test_texts, labels, truth = train_test_split(rows["text"].tolist(), rows["label"].to_numpy(), random_state=0)
    terms = {"ngram_range": (1, 3), "min_df": 10, "max_df": 0.2, "max_features": 10_000}

    def job(vectorizer, classifier):
        return np.mean(make_pipeline(vectorizer, classifier).fit(texts, labels).predict(test_texts) == truth)

    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        their_seconds, theirs = timed(lambda: job(TfidfVectorizer(**terms), LogisticRegression()))
    seconds, ours = timed_warm(lambda: job(tv.Vectorizer(**terms), tv.LinearClassifier()))
    assert ours > theirs - 0.01
    work = "TF-IDF 1–3-grams, logistic regression and prediction"
    yield Row(work, "40,000 of Yelp", "scikit-learn", their_seconds, seconds, f"{ours:.1%} right against {theirs:.1%}")


def against_fasttext(data):
    texts, labels, test_texts, truth = split(data, "IMDB")
    seconds, model = timed_warm(lambda: tv.TextClassifier().fit(texts, labels))
    ours = model.score(test_texts, truth)

    # fastText needs a shuffled file of tokens. Making that is left out of its time.
    with tempfile.TemporaryDirectory() as folder:
        files = Path(folder, "train.txt"), Path(folder, "test.txt")
        for path, documents, answers in zip(files, (texts, test_texts), (labels, truth), strict=True):
            rows = zip(answers, tv.Corpus(documents).token_lists(), strict=True)
            lines = [f"__label__{label} {' '.join(tokens)}\n" for label, tokens in rows]
            np.random.default_rng(0).shuffle(lines)
            path.write_text("".join(lines), "utf-8")
        settings = {"wordNgrams": 2, "lr": 0.5, "epoch": 10, "dim": 10, "thread": thread_count(), "verbose": 0}
        their_seconds, peer = timed(lambda: fasttext.train_supervised(str(files[0]), **settings))
        theirs = peer.test(str(files[1]))[1]
    assert ours >= theirs
    check = f"{ours:.1%} right against {theirs:.1%}"
    yield Row("`TextClassifier().fit`, tuning included", "IMDB", "fastText supervised", their_seconds, seconds, check)


def one_document(data):
    words = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    characters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
    for name, alike in (("Yelp", words), ("Banking77", make_union(words, characters))):
        texts, labels, test_texts, _ = split(data, name)
        texts, labels = texts[::5], labels[::5]
        model = tv.TextClassifier().fit(texts, labels)
        documents = [[text] for text in test_texts[:300]]
        assert [model.predict(one)[0] for one in documents] == model.predict(test_texts[:300]).tolist()
        seconds = timed_each(model.predict, documents)
        for kind, vectorizer in (("the same n-grams", alike), ("single words", TfidfVectorizer())):
            theirs = make_pipeline(vectorizer, LogisticRegression(tol=0.01)).fit(texts, labels)
            work, peer = "`TextClassifier.predict`, one document", f"scikit-learn pipeline, {kind}"
            check = f"{model.coef_.shape[1]:,} features against {theirs[-1].coef_.shape[1]:,}"
            yield Row(work, name, peer, timed_each(theirs.predict, documents), seconds, check)
