"""termvec terms"""

from typing import Annotated

from typer import Option

from termvec.cli.options import Analysis, Files, Input, TableOutput, Terms
from termvec.cli.printing import deliver, say
from termvec.cli.scaling import Scaling
from termvec.tables.paths import check_outputs


def terms(
    files: Files,
    source: Input,
    analysis: Analysis,
    counted: Terms,
    scaling: Scaling,
    top: Annotated[int, Option("--top", "-k", metavar="N", min=0, help="How many terms to list; 0 for all.")] = 30,
    output: TableOutput = None,
) -> None:
    """List the most frequent words or n-grams, with their counts and the number of documents that hold each (df)."""
    check_outputs(table=output, inputs=[*files, analysis.stop_words_file, counted.vocabulary])
    # Pruning to the top terms inside the vectorizer spares spelling out all the others.
    vectorizer = counted.vectorizer(weighting="count", max_features=top or None)
    reader = source.reader(files)
    if (rows := scaling.rows(reader, vectorizer, "--phrases" * analysis.phrases)) is None:
        job = scaling.job(reader)
        job.fit(vectorizer.set_params(analyzer=analysis.analyzer()))
        say(job.summary())
    else:
        vectorizer.fit(analysis.corpus(rows.texts))
    table = vectorizer.terms().sort_values("count", ascending=False, kind="stable")
    deliver(table.head(top) if top else table, output)
