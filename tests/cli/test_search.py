import io
import re
import sys
from pathlib import Path

import pandas as pd
import pytest

import termvec as tv

PLACES = {
    "007": "Cheap beer and a big screen",
    "b": "Fine wine [red] \x1b[31m here",
    "c": "Nothing to see. " * 60 + "Cheap beers and football. " + "More of nothing. " * 60,
}


@pytest.fixture
def search(run):
    pd.DataFrame({"code": list(PLACES), "review": list(PLACES.values())}).to_csv("places.csv", index=False)

    def index_and_search(*arguments, options=("--id", "code")):
        run("index", "places.csv", "--text", "review", "-o", "places.tv", *options)
        return run("search", "places.tv", *arguments).out

    return index_and_search


def table(printed):
    return pd.read_csv(io.StringIO(printed), dtype={"id": str, "query": str})


def test_hits_down_a_pipe_are_the_library_s(search):
    hits, expected = table(search("cheap beer")), tv.SearchIndex().add(PLACES.values()).search("cheap beer")
    assert hits["score"].tolist() == pytest.approx(expected["score"].tolist())
    assert hits.drop(columns="score").to_numpy().tolist() == [
        ["cheap beer", 1, "007", "beer, cheap", PLACES["007"]],
        ["cheap beer", 2, "c", "cheap", PLACES["c"]],
    ]


def test_a_terminal_shows_the_terms_highlighted_and_the_text_as_text(search, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    shown = search("football beer", "wine", options=("--language", "english", "--stem"))
    assert re.findall("\x1b\\[1;33m(.*?)\x1b", shown) == ["beer", "beers", "football", "wine"]
    assert "[red] \\x1b[31m" in shown and shown.count("…") == 2


@pytest.mark.parametrize(("options", "given", "found"), [(("--id", "code"), "007", "c"), ((), "0", "2")])
def test_documents_like_a_stored_one(search, options, given, found):
    assert table(search("--like", given, options=options))["id"].tolist() == [found]


def test_queries_from_a_file(search):
    Path("queries.txt").write_text("wine\nfootball\n")
    search("--queries", "queries.txt", "-o", "hits.parquet")
    assert pd.read_parquet("hits.parquet")[["query", "id"]].to_numpy().tolist() == [["wine", "b"], ["football", "c"]]


def test_cosine_of_character_ngrams(search):
    hits = table(search("fotball", options=("--weighting", "tfidf", "--unit", "char_wb", "--ngrams", "3")))
    assert hits["id"][0] == "2" and hits["score"].max() <= 1


def test_no_hits_is_no_error(search):
    assert table(search("zebra")).empty


def test_refusals(search, run):
    search("wine")
    assert "query is empty" in run("search", "places.tv", " ", status=1).err
    assert "Say what to search for" in run("search", "places.tv", status=1).err
    assert "no document with the id 'x'" in run("search", "places.tv", "--like", "x", status=1).err
    tv.save(tv.Analyzer(), "other.tv")
    assert "not an index" in run("search", "other.tv", "wine", status=1).err
    for ids, message in ((["a", "a"], "more than one document"), (["a", None], "Row 3 has no id")):
        pd.DataFrame({"id": ids, "text": ["red fox", "blue hen"]}).to_csv("bad.csv", index=False)
        assert message in run("index", "bad.csv", "--text", "text", "--id", "id", "-o", "bad.tv", status=1).err
        assert not Path("bad.tv").exists()
