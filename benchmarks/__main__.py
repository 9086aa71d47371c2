"""Run termvec and its peers side by side, check that they agree, and print a Markdown table."""

import argparse
import importlib
from pathlib import Path

from benchmarks.harness import HEADER

AREAS = (
    "sparse",
    "startup",
    "text",
    "files",
    "store",
    "classify",
    "compare",
    "embed",
    "vectors",
    "search",
    "cluster",
    "scale",
    "sweep",
)

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("data", type=Path, help="the folder of data sets that docs/performance.md lists")
parser.add_argument("areas", nargs="*", help=f"any of {', '.join(AREAS)} (default: all)")
arguments = parser.parse_args()
if unknown := set(arguments.areas) - set(AREAS):
    parser.error(f"no such area: {', '.join(sorted(unknown))}")

print(HEADER)
for area in arguments.areas or AREAS:
    for row in importlib.import_module(f"benchmarks.{area}").run(arguments.data.resolve()):
        print(row, flush=True)
