"""termvec match"""

from dataclasses import replace
from typing import Annotated

from typer import Argument, Option

import termvec as tv
from termvec.cli.options import Analysis, Input, Model, TableOutput, Vectors, load_vectorizer, option
from termvec.cli.printing import deliver, is_on_screen, say
from termvec.runtime.errors import InputError
from termvec.tables.paths import check_outputs

WEAK_SCORE = 0.5


def match(
    left: Annotated[str, Argument(metavar="LEFT", help="The file whose rows want a match.")],
    source: Input,
    analysis: Analysis,
    vectors: Vectors,
    right: Annotated[
        str | None, Argument(metavar="[RIGHT]", help="The file to look in. Leave it out to find near-duplicates.")
    ] = None,
    right_text: Annotated[
        list[str] | None, option("--right-text", "COLUMN", "RIGHT's column of text, if it is not that of --text.")
    ] = None,
    top: Annotated[
        int, Option("--top", "-k", metavar="N", min=0, help="The most matches for each row; 0 for no limit.")
    ] = 1,
    threshold: Annotated[float, Option(metavar="SCORE", min=0, max=1, help="The least score to keep.")] = 0.0,
    output: TableOutput = None,
    model: Model = None,
) -> None:
    """Join two files on names that are spelled alike, or find the near-duplicates in one."""
    import pyarrow as pa

    from termvec.tables.table_writer import as_table
    from termvec.tasks.matching import SPELLING, STRIP

    if right_text and right is None:
        raise InputError("--right-text names a column of the second file. Give that file, or leave the option out.")
    check_outputs(table=output, inputs=[left, right, model, analysis.stop_words_file, vectors.vocabulary])
    vectorizer = load_vectorizer(model, analysis, vectors) if model else None
    ours = theirs = source.read(left, all_columns=True)
    if right is not None:
        theirs = replace(source, text=right_text or source.text).read(right, all_columns=True)
    if vectorizer is None:
        analyzer = replace(analysis, strip=analysis.strip or list(STRIP)).analyzer(ours.texts)
        vectorizer = vectors.vectorizer(**({} if vectors.unit == "word" else SPELLING), analyzer=analyzer)

    pairs = tv.match(ours.texts, None if right is None else theirs.texts, top or None, threshold, vectorizer)
    say(f"{pairs['left'].nunique():,} of {len(ours):,} rows have a match.")
    if not threshold and (weak := int((pairs["score"] < WEAK_SCORE).sum())):
        say(f"Matches that score under {WEAK_SCORE}, and may be chance: {weak:,}. --threshold leaves such ones out.")
    columns = dict(zip(pairs.columns, as_table(pairs).columns, strict=True))
    for side, rows in (("left", ours), ("right", theirs)):
        table = (pa.table({"text": rows.texts}) if is_on_screen(output) else rows.table).take(pairs[side].to_numpy())
        columns |= {f"{side}_{name}": table[name] for name in table.column_names}
    deliver(pa.table(columns), output)
