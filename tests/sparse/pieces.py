"""Documents and options for checking that counting in pieces changes nothing."""

import numpy as np
import pandas as pd

import termvec as tv

OPTIONS = [
    {},
    {"ngram_range": (1, 3), "min_df": 3, "sublinear_tf": True},
    {"ngram_range": (2, 4), "min_df": 0.01, "max_df": 0.2, "weighting": "bm25"},
    {"ngram_range": (1, 3), "max_features": 150, "max_df": 60, "weighting": "tfidf-textbook"},
    {"ngram_range": (2, 3), "max_features": 2000, "weighting": "count", "dtype": "int32"},
    {"ngram_range": (1, 2), "weighting": "tf", "analyzer": tv.Analyzer(stop_words=["w1"])},
    {"unit": "char", "ngram_range": (2, 5), "min_df": 2, "weighting": "binary"},
    {"unit": "char_wb", "ngram_range": (3, 4), "min_df": 2, "weighting": "bm25"},
    {"n_features": 97, "ngram_range": (1, 2)},
    {"n_features": 2**17, "weighting": "bm25"},
    {"n_features": 97, "weighting": "count"},
    {"vocabulary": ["w2", "unseen", "w1 w1", "é3"], "ngram_range": (1, 2), "weighting": "bm25"},
]


def make_documents(count=300, seed=0):
    """Zipf's law, with sentence ends, accents and some empty documents."""
    random = np.random.default_rng(seed)

    def word(rank):
        return f"{'wé'[rank % 3 == 0]}{rank}{'!' * (random.random() < 0.1)}"

    return [" ".join(map(word, random.zipf(1.4, random.integers(30)).tolist())) for _ in range(count)]


def assert_same_matrix(actual, expected):
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    for part in ("indptr", "indices", "data"):
        np.testing.assert_array_equal(getattr(actual, part), getattr(expected, part))


def assert_same_model(actual, expected, documents):
    if expected.n_features is None:
        pd.testing.assert_frame_equal(actual.terms(), expected.terms())
    assert_same_matrix(actual.transform(documents), expected.transform(documents))
