"""Contextual sentence vectors from a pretrained transformer."""

import os
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from termvec.dense.embedder import Embedder
from termvec.dense.onnx_encoder import OnnxEncoder
from termvec.dense.transformer_files import find_folder, find_network, find_recipe, read_pooling, read_window
from termvec.linalg.matrices import unit_rows
from termvec.runtime.arrays import offsets_of, split_by_size
from termvec.runtime.errors import check_choice, check_integer, import_extra
from termvec.runtime.progress import progress
from termvec.runtime.state import State
from termvec.runtime.threads import parallel_map
from termvec.text.documents import as_documents

POOLINGS = ("auto", "mean", "cls", "max", "lasttoken")
TOKENS_PER_BATCH = 256  # on a CPU, larger batches only overflow the cache
CHARACTERS_AT_ONCE = 1 << 21


class _Loaded(NamedTuple):
    encoder: OnnxEncoder
    params: dict[str, Any]  # with nothing left to look up, so that they give these vectors anywhere
    dimensions: int


class TransformerEmbedder(Embedder):
    """Embed documents with a sentence transformer, through ONNX Runtime. It needs no fitting.

    Parameters
    ----------
    model : a Hugging Face name such as "Xenova/all-MiniLM-L6-v2", or a folder with tokenizer.json and model.onnx.
    pooling : "auto" for the model's own, or "mean", "cls", "max" or "lasttoken".
    max_length : the tokens in a window; by default the model's own limit. A longer document gets the mean of
        several windows.
    normalize : whether to scale each vector to length 1.
    revision : the branch, tag or commit of a Hugging Face model.
    """

    def __init__(
        self,
        model: str | os.PathLike[str],
        pooling: str = "auto",
        max_length: int | None = None,
        normalize: bool = True,
        revision: str | None = None,
    ) -> None:
        self.model = model
        self.pooling = pooling
        self.max_length = max_length
        self.normalize = normalize
        self.revision = revision

    def fit(self, documents: Any = None, y: Any = None) -> "TransformerEmbedder":
        """Load the model. The documents are not read."""
        self._load()
        return self

    def transform(self, documents: Any) -> np.ndarray:
        """A float32 row for each document, of zeros if it is empty."""
        loaded, texts = self._load(), as_documents(documents).texts()
        vectors = np.zeros((len(texts), loaded.dimensions), np.float32)
        offsets = offsets_of(np.fromiter(map(len, texts), np.int64))
        with progress("Embedding", int(offsets[-1])) as advance:
            for start, stop in split_by_size(offsets, CHARACTERS_AT_ONCE):
                _embed(loaded, texts[start:stop], vectors[start:stop], advance)
        return unit_rows(vectors) if self.normalize else vectors

    @property
    def vector_size(self) -> int:
        return self._load().dimensions

    @cached_property
    def _loaded(self) -> dict[str, _Loaded]:
        return {}

    def _load(self) -> _Loaded:
        """Once for each setting of the parameters."""
        key = repr(self.get_params())
        if key not in self._loaded:
            self._loaded = {key: _load(self.get_params())}
        return self._loaded[key]

    def __getstate__(self) -> State:
        return self.get_params()

    def _to_state(self) -> State:
        return {"params": self._load().params}

    @classmethod
    def _from_state(cls, state: State) -> "TransformerEmbedder":
        return cls(**state["params"])


def _load(params: dict[str, Any]) -> _Loaded:
    model, pooling, length = os.fspath(params["model"]), params["pooling"], params["max_length"]
    check_choice("pooling", pooling, POOLINGS)
    import_extra("onnxruntime", "transformers")  # before any download
    is_download = not os.path.isdir(os.path.expanduser(model))
    folder = find_folder(model, params["revision"])
    encoder = OnnxEncoder(find_network(folder, model), folder / "tokenizer.json")
    if length is None or (pooling == "auto" and not encoder.pools_itself):
        recipe = find_recipe(folder, is_download)
        length = read_window(folder, recipe) if length is None else length
        pooling = read_pooling(recipe, model) if pooling == "auto" and not encoder.pools_itself else pooling
    check_integer("max_length", length, encoder.special_tokens + 1)
    source = {"model": model, "revision": folder.name} if is_download else {"model": str(folder.resolve())}
    dimensions = encoder.embed(encoder.windows("a", length), pooling).shape[1]
    return _Loaded(encoder, params | source | {"pooling": pooling, "max_length": length}, dimensions)


def _embed(loaded: _Loaded, texts: list[str], out: np.ndarray, advance: Any) -> None:
    """Windows of like length share a batch, so that little of it is padding."""
    per_text = [loaded.encoder.windows(text, loaded.params["max_length"]) for text in texts]
    windows = [window for own in per_text for window in own]
    if not windows:
        return
    counts = np.array([len(own) for own in per_text])
    lengths = np.array([len(window) for window in windows])
    order = np.argsort(-lengths, kind="stable")
    characters_per_token = sum(map(len, texts)) / lengths.sum()

    def embed_batch(batch: tuple[int, int]) -> np.ndarray:
        places = order[slice(*batch)]
        vectors = loaded.encoder.embed([windows[place] for place in places], loaded.params["pooling"])
        advance(int(lengths[places].sum() * characters_per_token))
        return vectors

    vectors = np.empty((len(windows), loaded.dimensions), np.float32)
    batches = split_by_size(offsets_of(lengths[order]), TOKENS_PER_BATCH)
    vectors[order] = np.concatenate(parallel_map(embed_batch, batches))
    filled = np.flatnonzero(counts)
    out[filled] = np.add.reduceat(vectors, offsets_of(counts)[filled]) / counts[filled, None]
