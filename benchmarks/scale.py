"""Beyond memory: a budget against memory, ten times the text, Dask against dask-ml, and each stage's cost.

It makes most of its own text. It needs about 10 GB of memory, for the run without a budget, and 15 GB of disk.
"""

import contextlib
import io
import multiprocessing
import re
import shutil
import statistics
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from unittest import mock

import pyarrow as pa
import pyarrow.parquet as pq
import xxhash

import termvec as tv
from benchmarks.growing_text import write_parts
from benchmarks.harness import Row, resident_megabytes, texts, timed
from termvec.cli.app import main
from termvec.runtime.executor import Executor
from termvec.scale import Job, read_matrix, read_shards
from termvec.scale.cluster import local_cluster
from termvec.tables.matrix_writer import write_matrix
from termvec.tables.reader import Reader

PARTS, PART_BYTES = 40, 25_000_000
OPTIONS = {"ngram_range": (1, 3), "min_df": 5}
FLAGS = ["--ngrams", "1-3", "--min-df", "5", "--max-memory", "1GB"]
WORK = "TF-IDF of 1–3-grams, min_df=5, files to files"
WORKERS = 2

STAGES = {
    "start_shards": "read, scan and count words",
    "count_next_length": "count 2-grams and 3-grams",
    "_merge_range": "merge and prune",
    "transform_shard": "build and write the matrix",
}
DIRECTING = "choose the terms and write them (one process)"
TRAFFIC = {
    "run": "sorted runs, from counting to merging workers",
    "sum": "kept terms, to the directing process",
    "shared": "kept terms and the model, to each worker",
}
TOKENS = "token ids, kept between rounds"
TERABYTE_MERGE_PASSES, TERABYTE_WORKERS = 2, 100  # some 40,000 shards, merged 256 at a time


def run(data):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files, _ = write_parts(folder, PARTS, PART_BYTES)
        pq.write_table(pq.read_table(files[0])[:5000], folder / "small.parquet")
        expected = yield from _budget_rows(files, folder)
        with local_cluster(WORKERS) as client:
            yield from _stage_rows(client, files, folder, expected)
            yield _against_dask_ml(client, texts(data, "IMDB"), folder)


