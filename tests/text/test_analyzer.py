import pickle
import re
import unicodedata

import pytest
import Stemmer
from hypothesis import given
from sklearn.base import clone

import termvec as tv
from termvec.runtime.errors import InputError
from termvec.text.languages import LANGUAGES
from tests.strategies import seeded, texts

ENGLISH = {"language": "english"}


@pytest.mark.parametrize(
    "options, text, tokens",
    [
        ({}, "Vitamin C, 3.5 stars", "vitamin c 3.5 stars"),
        ({}, "I don’t like it, don't", "i don't like it don't"),
        (
            {},
            "'quoted' dogs' 1,000 a,b snake_case __init__ well-known",
            "quoted dogs 1,000 a b snake_case init well known",
        ),
        ({}, "किताब पानी", "किताब पानी"),
        ({}, "我喜欢喝茶，茶 iPhone很好", "我喜 喜欢 欢喝 喝茶 茶 iphone 很好"),
        ({}, "コーヒーが好き", "コー ーヒ ヒー ーが が好 好き"),
        ({}, "กินข้าว", "กิน นข้ ข้า าว"),
        ({}, "한국어 좋아요", "한국어 좋아요"),
        ({}, "می\u200cخواهم", "می\u200cخواهم"),
        ({}, "résumé re\u0301sume\u0301", "résumé résumé"),
        ({}, "İzmir izmir ΟΔΟΣ οδος ΟΔΟΣ.Α", "izmir izmir οδος οδος οδος α"),
        ({}, "\ufeffco\xadoperate ﬁne ＡＢ１ ｶﾞｷ", "cooperate fine ab1 ガキ"),
        ({}, "service 👍🏽👎 👨‍👩‍👧🇫🇷🇩🇪 ❤️❤ok Acme™", "service 👍🏽 👎 👨‍👩‍👧 🇫🇷 🇩🇪 ❤ ❤ ok acme"),
        ({}, "U.S. e.g. example.com a\x00b\ud800c", "u.s e.g example com a b c"),
        ({"lowercase": False}, "Paris ΟΔΟΣ", "Paris ΟΔΟΣ"),
        ({"strip": ("accents",)}, "café Łódź ΟΔΌΣ がき किताब мой", "cafe lodz οδος がき किताब мой"),
        ({"strip": ("html",)}, "good<br />bad &amp; 1 < 2", "good bad 1 2"),
        ({"strip": ("urls",)}, "see https://a.example/x?y=1 or WWW.b.example now", "see or now"),
        ({"strip": ("numbers",)}, "3.5 stars for mp3 ٣", "stars for mp3"),
        ({"min_length": 3}, "a an été", "été"),
        ({"stop_words": ["The", "WE’VE"]}, "the fox we've seen", "fox seen"),
        (ENGLISH | {"stop_words": True}, "the fire system is not empty, we've seen", "fire system not empty seen"),
        (ENGLISH | {"stop_words": True, "lowercase": False}, "The Fox isn't", "Fox isn't"),
        (ENGLISH | {"stem": True}, "team teams", "team team"),
        (ENGLISH | {"lemmatize": True}, "mice ate", "mouse eat"),
        ({"language": "fr", "stop_words": True, "strip": "accents"}, "L'été n'est pas à Orléans", "n pas orleans"),
        ({"language": "es", "stem": True, "strip": "accents"}, "cantaría cantábamos", "cant cant"),
        (ENGLISH | {"lemmatize": True}, "it's not, didn't, 1990s", "it's not didn't 1990s"),
        ({"language": "cs", "lemmatize": True, "stop_words": True}, "nechci nebyl byl", "nechci nebyl"),
        ({"language": "es", "stop_words": True, "strip": "accents"}, "te gusta el té, más o mas", "gusta te"),
        ({"language": "zh", "stop_words": True}, "我们，不够，方便", "不够 方便"),
        ({"stop_words": "french"}, "qu'il c'est bon", "bon"),
        ({"language": "tr"}, "Işık IŞIK İzmir i\u0307zmir", "ışık ışık izmir izmir"),
        ({"min_length": 3}, "a 喝茶 👍", "喝茶 👍"),
        ({"strip": "urls"}, "http://a.example/c\u3000다음", "다음"),
        ({}, "don‘t don`t col·legi µg ★★", "don't don't col·legi μg ★ ★"),
        ({"tokenizer": r"#\w+"}, "So #Good #किताब", "#good #किताब"),
        ({"tokenizer": re.compile(r"(\w+)ing")}, "singing", "sing"),
        ({"tokenizer": lambda text: text.split("\t"), "stop_words": ["b"]}, "A,\tB\t\tc", "a, c"),
    ],
)
def test_tokens(options, text, tokens):
    analyzer = tv.Analyzer(**options)
    assert analyzer(text) == tokens.split()
    if "tokenizer" not in options:  # long text takes the scanner's wide path
        assert analyzer(f"{text} ; " * 9) == tokens.split() * 9


