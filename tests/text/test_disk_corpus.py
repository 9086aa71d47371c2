import pickle
import tempfile

import numpy as np
import pytest

import termvec as tv
from termvec.text import disk_corpus
from tests.sparse.pieces import make_documents

DOCUMENTS = make_documents()


@pytest.fixture(autouse=True)
def small_batches(monkeypatch, tmp_path):
    monkeypatch.setattr(disk_corpus, "_LARGEST_BATCH", 2000)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


@pytest.mark.parametrize("documents", [DOCUMENTS, [text.split() for text in DOCUMENTS], [""], []])
def test_it_equals_a_corpus_in_memory(documents, tmp_path):
    analyzer = tv.Analyzer(stop_words=["w2"])
    on_disk, expected = tv.Corpus(iter(documents), analyzer, max_memory="1MB"), tv.Corpus(documents, analyzer)
    assert not list(tmp_path.iterdir())
    for corpus in (on_disk, pickle.loads(pickle.dumps(on_disk))):
        np.testing.assert_array_equal(corpus.tokens.ids, expected.tokens.ids)
        assert corpus.tokens.words == expected.tokens.words
        assert corpus.texts() == expected.texts()
        assert corpus[::7].token_lists() == expected[::7].token_lists()


def test_word_vectors_train_on_it():
    def train(corpus):
        return tv.Word2Vec(vector_size=8, epochs=1).fit(corpus).wv.vectors

    np.testing.assert_array_equal(train(tv.Corpus(DOCUMENTS, max_memory="1MB")), train(tv.Corpus(DOCUMENTS)))
