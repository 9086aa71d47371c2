import math
import pickle
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.pipeline import make_pipeline

import termvec as tv
from termvec.runtime.errors import InputError
from termvec.tasks import search_index


def random_texts(seed, count, longest=15):
    rng = np.random.default_rng(seed)
    return [" ".join(f"w{word}" for word in rng.zipf(1.3, rng.integers(0, longest)) % 200) for _ in range(count)]


def bm25_by_hand(texts, query):
    counts = [Counter(text.split()) for text in texts]
    mean = np.mean([count.total() for count in counts])
    scores = np.zeros(len(texts))
    for word in query.split():
        df = sum(word in count for count in counts)
        idf = math.log(1 + (len(texts) - df + 0.5) / (df + 0.5))
        scores += [idf * c[word] / (c[word] + 1.5 * (0.25 + 0.75 * c.total() / mean)) for c in counts]
    return scores


def assert_best(hits, truth, k):
    for query, scores in enumerate(truth):
        own = hits[hits["query"] == query]
        np.testing.assert_allclose(own["score"], np.sort(scores[scores > 1e-6])[::-1][:k], atol=1e-5)
        np.testing.assert_allclose(own["score"], scores[own["id"]], atol=1e-5)
        assert own["rank"].tolist() == list(range(1, len(own) + 1))


TEXTS, QUERIES = random_texts(0, 300), random_texts(1, 15, 8)


def fitted_models():
    lsa = make_pipeline(tv.Vectorizer(), tv.LSA(3))
    return [model.fit(TEXTS) for model in (tv.Vectorizer(ngram_range=(1, 2)), tv.Vectorizer(n_features=512), lsa)]


@pytest.mark.parametrize("vectorizer", [None, tv.Vectorizer("bm25")])
@pytest.mark.parametrize("k", [1, 7, 10**30])
def test_bm25_equals_the_formula(vectorizer, k):
    hits = tv.SearchIndex(vectorizer).add(TEXTS).search(QUERIES, k)
    assert list(hits) == ["query", "rank", "id", "score"]
    assert_best(hits, [bm25_by_hand(TEXTS, query) for query in QUERIES], k)


def test_cosines_equal_brute_force():
    for model in [*fitted_models(), TfidfVectorizer().fit(TEXTS)]:
        index = tv.SearchIndex(model).add(TEXTS[:100]).add(TEXTS[100:]).remove(range(0, 300, 3))
        for hits, queries in ((index.search(QUERIES, 5), QUERIES), (index.similar([1], 5).assign(query=0), TEXTS[1:2])):
            truth = cosine_similarity(model.transform(queries), model.transform(TEXTS))
            truth[:, ::3] = 0
            if queries is not QUERIES:
                truth[0, 1] = 0
            assert_best(hits, truth, 5)


@pytest.mark.parametrize("vectorizer", [None, tv.Vectorizer()])
@pytest.mark.parametrize("seed", range(2))
def test_any_history_gives_the_very_scores_of_a_fresh_index(vectorizer, seed, monkeypatch):
    monkeypatch.setattr(search_index, "_FEW_REMOVED", 5)
    rng, index, held = np.random.default_rng(seed), tv.SearchIndex(vectorizer), {}
    for step in range(12):
        added = {f"{step}-{n}": text for n, text in enumerate(random_texts(100 * seed + step, rng.integers(5, 60)))}
        index.add(added.values(), added)
        held |= added
        removed = rng.choice(list(held), int(len(held) * rng.choice([0, 0.1, 0.7])), replace=False)
        index.remove(removed)
        held = {id: text for id, text in held.items() if id not in removed}
        fresh = tv.SearchIndex(vectorizer).add(held.values(), held)
        pd.testing.assert_frame_equal(index.search(QUERIES), fresh.search(QUERIES), check_exact=vectorizer is None)
        assert index.ids.tolist() == list(held) and index.texts(held) == list(held.values())


def test_a_document_with_no_shared_term_is_no_hit():
    assert tv.SearchIndex().add(["red fox", "blue hen"]).search("fox", k=5)["id"].tolist() == [0]