@seeded(300)
@given(texts())
def test_composed_and_decomposed_text_give_the_same_tokens(text):
    analyzer = tv.Analyzer()
    assert analyzer(unicodedata.normalize("NFD", text)) == analyzer(unicodedata.normalize("NFC", text))


@seeded(200)
@given(texts(surrogates=True), texts())
def test_neighbouring_documents_do_not_affect_each_other(first, second):
    analyzer = tv.Analyzer(strip=("html", "urls"))
    documents = [first, second, " " * 80]
    assert tv.Corpus(documents, analyzer).token_lists() == list(map(analyzer, documents))


@seeded(100)
@given(texts())
def test_locate_gives_a_span_for_every_token(text):
    analyzer = tv.Analyzer(stop_words=["the"])
    spans = analyzer.locate(text)
    assert [token for token, _, _ in spans] == analyzer(text)
    assert all(0 <= start <= end <= len(text) for _, start, end in spans)


def test_locate_points_at_the_original_characters():
    text = "<b class='teams'>The Teams</b> of İzmir, 喝茶好"
    spans = tv.Analyzer("en", strip="html", stop_words=True, stem=True).locate(text)
    found = [(token, text[start:end]) for token, start, end in spans]
    assert found == [("team", "Teams"), ("izmir", "İzmir"), ("喝茶", "喝茶"), ("茶好", "茶好")]
    assert spans[0][1] == text.index("Teams")


@pytest.mark.parametrize("language", [name for name, (_, kept) in LANGUAGES.items() if kept])
def test_every_stop_list_keeps_negations(language):
    text = LANGUAGES[language][1].replace("*", "")
    analyzer = tv.Analyzer(language, stop_words=True)
    assert analyzer(text) == tv.Analyzer(language)(text)
    assert len(analyzer._recipe.stop_list) > 40


def test_a_stop_phrase_does_not_remove_its_words():
    with pytest.warns(UserWarning, match="'new york'") as caught:
        assert tv.Analyzer(stop_words=["new york", "a"])("a new car") == ["new", "car"]
    assert caught[0].filename == __file__


def test_stems_are_snowballs():
    words = ["häuser", "laufen", "läuft", "katzen", "schönsten"]
    assert tv.Analyzer("de", stem=True)(" ".join(words)) == Stemmer.Stemmer("german").stemWords(words)


@pytest.mark.parametrize(
    "options, message",
    [
        ({"language": "klingon"}, "Unknown language"),
        ({"stem": True}, "needs a language"),
        ({"stop_words": True}, "needs a language"),
        ({"language": "thai", "stem": True}, "no stemmer"),
        ({"language": "en", "stem": True, "lemmatize": True}, "Choose one"),
        ({"language": "thai", "stop_words": True}, "no built-in stop list"),
        ({"strip": ("tags",)}, "'html', 'urls'"),
        ({"min_length": 0}, "min_length"),
        ({"stop_words": [1]}, "list of strings"),
        ({"tokenizer": "("}, "regular expression"),
        ({"tokenizer": "(a)(b)"}, "2 groups"),
        ({"tokenizer": str.upper}, "list of strings"),
        ({"tokenizer": lambda text: [1]}, "Tokens must be strings"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(InputError, match=message):
        tv.Analyzer(**options)("text")


def test_copies_are_equal_and_changes_take_effect(tmp_path):
    analyzer = tv.Analyzer("en", stop_words={"a"}, stem=True, tokenizer=re.compile(r"[a-z]+"))
    assert analyzer("a team's teams") == ["team", "s", "team"]
    tv.save(analyzer, tmp_path / "analyzer.tv")
    assert clone(analyzer) == pickle.loads(pickle.dumps(analyzer)) == tv.load(tmp_path / "analyzer.tv") == analyzer
    assert analyzer.set_params(stem=False)("teams") == ["teams"]


def test_a_saved_analyzer_keeps_its_stop_list(tmp_path, monkeypatch):
    tv.save(tv.Analyzer("en", stop_words=True), tmp_path / "analyzer.tv")
    monkeypatch.setattr("termvec.text.languages.stop_list", lambda language: ["fox"])
    assert tv.load(tmp_path / "analyzer.tv")("the fox") == ["fox"]
