import io
import sys
from pathlib import Path

import pandas as pd
import pytest

import termvec as tv


@pytest.fixture(autouse=True)
def files(run):
    Path("ours.csv").write_text("name,code\nMuenchen,007\nQqq,008\nZurich,009\nZürich,010\n", "utf-8")
    Path("theirs.csv").write_text("city,size\nZürich,1\nMünchen,2\n", "utf-8")


def test_a_join_holds_the_columns_of_both_files(run):
    said = run("match", "ours.csv", "theirs.csv", "--text", "name", "--right-text", "city", "-o", "out.csv").err
    pairs = pd.read_csv("out.csv", dtype={"left_code": str})
    assert "3 of 4 rows have a match" in said
    assert list(pairs) == ["left", "right", "score", "left_name", "left_code", "right_city", "right_size"]
    assert pairs[["left_code", "right_size"]].to_numpy().tolist() == [["007", 2], ["009", 1], ["010", 1]]
    expected = tv.match(["Muenchen", "Qqq", "Zurich", "Zürich"], ["Zürich", "München"])
    assert pairs["score"].tolist() == pytest.approx(expected["score"].tolist())


def test_near_duplicates(run):
    printed = run("match", "ours.csv", "--text", "name", "-k", "0", "--threshold", "0.9").out
    assert pd.read_csv(io.StringIO(printed))[["left", "right"]].to_numpy().tolist() == [[2, 3], [3, 2]]


def test_no_match_gives_an_empty_table(run):
    run("match", "theirs.csv", "--text", "city", "--threshold", "0.99", "-o", "out.csv")
    assert pd.read_csv("out.csv").empty


def test_an_input_is_never_overwritten(run):
    assert "is an input" in run("match", "ours.csv", "theirs.csv", "-o", "theirs.csv", status=1).err


def test_weak_matches_are_counted_unless_a_threshold_is_given(run):
    Path("names.txt").write_text("Zurich\nZürich\nMunich\n", "utf-8")
    assert "may be chance: 1." in run("match", "names.txt").err
    assert "chance" not in run("match", "names.txt", "--threshold", "0.1").err


def test_a_terminal_shows_only_the_texts(run, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    shown = run("match", "ours.csv", "theirs.csv", "--text", "name", "--right-text", "city").out
    assert "Muenchen" in shown and "München" in shown and "code" not in shown
