"""Learning a vocabulary from a stream of tokens."""

from typing import NamedTuple

import numpy as np

from termvec.runtime.errors import InputError
from termvec.sparse.bags import BagSource, column_table, ngram_bags, word_bags
from termvec.sparse.counting import count_ngrams
from termvec.sparse.grams import Grams
from termvec.sparse.selection import Selection
from termvec.sparse.tally import Totals
from termvec.sparse.trie import Trie
from termvec.sparse.vocabulary import SINGLE_TOKENS, Vocabulary
from termvec.text.scanner import characters_of
from termvec.text.stream import TokenStream


class Learnt(NamedTuple):
    """A vocabulary in text order, its terms' totals, and the training documents' bags."""

    vocabulary: Vocabulary
    totals: Totals
    bags: BagSource


class NoTermsError(InputError):
    """The documents hold no n-gram at all."""


def learn_vocabulary(stream: TokenStream, grams: Grams, selection: Selection) -> Learnt:
    """For "word" and "char", the stream's words must be sorted."""
    separator: str | None = grams.separator
    if grams.are_ambiguous(stream.words):
        stream, grams, separator = grams.spell_out(stream).sort_words(), SINGLE_TOKENS, None
    in_words = grams.unit == "char_wb"
    counted = characters_of(stream.words, pad=True) if in_words else stream
    if in_words:  # what is rare among distinct words may be common in the text
        counts = count_ngrams(counted, grams.longest)
    else:
        counts = count_ngrams(counted, grams.longest, selection.min_df, grams.shortest)
    node_count = len(counts.lengths)

    def bags(nodes: np.ndarray) -> BagSource:
        source = counted_bags(counted, counts.nodes, grams, column_table(nodes, node_count))
        return word_bags(stream, source) if in_words else source

    totals = bags(np.arange(node_count)).tally(node_count) if in_words else counts.totals
    is_term = totals.df > 0 if in_words else (totals.df > 0) & (counts.lengths >= grams.shortest)
    if not is_term.any() and not grams.lengths(stream).any():
        raise NoTermsError("empty vocabulary; perhaps the documents only contain stop words")
    nodes = choose_nodes(counts.trie, totals, is_term, selection)
    indices = nodes.astype(np.intp)  # with which NumPy indexes twice as fast
    return Learnt(Vocabulary(*counts.trie.keep_only(nodes), separator), totals.take(indices), bags(indices))


def choose_nodes(trie: Trie, totals: Totals, is_term: np.ndarray, selection: Selection) -> np.ndarray:
    """The node for each column."""
    return selection.most_frequent(trie.in_text_order(selection.within_bounds(totals.df, is_term)), totals)


def counted_bags(stream: TokenStream, levels: list[np.ndarray], grams: Grams, column_of: np.ndarray) -> BagSource:
    """The bags of a stream whose n-grams' nodes are known from counting it."""
    return ngram_bags(
        stream, grams.at_most(len(levels)), lambda start, end: (nodes[start:end] for nodes in levels), column_of
    )
