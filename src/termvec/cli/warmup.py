"""termvec warmup"""

import csv
import tempfile
import warnings
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

import termvec as tv
from termvec.cli.printing import say

COPIES = 8  # enough of the sample to take the paths meant for larger input


def warmup() -> None:
    """Compile every kernel now, so that no later run waits for it. Use it when building a container image.

    Kernels are compiled for this CPU, and kept beside the package or in the folder that NUMBA_CACHE_DIR names.
    """
    with files("termvec.cli").joinpath("reviews.csv").open(encoding="utf-8") as file:
        _, *rows = csv.reader(file)
    texts, stars = ([row[column] for row in rows] for column in range(2))
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        for name, exercise in AREAS.items():
            say(f"Preparing {name}")
            exercise(texts, stars, Path(folder))
    say("Ready.")


def _vectors(texts: list[str], stars: list[str], folder: Path) -> None:
    from termvec.sklearn import CountVectorizer

    tv.Phrases(analyzer=tv.Analyzer(strip=("html",))).fit_transform(texts)
    CountVectorizer(stop_words="english").fit(texts)
    choices: list[dict[str, Any]] = [
        {"weighting": "bm25", "min_df": 2},
        {"unit": "char", "dtype": "float64"},
        {"unit": "char_wb"},
        {"n_features": 1000},
        {"vocabulary": ["ice cream"]},
        {"max_memory": "1GB", "min_df": 2},
    ]
    for options in choices:
        vectorizer = tv.Vectorizer(ngram_range=(1, 3), **options)
        vectorizer.fit_transform(iter(texts))
        vectorizer.transform(texts)
    tv.Vectorizer(ngram_range=(1, 3), max_memory="1MB").fit(iter(texts * COPIES))
    tv.Vectorizer(ngram_range=(1, 2)).partial_fit(texts).partial_fit(texts).terms()


def _classifiers(texts: list[str], stars: list[str], folder: Path) -> None:
    tv.TextClassifier().fit(texts, stars).explain(texts)
    counts = tv.Vectorizer("count").fit_transform(texts * COPIES)
    for matrix in (counts, tv.LSA(20).fit_transform(counts)):
        for loss in ("logistic", "svm"):
            for labels in (stars, [star > "3" for star in stars]):
                tv.LinearClassifier(loss).fit(matrix, labels * COPIES).predict(matrix)


def _embeddings(texts: list[str], stars: list[str], folder: Path) -> None:
    for model in (tv.Word2Vec(epochs=1), tv.Word2Vec("skipgram", epochs=1), tv.GloVe(epochs=1), tv.FastText(epochs=1)):
        model.fit(texts * COPIES)
    many = tv.WordVectors(list(map(str, range(50_000))), model.wv.vectors[np.arange(50_000) % len(model.wv)])
    for word in ("0", "1", "2"):
        many.most_similar(word)
    model.wv.most_similar("unseen")
    tv.DocumentEmbedder(model.wv, "sif").fit_transform(texts)
    for name in ("words.txt", "words.bin"):
        model.wv.write(folder / name)
        tv.WordVectors.read(folder / name)


def _similarity(texts: list[str], stars: list[str], folder: Path) -> None:
    for vectorizer in (None, tv.Vectorizer()):
        index = tv.SearchIndex(vectorizer)
        index.add(texts * COPIES)
        index.search(texts, explain=True)
        index.remove([0])
        index.add(texts[:1])
        index.similar([1], explain=True)
        tv.save(index, folder / "index.tv")
        tv.load(folder / "index.tv").search("soup")
    sparse = tv.Vectorizer().fit_transform(texts * COPIES)
    for matrix in (sparse, tv.LSA(20, center=True).fit_transform(sparse)):
        for other in (None, matrix[:100]):
            tv.top_k(matrix, other)
            tv.top_k(matrix, other, k=None, threshold=0.8)
        tv.similarity(matrix[:100])
        tv.SphericalKMeans().fit(matrix)
    tv.match(texts, threshold=0.8)
    tv.cluster(texts).map()


AREAS = {"vectors": _vectors, "classifiers": _classifiers, "embeddings": _embeddings, "similarity": _similarity}
