"""Timing, memory and the table's rows. Each area's module has `run(data)`, which yields rows."""

import gc
import re
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import pyarrow.parquet as pq

HEADER = "| Work | Data | Peer | Peer's figure | termvec | Gain | Check |\n|---|---|---|--:|--:|--:|---|"

DATA_SETS = {
    "Yelp": "yelp_restaurants.parquet",
    "IMDB": "imdb.parquet",
    "20 Newsgroups": "20newsgroups.parquet",
    "Banking77": "banking77.parquet",
    "Chinese hotels": "multilingual/zh_hotels.parquet",
    "Thai messages": "multilingual/th_wisesight.parquet",
    "NTREX": "multilingual/ntrex_11_languages.parquet",
    "Place names": "strings/place_names.parquet",
}


@dataclass
class Row:
    """One comparison. `unit` is "s" or "MB", where less is better, or a format such as ".1%" for a score."""

    work: str
    data: str
    peer: str
    theirs: float | None
    ours: float
    check: str = ""
    unit: str = "s"

    def __str__(self):
        gain = f"{self.theirs / self.ours:.1f}×" if self.theirs and self.unit in ("s", "MB") else ""
        cells = (
            self.work,
            self.data,
            self.peer,
            self._show(self.theirs),
            self._show(self.ours),
            gain,
            self.check,
        )
        return f"| {' | '.join(cells)} |"

    def _show(self, value):
        if value is None:
            return ""
        if self.unit == "MB":
            return f"{value:,.0f} MB"
        if self.unit != "s":
            return format(value, self.unit)
        scale, unit = (1, "s") if value >= 1 else (1e3, "ms") if value >= 1e-3 else (1e6, "µs")
        return f"{value * scale:.3g} {unit}"


def table(data, name):
    return pq.read_table(data / DATA_SETS[name]).to_pandas()


def texts(data, name):
    return table(data, name)["text"].fillna("").tolist()


def timed(work, runs=5, patience=2.0):
    """The best time of up to `runs` calls, stopping once `patience` seconds are spent, and the last result."""
    times, result = [], None
    while len(times) < runs and sum(times) < patience:
        result = None
        gc.collect()
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def timed_warm(work, **options):
    """As `timed`, after one call that compiles the kernels."""
    work()
    return timed(work, **options)


def timed_each(work, items):
    """The mean time of `work(item)`, for calls too quick to time singly."""
    work(items[0])
    seconds, _ = timed(lambda: [work(item) for item in items])
    return seconds / len(items)


def resident_megabytes(field="VmHWM"):
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def added_memory(setup, work):
    """The peak megabytes that the source code `work` adds to a new process after `setup`. Linux only."""
    program = f"""{setup}
from benchmarks.harness import resident_megabytes
open("/proc/self/clear_refs", "w").write("5")
before = resident_megabytes("VmRSS")
{work}
print(resident_megabytes() - before)"""
    done = subprocess.run([sys.executable, "-c", program], check=True, stdout=subprocess.PIPE, text=True)
    return float(done.stdout.split()[-1])
