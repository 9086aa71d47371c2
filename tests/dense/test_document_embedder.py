import pickle
from collections import Counter

import numpy as np
import pytest
from gensim.models.fasttext import load_facebook_vectors
from gensim.test.utils import datapath
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import TfidfVectorizer

import termvec as tv
from termvec.dense import pooling
from termvec.dense.document_embedder import Coverage
from termvec.runtime.errors import InputError, TermvecWarning

RANDOM = np.random.default_rng(0)
WORDS = [f"w{row}" for row in range(40)]
WV = tv.WordVectors(WORDS, RANDOM.normal(size=(40, 20)))
TOKENS = [[*RANDOM.choice(WORDS[:38], RANDOM.integers(1, 30)).tolist(), "other"] for _ in range(60)]
TEXTS = [" ".join(tokens) for tokens in TOKENS]


@pytest.fixture(autouse=True)
def small_tasks(monkeypatch):
    monkeypatch.setattr(pooling, "TOKENS_PER_TASK", 100)


def test_mean_of_texts_token_lists_and_a_corpus():
    expected = [WV[tokens[:-1]].mean(axis=0) for tokens in TOKENS]
    for documents in (TEXTS, TOKENS, tv.Corpus(TEXTS), iter(TEXTS)):
        assert np.allclose(tv.DocumentEmbedder(WV).transform(documents), expected, atol=1e-5)


def test_tfidf_is_scikit_learns_weighted_mean():
    new = [*TEXTS, "w39 w1"]
    weights = TfidfVectorizer(vocabulary=WORDS, norm="l1").fit(TEXTS).transform(new)
    assert np.allclose(tv.DocumentEmbedder(WV, "tfidf").fit(TEXTS).transform(new), weights @ WV.vectors, atol=1e-5)


def test_sif_follows_its_formula():
    counts = Counter(token for tokens in TOKENS for token in tokens)
    weight = {word: 0.01 / (0.01 + counts[word] / counts.total()) for word in WORDS}
    means = np.array([np.mean([weight[word] * WV[word] for word in tokens[:-1]], axis=0) for tokens in TOKENS])
    common = np.linalg.svd(means)[2][0]
    embedder = tv.DocumentEmbedder(WV, "sif", sif_smoothing=0.01)
    assert np.allclose(embedder.fit_transform(TEXTS), means - np.outer(means @ common, common), atol=1e-4)
    assert np.allclose(embedder.transform(TEXTS[:1]), means[0] - means[0] @ common * common, atol=1e-4)
    assert np.linalg.norm(embedder.fit_transform(TEXTS[:1])) > 0.01


def test_frequency_pooling_uses_the_counts_of_training():
    wv = tv.WordVectors(["the", "cake"], [[1, 0], [0, 1]], counts=[9, 1])
    embedder = tv.DocumentEmbedder(wv, "frequency", sif_smoothing=0.1)  # weights of 0.1 and 0.5
    assert np.allclose(embedder.transform(["The cake, zzz", "the"]), [[1 / 6, 5 / 6], [1, 0]])
    with pytest.raises(InputError, match="without word counts"):
        tv.DocumentEmbedder(WV, "frequency").transform(TEXTS)


def test_the_exact_form_comes_first_then_lower_case():
    wv = tv.WordVectors(["Paris", "apple", "Apple", "PARIS", "İzmir", "οδος", "cafe\u0301"], np.arange(1, 8)[:, None])
    texts = ["Paris", "apple", "Apple", "APPLE", "PARIS", "paris", "İZMIR", "ΟΔΟΣ", "café"]
    assert tv.DocumentEmbedder(wv).transform(texts).ravel().tolist() == [1, 2, 3, 2, 4, 1, 5, 6, 7]
    assert tv.DocumentEmbedder(wv).fit_transform(tv.Corpus(["Paris"])).tolist() == [[1]]


def test_a_document_with_no_known_word_is_a_zero_row_and_is_reported():
    embedder, texts = tv.DocumentEmbedder(WV, normalize=True), ["w1 what", "", "what else"]
    with pytest.warns(TermvecWarning, match=r"1 of 4 tokens \(25.0%\). 1 document has no known word"):
        vectors = embedder.fit_transform(texts)
    assert np.linalg.norm(vectors, axis=1) == pytest.approx([1, 0, 0])
    assert embedder.coverage_ == embedder.coverage(texts) == Coverage(tokens=4, known=1, unknown_documents=1)
    assert embedder.transform([]).shape == (0, 20)


def test_subwords_cover_unseen_words():
    tokens, path = ["the", "governmentt", "blorf"], datapath("lee_fasttext_new.bin")
    expected = load_facebook_vectors(path).get_mean_vector(tokens, pre_normalize=False)
    assert np.allclose(tv.DocumentEmbedder(path).transform([" ".join(tokens)]), expected, atol=1e-6)


def test_documents_are_prepared_as_the_training_text_was():
    wv = tv.WordVectors(["cake"], [[1.0]], analyzer=tv.Analyzer(language="english", stem=True))
    assert tv.DocumentEmbedder(wv).transform(["Cakes"]).tolist() == [[1]]


@pytest.mark.parametrize("method", ["mean", "tfidf", "sif"])
def test_saving_pickling_and_cloning(tmp_path, method):
    WV.write(tmp_path / "v.vec")
    embedder = tv.DocumentEmbedder(tmp_path / "v.vec", method).fit(TEXTS)
    copies = [clone(embedder).fit(TEXTS), pickle.loads(pickle.dumps(embedder))]
    tv.save(embedder, tmp_path / "m.tv")
    (tmp_path / "v.vec").unlink()
    for copy in (*copies, tv.load(tmp_path / "m.tv")):
        assert np.array_equal(copy.transform(TEXTS), embedder.transform(TEXTS))
        assert copy.coverage_ == embedder.coverage_


def test_misuse_is_refused():
    with pytest.raises(NotFittedError):
        tv.DocumentEmbedder(WV).fit(TEXTS).set_params(pooling="sif").transform(TEXTS)
    with pytest.raises(InputError, match="pooling must be one of"):
        tv.DocumentEmbedder(WV, "max").transform(TEXTS)
    with pytest.raises(InputError, match="must be WordVectors"):
        tv.DocumentEmbedder({"a": [1]}).fit(TEXTS)
