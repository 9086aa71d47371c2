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
    """A pruned model gives many words one row. The first of them names the row, and the rest become aliases."""
    try:
        from spacy.vocab import Vocab
    except ImportError as error:
        raise ImportError("Reading a spaCy model needs spaCy. Install it with: pip install spacy") from error

    try:
        vocabulary = Vocab().from_disk(folder, exclude=["lookups"])
        table = vocabulary.vectors
        spelled = [(vocabulary.strings[key], row) for key, row in table.key2row.items()]
        rows = sorted({row for _, row in spelled})[:limit]
        vectors = np.asarray(table.data, np.float32)[rows]
    except (ValueError, LookupError, EOFError) as error:
        raise Malformed(f"vocab: spaCy cannot read it ({error}). Install the model again.") from error
    if not rows:
        raise Malformed("vocab: it has no table of word vectors. Use a model with one, such as en_core_web_md.")
    places = {row: place for place, row in enumerate(rows)}
    names = {row: word for word, row in reversed(spelled)}
    aliases = {word: places[row] for word, row in spelled if row in places and word != names[row]}
    return Contents([names[row] for row in rows], vectors, aliases=aliases)
