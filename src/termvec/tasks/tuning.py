"""Choosing a linear model's settings on validation rows, then fitting it to all the rows."""

from typing import Any, NamedTuple

import numpy as np

from termvec.linalg.blas import one_blas_thread
from termvec.linalg.matrices import Matrix
from termvec.runtime.threads import parallel_map
from termvec.tasks.calibration import Calibration, calibrate
from termvec.tasks.feature_scaling import scale_features
from termvec.tasks.linear_classifier import linear_scores, solve
from termvec.tasks.linear_problem import Problem
from termvec.tasks.ordering import class_means, follows_order
from termvec.tasks.splitting import shuffled_shares

FOLD_SHARE, MAX_FOLDS = 0.2, 5
ENOUGH_VALIDATION_ROWS = 2000  # folds are added until this many rows have been held out
FEWEST_VALIDATION_ROWS = 20  # with fewer, the defaults are a better guess
TRIAL_TOL, FINAL_TOL, MAX_ITER = 2e-2, 5e-3, 1000

# Term matrices get an SVM and embeddings logistic regression. The search for C starts with the pair at FIRST_RUNG.
SVM_LADDER = (0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0)
LOGISTIC_LADDER = (0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0)
FIRST_RUNG = 3
WORTHWHILE_GAIN = 0.02  # of the log loss: a step that gains less ends the search


class Setting(NamedTuple):
    C: float
    ordered: bool


class TunedModel(NamedTuple):
    weights: np.ndarray  # float32 (features, classes)
    intercept: np.ndarray
    setting: Setting
    n_validation_rows: int


class _Fold(NamedTuple):
    matrix: Matrix
    codes: np.ndarray
    held_matrix: Matrix
    held_codes: np.ndarray


def fit_tuned(
    matrix: Matrix,
    codes: np.ndarray,
    groups: np.ndarray,
    class_weights: np.ndarray,
    C: float | None,
    ordered: bool | None,
    seed: int,
) -> TunedModel:
    """Fit class `codes`, choosing `C` and `ordered` where they are None. Rows of a group are held out together."""
    with one_blas_thread():
        tuner = _Tuner(matrix, codes, groups, class_weights / class_weights[codes].mean(), seed)
        ladder = (C,) if C else SVM_LADDER if tuner.is_svm else LOGISTIC_LADDER
        if ordered is None:
            ordered = tuner.finds_order()
        setting = tuner.best_of([Setting(rung, ordered) for rung in ladder])
        parts = parallel_map(
            lambda threshold: tuner.fit(matrix, codes, setting.C, threshold, FINAL_TOL),
            tuner.thresholds(setting),
            "Fitting",
        )
        weights, intercept = (np.hstack(arrays) for arrays in zip(*parts, strict=True))
        calibration = tuner.calibrations[setting]
        return TunedModel(
            _mix(weights, calibration.mixing.astype(np.float32)),
            calibration.class_scores(intercept),
            setting,
            len(tuner.held_codes),
        )


class _Tuner:
    def __init__(
        self, matrix: Matrix, codes: np.ndarray, groups: np.ndarray, class_weights: np.ndarray, seed: int
    ) -> None:
        self.class_weights, self.seed = class_weights, seed
        self.n_classes = len(class_weights)
        self.is_svm = not isinstance(matrix, np.ndarray)
        places = np.floor(shuffled_shares(groups, codes, seed, FOLD_SHARE) / FOLD_SHARE)
        masks = [places == fold for fold in range(MAX_FOLDS)]
        sizes = np.cumsum([mask.sum() for mask in masks])
        n_folds = np.searchsorted(sizes, ENOUGH_VALIDATION_ROWS) + 1 if sizes[-1] >= FEWEST_VALIDATION_ROWS else 0
        self.folds = [_Fold(matrix[~held], codes[~held], matrix[held], codes[held]) for held in masks[:n_folds]]
        self.held_codes = np.concatenate([codes[:0], *(fold.held_codes for fold in self.folds)])
        self.calibrations: dict[Setting, Calibration] = {}

    def finds_order(self) -> bool:
        likeness = [
            linear_scores(fold.held_matrix, class_means(fold.matrix, fold.codes, self.n_classes)) for fold in self.folds
        ]
        return bool(likeness) and follows_order(np.vstack(likeness), self.held_codes)

    def best_of(self, ladder: list[Setting]) -> Setting:
        """Try two neighbouring settings, then go on in the better direction while it pays."""
        if len(ladder) == 1 or not self.folds:
            self._try([usual := ladder[min(FIRST_RUNG + 1, len(ladder) - 1)]])
            return usual
        self._try(ladder[FIRST_RUNG : FIRST_RUNG + 2])

        def loss(rung: int) -> float:
            self._try([ladder[rung]])
            return self.calibrations[ladder[rung]].loss

        best, worse = sorted((FIRST_RUNG, FIRST_RUNG + 1), key=loss)
        while loss(best) < (1 - WORTHWHILE_GAIN) * loss(worse) and 0 < best < len(ladder) - 1:
            further = 2 * best - worse
            if loss(further) >= loss(best):
                break
            best, worse = further, best
        return ladder[best]

    def thresholds(self, setting: Setting) -> list[Any]:
        """Ordered classes are fitted as one question for each: is the row's class above this one?"""
        return list(range(self.n_classes - 1)) if setting.ordered else [None]

    def fit(
        self, matrix: Matrix, codes: np.ndarray, C: float, threshold: int | None, tol: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """The weights and intercepts of all classes, or of one threshold."""
        costs = C * self.class_weights[codes]
        targets, n_targets = (codes, self.n_classes) if threshold is None else ((codes > threshold).astype(np.int32), 2)
        scaled = scale_features(matrix, targets, n_targets)
        problem = Problem(scaled.matrix, targets, n_targets, self.is_svm, costs, costs)
        solution = solve(problem, tol, MAX_ITER, self.seed)
        return scaled.undo(solution.weights, solution.intercept)

    def _try(self, settings: list[Setting]) -> None:
        """Fit each new setting on every fold, and calibrate it on the held-out rows."""

        def held_outputs(job: tuple[Setting, _Fold, int | None]) -> np.ndarray:
            setting, fold, threshold = job
            weights, intercept = self.fit(fold.matrix, fold.codes, setting.C, threshold, TRIAL_TOL)
            return linear_scores(fold.held_matrix, weights) + intercept

        if not (settings := [setting for setting in settings if setting not in self.calibrations]):
            return
        jobs = [(setting, fold, one) for setting in settings for fold in self.folds for one in self.thresholds(setting)]
        results = iter(parallel_map(held_outputs, jobs, "Tuning"))
        for setting in settings:
            n_outputs = self.n_classes - (setting.ordered or self.n_classes == 2)
            by_fold = [np.hstack([next(results) for _ in self.thresholds(setting)]) for _ in self.folds]
            outputs = np.vstack([np.zeros((0, n_outputs)), *by_fold])
            self.calibrations[setting] = calibrate(outputs, self.held_codes, self.class_weights, self.is_svm)


def _mix(weights: np.ndarray, mixing: np.ndarray) -> np.ndarray:
    """`weights @ mixing`. A square mixing is diagonal, and with many classes the product would be slow."""
    return weights * mixing.diagonal() if len(mixing) == mixing.shape[1] else weights @ mixing
