"""Documents in, labels and probabilities out."""

import warnings
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from termvec.linalg.estimator import check_positive, seed_of
from termvec.linalg.matrices import Matrix, largest
from termvec.runtime.errors import InputError, TermvecWarning, check_choice, check_integer
from termvec.runtime.state import State, checked_array, require
from termvec.tasks import text_features
from termvec.tasks.explanation import contributions
from termvec.tasks.labels import (
    MAX_RATINGS,
    NO_LABEL,
    Labels,
    align_classes,
    check_trainable,
    labelled_rows,
    places_among,
    read_labels,
)
from termvec.tasks.linear_classifier import checked_classes, class_weights, linear_scores, softmax
from termvec.tasks.splitting import copy_groups
from termvec.tasks.tuning import TunedModel, fit_tuned
from termvec.tasks.vectorizing import check_vectorizer, first_step, read_once
from termvec.text.analyzer import Analyzer
from termvec.text.corpus import as_corpus

if TYPE_CHECKING:
    import pandas as pd

MAX_ORDERED_CLASSES = 101
_PLAIN_STATE = ("vectorizers_", "C_", "ordered_", "ordered_reason_", "n_unlabeled_", "has_terms_", "_widths", "_source")


class TextClassifier(ClassifierMixin, BaseEstimator):
    """A linear classifier of documents that tunes itself, gives calibrated probabilities and explains its answers.

    Parameters
    ----------
    vectorizer : "auto" is weighted words and word pairs, with character n-grams too for short texts. Or any
        vectorizer, embedder or pipeline of them. A copy is fitted, without the labels, unless it is fitted already.
    ordered : Whether numeric labels are a scale, such as stars, and not category codes. "auto" decides on validation
        rows. On a scale, `predict` gives the median label, which keeps errors small.
    analyzer : How text becomes tokens. A `Corpus` brings its own.
    class_weight : None, "balanced", or a dict from label to weight. Probabilities follow the weights.
    C : How much the training loss counts against the size of the weights. "auto" chooses on validation rows.
    random_state : Seeds the validation split and the solver. The number of threads never changes the result.

    Attributes
    ----------
    classes_ : The labels as typed, in numeric order if all are numbers, else sorted.
    class_values_ : The labels as floats, or None unless all are numbers.
    coef_, intercept_ : (classes, features) and (classes,). They give the `class_scores`.
    ordered_, ordered_reason_ : Whether the labels are treated as a scale, and a sentence that says why.
    C_ : The value used.
    vectorizers_ : The fitted vectorizers, whose columns lie side by side in `coef_`.
    has_terms_ : Whether the columns are named terms, as `top_terms` and `explain` need.
    n_unlabeled_ : The rows left out for having no label.

    Examples
    --------
    >>> model = TextClassifier().fit(["great food", "awful service"], ["good", "bad"])
    >>> model.predict(["The food was great"]).tolist()
    ['good']
    """

    def __init__(
        self,
        vectorizer: Any = "auto",
        ordered: bool | str = "auto",
        analyzer: Analyzer | None = None,
        class_weight: Any = None,
        C: float | str = "auto",
        random_state: Any = 0,
    ) -> None:
        self.vectorizer = vectorizer
        self.ordered = ordered
        self.analyzer = analyzer
        self.class_weight = class_weight
        self.C = C
        self.random_state = random_state

    def set_params(self, **params: Any) -> Self:
        for name, example in (("vectorizer", "Vectorizer()"), ("analyzer", "Analyzer()")):
            is_default = params.get(name, getattr(self, name)) in ("auto", None)
            if is_default and (nested := [key for key in params if key.startswith(f"{name}__")]):
                raise InputError(f"To set {nested[0]}, start from TextClassifier({name}=termvec.{example}).")
        return super().set_params(**params)

    def fit(self, documents: Any, y: Any) -> Self:
        """Learn the labels `y`, one for each document. Rows whose label is None, NaN or blank are left out."""
        check_choice("ordered", self.ordered, ("auto", True, False))
        if self.C != "auto":
            check_positive("C", self.C)
        if not (is_default := self.vectorizer in ("auto", None)):
            check_vectorizer(self.vectorizer)
        seed = seed_of(self.random_state)
        documents = read_once(documents)
        labels = read_labels(y, len(documents))
        check_trainable(labels, self.ordered)
        ordered, reason = _settle_order(self.ordered, labels)
        codes = labels.codes[labels.codes != NO_LABEL]
        weights = class_weights(self.class_weight, labels.classes, codes)
        if np.count_nonzero(weights) < 2:
            raise InputError("class_weight leaves only one class with a weight. Give at least two classes a weight.")
        if n_unlabeled := len(documents) - len(codes):
            subject = "1 row has no label and is" if n_unlabeled == 1 else f"{n_unlabeled:,} rows have no label and are"
            warnings.warn(f"{subject} left out.", TermvecWarning, stacklevel=2)
            documents = documents[labels.codes != NO_LABEL]

        corpus = as_corpus(documents, self.analyzer)
        if is_default:
            features = text_features.default_features(corpus, len(labels.classes))
        else:  # a plain Corpus would force the default analyzer on a vectorizer that has its own
            features = text_features.given_features(self.vectorizer, documents if self.analyzer is None else corpus)
        C = None if self.C == "auto" else float(self.C)
        model = fit_tuned(features.matrix, codes, copy_groups(corpus), weights, C, ordered, seed)

        self.classes_, self.class_values_, self.n_unlabeled_ = labels.classes, labels.values, n_unlabeled
        self.vectorizers_, self._widths, self._source = features.vectorizers, features.widths, features.source
        self.has_terms_ = text_features.has_terms(features)
        self.coef_, self.intercept_ = (model.weights * features.emphasis[:, None]).T, model.intercept
        self.C_, self.ordered_ = model.setting
        self.ordered_reason_ = reason or _describe_finding(model)
        return self

    @property
    def analyzer_(self) -> Analyzer | None:
        """What cuts text into this model's tokens, or None if its vectorizer has its own way."""
        return getattr(first_step(self.vectorizers_[0]), "analyzer_", None)

    def class_scores(self, documents: Any) -> np.ndarray:
        """A linear score for each document and class. Their softmax is `predict_proba`."""
        documents = self._readable(documents)
        if not len(documents):  # which another library's vectorizer may refuse
            return np.zeros((0, len(self.classes_)))
        scores, start = self.intercept_, 0
        for matrix in self._matrices(documents):
            scores = scores + linear_scores(matrix, self.coef_.T[start : start + matrix.shape[1]])
            start += matrix.shape[1]
        return scores

    def decision_function(self, documents: Any) -> np.ndarray:
        """`class_scores`, or for two classes the log odds of the second, as scikit-learn's scorers expect."""
        scores = self.class_scores(documents)
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def predict_proba(self, documents: Any) -> np.ndarray:
        """Each class's probability, in the order of `classes_`."""
        return softmax(self.class_scores(documents))

    def predict(self, documents: Any) -> np.ndarray:
        scores = self.class_scores(documents)
        return self.classes_[self._predicted_places(scores)]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy on the documents `X`. Labels are read as `fit` reads them, so they may be half stars."""
        predicted = self._predicted_places(self.class_scores(X))
        labels = read_labels(y, len(predicted))
        check_consistent_length(predicted, sample_weight)
        rows = labelled_rows(labels.codes)
        _, places = align_classes(self.classes_.tolist(), labels.classes.tolist())
        weights = None if sample_weight is None else np.asarray(sample_weight)[rows]
        return float(np.average(predicted[rows] == places[labels.codes[rows]], weights=weights))

    def labels_of(self, probabilities: np.ndarray) -> np.ndarray:
        """What `predict` makes of these probabilities: the likeliest label, or on a scale the median one."""
        return self.classes_[_medians(probabilities) if self.ordered_ else probabilities.argmax(axis=1)]

    def top_terms(self, n: int = 10) -> "pd.DataFrame":
        """The `n` terms that count most toward each label: the columns label, term and weight."""
        check_integer("n", n, 1)
        self._require_terms()
        best = [largest(weights, n) for weights in self.coef_]
        places, columns = np.repeat(np.arange(len(best)), list(map(len, best))), np.concatenate(best)
        weights = self.coef_[places, columns].astype(np.float64)
        return _table(label=self.classes_[places], term=self._term_names(columns), weight=weights)

    def explain(self, documents: Any, n: int | None = None, labels: Any = None) -> "pd.DataFrame":
        """What each term adds to the score of each document's predicted label, or of the given `labels`.

        The columns are document (its row number), label, term and contribution, largest first. A document's
        contributions and its label's `intercept_` add up to its `class_scores`, unless `n` keeps only the largest.
        """
        if n is not None:
            check_integer("n", n, 1)
        self._require_terms()
        documents = self._readable(documents)
        matrix = text_features.side_by_side(self._matrices(documents))
        if labels is None:
            places = self._predicted_places(linear_scores(matrix, self.coef_.T) + self.intercept_)
        else:
            places = places_among(self.classes_, read_labels(labels, len(documents)))
        rows, columns, values = contributions(matrix, self.coef_, places, n)
        return _table(
            document=rows, label=self.classes_[places[rows]], term=self._term_names(columns), contribution=values
        )

    def _predicted_places(self, scores: np.ndarray) -> np.ndarray:
        return _medians(softmax(scores)) if self.ordered_ else scores.argmax(axis=1)

    def _readable(self, documents: Any) -> Any:
        if not hasattr(self, "coef_"):
            check_is_fitted(self, "coef_")
        return read_once(documents)

    def _matrices(self, documents: Any) -> list[Matrix]:
        pairs = zip(self.vectorizers_, self._widths, strict=True)
        return [text_features.transform(vectorizer, documents, width) for vectorizer, width in pairs]

    def _term_names(self, columns: np.ndarray) -> np.ndarray:
        return text_features.term_names(self.vectorizers_, self._widths, columns)

    def _require_terms(self) -> None:
        check_is_fitted(self, "coef_")
        if not self.has_terms_:
            raise InputError(
                "This model's features are hashes or dimensions of an embedding, not terms. "
                'For explanations, fit with vectorizer="auto" or a Vectorizer that keeps a vocabulary.'
            )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def _to_state(self) -> State:
        check_is_fitted(self, "coef_")
        return {name: getattr(self, name) for name in _PLAIN_STATE} | {
            "params": self.get_params(deep=False) | {"vectorizer": "auto"},  # only fitted vectorizers can be saved
            "classes": self.classes_,
            "values": self.class_values_,
            "weights": np.ascontiguousarray(self.coef_.T),
            "intercept": self.intercept_,
        }

    @classmethod
    def _from_state(cls, state: State) -> Self:
        model = cls(**state["params"])
        for name in _PLAIN_STATE:
            setattr(model, name, state[name])
        model.classes_ = checked_classes(state)
        shape = (len(model.classes_),)
        require(0 < len(model.vectorizers_) == len(model._widths), "its vectorizers do not match its weights")
        if model._source != "default":
            model.vectorizer = model.vectorizers_[0] if model._source == "fitted" else clone(model.vectorizers_[0])
        model.class_values_ = None if state["values"] is None else checked_array(state, "values", np.float64, shape)
        model.coef_ = checked_array(state, "weights", np.float32, (sum(model._widths), *shape)).T
        model.intercept_ = checked_array(state, "intercept", np.float64, shape)
        return model


def _medians(probabilities: np.ndarray) -> np.ndarray:
    return (probabilities.cumsum(axis=1) >= 0.5).argmax(axis=1)


def _table(**columns: np.ndarray) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(columns)


def _settle_order(asked: bool | str, labels: Labels) -> tuple[bool | None, str]:
    """Whether the labels are a scale and why, or None if validation rows must decide."""
    n_classes = len(labels.classes)
    if n_classes == 2:
        return False, "Two labels need no order."
    if asked is True and (labels.values is None or n_classes > MAX_ORDERED_CLASSES):
        raise InputError(
            f"ordered=True (--ordered) needs labels that are up to {MAX_ORDERED_CLASSES} different numbers; these are "
            f"{n_classes:,}, starting {labels.classes[:3].tolist()}. Number the steps of the scale, as in 1, 2, 3."
        )
    if isinstance(asked, bool):
        return asked, f"The labels are treated as {'an ordered scale' if asked else 'categories'}, as asked."
    if labels.values is None:
        return False, "The labels are treated as categories, since they are not all different numbers."
    if n_classes > MAX_RATINGS:
        return False, f"The labels are treated as categories, since a scale rarely has {n_classes:,} steps."
    return None, ""


def _describe_finding(model: TunedModel) -> str:
    if not model.n_validation_rows:
        return "The labels are treated as categories: there are too few rows to tell whether they are a scale."
    kind, finding = ("an ordered scale", "") if model.setting.ordered else ("categories", "do not clearly ")
    return (
        f"The labels are treated as {kind}: on {model.n_validation_rows:,} validation rows, "
        f"their texts {finding}line up in the order of their numbers."
    )
