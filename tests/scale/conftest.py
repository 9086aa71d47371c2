import tempfile
from itertools import pairwise

import pandas as pd
import pytest

from termvec.sparse import budgeted, runs
from tests.cli.conftest import run  # noqa: F401
from tests.sparse.pieces import make_documents


@pytest.fixture
def frame():
    return pd.DataFrame({"text": make_documents(), "label": [str(row % 3) for row in range(300)]})


@pytest.fixture
def parts(frame, monkeypatch, tmp_path, tmp_path_factory):
    """A pattern for `frame` in uneven files, one empty, that make many shards. No temporary file may be left."""
    (tmp_path / "parts").mkdir()
    for number, (start, end) in enumerate(pairwise([0, 1, 120, 120, 300]), 8):
        frame[start:end].to_parquet(tmp_path / f"parts/{number}.parquet")
    temporary = tmp_path_factory.mktemp("temporary")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    monkeypatch.setattr(budgeted, "LARGEST_BATCH", 5000)
    monkeypatch.setattr(runs, "MOST_RANGE_ROWS", 1500)
    yield "parts/*.parquet"
    assert not [*temporary.iterdir(), *tmp_path.rglob(".termvec*")]
