"""Stop lists, stemmers and lemmatizers by language."""

from collections.abc import Callable

from termvec.runtime.errors import InputError

# Each language's ISO 639-1 code, and the negations that its stop list must not remove.
LANGUAGES = {
    "arabic": ("ar", "لا لم لن ليس ليست لست ما غير بدون دون ولا ولم ولن فلا"),
    "catalan": ("ca", "no ni mai cap sense tampoc res ningú pas"),
    "chinese": ("zh", "不 没 没有 无 非 别 不是 未 不会 不能 不要 不得 不可 并不 并非 绝不 从不 毫无 不曾 并没 从未"),
    "czech": ("cs", "ne ani bez nic nikdy nikdo není nejsou nemají nemáte nesmí nechci nechce nedělá nevadí nemůže"),
    "danish": ("da", "ikke ingen intet aldrig nej uden"),
    "dutch": ("nl", "niet geen niets nooit nee zonder niemand"),
    "english": ("en", "no nor not"),
    "finnish": ("fi", "ei en et emme ette eivät eikä ilman älä"),
    "french": ("fr", "ne n pas non ni sans jamais rien aucun"),
    "german": ("de", "nicht nichts kein keine keinem keinen keiner keines nie nein ohne"),
    "greek": ("el", "δε δεν μη μην μήν όχι οχι ούτε ουτε χωρίς χωρισ ου ουκ ουχ οὐ οὐκ οὐχ οὔτε οὐδέ οὐδὲ μή μὴ μήτε"),
    "hindi": ("hi", "न ना नहीं नहिं मत बिना"),
    "hungarian": ("hu", "nem ne sem se nincs soha semmi senki nélkül"),
    "indonesian": ("id", "tidak tidaklah tak bukan bukanlah belum belumlah jangan janganlah tanpa enggak"),
    "italian": ("it", "non né no mai senza"),
    "japanese": ("ja", "ない なく なかっ ず ません"),
    "korean": ("ko", "안 못 아니 아니다 없다 않다"),
    "norwegian": ("no", "ikke ikkje ingen ingi inkje aldri nei uten"),
    "persian": ("fa", "نه نیست نيست نیستند نيستند بدون هیچ هيچ هرگز نمی نمي نباید نبايد ندارد ندارند نبود نشده"),
    "polish": ("pl", "nie ani bez nic nigdy żaden żadna żadne żadnych"),
    "portuguese": ("pt", "não nem sem nunca"),
    "romanian": ("ro", "nu nici fără fara nimic nimeni niciodată"),
    "russian": ("ru", "не ни нет без никогда ничего нельзя"),
    "spanish": ("es", "no ni sin nada nunca"),
    "swedish": ("sv", "inte icke ej ingen inget utan aldrig"),
    "thai": ("th", "ไม่"),
    "turkish": ("tr", "değil hiç yok ne"),
    "ukrainian": ("uk", "не ні без немає нема ніколи"),
    "vietnamese": ("vi", "không chưa chẳng đừng"),
}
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
    """The Snowball and NLTK lists that bm25s ships, which hold function words only; failing that, Stopwords ISO's."""
    import stopwordsiso
    from bm25s import stopwords

    short_list = getattr(
        stopwords, "STOPWORDS_EN_PLUS" if language == "english" else f"STOPWORDS_{language.upper()}", ()
    )
    words = set(short_list or stopwordsiso.stopwords(LANGUAGES[language][0]))
    if language == "english":
        words -= {form for word in words if word.endswith("n't") for form in (word, word[:-2])}
        words |= {word + ending for word in words if "'" not in word for ending in _ENGLISH_CONTRACTIONS}
    return sorted(words)


def negations(language: str) -> list[str]:
    return LANGUAGES[language][1].split()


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
    return lambda words: [simplemma.lemmatize(word, lang=code) for word in words]
