"""Scoring a fitted classifier on labelled documents."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from termvec.runtime.errors import InputError, InputTypeError, warn
from termvec.tasks.labels import MAX_CLASSES, align_classes, labelled_rows, read_labels
from termvec.tasks.prediction import predict_with_probabilities
from termvec.tasks.vectorizing import read_once

LABELS_NAMED = 5


@dataclass(eq=False, repr=False)
class Evaluation:
    """How well a classifier did. Print it for the headline scores, or give it to `Report`.

    Attributes
    ----------
    accuracy, macro_f1 : float
        The share predicted right, and the mean F1 of the labels that occur or were predicted.
    baseline : float
        The accuracy of always answering the commonest label of these documents.
    mae, baseline_mae : float or None
        For numeric labels, the mean absolute error, and that of always answering the median.
    errors : Series or None
        For numeric labels, the number of documents at each value of predicted minus true.
    per_class : DataFrame
        label, precision, recall, f1, support.
    confusion : DataFrame
        Counts, with a row for each true label and a column for each label that the model can predict.
    predictions : DataFrame
        A row for each document scored: document (its number, from 0), label, prediction, confidence, correct, and for
        numeric labels error. The confidence is NaN if the model gives no probabilities.
    mistakes : DataFrame
        The wrong predictions, most confident first: document, label, prediction, confidence, text.
    model
        The classifier that was scored.
    basis : str
        A sentence on which documents were scored.
    """

    accuracy: float
    macro_f1: float
    baseline: float
    per_class: pd.DataFrame
    confusion: pd.DataFrame
    predictions: pd.DataFrame
    mistakes: pd.DataFrame
    model: Any
    basis: str
    mae: float | None = None
    baseline_mae: float | None = None
    errors: pd.Series | None = None

    @property
    def n_documents(self) -> int:
        return len(self.predictions)

    def __repr__(self) -> str:
        lines = [self.basis, f"Accuracy {self.accuracy:.1%} (always the commonest label: {self.baseline:.1%})"]
        if self.mae is not None and len(self.confusion) > 2:
            lines.append(f"Mean absolute error {self.mae:.3f} (always the median: {self.baseline_mae:.3f})")
        return "\n".join([*lines, f"Macro F1 {self.macro_f1:.3f}"])


def evaluate(fitted_model: Any, documents: Any, labels: Any) -> Evaluation:
    """Score a classifier on documents that it was not fitted on.

    Parameters
    ----------
    fitted_model
        A fitted `TextClassifier`, or any scikit-learn classifier of texts, such as a pipeline.
    documents
        The texts.
    labels
        One for each document. 5, 5.0 and "5" are the same label. Rows without one are left out, with a warning; rows
        with one that the model never saw count as mistakes.
    """
    if not hasattr(fitted_model, "classes_"):
        raise InputTypeError(f"This {type(fitted_model).__name__} is not a fitted classifier. Call its fit first.")
    documents = read_once(documents)
    given = read_labels(labels, len(documents))
    rows = labelled_rows(given.codes)
    known = np.asarray(fitted_model.classes_).tolist()
    classes, places = align_classes(known, given.classes.tolist())
    true = places[given.codes[rows]]
    _check_unseen(known, classes[len(known) :].tolist(), true)

    documents = documents if len(rows) == len(documents) else documents[rows]
    predicted, probabilities = predict_with_probabilities(fitted_model, documents)
    predictions = pd.DataFrame(
        {
            "document": rows,
            "label": classes[true],
            "prediction": classes[predicted],
            "confidence": np.nan if probabilities is None else probabilities[np.arange(len(rows)), predicted],
            "correct": true == predicted,
        }
    ).infer_objects()
    wrong = np.flatnonzero(true != predicted)
    texts = pd.Series(documents[wrong].texts(), wrong, object)  # pandas' own strings refuse half an emoji
    mistakes = predictions.iloc[wrong].drop(columns="correct").assign(text=texts)

    counts = np.bincount(true * len(known) + predicted, minlength=len(classes) * len(known)).reshape(-1, len(known))
    per_class = _per_class(classes, counts)
    evaluation = Evaluation(
        accuracy=1 - len(wrong) / len(rows),
        macro_f1=float(per_class["f1"].mean()),
        baseline=float(per_class["support"].max() / len(rows)),
        per_class=per_class,
        confusion=pd.DataFrame(counts, pd.Index(classes.tolist(), name="label"), pd.Index(known, name="prediction")),
        predictions=predictions,
        mistakes=mistakes.sort_values("confidence", ascending=False, kind="stable", ignore_index=True),
        model=fitted_model,
        basis=f"Scored on {len(rows):,} documents.",
    )
    scale = read_labels(classes)
    if scale.values is not None:
        _add_errors(evaluation, scale.values[scale.codes[true]], scale.values[scale.codes[predicted]])
    return evaluation


def _check_unseen(known: list[Any], unseen: list[Any], true: np.ndarray) -> None:
    if not unseen:
        return
    count = np.count_nonzero(true >= len(known))
    fact = f"{count:,} of {len(true):,} rows have a label that the model never saw ({_some(unseen)})"
    if count == len(true) or len(unseen) > MAX_CLASSES:
        raise InputError(f"{fact}. It knows {_some(known)}. Check the labels' column and spelling.")
    warn(f"{fact}. They count as mistakes.")


def _some(labels: list[Any]) -> str:
    return ", ".join(f"{label!r:.40}" for label in labels[:LABELS_NAMED]) + ", ..." * (len(labels) > LABELS_NAMED)


def _per_class(classes: np.ndarray, counts: np.ndarray) -> pd.DataFrame:
    """Scores of the labels that occur or were predicted. As in scikit-learn, a share of nothing is 0."""
    unseen = (0, len(classes) - counts.shape[1])
    right, predicted, support = (
        np.pad(counts.diagonal(), unseen),
        np.pad(counts.sum(axis=0), unseen),
        counts.sum(axis=1),
    )
    table = pd.DataFrame(
        {
            "label": classes.tolist(),
            "precision": right / np.maximum(predicted, 1),
            "recall": right / np.maximum(support, 1),
            "f1": 2 * right / np.maximum(predicted + support, 1),
            "support": support,
        }
    )
    return table[predicted + support > 0].reset_index(drop=True)


def _add_errors(evaluation: Evaluation, true: np.ndarray, predicted: np.ndarray) -> None:
    errors = pd.Series(predicted - true, name="error").round(10)  # so that 0.3 - 0.2 and 0.2 - 0.1 share a bar
    evaluation.predictions["error"] = errors
    evaluation.errors = errors.value_counts().sort_index()
    evaluation.mae = float(errors.abs().mean())
    evaluation.baseline_mae = float(np.abs(true - np.median(true)).mean())
