import pickle
from itertools import pairwise

import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import termvec as tv
from termvec.runtime.errors import InputError
from tests.sparse.pieces import OPTIONS, assert_same_model, make_documents

DOCUMENTS = make_documents()


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_batches_equal_one_fit(options):
    vectorizer = tv.Vectorizer(**options)
    for start, end in pairwise([0, 1, 1, 2, 150, 160, 161, 300]):
        vectorizer.partial_fit(DOCUMENTS[start:end])
        if end in (150, 300):
            assert_same_model(vectorizer, tv.Vectorizer(**options).fit(DOCUMENTS[:end]), DOCUMENTS)


def test_a_term_may_reach_min_df_only_across_batches():
    vectorizer = tv.Vectorizer(min_df=2, ngram_range=(1, 2)).partial_fit(["red fox"])
    with pytest.raises(InputError, match="min_df"):
        vectorizer.terms()
    vectorizer.partial_fit([""]).partial_fit(["hen", "red red fox"])
    assert vectorizer.terms().values.tolist() == [["fox", 2, 2], ["red", 3, 2], ["red fox", 2, 2]]


def test_tokens_with_spaces_merge_with_the_same_text():
    batches = [["new", "york", "city"]], [["new york", "city"], ["new", "", "york"]]
    vectorizer = tv.Vectorizer(ngram_range=(1, 2)).partial_fit(batches[0]).partial_fit(batches[1])
    documents = batches[0] + batches[1]
    for sample in (documents, batches[0]):
        assert_same_model(vectorizer, tv.Vectorizer(ngram_range=(1, 2)).fit(documents), sample)


@pytest.mark.parametrize("options", [OPTIONS[0], {"weighting": "bm25", "ngram_range": (1, 2)}, *OPTIONS[-3:]], ids=str)
def test_an_unpruned_model_goes_on_after_loading(options, tmp_path):
    tv.save(tv.Vectorizer(**options).fit(DOCUMENTS[:100]), tmp_path / "model.tv")
    resumed = tv.load(tmp_path / "model.tv").partial_fit(DOCUMENTS[100:])
    assert_same_model(resumed, tv.Vectorizer(**options).fit(DOCUMENTS), DOCUMENTS)


def test_a_pruned_model_saves_no_dropped_term_and_refuses_to_go_on(tmp_path):
    vectorizer = tv.Vectorizer(min_df=2).partial_fit(["common secret"]).partial_fit(["common"])
    tv.save(vectorizer, tmp_path / "model.tv")
    saved = (tmp_path / "model.tv").read_bytes()
    assert b"common" in saved and b"secret" not in saved
    for pruned in (tv.load(tmp_path / "model.tv"), clone(vectorizer).fit(["a b", "a"])):
        with pytest.raises(InputError, match="was pruned"):
            pruned.partial_fit(["secret"])
    assert pickle.loads(pickle.dumps(vectorizer)).partial_fit(["secret"]).term_names() == ["common", "secret"]


def test_fit_and_clone_start_again():
    vectorizer = tv.Vectorizer().partial_fit(["old"])
    with pytest.raises(NotFittedError):
        clone(vectorizer).transform(["old"])
    assert vectorizer.fit(["new"]).partial_fit(["newer"]).term_names() == ["new", "newer"]


def test_only_options_that_leave_the_counts_valid_may_change():
    vectorizer = tv.Vectorizer(analyzer=tv.Analyzer()).partial_fit(["a b"])
    assert vectorizer.set_params(min_df=2).partial_fit(["a c"]).term_names() == ["a"]
    with pytest.raises(InputError, match="ngram_range has changed"):
        vectorizer.set_params(ngram_range=(1, 2)).partial_fit(["a"])
    with pytest.raises(InputError, match="analyzer has changed"):
        vectorizer.set_params(ngram_range=(1, 1), analyzer__min_length=2).partial_fit(["a"])


def test_a_refused_batch_changes_nothing():
    vectorizer = tv.Vectorizer().partial_fit(tv.Corpus(["Red"], tv.Analyzer(lowercase=False)))
    for batch in (["fox", 3], tv.Corpus(["fox"])):
        with pytest.raises(InputError):
            vectorizer.partial_fit(batch)
    assert vectorizer.partial_fit(["Hen"]).terms().values.tolist() == [["Hen", 1, 1], ["Red", 1, 1]]
