"""Turn text into vectors, and vectors into answers."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

# Names load on first use, so that importing termvec, and `termvec --help`, take no time.
_HOMES = {
    "Analyzer": "text.analyzer",
    "Corpus": "text.corpus",
    "Phrases": "sparse.phrases",
    "Vectorizer": "sparse.vectorizer",
    "Word2Vec": "dense.word2vec",
    "FastText": "dense.fasttext",
    "GloVe": "dense.glove",
    "WordVectors": "dense.word_vectors",
    "DocumentEmbedder": "dense.document_embedder",
    "TransformerEmbedder": "dense.transformer",
    "LSA": "dense.lsa",
    "LinearClassifier": "tasks.linear_classifier",
    "TextClassifier": "tasks.text_classifier",
    "evaluate": "tasks.evaluation",
    "train": "tasks.training",
    "compare": "tasks.comparison",
    "SearchIndex": "tasks.search_index",
    "similarity": "linalg.cosine",
    "top_k": "linalg.cosine",
    "match": "tasks.matching",
    "SphericalKMeans": "tasks.kmeans",
    "cluster": "tasks.clustering",
    "Report": "report.page",
    "save": "store.model_file",
    "load": "store.model_file",
    "InputError": "runtime.errors",
    "threads": "runtime.threads",
}
__all__ = list(_HOMES)

if TYPE_CHECKING:
    from termvec.dense.document_embedder import DocumentEmbedder as DocumentEmbedder
    from termvec.dense.fasttext import FastText as FastText
    from termvec.dense.glove import GloVe as GloVe
    from termvec.dense.lsa import LSA as LSA
    from termvec.dense.transformer import TransformerEmbedder as TransformerEmbedder
    from termvec.dense.word2vec import Word2Vec as Word2Vec
    from termvec.dense.word_vectors import WordVectors as WordVectors
    from termvec.linalg.cosine import similarity as similarity
    from termvec.linalg.cosine import top_k as top_k
    from termvec.report.page import Report as Report
    from termvec.runtime.errors import InputError as InputError
    from termvec.runtime.threads import threads as threads
    from termvec.sparse.phrases import Phrases as Phrases
    from termvec.sparse.vectorizer import Vectorizer as Vectorizer
    from termvec.store.model_file import load as load
    from termvec.store.model_file import save as save
    from termvec.tasks.clustering import cluster as cluster
    from termvec.tasks.comparison import compare as compare
    from termvec.tasks.evaluation import evaluate as evaluate
    from termvec.tasks.kmeans import SphericalKMeans as SphericalKMeans
    from termvec.tasks.linear_classifier import LinearClassifier as LinearClassifier
    from termvec.tasks.matching import match as match
    from termvec.tasks.search_index import SearchIndex as SearchIndex
    from termvec.tasks.text_classifier import TextClassifier as TextClassifier
    from termvec.tasks.training import train as train
    from termvec.text.analyzer import Analyzer as Analyzer
    from termvec.text.corpus import Corpus as Corpus


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'termvec' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"termvec.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
