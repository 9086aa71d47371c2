import csv
import json
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from termvec.tables.reader import Reader
from termvec.tables.table_writer import write_table

TEXTS = ['say "hi", then\nleave', "tab\there; café", "", "007"]
FRAME = pd.DataFrame({"text": TEXTS, "score": np.float32([0.1, -2, 3, np.nan])})


def cells(path, **dialect):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, **dialect))


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".jsonl", ".parquet"])
def test_batches_are_read_back_as_one_table(tmp_path, suffix):
    path = tmp_path / f"out{suffix}"
    assert write_table(iter([FRAME[:1], FRAME[1:1], FRAME[1:]]), path) == 4
    rows = Reader(path, label="score").read()
    assert rows.texts.to_pylist() == TEXTS
    assert [label and float(label) for label in rows.labels] == [0.1, -2, 3, None]


def test_other_programs_read_what_is_written(tmp_path):
    for suffix in ".csv", ".jsonl", ".parquet":
        write_table(FRAME, tmp_path / f"out{suffix}")
    assert cells(tmp_path / "out.csv") == [
        ["text", "score"],
        *map(list, zip(TEXTS, ["0.1", "-2", "3", ""], strict=True)),
    ]
    assert json.loads((tmp_path / "out.jsonl").read_bytes().splitlines()[3]) == {"text": "007", "score": None}
    assert pq.read_table(tmp_path / "out.parquet")["text"].to_pylist() == TEXTS


def test_a_spreadsheet_shows_text_as_text_and_numbers_as_numbers(tmp_path):
    formulas = ["=1+1", "+cmd", "-2+3", "@SUM(A1)", "\t=1", " =1", "- a list item"]
    untouched = ["-1", "+0.5", "-1e-3", "-1,5", "-", "a=b", "a;=1", ""]
    write_table(pa.table({"=name": formulas + untouched}), path := tmp_path / "out.csv")
    expected = [[cell] for cell in ["'=name", *(f"'{formula}" for formula in formulas), *untouched]]
    assert cells(path) == cells(path, delimiter=";") == expected


def test_standard_output_is_exact_in_a_pipe_and_inert_on_a_terminal(capsys, monkeypatch):
    table = pa.table({"text": ["\x1b[31mred"]})
    write_table(table)
    write_table(table, "-.jsonl")
    assert capsys.readouterr().out == 'text\n\x1b[31mred\n{"text": "\\u001b[31mred"}\n'
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    write_table(table, "-")
    assert capsys.readouterr().out == "text\n\\x1b[31mred\n"


def test_an_empty_table_keeps_its_header_and_odd_columns_become_text(tmp_path):
    write_table(FRAME[:0], path := tmp_path / "out.csv")
    assert cells(path) == [["text", "score"]]
    write_table(pd.DataFrame({"mixed": [1, "a"], "nested": [{"a": 1}, None]}), path)
    assert cells(path)[1:] == [["1", '{"a": 1}'], ["a", ""]]


def test_a_failure_among_the_batches_leaves_no_file(tmp_path):
    def batches():
        yield FRAME
        raise RuntimeError

    with pytest.raises(RuntimeError):
        write_table(batches(), tmp_path / "out.parquet")
    assert not list(tmp_path.iterdir())
