import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from termvec.runtime.errors import InputError, TermvecWarning
from termvec.tasks.labels import check_trainable, read_labels


def test_numbers_in_text_keep_their_spelling_and_sort_as_numbers():
    labels = read_labels(["10", "007", "-1", "2,5", "10"])
    assert labels.classes.tolist() == ["-1", "2,5", "007", "10"]
    assert labels.codes.tolist() == [3, 2, 0, 1, 3]
    assert labels.values.tolist() == [-1, 2.5, 7, 10]


@pytest.mark.parametrize("given", [["b", "a"], [True, False], ["7", "007"], [1, "a"], ["nan", "inf"]])
def test_other_labels_come_back_as_typed_with_no_values(given):
    labels = read_labels(given)
    assert list(map(repr, labels.classes[labels.codes].tolist())) == list(map(repr, given))
    assert labels.values is None


@pytest.mark.parametrize(
    "given",
    [
        [5, None, 1],
        np.array([5, np.nan, 1]),
        pd.Series([5, pd.NA, 1], dtype="Int64", index=[9, 3, 4]),
        pd.Series([5, None, 1], dtype="category"),
        pd.DataFrame({"stars": [5, None, 1]}),
        pl.Series([5, None, 1]),
        pl.DataFrame({"stars": [5, None, 1]}),
        pa.chunked_array([[5], [None, 1]]),
        ["5", " ", "1"],
        [["5"], [], ["1"]],
        iter([5, None, 1]),
    ],
)
def test_every_kind_of_column_and_of_missing_label(given):
    labels = read_labels(given, 3)
    assert labels.codes.tolist() == [1, -1, 0] and labels.values.tolist() == [1, 5]


def test_stray_spaces_and_a_point_zero_make_no_new_class():
    labels = read_labels(["5 ", "5", "5", "5.0", "1.1", "1.10"])
    assert labels.classes[labels.codes].tolist() == ["5", "5", "5", "5", "1.1", "1.10"]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ([["a"], ["a", "b"], ["b"]], "several labels in row 2"),
        ([("a", "b"), "a", "b"], "several labels in row 1"),
        (np.eye(3), "one column"),
        ("abc", "a list or a column"),
        (["a", "b"], "3 documents and 2 labels"),
        ([None, "", np.nan], "No row has a label"),
        (["a", "a", None], "has the label 'a'"),
        (["1", "five", "2"], r"row 2 \('five'\)"),
    ],
)
def test_unusable_labels_are_named(given, message):
    with pytest.raises(InputError, match=message):
        check_trainable(read_labels(given, 3))


def test_a_word_among_numbers_is_a_class_if_it_is_common_or_the_labels_are_declared_unordered():
    rare = read_labels(["1", "2"] * 100 + ["other"] * 2)
    with pytest.raises(InputError, match="row 201 .* row 202"):
        check_trainable(rare)
    check_trainable(rare, ordered=False)
    check_trainable(read_labels(["1", "2", "other"] * 100))


def test_a_column_of_identifiers_is_questioned_or_refused():
    with pytest.warns(TermvecWarning, match="right column"):
        check_trainable(read_labels(range(100)))
    with pytest.raises(InputError, match="limit is 2,000"):
        check_trainable(read_labels(range(2001)))
