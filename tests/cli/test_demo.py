from pathlib import Path

import pandas as pd


def test_does_every_step_and_leaves_an_existing_folder_alone(run):
    printed = run("demo").out
    assert "model-written" in printed and "rude (+" in printed
    assert {"vectors.npz", "stars.tv", "report.html"} < {path.name for path in Path("termvec-demo").iterdir()}
    sample = pd.read_csv("termvec-demo/reviews.csv")
    assert sample["review"].is_unique and set(sample["stars"]) == {1, 2, 3, 4, 5}

    Path("termvec-demo/reviews.csv").write_text("mine")
    assert "termvec-demo-2/report.html" in run("demo").out
    assert Path("termvec-demo/reviews.csv").read_text() == "mine"
