"""Reading and writing users' files, and what a command adds to the library call."""

import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import pandas as pd
import scipy.sparse as sp
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

import termvec as tv
from benchmarks.harness import Row, added_memory, table, timed, timed_warm
from termvec.tables.matrix_writer import write_matrix
from termvec.tables.reader import Reader
from termvec.tables.table_writer import write_table


def run(data):
    imdb = table(data, "IMDB")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        imdb.to_csv(folder / "imdb.csv", index=False)
        imdb.to_json(folder / "imdb.jsonl", orient="records", lines=True)
        yield from commands(imdb, folder)
        yield from reading(imdb, folder)
        yield from writing(imdb, folder)
    yield from real_files(data / "files")


def termvec(*arguments):
    subprocess.run([sys.executable, "-m", "termvec", *arguments], check=True, capture_output=True)


def commands(imdb, folder):
    texts, output = imdb["text"].tolist(), folder / "vectors.npz"
    library, X = timed_warm(lambda: tv.Vectorizer().fit_transform(texts), runs=3)
    command, _ = timed(lambda: termvec("vectorize", folder / "imdb.csv", "-o", output), runs=3, patience=6)
    assert (sp.load_npz(output) != X).nnz == 0
    check = f"same matrix; {command - library:.2f} s more than the library call"
    yield Row("`termvec vectorize`, start to end", "IMDB as CSV", "", None, command, check)

    imdb[:5].to_csv(folder / "tiny.csv", index=False)
    tiny, _ = timed(lambda: termvec("vectorize", folder / "tiny.csv", "-o", output), runs=3, patience=4)
    yield Row("`termvec vectorize`, start to end", "5 rows of CSV", "", None, tiny)


def reading(imdb, folder):
    # pandas reads a large CSV file on several threads.
    peers = {"imdb.csv": pd.read_csv, "imdb.jsonl": lambda path: pd.read_json(path, lines=True)}
    for name, peer in peers.items():
        theirs, frame = timed(lambda: peer(folder / name), runs=3)  # noqa: B023
        ours, rows = timed(lambda: Reader(folder / name, all_columns=True).read(), runs=3)  # noqa: B023
        assert rows.texts.to_pylist() == frame["text"].tolist() == imdb["text"].tolist()
        yield Row("Read, with detection and checks", name, "pandas", theirs, ours, "same texts")

    setup = "import duckdb, pandas; from termvec.tables.reader import Reader"
    whole = added_memory(setup, f"pandas.read_csv({str(folder / 'imdb.csv')!r})")
    streamed = added_memory(setup, f"sum(map(len, Reader({str(folder / 'imdb.csv')!r}).batches(2**22)))")
    yield Row("Added memory, in batches of 4 MB", "imdb.csv", "pandas, whole", whole, streamed, unit="MB")


def writing(imdb, folder):
    theirs, _ = timed(lambda: imdb.to_csv(folder / "theirs.csv", index=False), runs=2)
    ours, _ = timed(lambda: write_table(imdb, folder / "ours.csv"), runs=2)
    assert pd.read_csv(folder / "ours.csv")["text"].str.lstrip("'").equals(imdb["text"].str.lstrip("'"))
    yield Row("Write CSV", "IMDB", "pandas", theirs, ours, "same texts, formulas disarmed")

    X = tv.Vectorizer().fit_transform(imdb["text"][:10_000])
    theirs, _ = timed(lambda: dump_svmlight_file(X, [0] * X.shape[0], str(folder / "theirs.svm")), runs=1)
    ours, _ = timed(lambda: write_matrix(X, folder / "ours.svm"), runs=2)
    assert (load_svmlight_file(folder / "ours.svm", dtype=X.dtype)[0] != X).nnz == 0
    yield Row("Write SVMlight", "10,000 IMDB reviews", "scikit-learn", theirs, ours, "same values")


def real_files(folder):
    def read(name, **columns):
        return timed(lambda: Reader(folder / name, **columns).read(), runs=3)

    seconds, rows = read("spam.csv", label="v1")
    assert Counter(rows.labels) == {"ham": 4825, "spam": 747} and "£" in "".join(rows.texts.to_pylist())
    yield Row("Read Windows-1252 with empty header cells", "spam.csv", "", None, seconds, "4,825 ham, 747 spam")

    seconds, rows = read("gnad10k_test_semicolon.csv", label=1)
    assert (len(rows), len(set(rows.labels))) == (1028, 9)
    yield Row("Read semicolons, single quotes, no header", "10kGNAD", "", None, seconds, "1,028 rows, 9 labels")

    seconds, rows = read("Survey-responses.xlsx", text="[Q11]")
    assert (len(rows), sum(map(bool, rows.texts.to_pylist()))) == (101, 39)
    yield Row("Read a workbook of 52 columns", "Survey responses", "", None, seconds, "101 rows, 39 answers")

    seconds, rows = read("cooking.stackexchange.txt")
    assert len(rows) == 15_404
    yield Row("Read fastText lines", "Cooking Stack Exchange", "", None, seconds, "15,404 rows")
