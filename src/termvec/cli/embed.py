"""termvec embed"""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import termvec as tv
from termvec.cli.groups import OptionGroup
from termvec.cli.options import Analysis, Files, Input, ReportFile, option
from termvec.cli.printing import say
from termvec.cli.scaling import MaxMemory, read_corpus
from termvec.runtime.errors import InputError, check_choice
from termvec.tables.paths import check_outputs

MODEL_SUFFIX = ".tv"


@dataclass
class Training(OptionGroup):
    """How word vectors are trained."""

    method: Annotated[str | None, option("--method", "NAME", "cbow, skipgram, fasttext or glove. [default: cbow]")] = (
        None
    )
    vector_size: Annotated[int | None, option("--vector-size", "N", "Numbers in a vector. [default: 100]")] = None
    window: Annotated[int | None, option("--window", "N", "Words of context on each side. [default: 5; glove 10]")] = (
        None
    )
    min_count: Annotated[int | None, option("--min-count", "N", "Leave out rarer words. [default: auto]")] = None
    epochs: Annotated[int | None, option("--epochs", "N", "Passes over the text. [default: auto]")] = None
    random_state: Annotated[int | None, option("--seed", "N", "With --threads 1, a seed fixes the result.")] = None


def embed(
    files: Files,
    source: Input,
    analysis: Analysis,
    training: Training,
    output: Annotated[
        Path | None, option("--output -o", "FILE", "A .tv model, or vectors for other programs: .vec, .txt or .bin.")
    ] = None,
    format: Annotated[
        str | None, option("--format", "NAME", "word2vec, word2vec-binary, glove or fasttext. [default: by name]")
    ] = None,
    pooling: Annotated[
        str | None,
        option("--pooling", "NAME", "How a .tv model weighs the words of a text: frequency, mean, tfidf or sif."),
    ] = None,
    model: Annotated[
        str | None, option("--model", "MODEL", "Take these word vectors, and learn only the --pooling.")
    ] = None,
    report: ReportFile = None,
    max_memory: MaxMemory = None,
) -> None:
    """Train word vectors on texts. The result serves `termvec neighbors`, and --model in the other commands."""
    from termvec.cli.neighbors import load_word_vectors
    from termvec.dense.document_embedder import POOLINGS
    from termvec.dense.vector_files.writing import format_for
    from termvec.tasks.representations import word_model

    if output is None and report is None:
        raise InputError("Say where the vectors go, as in: -o words.tv")
    check_outputs(output, report, inputs=[*files, analysis.stop_words_file, model])
    check_choice("--pooling", pooling or "mean", POOLINGS)
    if output and (format or output.suffix.lower() != MODEL_SUFFIX):
        if pooling:
            raise InputError(f"Only a {MODEL_SUFFIX} model keeps its --pooling. Write to one, as in: -o words.tv")
        format = format_for(output, format)
    if model and (flags := training.given_flags() + ["--max-memory"] * bool(max_memory)):
        raise InputError(f"{model} is already trained. Leave out {', '.join(flags)}, or --model.")

    if model:
        drawn = wv = load_word_vectors(model)
        documents = source.read(files).texts
        documents = analysis.corpus(documents) if analysis.given() else documents
    else:
        drawn = result = word_model(**training.given())
        documents = read_corpus(source.reader(files), analysis, max_memory)
        wv, loss = result.fit(documents).wv, result.loss_
        say(
            f"Trained {len(wv):,} words in {wv.vector_size} dimensions; loss went from {loss[0]:.3g} to {loss[-1]:.3g}."
        )
    if model or pooling:
        result = tv.DocumentEmbedder(wv, pooling or "mean").fit(documents)
        if not result.coverage_.unknown_documents:  # a warning has said so already
            say(str(result.coverage_))

    if output:
        if format:
            wv.write(output, format)
        else:
            tv.save(result, output)
        say(f"Wrote {output}.")
    if report:
        tv.Report(drawn).write(report)
        say(f"Wrote {report}.")
