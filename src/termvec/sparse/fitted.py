"""What a Vectorizer has learnt, and the matrices that follow from it."""

from functools import cached_property
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from termvec.runtime.errors import InputError
from termvec.sparse import options
from termvec.sparse.bags import BagSource
from termvec.sparse.hashing import hashed_bags
from termvec.sparse.matrix import build_matrix
from termvec.sparse.tally import Totals
from termvec.sparse.vocabulary import Vocabulary
from termvec.sparse.weighting import Weighting, bm25_idf, textbook_idf, tfidf_idf
from termvec.text.analyzer import Analyzer
from termvec.text.stream import TokenStream


class Statistics(NamedTuple):
    """All that fitting learns. Hashing has no vocabulary, and has totals only where it needs an idf."""

    vocabulary: Vocabulary | None
    totals: Totals | None
    documents: int
    total_length: int  # of all documents, in terms before pruning; counted only for BM25


class FittedVectorizer:
    """A Vectorizer's options as they were at fit, with what it learnt."""

    def __init__(self, params: dict[str, Any], analyzer: Analyzer, statistics: Statistics) -> None:
        self.params = params
        self.analyzer = analyzer
        self.statistics = statistics
        self.options = SimpleNamespace(**params)
        self.grams = options.grams_of(self.options)
        self.dtype = options.dtype_of(self.options)
        self.columns = int(params["n_features"] if statistics.vocabulary is None else len(statistics.vocabulary))

    def transform(self, documents: Any) -> Any:
        stream = self.analyzer.scan(documents, self.grams.unit)
        return self.matrix(stream, self.bags(stream))

    def bags(self, stream: TokenStream) -> BagSource:
        if self.statistics.vocabulary is None:
            return hashed_bags(stream, self.grams, self.columns)
        return self.statistics.vocabulary.bags(stream, self.grams)

    def matrix(self, stream: TokenStream, bags: BagSource) -> Any:
        lengths = self.grams.lengths(stream) if self.weighting.needs_lengths else None
        return build_matrix(bags, self.columns, self.dtype, self.weighting, lengths)

    def named_vocabulary(self) -> Vocabulary:
        if self.statistics.vocabulary is None:
            raise NoNamesError("A hashing Vectorizer keeps no terms. Leave out n_features to get them.")
        return self.statistics.vocabulary

    @cached_property
    def columns_by_term(self) -> dict[str, int]:
        return dict(zip(self.named_vocabulary().names().to_list(), range(self.columns), strict=True))

    @cached_property
    def weighting(self) -> Weighting:
        name, (_, totals, documents, total_length) = self.options.weighting, self.statistics
        idf = None
        if totals and name in options.IDF_WEIGHTINGS:
            formula = {"tfidf": tfidf_idf, "tfidf-textbook": textbook_idf, "bm25": bm25_idf}[name]
            if documents < self.columns:  # then a table by df is less work
                idf = formula(np.arange(documents + 1), documents).astype(self.dtype).take(totals.df)
            else:
                idf = formula(totals.df, documents).astype(self.dtype)
        return Weighting(
            binary=name == "binary",
            sublinear=self.options.sublinear_tf and name != "binary",
            by_length=name in ("tf", "tfidf-textbook"),
            bm25_mean_length=total_length / documents if name == "bm25" else None,
            idf=idf,
            norm=options.norm_of(self.options),
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return FittedVectorizer, (self.params, self.analyzer, self.statistics)


class NoNamesError(InputError, AttributeError):
    """Hashed columns have no terms."""
