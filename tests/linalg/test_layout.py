import numpy as np
import pytest
from sklearn.manifold import trustworthiness
from sklearn.metrics import silhouette_score

from termvec.linalg.layout import layout


def test_groups_come_apart_and_neighbours_stay_near():
    random = np.random.default_rng(0)
    groups = np.arange(400) % 10
    vectors = np.eye(20)[groups] + random.normal(0, 0.1, (400, 20))
    points = layout(vectors)
    assert silhouette_score(points, groups) > 0.6
    assert trustworthiness(vectors, points, metric="cosine") > 0.95


@pytest.mark.parametrize("count", [0, 1, 2, 3, 200])
@pytest.mark.parametrize("value", [0, 1])
def test_few_or_equal_rows_still_get_places(count, value):
    points = layout(np.full((count, 1), value))
    assert points.shape == (count, 2) and np.isfinite(points).all()
