"""A progress bar, which appears only when someone is watching and the work proves long."""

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

        line = _NotebookLine() if _is_in_notebook() else None
        with Bar(
            desc=description, total=total, file=line, delay=SECONDS_BEFORE_SHOWING, leave=False, bar_format=_LAYOUT
        ) as bar:
            yield bar.update
    finally:
        _showing.release()


class _NotebookLine:
    """An output that is redrawn in place and ends empty. On standard error, a bar would stay in the saved notebook."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self._handle: Any = None

    def write(self, text: str) -> None:
        from IPython.display import display

        content = {"text/plain": text.strip()} if text.strip() else {}
        if self._handle is not None:
            self._handle.update(content, raw=True)
        elif content:
            self._handle = display(content, raw=True, display_id=True)


def _is_in_notebook() -> bool:
    get_shell = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)
    return hasattr(get_shell(), "kernel")


def _is_watched() -> bool:
    if os.environ.get("TERMVEC_PROGRESS") == "0" or sys.stderr is None:
        return False
    return _is_in_notebook() or sys.stderr.isatty()
