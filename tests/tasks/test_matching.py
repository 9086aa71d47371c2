import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_similarity

import termvec as tv
from termvec.runtime.errors import InputError, TermvecWarning


def test_scores_equal_scikit_learn():
    rng = np.random.default_rng(0)
    names = [" ".join("".join(rng.choice(list("abcdef"), 4)) for _ in range(rng.integers(1, 4))) for _ in range(150)]
    X = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 3)).fit_transform(names)
    truth = cosine_similarity(X[:50], X[50:])
    pairs = tv.match(iter(names[:50]), pd.Series(names[50:]), k=3)
    assert pairs["left"].tolist() == np.repeat(range(50), 3).tolist()
    np.testing.assert_allclose(pairs["score"], np.sort(truth)[:, :-4:-1].ravel(), atol=1e-6)
    np.testing.assert_allclose(pairs["score"], truth[pairs["left"], pairs["right"]], atol=1e-6)


def test_case_accents_and_word_order_are_ignored():
    pairs = tv.match(["PAULO SAO", "北京市", "Москва"], ["москва", "São Paulo", "北京", "Paris"])
    assert pairs["right"].tolist() == [1, 2, 0]
    assert pairs["score"][0] == pytest.approx(1)


def test_what_the_other_list_lacks_still_lowers_the_score():
    assert tv.match(["Acme Москва"], ["Acme"])["score"][0] < 0.7


def test_near_duplicates():
    pairs = tv.match(["Acme Ltd", "Zebra", "ACME LTD", "acme ltd"], k=1, threshold=1)
    assert pairs[["left", "right"]].to_numpy().tolist() == [[0, 2], [2, 0], [3, 0]]


def test_a_missing_text_keeps_its_position_and_matches_nothing():
    with pytest.warns(TermvecWarning):
        assert tv.match([None, "fox"], ["", "fox"]).to_numpy()[:, :2].tolist() == [[1, 1]]


@pytest.mark.parametrize("lists", [([], ["a"]), (["a"], []), ([],), (["a"],), (["", " "], [""])])
def test_nothing_to_match(lists):
    pairs = tv.match(*lists)
    assert pairs.empty and list(pairs) == ["left", "right", "score"]


def test_another_vectorizer():
    assert tv.match(["red fox"], ["redfox", "fox"], vectorizer=tv.Vectorizer())["right"].tolist() == [1]


def test_a_percentage_is_no_threshold():
    with pytest.raises(InputError, match="from -1 to 1"):
        tv.match(["a"], threshold=80)
