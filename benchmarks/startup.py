"""Waiting that is not the work itself: compiling after an install, and starting a command."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import DATA_SETS, Row, timed

FIRST_CALL = """
import time, pyarrow.parquet as pq
documents = pq.read_table({path!r})["text"].to_pylist()
start = time.perf_counter()
from {module} import {name}
{name}(ngram_range={ngrams}).fit_transform(documents)
print(time.perf_counter() - start)
"""


def run_process(*command, cache=None):
    environment = os.environ | ({"NUMBA_CACHE_DIR": cache} if cache else {})
    return subprocess.run(command, env=environment, check=True, capture_output=True, text=True)


def run(data):
    doors = (("Vectorizer", "termvec", "Vectorizer"), ("termvec.sklearn", "termvec.sklearn", "TfidfVectorizer"))
    for door, module, name in doors:
        for work, ngrams in (("words", (1, 1)), ("1–3-grams", (1, 3))):
            program = FIRST_CALL.format(path=str(data / DATA_SETS["Yelp"]), module=module, name=name, ngrams=ngrams)
            with tempfile.TemporaryDirectory() as cache:
                first, second = (run_process(sys.executable, "-c", program, cache=cache) for _ in range(2))
            assert (len(first.stderr.splitlines()), second.stderr) == (1, "")
            check = f"one-line notice; {float(second.stdout):.1f} s in the next process"
            yield Row(f"Import and first call ever, {work}: `{door}`", "Yelp", "", None, float(first.stdout), check)

    termvec = Path(sys.executable).with_name("termvec")
    yield Row("`termvec --help`", "", "", None, timed(lambda: run_process(termvec, "--help"))[0])
    with tempfile.TemporaryDirectory() as cache:
        seconds, _ = timed(lambda: run_process(termvec, "warmup", cache=cache), runs=1)
    yield Row("`termvec warmup`, which compiles everything", "", "", None, seconds)
