"""The best dot products between sparse queries and the rows of a `Postings`."""

import functools
import threading

import numpy as np

from termvec.linalg.hits import NO_ROW, Hits, drain, gather_hits
from termvec.linalg.matrices import SparseRows
from termvec.linalg.postings import Lists
from termvec.linalg.sparse_scan import RUNS, SPAN, Columns, Workspace, fill_columns, scan_queries, score_rows
from termvec.runtime.arrays import aligned_zeros, kernel_array
from termvec.runtime.threads import parallel_map, thread_count

# Long queries gain most from a block that stays in the nearest cache, and short ones from seeing many rows at once.
BLOCK_ROWS, SHORT_QUERY_BLOCK_ROWS = 1 << 13, 1 << 16
SHORT_QUERY_TERMS = 16
FREQUENT_SHARE = 8  # a term in one row in eight is frequent
SHARE_TO_FILL_UP = 32
UNPREPARED, RARE = 0, -1  # other slots are the number of a dense column, plus one
LEAST_WORK_PER_TASK, MOST_WORK_PER_TASK = 1 << 23, 1 << 31  # in rows times query terms


class SparseSearch:
    """A view of postings for searching, valid until they change. Each term is prepared when a query first uses it.

    `alive` marks the rows that may be returned. Where fewer than `columns` terms are frequent, as among names, the
    next commonest fill up their number. That is quicker, and takes more memory.
    """

    def __init__(self, lists: Lists, alive: np.ndarray, columns: int = 0) -> None:
        self.lists, self.alive = lists, alive
        n_alive, sizes = int(np.count_nonzero(alive)), lists.stops - lists.starts
        self._frequent_from = n_alive // FREQUENT_SHARE + 1
        if columns:
            commonest = np.sort(sizes[sizes > n_alive // SHARE_TO_FILL_UP])[-columns:]
            self._frequent_from = int(commonest.min(initial=self._frequent_from))
        self._padded_rows = -(-len(alive) // SPAN) * SPAN
        most = int(np.count_nonzero(sizes >= self._frequent_from))
        stride = self._padded_rows | SPAN  # an odd number of spans, so that columns do not crowd the same cache sets
        self._columns = Columns(
            slots=np.zeros(len(lists.starts), np.int32),
            values=aligned_zeros((most, stride)),
            peaks=np.zeros(most, np.float32),
            lane_peaks=aligned_zeros((most, stride // RUNS)),
            lengths=aligned_zeros(self._padded_rows),
        )
        self._columns_used = 0
        self._preparing = threading.Lock()

    def weigh(self, terms: np.ndarray) -> np.ndarray:
        """Make these terms' values ready, and return the number of rows that hold each."""
        return self.lists.stops[terms] - self.lists.starts[terms]

    def prepare(self, terms: np.ndarray) -> None:
        slots = self._columns.slots
        with self._preparing:
            if len(terms) < len(slots):
                new = np.unique(terms[slots[terms] == UNPREPARED])
            else:
                used = np.zeros(len(slots), bool)
                used[terms] = True
                new = np.flatnonzero(used & (slots == UNPREPARED)).astype(np.int32)
            if len(new):
                is_frequent = self.weigh(new) >= self._frequent_from
                first, self._columns_used = self._columns_used, self._columns_used + int(is_frequent.sum())
                fill_columns(self.lists, new[is_frequent], first, self._columns)
                slots[new] = np.where(is_frequent, first + np.cumsum(is_frequent), RARE)

    def search(
        self,
        queries: SparseRows,
        k: int,
        floor: float,
        left_out: np.ndarray | None = None,
        description: str | None = None,
    ) -> Hits:
        """Each query's `k` best rows that score at least `floor`, other than the row `left_out[query]`."""
        count, k = len(queries.indptr) - 1, min(k, len(self.alive))
        if not (count and k):
            return Hits.none(count)
        self.prepare(queries.indices)
        skipped = np.full(count, NO_ROW) if left_out is None else kernel_array(left_out, np.int64)
        inputs = (queries, self.lists, self._columns, self.alive, skipped, k, np.float32(floor))

        def run(first: int, last: int) -> tuple[np.ndarray, np.ndarray]:
            return drain(
                functools.partial(scan_queries, *inputs, self._workspace(queries, first, last)), k, first, last
            )

        return gather_hits(run, count, self._queries_per_task(queries), k, description)

    def score_all(self, queries: SparseRows, out: np.ndarray) -> None:
        """Fill `out`, which is (queries, rows) and not empty, with every dot product."""
        self.prepare(queries.indices)
        step = self._queries_per_task(queries)

        def run(first: int) -> None:
            band = out[first : first + step]
            space = self._workspace(queries, first, first + len(band))
            score_rows(queries, self.lists, self._columns, space, first, band)

        parallel_map(run, range(0, len(out), step))

    def _workspace(self, queries: SparseRows, first: int, last: int) -> Workspace:
        terms = queries.indptr[last] - queries.indptr[first]
        block_rows = SHORT_QUERY_BLOCK_ROWS if terms <= SHORT_QUERY_TERMS * (last - first) else BLOCK_ROWS
        return Workspace.make(min(self._padded_rows, block_rows), last - first, terms)

    def _queries_per_task(self, queries: SparseRows) -> int:
        """Several tasks for each thread, unless starting a thread would cost more than it saves."""
        count = len(queries.indptr) - 1
        work_per_query = self._padded_rows * (len(queries.indices) // count + 1)
        work = count * work_per_query // (8 * thread_count())
        return min(max(work, LEAST_WORK_PER_TASK), MOST_WORK_PER_TASK) // work_per_query + 1
