"""Random text that is rich in the characters scanners get wrong."""

import numpy as np
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

AWKWARD = (
    *"aAbBz019_ \t\n\r\x00\x1c\x85\xa0\u2003\u200b.,'’!-:",
    *"éÉßİıΣσςΟΑ™ﬁ´½²\u0301\u0323\u0345\u212a\u023a\ufdfa𝒜中文がか\u3099한कि्กิ👍\U0001f3fd\u200d\ufe0f",
    *("  ", "the ", "of ", "and ", "red ", "fox ", "Fox", "ΟΔΟΣ", "\n\n", "abcdefghijklmnop", "x" * 70, "ab cd " * 12),
)


def seeded(examples):
    return settings(
        max_examples=examples, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
    )


def texts(surrogates=False):
    anything = st.characters(exclude_categories=() if surrogates else ("Cs",))
    pieces = st.one_of(*[st.sampled_from(AWKWARD + ("\ud800",) * surrogates)] * 2, st.sampled_from(AWKWARD), anything)
    return st.lists(pieces, max_size=25).map("".join)


def ngram_ranges(lowest=1, highest=4):
    return st.lists(st.integers(lowest, highest), min_size=2, max_size=2).map(lambda pair: tuple(sorted(pair)))


def zipf_documents(count, words, seed=0):
    """Documents with a long tail of rare words, for the paths that only larger input takes."""
    random = np.random.default_rng(seed)
    return [" ".join(f"w{rank}" for rank in random.zipf(1.3, random.integers(2 * words))) for _ in range(count)]
