"""One small saved model of each kind, with what it gave when it was saved.

`python -m tests.store.samples` writes those that are missing. Once released, a file is never written again: it stands
for the files that users have.
"""

import json
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.pipeline import make_pipeline

import termvec as tv
from termvec import sklearn as compatible
from termvec.store.container import FORMAT

FOLDER = Path(__file__).parent / "samples"

TEXTS = [
    "The ice cream was lovely. We loved the café!",
    "Lovely soup, and <b>ice cream</b> to follow.",
    "We loved the soup and the warm bread.",
    "The night train was late. Nobody told us why.",
    "A cold night train, and late again.",
    "Nobody cleaned the cold train. 火车很冷",
]
LABELS = ["food"] * 3 + ["travel"] * 3
NEW_TEXTS = ["Warm ice cream at the Café", "late night trains 火车", "", "unheard"]
MATRIX = sparse.csr_matrix(np.arange(24).reshape(6, 4) ** 2 % 7, dtype=np.float32)
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
SMALL = {"vector_size": 4, "min_count": 1, "epochs": 2}


def word_vectors():
    return tv.WordVectors(["ice", "cream", "Café", "train", "late", "night"], MATRIX.toarray())


def phrases():
    analyzer = tv.Analyzer("english", strip=("html", "accents"), stop_words=["the", "and"], stem=True)
    return tv.Phrases(min_count=1, threshold=1).fit(tv.Corpus(TEXTS, analyzer))


def search_index(vectorizer=None):
    index = tv.SearchIndex(vectorizer)
    index.add(TEXTS, ids=list("abcdef"))
    index.remove(["c"])
    return index


MODELS = {
    "analyzer": lambda: tv.Analyzer("english", stop_words=True, min_length=2, tokenizer=r"\w+"),
    "phrases": phrases,
    "vectorizer": lambda: tv.Vectorizer(ngram_range=(1, 3)).fit(phrases().transform(TEXTS)),
    "vectorizer-characters": lambda: tv.Vectorizer("bm25", (2, 3), "char_wb", min_df=2).fit(TEXTS),
    "vectorizer-hashed": lambda: tv.Vectorizer(ngram_range=(1, 2), n_features=32).fit(TEXTS),
    "vectorizer-vocabulary": lambda: tv.Vectorizer("count", (1, 2), vocabulary=["late", "ice cream"]).fit(TEXTS),
    "sklearn-count": lambda: compatible.CountVectorizer(stop_words=["the"], dtype=np.int32).fit(TEXTS),
    "sklearn-tfidf": lambda: compatible.TfidfVectorizer(ngram_range=(1, 2)).fit(TEXTS),
    "sklearn-hashing": lambda: compatible.HashingVectorizer(n_features=16),
    "sklearn-transformer": lambda: compatible.TfidfTransformer().fit(MATRIX),
    "word-vectors": word_vectors,
    "word2vec": lambda: tv.Word2Vec(**SMALL).fit(TEXTS),
    "fasttext": lambda: tv.FastText(**SMALL, min_n=3, max_n=3).fit(TEXTS),
    "glove": lambda: tv.GloVe(**SMALL).fit(TEXTS),
    "document-embedder": lambda: tv.DocumentEmbedder(word_vectors(), pooling="sif").fit(TEXTS),
    "transformer": lambda: tv.TransformerEmbedder("Xenova/all-MiniLM-L6-v2", "mean", 256, revision=REVISION),
    "lsa": lambda: tv.LSA(2, center=True).fit(MATRIX),
    "kmeans": lambda: tv.SphericalKMeans(2).fit(MATRIX),
    "linear-classifier": lambda: tv.LinearClassifier().fit(MATRIX, LABELS),
    "text-classifier": lambda: tv.TextClassifier(tv.Vectorizer()).fit(TEXTS, LABELS),
    "search-index": search_index,
    "search-index-dense": lambda: search_index(tv.DocumentEmbedder(word_vectors())),
    "pipeline": lambda: make_pipeline(tv.Vectorizer(), tv.LSA(2), tv.LinearClassifier()).fit(TEXTS, LABELS),
}


def outputs(model):
    """What a model makes of new input, as named lists."""
    match type(model).__name__:
        case "Analyzer":
            found = {"tokens": ["|".join(model(text)) for text in NEW_TEXTS]}
        case "Phrases":
            found = {"tokens": ["|".join(tokens) for tokens in model.transform(NEW_TEXTS).token_lists()]}
        case "WordVectors":
            found = {"words": model.words, "cream": model["cream"], "nearest": model.most_similar("ice")[0][:1]}
        case "SearchIndex":
            found = model.search(NEW_TEXTS).to_dict("list") | {"similar": model.similar(["a"])["id"]}
        case "TransformerEmbedder":  # the file names the network, whose weights are not ours to keep
            found = {"params": [f"{name}={value}" for name, value in model.get_params().items()]}
        case _:
            given = MATRIX if model.__sklearn_tags__().input_tags.sparse else NEW_TEXTS
            methods = [name for name in ("transform", "predict", "predict_proba") if hasattr(model, name)]
            found = {name: getattr(model, name)(given) for name in methods}
    return {
        name: np.asarray(item.toarray() if sparse.issparse(item) else item).tolist() for name, item in found.items()
    }


def write_missing():
    folder = FOLDER / f"format-{FORMAT}"
    folder.mkdir(parents=True, exist_ok=True)
    for name, make in MODELS.items():
        if not (path := folder / f"{name}.tv").exists():
            model = make()
            path.with_suffix(".json").write_text(json.dumps(outputs(model)) + "\n")
            tv.save(model, path)
            print(f"Wrote {path}")


if __name__ == "__main__":
    write_missing()
