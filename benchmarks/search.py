"""BM25 beside bm25s, nearest neighbours and fuzzy joins beside sp-matmul-rs, and the accuracy of `match`."""

import gzip

import bm25s
import numpy as np
import pyarrow.parquet as pq
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize
from sp_matmul_rs import sp_matmul_topn

import termvec as tv
from benchmarks.harness import Row, added_memory, table, texts, timed, timed_each, timed_warm
from termvec.runtime.threads import thread_count
from termvec.tasks.matching import SPELLING, STRIP
from termvec.text.documents import Documents
from termvec.text.stream import END, TokenStream

QUERIES, QUERY_WORDS, K = 2000, 8, 10
PASSAGES, PASSAGE_WORDS = 1_000_000, 40


def run(data):
    reviews = texts(data, "Yelp")
    yield from indexing(reviews)
    yield from querying(tv.Corpus(reviews), "Yelp")
    yield from querying(passages(data, reviews), "1M passages")
    yield from neighbours(data, reviews)
    yield from near_duplicates(data)
    yield from dense_neighbours(reviews)
    yield from accuracy(data)


def indexing(reviews):
    def with_bm25s():
        peer = bm25s.BM25(backend="numba")
        peer.index(bm25s.tokenize(reviews, stopwords=None, show_progress=False), show_progress=False)
        return peer

    theirs, peer = timed(with_bm25s, runs=2, patience=10)  # its first run may compile
    ours, index = timed_warm(lambda: tv.SearchIndex().add(reviews))
    assert len(index) == peer.scores["num_docs"]
    yield Row("BM25 index from raw text", "Yelp", "bm25s", theirs, ours, "each with its own tokens")

    def change_and_search(text):
        index.add([text], ids=["new"]).search("cheap beer and football on a big screen")
        index.remove("new")

    yield Row("BM25: add a document, search, remove it", "Yelp", "", None, timed_each(change_and_search, reviews[:100]))


def passages(data, reviews):
    """The words of four data sets, cut into passages of equal length. Only their token ids are kept."""
    with gzip.open(data / "enwiki_2015.txt.gz", "rt", encoding="utf-8") as articles:
        whole = tv.Corpus([*reviews, *texts(data, "IMDB"), *texts(data, "20 Newsgroups"), *articles])
    words = whole.tokens.ids[whole.tokens.ids >= 0][: PASSAGES * PASSAGE_WORDS].reshape(PASSAGES, PASSAGE_WORDS)
    ids = np.pad(words, ((0, 0), (0, 1)), constant_values=END)
    tokens = TokenStream(ids.ravel(), np.arange(PASSAGES + 1) * ids.shape[1], whole.tokens.words)
    return tv.Corpus.assemble(Documents([""] * PASSAGES), whole.analyzer, tokens)


def querying(corpus, name):
    """Queries are runs of words from the documents. termvec is given their text, and bm25s their tokens."""
    ids, offsets, words = corpus.tokens.ids, corpus.tokens.offsets, corpus.tokens.words.to_list()
    kept = ids[ids >= 0]
    starts = np.random.default_rng(0).integers(0, len(kept) - QUERY_WORDS, QUERIES)
    queries = [" ".join(words[id] for id in kept[start : start + QUERY_WORDS]) for start in starts]
    tokens = tv.Corpus(queries).token_lists()

    documents = [part.tolist() for part in np.split(kept, np.cumsum(ids >= 0)[offsets[1:-1] - 1])]
    peer = bm25s.BM25(backend="numba")
    peer.index((documents, {word: id for id, word in enumerate(words)}), show_progress=False)
    del documents
    index = tv.SearchIndex().add(corpus)

    def retrieve(batch):
        return peer.retrieve(batch, k=K, n_threads=thread_count(), show_progress=False).scores

    retrieve(tokens[:10])
    theirs, expected = timed(lambda: retrieve(tokens))
    tv.SearchIndex().add(queries).search(queries)
    first, _ = timed(lambda: index.search(queries, K), runs=1)
    ours, hits = timed(lambda: index.search(queries, K))
    np.testing.assert_allclose(hits["score"], expected[expected > 0], rtol=1e-5)
    work = f"BM25 top {K}, {QUERIES:,} queries of {QUERY_WORDS} words"
    yield Row(work, name, "bm25s, Numba", theirs, ours, "same scores")
    yield Row("The first such batch, which also weighs its terms", name, "bm25s, Numba", theirs, first)
    singly = timed_each(lambda query: retrieve([query]), tokens[:200]), timed_each(index.search, queries[:200])
    yield Row(f"BM25 top {K}, one query", name, "bm25s, Numba", *singly)


