"""Word vectors laid out in two dimensions, for a report."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import pandas as pd

from termvec.linalg.layout import layout
from termvec.runtime.errors import check_integer

if TYPE_CHECKING:
    from termvec.dense.word_vectors import WordVectors

MOST_WORDS = 10_000


@dataclass
class WordMap:
    """`table` has the word, x, y and (if known) count of the most frequent of `n_words` words."""

    table: pd.DataFrame
    n_words: int
    vector_size: int
    loss: list[float] = field(default_factory=list)


def word_map(wv: "WordVectors", n_words: int = 500) -> WordMap:
    """Place the words by t-SNE, which keeps neighbours together. Long distances mean little."""
    check_integer("n_words", n_words, 1, MOST_WORDS)
    points = layout(wv.vectors[:n_words])
    table = pd.DataFrame({"word": wv.words[:n_words], "x": points[:, 0], "y": points[:, 1]})
    if wv.counts is not None:
        table["count"] = wv.counts[:n_words]
    return WordMap(table, len(wv), wv.vector_size)
