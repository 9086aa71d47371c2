"""Random choices made while training: which tokens to skip, and which words to contrast a pair with."""

import numpy as np

from termvec.runtime.jit import inline, kernel
from termvec.text.stream import END

CERTAIN = 2**31 - 1  # a chance is an integer out of this


@inline
def random_bits(state: np.ndarray) -> np.uint64:
    """The next 64 bits of the SplitMix64 generator whose state is `state[0]`."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = (state[0] ^ (state[0] >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inline
def below(bits: np.uint64, limit: int) -> np.int64:
    """A number from 0 to `limit - 1`, made from the high half of `bits`."""
    return np.int64(((bits >> np.uint64(32)) * np.uint64(limit)) >> np.uint64(32))


@inline
def happens(bits: np.uint64, chance: int) -> bool:
    """An event with this chance, decided by the low half of `bits`."""
    return bool(np.int64(bits & np.uint64(CERTAIN)) <= chance)


def alias_table(weights: np.ndarray) -> np.ndarray:
    """Walker's table for `draw`. Row i holds the chance of keeping i, and the item to take otherwise."""
    shares = weights * (len(weights) / weights.sum())
    order = np.argsort(shares, kind="stable")
    table = np.column_stack([np.full(len(shares), CERTAIN), np.arange(len(shares))]).astype(np.int32)
    _top_up_rows(shares, order, table)
    return table


@kernel
def _top_up_rows(shares: np.ndarray, rising: np.ndarray, table: np.ndarray) -> None:
    """Fill each row whose share is under 1 from the largest item left, which may then need filling itself."""
    small, large = 0, len(rising) - 1
    while small < large:
        if shares[rising[large]] < 1:
            item = rising[large]
            large -= 1
        else:
            item = rising[small]
            small += 1
        table[item, 0] = min(shares[item], 1.0) * CERTAIN
        table[item, 1] = rising[large]
        shares[rising[large]] -= 1 - shares[item]


@inline
def draw(table: np.ndarray, bits: np.uint64) -> np.int64:
    item = below(bits, len(table))
    return item + (table[item, 1] - item) * (not happens(bits, table[item, 0]))


def keeping_table(ranks: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """For `keep_words`: each token id's rank and its chance of being kept, with rows for GAP and END in front.

    `ranks` is -1 for a token outside the vocabulary, and `chances` holds a probability for each rank.
    """
    by_token = np.where(ranks < 0, -1, np.minimum(chances[ranks], 1) * CERTAIN)
    return np.vstack([(END, -1), (END, CERTAIN), np.column_stack([ranks, by_token])]).astype(np.int32)


@kernel
def keep_words(ids: np.ndarray, table: np.ndarray, state: np.ndarray, kept: np.ndarray, count: int) -> int:
    """Append the ranks of the tokens that survive, and each END, to `kept[:count]`. Returns the new count."""
    for token in ids:
        row = np.uint64(token + 2)
        kept[count] = table[row, 0]
        count += happens(random_bits(state), table[row, 1])
    return count
