import numpy as np
import pytest

import termvec as tv
from termvec.runtime.errors import InputError
from termvec.tasks import comparison
from termvec.tasks.representations import CANDIDATES
from termvec.text.analyzer import Analyzer

# Only the order of the two words tells the labels apart.
TEXTS = [f"{'dog bites' if row % 2 else 'bites dog'} in town{row // 2}" for row in range(200)]
LABELS = ["usual", "news"] * 100
IS_TEST = np.arange(200) >= 120


@pytest.fixture
def term_counts_only(monkeypatch):
    """Leave out the word vectors, which the command's tests cover."""
    monkeypatch.setattr(
        comparison, "CANDIDATES", {name: kept for name, kept in CANDIDATES.items() if "embed" not in kept}
    )


def test_finds_that_word_order_matters_scanning_once_for_each_analyzer(term_counts_only, monkeypatch, tmp_path):
    scans, scan = [], Analyzer.scan

    def counted_scan(analyzer, documents, unit="word"):
        if unit == "word" and not isinstance(documents, tv.Corpus):
            scans.append(analyzer.stem)
        return scan(analyzer, documents, unit)

    monkeypatch.setattr(Analyzer, "scan", counted_scan)
    result = tv.compare(TEXTS, LABELS, test=IS_TEST)
    assert scans == [False, True]

    table = result.table.set_index("representation")
    assert table.loc["TF-IDF 1-2-grams", ["score", "low", "high"]].tolist() == [1, 1, 1]
    assert table.loc["TF-IDF words", ["score", "verdict", "columns"]].tolist() == [0.5, "worse", 63]
    assert table.loc["hashed 1-2-grams", "verdict"] == "within noise"
    assert table["score"].is_monotonic_decreasing
    assert result.best == table.index[0] == "default"
    assert list(result.skipped) == ["stems 1-2-grams", "LSA"]  # no two words share a stem, and there are under 100
    tv.save(result.best_model, tmp_path / "best.tv")
    assert table["megabytes"].iloc[0] == pytest.approx((tmp_path / "best.tv").stat().st_size / 1e6, abs=0.01)


def test_a_model_of_ones_own_keeps_its_analyzer_and_can_win(term_counts_only):
    texts = [f"{'Polish' if row % 2 else 'polish'} item{row // 2}" for row in range(200)]
    result = tv.compare(texts, LABELS, {"cased": tv.Vectorizer(analyzer=tv.Analyzer(lowercase=False))}, IS_TEST)
    assert result.conclusion == "Best accuracy: cased, 100.0%. Its lead over every other is more than noise."
    assert result.best_model.predict(["polish", "Polish"]).tolist() == ["usual", "news"]


def test_ordered_labels_are_ranked_by_their_error(term_counts_only):
    result = tv.compare([*TEXTS, "cat", "a cat"], [1, 3] * 100 + [2, 2], test=[*IS_TEST, False, False], ordered=True)
    assert result.metric.name == "mean absolute error"
    assert result.table["score"].is_monotonic_increasing
    assert result.table["score"].iloc[[0, -1]].tolist() == [0, 1]


@pytest.mark.parametrize(
    ("rows", "settings", "message"),
    [(8, {}, "Too few"), (200, {"models": [tv.Vectorizer()]}, "dict"), (200, {"models": {"LSA": None}}, "names")],
)
def test_refusals(rows, settings, message):
    with pytest.raises(InputError, match=message):
        tv.compare(TEXTS[:rows], LABELS[:rows], **settings)
