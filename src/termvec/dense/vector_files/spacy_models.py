"""The vectors of a spaCy model. Only its vocabulary is read: none of the model's own code runs."""

import importlib.util
from pathlib import Path

import numpy as np

from termvec.dense.vector_files.contents import Contents, Malformed


def find_spacy_vocabulary(name: str) -> Path | None:
    """The `vocab` folder of a model given as a folder or as the name of an installed package."""
    folders = [Path(name)]
    if name.isidentifier() and not folders[0].exists():
        package = importlib.util.find_spec(name) if name != "__main__" else None
        folders = [Path(folder) for folder in (package and package.submodule_search_locations) or ()]
    for folder in folders:
        for pattern in ("vocab/strings.json", f"{folder.name}-*/vocab/strings.json"):
            if found := sorted(folder.glob(pattern)):
                return found[-1].parent
    return None


def read_spacy(folder: Path, limit: int) -> Contents:
    try:
        from spacy.vocab import Vocab
    except ImportError as error:
        raise ImportError("Reading a spaCy model needs spaCy. Install it with: pip install spacy") from error

    try:
        vocabulary = Vocab().from_disk(folder, exclude=["lookups"])
        table = vocabulary.vectors
        words = [vocabulary.strings[key] for key in table.key2row][:limit]
        used, rows = np.unique(np.fromiter(table.key2row.values(), np.int64)[:limit], return_inverse=True)
        vectors = np.asarray(table.data, np.float32)[used]
    except (ValueError, LookupError, EOFError) as error:
        raise Malformed(f"vocab: spaCy cannot read it ({error}). Install the model again.") from error
    if not words:
        raise Malformed("vocab: it has no table of word vectors. Use a model with one, such as en_core_web_md.")
    return Contents(words, vectors, rows=rows)
