import errno
import tempfile
import warnings
from collections import Counter

import pandas as pd
import pyarrow as pa
import pytest

import termvec as tv
from termvec.runtime.errors import InputError
from termvec.sparse import budgeted, runs, sharded_fit
from termvec.sparse.term_table import TermTable
from tests.sparse.pieces import OPTIONS, assert_same_matrix, assert_same_model, make_documents

DOCUMENTS = make_documents()


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch, tmp_path):
    """Many shards, ranges and passes of merging on little text. Afterwards no temporary file may be left."""
    monkeypatch.setattr(budgeted, "LARGEST_BATCH", 3000)
    monkeypatch.setattr(runs, "MOST_RANGE_ROWS", 1000)
    monkeypatch.setattr(runs, "FAN_IN", 4)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    yield
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_a_budget_changes_nothing(options):
    expected, vectorizer = tv.Vectorizer(**options), tv.Vectorizer(**options, max_memory="1GB")
    with tv.threads(2):
        assert_same_matrix(vectorizer.fit_transform(iter(DOCUMENTS)), expected.fit_transform(DOCUMENTS))
    assert_same_model(vectorizer, expected, make_documents(seed=1))


@pytest.mark.parametrize("batch_bytes", [1, 200, 10**6])
def test_any_sharding_gives_the_counts_of_brute_force(batch_bytes, monkeypatch):
    monkeypatch.setattr(budgeted, "LARGEST_BATCH", batch_bytes)
    documents = [text.replace("!", "").split() for text in DOCUMENTS[:25]]
    bags = [[" ".join(words[i : i + n]) for n in (1, 2, 3) for i in range(len(words) - n + 1)] for words in documents]
    count, df = Counter(sum(bags, [])), Counter(term for bag in bags for term in set(bag))
    terms = tv.Vectorizer(ngram_range=(1, 3), min_df=2, max_memory="1MB").fit(iter(documents)).terms()
    assert terms.values.tolist() == [[term, count[term], df[term]] for term in sorted(df) if df[term] >= 2]


@pytest.mark.parametrize("kind", [list, pd.Series, pa.array, tv.Corpus, lambda d: tv.Corpus(d, max_memory="1MB")])
@pytest.mark.parametrize("unit", ["word", "char"])
def test_every_kind_of_documents(kind, unit):
    options = {"ngram_range": (1, 2), "min_df": 2, "unit": unit}
    matrix = tv.Vectorizer(**options, max_memory="1MB").fit_transform(kind(DOCUMENTS))
    assert_same_matrix(matrix, tv.Vectorizer(**options).fit_transform(DOCUMENTS))


def test_one_shard_with_a_space_in_a_token():
    documents = [text.split() for text in DOCUMENTS] + [["w1 w2", "w1"]]
    options = {"ngram_range": (1, 2), "min_df": 2}
    expected, vectorizer = tv.Vectorizer(**options), tv.Vectorizer(**options, max_memory="1MB")
    assert_same_matrix(vectorizer.fit_transform(documents), expected.fit_transform(documents))
    assert_same_model(vectorizer, expected, documents[:9])


@pytest.mark.parametrize("pruning", [{"min_df": 10}, {"max_features": 20}, {"max_features": 5, "ngram_range": (3, 3)}])
def test_the_unpruned_vocabulary_is_never_in_one_table(pruning, monkeypatch):
    unpruned = len(tv.Vectorizer(ngram_range=(1, 3)).fit(DOCUMENTS).terms())
    sizes, start = [], TermTable.__init__
    monkeypatch.setattr(runs, "MOST_RANGE_ROWS", 200)
    monkeypatch.setattr(TermTable, "__init__", lambda self, *parts: (start(self, *parts), sizes.append(len(self)))[0])
    tv.Vectorizer(max_memory="1MB", **{"ngram_range": (1, 3)} | pruning).fit(DOCUMENTS)
    assert max(sizes) < unpruned / 5


def test_the_best_phrase_may_start_with_a_rare_word(monkeypatch):
    monkeypatch.setattr(runs, "MOST_RANGE_ROWS", 32)
    documents = [f"w{number % 100}" for number in range(500)] + ["rare pair"] * 3 + ["w1 w2"] * 2
    vectorizer = tv.Vectorizer(ngram_range=(2, 2), max_features=1, max_memory="1MB").fit(documents)
    assert vectorizer.terms().values.tolist() == [["rare pair", 3, 3]]


@pytest.mark.parametrize(
    ("documents", "options"),
    [
        ([], {}),
        (["..."] * 400, {}),
        (["the"] * 400, {"analyzer": tv.Analyzer(stop_words=["the"]), "ngram_range": (1, 2)}),
        (["one"] * 400, {"ngram_range": (2, 2)}),
        ([f"w{n} x{n}" for n in range(400)], {"min_df": 2, "ngram_range": (1, 2)}),
        ([f"w{n} x" for n in range(400)], {"min_df": 2, "ngram_range": (2, 3)}),
        ([chr(0x4E00 + n) * 4 for n in range(400)], {"min_df": 2, "ngram_range": (3, 3), "unit": "char_wb"}),
        (["same"] * 400, {"max_df": 0.5, "max_features": 1}),
    ],
)
def test_nothing_left_is_the_same_error_as_in_memory(documents, options):
    with pytest.raises(InputError) as expected:
        tv.Vectorizer(**options).fit(documents)
    with pytest.raises(InputError) as actual:
        tv.Vectorizer(**options, max_memory="1MB").fit(iter(documents))
    assert str(actual.value) == str(expected.value)


def test_a_stream_warns_once_of_missing_documents():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        matrix = tv.Vectorizer(max_memory="1MB").fit_transform(iter([None, *DOCUMENTS, float("nan")]))
    assert [str(each.message) for each in caught] == ["2 documents are missing, and treated as empty."]
    assert matrix.shape[0] == 302 and matrix[[0, 301]].nnz == 0


def test_a_vocabulary_that_cannot_fit_is_refused(monkeypatch):
    monkeypatch.setattr(sharded_fit, "_BYTES_PER_TERM", 10**15)
    with pytest.raises(InputError, match="Raise min_df"):
        tv.Vectorizer(max_memory="1MB").fit(DOCUMENTS)


def test_a_full_disk_says_where_and_leaves_the_model_as_it_was(monkeypatch, tmp_path):
    vectorizer = tv.Vectorizer(max_memory="1GB").fit(["before"])

    def full(*arguments):
        raise OSError(errno.ENOSPC, "Error writing bytes to file")

    monkeypatch.setattr(pa.ipc, "new_file", full)
    with pytest.raises(OSError, match="No space left on device.*TMPDIR") as error:
        vectorizer.fit(DOCUMENTS)
    assert error.value.filename == str(tmp_path)
    assert vectorizer.term_names() == ["before"]


def test_a_lost_temporary_file_is_named(tmp_path):
    def documents():
        yield from DOCUMENTS
        next(tmp_path.glob(".*/0-0.run1")).write_bytes(b"")

    with pytest.raises(InputError, match="0-0.run1 is gone or damaged"):
        tv.Vectorizer(max_memory="1MB").fit(documents())
