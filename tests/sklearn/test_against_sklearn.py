import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction import text as theirs

import termvec as tv
from termvec import sklearn as ours
from tests.strategies import ngram_ranges, seeded, texts, zipf_documents

DOCUMENTS = st.lists(texts(surrogates=True), min_size=1, max_size=6)
ANALYSIS = {
    "analyzer": st.sampled_from(["word", "word", "char", "char_wb"]),
    "ngram_range": ngram_ranges() | st.just((0, 2)),
    "lowercase": st.booleans(),
    "strip_accents": st.sampled_from([None, "ascii", "unicode"]),
    "stop_words": st.sampled_from([None, "english", ["red", "ab", "Fox"]]),
    "token_pattern": st.sampled_from([r"(?u)\b\w\w+\b", r"\w+", r"\b\w{3,}\b", r"[^,]*", r"(\w)\w*", r"\S+"]),
    "preprocessor": st.sampled_from([None, None, None, str.upper]),
    "binary": st.booleans(),
}
PRUNING = {
    "min_df": st.sampled_from([1, 2, 0.0, 0.4]),
    "max_df": st.sampled_from([1.0, 0.7, 3]),
    "vocabulary": st.sampled_from([None, None, ["red fox", "fox", "ab", " ab", "a", "", "ab cd ab", " a ", "é"]]),
}
WEIGHTING = {
    "norm": st.sampled_from([None, "l1", "l2"]),
    "use_idf": st.booleans(),
    "smooth_idf": st.booleans(),
    "sublinear_tf": st.booleans(),
}
HASHING = {
    "norm": WEIGHTING["norm"],
    "alternate_sign": st.booleans(),
    "n_features": st.sampled_from([1, 7, 2**20, 2**31 - 2]),
    "dtype": st.sampled_from([np.float64, np.int32, bool]),
}


def outcome(call):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return call()
        except ValueError:
            return None


def assert_same(matrix, expected):
    assert (matrix is None) == (expected is None)
    if expected is not None:
        expected = expected.sorted_indices()
        assert (type(matrix), matrix.shape, matrix.dtype) == (type(expected), expected.shape, expected.dtype)
        np.testing.assert_array_equal(matrix.indptr, expected.indptr)
        np.testing.assert_array_equal(matrix.indices, expected.indices)
        np.testing.assert_allclose(matrix.data, expected.data, rtol=0, atol=1e-12)


def check(name, options, documents, unseen):
    model, peer = getattr(ours, name)(**options), getattr(theirs, name)(**options)
    expected = outcome(lambda: peer.fit_transform(documents))
    assert_same(outcome(lambda: model.fit_transform(documents)), expected)
    if expected is not None:
        assert_same(outcome(lambda: model.transform(unseen)), outcome(lambda: peer.transform(unseen)))
        assert getattr(model, "vocabulary_", None) == getattr(peer, "vocabulary_", None)


@seeded(400)
@given(st.fixed_dictionaries({}, optional=ANALYSIS | PRUNING), DOCUMENTS, DOCUMENTS)
def test_counts(options, documents, unseen):
    check("CountVectorizer", options, documents, unseen)


@seeded(200)
@given(st.fixed_dictionaries({}, optional=ANALYSIS | PRUNING | WEIGHTING), DOCUMENTS, DOCUMENTS)
def test_tfidf(options, documents, unseen):
    check("TfidfVectorizer", options, documents, unseen)


@seeded(200)
@given(st.fixed_dictionaries({}, optional=ANALYSIS | HASHING), DOCUMENTS, DOCUMENTS)
def test_hashing(options, documents, unseen):
    check("HashingVectorizer", options, documents, unseen)


@seeded(50)
@given(st.fixed_dictionaries(WEIGHTING), st.integers(0, 99), st.sampled_from(["csr", "csc", "dense"]))
def test_transformer(options, seed, layout):
    counts = theirs.CountVectorizer().fit_transform(zipf_documents(8, 10, seed))
    counts = counts.toarray() if layout == "dense" else counts.asformat(layout)
    weighted = ours.TfidfTransformer(**options).fit_transform(counts)
    assert_same(weighted.sorted_indices(), theirs.TfidfTransformer(**options).fit_transform(counts))


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize(
    "name, options",
    [
        ("TfidfVectorizer", {"ngram_range": (1, 3), "min_df": 2, "max_df": 0.5}),
        ("CountVectorizer", {"ngram_range": (2, 2), "stop_words": ["w1"]}),
        ("CountVectorizer", {"ngram_range": (3, 4), "analyzer": "char", "min_df": 3}),
        ("CountVectorizer", {"ngram_range": (5, 5), "analyzer": "char_wb"}),
        ("HashingVectorizer", {"ngram_range": (1, 2)}),
    ],
)
def test_input_of_many_batches(name, options, threads, small_batches):
    with tv.threads(threads):
        check(name, options, zipf_documents(400, 40), zipf_documents(200, 40, seed=1))


def test_a_share_of_the_documents_is_not_rounded():
    check("CountVectorizer", {"min_df": 0.07}, ["aa bb"] * 7 + ["bb"] * 93, ["aa"])


@pytest.mark.parametrize("strip_accents", [None, "unicode"])
def test_every_code_point_of_the_common_blocks(strip_accents):
    documents = [f"a{chr(code)}Σ {chr(code)}" for code in (*range(0x3400), *range(0xFB00, 0x10000))]
    check("CountVectorizer", {"strip_accents": strip_accents}, documents, documents[:9])
