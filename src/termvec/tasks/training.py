"""From labelled documents to a finished model, with scores from rows that played no part in fitting."""

import copy
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from termvec.runtime.errors import InputError, warn
from termvec.tasks.evaluation import Evaluation, evaluate
from termvec.tasks.labels import NO_LABEL, check_trainable, labelled_rows, read_labels
from termvec.tasks.splitting import copy_groups, split_rows
from termvec.tasks.vectorizing import read_once
from termvec.text.corpus import Corpus, as_corpus


@dataclass
class Holdout:
    """Labelled rows divided in two. `labels` and `groups` (the same for copies of a text) cover every row."""

    labels: np.ndarray
    groups: np.ndarray
    train: np.ndarray
    test: np.ndarray
    is_given: bool

    def fit(self, model: Any, documents: Any, rows: np.ndarray) -> Any:
        return model.fit(documents[rows], self.labels[rows])

    def evaluate(self, model: Any, documents: Any) -> Evaluation:
        """Score on the test rows, numbering each document by its place among all the rows."""
        evaluation = evaluate(model, documents[self.test], self.labels[self.test])
        for table in (evaluation.predictions, evaluation.mistakes):
            table["document"] = self.test[table["document"]]
        kind = "test" if self.is_given else "held-out"
        evaluation.basis = f"Scored on {len(self.test):,} {kind} documents after fitting on {len(self.train):,} others."
        return evaluation


def train(
    model: Any, documents: Any, labels: Any, test: Any = 0.2, phrases: Any = None, random_state: Any = 0
) -> Evaluation | None:
    """Score a copy of `model` on held-out rows, then fit `model` itself on all the training rows.

    Returns the copy's `Evaluation`, or None if there are too few rows to hold any out.

    Parameters
    ----------
    model : TextClassifier
        It is fitted in place.
    documents, labels
        The texts and a label for each. Rows without a label are left out, with a warning.
    test : float or array of bool
        The share of each label's rows to hold out, with copies of a text kept on one side. Or your own split: True for
        each test row. The model is never fitted on those.
    phrases : Phrases, optional
        Join collocations first, learning them only from the rows being fitted.
    random_state : int
        The seed of the split.
    """
    documents = read_once(documents)
    holdout = hold_out(as_corpus(documents), labels, test, model.ordered, random_state)
    evaluation = None
    if len(holdout.test):
        prepared = join_phrases(documents, phrases, holdout.train)
        scored = model if holdout.is_given else copy.deepcopy(model)
        evaluation = holdout.evaluate(holdout.fit(scored, prepared, holdout.train), prepared)
    if not holdout.is_given:
        rows = np.union1d(holdout.train, holdout.test)
        holdout.fit(model, join_phrases(documents, phrases, rows), rows)
    return evaluation


def hold_out(corpus: Corpus, labels: Any, test: Any, ordered: bool | str, random_state: Any) -> Holdout:
    """Divide the labelled rows as `test` says: at random if it is a share, else where it is True."""
    read = read_labels(labels, len(corpus))
    rows = labelled_rows(read.codes)
    cells = read.classes.astype(object)[read.codes]
    groups = copy_groups(corpus)
    if isinstance(test, Real):
        check_trainable(read, ordered)
        return Holdout(cells, groups, *split_rows(corpus, read.codes, float(test), random_state), is_given=False)

    is_test = np.asarray(test)
    if is_test.dtype != bool or is_test.shape != (len(corpus),):
        raise InputError(f"test must be a share such as 0.2, or True or False for each of the {len(corpus):,} rows.")
    holdout = Holdout(cells, groups, rows[~is_test[rows]], rows[is_test[rows]], is_given=True)
    _check_given_split(holdout)
    # Blanking the other rows, rather than dropping them, keeps the row numbers in messages right.
    check_trainable(read_labels(np.where(is_test | (read.codes == NO_LABEL), None, cells)), ordered)
    return holdout


def join_phrases(documents: Any, phrases: Any, rows: np.ndarray) -> Any:
    """All the documents, with the collocations of `rows` joined. Without `phrases`, the documents as they are."""
    if phrases is None:
        return documents
    corpus = as_corpus(documents)
    return copy.deepcopy(phrases).fit(corpus[rows]).transform(corpus)


def _check_given_split(holdout: Holdout) -> None:
    for side, rows in (("training", holdout.train), ("test", holdout.test)):
        if not len(rows):
            raise InputError(f"The split has no {side} row with a label. Put labelled rows on both sides.")
    copies = np.count_nonzero(np.isin(holdout.groups[holdout.test], holdout.groups[holdout.train]))
    if copies == len(holdout.test):
        raise InputError("Every test text is also a training text, so a score would mean nothing. Test on other rows.")
    if copies:
        warn(f"{copies:,} of your {len(holdout.test):,} test texts are also training texts, which lifts the scores.")
