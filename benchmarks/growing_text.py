"""Any amount of made-up text whose vocabulary keeps growing, as that of real text does.

Words follow Zipf's law in two regimes, with an endless tail, and half of them depend on the word before.
"""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

SPELLINGS = 1 << 22
COMMON_WORDS, COMMON_SHARE, TAIL_EXPONENT = 10_000, 0.92, 0.7
SENTENCE_WORDS, DOCUMENT_WORDS = 18, 150
BLOCK_WORDS = 1 << 19


def write_parts(folder, parts, part_bytes):
    """Parquet files with a column `text`. Returns their paths, and the bytes of text in each."""
    words = _spellings()

    def write(number):
        random, blocks = np.random.default_rng(number), []
        while sum(block.nbytes for block in blocks) < part_bytes * 1.01:
            blocks.append(_documents(words, random))
        texts = pa.chunked_array(blocks)
        ends = np.cumsum(pc.binary_length(texts).to_numpy())
        rows = int(np.searchsorted(ends, part_bytes)) + 1
        path = folder / f"part-{number:03}.parquet"
        pq.write_table(pa.table({"text": texts[:rows]}), path, row_group_size=10_000, use_dictionary=False)
        return path, int(ends[rows - 1])

    with ThreadPoolExecutor(2) as pool:
        return tuple(zip(*pool.map(write, range(parts)), strict=True))


def _spellings():
    """Rarer words have more syllables. The first is the mark that ends a sentence."""
    syllables = pa.array([consonant + vowel for consonant in "bdfgklmnprst" for vowel in "aeiou"] + [""])
    ranks, base = np.arange(SPELLINGS), len(syllables) - 1
    digits = [np.where(ranks >= base**place, ranks // base**place % base, base) for place in range(4)]
    words = pc.binary_join_element_wise(*map(syllables.take, digits), "n", "")
    return pa.concat_arrays([pa.array(["!"]), words[1:]])


def _documents(words, random):
    ranks = _ranks(random.random(BLOCK_WORDS))
    for first in (1, 2):
        followers = np.arange(first, BLOCK_WORDS, 2)[random.random((BLOCK_WORDS - first + 1) // 2) < 0.5]
        choice = random.geometric(0.4, len(followers))
        ranks[followers] = _ranks((ranks[followers - 1] * 0.6180339887 + choice * 0.4142135624) % 1)
    ranks[random.integers(BLOCK_WORDS, size=BLOCK_WORDS // SENTENCE_WORDS)] = 0
    offsets = np.unique(np.r_[0, random.integers(BLOCK_WORDS, size=BLOCK_WORDS // DOCUMENT_WORDS), BLOCK_WORDS])
    return pc.binary_join(pa.ListArray.from_arrays(offsets.astype(np.int32), words.take(ranks)), " ")


def _ranks(quantiles):
    ranks = np.exp(quantiles * (np.log(COMMON_WORDS / 2) / COMMON_SHARE)) * 2 - 1
    rare = np.flatnonzero(quantiles > COMMON_SHARE)
    ranks[rare] = COMMON_WORDS * ((1 - quantiles[rare]) / (1 - COMMON_SHARE)) ** (-1 / TAIL_EXPONENT) % SPELLINGS
    return ranks.astype(np.int32)
