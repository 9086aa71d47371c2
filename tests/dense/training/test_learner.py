import numpy as np
import pytest

from termvec.dense.training.learner import Job, Learner
from termvec.dense.training.replicas import SharedTable
from termvec.dense.training.sampling import alias_table, keeping_table
from termvec.dense.training.windows import train_skipgram
from termvec.text.stream import END, GAP


@pytest.mark.parametrize("chunk", [1, 7, 500])
def test_no_pair_is_lost_or_repeated_where_the_stream_is_cut(chunk):
    ids = np.random.default_rng(0).choice(np.int32([END, GAP, 0, 1, 2, 3]), 500)
    ranks = np.int32([0, 1, -1, 2])
    tables = SharedTable(3, 4, 1), SharedTable(3, 4, 1)
    learner = Learner(
        Job(ids, keeping_table(ranks, np.ones(3)), alias_table(np.ones(3)), *tables, train_skipgram, 1, 5, 1)
    )
    for start in range(0, len(ids), chunk):
        learner.learn(start, start + chunk, 0, 0.01, start)
    kept = ids[(ids != GAP) & (ids != 2)]
    assert learner.losses[0, 1] == 2 * np.sum((kept[1:] != END) & (kept[:-1] != END))
