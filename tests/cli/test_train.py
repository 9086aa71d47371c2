from pathlib import Path

import pandas as pd
import pytest

import termvec as tv

ROWS = pd.DataFrame(
    {
        "review": [f"{'great' if row % 2 else 'awful'} dish{row}" for row in range(40)],
        "verdict": ["no", "yes"] * 20,
        "part": ["train"] * 26 + ["Dev"] * 4 + ["TEST"] * 10,
    }
)
TRAIN = ("train", "rows.csv", "--text", "review", "--label", "verdict")


@pytest.fixture(autouse=True)
def rows(tmp_path):
    ROWS.to_csv(tmp_path / "rows.csv", index=False)


def test_scores_saves_and_reports(run):
    ROWS.assign(verdict=["", "", *ROWS["verdict"][2:]]).to_csv("rows.csv", index=False)
    printed = run(*TRAIN, "-o", "model.tv", "--report", "report.html")
    assert "8 held-out documents after fitting on 30 others" in printed.out
    assert "Accuracy 100.0% (always the commonest label: 50.0%)" in printed.out
    assert printed.err.count("2 of 40 rows for having no label") == 1
    assert {f"dish{row}" for row in range(2, 40)} < set(tv.load("model.tv").vectorizers_[0].vocabulary_)
    assert "8 held-out documents" in Path("report.html").read_text(encoding="utf-8")


def test_a_split_column_and_a_test_file_give_the_same(run):
    by_column = run(*TRAIN, "--split", "part").out
    ROWS[:30].to_csv("rows.csv", index=False)
    ROWS[30:].to_parquet("test.parquet")
    assert run(*TRAIN, "--test", "test.parquet").out == by_column
    assert "10 test documents after fitting on 30" in by_column
    assert "4 test documents after fitting on 26" in run(*TRAIN, "--split", "part").out


def test_one_option_about_terms_keeps_the_other_defaults(run):
    run(*TRAIN, "--min-df", "1", "--stem", "--language", "en", "-o", "model.tv")
    (vectorizer,) = tv.load("model.tv").vectorizers_
    assert (vectorizer.ngram_range, vectorizer.sublinear_tf, vectorizer.min_df) == ((1, 2), True, 1)
    assert vectorizer.analyzer_("dishes") == ["dish"]


def test_two_rows_give_a_model_without_scores(run):
    ROWS[:2].to_csv("rows.csv", index=False)
    assert "no scores and no report" in run(*TRAIN, "-o", "model.tv", "--report", "report.html").err
    assert tv.load("model.tv").predict(["great"]).tolist() == ["yes"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--split", "review"], "Row 2 has 'awful dish0'"),
        (["--split", "part", "--test-size", "0.5"], "Use one of them"),
        (["--test", "rows.csv"], "Every test text"),
        (["--test-size", "20"], "between 0 and 1"),
        (["--embed", "glove", "--ngrams", "2"], "Leave out --embed"),
        (["--embed", "bert"], "skipgram"),
        (["-o", "rows.csv"], "is an input"),
    ],
)
def test_refusals(run, options, message):
    assert message in run(*TRAIN, *options, status=1).err


def test_several_labels_a_row_are_refused(run):
    Path("tags.txt").write_text("__label__a great\n__label__a __label__b awful\n__label__b poor\n")
    assert "several labels" in run("train", "tags.txt", status=1).err.lower()


def test_numbers_taken_as_categories_come_with_the_flag_that_orders_them(run):
    ROWS.assign(verdict=[row % 3 for row in range(40)]).to_csv("rows.csv", index=False)
    assert "add --ordered" in run(*TRAIN).err
    assert "add --ordered" not in run(*TRAIN, "--no-ordered").err
