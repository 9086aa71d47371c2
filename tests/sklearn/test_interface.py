import copy
import inspect
import io
import pickle

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
import sklearn
from sklearn.feature_extraction import text as theirs

import termvec as tv
from termvec import sklearn as ours
from termvec.sklearn import CountVectorizer, HashingVectorizer, TfidfTransformer, TfidfVectorizer

DOCUMENTS = ["red red fox", "red hen", "blue hen sees red fox"]


@pytest.mark.parametrize("name", ours.__all__)
def test_classes_subclass_scikit_learns_and_add_no_parameter(name):
    assert issubclass(getattr(ours, name), getattr(theirs, name))
    assert inspect.signature(getattr(ours, name)) == inspect.signature(getattr(theirs, name))
    assert not hasattr(getattr(ours, name)(), "set_output")


@pytest.mark.parametrize("hook", ["build_tokenizer", "build_preprocessor", "build_analyzer", "get_stop_words"])
def test_overridden_methods_take_effect(hook):
    results = {
        "build_tokenizer": lambda text: text.split("e"),
        "build_preprocessor": str.title,
        "build_analyzer": list,
        "get_stop_words": {"red"},
    }
    model, peer = (
        type("Custom", (module.TfidfVectorizer,), {hook: lambda self: results[hook]})(ngram_range=(1, 2))
        for module in (ours, theirs)
    )
    np.testing.assert_allclose(model.fit_transform(DOCUMENTS).toarray(), peer.fit_transform(DOCUMENTS).toarray())
    assert model.vocabulary_ == peer.vocabulary_


def test_a_subclass_that_counts_by_itself_is_obeyed():
    class Doubling(CountVectorizer):
        def _count_vocab(self, raw_documents, fixed_vocab):
            return super()._count_vocab([f"{text} {text}" for text in raw_documents], fixed_vocab)

    assert Doubling().fit(["red"]).transform(["red"]).toarray().tolist() == [[2]]


def test_features_need_not_be_strings():
    model = CountVectorizer(analyzer=list, min_df=2).fit([[10, 9, 9], [9, 10, 3]])
    assert model.vocabulary_ == {9: 0, 10: 1}
    assert model.transform([[10, 10, 4]]).toarray().tolist() == [[0, 2]]
    features = [[b"\xff", "é"]]
    assert (
        HashingVectorizer(analyzer=list).transform(features)
        != theirs.HashingVectorizer(analyzer=list).transform(features)
    ).nnz == 0


def test_bytes_files_and_columns_are_read():
    expected = theirs.CountVectorizer().fit_transform(DOCUMENTS).toarray()
    sources = {"content": [text.encode() for text in DOCUMENTS], "file": list(map(io.StringIO, DOCUMENTS))}
    for kind, source in [*sources.items(), ("content", pd.Series(DOCUMENTS)), ("content", np.array(DOCUMENTS))]:
        assert (CountVectorizer(input=kind).fit_transform(iter(source) if kind == "file" else source) == expected).all()


def test_editing_the_vocabulary_changes_transform():
    model = CountVectorizer(ngram_range=(1, 2)).fit(["red fox"])
    model.vocabulary_["blue hen"] = 3
    assert model.transform(["blue hen fox"]).toarray().tolist() == [[1, 0, 0, 1]]
    model.vocabulary_ = {"hen": 0, "fox": 0}
    assert model.transform(["blue hen fox"]).toarray().tolist() == [[2, 0]]
    model.vocabulary_["hen"] = 99
    with pytest.raises(ValueError, match="columns must be 0 to 1"):
        model.transform(["hen"])


def test_tokenizing_options_are_read_at_each_call():
    model = CountVectorizer(ngram_range=(1, 2)).fit(["red fox"]).set_params(ngram_range=(1, 1))
    assert model.transform(["red fox"]).toarray().tolist() == [[1, 1, 0]]
    assert model.set_params(ngram_range=(2, 2)).transform(["red fox"]).toarray().tolist() == [[0, 0, 1]]


def test_ties_at_max_features_go_by_term_order():
    assert CountVectorizer(max_features=2).fit(["dd cc bb aa dd"]).vocabulary_ == {"aa": 0, "dd": 1}


def test_what_scikit_learn_gets_silently_wrong_is_an_error():
    with pytest.raises(ValueError, match="column names"):
        TfidfVectorizer().fit(pd.DataFrame({"text": DOCUMENTS}))
    with pytest.raises(ValueError, match="300 does not fit"):
        CountVectorizer(dtype=np.uint8).fit_transform(["red " * 300])
    assert CountVectorizer(dtype=np.uint8, binary=True).fit_transform(["red " * 300]).data.tolist() == [1]


def test_the_lowest_hash_has_its_own_magnitude():
    options = {"ngram_range": (2, 2), "n_features": 1000, "norm": None}
    matrix = HashingVectorizer(**options).transform(["22pcs efuture"])
    assert (matrix.indices.tolist(), matrix.data.tolist()) == ([2**31 % 1000], [-1])


def test_the_sparse_interface_setting_is_followed():
    with sklearn.config_context(sparse_interface="sparray"):
        assert type(TfidfVectorizer().fit_transform(DOCUMENTS)) is sp.csr_array


def test_the_transformer_works_in_place_only_when_asked():
    counts = CountVectorizer(dtype=float).fit_transform(DOCUMENTS)
    before = counts.toarray()
    transformer = TfidfTransformer().fit(counts)
    weighted = transformer.transform(counts)
    assert (counts.toarray() == before).all()
    assert transformer.transform(counts, copy=False) is counts
    assert (counts != weighted).nnz == 0


def test_bad_arrays_never_reach_a_kernel():
    model = TfidfVectorizer().fit(DOCUMENTS)
    model._tfidf.idf_ = np.ones(2)
    with pytest.raises(ValueError, match="idf_ has 2"):
        model.transform(DOCUMENTS)
    counts = CountVectorizer().fit_transform(DOCUMENTS)
    counts.indices[0] = 10**6
    with pytest.raises(ValueError, match="ind"):
        TfidfTransformer().fit(counts)


@pytest.mark.parametrize(
    "model", [TfidfVectorizer(ngram_range=(1, 2)), CountVectorizer(vocabulary=["hen"]), HashingVectorizer()]
)
def test_copies_give_the_same_matrix(model, tmp_path):
    expected = model.fit_transform(DOCUMENTS)
    tv.save(model, tmp_path / "model.tv")
    for twin in (pickle.loads(pickle.dumps(model)), copy.deepcopy(model), tv.load(tmp_path / "model.tv")):
        assert (twin.transform(DOCUMENTS) != expected).nnz == 0
