"""The gradient step that CBOW, skip-gram and fastText share.

A pair is a source vector and the word it should predict. Work goes a tile at a time: two pairs, each against its own
target and the same five negatives, which fills the registers and makes one vector of scores.

Fetching a random word's row costs more than the arithmetic, so a set of negatives serves one tile in each of four
successive batches. Serving one whole batch instead would push eight overlapping windows the same way at once, which
diverges at learning rates that word2vec is often given.
"""

from typing import Any, NamedTuple

import numpy as np

from termvec.dense.training.lanes import constant, logistic, padded_rows, prefetch_to_write, totals
from termvec.dense.training.sampling import below, draw, random_bits
from termvec.runtime.arrays import aligned_zeros
from termvec.runtime.jit import inline, kernel
from termvec.runtime.simd import (
    FLOAT_LANES,
    REGISTER_LANES,
    load,
    load_register,
    prefetch,
    select,
    splat,
    splat_register,
    store,
    total,
)

BATCH = 8
TILES = BATCH // 2
TOGETHER = 2  # tiles scored before any is updated: enough to hide latency, while their rows stay in the nearest cache
SETS = TILES + 1  # of negatives: one for each tile, and one on its way from memory
HOPELESS = 6.0  # as in gensim, a score this wrong takes no step: chasing it makes high learning rates diverge
GROUP = 5  # negatives in a tile
HALF = FLOAT_LANES // 2  # a tile's lanes: a pair's target, its negatives and two unused; then the other pair's

_LANE = np.tile(np.arange(HALF, dtype=np.float32), 2)
_IS_FIRST_PAIR = np.repeat(np.array([1, 0], np.float32), HALF)


