"""A fitted vocabulary, both as scikit-learn's dict and as the engine's trie. Each is made when first needed."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from termvec.runtime.errors import InputError
from termvec.sklearn.scanning import Scan
from termvec.sparse.bags import BagSource, ngram_bags
from termvec.sparse.grams import Grams
from termvec.sparse.vocabulary import Vocabulary
from termvec.text.stream import END
from termvec.text.strings import Strings


class WatchedDict(dict[Any, Any]):
    """A dict that notes when it is edited, so that the trie is rebuilt only then."""

    edited = True

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


def _noting_edit(method: Any) -> Any:
    def edit(self: WatchedDict, *args: Any, **kwargs: Any) -> Any:
        self.edited = True
        return method(self, *args, **kwargs)

    return edit


for _name in ("__setitem__", "__delitem__", "__ior__", "clear", "pop", "popitem", "setdefault", "update"):
    setattr(WatchedDict, _name, _noting_edit(getattr(dict, _name)))


class Columns:
    def __init__(self, terms: Mapping[Any, int] | Vocabulary, grams: Grams | None = None) -> None:
        self._vocabulary = terms if isinstance(terms, Vocabulary) else None
        self._mapping = None if isinstance(terms, Vocabulary) else WatchedDict(terms)
        self.grams = grams

    def __len__(self) -> int:
        return len(self._vocabulary or () if self._mapping is None else self._mapping)

    def __reduce__(self) -> tuple[Any, ...]:
        return Columns, (self.terms(), self.grams)

    def terms(self) -> Any:
        """What to build an equal object from."""
        return self._vocabulary if self._is_current() and self._vocabulary else dict(self.mapping())

    def mapping(self) -> WatchedDict:
        if self._mapping is None:
            mapping = WatchedDict(zip(self.names(), range(len(self)), strict=True))
            mapping.edited, self._mapping = False, mapping
        return self._mapping

    def names(self) -> list[Any]:
        if self._vocabulary is not None and self._is_current():
            return self._vocabulary.names().to_list()
        return sorted(self.mapping(), key=self.mapping().__getitem__)

    def fit_the_engine(self) -> bool:
        """Whether the terms are strings, with one column each."""
        if self._is_current():
            return self._vocabulary is not None
        mapping = self.mapping()
        return all(isinstance(term, str) for term in mapping) and set(mapping.values()) == set(range(len(mapping)))

    def bags(self, scan: Scan) -> BagSource:
        """A scan of n-grams needs terms that fit the engine; a scan of features does not."""
        if scan.objects is not None or not self.fit_the_engine():
            return self._look_up_in_dict(scan)
        if self._vocabulary is None or not self._is_current() or self.grams != scan.grams:
            self._vocabulary, self.grams = Vocabulary.of_terms(Strings.of(self.names()), scan.grams), scan.grams
            if self._mapping is not None:
                self._mapping.edited = False
        return self._vocabulary.bags(scan.stream, scan.grams)

    def _is_current(self) -> bool:
        return self._mapping is None or not self._mapping.edited

    def _look_up_in_dict(self, scan: Scan) -> BagSource:
        mapping, ids = self.mapping(), scan.stream.ids
        features = scan.stream.words.to_list() if scan.objects is None else scan.objects
        column_of = np.array([*(mapping.get(feature, END) for feature in features), END, END], np.int32)
        if column_of.min() < END or column_of.max() >= len(mapping):
            raise InputError(f"With {len(mapping):,} terms in vocabulary_, columns must be 0 to {len(mapping) - 1:,}.")
        return ngram_bags(scan.stream, scan.grams, lambda start, end: [ids[start:end]], column_of)
