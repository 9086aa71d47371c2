import pytest

import termvec as tv
from termvec.report.highlighting import EXCERPT_LENGTH, highlight, highlight_hit


def marked(pieces):
    return {piece.text: "predicted" if piece.pull > 0 else "true" for piece in pieces if piece.pull}


def fitted(texts, **settings):
    return tv.TextClassifier(tv.Vectorizer(**settings)).fit(texts, ["good", "bad"])


def test_marks_the_words_as_they_were_typed_on_the_side_they_pull():
    model = fitted(["loved", "hated"], analyzer=tv.Analyzer("english", stem=True))
    text = "Café 👍 LOVING it, hates"
    pieces = highlight(text, model, "good", "bad")
    assert "".join(piece.text for piece in pieces) == text
    assert marked(pieces) == {"LOVING": "predicted", "hates": "true"}


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"ngram_range": (2, 2)}, {"very", "tasty"}),
        ({"unit": "char_wb", "ngram_range": (4, 4)}, {"very", "tasty", "tastier"}),
    ],
)
def test_a_term_marks_the_words_it_lies_in(settings, expected):
    model = fitted(["very tasty", "quite bland"], **settings)
    assert set(marked(highlight("so very tasty or tastier", model, "good", "bad"))) == expected


def test_overlapping_pairs_of_characters_are_shown_once():
    pieces = highlight("我喜欢喝茶", fitted(["喜欢喝", "讨厌"]), "good", "bad")
    assert [(piece.text, piece.pull > 0) for piece in pieces] == [
        ("我", False),
        ("喜欢", True),
        ("喝", True),
        ("茶", False),
    ]


def test_a_long_text_is_cut_around_its_strongest_word():
    pieces = highlight("so " * 2000 + "tasty" + " so" * 2000, fitted(["tasty", "bland"]), "good", "unseen")
    assert marked(pieces) == {"tasty": "predicted"}
    assert sum(len(piece.text) for piece in pieces) == EXCERPT_LENGTH + len("……")


def test_an_excerpt_holds_whole_words():
    pieces = highlight_hit("absolutely " * 50 + "beer" + " wonderful" * 50, [(550, 554)])
    assert set("".join(piece.text for piece in pieces).strip("…").split()) == {"absolutely", "beer", "wonderful"}
    assert [piece.text for piece in pieces if piece.pull] == ["beer"]
