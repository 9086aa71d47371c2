import pytest
from gensim.models.phrases import Phrases as GensimPhrases
from sklearn.pipeline import make_pipeline

import termvec as tv
from tests.strategies import zipf_documents

CITIES = ["we love new york city", "new york city is big", "visit new york city", "it is new. york is old"]


def test_phrases_and_scores_equal_gensims(small_batches):
    documents = [text.split() for text in zipf_documents(600, 30)]
    options = {"min_count": 1, "threshold": 0.5}
    ours, theirs = tv.Phrases(**options), GensimPhrases(documents, **options)
    assert ours.fit_transform(documents).token_lists() == [theirs[tokens] for tokens in documents]
    assert len(ours.terms()) > 100
    assert dict(ours.terms()[["term", "score"]].values) == pytest.approx(theirs.export_phrases())


def test_a_saved_model_joins_phrases_in_new_text(tmp_path):
    rounds = [tv.Phrases(min_count=1, threshold=2), tv.Phrases(min_count=1, threshold=2)]
    pipeline = make_pipeline(*rounds, tv.Vectorizer()).fit(CITIES)
    tv.save(pipeline, tmp_path / "pipeline.tv")
    vectorizer = tv.load(tmp_path / "pipeline.tv")[-1]
    assert vectorizer.term_names(vectorizer.transform(["New York City"]).indices) == ["new_york_city"]
    assert vectorizer.analyzer_("new. york") == ["new", "york"]
    assert vectorizer.analyzer_.locate("in New York!") == [("in", 0, 2), ("new_york", 3, 11)]
    assert (tv.load(tmp_path / "pipeline.tv").transform(CITIES) != pipeline.transform(CITIES)).nnz == 0
