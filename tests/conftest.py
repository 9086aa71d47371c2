import pytest


@pytest.fixture
def small_batches(monkeypatch):
    """Cut work so finely that a few hundred documents take every path meant for large input."""
    monkeypatch.setattr("termvec.text.documents.BATCH_BYTES", 2000)
    monkeypatch.setattr("termvec.sparse.bags.ENTRIES_PER_BATCH", 2000)
    for module in ("text.stream", "text.phrase_table", "sparse.tally", "sparse.counting"):
        monkeypatch.setattr(f"termvec.{module}.IDS_PER_TASK", 4000)
