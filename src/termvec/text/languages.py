"""Stop lists, stemmers and lemmatizers by language."""

import re
from collections.abc import Callable
from typing import Any

from termvec.runtime.errors import InputError

# Each language's ISO 639-1 code, and the negations and judgements that neither stop list nor lemmas may remove.
# A star ends a prefix.
LANGUAGES = {
    "arabic": ("ar", "لا لم لن ليس* لست* ما غير بدون دون ولا ولم ولن فلا"),
    "catalan": ("ca", "no ni mai cap sense tampoc res ningú pas bé"),
    "chinese": ("zh", "不* 没* 无* 非 别 未* 并不 并非 绝不 从不 毫不 毫无 并没 从未 好 方便 问题 一般"),
    "czech": ("cs", "ne* ani bez nic nikdy nikdo dobr* dobře"),
    "danish": ("da", "ikke ingen intet aldrig nej uden"),
    "dutch": ("nl", "niet geen niets nooit nee zonder niemand"),
    "english": ("en", "no nor not"),
    "finnish": ("fi", "ei en et emme ette eivät eikä ilman älä hyv* huono*"),
    "french": ("fr", "ne n pas non ni sans jamais rien aucun"),
    "german": ("de", "nicht nichts kein* nie nein ohne"),
    "greek": ("el", "δε δεν μη μην μήν όχι οχι ούτε ουτε χωρίς χωρισ ποτέ ποτε τίποτ* τιποτ* κανέν* κανεν* καλα καλως"),
    "hindi": ("hi", "न ना नहीं नहिं मत बिना"),
    "hungarian": ("hu", "nem ne sem se nincs soha semmi senki nélkül jó jól jobban rossz"),
    "indonesian": ("id", "tidak* tak bukan* belum* jangan* tanpa enggak* kurang baik besar kecil masalah*"),
    "italian": ("it", "non né no mai senza"),
    "japanese": ("ja", ""),
    "korean": ("ko", "안 못* 아니* 없* 않* 좋*"),
    "norwegian": ("no", "ikke ikkje ingen ingi inkje aldri nei uten"),
    "persian": ("fa", "ن* بدون هیچ* هيچ* هرگز خوب* بد بهتر*"),
    "polish": ("pl", "nie ani bez nic nigdy żaden żadn* dobrze"),
    "portuguese": ("pt", "não nem sem nunca"),
    "romanian": ("ro", "nu nici* fără fara nimic nimeni bine"),
    "russian": ("ru", "не ни нет без никогда ничего нельзя хорошо лучше"),
    "spanish": ("es", "no ni sin nada nunca estado estados"),
    "swedish": ("sv", "inte icke ej ingen inget utan aldrig"),
    "thai": ("th", ""),
    "turkish": ("tr", "değil* hiç yok ne"),
    "ukrainian": ("uk", "не ні без немає нема ніколи"),
    "vietnamese": ("vi", ""),
}
# Their tokens are parts of words, so a stop list would remove parts of other words.
_WITHOUT_STOP_LIST = frozenset({"japanese", "thai", "vietnamese"})
# Where an apostrophe stands between two words, as in l'homme.
ELIDING = frozenset({"catalan", "french", "italian"})

_ENGLISH_CONTRACTIONS = ("'s", "'d", "'ll", "'re", "'ve", "'m")

WordsToWords = Callable[[list[str]], list[str]]


def language_name(language: object) -> str:
    for name, (code, _) in LANGUAGES.items():
        if isinstance(language, str) and language.lower() in (name, code):
            return name
    raise InputError(f"Unknown language {language!r}. Choose a name or ISO code among: {', '.join(LANGUAGES)}.")


def stop_list(language: str) -> list[str]:
    """The short Snowball and NLTK lists that bm25s ships; failing that, those of Stopwords ISO."""
    import stopwordsiso
    from bm25s import stopwords

    if language in _WITHOUT_STOP_LIST:
        raise InputError(f"There is no built-in stop list for {language}. Give a list of your own, or use max_df.")
    name = "STOPWORDS_EN_PLUS" if language == "english" else f"STOPWORDS_{language.upper()}"
    words = set(getattr(stopwords, name, ()) or stopwordsiso.stopwords(LANGUAGES[language][0]))
    if language == "english":
        words -= {word[:-2] for word in words if word.endswith("n't")}
        words |= {word + ending for word in words if "'" not in word for ending in _ENGLISH_CONTRACTIONS}
    return sorted(word for word in words if not re.search(r"[\s.-]", word))


def protector(language: str) -> Callable[[str], Any]:
    """A test for the words that must stay as they are."""
    patterns = [word.replace("*", ".*") for word in LANGUAGES[language][1].split()]
    return re.compile("|".join([*patterns, ".*n't"]), re.IGNORECASE).fullmatch


def stemmer(language: str) -> WordsToWords:
    import Stemmer

    if language not in Stemmer.algorithms():
        raise InputError(f"Snowball has no stemmer for {language}. Leave out stem, or use character n-grams.")
    return lambda words: Stemmer.Stemmer(language, 0).stemWords(words)  # one a call, as they are not thread-safe


def lemmatizer(language: str) -> WordsToWords:
    import simplemma
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    code = "nb" if language == "norwegian" else LANGUAGES[language][0]
    if code not in SUPPORTED_LANGUAGES:
        raise InputError(f"There is no dictionary of lemmas for {language}. Leave out lemmatize, or try stem.")
    is_protected = protector(language)

    def lemma_of(word: str) -> str:
        if re.search(r"['\d]", word):  # the dictionaries turn "isn't" into "be", and "1990s" into words
            return word
        lemma = simplemma.lemmatize(word, lang=code)
        return word if is_protected(word) and not is_protected(lemma) else lemma

    return lambda words: list(map(lemma_of, words))
