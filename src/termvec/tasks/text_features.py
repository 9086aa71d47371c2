"""The columns that a text classifier works on: its own choice of terms, or the user's vectorizer."""

import copy
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from termvec.linalg.matrices import Matrix
from termvec.runtime.errors import InputError
from termvec.sparse.vectorizer import Vectorizer
from termvec.tasks.feature_scaling import scale_entries
from termvec.tasks.vectorizing import first_step, fit_and_vectorize, vectorize
from termvec.text.corpus import Corpus

SHORT_TEXT = 40  # tokens in the median document, up to which spelling and word endings are worth their columns
MAX_TOKENS_FOR_CHARACTERS = 5_000_000  # each token makes about 15 character n-grams
MIN_TOKENS_FOR_PRUNING = 50_000
NAME_LENGTH = 3  # tokens; texts as short as names may share no word at all
PAIR_EMPHASIS = 0.7  # spread over more than two classes, a pair of words has few rows in each to learn from
SHORT_WEIGHTING: dict[str, Any] = {"weighting": "tfidf", "sublinear_tf": True}
LONG_WEIGHTING: dict[str, Any] = {"weighting": "bm25", "norm": "l2"}  # repeats and common words count for even less
MAX_WEIGHTS = 1 << 27  # terms x classes, for each kind of term


class Features(NamedTuple):
    vectorizers: list[Any]
    source: str  # "default", or whether the user's came "fitted" or "unfitted"
    widths: list[int]
    matrix: Matrix  # their columns side by side, multiplied by `emphasis`
    emphasis: np.ndarray  # float32, one for each column


def default_features(corpus: Corpus, n_classes: int) -> Features:
    """Words and pairs of words, with pieces of words beside them if the texts are short."""
    n_tokens = np.count_nonzero(corpus.tokens.ids >= 0)
    if not n_tokens:
        raise InputError("The labelled documents hold no words. Check that they come from the right column.")
    typical_length = np.median(np.diff(corpus.tokens.offsets)) - 1  # an end mark closes each document
    is_short, min_df = typical_length <= SHORT_TEXT, 2 if n_tokens >= MIN_TOKENS_FOR_PRUNING else 1
    shared: dict[str, Any] = dict(
        SHORT_WEIGHTING if is_short else LONG_WEIGHTING, max_features=MAX_WEIGHTS // n_classes
    )
    vectorizers = [Vectorizer(ngram_range=(1, 2), min_df=min_df if typical_length > NAME_LENGTH else 1, **shared)]
    if is_short and n_tokens <= MAX_TOKENS_FOR_CHARACTERS:
        vectorizers.append(Vectorizer(unit="char_wb", ngram_range=(2, 5), min_df=min_df, **shared))
    matrices = [vectorizer.fit_transform(corpus) for vectorizer in vectorizers]
    matrix = side_by_side(matrices)
    emphasis = np.ones(matrix.shape[1], np.float32)
    if n_classes > 2:
        vocabulary = vectorizers[0]._fitted.named_vocabulary()
        emphasis[: len(vocabulary)][vocabulary.nodes >= len(vocabulary.trie.words)] = PAIR_EMPHASIS
        scale_entries(matrix.indices, matrix.data, emphasis, matrix.data)
    return Features(vectorizers, "default", [part.shape[1] for part in matrices], matrix, emphasis)


def given_features(given: Any, documents: Any) -> Features:
    """From a copy of the user's vectorizer, fitted to the documents unless it has been fitted before."""
    vectorizer, matrix = fit_and_vectorize(given, documents)
    if matrix.shape[0] != len(documents) or not matrix.shape[1]:
        raise InputError(f"The vectorizer gave the shape {matrix.shape} for {len(documents):,} documents.")
    # The user may fit theirs again, which must not change this model.
    own, source = (copy.deepcopy(given), "fitted") if vectorizer is given else (vectorizer, "unfitted")
    return Features([own], source, [matrix.shape[1]], matrix, np.ones(matrix.shape[1], np.float32))


def transform(vectorizer: Any, documents: Any, width: int) -> Matrix:
    if type(vectorizer) is Vectorizer:  # checking its result would take as long as making it, for one document
        matrix = vectorizer.transform(documents)
        if matrix.dtype == np.float32 and matrix.shape[1] == width:
            return matrix
    return vectorize(vectorizer, documents, width)


def side_by_side(matrices: list[Matrix]) -> Matrix:
    return matrices[0] if len(matrices) == 1 else sparse.hstack(matrices, format="csr")


def has_terms(features: Features) -> bool:
    """Whether the columns are terms with names, rather than hashes or the dimensions of an embedding."""
    vectorizer = features.vectorizers[0]
    if not sparse.issparse(features.matrix) or getattr(first_step(vectorizer), "n_features", None):
        return False
    return hasattr(first_step(vectorizer), "get_feature_names_out")


def term_names(vectorizers: list[Any], widths: list[int], columns: np.ndarray) -> np.ndarray:
    """The terms of these columns of the vectorizers' joined output. Runs of characters are put in brackets."""
    distinct, places = np.unique(columns, return_inverse=True)
    names: list[str] = []
    for vectorizer, start, width in zip(vectorizers, np.cumsum([0, *widths]), widths, strict=False):
        own = distinct[(start <= distinct) & (distinct < start + width)] - start
        if isinstance(vectorizer, Vectorizer):
            names += [name if vectorizer.unit == "word" else f"[{name}]" for name in vectorizer.term_names(own)]
        else:
            names += np.asarray(vectorizer.get_feature_names_out())[own].tolist()
    return np.array(names, object)[places]
