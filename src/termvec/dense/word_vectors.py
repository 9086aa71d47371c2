"""A table of word vectors, trained here or read from a file."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from termvec.dense.scoring import AnalogyScore, PairScore, score_analogies, score_pairs
from termvec.dense.subwords import Subwords
from termvec.dense.vector_files.contents import Contents
from termvec.dense.vector_files.reading import read_vectors
from termvec.dense.vector_files.writing import write_vectors
from termvec.dense.word_list import UnknownWordError, WordList
from termvec.linalg.dense_search import dense_top_k
from termvec.linalg.matrices import as_matrix, unit_rows
from termvec.linalg.sketch import Sketch
from termvec.runtime.errors import InputError, InputTypeError, check_choice, check_integer
from termvec.runtime.state import State, require
from termvec.tables.paths import PathLike
from termvec.text.strings import Strings

if TYPE_CHECKING:
    import pandas as pd

    from termvec.dense.word_map import WordMap
    from termvec.text.analyzer import Analyzer

Term = str | np.ndarray
Terms = Term | Iterable[Term] | None


class WordVectors:
    """Words and their vectors: `wv["cat"]`, `"cat" in wv`, `len(wv)`, `wv.words` and `wv.vectors`.

    Parameters
    ----------
    words : distinct strings, the most frequent first.
    vectors : a matrix with a row for each word.
    counts : how often each word occurred, if known.
    subwords : fastText's n-gram vectors, which give a vector to words that are not `in` the table.
    analyzer : how the training text became tokens. `DocumentEmbedder` prepares documents the same way.
    rows : if words share vectors, as in a pruned spaCy model, each word's row of `vectors`.
    """

    def __init__(
        self,
        words: Sequence[str] | Strings,
        vectors: Any,
        counts: Any = None,
        subwords: Subwords | None = None,
        analyzer: "Analyzer | None" = None,
        rows: Any = None,
    ) -> None:
        if not isinstance(words, Strings):
            words = list(words)
            if not all(isinstance(word, str) for word in words) or len(set(words)) < len(words):
                raise InputError("The words must be strings, each given once.")
            words = Strings.of(words)
        self._list = WordList(words)
        self._table: np.ndarray = as_matrix(np.asarray(vectors), "vectors")
        self._rows = None if rows is None else np.asarray(rows, np.int32)
        self.counts = None if counts is None else np.asarray(counts, np.int64)
        self.subwords, self.analyzer = subwords, analyzer
        self._check_shapes()

    def _check_shapes(self) -> None:
        count, (height, width) = len(self), self._table.shape
        rows = np.arange(height) if self._rows is None else self._rows
        if not (count and width) or rows.shape != (count,) or not 0 <= rows.min() <= rows.max() < height:
            raise InputError(f"Give a vector for each word; got {count:,} words and a shape of {self._table.shape}.")
        if self.counts is not None and self.counts.shape != (count,):
            raise InputError(f"Give a count for each of the {count:,} words; got a shape of {self.counts.shape}.")
        if self.subwords and self.subwords.vectors.shape[1] != width:
            raise InputError("The vectors of the words and of the subwords differ in size.")

    @classmethod
    def read(cls, path: PathLike, limit: int | None = None, unicode_errors: str = "strict") -> "WordVectors":
        """Read a word2vec, GloVe or fastText file, gzipped or not, or a spaCy model's name or folder.

        `limit` keeps only that many of the first words. `unicode_errors` is what a text file's words get if they
        are not UTF-8: "strict", "replace", "ignore" or "backslashreplace".
        """
        if limit is not None:
            check_integer("limit", limit, 1)
        check_choice("unicode_errors", unicode_errors, ("strict", "replace", "ignore", "backslashreplace"))
        contents = read_vectors(path, limit, unicode_errors)
        return cls(**contents._asdict())

    def write(self, path: PathLike, format: str | None = None) -> None:
        """Write a "word2vec", "word2vec-binary", "glove" or "fasttext" file, gzipped if its name ends in .gz.

        By default .txt and .vec are word2vec's text format, and .bin its binary one. Only "fasttext" keeps subwords.
        """
        write_vectors(Contents(self.words, self.vectors, self.counts, self.subwords), path, format)

    @property
    def words(self) -> list[str]:
        return self._list.words

    @property
    def vectors(self) -> np.ndarray:
        """A float32 row for each word."""
        return self._table if self._rows is None else self._unshared

    @property
    def vector_size(self) -> int:
        return self._table.shape[1]

    def __len__(self) -> int:
        return len(self._list.spellings)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        return word in self._list.place_of

    def __getitem__(self, word: str | Iterable[str]) -> np.ndarray:
        """A copy of a word's vector, or a matrix for several words."""
        if isinstance(word, str):
            if (place := self._list.place_of.get(word)) is not None:
                return self._table[place if self._rows is None else self._rows[place]].copy()
            if self.subwords is None:
                raise UnknownWordError(word, self._list)
            return self.subwords.means(Strings.of([word]))[0]
        if not isinstance(word, Iterable):
            raise InputTypeError(f"Look up a word or a list of words; got {word!r}. For a row, use .vectors[row].")
        return np.array([self[each] for each in word], np.float32).reshape(-1, self.vector_size)

    def __repr__(self) -> str:
        return f"<WordVectors: {len(self):,} words, {self.vector_size} dimensions{', subwords' * bool(self.subwords)}>"

    def spellings(self, typed: str) -> list[str]:
        """The words meant by typing this: itself if known, else its tokens, as `Fish cakes` may be `fish`, `cake`."""
        if typed in self:
            return [typed]
        tokens = (self.analyzer(typed) if self.analyzer else []) or [typed]
        rows = self._list.find(Strings.of(tokens))
        return [self.words[row] if row >= 0 else token for token, row in zip(tokens, rows, strict=True)]

    def similarity(self, first: Term, second: Term) -> float:
        """The cosine of two words or vectors."""
        one, other = unit_rows(np.array([self._vector(first), self._vector(second)]))
        return min(max(float(one @ other), -1.0), 1.0)

    def most_similar(
        self, positive: Terms = None, negative: Terms = None, topn: int = 10, restrict_vocab: int | None = None
    ) -> list[tuple[str, float]]:
        """The `topn` nearest words and their cosines, among the first `restrict_vocab`, the given words left out.

        `positive` and `negative` are each a word, a vector or a list of them, added and subtracted at unit length:
        `most_similar(["king", "woman"], "man")`.
        """
        _, rows, scores = self._nearest([positive], [negative], topn, restrict_vocab)
        return [(self.words[row], score) for row, score in zip(rows.tolist(), scores.tolist(), strict=True)]

    def most_similar_batch(
        self,
        positives: Iterable[Terms],
        negatives: Iterable[Terms] | None = None,
        topn: int = 10,
        restrict_vocab: int | None = None,
    ) -> "pd.DataFrame":
        """`most_similar` for many queries at once, as a table of query (its number), rank (from 1), word and score."""
        import pandas as pd

        if isinstance(positives, str) or isinstance(negatives, str):
            raise InputTypeError("most_similar_batch takes a list of queries. For one, use most_similar.")
        positives = list(positives)
        negatives = [None] * len(positives) if negatives is None else list(negatives)
        if len(negatives) != len(positives):
            raise InputError(f"Give as many negatives as positives; got {len(negatives):,} and {len(positives):,}.")
        queries, rows, scores = self._nearest(positives, negatives, topn, restrict_vocab)
        ranks = np.arange(len(queries)) - np.searchsorted(queries, queries) + 1
        words = self._list.spellings.take(rows).to_arrow().to_pandas()
        return pd.DataFrame({"query": queries, "rank": ranks, "word": words, "score": scores})

    def evaluate_word_analogies(self, path: PathLike, restrict_vocab: int = 300_000) -> AnalogyScore:
        """Score the first `restrict_vocab` words on lines like `man king woman queen`, under `: section` lines."""
        check_integer("restrict_vocab", restrict_vocab, 1)
        return score_analogies(self.words[:restrict_vocab], self.vectors[:restrict_vocab], path)

    def evaluate_word_pairs(self, path: PathLike, restrict_vocab: int = 300_000) -> PairScore:
        """Score the first `restrict_vocab` words on lines of two words and a rating, like `tiger cat 7.35`."""
        check_integer("restrict_vocab", restrict_vocab, 1)
        return score_pairs(self.words[:restrict_vocab], self.vectors[:restrict_vocab], path)

    def map(self, n_words: int = 500) -> "WordMap":
        """The first `n_words` words laid out in two dimensions, which `Report` draws."""
        from termvec.dense.word_map import word_map

        return word_map(self, n_words)

    @cached_property
    def _unit(self) -> np.ndarray:
        return unit_rows(self._table) if self._rows is None else unit_rows(self._table)[self._rows]

    @cached_property
    def _sketch(self) -> Sketch:
        return Sketch(self._unit)

    @cached_property
    def _unshared(self) -> np.ndarray:
        return self._table[self._rows]

    def _table_for(self, tokens: Strings) -> tuple[np.ndarray, np.ndarray]:
        """A matrix that holds the tokens' vectors, and first each token's row in it, or -1."""
        rows = self._list.find(tokens)
        if self._rows is not None:
            rows = np.where(rows < 0, -1, self._rows[rows])
        if self.subwords is None or not len(missing := np.flatnonzero(rows < 0)):
            return rows, self._table
        table = self._table[rows]
        table[missing] = built = self.subwords.means(tokens.take(missing))
        rows = np.arange(len(table))
        rows[missing[~built.any(axis=1)]] = -1
        return rows, table

    def _shares_of(self, tokens: Strings) -> np.ndarray:
        """Each token's share of the training text."""
        if self.counts is None:
            raise InputError('These vectors came without word counts. Use "sif" pooling, fitted on your documents.')
        places = self._list.find(tokens)
        return np.where(places < 0, 0, self.counts[places] / self._total_count)

    @cached_property
    def _total_count(self) -> int:
        return 1 if self.counts is None else max(int(self.counts.sum()), 1)

    def _vector(self, term: Term) -> np.ndarray:
        if not isinstance(term, str):
            try:
                return as_matrix([term], columns=self.vector_size)[0]
            except InputError:
                raise InputError(f"Give a word or {self.vector_size} finite numbers; got {term!r:.60}.") from None
        vector = self[term]
        if term not in self and not vector.any():
            raise UnknownWordError(term, self._list)  # none of its n-grams was ever seen
        return vector

    def _nearest(
        self, positives: Sequence[Terms], negatives: Sequence[Terms], topn: int, restrict_vocab: int | None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The query, row and score of every hit, by query and then best first."""
        check_integer("topn", topn, 1)
        if restrict_vocab is not None:
            check_integer("restrict_vocab", restrict_vocab, 1)
        signed = [
            [(term, sign) for terms, sign in ((positive, 1), (negative, -1)) for term in _listed(terms)]
            for positive, negative in zip(positives, negatives, strict=True)
        ]
        if not all(signed):
            raise InputError("A query is empty. Give at least one word or vector.")
        is_repeat = "_unit" in vars(self)
        queries = np.zeros((len(signed), self.vector_size), np.float32)
        own_rows = np.full((len(signed), max(map(len, signed), default=0)), -1)
        for query, terms in enumerate(signed):
            for place, (term, sign) in enumerate(terms):
                row = own_rows[query, place] = self._list.place_of.get(term, -1) if isinstance(term, str) else -1
                queries[query] += sign * (self._unit[row] if row >= 0 else unit_rows(self._vector(term)[None])[0])
        queries, k = unit_rows(queries), topn + own_rows.shape[1]
        if len(queries) == 1 and is_repeat:  # one call alone would not repay the making of the sketch
            rows, scores = self._sketch.search(queries, k, restrict_vocab)
        else:
            rows, scores = dense_top_k(queries, self._unit[:restrict_vocab], k)
        is_kept = (rows[:, :, None] != own_rows[:, None, :]).all(axis=2) & queries.any(axis=1, keepdims=True)
        is_kept &= is_kept.cumsum(axis=1) <= topn
        return np.nonzero(is_kept)[0], rows[is_kept], scores[is_kept]

    def __sklearn_clone__(self) -> "WordVectors":
        return self

    def __getstate__(self) -> State:
        return {name: value for name, value in vars(self).items() if name not in ("_unit", "_sketch", "_unshared")}

    def _to_state(self) -> State:
        state = {name: getattr(self, name) for name in ("counts", "subwords", "analyzer")}
        return state | {"words": self._list.spellings, "vectors": self._table, "rows": self._rows}

    @classmethod
    def _from_state(cls, state: State) -> "WordVectors":
        from termvec.text.analyzer import Analyzer  # which imports scikit-learn, as reading a vector file need not

        kinds = {"words": Strings, "subwords": Subwords | None, "analyzer": Analyzer | None}
        for name, kind in kinds.items():
            require(isinstance(state[name], kind), f"it has no valid {name}")  # type: ignore[arg-type]
        return cls(**state)


def _listed(terms: Any) -> list[Term]:
    if terms is None:
        return []
    is_vector = isinstance(terms, np.ndarray) and terms.ndim == 1 and terms.dtype.kind in "fiu"
    return [terms] if is_vector or isinstance(terms, str) or not isinstance(terms, Iterable) else list(terms)
