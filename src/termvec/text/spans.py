"""Finding where in a text each of its tokens came from, for highlighting."""

import unicodedata
from itertools import repeat

from termvec.text import markup
from termvec.text.documents import Documents
from termvec.text.recipe import Recipe
from termvec.text.rule import Kind

Span = tuple[str, int, int]

_SEARCH_WINDOW = 1000  # characters; a token that is not this near its predecessor gets an empty span


def locate(recipe: Recipe, text: str) -> list[Span]:
    stream = recipe.cut(Documents([text]))
    spans = _find_in_order(recipe, markup.blank_out(text, recipe.strip), stream.to_lists()[0])
    if recipe.refines:
        raw_ids = stream.ids[stream.ids >= 0]
        new_ids, words = recipe.refine(stream.words)
        stream, names = stream.rename(new_ids, words), words.to_list()
        spans = [
            (names[id], start, end) for id, (_, start, end) in zip(new_ids[raw_ids], spans, strict=True) if id >= 0
        ]
    for table in recipe.phrases:
        stream, parts, spans = table.join(stream), iter(spans), []
        for token in stream.to_lists()[0]:
            word, start, end = next(parts)
            spans.append((token, start, end if word == token else next(parts)[2]))
    return spans


def _find_in_order(recipe: Recipe, text: str, tokens: list[str]) -> list[Span]:
    """Search for each token in turn, in a copy of the text that is spelled as tokens are."""
    rule = recipe.rule("word" if recipe.tokenize is None else "text")
    described = {character: rule.describe(character) for character in set(text)}
    spelled: list[str] = []
    origins: list[int] = []
    for position, character in enumerate(text):
        kind, spelling, _ = described[character]
        spelled.append("" if kind == Kind.IGNORED else _comparable(spelling.decode(errors="replace")))
        origins += repeat(position, len(spelled[-1]))
    haystack = "".join(spelled)

    spans = []
    cursor = end = 0
    for token in tokens:
        needle = _comparable(token)
        found = haystack.find(needle, cursor, cursor + len(needle) + _SEARCH_WINDOW)
        if found < 0:
            spans.append((token, end, end))
            continue
        end = origins[found + len(needle) - 1] + 1
        spans.append((token, origins[found], end))
        cursor = found + (1 if described[text[origins[found]]].kind == Kind.PAIRED else len(needle))
    return spans


def _comparable(text: str) -> str:
    return unicodedata.normalize("NFD", text.replace("ς", "σ"))