class Batch(NamedTuple):
    """One thread's pairs in waiting, and its scratch space."""

    sources: np.ndarray  # (BATCH,) rows of the source table
    targets: np.ndarray  # (BATCH,) words
    negatives: np.ndarray  # (groups * SETS, FLOAT_LANES) words, laid out as a tile's lanes
    turn: np.ndarray  # (1,) the set that the first tile uses
    steps: np.ndarray  # (TILES, FLOAT_LANES) each tile's scores, then its gradients
    random: np.ndarray  # (1,) the generator's state
    lots: np.ndarray  # (HALF,) random bits for the next negatives, drawn early so that `noise` can be fetched
    loss: np.ndarray  # (2,) the summed loss, and the number of pairs behind it
    means: np.ndarray  # (BATCH, width) CBOW's sources
    moves: np.ndarray  # (BATCH, width) their gradients
    spans: np.ndarray  # (BATCH, 3) the start, centre and stop of their windows

    @classmethod
    def empty(cls, negative: int, size: int) -> "Batch":
        return cls(
            sources=aligned_zeros(BATCH, np.int64),
            targets=aligned_zeros(BATCH, np.int64),
            negatives=aligned_zeros((-(-negative // GROUP) * SETS, FLOAT_LANES), np.int32),
            turn=aligned_zeros(1, np.int64),
            steps=aligned_zeros((TILES, FLOAT_LANES)),
            random=aligned_zeros(1, np.uint64),
            lots=aligned_zeros(HALF, np.uint64),
            loss=aligned_zeros(2, np.float64),
            means=padded_rows(BATCH, size),
            moves=padded_rows(BATCH, size),
            spans=aligned_zeros((BATCH, 3), np.int64),
        )


class Contrast(NamedTuple):
    """What sources are scored against."""

    outputs: np.ndarray  # (words, width)
    noise: np.ndarray  # the alias table that negatives are drawn from
    negative: int
    copied: int  # the first `copied` words have their rows `shift` further on
    shift: int


@kernel
def draw_first_negatives(contrast: Contrast, batch: Batch) -> None:
    for lane in range(HALF):
        batch.lots[lane] = random_bits(batch.random)
    for chosen in range(len(batch.negatives)):
        _draw_negatives(contrast, batch, chosen // SETS, chosen)


@inline
def _draw_negatives(contrast: Contrast, batch: Batch, group: int, chosen: int) -> None:
    """Fill one row of `batch.negatives`."""
    for lane in range(1, 1 + min(GROUP, contrast.negative - group * GROUP)):
        word = draw(contrast.noise, batch.lots[lane])
        batch.lots[lane] = lot = random_bits(batch.random)
        prefetch(contrast.noise, 2 * below(lot, len(contrast.noise)))
        word += contrast.shift * (word < contrast.copied)
        batch.negatives[chosen, lane] = batch.negatives[chosen, HALF + lane] = word


@inline
def descend(sources: np.ndarray, sink: np.ndarray, contrast: Contrast, batch: Batch, count: int, rate: float) -> None:
    """Take a step on the batch's first `count` pairs. Each source's gradient is added to the same row of `sink`."""
    if count % 2:  # the last tile's second pair will carry no weight
        batch.sources[count], batch.targets[count] = batch.sources[count - 1], batch.targets[count - 1]
    tiles, width = (count + 1) // 2, sources.shape[1]
    signs = select(load(_LANE, 0) == constant(0.0), constant(-1.0), constant(1.0))
    loss = constant(0.0)
    for group in range(len(batch.negatives) // SETS):
        incoming = _set_of(batch, group, SETS - 1)
        _draw_negatives(contrast, batch, group, incoming)
        for first in range(0, tiles, TOGETHER):
            together = range(first, min(first + TOGETHER, tiles))
            for tile in together:
                rows, negatives = _rows(batch, group, tile, width)
                store(batch.steps, tile * FLOAT_LANES, _scores(sources, contrast.outputs, rows, negatives))
            for tile in together:
                weights = _weights(batch, group, tile, count, contrast.negative)
                wrongness = signs * load(batch.steps, tile * FLOAT_LANES)
                errors, losses = logistic(wrongness)
                errors = select(wrongness < constant(HOPELESS), errors, constant(0.0))
                store(batch.steps, tile * FLOAT_LANES, errors * signs * weights * constant(-rate))
                loss += losses * weights
            for tile in together:
                rows, negatives = _rows(batch, group, tile, width)
                ahead = _to_fetch(batch.negatives[incoming], tile, width)
                _update(sources, sink, contrast.outputs, rows, negatives, batch.steps[tile], ahead)
    batch.turn[0] = _set_of(batch, 0, 1)
    batch.loss[0] += total(loss)
    batch.loss[1] += count


@inline
def _set_of(batch: Batch, group: int, tile: int) -> int:
    """A tile's row of `batch.negatives`."""
    place = batch.turn[0] + tile
    return group * SETS + place - SETS * (place >= SETS)


@inline
def _rows(batch: Batch, group: int, tile: int, width: int) -> tuple[Any, Any]:
    """Where a tile's two sources and two targets start, and where its negatives do."""
    a, b, words = 2 * tile, 2 * tile + 1, batch.negatives[_set_of(batch, group, tile)]
    return (
        (batch.sources[a] * width, batch.sources[b] * width, batch.targets[a] * width, batch.targets[b] * width),
        (words[1] * width, words[2] * width, words[3] * width, words[4] * width, words[5] * width),
    )


@inline
def _to_fetch(incoming: np.ndarray, tile: int, width: int) -> tuple[int, int]:
    """A tile's share of the five rows on their way from memory: where a whole one starts, and a quarter of the last."""
    return incoming[1 + tile] * width, incoming[GROUP] * width + tile * width // TILES


@inline
def _weights(batch: Batch, group: int, tile: int, count: int, negative: int) -> Any:
    """1 in the lanes that count: the target once, and each negative that was asked for and is not the target."""
    zero, lane, is_first = constant(0.0), load(_LANE, 0), load(_IS_FIRST_PAIR, 0)
    targets = select(
        is_first > zero, splat(np.int32(batch.targets[2 * tile])), splat(np.int32(batch.targets[2 * tile + 1]))
    )
    weights = select(lane > constant(min(GROUP, negative - group * GROUP)), zero, constant(1.0))
    weights = select(load(batch.negatives, _set_of(batch, group, tile) * FLOAT_LANES) == targets, zero, weights)
    weights = select(lane == zero, constant(group == 0), weights)
    return weights if 2 * tile + 1 < count else weights * is_first


@inline
def _scores(sources: np.ndarray, outputs: np.ndarray, rows: Any, negatives: Any) -> Any:
    """A tile's twelve dot products."""
    source_a, source_b, target_a, target_b = rows
    a0 = a1 = a2 = a3 = a4 = a5 = b0 = b1 = b2 = b3 = b4 = b5 = zero = splat_register(np.float32(0))
    for column in range(0, sources.shape[1], REGISTER_LANES):
        a, b = load_register(sources, source_a + column), load_register(sources, source_b + column)
        a0 += a * load_register(outputs, target_a + column)
        b0 += b * load_register(outputs, target_b + column)
        a1, b1 = _accumulate(load_register(outputs, negatives[0] + column), a, b, a1, b1)
        a2, b2 = _accumulate(load_register(outputs, negatives[1] + column), a, b, a2, b2)
        a3, b3 = _accumulate(load_register(outputs, negatives[2] + column), a, b, a3, b3)
        a4, b4 = _accumulate(load_register(outputs, negatives[3] + column), a, b, a4, b4)
        a5, b5 = _accumulate(load_register(outputs, negatives[4] + column), a, b, a5, b5)
    return totals((a0, a1, a2, a3, a4, a5, zero, zero, b0, b1, b2, b3, b4, b5, zero, zero))


@inline
def _accumulate(shared: Any, a: Any, b: Any, sum_a: Any, sum_b: Any) -> tuple[Any, Any]:
    return sum_a + shared * a, sum_b + shared * b


@inline
def _update(
    sources: np.ndarray, sink: np.ndarray, outputs: np.ndarray, rows: Any, negatives: Any, steps: Any, ahead: Any
) -> None:
    """Move a tile's sources along its output rows, and those rows along the sources.

    The rows `ahead` are fetched a little at each step, since asking for them all at once stalls the core.
    """
    source_a, source_b, target_a, target_b = rows
    steps_a = (steps[0], steps[1], steps[2], steps[3], steps[4], steps[5])
    steps_b = (steps[8], steps[9], steps[10], steps[11], steps[12], steps[13])
    for column in range(0, sources.shape[1], FLOAT_LANES):
        a, b = load(sources, source_a + column), load(sources, source_b + column)
        prefetch_to_write(outputs, ahead[0] + column)
        prefetch_to_write(outputs, ahead[1] + column // TILES)
        step_a, step_b, output = splat(steps_a[0]), splat(steps_b[0]), load(outputs, target_a + column)
        move_a, moved = step_a * output, output + step_a * a
        if target_b != target_a:  # in skip-gram they are mostly the same
            store(outputs, target_a + column, moved)
            output = moved = load(outputs, target_b + column)
        store(outputs, target_b + column, moved + step_b * b)
        move_b = step_b * output
        for index in range(GROUP):
            step_a, step_b = splat(steps_a[index + 1]), splat(steps_b[index + 1])
            output = load(outputs, negatives[index] + column)
            store(outputs, negatives[index] + column, output + step_a * a + step_b * b)
            move_a, move_b = _accumulate(output, step_a, step_b, move_a, move_b)
        store(sink, source_a + column, load(sink, source_a + column) + move_a)
        store(sink, source_b + column, load(sink, source_b + column) + move_b)
