"""termvec terms"""

from typing import Annotated

from typer import Option

from termvec.cli.options import Analysis, Files, Input, TableOutput, Terms
from termvec.cli.printing import deliver
from termvec.tables.paths import check_outputs


def terms(
    files: Files,
    source: Input,
    analysis: Analysis,
    counted: Terms,
    top: Annotated[int, Option("--top", "-k", metavar="N", min=0, help="How many terms to list; 0 for all.")] = 30,
    output: TableOutput = None,
) -> None:
    """List the most frequent words or n-grams, with their counts and the number of documents that hold each (df)."""
    check_outputs(table=output, inputs=[*files, analysis.stop_words_file, counted.vocabulary])
    # Pruning to the top terms inside the vectorizer spares spelling out all the others.
    vectorizer = counted.vectorizer(weighting="count", max_features=top or None)
    table = vectorizer.fit(analysis.corpus(source.read(files).texts)).terms()
    table = table.sort_values("count", ascending=False, kind="stable")
    deliver(table.head(top) if top else table, output)
