from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline

import termvec as tv

TEXTS = ["red fox runs", "red hen runs home", "the fox sees the hen", "home of the red fox"]


@pytest.fixture(autouse=True)
def files(tmp_path):
    (tmp_path / "a.csv").write_text("review,stars\n" + "".join(f"{text},{n}\n" for n, text in enumerate(TEXTS)))
    (tmp_path / "new.txt").write_text("red foxes\nthe unseen hen\n")


def lines(name):
    return Path(name).read_text().splitlines()


def test_the_matrix_and_terms_are_scikit_learns(run):
    printed = run(
        "vectorize", "a.csv", "--ngrams", "1-2", "--min-df", 2, "--max-df", 0.7, "--label", "stars", "-o", "X.npz"
    )
    peer = TfidfVectorizer(ngram_range=(1, 2), min_df=2, max_df=0.7)
    np.testing.assert_allclose(sp.load_npz("X.npz").toarray(), peer.fit_transform(TEXTS).toarray(), rtol=1e-6)
    assert lines("X.terms.txt") == list(peer.get_feature_names_out())
    assert lines("X.labels.txt") == ["0", "1", "2", "3"]
    assert "Read 4 rows from a.csv" in printed.err and printed.out == ""


def test_a_saved_model_prepares_new_text_the_same_way(run):
    run("vectorize", "a.csv", "--language", "english", "--stem", "--weighting", "count", "--save", "m.tv")
    run("vectorize", "new.txt", "--model", "m.tv", "-o", "X.npz")
    found = [[lines("X.terms.txt")[column] for column in row.indices] for row in sp.load_npz("X.npz")]
    assert found == [["fox", "red"], ["hen", "the"]]
    assert "Vectorizer" in run("info", "m.tv").out
    assert (
        "Leave out --strip, --ngrams"
        in run("vectorize", "new.txt", "--model", "m.tv", "--strip=html", "--ngrams", 2, "-o", "X.npz", status=1).err
    )


def test_reduce_is_saved_as_a_pipeline(run):
    run("vectorize", "a.csv", "--reduce", 2, "--save", "m.tv", "-o", "first.npz")
    run("vectorize", "a.csv", "--model", "m.tv", "-o", "again.npz")
    first = np.load("first.npz")["vectors"]
    left, values, _ = np.linalg.svd(TfidfVectorizer().fit_transform(TEXTS).toarray())
    np.testing.assert_allclose(abs(first), abs(left[:, :2] * values[:2]), atol=1e-3)
    np.testing.assert_allclose(np.load("again.npz")["vectors"], first, atol=1e-4)


def test_any_model_that_makes_vectors_serves(run):
    Path("words.vec").write_text("2 2\nred 1 0\nhen 0 2\n")
    run("vectorize", "new.txt", "--model", "words.vec", "-o", "X.npz")
    assert (np.load("X.npz")["vectors"] > 0).tolist() == [[True, False], [False, True]]
    tv.save(make_pipeline(tv.Phrases(min_count=1), tv.Vectorizer()).fit(TEXTS), "pipeline.tv")
    run("vectorize", "new.txt", "--model", "pipeline.tv", "-o", "X.npz")
    assert len(lines("X.terms.txt")) == sp.load_npz("X.npz").shape[1]
    tv.save(tv.LSA(1).fit(np.eye(2)), "lsa.tv")
    assert "does not turn text" in run("vectorize", "new.txt", "--model", "lsa.tv", "-o", "X.npz", status=1).err


def test_hashing_writes_no_terms_and_points_out_old_ones(run):
    run("vectorize", "a.csv", "-o", "X.npz")
    assert "X.terms.txt is from an earlier run" in run("vectorize", "a.csv", "--n-features", 64, "-o", "X.npz").err
    assert sp.load_npz("X.npz").shape == (4, 64)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "Say where the result goes"),
        (["-o", "X.csv"], "End it in .npz"),
        (["-o", "nowhere/X.npz"], "there is no folder"),
        (["--save", "a.csv"], "is an input"),
        (["-o", "X.npz", "--ngrams", "two"], "such as 1-3"),
        (["-o", "X.npz", "--min-df", "few"], "a count (5) or a share"),
        (["-o", "X.npz", "--model", "missing.tv"], "missing.tv"),
    ],
)
def test_mistakes_are_refused_before_reading(run, options, message):
    printed = run("vectorize", "a.csv", *options, status=1).err
    assert message in printed and "Read " not in printed
    assert sorted(path.name for path in Path().iterdir()) == ["a.csv", "new.txt"]
