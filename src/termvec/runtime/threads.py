"""Running kernels on several cores."""

import contextlib
import contextvars
import functools
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Generic, TypeVar

from termvec.runtime.errors import InputError, check_integer
from termvec.runtime.progress import progress

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_THREADS = 1024

_limit: contextvars.ContextVar[int | None] = contextvars.ContextVar("termvec_threads", default=None)


@contextlib.contextmanager
def threads(count: int) -> Iterator[None]:
    """Use `count` threads inside a `with` block. The default is TERMVEC_THREADS, or every available core."""
    check_integer("threads", count, 1, MAX_THREADS)
    token = _limit.set(int(count))
    try:
        yield
    finally:
        _limit.reset(token)


def thread_count() -> int:
    if limit := _limit.get():
        return limit
    if setting := os.environ.get("TERMVEC_THREADS"):
        if not setting.isdecimal() or not 1 <= int(setting) <= MAX_THREADS:
            raise InputError(f"TERMVEC_THREADS must be a whole number from 1 to {MAX_THREADS}; got {setting!r}.")
        return int(setting)
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else None
    return _available_cores(os.getpid(), allowed)


@functools.cache
def _available_cores(process_id: int, allowed_cores: int | None) -> int:
    """The cores left by CPU affinity, container quotas and joblib, which tells its workers their share."""
    import joblib

    share = os.environ.get("NUMBA_NUM_THREADS", "")
    return min(joblib.cpu_count(), max(int(share), 1) if share.isdecimal() else MAX_THREADS)


@functools.cache
def _pool(process_id: int) -> ThreadPoolExecutor:
    """Threads start as needed and then wait for more work. A forked child, which has none, gets a new pool."""
    return ThreadPoolExecutor(MAX_THREADS, "termvec")


def parallel_map(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    description: str | None = None,
    on_failure: Callable[[BaseException], None] | None = None,
) -> list[Result]:
    """`[function(item) for item in items]` on every thread, with a progress bar if there is a description.

    Items start in order. After an error or Ctrl-C no more are started, so keep each one short.
    """
    if len(items) == 1:
        return [function(items[0])]
    results: list[Any] = [None] * len(items)
    failures: list[BaseException] = []
    pending = iter(range(len(items)))
    lock = threading.Lock()

    def work(advance: Callable[[], Any]) -> None:
        try:
            with threads(1):
                while not failures:
                    with lock:
                        index = next(pending, None)
                    if index is None:
                        return
                    results[index] = function(items[index])
                    advance()
        except BaseException as failure:
            failures.append(failure)
            if on_failure:
                on_failure(failure)

    with progress(description, len(items)) as advance:
        pool = _pool(os.getpid())
        helpers = []
        with contextlib.suppress(RuntimeError):  # once Python is shutting down, the caller works alone
            for _ in range(min(thread_count(), len(items)) - 1):
                helpers.append(pool.submit(work, advance))
        work(advance)
        for helper in helpers:
            if not helper.cancel():
                helper.result()
    if failures:
        raise failures[0]
    return results


class PerThread(Generic[Result]):
    """Scratch space or partial results, made once for each thread that asks."""

    def __init__(self, make: Callable[[], Result]) -> None:
        self._make = make
        self._made: dict[int, Result] = {}

    def get(self) -> Result:
        thread = threading.get_ident()
        if thread not in self._made:
            self._made[thread] = self._make()
        return self._made[thread]

    def all(self) -> list[Result]:
        return list(self._made.values())


def parallel_append(
    function: Callable[[Item, Callable[[int], int]], Result],
    items: Sequence[Item],
    start: int = 0,
    description: str | None = None,
) -> list[Result]:
    """As `parallel_map`, for tasks that fill one output in order, but learn the size of their part only as they work.

    `function(item, reserve)` must call `reserve(size)` once. It returns where that item's part starts.
    """
    if len(items) == 1:
        return [function(items[0], lambda size: start)]
    ends = {-1: start}
    turn = threading.Condition()

    def run(index: int) -> Result:
        def reserve(size: int) -> int:
            with turn:
                turn.wait_for(lambda: index - 1 in ends or failed)
                if failed:
                    raise failed[0]
                ends[index] = ends[index - 1] + size
                turn.notify_all()
                return ends[index - 1]

        return function(items[index], reserve)

    def release(failure: BaseException) -> None:
        with turn:
            failed.append(failure)
            turn.notify_all()

    failed: list[BaseException] = []
    return parallel_map(run, range(len(items)), description, on_failure=release)
