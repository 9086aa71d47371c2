"""From a model's raw outputs to one score for each class, whose softmax is a calibrated probability."""

from typing import NamedTuple

import numpy as np

USUAL_SHARPNESS = 3.0  # log odds for each unit of an SVM's margin: where the fit starts, and what few rows fall back on


class Calibration(NamedTuple):
    """Class scores are `outputs @ mixing + offsets`, so the whole model stays linear."""

    mixing: np.ndarray  # (outputs, classes)
    offsets: np.ndarray
    loss: float  # the mean log loss on the rows it was fitted to

    def class_scores(self, outputs: np.ndarray) -> np.ndarray:
        return outputs @ self.mixing + self.offsets


def calibrate(outputs: np.ndarray, codes: np.ndarray, class_weights: np.ndarray, is_svm: bool) -> Calibration:
    """Fit to held-out rows' `outputs`: one for each class, or one for each threshold between ordered classes.

    A sharpness and an offset for each class are fitted. Thresholds also get a free share in every class's score.
    Each has a standard normal prior, so a handful of rows, or none, changes little.
    """
    from scipy.optimize import minimize  # which predicting does without

    n_classes, n_outputs = len(class_weights), outputs.shape[1]
    usual = _usual_mixing(n_outputs, n_classes) * (USUAL_SHARPNESS if is_svm else 1)
    n_shares = usual.size if 1 < n_outputs < n_classes else 0
    weights, own = class_weights[codes], (codes, np.arange(len(codes)))
    by_output = np.ascontiguousarray(outputs.T, np.float64)  # NumPy reduces long rows far faster than short ones
    usual_scores = usual.T @ by_output

    def unpack(parameters: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        return np.exp(parameters[0]), parameters[1 : 1 + n_classes], parameters[1 + n_classes :].reshape(-1, n_classes)

    def loss_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        sharpness, offsets, shares = unpack(parameters)
        scores = sharpness * usual_scores + offsets[:, None]
        if n_shares:
            scores += shares.T @ by_output
        scores -= scores.max(axis=0)
        slopes = np.exp(scores)
        partitions = slopes.sum(axis=0)
        slopes *= weights / partitions
        slopes[own] -= weights
        by_shares = (by_output @ slopes.T).ravel() if n_shares else []
        gradient = np.concatenate([[sharpness * np.vdot(slopes, usual_scores)], slopes.sum(axis=1), by_shares])
        return weights @ (np.log(partitions) - scores[own]) + parameters @ parameters / 2, gradient + parameters

    start = np.zeros(1 + n_classes + n_shares)
    bounds = [(-8, 4)] + [(None, None)] * (len(start) - 1)  # a trial step must not overflow the sharpness
    best = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-6})
    sharpness, offsets, shares = unpack(best.x)
    return Calibration(sharpness * usual + (shares if n_shares else 0), offsets, best.fun / max(weights.sum(), 1))


def _usual_mixing(n_outputs: int, n_classes: int) -> np.ndarray:
    """Each class has its own output, or else gains the outputs of all the thresholds below it."""
    if n_outputs == n_classes:
        return np.eye(n_classes)
    passed = np.triu(np.ones((n_outputs, n_classes)), 1)
    return passed - passed.mean(axis=1, keepdims=True)
