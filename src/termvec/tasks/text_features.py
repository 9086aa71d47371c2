"""The columns that a text classifier works on: its own choice of terms, or the user's vectorizer."""

import copy
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted

from termvec.linalg.matrices import Matrix, as_matrix
from termvec.runtime.errors import InputError, InputTypeError
from termvec.sparse.vectorizer import Vectorizer
from termvec.text.corpus import Corpus

SHORT_TEXT = 40  # tokens in the median document, up to which spelling and word endings are worth their columns
MAX_TOKENS_FOR_CHARACTERS = 5_000_000  # each token makes about 15 character n-grams
MIN_TOKENS_FOR_PRUNING = 50_000
NAME_LENGTH = 3  # tokens; texts as short as names may share no word at all
MAX_WEIGHTS = 1 << 27  # terms x classes, for each kind of term


def fit_default_vectorizers(corpus: Corpus, n_classes: int) -> tuple[list[Any], list[Matrix]]:
    """Words and pairs of words, with pieces of words beside them if the texts are short."""
    n_tokens = np.count_nonzero(corpus.tokens.ids >= 0)
    if not n_tokens:
        raise InputError("The labelled documents hold no words. Check that they come from the right column.")
    typical_length = np.median(np.diff(corpus.tokens.offsets)) - 1  # an end mark closes each document
    is_large = n_tokens >= MIN_TOKENS_FOR_PRUNING
    shared = {"sublinear_tf": True, "max_features": MAX_WEIGHTS // n_classes}
    vectorizers = [Vectorizer(ngram_range=(1, 2), min_df=1 + int(is_large and typical_length > NAME_LENGTH), **shared)]
    if typical_length <= SHORT_TEXT and n_tokens <= MAX_TOKENS_FOR_CHARACTERS:
        vectorizers.append(Vectorizer(unit="char_wb", ngram_range=(2, 5), min_df=1 + int(is_large), **shared))
    return vectorizers, [vectorizer.fit_transform(corpus) for vectorizer in vectorizers]


def fit_given_vectorizer(given: Any, documents: Any) -> tuple[list[Any], list[Matrix]]:
    """A copy of the user's vectorizer, fitted to the documents unless it has been fitted before."""
    if not (hasattr(given, "fit") and hasattr(given, "transform")) or isinstance(given, type):
        raise InputTypeError(
            f'vectorizer must be "auto" or an object with fit and transform, such as Vectorizer(); got {given!r}.'
        )
    vectorizer = clone(given, safe=False)
    if _is_fitted(given) and not _is_fitted(vectorizer):
        vectorizer = copy.deepcopy(given)
        return [vectorizer], [transform(vectorizer, documents)]
    readable = _readable_by(vectorizer, documents)
    if hasattr(vectorizer, "fit_transform"):
        return [vectorizer], [_checked(vectorizer.fit_transform(readable), documents)]
    vectorizer.fit(readable)
    return [vectorizer], [transform(vectorizer, documents)]


def transform(vectorizer: Any, documents: Any) -> Matrix:
    if type(vectorizer) is Vectorizer and vectorizer.dtype == "float32":
        return vectorizer.transform(documents)
    return _checked(vectorizer.transform(_readable_by(vectorizer, documents)), documents)


def side_by_side(matrices: list[Matrix]) -> Matrix:
    return matrices[0] if len(matrices) == 1 else sparse.hstack(matrices, format="csr")


def analyzer_of(vectorizer: Any) -> Any:
    return getattr(_steps(vectorizer)[0], "analyzer_", None)


def has_terms(vectorizer: Any, matrix: Matrix) -> bool:
    """Whether the columns are terms with names, rather than hashes or the dimensions of an embedding."""
    if not sparse.issparse(matrix) or getattr(_steps(vectorizer)[0], "n_features", None):
        return False
    return all(hasattr(step, "get_feature_names_out") for step in _steps(vectorizer))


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


def _steps(vectorizer: Any) -> list[Any]:
    steps = [step for _, step in getattr(vectorizer, "steps", [(None, vectorizer)])]
    return [step for step in steps if step is not None and not isinstance(step, str)]


def _is_fitted(vectorizer: Any) -> bool:
    try:
        for step in _steps(vectorizer):
            check_is_fitted(step)
    except AttributeError:  # NotFittedError is one, and an object from outside scikit-learn raises another
        return False
    return True


def _readable_by(vectorizer: Any, documents: Any) -> Any:
    """termvec's own models read a Corpus or Documents; any other gets strings."""
    module = type(_steps(vectorizer)[0]).__module__
    return documents if module.startswith(("termvec.sparse", "termvec.dense")) else documents.texts()


def _checked(output: Any, documents: Any) -> Matrix:
    matrix = as_matrix(output, "The vectorizer's output")
    if matrix.shape[0] != len(documents) or not matrix.shape[1]:
        raise InputError(f"The vectorizer gave the shape {matrix.shape} for {len(documents):,} documents.")
    return matrix
