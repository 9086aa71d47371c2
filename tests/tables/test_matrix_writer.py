import numpy as np
import pyarrow.parquet as pq
import pytest
import scipy.io
import scipy.sparse as sp
from sklearn.datasets import load_svmlight_file

from termvec.runtime.errors import InputError
from termvec.tables import matrix_writer
from termvec.tables.matrix_writer import write_matrix

DENSE = np.float32([[0.1, 0, 1 / 3], [0, 0, 0], [1e-9, -2, 0], [0, 0, 0]])


def read_npz(path):
    return np.load(path)["vectors"] if "vectors" in np.load(path) else sp.load_npz(path)


def read_parquet(path):
    table = pq.read_table(path)
    if "vector" in table.column_names:
        return table["vector"].to_pylist()
    X = np.zeros((len(table), int(table.schema.metadata[b"n_features"])))
    for row, cells in zip(X, table.to_pylist(), strict=True):
        row[cells["indices"]] = cells["values"]
    return X


READERS = {
    ".npz": read_npz,
    ".mtx": scipy.io.mmread,
    ".svm": lambda path: load_svmlight_file(path, zero_based=False)[0],
    ".parquet": read_parquet,
}


@pytest.mark.parametrize("suffix", READERS)
@pytest.mark.parametrize("kind", [sp.csr_matrix, np.asarray])
@pytest.mark.parametrize("values", [DENSE, np.uint8(DENSE != 0)], ids=["float32", "uint8"])
def test_other_libraries_read_the_exact_values(tmp_path, monkeypatch, suffix, kind, values):
    monkeypatch.setattr(matrix_writer, "_VALUES_PER_BLOCK", 3)
    [path] = write_matrix(kind(values), tmp_path / f"X{suffix}")
    np.testing.assert_array_equal(sp.csr_matrix(READERS[suffix](path)).toarray().astype(values.dtype), values)


def test_terms_and_labels_go_beside_the_matrix_one_a_line(tmp_path):
    _, terms, labels = write_matrix(DENSE, tmp_path / "X.npz", ["café", " a\n", "=b"], ["x", None, "y", "x"])
    assert (terms.name, terms.read_bytes().decode()) == ("X.terms.txt", "café\n a\\n\n=b\n")
    assert (labels.name, labels.read_text()) == ("X.labels.txt", "x\n\ny\nx\n")


@pytest.mark.parametrize(
    ("labels", "targets"), [(["-1", "+1", "2.5", "007"], [-1, 1, 2.5, 7]), (["b", "a", "c", "a"], [1, 0, 2, 0])]
)
def test_svmlight_targets(tmp_path, labels, targets):
    write_matrix(DENSE, tmp_path / "X.svm", labels=labels)
    assert load_svmlight_file(tmp_path / "X.svm")[1].tolist() == targets


@pytest.mark.parametrize(
    ("name", "extras", "message"),
    [
        ("X.csv", {}, "End it in .npz"),
        ("X.npz", {"terms": ["a"]}, "needs 3 terms"),
        ("X.svm", {"terms": list("abc"), "labels": ["a", None, "b", "a"]}, "text 2 has none"),
    ],
)
def test_a_refusal_writes_nothing(tmp_path, name, extras, message):
    with pytest.raises(InputError, match=message):
        write_matrix(DENSE, tmp_path / name, **extras)
    assert not list(tmp_path.iterdir())
