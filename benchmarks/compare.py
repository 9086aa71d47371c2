"""Whole commands on the Yelp reviews, from starting the process to the written report. No peer does these jobs."""

import subprocess
import sys
import tempfile
from importlib.resources import files

from benchmarks.harness import DATA_SETS, Row, timed
from termvec.tasks.representations import CANDIDATES


def run(data):
    yelp = (data / DATA_SETS["Yelp"], "--text", "text")
    with tempfile.TemporaryDirectory() as folder:

        def termvec(*arguments):
            command = [sys.executable, "-m", "termvec", *map(str, arguments)]
            return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout

        # Compiles the kernels.
        termvec("compare", files("termvec.cli") / "reviews.csv", "--text", "review", "--label", "stars", "--ordered")

        seconds, printed = timed(lambda: termvec("compare", *yelp, "--label", "label", "--report", "compare.html"))
        assert all(f"\n{name}  " in printed for name in CANDIDATES), printed
        yield Row("`termvec compare --report`", "Yelp", "", None, seconds, f"{len(CANDIDATES)} representations scored")

        train = ("train", *yelp, "--label", "label", "-o", "stars.tv", "--report", "report.html")
        seconds, _ = timed(lambda: termvec(*train), patience=8)
        yield Row("`termvec train --report`, scoring and refitting", "Yelp", "", None, seconds)

        seconds, printed = timed(
            lambda: termvec("predict", "stars.tv", *yelp, "--explain", "-o", "-.jsonl"), patience=8
        )
        n_rows = printed.count("\n")
        yield Row("`termvec predict --explain`", "Yelp", "", None, seconds, f"{n_rows:,} rows")
