"""Run termvec and its peers side by side, check that they agree, and print a Markdown table."""

import argparse
import importlib
import multiprocessing
from pathlib import Path

from benchmarks.harness import HEADER

AREAS = {
    "sparse": "Sparse vectors",
    "startup": "Start-up",
    "text": "Cleaning and phrases",
    "files": "Files",
    "store": "Saved models",
    "classify": "Classification",
    "compare": "Whole commands",
    "embed": "Training word vectors",
    "vectors": "Using word vectors",
    "search": "Search and matching",
    "cluster": "LSA and clustering",
    "scale": "Large data",
    "sweep": "Every feature on other input",
}


def print_rows(area, data):
    print(f"| **{AREAS[area]}** (`{area}`) | | | | | | |", flush=True)
    for row in importlib.import_module(f"benchmarks.{area}").run(data):
        print(row, flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of data sets that docs/performance.md lists")
    parser.add_argument("areas", nargs="*", help=f"any of {', '.join(AREAS)} (default: all)")
    arguments = parser.parse_args()
    if unknown := set(arguments.areas) - set(AREAS):
        parser.error(f"no such area: {', '.join(sorted(unknown))}")

    print(HEADER, flush=True)
    failed = []
    for area in arguments.areas or AREAS:
        # A process each, so that no area inherits another's memory or thread pools.
        process = multiprocessing.get_context("fork").Process(target=print_rows, args=(area, arguments.data.resolve()))
        process.start()
        process.join()
        failed += [area] * bool(process.exitcode)
    raise SystemExit(f"Failed: {', '.join(failed)}" if failed else 0)
