import pickle

import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.test.utils import datapath

import termvec as tv
from termvec.runtime.errors import InputError


@pytest.fixture(scope="module")
def theirs():
    return KeyedVectors.load_word2vec_format(datapath("euclidean_vectors.bin"), binary=True)


@pytest.fixture(scope="module")
def wv(theirs):
    return tv.WordVectors(theirs.index_to_key, theirs.vectors)


def assert_same_hits(ours, theirs):
    assert [word for word, _ in ours] == [word for word, _ in theirs]
    assert np.allclose([score for _, score in ours], [score for _, score in theirs], atol=1e-5)


def test_look_up(wv, theirs):
    assert "war" in wv and "War" not in wv and list(wv) == theirs.index_to_key
    wv["war"][:] = 0
    assert np.array_equal(wv[["war", "the"]], theirs[["war", "the"]])
    assert wv.similarity("war", "peace") == pytest.approx(theirs.similarity("war", "peace"), abs=1e-6)


@pytest.mark.parametrize(
    "query",
    [
        {"positive": "war"},
        {"positive": ["war", "police"], "negative": ["man"], "topn": 25},
        {"negative": "war", "restrict_vocab": 7},
        {"positive": np.arange(10, dtype=np.float32)},
    ],
)
def test_most_similar_is_gensims(wv, theirs, query):
    assert_same_hits(wv.most_similar(**query), theirs.most_similar(**query))


def test_a_batch_equals_its_queries(wv):
    queries = [("war", None), (["war", "police"], "man"), (wv["the"], None)]
    table = wv.most_similar_batch(*zip(*queries, strict=True), topn=3)
    assert table["rank"].tolist() == [1, 2, 3] * 3
    for number, hits in table.groupby("query"):
        assert_same_hits(hits[["word", "score"]].values, wv.most_similar(*queries[number], topn=3))
    assert wv.most_similar_batch([]).empty and wv.most_similar("war", "war") == []


def test_an_unknown_word_gets_near_spellings(wv):
    with pytest.raises(KeyError, match="no vector for 'Goverment'. Did you mean 'government'") as raised:
        wv.most_similar("Goverment")
    assert isinstance(pickle.loads(pickle.dumps(raised.value)), InputError)


def test_fasttext_answers_for_a_misspelt_word():
    wv = tv.WordVectors.read(datapath("lee_fasttext_new.bin"))
    assert "governmentt" not in wv
    assert wv.most_similar("governmentt") == wv.most_similar(wv["governmentt"])


@pytest.mark.parametrize(
    "misuse",
    [
        lambda wv: wv.most_similar(),
        lambda wv: wv.most_similar("war", topn=0),
        lambda wv: wv.most_similar(np.ones(3)),
        lambda wv: wv.most_similar(np.full(10, np.nan)),
        lambda wv: wv.most_similar_batch("war"),
        lambda wv: wv[0],
        lambda wv: tv.WordVectors(["a", "a"], np.ones((2, 2))),
        lambda wv: tv.WordVectors(["a"], np.ones((2, 2))),
        lambda wv: tv.WordVectors(["a"], np.ones((1, 2)), rows=[1]),
    ],
)
def test_misuse_is_refused(wv, misuse):
    with pytest.raises(InputError):
        misuse(wv)


def test_saving_and_pickling(tmp_path):
    wv = tv.WordVectors(["cat", "dog", "kitten"], [[1, 0], [3, 4]], [5, 2, 1], rows=[0, 1, 0])
    assert wv.most_similar("kitten") == [("cat", 1), ("dog", pytest.approx(0.6))]
    tv.save(wv, tmp_path / "wv.tv")
    for copy in (tv.load(tmp_path / "wv.tv"), pickle.loads(pickle.dumps(wv))):
        assert (copy.words, copy.counts.tolist()) == (wv.words, [5, 2, 1])
        assert copy.vectors.tolist() == [[1, 0], [3, 4], [1, 0]]
        assert copy.most_similar("kitten") == wv.most_similar("kitten")


