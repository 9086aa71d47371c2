"""The classes that a model file may hold. Loading builds these and nothing else."""

from importlib import import_module
from typing import Any

# A file gives only the last part of each path, so a class may move between modules but must keep its name.
CLASSES = (
    "sklearn.pipeline.Pipeline",
    "termvec.dense.document_embedder.DocumentEmbedder",
    "termvec.dense.fasttext.FastText",
    "termvec.dense.glove.GloVe",
    "termvec.dense.lsa.LSA",
    "termvec.dense.subwords.Subwords",
    "termvec.dense.transformer.TransformerEmbedder",
    "termvec.dense.word2vec.Word2Vec",
    "termvec.dense.word_vectors.WordVectors",
    "termvec.sklearn.CountVectorizer",
    "termvec.sklearn.HashingVectorizer",
    "termvec.sklearn.TfidfTransformer",
    "termvec.sklearn.TfidfVectorizer",
    "termvec.sparse.phrases.Phrases",
    "termvec.sparse.vectorizer.Vectorizer",
    "termvec.sparse.vocabulary.Vocabulary",
    "termvec.tasks.kmeans.SphericalKMeans",
    "termvec.tasks.linear_classifier.LinearClassifier",
    "termvec.tasks.search_index.SearchIndex",
    "termvec.tasks.text_classifier.TextClassifier",
    "termvec.text.analyzer.Analyzer",
    "termvec.text.phrase_table.PhraseTable",
    "termvec.text.strings.Strings",
)

MODULES = {name: module for module, _, name in (path.rpartition(".") for path in CLASSES)}


def find_class(name: str) -> Any:
    """The listed class of this name, or None."""
    return getattr(import_module(MODULES[name]), name) if name in MODULES else None


def is_listed(value: Any) -> bool:
    """Subclasses are not: they would come back as their parent."""
    return find_class(type(value).__name__) is type(value)
