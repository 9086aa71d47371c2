from pathlib import Path

import pytest


def test_terms_are_listed_by_count_then_by_name(run):
    Path("a.txt").write_text("red red fox\nred hen\nhen fox ant\n")
    assert run("terms", "a.txt", "--top", 3).out == "term,count,df\nred,3,2\nfox,2,2\nhen,2,2\n"
    run("terms", "a.txt", "--ngrams", 2, "--top", 0, "-o", "terms.jsonl")
    assert len(Path("terms.jsonl").read_text().splitlines()) == 5


@pytest.mark.parametrize(
    ("options", "text", "terms"),
    [
        ("--no-lowercase", "Red red", "Red|red"),
        ("--strip html,urls --strip accents", "<b>café</b> https://example.com/x", "cafe"),
        ("--language english --stop-words", "the soup is not hot", "hot|not|soup"),
        ("--stop-words-file words.txt", "red fox", "fox"),
        ("--vocabulary words.txt", "red fox", "red"),
        ("--language english --stem", "team teams", "team"),
        ("--language english --lemmatize", "mice", "mouse"),
        ("--min-length 3", "an ant", "ant"),
        ("--tokenizer [a-z]+-[0-9]", "see part-7", "part-7"),
        ("--unit char --ngrams 2", "abc", "ab|bc"),
    ],
)
def test_each_flag_reaches_the_tokens(run, options, text, terms):
    Path("a.txt").write_text(text, encoding="utf-8")
    Path("words.txt").write_text("red\n")
    listed = [line.split(",")[0] for line in run("terms", "a.txt", *options.split()).out.splitlines()[1:]]
    assert listed == terms.split("|")


def test_phrases(run):
    Path("a.txt").write_text(
        "".join(f"a{n} b{n} new york c{n} d{n}\n" for n in range(60)) + "".join(f"w{n}\n" for n in range(500))
    )
    top = run("terms", "a.txt", "--phrases", "--top", 1).out.splitlines()[1]
    assert top.replace("_", " ") == "new york,60,60"
