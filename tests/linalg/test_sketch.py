import numpy as np
import pytest

from termvec.linalg.dense_search import dense_top_k
from termvec.linalg.matrices import unit_rows
from termvec.linalg.sketch import Sketch


@pytest.mark.parametrize(("count", "width", "spread"), [(1, 1, 1), (512, 3, 1), (1300, 40, 1), (700, 17, 0.002)])
def test_a_sketch_finds_exactly_what_the_rows_do(count, width, spread):
    """With a small spread, most rows differ by less than a byte can tell."""
    random = np.random.default_rng(count)
    rows = random.normal(size=width) + spread * random.normal(size=(count, width))
    rows[3::7], rows[4::9] = 0, rows[0]
    rows = unit_rows(rows.astype(np.float32))
    sketch = Sketch(rows)
    for query in (*rows[:5, None], -rows[:1]):
        for k, limit in ((1, None), (10, None), (10, 513), (10, 2), (2000, None)):
            np.testing.assert_array_equal(sketch.search(query, k, limit), dense_top_k(query, rows[:limit], k))
