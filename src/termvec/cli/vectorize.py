"""termvec vectorize"""

from pathlib import Path
from typing import Annotated, Any

import termvec as tv
from termvec.cli.options import Analysis, Files, Input, Label, Model, Vectors, load_vectorizer, option
from termvec.cli.printing import say
from termvec.cli.scaling import Scaling
from termvec.runtime.errors import InputError
from termvec.tables.paths import MATRIX_SUFFIXES, beside, check_outputs, check_suffix


def vectorize(
    files: Files,
    source: Input,
    analysis: Analysis,
    vectors: Vectors,
    scaling: Scaling,
    output: Annotated[
        Path | None, option("--output -o", "FILE", "The matrix: .npz, .mtx (Matrix Market), .svm or .parquet.")
    ] = None,
    save: Annotated[Path | None, option("--save", "MODEL", "Save the fitted model, to use again with --model.")] = None,
    model: Model = None,
    reduce: Annotated[int | None, option("--reduce", "N", "Reduce to N dense columns by LSA.")] = None,
    label: Label = None,
) -> None:
    """Turn texts into a matrix with one row for each text: TF-IDF, unless you choose otherwise.

    The names of the columns are written beside it, to NAME.terms.txt, and with --label the labels to NAME.labels.txt.
    With --max-memory or --dask, or if the input is too large for memory, the matrix is a folder of numbered shards.
    """
    if output is None and save is None:
        raise InputError("Say where the result goes: -o vectors.npz for the matrix, --save model.tv for the model.")
    outputs, replaces_shards = [save], output is not None and output.is_dir() and _is_shard_folder(output)
    if output is not None:
        check_suffix(output, MATRIX_SUFFIXES)
        outputs += [None if replaces_shards else output, beside(output, "terms")]
        outputs += [beside(output, "labels")] if label else []
    check_outputs(*outputs, inputs=[*files, model, analysis.stop_words_file, vectors.vocabulary])

    vectorizer = load_vectorizer(model, analysis, vectors) if model else vectors.vectorizer()
    reader = source.reader(files, label=label)
    needs_all = "--reduce" if reduce is not None else "--phrases" * analysis.phrases
    if replaces_shards and needs_all:
        raise InputError(f"{output} is a folder of shards, and {needs_all} writes one file. Choose another name.")
    if replaces_shards or (rows := scaling.rows(reader, vectorizer, needs_all)) is None:
        if not model:
            vectorizer.set_params(analyzer=analysis.analyzer())
        written = _stream(scaling.job(reader), vectorizer, not model, output)
    else:
        X = vectorizer.transform(rows.texts) if model else vectorizer.fit_transform(analysis.corpus(rows.texts))
        if reduce is not None:
            X, vectorizer = _reduced(X, vectorizer, reduce)
        written = output and _write(X, output, vectorizer, rows.labels if label else None)
    if written:
        _describe(written)
    if save is not None:
        tv.save(vectorizer, save)
        say(f"Wrote the model to {save}.")


def _stream(job: Any, vectorizer: Any, fits: bool, output: Path | None) -> Any:
    written = None
    try:
        if output is not None:
            written = (job.fit_transform if fits else job.transform)(vectorizer, output)
        elif fits:
            job.fit(vectorizer)
        else:
            return None
    except KeyboardInterrupt:
        say("Interrupted. The unfinished output and the temporary files are removed.")
        raise
    say(job.summary())
    return written


def _reduced(X: Any, vectorizer: Any, columns: int) -> tuple[Any, Any]:
    from sklearn.pipeline import make_pipeline

    lsa = tv.LSA(n_components=columns)
    X = lsa.fit_transform(X)
    say(f"The {columns:,} columns keep {lsa.explained_variance_ratio_.sum():.1%} of the variance.")
    return X, make_pipeline(vectorizer, lsa)


def _is_shard_folder(output: Path) -> bool:
    from termvec.scale.reading import is_shard_folder

    return is_shard_folder(output)


def _write(X: Any, output: Path, vectorizer: Any, labels: list[str | None] | None) -> Any:
    import pyarrow as pa

    from termvec.scale.writing import Written, column_names
    from termvec.tables.matrix_writer import write_matrix

    pieces = column_names(vectorizer) if hasattr(X, "nnz") else None
    return Written.of(X, write_matrix(X, output, pieces and pa.chunked_array(list(pieces)), labels))


def _describe(written: Any) -> None:
    (output, *others), (rows, columns) = written.paths, written.shape
    values = "dense" if written.values is None else f"{written.values:,} stored values"
    also = f", with {' and '.join(map(str, others))}" if others else ""
    say(f"Wrote a {rows:,} x {columns:,} matrix ({values}) to {output}{also}.")
    if written.shards:
        shards = f"{written.shards:,} shard{'s' * (written.shards > 1)}"
        say(f"That is a folder of {shards}: read it with termvec.scale.read_matrix or read_shards.")
    for kind in ("terms", "labels"):
        if (path := beside(output, kind)).exists() and path not in others:
            say(f"Warning: {path} is from an earlier run, and does not describe this matrix.")
