"""A classifier's answers for one batch of documents, as a table. Batches are independent, so they may run anywhere."""

from typing import Any

import numpy as np
import pyarrow as pa

from termvec.runtime.errors import InputError
from termvec.tasks.text_classifier import TextClassifier
from termvec.tasks.vectorizing import read_once

TERMS_IN_EXPLANATION = 5
TERMS_CONSIDERED = 20  # of a model with both words and characters


def predict_batch(model: Any, documents: Any, explain: bool = False, probabilities: bool = False) -> pa.Table:
    """A row for each document, in order: its `prediction`, and as `confidence` the probability of that label.

    Parameters
    ----------
    model
        A fitted `TextClassifier`, or a fitted pipeline from texts to labels.
    documents
        The texts.
    explain : bool
        Add `explanation`: the terms that count most toward the prediction, with their contributions.
    probabilities : bool
        Add a column `probability_LABEL` for each label.
    """
    check_can_predict(model, explain, probabilities)
    documents = read_once(documents)
    places, shares = predict_with_probabilities(model, documents)
    classes = np.asarray(model.classes_)
    names = pa.array([str(label) for label in classes] if classes.dtype == object else classes)
    columns = {"prediction": names.take(places)}
    if shares is not None:
        shares = shares.astype(np.float64).round(6)
        columns["confidence"] = shares[np.arange(len(places)), places]
        if probabilities:
            columns |= {f"probability_{label}": shares[:, place] for place, label in enumerate(classes)}
    if explain:
        columns["explanation"] = pa.array(_explanations(model, documents, classes[places]), pa.string())
    return pa.table(columns)


def check_can_predict(model: Any, explain: bool = False, probabilities: bool = False) -> None:
    reads_text = isinstance(model, TextClassifier) or hasattr(model, "steps")
    if not (reads_text and hasattr(model, "classes_")):
        raise InputError(
            f"This {type(model).__name__} is not a fitted classifier of texts. "
            "Give a model from `termvec train`, or a fitted TextClassifier."
        )
    if explain and not getattr(model, "has_terms_", False):
        raise InputError("Only a TextClassifier over named terms can explain itself. Leave out explain (--explain).")
    if probabilities and not hasattr(model, "predict_proba"):
        raise InputError("This model gives no probabilities. Leave out probabilities (--probabilities).")


def predict_with_probabilities(model: Any, documents: Any) -> tuple[np.ndarray, np.ndarray | None]:
    """Each prediction's place in `model.classes_`, and the probabilities of all classes if the model has them."""
    places = {label: place for place, label in enumerate(np.asarray(model.classes_).tolist())}
    has_probabilities = hasattr(model, "predict_proba")
    if not len(documents):
        return np.zeros(0, np.int64), np.zeros((0, len(places))) if has_probabilities else None
    if isinstance(model, TextClassifier):
        probabilities: Any = model.predict_proba(documents)
        labels = model.labels_of(probabilities)
    else:
        texts = documents.texts()
        probabilities = model.predict_proba(texts) if has_probabilities else None
        labels = model.predict(texts)
    return np.array([places[label] for label in np.asarray(labels).tolist()]), probabilities


def words_first(terms: Any, by: str, n: int) -> Any:
    """The first `n` rows of each group of a table of terms, with runs of characters only where words run out.

    One telling word comes with a dozen runs of its own letters, which would crowd out every other word.
    """
    is_run = terms["term"].str.match(r"\[.+\]$").to_numpy(bool)
    return terms.iloc[np.argsort(is_run, kind="stable")].groupby(by, sort=False).head(n).sort_index()


def _explanations(model: TextClassifier, documents: Any, labels: np.ndarray) -> list[str]:
    parts: list[list[str]] = [[] for _ in labels]
    if len(labels):
        considered = TERMS_IN_EXPLANATION if len(model.vectorizers_) == 1 else TERMS_CONSIDERED
        terms = model.explain(documents, n=considered, labels=labels)
        terms = words_first(terms[terms["contribution"] > 0].astype({"term": str}), "document", TERMS_IN_EXPLANATION)
        columns = (terms[name].tolist() for name in ("document", "term", "contribution"))
        for document, term, contribution in zip(*columns, strict=True):
            parts[document].append(f"{term} ({contribution:+.2f})")
    return [", ".join(part) for part in parts]
