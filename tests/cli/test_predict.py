import sys
from pathlib import Path

import pandas as pd
import pytest

import termvec as tv
from termvec.tables.reader import Reader

PREDICT = ("predict", "model.tv", "new.csv", "--text", "review")


@pytest.fixture(autouse=True)
def inputs(tmp_path):
    tv.save(tv.TextClassifier().fit(["great food", "awful service"], ["007", "-1"]), tmp_path / "model.tv")
    (tmp_path / "new.csv").write_text("id,review,prediction\n01,great,x\n02,,y\n03,awful,z\n04,great,\n")


def test_keeps_every_row_and_column_in_order(run):
    run(*PREDICT, "--explain", "-o", "out.csv")
    table = pd.read_csv("out.csv", dtype=str, keep_default_na=False)
    assert table["id"].tolist() == ["01", "02", "03", "04"]
    assert table["prediction"].tolist() == ["x", "y", "z", ""]
    assert table.iloc[[0, 2, 3], 3].tolist() == ["007", "-1", "007"]
    assert "awful (+" in table["explanation"][2]


def test_answers_go_out_before_the_next_batch_is_read(run, monkeypatch, capsys):
    batches, seen = Reader.batches, []

    def twice(reader, size):
        yield from batches(reader)
        seen.append(capsys.readouterr().out)
        yield from batches(reader)

    monkeypatch.setattr(Reader, "batches", twice)
    rest = run(*PREDICT).out
    assert (len(seen[0].splitlines()), len(rest.splitlines())) == (5, 4)


def test_a_terminal_gets_a_table(run, monkeypatch):
    monkeypatch.setattr(type(sys.stdout), "isatty", lambda self: True)
    printed = run(*PREDICT).out
    assert "007" in printed and "," not in printed
    assert "awful" in printed and "z" not in printed  # the text, but none of the file's other columns


def test_refuses_a_model_that_is_no_classifier_and_an_output_that_is_an_input(run):
    assert "is an input" in run(*PREDICT, "-o", "new.csv", status=1).err
    tv.save(tv.Vectorizer().fit(["great"]), "model.tv")
    assert "termvec train" in run(*PREDICT, "-o", "out.csv", status=1).err
    assert not Path("out.csv").exists()


def test_a_sentence_in_place_of_a_file_is_told_the_way(run):
    assert "pipe it in" in run("predict", "model.tv", "Great food.", status=1).err
    assert "pipe it in" not in run("predict", "model.tv", "absent.csv", status=1).err
