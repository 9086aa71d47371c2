"""Sparse vectors through both front doors, against scikit-learn, from a list of strings."""

import numpy as np
from sklearn.feature_extraction import text as peer

import termvec as tv
from benchmarks.harness import Row, added_memory, texts, timed, timed_each, timed_warm
from termvec import sklearn as drop_in

ENGLISH = ("Yelp", "IMDB", "20 Newsgroups")
NON_LATIN = ("Chinese hotels", "Thai messages", "NTREX")
BIGRAMS = {"ngram_range": (1, 2)}
TRIGRAMS = {"ngram_range": (1, 3), "min_df": 5, "max_df": 0.2}
FITS = {
    "words": {},
    "1–2-grams": BIGRAMS,
    "1–3-grams, `min_df=5, max_df=0.2`": TRIGRAMS,
    "`char` 2–3": {"analyzer": "char", "ngram_range": (2, 3)},
    "`char_wb` 2–5": {"analyzer": "char_wb", "ngram_range": (2, 5)},
}


def run(data):
    for name in ENGLISH:
        documents = texts(data, name)
        for work, options in FITS.items():
            yield from fit(work, name, documents, options, then_transform=options is BIGRAMS)
        yield from hashing(name, documents)
        yield from memory(data, name)
    for name in NON_LATIN:
        yield from fit("1–2-grams", name, texts(data, name), BIGRAMS)
    yield like_tokens(texts(data, "Chinese hotels"))
    yield from fit("`char_wb` 2–5", "Chinese hotels", texts(data, "Chinese hotels"), FITS["`char_wb` 2–5"])


def native(options, **more):
    return tv.Vectorizer(**{"unit" if name == "analyzer" else name: value for name, value in options.items()}, **more)


def agree(ours, theirs):
    ours, theirs = ours.tocsr(), theirs.sorted_indices()
    assert np.array_equal(ours.indptr, theirs.indptr) and np.array_equal(ours.indices, theirs.indices)
    assert np.abs(ours.data - theirs.data).max() < 1e-12


def both_doors(work, name, peer_seconds, expected, same_call, native_call):
    """The drop-in must give the peer's matrix. `Vectorizer` has its own word rule, so its size is shown."""
    seconds, matrix = timed_warm(same_call, patience=1)
    agree(matrix, expected)
    yield Row(f"{work}: `termvec.sklearn`", name, "scikit-learn", peer_seconds, seconds, "same matrix")
    seconds, matrix = timed_warm(native_call, patience=1)
    check = f"{matrix.nnz / expected.nnz:.2f}× the values"
    yield Row(f"{work}: `Vectorizer`", name, "scikit-learn", peer_seconds, seconds, check)


def fit(work, name, documents, options, then_transform=False):
    theirs, same, ours = peer.TfidfVectorizer(**options), drop_in.TfidfVectorizer(**options), native(options)
    peer_run = timed(lambda: theirs.fit_transform(documents))
    calls = (lambda: same.fit_transform(documents), lambda: ours.fit_transform(documents))
    yield from both_doors(f"TF-IDF {work}", name, *peer_run, *calls)
    assert np.array_equal(same.get_feature_names_out(), theirs.get_feature_names_out())
    if not then_transform:
        return
    peer_run = timed(lambda: theirs.transform(documents))
    calls = (lambda: same.transform(documents), lambda: ours.transform(documents))
    yield from both_doors(f"`transform`, {work}", name, *peer_run, *calls)

    singles = [[document] for document in documents[:: len(documents) // 300]]
    agree(same.transform(singles[0]), theirs.transform(singles[0]))
    peer_seconds = timed_each(theirs.transform, singles)
    for door, model in (("termvec.sklearn", same), ("Vectorizer", ours)):
        seconds = timed_each(model.transform, singles)
        yield Row(f"`transform` of one document: `{door}`", name, "scikit-learn", peer_seconds, seconds)


def like_tokens(documents):
    """scikit-learn's default takes a whole Chinese clause for one word. Here it cuts pairs, as termvec does."""
    theirs, ours = peer.TfidfVectorizer(token_pattern=r"(?=([\u4e00-\u9fff]{2}))", **BIGRAMS), native(BIGRAMS)
    peer_seconds, expected = timed(lambda: theirs.fit_transform(documents))
    seconds, matrix = timed_warm(lambda: ours.fit_transform(documents), patience=1)
    work, check = "TF-IDF 1–2-grams: `Vectorizer`", f"{matrix.nnz / expected.nnz:.2f}× the values"
    return Row(work, "Chinese hotels", "scikit-learn, cutting pairs", peer_seconds, seconds, check)


def hashing(name, documents):
    theirs, same = peer.HashingVectorizer(**BIGRAMS), drop_in.HashingVectorizer(**BIGRAMS)
    ours = native(BIGRAMS, weighting="count", norm="l2", n_features=theirs.n_features)
    peer_run = timed(lambda: theirs.transform(documents))
    calls = (lambda: same.transform(documents), lambda: ours.transform(documents))
    yield from both_doors("Hashing 1–2-grams", name, *peer_run, *calls)


def memory(data, name):
    def peak(module, class_name):
        setup = f"""
from pathlib import Path
from benchmarks.harness import texts
from {module} import {class_name}
documents = texts(Path({str(data)!r}), {name!r})
model = {class_name}(**{TRIGRAMS})
model.fit_transform(documents[:1000])"""
        return added_memory(setup, "model.fit_transform(documents)")

    theirs = peak("sklearn.feature_extraction.text", "TfidfVectorizer")
    doors = {"termvec.sklearn": ("termvec.sklearn", "TfidfVectorizer"), "Vectorizer": ("termvec", "Vectorizer")}
    for door, origin in doors.items():
        yield Row(f"Peak added memory, 1–3-grams: `{door}`", name, "scikit-learn", theirs, peak(*origin), unit="MB")
