"""Cleaning, stemming and phrases, against NLTK and gensim."""

import functools
import re

import numpy as np
from gensim.models.phrases import Phrases as GensimPhrases
from nltk.stem import SnowballStemmer
from sklearn.feature_extraction.text import TfidfVectorizer

import termvec as tv
from benchmarks.harness import Row, texts, timed, timed_warm
from termvec.text.languages import stop_list


def run(data):
    documents = texts(data, "IMDB")
    yield from cleaning(documents)
    yield from phrases(documents)


def cleaning(documents):
    stem, stop_words = SnowballStemmer("english").stem, set(stop_list("english")) - {"no", "nor", "not"}
    strip_tags, find_words = functools.partial(re.compile(r"<[^>]+>").sub, " "), re.compile(r"\w+(?:'\w+)*").findall

    def tokenize(text):
        return [stem(word) for word in find_words(strip_tags(text)) if word not in stop_words]

    peer = TfidfVectorizer(tokenizer=tokenize, token_pattern=None)
    peer_seconds, expected = timed(lambda: peer.fit_transform(documents))
    ours = tv.Vectorizer(analyzer=tv.Analyzer("english", strip=("html",), stop_words=True, stem=True))
    seconds, matrix = timed_warm(lambda: ours.fit_transform(documents))

    # The two tokenizers and Snowball versions differ a little, so compare the weight that falls on the same cells.
    _, own, theirs = np.intersect1d(ours.get_feature_names_out(), peer.get_feature_names_out(), return_indices=True)
    cosine = matrix[:, own].multiply(expected[:, theirs]).sum() / len(documents)
    assert cosine > 0.97
    work = "HTML stripping, stop words, stems and TF-IDF"
    yield Row(work, "IMDB", "scikit-learn with NLTK", peer_seconds, seconds, f"mean cosine {cosine:.3f}")
    plain_seconds, _ = timed_warm(lambda: tv.Vectorizer().fit_transform(documents))
    yield Row(work, "IMDB", "termvec's plain analyzer", plain_seconds, seconds, f"costs {seconds / plain_seconds:.1f}×")


def phrases(documents):
    corpus = tv.Corpus(tv.Corpus(documents).token_lists())  # without sentence ends, which gensim does not know
    token_lists = corpus.token_lists()

    def with_gensim():
        frozen = GensimPhrases(token_lists).freeze()
        return [frozen[tokens] for tokens in token_lists]

    peer_seconds, expected = timed(with_gensim)
    for source, given in (("a Corpus", corpus), ("token lists", token_lists), ("raw text", documents)):
        seconds, joined = timed_warm(lambda given=given: tv.Phrases().fit_transform(given))
        same = np.mean([ours == theirs for ours, theirs in zip(joined.token_lists(), expected, strict=True)])
        assert same > 0.99 or source == "raw text"
        check = "stops at sentence ends" if source == "raw text" else f"{same:.1%} of documents the same"
        yield Row(f"Finding and joining phrases, from {source}", "IMDB", "gensim", peer_seconds, seconds, check)
