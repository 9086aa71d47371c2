import io
from pathlib import Path

import pandas as pd
import pytest

import termvec as tv

TABLE = "id,note\n007,late train\n8,hot soup\n9,\n10,=soup and bread\n11,soup again\n12,the train\n"


@pytest.fixture
def cluster(run):
    Path("notes.csv").write_text(TABLE)
    return lambda *options, **expected: run("cluster", "notes.csv", "--text", "note", *options, **expected)


def test_lists_the_clusters_and_writes_every_row_with_its_own(cluster):
    done = cluster("-k", "2", "-o", "groups.csv", "--report", "groups.html")
    assert pd.read_csv(io.StringIO(done.out))["size"].tolist() == [3, 2]
    assert "cluster -1: 1." in done.err
    rows = pd.read_csv("groups.csv", dtype={"id": str})
    assert list(rows) == ["id", "note", "cluster", "cluster_terms", "similarity"]
    assert (rows["id"][0], rows["cluster"].tolist()) == ("007", [1, 0, -1, 0, 0, 1])
    assert "late train" in Path("groups.html").read_text()


@pytest.mark.parametrize("options", [(), ("--ngrams", "1-2"), ("--weighting", "bm25"), ("--model", "words.tv")])
def test_standard_output_can_hold_the_rows_alone(cluster, options):
    tv.save(tv.Vectorizer().fit(["soup", "train"]), "words.tv")
    rows = pd.read_csv(io.StringIO(cluster("-k", "2", "-o", "-", *options).out))
    assert rows["cluster"].tolist() == [1, 0, -1, 0, 0, 1]


def test_refusals_lose_nothing(cluster):
    assert "at most 5" in cluster("-o", "groups.csv", status=1).err
    assert "is an input" in cluster("-k", "2", "-o", "notes.csv", status=1).err
    assert Path("notes.csv").read_text() == TABLE and not Path("groups.csv").exists()
