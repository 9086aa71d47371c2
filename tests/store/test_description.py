import termvec as tv
from termvec.store.description import describe
from tests.store.samples import FOLDER


def test_gives_the_changed_settings_sizes_and_parts(tmp_path):
    path = tmp_path / "model.tv"
    tv.save(tv.Vectorizer("count", analyzer=tv.Analyzer(min_length=2)).fit(["a red fox", "red hen"]), path)
    assert describe(path) == {
        "model": "Vectorizer(weighting='count')",
        "columns": "3",
        "analyzer": "Analyzer(min_length=2)",
        "file": f"{path.stat().st_size:,} bytes, saved by termvec {tv.__version__}",
    }


def test_an_index_tells_the_analyzer_that_it_took_from_a_corpus(tmp_path):
    tv.save(tv.SearchIndex().add(tv.Corpus(["red fox"], tv.Analyzer(min_length=2))), tmp_path / "index.tv")
    assert describe(tmp_path / "index.tv")["analyzer"] == "Analyzer(min_length=2)"


def test_every_kind_of_model_is_described():
    found = {path.stem: describe(path) for path in FOLDER.glob("format-1/*.tv")}
    assert found["pipeline"]["step 2"] == "LSA(n_components=2)"
    assert found["text-classifier"]["labels"] == "2: 'food', 'travel'"
    assert found["search-index"]["documents"] == "5"
    assert found["document-embedder"]["word vectors: words"] == "6"
