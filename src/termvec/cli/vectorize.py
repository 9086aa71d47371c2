"""termvec vectorize"""

from pathlib import Path
from typing import Annotated, Any

import termvec as tv
from termvec.cli.options import Analysis, Files, Input, Label, Model, Vectors, load_vectorizer, option
from termvec.cli.printing import say
from termvec.runtime.errors import InputError
from termvec.tables.paths import MATRIX_SUFFIXES, beside, check_outputs, check_suffix


def vectorize(
    files: Files,
    source: Input,
    analysis: Analysis,
    vectors: Vectors,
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
    """
    if output is None and save is None:
        raise InputError("Say where the result goes: -o vectors.npz for the matrix, --save model.tv for the model.")
    outputs = [save]
    if output is not None:
        check_suffix(output, MATRIX_SUFFIXES)
        outputs += [output, beside(output, "terms"), beside(output, "labels") if label else None]
    check_outputs(*outputs, inputs=[*files, model, analysis.stop_words_file, vectors.vocabulary])

    vectorizer = load_vectorizer(model, analysis, vectors) if model else vectors.vectorizer()
    rows = source.read(files, label=label)
    X = vectorizer.transform(rows.texts) if model else vectorizer.fit_transform(analysis.corpus(rows.texts))
    if reduce is not None:
        X, vectorizer = _reduced(X, vectorizer, reduce)
    if save is not None:
        tv.save(vectorizer, save)
        say(f"Wrote the model to {save}.")
    if output is not None:
        _write(X, output, vectorizer, rows.labels if label else None)


def _reduced(X: Any, vectorizer: Any, columns: int) -> tuple[Any, Any]:
    from sklearn.pipeline import make_pipeline

    lsa = tv.LSA(n_components=columns)
    X = lsa.fit_transform(X)
    say(f"The {columns:,} columns keep {lsa.explained_variance_ratio_.sum():.1%} of the variance.")
    return X, make_pipeline(vectorizer, lsa)


def _write(X: Any, output: Path, vectorizer: Any, labels: list[str | None] | None) -> None:
    from termvec.tables.matrix_writer import write_matrix

    is_sparse = hasattr(X, "nnz")
    _, *others = write_matrix(X, output, _terms(vectorizer) if is_sparse else None, labels)
    values = f"{X.nnz:,} stored values" if is_sparse else "dense"
    also = f", with {' and '.join(map(str, others))}" if others else ""
    say(f"Wrote a {X.shape[0]:,} x {X.shape[1]:,} matrix ({values}) to {output}{also}.")
    for kind in ("terms", "labels"):
        if (path := beside(output, kind)).exists() and path not in others:
            say(f"Warning: {path} is from an earlier run, and does not describe this matrix.")


def _terms(model: Any) -> Any:
    """The names of a sparse matrix's columns, or None if they are hashed."""
    steps = [step for _, step in getattr(model, "steps", [("", model)])]
    vectorizer = next((step for step in steps if hasattr(step, "vocabulary")), None)
    if vectorizer is None or getattr(vectorizer, "n_features", None):
        return None
    if isinstance(vectorizer, tv.Vectorizer) and vectorizer.vocabulary is None:
        return vectorizer.terms()["term"]  # no Python object for each of millions of terms
    return vectorizer.get_feature_names_out()
