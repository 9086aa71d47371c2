import bz2
import datetime
import gzip
import io
import json
import lzma
import sys

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from termvec.runtime.errors import InputError
from termvec.tables.reader import Reader

RECORDS = [{"review": "good, cheap food", "stars": 5}, {"review": "cold soup", "stars": 1}]
JSON_LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)
CSV = 'review,stars\n"good, cheap food",5\ncold soup,1\n'


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def parquet(table):
    pq.write_table(pa.table(table), content := io.BytesIO())
    return content.getvalue()


GRID = [["review", "stars"], *(list(record.values()) for record in RECORDS)]
FILES = {
    "a.jsonl": JSON_LINES,
    "blank lines.jsonl": "\n" + JSON_LINES.replace("\n", "\r\n\r\n"),
    "array.json": json.dumps(RECORDS),
    "wrapped.json": json.dumps({"count": 2, "data": RECORDS}, indent=2),
    "spread.jsonl": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    "a.jsonl.gz": gzip.compress(JSON_LINES.encode()),
    "a.csv.bz2": bz2.compress(CSV.encode()),
    "a.csv.xz": lzma.compress(CSV.encode()),
    "it's [final].CSV": CSV,
    "table.txt": CSV,
    "unicode text.txt": "review\tstars\ngood, cheap food\t5\ncold soup\t1\n".encode("utf-16"),
    "a.parquet": parquet(pd.DataFrame(RECORDS, index=[7, 3])),
    "a.xlsx": workbook(Data=GRID, Empty=[]),
    "titled.xlsx": workbook(Data=[[], [None, "March"], [], *([None, *row] for row in GRID)]),
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_rows(saved, name):
    path = saved(FILES[name], name)
    rows = Reader(path, label="stars").read()
    assert (rows.texts.to_pylist(), rows.labels) == (["good, cheap food", "cold soup"], ["5", "1"])
    assert Reader(path).read().text_columns == ["review"]


@pytest.mark.parametrize("content", [CSV, JSON_LINES, "good, cheap food\ncold, soup\n"])
def test_standard_input_can_be_read_twice(monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    reader = Reader("-")
    assert [reader.read().texts[0].as_py() for _ in range(2)] == ["good, cheap food"] * 2


@pytest.mark.parametrize(
    ("name", "content", "format"),
    [("a.xls", CSV, "csv"), ("a.csv", FILES["a.xlsx"], "xlsx"), ("a", FILES["a.parquet"], "parquet")],
    ids=["csv", "xlsx", "parquet"],
)
def test_a_misnamed_file_needs_its_format(saved, name, content, format):
    path = saved(content, name)
    with pytest.raises(InputError, match="--input-format"):
        Reader(path).read()
    assert Reader(path, format=format).read().texts.to_pylist() == ["good, cheap food", "cold soup"]


def test_lines_keep_their_places(saved):
    reader = Reader(saved('one, two\n\n"three\u2028four\x0cfive\n\n', "a.txt"))
    assert reader.read().texts.to_pylist() == ["one, two", "", '"three\u2028four\x0cfive']
    assert "1 empty text (row 2)" in reader.summary()


def test_fasttext_lines(saved):
    rows = Reader(saved("__label__a good food\n\nbad food __label__b\nno x__label__c\n", "a.txt"), label=True).read()
    assert rows.texts.to_pylist() == ["good food", "bad food", "no x__label__c"]
    assert (rows.labels, rows.numbers.tolist()) == (["a", "b", None], [1, 3, 4])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "__label__a fine\n__label__a __label__b both\n"),
        ("a.jsonl", '{"text": "fine", "label": "a"}\n{"text": "both", "label": ["a", "b"]}\n'),
        ("a.parquet", parquet({"text": ["fine", "both"], "label": [["a"], ["a", "b"]]})),
    ],
)
def test_several_labels_a_row_are_refused_only_as_labels(saved, name, content):
    path = saved(content, name)
    assert Reader(path).read().texts.to_pylist() == ["fine", "both"]
    with pytest.raises(InputError, match=r"several labels a row, as in row 2 \(a, b\)"):
        Reader(path, label=True).read()


