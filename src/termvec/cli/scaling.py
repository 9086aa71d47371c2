"""The options for large inputs, and the choice between reading everything and streaming."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import termvec as tv
from termvec.cli.groups import OptionGroup
from termvec.cli.options import Analysis, option
from termvec.cli.printing import say
from termvec.runtime.errors import InputError

if TYPE_CHECKING:
    from termvec.scale import Job
    from termvec.tables.reader import Reader
    from termvec.tables.rows import Rows

MOST_BYTES_AT_ONCE = 10**9  # even as characters, this is fewer tokens than can be counted in one piece

MaxMemory = Annotated[
    str | None, option("--max-memory", "SIZE", "Stream within this budget, such as 1GB. [default: only if need be]")
]


@dataclass
class Scaling(OptionGroup):
    """Where the work is done, and in how much memory."""

    max_memory: MaxMemory = None
    client: Annotated[
        str | None, option("--dask", "ADDRESS", "Work on a Dask cluster: local, or a scheduler's address.")
    ] = None
    temp_dir: Annotated[
        Path | None, option("--temp-dir", "FOLDER", "For temporary files. Dask workers must all reach it.")
    ] = None

    @property
    def asks_to_stream(self) -> bool:
        return self.max_memory is not None or self.client is not None

    def job(self, reader: "Reader") -> "Job":
        from termvec.scale import Job

        return Job(reader, **self.given())

    def rows(self, reader: "Reader", model: Any = None, needs_all: str = "") -> "Rows | None":
        """Every row, or None if `model` is to stream them. `needs_all` is a given flag that rules that out."""
        if needs_all and self.asks_to_stream:
            raise InputError(
                f"{needs_all} needs all the text in memory, so it cannot go with --max-memory or --dask. Leave out "
                "one or the other."
            )
        if self.asks_to_stream:
            return None
        rows = reader.read() if needs_all else _read_if_small(reader, model)
        say(
            "The input is too large for the memory that is free, so it is streamed."
            if rows is None
            else reader.summary()
        )
        return rows


def read_corpus(reader: "Reader", analysis: Analysis, max_memory: str | None) -> Any:
    """The texts as a `Corpus`, which is kept on disk if they are large or there is a budget."""
    from termvec.runtime.budget import default_budget

    if (rows := Scaling(max_memory).rows(reader, needs_all="--phrases" * analysis.phrases)) is not None:
        return analysis.corpus(rows.texts)
    corpus = tv.Corpus(reader, analysis.analyzer(), max_memory or default_budget())
    say(reader.summary())
    return corpus


def _read_if_small(reader: "Reader", model: Any) -> "Rows | None":
    """Only reading tells the size of compressed text."""
    from termvec.runtime.budget import default_budget
    from termvec.sparse.budgeted import memory_per_byte
    from termvec.sparse.grams import Grams
    from termvec.sparse.options import grams_of
    from termvec.tables.rows import concatenate

    grams = grams_of(model) if isinstance(model, tv.Vectorizer) else Grams("word", 1, 1)
    room, held = min(default_budget() // memory_per_byte(grams), MOST_BYTES_AT_ONCE), []
    for rows in reader.batches():
        held.append(rows)
        room -= rows.texts.nbytes
        if room < 0:
            return None
    return concatenate(held)
