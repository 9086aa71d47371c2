import math
import pickle
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.utils import murmurhash3_32

import termvec as tv
from termvec.runtime.errors import InputError, TermvecWarning
from tests.strategies import ngram_ranges, seeded, zipf_documents

WORDS = st.sampled_from(["a", "b", "ab", "abc", "été", "of", "слово", "b" * 17])
DOCUMENTS = st.lists(st.lists(st.lists(WORDS, max_size=6), max_size=3), min_size=1, max_size=6)
OPTIONS = st.fixed_dictionaries(
    {
        "weighting": st.sampled_from(["binary", "count", "tf", "tfidf", "tfidf-textbook", "bm25"]),
        "unit": st.sampled_from(["word", "word", "char", "char_wb"]),
        "ngram_range": ngram_ranges(),
        "sublinear_tf": st.booleans(),
        "norm": st.sampled_from(["auto", None, "l1", "l2"]),
    }
)
COLUMNS = st.one_of(
    st.fixed_dictionaries(
        {},
        optional={"min_df": st.integers(1, 2), "max_df": st.sampled_from([0.7, 2]), "max_features": st.integers(1, 9)},
    ),
    st.just({"vocabulary": ["b", "a b", "ab", " a ", "unseen", "a a a"]}),
    st.just({"n_features": 11}),
)


def reference_terms(paragraphs, unit, ngram_range):
    sizes = range(ngram_range[0], ngram_range[1] + 1)
    if unit == "word":
        windows = [words[at : at + n] for words in paragraphs for n in sizes for at in range(len(words) - n + 1)]
        return [" ".join(window) for window in windows if "of" not in window]
    runs = [" ".join(words) for words in paragraphs] if unit == "char" else [f" {w} " for p in paragraphs for w in p]
    short = [run for run in runs if unit == "char_wb" and len(run) < sizes[0]]
    return short + [run[at : at + n] for run in runs for n in sizes for at in range(len(run) - n + 1)]


def reference_columns(training, min_df=1, max_df=1.0, max_features=None, vocabulary=None, n_features=None):
    if vocabulary or n_features:
        return vocabulary or list(range(n_features))
    df, count = Counter(term for terms in training for term in set(terms)), Counter(sum(training, []))
    most = max_df if isinstance(max_df, int) else max_df * len(training)
    kept = sorted((term for term in df if min_df <= df[term] <= most), key=lambda term: (-count[term], term))
    return sorted(kept[:max_features])


def reference_row(terms, columns, training, weighting, sublinear_tf, norm, **_):
    row, total = np.zeros(len(columns)), len(training)
    for at, term in enumerate(columns):
        if count := terms.count(term):
            tf, df = 1 + math.log(count) if sublinear_tf else count, sum(term in other for other in training)
            relative_length = len(terms) / (sum(map(len, training)) / total or 1)
            row[at] = {
                "binary": 1,
                "count": tf,
                "tf": tf / len(terms),
                "tfidf": tf * (math.log((1 + total) / (1 + df)) + 1),
                "tfidf-textbook": tf / len(terms) * (math.log10(total / df) if df else 0),
                "bm25": math.log(1 + (total - df + 0.5) / (df + 0.5))
                * tf
                / (tf + 1.5 * (0.25 + 0.75 * relative_length)),
            }[weighting]
    norm = ("l2" if weighting == "tfidf" else None) if norm == "auto" else norm
    return row / (np.linalg.norm(row, int(norm[1])) or 1) if norm else row


@pytest.mark.filterwarnings("ignore:No text can match")
@seeded(400)
@given(OPTIONS, COLUMNS, DOCUMENTS, DOCUMENTS)
def test_matrices_equal_a_plain_reference(options, choice, seen, unseen):
    def text(paragraphs):
        return "\n\n".join(map(" ".join, paragraphs))

    def terms(paragraphs):
        found = reference_terms(paragraphs, options["unit"], options["ngram_range"])
        return [abs(murmurhash3_32(term)) % 11 for term in found] if "n_features" in choice else found

    training = list(map(terms, seen))
    columns = reference_columns(training, **choice)
    model = tv.Vectorizer(analyzer=tv.Analyzer(stop_words=["of"]), dtype="float64", **options, **choice)
    if not columns:
        with pytest.raises(InputError):
            model.fit(map(text, seen))
        return
    for matrix, documents in (
        (model.fit_transform(map(text, seen)), seen),
        (model.transform(map(text, unseen)), unseen),
    ):
        expected = [reference_row(terms(document), columns, training, **options) for document in documents]
        np.testing.assert_allclose(matrix.toarray(), expected, rtol=0, atol=1e-12)
        assert all((np.diff(row.indices) > 0).all() for row in matrix)
    if "n_features" not in choice:
        totals = [
            [sum(count(row, term) for row in training) for count in (list.count, list.__contains__)] for term in columns
        ]
        assert model.terms().values.tolist() == [[term, *pair] for term, pair in zip(columns, totals, strict=True)]