def test_analogy_scores_are_gensims(theirs, tmp_path):
    words = [word.title() if row % 3 else word for row, word in enumerate(theirs.index_to_key)]
    words[900:950] = [word.upper() for word in words[10:60]]
    cased = KeyedVectors(10)
    cased.add_vectors(list(dict.fromkeys(words)), theirs.vectors[: len(set(words))])
    triples = np.random.default_rng(0).choice(cased.index_to_key[10:300], (200, 3)).tolist()
    lines = [f"{a} {b} {c} {cased.most_similar([b, c], [a])[row % 2][0]}" for row, (a, b, c) in enumerate(triples)]
    (tmp_path / "q.txt").write_text("\n".join([": one", *lines[:50], ": two", *lines[50:]]))
    accuracy, sections = cased.evaluate_word_analogies(tmp_path / "q.txt", restrict_vocab=2000)
    score = tv.WordVectors(cased.index_to_key, cased.vectors).evaluate_word_analogies(tmp_path / "q.txt", 2000)
    assert 0.3 < score.accuracy == accuracy
    assert score.sections["correct"].tolist() == [len(section["correct"]) for section in sections[:2]]
    assert score.coverage == (len(sections[2]["correct"]) + len(sections[2]["incorrect"])) / 200 < 1


def test_pair_scores_are_gensims(wv, theirs):
    pearson, spearman, unknown = theirs.evaluate_word_pairs(datapath("wordsim353.tsv"))
    expected = spearman[0], pearson[0], 1 - unknown / 100
    assert wv.evaluate_word_pairs(datapath("wordsim353.tsv")) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    "content",
    [
        "a b 1.5\na c 2.5\nb c 0.5\n",
        '\ufeffWord 1,Word 2,Score\r\n"A","b",1.5\r\n,,\r\na,c,2.5\r\nb,c,.5',
        "Ratings\n\na;b;1,5\na;c;2,5\nb;c;0,5\n",
        "a\tb\tN\t1.5\t9\na\tc\tN\t2.5\t1\nb\tc\tV\t0.5\t7\n",
    ],
)
def test_pair_files_as_people_save_them(tmp_path, content):
    (tmp_path / "pairs").write_text(content)
    wv = tv.WordVectors(["a", "b", "c"], [[1, 0], [0, 1], [1, -1]])
    assert wv.evaluate_word_pairs(tmp_path / "pairs") == pytest.approx((1, 1, 1))


def test_a_bad_question_is_refused_with_its_line(wv, tmp_path):
    (tmp_path / "q.txt").write_text("# note\nwar peace 1\n\nwar peace\n")
    with pytest.raises(InputError, match="line 4: expected two words and a rating"):
        wv.evaluate_word_pairs(tmp_path / "q.txt")
    with pytest.raises(InputError, match="line 2: expected four words"):
        wv.evaluate_word_analogies(tmp_path / "q.txt")
    (tmp_path / "q.txt").write_text("a,b,score\nwar,peace,n/a\nwar,man,1\nwar,the,2\n")
    with pytest.raises(InputError, match="line 2: expected two words and a rating"):
        wv.evaluate_word_pairs(tmp_path / "q.txt")


def test_the_map_keeps_neighbours_together():
    groups = np.arange(30) % 3
    vectors = np.eye(3)[groups] + np.random.default_rng(0).normal(0, 0.05, (30, 3))
    points = tv.WordVectors([f"w{row}" for row in range(30)], vectors).map().table[["x", "y"]].to_numpy()
    nearest = np.linalg.norm(points[:, None] - points, axis=2).argsort(axis=1)[:, 1]
    assert np.array_equal(groups[nearest], groups)
    for count in (1, 2, 3):
        assert np.isfinite(tv.WordVectors(list("abc"), np.eye(3)).map(count).table["x"]).sum() == count


@pytest.mark.parametrize("term", [3, ("cat", 0.5), np.ones(3), np.array([1, np.nan])])
def test_a_query_is_made_of_words_and_vectors(term):
    with pytest.raises(InputError, match="Give a word or 2 finite numbers"):
        tv.WordVectors(["cat", "dog"], np.eye(2)).most_similar([term])
