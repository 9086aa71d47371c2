"""Fitting and transforming in this process, within a memory budget."""

from itertools import chain, islice
from typing import Any

import numpy as np

from termvec.runtime.arrays import offsets_of
from termvec.runtime.budget import budget_bytes
from termvec.runtime.executor import Executor, temporary_folder
from termvec.sparse.fitted import FittedVectorizer
from termvec.sparse.grams import Grams
from termvec.sparse.learner import Learner
from termvec.sparse.matrix import csr
from termvec.sparse.sharded_fit import ShardedFit
from termvec.sparse.shards import Batch
from termvec.text.analyzer import Analyzer
from termvec.text.batches import batches_of

SMALLEST_BATCH, LARGEST_BATCH = 1 << 15, 1 << 25  # bytes; the largest still keeps Ctrl-C prompt
_WORK_SHARE = 0.5  # the rest of a budget is left for the kept terms, and for memory that is freed but not returned


def memory_per_byte(grams: Grams) -> int:
    """What counting or transforming one byte of text takes at most, for any common script."""
    per_token = max(72, 16 * min(grams.longest, 32))
    return per_token // 4 if grams.unit == "word" else per_token


def batch_bytes(task_memory: int, grams: Grams) -> int:
    return min(max(int(task_memory * _WORK_SHARE) // memory_per_byte(grams), SMALLEST_BATCH), LARGEST_BATCH)


def most_tasks(analyzer: Analyzer) -> int | None:
    """A user's tokenizer need not be safe to call from several threads."""
    return 1 if callable(analyzer.tokenizer) else None


def fit_within(learner: Learner, documents: Any, transforms: bool, max_memory: Any) -> tuple[FittedVectorizer, Any]:
    """As `learner.fit`, which is what it calls for documents that make only one batch."""
    with temporary_folder() as folder:
        executor = Executor(folder, budget_bytes(max_memory), most_tasks(learner.analyzer))
        batches = batches_of(documents, batch_bytes(executor.task_memory, learner.grams))
        ahead = list(islice(batches, 2))
        if len(ahead) < 2:
            return learner.fit(ahead[0] if ahead else [], transforms)
        parts = ([Batch(batch)] for batch in chain((ahead.pop(0) for _ in range(2)), batches))
        fit = ShardedFit(learner, parts, executor, transforms)
        return fit.model, stack(fit.transform(lambda name, matrix, labels: matrix)) if transforms else None


def transform_within(fitted: FittedVectorizer, documents: Any, max_memory: Any) -> Any:
    batches = batches_of(documents, batch_bytes(budget_bytes(max_memory), fitted.grams))
    return stack(list(map(fitted.transform, batches)) or [fitted.transform([])])


def stack(matrices: list[Any]) -> Any:
    """The rows of all these CSR matrices. It empties the list as it goes, so as not to hold the values twice."""
    if len(matrices) == 1:
        return matrices.pop()
    indptr, columns = offsets_of(np.concatenate([np.diff(part.indptr) for part in matrices])), matrices[0].shape[1]
    data, indices, end = np.empty(indptr[-1], matrices[0].dtype), np.empty(indptr[-1], np.int32), indptr[-1]
    while matrices:
        part = matrices.pop()
        data[end - part.nnz : end], indices[end - part.nnz : end] = part.data, part.indices
        end -= part.nnz
    return csr(data, indices, indptr, columns)
