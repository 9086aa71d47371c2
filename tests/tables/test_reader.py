import pickle

import pandas as pd
import pytest

from termvec.runtime.errors import InputError
from termvec.tables.reader import Reader

SURVEY = "id, Review ,Review title,stars\n1,the soup was cold,Never again,1\n2,,Lovely place,5\n3,,,\n"


@pytest.mark.parametrize(
    ("wanted", "name"), [("REVIEW", "Review"), ("review t", "Review title"), ("2", "Review"), (3, "Review title")]
)
def test_a_column_by_name_prefix_or_number(saved, wanted, name):
    assert Reader(saved(SURVEY), text=wanted).read().text_columns == [name]


def test_a_prefix_may_leave_out_an_opening_bracket(saved):
    assert Reader(saved("id,[Q11] Why?\n1,it was cold\n"), text="Q11").read().text_columns == ["[Q11] Why?"]


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"text": "body"}, "no column 'body'.*1  id.*4  stars"),
        ({"text": 5}, "no column '5'"),
        ({"text": "rev"}, "could be any.*2  Review\n +3  Review title"),
        ({}, "with --text. The likely ones are:\n +2  Review\n +3  Review title\n"),
        ({"text": 2, "label": True}, "with --label"),
        ({"text": 2, "label": "review"}, "both the text and the label"),
    ],
)
def test_a_column_that_is_not_clear_lists_the_choices(saved, choice, message):
    with pytest.raises(InputError, match=f"(?s){message}"):
        Reader(saved(SURVEY), **choice).read()


def test_columns_are_joined_by_a_blank_line_and_the_summary_tells_all(saved):
    reader = Reader(path := saved(SURVEY), text=["review title", "review"], label="stars", columns=["ID"])
    rows = reader.read()
    assert rows.texts.to_pylist() == ["Never again\n\nthe soup was cold", "Lovely place", ""]
    assert (rows.labels, rows.column("ID")) == (["1", "5", None], ["1", "2", "3"])
    assert reader.summary() == (
        f"Read 3 rows from {path} (comma-separated, utf-8): text from 'Review title' + 'Review', "
        "labels from 'stars', 1 empty text (row 4)."
    )


def test_labels_that_look_the_same_are_the_same(saved):
    assert Reader(saved("text,label\na,café\nb, cafe\u0301 \n"), label=True).read().labels == ["café", "café"]


def test_results_go_beside_every_input_column(saved):
    rows = Reader(saved("text,score,score,\nfine,1,2,x\n"), all_columns=True).read()
    table = rows.beside(pd.DataFrame({"score": [0.5]}))
    assert table.to_pylist() == [{"text": "fine", "score": "1", "score_2": "2", "column 4": "x", "score_3": 0.5}]


def test_many_files_are_read_in_natural_order_whatever_their_column_order(saved, tmp_path):
    saved("text,stars\nten,1\n", "part-10.csv")
    saved("Stars;Text\n2;two\n", "part-2.csv")
    for paths in tmp_path / "part-*.csv", tmp_path:
        rows = Reader(paths, all_columns=True).read()
        assert rows.table.to_pydict() == {"Stars": ["2", "1"], "Text": ["two", "ten"]}
    saved("text,rating\nother,1\n", "part-11.csv")
    with pytest.raises(InputError, match="need the same columns"):
        Reader(tmp_path, all_columns=True).read()
    with pytest.raises(InputError, match="There is no file"):
        Reader(tmp_path / "*.tsv")


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".parquet", ".txt"])
def test_batches_are_bounded_and_add_up_to_the_whole(tmp_path, suffix):
    texts = [f"{number} " + "word " * 400 for number in range(5000)]
    frame, path = pd.DataFrame({"text": texts}), tmp_path / f"big{suffix}"
    writers = {
        ".csv": lambda: frame.to_csv(path),
        ".jsonl": lambda: frame.to_json(path, orient="records", lines=True),
        ".parquet": lambda: frame.to_parquet(path),
        ".txt": lambda: path.write_text("\n".join(texts)),
    }
    writers[suffix]()
    batches = list(Reader(path).batches(size=2**20))
    assert max(batch.texts.nbytes for batch in batches) < 5 * 2**20
    assert [text for batch in batches for text in batch.texts.to_pylist()] == texts
    assert batches[-1].numbers[-1] == 5000 + (suffix == ".csv")


def test_split_gives_each_file_a_reader_with_the_same_columns(saved, tmp_path):
    saved("note,stars\nvery good food,1\n", "1.csv")
    saved("note,stars\n", "2.csv")
    saved("stars,NOTE\n2,ok\n", "3.csv")
    parts = pickle.loads(pickle.dumps(Reader(tmp_path, all_columns=True, header=True).split()))
    assert [part.read().table.to_pylist() for part in parts] == [
        [{"note": "very good food", "stars": "1"}],
        [],
        [{"note": "ok", "stars": "2"}],
    ]