def neighbours(data, reviews):
    X = tv.Vectorizer(ngram_range=(1, 2)).fit_transform(reviews)
    theirs, expected = timed(lambda: sp_matmul_topn(X, X.T.tocsr(), K + 1, n_threads=thread_count()), runs=1)
    tv.top_k(X[:100])
    ours, found = timed(lambda: tv.top_k(X, k=K), runs=1)
    # The peer finds each row itself too, which adds 1 to its sum.
    np.testing.assert_allclose(found.sum(axis=1).A1 + (X.getnnz(axis=1) > 0), expected.sum(axis=1).A1, atol=1e-4)
    yield Row(f"Top {K} neighbours of every review, 1–2-grams", "Yelp", "sp-matmul-rs", theirs, ours, "same cosines")

    setup = f"""import pathlib, termvec as tv
from benchmarks.harness import texts
X = tv.Vectorizer(ngram_range=(1, 2)).fit_transform(texts(pathlib.Path({str(data)!r}), "Yelp"))
tv.top_k(X[:100])"""
    yield Row("Memory added by the same", "Yelp", "", None, added_memory(setup, "tv.top_k(X)"), unit="MB")


def near_duplicates(data, threshold=0.8, most=100):
    X = tv.Vectorizer(unit="char_wb", ngram_range=(3, 3)).fit_transform(texts(data, "Place names"))
    theirs, expected = timed(lambda: sp_matmul_topn(X, X.T.tocsr(), most, threshold, n_threads=thread_count()), runs=1)
    ours, found = timed_warm(lambda: tv.top_k(X, k=None, threshold=threshold))
    assert expected.getnnz(axis=1).max() < most
    expected.setdiag(0)
    differences = abs(found - expected).data
    assert ((differences < 1e-5) | (abs(differences - threshold) < 1e-5)).all()
    work = f"All pairs with cosine ≥ {threshold}, `char_wb` 3-grams"
    yield Row(work, "Place names", "sp-matmul-rs", theirs, ours, f"same {found.nnz:,} pairs")


def dense_neighbours(reviews, count=20_000):
    X = tv.LSA(100).fit_transform(tv.Vectorizer().fit_transform(reviews[:count]))
    X = X[X.any(axis=1)]

    def with_scikit_learn():
        # On unit rows its Euclidean search, which is much the quicker, ranks as cosines do.
        return NearestNeighbors(n_neighbors=K, algorithm="brute").fit(normalize(X)).kneighbors()[0]

    theirs, distances = timed(with_scikit_learn, runs=2)
    ours, found = timed_warm(lambda: tv.top_k(X, k=K), runs=2)
    np.testing.assert_allclose(found.sum(axis=1).A1, (1 - distances**2 / 2).sum(axis=1), atol=1e-4)
    yield Row(
        f"Top {K} neighbours of {count:,} dense rows", "Yelp, LSA", "NearestNeighbors", theirs, ours, "same cosines"
    )


def accuracy(data):
    """The share of other spellings for which the true place comes first. Namesakes of the true place count as wrong."""
    places, variants = table(data, "Place names"), pq.read_table(data / "strings/place_name_variants.parquet")
    variants = variants.filter(variants["geonameid"].to_numpy() % 10 != 0)  # that tenth chose the default n-grams
    spellings, truth = variants["text"].to_pylist(), variants["geonameid"].to_numpy()
    names, place_ids = places["text"].tolist(), places["geonameid"].to_numpy()

    def with_scikit_learn():
        vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), strip_accents="unicode", dtype=np.float32)
        known = vectorizer.fit_transform(names)
        best = sp_matmul_topn(vectorizer.transform(spellings), known.T.tocsr(), 1, n_threads=thread_count()).tocoo()
        return best.row, best.col

    theirs, expected = timed(with_scikit_learn, runs=1)
    tv.match(spellings[:1000], names[:1000])
    ours, found = timed(lambda: tv.match(spellings, names), runs=1)
    unweighted = tv.match(
        spellings, names, vectorizer=tv.Vectorizer("binary", **SPELLING, analyzer=tv.Analyzer(strip=STRIP))
    )
    baseline, default, binary = (
        np.sum(truth[left] == place_ids[right]) / len(truth)
        for left, right in (expected, (found.left, found.right), (unweighted.left, unweighted.right))
    )
    peer = "scikit-learn 3-grams, sp-matmul-rs"
    yield Row(f"`match`: {len(truth):,} other spellings, from raw text", "Place names", peer, theirs, ours)
    yield Row("The true place comes first", "Place names", peer, baseline, default, unit=".1%")
    yield Row("The same with binary weights", "Place names", peer, baseline, binary, unit=".1%")
