"""Work on more text than memory holds."""

import contextlib
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa

from termvec.runtime.budget import budget_bytes, default_budget
from termvec.runtime.errors import InputError, InputTypeError
from termvec.runtime.executor import Executor, temporary_folder
from termvec.scale.cluster import LOCAL, DaskExecutor, connected
from termvec.scale.writing import Written, column_names, shard_writer
from termvec.sparse.budgeted import batch_bytes, most_tasks
from termvec.sparse.grams import Grams
from termvec.sparse.sharded_fit import ShardedFit, numbered
from termvec.sparse.shards import Batch, Sink
from termvec.sparse.vectorizer import Vectorizer
from termvec.tables.paths import PathLike
from termvec.tables.reader import BATCH_BYTES, Reader
from termvec.tables.source import counted
from termvec.tables.spill import spill, unspill
from termvec.text.batches import batches_of, spans_of
from termvec.text.corpus import Corpus

_COSTLY = Grams("char", 1, 5)  # what is assumed of a model that is not a Vectorizer


class Job:
    """Fits, transforms or predicts over documents a batch at a time, with the same result as in memory.

    Parameters
    ----------
    source : a file, a folder, a pattern, a list of them or a `Reader`. Without `client`, also a `Corpus` or an
        iterator of documents.
    max_memory : a budget such as "1GB", for this process or for each Dask worker. By default the Vectorizer's own, or
        else half of what is free.
    client : a `distributed.Client`, a scheduler's address, or "local" for a cluster that lasts for one call.
    temp_dir : where temporary files go. By default that is the system's folder for them; on a cluster that termvec
        did not start it is the output's folder, or else the current one, since every worker must reach it.
    **reading : how to read the files: `text`, `label`, `format`, `encoding` and the other options of `Reader`.
    """

    def __init__(
        self,
        source: Any,
        *,
        max_memory: str | int | None = None,
        client: Any = None,
        temp_dir: PathLike | None = None,
        **reading: Any,
    ) -> None:
        if not isinstance(source, Reader | Corpus | Iterator):
            source = Reader(source, **reading)
        elif reading:
            raise InputTypeError(f"{', '.join(reading)} tell how to read files, and the source is not a file's name.")
        if client is not None and not isinstance(source, Reader):
            raise InputError("Dask workers read their own files. Save the documents in files, or leave out client.")
        if temp_dir is not None and not Path(temp_dir).expanduser().is_dir():
            raise InputError(f"There is no folder {temp_dir} for temporary files. Create it first.")
        self.source, self.client = source, client
        self.memory = None if max_memory is None else budget_bytes(max_memory)
        self.temp_dir = None if temp_dir is None else Path(temp_dir).expanduser()
        self._rows = 0

    def fit(self, vectorizer: Vectorizer) -> Vectorizer:
        """Fit the Vectorizer, and return it."""
        with self._fitting(vectorizer, None):
            return vectorizer

    def fit_transform(self, vectorizer: Vectorizer, output: PathLike) -> Written:
        """Fit the Vectorizer, and write the matrix as `transform` does."""
        with self._writer(output) as writer, self._fitting(vectorizer, output) as fit:
            shards = fit.transform(writer)
            return writer.finish(shards, column_names(vectorizer))

    def transform(self, model: Any, output: PathLike) -> Written:
        """Write a fitted model's vectors to the folder `output`, as shards in the format that its name ends in.

        That is .npz, .mtx, .svm or .parquet. The terms and any labels go beside it, to NAME.terms.txt and
        NAME.labels.txt. `read_matrix` and `read_shards` read the folder back.
        """
        grams, tasks = (
            (model._fitted.grams, most_tasks(model.analyzer_)) if isinstance(model, Vectorizer) else (_COSTLY, 1)
        )
        with self._writer(output) as writer, self._executor(model, output, tasks) as executor:
            parts = numbered(self._parts(batch_bytes(executor.task_memory, grams)))
            written = executor.map(_transform_part, parts, model, writer, description="Transforming")
            if not (shards := list(chain.from_iterable(written))):
                raise InputError("There are no documents. If they come from an iterator, it is already used up.")
            self._rows = sum(shard.shape[0] for shard in shards)
            return writer.finish(shards, None if shards[0].values is None else column_names(model))

    def predict(self, model: Any, explain: bool = False, probabilities: bool = False) -> Iterator[pa.Table]:
        """Arrow tables, in row order, of the columns that were read with a classifier's answers beside them."""
        from termvec.tasks.prediction import check_can_predict

        check_can_predict(model, explain, probabilities)
        if not isinstance(self.source, Reader):
            raise InputTypeError("Job.predict reads files. For other documents, call the model's own predict.")
        if self.client is None:
            yield from _answers(self.source, _prediction_bytes(self.memory), model, explain, probabilities)
            return
        with self._executor(model, None) as executor:
            settings = executor.folder, _prediction_bytes(executor.task_memory), model, explain, probabilities
            files = executor.map(_predict_part, numbered(self.source.split()), *settings, description="Predicting")
            self._rows = 0
            for table in map(unspill, chain.from_iterable(files)):
                self._rows += len(table)
                yield table

    def summary(self) -> str:
        """What the last call read, in a sentence."""
        if self.client is None and isinstance(self.source, Reader):
            return self.source.summary()
        return f"Read {counted(self._rows, 'row')}{'' if self.client is None else ' on Dask'}."

    @contextlib.contextmanager
    def _fitting(self, vectorizer: Vectorizer, output: PathLike | None) -> Iterator[ShardedFit]:
        if not isinstance(vectorizer, Vectorizer):
            raise InputTypeError(f"Only a termvec.Vectorizer is fitted in shards; got a {type(vectorizer).__name__}.")
        learner = vectorizer._learner(self.source)
        with self._executor(vectorizer, output, most_tasks(learner.analyzer)) as executor:
            parts = self._parts(batch_bytes(executor.task_memory, learner.grams))
            fit = ShardedFit(learner, parts, executor, transforms=output is not None)
            vectorizer._become(fit.model)
            self._rows = fit.model.statistics.documents
            yield fit

    @contextlib.contextmanager
    def _executor(self, model: Any, output: PathLike | None, tasks: int | None = None) -> Iterator[Executor]:
        memory, parent = self.memory, self.temp_dir
        if memory is None and getattr(model, "max_memory", None) is not None:
            memory = budget_bytes(model.max_memory)
        if self.client is None:
            with temporary_folder(parent) as folder:
                yield Executor(folder, memory or default_budget(), tasks)
            return
        if parent is None and self.client != LOCAL:
            parent = Path.cwd() if output is None else Path(output).expanduser().parent
        with temporary_folder(parent) as folder, connected(self.client) as client:
            yield DaskExecutor(client, folder, memory)

    def _writer(self, output: PathLike) -> Any:
        return shard_writer(output, self.source.paths if isinstance(self.source, Reader) else [])

    def _parts(self, size: int) -> Iterable[Iterable[Batch]]:
        """A task's worth each: a file that a worker reads for itself, or one batch that was read here."""
        if self.client is not None:
            return [_FileBatches(reader, size) for reader in self.source.split()]
        if isinstance(self.source, Reader):
            return ([batch] for batch in _FileBatches(self.source, size))
        return ([Batch(documents)] for documents in batches_of(self.source, size))