def test_removing_one_of_two_documents():
    hits = tv.SearchIndex().add(["red fox", "red red hen"]).remove(0).search("red fox")
    assert hits["id"].tolist() == [1]
    assert hits["score"].tolist() == pytest.approx([math.log(1 + 0.5 / 1.5) * 2 / 3.5])


@pytest.mark.parametrize("vectorizer", [None, tv.Vectorizer(), tv.Vectorizer("count"), tv.Vectorizer("bm25")])
def test_a_word_first_seen_in_a_later_add_is_found(vectorizer, tmp_path):
    index = tv.SearchIndex(vectorizer).add(["red fox"]).add(["blue hen"])
    assert index.search("hen")["id"].tolist() == [1]
    tv.save(index, tmp_path / "index.tv")
    assert tv.load(tmp_path / "index.tv").add(["owl"]).search("owl")["id"].tolist() == [2]


def test_similar_never_gives_the_document_itself_and_ties_go_to_the_first():
    hits = tv.SearchIndex().add(["red fox"] * 3, ids=list("abc")).similar(["c", "a", "c"], k=1)
    assert hits[["query", "id"]].to_numpy().tolist() == [["c", "a"], ["a", "b"], ["c", "a"]]


def test_similar_scores_as_the_text_would():
    index = tv.SearchIndex().add(TEXTS)
    truth = np.array([bm25_by_hand(TEXTS, text) for text in TEXTS[:4]])
    np.fill_diagonal(truth, 0)
    assert_best(index.similar(range(4)), truth, 10)


@pytest.mark.parametrize("vectorizer", [None, tv.Vectorizer(), TfidfVectorizer()])
def test_the_terms_of_a_hit_add_up_to_its_score(vectorizer):
    for hit in tv.SearchIndex(vectorizer).add(TEXTS).search(QUERIES, 3, explain=True).itertuples():
        assert set(hit.terms) == set(QUERIES[hit.query].split()) & set(TEXTS[hit.id].split())
        assert list(hit.terms.values()) == sorted(hit.terms.values(), reverse=True)
        assert sum(hit.terms.values()) == pytest.approx(hit.score, rel=1e-5)


def test_the_analyzer_of_a_corpus_prepares_queries_and_finds_terms():
    index = tv.SearchIndex().add(tv.Corpus(["Two Teams played", "a hen"], tv.Analyzer("english", stem=True)))
    (terms,) = index.search("team", explain=True)["terms"]
    assert index.locate(index.texts(0)[0], terms) == [(4, 9)]
    with pytest.raises(InputError, match="analyzer"):
        index.add(tv.Corpus(["fox"]))
    assert len(index) == 2


def test_a_model_that_needs_no_fit_adopts_the_analyzer_of_a_corpus():
    corpus = tv.Corpus(["Two teams", "a hen"], tv.Analyzer("english", stem=True))
    vectors = tv.WordVectors(["team", "hen"], np.eye(2, dtype=np.float32))
    for model in (tv.Vectorizer("count", n_features=1024), tv.DocumentEmbedder(vectors)):
        assert tv.SearchIndex(model).add(corpus).search("teams")["id"].tolist() == [0]


def test_token_lists_are_used_as_given():
    index = tv.SearchIndex().add([["New York", "x"], ["new", "york"]])
    assert index.search([["New York"]])["id"].tolist() == [0]


def test_saving_and_pickling(tmp_path):
    for model in (None, tv.Vectorizer(), *fitted_models()):
        index = tv.SearchIndex(model).add(TEXTS, [f"d{n}" if n % 2 else n for n in range(300)]).remove([0, "d1"])
        expected = index.search(QUERIES, explain=True)
        tv.save(index, tmp_path / "index.tv")
        for twin in (tv.load(tmp_path / "index.tv"), pickle.loads(pickle.dumps(index))):
            pd.testing.assert_frame_equal(twin.search(QUERIES), expected.drop(columns="terms"))
            assert twin.add(["w1 w2"]).remove(2).ids[-1] == 299
        assert len(tv.load(tmp_path / "index.tv")) == 298


