import shlex
from importlib.resources import files
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import termvec as tv
from termvec.tasks import comparison
from termvec.tasks.representations import CANDIDATES

# One thread, since word vectors trained on several are not repeatable.
COMPARE = ("compare", "my reviews.csv", "--text", "review", "--label", "stars", "--split", "part", "--threads", "1")


@pytest.fixture(autouse=True)
def reviews(tmp_path):
    sample = pd.read_csv(files("termvec.cli") / "reviews.csv")[:160]
    sample.assign(part=["train"] * 130 + ["test"] * 30).to_csv(tmp_path / "my reviews.csv", index=False)


@pytest.mark.parametrize("winner", [*CANDIDATES, "model own.tv"])
def test_the_printed_command_trains_the_very_model_that_won(run, monkeypatch, winner):
    compared = []
    enter, compare = comparison._Contest.enter, tv.compare

    def enter_and_keep(contest, name, *rest):
        contest.rows, contest.outcomes = [], []  # so that the last to enter wins
        enter(contest, name, *rest)

    def compare_and_keep(*arguments, **options):
        compared.append(compare(*arguments, **options))
        return compared[0]

    tried = {name: CANDIDATES[name] for name in ("default", winner) if name in CANDIDATES}
    monkeypatch.setattr(comparison, "CANDIDATES", tried)
    monkeypatch.setattr(comparison._Contest, "enter", enter_and_keep)
    monkeypatch.setattr(tv, "compare", compare_and_keep)
    tv.save(tv.Vectorizer("binary").fit(["good food", "rude staff"]), "own.tv")
    own = [] if winner in CANDIDATES else ["--model", "own.tv"]
    command = shlex.split(
        run(*COMPARE, "--no-lowercase", "--strip", "numbers", "--seed", "3", *own).out.splitlines()[-1]
    )

    assert compared[0].best == winner
    run(*command[1:], "--threads", "1")
    np.testing.assert_array_equal(tv.load("best.tv").coef_, compared[0].best_model.coef_)


def test_lists_every_representation_and_never_suggests_overwriting(run):
    Path("best.tv").write_text("mine")
    printed = run(*COMPARE, "--report", "compare.html").out
    page = Path("compare.html").read_text(encoding="utf-8")
    assert all(name in printed and f"<bdi>{name}</bdi>" in page for name in CANDIDATES)
    assert printed.endswith("-o best-2.tv\n") and "-o best-2.tv" in page
