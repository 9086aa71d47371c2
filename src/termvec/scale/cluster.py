"""Running a job's tasks on Dask workers, which hand data to each other through a folder that they all see."""

import contextlib
import logging
import os
import pickle
import signal
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator
from multiprocessing import resource_tracker
from pathlib import Path
from typing import Any

import termvec
from termvec.runtime.errors import InputError, InputTypeError, import_extra
from termvec.runtime.executor import Executor, Result, spilling_to, temporary_folder
from termvec.runtime.memory import available_memory
from termvec.runtime.threads import thread_count, threads

LOCAL = "local"
LOOPBACK = "127.0.0.1"
SECONDS_TO_CONNECT = 10
SECONDS_FOR_A_WORKER = 60
_LEAST_WORKER_MEMORY = 10**9

# On a worker: what all tasks of one round share, such as the model, read once.
_shared: dict[Path, Any] = {}
_reading_shared = threading.Lock()


@contextlib.contextmanager
def connected(client: Any) -> Iterator[Any]:
    """A `distributed.Client` as it is, or a new one for "local" or a scheduler's address."""
    distributed = import_extra("distributed", "dask")
    if isinstance(client, distributed.Client):
        yield client
    elif client == LOCAL:
        with local_cluster(max(min(thread_count(), available_memory() // _LEAST_WORKER_MEMORY), 1)) as local:
            yield local
    elif isinstance(client, str):
        try:
            remote = distributed.Client(client, timeout=SECONDS_TO_CONNECT, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f'No Dask scheduler answers at {client!r}. Give its address, as in tcp://HOST:8786, or "{LOCAL}".'
            ) from error
        with remote:
            yield remote
    else:
        raise InputTypeError(f'client must be a distributed.Client, an address or "{LOCAL}"; got {client!r}.')


@contextlib.contextmanager
def local_cluster(workers: int) -> Iterator[Any]:
    """A client of new one-thread worker processes. They listen on loopback only, and serve no web page."""
    dask, distributed = import_extra("dask", "dask"), import_extra("distributed", "dask")
    with temporary_folder() as folder, contextlib.ExitStack() as stack:
        no_pages = {f"distributed.{node}.http.routes": () for node in ("scheduler", "worker")}
        stack.enter_context(dask.config.set(no_pages, temporary_directory=str(folder)))
        with _shielded_from_ctrl_c():
            cluster = distributed.LocalCluster(
                n_workers=workers,
                threads_per_worker=1,
                host=LOOPBACK,
                dashboard_address=None,
                scheduler_kwargs={"dashboard_address": f"{LOOPBACK}:0"},  # where its HTTP server idles, with no routes
                silence_logs=logging.CRITICAL,
            )
            stack.enter_context(cluster)
        yield stack.enter_context(distributed.Client(cluster, set_as_default=False))


@contextlib.contextmanager
def _shielded_from_ctrl_c() -> Iterator[None]:
    """Workers started in the block leave Ctrl-C to this process, which stops them without a traceback from each."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    resource_tracker.ensure_running()  # now, as starting it would lift the mask
    earlier = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, earlier)


class DaskExecutor(Executor):
    """`memory` is for each worker; by default half of the least that any has. A lost worker's tasks are run again."""

    def __init__(self, client: Any, folder: Path, memory: int | None) -> None:
        self.client, self.folder = client, folder
        try:
            client.wait_for_workers(1, timeout=SECONDS_FOR_A_WORKER)
        except TimeoutError:
            raise InputError("The Dask cluster has no workers. Start at least one.") from None
        self._check_workers()
        workers = client.scheduler_info(n_workers=-1)["workers"].values()
        shares = ((memory or (each["memory_limit"] or available_memory()) // 2) // each["nthreads"] for each in workers)
        self.task_memory = min(shares, default=memory or _LEAST_WORKER_MEMORY)

    def _check_workers(self) -> None:
        for address, answer in self.client.run(_look_around, self.folder, on_error="return").items():
            if isinstance(answer, OSError):  # it has just been lost, which is no reason to stop
                continue
            if isinstance(answer, Exception) or answer[0] != termvec.__version__:
                raise InputError(f"The Dask worker {address} does not have termvec {termvec.__version__}. Install it.")
            if not answer[1]:
                raise InputError(
                    f"The Dask worker {address} cannot write in {self.folder.parent}. Give --temp-dir (temp_dir) a "
                    "folder that every worker reaches under the same path, as the same user."
                )

    def _map(
        self, task: Callable[..., Result], items: Iterable[Any], shared: tuple[Any, ...], advance: Callable[[], Any]
    ) -> list[Result]:
        import cloudpickle
        from distributed import KilledWorker, as_completed

        path = self.folder / f"{uuid.uuid4().hex}.shared"
        with spilling_to(self.folder.parent), path.open("wb") as file:
            cloudpickle.dump((task, shared), file)
        # As bytes, items are safe from Dask's search for tasks inside tuples.
        pickled = list(map(cloudpickle.dumps, items))
        futures = self.client.map(_run, pickled, path=path, key=f"termvec-{task.__name__.strip('_')}", pure=False)
        try:
            results = {}
            for future in as_completed(futures, loop=self.client.loop):
                results[future.key] = future.result()
                advance()
            return [results[future.key] for future in futures]
        except KilledWorker as error:
            raise InputError(
                "One task killed several Dask workers, most likely by their memory limit. Lower max_memory."
            ) from error
        finally:
            with contextlib.suppress(Exception):  # the cluster may be gone, and that error is already on its way
                self.client.cancel(futures)
                self.client.run(_forget, path, on_error="ignore")


def _look_around(folder: Path) -> tuple[str, bool]:
    return termvec.__version__, os.access(folder, os.W_OK)


def _run(item: bytes, path: Path) -> Any:
    with _reading_shared:
        if path not in _shared:
            with path.open("rb") as file:
                _shared[path] = pickle.load(file)
        task, shared = _shared[path]
    with threads(1):
        return task(pickle.loads(item), *shared)


def _forget(path: Path) -> None:
    _shared.pop(path, None)
