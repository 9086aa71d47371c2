"""Using whichever vectorizer, embedder or pipeline the user brings."""

import copy
from typing import Any

from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from termvec.linalg.matrices import Matrix, as_matrix
from termvec.runtime.errors import InputTypeError
from termvec.text.corpus import Corpus
from termvec.text.documents import Documents, as_documents

_RESULT = "The vectorizer's result"


def read_once(documents: Any) -> Corpus | Documents:
    return documents if isinstance(documents, Corpus) else as_documents(documents)


def check_vectorizer(vectorizer: Any) -> None:
    if vectorizer is not None and not (hasattr(vectorizer, "transform") and hasattr(vectorizer, "fit")):
        raise InputTypeError(
            "vectorizer must turn documents into vectors, as Vectorizer() and DocumentEmbedder(word_vectors) do; "
            f"got a {type(vectorizer).__name__}."
        )


def fit_and_vectorize(vectorizer: Any, documents: Corpus | Documents) -> tuple[Any, Matrix]:
    """`vectorizer` if it is fitted, or else a copy fitted to the documents; and their vectors."""
    if isinstance(documents, Corpus) and _is_unfitted_termvec_model(vectorizer):
        fitted = copy.copy(vectorizer)  # even one that needs no fit takes its analyzer from the Corpus
        return fitted, as_matrix(fitted.fit_transform(documents), _RESULT)
    try:
        if hasattr(vectorizer, "__sklearn_tags__"):
            check_is_fitted(vectorizer)
        return vectorizer, vectorize(vectorizer, documents)
    except NotFittedError:
        fitted = clone(vectorizer)
        return fitted, as_matrix(fitted.fit_transform(_input_for(fitted, documents)), _RESULT)


def vectorize(vectorizer: Any, documents: Corpus | Documents, columns: int | None = None) -> Matrix:
    return as_matrix(vectorizer.transform(_input_for(vectorizer, documents)), _RESULT, columns)


def first_step(vectorizer: Any) -> Any:
    """The part that reads the text."""
    return first_step(vectorizer.steps[0][1]) if hasattr(vectorizer, "steps") else vectorizer


def _is_unfitted_termvec_model(vectorizer: Any) -> bool:
    is_ours = type(vectorizer).__module__.startswith("termvec")
    return is_ours and vars(vectorizer).keys() == vectorizer.get_params(deep=False).keys()


def _input_for(vectorizer: Any, documents: Corpus | Documents) -> Any:
    if type(first_step(vectorizer)).__module__.startswith("termvec"):
        return documents
    documents = as_documents(documents)
    return documents.rows if documents.tokenized else documents.texts()
