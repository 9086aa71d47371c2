"""Users' labels, read as class numbers."""

import re
import warnings
from collections import Counter
from collections.abc import Iterable, Mapping
from numbers import Number
from typing import Any, NamedTuple

import numpy as np

from termvec.runtime.errors import InputError, InputTypeError, TermvecWarning, warn

NO_LABEL = -1
MAX_CLASSES = 2000
MAX_RATINGS = 21  # more distinct numbers than this are not a rating scale
STRAY_SHARE = 0.02  # words on more of the rows than this are classes in their own right
ROWS_NAMED = 5

_NUMBER = re.compile(r"[-+]?([0-9]{1,300}([.,][0-9]*)?|\.[0-9]+)")
_WHOLE_NUMBER_AS_FLOAT = re.compile(r"^(-?[0-9]+)\.0$")


class Labels(NamedTuple):
    classes: np.ndarray  # as typed; in numeric order if all are numbers, else sorted
    codes: np.ndarray  # int32: each row's place in `classes`, or NO_LABEL
    values: np.ndarray | None  # float64: each class as a number, if all are numbers and no two are equal


def read_labels(labels: Any, rows: int | None = None) -> Labels:
    """Read a sequence, column or one-column frame, of length `rows` if that is given.

    None, NaN and blank text are no label. Spellings that differ only in the spaces around them, or as 5 and 5.0 do,
    are one class, which takes the commonest spelling.
    """
    cells = _cells_of(labels)
    if rows is not None and len(cells) != rows:
        raise InputError(f"There are {rows:,} documents and {len(cells):,} labels. Give one label for each document.")
    try:
        counts = Counter(cells)
    except TypeError:
        counts = None
    if counts is None or any(map(_is_collection, counts)):
        return read_labels(_single_labels(cells))
    spellings: dict[Any, Any] = {}
    for label, _ in counts.most_common():
        if not _is_missing(label):
            spellings.setdefault(_identity(label), label)
    numbers = {label: _as_number(label) for label in spellings.values()}
    all_numbers = None not in numbers.values()
    classes = sorted(numbers, key=lambda label: (numbers[label] if all_numbers else 0, str(label)))
    places = {_identity(label): place for place, label in enumerate(classes)}
    code_of = {label: places[_identity(label)] for label in counts if not _is_missing(label)}
    codes = np.array([code_of.get(cell, NO_LABEL) for cell in cells], np.int32)
    is_scale = all_numbers and len(set(numbers.values())) == len(classes)
    return Labels(_as_array(classes), codes, np.array([numbers[label] for label in classes]) if is_scale else None)


def check_trainable(labels: Labels, ordered: bool | str = "auto") -> None:
    """Refuse labels that no classifier could learn, and, unless `ordered` is False, a stray word among ratings."""
    classes, n_labelled = labels.classes.tolist(), np.count_nonzero(labels.codes != NO_LABEL)
    if not classes:
        raise InputError("No row has a label. Check that the labels come from the right column.")
    if len(classes) == 1:
        raise InputError(f"Every labelled row has the label {classes[0]!r}. Add rows of at least one other class.")
    if len(classes) > MAX_CLASSES:
        raise InputError(
            f"There are {len(classes):,} different labels, and the limit is {MAX_CLASSES:,}. "
            "Check that they come from the right column; group measurements into ranges."
        )
    words = [code for code, label in enumerate(classes) if _as_number(label) is None]
    strays = np.flatnonzero(np.isin(labels.codes, words))
    n_ratings = len(classes) - len(words)
    is_rare = 0 < len(strays) <= max(1, STRAY_SHARE * n_labelled)
    if ordered is not False and 2 <= n_ratings <= MAX_RATINGS and is_rare:
        named = [f"row {row + 1} ({classes[labels.codes[row]]!r:.40})" for row in strays[:ROWS_NAMED]]
        raise InputError(
            f"The labels are numbers, except in {_listed(named, len(strays))}, counting from 1. Correct or empty "
            "those labels, or pass ordered=False (--no-ordered) to make every label a category."
        )
    if len(classes) > max(n_labelled / 2, MAX_RATINGS):
        message = f"{n_labelled:,} rows have {len(classes):,} different labels. Are they from the right column?"
        warnings.warn(message, TermvecWarning, stacklevel=3)


