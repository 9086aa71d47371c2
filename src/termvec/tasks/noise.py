"""How much of a score is the luck of the test rows.

`totals` is (models, groups): each model's outcomes summed over each group of test rows. Groups are independent.
"""

from statistics import NormalDist

import numpy as np

RESAMPLES = 1000
SIGNIFICANCE = 0.05


def bootstrap_intervals(totals: np.ndarray, sizes: np.ndarray, seed: int) -> np.ndarray:
    """The low and the high ends of each model's 95% interval for its mean outcome a row."""
    random = np.random.default_rng(seed)
    means = np.empty((RESAMPLES, len(totals)))
    for resample in range(RESAMPLES):
        times_drawn = np.bincount(random.integers(len(sizes), size=len(sizes)), minlength=len(sizes))
        means[resample] = np.einsum("mg,g", totals, times_drawn.astype(float)) / (sizes @ times_drawn)
    return np.quantile(means, [SIGNIFICANCE / 2, 1 - SIGNIFICANCE / 2], axis=0)


def trails_the_first(totals: np.ndarray) -> np.ndarray:
    """For each model after the first, whether its totals are lower than the first's by more than noise.

    The test is paired, since models mostly fail on the same rows: for accuracy it is McNemar's. The first was picked
    for scoring best, so the significance level is shared out among its rivals.
    """
    gaps = totals[0] - totals[1:]
    threshold = NormalDist().inv_cdf(1 - SIGNIFICANCE / max(len(gaps), 2))
    return gaps.sum(axis=1) > threshold * np.sqrt((gaps**2).sum(axis=1))