@pytest.mark.parametrize("vectorizer", [None, tv.Vectorizer()])
def test_a_saved_index_holds_nothing_of_a_removed_document(vectorizer, tmp_path):
    tv.save(tv.SearchIndex(vectorizer).add(["red fox", "secretword"]).remove(1), tmp_path / "index.tv")
    assert b"red fox" in (saved := (tmp_path / "index.tv").read_bytes()) and b"secretword" not in saved


def test_fitting_the_vectorizer_again_leaves_the_index_alone():
    vectorizer = tv.Vectorizer().fit(["red fox", "blue hen"])
    index = tv.SearchIndex(vectorizer).add(["red fox", "blue hen"])
    vectorizer.fit(["hen a b c"])
    assert index.search("hen")["id"].tolist() == [1]


def test_searches_may_overlap():
    expected = [tv.SearchIndex().add(TEXTS).search(query) for query in QUERIES]
    with ThreadPoolExecutor(4) as pool:
        assert all(map(pd.DataFrame.equals, pool.map(tv.SearchIndex().add(TEXTS).search, QUERIES), expected))


@pytest.mark.parametrize("vectorizer", [None, tv.Vectorizer()])
def test_nothing_to_find(vectorizer, tmp_path):
    index = tv.SearchIndex(vectorizer)
    assert index.add([]).search("fox").empty
    index.add(["red fox", ""])
    for hits in (*map(index.search, ("", "?!", "unknown", [])), index.similar([]), index.similar(1, explain=True)):
        assert hits.empty and list(hits)[:4] == ["query", "rank", "id", "score"]
    assert index.remove(0).search("fox").empty
    tv.save(index, tmp_path / "blank.tv")
    assert tv.load(tmp_path / "blank.tv").add(["fox"]).search("fox")["id"].tolist() == [2]
    tv.save(index.remove(1), tmp_path / "empty.tv")
    assert tv.load(tmp_path / "empty.tv").add(["fox"]).search("fox")["id"].tolist() == [2]


@pytest.mark.parametrize("ids", [np.array([7, 3]), pd.Series([7, 3]), pa.array([7, 3]), iter([7.0, np.int8(3)])])
def test_ids_in_any_container(ids):
    assert tv.SearchIndex().add(["a", "b"], ids).add(["c"]).ids.tolist() == [7, 3, 8]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda index: index.add(["a", "b"], ["x", "x"]), "'x' is given to more than one"),
        (lambda index: index.add(["a", "b"], [5, 0]), "0 is already in the index"),
        (lambda index: index.add(["a", "b"], [5]), "2 documents and 1 ids"),
        (lambda index: index.add(["a"], [None]), "none may be missing"),
        (lambda index: index.add(["a"], [2**70]), "as strings"),
        (lambda index: index.add("a"), r"pass \[text\]"),
        (lambda index: index.remove([0, "0"]), "no document with the id '0'"),
        (lambda index: index.similar(9), "no document with the id 9"),
        (lambda index: index.search("fox", k=0), "k must"),
        (lambda index: tv.SearchIndex("bm25"), "vectorizer must"),
        (lambda index: tv.SearchIndex(tv.Vectorizer(), tv.Analyzer()), "analyzer is for BM25"),
    ],
)
def test_a_refused_call_changes_nothing(call, message):
    index = tv.SearchIndex().add(["red fox"])
    with pytest.raises(InputError, match=message):
        call(index)
    assert index.search("fox a")["id"].tolist() == index.ids.tolist() == [0]


def test_an_id_is_in_the_index_until_it_is_removed():
    index = tv.SearchIndex().add(["red fox", "blue hen"], ids=["a", 7]).remove("a")
    assert [id in index for id in ("a", 7, "7")] == [False, True, False]


def test_runs_of_characters_are_located():
    index = tv.SearchIndex(tv.Vectorizer(unit="char_wb", ngram_range=(3, 3))).add(["A Football", "tennis"])
    terms = index.search("fotball", explain=True)["terms"][0]
    assert index.locate("A Football", terms) == [(2, 4), (4, 7), (5, 8), (6, 9), (7, 10), (8, 10)]
