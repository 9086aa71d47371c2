"""Fitting under a Vectorizer's options: on all documents at once, or from the merged tables of several pieces."""

from collections.abc import Iterable
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from termvec.runtime.errors import InputError
from termvec.sparse import options
from termvec.sparse.bags import BagSource
from termvec.sparse.fitted import FittedVectorizer, Statistics
from termvec.sparse.grams import Grams
from termvec.sparse.learning import NoTermsError, learn_vocabulary
from termvec.sparse.matrix import build_matrix
from termvec.sparse.selection import Selection
from termvec.sparse.tally import Totals
from termvec.sparse.term_table import TermTable
from termvec.sparse.vocabulary import Vocabulary
from termvec.sparse.weighting import Weighting
from termvec.text.analyzer import Analyzer
from termvec.text.corpus import sorted_tokens
from termvec.text.stream import GAP, TokenStream
from termvec.text.strings import Strings

MAX_DOCUMENTS = 2**31 - 1
_COLUMNS_PER_ENTRY = 4  # with more columns than this, sorting a piece's entries is less work than a table of them all


class Extent(NamedTuple):
    """How much text was seen. The last two, which say why no term was found, are set only where none was."""

    documents: int = 0
    total_length: int = 0
    has_tokens: bool = False
    has_gaps: bool = False

    @staticmethod
    def of(stream: TokenStream, grams: Grams) -> "Extent":
        if total_length := int(grams.lengths(stream).sum()):
            return Extent(stream.document_count, total_length)
        return Extent(stream.document_count, 0, bool((stream.ids >= 0).any()), bool((stream.ids == GAP).any()))

    @staticmethod
    def sum(extents: Iterable["Extent"]) -> "Extent":
        documents, lengths, has_tokens, has_gaps = zip(Extent(), *extents, strict=True)
        if sum(documents) > MAX_DOCUMENTS:
            raise InputError(f"{sum(documents):,} documents are over the limit of {MAX_DOCUMENTS:,}. Fit on a sample.")
        return Extent(sum(documents), sum(lengths), any(has_tokens), any(has_gaps))


class Learner:
    """A Vectorizer's checked options, with the analyzer and any vocabulary that they fix."""

    def __init__(self, params: dict[str, Any], analyzer: Analyzer) -> None:
        self.options = SimpleNamespace(**params)
        self.analyzer = analyzer
        self.grams = options.grams_of(self.options)
        self.vocabulary = None
        if params["vocabulary"] is not None:
            terms = options.fixed_terms(params["vocabulary"])
            options.warn_of_unmatchable(terms, self.grams, analyzer.lowercase)
            self.vocabulary = Vocabulary.of_terms(Strings.of(terms), self.grams)

    @property
    def learns_terms(self) -> bool:
        return self.vocabulary is None and self.options.n_features is None

    def scan(self, documents: Any) -> TokenStream:
        return sorted_tokens(documents, self.analyzer, self.grams.unit)

    def unfitted(self) -> FittedVectorizer:
        """The model, for options that leave nothing to learn."""
        return self.model(self.vocabulary, None, Extent())

    def fit(self, documents: Any, transforms: bool) -> tuple[FittedVectorizer, Any]:
        """The model for documents that fit in memory and, if it `transforms` them, their matrix."""
        stream = self.scan(documents)
        extent = Extent.of(stream, self.grams) if self.options.weighting == "bm25" else Extent(stream.document_count)
        try:
            vocabulary, totals, bags = self._learn(stream, self.selection(extent))
        except NoTermsError:
            raise self._no_terms_error(Extent.of(stream, self.grams)) from None
        fitted = self.model(vocabulary, totals, extent)
        return fitted, fitted.matrix(stream, bags) if transforms else None

    def count(self, stream: TokenStream) -> TermTable:
        """Every term in one piece of the documents: spelled, or by column number where the columns are fixed."""
        if self.learns_terms:
            try:
                return self.table_of(*learn_vocabulary(stream, self.grams, Selection())[:2])
            except NoTermsError:
                return TermTable.empty()
        if not (columns := self._tallied_columns):
            return TermTable.empty()
        bags = self.unfitted().bags(stream)
        if columns < _COLUMNS_PER_ENTRY * bags.bound:
            return self.table_of(self.vocabulary, bags.tally(columns))
        counts = build_matrix(bags, columns, np.dtype(np.int32), Weighting())
        keys, places, df = np.unique(counts.indices.astype(np.int64), return_inverse=True, return_counts=True)
        return TermTable(keys, Totals(np.bincount(places, counts.data).astype(np.int64), df.astype(np.int32)))

    def table_of(self, vocabulary: Vocabulary | None, totals: Totals | None) -> TermTable:
        if totals is None:
            return TermTable.empty()
        if self.learns_terms and vocabulary is not None:
            return TermTable(vocabulary.names(), totals)
        columns = np.flatnonzero(totals.df)
        return TermTable(columns, totals.take(columns))

    def conclude(self, table: TermTable, extent: Extent) -> FittedVectorizer:
        """The model for the merged results of `count`."""
        selection = self.selection(extent)
        if self.learns_terms:
            self.require_terms(extent)
            in_bounds = selection.within_bounds(table.totals.df, np.ones(len(table), bool))
            table = table.take(selection.most_frequent(np.flatnonzero(in_bounds), table.totals))
            return self.model(Vocabulary.of_terms(table.keys, self.grams), table.totals, extent)
        totals = None
        if columns := self._tallied_columns:
            totals = Totals(np.zeros(columns, np.int64), np.zeros(columns, np.int32))
            totals.count[table.keys], totals.df[table.keys] = table.totals
        return self.model(self.vocabulary, totals, extent)

    def selection(self, extent: Extent) -> Selection:
        if not extent.documents:
            raise InputError("There are no documents to fit on. If they come from an iterator, it is already used up.")
        if not self.learns_terms:
            return Selection()
        return Selection.of(self.options.min_df, self.options.max_df, self.options.max_features, extent.documents)

    def require_terms(self, extent: Extent) -> None:
        if not extent.total_length:
            raise self._no_terms_error(extent)

    def model(self, vocabulary: Vocabulary | None, totals: Totals | None, extent: Extent) -> FittedVectorizer:
        total_length = extent.total_length if self.options.weighting == "bm25" else 0
        statistics = Statistics(vocabulary, totals, extent.documents, total_length)
        return FittedVectorizer(vars(self.options), self.analyzer, statistics)

    @property
    def _tallied_columns(self) -> int:
        """How many fixed columns get totals. Hashed ones need them only for an idf."""
        if self.vocabulary is not None:
            return len(self.vocabulary)
        return self.options.n_features if self.options.weighting in options.IDF_WEIGHTINGS else 0

    def _learn(self, stream: TokenStream, selection: Selection) -> tuple[Vocabulary | None, Totals | None, BagSource]:
        if self.learns_terms:
            return learn_vocabulary(stream, self.grams, selection)
        bags = self.unfitted().bags(stream)
        return self.vocabulary, bags.tally(self._tallied_columns) if self._tallied_columns else None, bags

    def _no_terms_error(self, extent: Extent) -> InputError:
        if extent.has_tokens:
            units = "words" if self.grams.unit == "word" else "characters"
            cause = f"no run of {self.grams.shortest} {units}. Lower ngram_range"
        elif extent.has_gaps:
            cause = 'no word left after stop words, min_length and strip="numbers". Loosen those analyzer options'
        else:
            cause = "no words at all: they are empty or only punctuation. Check that they come from the right column"
        return InputError(f"No terms were found: the documents hold {cause}.")
