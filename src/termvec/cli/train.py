"""termvec train"""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import termvec as tv
from termvec.cli.groups import OptionGroup
from termvec.cli.labelled import Ordered, Split
from termvec.cli.options import Analysis, Files, Input, Label, Model, ReportFile, Vectors, load_vectorizer, option
from termvec.cli.printing import print_table, say, show
from termvec.tables.paths import check_outputs

LABELS_LISTED = 20


@dataclass
class Dense(OptionGroup):
    """Dense vectors in place of term weights."""

    reduce: Annotated[int | None, option("--reduce", "N", "Reduce the term weights to N components by LSA.")] = None
    embed: Annotated[
        str | None, option("--embed", "METHOD", "Train and average word vectors: cbow, skipgram, fasttext or glove.")
    ] = None


def train(
    files: Files,
    source: Input,
    split: Split,
    analysis: Analysis,
    vectors: Vectors,
    dense: Dense,
    label: Label = None,
    output: Annotated[Path | None, option("--output -o", "FILE", "Save the model, such as stars.tv.")] = None,
    report: ReportFile = None,
    model: Model = None,
    ordered: Ordered = None,
    balanced: Annotated[bool, option("--balanced", None, "Give rare labels as much weight as common ones.")] = False,
) -> None:
    """Train a classifier, and score it on rows that it has not seen.

    A fifth of the rows is held out for the scores; the saved model is then fitted on all of them. The representation
    is chosen for you unless you give an option about terms, --reduce, --embed or --model.
    """
    from termvec.tasks import training
    from termvec.tasks.representations import build_vectorizer

    check_outputs(output, report, inputs=[*files, split.test, analysis.stop_words_file, vectors.vocabulary, model])
    if model:
        vectorizer = load_vectorizer(model, analysis, vectors, dense)
    else:
        terms = {name: getattr(vectors.vectorizer(), name) for name in vectors.given()}
        vectorizer = build_vectorizer(**dense.given(), **terms, random_state=split.seed)
    classifier = tv.TextClassifier(
        vectorizer,
        ordered="auto" if ordered is None else ordered,
        class_weight="balanced" if balanced else None,
        random_state=split.seed,
    )
    texts, labels, test = split.read(files, source, label)
    documents = texts if model else tv.Corpus(texts, analysis.analyzer())
    phrases = tv.Phrases() if analysis.phrases else None
    evaluation = training.train(classifier, documents, labels, test, phrases, split.seed)

    if classifier.class_values_ is not None and len(classifier.classes_) > 2:
        in_doubt = ordered is None and not classifier.ordered_
        say(classifier.ordered_reason_ + " If they are ratings, add --ordered." * in_doubt)
    if output:
        tv.save(classifier, output)
        say(f"Wrote the model to {output}.")
    if evaluation is None:
        say(f"Too few different texts to hold any out, so there are no scores{' and no report' * bool(report)}.")
    else:
        if report:
            tv.Report(evaluation).write(report)
            say(f"Wrote the report to {report}.")
        _print_scores(evaluation)
    if not output:
        say("The model was not saved. To keep it, add -o model.tv.")


def _print_scores(evaluation: Any) -> None:
    table = evaluation.per_class
    show(f"{evaluation}\n")
    if len(table) <= LABELS_LISTED:
        print_table(table)
    else:
        print_table(table.nsmallest(LABELS_LISTED, "f1"), f"The {LABELS_LISTED} hardest of {len(table):,} labels")
