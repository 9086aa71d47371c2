"""How text becomes tokens."""

import copy
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, Self

from sklearn.base import BaseEstimator

from termvec.runtime.errors import InputError, InputTypeError
from termvec.runtime.state import State
from termvec.text.documents import Documents, as_documents, is_corpus
from termvec.text.phrase_table import PhraseTable
from termvec.text.recipe import Recipe
from termvec.text.spans import Span, locate
from termvec.text.stream import TokenStream


class Analyzer(BaseEstimator):
    """Turns text into tokens. Every model keeps its analyzer, so new text is prepared as the training text was.

    Parameters
    ----------
    language : a name or ISO code such as "english" or "de", for stop words, stems and lemmas.
    lowercase : whether to ignore letter case.
    strip : any of "html", "urls", "accents" and "numbers".
    stop_words : True for the language's list, which keeps negations; or a list of your own.
    stem : whether to cut words to their Snowball stems.
    lemmatize : whether to replace words by their dictionary forms.
    min_length : words with fewer characters are removed.
    tokenizer : a regular expression that matches a token, or a function from text to tokens.
    phrases : the word pairs to join, as learnt by `Phrases`.

    Examples
    --------
    >>> Analyzer()("Vitamin C, 3.5 stars")
    ['vitamin', 'c', '3.5', 'stars']
    >>> Analyzer("english", strip=("html",), stop_words=True, stem=True)("The <b>teams</b> were not playing")
    ['team', 'not', 'play']
    """

    def __init__(
        self,
        language: str | None = None,
        lowercase: bool = True,
        strip: Iterable[str] = (),
        stop_words: bool | str | Iterable[str] | None = None,
        stem: bool = False,
        lemmatize: bool = False,
        min_length: int = 1,
        tokenizer: str | Callable[[str], Iterable[str]] | None = None,
        phrases: tuple[PhraseTable, ...] = (),
    ) -> None:
        self.language = language
        self.lowercase = lowercase
        self.strip = strip
        self.stop_words = stop_words
        self.stem = stem
        self.lemmatize = lemmatize
        self.min_length = min_length
        self.tokenizer = tokenizer
        self.phrases = phrases

    def __call__(self, text: str) -> list[str]:
        return self._recipe.words(Documents([_checked(text)])).to_lists()[0]

    def locate(self, text: str) -> list[Span]:
        """Each token with the start and end of the characters that it came from."""
        return locate(self._recipe, _checked(text))

    def scan(self, documents: Any, unit: str = "word") -> TokenStream:
        """The documents as token ids. A Corpus gives the words it holds, which must not be changed."""
        if is_corpus(documents):
            self.require_same(documents.analyzer)
            if unit == "word":
                return documents.tokens
        documents = as_documents(documents)
        return self._recipe.words(documents) if unit == "word" else self._recipe.pieces(documents, unit)

    def require_same(self, of_corpus: "Analyzer") -> None:
        if self != of_corpus:
            raise InputError(
                f"The Corpus was prepared by {of_corpus!r}, but the model uses {self!r}. "
                "Use one analyzer for both, or pass the texts themselves."
            )

    def with_phrases(self, table: PhraseTable) -> "Analyzer":
        extended = copy.copy(self).set_params(phrases=(*self.phrases, table))
        return extended._use_stop_list(sorted(self._recipe.stop_list))

    @cached_property
    def _recipe(self) -> Recipe:
        return Recipe(self, self.__dict__.get("_stop_list"))

    def _use_stop_list(self, stop_list: list[str]) -> Self:
        """Keep the list that a model was fitted with, whatever later versions of the built-in lists hold."""
        self.__dict__["_stop_list"] = stop_list
        return self

    def __setattr__(self, name: str, value: Any) -> None:
        self.__dict__.pop("_recipe", None)
        self.__dict__.pop("_stop_list", None)
        super().__setattr__(name, value)

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__, _recipe=self._recipe)
        return twin

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_recipe"}

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Analyzer) and self._identity() == other._identity())

    def __hash__(self) -> int:
        return hash((self.lowercase, self.stem, self.lemmatize, self.min_length))

    def _identity(self) -> tuple[Any, ...]:
        recipe = self._recipe
        cutting = recipe.language, recipe.lowercase, set(recipe.strip), self.tokenizer
        return *cutting, recipe.stop_list, self.stem, self.lemmatize, self.min_length, recipe.phrases

    def _to_state(self) -> State:
        params = self.get_params(deep=False)
        if isinstance(self.stop_words, Iterable) and not isinstance(self.stop_words, str):
            params["stop_words"] = [str(word) for word in self.stop_words]
        return {"params": params, "stop_list": sorted(self._recipe.stop_list)}

    @classmethod
    def _from_state(cls, state: State) -> Self:
        return copy.copy(cls(**state["params"])._use_stop_list(list(state["stop_list"])))


def analyzer_or_default(analyzer: Any) -> Analyzer:
    """A checked copy that later changes to the original leave alone."""
    if analyzer is not None and not isinstance(analyzer, Analyzer):
        raise InputTypeError(
            f"analyzer must be a termvec.Analyzer, not {analyzer!r}. "
            'For characters use unit="char"; for a function of your own, Analyzer(tokenizer=function).'
        )
    return copy.copy(analyzer or _DEFAULT)


def _checked(text: Any) -> str:
    if not isinstance(text, str):
        raise InputTypeError(f"Expected one string, not {type(text).__name__}. For many, use Corpus(documents).")
    return text


_DEFAULT = Analyzer()
