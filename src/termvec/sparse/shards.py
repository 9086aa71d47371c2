"""The steps that are run on each shard, a batch of documents kept on disk as token ids.

A shard numbers its own n-grams, as `count_ngrams` would, and learns which node of the whole job's trie each one is.
Both numberings follow the text's order, so a shard's table is a sorted run as it comes from the counting kernel.
Every step reads only what earlier rounds wrote, so one that is run again after a crash gives the same files.
"""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from termvec.sparse.counting import Prefixes, next_level
from termvec.sparse.fitted import FittedVectorizer
from termvec.sparse.learner import Extent, Learner
from termvec.sparse.learning import counted_bags
from termvec.sparse.runs import Run, write_run
from termvec.sparse.tally import Totals, tally_runs
from termvec.sparse.term_table import TermTable, find_sorted
from termvec.tables.spill import spill, spill_array, unspill, unspill_array
from termvec.text.lexicon import Lexicon
from termvec.text.stream import END, TokenStream, translate, translation_table
from termvec.text.strings import Strings

PARENT_SHIFT = 32  # an n-gram's key is its prefix's node, shifted by this, plus its last word's


class Batch(NamedTuple):
    documents: Any
    labels: list[str | None] | None = None


# Takes a shard's name, its matrix and its labels.
Sink = Callable[[str, Any, list[str | None] | None], Any]


class Shard(NamedTuple):
    """`run` holds its n-grams of this `length`; 0 stands for its whole terms, of every length."""

    stem: Path
    extent: Extent
    has_labels: bool
    length: int
    run: Run

    def file(self, kind: str) -> Path:
        return self.stem.with_suffix(f".{kind}")

    def stream(self) -> TokenStream:
        words = Strings.of(unspill(self.file("words"))["values"])
        return TokenStream(unspill_array(self.file("nodes1")), unspill_array(self.file("offsets")), words)


class Kept(NamedTuple):
    """The n-grams of one length that outlived pruning: a Lexicon of words or sorted keys, and the first one's node."""

    keys: Any
    first_node: int


def start_shards(
    part: tuple[int, Iterable[Batch]], learner: Learner, folder: Path, transforms: bool, rows_per_range: int
) -> list[Shard]:
    """Scan each batch, and count its words if it can be counted one length at a time, or else its whole terms."""
    shards, grams = [], learner.grams
    for number, (documents, labels) in enumerate(part[1]):
        stream, stem = learner.scan(documents), folder / f"{part[0]}-{number}"
        by_length = learner.learns_terms and grams.unit != "char_wb" and not grams.are_ambiguous(stream.words)
        table = _count_words(stream) if by_length else learner.count(stream)
        run = write_run(table, stem.with_suffix(".run1"), rows_per_range)
        shard = Shard(stem, Extent.of(stream, grams), labels is not None, int(by_length), run)
        if transforms or (by_length and grams.longest > 1):
            spill_array(shard.file("nodes1"), stream.ids)
            spill_array(shard.file("offsets"), stream.offsets)
            spill_array(shard.file("words"), stream.words.to_arrow())
        if labels is not None:
            spill(shard.file("labels"), {"values": pa.array(labels, pa.large_string())})
        shards.append(shard)
    return shards


def count_whole_terms(shard: Shard, learner: Learner, rows_per_range: int) -> Shard:
    if not shard.length:
        return shard
    return shard._replace(length=0, run=write_run(learner.count(shard.stream()), shard.file("run0"), rows_per_range))


def count_next_length(shard: Shard, kept: Kept, keeps_nodes: bool, rows_per_range: int) -> Shard:
    """Count the n-grams one unit longer whose prefix, suffix and last word were all kept."""
    stream, prefixes, length = shard.stream(), shard.run.read(), shard.length
    job_nodes = _job_nodes(shard, prefixes, kept)
    spill_array(shard.file(f"map{length}"), job_nodes)
    first = len(job_nodes) - len(prefixes)
    if_kept = translation_table(np.arange(len(job_nodes), dtype=np.int32) | job_nodes >> 31)
    ids = _translated(stream.ids, if_kept)
    prefix_nodes = ids if length == 1 else _translated(unspill_array(shard.file(f"nodes{length}")), if_kept)
    counts = prefixes.totals.count * (job_nodes[first:] != END)
    level, nodes = next_level(stream._replace(ids=ids), Prefixes(prefix_nodes, first, counts, length), 1)
    if keeps_nodes:
        spill_array(shard.file(f"nodes{length + 1}"), nodes)
    keys = _translated(level.parent, job_nodes).astype(np.int64)
    keys <<= PARENT_SHIFT
    keys |= _translated(level.word, job_nodes)
    table = TermTable(keys, Totals(*(_narrowed(totals) for totals in (level.count, level.df))))
    return shard._replace(length=length + 1, run=write_run(table, shard.file(f"run{length + 1}"), rows_per_range))


def transform_shard(shard: Shard, fitted: FittedVectorizer, trail: tuple[Kept, np.ndarray] | None, sink: Sink) -> Any:
    """If it was counted by length, the `trail` of the last kept n-grams and each node's column spares all look-ups."""
    stream = shard.stream()
    if trail is None:
        bags = fitted.bags(stream)
    else:
        column_of = translation_table(_translated(_job_nodes(shard, shard.run.read(), trail[0]), trail[1]))
        column_of[-2:] = END
        levels = [unspill_array(shard.file(f"nodes{length + 1}")) for length in range(shard.length)]
        bags = counted_bags(stream, levels, fitted.grams, column_of)
    labels = unspill(shard.file("labels"))["values"].to_pylist() if shard.has_labels else None
    return sink(shard.stem.name, fitted.matrix(stream, bags), labels)


def _count_words(stream: TokenStream) -> TermTable:
    return TermTable(stream.words, tally_runs(stream.ids, stream.offsets, len(stream.words)))


def _job_nodes(shard: Shard, latest: TermTable, kept: Kept) -> np.ndarray:
    """For each of the shard's nodes so far, the job's node, or END if that was pruned."""
    if isinstance(kept.keys, Lexicon):
        return kept.keys.find(latest.keys)
    rows = find_sorted(kept.keys, latest.keys)
    return np.concatenate([unspill_array(shard.file(f"map{shard.length - 1}")), rows + kept.first_node | rows >> 31])


def _narrowed(totals: np.ndarray) -> np.ndarray:
    """Runs are the bulk of what is spilled, and one shard's totals are small."""
    return totals.astype(np.min_scalar_type(totals.max(initial=0)))


def _translated(values: np.ndarray, table: np.ndarray) -> np.ndarray:
    translated = np.empty(len(values), np.int32)
    translate(values.astype(np.int32, copy=False), table, translated)
    return translated
