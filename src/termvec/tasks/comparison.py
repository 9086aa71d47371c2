"""Which representation of these texts gives the best classifier, and which differences are only noise."""

import copy
import time
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from termvec.linalg.estimator import seed_of
from termvec.runtime.errors import InputError, TermvecWarning
from termvec.runtime.progress import progress
from termvec.tasks.noise import bootstrap_intervals, trails_the_first
from termvec.tasks.representations import CANDIDATES, STEM_LANGUAGE, build_vectorizer
from termvec.tasks.text_classifier import TextClassifier
from termvec.tasks.training import Holdout, hold_out, join_phrases
from termvec.text.corpus import Corpus, as_corpus

BEST, NOISE, WORSE = "best", "within noise", "worse"
FEWEST_TEST_TEXTS = 5
FEWEST_MERGED = 0.02  # of the distinct words; a stemmer that does less could win only by luck


class Metric(NamedTuple):
    name: str
    caption: str
    style: str
    sign: int  # of an improvement


ACCURACY = Metric("accuracy", "accuracy (higher is better)", ".1%", 1)
MAE = Metric("mean absolute error", "mean absolute error (lower is better)", ".3f", -1)


@dataclass(eq=False, repr=False)
class Comparison:
    """Representations ranked on one split. Print it, or give it to `Report`.

    Attributes
    ----------
    table : DataFrame
        Best first: representation, score, low and high (its 95% bootstrap interval), verdict ("best", "within noise"
        or "worse"), accuracy, columns, seconds, megabytes.
    best : str
        The winner's name.
    best_model : TextClassifier
        The winner, as fitted on the training rows.
    metric
        What `score` is: `metric.name` is "accuracy", or for ordered labels "mean absolute error".
    skipped : dict
        The reason for each representation that could not be fitted.
    basis : str
        A sentence on the split.
    command : str or None
        The command that trains the winner, if the comparison came from the command line.
    """

    table: pd.DataFrame
    best: str
    best_model: TextClassifier
    metric: Metric
    skipped: dict[str, str]
    basis: str
    command: str | None = None

    @property
    def conclusion(self) -> str:
        """The result in a sentence or two."""
        close = self.table["representation"][self.table["verdict"] == NOISE].tolist()
        first = f"Best {self.metric.name}: {self.best}, {self.table['score'].iloc[0]:{self.metric.style}}."
        if not close:
            return f"{first} Its lead over every other is more than noise."
        if len(close) == len(self.table) - 1:
            return f"{first} Every other is within noise of it, so these test rows cannot tell them apart."
        return f"{first} Within noise of it: {', '.join(close)}."

    def __repr__(self) -> str:
        return f"{self.basis}\n{self.table.round(3).to_string(index=False)}\n{self.conclusion}"


def compare(
    documents: Any,
    labels: Any,
    models: Mapping[str, Any] | None = None,
    test: Any = 0.2,
    analyzer: Any = None,
    phrases: Any = None,
    ordered: bool | str = "auto",
    random_state: Any = 0,
) -> Comparison:
    """Train a classifier on each of a dozen representations, and score all of them on the same held-out rows.

    Parameters
    ----------
    documents, labels
        The texts and a label for each. Rows without a label are left out, with a warning.
    models : dict, optional
        Vectorizers or embedders of your own to try as well, by name. They read the raw texts.
    test : float or array of bool
        The share of rows to hold out, or your own split: True for each test row.
    analyzer : Analyzer, optional
        How the built-in representations read text. Stems are in its language, or in English if it has none.
    phrases : Phrases, optional
        Join collocations first, learning them from the training rows.
    ordered : bool or "auto"
        As for `TextClassifier`; it is decided once for all. Ordered labels are scored by mean absolute error.
    random_state : int
        The seed of the split, the models and the bootstrap.
    """
    if models is not None and (not isinstance(models, Mapping) or models.keys() & CANDIDATES.keys()):
        raise InputError("models must be a dict such as {'mine': vectorizer}, with names unlike the built-in ones.")
    corpus = as_corpus(documents, analyzer)
    holdout = hold_out(corpus, labels, test, ordered, random_state)
    groups = np.unique(holdout.groups[holdout.test], return_inverse=True)[1]
    if (n_texts := groups.max(initial=-1) + 1) < FEWEST_TEST_TEXTS:
        raise InputError(f"Too few different texts are left to test on ({n_texts}). Give more labelled rows.")

    models = models or {}
    contest = _Contest(holdout, ordered, random_state)
    words = join_phrases(corpus, phrases, holdout.train)
    skipped = {}
    with progress("Comparing", len(CANDIDATES) + len(models)) as advance:
        for name in (*CANDIDATES, *models):
            try:
                if name in models:
                    contest.enter(name, models[name], corpus.documents)
                else:
                    settings = dict(CANDIDATES[name])
                    stems = settings.pop("stem", False)
                    prepared = join_phrases(_stemmed(corpus), phrases, holdout.train) if stems else words
                    with warnings.catch_warnings():
                        if contest.rows:  # the default has said what there is to say about the data
                            warnings.simplefilter("ignore", TermvecWarning)
                        contest.enter(name, build_vectorizer(**settings, random_state=random_state), prepared)
            except InputError as error:
                if not contest.rows:
                    raise  # what stops the default is a fault in the data
                skipped[name] = str(error)
            advance()
    table = contest.table(groups)
    return Comparison(table, table["representation"][0], contest.leader, contest.metric, skipped, contest.basis)


