"""Every feature on small, large, short, long and non-Latin input, with its defaults. Linux only.

Each job is measured in a forked process, so that peak memory is its own.
"""

import gzip
import multiprocessing
import subprocess
import sys
import tempfile
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import bm25s
import gensim
import numba
import pandas as pd
import polars as pl
import pyarrow as pa
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction import text as sklearn_text
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sp_matmul_rs import sp_matmul_topn

import termvec as tv
from benchmarks.harness import Row, resident_megabytes, table, timed
from termvec import sklearn as drop_in
from termvec.runtime.threads import thread_count

BIGRAMS, CHARACTERS = {"ngram_range": (1, 2)}, {"ngram_range": (2, 3)}
tokenize = sklearn_text.CountVectorizer().build_analyzer()


def bm25s_search(texts, labels):
    index = bm25s.BM25(backend="numba")
    index.index(bm25s.tokenize(texts, stopwords=None, show_progress=False), show_progress=False)
    queries = [words for text in texts[:1000] if (words := tokenize(text[:60]))]  # it refuses an empty first query
    return index.retrieve(queries, k=10, show_progress=False, n_threads=thread_count())


def peer_top_k(texts, labels):
    X = sklearn_text.TfidfVectorizer(analyzer="char_wb", dtype="float32", **CHARACTERS).fit_transform(texts)
    return sp_matmul_topn(X, X.T.tocsr(), top_n=2, threshold=0.8, n_threads=thread_count())


def after_tfidf(*steps):
    return lambda texts, labels: make_pipeline(sklearn_text.TfidfVectorizer(), *steps).fit(texts, labels)


# Each job from raw text, by termvec and by the usual glue.
JOBS = {
    "`termvec.sklearn` TF-IDF 1–2-grams": (
        lambda texts, labels: drop_in.TfidfVectorizer(**BIGRAMS).fit_transform(texts),
        ("scikit-learn", lambda texts, labels: sklearn_text.TfidfVectorizer(**BIGRAMS).fit_transform(texts)),
    ),
    "`Vectorizer`": (
        lambda texts, labels: tv.Vectorizer().fit_transform(texts),
        ("scikit-learn", lambda texts, labels: sklearn_text.TfidfVectorizer().fit_transform(texts)),
    ),
    "`TextClassifier`, tuning included": (
        lambda texts, labels: tv.TextClassifier().fit(texts, labels),
        ("scikit-learn, untuned words", after_tfidf(LogisticRegression())),
    ),
    "`Word2Vec`, 5 epochs": (
        lambda texts, labels: tv.Word2Vec(epochs=5, min_count=2).fit(texts),
        ("gensim", lambda texts, labels: gensim.models.Word2Vec(list(map(tokenize, texts)), min_count=2, workers=2)),
    ),
    "`SearchIndex`, built and asked 1,000 queries": (
        lambda texts, labels: tv.SearchIndex().add(texts).search([text[:60] for text in texts[:1000]]),
        ("bm25s", bm25s_search),
    ),
    "`match` of the first 40 characters, cosine ≥ 0.8": (
        lambda texts, labels: tv.match([text[:40] for text in texts], threshold=0.8),
        ("sp-matmul-rs", lambda texts, labels: peer_top_k([text[:40] for text in texts], labels)),
    ),
    "`cluster`, 8 groups": (
        lambda texts, labels: tv.cluster(texts),
        ("scikit-learn", after_tfidf(KMeans(random_state=0))),
    ),
    "`Vectorizer` and `LSA`, 8 components": (
        lambda texts, labels: tv.LSA(8).fit(tv.Vectorizer().fit_transform(texts)),
        ("scikit-learn", after_tfidf(TruncatedSVD(8))),
    ),
}
COMMANDS = (
    "vectorize {file} --ngrams 1-2 -o vectors.npz --save terms.tv",
    "terms {file}",
    "info terms.tv",
    "train {file} --label label -o classifier.tv",
    "predict classifier.tv {file} -o answers.csv",
    "embed {file} -o words.tv",
    "neighbors words.tv the",
    "index {file} -o index.tv",
    "search index.tv great",
    "match {file} --threshold 0.9 -o pairs.csv",
    "cluster {file} -k 4 -o groups.csv",
)

