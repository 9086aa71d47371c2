"""scikit-learn's preprocessing and token pattern as a rule for the scanner."""

import functools

from sklearn.feature_extraction.text import strip_accents_ascii, strip_accents_unicode

from termvec.text.rule import Character, Kind, Rule, case_flags, spell

_ACCENT_STRIPPERS = {None: str, "ascii": strip_accents_ascii, "unicode": strip_accents_unicode}
_IS_KEPT = {
    "word": lambda character: character.isalnum() or character == "_",
    "char_wb": lambda character: not character.isspace(),
    "char": None,
}


@functools.cache
def sklearn_rule(unit: str, lowercase: bool, strip_accents: str | None) -> Rule:
    def describe(character: str) -> Character:
        plain = _ACCENT_STRIPPERS[strip_accents](character.lower() if lowercase else character)
        kind = Kind.SIGMA if character == "Σ" and plain == "σ" else Kind.OTHER
        return Character(kind, spell(plain, _IS_KEPT[unit]), case_flags(character))

    return Rule(describe)
