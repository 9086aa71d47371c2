"""What a model file holds, in words."""

import inspect
import os
import reprlib
from collections.abc import Iterator
from typing import Any

from termvec.store.model_file import load_with_version
from termvec.store.registry import is_listed

Facts = Iterator[tuple[str, str]]

_NAMES_OF_LENGTHS = {"SearchIndex": "documents", "WordVectors": "words"}

_BRIEF = reprlib.Repr()
_BRIEF.maxlist = _BRIEF.maxtuple = _BRIEF.maxset = 20
_BRIEF.maxstring = _BRIEF.maxother = 200


def describe(path: str | os.PathLike[str]) -> dict[str, str]:
    """Labelled lines about a model file, which is loaded and so checked in full."""
    model, version = load_with_version(path)
    size = os.path.getsize(os.path.expanduser(path))
    return dict(_facts(model, "")) | {"file": f"{size:,} bytes, saved by termvec {version}"}


def _facts(model: Any, role: str) -> Facts:
    """The model's settings and sizes, and then those of its parts."""
    prefix = f"{role}: " if role else ""
    yield role or "model", _settings(model)
    yield from ((prefix + name, value) for name, value in _sizes(model))
    for name, part in _parts(model).items():
        yield from _facts(part, prefix + name)


def _settings(model: Any) -> str:
    """The class, with the parameters that differ from their defaults and are not models themselves."""
    name = type(model).__name__
    if name == "Pipeline" or not hasattr(model, "get_params"):
        return name
    defaults = inspect.signature(type(model)).parameters
    changed = [
        f"{key}={_BRIEF.repr(value)}"
        for key, value in model.get_params(deep=False).items()
        if not is_listed(value) and _BRIEF.repr(value) != _BRIEF.repr(defaults[key].default)
    ]
    return f"{name}({', '.join(changed)})"


def _sizes(model: Any) -> Facts:
    name = type(model).__name__
    if name == "Pipeline":  # it would repeat its steps' figures
        return
    if name in _NAMES_OF_LENGTHS:
        yield _NAMES_OF_LENGTHS[name], f"{len(model):,}"
    if name.endswith("Vectorizer"):
        yield "columns", f"{model.transform(['']).shape[1]:,}"
    if name == "WordVectors":
        yield "dimensions", f"{model.vector_size:,}"
    if hasattr(model, "n_features_in_"):
        yield "input columns", f"{model.n_features_in_:,}"
    if hasattr(model, "classes_"):
        yield "labels", f"{len(model.classes_):,}: {_BRIEF.repr(model.classes_.tolist())[1:-1]}"


def _parts(model: Any) -> dict[str, Any]:
    parts = {f"step {number}": step for number, (_, step) in enumerate(getattr(model, "steps", ()), 1)}
    for name in ("wv", "word_vectors"):
        parts["word vectors"] = getattr(model, name, parts.get("word vectors"))
    if vectorizers := getattr(model, "vectorizers_", None):
        parts |= {f"vectorizer {number}": part for number, part in enumerate(vectorizers, 1)}
    elif (vectorizer := getattr(model, "vectorizer", None)) is not None:
        parts["vectorizer"] = vectorizer
    elif type(model).__name__ != "WordVectors":
        parts["analyzer"] = getattr(model, "analyzer_", None) or getattr(model, "analyzer", None)
    return {name: part for name, part in parts.items() if is_listed(part)}
