"""Term tables on disk, and merging them one range of keys at a time, so that no task holds them all."""

import uuid
import zlib
from collections.abc import Iterable
from itertools import chain, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from termvec.runtime.arrays import kernel_array
from termvec.runtime.executor import Executor, remove_files
from termvec.sparse.tally import Totals
from termvec.sparse.term_table import Key, TermTable
from termvec.tables.spill import spill, unspill
from termvec.text.strings import Strings

FAN_IN = 256  # more runs than this are merged in several passes, or each range would read slivers of them
FEWEST_RANGE_ROWS, MOST_RANGE_ROWS = 1 << 17, 1 << 21
_BYTES_PER_ROW = 250  # at the height of a merge of spelled keys; numbered ones take a third of it
_SAMPLES_PER_RANGE = 32


class Run(NamedTuple):
    """A table in a file, with its first and last key and an evenly spaced sample of the keys."""

    path: Path
    rows: int
    ends: list[Any]
    sample: list[Any]

    def read(self) -> TermTable:
        columns = unspill(self.path)
        totals = Totals(*(columns[name].to_numpy() for name in Totals._fields))
        is_spelled = columns["key"].type == pa.large_string()
        return TermTable(Strings.of(columns["key"]) if is_spelled else kernel_array(columns["key"].to_numpy()), totals)

    def overlaps(self, low: Key | None, high: Key | None) -> bool:
        return self.rows > 0 and (low is None or self.ends[1] >= low) and (high is None or self.ends[0] < high)


def range_rows(task_memory: int) -> int:
    """How many rows one merging task takes on."""
    return min(max(task_memory // _BYTES_PER_ROW, FEWEST_RANGE_ROWS), MOST_RANGE_ROWS)


def write_run(table: TermTable, path: Path, rows_per_range: int) -> Run:
    spill(path, {"key": table.keys.to_arrow() if table.is_spelled else table.keys} | table.totals._asdict())
    stride = max(rows_per_range // _SAMPLES_PER_RANGE, 1)
    first = zlib.crc32(path.name.encode()) % stride  # or runs that are alike would all offer the same keys
    ends = [table.key(0), table.key(len(table) - 1)] if len(table) else []
    return Run(path, len(table), ends, [table.key(row) for row in range(first, len(table), stride)])


def merge_runs(runs: list[Run], min_df: int, executor: Executor) -> list[Run]:
    """The sum of the runs, less the terms in fewer than `min_df` documents, as runs for consecutive ranges of keys."""
    groups, are_partial_sums = [[run] for run in runs], False
    while True:
        is_last = len(groups) <= FAN_IN
        sets = [list(chain.from_iterable(groups[at : at + FAN_IN])) for at in range(0, len(groups), FAN_IN)]
        groups = []
        for members in sets:
            ranges = list(_ranges(members, executor.folder))
            settings = min_df if is_last else 1, range_rows(executor.task_memory)
            groups.append(executor.map(_merge_range, ranges, *settings, description="Merging"))
            if are_partial_sums:
                discard(members)
        if is_last:
            return groups[0]
        are_partial_sums = True


def discard(runs: Iterable[Run]) -> None:
    remove_files([run.path for run in runs])


class _Range(NamedTuple):
    runs: list[Run]
    low: Key | None
    high: Key | None
    result: Path


def _ranges(runs: list[Run], folder: Path) -> Iterable[_Range]:
    sample = sorted(chain.from_iterable(run.sample for run in runs))
    cuts = dict.fromkeys(sample[_SAMPLES_PER_RANGE::_SAMPLES_PER_RANGE])
    runs = [run._replace(sample=[]) for run in runs]
    for low, high in pairwise([None, *cuts, None]):
        yield _Range([run for run in runs if run.overlaps(low, high)], low, high, folder / f"{uuid.uuid4().hex}.sum")


def _merge_range(task: _Range, min_df: int, rows_per_range: int) -> Run:
    pieces = [run.read().between(task.low, task.high) for run in task.runs]
    return write_run(TermTable.merge(pieces, min_df), task.result, rows_per_range)