class _Contest:
    """Classifiers scored on one split. Only the leader is kept, so memory does not grow with their number."""

    def __init__(self, holdout: Holdout, ordered: bool | str, random_state: Any) -> None:
        self.holdout, self.ordered, self.random_state = holdout, ordered, random_state
        self.rows: list[dict[str, Any]] = []
        self.outcomes: list[np.ndarray] = []  # for each test row: 1 if right, or the size of the error

    def enter(self, name: str, vectorizer: Any, documents: Any) -> None:
        start = time.perf_counter()
        model = TextClassifier(vectorizer, ordered=self.ordered, random_state=self.random_state)
        evaluation = self.holdout.evaluate(self.holdout.fit(model, documents, self.holdout.train), documents)
        seconds = time.perf_counter() - start
        if not self.rows:
            self.ordered, self.basis = model.ordered_, evaluation.basis
            self.metric = MAE if model.ordered_ and evaluation.mae is not None else ACCURACY
        outcomes = np.abs(evaluation.predictions["error" if self.metric is MAE else "correct"].to_numpy(float))
        if all(self.metric.sign * (outcomes.mean() - row["score"]) > 0 for row in self.rows):
            self.leader = model
        self.outcomes.append(outcomes)
        scores = {"representation": name, "score": outcomes.mean(), "accuracy": evaluation.accuracy}
        self.rows.append(scores | {"columns": model.coef_.shape[1], "seconds": seconds, "megabytes": _megabytes(model)})

    def table(self, groups: np.ndarray) -> pd.DataFrame:
        table = pd.DataFrame(self.rows).sort_values("score", ascending=self.metric.sign < 0, kind="stable")
        # Copies of a text are one piece of evidence, so they are summed and then resampled together.
        totals = np.array([np.bincount(groups, self.outcomes[entrant]) for entrant in table.index])
        low, high = bootstrap_intervals(totals, np.bincount(groups), seed_of(self.random_state))
        verdicts = [BEST, *np.where(trails_the_first(self.metric.sign * totals), WORSE, NOISE).tolist()]
        for place, (name, values) in enumerate({"low": low, "high": high, "verdict": verdicts}.items(), start=2):
            table.insert(place, name, values)
        return table.reset_index(drop=True)


def _stemmed(corpus: Corpus) -> Corpus:
    analyzer = corpus.analyzer
    if analyzer.stem or analyzer.lemmatize or analyzer.phrases or corpus.documents.tokenized:
        raise InputError("The words are already stems, lemmas, phrases or tokens of your own.")
    stemmer = copy.copy(analyzer).set_params(stem=True, language=analyzer.language or STEM_LANGUAGE)
    stemmed = Corpus(corpus.documents, stemmer)
    if len(stemmed.tokens.words) > (1 - FEWEST_MERGED) * len(corpus.tokens.words):
        raise InputError(f"Stemming merges hardly any words. Are the texts in {stemmer.language} (--language)?")
    return stemmed


def _megabytes(model: TextClassifier) -> float:
    """The size of the model's arrays, which is nearly all of its file."""

    def size(value: Any) -> int:
        if hasattr(value, "_to_state"):
            return size(value._to_state())
        if isinstance(value, dict | list | tuple):
            return sum(map(size, value.values() if isinstance(value, dict) else value))
        return size(vars(value)) if isinstance(value, BaseEstimator) else getattr(value, "nbytes", 0)

    return size([model.vectorizers_, model.coef_]) / 1e6
