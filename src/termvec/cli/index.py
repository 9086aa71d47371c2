"""termvec index"""

from pathlib import Path
from typing import Annotated

import termvec as tv
from termvec.cli.options import Analysis, Files, Input, Model, Vectors, load_vectorizer, option
from termvec.cli.printing import say
from termvec.runtime.errors import InputError
from termvec.tables.paths import check_outputs


def index(
    files: Files,
    source: Input,
    analysis: Analysis,
    vectors: Vectors,
    output: Annotated[Path, option("--output -o", "FILE", "The index to write, such as reviews.tv.")],
    id_column: Annotated[
        str | None, option("--id", "COLUMN", "A column of distinct ids. [default: positions, from 0]")
    ] = None,
    model: Model = None,
) -> None:
    """Build an index for `termvec search`. It ranks by BM25, or by cosine with --model or another --weighting."""
    check_outputs(output, inputs=[*files, model, analysis.stop_words_file, vectors.vocabulary])
    vectorizer = load_vectorizer(model, analysis, vectors) if model else None
    if vectors.given() not in ({}, {"weighting": "bm25"}):
        vectorizer = vectors.vectorizer(weighting="bm25")
    rows = source.read(files, columns=[id_column] if id_column else [])
    ids = rows.column(id_column) if id_column else None
    if ids and None in ids:
        raise InputError(f"Row {rows.numbers[ids.index(None)]} has no id. Fill it in, or leave out --id.")
    built = tv.SearchIndex(vectorizer).add(rows.texts if model else analysis.corpus(rows.texts), ids)
    tv.save(built, output)
    say(f"Wrote the index to {output}.")
