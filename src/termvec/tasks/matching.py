"""Fuzzy joins between lists of names, titles or addresses."""

from typing import Any

import numpy as np
import pandas as pd

from termvec.linalg.cosine import best_cosines, check_limits
from termvec.linalg.hits import Hits
from termvec.sparse.vectorizer import Vectorizer
from termvec.tasks.vectorizing import check_vectorizer, fit_and_vectorize, read_once
from termvec.text.analyzer import Analyzer
from termvec.text.corpus import Corpus, analyzer_for
from termvec.text.documents import Documents

SPELLING: dict[str, Any] = {"unit": "char_wb", "ngram_range": (2, 3)}
STRIP = ("accents",)


def match(
    left: Any, right: Any = None, k: int | None = 1, threshold: float = 0.0, vectorizer: Any = None
) -> pd.DataFrame:
    """For each text of `left`, the texts of `right` that are spelled most like it.

    Parameters
    ----------
    left, right : strings in any iterable or column. With `right=None`, each text of `left` is matched with the others.
    k : the most matches for each text, or None for all that reach the threshold. Ties go to the lowest row.
    threshold : the least score to keep. Texts with nothing in common never match at the default, 0.
    vectorizer : what the scores are cosines of. Unless it is fitted, a copy is fitted to both lists together.
        The default is TF-IDF of character 2- and 3-grams within words, ignoring letter case and accents.

    Returns
    -------
    A DataFrame of `left` and `right`, which are positions from 0, and `score`; by `left`, then best first.

    Examples
    --------
    >>> match(["Muenchen", "Zurich"], ["Zürich", "Bern", "München"])["right"].tolist()
    [2, 0]
    """
    check_limits(k, threshold)
    check_vectorizer(vectorizer)
    lists = [read_once(texts) for texts in ((left,) if right is None else (left, right))]
    texts, count = [text for documents in lists for text in documents.texts()], len(lists[0])
    hits = Hits.none(count)
    if all(map(len, lists)) and any(map(str.strip, texts)):
        if vectorizer is None:
            vectorizer = Vectorizer(**SPELLING, analyzer=_analyzer_of(lists))
        # Fitted to one list alone, it would drop what only the other has, and score a mere part of a name as the whole.
        vectors = fit_and_vectorize(vectorizer, lists[0] if right is None else Documents(texts))[1]
        others = None if right is None else vectors[count:]
        hits = best_cosines(vectors[:count], others, k, threshold)[0]
    rows, scores = hits.unpack(best_first=True)
    return pd.DataFrame({"left": hits.owners(), "right": rows.astype(np.int64), "score": scores.clip(-1, 1)})


def _analyzer_of(lists: list[Corpus | Documents]) -> Analyzer:
    analyzer = None
    for documents in lists:
        if isinstance(documents, Corpus):
            analyzer = analyzer_for(documents, analyzer)
    return analyzer or Analyzer(strip=STRIP)