@pytest.mark.parametrize(
    "text, options, bigrams",
    [
        ("Sales fell. Prices rose", {}, ["prices rose", "sales fell"]),
        ("so did I. Then we! ate well? yes… no", {}, ["ate well", "did i", "so did", "then we"]),
        ("very good.The end", {}, ["the end", "very good"]),
        ("Dr. Smith", {}, ["dr smith"]),
        ("U.S. army", {}, ["u.s army"]),
        ("J. Smith", {}, ["j smith"]),
        ("А. С. Пушкин. Стихи", {}, ["а с", "с пушкин"]),
        ("MR. X went. So did I. Ok", {"lowercase": False}, ["MR X", "So did", "X went", "did I"]),
        ("red\nfox\r\nran", {}, ["fox ran", "red fox"]),
        ("red fox\r\n \r\nblue hen\r\rold cat", {}, ["blue hen", "old cat", "red fox"]),
        ("很好吃。太贵", {}, ["很好 好吃"]),
        ("a <i>b</i><br />c d</p>e", {"strip": "html"}, ["a b", "c d"]),
        ("a b\n\nc", {"tokenizer": str.split}, ["a b"]),
        ("the bank of england plc", {"stop_words": ["of"]}, ["england plc", "the bank"]),
    ],
)
def test_ngrams_stop_at_sentence_ends(text, options, bigrams):
    model = tv.Vectorizer(ngram_range=(2, 2), analyzer=tv.Analyzer(**options)).fit([text])
    assert model.term_names() == bigrams


def test_textbook_weights_worked_by_hand():
    matrix = tv.Vectorizer("tfidf-textbook").fit_transform(["red red fox", "red hen"])
    np.testing.assert_allclose(matrix.toarray(), [[math.log10(2) / 3, 0, 0], [0, math.log10(2) / 2, 0]], rtol=1e-6)
    assert (matrix.dtype, matrix.indices.dtype, matrix.indptr.dtype) == (np.float32, np.int32, np.int32)


def test_a_token_with_a_space_is_the_same_term_as_the_bigram():
    model = tv.Vectorizer("count", (1, 2))
    assert model.fit_transform([["new york", "new", "york"]]).toarray().tolist() == [[1, 2, 1, 1]]
    assert model.term_names() == ["new", "new york", "new york new", "york"]
    assert model.fit(["new york"]).transform([["new york"]]).toarray().tolist() == [[0, 1, 0]]


@pytest.mark.parametrize("unit", ["word", "char", "char_wb"])
def test_every_thread_count_gives_the_same_bits(unit, small_batches):
    results = set()
    for count in (1, 2, 5):
        with tv.threads(count):
            model = tv.Vectorizer(ngram_range=(1, 3), unit=unit, max_features=3000)
            matrix = model.fit_transform(zipf_documents(500, 40))
        results.add((matrix.data.tobytes(), matrix.indices.tobytes(), matrix.indptr.tobytes(), *model.term_names()))
    assert len(results) == 1


def test_a_missing_document_is_a_zero_row():
    model = tv.Vectorizer("count")
    with pytest.warns(TermvecWarning, match="1 document is missing"):
        assert model.fit_transform(["red fox", np.nan]).toarray().tolist() == [[1, 1], [0, 0]]
    assert model.transform([]).shape == (0, 2)


def test_shares_of_the_documents_are_inclusive():
    documents = ["a"] * 7 + ["b"] * 29 + ["c"] * 64
    assert tv.Vectorizer(min_df=0.07, max_df=0.29).fit(documents).term_names() == ["a", "b"]


def test_a_wide_range_reserves_no_more_than_its_terms_need():
    model = tv.Vectorizer("count", (1, 1000))
    document = ["Ab cd. " * 1_000_000]
    assert model.fit_transform(document).data.tolist() == model.transform(document).data.tolist() == [1_000_000] * 3


def test_an_integer_max_df_of_one_is_a_count_and_warns():
    with pytest.warns(TermvecWarning, match="1.0"):
        assert tv.Vectorizer(max_df=1).fit(["red fox", "red"]).vocabulary_ == {"fox": 0}


