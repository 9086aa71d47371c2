import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.model_selection import train_test_split

import termvec as tv
from termvec.runtime.errors import InputError, TermvecWarning

TEXTS = ["Red fox", "", "a hen"]
TOKENS = [["red", "fox"], [], ["a", "hen"]]


@pytest.mark.parametrize(
    "make",
    [
        tuple,
        iter,
        np.array,
        lambda texts: np.array(texts)[:, None],
        pd.Series,
        lambda texts: pd.Series(texts, dtype=object, index=[7, 3, 5]),
        lambda texts: pd.Series(texts, dtype="category"),
        lambda texts: pd.DataFrame({"text": texts}),
        pl.Series,
        lambda texts: pl.Series(texts, dtype=pl.Categorical),
        lambda texts: pl.DataFrame({"text": texts}),
        lambda texts: pa.array(["skipped", *texts])[1:],
        lambda texts: pa.chunked_array([texts[:1], texts[1:]], pa.string_view()),
        lambda texts: pa.array(texts).dictionary_encode(),
        lambda texts: pa.table({"text": texts}),
        tv.Corpus,
        lambda texts: map(str.split, map(str.lower, texts)),
        lambda texts: pa.array(TOKENS),
        lambda texts: pl.Series(TOKENS),
    ],
)
def test_every_kind_of_documents(make):
    corpus = tv.Corpus(make(TEXTS))
    assert corpus.token_lists() == TOKENS
    assert [text.lower() for text in corpus[[2, 0]].texts()] == ["a hen", "red fox"]


@pytest.mark.parametrize(
    "documents",
    [
        *(["red fox", missing, missing] for missing in (None, float("nan"), pd.NA)),
        *(column(["red fox", None, None]) for column in (pd.Series, pl.Series, pa.array)),
        [["red", "fox"], None, None],
    ],
)
def test_missing_documents_are_empty_with_one_warning(documents):
    with pytest.warns(TermvecWarning, match="2 documents are missing") as warnings:
        assert tv.Corpus(documents).token_lists() == [["red", "fox"], [], []]
    assert len(warnings) == 1


@pytest.mark.parametrize(
    "documents, message",
    [
        ("red fox", r"pass \[text\]"),
        (None, "NoneType"),
        (pd.DataFrame({"title": ["a"], "body": ["b"]}), "'title', 'body'"),
        (pl.DataFrame({"title": ["a"], "body": ["b"]}), "'title', 'body'"),
        (np.array([["a", "b"], ["c", "d"]]), "2 columns"),
        (["a", 5], "Document 1 is of type int"),
        ([b"a"], "Decode"),
        (np.array("red fox"), "one str"),
        ([("good food", "pos"), ("bad food", "neg")], "rows of a table"),
        ([["a"], "b"], "Document 1"),
        ([["a", None]], "Tokens must be strings"),
        ([[["a"]]], "Flatten"),
        (pa.array([b"\xf0"]).view(pa.string()), "not valid UTF-8"),
    ],
)
def test_bad_documents_are_named(documents, message):
    with pytest.raises(InputError, match=message):
        tv.Corpus(documents)


@pytest.mark.parametrize(
    "rows",
    [
        [["a\0b", ""], ["c"]],
        [["a\0b"], [], ["c"]],
        [[""], ["", "a", ""]],
        [[], ["é", "\ud800", " ", "é"], [], ["x" * 100, "\xff"]],
        [[f"w{row % 977}", f"w{row % 13}", "end"][: row % 4] for row in range(30_000)],
    ],
    ids=["NUL and empty", "NUL", "empty", "odd characters", "many batches"],
)
def test_any_string_is_one_token(rows):
    assert tv.Corpus(rows).token_lists() == rows


def test_token_lists_are_used_as_given():
    assert tv.Corpus([["The", "New York", "!"]], tv.Analyzer(stop_words=["the"])).token_lists() == [
        ["The", "New York", "!"]
    ]


def test_row_selection():
    corpus = tv.Corpus(TEXTS)
    for rows, expected in [(-1, [2]), (slice(None, None, -2), [2, 0]), ([True, False, True], [0, 2]), ([], [])]:
        assert corpus[rows].token_lists() == [TOKENS[row] for row in expected]
    assert [len(part) for part in train_test_split(corpus, test_size=1) if isinstance(part, tv.Corpus)] == [2, 1]


def test_a_model_adopts_the_analyzer_and_refuses_another():
    corpus = tv.Corpus(["teams play"], tv.Analyzer("en", stem=True))
    assert tv.Vectorizer().fit(corpus).transform(["team playing"]).nnz == 2
    with pytest.raises(InputError, match="one analyzer"):
        tv.Vectorizer(analyzer=tv.Analyzer()).fit(corpus)
    with pytest.raises(InputError, match="one analyzer"):
        tv.Vectorizer().fit(["teams"]).transform(corpus)
