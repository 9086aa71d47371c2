import numpy as np

from termvec.tasks.noise import bootstrap_intervals, trails_the_first


def test_the_interval_of_a_share_is_the_binomial_one_and_copies_do_not_narrow_it():
    right = (np.arange(400) < 320)[None].astype(float)
    interval = bootstrap_intervals(right, np.ones(400, int), seed=0)
    np.testing.assert_allclose(interval[:, 0], [0.8 - 1.96 * 0.02, 0.8 + 1.96 * 0.02], atol=0.005)
    np.testing.assert_allclose(bootstrap_intervals(right * 50, np.full(400, 50), seed=0), interval)


def test_a_small_steady_gap_is_real_and_a_few_rows_prove_nothing():
    best = (np.arange(1000) < 800).astype(float)
    steady = best * (np.arange(1000) >= 15)  # loses 15 rows and wins none
    erratic = np.roll(steady, 200)  # as far behind, but loses 215 and wins 200
    assert trails_the_first(np.array([best, steady, erratic, best])).tolist() == [True, False, False]
    assert not trails_the_first(np.array([[1.0, 1, 1], [0, 0, 0]])).any()


def test_equally_good_models_are_seldom_called_worse_than_their_luckiest():
    random, called_worse = np.random.default_rng(0), []
    for _ in range(200):
        right = (random.random((12, 300)) < 0.8).astype(float)
        called_worse.append(trails_the_first(right[np.argsort(-right.sum(axis=1))]).mean())
    assert np.mean(called_worse) < 0.05