@pytest.mark.parametrize(
    "options, documents, message",
    [
        ({"min_df": 2}, ["a", "b"], "min_df=2"),
        ({"min_df": 2, "ngram_range": (2, 2)}, ["a b", "b c"], "min_df=2"),
        ({"max_df": 0.5}, ["a", "a"], "max_df removed"),
        ({"analyzer": tv.Analyzer(stop_words=["a"])}, ["a"], "stop words"),
        ({"ngram_range": (3, 3)}, ["a b"], "ngram_range"),
        ({}, ["", "!"], "no words at all"),
        ({}, [], "no documents"),
        ({"weighting": "count", "dtype": "uint8"}, ["a " * 300], "300 does not fit"),
        ({"dtype": "int32"}, ["a"], "cannot hold"),
        ({"weighting": "idf"}, ["a"], "'bm25'"),
        ({"ngram_range": (2, 1)}, ["a"], "ngram_range"),
        ({"ngram_range": (1, 10**9)}, ["a"], "1,000"),
        ({"min_df": 1.5}, ["a"], "min_df"),
        ({"analyzer": "char"}, ["a"], 'unit="char"'),
        ({"vocabulary": ["a", "a"]}, ["a"], "more than once"),
        ({"vocabulary": {"a": 1}}, ["a"], "0 to 0"),
        ({"n_features": 8, "min_df": 2}, ["a"], "no vocabulary"),
    ],
)
def test_errors_name_their_cause(options, documents, message):
    with pytest.raises(InputError, match=message):
        tv.Vectorizer(**options).fit_transform(documents)


def test_only_models_that_learn_nothing_work_unfitted():
    assert tv.Vectorizer("count", vocabulary={"b", "a"}).transform(["b b"]).toarray().tolist() == [[0, 2]]
    with pytest.raises(NotFittedError):
        tv.Vectorizer(n_features=8).transform(["a"])


def test_an_unfitted_model_follows_its_options():
    model = tv.Vectorizer("count", vocabulary=iter(["a", "a b"]), ngram_range=(1, 2))
    assert [model.transform(["a b a"]).toarray().tolist() for _ in range(2)] == [[[2, 1]]] * 2
    assert model.set_params(vocabulary=["b"]).transform(["a b a"]).toarray().tolist() == [[1]]


def test_terms_that_can_never_match_are_named():
    with pytest.warns(TermvecWarning, match="2 of the vocabulary's terms, such as 'Fox'"):
        tv.Vectorizer(vocabulary=["Fox", "new york", "hen"]).fit(["fox"])


def test_frames_stay_sparse_and_line_up():
    frame = pd.DataFrame({"text": ["red fox", "skip", "red"]}).query("text != 'skip'")
    model = tv.Vectorizer("tf", (1, 2))
    vectors = model.to_frame(model.fit_transform(frame), index=frame.index, prefix="t_", separator="_")
    assert all(isinstance(dtype, pd.SparseDtype) for dtype in vectors.dtypes)
    joined = pd.concat([frame, vectors], axis="columns")
    assert joined.loc[2].to_dict() == {"text": "red", "t_fox": 0, "t_red": 1, "t_red_fox": 0}


@pytest.mark.parametrize("options", [{"weighting": "bm25", "min_df": 2}, {"n_features": 64}, {"unit": "char_wb"}])
def test_copies_give_the_same_matrix(options, tmp_path):
    documents = ["red fox secret", "red fox", "a red hen"]
    model = tv.Vectorizer(ngram_range=(1, 2), analyzer=tv.Analyzer("en", stem=True), **options)
    expected = model.fit_transform(documents)
    tv.save(model, tmp_path / "model.tv")
    for twin in (pickle.loads(pickle.dumps(model)), clone(model).fit(documents), tv.load(tmp_path / "model.tv")):
        assert (twin.transform(documents) != expected).nnz == 0
    assert b"secret" not in (tmp_path / "model.tv").read_bytes()


def test_huge_tokens_and_long_shared_prefixes():
    words = [f"{'x' * 5000}{number}" for number in range(200)] + ["y" * 10**6, "a" + "\u0301\u0323" * 20_000]
    terms = tv.Vectorizer("count").fit([" ".join(words * 2)]).terms()
    assert terms["count"].tolist() == [2] * len(words)
    assert terms["term"].tolist()[:-1] == sorted(words[:-1])
