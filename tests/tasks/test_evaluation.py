import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import termvec as tv
from termvec.runtime.errors import InputError, TermvecWarning


class Parrot:
    """Predicts whatever class the text spells."""

    def __init__(self, *classes):
        self.classes_ = np.array(classes)

    def predict(self, texts):
        spelled = {str(label): label for label in self.classes_}
        return [spelled[text] for text in texts]


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.tuples(st.sampled_from([-1, 2, 10]), st.sampled_from([-1, 2, 10])), min_size=1))
def test_scores_are_scikit_learns(pairs):
    true, predicted = zip(*pairs, strict=True)
    result = tv.evaluate(Parrot(-1, 2, 10), list(map(str, predicted)), true)
    expected = metrics.precision_recall_fscore_support(true, predicted, zero_division=0)
    np.testing.assert_allclose(result.per_class[["precision", "recall", "f1", "support"]].T, expected)
    np.testing.assert_array_equal(result.confusion, metrics.confusion_matrix(true, predicted, labels=[-1, 2, 10]))
    assert result.accuracy == pytest.approx(metrics.accuracy_score(true, predicted))
    assert result.macro_f1 == pytest.approx(expected[2].mean())
    assert result.mae == pytest.approx(metrics.mean_absolute_error(true, predicted))


def test_baselines_and_histogram():
    result = tv.evaluate(Parrot(1, 2, 5), ["1", "2", "5", "1"], [1, 1, 2, 5])
    assert (result.baseline, result.baseline_mae, result.mae) == (0.5, 1.25, 2.0)
    assert result.errors.to_dict() == {-4: 1, 0: 1, 1: 1, 3: 1}
    assert "Accuracy 25.0% (always the commonest label: 50.0%)" in str(result)


@pytest.mark.parametrize("classes", [("1", "2"), (1, 2), (1.0, 2.0)])
@pytest.mark.parametrize("labels", [["1", "2"], [1, 2], pd.Series([1.0, 2.0]), ["1.0", " 2"]])
def test_a_number_is_the_same_label_however_it_is_typed(classes, labels):
    assert tv.evaluate(Parrot(*classes), list(map(str, classes)), labels).accuracy == 1


def test_codes_with_leading_zeros_stay_apart():
    result = tv.evaluate(Parrot("007", "7"), ["7", "7"], ["007", "7"])
    assert (result.accuracy, result.mae) == (0.5, None)


def test_rows_without_a_label_are_counted_and_keep_the_others_numbers():
    with pytest.warns(TermvecWarning, match="2 of 4 rows"):
        result = tv.evaluate(Parrot("a", "b"), ["a", "a", "a", "b"], [None, "a", " ", "a"])
    assert result.n_documents == 2
    assert result.mistakes[["document", "label", "prediction", "text"]].values.tolist() == [[3, "a", "b", "b"]]


def test_a_label_the_model_never_saw_is_a_mistake():
    with pytest.warns(TermvecWarning, match="never saw .'c'"):
        result = tv.evaluate(Parrot("a", "b"), ["a", "b"], ["a", "c"])
    assert result.accuracy == 0.5
    assert result.confusion.loc["c"].to_dict() == {"a": 0, "b": 1}


@pytest.mark.parametrize(
    ("model", "labels", "message"),
    [
        (Parrot("a", "b"), ["x", "y"], "It knows 'a', 'b'"),
        (Parrot("a", "b"), [None, None], "No row has a label"),
        (Parrot("a", "b"), ["a"], "2 documents and 1 labels"),
        (tv.TextClassifier(), ["a", "b"], "not a fitted classifier"),
    ],
)
def test_refusals(model, labels, message):
    with pytest.raises(InputError, match=message):
        tv.evaluate(model, ["a", "b"], labels)


def test_mistakes_come_most_confident_first():
    model = tv.TextClassifier().fit(["great food", "awful service"], ["good", "bad"])
    texts = ["great stuff", "awful service", "great food"]
    mistakes = tv.evaluate(model, iter(texts), ["bad"] * 3).mistakes
    assert mistakes["text"].tolist() == ["great food", "great stuff"]
    np.testing.assert_allclose(mistakes["confidence"], model.predict_proba(texts)[[2, 0], 1])


def test_a_scikit_learn_pipeline_without_probabilities():
    model = make_pipeline(CountVectorizer(), LinearSVC()).fit(["great food", "awful service"], [True, False])
    result = tv.evaluate(model, ["great", "awful"], [True, True])
    assert result.accuracy == 0.5
    assert result.mistakes["confidence"].isna().all()
