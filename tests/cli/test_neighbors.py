import io

import pandas as pd
import pytest

import termvec as tv


@pytest.fixture
def neighbors(run, tmp_path):
    (tmp_path / "v.txt").write_text("king 1 0 1\nqueen 0 1 1\nman 1 0 0\nwoman 0 1 0\nprince 1 0 0.5\n")
    return lambda *words: pd.read_csv(io.StringIO(run("neighbors", "v.txt", *words).out))


def test_a_word_an_analogy_and_several_words(neighbors):
    assert neighbors("King", "-k", "1").values.tolist() == [[1, "prince", pytest.approx(0.9**0.5)]]
    assert neighbors("king", "woman", "--minus", "man")["word"].tolist() == ["queen", "prince"]
    each = neighbors("man", "woman", "--each", "-k", "1")
    assert each[["query", "word"]].values.tolist() == [["man", "prince"], ["woman", "queen"]]


def test_mistakes_get_a_remedy(run, neighbors):
    assert "Did you mean 'queen'?" in run("neighbors", "v.txt", "quen", status=1).err
    assert "neither a file nor" in run("neighbors", "v.text", "queen", status=1).err


def test_what_is_typed_is_the_sum_of_its_tokens(run):
    words, vectors = ["服务", "务员", "ice", "cream", "both", "one"], [[1, 0], [0, 1], [1, 0], [0, 1], [1, 1], [1, 0.1]]
    tv.save(tv.WordVectors(words, vectors, analyzer=tv.Analyzer()), "words.tv")
    table = pd.read_csv(io.StringIO(run("neighbors", "words.tv", "服务员", "Ice cream", "--each", "-k", "1").out))
    assert table[["query", "word"]].values.tolist() == [["服务员", "both"], ["Ice cream", "both"]]