class _FileBatches:
    def __init__(self, reader: Reader, size: int) -> None:
        self.reader, self.size = reader, size

    def __iter__(self) -> Iterator[Batch]:
        for rows in self.reader.batches(self.size):
            for span in spans_of(rows.texts, self.size) if len(rows) else ():
                yield Batch(rows.texts[span], None if rows.label_column is None else rows.labels[span])


def _transform_part(part: tuple[int, Iterable[Batch]], model: Any, sink: Sink) -> list[Written]:
    batches = enumerate(part[1])
    return [sink(f"{part[0]}-{number}", model.transform(documents), labels) for number, (documents, labels) in batches]


def _prediction_bytes(memory: int | None) -> int:
    return BATCH_BYTES if memory is None else batch_bytes(memory, _COSTLY)


def _answers(reader: Reader, size: int, model: Any, *extras: bool) -> Iterator[pa.Table]:
    from termvec.tasks.prediction import predict_batch

    return (rows.beside(predict_batch(model, rows.texts, *extras)) for rows in reader.batches(size))


def _predict_part(part: tuple[int, Reader], folder: Path, *settings: Any) -> list[Path]:
    paths = []
    for number, table in enumerate(_answers(part[1], *settings)):
        paths.append(folder / f"{part[0]}-{number}.answers")
        spill(paths[-1], table)
    return paths
