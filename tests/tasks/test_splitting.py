import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from termvec.tasks.splitting import split_rows


def test_each_class_gives_its_share_and_the_seed_decides_which_rows():
    texts, codes = [f"text {row}" for row in range(200)], np.repeat([0, 1, 2], [150, 40, 10])
    _, test = split_rows(texts, codes)
    assert np.bincount(codes[test]).tolist() == [30, 8, 2]
    assert np.array_equal(test, split_rows(texts, codes)[1])
    assert not np.array_equal(test, split_rows(texts, codes, random_state=1)[1])


def test_a_text_copied_many_times_does_not_swamp_the_test_rows():
    texts = ["no comment"] * 60 + [f"text {row}" for row in range(40)]
    for seed in range(5):
        _, test = split_rows(texts, np.zeros(100, int), random_state=seed)
        assert len(test) == 20 and test.min() >= 60


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.tuples(st.integers(0, 15), st.booleans(), st.integers(-1, 3)), min_size=1, max_size=40))
def test_copies_stay_together_and_every_class_keeps_a_training_row(rows):
    numbers, shouted, codes = map(np.array, zip(*rows, strict=True))
    texts = [f"TEXT {number}!" if loud else f"text {number}" for number, loud in zip(numbers, shouted, strict=True)]
    train, test = split_rows(texts, codes, test_size=0.4)
    assert sorted([*train, *test]) == np.flatnonzero(codes >= 0).tolist()
    assert not set(numbers[train]) & set(numbers[test])
    assert set(codes[train]) == set(codes[codes >= 0])
