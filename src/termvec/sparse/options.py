"""Checking a Vectorizer's options."""

from collections import Counter
from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np

from termvec.runtime.budget import budget_bytes
from termvec.runtime.errors import InputError, InputTypeError, check_choice, check_integer, warn
from termvec.sparse.grams import MAX_NGRAM_LENGTH, UNITS, Grams
from termvec.sparse.hashing import MAX_FEATURES
from termvec.sparse.weighting import NORMS

Options = Any  # a Vectorizer, or a namespace of its parameters

WEIGHTINGS = ("binary", "count", "tf", "tfidf", "tfidf-textbook", "bm25")
IDF_WEIGHTINGS = ("tfidf", "tfidf-textbook", "bm25")
MAX_FEATURES_WITH_IDF = 2**28


def check_options(options: Options) -> None:
    check_choice("weighting", options.weighting, WEIGHTINGS)
    check_choice("norm", options.norm, ("auto", *NORMS))
    check_choice("sublinear_tf", options.sublinear_tf, (True, False, np.True_, np.False_))
    grams_of(options)
    dtype_of(options)
    for name in ("min_df", "max_df"):
        bound = getattr(options, name)
        is_valid = isinstance(bound, Real) and float(bound) >= 0 and (isinstance(bound, Integral) or float(bound) <= 1)
        if not is_valid or isinstance(bound, bool):
            raise InputError(f"{name} must be a whole number of documents, or a share from 0.0 to 1.0; got {bound!r}.")
    if options.max_features is not None:
        check_integer("max_features", options.max_features, 1)
    if options.max_memory is not None:
        budget_bytes(options.max_memory)
    if options.n_features is not None:
        highest = MAX_FEATURES_WITH_IDF if options.weighting in IDF_WEIGHTINGS else MAX_FEATURES
        check_integer("n_features", options.n_features, 1, highest)
        if options.vocabulary is not None or prunes(options):
            raise InputError(
                "n_features hashes terms and keeps no vocabulary, so it cannot go with vocabulary, min_df, max_df or "
                "max_features. Leave out one or the other."
            )


def warn_of_likely_slips(options: Options) -> None:
    if isinstance(options.max_df, Integral) and options.max_df == 1:
        message = "max_df=1 keeps only terms found in a single document. For no upper limit, write max_df=1.0."
        warn(message)


def warn_of_unmatchable(terms: list[str], grams: Grams, lowercase: bool) -> None:
    def is_unmatchable(term: str) -> bool:
        has_other_length = grams.unit == "word" and not grams.shortest <= term.count(" ") + 1 <= grams.longest
        return has_other_length or (lowercase and term != term.lower())

    if found := list(filter(is_unmatchable, terms)):
        warn(
            f"No text can match {len(found):,} of the vocabulary's terms, such as {found[0]!r}. Write them in lower "
            "case, and make ngram_range cover their numbers of words."
        )


def prunes(options: Options) -> bool:
    keeps_rare = options.min_df <= (1 if isinstance(options.min_df, Integral) else 0)
    keeps_common = not isinstance(options.max_df, Integral) and options.max_df == 1
    return not (keeps_rare and keeps_common and options.max_features is None)


def grams_of(options: Options) -> Grams:
    check_choice("unit", options.unit, UNITS)
    if not isinstance(options.ngram_range, tuple | list) or len(options.ngram_range) != 2:
        raise InputError(f"ngram_range must be a pair such as (1, 2); got {options.ngram_range!r}.")
    shortest, longest = options.ngram_range
    check_integer("The start of ngram_range", shortest, 1, MAX_NGRAM_LENGTH)
    check_integer("The end of ngram_range", longest, shortest, MAX_NGRAM_LENGTH)
    return Grams(options.unit, int(shortest), int(longest))


def norm_of(options: Options) -> str | None:
    if options.norm != "auto":
        return options.norm
    return "l2" if options.weighting == "tfidf" else None


def dtype_of(options: Options) -> np.dtype:
    try:
        dtype = np.dtype(options.dtype)
    except TypeError as error:
        raise InputError(f'dtype must be a NumPy type such as "float32"; got {options.dtype!r}.') from error
    is_whole = options.weighting in ("binary", "count") and not options.sublinear_tf and norm_of(options) is None
    holds_counts = dtype.kind in "iu" or (dtype.kind == "b" and options.weighting == "binary")
    if dtype not in (np.float32, np.float64) and not (is_whole and holds_counts):
        raise InputError(f'dtype {dtype} cannot hold these "{options.weighting}" weights. Use float32 or float64.')
    return dtype


def fixed_terms(vocabulary: Any) -> list[str]:
    """The terms in column order: a set is sorted, and a mapping gives each term's column."""
    if isinstance(vocabulary, str) or not isinstance(vocabulary, Iterable):
        raise InputTypeError(f"vocabulary must be a list of terms, not {type(vocabulary).__name__}.")
    terms = list(vocabulary)
    if not terms or not all(isinstance(term, str) for term in terms):
        raise InputError("vocabulary must hold at least one term, and only strings.")
    if isinstance(vocabulary, Mapping):
        if set(vocabulary.values()) != set(range(len(terms))):
            raise InputError(f"The columns in vocabulary must be 0 to {len(terms) - 1}, each once.")
        return sorted(terms, key=vocabulary.__getitem__)
    if len(set(terms)) < len(terms):
        raise InputError(f"vocabulary holds {Counter(terms).most_common(1)[0][0]!r} more than once. Remove the copies.")
    return sorted(terms) if isinstance(vocabulary, set | frozenset) else terms
