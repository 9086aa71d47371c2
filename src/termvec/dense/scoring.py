"""Scoring word vectors on files of analogies and of word pairs, by gensim's rules.

Letter case is ignored, and of words that differ only in case the most frequent stands for all.
"""

import csv
import re
import unicodedata
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from termvec.linalg.dense_search import dense_top_k
from termvec.linalg.matrices import unit_rows
from termvec.runtime.errors import InputError
from termvec.tables.paths import PathLike

if TYPE_CHECKING:
    import pandas as pd

CANDIDATES = 8  # the question's own three words, in any case, are never its answer

_RATING = re.compile(r"[+-]?(\d{1,30}([.,]\d*)?|\.\d+)([eE][+-]?\d\d?)?")


class AnalogyScore(NamedTuple):
    """`accuracy` is over the questions whose four words are known, and `coverage` is their share of all."""

    accuracy: float
    coverage: float
    sections: "pd.DataFrame"  # section, questions, answered, correct


class PairScore(NamedTuple):
    """The correlations of cosines with ratings over the known pairs, whose share of all is `coverage`."""

    spearman: float
    pearson: float
    coverage: float


def score_analogies(words: list[str], vectors: np.ndarray, path: PathLike) -> AnalogyScore:
    import pandas as pd

    sections, questions = _read_analogies(path)
    rows, is_known = _look_up(questions, words, path)
    unit = unit_rows(vectors)
    a, b, c, expected = rows.T
    nearest, _ = dense_top_k(unit_rows(unit[b] + unit[c] - unit[a]), unit, CANDIDATES)
    guesses = _look_up([[words[row] for row in found] for found in nearest.tolist()], words, path)[0]
    is_new = (guesses[:, :, None] != rows[:, None, :3]).all(axis=2)
    is_correct = np.zeros(len(questions), bool)
    is_correct[is_known] = guesses[np.arange(len(rows)), is_new.argmax(axis=1)] == expected
    table = pd.DataFrame({"section": sections, "questions": 1, "answered": is_known, "correct": is_correct})
    by_section = table.groupby("section", sort=False, as_index=False).sum()
    return AnalogyScore(float(is_correct.sum() / len(rows)), float(is_known.mean()), by_section)


def score_pairs(words: list[str], vectors: np.ndarray, path: PathLike) -> PairScore:
    from scipy import stats

    pairs, ratings = _read_pairs(path)
    rows, is_known = _look_up(pairs, words, path, at_least=2)
    cosines = (unit_rows(vectors[rows[:, 0]]) * unit_rows(vectors[rows[:, 1]])).sum(axis=1, dtype=np.float64)
    both = np.array(ratings)[is_known], cosines
    return PairScore(float(stats.spearmanr(*both)[0]), float(stats.pearsonr(*both)[0]), float(is_known.mean()))


def _look_up(
    questions: list[list[str]], words: list[str], path: PathLike, at_least: int = 1
) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the questions whose words are all known, and which questions those are."""
    if not questions:
        raise InputError(f"{path} holds no questions. Give lines like 'man king woman queen' or 'tiger cat 7.35'.")
    first_rows = dict(zip(map(_fold, reversed(words)), reversed(range(len(words))), strict=True))
    rows = np.array([[first_rows.get(_fold(word), -1) for word in question] for question in questions])
    is_known: Any = np.all(rows >= 0, axis=1)
    if is_known.sum() < at_least:
        raise InputError(
            f"The vectors know all the words of {is_known.sum()} of the {len(questions):,} questions in {path}, "
            "which is too few to score. Use a file in their language, or a higher restrict_vocab."
        )
    return rows[is_known], is_known


def _fold(word: str) -> str:
    return unicodedata.normalize("NFC", word).upper()


def _read_lines(path: PathLike) -> list[tuple[int, str]]:
    """The numbered lines that are neither blank nor comments."""
    from termvec.tables.reader import Reader

    rows = Reader(path, format="lines").read()
    lines = zip(rows.numbers.tolist(), map(str.strip, rows.texts.to_pylist()), strict=True)
    return [(number, line) for number, line in lines if line.strip(',;\t"') and not line.lstrip('"').startswith("#")]


def _read_analogies(path: PathLike) -> tuple[list[str], list[list[str]]]:
    section, sections, questions = "", [], []
    for number, line in _read_lines(path):
        if line.startswith(":"):
            section = line[1:].strip()
        elif len(question := line.split()) == 4:
            sections.append(section)
            questions.append(question)
        else:
            raise InputError(f"{path}, line {number:,}: expected four words, as in 'man king woman queen'.")
    return sections, questions


def _read_pairs(path: PathLike) -> tuple[list[list[str]], list[float]]:
    """Two words and, in the first numeric cell after them, a rating. Titles and a header may come first."""
    pairs, ratings, has_header = [], [], False
    for number, line in _read_lines(path):
        separator = next((mark for mark in "\t;|," if line.count(mark) >= 2), " ")
        cells = [cell.strip() for cell in next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True))]
        if rating := next(filter(_RATING.fullmatch, cells[2:]), None):
            pairs.append(cells[:2])
            ratings.append(float(rating.replace(",", ".")))
        elif pairs or has_header:
            raise InputError(f"{path}, line {number:,}: expected two words and a rating, as in 'tiger cat 7.35'.")
        else:
            has_header = separator != " " and all(cells[:3])
    return pairs, ratings
