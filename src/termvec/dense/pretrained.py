"""The embedder for a name that may be a vector file, a spaCy model or a transformer."""

from pathlib import Path

from termvec.dense.document_embedder import DocumentEmbedder
from termvec.dense.transformer import TransformerEmbedder
from termvec.dense.transformer_files import is_hub_name
from termvec.dense.vector_files.spacy_models import find_spacy_vocabulary
from termvec.dense.word_vectors import WordVectors
from termvec.runtime.errors import InputError
from termvec.text.analyzer import Analyzer


def load_embedder(name: str, analyzer: Analyzer | None = None) -> DocumentEmbedder | TransformerEmbedder:
    """An embedder that is ready to transform. Only a name that cannot be a mistyped file is sought on Hugging Face."""
    path = Path(name).expanduser()
    if find_spacy_vocabulary(name) or (path.exists() and not path.is_dir()):
        return DocumentEmbedder(WordVectors.read(name), analyzer=analyzer)
    if not path.is_dir() and (not is_hub_name(name) or path.parent.exists()):
        raise InputError(
            f"There is no file, folder or installed spaCy model {name}. Check its name. "
            "A Hugging Face name looks like Xenova/all-MiniLM-L6-v2."
        )
    if analyzer is not None:
        raise InputError(f"{name} is a transformer, which has a tokenizer of its own. Leave out the token options.")
    return TransformerEmbedder(name).fit()
