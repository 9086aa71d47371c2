"""termvec cluster"""

from pathlib import Path
from typing import Annotated

from typer import Option

import termvec as tv
from termvec.cli.options import Analysis, Files, Input, Model, ReportFile, Vectors, load_vectorizer, option
from termvec.cli.printing import deliver, say
from termvec.tables.paths import check_outputs, is_standard_output


def cluster(
    files: Files,
    source: Input,
    analysis: Analysis,
    vectors: Vectors,
    clusters: Annotated[int, Option("--clusters", "-k", metavar="N", min=1, help="How many groups to make.")] = 8,
    output: Annotated[
        Path | None, option("--output -o", "FILE", "Write every row with its cluster: .csv, .tsv, .jsonl or .parquet.")
    ] = None,
    report: ReportFile = None,
    model: Model = None,
    seed: Annotated[int, Option("--seed", metavar="N", min=0, help="Another number gives another grouping.")] = 0,
) -> None:
    """Group texts by topic, and list each group's size, distinctive terms and most typical text."""
    from termvec.tasks.clustering import WEIGHTING

    check_outputs(report, table=output, inputs=[*files, model, analysis.stop_words_file, vectors.vocabulary])
    vectorizer = load_vectorizer(model, analysis, vectors) if model else None
    if vectors.given():
        vectorizer = vectors.vectorizer(**({} if vectors.weighting else WEIGHTING))
    rows = source.read(files, all_columns=output is not None)
    result = tv.cluster(rows.texts if model else analysis.corpus(rows.texts), clusters, vectorizer, seed)

    if left_out := int((result.labels < 0).sum()):
        say(f"Rows with no terms to go by, which get cluster -1: {left_out:,}.")
    if output is not None:
        deliver(rows.beside(result.to_frame()), output)
    if output is None or not is_standard_output(output):
        deliver(result.table.assign(typical=[texts[0] for texts in result.table["typical"]]), None)
    if report is not None:
        tv.Report(result).write(report)
        say(f"Wrote the report to {report}.")
