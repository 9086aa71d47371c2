"""A progress bar on standard error, which appears only when someone is watching and the work proves long."""

import contextlib
import os
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any

SECONDS_BEFORE_SHOWING = 1.0
_LAYOUT = "{desc} {percentage:3.0f}% |{bar:30}| {remaining} left"

_showing = threading.Lock()


@contextlib.contextmanager
def progress(description: str | None, total: float) -> Iterator[Callable[..., Any]]:
    """Yield `advance(amount=1)`, which any thread may call. Of nested bars, only the outermost shows."""
    if description is None or not _is_watched() or not _showing.acquire(blocking=False):
        yield lambda amount=1: None
        return
    try:
        from tqdm import tqdm

        class Bar(tqdm):
            monitor_interval = 0  # no background thread, which a fork would lose
            _lock = threading.RLock()

        with Bar(desc=description, total=total, delay=SECONDS_BEFORE_SHOWING, leave=False, bar_format=_LAYOUT) as bar:
            yield bar.update
    finally:
        _showing.release()


def _is_watched() -> bool:
    if os.environ.get("TERMVEC_PROGRESS") == "0" or sys.stderr is None:
        return False
    return "ipykernel" in sys.modules or sys.stderr.isatty()