def test_json_values_are_read_as_typed(saved):
    content = '{"text": "cut \\ud83d", "n": 1.50, "by": {"name": "Ann"}}\n{"text": null, "n": true, "late": NaN}\n'
    rows = Reader(saved(content, "a.jsonl"), all_columns=True).read()
    assert rows.table.to_pydict() == {
        "text": ["cut \ufffd", None],
        "n": ["1.50", "true"],
        "by.name": ["Ann", None],
        "late": [None, None],
    }


def test_parquet_cells_of_any_type(saved):
    table = {
        "words": [["a", None, "b"], None],
        "stars": [5.0, float("nan")],
        "kind": pa.array(["x", "x"]).dictionary_encode(),
    }
    rows = Reader(saved(parquet(table), "a.parquet"), text="words", label="stars", columns=["kind"]).read()
    assert (rows.texts.to_pylist(), rows.labels, rows.column("kind")) == (["a  b", ""], ["5", None], ["x", "x"])


def test_workbook_cells_and_row_numbers(saved):
    cells = [5.0, 0.1 + 0.2, "007", True, datetime.date(2024, 1, 5), "#N/A"]
    path = saved(workbook(Data=[[], ["text", "label"], *(["some words", cell] for cell in cells)]), "a.xlsx")
    rows = Reader(path, label="label").read()
    assert rows.labels == ["5", "0.3", "007", "TRUE", "2024-01-05", "#N/A"]
    assert rows.numbers.tolist() == [3, 4, 5, 6, 7, 8]


def test_one_of_several_sheets(saved):
    path = saved(workbook(Notes=[["About"], ["Made in March"]], Data=GRID), "a.xlsx")
    with pytest.raises(InputError, match="'Notes', 'Data'. Choose one with --sheet"):
        Reader(path).read()
    for choice in {"sheet": "data"}, {"sheet": 2}, {"text": "review"}:
        assert Reader(path, **choice).read().texts.to_pylist() == ["good, cheap food", "cold soup"]


def test_a_folder_of_texts_is_labelled_by_its_subfolders(saved, tmp_path):
    saved("Der Käse war köstlich und die Bedienung schön\r\n".encode("cp1252"), "good/10.txt")
    saved("two\nlines", "good/2.txt")
    saved("", "bad/deep/1")
    saved(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "bad/photo.png")
    saved(b"\0\0\0\1", "bad/.DS_Store")
    reader = Reader(tmp_path, label=True, all_columns=True)
    assert reader.read().table.to_pydict() == {
        "file": ["bad/deep/1", "good/2.txt", "good/10.txt"],
        "text": ["", "two\nlines", "Der Käse war köstlich und die Bedienung schön"],
        "label": ["bad", "good", "good"],
    }
    assert "1 non-text file left out" in reader.summary()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "is empty"),
        ("a.csv", "\n\n", "is empty"),
        ("a.csv", "review,stars\n", "no rows"),
        ("a.txt", "\n\n", "no rows"),
        ("a.csv.gz", gzip.compress(CSV.encode())[:-12], "damaged or cut short"),
        ("a.parquet", FILES["a.parquet"][:-20], "not a whole Parquet file"),
        ("a.xlsx", FILES["a.xlsx"][:-200], "cannot be read as a workbook"),
        ("a.jsonl", JSON_LINES + '{"review": "cut', "line 3 is not valid JSON"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.pdf", b"%PDF-1.4\n\xe2\xe3\xcf\xd3\n", "is not text"),
        ("a.csv", gzip.compress(CSV.encode(), mtime=0), "Unpack it"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_files_that_cannot_be_read(saved, name, content, message):
    with pytest.raises(InputError, match=message):
        Reader(saved(content, name)).read()
