"""Finding and counting every n-gram of a stream, one length at a time.

An n-gram is a node of a trie: a shorter n-gram and one more word. Each level's nodes come out in the order of their
text. An n-gram cannot reach `min_df` unless both its prefix and its suffix do, so pruning as we go is exact.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from termvec.linalg.sorting import LANES, SORT_ROOM, sort_run
from termvec.runtime.arrays import offsets_of, split_by_size
from termvec.runtime.errors import InputError
from termvec.runtime.jit import kernel
from termvec.runtime.simd import bitmask, load, prefetch, splat, trailing_zeros
from termvec.runtime.threads import PerThread, parallel_append, parallel_map, thread_count
from termvec.sparse.tally import Span, Totals, tally_runs
from termvec.sparse.trie import Trie
from termvec.text.stream import END, IDS_PER_TASK, TokenStream, translate, translation_table

MAX_TOKENS = 2**31 - 1
_MAX_GRID_CELLS = 1 << 21
_MIN_TASKS = 6  # each task reads the whole stream, but holds only its share of the positions
_POSITION, _WORD, _DOCUMENT = range(3)
_COUNT, _DF, _LAST_DOCUMENT, _NODE = range(4)


class Level(NamedTuple):
    """The nodes for one length of n-gram."""

    parent: np.ndarray
    word: np.ndarray
    count: np.ndarray  # type: ignore[assignment]
    df: np.ndarray


class NgramCounts(NamedTuple):
    """`nodes[n - 1][p]` is the node of the n-gram at position p, or negative; `lengths` is each node's n."""

    trie: Trie
    totals: Totals
    lengths: np.ndarray
    nodes: list[np.ndarray]


def count_ngrams(stream: TokenStream, longest: int, min_df: int = 1, shortest: int = 1) -> NgramCounts:
    """Every word, and every longer n-gram in at least `min_df` documents. The stream's words must be sorted.

    The positions of n-grams below `shortest` are not kept.
    """
    if len(stream.ids) > MAX_TOKENS:
        raise InputError(f"{len(stream.ids):,} tokens are too many to count in one piece. Set max_memory.")
    word_count = len(stream.words)
    words = tally_runs(stream.ids, stream.offsets, word_count)
    levels = [Level(np.full(word_count, -1, np.int32), np.arange(word_count, dtype=np.int32), *words)]
    nodes = [stream.ids]
    first_prefix = 0
    while len(levels) < longest and len(levels[-1].word):
        prefixes = Prefixes(nodes[-1], first_prefix, levels[-1].count, len(levels))
        level, extended = next_level(stream, prefixes, min_df)
        first_prefix += len(prefixes.counts)
        if len(levels) < shortest:
            nodes[-1] = stream.ids[:0]
        levels.append(level)
        nodes.append(extended)
    parent, word, count, df = (np.concatenate(column) for column in zip(*levels, strict=True))
    lengths = np.repeat(np.arange(1, len(levels) + 1, dtype=np.int16), [len(level.word) for level in levels])
    return NgramCounts(Trie(stream.words, parent, word), Totals(count, df), lengths, nodes)


class Prefixes(NamedTuple):
    """The last level: its node at each position, the number of its first node, each node's count, and its n."""

    nodes: np.ndarray
    first: int
    counts: np.ndarray
    length: int


