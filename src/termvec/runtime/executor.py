"""Running the steps of a large job, which hand their results to each other as files in a temporary folder."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any, TypeVar

from termvec.runtime.progress import progress
from termvec.runtime.threads import parallel_map, thread_count, threads

Result = TypeVar("Result")

_LEAST_TASK_MEMORY = 10**8  # below this, one task on several threads beats several small tasks


class Executor:
    """Runs tasks on this process's threads, as many at once as `memory` bytes allow. They may write in `folder`."""

    def __init__(self, folder: Path, memory: int, most_tasks: int | None = None) -> None:
        self.folder = folder
        self.slots = max(min(most_tasks or thread_count(), memory // _LEAST_TASK_MEMORY), 1)
        self.task_memory = memory // self.slots

    def map(
        self, task: Callable[..., Result], items: Iterable[Any], *shared: Any, description: str | None = None
    ) -> list[Result]:
        """`[task(item, *shared) for item in items]`. Items are drawn on this thread, and only as they are needed."""
        total = len(items) if isinstance(items, Sized) else 0
        with progress(description if total else None, total) as advance:
            return self._map(task, items, shared, advance)

    def _map(
        self, task: Callable[..., Result], items: Iterable[Any], shared: tuple[Any, ...], advance: Callable[[], Any]
    ) -> list[Result]:
        share = max(thread_count() // self.slots, 1)

        def run(item: Any) -> Result:
            with threads(share):
                result = task(item, *shared)
            advance()
            return result

        if self.slots == 1:
            return list(map(run, items))
        futures: list[Future[Result]] = []
        running: set[Future[Result]] = set()
        with ThreadPoolExecutor(self.slots) as pool:
            for item in items:
                if len(running) == self.slots:
                    finished, running = wait(running, return_when=FIRST_COMPLETED)
                    for future in finished:
                        future.result()
                futures.append(pool.submit(run, item))
                running.add(futures[-1])
        return [future.result() for future in futures]


@contextlib.contextmanager
def temporary_folder(parent: str | os.PathLike[str] | None = None) -> Iterator[Path]:
    """A private folder in `parent`, or in the system's place for them, that is gone when the block ends."""
    folder = Path(tempfile.mkdtemp(prefix=".termvec-", dir=parent)).absolute()
    try:
        yield folder
    finally:
        try:
            with contextlib.suppress(OSError):  # renamed first, so that a task still running cannot add to it
                folder = folder.rename(folder.with_name(f"{folder.name}-done"))
                remove_files([path for path in folder.iterdir() if path.is_file()])
        finally:  # even after a Ctrl-C during the above
            shutil.rmtree(folder, ignore_errors=True)


def remove_files(paths: Sequence[Path]) -> None:
    """Freeing gigabytes takes long enough to share among threads."""
    parallel_map(Path.unlink, paths)


@contextlib.contextmanager
def spilling_to(folder: str | os.PathLike[str]) -> Iterator[None]:
    """Make a failed write of temporary data say where it failed, and what to do."""
    try:
        yield
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno else error
        remedy = "Free some space there, or name another folder in TMPDIR or --temp-dir"
        raise OSError(error.errno, f"Cannot write temporary files ({reason}). {remedy}", os.fspath(folder)) from error
