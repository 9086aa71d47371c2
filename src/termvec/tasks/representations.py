"""Ways to represent text, as plain settings that `compare` tries and that `termvec train` takes as options."""

from typing import Any

from sklearn.pipeline import make_pipeline

from termvec.dense.lsa import LSA
from termvec.runtime.errors import InputError, check_choice
from termvec.sparse.vectorizer import Vectorizer

WORD_MODELS = ("cbow", "skipgram", "fasttext", "glove")
STEM_LANGUAGE = "english"  # unless the analyzer has one

# What `compare` tries. The keys are those of `build_vectorizer`, and `stem`, which is the analyzer's.
CANDIDATES: dict[str, dict[str, Any]] = {
    "default": {},
    "word counts": {"weighting": "count", "ngram_range": (1, 1)},
    "TF-IDF words": {"ngram_range": (1, 1)},
    "TF-IDF 1-2-grams": {"ngram_range": (1, 2)},
    "TF-IDF 1-3-grams": {"ngram_range": (1, 3)},
    "characters 2-5": {"unit": "char_wb", "ngram_range": (2, 5)},
    "stems 1-2-grams": {"ngram_range": (1, 2), "stem": True},
    "hashed 1-2-grams": {"ngram_range": (1, 2), "n_features": 2**18},
    "LSA": {"ngram_range": (1, 1), "reduce": 100},
    "word2vec": {"embed": "skipgram"},
    "fastText": {"embed": "fasttext"},
    "GloVe": {"embed": "glove"},
}


def build_vectorizer(embed: str | None = None, reduce: int | None = None, random_state: Any = 0, **terms: Any) -> Any:
    """What a `TextClassifier` takes as its vectorizer: "auto" if nothing is set.

    `embed` names the word vectors to train and average. Otherwise `terms` are parameters of `Vectorizer`, and `reduce`
    is a number of LSA components.
    """
    if embed is not None:
        if terms or reduce is not None:
            raise InputError("Word vectors count no terms. Leave out --embed, or the options about terms and --reduce.")
        return word_model(embed, random_state=random_state)
    if not terms and reduce is None:
        return "auto"
    # Setting one option must not cost what makes the default good.
    defaults = {
        "ngram_range": (1, 2) if terms.get("unit", "word") == "word" else (2, 5),
        "sublinear_tf": terms.get("weighting", "tfidf") == "tfidf",
        "min_df": 1 if "n_features" in terms or "vocabulary" in terms else 2,
    }
    vectorizer = Vectorizer(**(defaults | terms))
    return vectorizer if reduce is None else make_pipeline(vectorizer, LSA(reduce, random_state=random_state))


def word_model(method: str = "cbow", **parameters: Any) -> Any:
    from termvec.dense.fasttext import FastText
    from termvec.dense.glove import GloVe
    from termvec.dense.word2vec import Word2Vec

    check_choice("The method", method, WORD_MODELS)
    model = FastText() if method == "fasttext" else GloVe() if method == "glove" else Word2Vec(method)
    return model.set_params(**parameters)