def next_level(stream: TokenStream, prefixes: Prefixes, min_df: int) -> tuple[Level, np.ndarray]:
    """The n-grams that are one word longer than the prefixes, and their node at each position."""
    fits_grid = len(prefixes.counts) * len(stream.words) <= min(_MAX_GRID_CELLS, len(stream.ids) // 4)
    return (_extend_on_grid if fits_grid else _extend_in_buckets)(stream, prefixes, min_df)


def _extend_on_grid(stream: TokenStream, prefixes: Prefixes, min_df: int) -> tuple[Level, np.ndarray]:
    """With few prefixes and words, as for characters, every possible pair gets a cell of its own."""
    width = len(stream.words)
    cells = np.empty_like(stream.ids)
    chunks = [slice(start, start + IDS_PER_TASK) for start in range(0, len(cells), IDS_PER_TASK)]
    following = stream.ids[prefixes.length :]
    parallel_map(lambda at: _pair_up(prefixes.nodes[at], following[at], prefixes.first, width, cells[at]), chunks)
    totals = tally_runs(cells, stream.offsets, len(prefixes.counts) * width)
    kept = np.flatnonzero(totals.df >= min_df).astype(np.int32)
    node_of_cell = np.full(len(totals.df), END, np.int32)
    node_of_cell[kept] = prefixes.first + len(prefixes.counts) + np.arange(len(kept))
    table = translation_table(node_of_cell)
    parallel_map(lambda at: translate(cells[at], table, cells[at]), chunks)
    return Level(kept // width + prefixes.first, kept % width, *totals.take(kept)), cells


def _extend_in_buckets(stream: TokenStream, prefixes: Prefixes, min_df: int) -> tuple[Level, np.ndarray]:
    """Each task takes a range of prefixes, groups their positions by prefix, and counts the words that follow."""
    bucket_starts = offsets_of(prefixes.counts)
    task_size = max(bucket_starts[-1] // max(_MIN_TASKS, 2 * thread_count()) + 1, IDS_PER_TASK // 8)
    extended = np.full(len(stream.ids), END, np.int32)
    word_count = len(stream.words)
    scratch = PerThread(lambda: (np.zeros((word_count, 4), np.int32), np.empty(word_count + SORT_ROOM, np.uint32)))

    def extend(span: Span, reserve: Callable[[int], int]) -> Level:
        starts = bucket_starts[span[0] : span[1] + 1] - bucket_starts[span[0]]
        ends, first = starts[:-1].copy(), prefixes.first + span[0]
        records = np.empty((starts[-1], 3), np.int32)
        _fill_buckets(stream.ids, stream.offsets, prefixes.nodes, prefixes.length, first, ends, records)
        found = np.empty((4, starts[-1] // min_df + 1), np.int32)
        size = _count_followers(records, starts, ends, first, min_df, *scratch.get(), found)
        level = Level(*found[:, :size].copy())
        _write_nodes(records, starts, ends, reserve(size), extended)
        return level

    first_node = prefixes.first + len(prefixes.counts)
    parts = parallel_append(extend, split_by_size(bucket_starts, task_size), first_node, "Counting n-grams")
    return Level(*(np.concatenate(column) for column in zip(*parts, strict=True))), extended


@kernel
def _pair_up(prefixes: np.ndarray, words: np.ndarray, first_prefix: int, width: int, cells: np.ndarray) -> None:
    for position in range(len(words)):
        prefix, word = prefixes[position], words[position]
        cells[position] = (prefix - first_prefix) * width + word if prefix | word >= 0 else END
    for position in range(len(words), len(cells)):
        cells[position] = END


@kernel
def _fill_buckets(
    ids: np.ndarray,
    offsets: np.ndarray,
    prefixes: np.ndarray,
    length: int,
    first_prefix: int,
    cursors: np.ndarray,
    records: np.ndarray,
) -> None:
    """Record each position whose prefix is this task's and whose suffix, one position on, was not pruned."""
    below, above = splat(np.int32(first_prefix - 1)), splat(np.int32(first_prefix + len(cursors)))
    document = 0
    for block in range(0, len(ids), 64):
        chosen = np.uint64(0)
        if block + 64 < len(ids):
            for lane in range(0, 64, LANES):
                own, next_one = load(prefixes, block + lane), load(prefixes, block + lane + 1)
                chosen |= bitmask((own > below) & (own < above) & (next_one > splat(np.int32(-1)))) << np.uint64(lane)
        else:
            for lane in range(len(ids) - 1 - block):
                is_ours = 0 <= prefixes[block + lane] - first_prefix < len(cursors) and prefixes[block + lane + 1] >= 0
                chosen |= np.uint64(is_ours) << np.uint64(lane)
        while offsets[document + 1] <= block:
            document += 1
        while chosen:
            position = np.uint64(block) + trailing_zeros(chosen)
            chosen &= chosen - np.uint64(1)
            while offsets[np.uint64(document + 1)] <= np.int64(position):
                document += 1
            bucket = np.uint64(prefixes[position] - first_prefix)
            record = np.uint64(cursors[bucket])
            cursors[bucket] += 1
            records[record, _POSITION] = position
            records[record, _WORD] = ids[position + np.uint64(length)]
            records[record, _DOCUMENT] = document + 1


@kernel
def _count_followers(
    records: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    first_prefix: int,
    min_df: int,
    table: np.ndarray,
    followers: np.ndarray,
    found: np.ndarray,
) -> int:
    """Write the new nodes as the four rows of a Level, and replace each record's word by its node, or by END."""
    size = 0
    for bucket in range(len(ends)):
        start, end = np.uint64(starts[bucket]), np.uint64(ends[bucket])
        distinct = 0
        for record in range(start, end):
            word, document = np.uint32(records[record, _WORD]), records[record, _DOCUMENT]
            followers[np.uint64(distinct)] = word
            distinct += table[word, _COUNT] == 0
            table[word, _COUNT] += 1
            table[word, _DF] += table[word, _LAST_DOCUMENT] != document
            table[word, _LAST_DOCUMENT] = document

        frequent = 0
        for follower in range(distinct):
            word = followers[np.uint64(frequent)] = followers[follower]
            is_frequent = table[word, _DF] >= min_df
            frequent += is_frequent
            table[word, _COUNT] *= is_frequent
            table[word, _DF] *= is_frequent
            table[word, _LAST_DOCUMENT] = 0
            table[word, _NODE] = END
        if frequent > 1:
            sort_run(followers, np.int64(0), np.int64(frequent))

        for follower in range(frequent):
            word, node = followers[follower], np.uint64(size + follower)
            found[0, node] = first_prefix + bucket
            found[1, node] = word
            found[2, node] = table[word, _COUNT]
            found[3, node] = table[word, _DF]
            table[word, _COUNT] = table[word, _DF] = 0
            table[word, _NODE] = node
        size += frequent
        for record in range(start, end):
            records[record, _WORD] = table[np.uint32(records[record, _WORD]), _NODE]
    return size


@kernel
def _write_nodes(records: np.ndarray, starts: np.ndarray, ends: np.ndarray, first_node: int, nodes: np.ndarray) -> None:
    for bucket in range(len(ends)):
        for record in range(starts[bucket], ends[bucket]):
            if record + 24 < len(records):
                prefetch(nodes, records[np.uint64(record + 24), _POSITION])
            node = records[np.uint64(record), _WORD]
            nodes[np.uint32(records[np.uint64(record), _POSITION])] = (first_node + node) | node >> 31
