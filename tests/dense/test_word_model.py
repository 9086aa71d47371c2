import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import termvec as tv
from termvec.runtime.errors import InputError

SENTENCES = [
    "The cat chased the mouse",
    "A dog barked at the cat",
    "The dog and the cat are pets",
    "My dog found a mouse",
    "I baked bread with butter",
    "She likes cheese on bread",
    "Butter and cheese come from milk",
    "He had milk with the bread",
    "The car passed a truck",
    "A bus stopped on the road",
    "The truck blocked the road",
    "We took the bus not the car",
]
TOPICS = [["cat", "dog", "mouse"], ["bread", "butter", "cheese", "milk"], ["car", "truck", "bus", "road"]]
MODELS = [tv.Word2Vec(), tv.Word2Vec("skipgram"), tv.FastText(), tv.FastText("skipgram"), tv.GloVe()]


@pytest.fixture(params=MODELS, ids=repr)
def model(request):
    return clone(request.param).set_params(vector_size=15)


def cosines_within_and_between(wv, topics):
    vectors = np.array([wv[word] for topic in topics for word in topic])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    labels = np.repeat(range(len(topics)), list(map(len, topics)))
    cosines, same = vectors @ vectors.T, labels[:, None] == labels
    others = ~np.eye(len(labels), dtype=bool)
    return cosines.mean(axis=1, where=same & others), cosines.mean(axis=1, where=~same)


@pytest.mark.parametrize("seed", range(3))
def test_a_dozen_sentences_are_enough_to_group_topics(model, seed):
    wv = model.set_params(random_state=seed).fit(SENTENCES).wv
    within, between = cosines_within_and_between(wv, TOPICS)
    assert (within > between).all()


@pytest.mark.parametrize("threads", [1, 2, 3])
def test_one_long_document_is_learnt_on_any_number_of_threads(model, threads):
    random = np.random.default_rng(0)
    topics = ["".join(random.choice(list("abcdefghij"), 5 * 30)) for _ in range(4)]
    topics = [[letters[at : at + 5] for at in range(0, 150, 5)] for letters in topics]
    document = [word for topic in random.integers(4, size=1200) for word in random.choice(topics[topic], 50).tolist()]
    with tv.threads(threads):
        model.fit([document])
    within, between = cosines_within_and_between(model.wv, topics)
    assert len(model.loss_) == 5
    assert (within > between + 0.3).all()


def test_the_tail_of_a_long_document_is_trained(model):
    def tail_vector(last_words):
        return model.set_params(epochs=5).fit([["filler"] * 10_000 + last_words]).wv["tail"]

    assert not np.array_equal(tail_vector(["end", "tail"]), tail_vector(["tail", "end"]))


def test_a_seed_decides_the_vectors_whatever_form_the_documents_take(model):
    vectors = model.fit(SENTENCES).wv.vectors
    token_lists = map(str.split, map(str.lower, SENTENCES))
    for documents in (iter(SENTENCES), token_lists, tv.Corpus(SENTENCES)):
        assert np.array_equal(model.fit(documents).wv.vectors, vectors)
    assert not np.array_equal(model.set_params(random_state=1).fit(SENTENCES).wv.vectors, vectors)


def test_loss_is_each_epochs_own_and_falls(model):
    losses = model.set_params(epochs=40).fit(SENTENCES).loss_
    assert len(losses) == 40
    assert 0 < losses[-1] < 0.8 * losses[0]


def test_transform_is_a_weighted_mean_under_the_corpus_analyzer(model):
    model.fit(tv.Corpus(SENTENCES, tv.Analyzer("english", stem=True)))
    weights = 1 / (0.001 + np.array([3, 1]) / model.wv.counts.sum())  # "cat" occurs three times, and "pet" once
    expected = np.average([model.wv["cat"], model.wv["pet"]], axis=0, weights=weights)
    assert np.allclose(model.transform(["Cats, pets"]), expected, atol=1e-5)
    assert model.fit_transform(iter(SENTENCES)).shape == (12, len(model.get_feature_names_out())) == (12, 15)


def test_saving_and_pickling_keep_the_model(model, tmp_path):
    tv.save(model.fit(SENTENCES), tmp_path / "words.tv")
    for copy in (tv.load(tmp_path / "words.tv"), pickle.loads(pickle.dumps(model))):
        assert copy.get_params() == model.get_params()
        assert copy.loss_ == model.loss_
        assert np.array_equal(copy.transform(["cat and buses"]), model.transform(["cat and buses"]))


def test_words_are_the_frequent_ones_most_frequent_first():
    wv = tv.Word2Vec(min_count=2).fit(["b a c a", "c d b a"]).wv
    assert list(wv.words) == ["a", "b", "c"]
    assert wv.counts.tolist() == [3, 2, 2]


def test_auto_keeps_rare_words_only_in_a_small_corpus():
    for repeats, is_kept in ((10, True), (25_000, False)):
        assert ("rare" in tv.Word2Vec(epochs=1).fit(["red fox " * repeats + "rare " * 4]).wv) == is_kept


@pytest.mark.parametrize(
    ("documents", "options", "message"),
    [
        (["", "..."], {}, "no words"),
        (["red fox"], {"min_count": 2}, "Lower min_count"),
        (["red", "fox. Hen"], {}, "No sentence holds two"),
        (SENTENCES, {"vector_size": 0}, "vector_size"),
        (SENTENCES, {"window": 2.5}, "window"),
        (SENTENCES, {"epochs": "many"}, "epochs"),
        (SENTENCES, {"random_state": -1}, "random_state"),
    ],
)
def test_bad_input_is_named_and_leaves_the_model_unfitted(model, documents, options, message):
    with pytest.raises(InputError, match=message):
        model.set_params(**options).fit(documents)
    with pytest.raises(NotFittedError):
        model.transform(["red"])


def test_vectors_that_cannot_fit_in_memory_are_refused(model, monkeypatch):
    monkeypatch.setattr("termvec.runtime.memory.available_memory", lambda: 10**8)
    with pytest.raises(InputError, match="Lower vector_size"):
        model.set_params(vector_size=10_000).fit([list(map(str, range(5000)))])


def test_a_corpus_on_disk_trains_the_same_vectors(model):
    on_disk = tv.Corpus(SENTENCES * 3, max_memory="1GB")
    assert np.array_equal(clone(model).fit(on_disk).wv.vectors, model.fit(SENTENCES * 3).wv.vectors)
