"""Collecting the column of every n-gram in each document."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from termvec.linalg.sorting import LANES, SORT_ROOM
from termvec.runtime.arrays import offsets_of, split_by_size
from termvec.runtime.jit import kernel
from termvec.runtime.simd import load, store
from termvec.runtime.threads import parallel_map
from termvec.sparse.grams import Grams
from termvec.sparse.tally import Bags, Span, Totals, tally
from termvec.text.stream import END, TokenStream

ENTRIES_PER_BATCH = 1 << 18
AS_IS = np.empty(0, np.int32)

# Given a range of positions, yields for n = 1, 2, ... what the n-gram starting at each of them is, or END.
Levels = Callable[[int, int], Iterable[np.ndarray]]


class BagSource(NamedTuple):
    """Makes the bags of any span of documents. They hold at most `bound` entries in all."""

    bags_of: Callable[[Span], Bags]
    spans: list[Span]
    bound: int

    def tally(self, columns: int) -> Totals:
        return tally(self.bags_of, self.spans, columns)


def ngram_bags(stream: TokenStream, grams: Grams, levels: Levels, column_of: np.ndarray) -> BagSource:
    """`column_of` translates what `levels` yields into columns, or END, and ends with two more ENDs; or is AS_IS."""
    most = grams.longest - grams.shortest + 1

    def bags_of(span: Span) -> Bags:
        offsets = stream.offsets[span[0] : span[1] + 1]
        starts, ends = np.empty((2, len(offsets) - 1), np.int64)
        room, longest = _make_room(offsets, grams.shortest, grams.longest, starts, ends)
        entries = np.empty(room, np.int32)
        for length, nodes in zip(range(1, longest + 1), levels(offsets[0], offsets[-1]), strict=False):
            if length >= grams.shortest or grams.unit == "char_wb":
                _gather(nodes, offsets, length, length < grams.shortest, column_of, entries, ends)
        return Bags(entries, starts, ends)

    bound = len(stream.ids) * most
    if most > 4:
        bound = int(np.minimum(lengths := np.diff(stream.offsets), most) @ lengths)
    return BagSource(bags_of, split_by_size(stream.offsets, ENTRIES_PER_BATCH // min(most, 8)), bound)


def word_bags(stream: TokenStream, of_words: BagSource) -> BagSource:
    """The bags of documents in which each word brings a bag of its own, as it brings its characters' n-grams."""
    parts = parallel_map(of_words.bags_of, of_words.spans)
    items, item_starts, item_ends = parts[0]
    if not len(items):
        items = np.empty(SORT_ROOM, np.int32)
    if len(parts) > 1:
        shifts = offsets_of(np.array([len(part.entries) for part in parts]))
        items = np.concatenate([part.entries for part in parts])
        item_starts = np.concatenate([part.starts + shift for part, shift in zip(parts, shifts, strict=False)])
        item_ends = np.concatenate([part.ends + shift for part, shift in zip(parts, shifts, strict=False)])
    ranges = np.zeros((len(item_starts) + 2, 2), np.int64)  # the last two are for GAP and END
    ranges[:-2, 0], ranges[:-2, 1] = item_starts, item_ends - item_starts
    places = np.empty(len(stream.offsets), np.int64)
    _place_word_bags(stream.ids, stream.offsets, ranges, places)

    def bags_of(span: Span) -> Bags:
        starts = places[span[0] : span[1] + 1] - places[span[0]]
        entries = np.empty(starts[-1], np.int32)
        _join_word_bags(stream.ids, stream.offsets[span[0] : span[1] + 1], ranges, items, entries)
        return Bags(entries, starts[:-1], starts[1:] - SORT_ROOM)

    return BagSource(bags_of, split_by_size(places, ENTRIES_PER_BATCH), places[-1])


def column_table(nodes: np.ndarray, node_count: int) -> np.ndarray:
    """The `column_of` for which column i is node `nodes[i]`."""
    table = np.full(node_count + 2, END, np.int32)
    table[nodes] = np.arange(len(nodes), dtype=np.int32)
    return table


@kernel
def _make_room(
    offsets: np.ndarray, shortest: int, longest: int, starts: np.ndarray, ends: np.ndarray
) -> tuple[int, int]:
    """Lay out empty bags, each with room to spare for sorting. Returns their size and the longest n possible."""
    room = deepest = 0
    for document in range(len(starts)):
        starts[document] = ends[document] = room
        tokens = offsets[document + 1] - offsets[document] - 1
        depth = tokens if tokens < longest else longest
        room += tokens * (depth - shortest + 1 if depth > shortest else 1) + SORT_ROOM
        deepest = depth if depth > deepest else deepest
    return room, deepest


@kernel
def _gather(
    nodes: np.ndarray,
    offsets: np.ndarray,
    length: int,
    whole_only: bool,
    column_of: np.ndarray,
    entries: np.ndarray,
    ends: np.ndarray,
) -> None:
    """Add the n-grams of one length to the bags: if `whole_only`, just those that are a whole document."""
    for document in range(len(ends)):
        first, last = offsets[document] - offsets[0], offsets[document + 1] - offsets[0] - length
        if whole_only and last - first != 1:
            continue
        end = ends[document]
        for position in range(first, last):
            column = nodes[np.uint64(position)]
            if len(column_of):
                column = column_of[column]
            entries[np.uint64(end)] = column
            end += column != END
        ends[document] = end


@kernel
def _place_word_bags(ids: np.ndarray, offsets: np.ndarray, ranges: np.ndarray, places: np.ndarray) -> None:
    place = places[0] = 0
    for document in range(len(offsets) - 1):
        for position in range(offsets[document], offsets[document + 1]):
            place += ranges[ids[np.uint64(position)], 1]
        places[document + 1] = place = place + SORT_ROOM


@kernel
def _join_word_bags(
    ids: np.ndarray, offsets: np.ndarray, ranges: np.ndarray, items: np.ndarray, entries: np.ndarray
) -> None:
    end = 0
    for document in range(len(offsets) - 1):
        for position in range(offsets[document], offsets[document + 1]):
            start, size = ranges[ids[np.uint64(position)], 0], ranges[ids[np.uint64(position)], 1]
            store(entries, end, load(items, start))  # two vectors hold most bags, so the loop is seldom entered
            store(entries, end + LANES, load(items, start + LANES))
            for offset in range(SORT_ROOM, size, LANES):
                store(entries, end + offset, load(items, start + offset))
            end += size
        end += SORT_ROOM
