"""termvec predict"""

import contextlib
from collections.abc import Generator
from typing import Annotated, Any

import termvec as tv
from termvec.cli.options import Files, Input, ModelFile, TableOutput, option
from termvec.cli.printing import deliver, is_on_screen, say
from termvec.cli.scaling import Scaling
from termvec.tables.paths import check_outputs


def predict(
    model: ModelFile,
    files: Files,
    source: Input,
    scaling: Scaling,
    output: TableOutput = None,
    explain: Annotated[bool, option("--explain", None, "Add the terms that count most toward each answer.")] = False,
    probabilities: Annotated[bool, option("--probabilities", None, "Add the probability of every label.")] = False,
) -> None:
    """Label texts with a trained model. Every input row is kept, in order, with its prediction and confidence."""
    check_outputs(table=output, inputs=[model, *files])
    classifier = tv.load(model)
    job = scaling.job(source.reader(files, all_columns=not is_on_screen(output)))

    def answers() -> Generator[Any, None, None]:
        yield from job.predict(classifier, explain, probabilities)
        say(job.summary())

    with contextlib.closing(answers()) as tables:  # so that a failed write still removes the job's temporary files
        deliver(tables, output)
