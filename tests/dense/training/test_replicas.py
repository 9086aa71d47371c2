import numpy as np
import pytest

from termvec.dense.training.replicas import SharedTable


@pytest.mark.parametrize(("second_move", "merged"), [([0, 2], [3, 3]), ([2, 0], [4, 1]), ([-2, 0], [1, 1])])
def test_moves_add_up_except_where_they_repeat(second_move, merged):
    shared = SharedTable(3, 2, threads=2)
    shared.vectors[:] = 1
    replicas = shared.replica(), shared.replica()
    for replica, move in zip(replicas, ([2, 0], second_move), strict=True):
        shared.table[replica.rows(np.int32([1])), :2] += move
    assert (shared.vectors == 1).all()
    for replica in replicas:
        replica.merge_all()
    assert shared.vectors.tolist() == [[1, 1], merged, [1, 1]]
