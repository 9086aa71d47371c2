"""termvec neighbors"""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import termvec as tv
from termvec.cli.options import TableOutput, option
from termvec.cli.printing import deliver
from termvec.runtime.errors import InputError
from termvec.tables.paths import check_outputs


def neighbors(
    model: Annotated[
        str, Argument(metavar="MODEL", help="A model from `termvec embed`, a vector file or a spaCy model.")
    ],
    words: Annotated[list[str], Argument(metavar="WORD...", help="Several words are added together.")],
    minus: Annotated[list[str] | None, option("--minus", "WORD", "Subtract a word: king woman --minus man.")] = None,
    each: Annotated[bool, option("--each", None, "List each word's own neighbours.")] = False,
    top: Annotated[int, Option("--top", "-k", metavar="N", min=1, help="How many words to list.")] = 10,
    output: TableOutput = None,
) -> None:
    """List the words whose vectors are nearest to a word, or that complete an analogy."""
    check_outputs(table=output, inputs=[model])
    wv = load_word_vectors(model)
    positive, negative = ([wv.spellings(word) for word in given] for given in (words, minus or ()))
    queries = positive if each else [sum(positive, [])]
    table = wv.most_similar_batch(queries, [sum(negative, [])] * len(queries), top)
    deliver(
        table.assign(query=[words[query] for query in table["query"]]) if each else table.drop(columns="query"), output
    )


def load_word_vectors(name: str) -> Any:
    from termvec.store.model_file import is_model_file

    if not (Path(name).is_file() and is_model_file(name)):
        return tv.WordVectors.read(name)
    model = tv.load(name)
    if not isinstance(wv := getattr(model, "wv", model), tv.WordVectors):
        raise InputError(f"{name} holds a {type(model).__name__}, not word vectors. Make some with `termvec embed`.")
    return wv
