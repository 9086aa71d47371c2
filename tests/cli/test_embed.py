from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors

import termvec as tv

TEXTS = ["The cakes were sweet", "Sweet cakes and tea", "The train was late", "A late train again"] * 3


@pytest.fixture
def texts(tmp_path):
    (tmp_path / "texts.csv").write_text("\n".join(["review", *TEXTS]))
    return "texts.csv"


def test_training_matches_the_library_and_serves_other_commands(run, texts):
    options = ["--method", "skipgram", "--vector-size", "8", "--epochs", "3", "--threads", "1"]
    run("embed", texts, *options, "--language", "english", "--stem", "-o", "words.tv", "--report", "map.html")
    with tv.threads(1):
        analyzer = tv.Analyzer(language="english", stem=True)
        model = tv.Word2Vec(method="skipgram", vector_size=8, epochs=3, analyzer=analyzer).fit(TEXTS)
    assert np.array_equal(tv.load("words.tv").transform(TEXTS), model.transform(TEXTS))
    assert f"1,{model.wv.most_similar('cake')[0][0]}," in run("neighbors", "words.tv", "Cakes").out
    assert "sweet" in Path("map.html").read_text()


def test_vectors_for_other_programs(run, texts):
    run("embed", texts, "--vector-size", "8", "--epochs", "1", "-o", "words.bin")
    assert KeyedVectors.load_word2vec_format("words.bin", binary=True)["train"].shape == (8,)


def test_pooling_is_learnt_over_pretrained_vectors(run, texts):
    Path("v.txt").write_text("cakes 1 0\ntrain 0 1\nthe 1 1\n")
    assert "18 of 48 tokens" in run("embed", texts, "--model", "v.txt", "--pooling", "tfidf", "-o", "m.tv").err
    assert np.array_equal(tv.load("m.tv").transform(TEXTS), tv.DocumentEmbedder("v.txt", "tfidf").fit_transform(TEXTS))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "-o words.tv"),
        (["-o", "words.csv"], "gives no format"),
        (["-o", "w.tv", "--method", "bert"], "method must be one of"),
        (["-o", "w.vec", "--pooling", "sif"], "Only a .tv model"),
        (["-o", "w.tv", "--model", "v.txt", "--epochs", "2"], "Leave out --epochs"),
    ],
)
def test_bad_options_are_refused(run, texts, options, message):
    assert message in run("embed", texts, *options, status=1).err