def places_among(classes: np.ndarray, labels: Labels) -> np.ndarray:
    """Each row's place in a fitted model's `classes`, which must hold its label."""
    known = {_identity(label): place for place, label in enumerate(classes.tolist())}
    given = [*labels.classes.tolist(), None]  # the last is where NO_LABEL points
    places = np.array([known.get(_identity(label), NO_LABEL) for label in given])[labels.codes]
    if len(unknown := np.flatnonzero(places == NO_LABEL)):
        raise InputError(f"The model has no label {given[labels.codes[unknown[0]]]!r}; it has {classes[:20].tolist()}.")
    return places


def labelled_rows(codes: np.ndarray) -> np.ndarray:
    """The numbers of the rows that have a label. A warning counts the others."""
    rows = np.flatnonzero(codes != NO_LABEL)
    if not len(rows):
        raise InputError("No row has a label. Check that the labels come from the right column.")
    if missing := len(codes) - len(rows):
        warn(f"Left out {missing:,} of {len(codes):,} rows for having no label.")
    return rows


def align_classes(known: list[Any], given: list[Any]) -> tuple[np.ndarray, np.ndarray]:
    """The model's classes followed by the given ones that it lacks, and the place of each given class among those.

    Classes are matched as text, because a model trained on a file has "5" where a DataFrame has 5 or 5.0.
    """
    codes = read_labels([str(label) for label in (*known, *given)]).codes.tolist()
    exact = {label: place for place, label in enumerate(known)}
    alike = {code: place for place, code in enumerate(codes[: len(known)])}
    classes, places = list(known), []
    for label, code in zip(given, codes[len(known) :], strict=True):
        places.append(exact.get(label, alike.get(code, len(classes))))
        if places[-1] == len(classes):
            classes.append(label)
    return np.array(classes, object), np.array(places)


def _cells_of(labels: Any) -> list[Any]:
    shape = getattr(labels, "shape", ())
    if len(shape) > 1:
        if shape[1:] != (1,) or hasattr(labels, "toarray"):
            raise InputError(f"The labels have the shape {shape}. Give one column, with one label for each document.")
        labels = np.asarray(labels)[:, 0]
    for method in ("to_pylist", "to_list", "tolist"):
        if hasattr(labels, method):
            labels = getattr(labels, method)()
            break
    if isinstance(labels, str | bytes | Mapping | set) or not isinstance(labels, Iterable):
        raise InputTypeError(f"The labels must be a list or a column, one for each document; got {labels!r:.60}.")
    return list(labels)


def _is_collection(cell: Any) -> bool:
    return isinstance(cell, Iterable) and not isinstance(cell, str | bytes)


def _single_labels(cells: list[Any]) -> list[Any]:
    """The label inside each list, provided that no list holds several."""
    lists = [list(cell) if _is_collection(cell) else [cell] for cell in cells]
    if several := [row for row, found in enumerate(lists) if len(found) > 1]:
        named = [f"row {row + 1}" for row in several[:ROWS_NAMED]]
        raise InputError(
            f"There are several labels in {_listed(named, len(several))}, counting from 1, and a classifier predicts "
            "one. Keep one label a row, or train a yes/no classifier for each label."
        )
    return [found[0] if found else None for found in lists]


def _listed(named: list[str], count: int) -> str:
    return ", ".join(named) + (f" and {count - len(named):,} more" if count > len(named) else "")


def _is_missing(label: Any) -> bool:
    if isinstance(label, str):
        return not label.strip()
    return label is None or type(label).__name__ == "NAType" or label != label


def _identity(label: Any) -> Any:
    return _WHOLE_NUMBER_AS_FLOAT.sub(r"\1", label.strip()) if isinstance(label, str) else label


def _as_number(label: Any) -> float | None:
    if isinstance(label, str):
        return float(label.replace(",", ".")) if _NUMBER.fullmatch(label.strip()) else None
    is_number = isinstance(label, Number) and not isinstance(label, bool | complex)
    return float(label) if is_number and abs(label) < np.inf else None  # type: ignore[arg-type,operator]


def _as_array(classes: list[Any]) -> np.ndarray:
    """An array of the labels' own type. Mixed labels stay objects, as NumPy would turn them all into text."""
    kinds = {np.asarray(label).dtype.kind for label in classes}
    return np.array(classes, None if len(kinds) == 1 or kinds == {"i", "f"} else object)
