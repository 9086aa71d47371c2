"""termvec predict"""

from collections.abc import Iterator
from typing import Annotated, Any

import termvec as tv
from termvec.cli.options import Files, Input, ModelFile, TableOutput, option
from termvec.cli.printing import deliver, say
from termvec.tables.paths import check_outputs


def predict(
    model: ModelFile,
    files: Files,
    source: Input,
    output: TableOutput = None,
    explain: Annotated[bool, option("--explain", None, "Add the terms that count most toward each answer.")] = False,
    probabilities: Annotated[bool, option("--probabilities", None, "Add the probability of every label.")] = False,
) -> None:
    """Label texts with a trained model. Every input row is kept, in order, with its prediction and confidence."""
    from termvec.tasks.prediction import check_can_predict, predict_batch

    check_outputs(table=output, inputs=[model, *files])
    classifier = tv.load(model)
    check_can_predict(classifier, explain, probabilities)
    reader = source.reader(files, all_columns=True)

    def answers() -> Iterator[Any]:
        for rows in reader.batches():
            yield rows.beside(predict_batch(classifier, rows.texts, explain, probabilities))
        say(reader.summary())

    deliver(answers(), output)
