"""What the embedders of documents have in common as scikit-learn transformers."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin


class Embedder(TransformerMixin, BaseEstimator):
    """Turns documents into dense rows of `vector_size` numbers."""

    @property
    def vector_size(self) -> int:
        raise NotImplementedError

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return np.array([f"embedding{column}" for column in range(self.vector_size)], object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array, tags.requires_fit = True, False, False
        return tags
