import errno
import os
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import FunctionTransformer

import termvec as tv
from termvec.runtime import budget
from termvec.runtime.errors import InputError
from termvec.scale import Job, read_matrix, read_shards, writing
from tests.sparse.pieces import assert_same_matrix

PRUNED = "--text", "text", "--ngrams", "1-3", "--min-df", 3


def files_here():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize("suffix", [".npz", ".mtx", ".svm", ".parquet"])
def test_shards_hold_the_matrix_in_row_order(parts, frame, suffix):
    vectorizer = tv.Vectorizer(ngram_range=(1, 2), min_df=2)
    expected = vectorizer.fit_transform(frame["text"])
    written = Job(parts, text="text", label="label").fit_transform(
        tv.Vectorizer(**vectorizer.get_params()), f"X{suffix}"
    )
    assert written.shards == len(list(read_shards(f"X{suffix}"))) > 2
    assert_same_matrix(read_matrix(f"X{suffix}"), expected)
    assert Path("X.terms.txt").read_text("utf-8").splitlines() == vectorizer.term_names()
    assert Path("X.labels.txt").read_text().splitlines() == frame["label"].tolist()


@pytest.mark.parametrize("suffix", [".npz", ".mtx", ".svm", ".parquet"])
def test_dense_shards_of_a_stream(parts, frame, suffix):
    model = FunctionTransformer(lambda documents: np.array([[len(text), 0] for text in documents.texts()], np.float32))
    Job(iter(frame["text"])).transform(model, f"X{suffix}")
    assert read_matrix(f"X{suffix}").tolist() == [[len(text), 0] for text in frame["text"]]


def test_commands_give_the_same_under_a_budget(parts, run):
    run("vectorize", parts, *PRUNED, "-o", "whole.npz")
    for _ in range(2):  # the second replaces the first
        run("vectorize", parts, *PRUNED, "-o", "fitted.npz", "--save", "model.tv", "--max-memory", "1GB")
    run("vectorize", parts, "--text", "text", "--model", "model.tv", "-o", "used.npz", "--max-memory", "1GB")
    for name in ("fitted", "used"):
        assert Path(f"{name}.npz").is_dir()
        assert_same_matrix(read_matrix(f"{name}.npz"), read_matrix("whole.npz"))
        assert Path(f"{name}.terms.txt").read_bytes() == Path("whole.terms.txt").read_bytes()


def test_commands_stream_by_themselves_when_memory_is_short(parts, run, monkeypatch):
    def results(name):
        listed = run("terms", parts, *PRUNED)
        trained = run("embed", parts, "--text", "text", "--epochs", 1, "--vector-size", 8, "-o", f"{name}.vec")
        messages = listed.err, trained.err, run("vectorize", parts, *PRUNED, "-o", f"{name}.npz").err
        return ["streamed" in message for message in messages], listed.out, Path(f"{name}.vec").read_bytes()

    streamed, *expected = results("whole")
    assert not any(streamed)
    monkeypatch.setattr(budget, "available_memory", lambda: 100_000)
    monkeypatch.setattr(budget, "SMALLEST_BUDGET", 1)
    streamed, *actual = results("short")
    assert all(streamed) and actual == expected
    assert_same_matrix(read_matrix("short.npz"), read_matrix("whole.npz"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--max-memory", "lots"], "such as"),
        (["--max-memory", "1GB", "--reduce", 2], "--reduce needs all"),
        (["--max-memory", "1GB", "--temp-dir", "nowhere"], "no folder nowhere"),
        (["--max-memory", "1GB", "--label", "text", "--text", "label"], "a number as every row's label"),
    ],
)
def test_refusals_write_nothing(parts, run, arguments, message):
    before = files_here()
    assert message in run("vectorize", parts, "-o", "X.svm", *arguments, status=1).err
    assert files_here() == before


@pytest.mark.parametrize(
    ("fault", "status", "message"),
    [
        (OSError(errno.ENOSPC, "No space left on device"), 1, "txt: No space left|X.npz: No space left"),
        (KeyboardInterrupt(), 130, "Interrupted"),
    ],
)
@pytest.mark.parametrize("step", ["write_matrix", "one_a_line"])
def test_a_fault_while_writing_keeps_the_earlier_output(parts, run, monkeypatch, fault, status, message, step):
    run("vectorize", parts, "--text", "text", "-o", "X.npz", "--max-memory", "1GB")
    before, work, calls = files_here(), getattr(writing, step), []

    def fail(*arguments, **more):
        calls.append(step)
        if len(calls) > 2 or step == "one_a_line":
            raise fault
        return work(*arguments, **more)

    monkeypatch.setattr(writing, step, fail)
    err = run("vectorize", parts, *PRUNED, "-o", "X.npz", "--save", "m.tv", "--max-memory", "1GB", status=status).err
    assert re.search(message, err)
    assert files_here() == before


def test_an_unreadable_input_is_named(parts, run):
    os.truncate("parts/11.parquet", 500)
    before = files_here()
    assert "11.parquet" in run("vectorize", parts, *PRUNED, "-o", "X.npz", "--max-memory", "1GB", status=1).err
    assert files_here() == before


def test_a_folder_with_other_files_is_never_replaced(parts):
    job = Job(parts, text="text")
    job.fit_transform(tv.Vectorizer(), "X.npz")
    Path("X.npz/notes.txt").write_text("mine")
    with pytest.raises(InputError, match="in the way"):
        job.fit_transform(tv.Vectorizer(), "X.npz")
    assert Path("X.npz/notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda: os.remove("X.npz/part-000001.npz"), "part-000001.npz is missing"),
        (lambda: os.truncate("X.npz/part-000001.npz", 300), "part-000001.npz cannot be read"),
        (lambda: os.remove("X.npz/_shards.json"), "not a whole folder"),
    ],
)
def test_damaged_shards_are_refused(parts, damage, message):
    Job(parts, text="text").fit_transform(tv.Vectorizer(), "X.npz")
    damage()
    with pytest.raises(InputError, match=message):
        read_matrix("X.npz")


def test_other_programs_read_parquet_shards_as_one_table(parts, frame):
    Job(parts, text="text", label="label").fit_transform(tv.Vectorizer(), "X.parquet")
    assert pd.read_parquet("X.parquet")["label"].tolist() == frame["label"].tolist()
