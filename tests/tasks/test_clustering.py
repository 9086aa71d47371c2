import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import silhouette_score
from sklearn.pipeline import make_pipeline

import termvec as tv
from termvec.runtime.errors import InputError, TermvecWarning

FOOD = ["the soup", "the hot soup", "the soup", "the soup and bread", "the bread and hot soup today"]
TRAINS = ["the late train", "the train", "the train was late"]
TEXTS = [*TRAINS, "", *FOOD]
LABELS = [1, 1, 1, -1, 0, 0, 0, 0, 0]


def test_each_cluster_has_its_size_terms_and_typical_texts():
    result = tv.cluster(iter(TEXTS), 2)
    assert result.labels.tolist() == LABELS
    assert result.table["size"].tolist() == [5, 3]
    assert [terms.split(", ")[0] for terms in result.table["terms"]] == ["soup", "train"]
    assert "train" not in result.table["terms"][0]
    for number, typical in enumerate(result.table["typical"]):
        similarity = {text: result.similarity[row] for row, text in enumerate(TEXTS) if LABELS[row] == number}
        assert typical == sorted(similarity, key=similarity.get, reverse=True)[:3]
    assert result.to_frame()["cluster_terms"][2:5].tolist() == [result.table["terms"][1], "", result.table["terms"][0]]


def test_the_model_is_saved_and_places_new_documents(tmp_path):
    tv.save(tv.cluster(tv.Corpus(TEXTS, tv.Analyzer("english", stem=True)), 2).model, tmp_path / "groups.tv")
    assert tv.load(tmp_path / "groups.tv").predict(["Trains!", "soups", "unheard"]).tolist() == [1, 0, -1]


@pytest.mark.parametrize(
    "make",
    [
        lambda: tv.Vectorizer(n_features=512),
        lambda: tv.Vectorizer(unit="char_wb", ngram_range=(3, 3)),
        lambda: tv.Vectorizer().fit(["soup", "train"]),
        lambda: make_pipeline(tv.Vectorizer(), tv.LSA(2)),
        lambda: tv.DocumentEmbedder(tv.WordVectors(["soup", "train"], np.eye(2, dtype=np.float32))),
        TfidfVectorizer,
    ],
)
def test_any_vectorizer_gives_clusters_told_in_words(make):
    result = tv.cluster(TEXTS, 2, make())
    assert result.labels.tolist() == LABELS
    assert [terms.split(", ")[0] for terms in result.table["terms"]] == ["soup", "train"]


def test_the_users_vectorizer_is_left_as_it_was():
    fitted, unfitted = tv.Vectorizer().fit(["soup", "train"]), tv.Vectorizer()
    tv.cluster(TEXTS, 2, fitted), tv.cluster(TEXTS, 2, unfitted)
    assert len(fitted.vocabulary_) == 2 and not hasattr(unfitted, "idf_")


def test_a_document_of_words_that_all_share_still_has_a_cluster():
    assert sorted(tv.cluster(["good", "good soup", "good train"], 3).labels) == [0, 1, 2]


def test_copies_of_one_text_make_one_cluster():
    with pytest.warns(TermvecWarning, match="only 1 of 2"):
        result = tv.cluster(["red fox"] * 4, 2)
    assert result.table.to_numpy().tolist() == [[0, 4, "fox, red", ["red fox"]]]
    assert np.isfinite(result.map()[["x", "y"]]).all(axis=None)


def test_the_map_is_a_sample_that_shows_every_cluster_apart():
    random = np.random.default_rng(0)
    texts = [" ".join(f"{topic}{word}" for word in random.integers(20, size=9)) for topic in "ab" * 300 + "c"]
    result = tv.cluster(["", *texts], 2)
    result.labels[-1] = 2
    points = result.map(100)
    assert len(points) == 100 and set(points["cluster"]) == {0, 1, 2}
    assert points["text"].tolist() == [texts[row - 1] for row in points["document"]]
    assert silhouette_score(points[["x", "y"]][:-1], points["cluster"][:-1]) > 0.6


@pytest.mark.parametrize(
    "arguments, message",
    [
        (([], 1), "no documents"),
        ((TEXTS, 9), "9 clusters from 8 documents with any terms"),
        ((TEXTS, 2.5), "n_clusters"),
        ((TEXTS, 2, "tfidf"), "vectorizer must"),
        ((["", "!"], 1), "term|token"),
    ],
)
def test_bad_input_names_the_cause(arguments, message):
    with pytest.raises(InputError, match=message):
        tv.cluster(*arguments)
