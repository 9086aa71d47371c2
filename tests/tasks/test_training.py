import numpy as np
import pytest

import termvec as tv
from termvec.runtime.errors import InputError, TermvecWarning
from termvec.tasks.training import train

TEXTS = [f"{'great' if row % 2 else 'awful'} dish{row}" for row in range(40)]
LABELS = ["good" if row % 2 else "bad" for row in range(40)]


def dishes(model):
    return {int(term[4:]) for term in model.vectorizers_[0].get_feature_names_out() if term[4:].isdecimal()}


@pytest.mark.parametrize("prepare", [list, iter, tv.Corpus])
def test_the_scored_model_never_saw_its_test_rows_and_the_final_one_saw_all(prepare):
    model = tv.TextClassifier()
    result = train(model, prepare(TEXTS), LABELS)
    tested = set(result.predictions["document"])
    assert len(tested) == 8
    assert dishes(result.model) == set(range(40)) - tested
    assert dishes(model) == set(range(40))
    np.testing.assert_array_equal(model.coef_, tv.TextClassifier().fit(TEXTS, LABELS).coef_)


def test_copies_of_a_text_stay_on_one_side():
    result = train(tv.TextClassifier(), TEXTS + [text.upper() + "!" for text in TEXTS], LABELS * 2)
    assert not set(result.predictions["document"] % 40) & dishes(result.model)


def test_a_given_split_is_never_fitted_on():
    model = tv.TextClassifier()
    result = train(model, TEXTS, LABELS, test=np.arange(40) >= 30)
    assert result.predictions["document"].tolist() == list(range(30, 40))
    assert dishes(model) == set(range(30))


def test_phrases_are_learnt_from_training_rows_only():
    texts = [
        f"new york {text}" if row < 10 else f"san jose {text}" if row >= 30 else text for row, text in enumerate(TEXTS)
    ]
    model = tv.TextClassifier()
    train(model, texts, LABELS, np.arange(40) >= 30, tv.Phrases(min_count=2, threshold=1.0))
    assert (len(model.analyzer_("new york")), len(model.analyzer_("san jose"))) == (1, 2)


def test_a_given_split_that_shares_texts():
    with pytest.warns(TermvecWarning, match="1 of your 2 test texts"):
        train(tv.TextClassifier(), [*TEXTS, TEXTS[0]], [*LABELS, "bad"], np.arange(41) >= 39)
    with pytest.raises(InputError, match="Every test text"):
        train(tv.TextClassifier(), TEXTS * 2, LABELS * 2, np.arange(80) >= 40)


def test_two_documents_give_a_model_and_no_scores():
    model = tv.TextClassifier()
    assert train(model, TEXTS[:2], LABELS[:2]) is None
    assert model.predict(["great"]).tolist() == ["good"]


def test_a_class_with_one_row_is_trained_on():
    result = train(tv.TextClassifier(), [*TEXTS, "so so"], [*LABELS, "fair"])
    assert "fair" in result.model.classes_


@pytest.mark.parametrize("test", [0.2, np.arange(40) < 10])
def test_a_stray_word_among_ratings_is_named_by_its_row_in_the_whole(test):
    with pytest.raises(InputError, match=r"row 40 \('five'\)"):
        train(tv.TextClassifier(), TEXTS, [*"123" * 13, "five"], test)


@pytest.mark.parametrize("test", [0, 1.5, [1, 2, 3], np.zeros(40, bool), np.ones(40, bool), "test", None])
def test_bad_splits(test):
    with pytest.raises(InputError, match="test|training"):
        train(tv.TextClassifier(), TEXTS, LABELS, test)
