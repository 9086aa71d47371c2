import numpy as np

from termvec.linalg.sorting import SORT_ROOM, sort_run
from termvec.runtime.jit import kernel


@kernel
def sort_after_three(values):
    sort_run(values, 3, len(values) - SORT_ROOM)


def test_every_length_sorts_as_numpy_does():
    random = np.random.default_rng(0)
    for length in (*range(300), 1025, 5000):
        values = random.integers(2**32, size=3 + length + SORT_ROOM, dtype=np.uint32)
        expected = [*values[:3], *np.sort(values[3:-SORT_ROOM])]
        sort_after_three(values)
        assert values[:-SORT_ROOM].tolist() == expected
