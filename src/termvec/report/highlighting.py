"""Excerpts with marked words: those that made a search hit, or that pulled a classifier toward a label."""

from bisect import bisect_left
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

SEARCHED_LENGTH = 50_000
EXCERPT_LENGTH = 900
HIT_LENGTH, LEAD_IN = 320, 40  # the characters shown of a hit, and of those, before its first term
LONGEST_WORD = 20
FAINTEST = 0.15  # as a share of the strongest pull; marking every word would show nothing


class Piece(NamedTuple):
    """A stretch of text, and its pull from -1 (toward the true label) to 1 (toward the predicted one, or a hit)."""

    text: str
    pull: float = 0.0


def highlight(text: str, model: Any, predicted: Any, true: Any) -> list[Piece]:
    """`text` in pieces; of a long one, the part around the word that pulled hardest toward `predicted`."""
    searched, tokens = text[:SEARCHED_LENGTH], []
    if getattr(model, "has_terms_", False) and model.analyzer_ is not None:
        tokens = model.analyzer_.locate(searched)
    pulls = _token_pulls(searched, tokens, _term_pulls(text, model, predicted, true)) if tokens else np.zeros(0)
    strongest = np.abs(pulls).max(initial=0)

    centre = tokens[pulls.argmax()][1] if strongest else 0
    marks = [
        (start, end, float(pull / strongest))
        for (_, start, end), pull in zip(tokens, pulls, strict=True)
        if abs(pull) > FAINTEST * strongest
    ]
    return _excerpt(text, marks, centre - EXCERPT_LENGTH // 2, EXCERPT_LENGTH)


def highlight_hit(text: str, spans: list[tuple[int, int]]) -> list[Piece]:
    """The stretch of `text` with the most different terms, given their spans from `SearchIndex.locate`."""

    def variety(first: int) -> int:
        last = bisect_left(spans, (spans[first][0] + HIT_LENGTH - LEAD_IN,))
        return len({text[start:end].lower() for start, end in spans[first:last]})

    first = spans[max(range(len(spans)), key=variety)][0] - LEAD_IN if spans else 0
    return _excerpt(text, [(start, end, 1.0) for start, end in spans], first, HIT_LENGTH)


def _excerpt(text: str, marks: list[tuple[int, int, float]], first: int, length: int) -> list[Piece]:
    """About `length` characters from about `first`, in whole words. A mark is a start, an end and a pull."""
    first = max(min(first, len(text) - length), 0)
    position, last = _word_start(text, first), _word_start(text, first + length)
    pieces = [Piece("…" * (position > 0))]
    for start, end, pull in marks:
        start = max(start, position)  # pairs of Chinese characters overlap
        if start < end <= last:
            pieces += [Piece(text[position:start]), Piece(text[start:end], pull)]
            position = end
    pieces.append(Piece(text[position:last] + "…" * (last < len(text))))
    return [piece for piece in pieces if piece.text]


def _word_start(text: str, place: int) -> int:
    """`place`, moved back to just after a space if one is near."""
    space = text.rfind(" ", max(place - LONGEST_WORD, 0), place)
    return space + 1 if space >= 0 and place < len(text) else place


def _term_pulls(text: str, model: Any, predicted: Any, true: Any) -> dict[str, float]:
    """What each term adds to the score of `predicted`, less what it adds to that of `true`."""
    pulls: dict[str, float] = defaultdict(float)
    for label, sign in ((predicted, 1), (true, -1)):
        if label in list(model.classes_):
            terms = model.explain([text], labels=[label])
            for term, contribution in zip(terms["term"], terms["contribution"], strict=True):
                pulls[term] += sign * contribution
    return pulls


def _token_pulls(text: str, tokens: list[tuple[str, int, int]], term_pulls: dict[str, float]) -> np.ndarray:
    """Each term's pull, shared equally among the tokens that it occurs in."""
    lengths = {len(term) - 2 for term in term_pulls if term.startswith("[")}
    longest = max((term.count(" ") + 1 for term in term_pulls if not term.startswith("[")), default=0)
    words = [word for word, _, _ in tokens]
    places: dict[str, list[int]] = defaultdict(list)
    for index, (_, start, end) in enumerate(tokens):
        for stop in range(index + 1, min(index + longest, len(words)) + 1):
            places[" ".join(words[index:stop])] += range(index, stop)
        padded = f" {text[start:end].lower()} "
        for length in lengths:
            for offset in range(len(padded) - length + 1):
                places[f"[{padded[offset : offset + length]}]"].append(index)

    pulls = np.zeros(len(tokens))
    for term in places.keys() & term_pulls.keys():
        np.add.at(pulls, places[term], term_pulls[term] / len(places[term]))
    return pulls