def _budget_rows(files, folder):
    tenth = files[: PARTS // 10]
    memory_seconds, memory_peak, expected, fit_seconds = _in_new_process(_in_memory, files, folder)
    seconds, peak, actual = _in_new_process(_under_budget, files, folder)
    assert actual == expected
    small_seconds = statistics.median(_in_new_process(_under_budget, tenth, folder)[0] for _ in range(3))
    check = f"same terms and values; {fit_seconds / seconds:.0%} of the speed of `fit_transform` alone"
    yield Row(f"{WORK}, `--max-memory 1GB`", "1 GB", "termvec in memory", memory_seconds, seconds, check)
    yield Row("The same, peak resident memory", "1 GB", "termvec in memory", memory_peak, peak, unit="MB")
    check = f"ten times the text takes {seconds / small_seconds:.1f} times as long"
    yield Row("The same, a tenth of the text", "100 MB", "", None, small_seconds, check)
    return expected


def _in_new_process(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def _in_memory(files, folder):
    def work(files):
        vectorizer, texts = tv.Vectorizer(**OPTIONS), Reader(files).read().texts
        fit_seconds, matrix = timed(lambda: vectorizer.fit_transform(texts), runs=1)
        write_matrix(matrix, folder / "X.npz", vectorizer.term_array())
        return fit_seconds

    work(folder / "small.parquet")
    seconds, fit_seconds = timed(lambda: work(files), runs=1)
    return seconds, resident_megabytes(), _digest_and_remove(folder / "X.npz"), fit_seconds


def _under_budget(files, folder):
    def work(files):
        command = ["vectorize", *map(str, files), *FLAGS, "-o", str(folder / "X.npz")]
        with contextlib.redirect_stderr(io.StringIO()) as messages:
            seconds, status = timed(lambda: main(command), runs=1)
        assert status == 0, messages.getvalue()
        return seconds, resident_megabytes(), _digest_and_remove(folder / "X.npz")

    work([folder / "small.parquet"])
    return work(files)


def _digest_and_remove(output):
    """A hash of the terms and of each part of the matrix, whatever its shards."""
    hashes = [xxhash.xxh3_128() for _ in range(3)]
    for shard in read_shards(output):
        for digest, array in zip(hashes, (shard.getnnz(axis=1), shard.indices, shard.data), strict=True):
            digest.update(array)
    (shutil.rmtree if output.is_dir() else Path.unlink)(output)
    return [digest.digest() for digest in (*hashes, xxhash.xxh3_128(output.with_suffix(".terms.txt").read_bytes()))]


def _stage_rows(client, files, folder, expected):
    def work(files):
        Job(files, client=client, max_memory="1GB").fit_transform(tv.Vectorizer(**OPTIONS), folder / "X.npz")

    costs, sizes, plain_map = Counter(), {}, Executor.map

    def watched_map(executor, task, *arguments, **options):
        start = time.perf_counter()
        results = plain_map(executor, task, *arguments, **options)
        costs[STAGES[task.__name__]] += time.perf_counter() - start
        sizes.update({path: path.stat().st_size for path in executor.folder.iterdir() if path not in sizes})
        return results

    work([folder / "small.parquet"] * 2 * WORKERS)
    with mock.patch.object(Executor, "map", watched_map):
        seconds, _ = timed(lambda: work(files), runs=1)
    written = sum(path.stat().st_size for path in (folder / "X.npz").iterdir())
    assert _digest_and_remove(folder / "X.npz") == expected
    yield Row(f"{WORK}, {WORKERS} Dask workers", "1 GB", "", None, seconds, "same terms and values as in memory")
    directing = seconds - costs.total()
    for stage, cost in (*costs.items(), (DIRECTING, directing)):
        yield Row(f"Stage: {stage}", "1 GB", "", None, cost)
    traffic = Counter()
    for path, size in sizes.items():
        traffic[TRAFFIC.get(path.suffix.strip(".0123456789"), TOKENS)] += size
    for kind, size in (*traffic.items(), ("the matrix", written)):
        yield Row(f"Through the shared folder: {kind}", "1 GB", "", None, size / 1e6, unit="MB")

    worker_seconds = 1000 * WORKERS * (costs.total() + (TERABYTE_MERGE_PASSES - 1) * costs[STAGES["_merge_range"]])
    check = (
        f"an estimate, not a measurement: {worker_seconds / 3600:.0f} worker-hours and "
        f"{traffic.total() / 1e9:.1f} TB of temporary files, if storage keeps up and max_features keeps 1 GB's terms"
    )
    minutes = (worker_seconds / TERABYTE_WORKERS + directing) / 60
    yield Row(f"Estimate: minutes on {TERABYTE_WORKERS} such workers", "1 TB", "", None, minutes, check, ".0f")


def _against_dask_ml(client, documents, folder):
    """No pruning, as dask-ml prunes each partition by itself; and only the words that both split alike."""
    import dask.bag
    from dask_ml.feature_extraction.text import CountVectorizer
    from distributed import wait

    table = pa.table({"text": [" ".join(re.findall("[A-Za-z]{2,}", text)) for text in documents]})
    *files, small = (folder / f"plain-{number}.parquet" for number in range(2 * WORKERS + 1))
    rows = len(table) // len(files) + 1
    for number, file in enumerate(files):
        pq.write_table(table.slice(number * rows, rows), file)
    pq.write_table(table[:10], small)

    def theirs(files):
        bag = dask.bag.from_sequence(list(map(str, files)), partition_size=1)
        vectorizer = CountVectorizer()
        matrix = vectorizer.fit_transform(bag.map(lambda file: pq.read_table(file)["text"].to_pylist()).flatten())
        wait(matrix := client.persist(matrix))
        return vectorizer, matrix

    def ours():
        vectorizer = tv.Vectorizer("count", dtype="int64")
        Job(files, client=client).fit_transform(vectorizer, folder / "X.npz")
        return vectorizer

    our_seconds, vectorizer = timed(ours, runs=4, patience=10)
    with client.as_current(), dask.config.set(scheduler=client):
        theirs([small] * 2 * WORKERS)
        their_seconds, (peer, matrix) = timed(lambda: theirs(files), runs=1)
        assert (matrix.compute() != read_matrix(folder / "X.npz")).nnz == 0
    assert peer.vocabulary_ == vectorizer.vocabulary_
    check = "same terms and counts; only termvec also writes them to disk"
    return Row(
        f"Word counts, {WORKERS} Dask workers", "IMDB", "dask-ml CountVectorizer", their_seconds, our_seconds, check
    )
