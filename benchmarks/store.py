"""Saving a large model, and loading it to transform one document."""

import pickle
import tempfile
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

import termvec as tv
from benchmarks.harness import Row, added_memory, texts, timed, timed_warm

TERMS = 2_000_000
PEER = "scikit-learn, pickle"


def run(data):
    documents = texts(data, "IMDB")
    one = documents[:1]
    theirs = TfidfVectorizer(ngram_range=(1, 2), max_features=TERMS, dtype=np.float32).fit(documents)
    # max_features leaves NumPy integers there, which pickle far more slowly than the plain ones of other models.
    theirs.vocabulary_ = {term: int(column) for term, column in theirs.vocabulary_.items()}
    ours = tv.Vectorizer(ngram_range=(1, 2), max_features=TERMS).fit(documents)
    label = f"IMDB, {len(ours.idf_):,} terms"
    assert len(ours.idf_) == len(theirs.idf_) == TERMS

    with tempfile.TemporaryDirectory() as folder:
        pickled, saved = Path(folder, "model.pickle"), Path(folder, "model.tv")
        their_time, _ = timed(lambda: pickled.write_bytes(pickle.dumps(theirs, protocol=5)), runs=1)
        our_time, _ = timed(lambda: tv.save(ours, saved))
        yield Row("Save a model", label, PEER, their_time, our_time, "ours is flushed to disk")
        yield Row("Model file", label, PEER, pickled.stat().st_size / 1e6, saved.stat().st_size / 1e6, unit="MB")

        their_time, _ = timed(lambda: pickle.loads(pickled.read_bytes()), runs=3)
        our_time, row = timed_warm(lambda: tv.load(saved).transform(one))
        assert row.nnz and (row != ours.transform(one)).nnz == 0
        yield Row("Load and transform one document", label, f"{PEER} (load only)", their_time, our_time, "same row")

        warm_up = "import termvec as tv; tv.Vectorizer(ngram_range=(1, 2)).fit(['a b']).transform(['a b'])"
        their_size = added_memory("import pickle, sklearn.feature_extraction", f"pickle.load(open('{pickled}', 'rb'))")
        our_size = added_memory(warm_up, f"tv.load('{saved}').transform(['a fine film'])")
        yield Row("Memory to load a model", label, PEER, their_size, our_size, unit="MB")
