"""A tokenizer and an ONNX network, which turn windows of token ids into vectors."""

from pathlib import Path

import numpy as np

from termvec.runtime.errors import InputError, import_extra

POOLED_OUTPUT = "sentence_embedding"
TOKEN_OUTPUTS = ("last_hidden_state", "token_embeddings")
ERRORS_ONLY = 4


class OnnxEncoder:
    def __init__(self, network: Path, tokenizer: Path) -> None:
        runtime, tokenizers = import_extra("onnxruntime", "transformers"), import_extra("tokenizers", "transformers")
        options = runtime.SessionOptions()
        # Batches run side by side on termvec's threads, so the session keeps no pool that a fork would lose.
        options.intra_op_num_threads = 1
        options.log_severity_level = ERRORS_ONLY
        try:
            settings = tokenizers.Tokenizer.from_file(str(tokenizer))
            self._pad_id = settings.padding.pad_id if settings.padding else 0
            settings.padding = settings.truncation = None
            self._tokenizer = settings.compile()
            self._session = runtime.InferenceSession(str(network), options, providers=["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors share no narrower class
            raise InputError(f"Cannot load the model in {tokenizer.parent}: {error}. Fetch it again.") from error
        self._inputs = [node.name for node in self._session.get_inputs()]
        outputs = [node.name for node in self._session.get_outputs()]
        self.pools_itself = POOLED_OUTPUT in outputs
        self._token_output = next((name for name in TOKEN_OUTPUTS if name in outputs), outputs[0])
        bare, marked = self._ids("a"), self._tokenizer.encode("a").ids
        start = marked.index(bare[0])
        self._before, self._after = marked[:start], marked[start + len(bare) :]
        self.special_tokens = len(marked) - len(bare)

    def windows(self, text: str, length: int) -> list[list[int]]:
        """The text's ids in the fewest windows of at most `length`, evenly filled, each within its special tokens."""
        ids = self._ids(text)
        count = -(-len(ids) // (length - self.special_tokens))
        parts = (ids[len(ids) * part // count : len(ids) * (part + 1) // count] for part in range(count))
        return [self._before + part + self._after for part in parts]

    def embed(self, windows: list[list[int]], pooling: str) -> np.ndarray:
        """A vector for each window. `pooling` is "mean", "cls", "max", "lasttoken", or "auto" for the network's own."""
        lengths = np.array([len(window) for window in windows])
        mask = np.arange(lengths.max()) < lengths[:, None]
        ids = np.full(mask.shape, self._pad_id, np.int64)
        ids[mask] = np.concatenate(windows)
        states = self._run(ids, mask.astype(np.int64), POOLED_OUTPUT if pooling == "auto" else self._token_output)
        if pooling == "auto":
            return states
        if states.ndim != 3:
            raise InputError("This network gives no vector for each token. Use a sentence-embedding model.")
        if pooling == "mean":
            return states.mean(axis=1, where=mask[:, :, None])
        if pooling == "max":
            return states.max(axis=1, where=mask[:, :, None], initial=-np.inf)
        return states[np.arange(len(ids)), 0 if pooling == "cls" else lengths - 1]

    def _ids(self, text: str) -> list[int]:
        """A "[SEP]" in the text is spelled out like any other word."""
        return self._tokenizer.encode(text, add_special_tokens=False, encode_special_tokens=True).ids

    def _run(self, ids: np.ndarray, mask: np.ndarray, output: str) -> np.ndarray:
        known = {
            "input_ids": ids,
            "attention_mask": mask,
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.indices(ids.shape, np.int64)[1],
        }
        try:
            states = self._session.run([output], {name: known[name] for name in self._inputs if name in known})[0]
        except Exception as error:
            raise InputError(f"The network failed: {error}. Use a text encoder, within its max_length.") from error
        return states.astype(np.float32, copy=False)