_pending = []


def inputs(data):
    yelp = table(data, "Yelp").sample(frac=1, random_state=0)
    places = pd.read_parquet(data / "strings/place_name_variants.parquet").sample(50_000, random_state=0)
    with gzip.open(data / "enwiki_2015.txt.gz", "rt", encoding="utf-8") as file:
        articles = sorted((next(file) for _ in range(2000)), key=len)[-100:]
    frames = {
        "10 reviews": yelp[:10],
        "5,000 reviews": yelp[:5000],
        "50,000 reviews": yelp[:50_000],
        "50,000 names": pd.DataFrame({"text": places["text"], "label": places["text"].str.len() % 2}),
        "100 long articles": pd.DataFrame({"text": articles, "label": [" war " in text[:5000] for text in articles]}),
        "26,737 Thai messages": table(data, "Thai messages"),
    }
    return {name: (frame["text"].tolist(), frame["label"].to_numpy()) for name, frame in frames.items()}


def measure_pending():
    work, case, tiny = _pending[-1]
    work(*tiny)  # maps the libraries' code into this process
    Path("/proc/self/clear_refs").write_text("5")
    before = resident_megabytes("VmRSS")
    seconds, _ = timed(lambda: work(*case) is None, patience=0.7)
    return seconds, resident_megabytes() - before


def measure(work, case, tiny):
    """Seconds and added megabytes."""
    _pending.append((work, case, tiny))
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(measure_pending).result()


def run(data):
    warnings.simplefilter("ignore")
    numba.config.THREADING_LAYER = "forksafe"  # for bm25s
    cases = inputs(data)
    tiny = cases["10 reviews"]
    for job, (ours, (peer, theirs)) in JOBS.items():
        ours(*cases["5,000 reviews"]), ours(*tiny)
        if peer == "bm25s":  # it compiles too; the other peers' thread pools would not survive a fork
            theirs(*tiny)
        for name, case in cases.items():
            (their_time, their_memory), (our_time, our_memory) = measure(theirs, case, tiny), measure(ours, case, tiny)
            with tv.threads(1):
                alone, _ = measure(ours, case, tiny)
            check = f"{our_memory:,.0f} MB against {their_memory:,.0f}; {their_time / alone:.1f}× on one thread"
            yield Row(job, name, peer, their_time, our_time, check)
    yield from containers(cases["50,000 reviews"][0])
    yield from commands(cases)


def containers(texts):
    from_list, _ = timed(lambda: tv.Vectorizer().fit_transform(texts))
    columns = {
        "pandas": pd.Series(texts),
        "Polars": pl.Series(texts),
        "Arrow": pa.array(texts),
        "a tenfold list": texts * 10,
    }
    for name, column in columns.items():
        seconds, _ = timed(lambda column=column: tv.Vectorizer().fit_transform(column))
        yield Row(
            f"`Vectorizer` from {name}",
            "50,000 reviews",
            "",
            None,
            seconds,
            f"{seconds / from_list:.1f}× a list's time",
        )


def commands(cases):
    with tempfile.TemporaryDirectory() as folder:
        results = {}
        for name in ("10 reviews", "50,000 reviews"):
            pd.DataFrame(dict(zip(("text", "label"), cases[name], strict=True))).to_csv(
                Path(folder, "in.csv"), index=False
            )
            for command in COMMANDS:
                results[command, name] = run_command(command.format(file="in.csv"), folder)
    for command in COMMANDS:
        (tiny, _), (seconds, megabytes) = results[command, "10 reviews"], results[command, "50,000 reviews"]
        check = f"{megabytes:,.0f} MB in all; {tiny:.1f} s on 10 reviews"
        yield Row(f"`termvec {command.split()[0]}`", "50,000 reviews as CSV", "", None, seconds, check)


def run_command(command, folder):
    program = "from termvec.cli.app import main; assert main() == 0; print(open('/proc/self/status').read())"
    line = [sys.executable, "-c", program, *command.split()]
    seconds, done = timed(lambda: subprocess.run(line, cwd=folder, check=True, capture_output=True, text=True), runs=2)
    return seconds, int(done.stdout.rpartition("VmHWM:")[2].split()[0]) / 1024
