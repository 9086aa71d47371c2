"""Reading, writing and searching word vectors, and pooling them into document vectors."""

import re
import tempfile
import warnings
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_vectors

import termvec as tv
from benchmarks.harness import Row, texts, timed, timed_each, timed_warm

FILE_WORDS = 40_000
SENTENCES = ["The guest adored the dessert", "A customer loved this cake", "We waited an hour to park the car"]
TRANSFORMER = "Xenova/all-MiniLM-L6-v2"


def run(data):
    warnings.filterwarnings("ignore", "The vectors know")  # a few reviews have no known word
    reviews = texts(data, "Yelp")
    corpus = tv.Corpus(reviews)
    yield from sample_files(data)
    for size in (100, 300):
        yield from files(corpus.tokens.words.to_list()[:FILE_WORDS], size)
        wv = tv.Word2Vec(method="skipgram", vector_size=size, epochs=3).fit(corpus).wv
        yield from pooling(wv, reviews[:50_000])
    yield from queries(wv, data)
    for method in ("mean", "tfidf", "sif"):
        yield paraphrase(f"{method} pooling", "skip-gram on Yelp", tv.DocumentEmbedder(wv, method).fit(corpus))
    yield paraphrase("transformer", TRANSFORMER, tv.TransformerEmbedder(TRANSFORMER))


def keyed(wv):
    theirs = KeyedVectors(wv.vector_size)
    theirs.add_vectors(wv.words, wv.vectors)
    return theirs


def sample_files(data):
    loaders = {
        "crime-and-punishment.bin": load_facebook_vectors,
        "lee_fasttext_new.bin": load_facebook_vectors,
        "crime-and-punishment.vec": KeyedVectors.load_word2vec_format,
        "lee_fasttext.vec": KeyedVectors.load_word2vec_format,
        "euclidean_vectors.bin": lambda path: KeyedVectors.load_word2vec_format(path, binary=True),
        "test_glove.txt": lambda path: KeyedVectors.load_word2vec_format(path, no_header=True),
    }
    paths = {data / "vectors" / name: load for name, load in loaders.items()}
    their_time, theirs = timed(lambda: [load(path) for path, load in paths.items()])
    our_time, ours = timed_warm(lambda: [tv.WordVectors.read(path) for path in paths])
    for wv, peer in zip(ours, theirs, strict=True):
        words = wv.words + ["unseenword", "Раскольникову"] * bool(wv.subwords)
        assert wv.words == peer.index_to_key and np.allclose(wv[words], peer[words], atol=1e-6)
    check = "same vectors, unseen words included"
    yield Row("Read six small vector files", "every format", "gensim", their_time, our_time, check)


def files(words, size):
    """Numbers have five decimals, as in the published GloVe and fastText files."""
    wv = tv.WordVectors(words, np.random.default_rng(0).normal(0, 0.3, (len(words), size)).round(5))
    shape = f"{len(wv):,} words × {size}"
    kinds = {"v.txt": "text"} | ({"v.txt.gz": "gzipped text", "v.bin": "binary"} if size == 100 else {})
    with tempfile.TemporaryDirectory() as folder:
        for name, kind in kinds.items():
            yield reading(wv, Path(folder, name), kind, shape)
        if size == 100:
            path, theirs = Path(folder, "w.txt"), keyed(wv)
            their_time, _ = timed(lambda: theirs.save_word2vec_format(path), runs=1)
            our_time, _ = timed(lambda: wv.write(path))
            yield Row("Write a text vector file", shape, "gensim", their_time, our_time, "gensim reads every bit back")


def reading(wv, path, kind, shape):
    wv.write(path)
    their_time, theirs = timed(lambda: KeyedVectors.load_word2vec_format(path, binary=kind == "binary"), patience=1)
    our_time, ours = timed_warm(lambda: tv.WordVectors.read(path))
    assert ours.words == theirs.index_to_key == wv.words
    assert np.array_equal(ours.vectors, theirs.vectors) and np.array_equal(theirs.vectors, wv.vectors)
    return Row(f"Read a {kind} vector file", shape, "gensim", their_time, our_time, "identical vectors")


def pooling(wv, reviews):
    """gensim gets the quickest tokenizer that suits it, and skips its default scaling of each word."""
    theirs, embedder, split = keyed(wv), tv.DocumentEmbedder(wv), re.compile(r"[\w']+").findall

    def their_means(tokens):
        return np.array([theirs.get_mean_vector(own or [""], pre_normalize=False) for own in tokens])

    their_time, _ = timed(lambda: their_means(split(review.lower()) for review in reviews), runs=1)
    our_time, ours = timed_warm(lambda: embedder.transform(reviews))
    assert np.allclose(ours[:1000], their_means(map(wv.analyzer, reviews[:1000])), atol=1e-4)
    work, peer = f"Pool 50,000 raw documents, {wv.vector_size} dimensions", "gensim get_mean_vector"
    yield Row(work, "Yelp", peer, their_time, our_time, "same means from the same tokens")


def queries(wv, data):
    theirs, words, shape = keyed(wv), wv.words[:1000], f"{len(wv):,} words × {wv.vector_size}"
    their_time, expected = timed(lambda: [theirs.most_similar(word) for word in words])
    our_time, table = timed_warm(lambda: wv.most_similar_batch(words))
    assert np.allclose(table["score"], [score for hits in expected for _, score in hits], atol=1e-5)
    yield Row("Neighbours of 1,000 words", shape, "gensim", their_time, our_time, "same scores")
    each = [timed_each(vectors.most_similar, words[:200]) for vectors in (theirs, wv)]
    yield Row("Neighbours of one word", shape, "gensim", *each)
    path = data / "eval/questions-words.txt"
    their_time, (accuracy, _) = timed(lambda: theirs.evaluate_word_analogies(path), runs=1)
    our_time, score = timed_warm(lambda: wv.evaluate_word_analogies(path))
    assert abs(score.accuracy - accuracy) < 1e-3
    yield Row("Score analogies", shape, "gensim", their_time, our_time, "same accuracy")


def paraphrase(method, source, embedder):
    _, near, far = tv.similarity(embedder.transform(SENTENCES))[0]
    assert near > far
    return Row(f"Cosine of a paraphrase, {method}", source, "", None, near, f"unrelated sentence: {far:.2f}", ".2f")
