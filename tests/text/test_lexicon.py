from hypothesis import given
from hypothesis import strategies as st

from termvec.text.lexicon import Lexicon
from termvec.text.strings import Strings
from tests.strategies import seeded

# Words that agree in their first 8, 16 or more bytes, where keys and prefixes stop telling them apart.
WORDS = st.lists(st.tuples(st.integers(0, 34), st.text("a\x00é\ud800", max_size=3)).map(lambda p: "a" * p[0] + p[1]))


@seeded(150)
@given(WORDS, WORDS)
def test_ids_equal_a_dicts(added, sought):
    expected, lexicon = {}, Lexicon(Strings.of([]))
    assert lexicon.add(Strings.of(added)).tolist() == [expected.setdefault(word, len(expected)) for word in added]
    assert lexicon.find(Strings.of(sought)).tolist() == [expected.get(word, -1) for word in sought]
    assert lexicon.words.to_list() == list(expected)


@seeded(100)
@given(WORDS)
def test_strings_sort_by_code_point(words):
    strings = Strings.of(words)
    assert strings.take(strings.argsort()).to_list() == sorted(words)
