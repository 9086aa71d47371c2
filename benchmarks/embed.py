"""Training word vectors on Wikipedia: the same tokens and settings, from the file to the vectors.

A run takes about ten minutes for each seed, nearly all of it in the peers. BENCHMARK_SEEDS=1 asks for fewer than three.
"""

import functools
import gzip
import os
import re
import tempfile
from collections import Counter
from pathlib import Path

import fasttext
import gensim
import glove
import numpy as np

import termvec as tv
from benchmarks.harness import Row, timed
from termvec.runtime.threads import thread_count

SEEDS = range(1, 1 + int(os.environ.get("BENCHMARK_SEEDS", 3)))
SIZES = (100, 300)
LONGEST_LINE = 10_000  # gensim's limit, in tokens
MIN_COUNT = 5
GLOVE_EPOCHS = 2  # the others train for one
MOST_BEHIND = 0.01
ANALOGY_WORDS = 30_000


def run(data):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "tokens.txt")
        vocabulary = write_tokens(data / "enwiki_2015.txt.gz", path)
        contests = {
            "Skip-gram": (tv.Word2Vec("skipgram", epochs=1), {"gensim": functools.partial(gensim_word2vec, sg=1)}),
            "CBOW": (tv.Word2Vec(epochs=1), {"gensim": functools.partial(gensim_word2vec, sg=0)}),
            "fastText": (tv.FastText(epochs=1), {"gensim": gensim_fasttext, "fasttext-community": original_fasttext}),
            "GloVe": (tv.GloVe(epochs=GLOVE_EPOCHS), {"bicleaner-ai-glove": GlovePeer(vocabulary)}),
        }
        for work, (model, peers) in contests.items():
            model.fit(["compile the kernels"])
            yield from compare(work, model, peers, path, vocabulary, data)


def write_tokens(source, path):
    """Write lower-case words between spaces, which every contestant splits alike. Returns the frequent ones."""
    with gzip.open(source, "rt", encoding="utf-8") as articles:
        corpus = tv.Corpus(" ".join(re.findall(r"\w+", article)) for article in articles)
    counts = Counter()
    with path.open("w", encoding="utf-8") as file:
        for tokens in corpus.token_lists():
            counts.update(tokens)
            for start in range(0, len(tokens), LONGEST_LINE):
                print(*tokens[start : start + LONGEST_LINE], file=file)
    return [word for word, count in counts.most_common() if count >= MIN_COUNT]


def compare(work, model, peers, path, vocabulary, data):
    """Mean times and scores over the seeds. Of several peers, the fastest in the first run does the others."""
    for size in SIZES:
        results = []
        for seed in SEEDS:
            runs = {name: train(path, size, seed) for name, train in peers.items()}
            peer = min(runs, key=lambda name: runs[name][0])
            peers = {peer: peers[peer]}
            contestants = runs[peer], ours(model, path, size, seed)
            results.append([(seconds, *quality(vectors, vocabulary, data)) for seconds, vectors in contestants])
        (their_time, *their_scores), (our_time, *our_scores) = np.mean(results, axis=0)
        title = f"{work}, {size} dimensions"
        where = f"Wikipedia, {model.epochs} epoch{'s' * (model.epochs > 1)}"
        yield Row(title, where, peer, their_time, our_time, f"the same {len(vocabulary):,} words")
        theirs, own = np.mean(their_scores), np.mean(our_scores)
        parts = zip(("analogies", "WordSim", "SimLex"), our_scores, their_scores, strict=True)
        check = ", ".join(f"{name} {a:.3f} against {b:.3f}" for name, a, b in parts) + f"; seeds: {len(SEEDS)}"
        yield Row(f"{title}: quality", where, peer, theirs, own, check, ".3f")
        assert len(SEEDS) < 3 or own >= theirs - MOST_BEHIND, title  # single runs differ by more than the margin


def quality(vectors, vocabulary, data):
    assert vectors.keys() == set(vocabulary)
    wv = tv.WordVectors(vocabulary, np.array([vectors[word] for word in vocabulary], np.float32))
    return (
        wv.evaluate_word_analogies(data / "eval/questions-words.txt", ANALOGY_WORDS).accuracy,
        wv.evaluate_word_pairs(data / "eval/wordsim353.tsv").spearman,
        wv.evaluate_word_pairs(data / "eval/simlex999.txt").spearman,
    )


# Each contestant returns its seconds, and a mapping from its vocabulary to the vectors.


def ours(model, path, size, seed):
    with path.open(encoding="utf-8") as lines:
        seconds, _ = timed(lambda: model.set_params(vector_size=size, random_state=seed).fit(lines), runs=1)
    return seconds, dict(zip(model.wv.words, model.wv.vectors, strict=True))


def gensim_word2vec(path, size, seed, model=gensim.models.Word2Vec, **options):
    options |= {"vector_size": size, "seed": seed, "epochs": 1, "workers": thread_count()}
    seconds, wv = timed(lambda: model(corpus_file=str(path), **options).wv, runs=1)
    return seconds, dict(zip(wv.index_to_key, wv.vectors, strict=True))


def gensim_fasttext(path, size, seed):
    return gensim_word2vec(path, size, seed, gensim.models.FastText)


def original_fasttext(path, size, seed):
    """With gensim's and termvec's defaults. It takes no seed."""
    options = {"model": "cbow", "dim": size, "epoch": 1, "lr": 0.025, "t": 1e-3, "thread": thread_count()}
    seconds, model = timed(lambda: fasttext.train_unsupervised(str(path), verbose=0, **options), runs=1)
    return seconds, {word: model[word] for word in model.words if word != "</s>"}


class GlovePeer:
    """Counts once, and adds that time to every run. It is given its vocabulary for nothing."""

    def __init__(self, vocabulary):
        self.corpus = glove.Corpus({word: row for row, word in enumerate(vocabulary)})
        self.counting = None

    def __call__(self, path, size, seed):
        if self.counting is None:
            with path.open(encoding="utf-8") as lines:
                self.counting, _ = timed(
                    lambda: self.corpus.fit(map(str.split, lines), 10, ignore_missing=True), runs=1
                )
        model = glove.Glove(size, max_count=10, random_state=seed)
        seconds, _ = timed(lambda: model.fit(self.corpus.matrix, GLOVE_EPOCHS, thread_count()), runs=1)
        return self.counting + seconds, dict(zip(self.corpus.dictionary, model.word_vectors, strict=True))
