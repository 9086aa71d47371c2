import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

import termvec as tv
from termvec.runtime.errors import InputError, TermvecWarning

pytestmark = pytest.mark.filterwarnings("error")


def documents_from(rates, labels, seed=0, length=12):
    """Each document draws its words, w0, w1 and so on, at its label's rates."""
    random = np.random.default_rng(seed)
    rates = rates / rates.sum(axis=1, keepdims=True)
    return [" ".join(f"w{word}" for word in random.choice(rates.shape[1], length, p=rates[y])) for y in labels]


def topics(n_rows, n_classes=3, seed=0, strength=4):
    """Class i favours the words from 5 i to 5 i + 4. Returns the texts, labels and word rates."""
    rates = 1 + strength * (np.arange(60) // 5 == np.arange(n_classes)[:, None])
    labels = np.arange(n_rows) % n_classes
    return documents_from(rates, labels, seed), labels, rates


def ratings(n_rows, seed=0):
    """The higher the rating, the more of the high-numbered words."""
    labels = np.arange(n_rows) % 5
    return documents_from(np.exp(0.6 * np.outer(np.arange(5) - 2, np.linspace(-1, 1, 40))), labels, seed), labels + 1


@pytest.fixture(scope="module")
def stars():
    texts, labels = ratings(600)
    return tv.TextClassifier().fit(texts, labels.astype(str))


@pytest.mark.parametrize("texts", [["great food", "awful service"], ["很好吃", "太差了"], [["great"], ["awful"]]])
def test_two_documents_are_enough(texts):
    model = tv.TextClassifier().fit(texts, ["007", "no"])
    assert model.predict(texts).tolist() == ["007", "no"]
    assert model.predict([]).shape == (0,) and model.explain([]).empty


def test_probabilities_are_close_to_the_true_ones():
    texts, labels, rates = topics(1500, strength=2)
    new_texts, truth, _ = topics(1500, seed=1, strength=2)
    logs = np.array([np.log(rates[:, [int(word[1:]) for word in text.split()]]).sum(axis=1) for text in new_texts])
    exact = np.exp(logs) / np.exp(logs).sum(axis=1, keepdims=True)
    probabilities = tv.TextClassifier().fit(texts, labels).predict_proba(new_texts)
    assert np.abs(probabilities - exact).mean() < 0.08
    assert probabilities.max(axis=1).mean() == pytest.approx((probabilities.argmax(axis=1) == truth).mean(), abs=0.04)


def test_copies_of_texts_do_not_make_noise_look_certain():
    texts, labels, _ = topics(100, 2, strength=0)
    model = tv.TextClassifier().fit(texts * 5, np.tile(labels, 5))
    assert model.predict_proba(topics(100, 2, seed=1, strength=0)[0]).max(axis=1).mean() < 0.62


def test_ratings_are_found_to_be_a_scale_and_get_the_median(stars):
    texts, truth = ratings(500, seed=1)
    predictions, probabilities = stars.predict(texts), stars.predict_proba(texts)
    assert stars.ordered_ and "ordered scale" in stars.ordered_reason_
    expected_errors = probabilities @ np.abs(np.subtract.outer(np.arange(5), np.arange(5)))
    assert predictions.tolist() == [str(place + 1) for place in expected_errors.argmin(axis=1)]
    assert np.abs(predictions.astype(int) - truth).mean() < 0.7


@pytest.mark.parametrize("n_classes", [3, 4, 8])
@pytest.mark.parametrize("strength", [0, 4])
def test_category_codes_are_not_a_scale(n_classes, strength):
    model = tv.TextClassifier(C=1).fit(*topics(300, n_classes, strength=strength)[:2])
    assert not model.ordered_ and "categories" in model.ordered_reason_


@pytest.mark.parametrize("codes", [[3, 1, 5, 2, 4], [1, 3, 2, 4, 5]])
def test_a_scale_numbered_out_of_order_is_not_one(codes):
    texts, labels = ratings(600)
    assert not tv.TextClassifier(C=1).fit(texts, np.array(codes)[labels - 1]).ordered_


def test_the_order_can_be_overridden_but_needs_numbers():
    assert not tv.TextClassifier(ordered=False).fit(*ratings(200)).ordered_
    texts = ["awful", "fine", "superb"]
    assert tv.TextClassifier(ordered=True).fit(texts, [1, 2, 10]).predict(texts).tolist() == [1, 2, 10]
    with pytest.raises(InputError, match="Number the steps"):
        tv.TextClassifier(ordered=True).fit(texts, ["low", "mid", "high"])


@pytest.mark.parametrize("kind", ["binary", "categories", "scale"])
def test_contributions_and_the_intercept_add_up_to_the_score(kind, stars):
    model = stars if kind == "scale" else tv.TextClassifier().fit(*topics(90, 2 if kind == "binary" else 3)[:2])
    texts = [*topics(5, seed=1)[0], "", "zzz"]
    for labels in (None, model.classes_[[0, 1, 0, 1, 0, 1, 0]]):
        table = model.explain(texts, labels=labels)
        places = np.searchsorted(model.classes_, model.predict(texts) if labels is None else labels)
        totals = np.bincount(table["document"], table["contribution"], len(texts)) + model.intercept_[places]
        np.testing.assert_allclose(totals, model.class_scores(texts)[np.arange(len(texts)), places], atol=1e-4)
        assert table["label"].tolist() == model.classes_[places[table["document"]]].tolist()


def test_explain_lists_a_documents_own_terms_largest_first(stars):
    texts = ["w39 w0", "", "w3 w4 w38"]
    whole, best = stars.explain(texts), stars.explain(texts, n=2)
    terms = set(whole["term"][whole["document"] == 0])
    assert {"w39", "w0", "[ w39 ]"} <= terms and "w38" not in terms
    assert whole.groupby("document")["contribution"].is_monotonic_decreasing.all()
    pd.testing.assert_frame_equal(best, whole.groupby("document").head(2).reset_index(drop=True))
    with pytest.raises(InputError, match="no label '6'"):
        stars.explain(texts, labels=["1", "6", "2"])


def test_top_terms_are_the_words_that_were_planted():
    table = tv.TextClassifier(tv.Vectorizer()).fit(*topics(600)[:2]).top_terms(5)
    assert table.groupby("label")["term"].agg(set).tolist() == [{f"w{5 * y + i}" for i in range(5)} for y in range(3)]


@pytest.mark.parametrize(
    ("vectorizer", "has_terms"),
    [
        (tv.Vectorizer("count", dtype="int32"), True),
        (tv.Vectorizer(analyzer=tv.Analyzer(language="english", stem=True)), True),
        (tv.Vectorizer(n_features=512), False),
        (make_pipeline(tv.Vectorizer(), tv.LSA(8)), False),
        (tv.DocumentEmbedder(tv.WordVectors([f"w{i}" for i in range(60)], np.eye(60, dtype="float32") + 9)), False),
    ],
)
def test_any_vectorizer_or_embedder_works_and_saves(vectorizer, has_terms, tmp_path):
    model = tv.TextClassifier(vectorizer).fit(*topics(300)[:2])
    texts, truth, _ = topics(200, seed=1)
    assert model.score(texts, truth) > 0.8 and model.has_terms_ == has_terms
    tv.save(model, tmp_path / "model.tv")
    loaded = tv.load(tmp_path / "model.tv")
    assert np.array_equal(loaded.predict_proba(texts), model.predict_proba(texts))
    assert np.array_equal(loaded.fit(texts, truth).coef_, clone(model).fit(texts, truth).coef_)
    if not has_terms:
        with pytest.raises(InputError, match="not terms"):
            model.top_terms()


def test_a_fitted_vectorizer_is_kept_as_it_was_and_an_unfitted_one_left_alone():
    fitted, unfitted = TfidfVectorizer().fit(["w0 w5"]), TfidfVectorizer()
    model = tv.TextClassifier(fitted).fit(*topics(60, 2)[:2])
    fitted.fit(["other words"])
    assert model.top_terms(1)["term"].tolist() == ["w0", "w5"]
    tv.TextClassifier(unfitted).fit(*topics(60, 2)[:2])
    assert not hasattr(unfitted, "vocabulary_")


def test_the_analyzer_of_a_corpus_is_adopted():
    corpus = tv.Corpus(["teams", "foxes"], tv.Analyzer(language="english", stem=True))
    model = tv.TextClassifier().fit(corpus, ["sport", "nature"])
    assert model.analyzer_ == corpus.analyzer and "team" in model.explain(["teaming"])["term"].tolist()


def test_rows_without_a_label_are_left_out_and_counted():
    texts, labels, _ = topics(60)
    with pytest.warns(TermvecWarning, match="2 rows have no label"):
        model = tv.TextClassifier().fit(["stray", *texts, "stray"], [None, *labels.tolist(), ""])
    assert model.n_unlabeled_ == 2
    assert np.array_equal(model.coef_, tv.TextClassifier().fit(texts, labels).coef_)


def test_a_class_with_one_row_is_kept():
    texts, labels, _ = topics(100, 2)
    model = tv.TextClassifier().fit([*texts, "quite unlike the rest"], [*np.array(["a", "b"])[labels], "rare"])
    assert model.predict(["quite unlike the rest"]).tolist() == ["rare"]


def test_balancing_finds_more_of_a_rare_class():
    texts, labels, _ = topics(600, 2, strength=2)
    rows = np.flatnonzero((labels == 0) | (np.arange(600) < 60))
    new_texts, truth, _ = topics(400, 2, seed=1, strength=2)
    recalls = [
        tv.TextClassifier(class_weight=weight).fit(np.array(texts)[rows], labels[rows]).predict(new_texts)[truth == 1]
        for weight in (None, "balanced")
    ]
    assert recalls[1].mean() > recalls[0].mean() + 0.2


def test_threads_saving_and_pickling_change_nothing(stars, tmp_path):
    texts, labels = ratings(600)
    with tv.threads(1):
        alone = tv.TextClassifier().fit(texts, labels.astype(str))
    tv.save(stars, tmp_path / "stars.tv")
    for other in (alone, tv.load(tmp_path / "stars.tv"), pickle.loads(pickle.dumps(stars))):
        assert np.array_equal(other.predict_proba(texts), stars.predict_proba(texts))
        assert other.predict(texts).tolist() == stars.predict(texts).tolist()


def test_scikit_learn_can_cross_validate_it():
    assert cross_val_score(tv.TextClassifier(C=1), *topics(120, 2)[:2], cv=2, scoring="roc_auc").min() > 0.9


def test_bad_input_is_named():
    with pytest.raises(NotFittedError):
        tv.TextClassifier().predict(["text"])
    with pytest.raises(InputError, match="no words"):
        tv.TextClassifier().fit(["", "..."], [0, 1])
    with pytest.raises(InputError, match="vectorizer must"):
        tv.TextClassifier("tfidf").fit(["a", "b"], [0, 1])
    with pytest.raises(InputError, match=r"row 2 \('N/A'\)"):
        tv.TextClassifier().fit(["a", "b", "c"], ["1", "N/A", "5"])


def test_score_reads_labels_as_fit_does():
    texts = ["good food", "bad food"]
    model = tv.TextClassifier().fit(texts, [4.5, 1.0])
    assert model.score(texts, [4.5, 1.0]) == model.score(texts, ["4.5", "1 "]) == 1
    assert model.score(texts, [4.5, 3.5], sample_weight=[3, 1]) == 0.75
    with pytest.warns(TermvecWarning, match="Left out 1 of 2"):
        assert model.score(texts, [None, 1]) == 1


def test_tuning_a_part_that_was_not_given_says_how_to_give_it():
    with pytest.raises(InputError, match=r"TextClassifier\(vectorizer=termvec.Vectorizer"):
        tv.TextClassifier().set_params(vectorizer__min_df=2)
    with pytest.raises(InputError, match=r"TextClassifier\(analyzer=termvec.Analyzer"):
        tv.TextClassifier().set_params(analyzer__stem=True)
    assert tv.TextClassifier().set_params(vectorizer=tv.Vectorizer(), vectorizer__min_df=2).vectorizer.min_df == 2


def test_vectors_are_not_taken_for_texts():
    with pytest.raises(InputError, match="got a sparse matrix"):
        tv.TextClassifier().fit(tv.Vectorizer().fit_transform(["good", "bad"]), [1, 0])
