"""HashingVectorizer."""

import re
from typing import Any, Self

import numpy as np
from sklearn.feature_extraction import text

from termvec.runtime.arrays import offsets_of
from termvec.runtime.errors import InputError, InputTypeError, check_integer
from termvec.runtime.state import State
from termvec.sklearn.count import check_loaded_options, sparse_dtype
from termvec.sklearn.scanning import Scan, check_documents, scan
from termvec.sparse.hashing import MAX_FEATURES, hashed_bags
from termvec.sparse.matrix import build_matrix
from termvec.sparse.weighting import NORMS, Weighting
from termvec.text.strings import Strings


class HashingVectorizer(text.HashingVectorizer, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    __doc__ = text.HashingVectorizer.__doc__

    def transform(self, X: Any) -> Any:
        check_documents(X)
        self._validate_ngram_range()
        check_integer("n_features", self.n_features, 1, MAX_FEATURES)
        dtype = sparse_dtype(np.dtype(self.dtype))
        if self.norm not in NORMS or dtype.kind == "b" or (dtype.kind == "u" and self.alternate_sign):
            return super().transform(X)  # what these give is an accident of scikit-learn's own arithmetic
        scanned = scan(self, X)
        stream, grams, objects = scanned
        if not stream.document_count:
            raise InputError("Cannot vectorize empty sequence. Pass at least one document.")
        if objects is None:
            _refuse_surrogates(scanned)
        else:
            stream = stream._replace(words=_bytes_of(objects))
        if self.norm and dtype != np.float32:
            dtype = np.dtype(np.float64)
        columns, signed = int(self.n_features), bool(self.alternate_sign)
        weighting = Weighting(binary=self.binary, norm=self.norm)
        return build_matrix(hashed_bags(stream, grams, columns, signed), columns, dtype, weighting, signed=signed)

    def _to_state(self) -> State:
        return {"params": self.get_params(deep=False)}

    @classmethod
    def _from_state(cls, state: State) -> Self:
        vectorizer = cls(**state["params"])
        check_loaded_options(vectorizer)
        return vectorizer


def _bytes_of(features: list[Any]) -> Strings:
    if not all(isinstance(feature, str | bytes) for feature in features):
        raise InputTypeError("feature names must be strings")
    encoded = [feature.encode() if isinstance(feature, str) else feature for feature in features]
    return Strings(np.frombuffer(bytearray().join(encoded), np.uint8), offsets_of(np.array(list(map(len, encoded)))))


def _refuse_surrogates(scanned: Scan) -> None:
    """A feature with a lone surrogate has no UTF-8 to hash."""
    stream, grams, _ = scanned
    if not re.search(rb"\xed[\xa0-\xbf]", stream.words.data.data):
        return
    words = stream.words.to_list()
    for id in np.unique(stream.ids[np.repeat(grams.lengths(stream) > 0, np.diff(stream.offsets)) & (stream.ids >= 0)]):
        words[id].encode()
